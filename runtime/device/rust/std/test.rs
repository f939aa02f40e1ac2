//! The crate `test`, as far as rustc's `#[test]` and `#[bench]` need it.
//!
//! A test may hang or fault, so it is ptxrun that chooses, judges and reports.
//! It starts this program with no argument to learn the tests, and then once for
//! each, with its index. To run many side by side, it passes how many at a time,
//! a file for their progress, and the indices.

#![feature(process_exitcode_internals, used_with_arg)]
#![allow(internal_features)]

use std::fs::File;
use std::io::{Write, stdout};
use std::process::{ExitCode, Termination, exit};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, JoinHandle};

pub use std::hint::black_box;

/// rustc reaches its types by either path.
pub mod test {
    pub use crate::{
        Bencher, ShouldPanic, StaticBenchFn, StaticTestFn, StaticTestName, TestDesc, TestDescAndFn,
        TestType, assert_test_result,
    };
}

pub use TestFn::*;

pub struct StaticTestName(pub &'static str);

pub enum TestType {
    UnitTest,
    IntegrationTest,
    DocTest,
    Unknown,
}

pub enum ShouldPanic {
    No,
    Yes,
    YesWithMessage(&'static str),
}

pub struct TestDesc {
    pub name: StaticTestName,
    pub ignore: bool,
    pub ignore_message: Option<&'static str>,
    pub source_file: &'static str,
    pub start_line: usize,
    pub start_col: usize,
    pub end_line: usize,
    pub end_col: usize,
    pub should_panic: ShouldPanic,
    pub compile_fail: bool,
    pub no_run: bool,
    pub test_type: TestType,
}

#[derive(Clone, Copy)]
pub enum TestFn {
    StaticTestFn(fn() -> Result<(), String>),
    StaticBenchFn(fn(&mut Bencher) -> Result<(), String>),
}

pub struct TestDescAndFn {
    pub desc: TestDesc,
    pub testfn: TestFn,
}

/// Runs a benchmark once, as `cargo test` does.
pub struct Bencher {
    pub bytes: u64,
}

impl Bencher {
    pub fn iter<T>(&mut self, mut work: impl FnMut() -> T) {
        black_box(work());
    }
}

/// A test that returned an error has printed it by then.
pub fn assert_test_result<T: Termination>(result: T) -> Result<(), String> {
    if result.report().to_i32() == ExitCode::SUCCESS.to_i32() {
        Ok(())
    } else {
        Err(String::new())
    }
}

/// Tells ptxrun that the module holds tests, and in which form it lists them.
#[used(linker)]
#[unsafe(export_name = "__ptxforge_tests")]
static LISTING_VERSION: u32 = 1;

/// Each field is its length, in four bytes, and its bytes.
fn list(tests: &[&TestDescAndFn]) {
    let mut listing = Vec::new();
    for TestDescAndFn { desc, testfn } in tests {
        let (panics, expected) = match desc.should_panic {
            ShouldPanic::No => (false, ""),
            ShouldPanic::Yes => (true, ""),
            ShouldPanic::YesWithMessage(text) => (true, text),
        };
        let flags = [desc.ignore, panics, matches!(testfn, StaticBenchFn(_))].map(u8::from);
        let place = [desc.start_line, desc.start_col].map(|number| (number as u32).to_le_bytes());
        let fields: [&[u8]; _] = [
            desc.name.0.as_bytes(),
            &flags,
            desc.ignore_message.unwrap_or("").as_bytes(),
            expected.as_bytes(),
            desc.source_file.as_bytes(),
            place.as_flattened(),
        ];
        for field in fields {
            listing.extend_from_slice(&(field.len() as u32).to_le_bytes());
            listing.extend_from_slice(field);
        }
    }
    if stdout().write_all(&listing).is_err() {
        exit(1);
    }
}

fn passes(test: TestFn) -> bool {
    match test {
        StaticTestFn(test) => test().is_ok(),
        StaticBenchFn(bench) => bench(&mut Bencher { bytes: 0 }).is_ok(),
    }
}

/// Starts a thread of the test's name, which a panic's message shows.
fn start(test: &TestDesc, work: Box<dyn FnOnce() + Send>) -> JoinHandle<()> {
    let thread = thread::Builder::new().name(test.name.0.into());
    thread.spawn(work).unwrap_or_else(|_| exit(1))
}

fn run_alone(test: &TestDescAndFn) {
    let function = test.testfn;
    let work = move || {
        if !passes(function) {
            exit(FAILED);
        }
    };
    let _ = start(&test.desc, Box::new(work)).join();
}

fn number(word: &str) -> usize {
    word.parse().unwrap_or_else(|_| exit(1))
}

/// Writes each test's index to `progress` when it starts, and again when it has
/// passed or, with `HAS_FAILED`, failed. One that has failed keeps its place, so
/// this may end before it has started them all.
fn run_together(tests: &[&TestDescAndFn], width: usize, progress: &str, indices: &[String]) {
    const HAS_FAILED: usize = 1 << 31;
    static TAKEN: AtomicUsize = AtomicUsize::new(0);
    static FAILURES: AtomicUsize = AtomicUsize::new(0);
    unsafe extern "Rust" {
        safe fn __ptxforge_contain_panic(act: &'static dyn Fn());
    }
    let Ok(progress) = File::options().append(true).open(progress) else {
        exit(1);
    };
    let progress: &File = Box::leak(Box::new(progress));
    let note = move |index: usize| {
        let _ = { progress }.write(&(index as u32).to_le_bytes());
    };
    // Until at most so many places are taken, or no test runs.
    let wait_for = |most: usize| {
        while most.max(FAILURES.load(Ordering::Acquire)) < TAKEN.load(Ordering::Acquire) {
            thread::yield_now();
        }
    };
    // The other half is for the threads that tests spawn.
    let half = thread::available_parallelism().map_or(1, |all| all.get() / 2);
    let width = width.min(half).max(1);
    for index in indices.iter().map(|word| number(word)) {
        wait_for(width - 1);
        if TAKEN.fetch_add(1, Ordering::Relaxed) == width {
            return;
        }
        note(index);
        let function = tests[index].testfn;
        let work = move || {
            let fail = &*Box::leak(Box::new(move || {
                note(index | HAS_FAILED);
                FAILURES.fetch_add(1, Ordering::Release);
            }));
            __ptxforge_contain_panic(fail);
            if passes(function) {
                note(index);
                TAKEN.fetch_sub(1, Ordering::Release);
            } else {
                fail();
            }
        };
        start(&tests[index].desc, Box::new(work));
    }
    wait_for(0);
}

pub fn test_main_static_abort(tests: &[&TestDescAndFn]) {
    match &*std::env::args().collect::<Vec<_>>() {
        [_, index] => run_alone(tests[number(index)]),
        [_, width, progress, indices @ ..] => run_together(tests, number(width), progress, indices),
        _ => list(tests),
    }
}

pub use test_main_static_abort as test_main_static;

/// The status with which a test that returned an error ends.
const FAILED: i32 = 101;
