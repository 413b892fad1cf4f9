//! Runs any trainer a generation at a time, within a budget, and tests its champion.

use crate::budget::{Budget, Tally};
use crate::evaluator::Evaluator;
use crate::plan::ControllerPlan;
use crate::search_space::{SearchSpace, SpaceKind};
use crate::trainers::map_elites::EliteMap;
use crate::trainers::{GenerationScores, RunContext, Trainer, TrainerPlan};
use glassbot_controllers::{Controller, summarise};
use glassbot_simulation::{Random, Summary, Task, ValidationError, World};
use serde::{Deserialize, Serialize};
use std::time::Instant;

/// Past this many rows the history drops every second one, so that its memory is bounded.
const LONGEST_HISTORY: usize = 4096;
/// The seed's stream for the trainer's own choices; trials use others.
const TRAINER_STREAM: u64 = 3;

/// What to train, on which task, how, and for how long.
#[derive(Clone, Debug, PartialEq)]
pub struct TrainingPlan {
    /// The arenas, robot and score.
    pub task: Task,
    /// The kind and size of controller.
    pub controller: ControllerPlan,
    /// The algorithm and its settings.
    pub trainer: TrainerPlan,
    /// When to stop.
    pub budget: Budget,
    /// A saved controller to begin from.
    pub start_from: Option<Controller>,
}

/// A plan, checked and compiled. It serves any number of runs.
#[derive(Debug)]
pub struct Training {
    /// The plan that this was compiled from.
    pub plan: TrainingPlan,
    /// The compiled task, as the final test runs it.
    pub world: World,
    /// The controllers that the plan allows for the task's robot.
    pub search_space: SearchSpace,
    /// See [`World::for_training`].
    training_world: Option<World>,
}

/// One seed's training so far. It is plain state: saved and read back, it goes on with the same bits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    /// Sets the trials and the trainer's random choices.
    pub seed: u64,
    /// What the run has used.
    pub tally: Tally,
    /// The learning curve. A long run keeps only evenly spaced generations.
    pub history: Vec<Generation>,
    history_stride: u64,
    random: Random,
    trainer: Trainer,
}

/// One row of a run's history.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Generation {
    /// Counted from 1.
    pub generation: u64,
    /// Evaluations so far.
    pub evaluations: u64,
    /// Robot-steps so far.
    pub steps: u64,
    /// The best candidate's mean score on this generation's trials.
    pub best: f64,
    /// The mean score of all candidates.
    pub mean: f64,
    /// The share of those trials in which the best candidate succeeded.
    pub success_rate: f64,
}

/// The result of a finished run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trained {
    /// The champion.
    pub controller: Controller,
    /// Its score in training, which selection biases upward. `test` is the one to quote.
    pub fitness: f64,
    /// Its results on the task's test.
    pub test: Summary,
    /// What the run used, the choice of its champion included.
    pub tally: Tally,
    /// The learning curve.
    pub history: Vec<Generation>,
    /// The scores in its archive, if the trainer is MAP-Elites.
    pub archive: Option<EliteMap>,
    /// The controller of each of that archive's elites, in the same order.
    pub elites: Vec<Controller>,
}

impl Training {
    /// Checks and compiles a plan.
    pub fn new(plan: TrainingPlan) -> Result<Self, ValidationError> {
        let world = World::new(plan.task.clone())?;
        let mut search_space = SearchSpace::new(&plan.controller, &world.task.robot, plan.start_from.as_ref())?;
        plan.trainer.check(&search_space, &world.task.robot).map_err(|fault| fault.under("trainer"))?;
        plan.budget.check()?;

        let mut training_world = world.for_training()?;
        if let TrainerPlan::MapElites(settings) = &plan.trainer {
            // A descriptor may name a part that the score itself does not need.
            let task = training_world.as_ref().unwrap_or(&world).task.clone();
            training_world = Some(settings.describing_world(Task { score: world.task.score.clone(), ..task })?);
        }
        if let SpaceKind::Machine(machines) = &mut search_space.kind {
            machines.trial_steps = training_world.as_ref().unwrap_or(&world).longest_trial();
        }
        Ok(Self { training_world, plan, world, search_space })
    }

    fn training_world(&self) -> &World {
        self.training_world.as_ref().unwrap_or(&self.world)
    }

    /// A run that has had no generation yet.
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

    /// Whether the run has used up its budget.
    pub fn is_done(&self, run: &Run) -> bool {
        self.plan.budget.share_used(&run.tally) >= 1.0
    }

    /// How many runs [`Self::advance`] should be given at once to fill the lanes.
    pub fn runs_side_by_side(&self) -> usize {
        self.plan.trainer.runs_side_by_side()
    }

