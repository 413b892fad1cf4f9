//! One trial, recorded step by step for a figure or the replay.

use crate::contact::Touch;
use crate::survey::tests_listed_starts;
use glassbot_controllers::Controller;
use glassbot_simulation::task::{Arena, Contact};
use glassbot_simulation::{Outcome, Rollout, Trace, Trials, ValidationError, World, trace_steps};

/// The most steps of one trial that are drawn or replayed.
const LONGEST_SHOWN: u32 = 4000;
const LISTED_STARTS_SHOWN: u64 = 2;

/// How a trial ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Succeeded,
    /// A wall ended it. A robot that a wall only blocks touches it and drives on, which is no crash.
    Crashed,
    Failed,
}

impl Ending {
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

pub struct Shown<'a> {
    pub name: String,
    pub world: &'a World,
    pub trace: Trace,
    /// The number of the trace's first step. A long trial keeps its beginning, or its end if a wall ended it.
    pub first_step: u32,
    pub ending: Ending,
    /// Where it crashed.
    pub touch: Option<Touch>,
    /// None for a trial that ran outside the task's rules.
    pub score: Option<f32>,
}

impl<'a> Shown<'a> {
    pub fn record(
        name: String,
        world: &'a World,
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
        let touch = if has_crashed { Touch::ending(world, &trace) } else { None };
        Ok(Self { name, world, trace, first_step, ending, touch, score: Some(outcome.score) })
    }

    /// The first of the arena's listed starts, unless they are the test's own.
    pub fn listed_starts(world: &'a World, controller: &Controller, seed: u64) -> Result<Vec<Self>, ValidationError> {
        let listed = if tests_listed_starts(world) { 0 } else { world.layouts[0].arena.starts.len() as u64 };
        let record = |trial: u64| {
            Self::record(format!("Listed start {}", trial + 1), world, controller, &world.arena_trials(seed), trial)
        };
        (0..listed.min(LISTED_STARTS_SHOWN)).map(record).collect()
    }

    pub fn arena(&self) -> &'a Arena {
        &self.world.layouts[self.trace.layout].arena
    }

    /// The pose in which the trial ended, if the trace goes that far.
    pub fn last_pose(&self) -> Option<[f64; 3]> {
        if let Some(touch) = self.touch {
            return Some(touch.pose);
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

    /// Such as "Best test trial: succeeded in 87 steps".
    pub fn title(&self) -> String {
        let steps = self.trace.outcome.steps;
        let ending = match self.ending {
            Ending::Succeeded => "succeeded in",
            Ending::Crashed if self.trace.outcome.success => "counts as a success, but crashed after",
            Ending::Crashed => "crashed after",
            Ending::Failed => "failed after",
        };
        let layout =
            if self.world.layouts.len() > 1 { format!(" in layout {}", self.trace.layout) } else { String::new() };
        format!("{}: {ending} {steps} step{}{layout}", self.name, if steps == 1 { "" } else { "s" })
    }
}
