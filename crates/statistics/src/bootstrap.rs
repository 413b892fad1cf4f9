//! Percentile bootstrap intervals.

use super::quantile;
use glassbot_simulation::Random;
use serde::{Deserialize, Serialize};

const RESAMPLES: usize = 2000;

/// A statistic of a sample, and a confidence interval for it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

/// The draws have a fixed seed, so one sample always gives one interval, in whatever order it comes.
pub fn bootstrap(sample: &[f64], statistic: fn(&[f64]) -> f64, confidence: f64) -> Estimate {
    let (mut sorted, mut random) = (sample.to_vec(), Random::new(0, 0));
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
