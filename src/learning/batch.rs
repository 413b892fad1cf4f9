//! Scores many nets at once, for an optimiser that lives outside glassbot.

use super::choose_trials;
use crate::{CompiledTask, Error, LoadedController, Progress, Result, Stage, Status};
use glassbot_controllers::net::{Architecture, NetBatch};
use glassbot_controllers::{Controller, Net};
use glassbot_simulation::task::MAX_TRIALS;
use glassbot_simulation::validation::{ValidationError, within};
use glassbot_simulation::{Outcome, Rollout, Trials, World, run};
use rayon::prelude::*;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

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

/// The options of [`CompiledTask::score_nets`]. Every net runs the same trials.
#[derive(Clone, Copy, Debug)]
pub struct BatchRequest {
    /// Chooses the series of trials.
    pub seed: u64,
    /// How many trials each net runs.
    pub trials: u64,
    /// The number of the first of them in the series.
    pub first_trial: u64,
    /// Run the task's test in the test's arenas, not its training trials in the training arenas.
    pub test: bool,
}

impl Default for BatchRequest {
    fn default() -> Self {
        Self { seed: 1, trials: 1, first_trial: 0, test: false }
    }
}

/// The result of [`CompiledTask::score_nets`].
#[derive(Clone, Debug, PartialEq)]
pub struct NetScores {
    /// What was measured. `score` comes first, and the task's named parts last.
    pub names: Vec<String>,
    /// For each net in turn, the mean over its trials of each of `names`.
    pub means: Vec<f64>,
    /// Robot-steps really simulated.
    pub steps: u64,
}

impl CompiledTask {
    /// How many parameters the net of the task's `[controller]` has.
    pub fn parameter_count(&self) -> Result<usize> {
        Ok(self.architecture()?.parameter_count())
    }

    /// The net of the task's `[controller]`, with these parameters.
    pub fn net(&self, parameters: Vec<f32>) -> Result<LoadedController> {
        let architecture = self.architecture()?;
        check_row_length(&architecture, parameters.len())?;
        check_values(&parameters, |place| format!("parameters[{place}]"))?;
        let net = Net { design: architecture.into(), parameters };
        LoadedController::new(&self.loaded.experiment, Controller::Net(net))
    }

    /// Scores a net for each row of `parameters`. The `row_length` must be [`Self::parameter_count`].
    pub fn score_nets(
        &self,
        parameters: &[f32],
        row_length: usize,
        request: &BatchRequest,
        progress: &dyn Progress,
    ) -> Result<NetScores> {
        within("trials", request.trials, 1..=MAX_TRIALS).map_err(Error::of_option)?;
        within("first_trial", request.first_trial, 0..=u64::MAX - MAX_TRIALS).map_err(Error::of_option)?;
        let architecture = self.architecture()?;
        check_row_length(&architecture, row_length)?;
        if !parameters.len().is_multiple_of(row_length) {
            return Err(Error::bad_option("parameters", "the last row is not whole"));
        }
        let world = self.world_for_learner(request.test)?;
        let names: Vec<String> = MEASURES.into_iter().chain(world.part_names()).map(String::from).collect();
        let nets = parameters.len() / row_length;
        let scorer = Scorer {
            task: self,
            world,
            trials: choose_trials(world, request.seed, request.test),
            range: request.first_trial..request.first_trial + request.trials,
            progress,
            trials_done: AtomicU64::new(0),
            trials_in_all: nets as f64 * request.trials as f64,
        };

        let mut means = vec![0.0; nets * names.len()];
        let batch_size = nets
            .div_ceil(rayon::current_num_threads())
            .min((ROUND / request.trials) as usize)
            .min(BATCH_PARAMETERS / row_length)
            .max(1);
        let batches =
            parameters.par_chunks(batch_size * row_length).zip(means.par_chunks_mut(batch_size * names.len()));
        // Collected in order, so that the first fault is reported whatever the threads do.
        let steps: Vec<Result<u64>> = batches
            .enumerate()
            .map(|(index, (parameters, means))| {
                check_values(parameters, |place| {
                    format!("parameters[{}, {}]", index * batch_size + place / row_length, place % row_length)
                })?;
                scorer.score(&NetBatch::new(&architecture, parameters.chunks(row_length)), means)
            })
            .collect();
        Ok(NetScores { names, means, steps: steps.into_iter().sum::<Result<_>>()? })
    }

    fn architecture(&self) -> Result<Architecture> {
        let experiment = &self.loaded.experiment;
        let architecture = experiment.controller.design(&experiment.task.robot).map_err(|fault| self.locate(fault))?;
        let message = "only a net has parameters; set it to layered, recurrent or rbf";
        architecture.ok_or_else(|| self.locate(ValidationError::new("controller.kind", message)))
    }
}

/// What the batches of one call share.
struct Scorer<'a> {
    task: &'a CompiledTask,
    world: &'a World,
    trials: Trials,
    range: Range<u64>,
    progress: &'a dyn Progress,
    trials_done: AtomicU64,
    trials_in_all: f64,
}

impl Scorer<'_> {
    /// Fills in a batch's means, and gives the steps that it took.
    fn score(&self, batch: &NetBatch, means: &mut [f64]) -> Result<u64> {
        let world = self.world;
        let rollout = Rollout { world, batch, trials: &self.trials };
        let row_length = MEASURES.len() + world.part_names().count();
        let round = ROUND * rayon::current_num_threads() as u64;
        let mut steps = 0;
        for first in self.range.clone().step_by(round as usize) {
            let done = self.trials_done.load(Ordering::Relaxed);
            self.progress.update(Status { share: done as f64 / self.trials_in_all, stage: Stage::Trials { done } })?;
            let count = round.min(self.range.end - first);
            let outcomes = run(rollout, first..first + count).map_err(|fault| self.task.locate(fault))?;
            self.trials_done.fetch_add(outcomes.trials.len() as u64, Ordering::Relaxed);
            steps += outcomes.steps();
            for (job, outcome) in outcomes.trials.iter().enumerate() {
                let (fixed, parts) = means[job / count as usize * row_length..].split_at_mut(MEASURES.len());
                for (total, value) in fixed.iter_mut().zip(measures(outcome)) {
                    *total += value;
                }
                for (total, &part) in parts.iter_mut().zip(outcomes.parts_of(job)) {
                    *total += f64::from(part);
                }
            }
        }
        for total in means {
            *total /= (self.range.end - self.range.start) as f64;
        }
        Ok(steps)
    }
}

fn check_row_length(architecture: &Architecture, given: usize) -> Result<()> {
    let wanted = architecture.parameter_count();
    if given != wanted {
        let message = format!("this net has {wanted} parameters, but a row has {given}");
        return Err(Error::bad_option("parameters", message));
    }
    Ok(())
}

/// Refuses NaN and huge values. Such a net would stand still, and its optimiser would not learn that it has diverged.
fn check_values(parameters: &[f32], name_of: impl Fn(usize) -> String) -> Result<()> {
    let limit = Architecture::LARGEST_PARAMETER;
    // With no early exit, this loop runs on vectors.
    if parameters.iter().fold(true, |all, value| all & (value.abs() <= limit)) {
        return Ok(());
    }
    for (place, &value) in parameters.iter().enumerate() {
        within(name_of(place), value, -limit..=limit).map_err(Error::of_option)?;
    }
    Ok(())
}
