//! Guard synthesis: adds rules to a champion until it is proved.
//!
//! Training does not find such rules, since they matter only under the worst errors that a proof considers. So guards
//! are tried from the mildest on, and the prover judges each. The first stops the robot for good when a wall is very
//! near. The others spin it away from any wall ahead, while its own rules drive ever more slowly. Inexact wheels can
//! walk a spinning robot into a wall, so with those it gets the stop as well.

use crate::guard_rules::{RUNGS, watches, with_guard, with_state, with_stop};
use glassbot_controllers::{Controller, LevelledInput, Machine, evaluate, summarise};
use glassbot_simulation::task::Imperfection;
use glassbot_simulation::{Outcome, Summary, Trials, ValidationError, World};
use glassbot_verification::{Check, Stop, Verdict};

/// A spinning guard fires at one of this many distances, the furthest first.
const SPINNING_RUNGS: usize = 2;
/// Rules that will need a stop are fitted with one at this rung, so that they keep clear of it.
const FITTING_RUNG: usize = 24;
/// Beside a spinning guard, the robot's own rules drive at most at one of these shares of its top speed.
const SPEED_SHARES: [f64; 4] = [1.0, 0.51, 0.34, 0.17];
/// Edits of the rules are raced: the best few on a few trials are run on more.
const ROUNDS: [(u64, usize); 2] = [(16, 6), (192, 1)];
/// A rule is dropped if that costs less than this share of the score.
const RULE_COST: f64 = 0.002;
/// A success rate is measured on this many trials. A stop is moved up to the least rate, so that must be exact.
const SUCCESS_TRIALS: u64 = 10_000;
/// Fewer show that most guards get in the way: so many trials, with this allowance for chance.
const SCREENS: [(u64, f64); 3] = [(50, 0.15), (500, 0.02), (2000, 0.006)];

/// A guarded machine, and how it does.
type Found = (Controller, Summary);

/// The search for one champion's guard.
pub struct GuardSearch<'a> {
    pub world: &'a World,
    /// What must be proved.
    pub check: &'a Check,
    pub trials: Trials,
    /// The least success rate that a guarded champion may have.
    pub success_rate: f64,
    /// The robot-steps that it has simulated, apart from the checks'.
    pub steps: u64,
}

