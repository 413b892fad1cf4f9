//! How far each imperfection can go before a controller fails: a one-at-a-time sensitivity analysis.
//!
//! One imperfection is made worse while the others stay as the task has them. Every setting runs the same trials,
//! and a bisection over round numbers finds the last one that does no harm.

mod ladder;
mod text;

use glassbot_controllers::{Controller, summarise};
use glassbot_simulation::task::{Imperfection, Interval};
use glassbot_simulation::{Cancelled, Progress, Stage, Status, Stopped, Summary, ValidationError, World};
use ladder::Ladder;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

/// Each setting runs this many trials, and fewer if they would take more steps than this.
const MOST_TRIALS: u64 = 400;
const MOST_STEPS: u64 = 600_000;
const FEWEST_TRIALS: u64 = 16;
const MOST_ARENAS: usize = 50;
const LONGEST_TRIAL: u32 = 20_000;
/// A setting does harm if it lowers the success rate or raises the crash rate by more than this, beyond sampling error.
const SUCCESS_LOST: f64 = 0.02;
const CRASHES_GAINED: f64 = 0.005;

/// A controller's limit for each imperfection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tolerances {
    /// How many trials each setting ran.
    pub trials: u64,
    /// The step limit of those trials.
    pub steps: u32,
    /// How those trials go with the robot as the task has it. Harm is measured from these rates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Rates>,
    /// One for each imperfection that the robot can have, unless time ran out.
    pub limits: Vec<Tolerance>,
    /// Those for which time ran out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unmeasured: Vec<Imperfection>,
    /// The one with the least `margin`, of those that did harm. It is not known while any is `unmeasured`, and
    /// there is none if the controller fails already.
    pub nearest: Option<Imperfection>,
}

/// The shares of some trials that succeed and that crash.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rates {
    /// The share that succeed.
    pub success_rate: f64,
    /// The share that touch a wall or fall.
    pub crash_rate: f64,
}

impl Rates {
    /// With no success to lose and no safety to keep, a limit means nothing.
    fn fails_already(self) -> bool {
        self.success_rate == 0.0 && self.crash_rate > 0.0
    }
}

/// A controller's limit for one imperfection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tolerance {
    /// Which one.
    pub imperfection: Imperfection,
    /// What the task's robot has, if it has any.
    pub stated: Option<Interval>,
    /// The worst setting that did no harm, if any that was tried did none.
    pub holds_at: Option<Interval>,
    /// The next setting, unless no setting that was tried did harm.
    pub fails_at: Option<Interval>,
    /// What went wrong at `fails_at`.
    pub harm: Option<Harm>,
    /// How many times as far from ideal `holds_at` is as the robot. Where the robot states nothing, a modestly
    /// imperfect one stands in.
    pub margin: f64,
}

/// What goes wrong past a limit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Harm {
    /// More trials touch a wall.
    Crashes,
    /// Fewer trials succeed.
    SuccessDrops,
}

impl Tolerances {
    /// Measures them on the test's trials for `seed`.
    pub fn measure(world: &World, controller: &Controller, seed: u64) -> Result<Self, ValidationError> {
        Self::measure_while(world, controller, seed, || true)
    }

    /// The same for as many imperfections as there is time for, in work that `began` with a limit of `seconds`.
    pub fn measure_within(
        world: &World,
        controller: &Controller,
        seed: u64,
        began: Instant,
        seconds: f64,
        progress: &dyn Progress,
    ) -> Result<Self, Stopped> {
        let is_cancelled = AtomicBool::new(false);
        let has_time = || {
            let spent = began.elapsed().as_secs_f64();
            if progress.update(Status { share: (spent / seconds).min(1.0), stage: Stage::Checking }).is_err() {
                is_cancelled.store(true, Ordering::Relaxed);
            }
            spent < seconds && !is_cancelled.load(Ordering::Relaxed)
        };
        let tolerances = Self::measure_while(world, controller, seed, has_time)?;
        if is_cancelled.into_inner() { Err(Cancelled.into()) } else { Ok(tolerances) }
    }

