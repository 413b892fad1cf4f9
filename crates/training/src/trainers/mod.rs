//! The trainers. Each is plain state with its settings inside, and takes one generation at a time.

pub mod cma_es;
pub mod hybrid;
pub mod ladder;
mod population;
pub mod q_learning;
mod race;
pub mod random_search;
pub mod ranking_ga;
pub mod tournament_ga;

use crate::evaluator::{Evaluator, TrialTotals};
use crate::genome::{Kind, SearchSpace};
use glassbot_controllers::Controller;
use glassbot_simulation::validation::{ValidationError, require};
use glassbot_simulation::{Random, task::Robot};
use serde::{Deserialize, Serialize};

/// The `[trainer]` table of an experiment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TrainerPlan {
    Default(ladder::Settings),
    CmaEs(cma_es::Settings),
    Hybrid(hybrid::Settings),
    RankingGa(ranking_ga::Settings),
    TournamentGa(tournament_ga::Settings),
    QLearning(q_learning::Settings),
    RandomSearch(random_search::Settings),
}

impl Default for TrainerPlan {
    fn default() -> Self {
        Self::Default(Default::default())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Trainer {
    Ladder(ladder::Ladder),
    CmaEs(cma_es::CmaEs),
    Hybrid(hybrid::Hybrid),
    RankingGa(ranking_ga::RankingGa),
    TournamentGa(tournament_ga::TournamentGa),
    QLearning(q_learning::Learner),
    RandomSearch(random_search::RandomSearch),
}

/// How a generation did.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Standing {
    pub leader: TrialTotals,
    pub mean: f64,
}

impl TrainerPlan {
    pub(crate) fn check(&self, search_space: &SearchSpace, robot: &Robot) -> Result<(), ValidationError> {
        let go_together = matches!(self, Self::QLearning(_)) == matches!(search_space.kind, Kind::QTable(_));
        require(
            go_together,
            "kind",
            "a controller of kind \"q-table\" and the trainer \"q-learning\" go only with each other",
        )?;
        match self {
            Self::Default(settings) => settings.check(),
            Self::CmaEs(settings) => settings.check(search_space),
            Self::Hybrid(settings) => settings.check(search_space, robot),
            Self::RankingGa(settings) => settings.check(),
            Self::TournamentGa(settings) => settings.check(),
            Self::QLearning(settings) => settings.check(),
            Self::RandomSearch(settings) => settings.check(),
        }?;
        let (key, population) = match self {
            Self::RankingGa(settings) => ("population", settings.population),
            Self::TournamentGa(settings) => ("population", settings.population),
            Self::RandomSearch(settings) => ("population", settings.population),
            Self::Hybrid(settings) => ("evolution.population", settings.evolution.population),
            Self::Default(_) | Self::CmaEs(_) | Self::QLearning(_) => return Ok(()),
        };
        let is_too_large = matches!(&search_space.kind, Kind::Net(net) if population * net.ranges.len() > 100_000_000);
        require(!is_too_large, key, "population times the net's parameters is above the limit of 100 million")
    }

    pub(crate) fn start(&self, search_space: &SearchSpace) -> Trainer {
        match (self.clone(), &search_space.kind) {
            (Self::Default(settings), _) => Trainer::Ladder(ladder::Ladder::new(settings)),
            (Self::CmaEs(settings), _) => Trainer::CmaEs(cma_es::CmaEs::new(settings)),
            (Self::Hybrid(settings), _) => Trainer::Hybrid(hybrid::Hybrid::new(settings)),
            (Self::RankingGa(settings), _) => Trainer::RankingGa(ranking_ga::RankingGa::new(settings)),
            (Self::TournamentGa(settings), _) => Trainer::TournamentGa(tournament_ga::TournamentGa::new(settings)),
            (Self::RandomSearch(settings), _) => Trainer::RandomSearch(random_search::RandomSearch::new(settings)),
            (Self::QLearning(settings), Kind::QTable(table)) => {
                Trainer::QLearning(q_learning::Learner::new(settings, table.clone()))
            }
            (Self::QLearning(_), _) => {
                unreachable!("`check` has matched the trainer with its controller")
            }
        }
    }
}

impl Trainer {
    pub fn generation(
        &mut self,
        search_space: &SearchSpace,
        random: &mut Random,
        evaluator: &mut Evaluator,
    ) -> Result<Standing, ValidationError> {
        match self {
            Self::Ladder(trainer) => trainer.generation(search_space, random, evaluator),
            Self::CmaEs(trainer) => trainer.generation(search_space, random, evaluator),
            Self::Hybrid(trainer) => trainer.generation(search_space, random, evaluator),
            Self::RankingGa(trainer) => trainer.generation(search_space, random, evaluator),
            Self::TournamentGa(trainer) => trainer.generation(search_space, random, evaluator),
            Self::RandomSearch(trainer) => trainer.generation(search_space, random, evaluator),
            Self::QLearning(_) => unreachable!("the driver steps learners side by side"),
        }
    }

    /// The last generation, best first. It is empty for a trainer that keeps no single ranked population.
    pub fn population(&self, search_space: &SearchSpace) -> Vec<Controller> {
        let members = match self {
            Self::RankingGa(trainer) => &trainer.population.0,
            Self::TournamentGa(trainer) => &trainer.population.0,
            Self::RandomSearch(trainer) => &trainer.population.0,
            Self::Hybrid(trainer) => return trainer.population(search_space),
            _ => return Vec::new(),
        };
        members.iter().map(|member| search_space.express(&member.genome)).collect()
    }

    /// The controller to keep, and its record in training.
    pub fn champion(
        &self,
        search_space: &SearchSpace,
        evaluator: &mut Evaluator,
    ) -> Result<(Controller, TrialTotals), ValidationError> {
        Ok(match self {
            Self::Ladder(trainer) => trainer.champion(search_space, evaluator)?,
            Self::CmaEs(trainer) => trainer.champion(search_space, evaluator)?,
            Self::Hybrid(trainer) => trainer.champion(search_space, evaluator)?,
            Self::RankingGa(trainer) => trainer.population.champion(search_space, evaluator)?,
            Self::TournamentGa(trainer) => trainer.population.champion(search_space, evaluator)?,
            Self::RandomSearch(trainer) => trainer.population.champion(search_space, evaluator)?,
            Self::QLearning(learner) => (Controller::QTable(learner.table.clone()), learner.recent),
        })
    }
}
