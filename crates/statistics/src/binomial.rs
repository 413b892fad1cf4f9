//! Exact binomial inference on a rate: Clopper-Pearson bounds and the sign test.

use libm::{exp, lgamma, log, log1p};
use std::f64::consts::TAU;

/// The Clopper-Pearson bound: with this confidence, the true rate is no higher.
pub fn rate_upper_bound(events: u64, trials: u64, confidence: f64) -> f64 {
    if events >= trials {
        return 1.0;
    }
    // Bisection for the rate at which so few events have probability 1 - confidence.
    let mut low = events as f64 / trials as f64;
    let mut high = 1.0;
    while high - low > high * 1e-14 {
        let rate = (low + high) / 2.0;
        if binomial_cdf(events, trials, rate) > 1.0 - confidence {
            low = rate;
        } else {
            high = rate;
        }
    }
    high
}

/// The two-sided Clopper-Pearson interval.
pub fn rate_interval(events: u64, trials: u64, confidence: f64) -> [f64; 2] {
    let one_sided = (1.0 + confidence) / 2.0;
    [1.0 - rate_upper_bound(trials - events, trials, one_sided), rate_upper_bound(events, trials, one_sided)]
}

/// The two-sided p-value of the sign test, whose null hypothesis is that both signs are equally likely.
pub fn sign_test(positives: u64, negatives: u64) -> f64 {
    (2.0 * binomial_cdf(positives.min(negatives), positives + negatives, 0.5)).min(1.0)
}

/// The binomial distribution function. `events` must be at most the expected count, so that the terms shrink.
fn binomial_cdf(events: u64, trials: u64, rate: f64) -> f64 {
    let mut term = binomial_pmf(events as f64, trials as f64, rate);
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

/// The binomial probability, in Loader's saddle-point form, which stays accurate for billions of trials.
fn binomial_pmf(events: f64, trials: f64, rate: f64) -> f64 {
    if events == 0.0 {
        return exp(trials * log1p(-rate));
    }
    let stirling_error = |n: f64| {
        if n < 100.0 {
            lgamma(n + 1.0) - n * log(n) + n - log(TAU * n) / 2.0
        } else {
            (1.0 - 1.0 / (30.0 * n * n)) / (12.0 * n)
        }
    };
    let deviance = |count: f64, expected: f64| count * log1p((count - expected) / expected) - (count - expected);
    let others = trials - events;
    let errors = stirling_error(trials) - stirling_error(events) - stirling_error(others);
    let deviances = deviance(events, trials * rate) + deviance(others, trials * (1.0 - rate));
    exp(errors - deviances) * (trials / (TAU * events * others)).sqrt()
}
