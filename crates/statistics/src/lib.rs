//! Statistics for comparing runs and for quoting rates. A sample has at least one value, and no NaN.

mod binomial;
mod bootstrap;
mod printing;
mod ranks;

pub use binomial::{rate_interval, rate_upper_bound, sign_test};
pub use bootstrap::{Estimate, bootstrap};
pub use printing::{percent, rounded};
pub use ranks::{RankTest, holm, mann_whitney};

pub fn mean(sample: &[f64]) -> f64 {
    sample.iter().sum::<f64>() / sample.len() as f64
}

pub fn median(sample: &[f64]) -> f64 {
    quantile(sample, 0.5)
}

/// The value below which `share` of the sample lies, on a straight line between neighbours.
pub fn quantile(sample: &[f64], share: f64) -> f64 {
    let place = share * (sample.len() - 1) as f64;
    let mut sample = sample.to_vec();
    let (_, &mut below, rest) = sample.select_nth_unstable_by(place as usize, f64::total_cmp);
    let above = rest.iter().copied().reduce(f64::min).unwrap_or(below);
    // Infinity stands for "never", and must not turn into NaN.
    if place.fract() == 0.0 || above == below { below } else { below + (above - below) * place.fract() }
}
