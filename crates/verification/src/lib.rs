//! Three kinds of evidence that a controller does not crash: sampled, searched and proved.

mod claims;
mod condition;
#[cfg(test)]
mod examples;
mod finding;
mod limits;
mod proof;
mod rollouts;
mod rules;
mod sample;
mod search;
mod starts;
mod words;

pub use claims::{Claim, Witness};
pub use finding::FoundStart;
pub use limits::Stop;
pub use proof::{Pass, Stuck};
pub use rollouts::REPLAY_SEED;
pub use sample::Sampled;
pub use search::Searched;

use glassbot_controllers::Controller;
use glassbot_controllers::exact_machine;
use glassbot_simulation::task::{MAX_TRIALS, Spread};
use glassbot_simulation::validation::{ValidationError, within};
use glassbot_simulation::{Progress, Stage, Status, Stopped};
use glassbot_simulation::{Start, World};
use limits::Limits;
use proof::{Ending, Prover};
use rollouts::SeededStart;
use search::Falsifier;
use serde::{Deserialize, Serialize};
use std::cell::Cell;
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
    /// Sentences such as "never drives forward when front is NEAR or nearer".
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
    /// A start that crashes as trial 0 of [`FoundStart::trials`], in [`FoundStart::replay_task`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<FoundStart>,
    pub assumptions: Vec<String>,
    pub sampled: Sampled,
    pub searched: Searched,
    pub proof: Proof,
    pub claims: Vec<Claim>,
    pub seconds: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proof {
    /// Starts that are not listed keep the body this far from the walls.
    pub clearance: f64,
    /// Whether the task's lengths are taken to be metres.
    #[serde(default)]
    pub in_metres: bool,
    pub errors: Errors,
    /// One for each grid that was finished, coarsest first.
    pub passes: Vec<Pass>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stuck: Option<Stuck>,
    /// Why the verdict is unknown, if it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stopped_by: Option<Stop>,
}

/// The verdict alone, with the starts that training can learn from.
#[derive(Clone, Debug)]
pub struct Decision {
    pub verdict: Verdict,
    pub reason: String,
    pub counterexample: Option<FoundStart>,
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

    /// Refuses settings that are out of range. The error's key is the option's name.
    pub fn check(&self) -> Result<(), ValidationError> {
        within("trials", self.trials.unwrap_or(1), 1..=MAX_TRIALS)?;
        within("time", self.seconds, 0.0..=Self::LONGEST)?;
        within("memory", self.megabytes, 1..=1_000_000)?;
        within("sensor_error", self.errors.sensor, 0.0..=1.0)?;
        within("wheel_error", self.errors.wheel, 0.0..=1.0)
    }

    /// Decides the claims alone. An error is a claim that cannot be read.
    pub fn decide_claims(&self, world: &World, controller: &Controller) -> Result<Vec<Claim>, ValidationError> {
        self.claims.iter().map(|text| Claim::decide(text, &as_rules(world, controller), &world.task.robot)).collect()
    }

    /// Gathers all the evidence.
    pub fn run(&self, world: &World, controller: &Controller, progress: &dyn Progress) -> Result<Checked, Stopped> {
        let is_cancelled = Cell::new(false);
        let go_on = |share: f64| {
            if progress.update(Status { share, stage: Stage::Checking }).is_err() {
                is_cancelled.set(true);
            }
            !is_cancelled.get()
        };
        let checked = self.gather(world, controller, &go_on)?;
        if is_cancelled.get() { Err(Stopped::Cancelled) } else { Ok(checked) }
    }

