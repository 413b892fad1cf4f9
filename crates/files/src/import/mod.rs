//! Other programs' files, read as ours.

pub mod frevo;
mod mealy_string;
mod rule_table;

use crate::text::{Source, extension};
use crate::{LoadedExperiment, Result, SavedController};
use glassbot_controllers::Controller;
use glassbot_simulation::Task;
use glassbot_simulation::task::Robot;
use std::path::Path;

/// Reads a FREVO result (.zre), a Mealy string (.fsm) or a rule table (.csv), or gives `None` for any other ending.
///
/// These files do not describe a robot, so it is the task's, or else that of the paper they come from.
pub fn controller(path: &Path, task: Option<&Task>) -> Result<Option<SavedController>> {
    type Reader = fn(&Source, &Robot) -> Result<Controller>;
    let (read, preset): (Reader, &str) = match extension(path).as_str() {
        "zre" => (frevo::read, "light-net"),
        "fsm" => (mealy_string::read, "light-mealy"),
        "csv" | "tsv" => (rule_table::read, "maze-rbf"),
        _ => return Ok(None),
    };
    let task = task.map_or_else(
        || LoadedExperiment::load(preset, &[]).map(|loaded| loaded.experiment.task),
        |task| Ok(task.clone()),
    )?;
    let source = Source::read(path)?;
    let controller = read(&source, &task.robot)?;
    controller
        .check()
        .and_then(|()| controller.check_fits(&task.robot))
        .map_err(|fault| source.error(fault.message))?;
    Ok(Some(SavedController::new(&path.file_stem().unwrap_or_default().to_string_lossy(), controller, &task)))
}
