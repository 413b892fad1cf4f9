//! One trial, recorded step by step for a figure or the replay.

use super::cause::{Cause, CauseFinder};
use super::contact::{ContactPoint, world_until_contact};
use glassbot_controllers::{Controller, evaluate};
use glassbot_simulation::task::Contact;
use glassbot_simulation::{Outcome, Rollout, Trace, Trials, ValidationError, World, trace_steps};
use glassbot_verification::FoundStart;

/// The most steps of one trial that are drawn or replayed.
const LONGEST_SHOWN: u32 = 4000;
/// Failed trials are sought among this many.
const TRIALS_SEARCHED: u64 = 1000;

/// How a trial ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    /// It met the task's condition of success.
    Succeeded,
    /// A wall ended it. A robot that a wall only blocks touches it and drives on, which is no crash.
    Crashed,
    /// It neither succeeded nor crashed.
    Failed,
}

impl Ending {
    /// How a trial of this world with this outcome ended.
    pub fn of(world: &World, outcome: &Outcome) -> Self {
        let was_cut_short = !outcome.success && outcome.steps < outcome.max_steps;
        if outcome.crashed && (world.task.trial.contact == Contact::End || was_cut_short) {
            Self::Crashed
        } else if outcome.success {
            Self::Succeeded
        } else {
            Self::Failed
        }
    }
}

/// The steps of one trial, and how it ended.
pub struct RecordedTrial {
    /// Why it was chosen, such as "Best test trial".
    pub name: String,
    /// Its steps, up to a limit.
    pub trace: Trace,
    /// The number of the trace's first step. A long trial keeps its beginning, or its end if a wall ended it.
    pub first_step: u32,
    /// How it ended.
    pub ending: Ending,
    /// What went wrong, if more is known than the ending.
    pub cause: Option<Cause>,
    /// Where it met a wall.
    pub contact: Option<ContactPoint>,
    /// None for a trial that ran outside the task's rules.
    pub score: Option<f32>,
}

impl RecordedTrial {
    /// Runs and records one trial of a series.
    pub fn new(
        name: String,
        world: &World,
        controller: &Controller,
        trials: &Trials,
        trial: u64,
    ) -> Result<Self, ValidationError> {
        let recorded = Self::without_cause(name, world, controller, trials, trial)?;
        if recorded.ending == Ending::Succeeded {
            return Ok(recorded);
        }
        let cause = CauseFinder::of_trial(world, controller, trials, trial);
        Ok(Self { cause, contact: recorded.contact.filter(|_| cause != Some(Cause::Fell)), ..recorded })
    }

    /// The same without looking for a cause, which compiles the task again.
    pub fn without_cause(
        name: String,
        world: &World,
        controller: &Controller,
        trials: &Trials,
        trial: u64,
    ) -> Result<Self, ValidationError> {
        let rollout = Rollout { world, batch: &*controller.batch(), trials };
        let trace_from = |first: u32| trace_steps(rollout, trial..trial + 1, first..first + LONGEST_SHOWN);
        let mut trace = trace_from(0)?.remove(0);
        let outcome = trace.outcome;
        let ending = Ending::of(world, &outcome);
        let has_crashed = ending == Ending::Crashed;
        let first_step = if has_crashed { outcome.steps.saturating_sub(LONGEST_SHOWN) } else { 0 };
        if first_step > 0 {
            trace = trace_from(first_step)?.remove(0);
        }
        let contact = if has_crashed { ContactPoint::of_last_move(world, &trace) } else { None };
        Ok(Self { name, trace, first_step, ending, cause: None, contact, score: Some(outcome.score) })
    }

    /// Runs a check's counterexample until it touches a wall, whatever else ends the task's trials.
    pub fn of_counterexample(
        world: &World,
        controller: &Controller,
        crash: &FoundStart,
    ) -> Result<Self, ValidationError> {
        world.check_start(&crash.start())?;
        let world = world_until_contact(world, crash)?;
        let recorded = Self::new("Counterexample".into(), &world, controller, &crash.trials(), 0)?;
        Ok(Self { score: None, ..recorded })
    }

    /// The first `count` trials of the test of `seed`, or the first that failed. `name_of` is given a trial's number.
    pub fn first_of_test(
        world: &World,
        controller: &Controller,
        seed: u64,
        count: usize,
        only_failed: bool,
        name_of: impl Fn(u64) -> String,
    ) -> Result<Vec<Self>, ValidationError> {
        let trials = world.test_trials(seed);
        let searched = world.task.test.trials.min(if only_failed { TRIALS_SEARCHED } else { count as u64 });
        let outcomes = evaluate(world, std::slice::from_ref(controller), &trials, 0..searched)?.trials;
        let chosen = (0..searched).filter(|&trial| !only_failed || !outcomes[trial as usize].success);
        chosen.take(count).map(|trial| Self::new(name_of(trial), world, controller, &trials, trial)).collect()
    }

    /// The pose in which the trial ended, if the trace goes that far.
    pub fn last_pose(&self) -> Option<[f64; 3]> {
        if let Some(contact) = self.contact {
            return Some(contact.pose);
        }
        let Outcome { position: [x, y], steps, .. } = self.trace.outcome;
        let is_traced = self.first_step + self.trace.steps.len() as u32 == steps;
        is_traced.then(|| [x.into(), y.into(), self.trace.outcome.heading_deg()])
    }

    /// The number, from 1, of the machine's rule that fired in the step of a crash.
    pub fn rule_at_crash(&self) -> Option<u32> {
        let (_, rule) = self.trace.steps.last()?.state_and_rule?;
        (self.ending == Ending::Crashed).then_some(rule + 1)
    }
}
