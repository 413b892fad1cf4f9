//! Records trials step by step, through the same passes as any other run.

use super::columns::{LAYOUT, STEPS};
use super::outcome::Outcome;
use super::run::Rollout;
use crate::validation::ValidationError;
use std::ops::Range;

/// The record of one trial.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trace {
    /// Its place in [`crate::World::layouts`].
    pub layout: usize,
    /// The position of each light.
    pub lights: Vec<[f32; 2]>,
    /// The recorded steps, in order.
    pub steps: Vec<TraceStep>,
    /// Holds the pose after the last step.
    pub outcome: Outcome,
}

/// What the robot sensed and chose, and the pose that it had before it moved.
#[derive(Clone, Debug, PartialEq)]
pub struct TraceStep {
    /// x, y and heading in degrees.
    pub pose: [f64; 3],
    /// One for each sensor of the robot.
    pub readings: Vec<f32>,
    /// One for each input of the controller.
    pub inputs: Vec<f32>,
    /// As the controller gave them, before the robot clamps them.
    pub commands: [f32; 2],
    /// See [`crate::ControllerBatch::state_and_rule`].
    pub state_and_rule: Option<(u32, u32)>,
}

/// A trace for each member in turn, on each trial of `range`.
pub fn trace(rollout: Rollout, range: Range<u64>) -> Result<Vec<Trace>, ValidationError> {
    trace_steps(rollout, range, 0..u32::MAX)
}

/// As [`trace`], but keeps only some of the steps, so that a trial of any length fits in memory.
pub fn trace_steps(rollout: Rollout, range: Range<u64>, steps: Range<u32>) -> Result<Vec<Trace>, ValidationError> {
    let Rollout { world, batch, .. } = rollout;
    let mut traces = vec![Trace::default(); batch.size() * (range.end - range.start) as usize];
    let outcomes = rollout.run_share(
        &range,
        0..traces.len(),
        Some(&mut |block, jobs| {
            block.sense_the_rest();
            for (lane, &job) in jobs.iter().enumerate() {
                let trace = &mut traces[job];
                let value = |column| block.columns.get(column, lane);
                if !steps.contains(&(value(STEPS) as u32)) {
                    continue;
                }
                if trace.steps.is_empty() {
                    trace.layout = value(LAYOUT).to_bits() as usize;
                    trace.lights = world
                        .lights
                        .iter()
                        .map(|&column| [value(column), value(column + 1)])
                        .filter(|light| !light[0].is_nan())
                        .collect();
                }
                trace.steps.push(TraceStep {
                    pose: block.pose(lane),
                    readings: (0..world.task.robot.sensors.len()).map(|sensor| block.reading(lane, sensor)).collect(),
                    inputs: world.input_columns().iter().map(|&column| value(column)).collect(),
                    commands: block.commands(lane),
                    state_and_rule: batch.state_and_rule(world, &block.columns, lane),
                });
            }
        }),
    )?;
    for (trace, outcome) in traces.iter_mut().zip(outcomes.trials) {
        trace.outcome = outcome;
    }
    Ok(traces)
}
