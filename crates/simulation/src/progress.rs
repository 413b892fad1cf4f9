//! The one way in which long work says how far it has got, and is told to stop.

use crate::ValidationError;

/// How far some work has got.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Status {
    /// The share that is done, from 0 to 1.
    pub share: f64,
    /// What is being done.
    pub stage: Stage,
}

/// A kind of long work, with its own figures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    /// Training a controller.
    Training {
        /// Generations so far.
        generation: u64,
        /// The leader's score in the last of them.
        best: f64,
    },
    /// Running trials.
    Trials {
        /// Trials so far.
        done: u64,
    },
    /// Tuning a simplified machine.
    Tuning,
    /// Checking a controller. The share is that of its time limit.
    Checking,
    /// Running a study.
    Study {
        /// Runs so far.
        done: usize,
        /// Runs that were still to do at the start.
        all: usize,
    },
}

/// The answer that stops the work.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("interrupted")]
pub struct Cancelled;

/// Watches long work. Any closure from a [`Status`] to a `Result<(), Cancelled>` is one.
pub trait Progress: Sync {
    /// It is called often, perhaps from several threads, so it should be quick.
    fn update(&self, status: Status) -> Result<(), Cancelled>;
}

impl<F: Fn(Status) -> Result<(), Cancelled> + Sync> Progress for F {
    fn update(&self, status: Status) -> Result<(), Cancelled> {
        self(status)
    }
}

/// Shows nothing, and lets the work run to its end.
#[derive(Clone, Copy, Debug)]
pub struct NoProgress;

impl Progress for NoProgress {
    fn update(&self, _status: Status) -> Result<(), Cancelled> {
        Ok(())
    }
}

/// Why long work gave no result.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Stopped {
    /// A value of the task was at fault.
    #[error(transparent)]
    Invalid(#[from] ValidationError),
    /// Its [`Progress`] asked it to stop.
    #[error("interrupted")]
    Cancelled,
}

impl From<Cancelled> for Stopped {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}
