//! Runs an experiment a generation at a time, with checks in between if it asks for a proof.

use crate::Experiment;
use crate::proof_guided::ProofState;
use glassbot_controllers::{Controller, summarise};
use glassbot_simulation::{Progress, Stage, Status, Stopped, ValidationError, World};
use glassbot_training::{Run, Trained, Training};
use glassbot_verification::Checked;
use serde::{Deserialize, Serialize};

/// An experiment, checked and compiled. It serves any number of runs.
#[derive(Debug)]
pub struct CompiledExperiment {
    experiment: Experiment,
    training: Training,
}

/// One seed's run so far. It is plain state: saved and read back, it goes on with the same bits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunState {
    /// The trainer's state, its costs and its history.
    #[serde(flatten)]
    pub run: Run,
    #[serde(rename = "lessons")]
    proof: ProofState,
}

impl CompiledExperiment {
    /// Checks how the experiment's parts fit together.
    pub fn new(experiment: Experiment) -> Result<Self, ValidationError> {
        let training = Training::new(experiment.training_plan())?;
        if let Some(plan) = &experiment.proof {
            plan.check(&experiment.task)?;
        }
        Ok(Self { experiment, training })
    }

    /// Its training, which knows nothing of proofs.
    pub fn training(&self) -> &Training {
        &self.training
    }

    /// Its task, compiled.
    pub fn world(&self) -> &World {
        &self.training.world
    }

    /// A run before its first generation.
    pub fn start(&self, seed: u64) -> RunState {
        RunState { run: self.training.start(seed), proof: ProofState::default() }
    }

    /// Whether a run has spent its budget, or has a proved champion.
    pub fn is_done(&self, state: &RunState) -> bool {
        state.proof.is_proved || self.training.is_done(&state.run)
    }

    /// One more generation of each run that is not done. If it is cancelled, that generation is complete.
    pub fn advance(&self, states: &mut [RunState], progress: &dyn Progress) -> Result<(), Stopped> {
        match &self.experiment.proof {
            None => self.training.advance(states.iter_mut().map(|state| &mut state.run))?,
            Some(plan) => {
                for RunState { run, proof } in states.iter_mut().filter(|state| !self.is_done(state)) {
                    proof.advance(&self.training, plan, run)?;
                }
            }
        }
        let Some(RunState { run, .. }) = states.first() else { return Ok(()) };
        let best = run.history.last().map_or(0.0, |row| row.best);
        let stage = Stage::Training { generation: run.tally.generations, best };
        Ok(progress.update(Status { share: self.experiment.budget.share_used(&run.tally), stage })?)
    }

    /// Chooses a run's champion, and tests it on the task itself.
    pub fn finish(&self, state: &RunState) -> Result<Trained, ValidationError> {
        let RunState { run, proof } = state;
        let Some(plan) = &self.experiment.proof else { return self.training.finish(run) };
        let mut trained = proof.augmented_training(&self.training, plan, run.seed)?.finish(run)?;
        if let Some(guarded) = proof.guarded.clone() {
            (trained.controller, trained.fitness) = guarded;
        }
        let world = self.world();
        let test = summarise(world, &trained.controller, &world.test_trials(run.seed), world.task.test.trials)?;
        Ok(Trained { test, ..trained })
    }

    /// All the evidence about a run's champion, if the experiment asks for a proof.
    pub fn check(
        &self,
        state: &RunState,
        champion: &Controller,
        progress: &dyn Progress,
    ) -> Result<Option<Checked>, Stopped> {
        self.experiment
            .proof
            .as_ref()
            .map(|plan| plan.options(state.run.seed).run(self.world(), champion, progress))
            .transpose()
    }
}
