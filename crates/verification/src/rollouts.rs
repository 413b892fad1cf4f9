//! Runs trials so that each one replays by itself, and so that a time limit can stop them midway.

use crate::limits::{Deadline, Limits};
use glassbot_controllers::Controller;
use glassbot_simulation::{Block, ControllerBatch, Outcome, Start, Starts, Trials, ValidationError, World};
use rayon::prelude::*;

/// The default seed of an evaluation.
pub const REPLAY_SEED: u64 = 1;
pub const BLOCK_LANES: usize = 128;
/// A block tests its deadline after this many steps.
const STEPS_PER_CLOCK_READ: u32 = 8;
/// Progress is reported after this many steps.
const STEPS_PER_ROUND: u32 = 1024;

/// One trial: a start and the seed of its noise. An evaluation of that start with that seed replays it.
#[derive(Clone, Copy)]
pub struct SeededStart {
    pub start: Start,
    pub seed: u64,
}

impl SeededStart {
    /// The series whose trial 0 this is.
    pub fn trials(self) -> Trials {
        Trials::fresh(self.seed, Starts::Given([self.start].into()))
    }
}

impl From<Start> for SeededStart {
    fn from(start: Start) -> Self {
        Self { start, seed: REPLAY_SEED }
    }
}

/// The outcomes of some rollouts, as far as there was time for them.
pub struct RolloutOutcomes {
    /// In the rollouts' order. One that was stopped midway has its outcome so far only if it had crashed.
    pub outcomes: Vec<Option<Outcome>>,
    /// Whether there was time for all of them.
    pub is_complete: bool,
}

struct RunningBlock<'w> {
    block: Block<'w>,
    /// The rollout in each lane.
    running: Vec<usize>,
    outcomes: Vec<Option<Outcome>>,
    steps_left: u32,
}

impl<'w> RunningBlock<'w> {
    fn new(
        world: &'w World,
        batch: &dyn ControllerBatch,
        rollouts: &[SeededStart],
        steps_left: u32,
    ) -> Result<Self, ValidationError> {
        let mut block = Block::new(world, rollouts.len(), batch.row(0).len());
        for (lane, rollout) in rollouts.iter().enumerate() {
            block.reset(lane, &rollout.trials(), 0)?;
            block.load(lane, batch, 0);
        }
        Ok(Self { block, running: (0..rollouts.len()).collect(), outcomes: vec![None; rollouts.len()], steps_left })
    }

    /// Takes one round of steps, or as many as there is time for.
    fn advance(&mut self, batch: &dyn ControllerBatch, deadline: Deadline) -> Result<(), ValidationError> {
        for step in 0..STEPS_PER_ROUND {
            if self.running.is_empty() || step % STEPS_PER_CLOCK_READ == 0 && deadline.has_passed() {
                break;
            }
            self.block.sense();
            self.block.decide(batch);
            self.block.act();
            self.steps_left -= 1;
            let ended = if self.steps_left == 0 { self.all_lanes() } else { self.block.ended().to_vec() };
            if !ended.is_empty() {
                // From the last lane down, so that closing one never moves another that has ended.
                for (&lane, outcome) in ended.iter().zip(self.block.outcomes(&ended)?.trials).rev() {
                    self.outcomes[self.running.swap_remove(lane)] = Some(outcome);
                    self.block.close_lane(lane, batch.row(0).len());
                }
            }
        }
        Ok(())
    }

    fn all_lanes(&self) -> Vec<usize> {
        (0..self.running.len()).collect()
    }

    fn into_outcomes(mut self) -> Vec<Option<Outcome>> {
        for (lane, &rollout) in self.running.iter().enumerate() {
            // A score need not be a number before its trial ends, so an error here is no fault of the task.
            let so_far = self.block.outcomes(&[lane]).ok().map(|outcomes| outcomes.trials[0]);
            self.outcomes[rollout] = so_far.filter(|outcome| outcome.crashed);
        }
        self.outcomes
    }
}

/// Runs each rollout to the end of its trial or for `most_steps`, which is at least 1, while there is time.
pub fn run(
    world: &World,
    controller: &Controller,
    rollouts: &[SeededStart],
    most_steps: u32,
    limits: &Limits,
) -> Result<RolloutOutcomes, ValidationError> {
    let batch = &*controller.batch();
    let deadline = limits.deadline();
    let blocks: Vec<_> =
        rollouts.par_chunks(BLOCK_LANES).map(|chunk| RunningBlock::new(world, batch, chunk, most_steps)).collect();
    let mut blocks = blocks.into_iter().collect::<Result<Vec<_>, _>>()?;
    let are_done = |blocks: &[RunningBlock]| blocks.iter().all(|block| block.running.is_empty());
    while !are_done(&blocks) && limits.has_time() {
        let results: Vec<_> = blocks.par_iter_mut().map(|block| block.advance(batch, deadline)).collect();
        results.into_iter().collect::<Result<(), _>>()?;
    }
    let is_complete = are_done(&blocks);
    Ok(RolloutOutcomes { outcomes: blocks.into_iter().flat_map(RunningBlock::into_outcomes).collect(), is_complete })
}

/// The starts of these trials of a series, or of the first of them if time runs out.
pub fn starts_of(
    world: &World,
    series: &Trials,
    trials: Vec<u64>,
    limits: &Limits,
) -> Result<Vec<Start>, ValidationError> {
    // Drawing a start takes long where little floor is free.
    let deadline = limits.deadline();
    let draw = |trial| (!deadline.has_passed()).then(|| world.start_of(series, trial));
    let starts: Vec<_> = trials.into_par_iter().map(draw).collect();
    starts.into_iter().map_while(|start| start).collect()
}
