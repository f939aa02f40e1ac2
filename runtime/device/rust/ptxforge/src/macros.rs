//! Ways to reach the GPU's instructions.

/// Calls a function that the linker turns into an instruction. The pieces make
/// up its name.
#[cfg(target_arch = "nvptx64")]
macro_rules! linked {
    ([$($piece:expr),*]($($argument:ident: $type:ty),*) $(-> $result:ty)?) => {{
        unsafe extern "C" {
            #[link_name = concat!("__ptxforge" $(, ".", $piece)*)]
            fn instruction($($argument: $type),*) $(-> $result)?;
        }
        unsafe { instruction($($argument),*) }
    }};
}

/// Inline PTX that involves no other thread. Of any other, the linker must
/// assume that it is a barrier, and so leaves the loops around it alone.
#[cfg(target_arch = "nvptx64")]
macro_rules! lone_asm {
    ($text:expr, $($operand:tt)*) => {
        core::arch::asm!(concat!($text, " // one thread"), $($operand)*)
    };
}

/// `gpu` where the GPU has the feature, or is any; else `otherwise`.
macro_rules! on_gpu {
    ($($feature:literal)? => $gpu:expr, else $otherwise:expr) => {
        core::cfg_select! {
            all(target_arch = "nvptx64" $(, target_feature = $feature)?) => { $gpu }
            _ => { $otherwise }
        }
    };
}
