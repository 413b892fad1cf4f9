//! The objective of tuning: to keep the teacher's score, success rate, share of trials that no crash ends, and each
//! part of the score. Each of these measures is normalised by the teacher's result.
//!
//! The score alone is not enough. Tuning would trade one of its parts for another, and give a different behaviour.

use glassbot_controllers::{Controller, evaluate};
use glassbot_simulation::task::Contact;
use glassbot_simulation::{Trials, ValidationError, World};
use std::ops::Range;

/// A gain over the teacher counts with this weight, and only up to [`MARGIN`]. A loss counts in full.
const SURPLUS_WEIGHT: f64 = 0.3;
const MARGIN: f64 = 0.02;
/// A measure counts as kept if it falls by no more than this share.
const TOLERANCE: f64 = 0.03;

/// A value for each measure. As gains, 0 is the teacher's mean and -0.1 is a tenth worse.
pub type Gains = Vec<f64>;

pub struct Objective<'a> {
    world: &'a World,
    pub trials: Trials,
    /// Each part that the score depends on, by its place in the outcomes, and 1 or -1 if more or less is better.
    parts: Vec<(usize, f64)>,
    /// For each measure, the teacher's mean and the scale that gains are divided by.
    baselines: Vec<(f64, f64)>,
    /// Robot-steps simulated so far.
    pub steps: u64,
}

impl<'a> Objective<'a> {
    /// Measures the teacher on the first `count` trials.
    pub fn new(world: &'a World, trials: Trials, teacher: &Controller, count: u64) -> Result<Self, ValidationError> {
        let parts = parts_of_score(world, &trials, teacher)?;
        let baselines = vec![(0.0, 1.0); parts.len() + 3];
        let mut objective = Self { world, trials, parts, baselines, steps: 0 };
        objective.set_baseline(teacher, 0..count)?;
        Ok(objective)
    }

    /// From now on, gains are relative to how the teacher does on these trials.
    pub fn set_baseline(&mut self, teacher: &Controller, range: Range<u64>) -> Result<(), ValidationError> {
        self.baselines.fill((0.0, 1.0));
        let rows = self.evaluate(std::slice::from_ref(teacher), range)?.remove(0);
        for (measure, mean) in mean(&rows).into_iter().enumerate() {
            let variance =
                rows.iter().map(|row| (row[measure] - mean) * (row[measure] - mean)).sum::<f64>() / rows.len() as f64;
            // The scale is the larger of the mean and the standard deviation, since a mean may be near 0.
            let size = mean.abs().max(variance.sqrt());
            self.baselines[measure] = (mean, if size > 0.0 { size } else { 1.0 });
        }
        Ok(())
    }

    /// For each controller, its gains in each trial.
    pub fn evaluate(
        &mut self,
        controllers: &[Controller],
        range: Range<u64>,
    ) -> Result<Vec<Vec<Gains>>, ValidationError> {
        let count = (range.end - range.start) as usize;
        let outcomes = evaluate(self.world, controllers, &self.trials, range)?;
        self.steps += outcomes.steps();
        let gains = |index: usize| {
            let outcome = &outcomes.trials[index];
            let parts = self.parts.iter().map(|&(part, sign)| sign * f64::from(outcomes.parts_of(index)[part]));
            let survived = !(outcome.crashed && self.world.task.trial.contact == Contact::End);
            let values =
                [f64::from(outcome.score), f64::from(outcome.success), f64::from(survived)].into_iter().chain(parts);
            values.zip(&self.baselines).map(|(value, (mean, size))| (value - mean) / size).collect()
        };
        Ok((0..controllers.len()).map(|member| (member * count..(member + 1) * count).map(gains).collect()).collect())
    }
}

pub fn mean(rows: &[Gains]) -> Gains {
    (0..rows[0].len()).map(|measure| rows.iter().map(|row| row[measure]).sum::<f64>() / rows.len() as f64).collect()
}

/// One number to rank machines by. The teacher's is 0.
pub fn merit(gains: &[f64]) -> f64 {
    gains.iter().map(|&gain| gain.min(gain.min(MARGIN) * SURPLUS_WEIGHT)).sum()
}

/// Whether every measure is within [`TOLERANCE`] of the teacher's, or better.
pub fn keeps_all(gains: &[f64]) -> bool {
    gains.iter().all(|&gain| gain >= -TOLERANCE)
}

/// Finds the parts that the score depends on, and the sign of each, by finite differences.
fn parts_of_score(world: &World, trials: &Trials, teacher: &Controller) -> Result<Vec<(usize, f64)>, ValidationError> {
    let total = |world: &World| -> Result<f64, ValidationError> {
        let outcomes = evaluate(world, std::slice::from_ref(teacher), trials, 0..16)?;
        Ok(outcomes.trials.iter().map(|outcome| f64::from(outcome.score)).sum())
    };
    let before = total(world)?;
    let effect = |(place, name): (usize, &str)| {
        let mut task = world.task.clone();
        let formula = task.score.parts.get_mut(name)?;
        *formula = format!("({formula}) + 0.01");
        let change = total(&World::new(task).ok()?).ok()? - before;
        (change != 0.0).then(|| (place, change.signum()))
    };
    Ok(world.part_names().enumerate().filter_map(effect).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_surplus_in_one_measure_makes_up_for_a_clear_loss_in_another() {
        assert_eq!(merit(&[0.0, 0.0]), 0.0);
        assert!(merit(&[0.01, 0.0]) > 0.0);
        assert!(merit(&[100.0, -TOLERANCE]) < 0.0);
    }
}
