//! The light paper's genetic algorithm (its section 3), with rank-based selection.
//!
//! Each generation is made of an elite, random survivors chosen for diversity, children, mutants and new members.

use super::algorithm::{Algorithm, GenerationScores, RunContext, one_run_at_a_time};
use super::population::{Population, check_sizes};
use crate::budget::Budget;
use crate::evaluator::{Evaluator, TrialTotals};
use crate::search_space::{Crossover, Genome, Mutation, SearchSpace};
use glassbot_controllers::Controller;
use glassbot_simulation::Random;
use glassbot_simulation::validation::{ValidationError, require, within};
use serde::{Deserialize, Serialize};

/// Comparing a genome with more others than this changes little, and would cost population squared.
const COMPARED: usize = 64;
/// How often offspring that is a copy of another member is bred again.
const RETRIES: usize = 10;

/// The settings of the genetic algorithm with rank-based selection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Settings {
    /// Candidates in each generation.
    pub population: usize,
    /// Trials for each candidate in each generation.
    pub trials: u64,
    /// How each generation is made up.
    pub shares: Shares,
    /// A random survivor is the most unusual of this many neighbours in rank; 1 ignores diversity.
    pub diversity_window: usize,
    /// How children are made.
    pub crossover: Crossover,
    /// How mutants are made.
    pub mutation: Mutation,
}

/// The shares of the population, which add up to 1. Each count is rounded down, and the elite takes what is left.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shares {
    /// The best members, kept unchanged.
    pub elite: f64,
    /// Other members, kept at random.
    pub random: f64,
    /// Crossovers of two survivors.
    pub children: f64,
    /// Mutated copies of survivors.
    pub mutants: f64,
    /// New random genomes.
    pub new: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            population: 50,
            trials: 20,
            shares: Shares { elite: 0.15, random: 0.10, children: 0.40, mutants: 0.30, new: 0.05 },
            diversity_window: 5,
            crossover: Crossover::PerNeuron,
            mutation: Mutation { chance: 0.1, size: 0.6 },
        }
    }
}

impl Settings {
    pub(super) fn check(&self) -> Result<(), ValidationError> {
        check_sizes(self.population, self.trials)?;
        within("diversity_window", self.diversity_window, 1..=100)?;
        let Shares { elite, random, children, mutants, new } = self.shares;
        let shares = [("elite", elite), ("random", random), ("children", children), ("mutants", mutants), ("new", new)];
        shares.iter().try_for_each(|&(name, share)| within(format_args!("shares.{name}"), share, 0.0..=1.0))?;
        let sum = elite + random + children + mutants + new;
        require((sum - 1.0).abs() < 1e-6, "shares", format_args!("must add up to 1, but add up to {sum}"))?;
        let [elite, random_survivors, ..] = self.counts();
        require(elite > 0, "shares.elite", "must keep at least one member")?;
        // With no newcomer on fixed trials nothing is ever spent, and the run would never end.
        let message = "is too small for `shares` to give a child, a mutant or a new member";
        require(elite + random_survivors < self.population, "population", message)?;
        self.mutation.check()
    }

    /// The elite, random survivors, children, mutants and new members of a generation.
    pub fn counts(&self) -> [usize; 5] {
        let Shares { random, children, mutants, new, .. } = self.shares;
        let [random, children, mutants, new] =
            [random, children, mutants, new].map(|share| (share * self.population as f64 + 1e-9) as usize);
        [self.population.saturating_sub(random + children + mutants + new), random, children, mutants, new]
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RankingGa {
    settings: Settings,
    population: Population,
}

impl RankingGa {
    pub fn new(settings: Settings) -> Self {
        Self { settings, population: Population::default() }
    }

    fn generation(
        &mut self,
        search_space: &SearchSpace,
        random: &mut Random,
        evaluator: &mut Evaluator,
    ) -> Result<GenerationScores, ValidationError> {
        let newcomers = if self.population.members.is_empty() {
            search_space.founders(self.settings.population, random)
        } else {
            self.keep_survivors(search_space, random);
            self.offspring(search_space, random)
        };
        self.population.admit(newcomers, self.settings.trials, search_space, evaluator)
    }

    /// Keeps the elite, then random survivors with a bias toward good ranks and away from those already kept.
    fn keep_survivors(&mut self, search_space: &SearchSpace, random: &mut Random) {
        let [elite, random_survivors, ..] = self.settings.counts();
        let members = &mut self.population.members;
        let mut kept: Vec<Vec<f32>> =
            members[..elite].iter().map(|member| search_space.flatten(&member.genome)).collect();
        for slot in elite..elite + random_survivors {
            let window = self.settings.diversity_window.min(members.len() - slot);
            let places = members.len() - slot - window + 1;
            // The gap between two uniform draws is triangular, so better ranks are likelier.
            let first = slot + random.below(places).abs_diff(random.below(places));
            let diversity = |index: usize| {
                let flattened = search_space.flatten(&members[index].genome);
                let product: f64 =
                    kept.iter().rev().take(COMPARED).map(|other| search_space.distance(&flattened, other)).product();
                (index, product, flattened)
            };
            let most_unusual = (first..first + window).map(diversity).reduce(
                |best @ (_, best_product, _), next @ (_, product, _)| if product > best_product { next } else { best },
            );
            let (index, _, flattened) = most_unusual.expect("the window is not empty");
            members.swap(slot, index);
            kept.push(flattened);
        }
        members.truncate(elite + random_survivors);
    }

    fn offspring(&self, search_space: &SearchSpace, random: &mut Random) -> Vec<Genome> {
        let Settings { crossover, mutation, .. } = self.settings.clone();
        let survivors = &self.population.members;
        let [_, _, children, mutants, new] = self.settings.counts();
        let mut offspring: Vec<Genome> = Vec::new();
        for place in 0..children + mutants {
            let mut breed = || {
                let mother = random.below(survivors.len());
                let mut genome = survivors[mother].genome.clone();
                if place < children {
                    let father = (mother + 1 + random.below(survivors.len() - 1)) % survivors.len();
                    return search_space.cross(&genome, &survivors[father].genome, crossover, random);
                }
                search_space.mutate(&mut genome, mutation, random);
                genome
            };
            let mut genome = breed();
            // Copies would soon fill the elite, and leave nothing to recombine.
            for _ in 0..RETRIES {
                let others = survivors.iter().map(|member| &member.genome).take(COMPARED);
                if others.chain(offspring.iter().rev().take(COMPARED)).all(|other| !other.is_copy_of(&genome)) {
                    break;
                }
                genome = breed();
            }
            offspring.push(genome);
        }
        offspring.extend((0..new).map(|_| search_space.random(random)));
        offspring
    }
}

impl Algorithm for RankingGa {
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
