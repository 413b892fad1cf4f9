//! Explains a controller: what its rules mean, which of them fire, and how it drives.

mod ablation;
mod behaviour;
mod explanation;
mod firing;
mod following;
mod learned;
mod loops;
mod machine;
mod motion;
mod share;
mod summary;
mod text;
mod watch;

pub use ablation::{Ablation, GroupPart, Performance, Role, RulePart};
pub use behaviour::Behaviour;
pub use explanation::{ControllerReading, Explanation, explain, explain_policy};
pub use firing::{fired_rules, rule_firings};
pub use glassbot_controllers::meaning;
pub use learned::{NetReading, PolicyReading, RbfUnit, Situation, SteadyResponse, TableReading};
pub use loops::{Leg, Loop, settle};
pub use machine::{ConstantInput, MachineReading, RuleReading, Threshold};
pub use motion::{Course, Figure};
pub use share::Share;
pub use watch::{Firing, Watched};
