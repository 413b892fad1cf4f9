use super::{Output, Settings};
use crate::Result;
use crate::files::export::{DEFAULT_NAME, Format, Overrides, export_file};
use clap::Args;
use std::path::PathBuf;

/// Write a controller as code for a robot, a Webots world or a graph
#[derive(Args)]
#[command(after_help = "Example:\n  glassbot export my-run/controller.toml --to c --out firmware")]
pub struct Export {
    /// A controller file, a rule table (.csv), a Mealy string (.fsm) or a FREVO result (.zre)
    controller: PathBuf,
    /// c, python, webots, dot, or fsm for a Mealy machine's string
    #[arg(long, value_name = "FORMAT")]
    to: Format,
    /// The folder to write into; fsm needs none
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Names the files, and begins each public name in C
    #[arg(long, default_value = DEFAULT_NAME)]
    name: String,
    /// Use this task's robot and arena [default: those in the controller's file]
    #[arg(long)]
    task: Option<String>,
    /// Put the Webots robot in this arena, a preset or file
    #[arg(long)]
    arena: Option<String>,
    #[command(flatten)]
    settings: Settings,
}

impl Export {
    pub(super) fn run(self) -> Result<Output> {
        let overrides = Overrides { task: self.task, arena: self.arena, settings: self.settings.values };
        let exported = export_file(&self.controller, &overrides, self.to, &self.name, self.out.as_deref())?;
        Ok(Output::new(&exported, exported.to_string()))
    }
}
