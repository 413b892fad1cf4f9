//! `glassbot reproduce`.

use super::output::Output;
use super::study::StudyOptions;
use crate::Result;
use clap::Args;

/// Repeat a paper's experiments, and judge its claims
#[derive(Args)]
#[command(after_help = "Example:\n  glassbot reproduce light --seeds 5\n\n\
    Each is an ordinary study, which `glassbot init light-paper` or `maze-paper` prints.")]
pub struct Reproduce {
    #[arg(value_parser = ["light", "maze"])]
    paper: String,
    #[command(flatten)]
    options: StudyOptions,
}

impl Reproduce {
    pub(super) fn run(self) -> Result<Output> {
        self.options.run(&format!("{}-paper", self.paper))
    }
}
