//! One (mu + lambda) evolution: a few parents and their children, selected by racing on fresh trials.

use crate::evaluator::{Evaluator, TrialTotals};
use crate::racing::{Round, SizePenalty};
use crate::search_space::{Crossover, Genome, Mutation, SearchSpace, SpaceKind};
use crate::trainers::algorithm::GenerationScores;
use crate::trainers::selection::{Candidate, select};
use glassbot_simulation::{Random, ValidationError};
use serde::{Deserialize, Serialize};

/// A rung's budget is about this many times that of the rung below: the reduction factor, eta.
pub const GROWTH: u64 = 3;
const PARENTS: usize = 4;
const CHILDREN: usize = 44;
/// Where trials are few and fixed, scores are exact, and smaller generations make faster progress.
const CHILDREN_ON_FIXED_TRIALS: usize = 16;
/// The lowest rung's budget, in generations.
const FIRST_RUNG_BUDGET: u64 = 40;
/// Evolutions draw their trials below this number, and are compared on those from it on.
const COMPARISON_TRIALS: u64 = 1 << 62;

/// The number of trials in a race's first round, on a rung.
pub fn first_trials(rung_index: usize) -> u64 {
    4 << rung_index
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Evolution {
    /// Best first, with their records if the trials are fixed.
    parents: Vec<(Genome, TrialTotals)>,
    random: Random,
    /// Generations on the current rung.
    generations: u64,
    /// Of the last generation.
    #[serde(rename = "standing")]
    pub scores: Option<GenerationScores>,
}

impl Evolution {
    pub fn new(ancestor: Option<Genome>, seed: u64) -> Self {
        let parents = ancestor.into_iter().map(|genome| (genome, TrialTotals::default())).collect();
        Self { parents, random: Random::new(seed, 0), generations: 0, scores: None }
    }

    pub fn best_parents(&self) -> impl Iterator<Item = &Genome> {
        self.parents.iter().map(|(genome, _)| genome)
    }

    fn rounds(rung_index: usize) -> [Round; 3] {
        let first = first_trials(rung_index);
        [
            Round { trials: first, kept: 12 },
            Round { trials: 3 * first, kept: 3 },
            Round { trials: 8 * first, kept: PARENTS },
        ]
    }

    /// All the task's trials, if they are few enough to run in each race.
    fn fixed_trials(evaluator: &Evaluator) -> Option<u64> {
        evaluator.every_trial(Self::rounds(0).iter().map(|round| round.trials).sum()).map(|range| range.end)
    }

    pub fn generation(
        &mut self,
        rung_index: usize,
        search_space: &SearchSpace,
        penalty: SizePenalty,
        evaluator: &mut Evaluator,
    ) -> Result<(), ValidationError> {
        let (rounds, children, first_trial) = match Self::fixed_trials(evaluator) {
            Some(all) => {
                // Fixed trials repeat, so each generation can screen its children on the next few.
                let first = all.div_ceil(4);
                let rounds = vec![Round { trials: first, kept: 2 }, Round { trials: all - first, kept: PARENTS }];
                (rounds, CHILDREN_ON_FIXED_TRIALS, self.generations * first)
            }
            None => {
                for (_, record) in &mut self.parents {
                    *record = TrialTotals::default();
                }
                (Self::rounds(rung_index).into(), CHILDREN, self.random.bits() % (COMPARISON_TRIALS / 2))
            }
        };
        // Children come first, so that one as good as its parent replaces it and the search can drift.
        let mut candidates: Vec<Candidate<Genome>> = (0..children)
            .map(|_| self.child(rung_index, search_space))
            .map(|genome| Candidate::new(search_space.express(&genome), genome))
            .collect();
        candidates.extend(self.parents.drain(..).map(|(genome, record)| Candidate {
            record,
            is_parent: true,
            ..Candidate::new(search_space.express(&genome), genome)
        }));
        let (winners, mean) = select(candidates, &rounds, first_trial, penalty, evaluator)?;
        self.scores = Some(GenerationScores { leader: winners[0].record, mean });
        self.parents = winners.into_iter().map(|winner| (winner.genome, winner.record)).collect();
        self.generations += 1;
        Ok(())
    }

    fn child(&mut self, rung_index: usize, search_space: &SearchSpace) -> Genome {
        let Self { parents, random, .. } = self;
        if parents.is_empty() {
            if let SpaceKind::Machine(machines) = &search_space.kind
                && let Some(machine) = machines.random_reflexes(random).filter(|_| random.chance(0.8))
            {
                return Genome::Machine(machine);
            }
            let SpaceKind::Net(net) = &search_space.kind else { return search_space.random(random) };
            // Readings mostly stay near "nothing sensed", so narrow units there are often what is needed.
            return Genome::Reals(net.random_zoomed(random.between(0.15, 1.0), random));
        }
        // A tournament of two.
        let (mother, _) = &parents[random.below(parents.len()).min(random.below(parents.len()))];
        if rung_index > 0 && random.chance(0.1) {
            let (father, _) = random.pick(parents);
            return search_space.cross(mother, father, Crossover::PerNeuron, random);
        }
        // No one mutation size suits every task and stage, so each child draws its own from a log-uniform range.
        // That range reaches down to smaller sizes on higher rungs.
        let fineness = f64::from(1 << (2 * rung_index.min(2)));
        let mut spread = |low: f64, high: f64| random.between_by_ratio(low, high);
        let chance = if matches!(search_space.kind, SpaceKind::Net(_)) {
            spread(0.3 / fineness.sqrt(), 1.0)
        } else {
            spread(0.005, 0.03)
        };
        let mutation = Mutation { chance, size: spread(0.4 / fineness, 1.2) };
        let mut child = mother.clone();
        match (&search_space.kind, &mut child) {
            (SpaceKind::Net(net), Genome::Reals(parameters)) => net.mutate_in_proportion(parameters, mutation, random),
            _ => search_space.mutate(&mut child, mutation, random),
        }
        child
    }

    /// If the rung's budget is used up, resets the count and gives the best parent's fitness on the rung's held-out
    /// trials.
    pub fn finish_rung(
        &mut self,
        rung_index: usize,
        search_space: &SearchSpace,
        penalty: SizePenalty,
        evaluator: &mut Evaluator,
    ) -> Result<Option<f64>, ValidationError> {
        let is_fixed = Self::fixed_trials(evaluator).is_some();
        // Trials double from rung to rung. The rest of the growth goes to generations.
        let rung_budget =
            FIRST_RUNG_BUDGET * GROWTH.pow(rung_index as u32) / if is_fixed { 1 } else { 1 << rung_index };
        if self.generations < rung_budget {
            return Ok(None);
        }
        self.generations = 0;
        let (ref genome, mut record) = self.parents[0];
        let leader = [search_space.express(genome)];
        if !is_fixed {
            record = evaluator.run(&leader, COMPARISON_TRIALS..COMPARISON_TRIALS + 100 * first_trials(rung_index))?[0];
            self.scores = self.scores.map(|scores| GenerationScores { leader: record, ..scores });
        }
        Ok(Some(penalty.fitness(&leader[0], record.mean())))
    }
}
