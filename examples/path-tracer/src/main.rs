//! Draws picture.ppm on the GPU, or a small one on the CPU:
//!
//!     cargo run --release
//!     cargo run --release -- --cpu

use path_tracer::{Sphere, Vector, render};
use std::error::Error;

ptxforge_launch::kernels!(
    mod kernels {
        use path_tracer::Sphere;
    }
);

fn scene() -> [Sphere; 5] {
    let ball = |x, z, radius, colour, roughness| Sphere {
        centre: Vector(x, radius - 1.0, z),
        radius,
        colour,
        roughness,
    };
    [
        Sphere {
            centre: Vector(0.0, -101.0, -6.0),
            radius: 100.0,
            colour: Vector(0.5, 0.55, 0.45),
            roughness: 1.0,
        },
        ball(0.0, -6.5, 1.0, Vector(0.9, 0.9, 0.9), 0.0),
        ball(-1.9, -5.8, 0.7, Vector(0.8, 0.2, 0.15), 1.0),
        ball(1.9, -5.8, 0.7, Vector(0.9, 0.7, 0.3), 0.2),
        ball(0.6, -4.5, 0.3, Vector(0.15, 0.3, 0.8), 1.0),
    ]
}

fn main() -> Result<(), Box<dyn Error>> {
    let on_cpu = std::env::args().any(|argument| argument == "--cpu");
    let (width, height, samples) = if on_cpu {
        (320, 180, 16)
    } else {
        (1920, 1080, 256)
    };
    let mut pixels = vec![[0; 3]; width * height];
    if on_cpu {
        render::on_cpu((width, height), &scene(), samples, (&mut pixels, width))?;
    } else {
        let context = ptxforge_launch::context(0)?;
        let stream = context.default_stream();
        let kernels = kernels::load(&context)?;
        let spheres = stream.clone_htod(&scene())?;
        let mut picture = stream.clone_htod(&pixels)?;
        kernels.render(
            &stream,
            (width, height),
            &spheres,
            samples,
            (&mut picture, width),
        )?;
        kernels.synchronize(&stream)?;
        pixels = stream.clone_dtoh(&picture)?;
    }
    let header = format!("P6 {width} {height} 255\n");
    std::fs::write(
        "picture.ppm",
        [header.as_bytes(), pixels.as_flattened()].concat(),
    )?;
    println!("wrote picture.ppm");
    Ok(())
}
