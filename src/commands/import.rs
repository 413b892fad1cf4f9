//! `import`: turns an arena, a calibration or a controller from elsewhere into a file of ours.

use crate::disk::{Disk, Mark, Outputs};
use crate::{Error, LoadedExperiment, Result};
use glassbot_controllers::{Controller, Mealy};
use glassbot_formats::experiment::{self, Layers};
use glassbot_formats::toml_writer::to_value;
use glassbot_formats::{FORMAT, InputError, Source, presets};
use glassbot_interop::import::{self, ArenaOptions, FoundArena, ImportedArena, ImportedRobot, section};
use glassbot_simulation::task::Arena;
use glassbot_simulation::{Task, World};
use serde::Serialize;
use std::path::{Path, PathBuf};
use toml::{Table, Value};

/// The task that a calibration or an arena with zones is for, unless another is named.
const DEFAULT_TASK: &str = "maze-best";
/// The same for an arena without zones.
const TASK_WITHOUT_ZONES: &str = "explore";

/// The options of [`import()`].
#[derive(Clone, Debug, Default)]
pub struct ImportRequest {
    /// The task that it is for: a preset or a file. By default `maze-best`, `explore` for an arena without zones,
    /// and for a controller its paper's task.
    pub task: Option<String>,
    /// Overrides of the task, each `key=value`.
    pub settings: Vec<String>,
    /// The whole width of a picture or a micromouse maze, in metres.
    pub width: Option<f64>,
    /// In a picture, take the light parts for walls.
    pub invert: bool,
    /// Replace whatever file is there.
    pub force: bool,
}

/// The result of [`import()`].
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum ImportOutcome {
    /// An arena, which was written as a task.
    Arena {
        /// Always `arena`.
        kind: &'static str,
        /// The file that was written.
        file: PathBuf,
        /// The task that it is based on.
        task: String,
        /// x0, y0, x1 and y1.
        bounds: [f64; 4],
        /// Each listed start's x, y and heading in degrees.
        starts: Vec<[f64; 3]>,
        /// The step limit.
        steps: u32,
        /// How many shapes of wall it has.
        walls: usize,
        /// The arena, and what was skipped.
        #[serde(flatten)]
        imported: Box<ImportedArena>,
    },
    /// A calibration, which was written as a task.
    Robot {
        /// Always `robot`.
        kind: &'static str,
        /// The file that was written.
        file: PathBuf,
        /// The robot, and what was skipped.
        #[serde(flatten)]
        imported: Box<ImportedRobot>,
    },
    /// A controller.
    Controller {
        /// Such as `machine`.
        kind: &'static str,
        /// The file that was written.
        controller: PathBuf,
        /// The task whose robot it was given.
        task: String,
        /// The light paper's form of a Mealy machine.
        string: Option<String>,
    },
}

/// Reads `file`, whose ending tells its kind, and writes `out`. The outcome lists whatever was dropped.
pub fn import(file: &Path, out: &Path, request: &ImportRequest) -> Result<ImportOutcome> {
    let importer = Importer { file, out, request };
    let base = request.task.as_deref().unwrap_or(DEFAULT_TASK);
    // Settings inside the arena are meant for the new one.
    let loaded = LoadedExperiment::load(base, &importer.settings_without(|key| key.starts_with("arena.")))?;
    let outputs = Outputs::new("import", request.force).reading(loaded.files()).reading([file]);

    let task = &loaded.experiment.task;

    let (outcome, text) = if let Some(found) = importer.find_arena(task.robot.radius)? {
        importer.arena(found, task.robot.radius)?
    } else if let Some(imported) = import::robot(file, task)? {
        // The robot already has its settings.
        let late = importer.settings_without(|key| key.starts_with("robot"));
        let (text, _) = importer.task_text(base, &section("robot", to_value(&imported.robot)), &late)?;
        (ImportOutcome::Robot { kind: "robot", file: out.into(), imported: Box::new(imported) }, text)
    } else {
        importer.controller(request.task.as_ref().map(|_| task))?
    };
    let other_files = match &outcome {
        ImportOutcome::Arena { imported, .. } => &imported.other_files[..],
        _ => &[],
    };
    outputs.reading(other_files.iter().map(PathBuf::as_path)).write(out, Mark::TOML, &text)?;
    Ok(outcome)
}

struct Importer<'a> {
    file: &'a Path,
    out: &'a Path,
    request: &'a ImportRequest,
}

