//! What a verdict or a figure is about, so that it is never shown for something else.

use glassbot_controllers::Controller;
use glassbot_simulation::Task;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// The fingerprints of one controller, robot and arena. Each is a hash of the values, so a file's comments and
/// layout do not count.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subject {
    /// Of the controller's rules or weights.
    pub controller: String,
    /// Of the robot, with its sensors and inputs.
    pub robot: String,
    /// Of the arenas, and of how near their walls the test may start.
    pub arena: String,
    /// Of what ends a trial, what counts as success, the score and the test. A proof does not depend on these.
    pub scoring: String,
}

pub(crate) fn fingerprint(value: impl Serialize) -> String {
    format!("{:016x}", xxh3_64(&serde_json::to_vec(&value).expect("it has only text keys")))
}

impl Subject {
    pub(crate) fn of(controller: &Controller, task: &Task) -> Self {
        let Task { arenas, training_arenas: _, robot, trial, score, test } = task;
        Self {
            controller: fingerprint(controller),
            robot: fingerprint(robot),
            arena: fingerprint((arenas, test.clearance)),
            scoring: fingerprint((trial, score, test)),
        }
    }

    /// Whether a verdict about one holds for the other.
    pub fn shares_verdict_with(&self, other: &Self) -> bool {
        self.difference_from(other).is_none()
    }

    /// The first of the controller, the robot and the arena that differs.
    pub(crate) fn difference_from(&self, other: &Self) -> Option<&'static str> {
        let parts = [
            ("controller", self.controller == other.controller),
            ("robot", self.robot == other.robot),
            ("arena", self.arena == other.arena),
        ];
        parts.into_iter().find(|(_, is_same)| !is_same).map(|(name, _)| name)
    }
}