    /// Once `has_time` is false, it must stay so.
    fn measure_while(
        world: &World,
        controller: &Controller,
        seed: u64,
        has_time: impl Fn() -> bool + Sync,
    ) -> Result<Self, ValidationError> {
        let world = &shortened(world)?;
        let robot = &world.task.robot;
        let steps = world.longest_trial();
        let trials = (MOST_STEPS / u64::from(steps)).clamp(FEWEST_TRIALS, MOST_TRIALS);
        let test = |world: &World| summarise(world, controller, &world.test_trials(seed), trials);
        let mut unmeasured: Vec<Imperfection> =
            Imperfection::ALL.into_iter().filter(|&imperfection| Ladder::new(robot, imperfection).is_some()).collect();
        if !has_time() {
            return Ok(Self { trials, steps, baseline: None, limits: Vec::new(), unmeasured, nearest: None });
        }
        let as_stated = test(world)?;
        let baseline = Rates { success_rate: as_stated.success_rate, crash_rate: as_stated.crash_rate };

        let limit_of = |imperfection: Imperfection| {
            let ladder = Ladder::new(robot, imperfection)?;
            let harm_at = |setting: &Interval| {
                let mut imperfections = robot.imperfections.clone();
                imperfections.0.insert(imperfection, *setting);
                // A setting at which the task has no finite score counts as a failure.
                let summary = world.with_imperfections(imperfections).and_then(|world| test(&world));
                summary.map_or(Some(Harm::SuccessDrops), |summary| harm_between(&as_stated, &summary))
            };
            let mut harm = None;
            let harmless = ladder.settings.partition_point(|setting| {
                let found = if has_time() { harm_at(setting) } else { None };
                harm = found.or(harm);
                found.is_none()
            });
            let holds_at = harmless.checked_sub(1).map(|rung| ladder.settings[rung]);
            has_time().then(|| Tolerance {
                imperfection,
                stated: robot.imperfections.0.get(&imperfection).copied(),
                holds_at,
                fails_at: ladder.settings.get(harmless).copied(),
                harm,
                margin: holds_at.map_or(0.0, |setting| ladder.margin(setting)),
            })
        };
        let limits: Vec<Tolerance> = Imperfection::ALL.into_par_iter().filter_map(limit_of).collect();
        let nearest = limits.iter().filter(|limit| limit.harm.is_some()).min_by(|a, b| a.margin.total_cmp(&b.margin));
        unmeasured.retain(|&imperfection| limits.iter().all(|limit| limit.imperfection != imperfection));
        let nearest =
            nearest.filter(|_| unmeasured.is_empty() && !baseline.fails_already()).map(|limit| limit.imperfection);
        Ok(Self { trials, steps, baseline: Some(baseline), limits, unmeasured, nearest })
    }
}

/// The world with few enough arenas and steps to be tested some sixty times.
fn shortened(world: &World) -> Result<World, ValidationError> {
    let mut task = world.task.clone();
    task.training_arenas.clear();
    task.arenas.truncate(MOST_ARENAS);
    for arena in &mut task.arenas {
        arena.steps = arena.steps.min(LONGEST_TRIAL);
    }
    World::new(task)
}

fn harm_between(before: &Summary, after: &Summary) -> Option<Harm> {
    let trials = after.trials as f64;
    // Two standard errors of the difference between two samples with this rate.
    let sampling_error = |rate: f64| 2.0 * (2.0 * rate * (1.0 - rate) / trials).sqrt();
    let [crashes_before, crashes_after] = [before, after].map(|summary| summary.crashes as f64 / summary.trials as f64);
    if crashes_after - crashes_before > CRASHES_GAINED + sampling_error(crashes_before) {
        Some(Harm::Crashes)
    } else if before.success_rate - after.success_rate > SUCCESS_LOST + sampling_error(before.success_rate) {
        Some(Harm::SuccessDrops)
    } else {
        None
    }
}
