//! One simulator for every task. It reads no file, clock or global generator.
//!
//! A [`Task`] is plain data. [`World::new`] checks and compiles it once. A [`Block`] then steps
//! many independent trials at a time, and [`run`] keeps blocks full until every trial is done.

#![warn(missing_docs)]

pub mod engine;
pub mod geometry;
pub mod lanes;
pub mod progress;
pub mod random;
pub mod task;
pub mod validation;

pub use engine::block::{Block, ControllerBatch};
pub use engine::demand::InputSet;
pub use engine::formula;
pub use engine::outcome::{Outcome, Outcomes, Summary};
pub use engine::paths::{Path, paths};
pub use engine::run::{Rollout, run, summarise};
pub use engine::trace::{Trace, TraceStep, trace, trace_steps};
pub use engine::trials::{Start, Starts, Trials};
pub use engine::world::World;
pub use progress::{Cancelled, NoProgress, Progress, Stage, Status, Stopped};
pub use random::Random;
pub use task::Task;
pub use validation::ValidationError;
