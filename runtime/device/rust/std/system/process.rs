//! Arguments, the environment, and the end of the program.

use crate::protocol::{Call, Ending, PORT_BYTES};
use crate::{Result, RtFd, host, thread};
use collections::{string::String, vec::Vec};

/// Tells the host why the program ends, and ends it.
#[inline(never)]
pub(crate) fn end(ending: Ending, number: u64, text: &str) -> ! {
    let _ = host::ask(Call::End, [ending as u64, number], text.as_bytes(), &mut []);
    thread::stop_all()
}

pub fn exit(status: i32) -> ! {
    end(Ending::Exited, status as u64, "")
}

/// The message has been printed by now. A test's runner compares it.
pub fn panicked(message: &str) -> ! {
    end(Ending::Panicked, 0, message)
}

/// ptxcc puts this in the place of `std::process::abort`, which would only trap.
#[unsafe(export_name = "__ptxforge_abort")]
pub fn abort() -> ! {
    end(Ending::Aborted, 0, "")
}

/// ptxcc puts this in the place of `std::process::id`, which would panic.
#[unsafe(export_name = "__ptxforge_process_id")]
pub fn id() -> u32 {
    host::plain(Call::ProcessId, 0, 0).unwrap_or(0) as u32
}

fn list(call: Call) -> impl Iterator<Item = String> {
    (0..).map_while(move |index| host::text(call, index, &[]).ok())
}

pub fn args() -> Vec<String> {
    list(Call::Argument).collect()
}

/// The module's path, as it was given.
pub fn current_exe() -> Result<String> {
    host::text(Call::Argument, 0, &[])
}

pub fn env() -> Vec<(String, String)> {
    let mut texts = list(Call::VariableAt);
    core::iter::from_fn(|| texts.next().zip(texts.next())).collect()
}

pub fn getenv(name: &str) -> Option<String> {
    host::text(Call::Variable, 0, host::whole(name).ok()?).ok()
}

enum Change {
    Remove,
    Clear,
    Append,
}

fn change(name: &str, how: Change, more: &[u8]) {
    let both = [name.as_bytes(), more].concat();
    let arguments = [name.len() as u64, how as u64];
    if host::ask(Call::SetVariable, arguments, &both, &mut []).is_err() {
        panic!("cannot change the environment variable {name}");
    }
}

pub fn setenv(name: &str, value: &str) {
    change(name, Change::Clear, &[]);
    for piece in value
        .as_bytes()
        .chunks(PORT_BYTES.saturating_sub(name.len()).max(1))
    {
        change(name, Change::Append, piece);
    }
}

pub fn unsetenv(name: &str) {
    change(name, Change::Remove, &[]);
}

// There are no child processes.

pub const STDIO_INHERIT: RtFd = -1;
pub const STDIO_NULL: RtFd = -2;
pub const STDIO_MAKE_PIPE: RtFd = -3;
pub const STDIO_IS_TERMINAL_ENV_KEY: &str = "";

pub struct SpawnArgs {
    pub program: String,
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    pub cwd: Option<String>,
    pub stdin: RtFd,
    pub stdout: RtFd,
    pub stderr: RtFd,
}

crate::net::unsupported! {
    spawn(SpawnArgs) -> (u64, RtFd, RtFd, RtFd);
    kill(u64) -> ();
    wait(u64) -> i32;
    try_wait(u64) -> i32;
}
