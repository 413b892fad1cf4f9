//! Shrinks a machine without changing its commands on any input sequence.
//!
//! It removes what is unreachable, merges equivalent states by Moore's partition refinement, covers each state's
//! regions with a short decision list, and factors rules that all states share into the `always` list.

use super::cover::Coverer;
use super::regions::{Bounds, Region, cut_out, regions_of};
use super::{Machine, Rule, State};

/// A rule's speeds and go-to.
type Action = ([i16; 2], Option<u8>);

/// Drops what is never reached, merges states that act alike, and merges rules into ranges.
/// `None` if the rules overlap in too many ways to analyse.
pub fn minimise(machine: &Machine) -> Option<Machine> {
    let mut coverer = Coverer::new(Bounds::everything(&machine.inputs));
    let size = |machine: &Machine| (machine.rule_count(), machine.states.len());
    let mut best = shrink_once(machine, &mut coverer)?;
    // Fewer rules can show that a timer does nothing, which lets more states merge.
    while let Some(next) = shrink_once(&best, &mut coverer).filter(|next| size(next) < size(&best)) {
        best = next;
    }
    Some(best)
}

/// The action of one state for every input level and timer value.
#[derive(Clone)]
struct StateTable {
    state: u8,
    /// If it never reads the timer, staying is the same as going to itself. Its actions then all say the latter.
    is_timed: bool,
    regions: Vec<Region<Action>>,
    /// Rules that give those regions their actions.
    rules: Vec<Region<Action>>,
}

impl StateTable {
    /// The action with an explicit go-to to this state in place of staying, where the two are equivalent.
    fn normalised(&self, (speeds, go_to): Action) -> Action {
        (speeds, go_to.or((!self.is_timed).then_some(self.state)))
    }

    /// The table that remains once an `always` rule comes first. `None` if that rule would change this state's actions.
    fn after(&self, (bounds, action): &Region<Action>) -> Option<Self> {
        let action = self.normalised(*action);
        let is_right = self.regions.iter().all(|(region, own)| *own == action || !region.meets(bounds));
        if !is_right {
            return None;
        }
        let mut rest = self.clone();
        cut_out(&mut rest.regions, bounds);
        Some(rest)
    }

    fn shorten(&mut self, coverer: &mut Coverer) {
        // A state needs its otherwise even if the `always` rules cover all its regions.
        self.rules = if self.regions.is_empty() {
            self.rules.split_off(self.rules.len() - 1)
        } else {
            coverer.shortest(&self.regions, std::mem::take(&mut self.rules))
        };
    }
}

fn shrink_once(machine: &Machine, coverer: &mut Coverer) -> Option<Machine> {
    let tables = tables_of(machine)?;
    let classes = classes_of(&tables, machine.states.len(), coverer);
    // A rule that never fires may name a state that is gone. Any other will do for it.
    let renamed = |(speeds, go_to): Action| (speeds, go_to.map(|target| classes[usize::from(target)]));
    let mut merged = Vec::new();
    let mut names = Vec::new();
    for mut table in tables {
        let class = classes[usize::from(table.state)];
        if usize::from(class) == merged.len() {
            names.push(machine.states[usize::from(table.state)].name.clone());
            table.state = class;
            for (_, action) in table.regions.iter_mut().chain(&mut table.rules) {
                *action = renamed(*action);
            }
            merged.push(table);
        }
    }

    let old_always = machine.always.iter().map(|rule| (Bounds::of(rule), renamed((rule.speeds, rule.go_to))));
    let with_old = Factoring::new(merged.clone(), old_always.collect(), coverer);
    let Factoring { always, tables } = if with_old.always.is_empty() {
        with_old
    } else {
        std::cmp::min_by_key(Factoring::new(merged, Vec::new(), coverer), with_old, Factoring::rule_count)
    };
    let state = |(table, name): (&StateTable, String)| {
        let rule = |(bounds, (speeds, go_to)): &Region<Action>| {
            bounds.to_rule(*speeds, go_to.filter(|&target| table.is_timed || target != table.state))
        };
        State { name, rules: table.rules.iter().map(rule).collect() }
    };
    Some(Machine {
        inputs: machine.inputs.clone(),
        speed_unit: machine.speed_unit,
        always: always.iter().map(|(bounds, (speeds, go_to))| bounds.to_rule(*speeds, *go_to)).collect(),
        states: tables.iter().zip(names).map(state).collect(),
    })
}

/// The table of each state that can be reached.
fn tables_of(machine: &Machine) -> Option<Vec<StateTable>> {
    let rules: Vec<&Rule> = machine.rules().map(|(_, rule)| rule).collect();
    let regions = regions_of(machine)?;
    let all_are_timed =
        regions.iter().flatten().any(|&(_, number)| number < machine.always.len() && rules[number].after > 0);
    let table = |(regions, state): (Vec<Region<usize>>, u8)| {
        let is_timed = all_are_timed || regions.iter().any(|(bounds, _)| bounds.timer()[0] > 0);
        let mut table = StateTable { state, is_timed, regions: Vec::new(), rules: Vec::new() };
        let action = |rule: &Rule| table.normalised((rule.speeds, rule.go_to));
        let own = machine.rules_in(state).map(|(_, rule)| rule);
        let own = own.filter(|rule| is_timed || rule.after == 0).map(|rule| (Bounds::of(rule), action(rule))).collect();
        let regions = regions.into_iter().map(|(bounds, number)| (bounds, action(rules[number]))).collect();
        table.regions = regions;
        table.rules = own;
        if !is_timed {
            // Whatever the timer says, such a state must act as it does at 0.
            for (bounds, _) in &mut table.regions {
                *bounds.timer_mut() = [0, u16::MAX];
            }
        }
        table
    };
    Some(regions.into_iter().zip(0..=u8::MAX).filter(|(regions, _)| !regions.is_empty()).map(table).collect())
}

