//! A kernel's entry on a GPU.

use crate::copy::TensorMap;
use core::marker::PhantomData;

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be inside a kernel's parameter",
    label = "this holds an address of the host",
    note = "pass a reference as a parameter of its own, and a function as a generic argument"
)]
pub auto trait NoHostAddresses {}
impl<T: ?Sized> !NoHostAddresses for &T {}
impl<T: ?Sized> !NoHostAddresses for &mut T {}

macro_rules! functions {
    ($($first:ident $($rest:ident)*)?) => {
        impl<R $(, $first $(, $rest)*)?> !NoHostAddresses for fn($($first $(, $rest)*)?) -> R {}
        $(functions!($($rest)*);)?
    };
}
functions!(A B C D E F G H I J K L);

unsafe extern "C" {
    /// The linker takes this call out of a kernel, and sets its limits.
    pub safe fn __ptxforge_kernel(
        is_safe: u32,
        max_threads: u32,
        min_blocks: u32,
        max_registers: u32,
        cluster_x: u32,
        cluster_y: u32,
        cluster_z: u32,
    );

    /// The linker makes a shared variable for each set of arguments.
    pub safe fn __ptxforge_shared(key: *const u8, size: usize, align: usize) -> *mut u8;
}

/// The bytes of the tensor map that the kernel declares as the reference `R`, and that is
/// its entry's parameter `NUMBER`. rustc takes no parameter that is aligned to 64.
#[repr(C)]
pub struct MapParameter<R, const NUMBER: u32>([u64; 16], PhantomData<R>);

unsafe extern "C" {
    /// The linker makes this the address of that parameter.
    pub safe fn __ptxforge_tensor_map(number: u32) -> &'static TensorMap;
}

impl<R, const NUMBER: u32> MapParameter<R, NUMBER> {
    pub const NUMBER: u32 = NUMBER;
}

#[doc(hidden)]
#[macro_export]
#[allow_internal_unstable(abi_ptx)]
macro_rules! __entry {
    ([$($unsafe:tt)?] $extern:tt $entry:ident $symbol:literal [$($lifetime:lifetime,)*]
     [$function:expr] $settings:ident [$($kind:ident $name:ident: $type:ty,)*]) => {
        const _: () = {
            #[allow(unknown_lints, improper_ctypes_definitions, improper_gpu_kernel_arg)]
            #[allow(non_snake_case, clippy::too_many_arguments)]
            #[unsafe(export_name = $symbol)]
            $($unsafe)? $extern "ptx-kernel" fn $entry<$($lifetime),*>($($name: $type),*) {
                $crate::__private::__ptxforge_kernel(
                    const { stringify!($($unsafe)?).is_empty() as u32 },
                    const { $settings.max_threads },
                    const { $settings.min_blocks },
                    const { $settings.max_registers },
                    const { $settings.cluster[0] },
                    const { $settings.cluster[1] },
                    const { $settings.cluster[2] },
                );
                $($unsafe)? { $function($($crate::__entry!(@passed $kind $name: $type)),*) }
            }
        };
    };
    (@passed map $name:ident: $type:ty) => {{
        let _ = $name;
        $crate::__private::__ptxforge_tensor_map(const { <$type>::NUMBER })
    }};
    (@passed $kind:ident $name:ident: $type:ty) => { $name };
}
