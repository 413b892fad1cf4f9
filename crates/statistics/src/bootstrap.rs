//! Percentile bootstrap intervals.

use crate::descriptive::quantile;
use glassbot_simulation::Random;
use serde::{Deserialize, Serialize};

const RESAMPLES: usize = 2000;

/// A statistic of a sample, and a confidence interval for it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The statistic of the sample itself.
    pub value: f64,
    /// The lower end of the interval.
    pub low: f64,
    /// The upper end of the interval.
    pub high: f64,
}

/// A statistic with its percentile bootstrap interval.
///
/// The resampling has a fixed seed, so a sample always gives the same interval, whatever its order.
pub fn bootstrap(sample: &[f64], statistic: fn(&[f64]) -> f64, confidence: f64) -> Estimate {
    let mut sorted = sample.to_vec();
    let mut random = Random::new(0, 0);
    sorted.sort_by(f64::total_cmp);
    let mut drawn = sorted.clone();
    let resample = |_| {
        drawn.fill_with(|| *random.pick(&sorted));
        statistic(&drawn)
    };
    let statistics: Vec<f64> = (0..RESAMPLES).map(resample).collect();
    let tail = (1.0 - confidence) / 2.0;
    Estimate { value: statistic(&sorted), low: quantile(&statistics, tail), high: quantile(&statistics, 1.0 - tail) }
}
