//! Launches the kernels of lib.rs on a GPU.

ptxforge_launch::kernels!();

fn main() -> ptxforge_launch::Result<()> {
    let context = ptxforge_launch::context(0)?;
    let stream = context.default_stream();
    let kernels = kernels::load(&context)?;

    let x = stream.clone_htod(&[1.0, 2.0, 3.0])?;
    let mut y = stream.clone_htod(&[10.0, 20.0, 30.0])?;
    kernels.saxpy(&stream, y.len(), 2.0, &x, &mut y)?;
    println!("{:?}", stream.clone_dtoh(&y)?);
    Ok(())
}
