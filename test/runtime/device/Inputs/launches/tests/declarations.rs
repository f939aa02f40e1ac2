//! `#[kernel]` and `shared!` mean what the same words mean elsewhere in Rust.

use core::sync::atomic::AtomicU32;
use ptxforge::prelude::*;
use ptxforge::shared::SharedAtomics;

/// What a launch that names no block gets.
fn block_of(launch: impl FnOnce(&mut [usize]) -> Result<(), ptxforge::cpu::Error>) -> usize {
    let mut size = [0];
    launch(&mut size).unwrap();
    size[0]
}

fn note_block(out: Out<usize>) {
    out.into_iter().for_each(|(_, out)| *out = block_dim().x);
}

#[test]
fn settings_with_angles() {
    const fn both<A, B>() -> usize {
        size_of::<A>() + size_of::<B>()
    }
    #[kernel(max_threads = 1 << 3, instances(shifted = <u8>))]
    fn generic<T>(out: Out<usize>) {
        let _ = size_of::<T>();
        note_block(out);
    }
    #[kernel(max_threads = both::<u64, u32>() >> 1, cluster = (1 << 1, 2 >> 1))]
    fn called(out: Out<usize>) {
        note_block(out);
    }
    assert_eq!(block_of(|out| shifted::on_cpu(1, out)), 8);
    assert_eq!(block_of(|out| called::on_cpu(1, out)), 6);
}

#[test]
fn settings_from_a_macro() {
    macro_rules! define {
        ($half:expr, $cluster:expr, $setting:meta) => {
            #[kernel(max_threads = $half * 2, cluster = $cluster, $setting)]
            fn twice(out: Out<usize>) {
                note_block(out);
            }
        };
    }
    define!(3 + 4, (2, 1), min_blocks = 2);
    assert_eq!(block_of(|out| twice::on_cpu(1, out)), 14);
}

#[test]
fn arguments_with_the_names_of_generics() {
    const N: usize = 8;
    type T = u16;
    #[kernel(instances(same = <T, N, N>, other = <u8, N, 4>))]
    fn digits<T, const M: usize, const N: usize>(out: Out<usize>) {
        for (_, out) in out {
            *out = 100 * size_of::<T>() + 10 * M + N;
        }
    }
    let mut out = [0];
    same::on_cpu(Launch::new(1, 1), &mut out).unwrap();
    assert_eq!(out, [288]);
    other::on_cpu(Launch::new(1, 1), &mut out).unwrap();
    assert_eq!(out, [184]);
}

/// Only its callers are warned.
#[kernel]
#[deprecated]
fn old() {}

#[test]
fn attributes_of_shared_variables() {
    shared! {
        /// Before the alignment,
        #[align(256)]
        /// and after it.
        static COUNT: AtomicU32;
        #[cfg(false)]
        unsafe static COUNT: [Missing; 4];
    }
    #[kernel]
    fn offset(out: Out<usize>) {
        *out.element().unwrap().1 = COUNT.zeroed(|count| count.as_ptr().addr() % 256);
    }
    let mut out = [1];
    offset::on_cpu(Launch::new(1, 1), &mut out).unwrap();
    assert_eq!(out, [0]);
}

/// The host's linker may lay out two statics so.
#[test]
fn a_shared_variable_of_no_size() {
    #[repr(C)]
    struct Both(SharedAtomics<[AtomicU32; 0]>, SharedAtomics<[AtomicU32; 2]>);
    // SAFETY: on the CPU, any static can stand for shared memory.
    static BOTH: Both = unsafe { Both(SharedAtomics::new(), SharedAtomics::new()) };
    #[kernel]
    fn both(out: Out<bool>) {
        let none = BOTH.0.zeroed(|none| none.as_ptr());
        *out.element().unwrap().1 = BOTH.1.zeroed(|two| two.as_ptr() != none);
    }
    let mut apart = [false];
    both::on_cpu(Launch::new(1, 1), &mut apart).unwrap();
    assert_eq!(apart, [true]);
}
