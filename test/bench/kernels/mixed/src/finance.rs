//! Options under stochastic volatility.

use core::f64::consts::PI;
use num_complex::Complex64;
use ptxforge::prelude::*;

#[repr(C)]
pub struct Heston {
    variance: f64,
    long_run: f64,
    reversion: f64,
    volatility: f64,
    correlation: f64,
}

impl Heston {
    /// The logarithm of the log return's characteristic function, at `u - i/2`.
    fn exponent(&self, u: f64, years: f64) -> Complex64 {
        let (skew, squared) = (
            self.volatility * self.correlation,
            self.volatility * self.volatility,
        );
        let drift = Complex64::new(self.reversion - 0.5 * skew, -skew * u);
        let root = (drift * drift + squared * (u * u + 0.25)).sqrt();
        let gap = drift - root;
        let ratio = gap / (drift + root);
        let decay = (root * -years).exp();
        let rest = 1.0 - ratio * decay;
        let from_mean = gap * years - (rest / (1.0 - ratio)).ln() * 2.0;
        let from_start = gap * (1.0 - decay) / rest;
        (from_mean * (self.reversion * self.long_run) + from_start * self.variance) / squared
    }
}

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Payoff {
    Call,
    Put,
}

#[repr(C)]
pub struct Contract {
    forward: f64,
    strike: f64,
    years: f64,
    discount: f64,
    model: u32,
    payoff: Payoff,
}

#[repr(C, align(16))]
pub struct Abscissa {
    place: f64,
    weight: f64,
}

/// Prices a European option in each warp, by a Fourier integral over Heston's model.
#[kernel]
pub fn heston_prices(
    models: &[Heston],
    quadrature: &[Abscissa],
    contracts: &[Contract],
    prices: OutGrid<f64>,
) {
    let Some(contract) = contracts.get(global_idx().y) else {
        return;
    };
    let model = &models[contract.model as usize];
    let moneyness = (contract.forward / contract.strike).ln();
    let mut part = 0.0;
    for &Abscissa { place: u, weight } in quadrature.iter().skip(warp::lane()).step_by(warp::SIZE) {
        let exponent = model.exponent(u, contract.years) + Complex64::new(0.0, u * moneyness);
        part += weight * exponent.exp().re / (u * u + 0.25);
    }
    let integral = warp::sum(part);
    if let Some((_, price)) = prices.element() {
        let ceiling = match contract.payoff {
            Payoff::Call => contract.forward,
            Payoff::Put => contract.strike,
        };
        let covered = (contract.forward * contract.strike).sqrt() / PI * integral;
        *price = contract.discount * (ceiling - covered);
    }
}
