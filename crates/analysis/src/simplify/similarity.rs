//! How nearly a machine gives its teacher's commands. Without this, tuning would be free to find a
//! machine that does the task well in its own way, and reading that would say nothing about the teacher.

use crate::traces::{answers_along, some_traces};
use glassbot_controllers::{Controller, batch_of};
use glassbot_simulation::{Block, Trace, TraceStep, Trials, ValidationError, World};

/// Tuning compares each mutant with the teacher on about this many steps, from the beginnings of its trials.
const DEMONSTRATION_STEPS: usize = 3000;
const DEMONSTRATION_LENGTH: usize = 200;
/// Commands agree if both wheels are within this share of top speed.
const MARGIN: f32 = 0.1;

/// How far apart two pairs of commands are on the wheel where they differ more, as a share of top speed.
fn gap_on(world: &World) -> impl Fn([f32; 2], [f32; 2]) -> f32 + use<> {
    let limit = world.task.robot.max_command as f32;
    let top = world.task.robot.top_speed() as f32;
    move |own, wanted| {
        let [left, right] = [0, 1].map(|wheel| (own[wheel] - wanted[wheel].clamp(-limit, limit)).abs());
        left.max(right) / top
    }
}

/// The share of a student's own steps in which the teacher, had it sensed the same, would do nearly the same.
pub fn agreement(
    world: &World,
    teacher: &Controller,
    student: &Controller,
    trials: &Trials,
) -> Result<f64, ValidationError> {
    let traces = some_traces(world, student, trials, 0, 50_000)?;
    let gap = gap_on(world);
    let answers = answers_along(world, teacher, &traces).concat();
    let steps = traces.iter().flat_map(|trace| &trace.steps).zip(&answers);
    Ok(steps.filter(|(step, answer)| gap(step.commands, **answer) <= MARGIN).count() as f64 / answers.len() as f64)
}

/// The teacher's recorded steps, replayed to machines as a fast estimate of [`agreement`] that needs no simulation.
pub struct Demonstrations<'a> {
    world: &'a World,
    episodes: Vec<&'a [TraceStep]>,
}

impl<'a> Demonstrations<'a> {
    pub fn new(world: &'a World, teacher_traces: &'a [Trace]) -> Self {
        let length = DEMONSTRATION_LENGTH.max(DEMONSTRATION_STEPS / teacher_traces.len());
        let mut episodes = Vec::new();
        let mut steps = 0;
        for trace in teacher_traces {
            if steps < DEMONSTRATION_STEPS {
                episodes.push(&trace.steps[..length.min(trace.steps.len())]);
                steps += length.min(trace.steps.len());
            }
        }
        Self { world, episodes }
    }

    /// Each machine's similarity to the teacher, from 0 to 1. A near miss earns partial credit, which gives tuning a
    /// gradient.
    pub fn similarity(&self, machines: &[Controller]) -> Vec<f64> {
        let gap = gap_on(self.world);
        let batch = batch_of(machines);
        let mut block = Block::new(self.world, machines.len(), batch.row(0).len());
        let mut totals = vec![0.0; machines.len()];
        for episode in &self.episodes {
            for lane in 0..machines.len() {
                block.load(lane, &*batch, lane);
            }
            for step in *episode {
                block.set_all_inputs(&step.inputs);
                block.decide(&*batch);
                for (lane, total) in totals.iter_mut().enumerate() {
                    *total += f64::from(1.0 - gap(block.commands(lane), step.commands) / (3.0 * MARGIN)).max(0.0);
                }
            }
        }
        let steps: usize = self.episodes.iter().map(|episode| episode.len()).sum();
        totals.into_iter().map(|total| total / steps as f64).collect()
    }
}
