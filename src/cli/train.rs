//! `glassbot train`.

use super::arguments::{Force, TaskChanges};
use super::output::Output;
use super::progress::Bar;
use crate::LoadedController;
use crate::Result;
use crate::commands::{self, RunLocation, TrainRequest};
use crate::folders::edited_rules;
use crate::folders::layout::{CONTROLLER, EXPERIMENT, RULES};
use crate::shell::quoted;
use clap::Args;
use std::path::PathBuf;

/// Train a controller, save it, and test it on trials that it never saw
#[derive(Args)]
#[command(after_help = "Example:\n  glassbot train light-net --seed 7 --out my-run")]
pub struct Train {
    /// A preset's name, or an experiment file
    task: String,
    /// One seed always gives the same champion [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The run's folder [default: a new numbered folder in runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Go on with the run in --out, or else with the task's last numbered run
    #[arg(long)]
    resume: bool,
    /// Begin from a saved controller
    #[arg(long, value_name = "CONTROLLER")]
    from: Option<PathBuf>,
    /// Train until the champion is proved never to crash, with a guard if it needs one
    #[arg(long)]
    prove: bool,
    #[command(flatten)]
    changes: TaskChanges,
    #[command(flatten)]
    force: Force,
}

impl Train {
    pub(super) fn run(self) -> Result<Output> {
        let task = self.changes.load(&self.task)?;
        let start = self.from.map(|path| LoadedController::load(&path, Some(&task.experiment.task))).transpose()?;
        let request = TrainRequest {
            seed: self.seed,
            start_from: start.as_ref(),
            prove: self.prove,
            out: self.out.map_or(RunLocation::Numbered, RunLocation::Folder),
            resume: self.resume,
            force: self.force.force,
        };
        let outcome = commands::train(&task, &request, &Bar::catching_interrupts())?;
        let folder = outcome.folder.as_ref().expect("the request names a folder");
        let [controller, experiment] = [CONTROLLER, EXPERIMENT].map(|name| quoted(folder.join(name)));
        let hints =
            [format!("glassbot explain {controller} {experiment}"), format!("glassbot report {}", quoted(folder))];
        let rules = folder.join(RULES);
        let are_champion = rules.exists() && edited_rules::note(folder).is_none();
        let also = if are_champion { format!(", and as rules in {}", quoted(rules)) } else { String::new() };
        Ok(Output::new(&outcome, &outcome)
            .line(format_args!("Saved as {controller}{also}."))
            .next(hints)
            .passed_if(outcome.passed()))
    }
}
