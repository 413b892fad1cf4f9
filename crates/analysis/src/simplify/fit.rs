//! Fits a machine's rules to a teacher's commands, by greedy insertion of rules and backfitting of the earlier ones.
//!
//! The rules that change state are given, and keep their conditions. So each example's state is known, and the other
//! rules can be fitted as decision lists.

use super::boxes::BoxSearch;
use super::lessons::Lessons;
use super::likeness::{Likeness, Loss};
use glassbot_controllers::{Machine, Rule};
use glassbot_simulation::Random;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// Losses are summed as whole numbers of this many to 1.
const WHOLE_LOSS: f32 = 1000.0;
/// A new rule is the best of this many tries.
const TRIES: usize = 16;
/// A machine is refined by this many tries to replace some of its rules. Its clauses then cost less.
const RUINS: usize = 8;
const REFINING_CLAUSE_PRICE: f64 = 0.0004;
/// The share of the loss of one rule alone that a clause must save, and a rule.
const CLAUSE_PRICE: f64 = 0.001;
const RULE_PRICE: f64 = 0.002;
/// What a rule for all states loses where it would keep a state from changing.
const BLOCKING_LOSS: i32 = 30 * WHOLE_LOSS as i32;
/// A rule's speeds are fitted to at most this many of its examples. They start from the best of a few of those, and
/// move by these shares of top speed.
const SPEED_EXAMPLES: usize = 600;
const SPEED_STARTS: usize = 12;
const SPEED_MOVES: [f32; 3] = [0.08, 0.03, 0.01];

/// Examples, and how to fit rules to them.
pub struct Fitter {
    /// Each input's level in each example.
    levels: Vec<Vec<u8>>,
    wanted: Vec<[f32; 2]>,
    states: Vec<u8>,
    /// Where an example changes the state: the place, within that state, of the rule that does so.
    jumps: Vec<Option<u8>>,
    /// The rules that change state, first in each state, and each state's otherwise.
    skeleton: Machine,
    likeness: Likeness,
    loss: Loss,
    top_speed: f32,
    max_command: f32,
    /// Whether rules may have only speeds that the teacher gave.
    keeps_speeds: bool,
}

/// A place for a rule: in a state or else among the rules for all states, before the rule with this index there.
#[derive(Clone, Copy)]
struct Slot {
    state: Option<u8>,
    index: usize,
}

/// The examples that reach a slot, and their losses under the rules from there on.
struct Reaching {
    levels: Vec<Vec<u8>>,
    wanted: Vec<[f32; 2]>,
    losses: Vec<i32>,
}

fn rules_at(machine: &mut Machine, state: Option<u8>) -> &mut Vec<Rule> {
    match state {
        Some(state) => &mut machine.states[usize::from(state)].rules,
        None => &mut machine.always,
    }
}

/// The slot before each rule, in the order of the rules' numbers.
fn slots(machine: &Machine) -> Vec<Slot> {
    let mut slots: Vec<Slot> = Vec::new();
    for (state, _) in machine.rules() {
        let index = slots.last().filter(|last| last.state == state).map_or(0, |last| last.index + 1);
        slots.push(Slot { state, index });
    }
    slots
}

/// The slot of each rule that is not the skeleton's.
fn fitted_slots(machine: &Machine) -> Vec<Slot> {
    let is_fitted = |(slot, (_, rule)): &(Slot, (_, &Rule))| {
        let is_last = |state: u8| slot.index + 1 == machine.states[usize::from(state)].rules.len();
        rule.go_to.is_none() && !slot.state.is_some_and(is_last)
    };
    slots(machine).into_iter().zip(machine.rules()).filter(is_fitted).map(|(slot, _)| slot).collect()
}

impl Fitter {
    pub fn new(lessons: &Lessons, skeleton: &Machine, loss: Loss, keeps_speeds: bool) -> Self {
        let robot = &lessons.world.task.robot;
        let levels = skeleton.inputs.iter().enumerate();
        let levels =
            levels.map(|(index, input)| lessons.steps().map(|(inputs, _)| input.level_of(inputs[index])).collect());
        let state_and_jump =
            |(slot, (_, rule)): (Slot, (_, &Rule))| (slot.state.unwrap_or(0), rule.go_to.map(|_| slot.index as u8));
        let of_rule: Vec<_> = slots(skeleton).into_iter().zip(skeleton.rules()).map(state_and_jump).collect();
        let fired = lessons.fired(std::slice::from_ref(skeleton)).remove(0);
        let (states, jumps) = fired.into_iter().map(|rule| of_rule[usize::from(rule)]).unzip();
        Self {
            levels: levels.collect(),
            wanted: lessons.steps().map(|(_, wanted)| wanted).collect(),
            states,
            jumps,
            skeleton: skeleton.clone(),
            likeness: Likeness::on(robot),
            loss,
            top_speed: robot.top_speed() as f32,
            max_command: robot.max_command as f32,
            keeps_speeds,
        }
    }

