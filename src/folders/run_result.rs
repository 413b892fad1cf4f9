//! `result.json` and `history.csv`: what came of a run.

use super::check::StoredCheck;
use super::layout::{CONTROLLER, EXPERIMENT, HISTORY, RESULT};
use crate::disk::read_json;
use crate::{CompiledTask, LoadedController, LoadedExperiment, Result, Subject, VERSION};
use glassbot_analysis::baselines::Baselines;
use glassbot_analysis::tolerance::Tolerances;
use glassbot_controllers::{Controller, summarise};
use glassbot_formats::FORMAT;
use glassbot_interop::read_source;
use glassbot_simulation::{Summary, ValidationError, World};
use glassbot_statistics::rate_interval;
use glassbot_training::{Cost, EliteMap, Generation, Trained};
use glassbot_verification::{Checked, Verdict};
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

impl RunResult {
    /// The result of a run that has just ended.
    pub(crate) fn new(world: &World, seed: u64, trained: &Trained) -> std::result::Result<Self, ValidationError> {
        let result = Self {
            format: FORMAT,
            version: VERSION.into(),
            seed,
            controller: None,
            generations: trained.tally.generations,
            evaluations: trained.tally.spent.evaluations,
            steps: trained.tally.spent.steps,
            seconds: trained.tally.seconds,
            fitness: trained.fitness,
            first_success: trained.tally.first_success,
            test: trained.test.clone(),
            success_interval: None,
            crash_interval: None,
            baselines: None,
            unseen_arenas: 0,
            tolerances: None,
            verdict: None,
            subject: None,
            archive: trained.archive.clone(),
        };
        result.about(world, &trained.controller)
    }

    /// Fills in all that follows from the controller and its test.
    fn about(self, world: &World, controller: &Controller) -> std::result::Result<Self, ValidationError> {
        let interval = |events: u64| self.test.is_sample.then(|| rate_interval(events, self.test.trials, 0.95));
        let is_imperfect = !world.task.robot.imperfections.are_none();
        Ok(Self {
            unseen_arenas: world.task.unseen_arena_count(),
            tolerances: is_imperfect.then(|| Tolerances::measure(world, controller, self.seed)).transpose()?,
            success_interval: interval(self.test.successes),
            crash_interval: interval(self.test.crashes),
            baselines: Baselines::measure(world, controller, self.seed)?,
            subject: Some(Subject::of(controller, &world.task)),
            ..self
        })
    }
}

/// A finished run's folder as it is now. Its user may have edited the controller or the task.
pub struct RunOnDisk {
    pub task: CompiledTask,
    pub controller: LoadedController,
    /// Its test and verdict are those of `controller` in `task`.
    pub result: RunResult,
    /// Whether the test had to be run again to make that so.
    pub is_retested: bool,
    /// The folder's check, if that is about `controller` in `task`, and of what the task asks to be proved.
    pub check: Option<Checked>,
}

impl RunOnDisk {
    pub fn read(folder: &Path) -> Result<Self> {
        let task = LoadedExperiment::load_file(&folder.join(EXPERIMENT))?.compile()?;
        let world = &task.world;
        let loaded = LoadedController::load(&folder.join(CONTROLLER), Some(&world.task))?;
        let controller = &loaded.saved.controller;
        let subject = Subject::of(controller, &world.task);

        let mut result: RunResult = read_json(&folder.join(RESULT))?;
        result.controller = Some(folder.join(CONTROLLER).display().to_string());
        let mut is_retested = false;
        if result.subject.as_ref() != Some(&subject) {
            let test = summarise(world, controller, &world.test_trials(result.seed), world.task.test.trials);
            let test = test.map_err(|fault| task.locate(fault))?;
            // Without fingerprints, an equal test is the evidence that nothing has changed.
            is_retested = result.subject.is_some() || test != result.test;
            result = RunResult { test, ..result }.about(world, controller).map_err(|fault| task.locate(fault))?;
        }
        let check = StoredCheck::read(folder)?.filter(|check| check.answers(&task.loaded.experiment, &subject));
        let check = check.map(|check| check.checked);
        let asks_for_proof = task.loaded.experiment.proof.is_some();
        result.verdict = check.as_ref().filter(|_| asks_for_proof).map(|checked| checked.verdict);
        Ok(Self { task, controller: loaded, result, is_retested, check })
    }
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
