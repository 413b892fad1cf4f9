//! `glassbot eval`.

use super::arguments::{ControllerInTask, Force};
use super::output::Output;
use super::progress::Bar;
use crate::Result;
use crate::commands::{self, EvalRequest, StartsFrom};
use crate::shell::quoted;
use clap::Args;
use std::path::PathBuf;

/// Run a controller on many trials
#[derive(Args)]
#[command(after_help = "Example:\n  glassbot eval my-run/controller.toml light-net --trials 1000000")]
pub struct Eval {
    #[command(flatten)]
    in_task: ControllerInTask,
    /// How many trials [default: the task's test.trials, or one for each row of --starts]
    #[arg(long, value_name = "N")]
    trials: Option<u64>,
    /// Chooses the trials and their noise
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Start as the task's test does, not from the arena's listed starts
    #[arg(long, conflicts_with = "starts")]
    test: bool,
    /// Start from these rows of x,y,heading_deg, and perhaps light_x,light_y
    #[arg(long, value_name = "IN.csv")]
    starts: Option<PathBuf>,
    /// Write a row for each trial
    #[arg(long, value_name = "OUT.csv")]
    per_trial: Option<PathBuf>,
    /// Write a row for each step of each trial
    #[arg(long, value_name = "OUT.csv")]
    trace: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
}

impl Eval {
    pub(super) fn run(self) -> Result<Output> {
        let (controller, task) = self.in_task.load()?;
        let request = EvalRequest {
            seed: self.seed,
            trials: self.trials,
            test: self.test,
            starts: self.starts.map(StartsFrom::File),
            per_trial: self.per_trial,
            trace: self.trace,
            force: self.force.force,
            ..EvalRequest::default()
        };
        let outcome = commands::eval(&controller, &task, &request, &Bar::new())?;
        let check = format!("glassbot check {} {}", quoted(&self.in_task.controller), self.in_task.repeat_task());
        Ok(Output::new(&outcome, &outcome).next([check]))
    }
}
