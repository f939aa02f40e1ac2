use crate::THREADS;
use ptxforge::copy::{Barrier, Phase, bulk};
use ptxforge::{cluster, prelude::*};

/// Each block of a grid of 4 × 4 tells where it is.
#[kernel(max_threads = THREADS, cluster = (2, 2, 1))]
pub unsafe fn cluster_places(_: *const u32, y: *mut u32) {
    let (inside, dim, idx, grid) = (
        cluster::block_idx(),
        cluster::dim(),
        cluster::idx(),
        cluster::grid_dim(),
    );
    let place = [
        cluster::rank(),
        cluster::blocks(),
        inside.x,
        inside.y,
        dim.y,
        idx.x,
        idx.y,
        grid.x,
    ];
    if thread_idx().x == 0 {
        let block = block_idx().y * 4 + block_idx().x;
        unsafe {
            y.cast::<[u32; 8]>()
                .add(block)
                .write(place.map(|number| number as u32))
        };
    }
}

/// In this and the rest, two blocks swap their words, or share them.
#[kernel(max_threads = THREADS, cluster = 2)]
pub unsafe fn cluster_reads(x: *const u32, y: *mut u32) {
    shared! { unsafe static MINE: [u32; THREADS]; }
    let (t, i) = (thread_idx().x, global_idx().x);
    MINE[t].set(unsafe { x.add(i).read() });
    cluster::sync();
    let word = unsafe { cluster::twin(&MINE[t], cluster::rank() ^ 1) }.get();
    cluster::arrive();
    unsafe { y.add(i).write(word) };
    cluster::wait();
}

#[kernel(max_threads = THREADS, cluster = 2)]
pub unsafe fn cluster_writes(x: *const u32, y: *mut u32) {
    shared! {
        unsafe static THEIRS: [u32; THREADS];
        unsafe static ref WRITTEN: Barrier;
    }
    let (t, i, other) = (thread_idx().x, global_idx().x, cluster::rank() ^ 1);
    unsafe {
        if t == 0 {
            WRITTEN.init(THREADS);
        }
        cluster::sync();
        cluster::twin(&THEIRS[t], other).set(x.add(i).read());
        WRITTEN.arrive_in(other);
        WRITTEN.wait_for_cluster(Phase::FIRST);
        y.add(i).write(THEIRS[t].get());
    }
}

#[kernel(max_threads = THREADS, cluster = 2)]
pub unsafe fn cluster_sends(x: *const u32, y: *mut u32) {
    shared! {
        #[align(16)] unsafe static MINE: [u32; THREADS];
        #[align(16)] unsafe static THEIRS: [u32; THREADS];
        unsafe static ref LANDED: Barrier;
    }
    let (t, i) = (thread_idx().x, global_idx().x);
    unsafe {
        MINE[t].set(x.add(i).read());
        bulk::fence_all();
        if t == 0 {
            LANDED.init(1);
            LANDED.arrive_expecting(4 * THREADS);
        }
        cluster::sync();
        if t == 0 {
            bulk::send(cluster::rank() ^ 1, &THEIRS[..], &MINE[..], &LANDED);
        }
        LANDED.wait(Phase::FIRST);
        y.add(i).write(THEIRS[t].get());
    }
    cluster::sync();
}

#[kernel(max_threads = THREADS, cluster = 2)]
pub unsafe fn cluster_multicasts(x: *const u32, y: *mut u32) {
    shared! {
        #[align(16)] unsafe static OURS: [u32; THREADS];
        unsafe static ref LANDED: Barrier;
    }
    let (t, i) = (thread_idx().x, global_idx().x);
    unsafe {
        if t == 0 {
            LANDED.init(1);
            LANDED.arrive_expecting(4 * THREADS);
        }
        cluster::sync();
        if i == 0 {
            bulk::multicast(
                &OURS[..],
                core::slice::from_raw_parts(x, THREADS),
                &LANDED,
                0b11,
            );
        }
        LANDED.wait(Phase::FIRST);
        y.add(i).write(OURS[t].get());
    }
    cluster::sync();
}
