//! What a check may spend, and why a proof can end without a verdict.

use serde::{Deserialize, Serialize};
use std::cell::Cell;
use std::time::Instant;

/// The caller is asked whether to go on once in this many small pieces of work.
const PIECES_PER_LOOK: u32 = 64;

/// What stands in the way of a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    Time,
    Memory,
    /// No finer grid is worth trying.
    Precision,
    /// Starts are too near the walls for steps this long. It holds the clearance that would do.
    Clearance(f64),
    /// This listed start may be all but touching a wall.
    ListedStart([f64; 3]),
    /// A robot within the stated errors crashes.
    StatedErrors,
    NoRules,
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

pub struct Limits<'a> {
    /// Of the whole check.
    seconds: f64,
    deadline: Deadline,
    bytes: u64,
    go_on: &'a dyn Fn(f64) -> bool,
    pieces: Cell<u32>,
}

impl<'a> Limits<'a> {
    pub fn new(seconds: f64, megabytes: u64, go_on: &'a dyn Fn(f64) -> bool) -> Self {
        let deadline = Deadline { from: Instant::now(), seconds };
        Self { seconds, deadline, bytes: megabytes * 1_000_000, go_on, pieces: Cell::new(0) }
    }

    /// For work that has a bound of its own.
    pub fn none() -> Self {
        Self { bytes: u64::MAX, ..Self::new(f64::INFINITY, 0, &|_| true) }
    }

    /// The limits of a stage that may take this share of the time that is left.
    pub fn share(&self, share: f64) -> Self {
        let seconds = self.deadline.seconds - (1.0 - share) * self.deadline.seconds_left().clamp(0.0, f64::MAX);
        Self { deadline: Deadline { seconds, ..self.deadline }, pieces: Cell::new(0), ..*self }
    }

    pub fn deadline(&self) -> Deadline {
        self.deadline
    }

    pub fn has_time(&self) -> bool {
        !self.deadline.has_passed() && (self.go_on)(self.deadline.from.elapsed().as_secs_f64() / self.seconds)
    }

    pub fn check_time(&self) -> Result<(), Stop> {
        if self.has_time() { Ok(()) } else { Err(Stop::Time) }
    }

    /// To be called after each small piece of work.
    pub fn check(&self, bytes_in_use: usize) -> Result<(), Stop> {
        self.pieces.set((self.pieces.get() + 1) % PIECES_PER_LOOK);
        match self.pieces.get() {
            _ if bytes_in_use as u64 > self.bytes => Err(Stop::Memory),
            0 => self.check_time(),
            _ if self.deadline.has_passed() => Err(Stop::Time),
            _ => Ok(()),
        }
    }
}
