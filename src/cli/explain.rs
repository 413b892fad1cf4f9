//! `glassbot explain`.

use super::arguments::TaskChanges;
use super::output::Output;
use crate::LoadedController;
use crate::Result;
use crate::commands::{self, ExplainRequest};
use crate::shell::quoted;
use clap::Args;
use std::path::PathBuf;

/// Read a controller: its rules, their meaning, and with a task what it is seen to do
#[derive(Args)]
#[command(after_help = "Example:\n  glassbot explain my-run/controller.toml maze-rbf")]
pub struct Explain {
    /// Rules (.rules), a controller file, a rule table (.csv), a Mealy string (.fsm) or a FREVO result (.zre)
    controller: PathBuf,
    /// A preset's name or an experiment file, on whose test to watch it drive
    task: Option<String>,
    /// Chooses the trials to watch
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    changes: TaskChanges,
}

impl Explain {
    pub(super) fn run(self) -> Result<Output> {
        let task = self.changes.load_if_named(self.task.as_deref())?;
        let controller =
            LoadedController::load(&self.controller, task.as_ref().map(|task| &task.loaded().experiment.task))?;
        let outcome =
            commands::explain(&controller, &ExplainRequest { task: task.as_ref(), seed: self.seed, draw: false })?;
        let path = quoted(&self.controller);
        let hint = match &self.task {
            Some(task) => format!("glassbot simplify {path} {} --out simple.rules", self.changes.repeat(task)),
            None => format!("glassbot explain {path} TASK    to watch it drive"),
        };
        Ok(Output::new(&outcome, &outcome).next([hint]))
    }
}
