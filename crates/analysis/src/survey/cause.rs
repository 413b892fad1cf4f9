//! Why a trial failed, where its arena can tell more than the task's `success` does.

use glassbot_controllers::{Controller, evaluate};
use glassbot_simulation::{Outcome, Outcomes, Trials, World};

/// What went wrong in a trial.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// A wheel went over a drop.
    Fell,
}

/// A world that also measures what tells one cause from another.
pub(super) struct CauseFinder {
    pub world: World,
}

impl CauseFinder {
    /// Nothing if the arenas have no cause to find, or the task has no room for more parts.
    pub fn new(world: &World) -> Option<Self> {
        if !has_drops(world) {
            return None;
        }
        let mut task = world.task.clone();
        task.score.parts.insert("_fell".into(), "fell".into());
        Some(Self { world: World::new(task).ok()? })
    }

    /// The cause of one of the `outcomes` of this finder's world.
    pub fn cause(&self, outcomes: &Outcomes, trial: usize) -> Option<Cause> {
        let Outcome { crashed, .. } = outcomes.trials[trial];
        let &[.., fell] = outcomes.parts_of(trial) else { unreachable!("`new` adds the parts") };
        (crashed && fell > 0.0).then_some(Cause::Fell)
    }

    /// Runs one trial again for its cause.
    pub fn of_trial(world: &World, controller: &Controller, trials: &Trials, trial: u64) -> Option<Cause> {
        let finder = Self::new(world)?;
        let outcomes = evaluate(&finder.world, std::slice::from_ref(controller), trials, trial..trial + 1).ok()?;
        finder.cause(&outcomes, 0)
    }
}

/// Whether the robot can fall in any arena of the test.
pub fn has_drops(world: &World) -> bool {
    world.task.arenas.iter().any(|arena| !arena.drops.is_empty())
}
