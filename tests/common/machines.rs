//! Random machines, and a judge of whether two act alike that shares no code with the simplifier.

use glassbot_controllers::levels::{combination, combination_count};
use glassbot_controllers::rules::parse_lists;
use glassbot_controllers::{LevelledInput, Machine, Rule, State};
use glassbot_formats::experiment::preset_robot;
use glassbot_simulation::Random;
use std::collections::HashSet;

/// Small, with few different speeds, so that rules and states often could merge.
pub fn random_machine(random: &mut Random) -> Machine {
    let input =
        |index| LevelledInput::with_thresholds(&format!("in{index}"), 1.0, (1..=random.below(4) as i16).collect());
    let inputs: Vec<LevelledInput> = (0..3).map(input).collect();
    let (states, speeds) = (1 + random.below(5), 1 + random.below(3));
    let (timed, going) = (*random.pick(&[0.0, 0.3]), *random.pick(&[0.3, 0.7, 1.0]));
    let rule = |random: &mut Random, is_otherwise: bool| {
        let go_to = random.chance(going).then(|| random.below(states) as u8);
        let mut rule = Rule::otherwise(&inputs, [20 * random.below(speeds) as i16, 40], go_to);
        for range in rule.when.iter_mut().filter(|_| !is_otherwise) {
            let ends = [0, 1].map(|_| random.below(usize::from(range[1]) + 1) as u8);
            *range = if random.chance(0.6) { [ends[0].min(ends[1]), ends[0].max(ends[1])] } else { *range };
        }
        rule.after = if !is_otherwise && random.chance(timed) { 1 + random.below(5) as u16 } else { 0 };
        rule
    };
    let always = (0..random.below(3)).map(|_| rule(random, false)).collect();
    let state = |index| {
        let last = random.below(6);
        State { name: format!("s{index}"), rules: (0..=last).map(|place| rule(random, place == last)).collect() }
    };
    let states = (0..states).map(state).collect();
    Machine { inputs, speed_unit: 1.0, always, states }
}

/// Tries every input in every pair of states and timers that the two can be in together.
/// Gives the numbers of the first's rules that fired, or `None` if their commands ever differ.
pub fn run_side_by_side(a: &Machine, b: &Machine) -> Option<HashSet<usize>> {
    let longest = a.rules().chain(b.rules()).map(|(_, rule)| rule.after).max().unwrap();
    let inputs: Vec<Vec<u8>> = (0..combination_count(&a.inputs)).map(|index| combination(&a.inputs, index)).collect();
    let (mut waiting, mut seen, mut fired) =
        (vec![[(0, 0); 2]], HashSet::from([[(0, 0); 2]]), vec![false; a.rule_count()]);
    while let Some([in_a, in_b]) = waiting.pop() {
        for levels in &inputs {
            let ((number, of_a), (_, of_b)) = (a.fire(in_a.0, in_a.1, levels), b.fire(in_b.0, in_b.1, levels));
            (a.commands(of_a) == b.commands(of_b)).then_some(())?;
            fired[number] = true;
            let next = [of_a.next(in_a.0, in_a.1), of_b.next(in_b.0, in_b.1)]
                .map(|(state, timer)| (state, timer.min(longest)));
            waiting.extend(seen.insert(next).then_some(next));
        }
    }
    Some((0..fired.len()).filter(|&number| fired[number]).collect())
}

/// A machine for the light robot, with one threshold an input, from each state's name and rules.
pub fn written(always: &[&str], states: &[(&str, &[&str])]) -> Machine {
    let inputs = ["left", "right"].map(|name| LevelledInput::with_thresholds(name, 1.0, vec![10])).into();
    let named = states.iter().map(|(name, _)| State { name: name.to_string(), rules: Vec::new() }).collect();
    let machine = Machine { inputs, speed_unit: 1.0, always: Vec::new(), states: named };
    let lists = [always].into_iter().chain(states.iter().map(|(_, rules)| *rules));
    let lists: Vec<Vec<String>> = lists.map(|rules| rules.iter().map(|rule| rule.to_string()).collect()).collect();
    let lists: Vec<&[String]> = lists.iter().map(Vec::as_slice).collect();
    parse_lists(&machine, &preset_robot("light-robot").unwrap(), &lists).unwrap()
}
