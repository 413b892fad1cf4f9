//! Long work on a thread of its own, one piece at a time. Any tab can watch it and stop it.

use super::actions::{Done, refusal};
use super::training::Leader;
use super::workshop::{Workshop, lock};
use crate::data::{Generation, Tolerances};
use crate::{Cancelled, Error, Progress, Result, Status, Subject};
use serde::Serialize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

pub struct Job {
    status: Mutex<JobStatus>,
    must_stop: AtomicBool,
    /// Training's best controller so far.
    pub leader: Mutex<Option<Arc<Leader>>>,
    /// Training's learning curve so far.
    pub history: Mutex<Vec<Generation>>,
    /// What a check measured. It is not among a check's files.
    pub tolerances: Mutex<Option<(Subject, Tolerances)>>,
}

#[derive(Clone, Serialize)]
pub struct JobStatus {
    /// Counts the jobs since the studio started.
    number: u64,
    /// The name of its command.
    kind: &'static str,
    command: String,
    share: f64,
    pub is_running: bool,
    has_failed: bool,
    /// How it ended.
    words: String,
}

impl Job {
    /// Starts `work`, which says in the end what came of it.
    pub fn start(
        workshop: &Arc<Workshop>,
        kind: &'static str,
        arguments: String,
        work: impl FnOnce(&Workshop, &Job) -> Result<String> + Send + 'static,
    ) -> Result<Done> {
        let mut slot = lock(&workshop.job);
        slot.iter().try_for_each(|job| job.check_has_ended())?;
        let last = slot.as_ref().map(|job| job.status());
        let command = format!("glassbot {kind} {arguments}");
        let status = JobStatus {
            number: last.map_or(1, |last| last.number + 1),
            kind,
            command: command.clone(),
            share: 0.0,
            is_running: true,
            has_failed: false,
            words: String::new(),
        };
        let job = Arc::new(Self {
            status: Mutex::new(status),
            must_stop: AtomicBool::new(false),
            leader: Mutex::default(),
            history: Mutex::default(),
            tolerances: Mutex::default(),
        });
        let (workshop, own) = (workshop.clone(), job.clone());
        let run = move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&workshop, &own)));
            let (has_failed, words) = match outcome {
                Ok(Ok(words)) => (false, words),
                Ok(Err(Error::Cancelled { .. })) => (false, "Stopped.".into()),
                Ok(Err(error)) => (true, workshop.folder.describe(&error)),
                Err(_) => (true, "It met a fault in glassbot. The terminal has the details.".into()),
            };
            let status = &mut *lock(&own.status);
            *status = JobStatus { is_running: false, has_failed, words, ..status.clone() };
        };
        std::thread::Builder::new().spawn(run).map_err(|cause| Error::NoThreads(cause.to_string()))?;
        *slot = Some(job);
        Ok(Done { command: Some(command), notes: Vec::new() })
    }

    pub fn check_has_ended(&self) -> Result<()> {
        match self.status() {
            JobStatus { is_running: true, kind, .. } => {
                Err(refusal(format_args!("`{kind}` is still running. Wait for it, or stop it.")))
            }
            _ => Ok(()),
        }
    }

    pub fn status(&self) -> JobStatus {
        lock(&self.status).clone()
    }

    pub fn stop(&self) {
        self.must_stop.store(true, Ordering::Relaxed);
    }

    pub fn is_stopping(&self) -> bool {
        self.must_stop.load(Ordering::Relaxed)
    }
}

impl Progress for Job {
    fn update(&self, status: Status) -> std::result::Result<(), Cancelled> {
        lock(&self.status).share = status.share;
        if self.is_stopping() { Err(Cancelled) } else { Ok(()) }
    }
}
