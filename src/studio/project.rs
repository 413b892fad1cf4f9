//! The folder's task and controller as they were last read, and what the page is told of them.

use super::actions::refusal;
use super::catalogue;
use super::folder::{Folder, RULES, TASK, WEIGHTS, version_of};
use crate::disk::Disk;
use crate::task::FittedTask;
use crate::{CompiledTask, Error, LoadedController, LoadedExperiment, Place, Result};
use glassbot_controllers::rules::{RuleError, RuleFile};
use glassbot_formats::Source;
use glassbot_formats::experiment::Layers;
use glassbot_interop::read_bytes;
use glassbot_report::replay::RobotDrawing;
use glassbot_report::{pictures, task_words};
use glassbot_simulation::task::{Arena, Shape};
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::PathBuf;
use std::sync::Arc;

/// With more corners than this, an arena's walls are drawn but cannot be picked.
const MOST_EDITABLE_POINTS: usize = 20_000;
const PLAN_PIXELS: f64 = 480.0;

/// Each changes whenever anything that the task, or the controller, is read from does.
#[derive(Deserialize)]
pub struct Stamps {
    task: String,
    controller: String,
}

#[derive(Clone, Default)]
pub struct Project {
    pub task: Arc<OpenTask>,
    controller: Arc<OpenController>,
}

#[derive(Default)]
pub struct OpenTask {
    stamp: String,
    pub text: String,
    /// The other files that it names.
    named_files: Vec<PathBuf>,
    /// It can be drawn and edited even if its parts do not fit together.
    pub loaded: Option<LoadedExperiment>,
    compiled: Option<Arc<CompiledTask>>,
    fault: Option<Error>,
}

#[derive(Default)]
struct OpenController {
    stamp: String,
    rules: String,
    ready: Option<Arc<Ready>>,
    fault: Option<Fault>,
}

enum Fault {
    InRules(RuleError),
    Other(Error),
}

/// A controller in a task that it can run in.
pub struct Ready {
    pub task: Arc<CompiledTask>,
    pub controller: LoadedController,
    /// [`RULES`] or [`WEIGHTS`].
    pub file: &'static str,
    /// For each of a machine's rules, its line in the file.
    pub lines: Vec<usize>,
}

impl Project {
    /// Reads again whatever has changed on the disk.
    pub fn refresh(&mut self, folder: &Folder) {
        // A task that did not load may name a file that has been mended since.
        let is_unread = self.task.loaded.is_none();
        if is_unread || self.task.stamp != OpenTask::stamp(&folder.read(TASK), &self.task.named_files) {
            self.task = Arc::new(OpenTask::read(folder));
        }
        let [rules, weights] = [RULES, WEIGHTS].map(|name| folder.read(name));
        let stamp = version_of(format!("{} {rules:?} {weights:?}", self.task.stamp));
        if self.controller.stamp != stamp {
            let read = self.task.compiled.as_ref().map(|task| Ready::read(task, rules.clone()?, weights?));
            let (ready, fault) = match read.unwrap_or(Ok(None)) {
                Ok(ready) => (ready.map(Arc::new), None),
                Err(fault) => (None, Some(fault)),
            };
            self.controller = Arc::new(OpenController { stamp, rules: rules.unwrap_or_default(), ready, fault });
        }
    }

    pub fn compiled(&self) -> Result<Arc<CompiledTask>> {
        self.task.compiled.clone().ok_or_else(|| self.task.why_not())
    }

    pub fn ready(&self) -> Result<Arc<Ready>> {
        self.compiled()?;
        self.controller.ready.clone().ok_or_else(|| match &self.controller.fault {
            Some(Fault::InRules(fault)) => refusal(format_args!("{RULES}:{}: {}", fault.line, fault.message)),
            Some(Fault::Other(error)) => error.clone(),
            None => refusal("There are no rules yet. Train some, or write your own."),
        })
    }

    /// The task and the controller for the page, each only if the page does not know it yet.
    pub fn views(&self, folder: &Folder, known: &Stamps) -> (Option<Value>, Option<Value>) {
        let task = (known.task != self.task.stamp).then(|| self.task.view(folder));
        (task, (known.controller != self.controller.stamp).then(|| self.controller.view(folder)))
    }
}

/// Reads a text as if it were the folder's task.
pub fn load_task(folder: &Folder, text: &str) -> Result<LoadedExperiment> {
    let source = Source::new(folder.root.join(TASK).display(), text);
    LoadedExperiment::from_layers(Layers::parse(source, &folder.root, &Disk)?, "task", None, &[])
}

impl OpenTask {
    fn stamp(text: &Result<String>, named_files: &[PathBuf]) -> String {
        let of_file = |path: &PathBuf| version_of(read_bytes(path).unwrap_or_default());
        let own = text.as_ref().map_or_else(Error::to_string, version_of);
        version_of(own + &named_files.iter().map(of_file).collect::<String>())
    }

    fn read(folder: &Folder) -> Self {
        let text = folder.read(TASK);
        let loaded = text.clone().and_then(|text| load_task(folder, &text));
        let own_path = folder.root.join(TASK);
        let files = loaded.iter().flat_map(LoadedExperiment::files);
        let named_files: Vec<PathBuf> =
            files.filter(|path| path.is_absolute() && *path != own_path).map(PathBuf::from).collect();
        let compiled = loaded.clone().and_then(LoadedExperiment::compile).map(Arc::new);
        let stamp = match &loaded {
            Ok(_) => Self::stamp(&text, &named_files),
            Err(error) => Self::stamp(&text, &[]) + &version_of(error.to_string()),
        };
        let fault = compiled.as_ref().err().filter(|_| folder.has(TASK)).cloned();
        Self { stamp, text: text.unwrap_or_default(), named_files, loaded: loaded.ok(), compiled: compiled.ok(), fault }
    }

