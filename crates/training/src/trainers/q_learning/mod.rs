//! Tabular Q-learning (the maze paper's section 2), through the step interface.
//!
//! One run is sequential, so it fills one lane. Several runs share a block, and do not affect each other.

mod tables;

use super::algorithm::{Algorithm, GenerationScores, RunContext};
use crate::budget::{Budget, Cost, Tally};
use crate::evaluator::{Evaluator, TrialTotals};
use crate::search_space::SearchSpace;
use glassbot_controllers::{Controller, QTable};
use glassbot_simulation::random::derive_seed;
use glassbot_simulation::validation::{ValidationError, within};
use glassbot_simulation::{Block, World};
use serde::{Deserialize, Serialize};
use tables::LaneTables;

/// One run fills one lane, so this many fill a pack.
pub(super) const RUNS_SIDE_BY_SIDE: usize = 16;

/// The settings of Q-learning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Settings {
    /// At 1, the paper's rule, a new estimate replaces the old one.
    pub learning_rate: f64,
    /// The discount factor, gamma.
    pub discount: f64,
    /// The first and last inverse temperature of action selection. It rises linearly between them.
    pub ln_k: [f64; 2],
    /// The episodes that the rise takes. By default it takes the budget's evaluations or steps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rise_episodes: Option<u64>,
    /// Episodes in a generation, which is one row of the history.
    pub episodes: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { learning_rate: 1.0, discount: 0.3, ln_k: [0.4, 10.0], rise_episodes: None, episodes: 100 }
    }
}

impl Settings {
    const DEFAULT_RISE: u64 = 10_000;

    pub(super) fn check(&self) -> Result<(), ValidationError> {
        within("learning_rate", self.learning_rate, 1e-6..=1.0)?;
        within("discount", self.discount, 0.0..=0.9999)?;
        self.ln_k.iter().try_for_each(|&ln_k| within("ln_k", ln_k, 1e-5..=1e5))?;
        within("rise_episodes", self.rise_episodes.unwrap_or(1), 1..=u64::MAX)?;
        within("episodes", self.episodes, 1..=100_000)
    }

    fn ln_k_after(&self, spent: Cost, budget: &Budget) -> f32 {
        let of_episodes = |rise: u64| spent.evaluations as f64 / rise as f64;
        let share = self
            .rise_episodes
            .map(of_episodes)
            .or(budget.share_of_work(spent))
            .unwrap_or(of_episodes(Self::DEFAULT_RISE));
        (self.ln_k[0] + (self.ln_k[1] - self.ln_k[0]) * share.min(1.0)) as f32
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Learner {
    settings: Settings,
    pub table: QTable,
    /// The last generation's episodes.
    pub recent: TrialTotals,
    /// What this table has cost, which sets its k and draws its starts.
    spent: Cost,
}

impl Learner {
    pub fn new(settings: Settings, table: QTable) -> Self {
        Self { settings, table, recent: TrialTotals::default(), spent: Cost::default() }
    }
}

impl Algorithm for Learner {
    fn advance(
        runs: Vec<(&mut Self, RunContext)>,
        _: &SearchSpace,
        budget: &Budget,
    ) -> Result<Vec<GenerationScores>, ValidationError> {
        let Some((_, first)) = runs.first() else { return Ok(Vec::new()) };
        let world = first.evaluator.world;
        learn_side_by_side(world, budget, runs.into_iter().map(|(learner, run)| (learner, run.evaluator)).collect())
    }

    fn champion(&self, _: &SearchSpace, _: &mut Evaluator) -> Result<(Controller, TrialTotals), ValidationError> {
        Ok((Controller::QTable(self.table.clone()), self.recent))
    }
}

/// A learner that has episodes left in this generation, and so has a lane.
struct ActiveLearner<'a, 'j> {
    learner: &'a mut Learner,
    evaluator: Evaluator<'j>,
    /// Its index among the learners that were given.
    place: usize,
}

impl ActiveLearner<'_, '_> {
    fn begin_episode(
        &mut self,
        block: &mut Block,
        tables: &mut LaneTables,
        lane: usize,
        budget: &Budget,
    ) -> Result<(), ValidationError> {
        let Learner { settings, table, spent, .. } = &mut *self.learner;
        table.ln_k = settings.ln_k_after(*spent, budget);
        tables.begin_episode(lane, table.ln_k);
        // A scrambled trial number takes the listed starts in random order.
        block.reset(lane, &self.evaluator.trials, derive_seed(self.evaluator.trials.seed, spent.evaluations))
    }
}

/// One generation of episodes for each learner. Their tables all have the same inputs and speeds.
pub(crate) fn learn_side_by_side(
    world: &World,
    budget: &Budget,
    learners: Vec<(&mut Learner, Evaluator)>,
) -> Result<Vec<GenerationScores>, ValidationError> {
    let Some((first, _)) = learners.first() else { return Ok(Vec::new()) };
    let mut block = Block::new(world, learners.len(), 0);
    let mut tables = LaneTables::like(&first.table);
    let mut active = Vec::new();
    for (place, (learner, evaluator)) in learners.into_iter().enumerate() {
        learner.recent = TrialTotals::default();
        tables.add_lane(world, &learner.table, learner.settings.learning_rate as f32, learner.settings.discount as f32);
        active.push(ActiveLearner { learner, evaluator, place });
        active[place].begin_episode(&mut block, &mut tables, place, budget)?;
    }
    let mut records = vec![TrialTotals::default(); active.len()];
    let mut rewards = vec![0.0; active.len()];
    while !active.is_empty() {
        block.sense();
        tables.learn_and_choose(&mut block, &rewards);
        block.act();
        block.rewards(&mut rewards)?;
        if block.ended().is_empty() {
            continue;
        }

        let ended = block.ended().to_vec();
        for (&lane, outcome) in ended.iter().zip(block.outcomes(&ended)?.trials).rev() {
            let current = &mut active[lane];
            // A time limit is a truncation and not a terminal state, unless the final score is the only reward.
            if !block.timed_out(lane) || world.task.score.reward.is_none() {
                tables.learn_from_ending(world, lane, rewards[lane]);
            }
            let learner = &mut *current.learner;
            let steps = u64::from(outcome.steps);
            learner.recent.add(TrialTotals::of(&[outcome]));
            learner.spent = Cost { evaluations: learner.spent.evaluations + 1, steps: learner.spent.steps + steps };
            let spent = Cost { evaluations: 1, steps };
            current.evaluator.tally.add(&Tally {
                spent,
                first_success: outcome.success.then_some(spent),
                ..Tally::default()
            });
            if learner.recent.trials < learner.settings.episodes
                && budget.share_of_work(current.evaluator.tally.spent).is_none_or(|share| share < 1.0)
            {
                current.begin_episode(&mut block, &mut tables, lane, budget)?;
                continue;
            }
            let ActiveLearner { learner, place, .. } = active.swap_remove(lane);
            rewards.swap_remove(lane);
            block.close_lane(lane, 0);
            tables.close_lane(lane, &mut learner.table);
            records[place] = learner.recent;
        }
    }
    Ok(records.into_iter().map(|leader| GenerationScores { leader, mean: leader.mean() }).collect())
}
