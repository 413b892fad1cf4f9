use super::progress::Progress;
use super::{Output, Settings};
use crate::Result;
use crate::files::study::{Changes, StudyFolder, load};
use clap::Args;
use glassbot_experiments::study::Shard;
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
}

impl Study {
    pub(super) fn run(self) -> Result<Output> {
        self.options.run(&self.study)
    }
}

impl StudyOptions {
    pub(super) fn run(self, study: &str) -> Result<Output> {
        let study = load(study, &Changes { seeds: self.seeds, settings: self.settings.values })?;
        let folder = StudyFolder::choose(self.out.as_deref(), self.resume, study)?;
        let progress = Progress::catching_interrupts();
        let show = |done, all| progress.show(done as f64 / all as f64, || format!("{done} of {all} runs"));
        let outcome = folder.run(self.shard.unwrap_or(Shard::WHOLE), show)?;
        Ok(Output { passed: outcome.failed == 0, ..Output::new(&outcome, outcome.text.clone()) })
    }
}
