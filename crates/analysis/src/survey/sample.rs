//! A sample of trials with their starts, and the choice of a few to record step by step.

use super::cause::{Cause, CauseFinder};
use super::recording::Ending;
use glassbot_controllers::Controller;
use glassbot_simulation::task::{Arena, StartRule};
use glassbot_simulation::{Outcome, Rollout, Start, Starts, Summary, Trials, ValidationError, World, summarise};
use std::collections::BTreeMap;

/// A sample stops at about this many steps, so that a report takes seconds whatever the test's size.
const MOST_STEPS: u64 = 100_000_000;
const FEWEST_TRIALS: u64 = 16;
/// More marks than this would hide one another on a map.
const MAPPED_TRIALS: u64 = 1500;
/// Failures are looked for past those trials until there are this many.
const ENOUGH_FAILURES: usize = 100;

/// Why a trial of the test is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Notable {
    Median,
    Best,
    Worst,
    Crash,
    Failure,
    /// It is the median trial of one layout, in which so many trials succeeded.
    OfLayout {
        successes: usize,
        trials: usize,
    },
}

impl Notable {
    pub fn name(self) -> String {
        match self {
            Self::Median => "Median test trial".into(),
            Self::Best => "Best test trial".into(),
            Self::Worst => "Worst test trial".into(),
            Self::Crash => "Typical crash".into(),
            Self::Failure => "Typical failure".into(),
            Self::OfLayout { successes, trials } => {
                format!("Median trial of a layout where {successes} of {trials} succeed")
            }
        }
    }
}

/// A trial of a sample: its number, its layout and how it went.
#[derive(Clone, Copy)]
pub struct RankedTrial {
    pub trial: u64,
    pub layout: usize,
    pub outcome: Outcome,
}

/// The outcomes of a series of trials.
pub struct TrialSample {
    /// The series.
    pub trials: Trials,
    /// Of all the trials that ran.
    pub summary: Summary,
    /// How many of them went wrong in each known way.
    pub causes: BTreeMap<Cause, u64>,
    /// The first trials, as many as a map can show.
    pub first: Vec<(Start, Outcome)>,
    /// What those would miss, with each trial's number: rare failures, and each new best or worst score.
    pub later: Vec<(u64, Start, Outcome)>,
}

impl TrialSample {
    /// Runs `count` trials, or as many as fit in [`MOST_STEPS`].
    pub(super) fn run(
        world: &World,
        controller: &Controller,
        trials: Trials,
        count: u64,
    ) -> Result<Self, ValidationError> {
        let longest = u64::from(world.longest_trial());
        let count = count.min((MOST_STEPS / longest).max(FEWEST_TRIALS));
        let mut first = Vec::new();
        let mut later = Vec::new();
        let mut numbers = 0..;
        let mut failures = 0;
        let mut lowest = f32::MAX;
        let mut highest = f32::MIN;
        let mut causes = BTreeMap::new();
        let finder = CauseFinder::new(world);
        let watched = finder.as_ref().map_or(world, |finder| &finder.world);
        let rollout = Rollout { world: watched, batch: &*controller.batch(), trials: &trials };
        let mut summary = summarise(rollout, count, |outcomes| {
            for cause in (0..outcomes.trials.len()).filter_map(|trial| finder.as_ref()?.cause(outcomes, trial)) {
                *causes.entry(cause).or_insert(0) += 1;
            }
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
            Ok::<(), ValidationError>(())
        })?;
        let score = &world.task.score;
        summary.parts.retain(|name, _| score.parts.contains_key(name) || score.each_step.contains_key(name));
        Ok(Self { trials, summary, causes, first, later })
    }

    fn kept(&self) -> impl Iterator<Item = (u64, Start, Outcome)> {
        let first = (0..).zip(&self.first).map(|(trial, &(start, outcome))| (trial, start, outcome));
        first.chain(self.later.iter().copied())
    }

