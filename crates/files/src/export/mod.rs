//! Controllers as other programs take them. The text of each format is in `templates/export`.

mod code;
mod dot;
mod names;
mod webots;

use crate::document::typed;
use crate::experiment::Layers;
use crate::text::{self, Source, check_not_an_input};
use crate::{Error, LoadedController, LoadedExperiment, Result, SavedController, VERSION};
use code::Code;
use glassbot_controllers::{Controller, Mealy};
use glassbot_simulation::validation::unknown;
use serde::Serialize;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

pub const DEFAULT_NAME: &str = "controller";
/// Stands at the top of every exported file, and marks it as one that a later export may replace.
const MARK: &str = "Exported by glassbot";

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    C,
    Python,
    Webots,
    Dot,
    /// The light paper's string for a Mealy machine.
    Fsm,
}

impl FromStr for Format {
    type Err = String;

    fn from_str(word: &str) -> std::result::Result<Self, String> {
        let all = [
            ("c", Self::C),
            ("python", Self::Python),
            ("webots", Self::Webots),
            ("dot", Self::Dot),
            ("fsm", Self::Fsm),
        ];
        let found = all.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
        found.map(|&(_, format)| format).ok_or_else(|| unknown("format", word, all.map(|(name, _)| name)))
    }
}

/// An export that is not yet on the disk.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rendered {
    /// Each file's path inside the output folder, and its text.
    pub files: Vec<(String, String)>,
    /// What the user should know before relying on the files.
    pub notes: Vec<String>,
}

/// What an export wrote.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Exported {
    pub to: Format,
    pub kind: &'static str,
    pub files: Vec<PathBuf>,
    /// The order in which the exported code takes its readings.
    pub sensors: Vec<String>,
    /// Seconds between calls.
    pub time_step: f64,
    pub notes: Vec<String>,
    /// For `fsm`.
    pub string: Option<String>,
}

/// What to put in place of the robot and arena that a controller's file holds.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// A preset's name or an experiment file, for its robot and first arena.
    pub task: Option<String>,
    pub arena: Option<String>,
    /// `key=value`, for the task.
    pub settings: Vec<String>,
}

/// The `export` command. Only `fsm` needs no folder.
pub fn export_file(
    path: &Path,
    overrides: &Overrides,
    to: Format,
    name: &str,
    folder: Option<&Path>,
) -> Result<Exported> {
    let Overrides { task, arena, settings } = overrides;
    if task.is_none() && !settings.is_empty() {
        return Err(Error::bad("--set", "it changes a task, so name one with --task"));
    }
    let task =
        task.as_ref().map(|task| LoadedExperiment::load_in_arena(task, arena.as_deref(), settings)).transpose()?;
    let LoadedController { mut saved, mut origins } =
        LoadedController::load(path, task.as_ref().map(|task| &task.experiment.task))?;
    if let Some(task) = task {
        saved = SavedController::new(&saved.name, saved.controller, &task.experiment.task);
        origins.add(task.origins);
    } else if let Some(arena) = arena {
        let mut layers = Layers::default();
        layers.set_value("arena", Some(arena.as_str().into()), Path::new(""), format!("--arena {arena}"))?;
        origins.add(layers.origins);
        let value = &layers.table["arena"];
        saved.arena = typed("arena", value.get(0).unwrap_or(value).clone()).map_err(|fault| origins.locate(fault))?;
    }
    let inputs: Vec<&Path> = origins.names().map(Path::new).chain([path]).collect();
    export(&saved, to, name, folder, &inputs).map_err(|error| origins.locate(error))
}

