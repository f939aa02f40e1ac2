//! Files and folders, all of which are the host's.

use crate::protocol::{Call, PORT_BYTES};
use crate::{Result, RtFd, host};
use collections::string::String;

pub const TEMP_DIR: &str = "/tmp";

pub const O_READ: u32 = 1;
pub const O_WRITE: u32 = 2;
pub const O_APPEND: u32 = 4;
pub const O_TRUNCATE: u32 = 8;
pub const O_CREATE: u32 = 16;
pub const O_CREATE_NEW: u32 = 32;

pub const SEEK_SET: u8 = 0;
pub const SEEK_CUR: u8 = 1;
pub const SEEK_END: u8 = 2;

pub const FILETYPE_FILE: u8 = 1;
pub const FILETYPE_DIRECTORY: u8 = 2;

pub const PERM_READ: u64 = 1;
pub const PERM_WRITE: u64 = 2;

/// The times are as `SystemTime::from_u128` takes them, or 0.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(C)]
pub struct FileAttr {
    pub modified: u128,
    pub accessed: u128,
    pub created: u128,
    pub size: u64,
    pub perm: u64,
    pub file_type: u8,
}

#[repr(C)]
pub struct DirEntry {
    pub attr: FileAttr,
    pub fname_size: u16,
    /// Room for 255 bytes, each replaced by the three of U+FFFD.
    pub fname: [u8; 766],
}

/// Has the host fill in a `T`, of which any bytes must be a value.
unsafe fn record<T>(call: Call, file: RtFd, path: &str) -> Result<(u64, T)> {
    let mut record = core::mem::MaybeUninit::<T>::zeroed();
    let bytes =
        unsafe { core::slice::from_raw_parts_mut(record.as_mut_ptr().cast(), size_of::<T>()) };
    let result = host::ask(call, [file as u64, 0], host::whole(path)?, bytes)?;
    Ok((result, unsafe { record.assume_init() }))
}

fn on_file(call: Call, file: RtFd, argument: u64) -> Result<u64> {
    host::plain(call, file as u64, argument)
}

fn on_path(call: Call, path: &str, argument: u64) -> Result<u64> {
    host::ask(call, [argument, 0], host::whole(path)?, &mut [])
}

fn on_paths(call: Call, from: &str, to: &str) -> Result<u64> {
    on_path(call, &[from, to].concat(), from.len() as u64)
}

pub fn open(path: &str, options: u32) -> Result<RtFd> {
    on_path(Call::Open, path, options.into()).map(|file| file as RtFd)
}

pub fn close(file: RtFd) -> Result<()> {
    on_file(Call::Close, file, 0).map(drop)
}

pub fn read(file: RtFd, bytes: &mut [u8]) -> Result<usize> {
    let wanted = bytes.len().min(PORT_BYTES);
    let count = host::ask(Call::Read, [file as u64, wanted as u64], &[], bytes)?;
    Ok(wanted.min(count as usize))
}

pub fn write(file: RtFd, bytes: &[u8]) -> Result<usize> {
    let count = host::ask(Call::Write, [file as u64, 0], bytes, &mut [])?;
    Ok(bytes.len().min(count as usize))
}

// Only sockets use these.
crate::net::unsupported! {
    read_vectored(RtFd, &mut [&mut [u8]]) -> usize;
    write_vectored(RtFd, &[&[u8]]) -> usize;
}

/// The host keeps no buffer.
#[inline]
pub fn flush(_: RtFd) -> Result<()> {
    Ok(())
}

pub fn seek(file: RtFd, offset: i64, from: u8) -> Result<u64> {
    host::ask(Call::Seek, [file as u64, offset as u64], &[from], &mut [])
}

pub fn truncate(file: RtFd, size: u64) -> Result<()> {
    on_file(Call::Truncate, file, size).map(drop)
}

pub fn fsync(file: RtFd) -> Result<()> {
    on_file(Call::Sync, file, 0).map(drop)
}

pub use fsync as datasync;

pub fn duplicate(file: RtFd) -> Result<RtFd> {
    on_file(Call::Duplicate, file, 0).map(|file| file as RtFd)
}

pub fn is_terminal(file: RtFd) -> bool {
    on_file(Call::IsTerminal, file, 0) == Ok(1)
}

pub fn get_file_attr(file: RtFd) -> Result<FileAttr> {
    Ok(unsafe { record(Call::FileStatus, file, "") }?.1)
}

pub fn set_file_perm(file: RtFd, permissions: u64) -> Result<()> {
    on_file(Call::SetFileWritable, file, permissions & PERM_WRITE).map(drop)
}

pub fn stat(path: &str) -> Result<FileAttr> {
    Ok(unsafe { record(Call::Status, 0, path) }?.1)
}

pub fn set_perm(path: &str, permissions: u64) -> Result<()> {
    on_path(Call::SetWritable, path, permissions & PERM_WRITE).map(drop)
}

pub fn unlink(path: &str) -> Result<()> {
    on_path(Call::Remove, path, 0).map(drop)
}

pub fn rename(from: &str, to: &str) -> Result<()> {
    on_paths(Call::Rename, from, to).map(drop)
}

pub fn copy(from: &str, to: &str) -> Result<u64> {
    on_paths(Call::Copy, from, to)
}

pub fn canonicalize(path: &str) -> Result<String> {
    host::text(Call::Canonicalize, 0, host::whole(path)?)
}

pub fn mkdir(path: &str) -> Result<()> {
    on_path(Call::MakeFolder, path, 0).map(drop)
}

pub fn rmdir(path: &str) -> Result<()> {
    on_path(Call::RemoveFolder, path, 0).map(drop)
}

pub fn rmdir_all(path: &str) -> Result<()> {
    on_path(Call::RemoveTree, path, 0).map(drop)
}

pub fn opendir(path: &str) -> Result<RtFd> {
    on_path(Call::OpenFolder, path, 0).map(|folder| folder as RtFd)
}

pub use close as closedir;

pub fn readdir(folder: RtFd) -> Result<Option<DirEntry>> {
    let (found, entry) = unsafe { record(Call::ReadFolder, folder, "") }?;
    Ok((found != 0).then_some(entry))
}

pub fn getcwd() -> Result<String> {
    host::text(Call::WorkingFolder, 0, &[])
}

pub fn chdir(path: &str) -> Result<()> {
    on_path(Call::ChangeFolder, path, 0).map(drop)
}
