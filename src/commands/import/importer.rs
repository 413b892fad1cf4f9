//! Chooses the task and the robot for an imported file, and makes the text that is written.

use super::{ImportOutcome, ImportRequest};
use crate::disk::Disk;
use crate::goal::Goal;
use crate::{Error, LoadedExperiment, Result, SavedController};
use glassbot_controllers::{Controller, Mealy};
use glassbot_formats::experiment::{self, Layers};
use glassbot_formats::toml_writer::to_value;
use glassbot_formats::{FORMAT, InputError, Place, Source, presets};
use glassbot_interop::import::{self, ArenaOptions, FoundArena, section};
use glassbot_simulation::task::Arena;
use glassbot_simulation::{Task, World};
use std::path::Path;
use toml::{Table, Value};

/// One call of `import`.
pub struct Importer<'a> {
    pub file: &'a Path,
    pub out: &'a Path,
    pub request: &'a ImportRequest,
    /// Whether the file has to show a line.
    pub needs_line: bool,
}

impl Importer<'_> {
    pub fn find_arena(&self, radius: f64) -> Result<Option<FoundArena>> {
        let options = ArenaOptions { width: self.request.width, invert: self.request.invert, line: self.needs_line };
        Ok(import::find_arena(self.file, options, radius)?)
    }

    /// Loads a task with the robot that the user chose, or else with the file's own. The user's settings come last,
    /// without those inside the arena, which are meant for the new one.
    pub fn load(&self, base: &str, own_robot: Option<&Value>) -> Result<LoadedExperiment> {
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
    pub fn arena(&self, mut found: FoundArena, radius: f64) -> Result<(ImportOutcome, String)> {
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
        found.is_robot_chosen = self.request.robot.is_some();
        let mut imported = found.finish(self.file, task)?;
        // The file's own zones are about to be replaced.
        imported.notes.retain(|note| !sets_zones || note != import::NO_ZONE_IN_REACH);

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

    pub fn controller(&self, task: Option<&Task>) -> Result<(ImportOutcome, String)> {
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

    pub fn settings_without(&self, is_left_out: impl Fn(&str) -> bool) -> Vec<String> {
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
    pub fn task_text(&self, base: &str, sections: &str, settings: &[String]) -> Result<(String, Option<Task>)> {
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
