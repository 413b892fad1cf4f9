//! Experiment files: a task, the controller to train, its trainer and its budget.

mod layers;
pub mod presets;
mod random_maze;

pub use layers::Layers;

use crate::document::{Origins, typed, typed_by_kind};
use crate::toml_writer::{to_table_with_kind, to_text, to_value};
use crate::{Error, FORMAT, LoadedController, Result};
use glassbot_experiments::Experiment;
use glassbot_simulation::task::Arena;
use glassbot_simulation::validation::{ValidationError, unknown};
use glassbot_simulation::{Task, World};
use glassbot_training::Budget;
use std::path::Path;
use toml::{Table, Value};

const KEYS: [&str; 13] = [
    "format",
    "base",
    "name",
    "start_from",
    "arena",
    "robot",
    "trial",
    "score",
    "controller",
    "trainer",
    "budget",
    "test",
    "proof",
];
/// Enough for the default trainer to settle on tasks like the presets, in a few seconds.
const DEFAULT_STEPS: u64 = 500_000_000;

/// An experiment, and where each of its values was written.
#[derive(Clone, Debug)]
pub struct LoadedExperiment {
    pub experiment: Experiment,
    pub origins: Origins,
}

impl LoadedExperiment {
    /// Reads a preset or file, and applies `key=value` settings in order.
    pub fn load(task: &str, settings: &[String]) -> Result<Self> {
        Self::load_in_arena(task, None, settings)
    }

    /// As [`Self::load`], with the task's arena replaced first.
    pub fn load_in_arena(task: &str, arena: Option<&str>, settings: &[String]) -> Result<Self> {
        let mut layers = Layers::read(task, Path::new(""))?;
        if let Some(arena) = arena {
            layers.set_value("arena", Some(arena.into()), Path::new(""), format!("--arena {arena}"))?;
        }
        settings.iter().try_for_each(|setting| layers.set(setting))?;
        Self::from_layers(layers, &Path::new(task).file_stem().unwrap_or_default().to_string_lossy())
    }

    pub fn from_layers(Layers { table, origins, .. }: Layers, default_name: &str) -> Result<Self> {
        let experiment = experiment_of(table, default_name).map_err(|error| origins.locate(error))?;
        Ok(Self { experiment, origins })
    }

    pub fn world(&self) -> Result<World> {
        World::new(self.experiment.task.clone()).map_err(|fault| self.locate(fault))
    }

    pub fn for_training(&self) -> Result<glassbot_experiments::CompiledExperiment> {
        glassbot_experiments::CompiledExperiment::new(self.experiment.clone()).map_err(|fault| self.locate(fault))
    }

    /// Adds the file and line to a fault that was found while the experiment ran.
    pub fn locate(&self, error: impl Into<Error>) -> Error {
        self.origins.locate(error)
    }
}

fn experiment_of(mut table: Table, default_name: &str) -> Result<Experiment> {
    if let Some(key) = table.keys().find(|key| !KEYS[2..].contains(&key.as_str())) {
        let hint = if key == "kind" { "; this looks like a controller, and a task is needed here" } else { "" };
        return Err(ValidationError::new(key, unknown("key", key, KEYS) + hint).into());
    }
    formulas_as_text(&mut table);
    let mut required = |key: &str| {
        table.remove(key).ok_or_else(|| ValidationError::new("", format_args!("a task needs `{key}`; a first line such as base = \"maze-best\" takes whatever is left out from a preset")))
    };
    let (arena, robot, score) = (required("arena")?, required("robot")?, required("score")?);
    let arenas: Vec<Arena> = if arena.is_array() { typed("arena", arena)? } else { vec![typed("arena", arena)?] };
    let (name, start_from, budget) = (table.remove("name"), table.remove("start_from"), table.remove("budget"));
    let proof = table.remove("proof").map(|proof| typed("proof", proof)).transpose()?;
    let mut section = |key: &str| table.remove(key).unwrap_or_else(|| Table::new().into());
    let task = Task {
        arenas,
        robot: typed("robot", robot)?,
        trial: typed("trial", section("trial"))?,
        score: typed("score", score)?,
        test: typed("test", section("test"))?,
    };
    task.check()?;
    let load_start = |path| {
        LoadedController::load(Path::new(&typed::<String>("start_from", path)?), Some(&task))
            .map(|loaded| loaded.saved.controller)
    };
    Ok(Experiment {
        name: name.map_or(Ok(default_name.into()), |name| typed("name", name))?,
        controller: typed_by_kind("controller", section("controller"), "machine")?,
        trainer: typed_by_kind("trainer", section("trainer"), "default")?,
        budget: budget
            .map_or(Ok(Budget { steps: Some(DEFAULT_STEPS), ..Budget::default() }), |budget| typed("budget", budget))?,
        start_from: start_from.map(load_start).transpose()?,
        proof,
        task,
    })
}

/// A formula that is just a number, `true` or `false` needs no quotes.
fn formulas_as_text(table: &mut Table) {
    fn as_text(value: &mut Value) {
        match value {
            Value::Integer(_) | Value::Float(_) | Value::Boolean(_) => *value = value.to_string().into(),
            Value::Table(table) => table.iter_mut().for_each(|(_, value)| as_text(value)),
            _ => {}
        }
    }
    table.get_mut("score").into_iter().for_each(as_text);
    for key in ["stop", "success"] {
        table.get_mut("trial").and_then(|trial| trial.get_mut(key)).into_iter().for_each(as_text);
    }
}

/// The whole experiment as a file that depends on no other, apart from the controller at `start_from`.
pub fn to_toml(experiment: &Experiment, start_from: &str) -> String {
    let Experiment { name, task, controller, trainer, budget, .. } = experiment;
    let mut table = Table::from_iter([("format".into(), FORMAT.into()), ("name".into(), name.as_str().into())]);
    table.extend(experiment.start_from.as_ref().map(|_| ("start_from".into(), start_from.into())));
    let sections = [
        ("trial", to_value(&task.trial)),
        ("score", to_value(&task.score)),
        ("controller", to_table_with_kind(controller).into()),
        ("trainer", to_table_with_kind(trainer).into()),
        ("budget", to_value(budget)),
        ("test", to_value(&task.test)),
        ("robot", to_value(&task.robot)),
        ("arena", if let [only] = &task.arenas[..] { to_value(only) } else { to_value(&task.arenas) }),
    ];
    table.extend(sections.map(|(key, value)| (key.into(), value)));
    table.extend(experiment.proof.map(|proof| ("proof".into(), to_value(proof))));
    to_text(&table)
}
