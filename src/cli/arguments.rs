//! Arguments that several commands share, and how a hint repeats them.

use crate::shell::quoted;
use crate::{CompiledTask, InputError, LoadedController, LoadedExperiment, Result};
use clap::Args;
use std::path::PathBuf;

/// `--max-rules` for `max_rules`.
pub fn flag(option: &str) -> String {
    format!("--{}", option.replace('_', "-"))
}

/// Overrides of a task's keys.
#[derive(Args)]
pub struct Settings {
    /// Override a key of the task, as in --set trainer.population=100
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub values: Vec<String>,
}

/// What changes a task.
#[derive(Args)]
pub struct TaskChanges {
    /// Replace the task's arena with a preset or file
    #[arg(long)]
    pub arena: Option<String>,
    #[command(flatten)]
    pub settings: Settings,
}

impl TaskChanges {
    pub fn load(&self, task: &str) -> Result<LoadedExperiment> {
        LoadedExperiment::load_in_arena(task, self.arena.as_deref(), &self.settings.values)
    }

    /// For a command whose task may be left out.
    pub fn load_if_named(&self, task: Option<&str>) -> Result<Option<CompiledTask>> {
        for (option, is_given) in [("set", !self.settings.values.is_empty()), ("arena", self.arena.is_some())] {
            if is_given && task.is_none() {
                return Err(InputError::in_option(option, "there is no task to change").into());
            }
        }
        task.map(|task| self.load(task)?.compile()).transpose()
    }

    /// The task with these changes, as a hint must name it to mean the same.
    pub fn repeat(&self, task: &str) -> String {
        let mut words = quoted(task);
        if let Some(arena) = &self.arena {
            words += &format!(" --arena {}", quoted(arena));
        }
        for setting in &self.settings.values {
            words += &format!(" --set {}", quoted(setting));
        }
        words
    }
}

/// A controller, and the task to run it in.
#[derive(Args)]
pub struct ControllerInTask {
    /// Rules (.rules), a controller file, a rule table (.csv), a Mealy string (.fsm) or a FREVO result (.zre)
    pub controller: PathBuf,
    /// A preset's name, or an experiment file
    task: String,
    #[command(flatten)]
    changes: TaskChanges,
}

impl ControllerInTask {
    pub fn load(&self) -> Result<(LoadedController, CompiledTask)> {
        let task = self.changes.load(&self.task)?.compile()?;
        Ok((LoadedController::load(&self.controller, Some(&task.loaded().experiment.task))?, task))
    }

    /// See [`TaskChanges::repeat`].
    pub fn repeat_task(&self) -> String {
        self.changes.repeat(&self.task)
    }
}

/// The permission to replace files.
#[derive(Args)]
pub struct Force {
    /// Replace a finished run, a file that was edited, or one that this command did not write
    #[arg(long)]
    pub force: bool,
}