    /// Why it cannot be used.
    pub fn why_not(&self) -> Error {
        self.fault.clone().unwrap_or_else(|| refusal("There is no task yet. Choose one to begin from."))
    }

    fn view(&self, folder: &Folder) -> Value {
        json!({
            "stamp": self.stamp,
            "exists": folder.has(TASK),
            "text": self.text,
            "version": version_of(&self.text),
            "fault": self.fault.as_ref().map(|error| fault_view(folder, error, TASK)),
            "setting": self.loaded.as_ref().map(|loaded| self.setting(loaded)),
        })
    }

    fn setting(&self, loaded: &LoadedExperiment) -> Value {
        let task = &loaded.experiment.task;
        let first = &task.arenas[0];
        let shapes = first.walls.iter().chain(&first.zones).chain(&first.patches);
        let corners = |shape: &Shape| {
            4 + shape.polygon.iter().chain(&shape.line).chain(&shape.holes).map(Vec::len).sum::<usize>()
        };
        let is_editable = shapes.map(corners).sum::<usize>() <= MOST_EDITABLE_POINTS;
        let bare = Arena { bounds: first.bounds, steps: first.steps, ..Arena::default() };
        let world = self.compiled.as_ref().map(|compiled| &compiled.world);
        let quantities = world.iter().flat_map(|world| &world.quantities).map(|it| [&it.name, &it.meaning]);
        let goal = catalogue::goal_of(&self.text);
        json!({
            "arena": if is_editable { first } else { &bare },
            "plan": plan(&first.with_each_layout()[0], 0),
            "layouts": task.arenas.iter().map(|arena| arena.layouts.len().max(1)).sum::<usize>(),
            "robot": RobotDrawing::of(&task.robot),
            "robot_name": catalogue::robot_of(&self.text),
            "inputs": task.robot.controller_inputs().iter().map(|input| &input.name).collect::<Vec<_>>(),
            "goal": goal.map(|goal| goal.preset()),
            "missing": goal.and_then(|goal| catalogue::missing_for(goal, task)),
            "words": world.map(task_words::task),
            "starts": task.test.starts,
            "formulas": { "success": task.trial.success, "stop": task.trial.stop, "total": task.score.total },
            "quantities": quantities.collect::<Vec<_>>(),
        })
    }
}

/// One layout, for the page to draw on.
pub fn plan(arena: &Arena, layout: usize) -> Value {
    json!({ "layout": layout, "bounds": arena.bounds, "svg": pictures::plan(arena, PLAN_PIXELS).as_str() })
}

/// A fault, with its line if it is in the file `name`.
fn fault_view(folder: &Folder, error: &Error, name: &str) -> Value {
    match error {
        Error::BadInput(fault) => match &fault.place {
            Place::File { name: file, line: Some((line, _)) } if folder.shorten(file) == name => {
                json!({ "message": folder.shorten(&fault.message), "line": line })
            }
            _ => json!({ "message": folder.describe(error) }),
        },
        _ => json!({ "message": folder.describe(error) }),
    }
}

impl OpenController {
    fn view(&self, folder: &Folder) -> Value {
        let fault = self.fault.as_ref().map(|fault| match fault {
            Fault::InRules(RuleError { line, columns, message }) => {
                json!({ "message": message, "line": line, "columns": [columns.start, columns.end] })
            }
            Fault::Other(error) => fault_view(folder, error, RULES),
        });
        json!({
            "stamp": self.stamp,
            "text": self.rules,
            "version": version_of(&self.rules),
            "fault": fault,
            "note": self.ready.as_ref().and_then(|ready| ready.controller.robot_note(&ready.task.world.task.robot)),
            "is_ready": self.ready.is_some(),
            "has_rules": self.ready.as_ref().is_none_or(|ready| ready.file == RULES),
        })
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl Ready {
    fn read(task: &Arc<CompiledTask>, rules: String, weights: String) -> std::result::Result<Option<Self>, Fault> {
        if !rules.trim().is_empty() {
            let lines = RuleFile::parse(&rules, &task.world.task.robot).map_err(Fault::InRules)?.lines;
            let source = Source::new(RULES, &rules);
            let controller = LoadedController::from_rules_source(&source, &task.world.task).map_err(Error::from)?;
            let task = match task.with_inputs_for(&controller)? {
                FittedTask::Same(_) => task.clone(),
                FittedTask::Widened(widened) => widened.into(),
            };
            return Ok(Some(Self { task, controller, file: RULES, lines }));
        }
        if weights.is_empty() {
            return Ok(None);
        }
        let controller = LoadedController::parse(&weights, Some(&task.world.task))?;
        controller.fitted_to(&task.world.task)?;
        Ok(Some(Self { task: task.clone(), controller, file: WEIGHTS, lines: Vec::new() }))
    }
}

/// Makes a controller the folder's own, and says where the one before it is kept.
pub fn adopt(folder: &Folder, controller: &LoadedController) -> Result<Vec<String>> {
    let saved = &controller.saved;
    let kept = match saved.to_rules() {
        Some(rules) => [folder.replace(RULES, rules)?, folder.put_away(WEIGHTS)?],
        None => [folder.replace(WEIGHTS, saved.to_toml())?, folder.put_away(RULES)?],
    };
    Ok(kept.into_iter().flatten().map(|name| format!("The controller before this one is kept as {name}.")).collect())
}
