//! Launches the kernels, and fails unless they give what they should.

use ptxforge_launch::{CudaContext, CudaStream, Error, Launch, Layout, Result, TensorMap};
use std::sync::Arc;

ptxforge_launch::kernels!();
ptxforge_launch::kernels!(mod maps);
ptxforge_launch::kernels!(mod shapes);
ptxforge_launch::kernels!(mod talk);

#[track_caller]
fn refused(result: Result<()>, wanted: &str) {
    let error = result.unwrap_err();
    assert!(matches!(error, Error::Refused { .. }), "{error}");
    assert_eq!(error.to_string(), format!("cannot launch {wanted}"));
}

fn buffers(k: &kernels::Kernels, s: &Arc<CudaStream>) -> Result<()> {
    let x = s.clone_htod(&[1.0; 20])?;
    let mut y = s.clone_htod(&[10.0; 20])?;
    k.saxpy(s, 20, 2.0, &x, &mut y)?;
    k.saxpy(
        s,
        Launch::new(1, 3).shared_bytes(60_000),
        1.0,
        &x.slice(5..),
        &mut y.slice_mut(18..),
    )?;
    assert_eq!(s.clone_dtoh(&y)?[16..], [12.0, 12.0, 13.0, 13.0]);
    k.saxpy(s, 0, 2.0, &x, &mut y)?;
    k.saxpy(s, 1, 2.0, &x.slice(..0), &mut s.null()?)?;

    let mut table = s.alloc_zeros(6)?;
    k.number_rows(s, Launch::new(1, 1), (&mut table, 3))?;
    assert_eq!(s.clone_dtoh(&table)?, [0, 1, 2, 10, 11, 12]);
    k.number_grid(s, (2, 3), (&mut table, 2))?;
    assert_eq!(s.clone_dtoh(&table)?, [100, 101, 110, 111, 120, 121]);

    let mut total = s.alloc_zeros(1)?;
    k.count_bytes(
        s,
        5,
        &s.clone_htod(&[1, 9, 5, 4, 7])?,
        &s.clone_htod(&[5])?,
        &mut total,
    )?;
    k.count_floats(s, 20, &y, &s.clone_htod(&[12.5])?, &mut total)?;
    // Three threads take two clusters.
    k.count_blocks(s, 3, &mut total)?;
    assert_eq!(s.clone_dtoh(&total)?, [3 + 2 + 4]);

    let (mut to, mut cells) = (s.alloc_zeros(1)?, s.alloc_zeros(1)?);
    unsafe { k.copy_one(s, Launch::new(1, 1), std::ptr::null(), &mut to, &mut cells) }?;
    assert_eq!(s.clone_dtoh(&to)?, [-1]);
    unsafe {
        k.copy_one(
            s,
            Launch::new(1, 1),
            &s.clone_htod(&[5])?,
            &mut to,
            &mut cells,
        )
    }?;
    assert_eq!(
        (s.clone_dtoh(&to)?, s.clone_dtoh(&cells)?),
        (vec![5], vec![7])
    );

    refused(
        k.saxpy(s, Launch::new(1, 9), 2.0, &x, &mut y),
        "saxpy: a block has 9 threads, but the kernel takes at most 8",
    );
    refused(
        k.saxpy(s, (2, 2), 2.0, &x, &mut y),
        "saxpy: `y` needs a launch of one dimension",
    );
    refused(
        k.saxpy(s, Launch::from(1).shared_bytes(1 << 20), 2.0, &x, &mut y),
        "saxpy: the GPU has no room for 1048576 bytes of dynamic shared memory",
    );
    refused(
        k.number_rows(s, 1, (&mut table, 4)),
        "number_rows: the 6 elements of `rows` are not rows of 4",
    );
    refused(
        k.count_floats(s, 1, &x, &x, &mut total),
        "count_floats: `least` must have one element, not 20",
    );
    let bytes = s.alloc_zeros::<u8>(8)?;
    let odd = unsafe { bytes.slice(1..).transmute::<f32>(1) }.unwrap();
    refused(
        k.saxpy(s, 1, 2.0, &odd, &mut y),
        "saxpy: `x` is not aligned to 4 bytes",
    );
    k.synchronize(s)
}

fn values(k: &kernels::Kernels, s: &Arc<CudaStream>) -> Result<()> {
    use kernels::{Sign, Term, Tuple_u8_u32};
    let term = |sign, scale| Term {
        sign,
        scale,
        pair: [1, 1000],
    };
    let terms = s.clone_htod(&[term(Sign::Plus, 0.25), term(Sign::Minus, 0.5)])?;
    let mut out = s.alloc_zeros(2)?;
    let pair = Tuple_u8_u32 { _0: 3, _1: 1000 };
    k.mix(
        s,
        2,
        term(Sign::Minus, 8.0),
        &terms,
        true,
        'é',
        20 << 64,
        pair,
        &mut out,
    )?;
    assert_eq!(s.clone_dtoh(&out)?, [[1992.25, 3254.0], [1991.5, 3254.0]]);

    use kernels::{Vector_f32_4, f16, f16x2};
    let pairs = s.clone_htod(&[f16x2 { _0: 0x4000_0000 }; 2])?;
    let fours = s.clone_htod(&[Vector_f32_4 { lanes: [0.25; 4] }; 2])?;
    let mut total = s.alloc_zeros::<f32>(1)?;
    k.sum_halves(
        s,
        Launch::from(2).cooperative(),
        f16 { _0: 0x3c00 },
        &pairs,
        &fours,
        &mut total,
    )?;
    assert_eq!(s.clone_dtoh(&total)?, [62.5]);
    refused(
        k.sum_halves(
            s,
            Launch::new(1 << 20, 1).cooperative(),
            f16 { _0: 0 },
            &pairs,
            &fours,
            &mut total,
        ),
        "sum_halves: the GPU cannot run a grid of [1048576, 1, 1] blocks all at once",
    );

    use shapes::{Either, Flags, Tight, Wide};
    let cuda = shapes::load(s.context())?;
    let wide = Wide {
        tag: 1,
        padding: [9; 7],
        values: [0.0, 0.0, 0.5],
    };
    let (tight, either) = (
        Tight { a: 9, type_2: 20 },
        Either {
            bytes: 300i32.to_ne_bytes(),
        },
    );
    let (any, mut out) = (s.clone_htod(&[4000i32])?, s.alloc_zeros(1)?);
    unsafe {
        cuda.sum(
            s,
            Launch::new(1, 1),
            wide,
            tight,
            either,
            Flags::High,
            &any,
            &mut out,
        )
    }?;
    assert_eq!(s.clone_dtoh(&out)?, [4449.5]);
    let mut shorts = s.alloc_zeros(2)?;
    unsafe { cuda.fill_short(s, Launch::new(1, 2), &mut shorts, -5) }?;
    assert_eq!(s.clone_dtoh(&shorts)?, [-5, -5]);
    Ok(())
}

