//! Which rules fire along recorded trials.

use glassbot_controllers::Machine;
use glassbot_simulation::Trace;

/// For each step of a trace, the machine's state and the number of the rule that its inputs fire.
/// The trace may be another controller's, such as that of the net that the machine tabulates.
pub fn fired_rules(machine: &Machine, trace: &Trace) -> Vec<(u8, usize)> {
    let (mut state, mut timer, mut levels) = (0, 0, Vec::new());
    let mut fired = Vec::with_capacity(trace.steps.len());
    for step in &trace.steps {
        levels.clear();
        levels.extend(machine.inputs.iter().zip(&step.inputs).map(|(input, &reading)| input.level_of(reading)));
        let (number, rule) = machine.fire(state, timer, &levels);
        fired.push((state, number));
        (state, timer) = rule.next(state, timer);
    }
    fired
}

/// For each of [`Machine::rules`], the number of steps in which it fires.
pub fn rule_firings(machine: &Machine, traces: &[Trace]) -> Vec<u64> {
    let mut counts = vec![0; machine.rule_count()];
    traces.iter().flat_map(|trace| fired_rules(machine, trace)).for_each(|(_, rule)| counts[rule] += 1);
    counts
}
