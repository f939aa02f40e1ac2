//! A kernel's launcher for the CPU.

use super::Settings;
pub use crate::machine::shared;

/// Stable Rust cannot look inside a type, so the build for the GPU does.
pub trait NoHostAddresses {}
impl<T: ?Sized> NoHostAddresses for T {}

/// On the host, a tensor map is passed as the reference `R` that it is declared as.
pub type MapParameter<R, const NUMBER: u32> = R;

#[doc(hidden)]
#[macro_export]
macro_rules! __entry {
    ([$($unsafe:tt)?] $extern:tt $entry:ident $symbol:literal [$($lifetime:lifetime,)*]
     [$function:expr] $settings:ident [$($kind:ident $name:ident: $type:ty,)*]) => {
        #[allow(dead_code, non_snake_case, unused_unsafe)]
        #[allow(clippy::too_many_arguments, clippy::missing_safety_doc)]
        impl $entry {
            /// Runs the kernel on CPU threads, and waits for it.
            #[track_caller]
            pub $($unsafe)? fn on_cpu<$($lifetime),*>(
                launch: impl ::core::convert::Into<$crate::Launch>,
                $($name: $crate::__entry!(@taken $kind $type),)*
            ) -> ::core::result::Result<(), $crate::cpu::Error> {
                $(let $name: $type = $crate::__entry!(@lent $kind $name);)*
                let limits = $crate::__private::limits($settings);
                let thread = || {
                    // SAFETY: it is `Copy`, or an output, of which each thread may have one.
                    $(let $name = unsafe { ::core::ptr::read(&$name) };)*
                    $($unsafe)? { $function($($name),*) }
                };
                // SAFETY: the parameters have passed their checks.
                unsafe { $crate::cpu::run(launch.into(), &limits, &thread) }
            }
        }
    };
    (@taken output $type:ty) => { <$type as $crate::__private::checks::Output>::Buffer };
    (@taken $kind:ident $type:ty) => { $type };
    (@lent output $name:ident) => { $crate::__private::checks::Output::lend($name) };
    (@lent $kind:ident $name:ident) => { $name };
}

pub fn limits(settings: Settings) -> crate::Limits {
    crate::Limits {
        max_threads: Some(settings.max_threads).filter(|&threads| threads != 0),
        cluster: Some(settings.cluster).filter(|&sizes| sizes != [0; 3]),
    }
}
