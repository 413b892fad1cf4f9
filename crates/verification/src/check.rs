//! Runs the stages of a check in order, and shares the time limit among them.

use crate::claims::Claim;
use crate::coverage::{self, Narrower};
use crate::error_bounds::Errors;
use crate::falsify::Falsifier;
use crate::limits::{Limits, Stop};
use crate::proof::{Findings, ProofOutcome, Prover, Stuck};
use crate::property::Property;
use crate::results::{Checked, Decision, Proof};
use crate::rollouts::SeededStart;
use crate::sample::Sampled;
use crate::spot::Spot;
use crate::verdict::Verdict;
use crate::words;
use glassbot_controllers::{Controller, exact_machine};
use glassbot_simulation::task::{Imperfection, Imperfections, MAX_TRIALS};
use glassbot_simulation::validation::{ValidationError, within};
use glassbot_simulation::{NoProgress, Progress, Start, Stopped, Task, World};
use std::time::Instant;

/// The share of the robot's ranges that can be proved is found to one part in two to this power.
const BISECTIONS: u32 = 3;
/// Each of those proofs gets a fifth of the memory, but at least this many megabytes of it. Most of them fail, and a
/// proof fails by filling its memory.
const NARROWER_MEGABYTES: u64 = 200;

/// The settings of a check: what to check, and its time and memory limits.
#[derive(Clone, Debug)]
pub struct Check {
    /// What must hold.
    pub property: Property,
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
    /// Ranges that the proof covers in place of the robot's own. It covers all of the others.
    pub imperfections: Imperfections,
    /// Sentences such as "never drives forward when front is NEAR or nearer".
    pub claims: Vec<String>,
}

