//! Trains, checks, feeds the hard starts back, and repeats until the champion is proved.

use glassbot_analysis::check::{Check, Checked, Errors, Verdict};
use glassbot_controllers::{Controller, summarise};
use glassbot_simulation::geometry::Point;
use glassbot_simulation::task::{Arena, StartRule};
use glassbot_simulation::{Invalid, Start, Starts, Trials};
use glassbot_training::{Experiment, ProofPlan, Run, Trained, Training};
use std::collections::HashMap;
use std::time::Instant;

/// Each check adds at most this many hard starts, and a run keeps the newest of them.
const NEW_STARTS: usize = 64;
const KEPT_STARTS: usize = 2048;
/// How many starts of each other kind a drill has.
const ORDINARY_STARTS: u64 = 1024;
/// A drill moves each start by up to this share of the clearance, and turns it by up to this many degrees.
const JITTER: f64 = 0.05;
const HEADING_JITTER: f64 = 1.0;
const SUCCESS_TRIALS: u64 = 1000;

/// Drives the runs of any experiment. Without a `[proof]` table it does just what [`Training`] does.
pub struct Coach<'a> {
    training: &'a Training,
    /// For each seed, the harder experiment that it trains on until its next check.
    drills: HashMap<u64, Training>,
}

fn check_of(plan: &ProofPlan, seed: u64) -> Check {
    let errors = Errors { sensor: plan.sensor_error, wheel: plan.wheel_error };
    Check { seed, seconds: Check::LONGEST, megabytes: plan.megabytes, errors, ..Check::default() }
}

impl<'a> Coach<'a> {
    pub fn new(training: &'a Training) -> Self {
        Self { training, drills: HashMap::new() }
    }

    pub fn is_done(&self, run: &Run) -> bool {
        run.lessons.is_proved || self.training.is_done(run)
    }

    /// One more generation of each run that is not done, and a check where one is due.
    pub fn advance(&mut self, runs: &mut [Run]) -> Result<(), Invalid> {
        let Some(plan) = &self.training.experiment.proof else { return self.training.advance(runs) };
        for run in runs {
            if self.is_done(run) {
                continue;
            }
            self.drill(plan, run)?.advance(std::slice::from_mut(run))?;
            if run.tally.spent.steps - run.lessons.checked_at >= plan.check_every && !self.is_done(run) {
                self.check(plan, run)?;
            }
        }
        Ok(())
    }

    /// A whole run, with no checkpoints. It ends when a champion is proved, or else with the budget.
    pub fn train(&mut self, seed: u64) -> Result<Trained, Invalid> {
        let mut run = self.training.start(seed);
        while !self.is_done(&run) {
            self.advance(std::slice::from_mut(&mut run))?;
        }
        self.finish(&run)
    }

    /// Chooses the champion, and tests it on the task itself.
    pub fn finish(&mut self, run: &Run) -> Result<Trained, Invalid> {
        let Training { experiment, world, .. } = self.training;
        let Some(plan) = &experiment.proof else { return self.training.finish(run) };
        let trained = self.drill(plan, run)?.finish(run)?;
        let test = summarise(world, &trained.controller, &world.test_trials(run.seed), world.task.test.trials)?;
        Ok(Trained { test, ..trained })
    }

    /// All the evidence about a run's champion, if the experiment asks for a proof.
    pub fn verdict(&self, run: &Run, champion: &Controller) -> Result<Option<Checked>, Invalid> {
        let Training { experiment, world, .. } = self.training;
        experiment.proof.map(|plan| check_of(&plan, run.seed).run(world, champion, &|_| true)).transpose()
    }

    fn check(&mut self, plan: &ProofPlan, run: &mut Run) -> Result<(), Invalid> {
        let (world, began) = (&self.training.world, Instant::now());
        let Trained { controller, tally, .. } = self.drill(plan, run)?.finish(run)?;
        let decision = check_of(plan, run.seed.wrapping_add(run.lessons.checks)).decide(world, &controller)?;
        let success_rate =
            summarise(world, &controller, &world.training_trials(run.seed), SUCCESS_TRIALS)?.success_rate;

        let lessons = &mut run.lessons;
        lessons.checks += 1;
        lessons.checked_at = tally.spent.steps;
        lessons.is_proved = decision.verdict == Verdict::Proved && success_rate >= plan.success_rate;
        if decision.verdict != Verdict::Proved {
            let spaced = decision.hard_starts.iter().step_by(decision.hard_starts.len().div_ceil(NEW_STARTS).max(1));
            lessons.hard_starts.extend(spaced.copied().chain(decision.counterexample.map(|crash| crash.start())));
            lessons.hard_starts.drain(..lessons.hard_starts.len().saturating_sub(KEPT_STARTS));
            self.drills.remove(&run.seed);
        }
        run.tally.spent = tally.spent;
        run.tally.seconds += began.elapsed().as_secs_f64();
        Ok(())
    }

    fn drill(&mut self, plan: &ProofPlan, run: &Run) -> Result<&Training, Invalid> {
        if !self.drills.contains_key(&run.seed) {
            self.drills.insert(run.seed, Training::new(harder(self.training, plan, run)?)?);
        }
        Ok(&self.drills[&run.seed])
    }
}

/// The experiment with a fatter and less exact robot, whose trials take turns through three kinds of start:
/// the task's own, any that the proof covers, and twice as often a hard one.
fn harder(Training { experiment, world, .. }: &Training, plan: &ProofPlan, run: &Run) -> Result<Experiment, Invalid> {
    let (mut task, clearance) = (experiment.task.clone(), experiment.task.test.clearance);
    task.robot.radius += plan.margin * clearance;
    check_of(plan, run.seed).errors.add_to(&mut task.robot.spread);
    task.trial.starts = StartRule::Arena;
    // Champions are tested on the task itself.
    task.test.trials = 1;

    let own = world.training_trials(run.seed);
    let anywhere = Trials { starts: Starts::Rule { rule: StartRule::Anywhere, clearance }, ..own };
    let (mut hard, mut starts) = (run.lessons.hard_starts.iter().copied().cycle(), Vec::new());
    for trial in 0..ORDINARY_STARTS {
        let ordinary = [world.start_of(&own, trial)?, world.start_of(&anywhere, ORDINARY_STARTS + trial)?];
        ordinary.into_iter().for_each(|start| starts.extend([start].into_iter().chain(hard.next())));
    }
    task.arenas.clear();
    for (index, scene) in world.scenes.iter().enumerate() {
        let fits = |start: &&Start| {
            start.scene.unwrap_or(0) == index && scene.solids.has_room(Point::new(start.x, start.y), task.robot.radius)
        };
        let starts: Vec<_> = starts.iter().filter(fits).map(|start| [start.x, start.y, start.heading_deg]).collect();
        task.arenas.push(Arena {
            // A listed or hard start may lie where none is drawn, and could not be jittered there.
            no_start: if starts.is_empty() { scene.arena.no_start.clone() } else { Vec::new() },
            starts,
            jitter: JITTER * clearance,
            heading_jitter: HEADING_JITTER,
            ..scene.arena.clone()
        });
    }
    Ok(Experiment { task, proof: None, ..experiment.clone() })
}
