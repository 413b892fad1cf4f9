//! `glassbot explain`.

use super::arguments::{TaskChanges, quoted};
use super::output::Output;
use crate::Result;
use crate::commands::{self, ExplainRequest};
use crate::{InputError, LoadedController};
use clap::Args;
use std::path::PathBuf;

/// Read a controller: its rules, their meaning, and with a task what it is seen to do
#[derive(Args)]
#[command(after_help = "Example:\n  glassbot explain my-run/controller.toml maze-rbf")]
pub struct Explain {
    /// A controller file, a rule table (.csv), a Mealy string (.fsm) or a FREVO result (.zre)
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
        if self.task.is_none() && !self.changes.settings.values.is_empty() {
            return Err(InputError::in_option("set", "there is no task to change").into());
        }
        if self.task.is_none() && self.changes.arena.is_some() {
            return Err(InputError::in_option("arena", "there is no task to change").into());
        }
        let task = self.task.as_ref().map(|task| self.changes.load(task)?.compile()).transpose()?;
        let controller =
            LoadedController::load(&self.controller, task.as_ref().map(|task| &task.loaded().experiment.task))?;
        let outcome =
            commands::explain(&controller, &ExplainRequest { task: task.as_ref(), seed: self.seed, draw: false })?;
        let path = quoted(&self.controller);
        let hint = match &self.task {
            Some(task) => format!("glassbot simplify {path} {} --out simple.toml", self.changes.repeat(task)),
            None => format!("glassbot explain {path} TASK    to watch it drive"),
        };
        Ok(Output::new(&outcome.explanation, &outcome).next([hint]))
    }
}