impl GuardSearch<'_> {
    /// The champion with the mildest guard that is proved and succeeds often enough, and how it does.
    pub fn run(&mut self, champion: &Machine) -> Result<Option<Found>, ValidationError> {
        let has_room = champion.states.len() + 2 <= Machine::MAX_STATES
            && champion.inputs.iter().all(|input| input.levels.len() + 2 <= LevelledInput::MAX_LEVELS);
        if !has_room {
            return Ok(None);
        }
        if let Some(stopping) = self.with_useful_stop(champion)?
            && let Some(found) = self.if_proved(stopping)?
        {
            return Ok(Some(found));
        }
        for share in SPEED_SHARES {
            if let Some(found) = self.try_spinning(champion, share)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// The machine and how it does, if it succeeds often enough.
    fn if_useful(&mut self, machine: Machine) -> Result<Option<Found>, ValidationError> {
        let controller = Controller::Machine(machine);
        let mut summary = None;
        for (count, allowance) in SCREENS.into_iter().chain([(SUCCESS_TRIALS, 0.0)]) {
            let tried = summary.insert(summarise(self.world, &controller, &self.trials, count)?);
            self.steps += tried.steps;
            if tried.success_rate < self.success_rate - allowance {
                return Ok(None);
            }
        }
        Ok(summary.map(|summary| (controller, summary)))
    }

    fn if_proved(&self, found: Found) -> Result<Option<Found>, ValidationError> {
        Ok((self.check.decide(self.world, &found.0)?.verdict == Verdict::Proved).then_some(found))
    }

    /// The machine with the most cautious stop that does not get in the way, by bisection.
    fn with_useful_stop(&mut self, machine: &Machine) -> Result<Option<Found>, ValidationError> {
        let watches = watches(machine, &self.world.task.robot, true);
        let (mut rungs, mut found) = (0..if watches.is_empty() { 0 } else { RUNGS }, None);
        while !rungs.is_empty() {
            let rung = rungs.start.midpoint(rungs.end);
            match self.if_useful(with_stop(machine, &watches, rung))? {
                Some(useful) => (found, rungs.end) = (Some(useful), rung),
                None => rungs.start = rung + 1,
            }
        }
        Ok(found)
    }

    /// Tries a spin at any wall ahead, with the champion's rules refitted to at most this share of the top speed.
    fn try_spinning(&mut self, champion: &Machine, share: f64) -> Result<Option<Found>, ValidationError> {
        let robot = &self.world.task.robot;
        let [watches, all_round] = [false, true].map(|all_round| watches(champion, robot, all_round));
        let needs_stop = !self.check.has_exact_wheels(&self.world.task);
        let top = robot.top_speed();
        let speeds = if robot.speeds.is_empty() {
            (-4..=4).map(|step| top * f64::from(step) / 4.0).collect()
        } else {
            robot.speeds.clone()
        };
        let in_units = |speed: f64| (speed / f64::from(champion.speed_unit)).round() as i16;
        let pairs = speeds.iter().flat_map(|&left| speeds.iter().map(move |&right| [left, right]));
        let forward: Vec<[i16; 2]> = pairs
            .filter(|[left, right]| left + right > 0.0 && left + right <= 2.0 * share * top)
            .map(|pair| pair.map(in_units))
            .collect();
        if watches.is_empty() || forward.is_empty() {
            return Ok(None);
        }

        let mut slowed = champion.clone();
        for rule in slowed.rules_mut() {
            let gap = |pair: &&[i16; 2]| {
                [0, 1]
                    .map(|wheel| (f64::from(pair[wheel]) - share * f64::from(rule.speeds[wheel])).abs())
                    .iter()
                    .sum::<f64>()
            };
            rule.speeds = *forward.iter().min_by(|a, b| gap(a).total_cmp(&gap(b))).expect("there are some");
        }
        // A reading may drop out, but never twice in a row. So the robot then spins for one more step.
        let drops_out = robot.imperfections.get(Imperfection::Dropout).high > 0.0;
        let turning = drops_out.then_some(champion.states.len() as u8);
        let guarded = |own: &Machine, speeds: [i16; 2], rung: usize| {
            let own = if drops_out { with_state(own.clone(), "turning", speeds, Some(0)) } else { own.clone() };
            with_guard(&own, &watches, rung, speeds, turning)
        };
        // Refitting is slow, so it is not done for a speed at which the guard is seen to come too late.
        let fastest = *forward
            .iter()
            .max_by_key(|&&[left, right]| (i32::from(left) + i32::from(right), -i32::from(left.abs_diff(right))))
            .expect("there are some");
        // It spins no faster than it drives, so that its rays sweep past no wall between two readings.
        let spin = in_units(top / 2.0).min(fastest[0].midpoint(fastest[1]));
        let mut plain = slowed.clone();
        plain.rules_mut().for_each(|rule| rule.speeds = fastest);
        let quick = Check { megabytes: 1, ..self.check.clone() };
        let decision = quick.decide(self.world, &Controller::Machine(guarded(&plain, [spin, -spin], 0)))?;
        if decision.verdict == Verdict::Refuted || decision.proof.stopped_by == Some(Stop::StatedErrors) {
            return Ok(None);
        }
        let as_fitted = |machine: &Machine| match needs_stop {
            true => with_stop(machine, &all_round, FITTING_RUNG),
            false => machine.clone(),
        };
        // A nearer threshold is tried only where a further one keeps the robot from its task.
        for rung in 0..SPINNING_RUNGS {
            let mut tried = Vec::new();
            for speeds in [[spin, -spin], [-spin, spin]] {
                let own = self.refitted(&slowed, &forward, |own| as_fitted(&guarded(own, speeds, rung)))?;
                tried.push(guarded(&own, speeds, rung));
            }
            let best = self.best_of(&Vec::from_iter(tried.iter().map(as_fitted)), |_| 0.0)?;
            let best = tried.swap_remove(best);
            let useful = if needs_stop { self.with_useful_stop(&best)? } else { self.if_useful(best)? };
            if let Some(found) = useful {
                return self.if_proved(found);
            }
        }
        Ok(None)
    }

    /// Gives each rule in turn the best of some speeds or drops it, the last rule first. Machines run with their guard.
    fn refitted(
        &mut self,
        machine: &Machine,
        speeds: &[[i16; 2]],
        guarded: impl Fn(&Machine) -> Machine,
    ) -> Result<Machine, ValidationError> {
        let mut best = machine.clone();
        for number in (0..machine.rule_count()).rev() {
            let with_speeds = |&speeds: &[i16; 2]| {
                let mut edited = best.clone();
                edited.rules_mut().nth(number).expect("the machine has this rule").speeds = speeds;
                edited
            };
            // Earlier rules are left out until their turn, since their speeds are not fitted yet.
            let mut edits: Vec<Machine> =
                [best.without_rule(number)].into_iter().chain(speeds.iter().map(with_speeds)).collect();
            let so_far: Vec<Machine> =
                edits.iter().map(|edit| guarded(&edit.with_rules_kept(|other| other >= number))).collect();
            best = edits.swap_remove(self.best_of(&so_far, |machine| RULE_COST * machine.rule_count() as f64)?);
        }
        Ok(best)
    }

    /// The place of the machine that scores best, less its `cost` as a share of the score.
    fn best_of(&mut self, machines: &[Machine], cost: impl Fn(&Machine) -> f64) -> Result<usize, ValidationError> {
        let mut left: Vec<usize> = (0..machines.len()).collect();
        for (count, kept) in ROUNDS {
            let controllers: Vec<Controller> =
                left.iter().map(|&index| Controller::Machine(machines[index].clone())).collect();
            // These are not the trials that measure the success rate.
            let outcomes = evaluate(self.world, &controllers, &self.trials, SUCCESS_TRIALS..SUCCESS_TRIALS + count)?;
            self.steps += outcomes.steps();
            let merit = |(&index, trials): (&usize, &[Outcome])| {
                let score = trials.iter().map(|trial| f64::from(trial.score)).sum::<f64>() / count as f64;
                (score - score.abs() * cost(&machines[index]), index)
            };
            let mut ranked: Vec<(f64, usize)> =
                left.iter().zip(outcomes.trials.chunks(count as usize)).map(merit).collect();
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
            left = ranked.into_iter().take(kept).map(|(_, index)| index).collect();
        }
        Ok(left[0])
    }
}
