//! One small evolution: a few parents, and children that race them on fresh trials.

use super::super::Standing;
use super::super::race::{Entrant, Rating, Round, race};
use super::GROWTH;
use crate::evaluator::{Evaluator, TrialTotals};
use crate::genome::{Crossover, Genome, Kind, Mutation, SearchSpace};
use glassbot_simulation::{Random, ValidationError};
use serde::{Deserialize, Serialize};

const PARENTS: usize = 4;
const CHILDREN: usize = 44;
/// Where trials are few and fixed, scores are exact, and small generations follow them sooner.
const CHILDREN_ON_FIXED_TRIALS: usize = 16;
const FIRST_TERM: u64 = 40;
/// Lineages draw their trials below this number, and are compared on those from it on.
const COMPARISON_TRIALS: u64 = 1 << 62;

/// The trials that every child gets, on a rung.
pub fn first_trials(height: usize) -> u64 {
    4 << height
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lineage {
    /// Best first, with their records if the trials are fixed.
    parents: Vec<(Genome, TrialTotals)>,
    random: Random,
    /// Of this term.
    generations: u64,
    pub standing: Option<Standing>,
}

impl Lineage {
    pub fn new(ancestor: Option<Genome>, seed: u64) -> Self {
        let parents = ancestor.into_iter().map(|genome| (genome, TrialTotals::default())).collect();
        Self { parents, random: Random::new(seed, 0), generations: 0, standing: None }
    }

    pub fn leaders(&self) -> impl Iterator<Item = &Genome> {
        self.parents.iter().map(|parent| &parent.0)
    }

    fn rounds(height: usize) -> [Round; 3] {
        let first = first_trials(height);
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
        height: usize,
        search_space: &SearchSpace,
        rating: Rating,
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
                self.parents.iter_mut().for_each(|parent| parent.1 = TrialTotals::default());
                (Self::rounds(height).into(), CHILDREN, self.random.bits() % (COMPARISON_TRIALS / 2))
            }
        };
        // Children come first, so that one as good as its parent replaces it and the search can drift.
        let mut field: Vec<Entrant<Genome>> = (0..children)
            .map(|_| self.child(height, search_space))
            .map(|genome| Entrant::new(search_space.express(&genome), genome))
            .collect();
        field.extend(self.parents.drain(..).map(|(genome, record)| Entrant {
            record,
            is_seeded: true,
            ..Entrant::new(search_space.express(&genome), genome)
        }));
        let (winners, mean) = race(field, &rounds, first_trial, rating, evaluator)?;
        self.standing = Some(Standing { leader: winners[0].record, mean });
        self.parents = winners.into_iter().map(|winner| (winner.tag, winner.record)).collect();
        self.generations += 1;
        Ok(())
    }

    fn child(&mut self, height: usize, search_space: &SearchSpace) -> Genome {
        let Self { parents, random, .. } = self;
        if parents.is_empty() {
            let Kind::Net(net) = &search_space.kind else { return search_space.random(random) };
            // Readings mostly stay near "nothing sensed", so narrow units there are often what is needed.
            return Genome::Reals(net.random_zoomed(random.between(0.15, 1.0), random));
        }
        let mother = &parents[random.below(parents.len()).min(random.below(parents.len()))].0;
        if height > 0 && random.chance(0.1) {
            return search_space.cross(mother, &random.pick(parents).0, Crossover::PerNeuron, random);
        }
        // No one size of step suits every task and stage, so each child draws its own.
        // The lowest rung only explores. Higher ones also take ever finer steps.
        let fineness = f64::from(1 << (2 * height.min(2)));
        let mut spread = |low: f64, high: f64| random.between_by_ratio(low, high);
        let chance = if matches!(search_space.kind, Kind::Net(_)) {
            spread(0.3 / fineness.sqrt(), 1.0)
        } else {
            spread(0.005, 0.03)
        };
        let (mutation, mut child) = (Mutation { chance, size: spread(0.4 / fineness, 1.2) }, mother.clone());
        match (&search_space.kind, &mut child) {
            (Kind::Net(net), Genome::Reals(parameters)) => net.mutate_in_proportion(parameters, mutation, random),
            _ => search_space.mutate(&mut child, mutation, random),
        }
        child
    }

    /// Once the term is over, the leader's rating on trials that every lineage of the rung is given.
    pub fn end_of_term(
        &mut self,
        height: usize,
        search_space: &SearchSpace,
        rating: Rating,
        evaluator: &mut Evaluator,
    ) -> Result<Option<f64>, ValidationError> {
        let is_fixed = Self::fixed_trials(evaluator).is_some();
        // Trials double from rung to rung. The rest of the growth goes to generations.
        let term = FIRST_TERM * GROWTH.pow(height as u32) / if is_fixed { 1 } else { 1 << height };
        if self.generations < term {
            return Ok(None);
        }
        self.generations = 0;
        let (leader, mut record) = ([search_space.express(&self.parents[0].0)], self.parents[0].1);
        if !is_fixed {
            record = evaluator.run(&leader, COMPARISON_TRIALS..COMPARISON_TRIALS + 100 * first_trials(height))?[0];
            self.standing = self.standing.map(|standing| Standing { leader: record, ..standing });
        }
        Ok(Some(rating.of(&leader[0], record)))
    }
}
