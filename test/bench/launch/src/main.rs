//! Prints the nanoseconds that a launch takes the host, for each round and each way.

use cudarc::driver::{LaunchConfig, PushKernelArg};
use cudarc::nvrtc::Ptx;
use ptxforge_launch::Result;
use std::hint::black_box;
use std::time::Instant;

ptxforge_launch::kernels!();

const ROUNDS: usize = 200;
/// Few enough for the driver's queue, so that no launch waits for the GPU.
const LAUNCHES: u32 = 500;

fn main() -> Result<()> {
    let context = ptxforge_launch::context(0)?;
    let stream = context.default_stream();
    let kernels = kernels::load(&context)?;
    let text = String::from_utf8_lossy(kernels::IMAGE);
    let bare = context
        .load_module(Ptx::from_src(text))?
        .load_function("bare")?;
    let (x, mut y) = (stream.alloc_zeros::<f32>(256)?, stream.alloc_zeros(256)?);

    let time = |name, launch: &mut dyn FnMut(usize) -> Result<()>| {
        let start = Instant::now();
        (0..LAUNCHES).try_for_each(|_| launch(black_box(256)))?;
        println!(
            "{name} {}",
            start.elapsed().as_secs_f64() * 1e9 / f64::from(LAUNCHES)
        );
        kernels.synchronize(&stream)
    };
    for _ in 0..ROUNDS {
        time("cudarc", &mut |n| {
            let config = LaunchConfig {
                grid_dim: (n.div_ceil(256) as u32, 1, 1),
                block_dim: (256, 1, 1),
                shared_mem_bytes: 0,
            };
            let mut call = stream.launch_builder(&bare);
            unsafe { call.arg(&2f32).arg(&x).arg(&mut y).arg(&n).launch(config) }?;
            Ok(())
        })?;
        time("ptxforge-launch", &mut |n| {
            kernels.saxpy(&stream, n, 2.0, &x, &mut y)
        })?;
    }
    Ok(())
}
