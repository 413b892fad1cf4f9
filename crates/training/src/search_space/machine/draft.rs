//! A machine in the form that is easy to edit: each condition holds its own thresholds.

pub use glassbot_controllers::levels::{HIGHEST, LOWEST};
use glassbot_controllers::machine::reachable_states;
use glassbot_controllers::{Machine, Rule};
use glassbot_simulation::Random;

/// The range that holds every scaled reading.
pub const ANY: [i32; 2] = [LOWEST, HIGHEST];

#[derive(Clone, PartialEq)]
pub struct DraftRule {
    /// For each input, from this scaled reading up to but not including that one.
    pub when: Vec<[i32; 2]>,
    pub after: u16,
    pub speeds: [i16; 2],
    pub go_to: Option<usize>,
}

/// `always` first, then each state's rules.
pub type Draft = Vec<Vec<DraftRule>>;

impl DraftRule {
    /// Whether this holds wherever `other` does.
    fn covers(&self, other: &Self) -> bool {
        self.after <= other.after
            && self.when.iter().zip(&other.when).all(|(own, other)| own[0] <= other[0] && other[1] <= own[1])
    }
}

pub fn draft_of(machine: &Machine) -> Draft {
    let rule = |rule: &Rule| DraftRule {
        when: rule.when.iter().zip(&machine.inputs).map(|(&levels, input)| input.range_of_levels(levels)).collect(),
        after: rule.after,
        speeds: rule.speeds,
        go_to: rule.go_to.map(usize::from),
    };
    let lists = [&machine.always].into_iter().chain(machine.states.iter().map(|state| &state.rules));
    lists.map(|rules| rules.iter().map(rule).collect()).collect()
}

/// The thresholds that the draft uses on one input, lowest first.
pub fn cuts_of(draft: &Draft, input: usize) -> Vec<i32> {
    let mut cuts: Vec<i32> =
        draft.iter().flatten().flat_map(|rule| rule.when[input]).filter(|cut| !ANY.contains(cut)).collect();
    cuts.sort_unstable();
    cuts.dedup();
    cuts
}

/// A uniformly random rule, as its list and its index there.
pub fn pick_rule(draft: &Draft, random: &mut Random) -> (usize, usize) {
    let mut list = 0;
    let mut place = random.below(draft.iter().map(Vec::len).sum());
    while place >= draft[list].len() {
        place -= draft[list].len();
        list += 1;
    }
    (list, place)
}

/// Inserts a rule at a random index of a list, but before a state's otherwise.
pub fn insert_rule(draft: &mut Draft, list: usize, rule: DraftRule, random: &mut Random) {
    let places = draft[list].len() + usize::from(list == 0);
    draft[list].insert(random.below(places), rule);
}

/// Moves the `always` rules into each state, which changes no behaviour.
pub fn without_always(draft: &mut Draft) {
    let always = std::mem::take(&mut draft[0]);
    for rules in &mut draft[1..] {
        rules.splice(..0, always.iter().cloned());
    }
}

/// Adds the states of another draft, to which no rule leads yet. Returns the number of its first.
pub fn append_states(draft: &mut Draft, mut other: Draft) -> usize {
    let first = draft.len() - 1;
    without_always(&mut other);
    for target in other.iter_mut().flatten().flat_map(|rule| &mut rule.go_to) {
        *target += first;
    }
    draft.extend(other.drain(1..));
    first
}

/// Drops rules that can never fire or that change nothing, then states that are never entered.
pub fn prune(draft: &mut Draft) {
    let is_unconditional = |rule: &DraftRule| rule.after == 0 && rule.when.iter().all(|&range| range == ANY);
    draft[0].retain(|rule| !is_unconditional(rule));
    for list in 0..draft.len() {
        let mut kept: Vec<DraftRule> = Vec::new();
        for rule in std::mem::take(&mut draft[list]) {
            let is_possible = rule.when.iter().all(|[from, until]| from < until);
            if is_possible && !draft[0].iter().chain(&kept).any(|earlier| earlier.covers(&rule)) {
                while kept
                    .pop_if(|last| rule.covers(last) && (last.speeds, last.go_to) == (rule.speeds, rule.go_to))
                    .is_some()
                {}
                kept.push(rule);
            }
        }
        draft[list] = kept;
    }

    let entered = reachable_states(draft.len() - 1, |state, successors| {
        successors.extend(draft[0].iter().chain(&draft[state + 1]).filter_map(|rule| rule.go_to));
    });
    *draft = [0]
        .into_iter()
        .chain(entered.iter().map(|state| state + 1))
        .map(|list| std::mem::take(&mut draft[list]))
        .collect();
    let is_timed = draft.iter().flatten().any(|rule| rule.after > 0);
    for (list, rules) in draft.iter_mut().enumerate() {
        for rule in rules {
            rule.go_to = rule.go_to.and_then(|target| entered.binary_search(&target).ok());
            // Without timers, going to the state that it is in does nothing.
            rule.go_to = rule.go_to.filter(|&target| is_timed || (entered.len() > 1 && target + 1 != list));
        }
    }
    // With one state, there is no difference between its rules and those of every state.
    if let [always, only] = &mut draft[..] {
        only.splice(..0, std::mem::take(always));
    }
}
