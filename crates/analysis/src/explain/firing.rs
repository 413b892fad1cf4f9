//! Which rules fire along recorded trials.

use glassbot_controllers::{Machine, Rule};
use glassbot_simulation::Trace;
use std::collections::HashMap;

/// For each step of a trace, the machine's state and the number of the rule that its inputs fire.
/// The trace may be another controller's, such as that of the net that the machine tabulates.
pub fn fired_rules(machine: &Machine, trace: &Trace) -> Vec<(u8, usize)> {
    Replay::new(machine).along(trace)
}

/// For each of [`Machine::rules`], the number of steps in which it fires.
pub fn rule_firings(machine: &Machine, traces: &[Trace]) -> Vec<u64> {
    let (mut replay, mut counts) = (Replay::new(machine), vec![0; machine.rule_count()]);
    traces.iter().flat_map(|trace| replay.along(trace)).for_each(|(_, rule)| counts[rule] += 1);
    counts
}

struct Replay<'a> {
    machine: &'a Machine,
    /// No rule tells later timers apart.
    longest_wait: u16,
    /// By state, timer and levels. A long table is then searched once for each situation, not for each step.
    known: HashMap<(u8, u16, Vec<u8>), (usize, &'a Rule)>,
}

impl<'a> Replay<'a> {
    fn new(machine: &'a Machine) -> Self {
        Self {
            machine,
            longest_wait: machine.rules().map(|(_, rule)| rule.after).max().unwrap_or(0),
            known: HashMap::new(),
        }
    }

    fn along(&mut self, trace: &Trace) -> Vec<(u8, usize)> {
        let (machine, mut state, mut timer) = (self.machine, 0, 0);
        let mut fired = Vec::with_capacity(trace.steps.len());
        for step in &trace.steps {
            let levels = machine.inputs.iter().zip(&step.inputs).map(|(input, &reading)| input.level_of(reading));
            let situation = self.known.entry((state, self.longest_wait.min(timer), levels.collect()));
            let (number, rule) =
                *situation.or_insert_with_key(|(state, timer, levels)| machine.fire(*state, *timer, levels));
            fired.push((state, number));
            (state, timer) = rule.next(state, timer);
        }
        fired
    }
}
