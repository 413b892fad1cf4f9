//! `glassbot report`.

use super::arguments::{Force, TaskChanges};
use super::output::Output;
use crate::Result;
use crate::commands::{self, ReportRequest};
use clap::Args;
use std::io::IsTerminal;
use std::path::PathBuf;

/// Write a page with a replay, the rules, trajectories, failures and learning curves
#[derive(Args)]
#[command(after_help = "Example:\n  glassbot report my-run\n  glassbot report wall.rules maze-best")]
pub struct Report {
    /// The folder of a run or a study, for DIR/report.html; or rules or a controller, for a page beside them
    #[arg(value_name = "DIR|FILE")]
    path: PathBuf,
    /// A preset's name or an experiment file, in which FILE drives [default: that of the run it lies in]
    task: Option<String>,
    /// Do not open the page of a FILE in the browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    changes: TaskChanges,
    #[command(flatten)]
    force: Force,
}

impl Report {
    pub(super) fn run(self, as_json: bool) -> Result<Output> {
        let task = self.changes.load_if_named(self.task.as_deref())?;
        let outcome = commands::report(&self.path, &ReportRequest { task: task.as_ref(), force: self.force.force })?;
        // A script wants no window.
        let wants_window = outcome.is_of_file && !self.no_open && !as_json && std::io::stdout().is_terminal();
        let is_opened = wants_window && crate::open_in_browser(&outcome.report).is_ok();
        let output = Output::new(&outcome, &outcome);
        Ok(if is_opened { output } else { output.next(["open it in a browser"]) })
    }
}
