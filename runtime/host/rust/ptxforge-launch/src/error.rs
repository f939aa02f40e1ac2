use crate::host;
use cudarc::driver::DriverError;
use cudarc::driver::sys::CUresult;
use std::fmt;

/// What the launchers return.
pub type Result<T> = std::result::Result<T, Error>;

/// Why kernels could not be loaded or launched, or have failed.
///
/// Once a kernel has failed, CUDA fails every later call in its context.
#[non_exhaustive]
pub enum Error {
    /// A kernel has panicked, with this place and message.
    Panicked(String),
    /// A kernel has called `std::process::exit`.
    Exited(i32),
    /// A kernel has called `std::process::abort`.
    Aborted,
    /// The GPU's heap had no block of so many bytes.
    OutOfMemory(usize),
    /// Nothing was launched, and the context is unharmed.
    Refused {
        /// The kernel's name.
        kernel: &'static str,
        /// What is wrong with the launch or an argument.
        reason: String,
    },
    /// No tensor map could be made, for this reason.
    Map(String),
    /// The driver or the kernels could not be loaded.
    Setup(String),
    /// Any other error of the driver.
    Driver(DriverError),
}

impl From<DriverError> for Error {
    /// To the driver a kernel's end is a trap or an assertion; the host library knows more.
    #[cold]
    fn from(error: DriverError) -> Self {
        let is_stop = matches!(
            error.0,
            CUresult::CUDA_ERROR_LAUNCH_FAILED
                | CUresult::CUDA_ERROR_ILLEGAL_INSTRUCTION
                | CUresult::CUDA_ERROR_ASSERT
        );
        is_stop
            .then(host::ending)
            .flatten()
            .unwrap_or(Self::Driver(error))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Panicked(message) => write!(f, "a kernel panicked: {message}"),
            Self::Exited(status) => write!(f, "a kernel exited with status {status}"),
            Self::Aborted => write!(f, "a kernel aborted"),
            Self::OutOfMemory(bytes) => write!(f, "a kernel could not allocate {bytes} bytes"),
            Self::Refused { kernel, reason } => write!(f, "cannot launch {kernel}: {reason}"),
            Self::Map(reason) => write!(f, "cannot make a tensor map: {reason}"),
            Self::Setup(message) => f.write_str(message),
            Self::Driver(error) => write!(f, "{}", Described(*error)),
        }
    }
}

/// The same as `Display`, since it is what `main` and `unwrap` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

pub(crate) struct Described(pub DriverError);

impl fmt::Display for Described {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.0.error_string().unwrap_or(c"unknown error");
        write!(f, "{} ({:?})", text.to_string_lossy(), self.0.0)
    }
}
