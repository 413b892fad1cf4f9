//! Begins a task: from an empty floor, a preset, or a file of any kind that glassbot reads.

use super::actions::{Done, refusal};
use super::folder::{Folder, IMPORTED, RULES, TASK, WEIGHTS};
use super::project::{Project, adopt, load_task};
use super::task_edits::{self, Edit};
use crate::commands::{self, Goal, ImportOutcome, ImportRequest, InitRequest};
use crate::shell::quoted;
use crate::{LoadedController, Result};
use glassbot_formats::FORMAT;
use glassbot_interop::import::{advice, task_of_paper};
use serde::Deserialize;
use std::path::Path;
use toml::{Table, Value};

const BLANK: &str = include_str!("blank.toml");
/// What to do in the page, for each piece of an import's advice.
const ADVICE_IN_THE_PAGE: [(&str, &str); 5] = [
    (advice::LINE_IN_PICTURE, "open the picture again under New task, and choose “a line to follow”"),
    (advice::LINE_IN_WORLD, "run the command at the foot of the page with --goal line"),
    (advice::INVERT, "open it again under New task, and tick “It is drawn light on dark”"),
    (advice::ROBOT, "choose another under Robot"),
    (advice::WIDTH, "for another size, run the command at the foot of the page with --width"),
];

#[derive(Deserialize)]
#[serde(tag = "from", rename_all = "snake_case", deny_unknown_fields)]
pub enum Opening {
    Blank,
    Preset {
        name: String,
    },
    /// A file in the folder. The others are `import`'s options.
    File {
        name: String,
        width: Option<f64>,
        #[serde(default)]
        invert: bool,
        #[serde(default)]
        is_line: bool,
    },
}

pub fn open(folder: &Folder, project: &mut Project, opening: Opening) -> Result<Done> {
    match opening {
        Opening::Blank => Ok(Done { command: None, notes: begin(folder, BLANK)? }),
        Opening::Preset { name } => {
            let notes = begin(folder, &preset_text(&name)?)?;
            Ok(Done { command: Some(format!("glassbot init {} --out {TASK}", quoted(name))), notes })
        }
        Opening::File { name, width, invert, is_line } => {
            let ending = Path::new(&name).extension().unwrap_or_default().to_ascii_lowercase();
            let notes = if ending == "rules" {
                open_rules(folder, &name)?
            } else if ending == "toml" {
                open_toml(folder, project, &name)?
            } else {
                let goal = is_line.then_some(Goal::Line);
                return import(
                    folder,
                    project,
                    &name,
                    ImportRequest { goal, width, invert, ..ImportRequest::default() },
                );
            };
            Ok(Done { command: None, notes })
        }
    }
}

fn preset_text(name: &str) -> Result<String> {
    Ok(commands::init(&InitRequest { preset: name.into(), ..InitRequest::default() })?.text)
}

/// Makes a text the folder's task, if it loads. The task before it is put away with its controller.
fn begin(folder: &Folder, text: &str) -> Result<Vec<String>> {
    load_task(folder, text)?;
    let mut kept = Vec::new();
    if folder.has(TASK) {
        kept = vec![folder.put_away(RULES)?, folder.put_away(WEIGHTS)?];
    }
    kept.insert(0, folder.replace(TASK, text)?);
    let kept: Vec<String> = kept.into_iter().flatten().collect();
    Ok((!kept.is_empty())
        .then(|| format!("Your earlier work is kept as {}.", kept.join(" and ")))
        .into_iter()
        .collect())
}

fn open_rules(folder: &Folder, name: &str) -> Result<Vec<String>> {
    let text = folder.read(name)?;
    if !folder.has(TASK) {
        begin(folder, BLANK)?;
    }
    let kept = folder.replace(RULES, text)?;
    Ok(kept.map(|kept| format!("The rules before these are kept as {kept}.")).into_iter().collect())
}

/// A controller, a task, or only an arena or a robot. The new task names the file, so edits to that show too.
fn open_toml(folder: &Folder, project: &mut Project, name: &str) -> Result<Vec<String>> {
    if name == TASK {
        return Err(refusal("This task is open already."));
    }
    let table: Table = folder.read(name)?.parse().unwrap_or_default();
    if table.contains_key("kind") {
        let task = project.compiled()?;
        let controller = LoadedController::load(&folder.path(name)?, Some(&task.world.task))?;
        return adopt(folder, &controller);
    }
    let name = Value::from(name);
    let parts: Vec<&str> = ["arena", "robot"].into_iter().filter(|part| table.contains_key(*part)).collect();
    let keys = if table.contains_key("base") || table.contains_key("score") || parts.is_empty() {
        format!("base = {name}\n")
    } else {
        parts.iter().fold("base = \"maze-best\"\n".into(), |keys, part| format!("{keys}{part} = {name}\n"))
    };
    begin(folder, &format!("format = {FORMAT}\n{keys}"))
}

fn import(folder: &Folder, project: &mut Project, name: &str, mut request: ImportRequest) -> Result<Done> {
    let file = folder.path(name)?;
    let mut out = format!("{IMPORTED}/{}.toml", file.file_name().unwrap_or_default().to_string_lossy());
    let mut command = format!("glassbot import {}", quoted(name));
    // Measurements and controllers are for the task that is open. An arena begins a new one.
    let is_for_open_task = task_of_paper(&file).is_some() && project.task.loaded.is_some();
    if is_for_open_task {
        request.task = Some(folder.path(TASK)?.to_string_lossy().into());
        command += &format!(" --task {TASK}");
    }
    command.extend(request.width.map(|width| format!(" --width {width}m")));
    command.extend(request.goal.map(|_| " --goal line"));
    command.extend(request.invert.then_some(" --invert"));

    let outcome = commands::import(&file, &folder.path(&out)?, &request)?;
    let mut notes = match &outcome {
        ImportOutcome::Arena { imported, .. } => [&imported.notes[..], &skipped(&imported.skipped)].concat(),
        ImportOutcome::Robot { imported, .. } => [&imported.notes[..], &skipped(&imported.skipped)].concat(),
        ImportOutcome::Controller { .. } => Vec::new(),
    };
    match outcome {
        ImportOutcome::Robot { imported, .. } if is_for_open_task => {
            task_edits::apply(folder, &project.task, vec![Edit::WholeRobot(Box::new(imported.robot))])?;
            notes.insert(0, "The robot now has these measurements.".into());
        }
        ImportOutcome::Arena { .. } | ImportOutcome::Robot { .. } => {
            notes.extend(begin(folder, &folder.read(&out)?)?);
            out = TASK.into();
        }
        ImportOutcome::Controller { controller, task, .. } => {
            if !is_for_open_task {
                notes.extend(begin(folder, &preset_text(&task)?)?);
            }
            notes.extend(adopt(folder, &LoadedController::load(&controller, None)?)?);
        }
    }
    let reworded =
        |note: String| ADVICE_IN_THE_PAGE.iter().fold(note, |note, (theirs, ours)| note.replace(theirs, ours));
    let notes = notes.iter().map(|note| reworded(folder.shorten(note))).collect();
    Ok(Done { command: Some(format!("{command} --out {}", quoted(out))), notes })
}

fn skipped(things: &[String]) -> Vec<String> {
    things.iter().map(|thing| format!("Skipped: {thing}")).collect()
}
