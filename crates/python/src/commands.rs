//! Each function makes a request of Python's arguments, and calls the library's command of the same name.

use crate::controller::PyController;
use crate::errors::{Result, bad_argument};
use crate::policy::PyDriver;
use crate::shown::Shown;
use crate::task::PyTask;
use crate::threads::{self, Execution};
use glassbot::commands::{
    self, CheckRequest, ExplainRequest, ExportRequest, ImportRequest, InitRequest, ReportRequest, RunLocation,
    ShowRequest, SimplifyRequest, TrainRequest,
};
use glassbot::data::{Errors, Property, summary_text};
use glassbot::{Check, Picture};
use pyo3::prelude::*;
use serde_json::json;
use std::ffi::OsString;
use std::path::PathBuf;

/// Runs a command line, and gives its exit status.
#[pyfunction]
pub fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| glassbot::cli::main(arguments))
}

#[pyfunction]
pub fn init(py: Python, preset: Option<String>, out: Option<PathBuf>, force: bool) -> Result<Shown> {
    let request = InitRequest { preset: preset.unwrap_or(InitRequest::default().preset), out, force };
    let outcome = py.detach(|| commands::init(&request))?;
    Ok(Shown::new(&outcome, &outcome.text))
}

#[pyfunction]
pub fn show(py: Python, task: &PyTask, svg: Option<PathBuf>, force: bool) -> Result<Shown> {
    let task = task.compiled.clone();
    threads::run(py, Execution::default(), |_| {
        let outcome = commands::show(task.loaded(), &ShowRequest { svg, force })?;
        Ok(Shown::new(&outcome, &outcome).with_pictures(move || Ok(vec![Picture::of_arena(&task)])))
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct TrainOptions {
    seed: Option<u64>,
    prove: bool,
    out: Option<PathBuf>,
    resume: bool,
    force: bool,
}

#[pyfunction]
pub fn train(
    py: Python,
    task: &PyTask,
    start_from: Option<&PyController>,
    options: TrainOptions,
    execution: Execution,
) -> Result<(PyController, Shown)> {
    let TrainOptions { seed, prove, out, resume, force } = options;
    let out = out.map_or(RunLocation::Memory, RunLocation::Folder);
    let request = TrainRequest { seed, start_from: start_from.map(|start| &*start.loaded), prove, out, resume, force };
    threads::run(py, execution, |progress| {
        let outcome = commands::train(task.compiled.loaded(), &request, progress)?;
        let shown = Shown::new(&outcome, &outcome).with_fields(json!({
            "history": outcome.history,
            "passed": outcome.passed(),
            "test_text": summary_text(&outcome.result.test),
        }));
        let history = outcome.history;
        Ok((outcome.champion.into(), shown.with_pictures(move || Ok(Picture::of_history(&history)))))
    })
}

#[pyfunction]
pub fn explain(py: Python, driver: PyDriver, task: Option<&PyTask>, seed: u64, execution: Execution) -> Result<Shown> {
    let controller = driver.controller();
    let request = ExplainRequest { task: task.map(|task| &*task.compiled), seed, draw: false };
    threads::run(py, execution, |caller| {
        let outcome = driver.drive(caller, |driver| commands::explain(driver, &request))?;
        let shown = Shown::new(&outcome, &outcome);
        let Some(controller) = controller else { return Ok(shown) };
        // Its states do not depend on the task, so it need not be watched again.
        let draw = move || commands::explain(&*controller, &ExplainRequest { draw: true, ..Default::default() });
        Ok(shown.with_pictures(move || Ok(draw()?.pictures)))
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct SimplifyOptions {
    max_rules: Option<usize>,
    max_states: Option<usize>,
    steps: Option<u64>,
    seed: u64,
    out: Option<PathBuf>,
    force: bool,
}

#[pyfunction]
pub fn simplify(
    py: Python,
    driver: PyDriver,
    task: &PyTask,
    options: SimplifyOptions,
    execution: Execution,
) -> Result<(PyController, Vec<PyController>, Shown)> {
    let SimplifyOptions { max_rules, max_states, steps, seed, out, force } = options;
    let request = SimplifyRequest { max_rules, max_states, steps, seed, out, force };
    let task = task.compiled.clone();
    threads::run(py, execution, |caller| {
        let outcome = driver.drive(caller, |driver| commands::simplify(driver, &task, &request, caller))?;
        let curve = outcome.machines().map(PyController::from).collect();
        let machine = outcome.machine.clone().into();
        Ok((machine, curve, Shown::new(&outcome, &outcome).with_pictures(move || Ok(outcome.pictures(&task)))))
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct CheckOptions {
    seed: u64,
    trials: Option<u64>,
    time: Option<f64>,
    memory: Option<u64>,
    sensor_error: f64,
    wheel_error: f64,
    claims: Vec<String>,
    stay_in: Option<String>,
    reach: Option<String>,
    within: Option<u32>,
    out: Option<PathBuf>,
    force: bool,
}

#[pyfunction]
pub fn check(
    py: Python,
    controller: &PyController,
    task: &PyTask,
    options: CheckOptions,
    execution: Execution,
) -> Result<Shown> {
    let CheckOptions {
        seed,
        trials,
        time,
        memory,
        sensor_error,
        wheel_error,
        claims,
        stay_in,
        reach,
        within,
        out,
        force,
    } = options;
    let options = Check {
        property: Property::of_options(stay_in, reach, within)
            .map_err(|fault| bad_argument(&fault.key, fault.message))?,
        seed,
        trials,
        seconds: time.unwrap_or(Check::default().seconds),
        megabytes: memory.unwrap_or(Check::default().megabytes),
        errors: Errors { sensor: sensor_error, wheel: wheel_error },
        claims,
        ..Check::default()
    };
    let controller = controller.loaded.clone();
    let task = task.compiled.clone();
    threads::run(py, execution, |progress| {
        let outcome = commands::check(&controller, &task, &CheckRequest { options, out, force }, progress)?;
        let shown = Shown::new(&outcome, &outcome).with_fields(json!({ "passed": outcome.checked.passed() }));
        Ok(shown.with_pictures(move || outcome.pictures(&controller, &task)))
    })
}

#[pyfunction]
pub fn report(py: Python, path: PathBuf, task: Option<&PyTask>, force: bool, execution: Execution) -> Result<Shown> {
    let request = ReportRequest { task: task.map(|task| &*task.compiled), force };
    let outcome = threads::run(py, execution, |_| commands::report(&path, &request))?;
    Ok(Shown::new(&outcome, &outcome))
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct ImportOptions {
    task: Option<String>,
    goal: Option<String>,
    robot: Option<String>,
    settings: Vec<String>,
    width: Option<f64>,
    invert: bool,
    force: bool,
}

#[pyfunction]
pub fn import_file(py: Python, file: PathBuf, out: PathBuf, options: ImportOptions) -> Result<Shown> {
    let ImportOptions { task, goal, robot, settings, width, invert, force } = options;
    let goal = goal.as_deref().map(str::parse).transpose().map_err(|message: String| bad_argument("goal", message))?;
    threads::run(py, Execution::default(), |_| {
        let request = ImportRequest { task, goal, robot, settings, width, is_width_bare: false, invert, force };
        let outcome = commands::import(&file, &out, &request)?;
        Ok(Shown::new(&outcome, &outcome))
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct ExportOptions {
    to: String,
    out: Option<PathBuf>,
    name: String,
    arena: Option<String>,
    chip: Option<String>,
    force: bool,
}

#[pyfunction]
pub fn export(py: Python, controller: &PyController, task: Option<&PyTask>, options: ExportOptions) -> Result<Shown> {
    let ExportOptions { to, out, name, arena, chip, force } = options;
    let to = to.parse().map_err(|message| bad_argument("to", message))?;
    let request = ExportRequest { to, out, name, task: task.map(|task| task.compiled.loaded()), arena, chip, force };
    let one_thread = Execution { threads: Some(1), callback: None };
    let outcome = threads::run(py, one_thread, |_| commands::export(&controller.loaded, &request))?;
    Ok(Shown::new(&outcome, &outcome))
}
