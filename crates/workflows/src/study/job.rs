//! Trains and measures runs. A job holds all that it needs, so it can be sent to another machine.

use super::behaviour::Habits;
use super::curves::thinned;
use super::diversity::{self, Footprint};
use super::measures::{self, Measures};
use crate::safe::Coach;
use glassbot_controllers::{Controller, summarise};
use glassbot_simulation::{Invalid, Task, World};
use glassbot_training::{Experiment, Generation, Run, Training};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Instant;

/// Everything that a run's record depends on, apart from its seed and the version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variant {
    pub name: String,
    pub experiment: Experiment,
    pub source: Source,
    /// Other tasks, on whose tests each champion is also scored.
    pub tests: IndexMap<String, Task>,
    /// How many trials are traced to measure behaviour.
    pub traces: u64,
}

/// Where a variant's champions come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Source {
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
pub struct Record {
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
    pub record: Record,
    pub champion: Option<Controller>,
}

impl Variant {
    pub(super) fn runs_side_by_side(&self) -> usize {
        match self.source {
            Source::Trained => Training::new(self.experiment.clone()).map_or(1, |it| it.runs_side_by_side()),
            Source::Fixed(_) => 1,
        }
    }

    /// Adds what can be measured of a champion to its record.
    fn measure(
        &self,
        champion: &Controller,
        world: &World,
        tests: &[World],
        record: &mut Record,
    ) -> Result<(), Invalid> {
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
            let measured = measure().map_err(|fault: Invalid| fault.under(format_args!("tests.{name}")))?;
            record.measures.extend(measured.map(|(measure, value)| (format!("{name}.{measure}"), value)));
        }
        Ok(())
    }
}

impl Job {
    /// One result for each seed. A run that fails says so in its record.
    pub fn run(&self) -> Vec<FinishedRun> {
        self.run_while(&|| true)
    }

    /// Asks `go_on` after each generation, and gives nothing if that says no.
    pub fn run_while(&self, go_on: &dyn Fn() -> bool) -> Vec<FinishedRun> {
        let began = Instant::now();
        let attempt = catch_unwind(AssertUnwindSafe(|| self.attempt(go_on).map_err(|fault| fault.to_string())));
        let mut runs = match (attempt.unwrap_or_else(|_| Err("glassbot met a bug of its own".into())), &self.seeds[..])
        {
            (Ok(runs), _) => runs,
            (Err(error), &[seed]) => {
                vec![FinishedRun { record: Record { error: Some(error), ..self.record(seed) }, champion: None }]
            }
            // The fault may be one seed's alone.
            (Err(_), seeds) => {
                let alone = |&seed| Self { variant: self.variant.clone(), seeds: vec![seed] }.run_while(go_on);
                seeds.iter().flat_map(alone).collect()
            }
        };
        let seconds = began.elapsed().as_secs_f64() / self.seeds.len() as f64;
        runs.iter_mut().for_each(|run| run.record.seconds = seconds);
        runs
    }

    fn record(&self, seed: u64) -> Record {
        Record { variant: self.variant.name.clone(), seed, ..Record::default() }
    }

    fn attempt(&self, go_on: &dyn Fn() -> bool) -> Result<Vec<FinishedRun>, Invalid> {
        let Variant { experiment, source, tests, .. } = &*self.variant;
        let tests = tests.values().map(|task| World::new(task.clone())).collect::<Result<Vec<_>, _>>()?;
        let finish = |champion: Controller, world: &World, mut record: Record| {
            self.variant.measure(&champion, world, &tests, &mut record)?;
            Ok(FinishedRun { record, champion: Some(champion) })
        };
        if let Source::Fixed(controller) = source {
            let world = World::new(experiment.task.clone())?;
            let test = |&seed: &u64| {
                let summary = summarise(&world, controller, &world.test_trials(seed), world.task.test.trials)?;
                finish(
                    controller.clone(),
                    &world,
                    Record { measures: measures::of_test(&summary), ..self.record(seed) },
                )
            };
            return self.seeds.iter().map(test).collect();
        }

        let training = Training::new(experiment.clone())?;
        let mut runs: Vec<Run> = self.seeds.iter().map(|&seed| training.start(seed)).collect();
        let mut coach = Coach::new(&training);
        while runs.iter().any(|run| !coach.is_done(run)) {
            if !go_on() {
                return Ok(Vec::new());
            }
            coach.advance(&mut runs)?;
        }
        let test = |run: &Run| {
            let trained = coach.finish(run)?;
            let mut measures = measures::of_training(&trained);
            measures.extend(measures::of_test(&trained.test));
            measures.extend(coach.verdict(run, &trained.controller)?.as_ref().map(measures::of_check));
            if self.variant.traces > 0 {
                measures.extend(diversity::of_population(&training.world, &training.population(run))?);
            }
            let record = Record { measures, curve: thinned(&trained.history), ..self.record(run.seed) };
            finish(trained.controller, &training.world, record)
        };
        runs.iter().map(test).collect()
    }
}

/// Runs jobs on as many threads as the current pool has, until `go_on` says no or `store` fails.
pub fn run_jobs<E: Send>(
    jobs: &[Job],
    go_on: impl Fn() -> bool + Sync,
    store: impl Fn(FinishedRun) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let (threads, next, has_failed) = (rayon::current_num_threads(), AtomicUsize::new(0), AtomicBool::new(false));
    let go_on = || go_on() && !has_failed.load(Ordering::Relaxed);
    let work = || {
        let take = || jobs.get(next.fetch_add(1, Ordering::Relaxed)).filter(|_| go_on());
        let stored = std::iter::from_fn(take).flat_map(|job| job.run_while(&go_on)).try_for_each(&store);
        stored.inspect_err(|_| has_failed.store(true, Ordering::Relaxed))
    };
    // Each worker has a pool of its own. In a shared one, a thread that waits for its blocks would
    // take up a whole other run, and leave its own standing.
    let workers = threads.min(jobs.len());
    std::thread::scope(|scope| {
        let start = |worker: usize| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads((threads + worker) / workers).stack_size(8 << 20);
            let pool = pool.build().expect("the system gave this many threads a moment ago");
            scope.spawn(move || pool.install(work))
        };
        let running: Vec<_> = (0..workers).map(start).collect();
        running.into_iter().try_for_each(|worker| worker.join().expect("a job catches its own panics"))
    })
}