    /// A few listed starts make no map, so this then starts the robot anywhere instead.
    /// It gives nothing if the test makes a map already, or if the arena has no room for such starts.
    pub(super) fn from_anywhere(world: &World, controller: &Controller, seed: u64) -> Option<Self> {
        let starts = Starts::Rule { rule: StartRule::Anywhere, clearance: world.task.test.clearance };
        if !tests_listed_starts(world) || only_the_light_moves(world) {
            return None;
        }
        Self::run(world, controller, Trials::fresh(seed, starts), MAPPED_TRIALS).ok()
    }

    /// The trials that say most about the controller, and one from each of `layouts`.
    /// If `stay_in_layouts`, none comes from another layout.
    pub(super) fn notable(
        &self,
        world: &World,
        layouts: &[usize],
        stay_in_layouts: bool,
    ) -> Vec<(Notable, RankedTrial)> {
        let all = self.kept().map(|(trial, start, outcome)| RankedTrial {
            trial,
            layout: start.layout.unwrap_or(0),
            outcome,
        });
        let mut ranked: Vec<RankedTrial> =
            all.filter(|one| !stay_in_layouts || layouts.contains(&one.layout)).collect();
        ranked.sort_by(|a, b| a.outcome.score.total_cmp(&b.outcome.score));
        let middle_of = |is_wanted: &dyn Fn(&RankedTrial) -> bool| {
            let wanted: Vec<&RankedTrial> = ranked.iter().filter(|one| is_wanted(one)).collect();
            wanted.get(wanted.len() / 2).copied()
        };
        let choices = [
            (Notable::Median, middle_of(&|one| one.trial < MAPPED_TRIALS)),
            (Notable::Best, ranked.last()),
            (Notable::Worst, ranked.first()),
            (Notable::Crash, middle_of(&|one| Ending::of(world, &one.outcome) == Ending::Crashed)),
            (Notable::Failure, middle_of(&|one| Ending::of(world, &one.outcome) == Ending::Failed)),
        ];
        let mut notable: Vec<(Notable, RankedTrial)> = Vec::new();
        for (why, choice) in choices {
            if let Some(&choice) = choice.filter(|one| notable.iter().all(|(_, other)| other.trial != one.trial)) {
                notable.push((why, choice));
            }
        }
        for &layout in layouts {
            // The best or worst trial of a layout may not show what the controller usually does there.
            let is_seen = notable.iter().any(|(why, other)| other.layout == layout && *why == Notable::Median);
            let choice = middle_of(&|one| one.layout == layout && one.trial < MAPPED_TRIALS).filter(|_| !is_seen);
            if let Some(&choice) = choice.filter(|one| notable.iter().all(|(_, other)| other.trial != one.trial)) {
                let here = || ranked.iter().filter(|one| one.layout == layout && one.trial < MAPPED_TRIALS);
                let successes = here().filter(|one| one.outcome.success).count();
                notable.push((Notable::OfLayout { successes, trials: here().count() }, choice));
            }
        }
        notable
    }

    /// For each layout, how many of the kept trials failed there, or None if none ran there.
    pub(super) fn failures_by_layout(&self, world: &World) -> Vec<Option<u32>> {
        let mut failures = vec![None; world.layouts.len()];
        for (_, start, outcome) in self.kept() {
            *failures[start.layout.unwrap_or(0)].get_or_insert(0) += u32::from(!outcome.success);
        }
        failures
    }
}

fn has_listed_starts(world: &World) -> bool {
    world.layouts.iter().all(|layout| !layout.arena.starts.is_empty())
}

/// Whether the test starts only where the arenas list.
pub fn tests_listed_starts(world: &World) -> bool {
    world.task.test.starts == StartRule::Arena && has_listed_starts(world)
}

/// Whether the test's trials differ by where the light is, and not by where the robot starts.
pub fn only_the_light_moves(world: &World) -> bool {
    let light_moves = |arena: &Arena| arena.lights.first().is_some_and(|light| !light.is_fixed());
    tests_listed_starts(world) && world.layouts.iter().all(|layout| light_moves(&layout.arena))
}