impl Default for Check {
    fn default() -> Self {
        Self {
            property: Property::NoCrash,
            imperfections: Imperfections::default(),
            seed: 1,
            trials: None,
            seconds: 60.0,
            megabytes: 1000,
            errors: Errors::default(),
            claims: Vec::new(),
        }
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

    /// Refuses ranges that the task's robot could not have.
    pub fn check_ranges(&self, task: &Task) -> Result<(), ValidationError> {
        self.covered(task).robot.check()
    }

    /// Whether the robot that the proof is about stays exactly where it is while it spins.
    pub fn has_exact_wheels(&self, task: &Task) -> bool {
        use Imperfection::{Acceleration, DeadBand, Friction, Lag, Slip, WheelGain};
        let robot = self.covered(task).robot;
        self.errors.wheel + robot.wheel_noise + robot.spread.wheel_mismatch == 0.0
            && !robot.imperfections.has_any(&[Acceleration, DeadBand, Friction, Lag, Slip, WheelGain])
    }

    /// Decides the claims alone. An error is a claim that cannot be read.
    pub fn decide_claims(&self, world: &World, controller: &Controller) -> Result<Vec<Claim>, ValidationError> {
        self.claims.iter().map(|text| Claim::decide(text, &as_rules(world, controller), &world.task.robot)).collect()
    }

    /// Decides the claims, samples trials, searches for worst cases and crashes, and tries a proof.
    pub fn run(&self, world: &World, controller: &Controller, progress: &dyn Progress) -> Result<Checked, Stopped> {
        self.check()?;
        self.check_ranges(&world.task).map_err(|fault| fault.under("proof"))?;
        let began = Instant::now();
        let claims = self.decide_claims(world, controller)?;
        let own_world =
            (!self.property.is_no_crash()).then(|| World::new(self.property.task(&world.task)?)).transpose()?;
        let world = own_world.as_ref().unwrap_or(world);
        let falsifier = Falsifier::new(world, controller, &self.property, self.seed);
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
        let Decision { verdict, reason, counterexample, mut proof, tried, .. } =
            self.decide_from(&falsifier, &crashes, &limits)?;
        if matches!(proof.stopped_by, Some(Stop::Memory | Stop::Precision | Stop::StatedErrors))
            || verdict == Verdict::Refuted
        {
            proof.narrower = self.narrow(world, controller, &limits)?;
        }
        limits.check_cancelled()?;
        searched.trials += tried;
        let assumptions = words::assumptions(self, world, controller);
        let (property, seconds) = (self.property.clone(), began.elapsed().as_secs_f64());
        Ok(Checked {
            verdict,
            reason,
            property,
            counterexample,
            assumptions,
            sampled,
            searched,
            proof,
            claims,
            seconds,
        })
    }

    /// Only tries to falsify the controller, and then to prove it if no failure is found.
    pub fn decide(&self, world: &World, controller: &Controller) -> Result<Decision, ValidationError> {
        let limits = Limits::new(self.seconds, self.megabytes, &NoProgress);
        let own_world =
            (!self.property.is_no_crash()).then(|| World::new(self.property.task(&world.task)?)).transpose()?;
        let falsifier = Falsifier::new(own_world.as_ref().unwrap_or(world), controller, &self.property, self.seed);
        self.decide_from(&falsifier, &[], &limits)
    }

    /// A task with the robot that the proof is about.
    pub(crate) fn covered(&self, task: &Task) -> Task {
        Task { robot: coverage::with_ranges(&task.robot, &self.imperfections), ..task.clone() }
    }

    /// The largest share of the robot's ranges that can be proved, by bisection.
    fn narrow(
        &self,
        world: &World,
        controller: &Controller,
        limits: &Limits,
    ) -> Result<Option<Narrower>, ValidationError> {
        let task = self.covered(&world.task);
        if !coverage::can_narrow(&task.robot, self.errors) {
            return Ok(None);
        }
        let limits = limits.with_megabytes(self.megabytes.min(NARROWER_MEGABYTES).max(self.megabytes / 5));
        let proved_at = |share: f64| -> Result<Option<Narrower>, ValidationError> {
            if !limits.has_time() {
                return Ok(None);
            }
            let (robot, errors) = coverage::narrowed(&task.robot, self.errors, share);
            let imperfections = robot.imperfections.clone();
            let world = World::new(Task { robot, training_arenas: Vec::new(), ..task.clone() })?;
            let check = Self { errors, imperfections: Imperfections::default(), ..self.clone() };
            let falsifier = Falsifier::new(&world, controller, &self.property, self.seed);
            let is_proved = check.decide_from(&falsifier, &[], &limits.share(0.5))?.verdict == Verdict::Proved;
            Ok(is_proved.then_some(Narrower { share, imperfections, errors }))
        };
        let Some(mut widest) = proved_at(0.0)? else { return Ok(None) };
        for bisection in 1..=BISECTIONS {
            widest = proved_at(widest.share + 1.0 / f64::from(1 << bisection))?.unwrap_or(widest);
        }
        Ok(Some(widest))
    }

    /// `crashes` are rollouts that have been seen to fail, each with its steps. Any one of them refutes.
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
        let world = falsifier.world;
        let task = &self.covered(&world.task);
        let controller = &as_rules(world, falsifier.controller);
        let spot_at = |pose, start: &Start| {
            Spot::at(pose, &task.robot, controller, &world.layouts[start.layout.unwrap_or(0)].solids)
        };
        let mut findings = Findings::default();
        let outcome = if let Some(crash) = crash {
            ProofOutcome::Refuted(crash)
        } else if let Some((start, pose)) = falsifier.failure_of_dullest(&task.robot, self.errors, limits)? {
            hard_starts.push(start);
            let (layout, radius, [x, y, _]) = (start.layout.unwrap_or(0), task.robot.radius / 2.0, pose);
            let boxes = vec![[x - radius, y - radius, x + radius, y + radius]];
            ProofOutcome::Unknown(Stop::StatedErrors, Some(Stuck { layout, boxes, spot: Some(spot_at(pose, &start)) }))
        } else {
            Prover { falsifier, task, controller, errors: self.errors, limits }.prove(&mut findings)?
        };
        let reason = words::reason(self, &outcome, world);
        let (verdict, counterexample, stopped_by, stuck) = match outcome {
            ProofOutcome::Proved => (Verdict::Proved, None, None, None),
            ProofOutcome::Refuted(crash) => (Verdict::Refuted, Some(crash), None, None),
            ProofOutcome::Unknown(stop, stuck) => (Verdict::Unknown, None, Some(stop), stuck),
        };
        let Findings { passes, unresolved_starts, safe_steps, arrival_steps } = findings;
        hard_starts.extend(unresolved_starts);
        let crash_spot = counterexample.filter(|found| found.crashed && limits.has_time());
        let crash_spot = crash_spot.map(|found| falsifier.last_pose(&found).map(|pose| spot_at(pose, &found.start())));
        let proof = Proof {
            clearance: falsifier.clearance,
            in_metres: words::Lengths::of(world).in_metres,
            errors: self.errors,
            imperfections: task.robot.imperfections.clone(),
            passes,
            stuck,
            stopped_by,
            blind_spot: crash_spot.transpose()?.and_then(|spot| spot.blind_spot),
            safe_steps,
            arrival_steps,
            narrower: None,
        };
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