/// For each state, the number of its class of states that no input sequence tells apart (Moore's refinement).
/// Classes are numbered in the order of their first states.
fn classes_of(tables: &[StateTable], state_count: usize, coverer: &mut Coverer) -> Vec<u8> {
    let mut classes = vec![0; state_count];
    loop {
        let class = |state: u8| classes[usize::from(state)];
        let mut representatives = Vec::<&StateTable>::new();
        let mut finer = vec![0; state_count];
        for table in tables {
            let mut is_equivalent = |other: &StateTable| {
                table.regions.iter().all(|(bounds, (speeds, go_to))| {
                    let agrees = |(_, (other_speeds, other_go_to)): &Region<Action>| {
                        other_speeds == speeds && other_go_to.map(class) == go_to.map(class)
                    };
                    coverer.spend(other.regions.len())
                        && other.regions.iter().filter(|(region, _)| region.meets(bounds)).all(agrees)
                })
            };
            let found = representatives
                .iter()
                .position(|first| class(first.state) == class(table.state) && is_equivalent(first));
            finer[usize::from(table.state)] = found.unwrap_or(representatives.len()) as u8;
            if found.is_none() {
                representatives.push(table);
            }
        }
        if finer == classes {
            return classes;
        }
        classes = finer;
    }
}

/// A machine's rules, factored into the `always` rules and what remains for each state.
struct Factoring {
    always: Vec<Region<Action>>,
    tables: Vec<StateTable>,
}

impl Factoring {
    /// Starts from those of `always` that are correct and fire, and factors out more rules while that lowers the count.
    fn new(tables: Vec<StateTable>, always: Vec<Region<Action>>, coverer: &mut Coverer) -> Self {
        let mut best = Self { always: Vec::new(), tables };
        for (bounds, action) in always {
            let fires = best.tables.iter().flat_map(|table| &table.regions).any(|(region, _)| region.meets(&bounds));
            if fires && let Some(factored) = best.with((bounds, action), coverer) {
                best = factored;
            }
        }
        for table in &mut best.tables {
            table.shorten(coverer);
        }
        while let Some(better) = best.with_one_more(coverer) {
            best = better;
        }
        best
    }

    fn rule_count(&self) -> usize {
        self.always.len() + self.tables.iter().map(|table| table.rules.len()).sum::<usize>()
    }

    fn with(&self, rule: Region<Action>, coverer: &mut Coverer) -> Option<Self> {
        coverer.spend(self.tables.iter().map(|table| table.regions.len()).sum());
        let tables = self.tables.iter().map(|table| table.after(&rule)).collect::<Option<_>>()?;
        Some(Self { always: self.always.iter().cloned().chain([rule]).collect(), tables })
    }

    fn with_one_more(&self, coverer: &mut Coverer) -> Option<Self> {
        if self.tables.len() <= 1 {
            return None;
        }
        for table in &self.tables {
            for (bounds, action) in &table.rules[..table.rules.len() - 1] {
                let (speeds, go_to) = *action;
                let staying = (go_to == Some(table.state)).then_some((speeds, None));
                for action in staying.into_iter().chain([*action]) {
                    if !coverer.spend(1) {
                        return None;
                    }
                    let Some(mut shared) = self.with((bounds.clone(), action), coverer) else { continue };
                    for table in &mut shared.tables {
                        table.shorten(coverer);
                    }
                    if shared.rule_count() < self.rule_count() {
                        return Some(shared);
                    }
                }
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examples::{random_levels, random_machine, run_by_definition};

    #[test]
    fn minimising_keeps_the_commands_and_adds_no_rule() {
        let mut removed = 0;
        for seed in 0..100 {
            let machine = random_machine(seed);
            let small = minimise(&machine).unwrap();
            small.check().unwrap();
            let levels = random_levels(seed);
            let (_, expected) = run_by_definition(&machine, &levels);
            let (_, commands) = run_by_definition(&small, &levels);
            assert_eq!(commands, expected, "seed {seed}");
            removed += machine.rule_count().checked_sub(small.rule_count()).expect("no rule is added");
        }
        assert!(removed > 100);
    }

    #[test]
    fn a_machine_with_one_action_becomes_one_rule() {
        for mut machine in (0..20).map(random_machine) {
            for rule in machine.rules_mut() {
                *rule = Rule { speeds: [7, 7], after: 0, ..rule.clone() };
            }
            assert_eq!(minimise(&machine).unwrap().rule_count(), 1);
        }
    }
}
