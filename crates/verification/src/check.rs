//! Runs the stages of a check in order, and shares the time limit among them.

use crate::claims::Claim;
use crate::error_bounds::Errors;
use crate::falsify::Falsifier;
use crate::limits::{Limits, Stop};
use crate::proof::{ProofOutcome, Prover};
use crate::results::{Checked, Decision, Proof};
use crate::rollouts::SeededStart;
use crate::sample::Sampled;
use crate::verdict::Verdict;
use crate::words;
use glassbot_controllers::{Controller, exact_machine};
use glassbot_simulation::task::MAX_TRIALS;
use glassbot_simulation::validation::{ValidationError, within};
use glassbot_simulation::{NoProgress, Progress, Start, Stopped, World};
use std::time::Instant;

/// The settings of a check: what to check, and its time and memory limits.
#[derive(Clone, Debug)]
pub struct Check {
    /// Seeds the sampled trials and the searches.
    pub seed: u64,
    /// How many trials to sample, however long they take. By default the test's, within a quarter of the time.
    pub trials: Option<u64>,
    /// The time limit, on the wall clock.
    pub seconds: f64,
    /// The proof's memory limit.
    pub megabytes: u64,
    /// Sensor and wheel errors that the proof must allow for.
    pub errors: Errors,
    /// Sentences such as "never drives forward when front is NEAR or nearer".
    pub claims: Vec<String>,
}

impl Default for Check {
    fn default() -> Self {
        Self { seed: 1, trials: None, seconds: 60.0, megabytes: 1000, errors: Errors::default(), claims: Vec::new() }
    }
}

/// The machine or Q-table that drives exactly as the controller does, or else the net itself.
fn as_rules(world: &World, controller: &Controller) -> Controller {
    exact_machine(world, controller).map_or_else(|| controller.clone(), Controller::Machine)
}

impl Check {
    /// The largest time limit in seconds, which stands for no limit.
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

    /// Decides the claims, samples trials, searches for worst cases and crashes, and tries a proof.
    pub fn run(&self, world: &World, controller: &Controller, progress: &dyn Progress) -> Result<Checked, Stopped> {
        self.check()?;
        let began = Instant::now();
        let claims = self.decide_claims(world, controller)?;
        let falsifier = Falsifier::new(world, controller, self.seed);
        let mut limits = Limits::new(self.seconds, self.megabytes, progress);
        let (sampled, mut crashes) = match self.trials {
            None => Sampled::draw(&falsifier, world.task.test.trials, &limits.share(0.25))?,
            Some(count) => {
                // A number of trials that was asked for is run in full, outside the time limit.
                let sample = Sampled::draw(&falsifier, count, &limits.restarted(f64::INFINITY))?;
                limits = limits.restarted(self.seconds);
                sample
            }
        };
        let mut searched = falsifier.search_worst_cases(&mut crashes, &limits.share(0.25))?;
        let Decision { verdict, reason, counterexample, proof, tried, .. } =
            self.decide_from(&falsifier, &crashes, &limits)?;
        limits.check_cancelled()?;
        searched.trials += tried;
        let assumptions = words::assumptions(world, controller, self.errors);
        let seconds = began.elapsed().as_secs_f64();
        Ok(Checked { verdict, reason, counterexample, assumptions, sampled, searched, proof, claims, seconds })
    }

    /// Only tries to falsify the controller, and then to prove it if no crash is found.
    pub fn decide(&self, world: &World, controller: &Controller) -> Result<Decision, ValidationError> {
        let limits = Limits::new(self.seconds, self.megabytes, &NoProgress);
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
        hard_starts.extend(falsifier.find_near_misses(limits)?);
        // A crash that replays with the default seed is the first choice.
        let mut crash = falsifier.falsify(&hard_starts, limits)?;
        if crash.is_none() {
            crash = falsifier.falsify(&falsifier.draw_listed(limits)?, limits)?;
        }
        if let Some(&(rollout, steps)) = crashes.iter().min_by_key(|&&(_, steps)| steps)
            && crash.is_none_or(|crash| crash.after_stop)
        {
            crash = Some(falsifier.counterexample(rollout, steps, limits)?);
        }
        let controller = &as_rules(falsifier.world, falsifier.controller);
        let errors = self.errors;
        let mut prover =
            Prover { falsifier, controller, errors, limits, passes: Vec::new(), unresolved_starts: Vec::new() };
        let outcome = match crash {
            Some(crash) => ProofOutcome::Refuted(crash),
            None if falsifier.crashes_within(errors, limits)? => ProofOutcome::Impossible,
            None => prover.prove()?,
        };
        let reason = words::reason(&outcome, falsifier.world, self.seconds, self.megabytes);
        let (verdict, counterexample, stopped_by, stuck) = match outcome {
            ProofOutcome::Proved => (Verdict::Proved, None, None, None),
            ProofOutcome::Refuted(crash) => (Verdict::Refuted, Some(crash), None, None),
            ProofOutcome::Impossible => (Verdict::Unknown, None, Some(Stop::StatedErrors), None),
            ProofOutcome::Unknown(stop @ (Stop::Imperfections | Stop::NoRules | Stop::ListedStart(_)), _) => {
                (Verdict::Unknown, None, Some(stop), None)
            }
            ProofOutcome::Unknown(stop, stuck) => (Verdict::Unknown, None, Some(stop), Some(stuck)),
        };
        hard_starts.extend(prover.unresolved_starts);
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
