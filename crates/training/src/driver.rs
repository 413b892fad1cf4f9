//! Runs any trainer a generation at a time, within a budget, and tests its champion.

use crate::budget::{Budget, Tally};
use crate::evaluator::Evaluator;
use crate::genome::SearchSpace;
use crate::plan::ControllerPlan;

use crate::trainers::{Standing, Trainer, TrainerPlan, q_learning};
use glassbot_controllers::{Controller, summarise};

use glassbot_simulation::{Random, Summary, Task, ValidationError, World};
use serde::{Deserialize, Serialize};
use std::time::Instant;

/// Past this many rows the history keeps every second one, so that memory stays flat.
const LONGEST_HISTORY: usize = 4096;
/// The seed's stream for the trainer's own choices; trials use others.
const TRAINER_STREAM: u64 = 3;

/// What to train, on which task, how, and for how long.
#[derive(Clone, Debug, PartialEq)]
pub struct TrainingPlan {
    pub task: Task,
    pub controller: ControllerPlan,
    pub trainer: TrainerPlan,
    pub budget: Budget,
    /// A saved controller to begin from.
    pub start_from: Option<Controller>,
}

/// A plan, checked and compiled. It serves any number of runs.
#[derive(Debug)]
pub struct Training {
    pub plan: TrainingPlan,
    pub world: World,
    pub search_space: SearchSpace,
    /// See [`World::for_training`].
    training_world: Option<World>,
}

/// One seed's training so far. It is plain state: saved and read back, it goes on with the same bits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub seed: u64,
    pub tally: Tally,
    pub history: Vec<Generation>,

    history_stride: u64,
    random: Random,
    trainer: Trainer,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Generation {
    pub generation: u64,
    pub evaluations: u64,
    pub steps: u64,
    /// The leader's score, and the mean of all candidates, on this generation's trials.
    pub best: f64,
    pub mean: f64,
    /// The share of those trials in which the leader succeeded.
    pub success_rate: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trained {
    pub controller: Controller,
    /// Its score as training saw it, which flatters it: `test` is the one to quote.
    pub fitness: f64,
    pub test: Summary,
    pub tally: Tally,
    pub history: Vec<Generation>,
}

impl Training {
    pub fn new(plan: TrainingPlan) -> Result<Self, ValidationError> {
        let world = World::new(plan.task.clone())?;
        let search_space = SearchSpace::new(&plan.controller, &world.task.robot, plan.start_from.as_ref())?;
        plan.trainer.check(&search_space, &world.task.robot).map_err(|fault| fault.under("trainer"))?;
        plan.budget.check()?;

        Ok(Self { training_world: world.for_training(), plan, world, search_space })
    }

    fn training_world(&self) -> &World {
        self.training_world.as_ref().unwrap_or(&self.world)
    }

    pub fn start(&self, seed: u64) -> Run {
        let trainer = self.plan.trainer.start(&self.search_space);
        Run {
            seed,
            tally: Tally::default(),
            history: Vec::new(),

            history_stride: 1,
            random: Random::new(seed, TRAINER_STREAM),
            trainer,
        }
    }

    pub fn is_done(&self, run: &Run) -> bool {
        self.plan.budget.share_used(&run.tally) >= 1.0
    }

    /// How many runs [`Self::advance`] should be given at once to fill the lanes.
    pub fn runs_side_by_side(&self) -> usize {
        if matches!(self.plan.trainer, TrainerPlan::QLearning(_)) { 16 } else { 1 }
    }

    /// One more generation of each run that is not done. A run ends the same alone or in company.
    pub fn advance<'a>(&self, runs: impl IntoIterator<Item = &'a mut Run>) -> Result<(), ValidationError> {
        let mut runs: Vec<&mut Run> = runs.into_iter().collect();
        let world = self.training_world();
        let budget = &self.plan.budget;
        let mut learners = Vec::new();
        let (mut standings, mut learning) = (Vec::new(), Vec::new());
        for (index, run) in runs.iter_mut().enumerate().filter(|(_, run)| !self.is_done(run)) {
            let mut evaluator = Evaluator { world, trials: world.training_trials(run.seed), tally: &mut run.tally };
            match &mut run.trainer {
                Trainer::QLearning(learner) => {
                    learners.push((learner, evaluator));
                    learning.push(index);
                }
                trainer => {
                    let began = Instant::now();
                    standings.push((
                        index,
                        trainer.generation(&self.search_space, &mut run.random, &mut evaluator)?,
                        began.elapsed(),
                    ));
                }
            }
        }
        let began = Instant::now();
        let learnt = q_learning::learn_side_by_side(world, budget, learners)?;
        standings.extend(learning.into_iter().zip(learnt).map(|(index, standing)| (index, standing, began.elapsed())));
        for (index, standing, time) in standings {
            runs[index].tally.seconds += time.as_secs_f64();
            self.record(runs[index], standing);
        }
        Ok(())
    }

    fn record(&self, run: &mut Run, Standing { leader, mean }: Standing) {
        run.tally.generations += 1;
        let (generation, spent) = (run.tally.generations, run.tally.spent);
        if run.history.len() >= LONGEST_HISTORY {
            run.history_stride *= 2;
            run.history.retain(|row| row.generation.is_multiple_of(run.history_stride));
        }
        if generation.is_multiple_of(run.history_stride) || self.is_done(run) {
            let success_rate = leader.successes as f64 / leader.trials as f64;
            run.history.push(Generation {
                generation,
                evaluations: spent.evaluations,
                steps: spent.steps,
                best: leader.mean(),
                mean,
                success_rate,
            });
        }
    }

    /// A run's last generation, best first, if its trainer keeps one ranked population.
    pub fn population(&self, run: &Run) -> Vec<Controller> {
        run.trainer.population(&self.search_space)
    }

    /// Chooses the champion of a run that has had at least one generation, and tests it.
    pub fn finish(&self, run: &Run) -> Result<Trained, ValidationError> {
        let (world, mut tally) = (&self.world, run.tally.clone());
        let mut evaluator =
            Evaluator { world: self.training_world(), trials: world.training_trials(run.seed), tally: &mut tally };
        let (controller, record) = run.trainer.champion(&self.search_space, &mut evaluator)?;
        let test = summarise(world, &controller, &world.test_trials(run.seed), world.task.test.trials)?;
        Ok(Trained { controller, fitness: record.mean(), test, tally, history: run.history.clone() })
    }

    /// A whole run, with no checkpoints.
    pub fn train(&self, seed: u64) -> Result<Trained, ValidationError> {
        self.train_side_by_side(&[seed]).map(|mut trained| trained.remove(0))
    }

    pub fn train_side_by_side(&self, seeds: &[u64]) -> Result<Vec<Trained>, ValidationError> {
        let mut runs: Vec<Run> = seeds.iter().map(|&seed| self.start(seed)).collect();
        while runs.iter().any(|run| !self.is_done(run)) {
            self.advance(&mut runs)?;
        }
        runs.iter().map(|run| self.finish(run)).collect()
    }
}
