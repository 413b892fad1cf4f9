//! `glassbot study`.

use super::arguments::{Force, Settings};
use super::output::Output;
use super::progress::Bar;
use crate::Result;
use crate::commands::{self, Shard, StudyRequest};
use clap::Args;
use std::path::PathBuf;

/// Train variants on many seeds, and compare them
#[derive(Args)]
#[command(after_help = "Example:\n  glassbot study examples/studies/first.toml --out my-study")]
pub struct Study {
    /// A study file, or light-paper or maze-paper
    study: String,
    #[command(flatten)]
    options: StudyOptions,
}

#[derive(Args)]
pub struct StudyOptions {
    /// The study's folder; runs that are there already are kept [default: a new numbered folder in runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Without --out, go on in the study's last numbered folder
    #[arg(long)]
    resume: bool,
    /// Give each variant this many seeds
    #[arg(long, value_name = "N")]
    seeds: Option<u64>,
    /// Do only the Ith of N parts; the last part to finish writes the tables
    #[arg(long, value_name = "I/N", requires = "out")]
    shard: Option<Shard>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    force: Force,
}

impl Study {
    pub(super) fn run(self) -> Result<Output> {
        self.options.run(&self.study)
    }
}

impl StudyOptions {
    pub(super) fn run(self, study: &str) -> Result<Output> {
        let Self { out, resume, seeds, shard, settings, force } = self;
        let request = StudyRequest { seeds, settings: settings.values, out, resume, shard, force: force.force };
        let outcome = commands::study(study, &request, &Bar::catching_interrupts())?;
        let hint = match &outcome.report {
            Some(page) => format!("open {}. Beside it are runs.csv, tables.md and tables.tex.", page.display()),
            None => "run the other shards. The last to finish writes the tables.".into(),
        };
        Ok(Output::new(&outcome, &outcome).next([hint]).passed_if(outcome.failed == 0))
    }
}
