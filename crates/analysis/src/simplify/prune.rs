//! Prunes a machine to its most used rules and states. Unlike a distilled student, the result keeps its timers.

use crate::explain::rule_firings;
use glassbot_controllers::Machine;
use glassbot_simulation::Trace;

/// The machine with only its most used states and rules, as counted along `traces`.
pub fn most_used(machine: &Machine, traces: &[Trace], max_states: usize, max_rules: usize) -> Machine {
    let mut machine = machine.clone();
    while machine.states.len() > max_states.min(max_rules) {
        let mut steps = vec![0; machine.states.len()];
        for ((state, _), count) in machine.rules().zip(rule_firings(&machine, traces)) {
            if let Some(state) = state {
                steps[usize::from(state)] += count;
            }
        }
        let least_used = (0..steps.len()).min_by_key(|&state| steps[state]).expect("there are two states");
        let mut exits = machine.states[least_used].rules.iter().rev().filter_map(|rule| rule.go_to.map(usize::from));
        let replacement = exits.find(|&target| target != least_used).unwrap_or(usize::from(least_used == 0));
        machine = machine.without_state(least_used, replacement);
    }
    let counts = rule_firings(&machine, traces);
    let mut optional: Vec<usize> = machine
        .rules()
        .enumerate()
        .filter(|(_, (_, rule))| !rule.always_holds(&machine.inputs))
        .map(|(number, _)| number)
        .collect();
    optional.sort_by_key(|&number| std::cmp::Reverse(counts[number]));
    optional.truncate(max_rules - machine.states.len());
    machine.with_rules_kept(|number| optional.contains(&number))
}
