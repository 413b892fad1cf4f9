//! The stored result of one run.

use super::footprint::Footprint;
use super::measures::Measures;
use glassbot_controllers::Controller;
use glassbot_training::Generation;
use serde::{Deserialize, Serialize};

/// What one run leaves for the study's statistics.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RunRecord {
    /// The variant's name.
    pub variant: String,
    /// The run's seed.
    pub seed: u64,
    /// Why the run failed. It then has no measures.
    pub error: Option<String>,
    /// What was measured of the run and its champion.
    pub measures: Measures,
    /// The learning curve: evenly spaced rows of the training history.
    pub curve: Vec<Generation>,
    /// Where the champion drove. It is empty if no trials were traced.
    pub footprint: Footprint,
    /// Its share of its job's time on the clock. No table depends on this.
    pub seconds: f64,
}

/// A run's record and its champion.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FinishedRun {
    /// The record.
    pub record: RunRecord,
    /// None if the run failed.
    pub champion: Option<Controller>,
}
