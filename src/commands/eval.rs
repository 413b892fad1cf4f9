//! `eval`: runs a controller on many trials.

use crate::disk::atomic::AtomicFile;
use crate::disk::{Mark, Outputs};
use crate::picture;
use crate::{CompiledTask, Driver, Error, LoadedController, Picture, Progress, Result, Stage, Status};
use glassbot_controllers::Controller;
use glassbot_formats::{starts, trial_tables};
use glassbot_interop::read_source;
use glassbot_report::text;
use glassbot_simulation::task::MAX_TRIALS;
use glassbot_simulation::validation::within;
use glassbot_simulation::{Outcomes, Rollout, Start, Starts, Summary, Trace, Trials, World, summarise, trace};
use serde::Serialize;
use std::path::{Path, PathBuf};

/// Traces are written in batches of about this many steps, so that memory stays flat.
const TRACED_STEPS: u64 = 20_000;
/// A policy is costly to call, so its batches are this many times as large.
const POLICY_BATCHES: u64 = 10;

/// Starts that replace the task's own.
#[derive(Clone, Debug, PartialEq)]
pub enum StartsFrom {
    /// A CSV file with the columns `x`, `y` and `heading_deg`, and perhaps `light_x`, `light_y` and `layout`.
    File(PathBuf),
    /// These, in turn.
    List(Vec<Start>),
}

/// The options of [`eval`].
#[derive(Clone, Debug)]
pub struct EvalRequest {
    /// Chooses the trials and their noise.
    pub seed: u64,
    /// By default the task's `test.trials`, or one for each of `starts`.
    pub trials: Option<u64>,
    /// Start as the task's test does, not from the arena's listed starts.
    pub test: bool,
    /// Start from these.
    pub starts: Option<StartsFrom>,
    /// A CSV file to write, with a row for each trial.
    pub per_trial: Option<PathBuf>,
    /// A CSV file to write, with a row for each step of each trial.
    pub trace: Option<PathBuf>,
    /// Keep each trial's outcome in the result.
    pub keep_outcomes: bool,
    /// Keep each trial's steps in the result, at about 300 bytes a step.
    pub keep_traces: bool,
    /// Replace whatever files are there.
    pub force: bool,
}

impl Default for EvalRequest {
    fn default() -> Self {
        Self {
            seed: 1,
            trials: None,
            test: false,
            starts: None,
            per_trial: None,
            trace: None,
            keep_outcomes: false,
            keep_traces: false,
            force: false,
        }
    }
}

/// The result of [`eval`].
#[derive(Clone, Debug, Serialize)]
pub struct EvalOutcome {
    /// Means and counts over the trials.
    #[serde(flatten)]
    pub summary: Summary,
    /// How each trial ended, if that was asked for. Its parts are in the order of the summary's.
    #[serde(skip)]
    pub outcomes: Option<Outcomes>,
    /// Each trial step by step, if that was asked for.
    #[serde(skip)]
    pub traces: Option<Vec<Trace>>,
    /// See [`LoadedController::notes`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(skip)]
    trials: Trials,
    /// Lines about the task that come before the figures.
    #[serde(skip)]
    pub(crate) remarks: String,
}

/// Runs a controller from the arena's listed starts, or the test's, or those that are given.
pub fn eval<'a>(
    driver: impl Into<Driver<'a>>,
    task: &CompiledTask,
    request: &EvalRequest,
    progress: &dyn Progress,
) -> Result<EvalOutcome> {
    let driver = driver.into();
    driver.guard(progress, |progress| run_trials(driver, task, request, progress))
}

fn run_trials(
    driver: Driver,
    task: &CompiledTask,
    request: &EvalRequest,
    progress: &dyn Progress,
) -> Result<EvalOutcome> {
    let task = &*driver.task(task)?;
    let world = &task.world;
    let (batch, fitted) = driver.fitted_to(&world.task)?;
    let (trials, count) = choose_trials(world, request)?;
    let outputs = checked_outputs(driver, task, request)?;

    let mut per_trial = request.per_trial.as_deref().map(AtomicFile::create).transpose()?;
    if let Some(file) = &mut per_trial {
        file.write(trial_tables::per_trial_header(world.part_names()))?;
    }
    let mut outcomes = request.keep_outcomes.then(Outcomes::default);
    let mut done = 0;
    let take_batch = |batch: &Outcomes| -> Result<()> {
        if let Some(file) = &mut per_trial {
            file.write(trial_tables::per_trial_rows(done, batch))?;
        }
        if let Some(kept) = &mut outcomes {
            kept.append(batch.clone());
        }
        done += batch.trials.len() as u64;
        Ok(progress.update(Status { share: done as f64 / count as f64, stage: Stage::Trials { done } })?)
    };
    let rollout = Rollout { world, batch: &*batch, trials: &trials };
    let summary = summarise(rollout, count, take_batch).map_err(|error| task.locate(error))?;
    per_trial.map(|file| outputs.finish(file)).transpose()?;

    let traces = record_traces(rollout, fitted, summary.trials, request, &outputs, progress);
    let remarks = text::impossible_levels(&world.task.robot) + text::falls(&world.task.arenas[0]);
    let note = driver.note(&world.task);
    Ok(EvalOutcome { traces: traces.map_err(|error| task.locate(error))?, summary, outcomes, note, trials, remarks })
}