    fn gather(
        &self,
        world: &World,
        controller: &Controller,
        go_on: &dyn Fn(f64) -> bool,
    ) -> Result<Checked, ValidationError> {
        self.check()?;
        let began = Instant::now();
        let claims = self.decide_claims(world, controller)?;
        let falsifier = Falsifier::new(world, controller, self.seed);
        let new_limits = |seconds| Limits::new(seconds, self.megabytes, go_on);
        let mut limits = new_limits(self.seconds);
        let (sampled, mut crashes) = match self.trials {
            None => Sampled::draw(&falsifier, world.task.test.trials, &limits.share(0.25))?,
            Some(count) => {
                let sample = Sampled::draw(&falsifier, count, &new_limits(f64::INFINITY))?;
                limits = new_limits(self.seconds);
                sample
            }
        };
        let mut searched = falsifier.hunt_worst(&mut crashes, &limits.share(0.25))?;
        let Decision { verdict, reason, counterexample, proof, tried, .. } =
            self.decide_from(&falsifier, &crashes, &limits)?;
        searched.trials += tried;
        let assumptions = words::assumptions(world, controller, self.errors);
        let seconds = began.elapsed().as_secs_f64();
        Ok(Checked { verdict, reason, counterexample, assumptions, sampled, searched, proof, claims, seconds })
    }

    /// Only hunts for a crash, and tries a proof if there is none.
    pub fn decide(&self, world: &World, controller: &Controller) -> Result<Decision, ValidationError> {
        let limits = Limits::new(self.seconds, self.megabytes, &|_| true);
        self.decide_from(&Falsifier::new(world, controller, self.seed), &[], &limits)
    }

    /// `crashes` are rollouts that have been seen to crash, each with its steps. Any one of them refutes.
    fn decide_from(
        &self,
        falsifier: &Falsifier,
        crashes: &[(SeededStart, u32)],
        limits: &Limits,
    ) -> Result<Decision, ValidationError> {
        let tried_before = falsifier.tried.get();
        let mut hard_starts: Vec<Start> = crashes.iter().map(|(rollout, _)| rollout.start).collect();
        hard_starts.extend(falsifier.hunt_near_misses(limits)?);
        // A crash that replays with the default seed is the first choice.
        let mut crash = falsifier.crash_among(&hard_starts, limits)?;
        if crash.is_none() {
            crash = falsifier.crash_among(&falsifier.draw_listed(limits)?, limits)?;
        }
        if let Some(&(rollout, steps)) = crashes.iter().min_by_key(|&&(_, steps)| steps)
            && crash.is_none_or(|crash| crash.after_stop)
        {
            crash = Some(falsifier.counterexample(rollout, steps, limits)?);
        }
        let controller = &as_rules(falsifier.world, falsifier.controller);
        let errors = self.errors;
        let mut prover = Prover { falsifier, controller, errors, limits, passes: Vec::new(), suspects: Vec::new() };
        let ending = match crash {
            Some(crash) => Ending::Refuted(crash),
            None if falsifier.crashes_within(errors, limits)? => Ending::Impossible,
            None => prover.prove()?,
        };
        let reason = words::reason(&ending, self, falsifier);
        let (verdict, counterexample, stopped_by, stuck) = match ending {
            Ending::Proved => (Verdict::Proved, None, None, None),
            Ending::Refuted(crash) => (Verdict::Refuted, Some(crash), None, None),
            Ending::Impossible => (Verdict::Unknown, None, Some(Stop::StatedErrors), None),
            Ending::Unknown(stop @ (Stop::NoRules | Stop::ListedStart(_)), _) => {
                (Verdict::Unknown, None, Some(stop), None)
            }
            Ending::Unknown(stop, stuck) => (Verdict::Unknown, None, Some(stop), Some(stuck)),
        };
        hard_starts.extend(prover.suspects);
        let in_metres = words::Lengths::of(falsifier.world).in_metres;
        let proof =
            Proof { clearance: falsifier.clearance, in_metres, errors, passes: prover.passes, stuck, stopped_by };
        Ok(Decision {
            verdict,
            reason,
            counterexample,
            proof,
            hard_starts,
            tried: falsifier.tried.get() - tried_before,
        })
    }
}
