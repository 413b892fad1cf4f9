//! `glassbot export`.

use super::arguments::{Force, Settings};
use super::output::Output;
use crate::Result;
use crate::commands::{self, ExportFormat, ExportRequest};
use crate::shell::quoted;
use crate::{InputError, LoadedController, LoadedExperiment};
use clap::Args;
use std::path::PathBuf;

/// Write a controller as code for a robot, a Webots world or a graph
#[derive(Args)]
#[command(after_help = "Example:\n  glassbot export my-run/controller.toml --to c --out firmware")]
pub struct Export {
    /// Rules (.rules), a controller file, a rule table (.csv), a Mealy string (.fsm) or a FREVO result (.zre)
    controller: PathBuf,
    /// c, python, arduino, aseba (Thymio), ros2, webots, rules, dot, or fsm for a Mealy machine's string
    #[arg(long, value_name = "FORMAT")]
    to: ExportFormat,
    /// The folder to write into; fsm needs none
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Names the files, and begins each public name in C
    #[arg(long, default_value_t = ExportRequest::default().name)]
    name: String,
    /// Use this task's robot and arena [default: those in the controller's file]
    #[arg(long)]
    task: Option<String>,
    /// Put the Webots robot in this arena, a preset or file
    #[arg(long)]
    arena: Option<String>,
    /// Refuse C or a sketch that does not fit this chip: uno, nano, leonardo, micro, mega or atmega168 [default for arduino: uno]
    #[arg(long)]
    chip: Option<String>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    force: Force,
}

impl Export {
    pub(super) fn run(self) -> Result<Output> {
        if self.task.is_none() && !self.settings.values.is_empty() {
            return Err(InputError::in_option("set", "it changes a task").advise("name one with", "task").into());
        }
        let load = |task: &String| LoadedExperiment::load_in_arena(task, self.arena.as_deref(), &self.settings.values);
        let task = self.task.as_ref().map(load).transpose()?;
        let controller = LoadedController::load(&self.controller, task.as_ref().map(|task| &task.experiment.task))?;
        // A task has been given its arena already.
        let arena = self.arena.filter(|_| task.is_none());
        let request = ExportRequest {
            to: self.to,
            out: self.out,
            name: self.name,
            task: task.as_ref(),
            arena,
            chip: self.chip,
            force: self.force.force,
        };
        let outcome = commands::export(&controller, &request)?;
        let output = Output::new(&outcome, &outcome);
        let first = outcome.files.first().map(quoted).unwrap_or_default();
        Ok(match outcome.to {
            ExportFormat::C => {
                output.next([format!("add both files to your firmware. The top of {first} shows the calls.")])
            }
            ExportFormat::Python => {
                output.next([format!("copy it to your robot. The top of {first} shows the calls.")])
            }
            ExportFormat::Arduino => {
                output.next([format!("open {first} in the Arduino IDE, set its pins, and upload it.")])
            }
            ExportFormat::Aseba => output
                .next([format!("open {first} in Aseba Studio, load and run it, and press Thymio's forward button.")]),
            ExportFormat::Ros2 => {
                let name = &request.name;
                output.next([format!(
                    "with its folder in a workspace: colcon build && source install/setup.bash && ros2 run {name} drive"
                )])
            }
            ExportFormat::Webots => output.next([format!("webots {first}")]),
            ExportFormat::Dot => output.next([format!("dot -Tsvg -O {first}")]),
            ExportFormat::Rules => output.next([format!("edit it, and watch it drive: glassbot report {first} TASK")]),
            ExportFormat::Fsm => output,
        })
    }
}
