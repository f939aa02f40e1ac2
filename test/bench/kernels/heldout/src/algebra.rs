//! Dense, sparse and complex linear algebra.

use core::array;
use core::ops::{Add, Mul};
use num_complex::Complex32;
use ptxforge::prelude::*;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Square<const N: usize>([[f64; N]; N]);

impl<const N: usize> Square<N> {
    fn from_fn(entry: impl Fn(usize, usize) -> f64) -> Self {
        Self(array::from_fn(|i| array::from_fn(|j| entry(i, j))))
    }

    fn identity() -> Self {
        Self::from_fn(|i, j| if i == j { 1.0 } else { 0.0 })
    }

    fn scaled(self, factor: f64) -> Self {
        Self(self.0.map(|row| row.map(|entry| entry * factor)))
    }

    fn norm(&self) -> f64 {
        self.0
            .iter()
            .map(|row| row.iter().map(|entry| entry.abs()).sum())
            .fold(0.0, f64::max)
    }
}

impl<const N: usize> Add for Square<N> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::from_fn(|i, j| self.0[i][j] + other.0[i][j])
    }
}

impl<const N: usize> Mul for Square<N> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::from_fn(|i, j| (0..N).map(|k| self.0[i][k] * other.0[k][j]).sum())
    }
}

const MAX_SQUARINGS: u32 = 30;

/// Exponentials of small matrices, by scaling, a Taylor series and squaring.
#[kernel]
pub fn matrix_exponential(matrices: &[Square<4>], terms: u32, exponentials: Out<Square<4>>) {
    let Some((i, out)) = exponentials.element() else {
        return;
    };
    let norm = matrices[i].norm();
    let (mut scale, mut squarings) = (1.0, 0);
    while norm * scale > 0.5 && squarings < MAX_SQUARINGS {
        scale *= 0.5;
        squarings += 1;
    }
    let small = matrices[i].scaled(scale);
    let series = (1..=terms).rev().fold(Square::identity(), |tail, k| {
        Square::identity() + (small * tail).scaled(1.0 / f64::from(k))
    });
    *out = (0..squarings).fold(series, |power, _| power * power);
}

struct Matrix<'a, T> {
    entries: &'a [T],
    columns: usize,
}

impl<'a, T> Matrix<'a, T> {
    fn new(entries: &'a [T], columns: usize) -> Self {
        Self { entries, columns }
    }

    fn row(&self, row: usize) -> &'a [T] {
        &self.entries[row * self.columns..(row + 1) * self.columns]
    }

    fn column(&self, column: usize) -> impl Iterator<Item = &'a T> {
        self.entries[column..].iter().step_by(self.columns)
    }
}

#[repr(C)]
pub struct Nonzero {
    j: u32,
    k: u32,
    value: f32,
}

/// A sparse tensor times the Khatri-Rao product of two factors, as in a CP decomposition.
#[kernel]
pub fn khatri_rao(
    offsets: &[u32],
    nonzeros: &[Nonzero],
    second: &[f32],
    third: &[f32],
    product: OutGrid<f32>,
) {
    let rank = product.width();
    let (second, third) = (Matrix::new(second, rank), Matrix::new(third, rank));
    if let Some(((r, i), out)) = product.element() {
        *out = nonzeros[offsets[i] as usize..offsets[i + 1] as usize]
            .iter()
            .map(|entry| {
                entry.value * second.row(entry.j as usize)[r] * third.row(entry.k as usize)[r]
            })
            .sum();
    }
}

/// The power in each beam of an antenna array at each time.
#[kernel]
pub fn beam_power(
    weights: &[Complex32],
    samples: &[Complex32],
    antennas: usize,
    powers: OutGrid<f32>,
) {
    let weights = Matrix::new(weights, antennas);
    let samples = Matrix::new(samples, powers.width());
    if let Some(((time, beam), power)) = powers.element() {
        let voltage: Complex32 = weights
            .row(beam)
            .iter()
            .zip(samples.column(time))
            .map(|(weight, sample)| weight.conj() * sample)
            .sum();
        *power = voltage.norm_sqr();
    }
}
