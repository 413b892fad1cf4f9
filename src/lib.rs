//! Robot controllers you can read.
//!
//! Load a preset or an experiment file with [`LoadedExperiment::load`]. Then [`train`] a controller,
//! [`evaluate`] it, [`explain`] it, and [`check`] that it never crashes.
//!
//! ```
//! use glassbot::{LoadedController, LoadedExperiment, SavedController};
//!
//! // The settings are those of the command line's `--set`.
//! let task = LoadedExperiment::load("light-net", &["budget.generations=5".into()])?;
//! let controller = glassbot::train(&task, 1)?.controller;
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("controller.toml");
//! SavedController::new("first try", controller.clone(), &task.experiment.task).save(&path)?;
//! assert_eq!(LoadedController::load(&path, None)?.saved.controller, controller);
//! # Ok::<(), glassbot::Error>(())
//! ```
//!
//! Work is shared among the threads of rayon's current pool, and no result depends on how many there are.
//! These four functions are short forms. [`commands`] has every command of the command line, with all its options,
//! and [`learning`] is for an optimiser or a reinforcement learner of your own.

#![warn(missing_docs)]

mod browser;
#[doc(hidden)]
pub mod cli;
pub mod commands;
mod controller;
mod disk;
mod driver;
mod error;
mod folders;
mod goal;
pub mod learning;
mod picture;
mod shell;
mod short_forms;
mod studio;
mod subject;
mod task;
mod threads;

pub use browser::open_in_browser;
pub use controller::{LoadedController, SavedController};
pub use driver::Driver;
pub use error::{Error, Existing, Result};
pub use folders::run_result::RunResult;
pub use picture::Picture;
pub use short_forms::{check, evaluate, explain, train};
pub use studio::Studio;
pub use subject::Subject;
pub use task::{CompiledTask, LoadedExperiment};
pub use threads::{force_instruction_set, thread_pool};

pub use glassbot_analysis::explain::Explanation;
pub use glassbot_controllers::Controller;
pub use glassbot_formats::{Advice, InputError, OptionSpelling, Place};
pub use glassbot_simulation::{Cancelled, NoProgress, Progress, Stage, Status, Summary};
pub use glassbot_training::Trained;
pub use glassbot_verification::{Check, Checked, Verdict};

/// The plain data that requests and outcomes hold.
pub mod data {
    pub use glassbot_analysis::baselines::{Baseline, Baselines};
    pub use glassbot_analysis::simplify::Simplified;
    pub use glassbot_analysis::tolerance::{Harm, Tolerance, Tolerances};
    pub use glassbot_controllers::{Machine, Net, QTable, Rule, State};
    pub use glassbot_experiments::study::{FinishedRun, Job, Results as StudyResults, RunRecord};
    pub use glassbot_experiments::{Experiment, ProofPlan};
    pub use glassbot_report::text::summary as summary_text;
    pub use glassbot_simulation::task::{Arena, Imperfection, Imperfections, Interval, Robot, Shape};
    pub use glassbot_simulation::{Outcome, Outcomes, Start, Task, Trace, TraceStep};
    pub use glassbot_training::{Budget, Cost, Generation};
    pub use glassbot_verification::{Errors, Property, Stop};
}

/// This version of glassbot.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
