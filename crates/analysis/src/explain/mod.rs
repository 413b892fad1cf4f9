//! Reads a controller: what its rules mean, which of them fire, and what it does on the floor.

mod firing;
mod loops;
mod motion;

pub use firing::{fired_rules, rule_firings};
pub use loops::{Leg, Loop, settle};
pub use motion::{Course, Figure, meaning};
