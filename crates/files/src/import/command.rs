//! `import` as a whole: reads any file that can be imported, writes ours, and says what it understood.

use super::arena::Found;
use super::{ArenaOptions, ImportedArena, ImportedRobot};
use crate::experiment::{Layers, to_toml};
use crate::text::{self, Source};
use crate::toml_writer::{to_text, to_value};
use crate::{Error, FORMAT, LoadedExperiment, Result, drawing};
use glassbot_controllers::{Controller, Mealy};
use glassbot_simulation::task::{Arena, Robot, Shape};
use glassbot_simulation::{Task, World};
use serde::Serialize;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use toml::{Table, Value};

/// The task that a calibration or an arena with zones is for, unless another is named.
const DEFAULT_TASK: &str = "maze-best";
/// The same for an arena without zones.
const TASK_WITHOUT_ZONES: &str = "explore";
/// A person is shown this many notes. A script gets them all.
const NOTES_SHOWN: usize = 12;

#[derive(Clone, Debug, Default)]
pub struct Import {
    pub file: PathBuf,
    /// A preset's name, or an experiment file.
    pub task: Option<String>,
    /// Overrides of the task, each `key=value`.
    pub settings: Vec<String>,
    pub options: ArenaOptions,
    pub out: PathBuf,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Imported {
    Arena {
        kind: &'static str,
        file: String,
        /// The task that the written file is based on.
        task: String,
        bounds: [f64; 4],
        starts: Vec<[f64; 3]>,
        steps: u32,
        /// How many shapes.
        walls: usize,
        #[serde(flatten)]
        imported: Box<ImportedArena>,
    },
    Robot {
        kind: &'static str,
        file: String,
        #[serde(flatten)]
        imported: Box<ImportedRobot>,
    },
    Controller {
        kind: String,
        controller: String,
        /// The light paper's form of a Mealy machine.
        string: Option<String>,
    },
}

impl Import {
    pub fn run(&self) -> Result<Imported> {
        let base = self.task.as_deref().unwrap_or(DEFAULT_TASK);
        // Settings inside the arena are meant for the new one.
        let loaded = LoadedExperiment::load(base, &self.settings_without(|key| key.starts_with("arena.")))?;
        text::check_not_an_input(&self.out, loaded.origins.names().map(Path::new).chain([&*self.file]))?;
        let (task, file) = (&loaded.experiment.task, self.out.display().to_string());

        if let Some(found) = super::find_arena(&self.file, self.options, task.robot.radius)? {
            self.arena(found, task.robot.radius)
        } else if let Some(imported) = super::robot(&self.file, task)? {
            // The robot already has its settings.
            let late = self.settings_without(|key| key.starts_with("robot"));
            self.write(base, &section("robot", to_value(&imported.robot)), &late)?;
            Ok(Imported::Robot { kind: "robot", file, imported: Box::new(imported) })
        } else {
            self.controller(self.task.as_ref().map(|_| task), file)
        }
    }

    /// Chooses the task and the robot for an arena that was `found` for a robot of this radius, and writes it.
    fn arena(&self, mut found: Found, radius: f64) -> Result<Imported> {
        text::check_not_an_input(&self.out, found.other_files.iter().map(PathBuf::as_path))?;
        let sets_zones = self.settings_without(|key| key.starts_with("arena.zones")).len() < self.settings.len();
        let has_zones = sets_zones || !found.arena.zones.is_empty();
        let base = self.task.as_deref().unwrap_or(if has_zones { DEFAULT_TASK } else { TASK_WITHOUT_ZONES });

        let mut settings = self.settings_without(|key| key.starts_with("arena."));
        let mut sections = String::new();
        if let Some(preset) = found.robot.as_ref().and_then(|robot| robot.preset).filter(|_| self.task.is_none()) {
            // The rules still choose from the task's speeds, and the user's settings still come last.
            let speeds = to_value(LoadedExperiment::load(base, &[])?.experiment.task.robot.speeds);
            let robot = Value::from(Table::from_iter([("base".into(), preset.into()), ("speeds".into(), speeds)]));
            settings.insert(0, format!("robot={robot}"));
            sections = section("robot", robot);
        }
        let loaded = LoadedExperiment::load(base, &settings)?;
        let task = &loaded.experiment.task;
        if !has_zones && needs_zones(task) {
            let message = format!(
                "the task `{base}` scores visits to zones, and this arena has none; leave out --task to explore it, \
                 or add some, as in --set 'arena.zones=[{{ box = [0, 0, 0.2, 0.2] }}]'"
            );
            return Err(Error::bad(self.file.display(), message));
        }
        if task.robot.radius != radius {
            // Which bodies are in the way, and how finely outlines are kept, depend on the robot's size.
            found = super::find_arena(&self.file, self.options, task.robot.radius)?.unwrap_or(found);
        }
        let mut imported = found.finish(&self.file, task)?;

        let late = self.settings_without(|key| key == "arena");
        if late.is_empty() {
            // The task's formulas may name a zone that this arena lacks. The walls play no part in that.
            let without_walls = Arena { walls: Vec::new(), no_start: Vec::new(), ..imported.arena.clone() };
            World::new(Task { arenas: vec![without_walls], ..task.clone() }).map_err(|fault| loaded.locate(fault))?;
        }
        if let Some(changed) = self.write(base, &(sections + &arena_text(&imported)), &late)? {
            imported.arena = changed.arenas[0].clone();
        }
        Ok(Imported::Arena {
            kind: "arena",
            file: self.out.display().to_string(),
            task: base.into(),
            bounds: imported.arena.bounds,
            starts: imported.arena.starts.clone(),
            steps: imported.arena.steps,
            walls: imported.arena.walls.len(),
            imported: Box::new(imported),
        })
    }

