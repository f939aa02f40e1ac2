//! A host program that carries the kernels of lib.rs, and launches them.

use particles::Ball;

ptxforge_launch::kernels!(
    mod kernels {
        // The launchers then take this type, and not a twin of it.
        use particles::Ball;
    }
);

fn main() -> ptxforge_launch::Result<()> {
    let context = ptxforge_launch::context(0)?;
    let stream = context.default_stream();
    let kernels = kernels::load(&context)?;

    let start: Vec<Ball> = (1..=100u8).map(f32::from).map(Ball::resting_at).collect();
    let mut balls = stream.clone_htod(&start)?;
    let mut bounces = stream.alloc_zeros::<u32>(1)?;
    for _ in 0..4 {
        kernels.fall(&stream, balls.len(), 0.25, &mut balls, &mut bounces)?;
    }
    println!("{} bounces", stream.clone_dtoh(&bounces)?[0]);
    println!("the highest: {:?}", stream.clone_dtoh(&balls)?[99]);
    Ok(())
}
