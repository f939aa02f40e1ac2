//! Finance and databases.

use ptxforge::thread::global_idx;
use ptxforge::{Float, warp};

// The yield and the modified duration of each bond, by Newton's method from its price.

#[repr(u32)]
pub enum Repayment {
    AtMaturity,
    InEqualParts,
}

/// Amounts are for a face value of one, and times and rates are in coupon periods.
#[repr(C)]
pub struct Bond {
    price: f64,
    coupon: f64,
    until_next: f64,
    payments: u32,
    repayment: Repayment,
}

impl Bond {
    fn cash_flows(&self) -> impl Iterator<Item = f64> {
        let part = 1.0 / f64::from(self.payments);
        (1..=self.payments)
            .rev()
            .map(move |left| match self.repayment {
                Repayment::AtMaturity if left == 1 => self.coupon + 1.0,
                Repayment::AtMaturity => self.coupon,
                Repayment::InEqualParts => part * (1.0 + self.coupon * f64::from(left)),
            })
    }

    /// The present value, and how fast it falls as the rate rises.
    fn value(&self, rate: f64) -> (f64, f64) {
        let factor = 1.0 / (1.0 + rate);
        let (mut time, mut discount) = (self.until_next, factor.powf(self.until_next));
        let (mut value, mut weighted) = (0.0, 0.0);
        for cash in self.cash_flows() {
            value += cash * discount;
            weighted += cash * discount * time;
            discount *= factor;
            time += 1.0;
        }
        (value, weighted * factor)
    }
}

#[repr(C)]
pub struct Quote {
    rate: f64,
    duration: f64,
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn bond_yields(bonds: &[Bond], quotes: &mut [Quote]) {
    let i = global_idx().x;
    let Some(bond) = bonds.get(i) else { return };
    let (mut rate, mut duration) = (bond.coupon, 0.0);
    for _ in 0..20 {
        let (value, fall) = bond.value(rate);
        let step = (value - bond.price) / fall;
        rate += step;
        duration = fall / value;
        if step.abs() < 1e-10 {
            break;
        }
    }
    quotes[i] = Quote { rate, duration };
}

// A column of timestamps from its bit-packed differences, one warp for each page.

const PAGE: usize = 256;

#[repr(C)]
pub struct Page {
    previous: i64,
    least_delta: i64,
    first_word: u32,
    bits: u32,
}

/// Item `index` of items of under 32 bits. A spare word follows the last one.
fn unpack(words: &[u32], bits: usize, index: usize) -> u32 {
    let (word, shift) = (index * bits / 32, index * bits % 32);
    let pair = u64::from(words[word]) | (u64::from(words[word + 1]) << 32);
    (pair >> shift) as u32 & ((1 << bits) - 1)
}

fn running_sum(mut value: i64) -> i64 {
    for delta in [1, 2, 4, 8, 16] {
        let below = warp::shuffle_up(warp::ALL, value, delta);
        if warp::lane() >= delta as usize {
            value += below;
        }
    }
    value
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn delta_decode(pages: &[Page], words: &[u32], out: &mut [[i64; PAGE]]) {
    let i = global_idx().x / warp::SIZE;
    let Some(page) = pages.get(i) else { return };
    let words = &words[page.first_word as usize..];
    let mut previous = page.previous;
    for k in (warp::lane()..PAGE).step_by(warp::SIZE) {
        let delta = page.least_delta + i64::from(unpack(words, page.bits as usize, k));
        let value = previous + running_sum(delta);
        out[i][k] = value;
        previous = warp::shuffle(warp::ALL, value, 31);
    }
}

// A stable merge of two sorted tables. Each thread finds where its rows start in both.

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Row {
    key: u32,
    value: u32,
}

/// How many of the first `count` merged rows come from `a`.
fn split(a: &[Row], b: &[Row], count: usize) -> usize {
    let (mut low, mut high) = (count.saturating_sub(b.len()), count.min(a.len()));
    while low < high {
        let middle = (low + high) / 2;
        if a[middle].key <= b[count - 1 - middle].key {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn merge(a: &[Row], b: &[Row], out: &mut [Row]) {
    const EACH: usize = 8;
    let thread = global_idx().x;
    let Some(rows) = out.chunks_mut(EACH).nth(thread) else {
        return;
    };
    let mut i = split(a, b, thread * EACH);
    let mut j = thread * EACH - i;
    for row in rows {
        if j == b.len() || (i < a.len() && a[i].key <= b[j].key) {
            *row = a[i];
            i += 1;
        } else {
            *row = b[j];
            j += 1;
        }
    }
}
