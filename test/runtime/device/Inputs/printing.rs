//! What a thread prints. On the host this is a program, which prints what each
//! thread should.

#![cfg_attr(target_arch = "nvptx64", no_std, feature(abi_ptx))]
#![allow(dead_code)]

use core::fmt::{Debug, Display, Formatter, Result};
#[cfg(target_arch = "nvptx64")]
use ptxforge::println;

#[derive(Debug)]
enum Shape {
    Dot,
    Ball(f32),
    Box { sides: [u8; 2], name: &'static str },
}

#[derive(Debug)]
struct Probe<'a> {
    at: usize,
    wide: f64,
    next: Option<(i128, char)>,
    shapes: &'a [Shape],
}

#[derive(Debug)]
struct List<'a>(u32, Option<&'a List<'a>>);

/// It recurses, and has a variable that must last.
struct Countdown(u32);

impl Display for Countdown {
    fn fmt(&self, to: &mut Formatter) -> Result {
        match self.0 {
            0 => to.pad("."),
            n => write!(to, "{}{}", Countdown(n - 1), n % 10),
        }
    }
}

fn talk(at: usize) {
    let x = at as f32 / 7.0 - 3.0;
    let (huge, tiny) = (f64::from(x) * 1e300, 5e-324 * at as f64);
    println!("{at} a {x} {x:.2} {x:e} {x:+09.3} {huge:?} {tiny:.3E} 100%s");
    println!(
        "{at} b {:#x} {:é^7} {:?} {}",
        at,
        at as i16 - 9,
        "a\"b",
        x < 0.0
    );
    let name = "é";
    let sides = [at as u8, 2];
    let probe = Probe {
        at,
        wide: f64::from(x) / 3.0,
        next: Some((-(at as i128) << 100, 'x')),
        shapes: &[Shape::Dot, Shape::Ball(x), Shape::Box { sides, name }],
    };
    println!("{at} c {probe:?}");
    if at == 5 {
        let list = List(1, Some(&List(2, None)));
        let any: &dyn Debug = &list;
        println!("{any:#?}");
        // This is deeper than the stack, and goes on in the heap.
        println!("{}", Countdown(200));
    }
}

#[cfg(target_arch = "nvptx64")]
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn print(_: u32) {
    talk(ptxforge::thread::global_idx().x);
}

#[cfg(not(target_arch = "nvptx64"))]
fn main() {
    (0..1024).for_each(talk);
}
