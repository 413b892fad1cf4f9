//! A check as files: its verdict, copies of what was checked, and a crash that `eval` replays.

use super::layout::{
    CHECK, CHECK_MAP, CHECKED_CONTROLLER, CHECKED_TASK, CONTROLLER, COUNTEREXAMPLE, EXPERIMENT, RESULT, STUDY,
};
use crate::disk::atomic::FileSet;
use crate::disk::{Mark, Outputs, atomic, read_json};
use crate::{Error, Existing, LoadedController, LoadedExperiment, Result, SavedController, Subject};
use glassbot_controllers::Controller;
use glassbot_experiments::Experiment;
use glassbot_formats::{FORMAT, experiment, starts};
use glassbot_simulation::World;
use glassbot_simulation::task::{Imperfection, Imperfections};
use glassbot_verification::{Check, Checked, Errors, Verdict};
use serde::{Deserialize, Serialize};
use std::path::Path;

/// `check.json`.
#[derive(Serialize, Deserialize)]
struct CheckFile {
    format: u32,
    /// A file of format 1 has none.
    subject: Option<Subject>,
    #[serde(flatten)]
    checked: Checked,
}

/// A folder's check, and what it is about.
pub struct StoredCheck {
    pub subject: Subject,
    pub checked: Checked,
}

impl StoredCheck {
    /// The folder's check, if it has one.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(CHECK);
        if !path.exists() {
            return Ok(None);
        }
        let CheckFile { format, subject, checked } = read_json(&path)?;
        if !(1..=FORMAT).contains(&format) {
            return Err(Error::bad_file(&path, format_args!("this glassbot reads formats 1 to {FORMAT}")));
        }
        let subject = subject.map_or_else(|| subject_of(folder, CHECKED_CONTROLLER, CHECKED_TASK), Ok)?;
        Ok(Some(Self { subject, checked }))
    }

    /// Whether it is a run's verdict: it is about `subject`, and of what the experiment's `[proof]` table asks for.
    pub fn answers(&self, experiment: &Experiment, subject: &Subject) -> bool {
        let Checked { verdict, property, proof, .. } = &self.checked;
        // Only a proof claims too much if it allows for too little.
        let is_wide_enough =
            *verdict != Verdict::Proved || covers_proof(experiment, proof.errors, &proof.imperfections);
        self.subject.shares_verdict_with(subject) && property.is_no_crash() && is_wide_enough
    }
}

/// Whether these errors and ranges take in all that an experiment's `[proof]` table asks for.
fn covers_proof(experiment: &Experiment, errors: Errors, ranges: &Imperfections) -> bool {
    let Some(plan) = &experiment.proof else { return true };
    let wanted = overlaid(&experiment.task.robot.imperfections, &plan.imperfections);
    let is_covered = |kind: Imperfection| {
        let [range, wanted] = [ranges, &wanted].map(|all| all.get(kind));
        range.low <= wanted.low && wanted.high <= range.high
    };
    errors.sensor >= plan.sensor_error
        && errors.wheel >= plan.wheel_error
        && Imperfection::ALL.into_iter().all(is_covered)
}

/// A robot's ranges, with some replaced.
fn overlaid(own: &Imperfections, replacements: &Imperfections) -> Imperfections {
    let mut ranges = own.clone();
    ranges.0.extend(&replacements.0);
    ranges
}

/// The subject that two of a folder's files make.
fn subject_of(folder: &Path, controller_file: &str, task_file: &str) -> Result<Subject> {
    let task = LoadedExperiment::load_file(&folder.join(task_file))?.experiment.task;
    let loaded = LoadedController::load(&folder.join(controller_file), Some(&task))?;
    Ok(Subject::of(&loaded.saved.controller, &task))
}

/// Refuses a folder that a check of `subject` must not be written to without `force`.
pub fn refuse_other_work(folder: &Path, subject: &Subject, options: &Check) -> Result<()> {
    if folder.join(STUDY).exists() {
        return Err(Error::would_replace(folder, Existing::Study));
    }
    let is_proof_of_run = || -> Result<bool> {
        let run = subject_of(folder, CONTROLLER, EXPERIMENT)?;
        let experiment = &LoadedExperiment::load_file(&folder.join(EXPERIMENT))?.experiment;
        let is_checked = StoredCheck::read(folder)?.is_some_and(|check| check.answers(experiment, &run));
        let ranges = overlaid(&experiment.task.robot.imperfections, &options.imperfections);
        let asks_as_much = options.property.is_no_crash() && covers_proof(experiment, options.errors, &ranges);
        Ok(experiment.proof.is_some() && is_checked && !(subject.shares_verdict_with(&run) && asks_as_much))
    };
    if folder.join(RESULT).exists() && is_proof_of_run().unwrap_or(false) {
        return Err(Error::would_replace(folder, Existing::ProofOfRun));
    }
    Ok(())
}

/// Refuses a folder in which [`add`] would replace anything but an earlier check's untouched files.
pub fn check_room(folder: &Path, outputs: &Outputs) -> Result<()> {
    outputs.check(&folder.join(CHECK), Mark::HashFile)?;
    outputs.check(&folder.join(CHECK_MAP), Mark::XML)?;
    outputs.check(&folder.join(CHECKED_CONTROLLER), Mark::TOML)?;
    outputs.check(&folder.join(CHECKED_TASK), Mark::TOML)?;
    outputs.check(&folder.join(COUNTEREXAMPLE), Mark::HashFile)
}

/// Adds a check's files to a set. `check.json` goes first and comes last, so it never speaks of another check's.
pub fn add(
    set: &mut FileSet,
    folder: &Path,
    outputs: &Outputs,
    experiment: &Experiment,
    world: &World,
    controller: &Controller,
    checked: &Checked,
) -> Result<()> {
    check_room(folder, outputs)?;
    let mut alone = Experiment { start_from: None, ..experiment.clone() };
    if let Some(crash) = &checked.counterexample {
        alone.task = crash.replay_task(&checked.property.task(&alone.task)?);
    }
    let saved = SavedController::new(&experiment.name, controller.clone(), &world.task);
    let mut files =
        vec![(CHECKED_TASK.into(), experiment::to_toml(&alone, "")), (CHECKED_CONTROLLER.into(), saved.to_toml())];
    if let Some(crash) = &checked.counterexample {
        files.push((COUNTEREXAMPLE.into(), starts::counterexample_csv(crash)));
    }
    if let Some(map) = crate::picture::check_map(world, controller, checked)? {
        files.push((CHECK_MAP.into(), map.svg.as_str().into()));
    }
    let subject = Some(Subject::of(controller, &world.task));
    files.push((CHECK.into(), atomic::json_text(&CheckFile { format: FORMAT, subject, checked: checked.clone() })));

    for stale in [CHECK, COUNTEREXAMPLE, CHECK_MAP] {
        set.remove(folder.join(stale));
    }
    outputs.add_all(set, folder, &files).map(drop)
}
