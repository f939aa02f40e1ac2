//! Kernels that use std. Each is told how many threads it has in all.
#![feature(abi_ptx, stdarch_nvptx)]

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicU32, Ordering::*};
use std::sync::{LazyLock, Mutex, Once, RwLock, mpsc};

fn index() -> u32 {
    use core::arch::nvptx::*;
    unsafe { (_block_idx_x() * _block_dim_x() + _thread_idx_x()) as u32 }
}

/// Whether this thread is the last to get here.
fn is_last(threads: u32) -> bool {
    static DONE: AtomicU32 = AtomicU32::new(0);
    DONE.fetch_add(1, AcqRel) + 1 == threads
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn lines(_: u32) {
    let i = index();
    println!(
        "line {i} has {:.2} and {:?}",
        f64::from(i) / 4.0,
        Some((i, "x"))
    );
}

/// No lock of std's stands between these calls and the ports.
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn files(threads: u32) {
    let name = format!("file-{}", index());
    std::fs::write(&name, name.repeat(20)).unwrap();
    assert!(std::fs::read_to_string(&name).unwrap() == name.repeat(20));
    std::fs::remove_file(&name).unwrap();
    if is_last(threads) {
        println!("{:?} wrote files", std::env::args().next());
    }
}

/// It needs no host, and traps if anything is wrong.
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn locks(threads: u32) {
    static SEEN: Mutex<BTreeMap<u32, u32>> = Mutex::new(BTreeMap::new());
    static PAIR: RwLock<(u32, u32)> = RwLock::new((0, 0));
    static ONCE: Once = Once::new();
    ONCE.call_once(|| *PAIR.write().unwrap() = (7, 7));
    for round in 0..3 {
        *SEEN.lock().unwrap().entry(round).or_default() += 1;
    }
    {
        let mut pair = PAIR.write().unwrap();
        *pair = (pair.0 + 1, pair.1 + 1);
    }
    let pair = *PAIR.read().unwrap();
    assert!(pair.0 == pair.1);
    if is_last(threads) {
        assert!(SEEN.lock().unwrap().values().all(|&count| count == threads));
        assert!(PAIR.read().unwrap().0 == threads + 7);
    }
}

thread_local! {
    static COUNT: Cell<u64> = const { Cell::new(1000) };
    static OWNED: RefCell<Option<Counted>> = const { RefCell::new(None) };
}

#[inline(never)]
fn count_up(step: u32) {
    COUNT.set(COUNT.get() + u64::from(step));
}

/// It needs no host, and no heap, whatever the grid.
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn locals(_: u32) {
    let step = std::hint::black_box(count_up as fn(u32));
    for _ in 0..10 {
        step(index());
    }
    assert!(COUNT.get() == 1000 + 10 * u64::from(index()));
}

struct Counted(u32);

impl Drop for Counted {
    fn drop(&mut self) {
        if is_last(self.0) {
            println!("dropped {}", self.0);
        }
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn drops(threads: u32) {
    OWNED.set(Some(Counted(threads)));
}

/// A channel without a buffer passes each message from stack to stack.
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn channels(threads: u32) {
    type Ends = (mpsc::SyncSender<u32>, Mutex<mpsc::Receiver<u32>>);
    static ENDS: LazyLock<Ends> = LazyLock::new(|| {
        let (sender, receiver) = mpsc::sync_channel(0);
        (sender, Mutex::new(receiver))
    });
    if index() > 0 {
        return ENDS.0.send(index()).unwrap();
    }
    let receiver = ENDS.1.lock().unwrap();
    let sum: u32 = receiver.iter().take(threads as usize - 1).sum();
    println!("received {sum}");
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn panics(threads: u32) {
    let map: HashMap<u32, f32> = (0..3).map(|key| (key, 0.5)).collect();
    if index() == threads - 1 {
        panic!("only {} of {:.3}", map.len(), map[&1]);
    }
}
