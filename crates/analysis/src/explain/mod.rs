//! Explains a controller: what its rules mean, which of them fire, and how it drives.

mod behaviour;
mod explanation;
mod firing;
mod following;
mod learned;
mod loops;
mod machine;
mod motion;
mod share;
mod text;
mod watch;

pub use behaviour::Behaviour;
pub use explanation::{ControllerReading, Explanation, explain};
pub use firing::{fired_rules, rule_firings};
pub use learned::{NetReading, RbfUnit, Situation, SteadyResponse, TableReading};
pub use loops::{Leg, Loop, settle};
pub use machine::{ConstantInput, MachineReading, RuleReading, Threshold};
pub use motion::{Course, Figure, meaning};
pub use share::Share;
pub use watch::{Firing, Watched};
