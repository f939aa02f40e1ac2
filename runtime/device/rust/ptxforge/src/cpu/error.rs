use crate::ShapeError;
use crate::thread::Dim3;
use std::string::String;
use std::{fmt, io};

/// Why a launch on the CPU failed. Its buffers may be partly written.
#[non_exhaustive]
pub enum Error {
    /// No GPU would take the launch.
    Shape(ShapeError),
    /// A thread panicked. Its file and line have been printed, as for any panic.
    Panic {
        /// The index of its block.
        block: Dim3,
        /// Its index in the block.
        thread: Dim3,
        /// What it said.
        message: String,
    },
    /// Threads wait, at a barrier or for their warp, for some that will not come.
    Barrier {
        /// The index of their block, or of the first of their cluster.
        block: Dim3,
        /// Where the block's threads are, in lines.
        threads: String,
    },
    /// The host would not start enough threads.
    Threads(io::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shape(error) => error.fmt(f),
            Self::Panic {
                block,
                thread,
                message,
            } => write!(f, "thread {thread} of block {block} panicked: {message}"),
            Self::Barrier { block, threads } => {
                write!(f, "the threads of block {block} do not meet:{threads}")
            }
            Self::Threads(error) => write!(f, "cannot start the threads of a block: {error}"),
        }
    }
}

/// The same as `Display`, since a test that fails shows this one.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