impl Importer<'_> {
    fn find_arena(&self, radius: f64) -> Result<Option<FoundArena>> {
        let options = ArenaOptions { width: self.request.width, invert: self.request.invert };
        Ok(import::find_arena(self.file, options, radius)?)
    }

    /// Chooses the task and the robot for an arena that was `found` for a robot of this radius.
    fn arena(&self, mut found: FoundArena, radius: f64) -> Result<(ImportOutcome, String)> {
        let ImportRequest { task: named_task, settings, .. } = self.request;
        let sets_zones = self.settings_without(|key| key.starts_with("arena.zones")).len() < settings.len();
        let has_zones = sets_zones || !found.arena.zones.is_empty();
        let base = named_task.as_deref().unwrap_or(if has_zones { DEFAULT_TASK } else { TASK_WITHOUT_ZONES });

        let mut early = self.settings_without(|key| key.starts_with("arena."));
        let mut sections = String::new();
        if let Some(preset) = found.robot.as_ref().and_then(|robot| robot.preset).filter(|_| named_task.is_none()) {
            // The rules still choose from the task's speeds, and the user's settings still come last.
            let speeds = to_value(LoadedExperiment::load(base, &[])?.experiment.task.robot.speeds);
            let robot = Value::from(Table::from_iter([("base".into(), preset.into()), ("speeds".into(), speeds)]));
            early.insert(0, format!("robot={robot}"));
            sections = section("robot", robot);
        }
        let loaded = LoadedExperiment::load(base, &early)?;
        let task = &loaded.experiment.task;
        if !has_zones && needs_zones(task) {
            let message = format_args!("the task `{base}` scores visits to zones, and this arena has none");
            let advice = "set `arena.zones`, or to explore it leave out";
            return Err(InputError::in_file(self.file.display(), message).advise(advice, "task").into());
        }
        if task.robot.radius != radius {
            // Which bodies are in the way, and how finely outlines are kept, depend on the robot's size.
            found = self.find_arena(task.robot.radius)?.unwrap_or(found);
        }
        let mut imported = found.finish(self.file, task)?;

        let late = self.settings_without(|key| key == "arena");
        if late.is_empty() {
            // The task's formulas may name a zone that this arena lacks. The walls play no part in that.
            let without_walls = Arena { walls: Vec::new(), no_start: Vec::new(), ..imported.arena.clone() };
            World::new(Task { arenas: vec![without_walls], ..task.clone() }).map_err(|fault| loaded.locate(fault))?;
        }
        let (text, changed) = self.task_text(base, &(sections + &imported.to_toml()), &late)?;
        if let Some(mut changed) = changed {
            imported.arena = changed.arenas.swap_remove(0);
        }
        let outcome = ImportOutcome::Arena {
            kind: "arena",
            file: self.out.into(),
            task: base.into(),
            bounds: imported.arena.bounds,
            starts: imported.arena.starts.clone(),
            steps: imported.arena.steps,
            walls: imported.arena.walls.len(),
            imported: Box::new(imported),
        };
        Ok((outcome, text))
    }

    fn controller(&self, task: Option<&Task>) -> Result<(ImportOutcome, String)> {
        let Some(file) = import::controller(self.file, task)? else {
            let message = format_args!("a file with this ending cannot be imported; these can: {}", import::ENDINGS);
            return Err(Error::bad_file(self.file, message));
        };
        if task.is_none() && !self.request.settings.is_empty() {
            return Err(InputError::in_option("set", "it changes a task").advise("name one with", "task").into());
        }
        let mealy = match &file.controller {
            Controller::Machine(machine) => Mealy::from_machine(machine, file.robot.max_command),
            _ => None,
        };
        let outcome = ImportOutcome::Controller {
            kind: file.controller.kind(),
            controller: self.out.into(),
            task: self.request.task.as_deref().or(import::task_of_paper(self.file)).unwrap_or_default().into(),
            string: mealy.map(|mealy| mealy.to_string()),
        };
        Ok((outcome, file.to_toml()))
    }

    fn settings_without(&self, is_left_out: impl Fn(&str) -> bool) -> Vec<String> {
        let is_kept = |setting: &&String| !is_left_out(setting.split('=').next().unwrap_or_default().trim());
        self.request.settings.iter().filter(is_kept).cloned().collect()
    }

    /// A file that lays `sections` over the task `base`. With settings, it is the whole task that results, and
    /// that task is given too.
    fn task_text(&self, base: &str, sections: &str, settings: &[String]) -> Result<(String, Option<Task>)> {
        let name = self.file.file_name().unwrap_or_default().to_string_lossy();
        let folder = self.out.parent().unwrap_or(Path::new(""));
        let base = if presets::text(base).is_some() { base.into() } else { seen_from(folder, Path::new(base)) };
        let heading = format!("# Imported from {name:?}. This file is a task, and other tasks can name it.\n");
        let text = format!("{heading}format = {FORMAT}\nbase = {}\n{sections}", Value::from(base));
        if settings.is_empty() {
            return Ok((text, None));
        }
        let mut layers = Layers::parse(Source::new(self.out.display(), &text), folder, &Disk)?;
        for setting in settings {
            layers.set(setting, &Disk)?;
        }
        let start_from = layers.start_from().map(|path| seen_from(folder, Path::new(path))).unwrap_or_default();
        let name = self.out.file_stem().unwrap_or_default().to_string_lossy();
        let experiment = LoadedExperiment::from_layers(layers, &name, None, &[])?.compile()?.loaded.experiment;
        Ok((heading + &experiment::to_toml(&experiment, &start_from), Some(experiment.task)))
    }
}

/// Whether a task was written for arenas with zones, and counts them in its score or its success.
fn needs_zones(task: &Task) -> bool {
    let Task { score, trial, arenas, .. } = task;
    let formulas = [&score.total, &trial.success].into_iter().chain(score.parts.values());
    let words: Vec<&str> =
        formulas.flat_map(|formula| formula.split(|c: char| !c.is_alphanumeric() && c != '_')).collect();
    let has_zones =
        |arena: &Arena| !arena.zones.is_empty() || arena.layouts.iter().any(|layout| !layout.zones.is_empty());
    let counts_zones = words.contains(&"zones") || words.contains(&"zone_count");
    arenas.iter().any(has_zones) && counts_zones && !words.contains(&"coverage")
}

/// A file's path as a file in `folder` would name it: a short one if it is inside, so that the two can move together.
fn seen_from(folder: &Path, file: &Path) -> String {
    let file = file.canonicalize().unwrap_or_else(|_| file.into());
    let folder = Path::new(".").join(folder).canonicalize();
    folder.ok().and_then(|folder| file.strip_prefix(folder).ok()).unwrap_or(&file).to_string_lossy().into()
}
