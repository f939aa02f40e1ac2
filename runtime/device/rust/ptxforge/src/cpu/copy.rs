//! What `copy/gpu.rs` has, for a thread of a launch on the CPU.

use super::cluster::{Cluster, with_engine};
use super::engine::{Barrier, Checked, Condition, Engine, Write, Writes};
use super::here;
use super::memory::UNWRITTEN;
use crate::copy::{Boxes, Description};
use core::mem::{MaybeUninit, take};
use std::collections::VecDeque;
use std::{format, vec, vec::Vec};

#[derive(Clone, Copy)]
pub struct Address {
    pub pointer: *mut u8,
    /// The rank of its block, if that was chosen.
    block: Option<usize>,
}

impl Address {
    #[track_caller]
    pub fn of<T>(pointer: *const T) -> Self {
        let pointer = pointer.cast::<u8>().cast_mut();
        let is_shared = here(|place| place.block.memory.locate(pointer).is_some());
        assert!(is_shared, "this is not in the block's shared memory");
        Self {
            pointer,
            block: None,
        }
    }

    pub fn plus(self, bytes: u32) -> Self {
        let pointer = self.pointer.wrapping_add(bytes as usize);
        Self { pointer, ..self }
    }

    #[track_caller]
    pub fn in_block(self, rank: usize) -> Self {
        Self {
            pointer: super::cluster::twin(self.pointer, rank).cast_mut(),
            block: Some(rank),
        }
    }
}

pub struct Map {
    pub start: *mut u8,
    pub tensor: Description,
}

// SAFETY: only `unsafe` functions use the pointer.
unsafe impl Send for Map {}
unsafe impl Sync for Map {}

/// A part of a store, as its source, its destination and its length.
type Run = (*const u8, *mut u8, usize);

/// The copies that a thread has started and not waited for, oldest first.
#[derive(Default)]
pub struct Started {
    loads: VecDeque<Writes>,
    open_loads: Writes,
    stores: VecDeque<(Vec<Run>, Writes)>,
    open_stores: Vec<Run>,
}

impl Started {
    /// When the thread returns.
    pub fn finish(self) {
        assert!(
            self.open_stores.is_empty() && self.stores.iter().all(|(unread, _)| unread.is_empty()),
            "the thread returns while a store may still read shared memory; \
             it needs `bulk::commit` and `bulk::wait_read`"
        );
        self.stores.iter().for_each(|(_, writes)| writes.land());
    }
}

#[track_caller]
fn started<R>(change: impl FnOnce(&mut Started) -> R) -> R {
    here(|place| change(&mut place.copies.borrow_mut()))
}

unsafe fn read(from: *const u8, bytes: usize) -> Vec<MaybeUninit<u8>> {
    unsafe { core::slice::from_raw_parts(from.cast(), bytes) }.to_vec()
}

/// Spoils what is there now.
unsafe fn begin(to: *mut u8, bytes: Vec<MaybeUninit<u8>>) -> Write {
    unsafe { to.write_bytes(UNWRITTEN, bytes.len()) };
    Write { to, bytes }
}

#[track_caller]
pub unsafe fn start(to: Address, from: *const u8, bytes: u32, present: bool) {
    let bytes = bytes as usize;
    assert!(
        !present || from.addr().is_multiple_of(bytes),
        "the source of a copy of {bytes} bytes is not aligned to that"
    );
    let bytes = match present {
        true => unsafe { read(from, bytes) },
        false => vec![MaybeUninit::new(0); bytes],
    };
    started(|copies| copies.open_loads.push(unsafe { begin(to.pointer, bytes) }));
}

#[track_caller]
pub fn commit() {
    started(|copies| copies.loads.push_back(take(&mut copies.open_loads)));
}

#[track_caller]
pub fn wait<const PENDING: usize>() {
    started(|copies| {
        let due = copies.loads.len().saturating_sub(PENDING);
        copies.loads.drain(..due).for_each(|group| group.land());
    });
}

#[track_caller]
pub fn commit_stores() {
    started(|copies| {
        let group = (take(&mut copies.open_stores), Writes::default());
        copies.stores.push_back(group);
    });
}

