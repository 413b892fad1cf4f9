//! A check's time and memory limits, its progress reports, and the reasons why a proof can end without a verdict.

use glassbot_simulation::{Cancelled, NoProgress, Progress, Stage, Status};
use serde::{Deserialize, Serialize};
use std::cell::Cell;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

/// The allocator takes up to this many times the bytes that a proof counts.
const ALLOCATOR_OVERHEAD: f64 = 1.5;

/// Why a proof ended without a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    /// The time limit was reached.
    Time,
    /// The memory limit was reached.
    Memory,
    /// The finest grid still leaves starts unresolved.
    Precision,
    /// Starts are too near the walls for steps this long. It holds the clearance that would do.
    Clearance(f64),
    /// This listed start may be all but touching a wall.
    ListedStart([f64; 3]),
    /// A robot within the stated errors and the ranges of its imperfections fails.
    StatedErrors,
    /// The robot has imperfections. Only a check that version 0.2.0 stored ends for this reason.
    Imperfections,
    /// The controller is a net that is not exactly a rule table.
    NoRules,
    /// The rules, timers and delays have too many cases.
    TooManyRules,
}

/// The end of a stage's time. Any thread may read it.
#[derive(Clone, Copy)]
pub struct Deadline {
    from: Instant,
    seconds: f64,
}

impl Deadline {
    fn seconds_left(self) -> f64 {
        self.seconds - self.from.elapsed().as_secs_f64()
    }

    pub fn has_passed(self) -> bool {
        self.seconds_left() <= 0.0
    }
}

/// Counts a proof's memory, and tests both limits. Any thread may use it.
///
/// Memory is freed only between rounds of a search. So whether a round passes the limit does not depend on threads.
pub struct Meter {
    deadline: Deadline,
    limit: u64,
    bytes: AtomicUsize,
}

impl Meter {
    pub fn add(&self, bytes: usize) {
        self.bytes.fetch_add(bytes, Ordering::Relaxed);
    }

    pub fn free(&self, bytes: usize) {
        self.bytes.fetch_sub(bytes, Ordering::Relaxed);
    }

    pub fn check(&self) -> Result<(), Stop> {
        if self.bytes.load(Ordering::Relaxed) as f64 * ALLOCATOR_OVERHEAD > self.limit as f64 {
            return Err(Stop::Memory);
        }
        if self.deadline.has_passed() { Err(Stop::Time) } else { Ok(()) }
    }
}

/// The time and memory that one stage of a check may use.
pub struct Limits<'a> {
    /// The time limit of the whole check. Progress is reported as a share of it.
    seconds: f64,
    deadline: Deadline,
    bytes: u64,
    progress: &'a dyn Progress,
    /// Set for good once `progress` cancels, and shared by the limits of every stage.
    is_cancelled: Rc<Cell<bool>>,
}

impl<'a> Limits<'a> {
    pub fn new(seconds: f64, megabytes: u64, progress: &'a dyn Progress) -> Self {
        let deadline = Deadline { from: Instant::now(), seconds };
        Self { seconds, deadline, bytes: megabytes * 1_000_000, progress, is_cancelled: Rc::default() }
    }

    /// For work that has a bound of its own.
    pub fn none() -> Self {
        Self { bytes: u64::MAX, ..Self::new(f64::INFINITY, 0, &NoProgress) }
    }

    /// The limits of a stage that may take this share of the time that is left.
    pub fn share(&self, share: f64) -> Self {
        let seconds = self.deadline.seconds - (1.0 - share) * self.deadline.seconds_left().clamp(0.0, f64::MAX);
        self.until(Deadline { seconds, ..self.deadline })
    }

    /// The same limits with a new time limit, counted from now.
    pub fn restarted(&self, seconds: f64) -> Self {
        Self { seconds, ..self.until(Deadline { from: Instant::now(), seconds }) }
    }

    /// The same limits with a new memory limit.
    pub fn with_megabytes(&self, megabytes: u64) -> Self {
        Self { bytes: megabytes * 1_000_000, ..self.until(self.deadline) }
    }

    fn until(&self, deadline: Deadline) -> Self {
        Self { deadline, is_cancelled: self.is_cancelled.clone(), ..*self }
    }

    pub fn deadline(&self) -> Deadline {
        self.deadline
    }

    /// Reports progress. False once the deadline has passed or the check is cancelled.
    pub fn has_time(&self) -> bool {
        if self.deadline.has_passed() {
            return false;
        }
        let share = self.deadline.from.elapsed().as_secs_f64() / self.seconds;
        if self.progress.update(Status { share, stage: Stage::Checking }).is_err() {
            self.is_cancelled.set(true);
        }
        !self.is_cancelled.get()
    }

    /// Stages end on cancelling as they do when time runs out. This tells the two apart.
    pub fn check_cancelled(&self) -> Result<(), Cancelled> {
        if self.is_cancelled.get() { Err(Cancelled) } else { Ok(()) }
    }

    pub fn check_time(&self) -> Result<(), Stop> {
        if self.has_time() { Ok(()) } else { Err(Stop::Time) }
    }

    /// As [`Self::check_time`] with no report, so it is cheap enough to call after each small piece of work.
    pub fn check_deadline(&self) -> Result<(), Stop> {
        if self.deadline.has_passed() { Err(Stop::Time) } else { Ok(()) }
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// A meter on which this many bytes are in use.
    pub fn meter(&self, bytes: usize) -> Meter {
        Meter { deadline: self.deadline, limit: self.bytes, bytes: AtomicUsize::new(bytes) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::atomic::AtomicBool;

    #[test]
    fn cancelling_one_stage_ends_every_stage() {
        let is_first_report = AtomicBool::new(true);
        let cancel_once =
            |_: Status| if is_first_report.swap(false, Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) };
        let limits = Limits::new(f64::INFINITY, 1, &cancel_once);
        assert_eq!(limits.check_cancelled(), Ok(()));
        assert!(!limits.share(0.5).has_time());
        assert!(!limits.restarted(f64::INFINITY).has_time());
        assert_eq!(limits.check_cancelled(), Err(Cancelled));
    }
}