/// Each launch needs what the one before it wrote on another stream, in another thread.
fn streams(k: &kernels::Kernels, context: &Arc<CudaContext>) -> Result<()> {
    let (first, second) = (context.new_stream()?, context.new_stream()?);
    let x = first.clone_htod(&[1.0])?;
    let (mut y, mut z) = (first.alloc_zeros(1)?, second.alloc_zeros(1)?);
    k.saxpy(&first, 1, 2.0, &x, &mut y)?;
    std::thread::scope(|scope| {
        scope
            .spawn(|| k.saxpy(&second, 1, 3.0, &y, &mut z))
            .join()
            .unwrap()
    })?;
    assert_eq!(first.clone_dtoh(&z)?, [6.0]);
    Ok(())
}

/// What only the CPU driver is sure to have: two GPUs, and few registers.
fn limits(k: &kernels::Kernels, s: &Arc<CudaStream>) -> Result<()> {
    let other = ptxforge_launch::context(1)?.default_stream();
    let (mut here, mut there) = (s.alloc_zeros(1)?, other.alloc_zeros(1)?);
    refused(
        k.number_rows(&other, 1, (&mut there, 1)),
        "number_rows: the stream is of another context than the kernels",
    );
    refused(
        k.number_rows(s, 1, (&mut there, 1)),
        "number_rows: `rows` is of another context than the stream",
    );
    refused(
        k.number_rows(s, Launch::new(1, 1024), (&mut here, 1)),
        "number_rows: a block has 1024 threads, but there are registers for only 512; give the kernel `max_threads = 1024`",
    );
    k.number_rows(s, Launch::new(1, 1), (&mut here, 1))
}

/// The CPU driver's map holds the address, the type and the swizzle; and then, innermost
/// first, each dimension's size, stride, box and step.
fn tensor_maps(context: &Arc<CudaContext>) -> Result<()> {
    let (k, s) = (maps::load(context)?, context.default_stream());
    let (x, mut y) = (s.alloc_zeros::<u16>(40 * 512)?, s.alloc_zeros::<f64>(48)?);
    let mut out = s.alloc_zeros(1)?;
    let address = ptxforge_launch::DevicePtr::device_ptr(&x, &s).0;
    let layout = Layout::new([40, 500]).strides([512, 1]).tiles(16, 128);
    let first = TensorMap::reading(&s, &x, layout)?;
    let second = TensorMap::writing(&s, &mut y, Layout::new([2, 3, 8]).boxes([1, 3, 4]))?;
    unsafe { k.show_maps(&s, 1, &first, 0, &second, &mut out) }?;
    let [tiled, plain] = s.clone_dtoh(&out)?[0];
    assert_eq!(tiled[..11], [address, 1, 3, 500, 0, 64, 1, 40, 1024, 16, 1]);
    assert_eq!(plain[1..15], [4, 0, 8, 0, 4, 1, 3, 64, 3, 1, 2, 192, 1, 1]);

    let other = context.new_stream()?;
    refused(
        unsafe { k.show_maps(&other, 1, &first, 0, &second, &mut out) },
        "show_maps: `first` was made for another stream",
    );
    let error = TensorMap::reading(&s, &x.slice(512..), layout)
        .err()
        .unwrap();
    assert_eq!(
        error.to_string(),
        "cannot make a tensor map: a tensor of [40, 500] spans 20468 elements, \
         but its buffer has 19968"
    );
    Ok(())
}

fn main() -> Result<()> {
    let context = ptxforge_launch::context(0)?;
    let (k, s) = (kernels::load(&context)?, context.default_stream());
    match std::env::args().nth(1).unwrap().as_str() {
        "values" => buffers(&k, &s).and_then(|()| values(&k, &s))?,
        "streams" => streams(&k, &context)?,
        "maps" => tensor_maps(&context)?,
        "limits" => limits(&k, &s)?,
        "panic" => {
            let (x, mut y) = (s.alloc_zeros(3)?, s.alloc_zeros(4)?);
            k.saxpy(&s, 4, 2.0, &x, &mut y)?;
            assert!(matches!(k.synchronize(&s), Err(Error::Panicked(_))));
            s.clone_dtoh(&y)?;
        }
        // Dropping the kernels waits for them.
        "hello" => talk::load(&context)?.greet(&s, 1, 0)?,
        status => {
            let talk = talk::load(&context)?;
            talk.greet(&s, 1, status.parse().unwrap())?;
            talk.synchronize(&s)?;
        }
    }
    println!("done");
    Ok(())
}
