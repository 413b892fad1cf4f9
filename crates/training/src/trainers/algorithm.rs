//! The interface between the driver and a training algorithm.

use crate::budget::Budget;
use crate::evaluator::{Evaluator, TrialTotals};
use crate::search_space::SearchSpace;
use glassbot_controllers::Controller;
use glassbot_simulation::{Random, ValidationError};
use serde::{Deserialize, Serialize};

/// What the driver lends a trainer for one generation of one run.
pub struct RunContext<'a> {
    pub random: &'a mut Random,
    pub evaluator: Evaluator<'a>,
}

/// The scores of one generation.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct GenerationScores {
    /// The trials of the best candidate.
    pub leader: TrialTotals,
    /// The mean score of all candidates.
    pub mean: f64,
}

/// The state of a training algorithm in one run.
pub trait Algorithm {
    /// Takes one generation of each run, and returns their scores in order. No run's result may depend on the others.
    fn advance(
        runs: Vec<(&mut Self, RunContext)>,
        search_space: &SearchSpace,
        budget: &Budget,
    ) -> Result<Vec<GenerationScores>, ValidationError>
    where
        Self: Sized;

    /// The controller to keep, and its record in training.
    fn champion(
        &self,
        search_space: &SearchSpace,
        evaluator: &mut Evaluator,
    ) -> Result<(Controller, TrialTotals), ValidationError>;

    /// The last generation, best first. It is empty for an algorithm that keeps no single ranked population.
    fn population(&self, _search_space: &SearchSpace) -> Vec<Controller> {
        Vec::new()
    }
}

/// [`Algorithm::advance`] for an algorithm that fills the lanes with one run's candidates.
pub fn one_run_at_a_time<A>(
    runs: Vec<(&mut A, RunContext)>,
    search_space: &SearchSpace,
    generation: impl Fn(&mut A, &SearchSpace, &mut Random, &mut Evaluator) -> Result<GenerationScores, ValidationError>,
) -> Result<Vec<GenerationScores>, ValidationError> {
    runs.into_iter().map(|(state, mut run)| generation(state, search_space, run.random, &mut run.evaluator)).collect()
}
