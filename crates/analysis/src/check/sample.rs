//! Sampled evidence: rates on random trials, with exact bounds.

use super::Limits;
use super::search::Hunter;
use crate::statistics::{rate_interval, rate_upper_bound};
use glassbot_controllers::evaluate;
use glassbot_simulation::{Invalid, Start};
use serde::{Deserialize, Serialize};

const CONFIDENCE: f64 = 0.95;
/// This many of the starts that crashed are kept.
const KEPT: usize = 256;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sampled {
    pub trials: u64,
    pub successes: u64,
    pub crashes: u64,
    pub success_rate: f64,
    pub crash_rate: f64,
    pub confidence: f64,
    /// Two-sided Clopper-Pearson intervals.
    pub success_interval: [f64; 2],
    pub crash_interval: [f64; 2],
    /// The one-sided bound.
    pub crash_rate_at_most: f64,
}

impl Sampled {
    /// Runs the task's test, or trials from anywhere if the test has nothing random. Also gives starts that crashed.
    pub(super) fn draw(hunter: &Hunter, count: u64, limits: &Limits) -> Result<(Self, Vec<Start>), Invalid> {
        let (world, controller) = (hunter.world, std::slice::from_ref(hunter.controller));
        let test = world.test_trials(hunter.seed);
        let series = if world.distinct_trials(&test).is_some() { hunter.anywhere() } else { test };
        let batch = (4 * hunter.batch() * rayon::current_num_threads()) as u64;
        let (mut trials, mut successes, mut crashes, mut starts) = (0, 0, 0, Vec::new());
        while trials < count && (trials == 0 || limits.has_time()) {
            for outcome in evaluate(world, controller, &series, trials..count.min(trials + batch))?.trials {
                if outcome.crashed && starts.len() < KEPT {
                    starts.push(world.start_of(&series, trials)?);
                }
                trials += 1;
                successes += u64::from(outcome.success);
                crashes += u64::from(outcome.crashed);
            }
        }
        let sampled = Self {
            trials,
            successes,
            crashes,
            success_rate: successes as f64 / trials as f64,
            crash_rate: crashes as f64 / trials as f64,
            confidence: CONFIDENCE,
            success_interval: rate_interval(successes, trials, CONFIDENCE),
            crash_interval: rate_interval(crashes, trials, CONFIDENCE),
            crash_rate_at_most: rate_upper_bound(crashes, trials, CONFIDENCE),
        };
        Ok((sampled, starts))
    }
}
