//! Recorded inputs with the teacher's commands. Replaying them to a machine needs no simulation.

use super::likeness::{Likeness, Loss};
use glassbot_controllers::{Controller, Machine, batch_of};
use glassbot_simulation::engine::columns::COMMANDS;
use glassbot_simulation::lanes::LANES;
use glassbot_simulation::{Block, ControllerBatch, Trace, World};
use rayon::prelude::*;

/// Steps that need no order are cut into lessons of this length, which threads can share.
const LOOSE_STEPS: usize = 1000;
/// Steps in order come from at least this many trials of each source, if it has that many.
const LEAST_TRIALS: usize = 8;
/// A stressed step counts up to this many times, and all of them add at most this share to the lessons.
const REPEATS: usize = 12;
const STRESSED_SHARE: f64 = 0.1;

/// Tuning cares mostly for agreement, since it measures performance too.
const SIMILARITY: Loss = Loss { of_distance: 0.3 };

/// Steps in order, from the beginning of a trial.
#[derive(Clone, Default)]
pub struct Lesson {
    /// Step after step, every input.
    inputs: Vec<f32>,
    /// The teacher's commands in each step, as the robot clamps them.
    pub wanted: Vec<[f32; 2]>,
}

impl Lesson {
    pub fn new(world: &World, trace: &Trace, commands: impl Iterator<Item = [f32; 2]>) -> Self {
        let limit = world.task.robot.max_command as f32;
        Self {
            inputs: trace.steps.iter().flat_map(|step| &step.inputs).copied().collect(),
            wanted: commands.map(|pair| pair.map(|command| command.clamp(-limit, limit))).collect(),
        }
    }

    /// A trace of the teacher itself.
    pub fn shown(world: &World, trace: &Trace) -> Self {
        Self::new(world, trace, trace.steps.iter().map(|step| step.commands))
    }

    /// Each step's inputs and wanted commands.
    pub fn steps(&self) -> impl Iterator<Item = (&[f32], [f32; 2])> {
        let width = self.inputs.len() / self.wanted.len().max(1);
        self.inputs.chunks(width.max(1)).zip(self.wanted.iter().copied())
    }

    /// Its last few steps.
    pub fn ending(&self, steps: usize) -> Self {
        Self::of_steps(self.steps().skip(self.wanted.len().saturating_sub(steps)))
    }

    fn of_steps<'a>(steps: impl Iterator<Item = (&'a [f32], [f32; 2])>) -> Self {
        let mut lesson = Self::default();
        for (inputs, wanted) in steps {
            lesson.inputs.extend(inputs);
            lesson.wanted.push(wanted);
        }
        lesson
    }

    /// Feeds the steps to every member of a batch, each in its own lane. `watch` sees each step's decisions.
    fn replay(&self, world: &World, batch: &dyn ControllerBatch, mut watch: impl FnMut(&mut Block, [f32; 2])) {
        let mut block = Block::new(world, batch.size(), batch.row(0).len());
        for lane in 0..batch.size() {
            block.load(lane, batch, lane);
        }
        for (inputs, wanted) in self.steps() {
            block.set_all_inputs(inputs);
            block.decide(batch);
            watch(&mut block, wanted);
        }
    }
}

/// A set of lessons on one robot.
pub struct Lessons<'a> {
    pub world: &'a World,
    lessons: Vec<Lesson>,
}

impl<'a> Lessons<'a> {
    /// About `steps` steps, equally many from each source. Only a student with a memory needs them `in_order`;
    /// otherwise they are spread over all the trials.
    pub fn sample(world: &'a World, sources: &[&[Lesson]], steps: usize, in_order: bool) -> Self {
        let quota = steps.div_ceil(sources.len());
        let mut lessons = Vec::new();
        for source in sources {
            if in_order {
                let longest = quota.div_ceil(LEAST_TRIALS.min(source.len()));
                let mut taken = 0;
                for lesson in source.iter() {
                    if taken < quota {
                        lessons.push(Lesson::of_steps(lesson.steps().take(longest)));
                        taken += lesson.wanted.len().min(longest);
                    }
                }
            } else {
                let all: Vec<_> = source.iter().flat_map(Lesson::steps).collect();
                let count = quota.min(all.len());
                let spread: Vec<_> =
                    (0..count).map(|index| all[(index as u64 * all.len() as u64 / count as u64) as usize]).collect();
                lessons.extend(spread.chunks(LOOSE_STEPS).map(|steps| Lesson::of_steps(steps.iter().copied())));
            }
        }
        Self { world, lessons }
    }

