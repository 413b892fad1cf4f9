//! Runs one controller on many trials, or many nets on a few.

use crate::controller::Controller;
use crate::convert::{Picture, Result, Shown, picture, shown};
use crate::task::Task;
use crate::threads;
use glassbot::Error;
use glassbot::cli::words;
use glassbot::files::evaluation::Evaluation;
use glassbot::files::report::pictures;
use glassbot_experiments::batch::Batch;
use glassbot_simulation::{Outcome, Outcomes, Rollout, summarise};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::path::PathBuf;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct EvaluateOptions {
    seed: u64,
    trials: Option<u64>,
    test: bool,
    starts: Option<PathBuf>,
    per_trial: bool,
}

/// Gives the summary, and the columns of `eval --per-trial` if they are asked for.
#[pyfunction]
pub fn evaluate<'py>(
    py: Python<'py>,
    controller: &Controller,
    task: &Task,
    options: EvaluateOptions,
    threads: Option<usize>,
) -> Result<(Shown, Option<Bound<'py, PyDict>>)> {
    let (EvaluateOptions { seed, trials, test, starts, per_trial }, Task { world, loaded }) = (options, task);
    let mut kept = Outcomes::default();
    let summary = threads::run(py, threads, |interrupt| {
        let controller = controller.fitted_to(task)?;
        let (trials, count) = Evaluation { seed, trials, test, starts, ..Evaluation::default() }.trials(world)?;
        let keep = |outcomes: &Outcomes| {
            if per_trial {
                kept.append(outcomes.clone());
            }
            interrupt.check()
        };
        let summary = summarise(Rollout { world, batch: &*controller.batch(), trials: &trials }, count, keep)
            .map_err(|error| loaded.locate(error))?;
        let paths = pictures::trajectories(world, controller, &trials, summary.trials)?;
        Ok(shown(&summary, words::summary(&summary), paths))
    })?;
    Ok((summary, per_trial.then(|| columns(py, task, &kept)).transpose()?))
}

fn columns<'py>(py: Python<'py>, task: &Task, outcomes: &Outcomes) -> PyResult<Bound<'py, PyDict>> {
    let columns = PyDict::new(py);
    macro_rules! add {
        ($name:literal, $value:expr) => {
            columns.set_item($name, PyArray1::from_iter(py, outcomes.trials.iter().map($value)))?
        };
    }
    add!("steps", |it| i64::from(it.steps));
    add!("success", |it| it.success);
    add!("crashed", |it| it.crashed);
    add!("zones", |it| i64::from(it.zones));
    add!("score", |it| it.score);
    add!("x", |it| it.position[0]);
    add!("y", |it| it.position[1]);
    add!("heading_deg", |it: &Outcome| it.heading_deg() as f32);
    for (index, name) in task.world.part_names().enumerate() {
        let values = (0..outcomes.trials.len()).map(|trial| outcomes.parts_of(trial)[index]);
        columns.set_item(format!("part_{name}"), PyArray1::from_iter(py, values))?;
    }
    Ok(columns)
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct BatchOptions {
    seed: u64,
    trials: u64,
    first_trial: u64,
    test: bool,
}

/// Gives the measures' names, their means net after net, and the steps that were simulated.
#[pyfunction]
pub fn evaluate_batch<'py>(
    py: Python<'py>,
    task: &Task,
    parameters: PyReadonlyArray2<f32>,
    options: BatchOptions,
    threads: Option<usize>,
) -> Result<(Vec<String>, Bound<'py, PyArray1<f64>>, u64)> {
    let (BatchOptions { seed, trials: count, first_trial: first, test }, world) = (options, &task.world);
    let (design, trials) = (&task.design()?, &if test { world.test_trials(seed) } else { world.training_trials(seed) });
    let (wanted, given) = (design.parameter_count(), parameters.shape()[1]);
    if given != wanted {
        Err(Error::bad("parameters", format_args!("this net has {wanted} parameters, but a row has {given}")))?;
    }
    let parameters = parameters.as_slice().map_err(PyErr::from)?;
    let scores = threads::run(py, threads, |interrupt| {
        let scores = Batch { world, design, trials, first, count }.score(parameters, || interrupt.check());
        scores.map_err(|error| task.locate(error))
    })?;
    Ok((scores.names, scores.means.into_pyarray(py), scores.steps))
}

#[pyfunction]
pub fn draw_positions(task: &Task, positions: Vec<[f64; 2]>) -> Picture {
    picture(pictures::final_positions(&task.world, positions.into_iter()))
}
