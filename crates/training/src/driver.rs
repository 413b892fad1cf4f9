//! Runs any trainer a generation at a time, within a budget, and tests its champion.

use crate::budget::{Budget, Tally};
use crate::genome::Species;
use crate::judge::Judge;
use crate::plan::ControllerPlan;
use crate::proof_plan::{Lessons, ProofPlan};
use crate::trainers::{Standing, Trainer, TrainerPlan, q_learning};
use glassbot_controllers::{Controller, summarise};
use glassbot_simulation::invalid::require;
use glassbot_simulation::{Invalid, Random, Summary, Task, World};
use serde::{Deserialize, Serialize};
use std::time::Instant;

/// Past this many rows the history keeps every second one, so that memory stays flat.
const LONGEST_HISTORY: usize = 4096;
/// The seed's stream for the trainer's own choices; trials use others.
const TRAINER_STREAM: u64 = 3;

/// Everything that a result depends on, apart from the seed and the version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Experiment {
    pub name: String,
    pub task: Task,
    pub controller: ControllerPlan,
    pub trainer: TrainerPlan,
    pub budget: Budget,
    /// A saved controller to begin from.
    pub start_from: Option<Controller>,
    /// [`Training`] alone refuses to train with this, since it cannot check its champions.
    pub proof: Option<ProofPlan>,
}

/// An experiment, checked and compiled. It serves any number of runs.
#[derive(Debug)]
pub struct Training {
    pub experiment: Experiment,
    pub world: World,
    pub species: Species,
    /// See [`World::for_training`].
    training_world: Option<World>,
}

/// One seed's training so far. It is plain state: saved and read back, it goes on with the same bits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub seed: u64,
    pub tally: Tally,
    pub history: Vec<Generation>,
    pub lessons: Lessons,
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
    pub fn new(experiment: Experiment) -> Result<Self, Invalid> {
        let world = World::new(experiment.task.clone())?;
        let species = Species::new(&experiment.controller, &world.task.robot, experiment.start_from.as_ref())?;
        experiment.trainer.check(&species, &world.task.robot).map_err(|fault| fault.under("trainer"))?;
        experiment.budget.check()?;
        experiment.proof.iter().try_for_each(|plan| plan.check(&world.task))?;
        Ok(Self { training_world: world.for_training(), experiment, world, species })
    }

    fn training_world(&self) -> &World {
        self.training_world.as_ref().unwrap_or(&self.world)
    }

    pub fn start(&self, seed: u64) -> Run {
        let trainer = self.experiment.trainer.start(&self.species);
        Run {
            seed,
            tally: Tally::default(),
            history: Vec::new(),
            lessons: Lessons::default(),
            history_stride: 1,
            random: Random::new(seed, TRAINER_STREAM),
            trainer,
        }
    }

    pub fn is_done(&self, run: &Run) -> bool {
        self.experiment.budget.share_used(&run.tally) >= 1.0
    }

    /// How many runs [`Self::advance`] should be given at once to fill the lanes.
    pub fn runs_side_by_side(&self) -> usize {
        if matches!(self.experiment.trainer, TrainerPlan::QLearning(_)) { 16 } else { 1 }
    }

    /// One more generation of each run that is not done. A run ends the same alone or in company.
    pub fn advance(&self, runs: &mut [Run]) -> Result<(), Invalid> {
        let message = "`Training` alone proves nothing; call `glassbot::train`, or drive the run with a `Coach`";
        require(self.experiment.proof.is_none(), "proof", message)?;
        let world = self.training_world();
        let budget = &self.experiment.budget;
        let mut learners = Vec::new();
        let (mut standings, mut learning) = (Vec::new(), Vec::new());
        for (index, run) in runs.iter_mut().enumerate().filter(|(_, run)| !self.is_done(run)) {
            let mut judge = Judge { world, trials: world.training_trials(run.seed), tally: &mut run.tally };
            match &mut run.trainer {
                Trainer::QLearning(learner) => {
                    learners.push((learner, judge));
                    learning.push(index);
                }
                trainer => {
                    let began = Instant::now();
                    standings.push((
                        index,
                        trainer.generation(&self.species, &mut run.random, &mut judge)?,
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
            self.record(&mut runs[index], standing);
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
        run.trainer.population(&self.species)
    }

    /// Chooses the champion of a run that has had at least one generation, and tests it.
    pub fn finish(&self, run: &Run) -> Result<Trained, Invalid> {
        let (world, mut tally) = (&self.world, run.tally.clone());
        let mut judge =
            Judge { world: self.training_world(), trials: world.training_trials(run.seed), tally: &mut tally };
        let (controller, record) = run.trainer.champion(&self.species, &mut judge)?;
        let test = summarise(world, &controller, &world.test_trials(run.seed), world.task.test.trials)?;
        Ok(Trained { controller, fitness: record.mean(), test, tally, history: run.history.clone() })
    }

    /// A whole run, with no checkpoints. An experiment with a `[proof]` table is refused.
    pub fn train(&self, seed: u64) -> Result<Trained, Invalid> {
        self.train_side_by_side(&[seed]).map(|mut trained| trained.remove(0))
    }

    pub fn train_side_by_side(&self, seeds: &[u64]) -> Result<Vec<Trained>, Invalid> {
        let mut runs: Vec<Run> = seeds.iter().map(|&seed| self.start(seed)).collect();
        while runs.iter().any(|run| !self.is_done(run)) {
            self.advance(&mut runs)?;
        }
        runs.iter().map(|run| self.finish(run)).collect()
    }
}