    /// These lessons, and the steps of `stressed` many times over. If those are too many, the first are kept.
    pub fn stressing(&self, stressed: &[Lesson]) -> Self {
        let repeated = std::iter::repeat_n(stressed, REPEATS).flatten().flat_map(Lesson::steps);
        let repeated: Vec<_> = repeated.take((STRESSED_SHARE * self.step_count() as f64) as usize).collect();
        let added = repeated.chunks(LOOSE_STEPS).map(|steps| Lesson::of_steps(steps.iter().copied()));
        Self { world: self.world, lessons: self.lessons.iter().cloned().chain(added).collect() }
    }

    /// Every step's inputs and wanted commands.
    pub fn steps(&self) -> impl Iterator<Item = (&[f32], [f32; 2])> {
        self.lessons.iter().flat_map(Lesson::steps)
    }

    pub fn step_count(&self) -> usize {
        self.lessons.iter().map(|lesson| lesson.wanted.len()).sum()
    }

    /// For each machine, the share of steps in which it agrees with the teacher.
    pub fn agreement(&self, machines: &[Controller]) -> Vec<f64> {
        let likeness = Likeness::on(&self.world.task.robot);
        self.means(machines, |own, wanted| f32::from(likeness.agrees(own, wanted)))
    }

    /// As [`Self::agreement`], but nearer commands always count for more, which guides tuning.
    pub fn similarity(&self, machines: &[Controller]) -> Vec<f64> {
        let likeness = Likeness::on(&self.world.task.robot);
        self.means(machines, |own, wanted| 1.0 - likeness.loss(SIMILARITY, own, wanted))
    }

    /// For each machine, the mean over all steps of a function of its commands and the teacher's.
    fn means(&self, machines: &[Controller], measure: impl Fn([f32; 2], [f32; 2]) -> f32 + Sync) -> Vec<f64> {
        let batch = &*batch_of(machines);
        let totals_of = |lesson: &Lesson| {
            let mut totals = vec![[0.0; LANES]; machines.len().div_ceil(LANES)];
            lesson.replay(self.world, batch, |block, wanted| {
                for (pack, totals) in block.columns.packs().zip(&mut totals) {
                    let [left, right] = [pack[COMMANDS].0, pack[COMMANDS + 1].0];
                    for lane in 0..LANES {
                        totals[lane] += measure([left[lane], right[lane]], wanted);
                    }
                }
            });
            totals.into_flattened()
        };
        let totals: Vec<Vec<f32>> = self.lessons.par_iter().map(totals_of).collect();
        let steps = self.step_count() as f64;
        (0..machines.len())
            .map(|lane| totals.iter().map(|totals| f64::from(totals[lane])).sum::<f64>() / steps)
            .collect()
    }

    /// For each machine, the number of the rule that fires in each step. A machine has at most 256 rules.
    pub fn fired(&self, machines: &[Machine]) -> Vec<Vec<u8>> {
        let batch = &*batch_of(&machines.iter().cloned().map(Controller::Machine).collect::<Vec<_>>());
        let mut fired = vec![Vec::new(); machines.len()];
        for lesson in &self.lessons {
            lesson.replay(self.world, batch, |block, _| {
                for (lane, fired) in fired.iter_mut().enumerate() {
                    fired.extend(batch.state_and_rule(self.world, &block.columns, lane).map(|(_, rule)| rule as u8));
                }
            });
        }
        fired
    }
}
