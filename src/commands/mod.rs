//! One function for each command. Each takes its inputs and a request, and gives an outcome.
//!
//! The command line and the Python package do each command through these, so all three give the same results.
//! A request's [`Default`] is the command with no options. An outcome prints as text for a person.
//!
//! ```
//! use glassbot::commands::{self, EvalRequest, TrainRequest};
//! use glassbot::{LoadedExperiment, NoProgress};
//!
//! let task = LoadedExperiment::load("maze-rbf", &["budget.generations=5".into(), "test.trials=100".into()])?;
//! let run = commands::train(&task, &TrainRequest { seed: Some(7), ..Default::default() }, &NoProgress)?;
//!
//! let request = EvalRequest { seed: 7, test: true, ..Default::default() };
//! let evaluated = commands::eval(&run.champion, &task.compile()?, &request, &NoProgress)?;
//! assert_eq!(evaluated.summary, run.result.test);
//! println!("{evaluated}");
//! # Ok::<(), glassbot::Error>(())
//! ```

mod check;
mod eval;
mod explain;
mod export;
mod import;
mod init;
mod report;
mod show;
mod simplify;
mod study;
mod text;
mod train;

pub use check::{CheckOutcome, CheckRequest, check};
pub use eval::{EvalOutcome, EvalRequest, StartsFrom, eval};
pub use explain::{ExplainOutcome, ExplainRequest, explain};
pub use export::{ExportOutcome, ExportRequest, export};
pub use import::{ImportOutcome, ImportRequest, import};
pub use init::{InitOutcome, InitRequest, init, preset_names};
pub use report::{ReportOutcome, ReportRequest, report};
pub use show::{ShowOutcome, ShowRequest, show};
pub use simplify::{SimplifyOutcome, SimplifyRequest, simplify};
pub use study::{OpenStudy, StudyOutcome, StudyRequest, run_job, study};
pub use train::{Resumed, RunLocation, TrainOutcome, TrainRequest, train};
pub(crate) use train::{can_resume, train_bare, train_watched};

pub use crate::goal::Goal;
pub use glassbot_experiments::study::Shard;
pub use glassbot_interop::export::Format as ExportFormat;
