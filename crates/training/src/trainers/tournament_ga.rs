//! The maze paper's genetic algorithm (its section 3): tournaments, crossover, additive mutation.

use super::algorithm::{Algorithm, GenerationScores, RunContext, one_run_at_a_time};
use super::population::{Population, check_sizes};
use crate::budget::Budget;
use crate::evaluator::{Evaluator, TrialTotals};
use crate::search_space::{Crossover, Genome, Mutation, SearchSpace};
use glassbot_controllers::Controller;
use glassbot_simulation::Random;
use glassbot_simulation::validation::{ValidationError, within};
use serde::{Deserialize, Serialize};

/// The settings of the genetic algorithm with tournament selection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Settings {
    /// Candidates in each generation.
    pub population: usize,
    /// Trials for each candidate in each generation.
    pub trials: u64,
    /// How many of the best go on unchanged.
    pub elite: usize,
    /// A parent is the best of this many, drawn at random.
    pub tournament: usize,
    /// How parents are recombined.
    pub crossover: Crossover,
    /// The probability that a child is recombined, and not a copy of its mother.
    pub crossover_chance: f64,
    /// Applied to every child.
    pub mutation: Mutation,
}

impl Default for Settings {
    fn default() -> Self {
        let mutation = Mutation { chance: 0.3, size: 0.5 };
        Self {
            population: 50,
            trials: 20,
            elite: 6,
            tournament: 2,
            crossover: Crossover::OnePoint,
            crossover_chance: 0.7,
            mutation,
        }
    }
}

impl Settings {
    pub(super) fn check(&self) -> Result<(), ValidationError> {
        check_sizes(self.population, self.trials)?;
        within("elite", self.elite, 0..=self.population - 1)?;
        within("tournament", self.tournament, 1..=self.population)?;
        within("crossover_chance", self.crossover_chance, 0.0..=1.0)?;
        self.mutation.check()
    }

    /// The rank of a tournament's winner among `count` ranked members.
    pub(super) fn winner(&self, count: usize, random: &mut Random) -> usize {
        (0..self.tournament).map(|_| random.below(count)).min().unwrap_or(0)
    }

    pub(super) fn child(
        &self,
        mother: &Genome,
        father: &Genome,
        search_space: &SearchSpace,
        random: &mut Random,
    ) -> Genome {
        let mut child = if random.chance(self.crossover_chance) {
            search_space.cross(mother, father, self.crossover, random)
        } else {
            mother.clone()
        };
        search_space.mutate(&mut child, self.mutation, random);
        child
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TournamentGa {
    settings: Settings,
    population: Population,
}

impl TournamentGa {
    pub fn new(settings: Settings) -> Self {
        Self { settings, population: Population::default() }
    }

    fn generation(
        &mut self,
        search_space: &SearchSpace,
        random: &mut Random,
        evaluator: &mut Evaluator,
    ) -> Result<GenerationScores, ValidationError> {
        let settings = &self.settings;
        let members = &mut self.population.members;
        let newcomers = if members.is_empty() {
            search_space.founders(settings.population, random)
        } else {
            let child = |_| {
                let [mother, father] = [(); 2].map(|()| &members[settings.winner(members.len(), random)].genome);
                settings.child(mother, father, search_space, random)
            };
            (settings.elite..settings.population).map(child).collect()
        };
        members.truncate(settings.elite);
        self.population.admit(newcomers, settings.trials, search_space, evaluator)
    }
}

impl Algorithm for TournamentGa {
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
