// Indices are loaded ahead of a check only from memory that is known to be there,
// and only if the check ends the launch.
//
// REQUIRES: rust
// RUN: %ptxcc %s -arch=sm_90 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx
// DEFINE: %{ahead} = grep -E 'ld.global.b32.*\+28\]'
// DEFINE: %{eight} = awk '/ld.global.b32/ { if (++loads == 8) seen = 1 } /bra/ { loads = 0 } END { exit !seen }'
// RUN: sed -n '/entry indexed(/,/^}/p' %t.ptx | %{ahead}
// RUN: sed -n '/entry iterated(/,/^}/p' %t.ptx | %{ahead}
//
// Otherwise a branch stands between the loads of any two indices.
// DEFINE: %{in-turn} = awk '/ld.global.b32/ { if (++loads > 1) exit 1; seen = 1 } /bra/ { loads = 0 } END { if (!seen) exit 1 }'
// RUN: sed -n '/entry raw(/,/^}/p' %t.ptx | %{in-turn}
// RUN: sed -n '/entry finishes(/,/^}/p' %t.ptx | %{in-turn}
// RUN: sed -n '/entry indexed(/,/^}/p' %t.ptx | not %{in-turn}
// RUN: sed -n '/entry folded(/,/^}/p' %t.ptx | not %{in-turn}
// RUN: sed -n '/entry zipped(/,/^}/p' %t.ptx | %{ahead}
// RUN: sed -n '/entry ranged(/,/^}/p' %t.ptx | %{eight}
// RUN: sed -n '/entry records(/,/^}/p' %t.ptx | %{eight}
// RUN: sed -n '/entry rows(/,/^}/p' %t.ptx | %{ahead} | sed 1d | grep .
// RUN: sed -n '/entry subslices(/,/^}/p' %t.ptx | not %{in-turn}

#![no_std]
#![feature(abi_ptx, asm_experimental_arch)]
#![allow(improper_ctypes_definitions, clippy::missing_safety_doc)]
#![allow(clippy::needless_range_loop)]

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn indexed(list: &[u32], x: &[u64], out: &mut u64) {
    let mut sum = 0;
    for k in 0..list.len() {
        sum ^= x[list[k] as usize];
    }
    *out = sum;
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn iterated(list: &[u32], x: &[u64], out: &mut u64) {
    let mut sum = 0;
    for &j in list {
        sum ^= x[j as usize];
    }
    *out = sum;
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn folded(list: &[u32], x: &[u64], out: &mut u64) {
    *out = list.iter().map(|&j| x[j as usize]).sum();
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn zipped(list: &[u32], weights: &[u64], x: &[u64], out: &mut u64) {
    let pairs = list.iter().zip(weights);
    *out = pairs.map(|(&j, weight)| x[j as usize] ^ weight).sum();
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn subslices(list: &[u32], x: &[u64], out: &mut u64) {
    let pairs = list.iter().map(|&j| &x[2 * j as usize..2 * j as usize + 2]);
    *out = pairs.map(|pair| pair[0] ^ pair[1]).sum();
}

fn row(list: &[u32], [from, to]: [u32; 2]) -> impl Iterator<Item = usize> {
    list[from as usize..to as usize].iter().map(|&j| j as usize)
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn ranged(list: &[u32], ends: &[u32; 2], x: &[u64], out: &mut u64) {
    let mut sum = 0;
    for j in row(list, *ends) {
        sum ^= x[j];
    }
    *out = sum;
}

/// The second index is read after the first one's check.
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn records(list: &[[u32; 3]], x: &[u64], out: &mut u64) {
    let products = list.iter().map(|e| x[e[0] as usize] * x[e[2] as usize]);
    *out = products.sum();
}

/// Both bodies read ahead, though the one for small sizes has fewer checks.
#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn rows(list: &[u32], width: usize, x: &[u64], out: &mut u64) {
    let row = |j: usize| &x[j * width..(j + 1) * width];
    *out = list.iter().map(|&j| row(j as usize)[0]).sum();
}

#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn raw(list: *const u32, most: usize, x: &[u64], out: &mut u64) {
    let mut sum = 0;
    for k in 0..most {
        sum ^= x[unsafe { *list.add(k) } as usize];
    }
    *out = sum;
}

#[cold]
#[inline(never)]
fn finish(out: &mut u64, sum: u64) -> ! {
    *out = sum;
    unsafe { core::arch::asm!("exit;", options(noreturn)) }
}

#[unsafe(no_mangle)]
pub extern "ptx-kernel" fn finishes(list: &[u32], x: &[u64], out: &mut u64) {
    let mut sum = 0;
    for &j in list {
        match x.get(j as usize) {
            Some(value) => sum ^= value,
            None => finish(out, sum),
        }
    }
    *out = sum;
}