    /// A machine of each size up to `max_rules`, or until another rule saves too little.
    ///
    /// Rules are added one by one and then taken away again, which often finds a better machine of the same size.
    pub fn machines(&self, max_rules: usize, random: &mut Random) -> Vec<Machine> {
        let mut machine = self.skeleton.clone();
        self.refit_speeds(&mut machine, random);
        let first_loss = self.total_loss(&machine) as f64;
        let clause_price = (CLAUSE_PRICE * first_loss) as i32 + 1;
        let mut machines = vec![machine.clone()];
        while machine.rule_count() < max_rules {
            let (saved, slot, rule) = self.best_new_rule(&machine, clause_price, random);
            if f64::from(saved) <= RULE_PRICE * first_loss {
                break;
            }
            rules_at(&mut machine, slot.state).insert(slot.index, rule);
            self.backfit(&mut machine, clause_price, random);
            machines.push(machine.clone());
        }
        for known in machines.iter_mut().rev().skip(1) {
            machine = self.without_least_rule(&machine);
            self.backfit(&mut machine, clause_price, random);
            if self.total_loss(&machine) < self.total_loss(known) {
                known.clone_from(&machine);
            }
        }
        machines
    }

    /// Improves a machine by ruin and recreation: takes some rules out, and fits new ones. It gives the best of each size
    /// that it met. Greedy fitting cannot replace a rule that a later one has made a poor choice.
    pub fn refined(&self, mut machine: Machine, max_rules: usize, random: &mut Random) -> Vec<Machine> {
        let mut plain = self.skeleton.clone();
        self.refit_speeds(&mut plain, random);
        let clause_price = (REFINING_CLAUSE_PRICE * self.total_loss(&plain) as f64) as i32 + 1;
        let size = machine.rule_count();
        self.backfit(&mut machine, clause_price, random);
        let mut best = BTreeMap::from([(size, (self.total_loss(&machine), machine))]);
        let note = |best: &mut BTreeMap<usize, (i64, Machine)>, machine: &Machine| {
            let loss = self.total_loss(machine);
            if best.get(&machine.rule_count()).is_none_or(|(least, _)| loss < *least) {
                best.insert(machine.rule_count(), (loss, machine.clone()));
            }
        };
        for _ in 0..RUINS {
            let mut machine = best[&size].1.clone();
            for _ in 0..(1 + random.below(2)).min(size - 1) {
                let slot = *random.pick(&fitted_slots(&machine));
                rules_at(&mut machine, slot.state).remove(slot.index);
            }
            self.backfit(&mut machine, clause_price, random);
            while machine.rule_count() < max_rules.min(size + 1) {
                note(&mut best, &machine);
                let (_, slot, rule) = self.best_new_rule(&machine, clause_price, random);
                rules_at(&mut machine, slot.state).insert(slot.index, rule);
                self.backfit(&mut machine, clause_price, random);
            }
            note(&mut best, &machine);
            if machine.rule_count() > size {
                machine = self.without_least_rule(&machine);
                self.backfit(&mut machine, clause_price, random);
                note(&mut best, &machine);
            }
        }
        best.into_values().map(|(_, machine)| machine).collect()
    }

    fn best_new_rule(&self, machine: &Machine, clause_price: i32, random: &mut Random) -> (i32, Slot, Rule) {
        let owners = self.owners(machine);
        let losses = self.losses(machine, &owners);
        let seeds: Vec<u64> = (0..TRIES).map(|_| random.bits()).collect();
        let attempt = |&seed: &u64| self.new_rule(machine, &owners, &losses, clause_price, &mut Random::new(seed, 0));
        let tries: Vec<_> = seeds.par_iter().map(attempt).collect();
        tries.into_iter().max_by_key(|(saved, ..)| *saved).expect("there are tries")
    }

