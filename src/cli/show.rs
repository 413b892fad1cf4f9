//! `glassbot show`.

use super::arguments::{Force, TaskChanges};
use super::output::Output;
use crate::Result;
use crate::commands::{self, ShowRequest};
use clap::Args;
use std::path::PathBuf;

/// Draw a task, and list what its formulas can use
#[derive(Args)]
#[command(after_help = "Example:\n  glassbot show maze-rbf --arena maze-test")]
pub struct Show {
    /// A preset's name, or an experiment file
    task: String,
    /// Also save the arena as a picture
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    changes: TaskChanges,
    #[command(flatten)]
    force: Force,
}

impl Show {
    pub(super) fn run(self) -> Result<Output> {
        let request = ShowRequest { svg: self.svg, force: self.force.force };
        let outcome = commands::show(&self.changes.load(&self.task)?, &request)?;
        let mut output = Output::new(&outcome, &outcome);
        if let Some(path) = &request.svg {
            output = output.line(format_args!("\nSaved the picture as {}.", path.display()));
        }
        Ok(output.next([format!("glassbot train {}", self.changes.repeat(&self.task))]))
    }
}
