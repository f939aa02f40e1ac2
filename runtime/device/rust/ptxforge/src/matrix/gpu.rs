//! The GPU's instructions, under the names that `cpu/matrix.rs` has too.
//!
//! None is `pure`, or rustc might move it to where only some lanes go.

use super::sum::{Descriptor, Source};
use super::tf32;
use crate::copy::machine::Address;
use crate::number::{bf16, e4m3, e5m2, f16};
use core::arch::asm;

#[inline(always)]
pub fn round_to_tf32(value: f32) -> u32 {
    let bits;
    unsafe {
        asm!("cvt.rna.tf32.f32 {}, {};", out(reg32) bits, in(reg32) value, options(pure, nomem))
    };
    bits
}

#[inline(always)]
pub fn load(row: Address, transposed: bool) -> [u32; 4] {
    let (a, b, c, d);
    macro_rules! load {
        ($how:literal) => {
            asm!(concat!("ldmatrix.sync.aligned.m8n8.x4", $how, ".shared.b16 {{{}, {}, {}, {}}}, [{}];"),
                out(reg32) a, out(reg32) b, out(reg32) c, out(reg32) d, in(reg32) row.0,
                options(readonly))
        };
    }
    unsafe {
        if transposed {
            load!(".trans")
        } else {
            load!("")
        }
    };
    [a, b, c, d]
}

#[inline(always)]
pub fn store(row: Address, [a, b, c, d]: [u32; 4]) {
    unsafe {
        asm!("stmatrix.sync.aligned.m8n8.x4.shared.b16 [{}], {{{}, {}, {}, {}}};",
            in(reg32) row.0, in(reg32) a, in(reg32) b, in(reg32) c, in(reg32) d);
    }
}

#[inline(always)]
pub fn sync_warpgroup(barrier: u32) {
    unsafe extern "unadjusted" {
        #[link_name = "llvm.nvvm.barrier.cta.sync.count"]
        safe fn sync(barrier: u32, threads: u32);
    }
    sync(barrier, super::warpgroup::SIZE as u32)
}

#[inline(always)]
pub fn fence() {
    unsafe { asm!("wgmma.fence.sync.aligned;") }
}

#[inline(always)]
pub fn commit() {
    unsafe { asm!("wgmma.commit_group.sync.aligned;") }
}

#[inline(always)]
pub fn wait<const PENDING: usize>() {
    unsafe { asm!("wgmma.wait_group.sync.aligned {};", const PENDING) }
}

#[inline(always)]
pub unsafe fn shrink_registers<const N: usize>() {
    unsafe { asm!("setmaxnreg.dec.sync.aligned.u32 {};", const N) }
}

#[inline(always)]
pub unsafe fn grow_registers<const N: usize>() {
    unsafe { asm!("setmaxnreg.inc.sync.aligned.u32 {};", const N) }
}

/// What products add up in. The compiler takes the results of `wgmma` to be there at once,
/// and its inputs to be needed no sooner. So they pass through text that does nothing, but
/// keeps its place among the fences and waits.
pub trait Total: Copy + 'static {
    fn settle(four: &mut [Self; 4]);
    fn unset() -> [Self; 4];
}

macro_rules! totals {
    ($($number:ty),*) => {$(
        impl Total for $number {
            #[inline(always)]
            fn settle([a, b, c, d]: &mut [Self; 4]) {
                unsafe {
                    asm!("// {} {} {} {}", inout(reg32) *a, inout(reg32) *b, inout(reg32) *c,
                        inout(reg32) *d, options(nomem));
                }
            }

            #[inline(always)]
            fn unset() -> [Self; 4] {
                let (a, b, c, d);
                unsafe {
                    asm!("// {} {} {} {}", out(reg32) a, out(reg32) b, out(reg32) c, out(reg32) d,
                        options(nomem));
                }
                [a, b, c, d]
            }
        }
    )*};
}
totals!(f32, i32, u32);