impl EvalOutcome {
    /// The paths of its first few trials. The controller and task must be those that were evaluated.
    pub fn pictures(&self, controller: &LoadedController, task: &CompiledTask) -> Result<Vec<Picture>> {
        let task = &*task.with_inputs_for(controller)?;
        let fitted = controller.fitted_to(&task.world.task)?;
        Ok(Picture::all(picture::trajectories(&task.world, fitted, &self.trials, self.summary.trials)?))
    }
}

/// The trials that a request asks for, and how many of them.
fn choose_trials(world: &World, request: &EvalRequest) -> Result<(Trials, u64)> {
    within("trials", request.trials.unwrap_or(1), 1..=MAX_TRIALS).map_err(Error::of_option)?;
    let given = match &request.starts {
        None => {
            let trials = if request.test { world.test_trials(request.seed) } else { world.arena_trials(request.seed) };
            return Ok((trials, request.trials.unwrap_or(world.task.test.trials)));
        }
        Some(_) if request.test => {
            return Err(Error::bad_option("starts", "the test has starts of its own, so give one or the other"));
        }
        Some(StartsFrom::File(path)) => starts::read(&read_source(path)?, world)?,
        Some(StartsFrom::List(list)) if list.is_empty() => {
            return Err(Error::bad_option("starts", "give at least one"));
        }
        Some(StartsFrom::List(list)) => {
            for (index, start) in list.iter().enumerate() {
                let at_fault = |message: String| Error::bad_option("starts", format_args!("row {index}: {message}"));
                world.check_start(start).map_err(|fault| at_fault(fault.message))?;
            }
            list.clone()
        }
    };
    // A start that names no layout runs in each.
    let count = given.len() * if given[0].layout.is_some() { 1 } else { world.layouts.len() };
    Ok((Trials::fresh(request.seed, Starts::Given(given.into())), request.trials.unwrap_or(count as u64)))
}

/// Refuses the request if one of its files must not be written.
fn checked_outputs(driver: Driver, task: &CompiledTask, request: &EvalRequest) -> Result<Outputs> {
    let starts_file = match &request.starts {
        Some(StartsFrom::File(path)) => Some(path.as_path()),
        _ => None,
    };
    let inputs = task.loaded.files().chain(driver.path()).chain(starts_file);
    let outputs = Outputs::new("eval", request.force).reading(inputs);
    if let Some(path) = &request.per_trial {
        outputs.check(path, Mark::HashFile)?;
    }
    if let Some(path) = &request.trace {
        outputs.check(path, Mark::HashFile)?;
        let absolute = |path: &Path| std::path::absolute(path).ok();
        if request.per_trial.as_deref().is_some_and(|other| absolute(other) == absolute(path)) {
            return Err(Error::bad_option("trace", "name another file than that for each trial's row"));
        }
    }
    Ok(outputs)
}

/// Runs the trials again step by step, if the request wants their traces in a file or in the result.
fn record_traces(
    rollout: Rollout,
    controller: Option<&Controller>,
    count: u64,
    request: &EvalRequest,
    outputs: &Outputs,
    progress: &dyn Progress,
) -> Result<Option<Vec<Trace>>> {
    if request.trace.is_none() && !request.keep_traces {
        return Ok(None);
    }
    let robot = &rollout.world.task.robot;
    let mut file = request.trace.as_deref().map(AtomicFile::create).transpose()?;
    if let Some(file) = &mut file {
        file.write(trial_tables::trace_header(robot))?;
    }
    let mut kept = request.keep_traces.then(Vec::new);
    let steps = TRACED_STEPS * if controller.is_none() { POLICY_BATCHES } else { 1 };
    let batch_size = steps.div_ceil(rollout.world.longest_trial().into());
    for first in (0..count).step_by(batch_size as usize) {
        let done = count.min(first + batch_size);
        let traces = trace(rollout, first..done)?;
        progress.update(Status { share: done as f64 / count as f64, stage: Stage::Trials { done } })?;
        if let Some(file) = &mut file {
            file.write(trial_tables::trace_rows(first, &traces, robot, controller))?;
        }
        if let Some(kept) = &mut kept {
            kept.extend(traces);
        }
    }
    file.map(|file| outputs.finish(file)).transpose()?;
    Ok(kept)
}
