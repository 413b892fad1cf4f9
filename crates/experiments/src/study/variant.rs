//! One arm of a study, and what is measured of its champions.

use super::behaviour::BehaviourProfile;
use super::measures;
use super::record::RunRecord;
use crate::experiment::Experiment;
use glassbot_controllers::{Controller, summarise};
use glassbot_simulation::{Task, ValidationError, World};
use glassbot_training::Training;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// Everything that a run's record depends on, apart from its seed and the version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variant {
    /// Its name in the study.
    pub name: String,
    /// The task, and how to train on it.
    pub experiment: Experiment,
    /// Whether its champions are trained or given.
    pub source: ChampionSource,
    /// Other tasks, on whose tests each champion is also scored.
    pub tests: IndexMap<String, Task>,
    /// How many trials are traced to measure behaviour.
    pub traces: u64,
}

/// Where a variant's champions come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ChampionSource {
    /// Each seed trains its own.
    Trained,
    /// A baseline: each seed tests this on trials of its own.
    Fixed(Controller),
}

impl Variant {
    /// How many runs the trainer advances together in one job.
    pub(super) fn runs_side_by_side(&self) -> usize {
        match self.source {
            ChampionSource::Trained => {
                Training::new(self.experiment.training_plan()).map_or(1, |training| training.runs_side_by_side())
            }
            ChampionSource::Fixed(_) => 1,
        }
    }

    /// The name of every measure that a run of this variant might have.
    pub(super) fn measure_names(&self) -> Vec<String> {
        let of_task = |task: &Task| -> Vec<String> {
            let parts = task.score.each_step.keys().chain(task.score.parts.keys()).map(|name| format!("part_{name}"));
            measures::OF_TEST.map(String::from).into_iter().chain(parts).collect()
        };
        let mut names = of_task(&self.experiment.task);
        if matches!(self.source, ChampionSource::Trained) {
            names.extend(measures::OF_TRAINING.map(String::from));
            if self.experiment.proof.is_some() {
                names.push(measures::PROVED.into());
            }
        }
        names.extend(measures::OF_MACHINE.map(String::from));
        if self.traces > 0 {
            names.extend(measures::OF_TRACES.map(String::from));
        }
        for (test, task) in &self.tests {
            let mut in_test = of_task(task);
            if self.traces > 0 {
                in_test.extend(measures::OF_TRACES_IN_TESTS.map(String::from));
            }
            names.extend(in_test.iter().map(|name| format!("{test}.{name}")));
        }
        names
    }

    /// Adds what can be measured of a champion to its record.
    pub(super) fn measure(
        &self,
        champion: &Controller,
        world: &World,
        tests: &[World],
        record: &mut RunRecord,
    ) -> Result<(), ValidationError> {
        record.measures.extend(measures::of_size(champion));
        let profile = (self.traces > 0).then(|| BehaviourProfile::measure(world, champion, self.traces)).transpose()?;
        if let Some(profile) = &profile {
            record.measures.extend(profile.measures.clone());
            record.footprint = profile.footprint.clone();
        }
        for (name, world) in self.tests.keys().zip(tests) {
            let measure = || {
                champion.check_fits(&world.task.robot)?;
                let summary = summarise(world, champion, &world.test_trials(record.seed), world.task.test.trials)?;
                let behaviour = profile.as_ref().map(|profile| profile.in_test(world, champion, self.traces));
                Ok(measures::of_test(&summary).into_iter().chain(behaviour.transpose()?.unwrap_or_default()))
            };
            let measured = measure().map_err(|fault: ValidationError| fault.under(format_args!("tests.{name}")))?;
            record.measures.extend(measured.map(|(measure, value)| (format!("{name}.{measure}"), value)));
        }
        Ok(())
    }
}
