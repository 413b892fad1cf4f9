//! Measures a champion for its run's result, when the run ends and again if its files are edited.

use crate::disk::read_json;
use crate::folders::check::StoredCheck;
use crate::folders::layout::{CONTROLLER, EXPERIMENT, RESULT};
use crate::{CompiledTask, LoadedController, LoadedExperiment, Result, RunResult, Subject, VERSION};
use glassbot_analysis::baselines::Baselines;
use glassbot_analysis::tolerance::Tolerances;
use glassbot_controllers::{Controller, summarise};
use glassbot_formats::FORMAT;
use glassbot_simulation::{ValidationError, World};
use glassbot_statistics::rate_interval;
use glassbot_training::Trained;
use glassbot_verification::Checked;
use std::path::Path;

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
