//! The built-in tasks, arenas and robots. They are ordinary experiment files.

use crate::FORMAT;
use crate::toml_writer::{to_text, to_value};
use glassbot_simulation::task::generator;
use toml::Table;

macro_rules! presets {
    ($folder:literal: $($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!("../presets/", $folder, "/", $name, ".toml")))),+]
    };
}

/// Each preset's name and text.
pub type Presets = &'static [(&'static str, &'static str)];

pub const TASKS: Presets = presets!("tasks":
    "light-net",
    "light-mealy",
    "light-best",
    "maze-rbf",
    "maze-q",
    "maze-hybrid",
    "maze-best",
    "maze-safe", "explore",
    "kheperax",
);
pub const ARENAS: Presets = presets!("arenas": "light-field", "maze-train", "maze-test");
pub const ROBOTS: Presets =
    presets!("robots": "light-robot", "e-puck", "e-puck-paper", "e-puck-webots", "e-puck-enki", "khepera");
/// These are study files, not experiment files.
pub const STUDIES: Presets = presets!("studies": "light-paper", "maze-paper");

pub fn study(name: &str) -> Option<&'static str> {
    STUDIES.iter().find(|preset| preset.0 == name).map(|preset| preset.1)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    TASKS.iter().chain(ARENAS).chain(ROBOTS).map(|preset| preset.0).chain(["random-maze-1"])
}

pub fn text(name: &str) -> Option<String> {
    let generated =
        |arena| to_text(&Table::from_iter([("format".into(), FORMAT.into()), ("arena".into(), to_value(arena))]));
    let written = TASKS.iter().chain(ARENAS).chain(ROBOTS).find(|preset| preset.0 == name);
    written.map(|preset| preset.1.into()).or_else(|| generator::named(name).map(generated))
}
