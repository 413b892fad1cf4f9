//! The baseline that any trainer must beat: new random candidates against the best so far.

use super::Standing;
use super::population::{Population, check_sizes};
use crate::evaluator::Evaluator;
use crate::genome::SearchSpace;
use glassbot_simulation::{Random, ValidationError};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Settings {
    pub population: usize,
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
    pub population: Population,
}

impl RandomSearch {
    pub fn new(settings: Settings) -> Self {
        Self { settings, population: Population::default() }
    }

    pub fn generation(
        &mut self,
        search_space: &SearchSpace,
        random: &mut Random,
        evaluator: &mut Evaluator,
    ) -> Result<Standing, ValidationError> {
        let Settings { population, trials } = self.settings;
        let is_first = self.population.0.is_empty();
        let newcomers = if is_first {
            search_space.founders(population, random)
        } else {
            (1..population).map(|_| search_space.random(random)).collect()
        };
        self.population.0.truncate(1);
        self.population.admit(newcomers, trials, search_space, evaluator)
    }
}
