//! An experiment as plain data.

use crate::ProofPlan;
use glassbot_controllers::Controller;
use glassbot_simulation::Task;
use glassbot_training::{Budget, ControllerPlan, TrainerPlan, TrainingPlan};
use serde::{Deserialize, Serialize};

/// Everything that a result depends on, apart from the seed and the version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Experiment {
    /// Names the run folders.
    pub name: String,
    /// The arena, the robot, the rules of a trial, the score and the test.
    pub task: Task,
    /// Which kind of controller to train, and how large.
    pub controller: ControllerPlan,
    /// How to train it.
    pub trainer: TrainerPlan,
    /// For how long.
    pub budget: Budget,
    /// A saved controller to begin from.
    pub start_from: Option<Controller>,
    /// If it is set, training goes on until the champion is proved.
    pub proof: Option<ProofPlan>,
}

impl Experiment {
    /// The part of it that a trainer needs.
    pub fn training_plan(&self) -> TrainingPlan {
        let Self { task, controller, trainer, budget, start_from, name: _, proof: _ } = self.clone();
        TrainingPlan { task, controller, trainer, budget, start_from }
    }
}
