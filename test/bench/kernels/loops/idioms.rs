//! Other ways to write a kernel: 32-bit and signed indices, iterators,
//! sub-slices and small arrays. idioms.cuh holds the twin of each.

use core::arch::nvptx::*;
use ptxforge::thread::sync_block;
use ptxforge::{Float, shared};

fn x32() -> u32 {
    unsafe { (_block_idx_x() * _block_dim_x() + _thread_idx_x()) as u32 }
}

fn y32() -> u32 {
    unsafe { (_block_idx_y() * _block_dim_y() + _thread_idx_y()) as u32 }
}

fn threads() -> usize {
    unsafe { (_grid_dim_x() * _block_dim_x()) as usize }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn transpose(from: &[f32], to: &mut [f32], n: u32) {
    let (x, y) = (x32(), y32());
    if x < n && y < n {
        to[(x * n + y) as usize] = from[(y * n + x) as usize];
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn matmul_u32(a: &[f32], b: &[f32], c: &mut [f32], n: u32) {
    let (column, row) = (x32(), y32());
    if row < n && column < n {
        let mut sum = 0.0;
        for k in 0..n {
            sum += a[(row * n + k) as usize] * b[(k * n + column) as usize];
        }
        c[(row * n + column) as usize] = sum;
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn matmul_zip(a: &[f32], b: &[f32], c: &mut [f32], n: usize) {
    let (column, row) = (x32() as usize, y32() as usize);
    if row < n && column < n {
        let down = b[column..].iter().step_by(n);
        let products = a[row * n..][..n].iter().zip(down).map(|(a, b)| a * b);
        c[row * n + column] = products.fold(0.0, |sum, product| sum + product);
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn matmul_blocked(a: &[f32], b: &[f32], c: &mut [f32], n: usize) {
    let (column, row) = (4 * x32() as usize, 4 * y32() as usize);
    let mut sums = [[0.0; 4]; 4];
    for k in 0..n {
        for (i, line) in sums.iter_mut().enumerate() {
            for (j, sum) in line.iter_mut().enumerate() {
                *sum += a[(row + i) * n + k] * b[k * n + column + j];
            }
        }
    }
    for i in 0..4 {
        for j in 0..4 {
            c[(row + i) * n + column + j] = sums[i][j];
        }
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn dot(x: &[f32], y: &[f32], parts: &mut [f32]) {
    let first = x32() as usize;
    let pairs = x.iter().zip(y).skip(first).step_by(threads());
    parts[first] = pairs.fold(0.0, |sum, (x, y)| sum + x * y);
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn clamped(from: &[f32], weights: &[f32], to: &mut [f32], n: i32, r: i32) {
    let (x, y) = (x32() as i32, y32() as i32);
    if x < n && y < n {
        let mut sum = 0.0;
        for dy in -r..=r {
            for dx in -r..=r {
                let (sx, sy) = ((x + dx).clamp(0, n - 1), (y + dy).clamp(0, n - 1));
                sum += from[(sy * n + sx) as usize]
                    * weights[((dy + r) * (2 * r + 1) + dx + r) as usize];
            }
        }
        to[(y * n + x) as usize] = sum;
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn five_by_five(from: &[f32], weights: &[f32], to: &mut [f32], n: usize) {
    let (x, y) = (x32() as usize, y32() as usize);
    if x + 4 < n && y + 4 < n {
        let mut sum = 0.0;
        for dy in 0..5 {
            for dx in 0..5 {
                sum += from[(y + dy) * n + x + dx] * weights[dy * 5 + dx];
            }
        }
        to[y * n + x] = sum;
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn heat(from: &[f32], to: &mut [f32], n: usize, depth: usize) {
    let (x, y, plane) = (x32() as usize, y32() as usize, n * n);
    if x == 0 || y == 0 || x >= n - 1 || y >= n - 1 {
        return;
    }
    for z in 1..depth - 1 {
        let i = z * plane + y * n + x;
        let flat = from[i - 1] + from[i + 1] + from[i - n] + from[i + n];
        to[i] = 0.4 * from[i] + 0.1 * (flat + from[i - plane] + from[i + plane]);
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn softmax(x: &[f32], out: &mut [f32], width: usize) {
    let start = x32() as usize * width;
    let (row, out) = (&x[start..start + width], &mut out[start..start + width]);
    let most = row.iter().copied().fold(f32::MIN, f32::max);
    let total = row.iter().fold(0.0, |sum, v| sum + (v - most).exp());
    for (to, from) in out.iter_mut().zip(row) {
        *to = (from - most).exp() / total;
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn nearest(points: &[f32], centres: &[f32], out: &mut [u32], dims: usize) {
    let (i, n) = (x32() as usize, out.len());
    if i < n {
        let mut best = (0, f32::MAX);
        for (index, centre) in centres.chunks_exact(dims).enumerate() {
            let mut distance = 0.0;
            for d in 0..dims {
                let gap = points[d * n + i] - centre[d];
                distance += gap * gap;
            }
            if distance < best.1 {
                best = (index as u32, distance);
            }
        }
        out[i] = best.0;
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn mandelbrot(out: &mut [u32], n: u32, limit: u32) {
    let (x, y) = (x32(), y32());
    let (re, im) = (x as f32 / n as f32 - 1.0, y as f32 / n as f32);
    let (mut a, mut b, mut count) = (0.0f32, 0.0f32, 0);
    while count < limit && a * a + b * b < 4.0 {
        (a, b) = (a * a - b * b + re, 2.0 * a * b + im);
        count += 1;
    }
    out[(y * n + x) as usize] = count;
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn search(sorted: &[u32], keys: &[u32], out: &mut [u32]) {
    let i = x32() as usize;
    if let Some(place) = out.get_mut(i) {
        let (key, mut low, mut high) = (keys[i], 0, sorted.len());
        while low < high {
            let middle = (low + high) / 2;
            if sorted[middle] < key {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        *place = low as u32;
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn grey(rgb: &[u8], out: &mut [u32], n: usize) {
    let i = x32() as usize;
    if i < n {
        let (r, g, b) = (rgb[3 * i], rgb[3 * i + 1], rgb[3 * i + 2]);
        out[i] = (77 * r as u32 + 150 * g as u32 + 29 * b as u32) >> 8;
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn checksum(bytes: &[u8], table: &[u32], out: &mut [u32], length: usize) {
    let i = x32() as usize;
    if i < out.len() {
        let mut crc = !0;
        for &byte in &bytes[i * length..(i + 1) * length] {
            crc = table[((crc ^ byte as u32) & 255) as usize] ^ crc >> 8;
        }
        out[i] = !crc;
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn padded_sparse(
    columns: &[u32],
    values: &[f32],
    x: &[f32],
    y: &mut [f32],
    width: usize,
) {
    let (row, rows) = (x32() as usize, y.len());
    if row < rows {
        y[row] = (0..width)
            .map(|k| values[k * rows + row] * x[columns[k * rows + row] as usize])
            .fold(0.0, |sum, term| sum + term);
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn suffix_sums(x: &[f32], out: &mut [f32], n: usize, rows: usize) {
    let i = x32() as usize;
    let mut sum = 0.0;
    for row in (0..rows).rev() {
        sum += x[row * n + i];
        out[row * n + i] = sum;
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn tree_max(x: &[f32], out: &mut [f32]) {
    shared! { unsafe static PARTS: [f32; 256]; }
    let (thread, block) = unsafe { (_thread_idx_x() as usize, _block_idx_x() as usize) };
    let size = unsafe { _block_dim_x() as usize };
    let i = 2 * block * size + thread;
    PARTS[thread].set(x[i].max(x[i + size]));
    sync_block();
    let mut half = size / 2;
    while half > 0 {
        if thread < half {
            PARTS[thread].set(PARTS[thread].get().max(PARTS[thread + half].get()));
        }
        sync_block();
        half /= 2;
    }
    if thread == 0 {
        out[block] = PARTS[0].get();
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn pool(from: &[f32], to: &mut [f32], width: usize, size: usize) {
    let i = x32() as usize;
    if i < to.len() {
        let (x, y) = (i % (width / size), i / (width / size));
        let mut most = f32::MIN;
        for dy in 0..size {
            for dx in 0..size {
                most = most.max(from[(y * size + dy) * width + x * size + dx]);
            }
        }
        to[i] = most;
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn quantize(x: &[f32], out: &mut [u32], scale: f32) {
    let mut i = x32() as usize;
    while i < out.len() {
        let four = [0, 1, 2, 3].map(|k| (x[4 * i + k] * scale) as u8);
        out[i] = u32::from_le_bytes(four);
        i += threads();
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn darts(hits: &mut [u32], throws: u32) {
    let i = x32();
    let mut state = i.wrapping_mul(2654435761) | 1;
    let mut next = || {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        state >> 17
    };
    let inside = (0..throws).filter(|_| {
        let (x, y) = (next(), next());
        x * x + y * y < 1 << 30
    });
    hits[i as usize] = inside.count() as u32;
}
