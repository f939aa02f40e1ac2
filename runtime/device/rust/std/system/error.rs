//! An error is the host's `errno`. `std` knows some by the names below.

use crate::{host, protocol::Call};
use core::fmt;

pub type ErrorCode = u16;
pub type Result<T> = core::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error(pub(crate) ErrorCode);

pub const E_NOT_IMPLEMENTED: ErrorCode = Error::NotImplemented.0;

#[allow(non_upper_case_globals)]
impl Error {
    pub const Unspecified: Self = Self(0);
    pub const NotFound: Self = Self(2);
    pub const InternalError: Self = Self(5);
    pub const BadHandle: Self = Self(9);
    pub const OutOfMemory: Self = Self(12);
    pub const NotAllowed: Self = Self(13);
    pub const AlreadyInUse: Self = Self(17);
    pub const NotADirectory: Self = Self(20);
    pub const InvalidArgument: Self = Self(22);
    pub const FileTooLarge: Self = Self(27);
    pub const StorageFull: Self = Self(28);
    pub const InvalidFilename: Self = Self(36);
    pub const NotImplemented: Self = Self(38);
    pub const InvalidData: Self = Self(84);
    pub const VersionTooHigh: Self = Self(95);
    pub const NotConnected: Self = Self(107);
    pub const TimedOut: Self = Self(110);
    /// No warp is free for another thread.
    pub const NotReady: Self = Self(1000);
    pub const Unknown: Self = Self(1001);
    pub const UnexpectedEof: Self = Self(1002);
    pub const VersionTooLow: Self = Self(1003);
}

impl From<ErrorCode> for Error {
    fn from(code: ErrorCode) -> Self {
        const NOT_PERMITTED: ErrorCode = 1;
        match code {
            NOT_PERMITTED => Self::NotAllowed,
            _ => Self(code),
        }
    }
}

impl From<Error> for ErrorCode {
    fn from(error: Error) -> Self {
        error.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::NotImplemented => out.write_str("Not supported on a GPU"),
            Self::NotReady => out.write_str("All threads are in use; ptxrun --threads allows more"),
            Self(code) => {
                out.write_str(&host::text(Call::ErrorText, code.into(), &[]).unwrap_or_default())
            }
        }
    }
}
