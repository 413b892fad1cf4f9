//! Why a trial failed, where its arena can tell more than the task's `success` does.

use glassbot_controllers::{Controller, evaluate};
use glassbot_simulation::{Outcome, Outcomes, Trials, World};

/// A robot has gone the wrong way if it ends this many radii behind its start.
const BEHIND: f64 = 4.0;

/// What went wrong in a trial.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// A wheel went over a drop.
    Fell,
    /// It ended with its body off the track.
    LostLine,
    /// It ended on the track, well behind its start.
    WrongWay,
    /// It was still on the track at the step limit.
    OutOfTime,
}

impl Cause {
    /// What the robot did, such as "lost the line".
    pub fn words(self) -> &'static str {
        match self {
            Self::Fell => "fell",
            Self::LostLine => "lost the line",
            Self::WrongWay => "went the wrong way",
            Self::OutOfTime => "ran out of time",
        }
    }
}

/// A world that also measures what tells one cause from another.
pub(super) struct CauseFinder {
    pub world: World,
    /// Whether success is to get along a track.
    is_race: bool,
}

impl CauseFinder {
    /// Nothing if the arenas have no cause to find, or the task has no room for more parts.
    pub fn new(world: &World) -> Option<Self> {
        let has_track = world.layouts.iter().all(|layout| layout.arena.track.is_some());
        let is_race = has_track && world.task.trial.success.contains("progress");
        if !is_race && !has_drops(world) {
            return None;
        }
        let mut task = world.task.clone();
        let [off, along] = if is_race { ["track_distance", "progress * track_length"] } else { ["0", "0"] };
        for (name, formula) in [("_fell", "fell"), ("_off_track", off), ("_along_track", along)] {
            task.score.parts.insert(name.into(), formula.into());
        }
        Some(Self { world: World::new(task).ok()?, is_race })
    }

    /// The cause of one of the `outcomes` of this finder's world.
    pub fn cause(&self, outcomes: &Outcomes, trial: usize) -> Option<Cause> {
        let Outcome { success, crashed, steps, max_steps, .. } = outcomes.trials[trial];
        let &[.., fell, off, along] = outcomes.parts_of(trial) else { unreachable!("`new` adds the parts") };
        let radius = self.world.task.robot.radius;
        if crashed {
            (fell > 0.0).then_some(Cause::Fell)
        } else if success || !self.is_race {
            None
        } else if f64::from(off) > radius {
            Some(Cause::LostLine)
        } else if f64::from(along) < -BEHIND * radius {
            Some(Cause::WrongWay)
        } else {
            (steps == max_steps).then_some(Cause::OutOfTime)
        }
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
