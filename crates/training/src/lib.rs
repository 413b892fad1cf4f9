//! Trainers, and the one driver that gives them trials, counts their cost and tests their champion.
//! Nothing here touches a file or a terminal.

mod budget;
mod driver;
pub mod genome;
mod judge;
pub mod plan;
mod proof_plan;
pub mod trainers;

pub use budget::{Budget, Cost, Tally};
pub use driver::{Experiment, Generation, Run, Trained, Training};
pub use judge::Judge;
pub use plan::ControllerPlan;
pub use proof_plan::{Lessons, ProofPlan};
pub use trainers::TrainerPlan;