#[track_caller]
pub fn wait_read<const PENDING: usize>() {
    started(|copies| {
        let due = copies.stores.len().saturating_sub(PENDING);
        for (unread, writes) in copies.stores.range_mut(..due) {
            for (from, to, bytes) in take(unread) {
                // SAFETY: the caller of the store has vouched for it until now.
                let bytes = unsafe { read(from, bytes) };
                writes.push(Write { to, bytes });
            }
        }
    });
}

#[track_caller]
pub fn wait_written<const PENDING: usize>() {
    wait_read::<PENDING>();
    started(|copies| {
        let due = copies.stores.len().saturating_sub(PENDING);
        copies
            .stores
            .drain(..due)
            .for_each(|(_, writes)| writes.land());
    });
}

#[track_caller]
pub fn note_unfenced(written: Address) {
    let thread = here(|place| place.number_in_cluster());
    with_engine(|engine| {
        let piece = written.pointer.addr() & !15;
        engine.unfenced.entry(piece).or_default().push(thread);
        Ok(())
    })
}

#[track_caller]
pub fn fence_shared() {
    let thread = here(|place| place.number_in_cluster());
    with_engine(|engine| {
        engine.unfenced.retain(|_, writers| {
            writers.retain(|&writer| writer != thread);
            !writers.is_empty()
        });
        Ok(())
    })
}

pub use fence_shared as fence_all;

pub fn fence_inits() {}

#[track_caller]
fn with_barrier<R>(address: Address, change: impl FnOnce(&mut Barrier) -> Checked<R>) -> R {
    let cluster = here(|place| place.cluster.clone());
    with_engine(|engine| {
        require_running(&cluster, engine, address)?;
        change(engine.barrier(address.pointer.addr())?)
    })
}

fn require_running(cluster: &Cluster, engine: &Engine, address: Address) -> Checked {
    match address.block {
        Some(rank) if cluster.has_ended(engine, rank) => Err(format!(
            "block {rank} of the cluster has ended; it needs a `cluster::sync` first"
        )),
        _ => Ok(()),
    }
}

#[track_caller]
pub unsafe fn init(barrier: Address, arrivals: u32) {
    with_engine(|engine| {
        engine
            .barriers
            .insert(barrier.pointer.addr(), Barrier::new(arrivals));
        Ok(())
    })
}

#[track_caller]
pub fn arrive(barrier: Address) {
    arrive_expecting(barrier, 0)
}

#[track_caller]
pub unsafe fn arrive_remote(barrier: Address) {
    arrive(barrier)
}

pub use arrive_remote as arrive_releasing;

#[track_caller]
pub fn arrive_after_copies(barrier: Address) {
    let mut writes = Writes::default();
    started(|copies| {
        let groups = copies.loads.iter().chain([&copies.open_loads]);
        groups.for_each(|group| writes.include(group));
    });
    with_barrier(barrier, |barrier| barrier.arrive_after(&writes))
}

#[track_caller]
pub fn expect(barrier: Address, bytes: u32) {
    with_barrier(barrier, |barrier| barrier.expect(bytes))
}

#[track_caller]
pub fn arrive_expecting(barrier: Address, bytes: u32) {
    with_barrier(barrier, |barrier| barrier.arrive(bytes))
}

#[track_caller]
pub fn has_ended(barrier: Address, parity: u32) -> bool {
    std::thread::yield_now();
    with_barrier(barrier, |barrier| barrier.has_ended(parity))
}

#[track_caller]
pub fn wait_for(barrier: Address, parity: u32) {
    let barrier = barrier.pointer.addr();
    super::cluster::wait_until(Condition::Phase { barrier, parity })
}

pub use wait_for as wait_acquiring;

#[track_caller]
pub fn elect() -> bool {
    super::machine::sync_warp(crate::warp::ALL);
    super::machine::lane() == 0
}