#[inline(always)]
pub fn settle<S: Total>(four: &mut [S; 4]) {
    S::settle(four)
}

pub struct Accumulator<S, const BLOCKS: usize>([[S; 4]; BLOCKS]);

impl<S: Total, const BLOCKS: usize> Accumulator<S, BLOCKS> {
    #[inline(always)]
    pub fn new(blocks: [[S; 4]; BLOCKS]) -> Self {
        Self(Self(blocks).into_blocks())
    }

    #[inline(always)]
    pub fn unset() -> Self {
        Self(core::array::from_fn(|_| S::unset()))
    }

    #[inline(always)]
    pub fn into_blocks(mut self) -> [[S; 4]; BLOCKS] {
        for block in &mut self.0 {
            S::settle(block);
        }
        self.0
    }
}

impl Descriptor {
    /// Bits 18 and up of an address tell the blocks of a cluster apart.
    #[cfg(target_feature = "sm_90a")]
    #[inline(always)]
    fn absolute(self) -> u64 {
        let low = (self.bits as u32).wrapping_add((self.tile.0 & 0x3ffff) >> 4);
        self.bits >> 32 << 32 | u64::from(low)
    }
}

pub trait Multiply<S> {
    fn by_warp(a: [u32; 4], b: [u32; 2], c: [S; 4]) -> [S; 4];

    /// `AT` and `BT` tell whether the views are transposed.
    fn by_warpgroup<const BLOCKS: usize, const AT: bool, const BT: bool>(
        sum: &mut Accumulator<S, BLOCKS>,
        a: Source,
        b: Descriptor,
        adds: bool,
    );
}

/// Calls `$then!` with its arguments, and with the numbers of the registers that each
/// width of a sum has more than the last.
#[cfg(target_feature = "sm_90a")]
macro_rules! with_widths {
    ($then:ident $($arguments:tt)*) => {
        $then! { $($arguments)*
            1 [0 1 2 3]
            2 [4 5 6 7]
            4 [8 9 10 11 12 13 14 15]
            8 [16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31]
            12 [32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47]
            16 [48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63]
            24 [64 65 66 67 68 69 70 71 72 73 74 75 76 77 78 79
                80 81 82 83 84 85 86 87 88 89 90 91 92 93 94 95]
            32 [96 97 98 99 100 101 102 103 104 105 106 107 108 109 110 111
                112 113 114 115 116 117 118 119 120 121 122 123 124 125 126 127]
        }
    };
}

#[cfg(target_feature = "sm_90a")]
macro_rules! registers {
    (@each $_:tt) => { S };
    ($($_:literal [$($number:tt)*])*) => {
        /// The widest sum. rustc checks a field in a fraction of the time of an index.
        #[repr(C)]
        struct Registers<S>($($(registers!(@each $number),)*)*);
    };
}
#[cfg(target_feature = "sm_90a")]
with_widths!(registers);

#[cfg(target_feature = "sm_90a")]
macro_rules! wgmma {
    ($state:tt $form:tt [$($done:tt)*]) => {};
    ($state:tt $form:tt [$($done:tt)*] $blocks:literal [$($more:tt)*] $($rest:tt)*) => {
        if BLOCKS == $blocks {
            wgmma!(@one $state $form $($done)* $($more)*)
        }
        wgmma!($state $form [$($done)* $($more)*] $($rest)*)
    };
    (@one [$sum:ident $a:ident $b:ident $adds:ident]
     [$types:expr, $shared:literal [$($for_shared:tt)*], $registers:literal [$($for_registers:tt)*]]
     $($number:tt)*) => {
        match $a {
            Source::Shared(a) => {
                let a = a.absolute();
                wgmma!(@text $sum $b $adds $types, "{a}", $shared, [$($number)*] a = in(reg64) a, $($for_shared)*)
            }
            Source::Registers([a0, a1, a2, a3]) => wgmma!(
                @text $sum $b $adds $types, "{{{a0}, {a1}, {a2}, {a3}}}", $registers, [$($number)*]
                a0 = in(reg32) a0, a1 = in(reg32) a1, a2 = in(reg32) a2, a3 = in(reg32) a3, $($for_registers)*),
        }
    };
    (@text $sum:ident $b:ident $adds:ident $types:expr, $a:literal, $flags:literal, [$first:tt $($number:tt)*] $($operands:tt)*) => {
        asm!(
            concat!("{{ .reg .pred adds; setp.ne.b32 adds, {adds}, 0; ",
                "wgmma.mma_async.sync.aligned.m64n{n}", $types, " {{{0}", $(", {", $number, "}",)* "}}, ",
                $a, ", {b}, adds", $flags, "; }}"),
            inout(reg32) (*$sum).$first, $(inout(reg32) (*$sum).$number,)*
            n = const 8 * BLOCKS, b = in(reg64) $b, adds = in(reg32) $adds, $($operands)*)
    };
}