    /// The machine without the fitted rule that it misses least.
    fn without_least_rule(&self, machine: &Machine) -> Machine {
        let without = |slot: Slot| {
            let mut smaller = machine.clone();
            rules_at(&mut smaller, slot.state).remove(slot.index);
            smaller
        };
        let smaller = fitted_slots(machine).into_iter().map(without);
        smaller.min_by_key(|smaller| self.total_loss(smaller)).expect("it is larger than the skeleton")
    }

    /// A rule that grows around a badly fitted example, where it goes, and what it saves.
    fn new_rule(
        &self,
        machine: &Machine,
        owners: &[u8],
        losses: &[i32],
        clause_price: i32,
        random: &mut Random,
    ) -> (i32, Slot, Rule) {
        let example = (0..8)
            .map(|_| random.below(losses.len()))
            .max_by_key(|&example| if self.jumps[example].is_some() { -1 } else { losses[example] });
        let example = example.expect("eight were drawn");
        let state = self.states[example];
        let owner = slots(machine)[usize::from(owners[example])];
        let first_free = self.skeleton.states[usize::from(state)].rules.len() - 1;
        let slot = match owner.state {
            None => Slot { state: None, index: random.below(owner.index + 1) },
            Some(_) if machine.states.len() > 1 && random.chance(0.4) => {
                Slot { state: None, index: random.below(machine.always.len() + 1) }
            }
            Some(_) => Slot { index: first_free + random.below(owner.index.saturating_sub(first_free) + 1), ..owner },
        };
        let mut rule = Rule::otherwise(&machine.inputs, self.speeds_of(self.wanted[example]), None);
        if random.chance(0.6) {
            for (range, levels) in rule.when.iter_mut().zip(&self.levels) {
                let reach = range[1] / 5;
                *range = [levels[example].saturating_sub(reach), levels[example].saturating_add(reach).min(range[1])];
            }
        }
        let reaching = self.reaching(machine, owners, losses, slot);
        self.improve(&mut rule, &reaching, clause_price, random);
        (self.improve(&mut rule, &reaching, clause_price, random), slot, rule)
    }

    /// Fits each rule's condition and speeds again, around all the others.
    fn backfit(&self, machine: &mut Machine, clause_price: i32, random: &mut Random) {
        self.refit_speeds(machine, random);
        for slot in fitted_slots(machine).into_iter().rev() {
            let mut rule = rules_at(machine, slot.state).remove(slot.index);
            let owners = self.owners(machine);
            let reaching = self.reaching(machine, &owners, &self.losses(machine, &owners), slot);
            self.improve(&mut rule, &reaching, clause_price, random);
            rules_at(machine, slot.state).insert(slot.index, rule);
        }
        self.refit_speeds(machine, random);
    }

    /// Fits a rule's condition to its speeds, and then its speeds to that. It gives what the condition saved.
    fn improve(&self, rule: &mut Rule, reaching: &Reaching, clause_price: i32, random: &mut Random) -> i32 {
        let anywhere = Rule::otherwise(&self.skeleton.inputs, [0, 0], None).when;
        let search = BoxSearch { levels: &reaching.levels, anywhere: &anywhere, clause_price };
        let commands = self.skeleton.commands(rule);
        let saving = |(&loss, &wanted): (&i32, &[f32; 2])| loss - self.loss_of(commands, wanted);
        let savings: Vec<i32> = reaching.losses.iter().zip(&reaching.wanted).map(saving).collect();
        let mut order: Vec<usize> = (0..anywhere.len()).collect();
        order.sort_by_cached_key(|_| random.bits());
        let (saved, inside) = search.improve(&mut rule.when, &savings, &order);
        let own: Vec<[f32; 2]> =
            reaching.wanted.iter().zip(inside).filter_map(|(&wanted, is_inside)| is_inside.then_some(wanted)).collect();
        rule.speeds = self.best_speeds(rule.speeds, &own, random);
        saved
    }

    /// Fits every rule's speeds to the examples in which it fires.
    fn refit_speeds(&self, machine: &mut Machine, random: &mut Random) {
        let mut own = vec![Vec::new(); machine.rule_count()];
        for (owner, &wanted) in self.owners(machine).into_iter().zip(&self.wanted) {
            own[usize::from(owner)].push(wanted);
        }
        for (rule, own) in machine.rules_mut().zip(own) {
            rule.speeds = self.best_speeds(rule.speeds, &own, random);
        }
    }

