//! The GPU's instructions, under the names that `cpu/copy.rs` has too.

use super::Boxes;
use core::arch::asm;

/// An offset in the shared memory of the block, or of the cluster.
#[derive(Clone, Copy)]
pub struct Address(pub u32);

pub type Map = [u64; 16];

impl Address {
    #[inline(always)]
    pub fn of<T>(pointer: *const T) -> Self {
        unsafe extern "C" {
            /// The linker makes a cast of it.
            safe fn __ptxforge_shared_offset(pointer: *const u8) -> u32;
        }
        Self(__ptxforge_shared_offset(pointer.cast()))
    }

    #[inline(always)]
    pub fn plus(self, bytes: u32) -> Self {
        Self(self.0.wrapping_add(bytes))
    }

    #[inline(always)]
    pub fn in_block(self, rank: usize) -> Self {
        let twin;
        unsafe {
            asm!("mapa.shared::cluster.u32 {}, {}, {};",
                out(reg32) twin, in(reg32) self.0, in(reg32) rank as u32, options(pure, nomem));
        }
        Self(twin)
    }
}

/// The size is chosen in the text, where ptxas finds it in a form that it makes a predicate of.
#[inline(always)]
pub unsafe fn start(to: Address, from: *const u8, bytes: u32, present: bool) {
    macro_rules! copy {
        ($cache:literal, $bytes:literal) => {
            asm!(concat!("{{ .reg .pred p; .reg .b32 size; setp.ne.b32 p, {}, 0; ",
                    "selp.b32 size, ", $bytes, ", 0, p; ",
                    "cp.async.", $cache, ".shared.global [{}], [{}], ", $bytes, ", size; }}"),
                in(reg32) u32::from(present), in(reg32) to.0, in(reg64) from)
        };
    }
    unsafe {
        match bytes {
            4 => copy!("ca", 4),
            8 => copy!("ca", 8),
            _ => copy!("cg", 16),
        }
    }
}

macro_rules! plain {
    ($($name:ident $(<$pending:ident>)? = $text:literal;)*) => {$(
        #[inline(always)]
        pub fn $name $(<const $pending: usize>)? () {
            unsafe { asm!($text $(, const $pending)?) }
        }
    )*};
}

plain! {
    commit = "cp.async.commit_group;";
    wait<PENDING> = "cp.async.wait_group {};";
    commit_stores = "cp.async.bulk.commit_group;";
    wait_written<PENDING> = "cp.async.bulk.wait_group {};";
    wait_read<PENDING> = "cp.async.bulk.wait_group.read {};";
    fence_shared = "fence.proxy.async.shared::cta;";
    fence_all = "fence.proxy.async;";
}

#[inline(always)]
pub fn fence_inits() {
    #[cfg(target_feature = "sm_90")]
    unsafe {
        asm!("fence.mbarrier_init.release.cluster;");
        fence_shared();
    }
}

macro_rules! on_barrier {
    ($([$($unsafe:tt)?] $name:ident($($number:ident)?) = $text:expr;)*) => {$(
        #[inline(always)]
        #[allow(named_asm_labels, reason = "braces give each copy its own")]
        pub $($unsafe)? fn $name(barrier: Address $(, $number: u32)?) {
            unsafe { asm!($text, in(reg32) barrier.0 $(, in(reg32) $number)?) }
        }
    )*};
}

/// The loop is inside the text, so that the optimizer sees a kernel's own loops.
macro_rules! until {
    ($test:literal) => {
        concat!(
            "{{ .reg .pred p; again: ",
            $test,
            " p, [{}], {}; @!p bra again; }}"
        )
    };
}

on_barrier! {
    [unsafe] init(arrivals) = "mbarrier.init.shared.b64 [{}], {};";
    [] arrive() = "{{ .reg .b64 state; mbarrier.arrive.shared.b64 state, [{}]; }}";
    [] arrive_after_copies() = "cp.async.mbarrier.arrive.noinc.shared.b64 [{}];";
    [] expect(bytes) = "mbarrier.expect_tx.shared.b64 [{}], {};";
    [] arrive_expecting(bytes) = "mbarrier.arrive.expect_tx.shared.b64 _, [{}], {};";
    [unsafe] arrive_remote() = "mbarrier.arrive.shared::cluster.b64 _, [{}];";
    [unsafe] arrive_releasing() = "mbarrier.arrive.release.cluster.shared::cluster.b64 _, [{}];";
    [] wait_acquiring(parity) = until!("mbarrier.try_wait.parity.acquire.cluster.shared.b64");
}
#[cfg(target_feature = "sm_90")]
on_barrier!([] wait_for(parity) = until!("mbarrier.try_wait.parity.shared.b64"););
#[cfg(not(target_feature = "sm_90"))]
on_barrier!([] wait_for(parity) = until!("mbarrier.test_wait.parity.shared.b64"););