    /// One more generation of each run that is not done. A run's result does not depend on the other runs.
    pub fn advance<'a>(&self, runs: impl IntoIterator<Item = &'a mut Run>) -> Result<(), ValidationError> {
        let world = self.training_world();
        let mut unfinished: Vec<&mut Run> = runs.into_iter().filter(|run| !self.is_done(run)).collect();
        for group in unfinished.chunks_mut(self.runs_side_by_side()) {
            let began = Instant::now();
            let mut trainers = Vec::new();
            for Run { seed, tally, random, trainer, .. } in group.iter_mut().map(|run| &mut **run) {
                let evaluator = Evaluator { world, trials: world.training_trials(*seed), tally };
                trainers.push((trainer, RunContext { random, evaluator }));
            }
            let scores = Trainer::advance(trainers, &self.search_space, &self.plan.budget)
                .map_err(|fault| self.blame_descriptor(fault))?;
            let seconds = began.elapsed().as_secs_f64();
            for (run, scores) in group.iter_mut().zip(scores) {
                run.tally.seconds += seconds;
                self.record(run, scores);
            }
        }
        Ok(())
    }

    /// Moves a fault in a part of the score that stands for a MAP-Elites descriptor to that descriptor's key.
    fn blame_descriptor(&self, fault: ValidationError) -> ValidationError {
        let parts = self.training_world().task.score.parts.keys();
        let mut descriptors = parts.filter(|name| !self.world.task.score.parts.contains_key(*name));
        match descriptors.position(|name| fault.key == format!("score.parts.{name}")) {
            Some(index) => ValidationError::new(format_args!("trainer.descriptors.{index}.formula"), fault.message),
            None => fault,
        }
    }

    fn record(&self, run: &mut Run, GenerationScores { leader, mean }: GenerationScores) {
        run.tally.generations += 1;
        let generation = run.tally.generations;
        let spent = run.tally.spent;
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

    /// The best controller so far of a run that has had at least one generation. The run is not charged for it.
    pub fn leader(&self, run: &Run) -> Result<Controller, ValidationError> {
        let trials = self.world.training_trials(run.seed);
        let mut evaluator = Evaluator { world: self.training_world(), trials, tally: &mut run.tally.clone() };
        Ok(run.trainer.champion(&self.search_space, &mut evaluator)?.0)
    }

    /// Chooses the champion of a run that has had at least one generation, and tests it.
    pub fn finish(&self, run: &Run) -> Result<Trained, ValidationError> {
        let world = &self.world;
        let began = Instant::now();
        let mut tally = run.tally.clone();
        let mut evaluator =
            Evaluator { world: self.training_world(), trials: world.training_trials(run.seed), tally: &mut tally };
        let (controller, record) = run.trainer.champion(&self.search_space, &mut evaluator)?;
        tally.seconds += began.elapsed().as_secs_f64();
        let test = summarise(world, &controller, &world.test_trials(run.seed), world.task.test.trials)?;
        let (archive, elites) = match &run.trainer {
            Trainer::MapElites(state) => {
                (Some(state.elite_map(&self.training_world().task)), state.elites(&self.search_space))
            }
            _ => (None, Vec::new()),
        };
        Ok(Trained { controller, fitness: record.mean(), test, tally, history: run.history.clone(), archive, elites })
    }

    /// A whole run, with no checkpoints.
    pub fn train(&self, seed: u64) -> Result<Trained, ValidationError> {
        self.train_side_by_side(&[seed]).map(|mut trained| trained.remove(0))
    }

    /// A whole run for each seed, with the results of [`Self::train`]. Q-learning is faster this way.
    pub fn train_side_by_side(&self, seeds: &[u64]) -> Result<Vec<Trained>, ValidationError> {
        let mut runs: Vec<Run> = seeds.iter().map(|&seed| self.start(seed)).collect();
        while runs.iter().any(|run| !self.is_done(run)) {
            self.advance(&mut runs)?;
        }
        runs.iter().map(|run| self.finish(run)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examples::world;

    /// A training for each trainer, with a kind of controller that it accepts.
    fn trainings(budget: Budget) -> Vec<Training> {
        let net = || ControllerPlan::Rbf(Default::default());
        let pairs = [
            (TrainerPlan::default(), ControllerPlan::default()),
            (TrainerPlan::CmaEs(Default::default()), net()),
            (TrainerPlan::Hybrid(Default::default()), net()),
            (TrainerPlan::MapElites(Default::default()), ControllerPlan::default()),
            (TrainerPlan::RankingGa(Default::default()), ControllerPlan::Mealy(Default::default())),
            (TrainerPlan::TournamentGa(Default::default()), net()),
            (TrainerPlan::RandomSearch(Default::default()), net()),
            (TrainerPlan::QLearning(Default::default()), ControllerPlan::QTable {}),
        ];
        let plan =
            |(trainer, controller)| TrainingPlan { task: world().task, controller, trainer, budget, start_from: None };
        pairs.into_iter().map(|pair| Training::new(plan(pair)).unwrap()).collect()
    }

    #[test]
    fn a_run_gives_the_same_result_alone_and_beside_others() {
        for training in trainings(Budget { generations: Some(3), ..Budget::default() }) {
            let together = training.train_side_by_side(&(1..=18).collect::<Vec<_>>()).unwrap();
            for seed in [2, 18] {
                let alone = training.train(seed).unwrap();
                assert_eq!(alone.controller, together[seed as usize - 1].controller);
                assert_eq!(alone.history, together[seed as usize - 1].history);
            }
        }
    }

    #[test]
    fn a_run_stops_in_the_generation_that_reaches_its_budget() {
        for training in trainings(Budget { evaluations: Some(500), ..Budget::default() }) {
            let history = training.train(1).unwrap().history;
            let [.., before, last] = history[..] else { panic!("one generation used the whole budget") };
            assert!(before.evaluations < 500 && last.evaluations >= 500, "{:?}", training.plan.trainer);
        }
    }
}
