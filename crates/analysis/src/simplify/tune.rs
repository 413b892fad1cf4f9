//! Tunes machines by evolution, and keeps the Pareto front of fitness against the number of rules.
//!
//! All machines run on one pool of trials, and mutants are raced. A mutant's first few trials are compared with its
//! parent's on the same ones (common random numbers), which is far less noisy than its score alone.

use super::objective::{Gains, Objective, mean, merit};
use super::similarity::Demonstrations;

use glassbot_controllers::{Controller, Machine};
use glassbot_simulation::{Random, ValidationError};
use glassbot_training::racing::{Contest, Round, SizePenalty, race};
use glassbot_training::search_space::MachineSpace;
use std::ops::Range;
use std::rc::Rc;

const MUTANTS: usize = 64;
/// After each round of a race: the share of the pool that has been run, and the share of the candidates that survive.
const ROUNDS: [(f64, f64); 3] = [(0.02, 0.25), (0.08, 0.0625), (0.3, 0.03)];
/// Each rule and each state costs 0.002 of merit.
const SIZE_PENALTY: SizePenalty = SizePenalty { input_size: 0.0, per_unit: 0.004, clause_size: 0.0 };
/// The merit of a similarity of 1 to the teacher's commands.
const SIMILARITY_WEIGHT: f64 = 0.2;

/// A machine of the Pareto front, which has run the whole pool.
pub struct FrontMember {
    pub machine: Machine,
    /// The part of its fitness that needs no simulation: its weighted similarity to the teacher, less its size penalty.
    pub bonus: f64,
    /// In each trial of the pool, and their mean.
    gains: Vec<Gains>,
    mean: Gains,
}

/// A machine that is being raced for a place on the front.
struct Challenger {
    machine: Machine,
    bonus: f64,
    parent: Option<Rc<FrontMember>>,
    gains: Vec<Gains>,
}

pub struct Tuner<'a> {
    pub objective: Objective<'a>,
    demonstrations: Demonstrations<'a>,
    search_space: MachineSpace,
    pool: u64,
    random: Random,
    /// Smallest first. Each is better than the one before it.
    pub front: Vec<Rc<FrontMember>>,
}

impl FrontMember {
    fn fitness(&self) -> f64 {
        merit(&self.mean) + self.bonus
    }
}

fn controllers_of(challengers: &[Challenger]) -> Vec<Controller> {
    challengers.iter().map(|challenger| Controller::Machine(challenger.machine.clone())).collect()
}

impl<'a> Tuner<'a> {
    pub fn new(
        objective: Objective<'a>,
        demonstrations: Demonstrations<'a>,
        search_space: MachineSpace,
        pool: u64,
        random: Random,
    ) -> Self {
        Self { objective, demonstrations, search_space, pool, random, front: Vec::new() }
    }

    /// Races these machines for places on the front. Those past the search space's limits are skipped.
    pub fn admit(&mut self, machines: &[Machine]) -> Result<(), ValidationError> {
        let mut machines: Vec<Machine> =
            machines.iter().filter_map(|machine| self.search_space.adopt(machine)).collect();
        machines.sort_by_key(Machine::rule_count);
        for same_size in machines.chunk_by(|a, b| a.rule_count() == b.rule_count()) {
            self.race_for_front(same_size.iter().map(|machine| (machine.clone(), None)).collect())?;
        }
        Ok(())
    }

    /// Races one batch of mutants.
    pub fn generation(&mut self) -> Result<(), ValidationError> {
        let mut challengers = Vec::new();
        while challengers.len() < MUTANTS {
            // Most effort goes to the two best, of which one is likely to be chosen.
            let place = if self.random.chance(0.6) {
                self.front.len().saturating_sub(1 + self.random.below(2))
            } else {
                self.random.below(self.front.len())
            };
            let parent = self.front[place].clone();
            let mut machine = parent.machine.clone();
            // A removal before a mutation makes room, so that a machine at its limit can swap a rule.
            let removes = self.random.chance(0.15);
            if removes {
                machine =
                    self.search_space.adopt(self.random.pick(&machine.without_each_rule_or_state())).unwrap_or(machine);
            }
            if !removes || self.random.chance(0.5) {
                self.search_space.mutate(&mut machine, &mut self.random);
            }
            challengers.push((machine, Some(parent)));
        }
        self.race_for_front(challengers)
    }

