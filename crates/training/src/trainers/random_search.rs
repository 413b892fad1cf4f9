//! Random search, the baseline for other trainers: each generation compares new random candidates with the best so far.

use super::algorithm::{Algorithm, GenerationScores, RunContext, one_run_at_a_time};
use super::population::{Population, check_sizes};
use crate::budget::Budget;
use crate::evaluator::{Evaluator, TrialTotals};
use crate::search_space::SearchSpace;
use glassbot_controllers::Controller;
use glassbot_simulation::{Random, ValidationError};
use serde::{Deserialize, Serialize};

/// The settings of random search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Settings {
    /// Candidates in each generation.
    pub population: usize,
    /// Trials for each candidate in each generation.
    pub trials: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { population: 50, trials: 20 }
    }
}

impl Settings {
    pub(super) fn check(&self) -> Result<(), ValidationError> {
        check_sizes(self.population, self.trials)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RandomSearch {
    settings: Settings,
    population: Population,
}

impl RandomSearch {
    pub fn new(settings: Settings) -> Self {
        Self { settings, population: Population::default() }
    }

    fn generation(
        &mut self,
        search_space: &SearchSpace,
        random: &mut Random,
        evaluator: &mut Evaluator,
    ) -> Result<GenerationScores, ValidationError> {
        let Settings { population, trials } = self.settings;
        let is_first = self.population.members.is_empty();
        let newcomers = if is_first {
            search_space.founders(population, random)
        } else {
            (1..population).map(|_| search_space.random(random)).collect()
        };
        self.population.members.truncate(1);
        self.population.admit(newcomers, trials, search_space, evaluator)
    }
}

impl Algorithm for RandomSearch {
    fn advance(
        runs: Vec<(&mut Self, RunContext)>,
        search_space: &SearchSpace,
        _: &Budget,
    ) -> Result<Vec<GenerationScores>, ValidationError> {
        one_run_at_a_time(runs, search_space, Self::generation)
    }

    fn champion(
        &self,
        search_space: &SearchSpace,
        evaluator: &mut Evaluator,
    ) -> Result<(Controller, TrialTotals), ValidationError> {
        self.population.champion(search_space, evaluator)
    }

    fn population(&self, search_space: &SearchSpace) -> Vec<Controller> {
        self.population.controllers(search_space)
    }
}
