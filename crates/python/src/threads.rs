//! Runs work without the GIL, while the calling thread listens for Ctrl-C and calls the progress callback.

use crate::errors::Result;
use glassbot::{Cancelled, Progress, Stage, Status};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rayon::ThreadPool;
use std::cell::Cell;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

const LISTEN_EVERY: Duration = Duration::from_millis(50);
const REPORT_EVERY: Duration = Duration::from_millis(100);

/// How a call runs. Neither part changes a result.
#[derive(Default, FromPyObject)]
pub struct Execution {
    /// Every core by default.
    pub threads: Option<usize>,
    /// Takes a status as keywords, and says whether to go on.
    pub callback: Option<Py<PyAny>>,
}

/// What the work tells the calling thread.
enum Event<T> {
    /// The work waits until the sender is dropped, so that it obeys the callback at once.
    Status(Status, Sender<()>),
    Finished(T),
}

/// The work's end of the conversation.
struct Reporter<'a, T> {
    events: Sender<Event<T>>,
    is_cancelled: &'a AtomicBool,
    /// When the callback is next due, if there is one.
    next_report: Option<Mutex<Instant>>,
}

impl<T: Send> Progress for Reporter<'_, T> {
    fn update(&self, status: Status) -> std::result::Result<(), Cancelled> {
        // While one thread reports, the others carry on.
        if let Some(Ok(mut due)) = self.next_report.as_ref().map(Mutex::try_lock)
            && Instant::now() >= *due
        {
            let (answered, answer) = channel();
            _ = self.events.send(Event::Status(status, answered));
            _ = answer.recv();
            *due = Instant::now() + REPORT_EVERY;
        }
        if self.is_cancelled.load(Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
    }
}

struct KeptPool {
    pool: ThreadPool,
    threads: Option<usize>,
    process: u32,
}

thread_local! {
    /// One for each Python thread, so that none waits for another's work. It is taken out while it is in use,
    /// so that a callback which calls glassbot gets another.
    static KEPT: Cell<Option<KeptPool>> = const { Cell::new(None) };
}

fn take_pool(threads: Option<usize>) -> glassbot::Result<KeptPool> {
    let process = std::process::id();
    match KEPT.take() {
        // A forked process has none of its parent's threads, so it can neither use them nor end them.
        Some(kept) if kept.process != process => std::mem::forget(kept),
        Some(kept) if kept.threads == threads => return Ok(kept),
        _ => {}
    }
    Ok(KeptPool { pool: glassbot::thread_pool(threads)?, threads, process })
}

/// Runs `work` in a pool of threads. After Ctrl-C or an exception in the callback it waits for the work to stop,
/// so that a run is saved for `resume` before the exception is raised.
pub fn run<T: Send>(
    py: Python,
    execution: Execution,
    work: impl FnOnce(&dyn Progress) -> glassbot::Result<T> + Send,
) -> Result<T> {
    let callback = execution.callback.as_ref();
    py.detach(|| {
        let kept = take_pool(execution.threads)?;
        let is_cancelled = &AtomicBool::new(false);
        let (events, receiver) = channel();
        let reporter = Reporter { events, is_cancelled, next_report: callback.map(|_| Mutex::new(Instant::now())) };
        let heard = kept.pool.in_place_scope(|scope| {
            scope.spawn(move |_| _ = reporter.events.send(Event::Finished(work(&reporter))));
            listen(receiver, callback, is_cancelled)
        });
        KEPT.set(Some(kept));
        Ok(heard?.expect("the scope passes on a panic")?)
    })
}

/// Waits for the work's result. There is none if it panicked.
fn listen<T>(
    events: Receiver<Event<T>>,
    callback: Option<&Py<PyAny>>,
    is_cancelled: &AtomicBool,
) -> PyResult<Option<T>> {
    let cancel = || is_cancelled.store(true, Ordering::Relaxed);
    loop {
        match events.recv_timeout(LISTEN_EVERY) {
            Ok(Event::Finished(result)) => return Ok(Some(result)),
            Err(RecvTimeoutError::Disconnected) => return Ok(None),
            Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals()).inspect_err(|_| cancel())?,
            Ok(Event::Status(status, _answered)) => {
                if let Some(callback) = callback
                    && !is_cancelled.load(Ordering::Relaxed)
                    && !Python::attach(|py| report(callback.bind(py), status)).inspect_err(|_| cancel())?
                {
                    cancel();
                }
            }
        }
    }
}

/// Calls the callback, and gives its answer.
fn report(callback: &Bound<PyAny>, status: Status) -> PyResult<bool> {
    let keywords = PyDict::new(callback.py());
    let stage = match status.stage {
        Stage::Training { generation, best } => {
            keywords.set_item("generation", generation)?;
            keywords.set_item("best", best)?;
            "training"
        }
        Stage::Trials { done } => {
            keywords.set_item("done", done)?;
            "trials"
        }
        Stage::Tuning => "tuning",
        Stage::Checking => "checking",
        Stage::Study { done, all } => {
            keywords.set_item("done", done)?;
            keywords.set_item("total", all)?;
            "study"
        }
    };
    callback.call((stage, status.share), Some(&keywords))?.extract()
}
