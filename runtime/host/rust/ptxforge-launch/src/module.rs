use crate::call::Call;
use crate::error::Described;
use crate::host::Host;
use crate::{Error, Launch, Result};
use cudarc::driver::sys::{self, CUfunction_attribute::*, CUlimit::CU_LIMIT_STACK_SIZE};
use cudarc::driver::{CudaContext, CudaStream, result};
use ptxforge::Limits;
use std::ffi::CStr;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// The most blocks that a cluster may have on every GPU with clusters.
const PORTABLE_CLUSTER: u32 = 8;

/// What ptxcc tells of a kernel. A zero means no limit.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct Kernel {
    pub name: &'static str,
    pub symbol: &'static CStr,
    pub max_threads: u32,
    pub cluster: [u32; 3],
    /// Of a kernel whose stack the driver cannot work out.
    pub least_stack_limit: usize,
}

impl Kernel {
    #[cold]
    pub(crate) fn refuse(&self, reason: impl ToString) -> Error {
        Error::Refused {
            kernel: self.name,
            reason: reason.to_string(),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Function {
    pub handle: sys::CUfunction,
    /// Its registers may allow fewer than a block can have.
    pub most_threads: u32,
    /// The dynamic shared memory that the driver has been told to allow.
    shared_bytes: Mutex<u32>,
}

impl Function {
    pub fn allow_shared(&self, bytes: u32, kernel: &Kernel) -> Result<()> {
        let mut allowed = self
            .shared_bytes
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if bytes > *allowed {
            let size = bytes.try_into().unwrap_or(i32::MAX);
            // SAFETY: the module is loaded.
            match unsafe {
                result::function::set_function_attribute(
                    self.handle,
                    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                    size,
                )
            } {
                Err(error) if error.0 == sys::CUresult::CUDA_ERROR_INVALID_VALUE => {
                    return Err(kernel.refuse(format!(
                        "the GPU has no room for {bytes} bytes of dynamic shared memory"
                    )));
                }
                other => other?,
            }
            *allowed = bytes;
        }
        Ok(())
    }
}

/// Kernels that are loaded into a context. A generated `Kernels` dereferences to it.
///
/// Dropping it waits for all work of the context.
#[derive(Debug)]
pub struct Module {
    context: Arc<CudaContext>,
    handle: sys::CUmodule,
    host: Host,
    /// The driver loads a kernel when it is first asked for.
    functions: Box<[OnceLock<Function>]>,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Module {}
unsafe impl Sync for Module {}

impl Module {
    /// # Safety
    ///
    /// `kernels` must describe `image`, and `host` be libptxforge_host.
    #[doc(hidden)]
    pub unsafe fn load(
        context: &Arc<CudaContext>,
        image: &[u8],
        kernels: &'static [Kernel],
        host: &[u8],
    ) -> Result<Self> {
        context.bind_to_thread()?;
        let stack = kernels
            .iter()
            .map(|kernel| kernel.least_stack_limit)
            .max()
            .unwrap_or(0);
        if stack > context.get_limit(CU_LIMIT_STACK_SIZE)? {
            context.set_limit(CU_LIMIT_STACK_SIZE, stack)?;
        }
        // The driver wants a fatbin aligned, and PTX ended by a zero.
        let mut words = vec![0u128; image.len() / size_of::<u128>() + 1];
        // cudarc's CudaModule would hide the handle, which the host library needs.
        unsafe {
            words
                .as_mut_ptr()
                .cast::<u8>()
                .copy_from(image.as_ptr(), image.len());
            let handle = result::module::load_data(words.as_ptr().cast())
                .map_err(|error| refusal(context, error))?;
            let host = Host::attach(handle, host)
                .inspect_err(|_| context.record_err(result::module::unload(handle)))?;
            Ok(Self {
                context: context.clone(),
                handle,
                host,
                functions: kernels.iter().map(|_| OnceLock::new()).collect(),
            })
        }
    }

    /// Waits for `stream`.
    ///
    /// # Errors
    ///
    /// [`Error::Panicked`] if a kernel has panicked, and the like.
    pub fn synchronize(&self, stream: &CudaStream) -> Result<()> {
        Ok(stream.synchronize()?)
    }

    /// Where the kernels are loaded.
    pub fn context(&self) -> &Arc<CudaContext> {
        &self.context
    }

    /// For what the launchers do not offer, such as the module's variables. It lasts as
    /// long as `self`.
    pub fn cu_module(&self) -> sys::CUmodule {
        self.handle
    }

    /// Starts a launch of the kernel numbered `index`. Once this is inlined, its limits are
    /// constants, and the grid takes no division.
    #[doc(hidden)]
    #[inline(always)]
    pub fn call<'a>(
        &'a self,
        index: usize,
        kernel: &'static Kernel,
        stream: &'a CudaStream,
        launch: Launch,
    ) -> Result<Call<'a>> {
        if **stream.context() != *self.context {
            return Err(kernel.refuse("the stream is of another context than the kernels"));
        }
        let function = match self.functions[index].get() {
            Some(function) => function,
            None => self.find(index, kernel)?,
        };
        let limits = Limits {
            max_threads: (kernel.max_threads != 0).then_some(kernel.max_threads),
            cluster: (kernel.cluster[0] != 0).then_some(kernel.cluster),
        };
        let shape = launch
            .shape(&limits)
            .map_err(|error| kernel.refuse(error))?;
        Ok(Call {
            kernel,
            function,
            stream,
            shape,
        })
    }

    #[cold]
    fn find(&self, index: usize, kernel: &Kernel) -> Result<&Function> {
        use result::function::{get_function_attribute, set_function_attribute};
        self.context.bind_to_thread()?;
        // SAFETY: the module is loaded.
        let function = unsafe {
            let handle = result::module::get_function(self.handle, kernel.symbol.into())?;
            if kernel.cluster.iter().product::<u32>() > PORTABLE_CLUSTER {
                set_function_attribute(
                    handle,
                    CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
                    1,
                )?;
            }
            let ask = |attribute| get_function_attribute(handle, attribute).map(i32::cast_unsigned);
            Function {
                handle,
                most_threads: ask(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
                shared_bytes: ask(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)?.into(),
            }
        };
        Ok(self.functions[index].get_or_init(|| function))
    }
}

fn refusal(context: &CudaContext, error: result::DriverError) -> Error {
    use sys::CUresult::*;
    let advice = match (error.0, context.compute_capability()) {
        (CUDA_ERROR_INVALID_PTX | CUDA_ERROR_NO_BINARY_FOR_GPU, Ok((major, minor))) => {
            format!("if they were built for another GPU, build with PTXFORGE_GPU=sm_{major}{minor}")
        }
        (CUDA_ERROR_UNSUPPORTED_PTX_VERSION, _) => "they need a newer driver".into(),
        _ => return error.into(),
    };
    Error::Setup(format!(
        "cannot load the kernels: {}; {advice}",
        Described(error)
    ))
}

impl Drop for Module {
    fn drop(&mut self) {
        // A running kernel may yet call the host. If one has failed, none runs.
        let failure = self.context.synchronize();
        // SAFETY: that has made the context current, and no launcher is left.
        unsafe {
            self.host.detach();
            self.context
                .record_err(failure.and(result::module::unload(self.handle)));
        }
    }
}
