//! `import`: turns an arena, a calibration or a controller from elsewhere into a file of ours.

use crate::disk::{Disk, Mark, Outputs};
use crate::goal::Goal;
use crate::{Error, LoadedExperiment, Result, SavedController};
use glassbot_controllers::{Controller, Mealy};
use glassbot_formats::experiment::{self, Layers};
use glassbot_formats::toml_writer::to_value;
use glassbot_formats::{FORMAT, InputError, Place, Source, presets};
use glassbot_interop::import::{self, ArenaOptions, FoundArena, ImportedArena, ImportedRobot, section};
use glassbot_simulation::task::Arena;
use glassbot_simulation::{Task, World};
use serde::Serialize;
use std::path::{Path, PathBuf};
use toml::{Table, Value};

/// The options of [`import()`].
#[derive(Clone, Debug, Default)]
pub struct ImportRequest {
    /// The task that it is for: a preset or a file. By default that of the goal, for a calibration `maze-best`, and
    /// for a controller its paper's task.
    pub task: Option<String>,
    /// By default, to follow a world's line if it has one, else to visit zones if there are any, else to explore.
    pub goal: Option<Goal>,
    /// The robot, in place of the task's or the world's: a preset or a file.
    pub robot: Option<String>,
    /// Overrides of the task, each `key=value`.
    pub settings: Vec<String>,
    /// The whole width of a picture or a micromouse maze, in metres.
    pub width: Option<f64>,
    /// In a picture, take the light parts for walls, or for the line.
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
    if request.goal == Some(Goal::Light) {
        return Err(Error::bad_option("goal", "an import is for exploring, for zones or for a line"));
    }
    let mut importer = Importer { file, out, request, needs_line: false };
    let base = request.task.as_deref().unwrap_or(request.goal.unwrap_or(Goal::Zones).preset());
    let loaded = importer.load(base, None)?;
    let outputs = Outputs::new("import", request.force).reading(loaded.files()).reading([file]);

    let task = &loaded.experiment.task;
    importer.needs_line = request.goal.map_or(import::follows_line(task), |goal| goal == Goal::Line);
    let (outcome, text) = if let Some(found) = importer.find_arena(task.robot.radius)? {
        importer.arena(found, task.robot.radius)?
    } else if request.goal.is_some() {
        return Err(InputError::in_option("goal", "this is only for an arena").into());
    } else if let Some(imported) = import::robot(file, task)? {
        // The robot already has its settings.
        let late = importer.settings_without(|key| key.starts_with("robot"));
        let (text, _) = importer.task_text(base, &section("robot", to_value(&imported.robot)), &late)?;
        (ImportOutcome::Robot { kind: "robot", file: out.into(), imported: Box::new(imported) }, text)
    } else {
        importer.controller((request.task.is_some() || request.robot.is_some()).then_some(task))?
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
    /// Whether the file has to show a line.
    needs_line: bool,
}

impl Importer<'_> {
    fn find_arena(&self, radius: f64) -> Result<Option<FoundArena>> {
        let options = ArenaOptions { width: self.request.width, invert: self.request.invert, line: self.needs_line };
        Ok(import::find_arena(self.file, options, radius)?)
    }

    /// Loads a task with the robot that the user chose, or else with the file's own. The user's settings come last,
    /// without those inside the arena, which are meant for the new one.
    fn load(&self, base: &str, own_robot: Option<&Value>) -> Result<LoadedExperiment> {
        let chosen = self.request.robot.as_deref().map(Value::from);
        let robot = chosen.as_ref().or(own_robot).map(|robot| format!("robot={robot}"));
        let settings = robot.iter().cloned().chain(self.settings_without(|key| key.starts_with("arena.")));
        LoadedExperiment::load(base, &settings.collect::<Vec<_>>()).map_err(|error| match error {
            Error::BadInput(InputError { place: Place::Option { value, .. }, message, .. })
                if chosen.is_some() && value == robot =>
            {
                InputError::in_option("robot", message).into()
            }
            other => other,
        })
    }

