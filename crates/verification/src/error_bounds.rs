//! Bounds on sensor and wheel errors, for a proof that is robust to them.

use glassbot_simulation::task::Spread;
use serde::{Deserialize, Serialize};

/// Errors that a proof allows for in every step, on top of the robot's own noise and spread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Errors {
    /// As a share of each reading.
    pub sensor: f64,
    /// As a share of each wheel's speed.
    pub wheel: f64,
}

impl Errors {
    /// Widens a robot's spread by these errors, up to the largest valid spread.
    pub fn add_to(self, spread: &mut Spread) {
        for (share, error) in [(&mut spread.sensor_gain, self.sensor), (&mut spread.wheel_mismatch, self.wheel)] {
            *share = (*share + error - *share * error).min(0.9);
        }
    }
}