#[inline(always)]
pub fn has_ended(barrier: Address, parity: u32) -> bool {
    let ended: u32;
    unsafe {
        asm!("{{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [{}], {}; selp.u32 {}, 1, 0, p; }}",
            in(reg32) barrier.0, in(reg32) parity, out(reg32) ended);
    }
    ended != 0
}

#[inline(always)]
pub fn elect() -> bool {
    let elected: u32;
    unsafe {
        asm!("{{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 {}, 1, 0, p; }}",
            out(reg32) elected, options(nomem));
    }
    elected != 0
}

/// A copy from global to shared memory, of this block or of several.
macro_rules! load {
    ($kind:expr, $source:expr, $to:expr, $barrier:expr, $blocks:expr, $($operands:tt)*) => {
        match $blocks {
            None => asm!(
                concat!("cp.async.bulk", $kind, ".shared::cluster.global.mbarrier::complete_tx::bytes",
                    " [{to}], ", $source, ", [{barrier}];"),
                $($operands)* to = in(reg32) $to.0, barrier = in(reg32) $barrier.0),
            Some(blocks) => asm!(
                concat!("cp.async.bulk", $kind, ".shared::cluster.global.mbarrier::complete_tx::bytes",
                    ".multicast::cluster [{to}], ", $source, ", [{barrier}], {blocks};"),
                $($operands)* to = in(reg32) $to.0, barrier = in(reg32) $barrier.0,
                blocks = in(reg16) blocks),
        }
    };
}

#[inline(always)]
pub unsafe fn load(
    to: Address,
    from: *const u8,
    bytes: u32,
    barrier: Address,
    blocks: Option<u16>,
) {
    unsafe { load!("", "[{}], {}", to, barrier, blocks, in(reg64) from, in(reg32) bytes,) }
}

#[inline(always)]
pub unsafe fn send(to: Address, from: Address, bytes: u32, barrier: Address) {
    unsafe {
        asm!("cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [{}], [{}], {}, [{}];",
            in(reg32) to.0, in(reg32) from.0, in(reg32) bytes, in(reg32) barrier.0);
    }
}

#[inline(always)]
pub unsafe fn store(to: *mut u8, from: Address, bytes: u32) {
    unsafe {
        asm!("cp.async.bulk.global.shared::cta.bulk_group [{}], [{}], {};",
            in(reg64) to, in(reg32) from.0, in(reg32) bytes);
    }
}

#[inline(always)]
pub fn prefetch(map: &Map) {
    unsafe { asm!("prefetch.tensormap [{}];", in(reg64) map, options(readonly)) }
}

/// Calls `$copy!` with the indices of `$at`, innermost first, as PTX has them.
macro_rules! by_rank {
    ($at:ident, $copy:ident) => {
        match *$at {
            [x] => $copy!(".tensor.1d", "[{}, {{{}}}]", x),
            [y, x] => $copy!(".tensor.2d", "[{}, {{{}, {}}}]", x y),
            [z, y, x] => $copy!(".tensor.3d", "[{}, {{{}, {}, {}}}]", x y z),
            [w, z, y, x] => $copy!(".tensor.4d", "[{}, {{{}, {}, {}, {}}}]", x y z w),
            [v, w, z, y, x] => $copy!(".tensor.5d", "[{}, {{{}, {}, {}, {}, {}}}]", x y z w v),
            _ => core::hint::unreachable_unchecked(),
        }
    };
}

#[inline(always)]
pub unsafe fn load_box(map: &Map, to: Boxes, at: &[i32], barrier: Address, blocks: Option<u16>) {
    macro_rules! copy {
        ($kind:literal, $box:literal, $($index:ident)*) => {
            load!($kind, $box, to.start, barrier, blocks, in(reg64) map, $(in(reg32) $index,)*)
        };
    }
    unsafe { by_rank!(at, copy) }
}

#[inline(always)]
pub unsafe fn store_box(map: &Map, from: Boxes, at: &[i32]) {
    macro_rules! copy {
        ($kind:literal, $box:literal, $($index:ident)*) => {
            asm!(concat!("cp.async.bulk", $kind, ".global.shared::cta.bulk_group ", $box, ", [{}];"),
                in(reg64) map, $(in(reg32) $index,)* in(reg32) from.start.0)
        };
    }
    unsafe { by_rank!(at, copy) }
}
