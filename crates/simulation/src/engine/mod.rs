//! Runs trials. A step is four passes over a block of robots: sense, decide, move, score.

pub mod block;
mod cells;
pub mod columns;
mod drive;
pub mod outcome;
mod progress;
mod quantities;
mod response;
pub mod run;
mod sense;
mod sensor_plan;
pub mod trace;
pub mod trials;
pub mod world;

pub use drive::SLIDE_GAP;
