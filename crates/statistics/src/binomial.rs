//! Exact statements about a rate, from a count of events in independent trials.

use libm::{exp, lgamma, log, log1p};
use std::f64::consts::TAU;

/// The Clopper-Pearson bound: with this confidence, the true rate is no higher.
pub fn rate_upper_bound(events: u64, trials: u64, confidence: f64) -> f64 {
    if events >= trials {
        return 1.0;
    }
    let (mut low, mut high) = (events as f64 / trials as f64, 1.0);
    while high - low > high * 1e-14 {
        let rate = (low + high) / 2.0;
        *if chance_of_at_most(events, trials, rate) > 1.0 - confidence { &mut low } else { &mut high } = rate;
    }
    high
}

/// The two-sided Clopper-Pearson interval.
pub fn rate_interval(events: u64, trials: u64, confidence: f64) -> [f64; 2] {
    let one_sided = (1.0 + confidence) / 2.0;
    [1.0 - rate_upper_bound(trials - events, trials, one_sided), rate_upper_bound(events, trials, one_sided)]
}

/// The two-sided p-value for "either outcome is as likely as the other".
pub fn sign_test(ayes: u64, noes: u64) -> f64 {
    (2.0 * chance_of_at_most(ayes.min(noes), ayes + noes, 0.5)).min(1.0)
}

/// For `events` at or below the expected count, where the terms only shrink.
fn chance_of_at_most(events: u64, trials: u64, rate: f64) -> f64 {
    let mut term = chance_of_exactly(events as f64, trials as f64, rate);
    let mut sum = term;
    for count in (1..=events).rev() {
        term *= count as f64 * (1.0 - rate) / ((trials - count + 1) as f64 * rate);
        sum += term;
        if term <= sum * 1e-17 {
            break;
        }
    }
    sum
}

/// Loader's saddle-point form, which keeps its digits for billions of trials.
fn chance_of_exactly(events: f64, trials: f64, rate: f64) -> f64 {
    if events == 0.0 {
        return exp(trials * log1p(-rate));
    }
    let stirling_error = |n: f64| match n < 100.0 {
        true => lgamma(n + 1.0) - n * log(n) + n - log(TAU * n) / 2.0,
        false => (1.0 - 1.0 / (30.0 * n * n)) / (12.0 * n),
    };
    let deviance = |count: f64, expected: f64| count * log1p((count - expected) / expected) - (count - expected);
    let others = trials - events;
    let errors = stirling_error(trials) - stirling_error(events) - stirling_error(others);
    let deviances = deviance(events, trials * rate) + deviance(others, trials * (1.0 - rate));
    exp(errors - deviances) * (trials / (TAU * events * others)).sqrt()
}
