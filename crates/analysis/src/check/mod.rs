//! Three kinds of evidence that a controller does not crash: sampled, searched and proved.

mod claims;
#[cfg(test)]
mod examples;
mod limits;
mod proof;
mod rules;
mod sample;
mod search;
mod words;

pub use claims::{Claim, Witness};
pub use proof::{Pass, Stuck};
pub use sample::Sampled;
pub use search::{Finding, REPLAY_SEED, Searched};

use crate::simplify::exact_machine;
use glassbot_controllers::Controller;
use glassbot_simulation::invalid::{Invalid, within};
use glassbot_simulation::task::{MAX_TRIALS, Spread};
use glassbot_simulation::{Start, World};
use limits::{Limits, Stop};
use proof::{Ending, Prover};
use search::Hunter;
use serde::{Deserialize, Serialize};
use std::time::Instant;

/// What to check, and what it may cost.
#[derive(Clone, Debug)]
pub struct Check {
    pub seed: u64,
    /// How many trials to sample, however long they take. By default the test's, within a quarter of the time.
    pub trials: Option<u64>,
    pub seconds: f64,
    pub megabytes: u64,
    pub errors: Errors,
    /// Sentences such as "never drives forward when front is NEAR".
    pub claims: Vec<String>,
}

/// Errors that a proof allows for in every step, on top of the robot's own noise and spread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Errors {
    /// As a share of each reading.
    pub sensor: f64,
    /// As a share of each wheel's speed.
    pub wheel: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Proved,
    Refuted,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checked {
    pub verdict: Verdict,
    /// Why, in a sentence.
    pub reason: String,
    /// A start that crashes when it is run alone with [`REPLAY_SEED`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<Finding>,
    pub assumptions: Vec<String>,
    pub sampled: Sampled,
    pub searched: Searched,
    pub proof: Proof,
    pub claims: Vec<Claim>,
    pub seconds: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proof {
    /// Starts keep the body this far from the walls.
    pub clearance: f64,
    pub errors: Errors,
    /// One for each grid that was finished, coarsest first.
    pub passes: Vec<Pass>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stuck: Option<Stuck>,
}

/// The verdict alone, with the starts that training can learn from.
#[derive(Clone, Debug)]
pub struct Decision {
    pub verdict: Verdict,
    pub reason: String,
    pub counterexample: Option<Finding>,
    pub proof: Proof,
    /// Starts that crashed, came close, or could not be cleared.
    pub hard_starts: Vec<Start>,
    /// Trials that were run in search of a crash.
    pub tried: u64,
}

impl Default for Check {
    fn default() -> Self {
        Self { seed: 1, trials: None, seconds: 60.0, megabytes: 1000, errors: Errors::default(), claims: Vec::new() }
    }
}

impl Errors {
    /// Widens a robot's spread as far as these errors allow, or as far as a spread goes.
    pub fn add_to(self, spread: &mut Spread) {
        for (share, error) in [(&mut spread.sensor_gain, self.sensor), (&mut spread.wheel_mismatch, self.wheel)] {
            *share = (*share + error - *share * error).min(0.9);
        }
    }
}

impl Checked {
    /// Whether it is proved, and every claim holds.
    pub fn passed(&self) -> bool {
        self.verdict == Verdict::Proved && self.claims.iter().all(|claim| claim.verdict == Verdict::Proved)
    }
}

/// The machine or Q-table that drives exactly as the controller does, or else the net itself.
fn as_rules(world: &World, controller: &Controller) -> Controller {
    exact_machine(world, controller).map_or_else(|| controller.clone(), Controller::Machine)
}

impl Check {
    /// As many seconds as are the same as no limit.
    pub const LONGEST: f64 = 1e8;

    /// Refuses settings that are out of range. Keys are the names of the command line's options.
    pub fn check(&self) -> Result<(), Invalid> {
        within("trials", self.trials.unwrap_or(1), 1..=MAX_TRIALS)?;
        within("time", self.seconds, 0.0..=Self::LONGEST)?;
        within("memory", self.megabytes, 1..=1_000_000)?;
        within("sensor-error", self.errors.sensor, 0.0..=1.0)?;
        within("wheel-error", self.errors.wheel, 0.0..=1.0)
    }

    /// Decides the claims alone. An error is a claim that cannot be read.
    pub fn decide_claims(&self, world: &World, controller: &Controller) -> Result<Vec<Claim>, Invalid> {
        self.claims.iter().map(|text| Claim::decide(text, &as_rules(world, controller))).collect()
    }

    /// Gathers all the evidence. `go_on` is told the share of the time that is used, and may end the proof.
    pub fn run(&self, world: &World, controller: &Controller, go_on: &dyn Fn(f64) -> bool) -> Result<Checked, Invalid> {
        self.check()?;
        let began = Instant::now();
        let claims = self.decide_claims(world, controller)?;
        let hunter = Hunter::new(world, controller, self.seed);
        let seconds = if self.trials.is_some() { f64::INFINITY } else { self.seconds / 4.0 };
        let count = self.trials.unwrap_or(world.task.test.trials);
        let (sampled, mut crashes) = Sampled::draw(&hunter, count, &Limits::new(seconds, self.megabytes, go_on))?;

        let spent = if self.trials.is_some() { 0.0 } else { began.elapsed().as_secs_f64() };
        let limits = Limits::new(self.seconds - spent, self.megabytes, go_on);
        let mut searched = hunter.hunt_worst(&mut crashes, &limits)?;
        let Decision { verdict, reason, counterexample, proof, tried, .. } =
            self.decide_from(&hunter, crashes, &limits)?;
        searched.trials += tried;
        let assumptions = words::assumptions(world, controller, self.errors);
        let seconds = began.elapsed().as_secs_f64();
        Ok(Checked { verdict, reason, counterexample, assumptions, sampled, searched, proof, claims, seconds })
    }

    /// Only hunts for a crash, and tries a proof if there is none.
    pub fn decide(&self, world: &World, controller: &Controller) -> Result<Decision, Invalid> {
        let limits = Limits::new(self.seconds, self.megabytes, &|_| true);
        self.decide_from(&Hunter::new(world, controller, self.seed), Vec::new(), &limits)
    }

    fn decide_from(&self, hunter: &Hunter, mut hard_starts: Vec<Start>, limits: &Limits) -> Result<Decision, Invalid> {
        let tried_before = hunter.tried.get();
        hard_starts.extend(hunter.hunt_near_misses(limits)?);
        let controller = &as_rules(hunter.world, hunter.controller);
        let errors = self.errors;
        let mut prover = Prover { hunter, controller, errors, limits, passes: Vec::new(), suspects: Vec::new() };
        let ending = match hunter.crash_among(&hard_starts, limits)? {
            Some(crash) => Ending::Refuted(crash),
            None if hunter.crashes_within(errors, limits)? => Ending::Impossible,
            None => prover.prove()?,
        };
        let reason = words::reason(&ending, self, hunter);
        let (verdict, counterexample, stuck) = match ending {
            Ending::Proved => (Verdict::Proved, None, None),
            Ending::Refuted(crash) => (Verdict::Refuted, Some(crash), None),
            Ending::Impossible | Ending::Unknown(Stop::NoRules, _) => (Verdict::Unknown, None, None),
            Ending::Unknown(_, stuck) => (Verdict::Unknown, None, Some(stuck)),
        };
        hard_starts.extend(prover.suspects);
        let proof = Proof { clearance: hunter.clearance, errors, passes: prover.passes, stuck };
        Ok(Decision { verdict, reason, counterexample, proof, hard_starts, tried: hunter.tried.get() - tried_before })
    }
}
