//! What `#[kernel]` expands to.

pub mod checks;
#[cfg_attr(target_arch = "nvptx64", path = "gpu.rs")]
#[cfg_attr(not(target_arch = "nvptx64"), path = "cpu.rs")]
mod entry;

use crate::gpu::{Sm90, Target};
pub use entry::*;

pub const fn has_size<T>() -> bool {
    size_of::<T>() != 0
}

pub const fn count(flags: &[bool]) -> u32 {
    match flags {
        [] => 0,
        [first, rest @ ..] => *first as u32 + count(rest),
    }
}

/// The settings of a `#[kernel]`, where zero is "not given".
#[derive(Clone, Copy)]
pub struct Settings {
    pub max_threads: u32,
    pub min_blocks: u32,
    pub max_registers: u32,
    pub cluster: [u32; 3],
}

impl Settings {
    pub const NONE: Self = Self {
        max_threads: 0,
        min_blocks: 0,
        max_registers: 0,
        cluster: [0; 3],
    };

    pub const fn max_threads(mut self, threads: usize) -> Self {
        assert!(
            matches!(threads, 1..=1024),
            "max_threads must be from 1 to 1024"
        );
        self.max_threads = threads as u32;
        self
    }

    pub const fn min_blocks(mut self, blocks: usize) -> Self {
        assert!(matches!(blocks, 1..=32), "min_blocks must be from 1 to 32");
        self.min_blocks = blocks as u32;
        self
    }

    pub const fn max_registers(mut self, registers: usize) -> Self {
        assert!(
            matches!(registers, 16..=255),
            "max_registers must be from 16 to 255"
        );
        self.max_registers = registers as u32;
        self
    }

    pub const fn cluster(mut self, [x, y, z]: [usize; 3]) -> Self
    where
        for<'a> Target: Sm90,
    {
        let blocks = x.saturating_mul(y).saturating_mul(z);
        assert!(
            matches!(blocks, 1..=16),
            "a cluster must have from 1 to 16 blocks"
        );
        self.cluster = [x as u32, y as u32, z as u32];
        self
    }
}

/// Defines one entry of a kernel. Its arguments are: the visibility; `unsafe`
/// or nothing; the entry, the function, and the entry's name as text; lifetimes;
/// two items for each other generic; their names; the settings; and the
/// parameters, each after the name of its check.
///
/// The first of the two items holds the instance's argument, and the second gives
/// it the generic's name. That stands further in, as an argument may use the same
/// name for something else.
#[doc(hidden)]
#[macro_export]
macro_rules! __kernel {
    ([$($visibility:tt)*] $safety:tt [$entry:ident $function:ident $symbol:literal $extern:tt]
     [$($lifetime:lifetime,)*] [$($argument:item $alias:item)*] [$($generic:ident,)*]
     [$($setting:ident = $to:expr,)*] [$($kind:ident $name:ident: $type:ty,)*]) => {
        #[doc = concat!("The kernel `", $symbol, "`, to launch on the CPU.")]
        #[allow(dead_code, non_camel_case_types)]
        $($visibility)* struct $entry {}

        #[allow(deprecated)]
        const _: () = {
            use $function as __ptxforge_function;
            $(#[allow(unused_braces)] $argument)*
            {
                $($alias)*
                const __PTXFORGE_SETTINGS: $crate::__private::Settings =
                    $crate::__private::Settings::NONE $(.$setting($to))*;

                #[allow(clippy::extra_unused_lifetimes, clippy::forget_non_drop, forgetting_copy_types)]
                const fn __ptxforge_check<$($lifetime,)* '__launch: $($lifetime +)*>(_launch: &'__launch ()) {
                    $($crate::__kernel!(@ends_with _launch $kind $type);)*
                    $(::core::mem::forget($crate::__kernel!(@check $safety $kind $type));)*
                }
                __ptxforge_check(&());

                $crate::__entry! {
                    $safety $extern $entry $symbol [$($lifetime,)*] [__ptxforge_function::<$($generic),*>]
                    __PTXFORGE_SETTINGS [$($kind $name: $type,)*]
                }
            }
        };
    };
    // An alias could hide a `'static`, and a kernel then keep the buffer.
    (@ends_with $launch:ident output $type:ty) => {
        let _: <$type as $crate::__private::checks::Output>::Life = $launch;
    };
    (@ends_with $launch:ident $kind:ident $type:ty) => {};
    (@check [] $kind:ident $type:ty) => {
        $crate::__private::checks::shared($crate::__private::checks::$kind::<$type>())
    };
    (@check [unsafe] $kind:ident $type:ty) => {
        $crate::__private::checks::$kind::<$type>()
    };
}
