//! Learning curves: the median over runs, with a band from the lower to the upper quartile.

use super::record::RunRecord;
use glassbot_statistics::{mean, quantile};
use glassbot_training::Generation;
use serde::{Deserialize, Serialize};

/// A run's record keeps about this many rows of its history.
const KEPT_ROWS: usize = 250;
const POINTS: u64 = 50;

/// The cost along which a learning curve runs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Axis {
    /// Generations of the trainer.
    Generations,
    /// Evaluations of candidates.
    Evaluations,
    /// Simulated steps.
    Steps,
}

/// The score of a generation's leader, on that generation's own trials.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CurvePoint {
    /// The cost so far, in the unit of the axis.
    pub at: u64,
    /// The median over runs.
    pub median: f64,
    /// The lower quartile.
    pub low: f64,
    /// The upper quartile.
    pub high: f64,
}

/// Evenly spaced rows of a history, with its first and last.
pub(super) fn thinned(history: &[Generation]) -> Vec<Generation> {
    let stride = history.len().div_ceil(KEPT_ROWS);
    let is_kept = |index: usize| index == 0 || (history.len() - 1 - index).is_multiple_of(stride);
    (0..history.len()).filter(|&index| is_kept(index)).map(|index| history[index]).collect()
}

impl Axis {
    /// Its name in study files and tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Generations => "generations",
            Self::Evaluations => "evaluations",
            Self::Steps => "steps",
        }
    }

    fn of(self, row: &Generation) -> u64 {
        match self {
            Self::Generations => row.generation,
            Self::Evaluations => row.evaluations,
            Self::Steps => row.steps,
        }
    }

    /// The learning curve of some runs. It begins once every run has a row. A run that has ended keeps its last
    /// score.
    pub fn curve(self, runs: &[RunRecord]) -> Vec<CurvePoint> {
        let curves: Vec<&[Generation]> =
            runs.iter().map(|run| &run.curve[..]).filter(|curve| !curve.is_empty()).collect();
        let Some(first) = curves.iter().map(|curve| self.of(&curve[0])).max() else { return Vec::new() };
        let last = curves.iter().map(|curve| self.of(&curve[curve.len() - 1])).fold(first, u64::max);
        let mut places: Vec<u64> = (0..=POINTS).map(|point| first + (last - first) * point / POINTS).collect();
        places.dedup();
        let point = |(index, &at): (usize, &u64)| {
            let since = index.checked_sub(1).map_or(at, |before| places[before]);
            // One generation's score is noisy, so a point averages those since the last.
            let score = |curve: &&[Generation]| {
                let [from, to] = [since, at].map(|place| curve.partition_point(|row| self.of(row) <= place).max(1));
                mean(&curve[from.min(to - 1)..to].iter().map(|row| row.best).collect::<Vec<_>>())
            };
            let scores: Vec<f64> = curves.iter().map(score).collect();
            let [low, median, high] = [0.25, 0.5, 0.75].map(|share| quantile(&scores, share));
            CurvePoint { at, median, low, high }
        };
        places.iter().enumerate().map(point).collect()
    }
}
