//! The rule language: a machine as text that a person reads and writes, in the world's units.
//!
//! ```text
//! # Keep the wall on the left.
//! if front < 5 cm: spin right
//! if left < 3 cm: drive 6 cm/s, 2 cm/s
//! if left > 5.5 cm: drive 2 cm/s, 6 cm/s
//! otherwise: forward
//! ```
//!
//! [`RuleFile::parse`] turns each distance, speed and time into an integer by the robot's calibration.
//! [`PrintedRules`] goes the other way. It reads back each phrase that it writes, so the integers stay the same.

mod actions;
mod compile;
mod conditions;
mod file;
mod legend;
mod measure;
mod notes;
mod phrases;
mod predicates;
mod print;
mod readings;
mod stored;
mod timers;
mod tokens;
mod vocabulary;

pub(crate) use file::ONLY_STATE;
pub use file::{RuleFile, with_sensor_inputs};
pub use legend::describe_input;
pub use measure::{DistanceScale, Measure};
pub use notes::{bare_distance, likely_slips};
pub use print::PrintedRules;
pub use stored::{parse_condition, parse_lists};
pub use tokens::RuleError;
