//! `glassbot init`.

use super::arguments::Force;
use super::output::Output;
use crate::Result;
use crate::commands::{self, InitRequest};
use crate::shell::quoted;
use clap::Args;
use std::path::PathBuf;

/// Print a commented experiment file to start from
#[derive(Args)]
#[command(after_help = format!("Presets: {}\n\nExample:\n  glassbot init light-net --out my-task.toml", commands::preset_names().join(", ")))]
pub struct Init {
    /// A built-in task, arena or robot, or the study light-paper or maze-paper
    #[arg(default_value = "maze-best")]
    preset: String,
    /// Write it to this file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
}

impl Init {
    pub(super) fn run(self) -> Result<Output> {
        let outcome = commands::init(&InitRequest { preset: self.preset, out: self.out, force: self.force.force })?;
        let Some(path) = &outcome.file else { return Ok(Output::new(&outcome, &outcome.text)) };
        let commands = if outcome.is_study { &["study"][..] } else { &["show", "train"] };
        let hints = commands.iter().map(|command| format!("glassbot {command} {}", quoted(path)));
        Ok(Output::new(&outcome, format_args!("Wrote {}, for you to edit.\n", path.display())).next(hints))
    }
}
