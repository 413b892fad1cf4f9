//! Runs work without the GIL, while the calling thread listens for Ctrl-C.

use crate::convert::Result;
use glassbot::Error;
use glassbot_simulation::validation::within;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

const LISTEN_EVERY: Duration = Duration::from_millis(50);

/// Tells work whether it is still wanted.
#[derive(Default)]
pub struct Interrupt(AtomicBool);

impl Interrupt {
    pub fn go_on(&self) -> bool {
        !self.0.load(Ordering::Relaxed)
    }

    pub fn check(&self) -> glassbot::Result<()> {
        if self.go_on() { Ok(()) } else { Err(Error::Failed("interrupted".into())) }
    }
}

struct KeptPool {
    pool: Rc<ThreadPool>,
    threads: Option<usize>,
    process: u32,
}

thread_local! {
    /// One for each Python thread, so that none waits for another's work.
    static KEPT: RefCell<Option<KeptPool>> = const { RefCell::new(None) };
}

fn pool(threads: Option<usize>) -> glassbot::Result<Rc<ThreadPool>> {
    within("threads", threads.unwrap_or(1), 1..=4096)?;
    let process = std::process::id();
    KEPT.with_borrow_mut(|kept| {
        // A forked process has none of its parent's threads, so it can neither use them nor end them.
        std::mem::forget(kept.take_if(|kept| kept.process != process));
        if let Some(kept) = kept.as_ref().filter(|kept| kept.threads == threads) {
            return Ok(kept.pool.clone());
        }
        let pool = ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).stack_size(8 << 20).build();
        let pool = Rc::new(pool.map_err(|cause| Error::Failed(format!("cannot start threads: {cause}")))?);
        Ok(kept.insert(KeptPool { pool, threads, process }).pool.clone())
    })
}

/// Runs `work` on this many threads, or on every core. After Ctrl-C it waits for the work to stop,
/// so that a run is saved for `resume` before `KeyboardInterrupt` is raised.
pub fn run<T: Send>(
    py: Python,
    threads: Option<usize>,
    work: impl FnOnce(&Interrupt) -> glassbot::Result<T> + Send,
) -> Result<T> {
    py.detach(|| {
        let (interrupt, (sender, receiver)) = (&Interrupt::default(), channel());
        let result = pool(threads)?.in_place_scope(|scope| {
            scope.spawn(move |_| _ = sender.send(work(interrupt)));
            loop {
                match receiver.recv_timeout(LISTEN_EVERY) {
                    Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                        .inspect_err(|_| interrupt.0.store(true, Ordering::Relaxed))?,
                    result => return PyResult::Ok(result),
                }
            }
        })?;
        Ok(result.expect("the scope passes on a panic")?)
    })
}
impl glassbot_simulation::Progress for Interrupt {
    fn update(&self, _: glassbot_simulation::Status) -> std::result::Result<(), glassbot_simulation::Cancelled> {
        if self.go_on() { Ok(()) } else { Err(glassbot_simulation::Cancelled) }
    }
}
