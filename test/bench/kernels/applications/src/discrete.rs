//! Databases, graphs, genomes and cryptography.

use core::cmp::Ordering;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicU32, AtomicU64};
use ptxforge::thread::{global_dim, global_idx};
use ptxforge::warp;

// Orders, units and revenue of each region, for the sales between two days.

const REGIONS: usize = 6;

#[repr(C)]
pub struct Sales<'a> {
    day: &'a [u16],
    region: &'a [u8],
    units: &'a [u8],
    cents: &'a [u32],
    discount: &'a [u8],
}

#[derive(Clone, Copy, Default)]
struct Totals {
    orders: u64,
    units: u64,
    revenue: u64,
}

fn warp_total(mut value: u64) -> u64 {
    for delta in [16, 8, 4, 2, 1] {
        value += warp::shuffle_down(warp::ALL, value, delta);
    }
    value
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn group_by(
    sales: Sales,
    first: u16,
    last: u16,
    report: &[[AtomicU64; 3]],
) {
    let mut groups = [Totals::default(); REGIONS];
    let rows = (global_idx().x..sales.day.len()).step_by(global_dim().x);
    for row in rows.filter(|&row| (first..=last).contains(&sales.day[row])) {
        let group = &mut groups[usize::from(sales.region[row])];
        let units = u64::from(sales.units[row]);
        group.orders += 1;
        group.units += units;
        group.revenue += units * u64::from(sales.cents[row]) * u64::from(100 - sales.discount[row]);
    }
    for (group, line) in groups.iter().zip(report) {
        for (value, cell) in [group.orders, group.units, group.revenue]
            .into_iter()
            .zip(line)
        {
            let total = warp_total(value);
            if warp::lane() == 0 {
                cell.fetch_add(total, Relaxed);
            }
        }
    }
}

// The triangles that start at each vertex. Edges lead upwards, and are sorted.

#[repr(C)]
pub struct Graph<'a> {
    starts: &'a [u32],
    targets: &'a [u32],
}

impl Graph<'_> {
    fn neighbours(&self, vertex: usize) -> &[u32] {
        &self.targets[self.starts[vertex] as usize..self.starts[vertex + 1] as usize]
    }
}

fn in_common(a: &[u32], b: &[u32]) -> u32 {
    let (mut i, mut j, mut count) = (0, 0, 0);
    while i < a.len() && j < b.len() {
        match a[i].cmp(&b[j]) {
            Ordering::Less => i += 1,
            Ordering::Greater => j += 1,
            Ordering::Equal => {
                count += 1;
                i += 1;
                j += 1;
            }
        }
    }
    count
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn triangles(graph: Graph, counts: &mut [u32]) {
    let vertex = global_idx().x;
    let Some(count) = counts.get_mut(vertex) else {
        return;
    };
    let mine = graph.neighbours(vertex);
    *count = mine
        .iter()
        .enumerate()
        .map(|(k, &other)| in_common(&mine[k + 1..], graph.neighbours(other as usize)))
        .sum();
}

// Counts of the minimizers of DNA reads, in a table whose size is a power of two.

const WINDOW: usize = 10;

fn base_code(letter: u8) -> Option<u64> {
    match letter {
        b'A' => Some(0),
        b'C' => Some(1),
        b'G' => Some(2),
        b'T' => Some(3),
        _ => None,
    }
}

/// The last `k` bases, on both strands.
struct Kmer {
    k: u32,
    forward: u64,
    reverse: u64,
    filled: u32,
}

impl Kmer {
    fn new(k: u32) -> Self {
        Self {
            k,
            forward: 0,
            reverse: 0,
            filled: 0,
        }
    }

    /// The lesser strand, once `k` letters in a row have been bases.
    fn push(&mut self, letter: u8) -> Option<u64> {
        let Some(code) = base_code(letter) else {
            self.filled = 0;
            return None;
        };
        self.forward = ((self.forward << 2) | code) & ((1 << (2 * self.k)) - 1);
        self.reverse = (self.reverse >> 2) | ((3 - code) << (2 * (self.k - 1)));
        self.filled += 1;
        (self.filled >= self.k).then(|| self.forward.min(self.reverse))
    }
}

fn scramble(kmer: u64) -> u32 {
    ((kmer ^ (kmer >> 21)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn minimizers(reads: &[u8], length: usize, k: u32, counts: &[AtomicU32]) {
    let Some(read) = reads.chunks_exact(length).nth(global_idx().x) else {
        return;
    };
    let mut kmer = Kmer::new(k);
    let mut recent = [u32::MAX; WINDOW];
    let mut previous = None;
    for (seen, hash) in read
        .iter()
        .filter_map(|&letter| kmer.push(letter))
        .map(scramble)
        .enumerate()
    {
        recent[seen % WINDOW] = hash;
        if seen + 1 < WINDOW {
            continue;
        }
        let least = *recent.iter().min().unwrap();
        if previous != Some(least) {
            counts[least as usize & (counts.len() - 1)].fetch_add(1, Relaxed);
            previous = Some(least);
        }
    }
}

// Powers in a prime field of under 255 bits, in Montgomery form.

type Limbs = [u64; 4];

#[repr(C)]
pub struct Field {
    modulus: Limbs,
    one: Limbs,
    inverse: u64,
}

fn multiply_add(sum: u64, a: u64, b: u64, carry: u64) -> (u64, u64) {
    let wide = u128::from(sum) + u128::from(a) * u128::from(b) + u128::from(carry);
    (wide as u64, (wide >> 64) as u64)
}

fn checked_sub(mut a: Limbs, b: &Limbs) -> Option<Limbs> {
    let mut borrow = false;
    for (x, &y) in a.iter_mut().zip(b) {
        let (partial, first) = x.overflowing_sub(y);
        let (whole, second) = partial.overflowing_sub(u64::from(borrow));
        (*x, borrow) = (whole, first | second);
    }
    (!borrow).then_some(a)
}

impl Field {
    fn multiply(&self, a: &Limbs, b: &Limbs) -> Limbs {
        let mut sum = [0; 4];
        for &digit in b {
            let mut top = 0;
            for (s, &x) in sum.iter_mut().zip(a) {
                (*s, top) = multiply_add(*s, x, digit, top);
            }
            let factor = sum[0].wrapping_mul(self.inverse);
            let (_, mut carry) = multiply_add(sum[0], factor, self.modulus[0], 0);
            for j in 1..4 {
                (sum[j - 1], carry) = multiply_add(sum[j], factor, self.modulus[j], carry);
            }
            sum[3] = top + carry;
        }
        checked_sub(sum, &self.modulus).unwrap_or(sum)
    }

    fn power(&self, base: &Limbs, exponent: &[u64]) -> Limbs {
        let mut result = self.one;
        for word in exponent.iter().rev() {
            for bit in (0..u64::BITS).rev() {
                result = self.multiply(&result, &result);
                if (word >> bit) & 1 == 1 {
                    result = self.multiply(&result, base);
                }
            }
        }
        result
    }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn montgomery(
    field: &Field,
    bases: &[Limbs],
    exponent: &[u64],
    out: &mut [Limbs],
) {
    let i = global_idx().x;
    if let Some(base) = bases.get(i) {
        out[i] = field.power(base, exponent);
    }
}
