//! `glassbot report`.

use super::arguments::Force;
use super::output::Output;
use crate::Result;
use crate::commands::{self, ReportRequest};
use clap::Args;
use std::path::PathBuf;

/// Write DIR/report.html: a replay, trajectories, failures, rules and learning curves
#[derive(Args)]
#[command(after_help = "Example:\n  glassbot report my-run")]
pub struct Report {
    /// The folder of a run or a study
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    force: Force,
}

impl Report {
    pub(super) fn run(self) -> Result<Output> {
        let outcome = commands::report(&self.folder, &ReportRequest { force: self.force.force })?;
        Ok(Output::new(&outcome, &outcome).next(["open it in a browser"]))
    }
}
