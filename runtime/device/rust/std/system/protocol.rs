//! What the device and the host library say to each other. The other half is
//! `runtime/host/Protocol.h`, which says what each call does; a change to
//! either needs a new `VERSION`.

pub const VERSION: u32 = 1;
pub const PORTS: usize = 64;
pub const PORT_BYTES: usize = 16 << 10;
/// Data starts this far into a port at most, to be aligned as its source is.
pub const MAX_SKEW: usize = 15;

/// The variable of the module through which the host offers its ports.
#[repr(C)]
pub struct Link {
    pub version: u32,
    pub ports: *mut Port,
}

#[repr(C, align(128))]
pub struct Request {
    pub number: u32,
    pub call: u32,
    pub arguments: [u64; 2],
    pub length: u32,
    pub skew: u32,
}

#[repr(C, align(128))]
pub struct Answer {
    pub number: u32,
    pub length: u32,
    /// An `errno` if negative.
    pub result: i64,
}

#[repr(C)]
pub struct Port {
    pub request: Request,
    pub answer: Answer,
    pub data: [u8; PORT_BYTES + MAX_SKEW],
}

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Call {
    End = 1,
    Argument,
    Variable,
    VariableAt,
    SetVariable,
    ProcessId,
    Time,
    Random,
    ErrorText,
    Open,
    Close,
    Read,
    Write,
    Seek,
    Truncate,
    Sync,
    Duplicate,
    IsTerminal,
    FileStatus,
    SetFileWritable,
    Status,
    SetWritable,
    Remove,
    Rename,
    Copy,
    Canonicalize,
    MakeFolder,
    RemoveFolder,
    RemoveTree,
    OpenFolder,
    ReadFolder,
    WorkingFolder,
    ChangeFolder,
}

/// The first argument of `Call::End`.
#[derive(Clone, Copy)]
pub enum Ending {
    /// `main` returned, and no other thread is running.
    Returned = 1,
    Exited,
    Panicked,
    Aborted,
    OutOfMemory,
}
