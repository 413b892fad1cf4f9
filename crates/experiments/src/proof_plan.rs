//! The `[proof]` table of an experiment: train until the champion is proved free of crashes.

use glassbot_simulation::task::{Imperfections, Task};
use glassbot_simulation::validation::{ValidationError, require, within};
use glassbot_verification::{Check, Errors};
use serde::{Deserialize, Serialize};

/// How often to check the champion, and what the proof must cover.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct ProofPlan {
    /// Robot-steps of training from one check to the next.
    pub check_every: u64,
    /// The robot trains with its radius larger by this share of `test.clearance`.
    pub margin: f64,
    /// A proved champion ends the run only if it succeeds in this share of the task's training trials.
    pub success_rate: f64,
    /// Whether a champion that is not proved may get a guard: rules that stop it or turn it away from walls.
    pub guard: bool,
    /// What one proof may use. Unlike a time limit, this stops it at the same point on every computer.
    pub megabytes: u64,
    /// The proof lets each reading be off by this share.
    pub sensor_error: f64,
    /// As `sensor_error`, for each wheel's speed.
    pub wheel_error: f64,
    /// Ranges that the proof covers in place of the robot's own. It covers all of the others.
    #[serde(skip_serializing_if = "Imperfections::are_none")]
    pub imperfections: Imperfections,
}

impl Default for ProofPlan {
    fn default() -> Self {
        Self {
            check_every: 200_000_000,
            margin: 0.25,
            success_rate: 0.0,
            guard: true,
            megabytes: 200,
            sensor_error: 0.0,
            wheel_error: 0.0,
            imperfections: Imperfections::default(),
        }
    }
}

impl ProofPlan {
    /// The check that it asks for. It has no time limit, so that its verdict is the same on every computer.
    pub(crate) fn options(&self, seed: u64) -> Check {
        self.added_to(&Check { seed, seconds: Check::LONGEST, megabytes: self.megabytes, ..Check::default() })
    }

    /// A check that also covers what this table asks for.
    pub fn added_to(&self, check: &Check) -> Check {
        let errors = Errors {
            sensor: check.errors.sensor.max(self.sensor_error),
            wheel: check.errors.wheel.max(self.wheel_error),
        };
        let mut imperfections = self.imperfections.clone();
        imperfections.0.extend(&check.imperfections.0);
        Check { errors, imperfections, ..check.clone() }
    }

    pub(crate) fn check(&self, task: &Task) -> Result<(), ValidationError> {
        within("proof.check_every", self.check_every, 1..=1_000_000_000_000_000)?;
        within("proof.margin", self.margin, 0.0..=0.9)?;
        within("proof.success_rate", self.success_rate, 0.0..=1.0)?;
        within("proof.megabytes", self.megabytes, 1..=1_000_000)?;
        within("proof.sensor_error", self.sensor_error, 0.0..=1.0)?;
        within("proof.wheel_error", self.wheel_error, 0.0..=1.0)?;
        self.options(0).check_ranges(task).map_err(|fault| fault.under("proof"))?;
        require(task.test.clearance > 0.0, "test.clearance", "a proof needs a gap between the starts and the walls")
    }
}
