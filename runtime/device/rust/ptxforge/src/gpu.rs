//! What the GPU of this build has.
//!
//! An item that not every GPU has is bounded by one of these traits, so using
//! it is an error at that line. To have it only where it exists, put the use
//! under `#[cfg(target_feature = "sm_90")]` or the like. The CPU has them all.

/// The GPU that the crate is compiled for.
pub struct Target;

macro_rules! gpus {
    ($($name:ident = $gpu:literal, $message:literal, $note:literal;)*) => {$(
        #[doc = concat!("The instructions of ", $gpu, ".")]
        #[diagnostic::on_unimplemented(
            message = $message,
            label = "the GPU of this build lacks it",
            note = $note
        )]
        pub trait $name {}

        #[cfg(any(not(target_arch = "nvptx64"), target_feature = $gpu))]
        impl $name for Target {}
    )*};
}

gpus! {
    Sm80 = "sm_80", "this needs sm_80", "build with --target-cpu=sm_80, or for a later GPU";
    Sm89 = "sm_89", "this needs sm_89", "build with --target-cpu=sm_89, or for a later GPU";
    Sm90 = "sm_90", "this needs sm_90", "build with --target-cpu=sm_90, or for a later GPU";
    Sm90a = "sm_90a", "this needs sm_90a", "build with --target-cpu=sm_90a; no later GPU has it";
}
