//! The steps of a generated launcher.

use crate::module::{Function, Kernel};
use crate::{Result, TensorMap};
use cudarc::driver::sys::CUresult;
use cudarc::driver::{CudaStream, DevicePtr, DevicePtrMut, DeviceSlice, SyncOnDrop, result};
use ptxforge::Shape;
use std::ffi::c_void;

/// A launch that is being put together.
pub struct Call<'a> {
    pub(crate) kernel: &'a Kernel,
    pub(crate) function: &'a Function,
    pub(crate) stream: &'a CudaStream,
    pub(crate) shape: Shape,
}

/// A parameter that points into a buffer. Once it is dropped, cudarc knows that the stream
/// uses the buffer.
pub struct Argument<'a, const WORDS: usize> {
    words: [u64; WORDS],
    _use: Option<SyncOnDrop<'a>>,
}

impl<const WORDS: usize> Argument<'_, WORDS> {
    #[inline]
    pub fn address(&self) -> *const c_void {
        self.words.as_ptr().cast()
    }
}

/// What a kernel's `*const T` takes: `&buffer`, or an address of the GPU as a pointer.
pub trait Pointer<T> {
    #[doc(hidden)]
    fn pass<'a>(self, name: &str, call: &Call<'a>) -> Result<Argument<'a, 1>>
    where
        Self: 'a;
}

/// What a kernel's `*mut T` takes: `&mut buffer`, or an address of the GPU as a pointer.
pub trait PointerMut<T> {
    #[doc(hidden)]
    fn pass<'a>(self, name: &str, call: &Call<'a>) -> Result<Argument<'a, 1>>
    where
        Self: 'a;
}

impl<T, B: DevicePtr<T>> Pointer<T> for &B {
    #[inline]
    fn pass<'a>(self, name: &str, call: &Call<'a>) -> Result<Argument<'a, 1>>
    where
        Self: 'a,
    {
        call.reading(name, self, [0])
    }
}

impl<T, B: DevicePtrMut<T>> PointerMut<T> for &mut B {
    #[inline]
    fn pass<'a>(self, name: &str, call: &Call<'a>) -> Result<Argument<'a, 1>>
    where
        Self: 'a,
    {
        call.writing(name, self, [0])
    }
}

impl<T> Pointer<T> for *const T {
    #[inline]
    fn pass<'a>(self, _: &str, _: &Call<'a>) -> Result<Argument<'a, 1>>
    where
        Self: 'a,
    {
        Ok(Argument {
            words: [self.addr() as u64],
            _use: None,
        })
    }
}

impl<T> PointerMut<T> for *mut T {
    #[inline]
    fn pass<'a>(self, _: &str, _: &Call<'a>) -> Result<Argument<'a, 1>>
    where
        Self: 'a,
    {
        Ok(Argument {
            words: [self.addr() as u64],
            _use: None,
        })
    }
}

impl<'a> Call<'a> {
    #[inline]
    fn require_context<T>(&self, name: &str, buffer: &impl DeviceSlice<T>) -> Result<()> {
        if buffer.stream().context() == self.stream.context() {
            return Ok(());
        }
        Err(self
            .kernel
            .refuse(format!("`{name}` is of another context than the stream")))
    }

    /// Puts the address in the first of `words`.
    #[inline]
    fn place<T, const N: usize>(
        &self,
        name: &str,
        (address, used): (u64, SyncOnDrop<'a>),
        mut words: [u64; N],
    ) -> Result<Argument<'a, N>> {
        let alignment = align_of::<T>() as u64;
        if !address.is_multiple_of(alignment) {
            return Err(self
                .kernel
                .refuse(format!("`{name}` is not aligned to {alignment} bytes")));
        }
        // An empty buffer may have no address, but a slice is never null.
        words[0] = if address == 0 && N > 1 {
            alignment
        } else {
            address
        };
        Ok(Argument {
            words,
            _use: Some(used),
        })
    }

