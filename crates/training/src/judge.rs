//! A trainer asks the judge to run candidates, and is told how each trial went.

use crate::budget::{Cost, Tally};
use glassbot_controllers::{Controller, evaluate};
use glassbot_simulation::{Invalid, Trials, World};
use serde::{Deserialize, Serialize};
use std::ops::Range;

pub struct Judge<'a> {
    pub world: &'a World,
    pub trials: Trials,
    pub tally: &'a mut Tally,
}

/// One candidate's trials, summed in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub trials: u64,
    pub successes: u64,
    pub total: f64,
}

impl Record {
    pub fn mean(&self) -> f64 {
        self.total / self.trials as f64
    }

    pub fn add(&mut self, more: Self) {
        *self = Self {
            trials: self.trials + more.trials,
            successes: self.successes + more.successes,
            total: self.total + more.total,
        };
    }

    pub fn of(outcomes: &[glassbot_simulation::Outcome]) -> Self {
        let successes = outcomes.iter().filter(|outcome| outcome.success).count() as u64;
        Self {
            trials: outcomes.len() as u64,
            successes,
            total: outcomes.iter().map(|outcome| f64::from(outcome.score)).sum(),
        }
    }
}

impl Judge<'_> {
    /// All the trials that there are, if nothing is random and they are no more than `count`.
    /// A score on them is exact, so it need never be measured again.
    pub fn every_trial(&self, count: u64) -> Option<Range<u64>> {
        self.world.distinct_trials(&self.trials).filter(|&distinct| distinct <= count).map(|distinct| 0..distinct)
    }

    /// Trials that no candidate has had yet.
    pub fn fresh_trials(&mut self, count: u64) -> Range<u64> {
        self.tally.next_trial += count;
        self.tally.next_trial - count..self.tally.next_trial
    }

    /// Every trial if `count` covers them, and else `count` fresh ones.
    pub fn next_trials(&mut self, count: u64) -> Range<u64> {
        self.every_trial(count).unwrap_or_else(|| self.fresh_trials(count))
    }

    /// Runs every candidate on the same trials.
    pub fn ask(&mut self, candidates: &[Controller], trials: Range<u64>) -> Result<Vec<Record>, Invalid> {
        let outcomes = evaluate(self.world, candidates, &self.trials, trials.clone())?;
        let of_candidates = outcomes.trials.chunks((trials.end - trials.start) as usize);
        let tell = |outcomes: &[glassbot_simulation::Outcome]| {
            let record = Record::of(outcomes);
            self.tally.count(
                outcomes.iter().map(|outcome| u64::from(outcome.steps)).sum(),
                record.successes == record.trials,
            );
            record
        };
        Ok(of_candidates.map(tell).collect())
    }
}

impl Tally {
    /// Counts one evaluation.
    pub(crate) fn count(&mut self, steps: u64, succeeded: bool) {
        self.spent = Cost { evaluations: self.spent.evaluations + 1, steps: self.spent.steps + steps };
        self.first_success = self.first_success.or(succeeded.then_some(self.spent));
    }
}
