//! Which rules fire along recorded trials.

use glassbot_controllers::{Machine, Rule};
use glassbot_simulation::Trace;
use rustc_hash::FxHashMap;

/// For each step of a trace, the machine's state and the number of the rule that its inputs fire.
/// The trace may be another controller's, such as that of the net that the machine tabulates.
pub fn fired_rules(machine: &Machine, trace: &Trace) -> Vec<(u8, usize)> {
    RuleReplay::new(machine).along(trace)
}

/// For each of [`Machine::rules`], the number of steps in which it fires.
pub fn rule_firings(machine: &Machine, traces: &[Trace]) -> Vec<u64> {
    let mut replay = RuleReplay::new(machine);
    let mut counts = vec![0; machine.rule_count()];
    for (_, rule) in traces.iter().flat_map(|trace| replay.along(trace)) {
        counts[rule] += 1;
    }
    counts
}

/// Everything that decides which rule fires.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct RuleKey {
    state: u8,
    timer: u16,
    levels: Vec<u8>,
}

/// Runs a machine on recorded inputs.
struct RuleReplay<'a> {
    machine: &'a Machine,
    /// The largest `after` of any rule. Timers from there on fire the same rules.
    longest_wait: u16,
    /// A memo of the rule that fires, so that a long table is not searched at every step.
    known: FxHashMap<RuleKey, (usize, &'a Rule)>,
}

impl<'a> RuleReplay<'a> {
    fn new(machine: &'a Machine) -> Self {
        Self {
            machine,
            longest_wait: machine.rules().map(|(_, rule)| rule.after).max().unwrap_or(0),
            known: FxHashMap::default(),
        }
    }

    fn along(&mut self, trace: &Trace) -> Vec<(u8, usize)> {
        let machine = self.machine;
        let mut state = 0;
        let mut timer = 0;
        let mut fired = Vec::with_capacity(trace.steps.len());
        let mut situation = RuleKey::default();
        for step in &trace.steps {
            situation.state = state;
            situation.timer = self.longest_wait.min(timer);
            situation.levels.clear();
            situation
                .levels
                .extend(machine.inputs.iter().zip(&step.inputs).map(|(input, &value)| input.level_of(value)));
            let (number, rule) = self.known.get(&situation).copied().unwrap_or_else(|| {
                *self.known.entry(situation.clone()).or_insert(machine.fire(state, timer, &situation.levels))
            });
            fired.push((state, number));
            (state, timer) = rule.next(state, timer);
        }
        fired
    }
}