#[track_caller]
unsafe fn deliver(to: Address, bytes: Vec<MaybeUninit<u8>>, barrier: Address, blocks: Option<u16>) {
    let Some(blocks) = blocks else {
        return with_barrier(barrier, |barrier| {
            barrier.count(unsafe { begin(to.pointer, bytes) })
        });
    };
    for rank in (0..16).filter(|rank| blocks >> rank & 1 != 0) {
        unsafe {
            deliver(
                to.in_block(rank),
                bytes.clone(),
                barrier.in_block(rank),
                None,
            )
        };
    }
}

#[track_caller]
pub unsafe fn load(
    to: Address,
    from: *const u8,
    bytes: u32,
    barrier: Address,
    blocks: Option<u16>,
) {
    unsafe { deliver(to, read(from, bytes as usize), barrier, blocks) }
}

#[track_caller]
pub unsafe fn send(to: Address, from: Address, bytes: u32, barrier: Address) {
    assert!(
        to.block != Some(super::cluster::rank()),
        "a block cannot send to itself"
    );
    unsafe { load(to, from.pointer, bytes, barrier, None) }
}

#[track_caller]
pub unsafe fn store(to: *mut u8, from: Address, bytes: u32) {
    started(|copies| copies.open_stores.push((from.pointer, to, bytes as usize)));
}

pub fn prefetch(_: &Map) {}

impl Map {
    /// For each element of the box `at` that is inside the tensor, its offset in shared
    /// memory and its address.
    #[track_caller]
    fn elements(&self, buffer: Boxes, at: &[i32]) -> Vec<(usize, *mut u8)> {
        let tensor = &self.tensor;
        let (size, swizzle) = (tensor.element_bytes, tensor.swizzle_bytes);
        let count: usize = tensor.boxes.iter().map(|&size| size as usize).product();
        assert!(
            at.len() == tensor.sizes.len(),
            "the tensor has {} dimensions, not {}",
            tensor.sizes.len(),
            at.len()
        );
        assert!(
            buffer.shape == (count * size, swizzle),
            "the map's boxes have {} bytes and a swizzle of {swizzle}, but the buffer's have {} and {}",
            count * size,
            buffer.shape.0,
            buffer.shape.1
        );
        assert!(
            i64::from(at[at.len() - 1]) * size as i64 % 16 == 0,
            "a box must start at a multiple of 16 bytes in its row"
        );
        let find = |number: usize| {
            let (mut rest, mut global) = (number, 0);
            for (axis, &first) in at.iter().rev().enumerate() {
                let extent = tensor.boxes[axis] as usize;
                let index = u64::try_from(i64::from(first) + (rest % extent) as i64).ok()?;
                global += (index < tensor.sizes[axis]).then_some(index)? * tensor.strides[axis];
                rest /= extent;
            }
            let start = buffer.start.pointer.addr();
            let shared = super::matrix::swizzle(start + number * size, swizzle) - start;
            Some((shared, self.start.wrapping_add(global as usize)))
        };
        (0..count).filter_map(find).collect()
    }
}

#[track_caller]
pub unsafe fn load_box(map: &Map, to: Boxes, at: &[i32], barrier: Address, blocks: Option<u16>) {
    let mut bytes = vec![MaybeUninit::new(0); to.shape.0];
    for (offset, from) in map.elements(to, at) {
        let element = &mut bytes[offset..][..map.tensor.element_bytes];
        unsafe { element.as_mut_ptr().copy_from(from.cast(), element.len()) };
    }
    let (start, length) = (to.start.pointer.addr(), bytes.len());
    with_engine(|engine| {
        engine
            .unfenced
            .retain(|piece, _| !(start..start + length).contains(piece));
        Ok(())
    });
    unsafe { deliver(to.start, bytes, barrier, blocks) }
}

#[track_caller]
pub unsafe fn store_box(map: &Map, from: Boxes, at: &[i32]) {
    assert!(
        at.iter().all(|&index| index >= 0),
        "a store's indices must not be negative"
    );
    let start = from.start.pointer;
    with_engine(|engine| engine.require_fenced(start.addr(), from.shape.0));
    let run = |(offset, to)| {
        (
            start.wrapping_add(offset).cast_const(),
            to,
            map.tensor.element_bytes,
        )
    };
    let elements = map.elements(from, at);
    started(|copies| copies.open_stores.extend(elements.into_iter().map(run)));
}
