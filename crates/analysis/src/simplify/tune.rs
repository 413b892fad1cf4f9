//! Tunes machines by evolution, and keeps the Pareto front of fitness against the number of rules.
//!
//! Fitness is the similarity to the teacher's commands, less any loss of its performance and a penalty for size.
//! All machines run on one pool of trials, and mutants are raced. A mutant's first few trials are compared with its
//! parent's on the same ones (common random numbers), which is far less noisy than its score alone.

use super::lessons::Lessons;
use super::objective::{Gains, Objective, mean, shortfall};
use glassbot_controllers::{Controller, Machine};
use glassbot_simulation::{Random, ValidationError};
use glassbot_training::racing::{Contest, Round, SizePenalty, race};
use glassbot_training::search_space::MachineSpace;
use std::ops::Range;
use std::rc::Rc;

/// After each round of a race: the share of the pool that has been run, and the share of the candidates that survive.
const ROUNDS: [(f64, f64); 3] = [(0.02, 0.25), (0.08, 0.0625), (0.3, 0.03)];
/// Each rule and each state costs 0.001 of similarity, and each clause 0.0002.
const SIZE_PENALTY: SizePenalty = SizePenalty { input_size: 0.0, per_unit: 0.002, clause_size: 0.1 };

/// A machine of the Pareto front, which has run the whole pool.
struct FrontMember {
    machine: Machine,
    fitness: f64,
    /// In each trial of the pool, and their mean.
    gains: Vec<Gains>,
    mean: Gains,
}

/// A machine that is being raced for a place on the front.
struct Challenger {
    machine: Machine,
    /// The part of its fitness that needs no simulation: its similarity to the teacher, less its size penalty.
    bonus: f64,
    parent: Option<Rc<FrontMember>>,
    gains: Vec<Gains>,
}

pub struct Tuner<'a> {
    pub objective: Objective<'a>,
    pub search_space: MachineSpace,
    /// How much similarity a rule must add to be the favourite's.
    rule_price: f64,
    /// How much similarity a unit of shortfall costs.
    strictness: f64,
    random: Random,
    /// Smallest first. Each is better than the one before it.
    front: Vec<Rc<FrontMember>>,
}

fn controllers_of(challengers: &[Challenger]) -> Vec<Controller> {
    challengers.iter().map(|challenger| Controller::Machine(challenger.machine.clone())).collect()
}

impl<'a> Tuner<'a> {
    /// The number of mutants in a generation.
    pub const MUTANTS: usize = 64;

    pub fn new(objective: Objective<'a>, search_space: MachineSpace, rule_price: f64, random: Random) -> Self {
        Self { objective, search_space, rule_price, strictness: 1.0, random, front: Vec::new() }
    }

    /// The machines of the front, smallest first.
    pub fn machines(&self) -> impl Iterator<Item = Machine> {
        self.front.iter().map(|member| member.machine.clone())
    }

    /// The machine that is likeliest to be chosen.
    pub fn favourite(&self) -> &Machine {
        &self.front[self.place_of_favourite()].machine
    }

    /// Whether the favourite keeps all of the teacher's measures.
    pub fn is_satisfied(&self) -> bool {
        shortfall(&self.front[self.place_of_favourite()].mean) == 0.0
    }

    fn place_of_favourite(&self) -> usize {
        let worth = |place: &usize| {
            let FrontMember { machine, fitness, .. } = &*self.front[*place];
            fitness + SIZE_PENALTY.of_machine(machine) - self.rule_price * machine.rule_count() as f64
        };
        (0..self.front.len()).max_by(|a, b| worth(a).total_cmp(&worth(b))).expect("one rule is within any limits")
    }

    /// Moves on to new trials and lessons, so that the front cannot overfit to any. Its machines and the `students` race
    /// for places. Those past the search space's limits are skipped.
    pub fn begin_round(
        &mut self,
        lessons: &Lessons,
        strictness: f64,
        students: &[Machine],
    ) -> Result<(), ValidationError> {
        self.strictness = strictness;
        self.objective.renew_pool(1)?;
        let adopted = students.iter().filter_map(|machine| self.search_space.adopt(machine));
        let mut machines: Vec<Machine> = self.machines().chain(adopted).collect();
        self.front.clear();
        machines.sort_by_key(Machine::rule_count);
        let challengers = self.challengers(lessons, machines.into_iter().map(|machine| (machine, None)).collect());
        // They have no parents to be compared with, so a few trials would say too little.
        for mut challenger in challengers {
            if self.could_lead(&challenger) {
                let student = controllers_of(std::slice::from_ref(&challenger));
                challenger.gains = self.objective.evaluate(&student, 0..self.objective.pool)?.remove(0);
                self.add_to_front(challenger);
            }
        }
        Ok(())
    }

