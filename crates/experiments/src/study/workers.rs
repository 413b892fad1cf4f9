//! Runs a study's jobs on worker threads, from one shared queue.

use super::job::Job;
use super::record::FinishedRun;
use glassbot_simulation::{Cancelled, Progress, Stage, Status};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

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
    // steal a whole other run, and its own run would wait for that one.
    let workers = threads.min(jobs.len());
    std::thread::scope(|scope| {
        for worker in 0..workers {
            let pool = rayon::ThreadPoolBuilder::new().num_threads((threads + worker) / workers).stack_size(8 << 20);
            let pool = pool.build().expect("the system gave this many threads a moment ago");
            scope.spawn(move || pool.install(work));
        }
    });
    failure.into_inner().expect("nothing panics under this lock").map_or(Ok(()), Err)
}
