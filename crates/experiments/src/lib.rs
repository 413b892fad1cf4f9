//! Work that joins training with checking and measuring: one experiment, or a study of many.
//! Nothing here touches a file or a terminal.

#![warn(missing_docs)]

mod experiment;
mod guard;
mod guard_rules;
mod proof_guided;
mod proof_plan;
mod run;
pub mod study;

pub use experiment::Experiment;
pub use proof_plan::ProofPlan;
pub use run::{CompiledExperiment, RunState};