    #[inline]
    fn reading<T, const N: usize>(
        &self,
        name: &str,
        buffer: &'a impl DevicePtr<T>,
        words: [u64; N],
    ) -> Result<Argument<'a, N>> {
        self.require_context(name, buffer)?;
        self.place::<T, N>(name, buffer.device_ptr(self.stream), words)
    }

    #[inline]
    fn writing<T, const N: usize>(
        &self,
        name: &str,
        buffer: &'a mut impl DevicePtrMut<T>,
        words: [u64; N],
    ) -> Result<Argument<'a, N>> {
        self.require_context(name, buffer)?;
        self.place::<T, N>(name, buffer.device_ptr_mut(self.stream), words)
    }

    #[inline]
    fn require_one(&self, name: &str, len: usize) -> Result<()> {
        if len == 1 {
            return Ok(());
        }
        Err(self
            .kernel
            .refuse(format!("`{name}` must have one element, not {len}")))
    }

    /// The kernel would panic, and spoil the context.
    #[inline]
    fn require_dimensions(&self, name: &str, most: usize) -> Result<()> {
        if (most..3).all(|axis| self.shape.grid[axis] <= 1 && self.shape.block[axis] == 1) {
            return Ok(());
        }
        let wanted = if most == 1 {
            "one dimension"
        } else {
            "one or two dimensions"
        };
        Err(self
            .kernel
            .refuse(format!("`{name}` needs a launch of {wanted}")))
    }

    #[inline]
    fn table<T>(
        &self,
        name: &str,
        buffer: &'a mut impl DevicePtrMut<T>,
        width: usize,
    ) -> Result<Argument<'a, 3>> {
        let len = buffer.len();
        if !len.is_multiple_of(width) {
            return Err(self.kernel.refuse(format!(
                "the {len} elements of `{name}` are not rows of {width}"
            )));
        }
        let rows = len.checked_div(width).unwrap_or(0);
        self.writing(name, buffer, [0, rows as u64, width as u64])
    }

    #[inline]
    pub fn pointer<T>(&self, name: &str, pointer: impl Pointer<T> + 'a) -> Result<Argument<'a, 1>> {
        pointer.pass(name, self)
    }

    #[inline]
    pub fn pointer_mut<T>(
        &self,
        name: &str,
        pointer: impl PointerMut<T> + 'a,
    ) -> Result<Argument<'a, 1>> {
        pointer.pass(name, self)
    }

    #[inline]
    pub fn reference<T>(
        &self,
        name: &str,
        buffer: &'a impl DevicePtr<T>,
    ) -> Result<Argument<'a, 1>> {
        self.require_one(name, buffer.len())?;
        self.reading(name, buffer, [0])
    }

    #[inline]
    pub fn reference_mut<T>(
        &self,
        name: &str,
        buffer: &'a mut impl DevicePtrMut<T>,
    ) -> Result<Argument<'a, 1>> {
        self.require_one(name, buffer.len())?;
        self.writing(name, buffer, [0])
    }

    #[inline]
    pub fn slice<T>(&self, name: &str, buffer: &'a impl DevicePtr<T>) -> Result<Argument<'a, 2>> {
        self.reading(name, buffer, [0, buffer.len() as u64])
    }

    #[inline]
    pub fn slice_mut<T>(
        &self,
        name: &str,
        buffer: &'a mut impl DevicePtrMut<T>,
    ) -> Result<Argument<'a, 2>> {
        let len = buffer.len() as u64;
        self.writing(name, buffer, [0, len])
    }

    #[inline]
    pub fn out<T>(
        &self,
        name: &str,
        buffer: &'a mut impl DevicePtrMut<T>,
    ) -> Result<Argument<'a, 2>> {
        self.require_dimensions(name, 1)?;
        self.slice_mut(name, buffer)
    }

    #[inline]
    pub fn out_rows<T>(
        &self,
        name: &str,
        (buffer, width): (&'a mut impl DevicePtrMut<T>, usize),
    ) -> Result<Argument<'a, 3>> {
        self.require_dimensions(name, 1)?;
        self.table(name, buffer, width)
    }

    #[inline]
    pub fn out_grid<T>(
        &self,
        name: &str,
        (buffer, width): (&'a mut impl DevicePtrMut<T>, usize),
    ) -> Result<Argument<'a, 3>> {
        self.require_dimensions(name, 2)?;
        self.table(name, buffer, width)
    }

    #[inline]
    pub fn tensor_map(&self, name: &str, map: &TensorMap<'_>) -> Result<*const c_void> {
        if map.stream == self.stream {
            return Ok((&raw const map.bytes).cast());
        }
        Err(self
            .kernel
            .refuse(format!("`{name}` was made for another stream")))
    }

    /// # Safety
    ///
    /// `parameters` must point to values of the kernel's types.
    #[inline]
    pub unsafe fn launch(&self, parameters: &mut [*const c_void]) -> Result<()> {
        let Shape {
            grid,
            block,
            shared_bytes,
            cooperative,
        } = self.shape;
        let (threads, most) = (block.iter().product::<u32>(), self.function.most_threads);
        if threads > most {
            return Err(self.kernel.refuse(format!(
                "a block has {threads} threads, but there are registers for only {most}; give the kernel `max_threads = {threads}`"
            )));
        }
        if grid.contains(&0) {
            return Ok(());
        }
        self.stream.context().bind_to_thread()?;
        if shared_bytes != 0 {
            self.function.allow_shared(shared_bytes, self.kernel)?;
        }
        let launch = if cooperative {
            result::launch_cooperative_kernel
        } else {
            result::launch_kernel
        };
        let (function, stream) = (self.function.handle, self.stream.cu_stream());
        let outcome = unsafe {
            let parameters = &mut *(&raw mut *parameters as *mut [*mut c_void]);
            launch(
                function,
                grid.into(),
                block.into(),
                shared_bytes,
                stream,
                parameters,
            )
        };
        outcome.map_err(|error| match error.0 {
            CUresult::CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE => self.kernel.refuse(format!(
                "the GPU cannot run a grid of {grid:?} blocks all at once"
            )),
            _ => error.into(),
        })
    }
}
