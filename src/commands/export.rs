//! `export`: writes a controller as code for a robot, a Webots world or a graph.

use crate::disk::{Disk, Outputs};
use crate::folders::check::StoredCheck;
use crate::folders::layout::CHECKED_CONTROLLER;
use crate::{LoadedController, LoadedExperiment, Result, Subject};
use glassbot_formats::controller::ControllerFile;
use glassbot_formats::{InputError, experiment};
use glassbot_interop::export::{Chip, Footprint, Format, Rendered, render, render_for_chip};
use glassbot_verification::Verdict;
use serde::Serialize;
use std::path::{Path, PathBuf};

/// The options of [`export`].
#[derive(Clone, Debug)]
pub struct ExportRequest<'a> {
    /// The format to write.
    pub to: Format,
    /// The folder to write into. Only [`Format::Fsm`] needs none.
    pub out: Option<PathBuf>,
    /// Names the files, and begins each public name in C.
    pub name: String,
    /// Use this task's robot and first arena, in place of those that the controller was made for.
    pub task: Option<&'a LoadedExperiment>,
    /// Put the Webots robot in this arena: a preset or a file.
    pub arena: Option<String>,
    /// Refuse C or a sketch that does not fit this AVR, such as `atmega168` or `mega`. A sketch's default is an Uno's.
    pub chip: Option<String>,
    /// Replace whatever files are there.
    pub force: bool,
}

impl Default for ExportRequest<'_> {
    fn default() -> Self {
        Self { to: Format::C, out: None, name: "controller".into(), task: None, arena: None, chip: None, force: false }
    }
}

/// The result of [`export`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ExportOutcome {
    /// The format that was written.
    pub to: Format,
    /// The kind of controller, such as `machine`.
    pub kind: &'static str,
    /// The files that were written.
    pub files: Vec<PathBuf>,
    /// The order in which the exported code takes its readings.
    pub sensors: Vec<String>,
    /// Seconds between calls.
    pub time_step: f64,
    /// The most flash and RAM that code for a microcontroller takes.
    pub footprint: Option<Footprint>,
    /// What the user should know before relying on the files.
    pub notes: Vec<String>,
    /// For [`Format::Fsm`], the string.
    pub string: Option<String>,
}

/// Writes a controller for another program. It refuses to guess a robot where that would change how the code drives.
pub fn export(controller: &LoadedController, request: &ExportRequest) -> Result<ExportOutcome> {
    let ExportRequest { to, ref out, ref name, task, ref arena, ref chip, force } = *request;
    if out.is_none() && to != Format::Fsm {
        return Err(InputError::in_option("out", "name a folder for the files").into());
    }
    let mut file = controller.saved.to_file();
    let mut origins = controller.origins.clone();
    match task {
        Some(task) => {
            let task = task.with_inputs_for(controller);
            let fitted = controller.fitted_to(&task.experiment.task)?;
            file = ControllerFile::new(&file.name, fitted.clone(), &task.experiment.task);
            origins.add(task.origins.clone());
        }
        None if to.drives() => check_own_robot(controller, name)?,
        None => {}
    }
    if let Some(arena) = arena {
        let (arena, arena_origins) = experiment::first_arena(arena, &Disk)?;
        file.arena = arena;
        origins.add(arena_origins);
    }

    let chip = chip.as_deref().map(Chip::named).transpose()?;
    let Rendered { files, mut notes, footprint } =
        render_for_chip(&file, to, name, chip).map_err(|error| origins.locate(error))?;
    notes.extend(controller.notes(&file.robot));
    let outputs = Outputs::new("export", force).reading(origins.files());
    let written = out.as_deref().map(|folder| outputs.write_all(folder, &files)).transpose()?;
    Ok(ExportOutcome {
        to,
        kind: file.controller.kind(),
        files: written.unwrap_or_default(),
        sensors: file.robot.measured_sensors().iter().map(|sensor| sensor.name.clone()).collect(),
        time_step: file.robot.time_step,
        footprint,
        notes,
        string: (to == Format::Fsm).then(|| files[0].1.trim_end().to_string()),
    })
}

/// Refuses to export for the controller's own robot if it has none, or if it was proved for one that needs other code.
fn check_own_robot(controller: &LoadedController, name: &str) -> Result<()> {
    let Some(path) = &controller.path else { return Ok(()) };
    let refuse = |message: &str| {
        let error = InputError::in_file(path.display(), message);
        Err(error.advise("name the task that it was checked on with", "task").into())
    };
    if controller.has_assumed_levels {
        return refuse("a rule table names levels, and only a robot says at which readings they begin");
    }
    let folder = path.parent().unwrap_or(Path::new(""));
    let proof = StoredCheck::read(folder).ok().flatten().filter(|check| check.checked.verdict == Verdict::Proved);
    let own = controller.saved.to_file();
    let is_of_this_controller =
        |proof: &StoredCheck| proof.subject.controller == Subject::of(&own.controller, &own.bare_task()).controller;
    if proof.as_ref().is_some_and(is_of_this_controller) {
        let proved_robot = LoadedController::load(&folder.join(CHECKED_CONTROLLER), None)?.saved.robot;
        let code_for = |robot| render(&ControllerFile { robot, ..own.clone() }, Format::C, name).ok();
        if code_for(proved_robot) != code_for(own.robot.clone()) {
            return refuse("the proof beside this file is for another robot than the one in it");
        }
    }
    Ok(())
}
