//! What a run may spend, and what it has spent.

use glassbot_simulation::validation::{ValidationError, require, within};
use serde::{Deserialize, Serialize};

/// A run ends after the generation in which it reaches any of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Budget {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generations: Option<u64>,
    /// One candidate run on one set of trials, or one episode of a learner.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evaluations: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
    /// Also ends the run once a candidate has succeeded in every trial of an evaluation.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub until_success: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    pub evaluations: u64,
    /// Robot-steps really simulated.
    pub steps: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub generations: u64,
    pub spent: Cost,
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

    /// Takes in the cost of work that was counted apart.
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
    pub fn share_of_work(&self, spent: Cost) -> Option<f64> {
        let limits = [(spent.evaluations, self.evaluations), (spent.steps, self.steps)];
        limits.into_iter().filter_map(|(used, limit)| Some(used as f64 / limit? as f64)).reduce(f64::max)
    }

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
