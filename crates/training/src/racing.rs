//! Racing: all candidates run a few trials, and only the best go on to more. Fitness includes a size penalty.
//!
//! [`race`] is the procedure. A [`Contest`] says how candidates are run and what their fitness is.

use glassbot_controllers::{Controller, Machine};
use glassbot_simulation::ValidationError;
use std::ops::Range;

/// Parsimony pressure: the fitness that a machine loses for its size.
#[derive(Clone, Copy, Debug, Default)]
pub struct SizePenalty {
    /// The fitness lost for each unit of size. A rule and a state are half a unit each.
    pub per_unit: f64,
    /// The size of each input bound, timer test and go-to.
    pub clause_size: f64,
    /// The size of each input that the rules test.
    pub input_size: f64,
}

impl SizePenalty {
    /// The penalty for a machine.
    pub fn of_machine(self, machine: &Machine) -> f64 {
        let parts = machine.rule_count() + machine.states.len();
        let inputs = (0..machine.inputs.len()).filter(|&input| machine.tests_input(input)).count();
        self.per_unit
            * (0.5 * parts as f64 + self.clause_size * machine.clause_count() as f64 + self.input_size * inputs as f64)
    }

    /// A mean score less the penalty. Nets and Q-tables have a fixed size, and no penalty.
    pub fn fitness(self, controller: &Controller, score: f64) -> f64 {
        match controller {
            Controller::Machine(machine) => score - self.of_machine(machine),
            Controller::Net(_) | Controller::QTable(_) => score,
        }
    }
}

/// One round of a race.
#[derive(Clone, Copy, Debug)]
pub struct Round {
    /// How many more trials each remaining candidate runs.
    pub trials: u64,
    /// How many candidates survive the round.
    pub kept: usize,
}

/// How the candidates of a [`race`] are evaluated.
pub trait Contest {
    /// A controller and its results so far.
    type Candidate;

    /// Runs every candidate on `trials`, and adds the results to those that it holds.
    fn run(&mut self, candidates: &mut Vec<Self::Candidate>, trials: Range<u64>) -> Result<(), ValidationError>;

    /// A candidate's fitness on its results so far. Higher is better.
    fn fitness(&self, candidate: &Self::Candidate) -> f64;

    /// Candidates whose results are known already. They run no trials, and join the last ranking.
    fn take_evaluated(&mut self) -> Vec<Self::Candidate> {
        Vec::new()
    }

    /// Drops the candidates that lose a round. They are sorted best first.
    fn eliminate(&self, ranked: &mut Vec<Self::Candidate>, kept: usize, _is_last_round: bool) {
        ranked.truncate(kept);
    }
}

/// The survivors of all rounds, best first. Trials are numbered on from `first_trial`, and ties keep their order.
pub fn race<C: Contest>(
    contest: &mut C,
    mut candidates: Vec<C::Candidate>,
    rounds: &[Round],
    first_trial: u64,
) -> Result<Vec<C::Candidate>, ValidationError> {
    let mut next_trial = first_trial;
    for (index, round) in rounds.iter().enumerate() {
        if round.trials > 0 {
            contest.run(&mut candidates, next_trial..next_trial + round.trials)?;
            next_trial += round.trials;
        }
        let is_last_round = index + 1 == rounds.len();
        if is_last_round {
            candidates.append(&mut contest.take_evaluated());
        }
        let mut ranked: Vec<_> =
            candidates.into_iter().map(|candidate| (contest.fitness(&candidate), candidate)).collect();
        ranked.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        candidates = ranked.into_iter().map(|(_, candidate)| candidate).collect();
        contest.eliminate(&mut candidates, round.kept, is_last_round);
    }
    Ok(candidates)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A candidate is a number, and its fitness is that number. It logs how many ran on which trials.
    #[derive(Default)]
    struct Numbers {
        runs: Vec<(usize, Range<u64>)>,
    }

    impl Contest for Numbers {
        type Candidate = u8;

        fn run(&mut self, candidates: &mut Vec<u8>, trials: Range<u64>) -> Result<(), ValidationError> {
            self.runs.push((candidates.len(), trials));
            Ok(())
        }

        fn fitness(&self, candidate: &u8) -> f64 {
            f64::from(*candidate)
        }
    }

    #[test]
    fn the_best_win_and_only_survivors_run_the_later_trials() {
        let rounds = [Round { trials: 2, kept: 4 }, Round { trials: 0, kept: 3 }, Round { trials: 6, kept: 2 }];
        let mut contest = Numbers::default();
        assert_eq!(race(&mut contest, vec![3, 9, 1, 7, 5, 2], &rounds, 10).unwrap(), [9, 7]);
        assert_eq!(contest.runs, [(6, 10..12), (3, 12..18)]);
    }
}
