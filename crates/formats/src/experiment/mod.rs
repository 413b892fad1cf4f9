//! Experiment files: a task, the controller to train, its trainer and its budget.

mod layers;

pub use layers::Layers;

use crate::document::{typed, typed_by_kind};
use crate::toml_writer::{to_table_with_kind, to_text, to_value};
use crate::{FORMAT, Files, NoFiles, Origins, Result};
use glassbot_experiments::Experiment;
use glassbot_simulation::Task;
use glassbot_simulation::task::{Arena, Robot};
use glassbot_simulation::validation::{ValidationError, unknown};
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

/// The experiment that some layers make, and where each of its values was written.
pub fn from_layers(layers: Layers, default_name: &str, files: &dyn Files) -> Result<(Experiment, Origins)> {
    let Layers { table, origins, .. } = layers;
    Ok((experiment_of(table, default_name, files).map_err(|error| origins.locate(error))?, origins))
}

/// A built-in task.
pub fn preset_task(name: &str) -> Result<Task> {
    let (experiment, _) = from_layers(Layers::read(name, Path::new(""), &NoFiles)?, name, &NoFiles)?;
    Ok(experiment.task)
}

/// A built-in robot.
pub fn preset_robot(name: &str) -> Result<Robot> {
    let robot = Layers::read(name, Path::new(""), &NoFiles)?.table.remove("robot");
    Ok(typed("robot", robot.unwrap_or_else(|| Table::new().into()))?)
}

/// The arena of a preset or file, or the first if it has several.
pub fn first_arena(name: &str, files: &dyn Files) -> Result<(Arena, Origins)> {
    let mut layers = Layers::default();
    layers.set_arena(name, files)?;
    let value = &layers.table["arena"];
    let arena = typed("arena", value.get(0).unwrap_or(value).clone()).map_err(|fault| layers.origins.locate(fault))?;
    Ok((arena, layers.origins))
}

fn experiment_of(mut table: Table, default_name: &str, files: &dyn Files) -> Result<Experiment> {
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
    let load_start = |path| files.controller(Path::new(&typed::<String>("start_from", path)?), &task);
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
