//! The commands that make, read, prove and export a controller.

use crate::controller::Controller;
use crate::convert::{Result, Shown, shown};
use crate::task::Task;
use crate::threads;
use glassbot::cli::words;
use glassbot::files::plot::Figure;
use glassbot::files::report::pictures;
use glassbot::files::run_folder::{RunFolder, read_history};
use glassbot::files::{check as check_files, export as export_files};
use glassbot::{Error, LoadedController};
use glassbot_analysis::{explain as reading, simplify as shrinking};
use glassbot_verification::{Check, Errors};
use pyo3::prelude::*;
use serde_json::json;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Runs a command line, and gives its exit status.
#[pyfunction]
pub fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| glassbot::cli::main(arguments))
}

/// The text is that of the champion's test.
#[pyfunction]
pub fn train(
    py: Python,
    task: &Task,
    seed: Option<u64>,
    start_from: Option<&Controller>,
    folder: PathBuf,
    resume: bool,
    threads: Option<usize>,
) -> Result<(Controller, Shown)> {
    threads::run(py, threads, |interrupt| {
        let mut loaded = task.loaded.clone();
        if let Some(start) = start_from {
            loaded.experiment.start_from = Some(start.fitted_to(task)?.clone());
        }
        let training = loaded.for_training()?;
        let result = RunFolder::open(&folder)?.train(&loaded, &training, seed, resume, |_| interrupt.go_on())?;
        let champion = LoadedController::load(Path::new(&result.controller), None)?.saved.controller;
        let history = read_history(&folder)?;
        let (record, curves) = (json!({ "result": result, "history": history }), pictures::learning_curves(&history));
        Ok((Controller::made_for(task, champion), shown(record, words::summary(&result.test), curves)))
    })
}

#[pyfunction]
pub fn explain(
    py: Python,
    controller: &Controller,
    task: Option<&Task>,
    seed: u64,
    threads: Option<usize>,
) -> Result<Shown> {
    threads::run(py, threads, |_| {
        let (explanation, figure) = match task {
            Some(task @ Task { world, loaded }) => {
                let controller = controller.fitted_to(task)?;
                let explanation = reading::explain(world, controller, Some(&world.test_trials(seed)));
                (explanation.map_err(|fault| loaded.locate(fault))?, pictures::states(world, controller))
            }
            None => {
                let Controller(loaded @ LoadedController { saved, .. }) = controller;
                let world = saved.world().map_err(|fault| loaded.locate(fault))?;
                (reading::explain(&world, &saved.controller, None)?, pictures::states(&world, &saved.controller))
            }
        };
        Ok(shown(&explanation, explanation.to_string(), figure))
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct SimplifyOptions {
    max_rules: Option<usize>,
    max_states: Option<usize>,
    seed: u64,
    steps: Option<u64>,
}

#[pyfunction]
pub fn simplify(
    py: Python,
    controller: &Controller,
    task: &Task,
    options: SimplifyOptions,
    threads: Option<usize>,
) -> Result<(Controller, Shown)> {
    let SimplifyOptions { max_rules, max_states, seed, steps } = options;
    let options = shrinking::Options { max_rules, max_states, seed, steps };
    threads::run(py, threads, |interrupt| {
        let simplified = shrinking::simplify(&task.world, controller.fitted_to(task)?, &options, interrupt)
            .map_err(|error| task.locate(error))?;
        let machine = glassbot::Controller::Machine(simplified.machine.clone());
        let result = shown(&simplified, simplified.to_string(), pictures::states(&task.world, &machine));
        Ok((Controller::made_for(task, machine), result))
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
    out: Option<PathBuf>,
}

/// Also says whether it is proved and every claim holds.
#[pyfunction]
pub fn check(
    py: Python,
    controller: &Controller,
    task: &Task,
    options: CheckOptions,
    threads: Option<usize>,
) -> Result<(bool, Shown)> {
    let CheckOptions { seed, trials, time, memory, sensor_error, wheel_error, claims, out } = options;
    let check = Check {
        seed,
        trials,
        seconds: time.unwrap_or(Check::default().seconds),
        megabytes: memory.unwrap_or(Check::default().megabytes),
        errors: Errors { sensor: sensor_error, wheel: wheel_error },
        claims,
    };
    let (Task { world, loaded }, inputs) = (task, task.files().chain(controller.files()).collect::<Vec<_>>());
    threads::run(py, threads, |interrupt| {
        let controller = controller.fitted_to(task)?;
        check.check().and_then(|()| check.decide_claims(world, controller))?;
        let folder = out.as_deref().map(|path| check_files::open_folder(path, &inputs)).transpose()?;
        let checked = check.run(world, controller, interrupt).map_err(|fault| loaded.locate(fault))?;
        // A check that was cut short must not replace a whole one.
        interrupt.check()?;
        if let Some(folder) = folder {
            check_files::save(&folder.path, &loaded.experiment, world, controller, &checked)?;
        }
        let map = check_files::map(world, controller, &checked)?.map(|svg| Figure::new("check", &checked.reason, svg));
        Ok((checked.passed(), shown(&checked, check_files::text(&checked, world, out.as_deref()), map)))
    })
}

#[pyfunction]
pub fn export(
    py: Python,
    controller: &Controller,
    task: Option<&Task>,
    to: &str,
    name: &str,
    folder: Option<PathBuf>,
) -> Result<Shown> {
    threads::run(py, Some(1), |_| {
        let format = to.parse().map_err(|message| Error::bad("to", message))?;
        let moved = task.map(|task| controller.fitted_to(task).map(|it| Controller::made_for(task, it.clone())));
        let moved = moved.transpose()?;
        let inputs: Vec<&Path> = controller.files().chain(task.into_iter().flat_map(Task::files)).collect();
        let Controller(loaded) = moved.as_ref().unwrap_or(controller);
        let exported = export_files::export(&loaded.saved, format, name, folder.as_deref(), &inputs)
            .map_err(|error| loaded.locate(error))?;
        Ok(shown(&exported, exported.to_string(), None))
    })
}
