//! Kernels that call the host through std.

#[ptxforge::kernel(max_threads = 1)]
pub fn greet(status: i32) {
    if let Some(word) = std::env::args().nth(1) {
        println!("the kernel was given {word}");
    }
    assert!(status >= 0, "{status} is no status");
    if status != 0 {
        std::process::exit(status);
    }
}
