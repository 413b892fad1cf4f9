//! Cuts rules and states out of a machine. Unlike a student fitted to examples, what is left keeps its timers.

use crate::explain::rule_firings;
use glassbot_controllers::Machine;
use glassbot_simulation::Trace;

/// The machine without each one of its rules, and with each state's work given to another.
pub fn one_cut_smaller(machine: &Machine) -> Vec<Machine> {
    let states = machine.states.len();
    let pairs =
        (0..states).flat_map(|gone| (0..states).filter(move |&heir| heir != gone).map(move |heir| (gone, heir)));
    let without_a_rule = (0..machine.rule_count()).map(|gone| keeping(machine, |number| number != gone));
    without_a_rule.chain(pairs.map(|(gone, heir)| without_state(machine, gone, heir))).collect()
}

/// The machine with only its most used states and rules, as counted along `traces`.
pub fn most_used(machine: &Machine, traces: &[Trace], max_states: usize, max_rules: usize) -> Machine {
    let mut machine = machine.clone();
    while machine.states.len() > max_states.min(max_rules) {
        let mut steps = vec![0; machine.states.len()];
        for ((state, _), count) in machine.rules().zip(rule_firings(&machine, traces)) {
            state.into_iter().for_each(|state| steps[usize::from(state)] += count);
        }
        let gone = (0..steps.len()).min_by_key(|&state| steps[state]).expect("there are two states");
        let mut exits = machine.states[gone].rules.iter().rev().filter_map(|rule| rule.go_to.map(usize::from));
        let heir = exits.find(|&target| target != gone).unwrap_or(usize::from(gone == 0));
        machine = without_state(&machine, gone, heir);
    }
    let counts = rule_firings(&machine, traces);
    let is_optional = machine.rules().map(|(_, rule)| !rule.always_holds(&machine.inputs));
    let mut optional: Vec<usize> = is_optional.enumerate().filter(|it| it.1).map(|it| it.0).collect();
    optional.sort_by_key(|&number| std::cmp::Reverse(counts[number]));
    optional.truncate(max_rules - machine.states.len());
    keeping(&machine, |number| optional.contains(&number))
}

/// Keeps the rules whose numbers pass, and each state's otherwise.
fn keeping(machine: &Machine, passes: impl Fn(usize) -> bool) -> Machine {
    let (mut smaller, mut numbers) = (machine.clone(), 0..);
    let mut next_passes = || numbers.next().is_some_and(&passes);
    smaller.always.retain(|_| next_passes());
    smaller
        .states
        .iter_mut()
        .for_each(|state| state.rules.retain(|rule| next_passes() || rule.always_holds(&machine.inputs)));
    smaller
}

fn without_state(machine: &Machine, gone: usize, heir: usize) -> Machine {
    let mut order: Vec<usize> = (0..machine.states.len()).filter(|&state| state != gone).collect();
    if gone == 0 {
        order.swap(0, heir - 1);
    }
    let place = |old: usize| order.iter().position(|&state| state == if old == gone { heir } else { old });
    let mut smaller =
        Machine { states: order.iter().map(|&state| machine.states[state].clone()).collect(), ..machine.clone() };
    smaller.rules_mut().for_each(|rule| rule.go_to = rule.go_to.and_then(|old| place(old.into())).map(|new| new as u8));
    smaller
}