    fn settings_without(&self, is_left_out: impl Fn(&str) -> bool) -> Vec<String> {
        let is_kept = |setting: &&String| !is_left_out(setting.split('=').next().unwrap_or_default().trim());
        self.settings.iter().filter(is_kept).cloned().collect()
    }

    fn controller(&self, task: Option<&Task>, file: String) -> Result<Imported> {
        let saved = super::controller(&self.file, task)?.ok_or_else(|| {
            Error::bad(self.file.display(), "a file with this ending cannot be imported; see glassbot import --help")
        })?;
        if task.is_none() && !self.settings.is_empty() {
            return Err(Error::bad("--set", "name the task to change, with --task"));
        }
        saved.save(&self.out)?;
        let mealy = match &saved.controller {
            Controller::Machine(machine) => Mealy::from_machine(machine, saved.robot.max_command),
            _ => None,
        };
        Ok(Imported::Controller {
            kind: saved.controller.kind().to_string(),
            controller: file,
            string: mealy.map(|mealy| mealy.to_string()),
        })
    }

    /// Writes `sections` over the task `base`. With settings, it writes and gives the whole task that results.
    fn write(&self, base: &str, sections: &str, settings: &[String]) -> Result<Option<Task>> {
        let name = self.file.file_name().unwrap_or_default().to_string_lossy();
        let folder = self.out.parent().unwrap_or(Path::new(""));
        let base = match crate::experiment::presets::text(base) {
            Some(_) => base.into(),
            None => seen_from(folder, Path::new(base)),
        };
        let heading = format!("# Imported from {name:?}. This file is a task, and other tasks can name it.\n");
        let text = format!("{heading}format = {FORMAT}\nbase = {}\n{sections}", Value::from(base));
        if settings.is_empty() {
            return text::write(&self.out, text).map(|()| None);
        }
        let mut layers = Layers::parse(Source::new(self.out.display(), &text), folder)?;
        settings.iter().try_for_each(|setting| layers.set(setting))?;
        let start_from =
            layers.table.get("start_from").and_then(Value::as_str).map(|path| seen_from(folder, Path::new(path)));
        let loaded =
            LoadedExperiment::from_layers(layers, &self.out.file_stem().unwrap_or_default().to_string_lossy())?;
        loaded.world()?;
        text::write(&self.out, heading + &to_toml(&loaded.experiment, &start_from.unwrap_or_default()))?;
        Ok(Some(loaded.experiment.task))
    }
}

/// Whether a task was written for arenas with zones, and counts them in its score or its success.
fn needs_zones(task: &Task) -> bool {
    let Task { score, trial, arenas, .. } = task;
    let formulas = [&score.total, &trial.success].into_iter().chain(score.parts.values());
    let mut words = formulas.flat_map(|formula| formula.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let has_zones =
        |arena: &Arena| !arena.zones.is_empty() || arena.layouts.iter().any(|layout| !layout.zones.is_empty());
    arenas.iter().any(has_zones) && words.any(|word| matches!(word, "zones" | "zone_count"))
}

/// A file's path as a file in `folder` would name it: a short one if it is inside, so that the two can move together.
fn seen_from(folder: &Path, file: &Path) -> String {
    let file = file.canonicalize().unwrap_or_else(|_| file.into());
    let folder = Path::new(".").join(folder).canonicalize();
    folder.ok().and_then(|folder| file.strip_prefix(folder).ok()).unwrap_or(&file).to_string_lossy().into()
}

fn section(key: &str, value: Value) -> String {
    to_text(&Table::from_iter([(key.into(), value)]))
}

fn arena_text(imported: &ImportedArena) -> String {
    let mut text = String::new();
    let mut starts = Table::new();
    if imported.keeps_to_starts {
        starts.insert("starts".into(), "arena".into());
    }
    if let Some(gap) = imported.clearance {
        starts.insert("clearance".into(), gap.into());
    }
    if !starts.is_empty() {
        text += &section("trial", starts.clone().into());
        text += &section("test", starts.into());
    }
    let arena = &imported.arena;
    text += &section("arena", to_value(Arena { walls: Vec::new(), no_start: Vec::new(), ..arena.clone() }));
    // A map can have a million corners, and they are written several times as fast without a tree of values.
    for (key, shapes) in
        [("walls", &arena.walls), ("no_start", &arena.no_start)].iter().filter(|list| !list.1.is_empty())
    {
        _ = writeln!(text, "{key} = [");
        for shape in *shapes {
            _ = match shape {
                Shape { corners: Some(corners), angle: 0.0, .. } => writeln!(text, "    {{ box = {corners:?} }},"),
                Shape { polygon: Some(edge), holes, .. } if holes.is_empty() => {
                    writeln!(text, "    {{ polygon = {edge:?} }},")
                }
                Shape { polygon: Some(edge), holes, .. } => {
                    writeln!(text, "    {{ polygon = {edge:?}, holes = {holes:?} }},")
                }
                other => writeln!(text, "    {},", to_value(other)),
            };
        }
        text += "]\n";
    }
    text
}

impl Imported {
    /// What was understood and what was skipped, for a person.
    pub fn text(&self) -> String {
        match self {
            Self::Arena { file, task, bounds, starts, steps, walls, imported, .. } => format!(
                "{}{}\n\nBounds  {bounds:?}\nShapes  {walls} of wall\nStarts  {}\nSteps   {steps}\n\
                 Robot   {}\nTask    {task}\n{}\
                 Wrote an arena to {file}. Next:\n  glassbot train {file}\n  \
                 glassbot eval CONTROLLER TASK --arena {file}\n",
                drawing::draw(&imported.arena),
                drawing::LEGEND,
                starts.iter().map(|start| format!("{start:?}")).collect::<Vec<_>>().join(" "),
                imported.robot,
                remarks(&imported.skipped, &imported.notes),
            ),
            Self::Robot { file, imported, .. } => format!(
                "{}{}Wrote a robot to {file}. Next:\n  glassbot train {file}\n  \
                 glassbot eval CONTROLLER TASK --set robot={file}\n",
                responses(&imported.robot, &imported.models),
                remarks(&imported.skipped, &imported.notes),
            ),
            Self::Controller { kind, controller, .. } => {
                format!("Wrote a {kind} to {controller}. Next:\n  glassbot explain {controller}\n")
            }
        }
    }
}

fn remarks(skipped: &[String], notes: &[String]) -> String {
    let mut text = String::from(if skipped.is_empty() { "\nNothing was skipped.\n" } else { "\nSkipped:\n" });
    // A file's bytes must not reach the terminal as control codes.
    let plain = |line: &String| line.replace(char::is_control, " ");
    skipped.iter().for_each(|line| _ = writeln!(text, "  {}", plain(line)));
    notes.iter().take(NOTES_SHOWN).for_each(|line| _ = writeln!(text, "Note: {}", plain(line)));
    if notes.len() > NOTES_SHOWN {
        _ = writeln!(text, "--json lists {} more notes.", notes.len() - NOTES_SHOWN);
    }
    text + "\n"
}

/// Each measured response as bars, and then the levels.
fn responses(robot: &Robot, models: &[String]) -> String {
    let mut text = String::new();
    for (name, model) in robot.sensor_models.iter().filter(|model| models.contains(model.0)) {
        _ = writeln!(text, "{name}\n  distance    reading   noise");
        let [low, high] = model.limits();
        for row in model.response.iter().step_by(model.response.len().div_ceil(16)) {
            let bar = "#".repeat((40.0 * (row[1] - low) / (high - low)).round() as usize);
            _ = writeln!(text, "  {:8.4} {:10.2} {:6.1}%  {bar}", row[0], row[1], 100.0 * row[2]);
        }
    }
    for input in robot.controller_inputs() {
        let levels: String = input.levels.iter().map(|(name, from)| format!(" {name} {from}")).collect();
        _ = writeln!(text, "Levels of {}:{levels}", input.name);
    }
    text
}
