use super::Output;
use crate::Result;
use crate::files::report;
use clap::Args;
use std::path::PathBuf;

/// Write DIR/report.html: a replay, trajectories, failures, rules and learning curves
#[derive(Args)]
#[command(after_help = "Example:\n  glassbot report my-run")]
pub struct Report {
    /// The folder of a run or a study
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Report {
    pub(super) fn run(self) -> Result<Output> {
        let written = report::write(&self.folder)?;
        Ok(Output::new(&written, written.text()))
    }
}
