//! A start that a check found, with what it takes to replay it.

use crate::rollouts::{REPLAY_SEED, SeededStart};
use glassbot_simulation::{Outcome, Start, Task, Trials, ValidationError, World};
use serde::{Deserialize, Serialize};

/// A start, and how its trial went.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FoundStart {
    /// The x of the robot's centre, in the task's unit of length.
    pub x: f64,
    /// The y of the robot's centre.
    pub y: f64,
    /// Degrees anticlockwise from the x axis.
    pub heading_deg: f64,
    /// The x of the light, if the trial has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub light_x: Option<f64>,
    /// The y of the light.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub light_y: Option<f64>,
    /// Given if the task has several arenas or layouts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub layout: Option<usize>,
    /// The seed of the trial's noise, if it is not the default seed of an evaluation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// Whether `trial.stop` would end the trial before the crash.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub after_stop: bool,
    /// The length of the trial. A counterexample is counted, and scored, up to its first contact.
    pub steps: u32,
    /// The task's score for the trial.
    pub score: f64,
    /// Whether the body touched a wall.
    pub crashed: bool,
}

/// The shortest decimal that is the same number in single precision, which is what the simulator keeps.
fn shortest(value: f64) -> f64 {
    (value as f32).to_string().parse().unwrap_or(value)
}

impl FoundStart {
    pub(super) fn new(world: &World, rollout: SeededStart, outcome: Outcome) -> Result<Self, ValidationError> {
        let Start { x, y, heading_deg, light, layout } = rollout.start;
        let light = light.or(world.start_of(&rollout.trials(), 0)?.light);
        Ok(Self {
            x: shortest(x),
            y: shortest(y),
            heading_deg,
            light_x: light.map(|[x, _]| shortest(x)),
            light_y: light.map(|[_, y]| shortest(y)),
            layout: layout.filter(|_| world.layouts.len() > 1),
            seed: Some(rollout.seed).filter(|&seed| seed != REPLAY_SEED),
            after_stop: false,
            steps: outcome.steps,
            score: outcome.score.into(),
            crashed: outcome.crashed,
        })
    }

    /// The pose, light and layout that its trial begins with.
    pub fn start(&self) -> Start {
        let light = self.light_x.zip(self.light_y).map(Into::into);
        Start { light, layout: self.layout, ..Start::at([self.x, self.y, self.heading_deg]) }
    }

    pub(super) fn rollout(&self) -> SeededStart {
        SeededStart { start: self.start(), seed: self.seed.unwrap_or(REPLAY_SEED) }
    }

    /// The series whose trial 0 this is.
    pub fn trials(&self) -> Trials {
        self.rollout().trials()
    }

    /// The task in which it replays: the one that was checked, without `trial.stop` if that comes too soon.
    pub fn replay_task(&self, checked: &Task) -> Task {
        let mut task = checked.clone();
        if self.after_stop {
            task.trial.stop = "false".into();
        }
        task
    }
}
