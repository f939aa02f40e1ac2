//! The device crate's interface on the CPU, over cpu_worker.c. It shares no code
//! with that crate, which is under test.
#![no_std]

unsafe extern "C" {
    safe fn host_thread() -> u32;
    safe fn host_barrier(id: u32);
    safe fn host_warp_sync(mask: u32);
    safe fn host_ballot(mask: u32, predicate: bool) -> u32;
    safe fn host_exchange(mask: u32, value: u64, lane: u32) -> u64;
    safe fn host_exit() -> !;
}

pub fn exit() -> ! {
    host_exit()
}

pub mod thread {
    pub struct Index {
        pub x: usize,
    }
    pub fn thread_idx() -> Index {
        Index {
            x: crate::host_thread() as usize,
        }
    }
    pub fn sync_block() {
        crate::host_barrier(0)
    }
}

pub mod warp {
    pub const ALL: u32 = u32::MAX;

    pub trait Word: Into<u64> + TryFrom<u64, Error: core::fmt::Debug> {}
    impl Word for u32 {}
    impl Word for u64 {}

    fn lane() -> u32 {
        crate::host_thread() % 32
    }
    pub fn sync(mask: u32) {
        crate::host_warp_sync(mask)
    }
    pub fn ballot(mask: u32, predicate: bool) -> u32 {
        crate::host_ballot(mask, predicate)
    }
    pub fn shuffle<T: Word>(mask: u32, value: T, from: u32) -> T {
        T::try_from(crate::host_exchange(mask, value.into(), from)).unwrap()
    }
    pub fn shuffle_up<T: Word>(mask: u32, value: T, delta: u32) -> T {
        shuffle(mask, value, lane().wrapping_sub(delta))
    }
    pub fn shuffle_down<T: Word>(mask: u32, value: T, delta: u32) -> T {
        shuffle(mask, value, lane() + delta)
    }
    pub fn shuffle_xor<T: Word>(mask: u32, value: T, bits: u32) -> T {
        shuffle(mask, value, lane() ^ bits)
    }
}

pub struct Shared<T, const N: usize>(pub core::mem::MaybeUninit<[core::cell::Cell<T>; N]>);

// SAFETY: one thread runs at a time.
unsafe impl<T, const N: usize> Sync for Shared<T, N> {}

impl<T, const N: usize> Shared<T, N> {
    pub fn as_ptr(&self) -> *mut T {
        self[..].as_ptr().cast_mut().cast()
    }
}

impl<T, const N: usize> core::ops::Deref for Shared<T, N> {
    type Target = [core::cell::Cell<T>; N];

    fn deref(&self) -> &Self::Target {
        // SAFETY: a kernel writes an element before it reads it.
        unsafe { self.0.assume_init_ref() }
    }
}

#[macro_export]
macro_rules! shared {
    (unsafe static $name:ident: [$element:ty; $count:expr];) => {
        static $name: $crate::Shared<$element, { $count }> =
            $crate::Shared(core::mem::MaybeUninit::uninit());
    };
}