    /// Races one batch of mutants.
    pub fn generation(&mut self, lessons: &Lessons) -> Result<(), ValidationError> {
        let favourite = self.place_of_favourite();
        let mut mutants = Vec::new();
        while mutants.len() < Self::MUTANTS {
            let place = if self.random.chance(0.7) { favourite } else { self.random.below(self.front.len()) };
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
            mutants.push((machine, Some(parent)));
        }
        let mut challengers = self.challengers(lessons, mutants);
        challengers.retain(|challenger| self.could_lead(challenger));
        self.race_for_front(challengers)
    }

    /// Those of the machines that are new, each with its bonus.
    fn challengers(&self, lessons: &Lessons, machines: Vec<(Machine, Option<Rc<FrontMember>>)>) -> Vec<Challenger> {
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
            let similarities = lessons.similarity(&controllers_of(&challengers));
            for (Challenger { machine, bonus, .. }, similarity) in challengers.iter_mut().zip(similarities) {
                *bonus = similarity - SIZE_PENALTY.of_machine(machine);
            }
        }
        challengers
    }

    /// Whether it would get a place if it lost nothing of the teacher's performance. If not, it need not be simulated.
    fn could_lead(&self, challenger: &Challenger) -> bool {
        rival_of(&self.front, challenger).is_none_or(|rival| challenger.bonus > rival.fitness)
    }

    /// It must have run the whole pool.
    fn add_to_front(&mut self, Challenger { machine, bonus, gains, .. }: Challenger) {
        let mean = mean(&gains);
        self.front.push(Rc::new(FrontMember {
            machine,
            fitness: bonus - self.strictness * shortfall(&mean),
            mean,
            gains,
        }));
        self.front
            .sort_by(|a, b| a.machine.rule_count().cmp(&b.machine.rule_count()).then(b.fitness.total_cmp(&a.fitness)));
        self.front.dedup_by(|larger, smaller| larger.fitness <= smaller.fitness);
    }

    fn race_for_front(&mut self, challengers: Vec<Challenger>) -> Result<(), ValidationError> {
        let pool = self.objective.pool;
        let trials = |share: f64| (share * pool as f64).ceil() as u64;
        let [.., (raced_share, _)] = ROUNDS;
        let first = self.random.below((pool - trials(raced_share)) as usize + 1) as u64;
        let mut raced = 0;
        let rounds = ROUNDS.map(|(share, surviving)| {
            let round = Round {
                trials: trials(share) - raced,
                kept: (surviving * Self::MUTANTS as f64).ceil().max(2.0) as usize,
            };
            raced += round.trials;
            round
        });
        let mut contest = FrontContest {
            objective: &mut self.objective,
            front: &self.front,
            strictness: self.strictness,
            first_trial: first as usize,
        };
        let mut challengers = race(&mut contest, challengers, &rounds, first)?;

        // Those that seem to improve the front run the rest of the pool.
        challengers.retain(|challenger| contest.fitness(challenger) > 0.0);
        contest.run(&mut challengers, first + raced..pool)?;
        contest.run(&mut challengers, 0..first)?;
        for mut challenger in challengers {
            challenger.gains.rotate_right(first as usize);
            self.add_to_front(challenger);
        }
        Ok(())
    }
}

/// The best machine of the front that is no larger than a challenger.
fn rival_of<'a>(front: &'a [Rc<FrontMember>], challenger: &Challenger) -> Option<&'a Rc<FrontMember>> {
    front.iter().rfind(|member| member.machine.rule_count() <= challenger.machine.rule_count())
}

/// A race whose fitness is a candidate's estimated lead over the best machine of the front that is no larger.
struct FrontContest<'a, 'w> {
    objective: &'a mut Objective<'w>,
    front: &'a [Rc<FrontMember>],
    strictness: f64,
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
        let to_beat = rival_of(self.front, challenger).map_or(-1e9, |rival| rival.fitness);
        challenger.bonus - self.strictness * shortfall(&estimate) - to_beat
    }
}