    /// Pattern search for the speeds with the least loss on these commands.
    fn best_speeds(&self, old: [i16; 2], wanted: &[[f32; 2]], random: &mut Random) -> [i16; 2] {
        if wanted.is_empty() {
            return old;
        }
        let unit = self.skeleton.speed_unit;
        let wanted: Vec<[f32; 2]> = wanted.iter().step_by(wanted.len().div_ceil(SPEED_EXAMPLES)).copied().collect();
        let rated = |speeds: [i16; 2]| {
            let commands = speeds.map(|speed| f32::from(speed) * unit);
            (wanted.iter().map(|&wanted| self.loss_of(commands, wanted)).sum::<i32>(), speeds)
        };
        let starts = (0..SPEED_STARTS).map(|_| self.speeds_of(*random.pick(&wanted)));
        let mut best = starts.map(rated).fold(rated(old), |best, next| if next.0 < best.0 { next } else { best });
        for share in SPEED_MOVES.into_iter().filter(|_| !self.keeps_speeds) {
            for direction in [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [-1, -1], [1, -1], [-1, 1]] {
                let moved = [0, 1]
                    .map(|wheel| f32::from(best.1[wheel]) * unit + direction[wheel] as f32 * share * self.top_speed);
                let next = rated(self.speeds_of(moved));
                best = if next.0 < best.0 { next } else { best };
            }
        }
        best.1
    }

    /// For each example, the number of the rule that fires.
    fn owners(&self, machine: &Machine) -> Vec<u8> {
        let mut owners = vec![0; self.wanted.len()];
        let rules: Vec<_> = slots(machine).into_iter().zip(machine.rules()).zip(0..=u8::MAX).collect();
        for &((slot, (_, rule)), number) in rules.iter().rev() {
            let mut holds: Vec<bool> = self.states.iter().map(|&state| slot.state.unwrap_or(state) == state).collect();
            if rule.go_to.is_some() {
                for (holds, &jump) in holds.iter_mut().zip(&self.jumps) {
                    *holds &= jump == Some(slot.index as u8);
                }
            }
            for ((&[low, high], input), levels) in rule.when.iter().zip(&machine.inputs).zip(&self.levels) {
                if [low, high] != [0, input.top_level()] {
                    for (holds, &level) in holds.iter_mut().zip(levels) {
                        *holds &= (low <= level) & (level <= high);
                    }
                }
            }
            for (owner, holds) in owners.iter_mut().zip(holds) {
                *owner = if holds { number } else { *owner };
            }
        }
        owners
    }

    fn losses(&self, machine: &Machine, owners: &[u8]) -> Vec<i32> {
        let commands: Vec<[f32; 2]> = machine.rules().map(|(_, rule)| machine.commands(rule)).collect();
        let loss = |(&owner, &wanted): (&u8, &[f32; 2])| self.loss_of(commands[usize::from(owner)], wanted);
        owners.iter().zip(&self.wanted).map(loss).collect()
    }

    fn total_loss(&self, machine: &Machine) -> i64 {
        self.losses(machine, &self.owners(machine)).into_iter().map(i64::from).sum()
    }

    fn reaching(&self, machine: &Machine, owners: &[u8], losses: &[i32], slot: Slot) -> Reaching {
        let earlier = machine.rules().take_while(|(state, _)| *state < slot.state).count() + slot.index;
        let reaches = |&example: &usize| {
            usize::from(owners[example]) >= earlier && slot.state.is_none_or(|state| state == self.states[example])
        };
        let examples: Vec<usize> = (0..owners.len()).filter(reaches).collect();
        let loss = |&example: &usize| if self.jumps[example].is_some() { -BLOCKING_LOSS } else { losses[example] };
        Reaching {
            levels: self
                .levels
                .iter()
                .map(|levels| examples.iter().map(|&example| levels[example]).collect())
                .collect(),
            wanted: examples.iter().map(|&example| self.wanted[example]).collect(),
            losses: examples.iter().map(loss).collect(),
        }
    }

    #[inline(always)]
    fn loss_of(&self, commands: [f32; 2], wanted: [f32; 2]) -> i32 {
        (self.likeness.loss(self.loss, commands, wanted).min(4.0) * WHOLE_LOSS) as i32
    }

    fn speeds_of(&self, commands: [f32; 2]) -> [i16; 2] {
        let unit = self.skeleton.speed_unit;
        let most = (self.max_command / unit * 1.000_000_1) as i16;
        commands.map(|command| ((command / unit).round() as i16).clamp(-most, most))
    }
}
