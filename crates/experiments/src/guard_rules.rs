//! The rules of a guard: which inputs it watches, and how it is added to a machine.

use glassbot_controllers::rules::Measure;
use glassbot_controllers::units::to_digits;
use glassbot_controllers::{LevelledInput, Machine, Rule, State};
use glassbot_simulation::geometry::direction;
use glassbot_simulation::task::{Combine, Robot};
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// A guard fires at one of this many distances. The first is as soon as a wall is in range.
pub const RUNGS: usize = 52;
/// The second is this share of the sensor's range, and each after it is nearer by this share.
const FURTHEST_SHARE: f64 = 0.6;
const RUNG_SHARE: f64 = 0.01;

/// An input that a guard watches.
pub struct Watch {
    /// Its place among the machine's inputs.
    input: usize,
    reads_more_when_near: bool,
    /// The thresholds at which the guard may fire, the furthest first.
    thresholds: Vec<i16>,
}

/// Inputs that give the nearest wall of their sensors, and together cover the sensors, or those that do not face back.
pub fn watches(machine: &Machine, robot: &Robot, all_round: bool) -> Vec<Watch> {
    let (mut covered, mut watches) = (BTreeSet::new(), Vec::new());
    // Inputs with many sensors come first, so that few rules are needed.
    let inputs = robot.controller_inputs();
    let mut inputs = Vec::from_iter(inputs.iter().enumerate());
    inputs.sort_by_key(|(_, input)| Reverse(input.sensors.len()));
    for (index, input) in inputs {
        let Measure::Distance(scale) = Measure::of(robot, input, machine.inputs[index].scale) else { continue };
        let sensors = robot.sensors_of(input);
        let reads_more_when_near = scale.model.reads_more_when_near();
        let nearest = if reads_more_when_near { Combine::Max } else { Combine::Min };
        let is_usable = scale.model.kind.casts_rays()
            && (sensors.len() == 1 || input.combine == nearest)
            && (all_round || sensors.iter().all(|&sensor| direction(robot.sensors[sensor].angle).x >= 0.0));
        if !is_usable || sensors.iter().all(|sensor| covered.contains(sensor)) {
            continue;
        }
        covered.extend(sensors);
        let [_, range] = scale.working_range();
        let furthest = scale.threshold_of_nothing().unwrap_or(scale.threshold_at(0.9 * range));
        let nearer = (0..RUNGS - 1).map(|rung| FURTHEST_SHARE - RUNG_SHARE * rung as f64);
        let nearer = nearer.map(|share| scale.threshold_at(to_digits(share * range, 2)));
        let not_further =
            |threshold: i32| if reads_more_when_near { threshold.max(furthest) } else { threshold.min(furthest) };
        let thresholds = [furthest].into_iter().chain(nearer).map(|it| not_further(it).clamp(-32_767, 32_767) as i16);
        watches.push(Watch { input: index, reads_more_when_near, thresholds: thresholds.collect() });
    }
    watches
}

/// Gives an input one more threshold, unless it has it, and keeps what the rules do. Gives the level that begins there.
fn split_at(machine: &mut Machine, input: usize, threshold: i16) -> u8 {
    let LevelledInput { name, scale, mut thresholds, .. } = machine.inputs[input].clone();
    let split = thresholds.binary_search(&threshold).unwrap_or_else(|split| {
        thresholds.insert(split, threshold);
        machine.inputs[input] = LevelledInput::with_thresholds(&name, scale, thresholds);
        for [low, high] in machine.rules_mut().map(|rule| &mut rule.when[input]) {
            *low += u8::from(usize::from(*low) > split);
            *high += u8::from(usize::from(*high) >= split);
        }
        split
    });
    split as u8 + 1
}

/// Puts a rule for each watch before all others. `rung` chooses among the watches' thresholds.
pub fn with_guard(machine: &Machine, watches: &[Watch], rung: usize, speeds: [i16; 2], go_to: Option<u8>) -> Machine {
    let mut guarded = machine.clone();
    for watch in watches.iter().rev() {
        let level = split_at(&mut guarded, watch.input, watch.thresholds[rung]);
        let mut rule = Rule::otherwise(&guarded.inputs, speeds, go_to);
        let [low, high] = rule.when[watch.input];
        rule.when[watch.input] = if watch.reads_more_when_near { [level, high] } else { [low, level - 1] };
        guarded.always.insert(0, rule);
    }
    guarded
}

/// The machine with one more state, which always drives at `speeds`.
pub fn with_state(mut machine: Machine, name: &str, speeds: [i16; 2], go_to: Option<u8>) -> Machine {
    let is_free = |name: &String| machine.states.iter().all(|state| !state.name.eq_ignore_ascii_case(name));
    let numbered = (2..).map(|number| format!("{name}{number}"));
    let name = [name.to_string()].into_iter().chain(numbered).find(is_free).expect("the names have no end");
    machine.states.push(State { name, rules: vec![Rule::otherwise(&machine.inputs, speeds, go_to)] });
    machine
}

/// The machine with a rule for each watch that stops it for good.
pub fn with_stop(machine: &Machine, watches: &[Watch], rung: usize) -> Machine {
    // Its own `always` rules would start it again.
    let mut own = machine.clone();
    for state in &mut own.states {
        state.rules.splice(..0, machine.always.iter().cloned());
    }
    own.always.clear();
    let halted = Some(machine.states.len() as u8);
    with_guard(&with_state(own, "halted", [0; 2], None), watches, rung, [0; 2], halted)
}
