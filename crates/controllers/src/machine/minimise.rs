//! Shrinks a machine without changing what it does on any input sequence.

use super::cover::Coverer;
use super::regions::{Bounds, Region, cut_out, regions_of};
use crate::{Machine, Rule, State};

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

/// What one state does.
#[derive(Clone)]
struct Table {
    state: u8,
    /// If it never reads the timer, staying is the same as going to itself. Its actions then all say the latter.
    is_timed: bool,
    regions: Vec<Region<Action>>,
    /// Rules that give those regions their actions.
    rules: Vec<Region<Action>>,
}

impl Table {
    fn spelled_out(&self, (speeds, go_to): Action) -> Action {
        (speeds, go_to.or((!self.is_timed).then_some(self.state)))
    }

    /// The table that is left once a rule for every state has come first, if that rule is right here.
    fn after(&self, (bounds, action): &Region<Action>) -> Option<Self> {
        let action = self.spelled_out(*action);
        let is_right = self.regions.iter().all(|region| region.1 == action || !region.0.meets(bounds));
        let mut rest = is_right.then(|| self.clone())?;
        cut_out(&mut rest.regions, bounds);
        Some(rest)
    }

    fn shorten(&mut self, coverer: &mut Coverer) {
        // Even a state that the rules for every state leave nothing to do needs its otherwise.
        self.rules = match self.regions.is_empty() {
            true => self.rules.split_off(self.rules.len() - 1),
            false => coverer.shortest(&self.regions, std::mem::take(&mut self.rules)),
        };
    }
}

fn shrink_once(machine: &Machine, coverer: &mut Coverer) -> Option<Machine> {
    let tables = tables_of(machine)?;
    let classes = classes_of(&tables, machine.states.len(), coverer);
    // A rule that never fires may name a state that is gone. Any other will do for it.
    let renamed = |(speeds, go_to): Action| (speeds, go_to.map(|target| classes[usize::from(target)]));
    let (mut merged, mut names) = (Vec::new(), Vec::new());
    for mut table in tables {
        let class = classes[usize::from(table.state)];
        if usize::from(class) == merged.len() {
            names.push(machine.states[usize::from(table.state)].name.clone());
            table.state = class;
            table.regions.iter_mut().chain(&mut table.rules).for_each(|region| region.1 = renamed(region.1));
            merged.push(table);
        }
    }

    let old_always = machine.always.iter().map(|rule| (Bounds::of(rule), renamed((rule.speeds, rule.go_to))));
    let with_old = Sharing::new(merged.clone(), old_always.collect(), coverer);
    let Sharing { always, tables } = match with_old.always.is_empty() {
        true => with_old,
        false => std::cmp::min_by_key(Sharing::new(merged, Vec::new(), coverer), with_old, Sharing::rule_count),
    };
    let state = |(table, name): (&Table, String)| {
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
fn tables_of(machine: &Machine) -> Option<Vec<Table>> {
    let rules: Vec<&Rule> = machine.rules().map(|(_, rule)| rule).collect();
    let regions = regions_of(machine)?;
    let all_are_timed =
        regions.iter().flatten().any(|&(_, number)| number < machine.always.len() && rules[number].after > 0);
    let table = |(regions, state): (Vec<Region<usize>>, u8)| {
        let is_timed = all_are_timed || regions.iter().any(|(bounds, _)| bounds.timer()[0] > 0);
        let mut table = Table { state, is_timed, regions: Vec::new(), rules: Vec::new() };
        let action = |rule: &Rule| table.spelled_out((rule.speeds, rule.go_to));
        let own = machine.always.iter().chain(&machine.states[usize::from(state)].rules);
        let own = own.filter(|rule| is_timed || rule.after == 0).map(|rule| (Bounds::of(rule), action(rule))).collect();
        let regions = regions.into_iter().map(|(bounds, number)| (bounds, action(rules[number]))).collect();
        (table.regions, table.rules) = (regions, own);
        if !is_timed {
            // Whatever the timer says, such a state must act as it does at 0.
            table.regions.iter_mut().for_each(|(bounds, _)| *bounds.timer_mut() = [0, u16::MAX]);
        }
        table
    };
    Some(regions.into_iter().zip(0..=u8::MAX).filter(|(it, _)| !it.is_empty()).map(table).collect())
}

/// For each state, the number of its class of states that no input sequence tells apart (Moore's refinement).
/// Classes are numbered in the order of their first states.
fn classes_of(tables: &[Table], state_count: usize, coverer: &mut Coverer) -> Vec<u8> {
    let mut classes = vec![0; state_count];
    loop {
        let class = |state: u8| classes[usize::from(state)];
        let (mut firsts, mut finer) = (Vec::<&Table>::new(), vec![0; state_count]);
        for table in tables {
            let mut is_alike = |other: &Table| {
                table.regions.iter().all(|(bounds, (speeds, go_to))| {
                    let agrees =
                        |(_, action): &Region<Action>| (action.0, action.1.map(class)) == (*speeds, go_to.map(class));
                    coverer.spend(other.regions.len())
                        && other.regions.iter().filter(|it| it.0.meets(bounds)).all(agrees)
                })
            };
            let found = firsts.iter().position(|first| class(first.state) == class(table.state) && is_alike(first));
            finer[usize::from(table.state)] = found.unwrap_or(firsts.len()) as u8;
            firsts.extend(found.is_none().then_some(table));
        }
        if finer == classes {
            return classes;
        }
        classes = finer;
    }
}

/// The rules for every state, and what they leave to each.
struct Sharing {
    always: Vec<Region<Action>>,
    tables: Vec<Table>,
}

impl Sharing {
    /// Begins with those of `always` that are of use, and shares more rules for as long as that saves any.
    fn new(tables: Vec<Table>, always: Vec<Region<Action>>, coverer: &mut Coverer) -> Self {
        let mut best = Self { always: Vec::new(), tables };
        for rule in always {
            let fires = best.tables.iter().flat_map(|table| &table.regions).any(|region| region.0.meets(&rule.0));
            best = fires.then(|| best.with(rule, coverer)).flatten().unwrap_or(best);
        }
        best.tables.iter_mut().for_each(|table| table.shorten(coverer));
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
        for table in self.tables.iter().filter(|_| self.tables.len() > 1) {
            for (bounds, action) in &table.rules[..table.rules.len() - 1] {
                let staying = (action.1 == Some(table.state)).then_some((action.0, None));
                for action in staying.into_iter().chain([*action]) {
                    coverer.spend(1).then_some(())?;
                    let Some(mut shared) = self.with((bounds.clone(), action), coverer) else { continue };
                    shared.tables.iter_mut().for_each(|table| table.shorten(coverer));
                    if shared.rule_count() < self.rule_count() {
                        return Some(shared);
                    }
                }
            }
        }
        None
    }
}
