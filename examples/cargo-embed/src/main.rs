//! A host program that carries its kernels. Any binding of the CUDA driver API
//! can load them; this one only prints them.

const KERNELS: &str = include_str!(concat!(env!("OUT_DIR"), "/kernels.ptx"));

fn main() {
    print!("{KERNELS}");
}
