//! The `eval` command, with its trials and traces as NumPy arrays.

use crate::errors::Result;
use crate::policy::PyDriver;
use crate::shown::Shown;
use crate::task::PyTask;
use crate::threads::{self, Execution};
use glassbot::Controller;
use glassbot::commands::{self, EvalRequest, StartsFrom};
use glassbot::data::{Outcome, Outcomes, Start, Trace};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::path::PathBuf;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct EvaluateOptions {
    seed: u64,
    trials: Option<u64>,
    test: bool,
    starts_file: Option<PathBuf>,
    /// Each holds x, y and a heading in degrees, and perhaps the light's x and y.
    starts: Option<Vec<Vec<f64>>>,
    per_trial: Option<PathBuf>,
    trace: Option<PathBuf>,
    keep_outcomes: bool,
    keep_traces: bool,
    force: bool,
}

fn start(row: Vec<f64>) -> Option<Start> {
    let (&pose, light) = row.split_first_chunk()?;
    Some(Start { light: light.try_into().ok(), ..Start::at(pose) })
}

/// A trace's rows, one after another.
#[derive(IntoPyObject)]
pub struct TraceArrays<'py> {
    layout: usize,
    lights: Bound<'py, PyArray1<f32>>,
    poses: Bound<'py, PyArray1<f32>>,
    readings: Bound<'py, PyArray1<f32>>,
    inputs: Bound<'py, PyArray1<f32>>,
    commands: Bound<'py, PyArray1<f32>>,
    /// For a machine, the name of each step's state and the number from 1 of the rule that fired.
    states_and_rules: Option<(Vec<String>, Vec<u32>)>,
}

type Evaluated<'py> = (Shown, Option<Bound<'py, PyDict>>, Option<Vec<TraceArrays<'py>>>);

/// Gives the summary, and if they are asked for the columns of `eval --per-trial` and the traces.
#[pyfunction]
pub fn evaluate<'py>(
    py: Python<'py>,
    driver: PyDriver,
    task: &PyTask,
    options: EvaluateOptions,
    execution: Execution,
) -> Result<Evaluated<'py>> {
    let EvaluateOptions {
        seed,
        trials,
        test,
        starts_file,
        starts,
        per_trial,
        trace,
        keep_outcomes,
        keep_traces,
        force,
    } = options;
    let listed = starts.map(|rows| StartsFrom::List(rows.into_iter().filter_map(start).collect()));
    let starts = starts_file.map(StartsFrom::File).or(listed);
    let request = EvalRequest { seed, trials, test, starts, per_trial, trace, keep_outcomes, keep_traces, force };
    let controller = driver.controller();
    let task = task.compiled.clone();
    let mut outcome = threads::run(py, execution, |caller| {
        driver.drive(caller, |driver| commands::eval(driver, &task, &request, caller))
    })?;

    let part_names = outcome.summary.parts.keys();
    let columns = outcome.outcomes.take().map(|outcomes| columns(py, &outcomes, part_names)).transpose()?;
    let to_arrays = |trace| trace_arrays(py, trace, controller.as_ref().map(|loaded| &loaded.saved.controller));
    let traces = outcome.traces.take().map(|traces| traces.into_iter().map(to_arrays).collect());
    let mut shown = Shown::new(&outcome, &outcome);
    if let Some(controller) = controller {
        shown = shown.with_pictures(move || outcome.pictures(&controller, &task));
    }
    Ok((shown, columns, traces))
}

fn columns<'py, 'a>(
    py: Python<'py>,
    outcomes: &Outcomes,
    part_names: impl Iterator<Item = &'a String>,
) -> PyResult<Bound<'py, PyDict>> {
    let columns = PyDict::new(py);
    macro_rules! add {
        ($name:literal, $value:expr) => {
            columns.set_item($name, PyArray1::from_iter(py, outcomes.trials.iter().map($value)))?
        };
    }
    add!("steps", |outcome| i64::from(outcome.steps));
    add!("success", |outcome| outcome.success);
    add!("crashed", |outcome| outcome.crashed);
    add!("zones", |outcome| i64::from(outcome.zones));
    add!("score", |outcome| outcome.score);
    add!("x", |outcome| outcome.position[0]);
    add!("y", |outcome| outcome.position[1]);
    add!("heading_deg", |outcome: &Outcome| outcome.heading_deg() as f32);
    for (index, name) in part_names.enumerate() {
        let values = (0..outcomes.trials.len()).map(|trial| outcomes.parts_of(trial)[index]);
        columns.set_item(format!("part_{name}"), PyArray1::from_iter(py, values))?;
    }
    Ok(columns)
}

fn trace_arrays<'py>(py: Python<'py>, trace: Trace, controller: Option<&Controller>) -> TraceArrays<'py> {
    let Trace { layout, lights, steps, outcome } = trace;
    let [x, y] = outcome.position;
    let poses = steps.iter().flat_map(|step| step.pose.map(|value| value as f32));
    let states_and_rules = match controller {
        Some(Controller::Machine(machine)) => {
            let fired = steps.iter().filter_map(|step| step.state_and_rule);
            Some(fired.map(|(state, rule)| (machine.states[state as usize].name.clone(), rule + 1)).unzip())
        }
        _ => None,
    };
    TraceArrays {
        layout,
        lights: PyArray1::from_vec(py, lights.into_flattened()),
        poses: PyArray1::from_iter(py, poses.chain([x, y, outcome.heading_deg() as f32])),
        readings: PyArray1::from_iter(py, steps.iter().flat_map(|step| step.readings.iter().copied())),
        inputs: PyArray1::from_iter(py, steps.iter().flat_map(|step| step.inputs.iter().copied())),
        commands: PyArray1::from_iter(py, steps.iter().flat_map(|step| step.commands)),
        states_and_rules,
    }
}
