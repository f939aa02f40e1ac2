//! Filters and statistics of a database's columns.

use crate::extent;
use ptxforge::prelude::*;

/// `%` stands for any bytes, and `_` for one.
fn is_like(text: &[u8], pattern: &[u8]) -> bool {
    let (mut t, mut p) = (0, 0);
    // Where to try again after a mismatch, in the text and in the pattern.
    let mut retry = None;
    while let Some(&byte) = text.get(t) {
        match pattern.get(p) {
            Some(b'%') => {
                p += 1;
                retry = Some((t + 1, p));
            }
            Some(&wanted) if wanted == b'_' || wanted == byte => {
                t += 1;
                p += 1;
            }
            _ => {
                let Some(place) = retry else {
                    return false;
                };
                (t, p) = place;
                retry = Some((t + 1, p));
            }
        }
    }
    pattern[p..].iter().all(|&wanted| wanted == b'%')
}

/// Makes a bitmap of the strings that are LIKE a pattern of SQL.
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn sql_like(
    text: &[u8],
    offsets: &[u32],
    pattern: &[u8],
    selected: &mut [u32],
) {
    let (row, rows) = (global_idx().x, offsets.len() - 1);
    let matches = row < rows && is_like(&text[extent(offsets, row)], pattern);
    let word = warp::ballot(warp::ALL, matches);
    if warp::lane() == 0 && row < rows {
        selected[row / 32] = word;
    }
}

#[repr(C)]
pub struct Zone {
    least: i64,
    greatest: i64,
    nulls: u64,
}

/// Finds the range and the number of nulls of one page of a column in each block.
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn zone_maps(
    values: &[i64],
    validity: &[u8],
    page_rows: usize,
    zones: &mut [Zone],
) {
    let page = block_idx().x;
    let first = page * page_rows;
    let value = |row: usize| (validity[row / 8] >> (row % 8) & 1 != 0).then(|| values[row]);
    let (mut least, mut greatest, mut nulls) = (i64::MAX, i64::MIN, 0u32);
    for k in block::stride(page_rows.min(values.len() - first)) {
        match value(first + k) {
            Some(value) => (least, greatest) = (least.min(value), greatest.max(value)),
            None => nulls += 1,
        }
    }
    let (least, greatest, nulls) = block::reduce((least, greatest, nulls), |a, b| {
        (a.0.min(b.0), a.1.max(b.1), a.2 + b.2)
    });
    if thread_idx().x == 0 {
        zones[page] = Zone {
            least,
            greatest,
            nulls: nulls.into(),
        };
    }
}
