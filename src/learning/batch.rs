//! Scores many nets at once, for an optimiser that lives outside glassbot.

use glassbot_controllers::net::{Architecture, NetBatch};
use glassbot_simulation::task::MAX_TRIALS;
use glassbot_simulation::validation::{ValidationError, require, within};
use glassbot_simulation::{Outcome, Rollout, Trials, World, run};
use rayon::prelude::*;

/// About this many trials are run at a time, so that memory stays flat and a stop is noticed soon.
const ROUND: u64 = 4096;
/// A batch holds at most about this many parameters.
const BATCH_PARAMETERS: usize = 1 << 20;

/// What is measured in every task. The task's named parts follow these.
const MEASURES: [&str; 9] = ["score", "x", "y", "heading_x", "heading_y", "steps", "success", "crashed", "zones"];

fn measures(outcome: &Outcome) -> [f64; MEASURES.len()] {
    let Outcome { score, position: [x, y], heading: [cos, sin], steps, success, crashed, zones, .. } = *outcome;
    let [score, x, y, cos, sin] = [score, x, y, cos, sin].map(f64::from);
    [score, x, y, cos, sin, steps.into(), success.into(), crashed.into(), zones.into()]
}

/// Every net runs the same trials: `count` of them, from number `first`.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    pub world: &'a World,
    pub design: &'a Architecture,
    pub trials: &'a Trials,
    pub first: u64,
    pub count: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Scores {
    /// `score` comes first.
    pub names: Vec<String>,
    /// For each net in turn, the mean over its trials of each of `names`.
    pub means: Vec<f64>,
    /// Robot-steps really simulated.
    pub steps: u64,
}

impl Batch<'_> {
    /// `parameters` holds one net after another. `go_on` may stop the work with an error.
    pub fn score<E: From<ValidationError> + Send>(
        &self,
        parameters: &[f32],
        go_on: impl Fn() -> Result<(), E> + Sync,
    ) -> Result<Scores, E> {
        within("trials", self.count, 1..=MAX_TRIALS)?;
        within("first_trial", self.first, 0..=u64::MAX - MAX_TRIALS)?;
        let width = self.design.parameter_count();
        require(parameters.len().is_multiple_of(width), "parameters", format_args!("each net has {width}"))?;
        let names: Vec<String> = MEASURES.into_iter().chain(self.world.part_names()).map(String::from).collect();

        let nets = parameters.len() / width;
        let mut means = vec![0.0; nets * names.len()];
        let batch_size = nets
            .div_ceil(rayon::current_num_threads())
            .min((ROUND / self.count) as usize)
            .min(BATCH_PARAMETERS / width);
        let batch_size = batch_size.max(1);
        let batches = parameters.par_chunks(batch_size * width).zip(means.par_chunks_mut(batch_size * names.len()));
        let steps: Vec<Result<u64, E>> = batches
            .enumerate()
            .map(|(index, (parameters, means))| {
                check(parameters, width, index * batch_size)?;
                self.score_batch(&NetBatch::new(self.design, parameters.chunks(width)), means, &go_on)
            })
            .collect();
        Ok(Scores { names, means, steps: steps.into_iter().sum::<Result<_, E>>()? })
    }

    /// Fills in a batch's means, and gives the steps that it took.
    fn score_batch<E: From<ValidationError>>(
        &self,
        batch: &NetBatch,
        means: &mut [f64],
        go_on: impl Fn() -> Result<(), E>,
    ) -> Result<u64, E> {
        let (rollout, end) = (Rollout { world: self.world, batch, trials: self.trials }, self.first + self.count);
        let (row_length, mut steps) = (MEASURES.len() + self.world.part_names().count(), 0);
        let round = ROUND * rayon::current_num_threads() as u64;
        for first in (self.first..end).step_by(round as usize) {
            go_on()?;
            let count = round.min(end - first);
            let outcomes = run(rollout, first..first + count)?;
            steps += outcomes.steps();
            for (job, outcome) in outcomes.trials.iter().enumerate() {
                let (fixed, parts) = means[job / count as usize * row_length..].split_at_mut(MEASURES.len());
                fixed.iter_mut().zip(measures(outcome)).for_each(|(total, value)| *total += value);
                parts.iter_mut().zip(outcomes.parts_of(job)).for_each(|(total, &part)| *total += f64::from(part));
            }
        }
        means.iter_mut().for_each(|total| *total /= self.count as f64);
        Ok(steps)
    }
}

/// A net that holds NaN would stand still, and its optimiser would never learn that it has diverged.
fn check(parameters: &[f32], width: usize, first_net: usize) -> Result<(), ValidationError> {
    let limit = Architecture::LARGEST_PARAMETER;
    // With no early exit, this loop runs on vectors.
    if parameters.iter().fold(true, |all, value| all & (value.abs() <= limit)) {
        return Ok(());
    }
    parameters.iter().enumerate().try_for_each(|(place, &value)| {
        within(format_args!("parameters[{}, {}]", first_net + place / width, place % width), value, -limit..=limit)
    })
}
