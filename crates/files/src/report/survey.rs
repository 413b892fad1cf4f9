//! Runs the trials that a report is drawn from, and chooses a few to show step by step.

use glassbot_controllers::Controller;
use glassbot_simulation::task::{Arena, StartRule};
use glassbot_simulation::{
    Invalid, Outcome, Pairing, Start, Starts, Summary, Trace, Trials, World, summarise, trace_steps,
};

/// A survey stops at about this many steps, so that a report takes seconds whatever the test's size.
const MOST_STEPS: u64 = 100_000_000;
const FEWEST_TRIALS: u64 = 16;
/// More marks than this would hide one another on a map.
pub const MAPPED_TRIALS: u64 = 1500;
/// Failures are looked for past those trials until there are this many.
const ENOUGH_FAILURES: usize = 100;
/// The most steps of one trial that are drawn or replayed.
const LONGEST_SHOWN: u32 = 4000;
const LISTED_STARTS_SHOWN: u64 = 2;

pub struct Survey {
    pub trials: Trials,
    pub summary: Summary,
    /// The first trials, up to [`MAPPED_TRIALS`].
    pub first: Vec<(Start, Outcome)>,
    /// What those would miss, with each trial's number: rare failures, and each new best or worst score.
    pub later: Vec<(u64, Start, Outcome)>,
}

impl Survey {
    pub fn run(world: &World, controller: &Controller, trials: Trials, count: u64) -> Result<Self, Invalid> {
        let longest = world.scenes.iter().map(|scene| u64::from(scene.arena.steps)).max().unwrap_or(1);
        let count = count.min((MOST_STEPS / longest).max(FEWEST_TRIALS));
        let (mut first, mut later, mut numbers) = (Vec::new(), Vec::new(), 0..);
        let (mut failures, mut lowest, mut highest) = (0, f32::MAX, f32::MIN);
        let summary = summarise(Pairing { world, crew: &*controller.crew(), trials: &trials }, count, |outcomes| {
            for (&outcome, trial) in outcomes.trials.iter().zip(&mut numbers) {
                let is_record = !(lowest..=highest).contains(&outcome.score);
                if trial < MAPPED_TRIALS {
                    first.push((world.start_of(&trials, trial)?, outcome));
                } else if is_record || (!outcome.success && failures < ENOUGH_FAILURES) {
                    later.push((trial, world.start_of(&trials, trial)?, outcome));
                }
                failures += usize::from(!outcome.success);
                (lowest, highest) = (lowest.min(outcome.score), highest.max(outcome.score));
            }
            Ok::<(), Invalid>(())
        })?;
        Ok(Self { trials, summary, first, later })
    }

    fn kept(&self) -> impl Iterator<Item = (u64, Start, Outcome)> {
        let first = (0..).zip(&self.first).map(|(trial, &(start, outcome))| (trial, start, outcome));
        first.chain(self.later.iter().copied())
    }

    /// A few listed starts make no map, so this then starts the robot anywhere instead.
    /// It gives nothing if the test makes a map already, or if the arena has no room for such starts.
    pub fn from_anywhere(world: &World, controller: &Controller, seed: u64) -> Option<Self> {
        let starts = Starts::Rule { rule: StartRule::Anywhere, clearance: world.task.test.clearance };
        let is_needed = tests_listed_starts(world) && !only_the_light_moves(world);
        is_needed.then(|| Self::run(world, controller, Trials::fresh(seed, starts), MAPPED_TRIALS).ok())?
    }

    /// The trials that say most about the controller, among those in `scenes`.
    pub fn notable(&self, scenes: &[usize]) -> Vec<(&'static str, u64)> {
        let in_scenes = self.kept().filter(|(_, start, _)| scenes.contains(&start.scene.unwrap_or(0)));
        let mut ranked: Vec<(u64, Outcome)> = in_scenes.map(|(trial, _, outcome)| (trial, outcome)).collect();
        ranked.sort_by(|a, b| a.1.score.total_cmp(&b.1.score));
        let middle_of = |is_wanted: fn(&Outcome) -> bool| {
            let wanted: Vec<_> = ranked.iter().filter(|(_, outcome)| is_wanted(outcome)).collect();
            wanted.get(wanted.len() / 2).copied()
        };
        let sample: Vec<_> = ranked.iter().filter(|(trial, _)| *trial < MAPPED_TRIALS).collect();
        let choices = [
            ("Median score", sample.get(sample.len() / 2).copied()),
            ("Best score", ranked.last()),
            ("Worst score", ranked.first()),
            ("Typical crash", middle_of(ends_at_wall)),
            ("Typical failure", middle_of(|outcome| !outcome.success && !ends_at_wall(outcome))),
        ];
        let mut notable: Vec<(&str, u64)> = Vec::new();
        for (name, trial) in choices.into_iter().filter_map(|(name, choice)| Some((name, choice?.0))) {
            if notable.iter().all(|&(_, other)| other != trial) {
                notable.push((name, trial));
            }
        }
        notable
    }