    fn race_for_front(&mut self, machines: Vec<(Machine, Option<Rc<FrontMember>>)>) -> Result<(), ValidationError> {
        let count = machines.len();
        let mut challengers = Vec::<Challenger>::new();
        for (machine, parent) in machines {
            let mut known = challengers
                .iter()
                .map(|challenger| &challenger.machine)
                .chain(self.front.iter().map(|member| &member.machine));
            // Mutants mostly differ in their rules, so those are compared before the many names of levels.
            if !known.any(|known| known.rules().eq(machine.rules()) && *known == machine) {
                challengers.push(Challenger { machine, bonus: 0.0, parent, gains: Vec::new() });
            }
        }
        if !challengers.is_empty() {
            let similarities = self.demonstrations.similarity(&controllers_of(&challengers));
            for (Challenger { machine, bonus, .. }, similarity) in challengers.iter_mut().zip(similarities) {
                *bonus = SIMILARITY_WEIGHT * similarity - SIZE_PENALTY.of_machine(machine);
            }
        }
        let pool = self.pool;
        let trials = |share: f64| (share * pool as f64).ceil() as u64;
        let [.., (raced_share, _)] = ROUNDS;
        let first = self.random.below((pool - trials(raced_share)) as usize + 1) as u64;
        let mut raced = 0;
        let rounds = ROUNDS.map(|(share, surviving)| {
            let round =
                Round { trials: trials(share) - raced, kept: (surviving * count as f64).ceil().max(2.0) as usize };
            raced += round.trials;
            round
        });
        let mut contest =
            FrontContest { objective: &mut self.objective, front: &self.front, first_trial: first as usize };
        let mut challengers = race(&mut contest, challengers, &rounds, first)?;

        // Those that seem to improve the front run the rest of the pool.
        challengers.retain(|challenger| contest.fitness(challenger) > 0.0);
        contest.run(&mut challengers, first + raced..pool)?;
        contest.run(&mut challengers, 0..first)?;
        for Challenger { machine, bonus, mut gains, .. } in challengers {
            gains.rotate_right(first as usize);
            self.front.push(Rc::new(FrontMember { machine, bonus, mean: mean(&gains), gains }));
        }
        self.front.sort_by(|a, b| {
            a.machine.rule_count().cmp(&b.machine.rule_count()).then(b.fitness().total_cmp(&a.fitness()))
        });
        self.front.dedup_by(|larger, smaller| larger.fitness() <= smaller.fitness());
        Ok(())
    }
}

/// A race whose fitness is a candidate's estimated lead over the best machine of the front that is no larger.
struct FrontContest<'a, 'w> {
    objective: &'a mut Objective<'w>,
    front: &'a [Rc<FrontMember>],
    first_trial: usize,
}

impl Contest for FrontContest<'_, '_> {
    type Candidate = Challenger;

    fn run(&mut self, challengers: &mut Vec<Challenger>, trials: Range<u64>) -> Result<(), ValidationError> {
        let results = self.objective.evaluate(&controllers_of(challengers), trials)?;
        for (challenger, gains) in challengers.iter_mut().zip(results) {
            challenger.gains.extend(gains);
        }
        Ok(())
    }

    fn fitness(&self, challenger: &Challenger) -> f64 {
        let mut estimate = mean(&challenger.gains);
        if let Some(parent) = &challenger.parent {
            // Control variate: correct by how much easier these trials were for the parent than the whole pool.
            let here = mean(&parent.gains[self.first_trial..][..challenger.gains.len()]);
            for ((gain, here), all) in estimate.iter_mut().zip(here).zip(&parent.mean) {
                *gain += all - here;
            }
        }
        let rival = self.front.iter().rfind(|member| member.machine.rule_count() <= challenger.machine.rule_count());
        merit(&estimate) + challenger.bonus - rival.map_or(-1e9, |rival| rival.fitness())
    }
}
