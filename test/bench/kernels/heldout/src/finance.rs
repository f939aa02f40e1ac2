//! Interest rates and options.

use core::f32::consts::FRAC_1_SQRT_2;
use ptxforge::prelude::*;

/// Zero rates, which are linear between the tenors and flat beyond them.
struct Curve<'a> {
    tenors: &'a [f64],
    rates: &'a [f64],
}

impl Curve<'_> {
    fn rate(&self, time: f64) -> f64 {
        match self.tenors.iter().position(|&tenor| tenor >= time) {
            Some(0) => self.rates[0],
            Some(k) => {
                let share = (time - self.tenors[k - 1]) / (self.tenors[k] - self.tenors[k - 1]);
                self.rates[k - 1] + share * (self.rates[k] - self.rates[k - 1])
            }
            None => self.rates[self.rates.len() - 1],
        }
    }

    fn discount(&self, time: f64) -> f64 {
        (-self.rate(time) * time).exp()
    }
}

#[repr(u32)]
pub enum Pays {
    Fixed,
    Floating,
}

#[repr(C)]
pub struct Swap {
    notional: f64,
    coupon: f64,
    start: f64,
    period: f64,
    payments: u32,
    pays: Pays,
}

impl Swap {
    fn value(&self, curve: &Curve) -> f64 {
        let discount = |payment: u32| curve.discount(self.start + f64::from(payment) * self.period);
        let annuity: f64 = (1..=self.payments).map(discount).sum();
        let fixed = self.coupon * self.period * annuity;
        let floating = discount(0) - discount(self.payments);
        match self.pays {
            Pays::Fixed => self.notional * (floating - fixed),
            Pays::Floating => self.notional * (fixed - floating),
        }
    }
}

/// The value of each interest rate swap of a book under each scenario's curve.
#[kernel]
pub fn swap_values(swaps: &[Swap], tenors: &[f64], curves: &[f64], values: OutGrid<f64>) {
    if let Some(((swap, scenario), value)) = values.element() {
        let rates = &curves[scenario * tenors.len()..][..tenors.len()];
        *value = swaps[swap].value(&Curve { tenors, rates });
    }
}

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Right {
    Call,
    Put,
}

#[repr(C)]
pub struct Quote {
    forward: f32,
    strike: f32,
    years: f32,
    premium: f32,
    right: Right,
}

/// What is written in place of a volatility.
enum Failure {
    Arbitrage = -1,
    NoConvergence = -2,
}

const MAX_ITERATIONS: usize = 20;

fn normal_cdf(x: f32) -> f32 {
    0.5 + 0.5 * Float::erf(x * FRAC_1_SQRT_2)
}

fn normal_pdf(x: f32) -> f32 {
    0.398_942_3 * (-0.5 * x * x).exp()
}

impl Quote {
    fn volatility(&self, tolerance: f32) -> Result<f32, Failure> {
        let (forward, strike) = (self.forward, self.strike);
        let call = match self.right {
            Right::Call => self.premium,
            Right::Put => self.premium + forward - strike,
        };
        if call <= (forward - strike).max(0.0) || call >= forward {
            return Err(Failure::Arbitrage);
        }
        let moneyness = (forward / strike).ln();
        let mut deviation = (2.0 * moneyness.abs()).sqrt().max(0.05);
        for _ in 0..MAX_ITERATIONS {
            let d = moneyness / deviation + 0.5 * deviation;
            let price = forward * normal_cdf(d) - strike * normal_cdf(d - deviation);
            let step = (price - call) / (forward * normal_pdf(d));
            deviation -= step;
            if step.abs() < tolerance {
                return Ok(deviation / self.years.sqrt());
            }
        }
        Err(Failure::NoConvergence)
    }
}

/// The volatilities that undiscounted premiums imply in Black's model, by Newton's method.
#[kernel]
pub fn implied_volatility(quotes: &[Quote], tolerance: f32, volatilities: Out<f32>) {
    if let Some((i, out)) = volatilities.element() {
        *out = quotes[i]
            .volatility(tolerance)
            .unwrap_or_else(|failure| failure as i32 as f32);
    }
}
