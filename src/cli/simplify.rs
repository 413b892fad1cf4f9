//! `glassbot simplify`.

use super::arguments::{ControllerInTask, Force};
use super::output::Output;
use super::progress::Bar;
use crate::Result;
use crate::commands::{self, SimplifyRequest};
use crate::shell::quoted;
use clap::Args;
use std::path::PathBuf;

/// Write a small machine that acts as a controller does: exactly if it can, else by imitating it
#[derive(Args)]
#[command(after_help = "Example:\n  glassbot simplify my-run/controller.toml maze-rbf --max-rules 8 --out simple.toml")]
pub struct Simplify {
    #[command(flatten)]
    in_task: ControllerInTask,
    /// At most this many rules, each state's "otherwise" included
    #[arg(long, value_name = "N")]
    max_rules: Option<usize>,
    /// At most this many states
    #[arg(long, value_name = "N")]
    max_states: Option<usize>,
    /// The file to write: rules if it ends in .rules, and else TOML
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The most robot-steps to spend on tuning [default: some seconds' worth]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// One seed always gives the same machine
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    force: Force,
}

impl Simplify {
    pub(super) fn run(self) -> Result<Output> {
        let (controller, task) = self.in_task.load()?;
        let Self { max_rules, max_states, steps, seed, .. } = self;
        let request = SimplifyRequest {
            max_rules,
            max_states,
            steps,
            seed,
            out: Some(self.out.clone()),
            force: self.force.force,
        };
        let outcome = commands::simplify(&controller, &task, &request, &Bar::new())?;
        let hints = ["explain", "check"]
            .map(|command| format!("glassbot {command} {} {}", quoted(&self.out), self.in_task.repeat_task()));
        Ok(Output::new(&outcome, &outcome).line(format_args!("\nSaved as {}.", self.out.display())).next(hints))
    }
}
