//! `result.json` and `history.csv`: what came of a run.

use super::layout::HISTORY;
use crate::{Result, Subject};
use glassbot_analysis::baselines::Baselines;
use glassbot_analysis::tolerance::Tolerances;
use glassbot_interop::read_source;
use glassbot_simulation::Summary;
use glassbot_training::{Cost, EliteMap, Generation};
use glassbot_verification::Verdict;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// What came of a run. It is what `result.json` holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunResult {
    /// The version of the stored format.
    pub format: u32,
    /// The version of glassbot that finished the run.
    pub version: String,
    /// The run's seed.
    pub seed: u64,
    /// The path of the champion's file, if it was saved.
    pub controller: Option<String>,
    /// How many generations it took.
    pub generations: u64,
    /// How many evaluations it took.
    pub evaluations: u64,
    /// How many robot-steps it took.
    pub steps: u64,
    /// Seconds by the clock.
    pub seconds: f64,
    /// The champion's score as training saw it, which flatters it: `test` is the one to quote.
    pub fitness: f64,
    /// What had been spent when a candidate first succeeded in all its trials.
    pub first_success: Option<Cost>,
    /// The controller on the task's test.
    pub test: Summary,
    /// The 95% Clopper-Pearson interval of the test's success rate, if the test is a sample.
    pub success_interval: Option<[f64; 2]>,
    /// The same for its crash rate.
    pub crash_interval: Option<[f64; 2]>,
    /// The controller beside robots that sense nothing.
    pub baselines: Option<Baselines>,
    /// How many of the test's arenas training never ran in.
    #[serde(default)]
    pub unseen_arenas: usize,
    /// How imperfect a robot the controller tolerates, if the task's robot has imperfections.
    pub tolerances: Option<Tolerances>,
    /// What the controller's check said, if the experiment has a `[proof]` table and it has been checked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// What the test and the verdict are about. A file of format 1 has none.
    pub subject: Option<Subject>,
    /// The scores in its archive, if the trainer was `map-elites`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub archive: Option<EliteMap>,
}

/// The text of `history.csv`.
pub fn history_text(history: &[Generation]) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in history {
        writer.serialize(row).expect("a row is plain numbers");
    }
    writer.into_inner().expect("it writes to memory")
}

/// The learning curve of the run in a folder.
pub fn read_history(folder: &Path) -> Result<Vec<Generation>> {
    let source = read_source(&folder.join(HISTORY))?;
    let rows = csv::Reader::from_reader(source.text.as_bytes()).deserialize().collect::<csv::Result<_>>();
    let line_of = |error: csv::Error| error.position().map_or(1, |at| at.line() as usize);
    Ok(rows.map_err(|error| source.error_on_line(line_of(error), "the file is damaged"))?)
}
