//! libptxforge_host, which serves std's calls and hears of panics; see ptxforge_host.h.
//!
//! A program carries the library as it does its kernels, so that the two always agree and
//! the program can be copied to another machine alone.

use crate::{Error, Result};
use cudarc::driver::sys::CUmodule;
use libloading::Library;
use std::ffi::{CStr, CString, c_char, c_int, c_longlong, c_uint, c_ulong, c_void};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::FromRawFd;
use std::os::unix::ffi::OsStringExt;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::{env, ptr, slice};

#[repr(C)]
struct Ending {
    kind: c_int,
    number: c_longlong,
    message: *const u8,
    length: c_ulong,
}

#[derive(Debug)]
struct Functions {
    attach: unsafe extern "C" fn(CUmodule, *const *const c_char) -> *mut c_void,
    error: unsafe extern "C" fn() -> *const c_char,
    detach: unsafe extern "C" fn(*mut c_void),
    ending: unsafe extern "C" fn(*const c_void) -> Ending,
    /// The loader knows a library by its path, so the descriptor must not be used again.
    _kept: (Library, File),
}

unsafe extern "C" {
    fn memfd_create(name: *const c_char, flags: c_uint) -> c_int;
}

impl Functions {
    unsafe fn load(image: &[u8]) -> std::result::Result<Self, Box<dyn std::error::Error>> {
        const CLOSE_ON_EXEC: c_uint = 1;
        unsafe {
            let descriptor = memfd_create(c"libptxforge_host".as_ptr(), CLOSE_ON_EXEC);
            if descriptor < 0 {
                return Err(io::Error::last_os_error().into());
            }
            let mut file = File::from_raw_fd(descriptor);
            file.write_all(image)?;
            // A debugger reads this path too, and would take `self` for itself.
            let process = fs::canonicalize("/proc/self")?;
            let library = Library::new(process.join(format!("fd/{descriptor}")))?;
            Ok(Self {
                attach: *library.get(c"ptxforge_host_attach")?,
                error: *library.get(c"ptxforge_host_error")?,
                detach: *library.get(c"ptxforge_host_detach")?,
                ending: *library.get(c"ptxforge_host_ending")?,
                _kept: (library, file),
            })
        }
    }
}

/// A module that is being served.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Host {
    functions: &'static Functions,
    handle: *mut c_void,
}

// SAFETY: any thread may ask for the ending, or detach.
unsafe impl Send for Host {}
unsafe impl Sync for Host {}

/// A failure spoils its whole context, so any module may have caused it.
fn attached() -> MutexGuard<'static, Vec<Host>> {
    static ATTACHED: Mutex<Vec<Host>> = Mutex::new(Vec::new());
    ATTACHED.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Host {
    /// `module` must be of the current context, and `library` the bytes of libptxforge_host.
    pub unsafe fn attach(module: CUmodule, library: &[u8]) -> Result<Self> {
        static LOADED: OnceLock<std::result::Result<Functions, String>> = OnceLock::new();
        let functions = LOADED
            .get_or_init(|| {
                unsafe { Functions::load(library) }.map_err(|error| format!("{error:?}"))
            })
            .as_ref()
            .map_err(|cause| Error::Setup(format!("cannot load libptxforge_host: {cause}")))?;

        let arguments: Vec<_> = env::args_os()
            .flat_map(|word| CString::new(word.into_vec()))
            .collect();
        let pointers: Vec<_> = arguments
            .iter()
            .map(|word| word.as_ptr())
            .chain([ptr::null()])
            .collect();
        let handle = unsafe { (functions.attach)(module, pointers.as_ptr()) };
        if handle.is_null() {
            let cause = unsafe { CStr::from_ptr((functions.error)()) };
            return Err(Error::Setup(cause.to_string_lossy().into_owned()));
        }
        let host = Self { functions, handle };
        attached().push(host);
        Ok(host)
    }

    /// Only once, with the module's context current and none of its kernels running.
    pub unsafe fn detach(self) {
        attached().retain(|host| host.handle != self.handle);
        unsafe { (self.functions.detach)(self.handle) }
    }
}

/// How the code of a loaded module has ended, if that of any has.
pub(crate) fn ending() -> Option<Error> {
    attached().iter().find_map(|host| {
        // SAFETY: the lock keeps the host, and so its message, from being detached.
        let ending = unsafe { (host.functions.ending)(host.handle) };
        let message = || unsafe { slice::from_raw_parts(ending.message, ending.length as usize) };
        match ending.kind {
            2 => Some(Error::Exited(ending.number as i32)),
            3 => Some(Error::Panicked(
                String::from_utf8_lossy(message()).trim().into(),
            )),
            4 => Some(Error::Aborted),
            5 => Some(Error::OutOfMemory(ending.number as usize)),
            _ => None,
        }
    })
}
