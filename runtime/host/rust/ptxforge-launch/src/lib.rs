//! Launches the kernels that `ptxforge-build` has built, on the contexts, streams and
//! buffers of [cudarc]. A program builds without CUDA, and needs only the driver to run.
//!
//! ```ignore
//! ptxforge_launch::kernels!();
//!
//! fn main() -> ptxforge_launch::Result<()> {
//!     let context = ptxforge_launch::context(0)?;
//!     let stream = context.default_stream();
//!     let kernels = kernels::load(&context)?;
//!
//!     let x = stream.clone_htod(&[1.0, 2.0, 3.0])?;
//!     let mut y = stream.alloc_zeros(3)?;
//!     kernels.saxpy(&stream, 3, 2.0, &x, &mut y)?;
//!     assert_eq!(stream.clone_dtoh(&y)?, [2.0, 4.0, 6.0]);
//!     Ok(())
//! }
//! ```
//!
//! A launch returns before its kernel has run, so a panic is the error of a later call:
//! of [`Module::synchronize`], or of any of cudarc's whose error `?` makes an [`Error`].

#![warn(missing_docs)]

#[allow(missing_docs)]
mod call;
mod error;
mod host;
mod map;
mod module;

pub use call::{Pointer, PointerMut};
pub use cudarc;
pub use cudarc::driver::{
    CudaContext, CudaSlice, CudaStream, DevicePtr, DevicePtrMut, DeviceRepr, ValidAsZeroBits,
};
pub use error::{Error, Result};
pub use map::TensorMap;
pub use module::Module;
pub use ptxforge::{Launch, copy::Layout};
#[doc(hidden)]
pub use {
    call::{Argument, Call},
    module::Kernel,
};

use std::sync::Arc;

/// The context of the GPU numbered `ordinal`.
///
/// # Errors
///
/// If there is no such GPU, or no driver; [`CudaContext::new`] would panic then.
pub fn context(ordinal: usize) -> Result<Arc<CudaContext>> {
    // SAFETY: loading the driver has no conditions.
    unsafe { libloading::Library::new("libcuda.so.1") }
        .map_err(|_| Error::Setup("there is no CUDA driver: cannot load libcuda.so.1".into()))
        .and_then(|_loaded| Ok(CudaContext::new(ordinal)?))
}

/// Declares the module of launchers that the build script has made.
///
/// It holds `load`, `Kernels`, and a twin of each struct and enum that a kernel takes. To
/// pass a type of your own in place of its twin, import it under that name. It must have
/// the same layout, of which the size and the alignment are checked.
///
/// ```ignore
/// ptxforge_launch::kernels!();                 // mod kernels
/// ptxforge_launch::kernels!(pub mod sums);     // after Build::name("sums")
/// ptxforge_launch::kernels!(mod kernels {
///     use tracer::Camera;
/// });
/// ```
#[macro_export]
macro_rules! kernels {
    () => {
        $crate::kernels!(mod kernels);
    };
    ($(#[$attribute:meta])* $visibility:vis mod $name:ident $({ $($item:item)* })?) => {
        $(#[$attribute])*
        #[allow(dead_code, hidden_glob_reexports)]
        $visibility mod $name {
            $($($item)*)?
            include!(concat!(env!("OUT_DIR"), "/", stringify!($name), ".rs"));
        }
    };
}

#[doc(hidden)]
pub const fn assert_layout<T: Copy>(size: usize, alignment: usize) {
    assert!(
        size_of::<T>() == size && align_of::<T>() == alignment,
        "this type has another size or alignment than the one that the kernels take"
    );
}
