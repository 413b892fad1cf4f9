//! Trainers, and the one driver that gives them trials, counts their cost and tests their champion.
//! Nothing here touches a file or a terminal.

mod budget;
mod driver;
mod evaluator;
pub mod genome;
pub mod plan;

pub mod trainers;

pub use budget::{Budget, Cost, Tally};
pub use driver::{Generation, Run, Trained, Training, TrainingPlan};
pub use evaluator::Evaluator;
pub use plan::ControllerPlan;

pub use trainers::TrainerPlan;
