//! Compiles the kernels of another package, for main.rs to embed.

use std::{env, fs, path::PathBuf, process::Command};

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let status = Command::new("ptxcc")
        .args(["../cargo/Cargo.toml", "--target-cpu=sm_90", "-MD", "-o"])
        .arg(out.join("kernels.ptx"))
        .status()
        .expect("ptxcc should be on PATH");
    assert!(status.success(), "ptxcc failed");

    // After its first rule, the file has a line "PATH:" for each dependency.
    let rules = fs::read_to_string(out.join("kernels.d")).expect("-MD writes it");
    for path in rules.lines().filter_map(|line| line.strip_suffix(':')) {
        println!("cargo::rerun-if-changed={}", path.replace('\\', ""));
    }
}
