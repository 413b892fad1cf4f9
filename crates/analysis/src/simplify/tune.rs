//! Improves machines by driving them, and keeps the best of each size.
//!
//! All run on one pool of trials. A mutant first runs on a few of them, where its difference from
//! its parent says much more than its score alone. Only the most promising go on to run on more.

use super::goal::{Gains, Goal, mean, merit};
use super::likeness::Lessons;
use super::prune::one_cut_smaller;
use glassbot_controllers::{Controller, Machine};
use glassbot_simulation::{Random, ValidationError};
use glassbot_training::genome::MachineSpace;
use std::rc::Rc;

const MUTANTS: usize = 64;
/// After each heat: the share of the pool that has been run, and the share of the entrants that go on.
const HEATS: [(f64, f64); 3] = [(0.02, 0.25), (0.08, 0.0625), (0.3, 0.03)];
/// A rule or a state must add this much merit to be worth reading.
const PRICE_OF_A_PART: f64 = 0.002;
/// Always doing as the teacher does, and not never, is worth this much merit.
const WORTH_OF_LIKENESS: f64 = 0.2;

pub struct Champion {
    pub machine: Machine,
    /// What it is worth before it has driven: its likeness to the teacher, less the price of its size.
    pub bonus: f64,
    /// In each trial of the pool, and their mean.
    gains: Vec<Gains>,
    mean: Gains,
}

struct Entrant {
    machine: Machine,
    bonus: f64,
    parent: Option<Rc<Champion>>,
    gains: Vec<Gains>,
    /// How far it seems to be ahead of the best machine that is no larger.
    lead: f64,
}

pub struct Tuner<'a> {
    pub goal: Goal<'a>,
    lessons: Lessons<'a>,
    search_space: MachineSpace,
    pool: u64,
    random: Random,
    /// Smallest first. Each is better than the one before it.
    pub front: Vec<Rc<Champion>>,
}

impl Champion {
    fn worth(&self) -> f64 {
        merit(&self.mean) + self.bonus
    }
}

fn controllers_of(entrants: &[Entrant]) -> Vec<Controller> {
    entrants.iter().map(|entrant| Controller::Machine(entrant.machine.clone())).collect()
}

impl<'a> Tuner<'a> {
    pub fn new(goal: Goal<'a>, lessons: Lessons<'a>, search_space: MachineSpace, pool: u64, random: Random) -> Self {
        Self { goal, lessons, search_space, pool, random, front: Vec::new() }
    }

    /// Lets in the best of these machines. Those past the search space' limits are passed over.
    pub fn admit(&mut self, machines: &[Machine]) -> Result<(), ValidationError> {
        let mut machines: Vec<Machine> =
            machines.iter().filter_map(|machine| self.search_space.adopt(machine)).collect();
        machines.sort_by_key(Machine::rule_count);
        for same_size in machines.chunk_by(|a, b| a.rule_count() == b.rule_count()) {
            self.race(same_size.iter().map(|machine| (machine.clone(), None)).collect())?;
        }
        Ok(())
    }

    /// Races one batch of mutants.
    pub fn generation(&mut self) -> Result<(), ValidationError> {
        let mut entrants = Vec::new();
        while entrants.len() < MUTANTS {
            // Most effort goes to the two best, of which one is likely to be chosen.
            let place = match self.random.chance(0.6) {
                true => self.front.len().saturating_sub(1 + self.random.below(2)),
                false => self.random.below(self.front.len()),
            };
            let parent = self.front[place].clone();
            let mut machine = parent.machine.clone();
            // A cut before a mutation makes room, so that a machine at its limit can swap a rule.
            let cuts = self.random.chance(0.15);
            if cuts {
                machine = self.search_space.adopt(self.random.pick(&one_cut_smaller(&machine))).unwrap_or(machine);
            }
            if !cuts || self.random.chance(0.5) {
                self.search_space.mutate(&mut machine, &mut self.random);
            }
            entrants.push((machine, Some(parent)));
        }
        self.race(entrants)
    }

    fn race(&mut self, machines: Vec<(Machine, Option<Rc<Champion>>)>) -> Result<(), ValidationError> {
        let (count, mut entrants) = (machines.len(), Vec::<Entrant>::new());
        for (machine, parent) in machines {
            let mut known = entrants.iter().map(|it| &it.machine).chain(self.front.iter().map(|it| &it.machine));
            // Mutants mostly differ in their rules, so those are compared before the many names of levels.
            if !known.any(|known| known.rules().eq(machine.rules()) && *known == machine) {
                entrants.push(Entrant { machine, bonus: 0.0, parent, gains: Vec::new(), lead: 0.0 });
            }
        }
        if !entrants.is_empty() {
            let likenesses = self.lessons.likeness(&controllers_of(&entrants));
            for (Entrant { machine, bonus, .. }, likeness) in entrants.iter_mut().zip(likenesses) {
                let size = (machine.rule_count() + machine.states.len()) as f64;
                *bonus = WORTH_OF_LIKENESS * likeness - PRICE_OF_A_PART * size;
            }
        }
        let pool = self.pool;
        let trials = |share: f64| (share * pool as f64).ceil() as u64;
        let first = self.random.below((pool - trials(HEATS[2].0)) as usize + 1) as u64;
        let mut done = first;
        for (share, going_on) in HEATS {
            let end = first + trials(share);
            self.run(&mut entrants, done..end)?;
            done = end;
            entrants.iter_mut().for_each(|entrant| entrant.lead = self.lead(entrant, first as usize));
            entrants.sort_by(|a, b| b.lead.total_cmp(&a.lead));
            entrants.truncate((going_on * count as f64).ceil().max(2.0) as usize);
        }
        entrants.retain(|entrant| entrant.lead > 0.0);
        self.run(&mut entrants, done..pool)?;
        self.run(&mut entrants, 0..first)?;
        for Entrant { machine, bonus, mut gains, .. } in entrants {
            gains.rotate_right(first as usize);
            self.front.push(Rc::new(Champion { machine, bonus, mean: mean(&gains), gains }));
        }
        self.front
            .sort_by(|a, b| a.machine.rule_count().cmp(&b.machine.rule_count()).then(b.worth().total_cmp(&a.worth())));
        self.front.dedup_by(|larger, smaller| larger.worth() <= smaller.worth());
        Ok(())
    }

    fn run(&mut self, entrants: &mut [Entrant], trials: std::ops::Range<u64>) -> Result<(), ValidationError> {
        let results = self.goal.drive(&controllers_of(entrants), trials)?;
        entrants.iter_mut().zip(results).for_each(|(entrant, gains)| entrant.gains.extend(gains));
        Ok(())
    }

    fn lead(&self, entrant: &Entrant, first_trial: usize) -> f64 {
        let mut estimate = mean(&entrant.gains);
        if let Some(parent) = &entrant.parent {
            // These trials are as much easier or harder than the pool as they were for the parent.
            let here = mean(&parent.gains[first_trial..][..entrant.gains.len()]);
            estimate.iter_mut().zip(here).zip(&parent.mean).for_each(|((gain, here), all)| *gain += all - here);
        }
        let rival = self.front.iter().rfind(|it| it.machine.rule_count() <= entrant.machine.rule_count());
        merit(&estimate) + entrant.bonus - rival.map_or(-1e9, |rival| rival.worth())
    }
}
