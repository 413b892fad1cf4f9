use super::{Output, Settings};
use crate::analysis::explain::explain;
use crate::{Error, LoadedController, Result};
use clap::Args;
use std::path::PathBuf;

/// Read a controller: its rules, their meaning, and with a task what it is seen to do
#[derive(Args)]
#[command(after_help = "Example:\n  glassbot explain my-run/controller.toml maze-rbf")]
pub struct Explain {
    /// A controller file, a rule table (.csv), a Mealy string (.fsm) or a FREVO result (.zre)
    controller: PathBuf,
    /// A preset's name or an experiment file, on whose test to watch it drive
    task: Option<String>,
    /// Replace the task's arena with a preset or file
    #[arg(long, requires = "task")]
    arena: Option<String>,
    /// Chooses the trials to watch
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    settings: Settings,
}

impl Explain {
    pub(super) fn run(self) -> Result<Output> {
        let explanation = match &self.task {
            Some(task) => {
                let loaded = self.settings.load(task, self.arena.as_deref())?;
                let world = loaded.world()?;
                let controller = LoadedController::load(&self.controller, Some(&world.task))?.saved.controller;
                explain(&world, &controller, Some(&world.test_trials(self.seed)))
                    .map_err(|fault| loaded.locate(fault))?
            }
            None if !self.settings.values.is_empty() => return Err(Error::bad("--set", "there is no task to change")),
            None => {
                let loaded = LoadedController::load(&self.controller, None)?;
                let explanation =
                    loaded.saved.world().and_then(|world| explain(&world, &loaded.saved.controller, None));
                explanation.map_err(|fault| loaded.locate(fault))?
            }
        };
        let path = self.controller.display();
        let next = match &self.task {
            Some(task) => format!("glassbot simplify {path} {task} --out simple.toml"),
            None => format!("glassbot explain {path} TASK    to watch it drive"),
        };
        let text = format!("{explanation}\nNext:\n  {next}\n");
        Ok(Output::new(explanation, text))
    }
}