/// Writes a controller's files into `folder`, but never over one of `inputs` or another program's file.
pub fn export(
    saved: &SavedController,
    to: Format,
    name: &str,
    folder: Option<&Path>,
    inputs: &[&Path],
) -> Result<Exported> {
    if folder.is_none() && to != Format::Fsm {
        return Err(Error::bad("--out", "name a folder for the files"));
    }
    if let Some(file) = folder.filter(|folder| folder.exists() && !folder.is_dir()) {
        return Err(Error::bad(file.display(), "this is a file; name a folder to export into"));
    }
    let Rendered { files, notes } = render(saved, to, name)?;
    let string = (to == Format::Fsm).then(|| files[0].1.trim_end().to_string());
    let placed: Vec<(PathBuf, &String)> =
        folder.iter().flat_map(|folder| files.iter().map(|(path, text)| (folder.join(path), text))).collect();
    for (path, _) in &placed {
        check_not_an_input(path, inputs.iter().copied())?;
        check_replaceable(path)?;
    }
    placed.iter().try_for_each(|(path, text)| text::write(path, text))?;
    Ok(Exported {
        to,
        kind: saved.controller.kind(),
        files: placed.into_iter().map(|(path, _)| path).collect(),
        sensors: saved.robot.sensors.iter().map(|sensor| sensor.name.clone()).collect(),
        time_step: saved.robot.time_step,
        notes,
        string,
    })
}

/// The files of one format. `name` names them, and begins each public name in C.
pub fn render(saved: &SavedController, to: Format, name: &str) -> Result<Rendered> {
    names::check_export_name(name)?;
    // Names go into code on the strength of these checks.
    saved.robot.check().map_err(|fault| fault.under("robot"))?;
    saved.controller.check().and_then(|()| saved.controller.check_fits(&saved.robot))?;
    let one_file = |ending: &str, text| Rendered { files: vec![(format!("{name}.{ending}"), text)], notes: Vec::new() };
    Ok(match to {
        Format::C => Code::c(saved, name),
        Format::Python => one_file("py", Code::python(saved)),
        Format::Webots => webots::render(saved, name)?,
        Format::Dot => one_file("dot", dot::render(saved)),
        Format::Fsm => one_file("fsm", format!("{}\n", mealy_of(saved)?)),
    })
}

fn mealy_of(saved: &SavedController) -> Result<Mealy> {
    let mealy = match &saved.controller {
        Controller::Machine(machine) => Mealy::from_machine(machine, saved.robot.max_command),
        _ => None,
    };
    let message = "only a Mealy machine has a string: one whole threshold for each input, no timers, \
                   and speeds in the string's steps; try --to dot";
    mealy.ok_or_else(|| Error::bad("--to fsm", message))
}

fn check_replaceable(path: &Path) -> Result<()> {
    let is_exported = |source: Source| {
        source.text.lines().take(2).any(|line| line.contains(MARK)) || Mealy::parse(&source.text).is_ok()
    };
    match !path.is_file() || Source::read(path).is_ok_and(is_exported) {
        true => Ok(()),
        false => Err(Error::bad(
            path.display(),
            "this file was not exported by glassbot, and would be lost; choose another --out or --name",
        )),
    }
}

/// One line that is safe in any language's comments.
fn banner(saved: &SavedController) -> String {
    format!("{MARK} {VERSION}: {} ({})", names::plain_text(&saved.name), saved.controller.kind())
}

fn fill(template: impl askama::Template) -> String {
    format!("{}\n", template.render().expect("writing to a string cannot fail").trim())
}

impl fmt::Display for Exported {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(string) = &self.string {
            // Alone, so that it can be piped.
            return writeln!(out, "{string}");
        }
        self.files.iter().try_for_each(|file| writeln!(out, "Wrote {}", file.display()))?;
        if matches!(self.to, Format::C | Format::Python) {
            writeln!(out, "Every {} s, give it the readings of {}.", self.time_step, self.sensors.join(", "))?;
        }
        self.notes.iter().try_for_each(|note| writeln!(out, "Note: {note}"))?;
        let first = self.files[0].display();
        match self.to {
            Format::C => writeln!(out, "Next, add both files to your firmware. The top of {first} shows the calls."),
            Format::Python => writeln!(out, "Next, copy it to your robot. The top of {first} shows the calls."),
            Format::Webots => writeln!(out, "Next:\n  webots {first}"),
            Format::Dot | Format::Fsm => writeln!(out, "Next:\n  dot -Tsvg -O {first}"),
        }
    }
}