    /// Up to `count` scenes: those with most failures, in their own order.
    pub fn worst_scenes(&self, world: &World, count: usize) -> Vec<usize> {
        let mut failures_and_trials = vec![[0; 2]; world.scenes.len()];
        for (_, start, outcome) in self.kept() {
            let [failures, trials] = &mut failures_and_trials[start.scene.unwrap_or(0)];
            (*failures, *trials) = (*failures + u32::from(!outcome.success), *trials + 1);
        }
        let mut scenes: Vec<usize> = (0..world.scenes.len()).filter(|&it| failures_and_trials[it][1] > 0).collect();
        scenes.sort_by_key(|&scene| std::cmp::Reverse(failures_and_trials[scene][0]));
        scenes.truncate(count);
        scenes.sort_unstable();
        scenes
    }
}

fn has_listed_starts(world: &World) -> bool {
    world.scenes.iter().all(|scene| !scene.arena.starts.is_empty())
}

fn tests_listed_starts(world: &World) -> bool {
    world.task.test.starts == StartRule::Arena && has_listed_starts(world)
}

/// Whether the test's trials differ by where the light is, and not by where the robot starts.
pub fn only_the_light_moves(world: &World) -> bool {
    let light_moves = |arena: &Arena| arena.lights.first().is_some_and(|light| !light.is_fixed());
    tests_listed_starts(world) && world.scenes.iter().all(|scene| light_moves(&scene.arena))
}

/// One trial, step by step.
pub struct Shown<'a> {
    pub name: String,
    pub world: &'a World,
    pub trace: Trace,
    /// The number of the trace's first step. A long trial keeps its beginning, or its end if a wall ended it.
    pub first_step: u32,
}

impl<'a> Shown<'a> {
    pub fn record(
        name: String,
        world: &'a World,
        controller: &Controller,
        trials: &Trials,
        trial: u64,
    ) -> Result<Self, Invalid> {
        let pairing = Pairing { world, crew: &*controller.crew(), trials };
        let trace_from = |first: u32| trace_steps(pairing, trial..trial + 1, first..first + LONGEST_SHOWN);
        let mut trace = trace_from(0)?.remove(0);
        let outcome = trace.outcome;
        let first_step = if ends_at_wall(&outcome) { outcome.steps.saturating_sub(LONGEST_SHOWN) } else { 0 };
        if first_step > 0 {
            trace = trace_from(first_step)?.remove(0);
        }
        Ok(Self { name, world, trace, first_step })
    }

    /// The first of the arena's listed starts, unless they are the test's own.
    pub fn listed_starts(world: &'a World, controller: &Controller, seed: u64) -> Result<Vec<Self>, Invalid> {
        let listed = if tests_listed_starts(world) { 0 } else { world.scenes[0].arena.starts.len() as u64 };
        let record = |trial: u64| {
            Self::record(format!("Listed start {}", trial + 1), world, controller, &world.arena_trials(seed), trial)
        };
        (0..listed.min(LISTED_STARTS_SHOWN)).map(record).collect()
    }

    pub fn arena(&self) -> &'a Arena {
        &self.world.scenes[self.trace.scene].arena
    }

    /// The pose after the trial's last step, if the trace goes that far.
    pub fn last_pose(&self) -> Option<[f64; 3]> {
        let Outcome { position: [x, y], steps, .. } = self.trace.outcome;
        let is_traced = self.first_step + self.trace.steps.len() as u32 == steps;
        is_traced.then(|| [x.into(), y.into(), self.trace.outcome.heading_deg()])
    }

    /// Such as "Best score: succeeded in 87 steps".
    pub fn title(&self) -> String {
        let outcome @ Outcome { steps, .. } = &self.trace.outcome;
        let ending = match outcome.success {
            true => "succeeded in",
            false if ends_at_wall(outcome) => "crashed after",
            false => "failed after",
        };
        format!("{}: {ending} {steps} step{}", self.name, if *steps == 1 { "" } else { "s" })
    }
}

/// A robot that a wall only blocks touches it and drives on, which is no crash.
pub fn ends_at_wall(outcome: &Outcome) -> bool {
    outcome.crashed && !outcome.success && outcome.steps < outcome.max_steps
}
