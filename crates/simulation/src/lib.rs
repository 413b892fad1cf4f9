//! One simulator for every task. It reads no file, clock or global generator.
//!
//! A [`Task`] is plain data. [`World::new`] checks and compiles it once. A [`Block`] then steps
//! many independent trials at a time, and [`run`] keeps blocks full until every trial is done.

pub mod engine;
pub mod formula;
pub mod geometry;
pub mod invalid;
pub mod lanes;
pub mod random;
pub mod task;

pub use engine::block::{Block, Crew};
pub use engine::outcome::{Outcome, Outcomes, Summary};
pub use engine::run::{Pairing, run, summarise};
pub use engine::trace::{Trace, TraceStep, trace, trace_steps};
pub use engine::trials::{Start, Starts, Trials};
pub use engine::world::World;
pub use invalid::Invalid;
pub use random::Random;
pub use task::Task;
