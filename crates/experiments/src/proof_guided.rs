//! Counterexample-guided training: train, check the champion, add the starts that it failed from, and repeat
//! until it is proved, by itself or with a guard.

use crate::ProofPlan;
use crate::guard::GuardSearch;
use glassbot_controllers::{Controller, summarise};
use glassbot_simulation::geometry::Point;
use glassbot_simulation::task::{Arena, StartRule};
use glassbot_simulation::{Start, Starts, Trials, ValidationError};
use glassbot_training::{Run, Trained, Training, TrainingPlan};
use glassbot_verification::{Verdict, inflate};
use serde::{Deserialize, Serialize};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

/// Each check adds at most this many hard starts, and a run keeps the newest of them.
const NEW_STARTS: usize = 64;
const KEPT_STARTS: usize = 2048;
/// How many starts of each other kind the augmented task has.
const ORDINARY_STARTS: u64 = 1024;
/// It moves each start by up to this share of the clearance, and turns it by up to this many degrees.
const JITTER: f64 = 0.05;
const HEADING_JITTER: f64 = 1.0;
/// A champion's success rate is measured on this many trials.
const SUCCESS_TRIALS: u64 = 1000;
/// The most by which a guard may lower a champion's success rate, unless the plan names a rate that is enough.
const GUARD_COST: f64 = 0.02;

/// What the checks of a run have found so far.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ProofState {
    checks: u64,
    /// The run's steps at the last check.
    checked_at: u64,
    /// Where champions crashed, came close to it, or could not be cleared. Oldest first.
    hard_starts: Vec<Start>,
    pub is_proved: bool,
    /// The proved champion with its mean score, if it needed a guard.
    #[serde(default)]
    pub guarded: Option<(Controller, f64)>,
    /// The augmented task for those starts, once it has been compiled.
    #[serde(skip)]
    augmented: OnceLock<Arc<Training>>,
}

impl ProofState {
    /// One more generation on the augmented task, and a check if one is due.
    pub fn advance(&mut self, training: &Training, plan: &ProofPlan, run: &mut Run) -> Result<(), ValidationError> {
        self.augmented_training(training, plan, run.seed)?.advance([&mut *run])?;
        if run.tally.spent.steps - self.checked_at >= plan.check_every || training.is_done(run) {
            self.check(training, plan, run)?;
        }
        Ok(())
    }

    /// What the run trains on until its next check.
    pub fn augmented_training(
        &self,
        training: &Training,
        plan: &ProofPlan,
        seed: u64,
    ) -> Result<&Training, ValidationError> {
        if let Some(compiled) = self.augmented.get() {
            return Ok(compiled);
        }
        let compiled = Training::new(self.augmented_plan(training, plan, seed)?)?;
        Ok(self.augmented.get_or_init(|| Arc::new(compiled)))
    }

    fn check(&mut self, training: &Training, plan: &ProofPlan, run: &mut Run) -> Result<(), ValidationError> {
        let began = Instant::now();
        let world = &training.world;
        let Trained { controller, mut tally, .. } = self.augmented_training(training, plan, run.seed)?.finish(run)?;
        let check = &plan.options(run.seed.wrapping_add(self.checks));
        let decision = check.decide(world, &controller)?;
        let trials = world.training_trials(run.seed);
        let summary = summarise(world, &controller, &trials, SUCCESS_TRIALS)?;
        if let Controller::Machine(champion) = &controller
            && plan.guard
            && decision.verdict != Verdict::Proved
        {
            let nearly_as_often = summary.success_rate - GUARD_COST;
            let success_rate = match plan.success_rate {
                0.0 => nearly_as_often,
                enough if training.is_done(run) => enough.min(nearly_as_often),
                enough => enough,
            };
            let mut search = GuardSearch { world, check, trials, success_rate, steps: 0 };
            self.guarded = search.run(champion)?.map(|(guarded, summary)| (guarded, summary.score));
            tally.spent.steps += search.steps;
        }

        self.checks += 1;
        self.checked_at = tally.spent.steps;
        self.is_proved =
            self.guarded.is_some() || decision.verdict == Verdict::Proved && summary.success_rate >= plan.success_rate;
        if decision.verdict != Verdict::Proved && !self.is_proved {
            let stride = decision.hard_starts.len().div_ceil(NEW_STARTS).max(1);
            self.hard_starts.extend(decision.hard_starts.iter().step_by(stride));
            if let Some(crash) = decision.counterexample {
                self.hard_starts.push(crash.start());
            }
            self.hard_starts.drain(..self.hard_starts.len().saturating_sub(KEPT_STARTS));
            self.augmented.take();
        }
        run.tally.spent = tally.spent;
        run.tally.seconds += began.elapsed().as_secs_f64();
        Ok(())
    }

    /// The task with a larger and less exact robot. Its trials take turns through three kinds of start:
    /// the task's own, any that the proof covers, and twice as often a hard one.
    fn augmented_plan(
        &self,
        training: &Training,
        plan: &ProofPlan,
        seed: u64,
    ) -> Result<TrainingPlan, ValidationError> {
        let world = &training.world;
        let mut task = world.task.clone();
        let clearance = task.test.clearance;
        inflate(&mut task.robot, plan.margin * clearance);
        plan.options(seed).errors.add_to(&mut task.robot.spread);
        task.trial.starts = StartRule::Arena;
        // Champions are tested on the task itself.
        task.test.trials = 1;

        let own = world.training_trials(seed);
        let anywhere = Trials { starts: Starts::Rule { rule: StartRule::Anywhere, clearance }, ..own };
        let mut hard = self.hard_starts.iter().copied().cycle();
        let mut starts = Vec::new();
        for trial in 0..ORDINARY_STARTS {
            for ordinary in [world.start_of(&own, trial)?, world.start_of(&anywhere, ORDINARY_STARTS + trial)?] {
                starts.push(ordinary);
                starts.extend(hard.next());
            }
        }
        task.arenas.clear();
        task.training_arenas.clear();
        for (index, layout) in world.layouts.iter().enumerate() {
            let fits = |start: &&Start| {
                start.layout.unwrap_or(0) == index && layout.has_room(Point::new(start.x, start.y), task.robot.radius)
            };
            let starts: Vec<_> =
                starts.iter().filter(fits).map(|start| [start.x, start.y, start.heading_deg]).collect();
            task.arenas.push(Arena {
                // A listed or hard start may lie where none is drawn, and could not be jittered there.
                no_start: if starts.is_empty() { layout.arena.no_start.clone() } else { Vec::new() },
                starts,
                jitter: JITTER * clearance,
                heading_jitter: HEADING_JITTER,
                ..layout.arena.clone()
            });
        }
        Ok(TrainingPlan { task, ..training.plan.clone() })
    }
}
