//! The limits and settings of a simplification.

use glassbot_controllers::Machine;
use glassbot_simulation::validation::{ValidationError, within};

/// How small the machine must be, and how much work may go into finding it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    /// The most rules, each state's otherwise included.
    pub max_rules: Option<usize>,
    /// The most states.
    pub max_states: Option<usize>,
    /// Chooses the trials of tuning and of the test.
    pub seed: u64,
    /// The robot-steps that tuning may use. The default takes some seconds.
    pub steps: Option<u64>,
}

impl Options {
    /// The largest value of `steps`.
    pub const MAX_STEPS: u64 = 1_000_000_000_000;

    /// Refuses options that are out of range. The error's key is the option's name.
    pub fn check(&self) -> Result<(), ValidationError> {
        within("max_rules", self.max_rules.unwrap_or(1), 1..=Machine::MAX_RULES)?;
        within("max_states", self.max_states.unwrap_or(1), 1..=Machine::MAX_STATES)?;
        within("steps", self.steps.unwrap_or(1), 1..=Self::MAX_STEPS)
    }
}
