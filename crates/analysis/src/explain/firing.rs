//! Which rules fire along recorded trials.

use glassbot_controllers::{Machine, Rule};
use glassbot_simulation::Trace;
use rustc_hash::FxHashMap;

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
    known: FxHashMap<(u8, u16, Vec<u8>), (usize, &'a Rule)>,
}

impl<'a> Replay<'a> {
    fn new(machine: &'a Machine) -> Self {
        Self {
            machine,
            longest_wait: machine.rules().map(|(_, rule)| rule.after).max().unwrap_or(0),
            known: FxHashMap::default(),
        }
    }

    fn along(&mut self, trace: &Trace) -> Vec<(u8, usize)> {
        let (machine, mut state, mut timer) = (self.machine, 0, 0);
        let mut fired = Vec::with_capacity(trace.steps.len());
        let mut situation = (0, 0, Vec::new());
        for step in &trace.steps {
            (situation.0, situation.1) = (state, self.longest_wait.min(timer));
            situation.2.clear();
            situation.2.extend(machine.inputs.iter().zip(&step.inputs).map(|(input, &it)| input.level_of(it)));
            let (number, rule) = self.known.get(&situation).copied().unwrap_or_else(|| {
                *self.known.entry(situation.clone()).or_insert(machine.fire(state, timer, &situation.2))
            });
            fired.push((state, number));
            (state, timer) = rule.next(state, timer);
        }
        fired
    }
}
