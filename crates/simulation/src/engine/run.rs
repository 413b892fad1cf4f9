//! Runs many trials: keeps each block's lanes busy, and shares the blocks among threads.

use super::block::{Block, ControllerBatch, start_lane};
use super::outcome::{OutcomeCollector, Outcomes, Summary};
use super::trials::Trials;
use super::world::World;
use crate::lanes::LANES;
use crate::validation::ValidationError;
use rayon::prelude::*;
use std::ops::Range;

/// Enough packs to hide the latency of one pack's step, and few enough for the L1 cache.
const BLOCK_LANES: usize = 8 * LANES;
/// A thread takes no more trials than this at once, nor fewer than a pack.
const LARGEST_SHARE: usize = 8192;
/// `summarise` holds this many outcomes for each thread at a time.
const ROUND: u64 = 4 * LARGEST_SHARE as u64;

/// Every member of a batch runs each trial of a range. Job `j` is the `j`th pair, member by member.
#[derive(Clone, Copy)]
pub struct Rollout<'a> {
    /// The compiled task.
    pub world: &'a World,
    /// The controllers.
    pub batch: &'a dyn ControllerBatch,
    /// The series from which trials are taken.
    pub trials: &'a Trials,
}

/// The outcomes of each member in turn, on each trial of `range`.
pub fn run(rollout: Rollout, range: Range<u64>) -> Result<Outcomes, ValidationError> {
    let jobs = rollout.batch.size() * (range.end - range.start) as usize;
    let threads = rayon::current_num_threads();
    let shares = (jobs.div_ceil(LARGEST_SHARE * threads) * threads).min(jobs.div_ceil(LANES));
    if shares <= 1 || rollout.batch.wanted_lanes().is_some() {
        return rollout.run_share(&range, 0..jobs, None);
    }
    let share = |index: usize| rollout.run_share(&range, jobs * index / shares..jobs * (index + 1) / shares, None);
    let results: Vec<Result<Outcomes, ValidationError>> = (0..shares).into_par_iter().map(share).collect();
    let mut outcomes = Outcomes::default();
    for share in results {
        outcomes.append(share?);
    }
    Ok(outcomes)
}

/// Sums up `count` trials of a batch of one, in constant memory, showing `each` batch of outcomes.
///
/// If nothing is random, each different trial runs once however many were asked for.
pub fn summarise<E: From<ValidationError>>(
    rollout: Rollout,
    count: u64,
    mut each: impl FnMut(&Outcomes) -> Result<(), E>,
) -> Result<Summary, E> {
    let distinct = rollout.distinct_trials();
    let count = distinct.map_or(count, |distinct| distinct.min(count));
    let parts = rollout.world.part_names().map(|name| (name.to_string(), 0.0)).collect();
    let mut summary = Summary { is_sample: distinct.is_none(), parts, ..Summary::default() };
    while summary.trials < count {
        let outcomes =
            run(rollout, summary.trials..count.min(summary.trials + ROUND * rayon::current_num_threads() as u64))?;
        summary.add(&outcomes);
        each(&outcomes)?;
    }
    Ok(summary.into_means())
}

/// Sees a block after each decision, with each lane's job.
pub(super) type Watch<'a> = &'a mut dyn FnMut(&mut Block, &[usize]);

impl Rollout<'_> {
    /// How many different trials there are, if neither they nor the batch are random.
    pub fn distinct_trials(&self) -> Option<u64> {
        self.world.distinct_trials(self.trials).filter(|_| !self.batch.is_random())
    }

    /// Runs some jobs in one block. Unless it is watched, it skips the sensors that no controller reads.
    pub(super) fn run_share(
        &self,
        range: &Range<u64>,
        jobs: Range<usize>,
        mut watch: Option<Watch>,
    ) -> Result<Outcomes, ValidationError> {
        let Self { world, batch, trials } = *self;
        if jobs.is_empty() {
            return Ok(Outcomes::default());
        }
        let trial_count = (range.end - range.start) as usize;
        let width = world.width();
        let row_length = batch.row(0).len();

        // Members share trials, so each trial's initial state is drawn once.
        let mut rows = vec![0.0; trial_count.min(jobs.len()) * width];
        for (job, row) in jobs.clone().zip(rows.chunks_exact_mut(width)) {
            world.begin(trials, range.start + (job % trial_count) as u64, row)?;
        }
        let members = (jobs.start / trial_count..).flat_map(|member| std::iter::repeat_n(member, trial_count));
        let members = members.skip(jobs.start % trial_count);
        let mut waiting = jobs.clone().zip(rows.chunks_exact(width).cycle().zip(members));
        let is_watched = watch.is_some();
        let start = |block: &mut Block, lane: usize, (job, (row, member)): (usize, (&[f32], usize))| {
            start_lane(world, &mut block.columns, lane, row);
            block.load(lane, batch, member);
            if !is_watched {
                block.demand.set(lane, batch.inputs_read(member));
            }
            job
        };

        let mut block = Block::new(world, jobs.len().min(batch.wanted_lanes().unwrap_or(BLOCK_LANES)), row_length);
        let firsts = (0..block.lanes()).zip(waiting.by_ref());
        let mut running: Vec<usize> = firsts.map(|(lane, job)| start(&mut block, lane, job)).collect();
        let mut finished = OutcomeCollector::new(world, jobs.len());
        while !running.is_empty() {
            block.step_with(|block| {
                block.decide(batch);
                if let Some(watch) = &mut watch {
                    watch(block, &running);
                }
            });
            // From the last lane down, so that closing one never moves another that has ended.
            while let Some(lane) = block.ended.pop() {
                finished.add(&block.columns, lane, running[lane] - jobs.start)?;
                if let Some(job) = waiting.next() {
                    running[lane] = start(&mut block, lane, job);
                } else {
                    running.swap_remove(lane);
                    block.close_lane(lane, row_length);
                }
            }
        }
        finished.into_outcomes()
    }
}
