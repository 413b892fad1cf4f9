//! What a check may spend, and why a proof can end without a verdict.

use std::cell::Cell;
use std::time::Instant;

/// The clock is read once in this many small pieces of work.
const PIECES_PER_LOOK: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    Time,
    Memory,
    /// No finer grid is worth trying.
    Precision,
    /// Starts are too near the walls for steps this long. It holds the clearance that would do.
    Clearance(f64),
    NoRules,
    TooManyRules,
}

pub struct Limits<'a> {
    began: Instant,
    seconds: f64,
    bytes: u64,
    go_on: &'a dyn Fn(f64) -> bool,
    pieces: Cell<u32>,
}

impl<'a> Limits<'a> {
    pub fn new(seconds: f64, megabytes: u64, go_on: &'a dyn Fn(f64) -> bool) -> Self {
        Self { began: Instant::now(), seconds, bytes: megabytes * 1_000_000, go_on, pieces: Cell::new(0) }
    }

    pub fn has_time(&self) -> bool {
        let used = self.began.elapsed().as_secs_f64();
        used < self.seconds && (self.go_on)(used / self.seconds)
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
            _ => Ok(()),
        }
    }
}
