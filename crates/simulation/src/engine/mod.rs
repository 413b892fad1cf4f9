//! Runs trials. A step is four passes over a block of robots: sense, decide, drive, score.
//!
//! Dependencies run one way. `columns` is the memory layout, and `demand` says which inputs a pack reads.
//! `sensors`, `drive`, `body`, `drops`, `odometry`,
//! `track`, `cells` and `formula` compute on columns. `world` compiles a task into them. `sense`, `score`, `trials`
//! and `outcome` read a world. `block` calls the passes, and `run` and `trace` step blocks.

pub(crate) mod block;
mod body;
mod cells;
pub mod columns;
pub(crate) mod demand;
mod drive;
mod drops;
pub mod formula;
mod motors;
mod odometry;
pub(crate) mod outcome;
pub(crate) mod paths;
mod quantities;
pub(crate) mod run;
mod score;
mod sense;
mod sensors;
pub(crate) mod trace;
mod track;
pub(crate) mod trials;
pub mod world;