    /// The `robot` of the written file, unless that is its base's.
    fn robot_for(&self, found: &FoundArena, base: &str) -> Result<Option<Value>> {
        if let Some(name) = &self.request.robot {
            return Ok(Some(self.as_named_in_output(name).into()));
        }
        let Some(own) = found.robot.as_ref().and_then(|robot| robot.preset).filter(|_| self.request.task.is_none())
        else {
            return Ok(None);
        };
        let task = experiment::preset_task(base)?;
        let robot = experiment::preset_robot(own.name)?;
        Ok(if import::follows_line(&task) {
            let extended = own.with_floor_sensors.map(|(name, _)| name);
            extended.or(Goal::Line.suits(&robot).then_some(own.name)).map(Value::from)
        } else if robot.max_command == task.robot.max_command {
            // The rules still choose from the task's speeds.
            let keys = [("base".into(), own.name.into()), ("speeds".into(), to_value(task.robot.speeds))];
            Some(Table::from_iter(keys).into())
        } else {
            Some(own.name.into())
        })
    }

    /// Chooses the task and the robot for an arena that was `found` for a robot of this radius.
    fn arena(&self, mut found: FoundArena, radius: f64) -> Result<(ImportOutcome, String)> {
        let ImportRequest { task: named_task, goal, settings, .. } = self.request;
        let sets_zones = self.settings_without(|key| key.starts_with("arena.zones")).len() < settings.len();
        let has_zones = sets_zones || Goal::Zones.is_in(&found.arena);
        let without_line = if has_zones { Goal::Zones } else { Goal::Explore };
        let goal =
            goal.unwrap_or(if Goal::Line.is_in(&found.arena) && !sets_zones { Goal::Line } else { without_line });
        let base = named_task.as_deref().unwrap_or(goal.preset());

        let robot = self.robot_for(&found, base)?;
        let loaded = self.load(base, robot.as_ref())?;
        let sections = robot.map(|robot| section("robot", robot)).unwrap_or_default();
        let task = &loaded.experiment.task;
        if !has_zones && (goal == Goal::Zones || needs_zones(task)) {
            let message = format_args!("the task `{base}` scores visits to zones, and this arena has none");
            let advice = "set `arena.zones`, or to explore it leave out";
            let option = if goal == Goal::Zones { "goal" } else { "task" };
            return Err(InputError::in_file(self.file.display(), message).advise(advice, option).into());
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
            let endings = import::endings().join(" ");
            let message = format_args!("a file with this ending cannot be imported; these can: {endings}");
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
            task: self
                .request
                .task
                .as_ref()
                .or(self.request.robot.as_ref())
                .map(String::as_str)
                .or(import::task_of_paper(self.file))
                .unwrap_or_default()
                .into(),
            string: mealy.map(|mealy| mealy.to_string()),
        };
        Ok((outcome, SavedController::from_file(file).text_for(self.out)?))
    }

    fn settings_without(&self, is_left_out: impl Fn(&str) -> bool) -> Vec<String> {
        let is_kept = |setting: &&String| !is_left_out(setting.split('=').next().unwrap_or_default().trim());
        self.request.settings.iter().filter(is_kept).cloned().collect()
    }

    /// A preset's name, or a file's path from the written file.
    fn as_named_in_output(&self, name: &str) -> String {
        let folder = self.out.parent().unwrap_or(Path::new(""));
        if presets::text(name).is_some() { name.into() } else { seen_from(folder, Path::new(name)) }
    }

    /// A file that lays `sections` over the task `base`. With settings, it is the whole task that results, and
    /// that task is given too.
    fn task_text(&self, base: &str, sections: &str, settings: &[String]) -> Result<(String, Option<Task>)> {
        let name = self.file.file_name().unwrap_or_default().to_string_lossy();
        let folder = self.out.parent().unwrap_or(Path::new(""));
        let base = self.as_named_in_output(base);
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
    let counts_zones = words.contains(&"zones") || words.contains(&"zone_count");
    arenas.iter().any(|arena| Goal::Zones.is_in(arena)) && counts_zones && !words.contains(&"coverage")
}

/// A file's path as a file in `folder` would name it: a short one if it is inside, so that the two can move together.
fn seen_from(folder: &Path, file: &Path) -> String {
    let file = file.canonicalize().unwrap_or_else(|_| file.into());
    let folder = Path::new(".").join(folder).canonicalize();
    folder.ok().and_then(|folder| file.strip_prefix(folder).ok()).unwrap_or(&file).to_string_lossy().into()
}
