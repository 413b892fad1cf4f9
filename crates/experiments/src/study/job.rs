//! Trains and measures runs. A job holds all that it needs, so it can be sent to another machine.

use super::curves::thinned;
use super::record::{FinishedRun, RunRecord};
use super::variant::{ChampionSource, Variant};
use super::{diversity, measures};
use crate::run::{CompiledExperiment, RunState};
use glassbot_controllers::{Controller, summarise};
use glassbot_simulation::{Cancelled, Progress, Stopped, World};
use serde::{Deserialize, Serialize};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

/// Some seeds of one variant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    /// What to run.
    pub variant: Arc<Variant>,
    /// One run for each.
    pub seeds: Vec<u64>,
}

impl Job {
    /// One result for each seed. A run that fails says so in its record.
    pub fn run(&self, progress: &dyn Progress) -> Result<Vec<FinishedRun>, Cancelled> {
        let began = Instant::now();
        let attempt = match catch_unwind(AssertUnwindSafe(|| self.attempt(progress))) {
            Ok(Ok(runs)) => Ok(runs),
            Ok(Err(Stopped::Cancelled)) => return Err(Cancelled),
            Ok(Err(Stopped::Invalid(fault))) => Err(fault.to_string()),
            Err(_) => Err("glassbot met a bug of its own".into()),
        };
        let mut runs = match (attempt, &self.seeds[..]) {
            (Ok(runs), _) => runs,
            (Err(error), &[seed]) => {
                vec![FinishedRun { record: RunRecord { error: Some(error), ..self.record(seed) }, champion: None }]
            }
            // Only one seed may be at fault, so run each by itself.
            (Err(_), seeds) => {
                let mut runs = Vec::new();
                for &seed in seeds {
                    runs.extend(Self { variant: self.variant.clone(), seeds: vec![seed] }.run(progress)?);
                }
                runs
            }
        };
        let seconds = began.elapsed().as_secs_f64() / self.seeds.len() as f64;
        for run in &mut runs {
            run.record.seconds = seconds;
        }
        Ok(runs)
    }

    fn record(&self, seed: u64) -> RunRecord {
        RunRecord { variant: self.variant.name.clone(), seed, ..RunRecord::default() }
    }

    fn attempt(&self, progress: &dyn Progress) -> Result<Vec<FinishedRun>, Stopped> {
        let Variant { experiment, source, tests, .. } = &*self.variant;
        let tests = tests.values().map(|task| World::new(task.clone())).collect::<Result<Vec<_>, _>>()?;
        let finish = |champion: Controller, world: &World, mut record: RunRecord| {
            self.variant.measure(&champion, world, &tests, &mut record)?;
            Ok(FinishedRun { record, champion: Some(champion) })
        };
        if let ChampionSource::Fixed(controller) = source {
            let world = World::new(experiment.task.clone())?;
            let test = |&seed: &u64| {
                let summary = summarise(&world, controller, &world.test_trials(seed), world.task.test.trials)?;
                finish(
                    controller.clone(),
                    &world,
                    RunRecord { measures: measures::of_test(&summary), ..self.record(seed) },
                )
            };
            return self.seeds.iter().map(test).collect();
        }

        let compiled = CompiledExperiment::new(experiment.clone())?;
        let training = compiled.training();
        let mut states: Vec<RunState> = self.seeds.iter().map(|&seed| compiled.start(seed)).collect();
        while states.iter().any(|state| !compiled.is_done(state)) {
            compiled.advance(&mut states, progress)?;
        }
        let test = |state: &RunState| {
            let run = &state.run;
            let trained = compiled.finish(state)?;
            let mut measures = measures::of_training(&trained);
            measures.extend(measures::of_test(&trained.test));
            measures.extend(compiled.check(state, &trained.controller, progress)?.as_ref().map(measures::of_check));
            if self.variant.traces > 0 {
                measures.extend(diversity::of_population(&training.world, &training.population(run))?);
            }
            let record = RunRecord { measures, curve: thinned(&trained.history), ..self.record(run.seed) };
            finish(trained.controller, &training.world, record)
        };
        states.iter().map(test).collect()
    }
}
