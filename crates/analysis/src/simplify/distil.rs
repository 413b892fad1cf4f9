//! Distils lessons into machines of every size.

use super::fit::Fitter;
use super::lessons::Lessons;
use super::likeness::Loss;
use super::memory::MemorySearch;
use glassbot_controllers::{LevelledInput, Machine, Rule};
use glassbot_simulation::Random;
use glassbot_simulation::task::Input;
use std::collections::BTreeSet;

/// An input's thresholds lie at this many quantiles of its readings, and at this many even steps between their ends.
const QUANTILES: usize = 40;
const EVEN_STEPS: i32 = 16;
/// Tuning may add states beyond these.
const MOST_STATES: usize = 4;

/// Fits student machines to a teacher.
pub struct Distiller {
    /// The teacher's own levels, if it reads any.
    pub levels: Option<Vec<LevelledInput>>,
    /// Whether the teacher gives only the robot's listed speeds, so that students should too.
    pub keeps_speeds: bool,
    pub max_states: usize,
    pub max_rules: usize,
}

impl Distiller {
    /// Students of each size, without a memory and then with each further state that tells something.
    pub fn students(&self, lessons: &Lessons, loss: Loss, random: &mut Random) -> Vec<Machine> {
        let inputs = self.levels.clone().unwrap_or_else(|| levels_for(lessons));
        let otherwise = vec![Rule::otherwise(&inputs, [0, 0], None)];
        let mut skeleton =
            Machine::table(inputs, Machine::speed_unit_for(lessons.world.task.robot.top_speed()), otherwise);
        let mut fit = |skeleton: &Machine| {
            Fitter::new(lessons, skeleton, loss, self.keeps_speeds).machines(self.max_rules, random)
        };
        let mut students = fit(&skeleton);
        if self.max_states > 1 {
            let search = MemorySearch::new(lessons, students.last().expect("one rule always fits"));
            while skeleton.states.len() < self.max_states.min(MOST_STATES)
                && let Some(larger) = search.with_another_state(&skeleton)
                && larger.rule_count() <= self.max_rules
            {
                students.extend(fit(&larger));
                skeleton = larger;
            }
        }
        students
    }

    /// Better students of about the size of a machine that has no memory.
    pub fn refined(&self, machine: &Machine, lessons: &Lessons, loss: Loss, random: &mut Random) -> Vec<Machine> {
        // Its own thresholds stay, among the fine ones.
        let merged = |(fine, own): (LevelledInput, &LevelledInput)| {
            let thresholds = BTreeSet::from_iter(fine.thresholds.iter().chain(&own.thresholds).copied());
            LevelledInput::with_thresholds(&own.name, own.scale, thresholds.into_iter().collect())
        };
        let inputs: Vec<LevelledInput> = levels_for(lessons).into_iter().zip(&machine.inputs).map(merged).collect();
        let mut rules: Vec<Rule> = machine.rules().map(|(_, rule)| rule.clone()).collect();
        for rule in &mut rules {
            for ((levels, old), new) in rule.when.iter_mut().zip(&machine.inputs).zip(&inputs) {
                *levels = new.levels_in_range(old.range_of_levels(*levels));
            }
        }
        let table = |rules| Machine::table(inputs.clone(), machine.speed_unit, rules);
        let skeleton = table(vec![Rule::otherwise(&inputs, [0, 0], None)]);
        Fitter::new(lessons, &skeleton, loss, self.keeps_speeds).refined(table(rules), self.max_rules, random)
    }
}

/// Fine levels for each input. Each threshold lies midway between two readings that occur.
fn levels_for(lessons: &Lessons) -> Vec<LevelledInput> {
    let robot = &lessons.world.task.robot;
    let levelled = |(index, input): (usize, &Input)| {
        let scale = LevelledInput::scale_for(robot, input);
        let scaled = |(inputs, _): (&[f32], _)| i32::from((inputs[index] * scale).floor() as i16);
        let mut readings: Vec<i32> = lessons.steps().map(scaled).collect();
        readings.sort_unstable();
        let [least, most] = [readings[0], readings[readings.len() - 1]];
        // The ends often mean "nothing", and would take most of the quantiles.
        let inner = &readings[readings.partition_point(|&reading| reading == least)..];
        let inner = &inner[..inner.partition_point(|&reading| reading < most)];
        let quantiles = (0..QUANTILES).filter_map(|step| inner.get(inner.len() * step / QUANTILES).copied());
        let even = (1..=EVEN_STEPS).map(|step| least + (most - least) * step / EVEN_STEPS);
        let midway = |wanted: i32| {
            let above = readings.partition_point(|&reading| reading < wanted);
            Some((readings[above.checked_sub(1)?] + readings[above] + 1).div_euclid(2) as i16)
        };
        let mut thresholds: Vec<i16> = quantiles.chain(even).filter_map(midway).collect();
        thresholds.sort_unstable();
        thresholds.dedup();
        LevelledInput::with_thresholds(&input.name, scale, thresholds)
    };
    robot.controller_inputs().iter().enumerate().map(levelled).collect()
}
