//! Times what std costs on a GPU. Each line is a name, a number and its unit.

use std::hint::black_box;
use std::io::{Read, Write};
use std::time::{Instant, SystemTime};

fn microseconds(name: &str, count: u32, mut work: impl FnMut()) {
    work();
    let start = Instant::now();
    (0..count).for_each(|_| work());
    let each = start.elapsed().as_nanos() as u64 / u64::from(count);
    eprintln!("{name}: {}.{:02} µs", each / 1000, each % 1000 / 10);
}

fn throughput(name: &str, bytes: usize, work: impl FnOnce()) {
    let start = Instant::now();
    work();
    let rate = bytes as u64 / (start.elapsed().as_micros() as u64).max(1);
    eprintln!("{name}: {rate} MB/s");
}

fn main() {
    microseconds("a call to the host", 2000, || {
        black_box(SystemTime::now());
    });
    microseconds("println! of a number", 1000, || {
        println!("{}", black_box(7))
    });
    microseconds("allocating and freeing 64 bytes", 10_000, || {
        black_box(Vec::<u8>::with_capacity(64));
    });
    let mut kept = Vec::with_capacity(20_000);
    microseconds("allocating 64 bytes, to keep", 10_000, || {
        kept.push(Vec::<u8>::with_capacity(64));
    });
    microseconds("allocating and freeing 64 KiB", 1000, || {
        black_box(Vec::<u8>::with_capacity(64 << 10));
    });
    microseconds("spawning and joining a thread", 200, || {
        std::thread::spawn(|| ()).join().unwrap();
    });

    let path = std::env::args().nth(1).unwrap();
    let mut bytes = Vec::new();
    throughput("filling memory", 16 << 20, || bytes = vec![7u8; 16 << 20]);
    throughput("copying memory", 16 << 20, || {
        drop(black_box(bytes.clone()))
    });
    throughput("writing a file", bytes.len(), || {
        let mut file = std::fs::File::create(&path).unwrap();
        file.write_all(&bytes).unwrap();
    });
    throughput("reading a file", bytes.len(), || {
        let mut file = std::fs::File::open(&path).unwrap();
        file.read_exact(&mut bytes).unwrap();
    });
    std::fs::remove_file(&path).unwrap();
}
