//! Trains and measures runs. A job holds all that it needs, so it can be sent to another machine.

use super::behaviour::Habits;
use super::curves::thinned;
use super::diversity::{self, Footprint};
use super::measures::{self, Measures};
use crate::Experiment;
use crate::{CompiledExperiment, RunState};
use glassbot_controllers::{Controller, summarise};
use glassbot_simulation::{Cancelled, Progress, Stage, Status, Stopped};
use glassbot_simulation::{Task, ValidationError, World};
use glassbot_training::{Generation, Training};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

/// Everything that a run's record depends on, apart from its seed and the version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variant {
    pub name: String,
    pub experiment: Experiment,
    pub source: ChampionSource,
    /// Other tasks, on whose tests each champion is also scored.
    pub tests: IndexMap<String, Task>,
    /// How many trials are traced to measure behaviour.
    pub traces: u64,
}

/// Where a variant's champions come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ChampionSource {
    Trained,
    /// A baseline: each seed tests this on trials of its own.
    Fixed(Controller),
}

/// Some seeds of one variant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub variant: Arc<Variant>,
    pub seeds: Vec<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RunRecord {
    pub variant: String,
    pub seed: u64,
    /// Why the run failed. It then has no measures.
    pub error: Option<String>,
    pub measures: Measures,
    pub curve: Vec<Generation>,
    pub footprint: Footprint,
    /// Its share of its job's time on the clock. No table depends on this.
    pub seconds: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FinishedRun {
    pub record: RunRecord,
    pub champion: Option<Controller>,
}

impl Variant {
    pub(super) fn runs_side_by_side(&self) -> usize {
        match self.source {
            ChampionSource::Trained => {
                Training::new(self.experiment.training_plan()).map_or(1, |it| it.runs_side_by_side())
            }
            ChampionSource::Fixed(_) => 1,
        }
    }

    /// Adds what can be measured of a champion to its record.
    fn measure(
        &self,
        champion: &Controller,
        world: &World,
        tests: &[World],
        record: &mut RunRecord,
    ) -> Result<(), ValidationError> {
        record.measures.extend(measures::of_size(champion));
        let habits = (self.traces > 0).then(|| Habits::watch(world, champion, self.traces)).transpose()?;
        if let Some(habits) = &habits {
            record.measures.extend(habits.measures.clone());
            record.footprint = habits.footprint.clone();
        }
        for (name, world) in self.tests.keys().zip(tests) {
            let measure = || {
                champion.check_fits(&world.task.robot)?;
                let summary = summarise(world, champion, &world.test_trials(record.seed), world.task.test.trials)?;
                let elsewhere = habits.as_ref().map(|habits| habits.elsewhere(world, champion, self.traces));
                Ok(measures::of_test(&summary).into_iter().chain(elsewhere.transpose()?.unwrap_or_default()))
            };
            let measured = measure().map_err(|fault: ValidationError| fault.under(format_args!("tests.{name}")))?;
            record.measures.extend(measured.map(|(measure, value)| (format!("{name}.{measure}"), value)));
        }
        Ok(())
    }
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
            // The fault may be one seed's alone.
            (Err(_), seeds) => {
                let mut runs = Vec::new();
                for &seed in seeds {
                    runs.extend(Self { variant: self.variant.clone(), seeds: vec![seed] }.run(progress)?);
                }
                runs
            }
        };
        let seconds = began.elapsed().as_secs_f64() / self.seeds.len() as f64;
        runs.iter_mut().for_each(|run| run.record.seconds = seconds);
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

/// Runs jobs on as many threads as the current pool has, until it is cancelled or `store` fails.
pub fn run_jobs<E: Send + From<Cancelled>>(
    jobs: &[Job],
    progress: &dyn Progress,
    store: impl Fn(FinishedRun) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let all: usize = jobs.iter().map(|job| job.seeds.len()).sum();
    let next_job = AtomicUsize::new(0);
    let runs_done = AtomicUsize::new(0);
    let failure = Mutex::new(None);
    // Whatever a job reports, the caller is told about the whole study.
    let report = || {
        if failure.lock().expect("nothing panics under this lock").is_some() {
            return Err(Cancelled);
        }
        let done = runs_done.load(Ordering::Relaxed);
        progress.update(Status { share: done as f64 / all as f64, stage: Stage::Study { done, all } })
    };
    let run_until_none_is_left = || -> Result<(), E> {
        while let Some(job) = jobs.get(next_job.fetch_add(1, Ordering::Relaxed)) {
            report()?;
            for run in job.run(&|_: Status| report())? {
                store(run)?;
                runs_done.fetch_add(1, Ordering::Relaxed);
            }
        }
        Ok(())
    };
    let work = || {
        if let Err(error) = run_until_none_is_left() {
            failure.lock().expect("nothing panics under this lock").get_or_insert(error);
        }
    };
    let threads = rayon::current_num_threads();
    // Each worker has a pool of its own. In a shared one, a thread that waits for its blocks would
    // take up a whole other run, and leave its own standing.
    let workers = threads.min(jobs.len());
    std::thread::scope(|scope| {
        let start = |worker: usize| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads((threads + worker) / workers).stack_size(8 << 20);
            let pool = pool.build().expect("the system gave this many threads a moment ago");
            scope.spawn(move || pool.install(work))
        };
        (0..workers).for_each(|worker| drop(start(worker)));
    });
    failure.into_inner().expect("nothing panics under this lock").map_or(Ok(()), Err)
}