/// After the predicate, floats take a sign for each factor. Those of 16 bits then take
/// whether each tile's rows run across K.
macro_rules! multiply {
    (halves $($rest:tt)*) => {
        multiply!([", 1, 1, {at}, {bt}" [at = const AT as u32, bt = const !BT as u32],
            ", 1, 1, {bt}" [bt = const !BT as u32]] $($rest)*);
    };
    (floats $($rest:tt)*) => { multiply!([", 1, 1" [], ", 1, 1" []] $($rest)*); };
    (integers $($rest:tt)*) => { multiply!(["" [], "" []] $($rest)*); };
    ([$($flags:tt)*] $factor:ident $name:literal $k:literal => $sum:ident $total:literal) => {
        impl Multiply<$sum> for $factor {
            #[inline(always)]
            fn by_warp(a: [u32; 4], b: [u32; 2], c: [$sum; 4]) -> [$sum; 4] {
                let ([a0, a1, a2, a3], [b0, b1], [mut c0, mut c1, mut c2, mut c3]) = (a, b, c);
                unsafe {
                    asm!(
                        concat!("mma.sync.aligned.m16n8k", $k, ".row.col", $total, $name, $name, $total,
                            " {{{0}, {1}, {2}, {3}}}, {{{4}, {5}, {6}, {7}}}, {{{8}, {9}}}, {{{0}, {1}, {2}, {3}}};"),
                        inout(reg32) c0, inout(reg32) c1, inout(reg32) c2, inout(reg32) c3,
                        in(reg32) a0, in(reg32) a1, in(reg32) a2, in(reg32) a3,
                        in(reg32) b0, in(reg32) b1, options(nomem));
                }
                [c0, c1, c2, c3]
            }

            #[inline(always)]
            #[cfg_attr(not(target_feature = "sm_90a"), expect(unused_variables))]
            fn by_warpgroup<const BLOCKS: usize, const AT: bool, const BT: bool>(
                sum: &mut Accumulator<$sum, BLOCKS>,
                a: Source,
                b: Descriptor,
                adds: bool,
            ) {
                // No `Sum` can be made for other GPUs, and they are spared the time to build this.
                #[cfg(target_feature = "sm_90a")]
                unsafe {
                    let sum = (&raw mut sum.0).cast::<Registers<$sum>>();
                    let (b, adds) = (b.absolute(), u32::from(adds));
                    with_widths!(wgmma [sum a b adds] [concat!("k", $k, $total, $name, $name), $($flags)*] []);
                }
            }
        }
    };
}

multiply!(halves f16 ".f16" 16 => f32 ".f32");
multiply!(halves bf16 ".bf16" 16 => f32 ".f32");
multiply!(floats tf32 ".tf32" 8 => f32 ".f32");
multiply!(floats e4m3 ".e4m3" 32 => f32 ".f32");
multiply!(floats e5m2 ".e5m2" 32 => f32 ".f32");
multiply!(integers i8 ".s8" 32 => i32 ".s32");
multiply!(integers u8 ".u8" 32 => i32 ".s32");
