//! What a run may spend, and what it has spent.

use glassbot_simulation::validation::{ValidationError, require, within};
use serde::{Deserialize, Serialize};

/// A run ends after the generation in which it reaches any of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Budget {
    /// Generations of the trainer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generations: Option<u64>,
    /// One candidate run on one set of trials, or one episode of a learner.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evaluations: Option<u64>,
    /// Robot-steps simulated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<u64>,
    /// Wall-clock time. A run that this ends is not reproducible.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
    /// Also ends the run once a candidate has succeeded in every trial of an evaluation.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub until_success: bool,
}

/// An amount of simulation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    /// Candidates run on a set of trials, and episodes of learners.
    pub evaluations: u64,
    /// Robot-steps really simulated.
    pub steps: u64,
}

/// What a run has used so far.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    /// Generations completed.
    pub generations: u64,
    /// Simulation done.
    pub spent: Cost,
    /// Wall-clock time in the trainer.
    pub seconds: f64,
    /// Trials before this one have been used.
    pub next_trial: u64,
    /// What had been spent when a candidate first succeeded in every trial of an evaluation.
    pub first_success: Option<Cost>,
}

impl Tally {
    pub(crate) fn note_success(&mut self) {
        self.first_success.get_or_insert(self.spent);
    }

    /// Adds the cost of work that was counted separately.
    pub(crate) fn add(&mut self, part: &Self) {
        self.spent.evaluations += part.spent.evaluations;
        self.spent.steps += part.spent.steps;
        if part.first_success.is_some() {
            self.note_success();
        }
    }
}

impl Budget {
    /// How much is used, from 0 to 1.
    pub fn share_used(&self, tally: &Tally) -> f64 {
        let generations = self.generations.map(|limit| tally.generations as f64 / limit as f64);
        let seconds = self.seconds.map(|limit| tally.seconds / limit);
        let succeeded = (self.until_success && tally.first_success.is_some()).then_some(1.0);
        [generations, seconds, succeeded, self.share_of_work(tally.spent)]
            .into_iter()
            .flatten()
            .fold(0.0, f64::max)
            .min(1.0)
    }

    /// The share of evaluations or steps used. Unlike seconds, these can steer a trainer without changing its bits.
    pub(crate) fn share_of_work(&self, spent: Cost) -> Option<f64> {
        let limits = [(spent.evaluations, self.evaluations), (spent.steps, self.steps)];
        limits.into_iter().filter_map(|(used, limit)| Some(used as f64 / limit? as f64)).reduce(f64::max)
    }

    /// Checks that there is a limit, and that each is in range.
    pub fn check(&self) -> Result<(), ValidationError> {
        let counts = [
            ("budget.generations", self.generations),
            ("budget.evaluations", self.evaluations),
            ("budget.steps", self.steps),
        ];
        counts.iter().try_for_each(|&(key, limit)| within(key, limit.unwrap_or(1), 1..=1_000_000_000_000_000))?;
        within("budget.seconds", self.seconds.unwrap_or(1.0), 0.001..=1e8)?;
        let has_limit = self.seconds.is_some() || counts.iter().any(|(_, limit)| limit.is_some());
        require(has_limit, "budget", "needs `generations`, `evaluations`, `steps` or `seconds`")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_limit_sets_the_share_used() {
        let budget = Budget { generations: Some(10), steps: Some(1000), ..Budget::default() };
        let share = |generations, steps| {
            budget.share_used(&Tally { generations, spent: Cost { evaluations: 1, steps }, ..Tally::default() })
        };
        assert_eq!([share(5, 100), share(1, 750), share(1, 5000)], [0.5, 0.75, 1.0]);
    }

    #[test]
    fn the_first_success_is_kept_and_ends_a_run_only_if_asked() {
        let cost = Cost { evaluations: 2, steps: 30 };
        let mut tally = Tally::default();
        for _ in 0..2 {
            tally.add(&Tally { spent: cost, first_success: Some(cost), ..Tally::default() });
        }
        assert_eq!(tally.first_success, Some(cost));
        let budget = Budget { steps: Some(600), ..Budget::default() };
        assert_eq!(budget.share_used(&tally), 0.1);
        assert_eq!(Budget { until_success: true, ..budget }.share_used(&tally), 1.0);
    }

    #[test]
    fn a_budget_needs_a_limit_above_zero() {
        assert!(Budget { until_success: true, ..Budget::default() }.check().is_err());
        assert!(Budget { steps: Some(0), ..Budget::default() }.check().is_err());
        assert!(Budget { steps: Some(1), ..Budget::default() }.check().is_ok());
    }
}
