use super::Output;
use crate::files::{experiment::presets, text};
use crate::{Error, Result};
use clap::Args;
use glassbot_simulation::validation::unknown;
use serde_json::json;
use std::path::PathBuf;

/// Print a commented experiment file to start from
#[derive(Args)]
#[command(after_help = format!("Presets: {}\n\nExample:\n  glassbot init light-net --out my-task.toml", presets::names().collect::<Vec<_>>().join(", ")))]
pub struct Init {
    /// A built-in task, arena or robot, or the study light-paper or maze-paper
    #[arg(default_value = "maze-best")]
    preset: String,
    /// Write it to this new file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Init {
    pub(super) fn run(self) -> Result<Output> {
        let study = presets::study(&self.preset);
        let contents = study
            .map(String::from)
            .or_else(|| presets::text(&self.preset))
            .ok_or_else(|| Error::bad("init", unknown("preset", &self.preset, presets::names())))?;
        let json = json!({ "preset": self.preset, "text": contents, "file": self.out.as_ref().map(|path| path.display().to_string()) });
        let Some(path) = self.out else { return Ok(Output::new(json, contents)) };
        if path.exists() {
            return Err(Error::bad(path.display(), "this file exists already; choose another name"));
        }
        text::write(&path, &contents)?;
        let commands = if study.is_some() { &["study"][..] } else { &["show", "train"] };
        let next: String =
            commands.iter().map(|command| format!("  glassbot {command} {}\n", path.display())).collect();
        Ok(Output::new(json, format!("Wrote {}. Edit it, then:\n{next}", path.display())))
    }
}
