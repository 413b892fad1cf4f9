//! `init`: gives a preset's text, to start a task from.

use crate::disk::{Mark, Outputs};
use crate::{Error, Result};
use glassbot_formats::presets;
use glassbot_simulation::validation::unknown;
use serde::Serialize;
use std::path::{Path, PathBuf};

/// The options of [`init`].
#[derive(Clone, Debug)]
pub struct InitRequest {
    /// A built-in task, arena, robot or study.
    pub preset: String,
    /// A file to write it to.
    pub out: Option<PathBuf>,
    /// Replace whatever file is there.
    pub force: bool,
}

impl Default for InitRequest {
    fn default() -> Self {
        Self { preset: "maze-best".into(), out: None, force: false }
    }
}

/// The result of [`init`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct InitOutcome {
    /// The preset's name.
    pub preset: String,
    /// Its text, with comments.
    pub text: String,
    /// The file that it was written to.
    pub file: Option<PathBuf>,
    /// Whether it is a study, and not a task or a part of one.
    #[serde(skip)]
    pub is_study: bool,
}

/// The names of the built-in tasks, arenas and robots.
pub fn preset_names() -> Vec<&'static str> {
    presets::names().collect()
}

/// Gives a preset as a commented file.
pub fn init(request: &InitRequest) -> Result<InitOutcome> {
    let InitRequest { preset, out, force } = request;
    let study = presets::study(preset);
    let text = study.map(String::from).or_else(|| presets::text(preset));
    let text = text.ok_or_else(|| Error::bad_file(Path::new("init"), unknown("preset", preset, presets::names())))?;
    if let Some(path) = out {
        // The file is there to be edited, so it carries no hash.
        Outputs::new("init", *force).write(path, Mark::None, &text)?;
    }
    Ok(InitOutcome { preset: preset.clone(), text, file: out.clone(), is_study: study.is_some() })
}
