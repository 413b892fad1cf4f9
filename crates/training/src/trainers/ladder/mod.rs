//! The default trainer: many short evolutions, of which the best climb to longer and more careful ones.
//!
//! The lowest rung keeps starting new lineages from nothing, which is the guard against dead ends.
//! A lineage that has served its term is scored on trials set apart for that, and waits. Each higher
//! rung takes the best that waits below it, and gives it a longer term with more trials. Every rung
//! gets the same share of the steps, and a new one opens whenever the top one has had a few terms.
//! So nothing depends on knowing the budget, and a run can stop at any time.

mod lineage;

use super::Standing;
use super::race::{Rating, pick_champion};
use crate::budget::Tally;
use crate::evaluator::{Evaluator, TrialTotals};
use crate::genome::{Kind, SearchSpace};
use glassbot_controllers::Controller;
use glassbot_simulation::Random;
use glassbot_simulation::validation::{ValidationError, within};
use lineage::Lineage;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// A rung's terms cost about this many times those of the rung below.
const GROWTH: u64 = 3;
const MAX_RUNGS: usize = 8;
/// How many lineages may wait above each rung.
const WAITING: usize = 4;
/// A rung's turn is a small share of what the run has spent, so that budgets are met closely.
const TURNS: u64 = 600;
const LONGEST_TURN: u64 = 30_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Settings {
    /// What one rule of a machine costs, as a share of what training has gained over random controllers.
    pub rule_cost: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { rule_cost: 0.001 }
    }
}

impl Settings {
    pub(super) fn check(&self) -> Result<(), ValidationError> {
        within("rule_cost", self.rule_cost, 0.0..=1.0)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Ladder {
    settings: Settings,
    rungs: Vec<Rung>,
    /// The mean score of the first, random candidates, and the best that a lineage has had since.
    scores: Option<[f64; 2]>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Rung {
    running: Option<Lineage>,
    /// Lineages that have served a term here, best first, with their ratings.
    waiting: Vec<(f64, Lineage)>,
    terms: u64,
    /// Steps that it may still spend. Overspending in one turn is made up in the next ones.
    credit: i64,
}

impl Ladder {
    pub fn new(settings: Settings) -> Self {
        Self { settings, rungs: vec![Rung::default()], scores: None }
    }

    fn rating(&self) -> Rating {
        Rating { rule_cost: self.scores.map_or(0.0, |[random, best]| self.settings.rule_cost * (best - random)) }
    }

    /// Gives each rung a turn. They work side by side, and do not see each other until it is over.
    pub fn generation(
        &mut self,
        search_space: &SearchSpace,
        random: &mut Random,
        evaluator: &mut Evaluator,
    ) -> Result<Standing, ValidationError> {
        self.fill_rungs(search_space, random);
        let (rating, turn) = (self.rating(), (evaluator.tally.spent.steps / TURNS).clamp(1, LONGEST_TURN));
        let (world, trials, is_alone) = (evaluator.world, &evaluator.trials, self.rungs.len() == 1);
        let take_turn = |(height, rung): (usize, &mut Rung)| {
            let mut tally = Tally::default();
            rung.credit = if is_alone { 0 } else { rung.credit } + turn as i64;
            rung.take_turn(
                height,
                search_space,
                rating,
                &mut Evaluator { world, trials: trials.clone(), tally: &mut tally },
            )
            .map(|()| tally)
        };
        let tallies: Vec<Result<Tally, ValidationError>> =
            self.rungs.par_iter_mut().enumerate().map(take_turn).collect();
        tallies.into_iter().try_for_each(|tally| tally.map(|tally| evaluator.tally.add(&tally)))?;

        let leaders = self
            .rungs
            .iter()
            .rev()
            .flat_map(|rung| rung.waiting.first().map(|waiting| &waiting.1).into_iter().chain(&rung.running));
        let standings: Vec<Standing> = leaders.filter_map(|lineage| lineage.standing).collect();
        let standing = standings[0];
        let [random, best] = self.scores.unwrap_or([standing.mean; 2]);
        self.scores = Some([random, best.max(standing.leader.mean())]);
        Ok(standing)
    }

    fn fill_rungs(&mut self, search_space: &SearchSpace, random: &mut Random) {
        if self.rungs.len() < MAX_RUNGS && self.rungs[self.rungs.len() - 1].terms >= GROWTH {
            self.rungs.push(Rung::default());
        }
        for height in 0..self.rungs.len() {
            if self.rungs[height].running.is_some() {
                continue;
            }
            self.rungs[height].running = match height.checked_sub(1) {
                // Every second new lineage begins from the saved controller, if there is one.
                None => Some(Lineage::new(
                    search_space.ancestor.clone().filter(|_| self.rungs[0].terms.is_multiple_of(2)),
                    random.bits(),
                )),
                Some(below) if self.rungs[below].waiting.is_empty() => None,
                Some(below) => Some(self.rungs[below].waiting.remove(0).1),
            };
        }
    }

    /// Races the leaders of the top rungs on trials that chose none of them.
    pub fn champion(
        &self,
        search_space: &SearchSpace,
        evaluator: &mut Evaluator,
    ) -> Result<(Controller, TrialTotals), ValidationError> {
        let mut finalists = Vec::new();
        for rung in self.rungs.iter().rev().take(3) {
            finalists.extend(rung.running.iter().flat_map(|lineage| lineage.leaders().take(4)));
            finalists.extend(rung.waiting.iter().take(2).flat_map(|waiting| waiting.1.leaders().take(2)));
        }
        let finalists =
            finalists.into_iter().chain(&search_space.ancestor).map(|genome| search_space.express(genome)).collect();
        let (trials, rating) = (4 * lineage::first_trials(self.rungs.len()), self.rating());
        let mut champion = pick_champion(finalists, trials, rating, evaluator)?;
        // Evolution leaves parts that do nothing. Take them out, one at a time, while that pays.
        while let (Kind::Machine(machines), Controller::Machine(machine)) = (&search_space.kind, &champion.0) {
            let smaller: Vec<Controller> = machines.reductions(machine).into_iter().map(Controller::Machine).collect();
            match (!smaller.is_empty()).then(|| pick_champion(smaller, trials, rating, evaluator)).transpose()? {
                Some(best) if rating.of(&best.0, best.1) > rating.of(&champion.0, champion.1) => champion = best,
                _ => break,
            }
        }
        Ok(champion)
    }
}

impl Rung {
    fn take_turn(
        &mut self,
        height: usize,
        search_space: &SearchSpace,
        rating: Rating,
        evaluator: &mut Evaluator,
    ) -> Result<(), ValidationError> {
        while let Some(lineage) = self.running.as_mut().filter(|_| (evaluator.tally.spent.steps as i64) < self.credit) {
            lineage.generation(height, search_space, rating, evaluator)?;
            if let Some(rated) = lineage.end_of_term(height, search_space, rating, evaluator)? {
                self.waiting.extend(self.running.take().map(|lineage| (rated, lineage)));
                self.waiting.sort_by(|a, b| b.0.total_cmp(&a.0));
                self.waiting.truncate(WAITING);
                self.terms += 1;
            }
        }
        self.credit = (self.credit - evaluator.tally.spent.steps as i64).min(0);
        Ok(())
    }
}
