//! Records a sample of a controller's trials, of bounded size whatever the task's step limit.

use glassbot_controllers::{Controller, respond};
use glassbot_simulation::{Rollout, Trace, Trials, ValidationError, World, trace_steps};

pub const MOST_TRACES: u64 = 500;

pub fn longest_trial(world: &World) -> u64 {
    world.layouts.iter().map(|layout| u64::from(layout.arena.steps)).max().unwrap_or(1)
}

/// As many trials, from `first` on, as could take `steps`. A single trial that is longer is cut short.
pub fn some_traces(
    world: &World,
    driver: &Controller,
    trials: &Trials,
    first: u64,
    steps: u32,
) -> Result<Vec<Trace>, ValidationError> {
    let rollout = Rollout { world, batch: &*driver.batch(), trials };
    let count = u64::from(steps).div_ceil(longest_trial(world)).min(MOST_TRACES);
    trace_steps(rollout, first..first + rollout.distinct_trials().map_or(count, |all| all.min(count)), 0..steps)
}

/// What a teacher would command at each step of another's trials, had it sensed the same until then.
pub fn answers_along(world: &World, teacher: &Controller, traces: &[Trace]) -> Vec<Vec<[f32; 2]>> {
    let history = |trace: &Trace| trace.steps.iter().map(|step| step.inputs.clone()).collect();
    respond(world, teacher, &traces.iter().map(history).collect::<Vec<_>>())
}
