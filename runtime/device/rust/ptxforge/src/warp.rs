//! Exchanges among the 32 threads of a warp.
//!
//! Each takes a mask of the lanes that take part, all of which must make the
//! same call.

pub const SIZE: usize = 32;
/// The mask of all lanes.
pub const ALL: u32 = u32::MAX;

unsafe extern "unadjusted" {
    #[link_name = "llvm.nvvm.read.ptx.sreg.laneid"]
    safe fn lane_register() -> u32;
    #[link_name = "llvm.nvvm.bar.warp.sync"]
    safe fn barrier(mask: u32);
    #[link_name = "llvm.nvvm.vote.ballot.sync"]
    safe fn vote(mask: u32, predicate: bool) -> u32;
    #[link_name = "llvm.nvvm.shfl.sync.idx.i32"]
    safe fn from_lane(mask: u32, value: u32, lane: u32, bound: u32) -> u32;
    #[link_name = "llvm.nvvm.shfl.sync.up.i32"]
    safe fn from_below(mask: u32, value: u32, delta: u32, bound: u32) -> u32;
    #[link_name = "llvm.nvvm.shfl.sync.down.i32"]
    safe fn from_above(mask: u32, value: u32, delta: u32, bound: u32) -> u32;
    #[link_name = "llvm.nvvm.shfl.sync.bfly.i32"]
    safe fn from_partner(mask: u32, value: u32, bits: u32, bound: u32) -> u32;
}

/// A number that can travel between lanes, 32 bits at a time.
pub trait Shuffle: Copy {
    fn map_words(self, exchange: impl Fn(u32) -> u32) -> Self;
}

macro_rules! shuffle_as_words {
    ($($number:ty),*) => {$(
        impl Shuffle for $number {
            #[inline(always)]
            fn map_words(self, exchange: impl Fn(u32) -> u32) -> Self {
                let mut bytes = self.to_le_bytes();
                for word in bytes.as_chunks_mut::<4>().0 {
                    *word = exchange(u32::from_le_bytes(*word)).to_le_bytes();
                }
                Self::from_le_bytes(bytes)
            }
        }
    )*};
}
shuffle_as_words!(u32, i32, f32, u64, i64, f64, usize, isize);

/// The index of this thread in its warp.
#[inline(always)]
pub fn lane() -> usize {
    lane_register() as usize
}

/// Waits for the lanes of `mask`, and makes their earlier writes visible.
#[inline(always)]
pub fn sync(mask: u32) {
    barrier(mask)
}

/// The mask of the lanes whose `predicate` holds.
#[inline(always)]
pub fn ballot(mask: u32, predicate: bool) -> u32 {
    vote(mask, predicate)
}

/// The `value` of lane `lane`.
#[inline(always)]
pub fn shuffle<T: Shuffle>(mask: u32, value: T, lane: u32) -> T {
    value.map_words(|word| from_lane(mask, word, lane, 31))
}

/// The `value` of the lane `delta` below, or this lane's if there is none.
#[inline(always)]
pub fn shuffle_up<T: Shuffle>(mask: u32, value: T, delta: u32) -> T {
    value.map_words(|word| from_below(mask, word, delta, 0))
}

/// The `value` of the lane `delta` above, or this lane's if there is none.
#[inline(always)]
pub fn shuffle_down<T: Shuffle>(mask: u32, value: T, delta: u32) -> T {
    value.map_words(|word| from_above(mask, word, delta, 31))
}

/// The `value` of the lane whose index differs from this one's in `bits`.
#[inline(always)]
pub fn shuffle_xor<T: Shuffle>(mask: u32, value: T, bits: u32) -> T {
    value.map_words(|word| from_partner(mask, word, bits, 31))
}
