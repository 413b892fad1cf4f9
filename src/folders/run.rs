//! A run's folder while it is being written: what it was asked, and how far it has got.
//!
//! Every file is replaced in one step, and `result.json` comes last, so a kill at any moment leaves
//! a folder that can be resumed.

use super::checkpoint;
use super::layout::{CHECK_FILES, CHECKPOINT, CONTROLLER, EXPERIMENT, HISTORY, RESULT, RULES, RUN, START, STUDY};
use super::run_result::{RunResult, history_text};
use crate::disk::{FolderLock, Mark, Outputs, atomic, read_json};
use crate::{Error, Existing, LoadedExperiment, Result, SavedController, VERSION};
use glassbot_experiments::{Experiment, RunState};
use glassbot_formats::{FORMAT, InputError, experiment};
use glassbot_training::{Budget, Trained};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// `run.json`.
#[derive(Serialize, Deserialize)]
struct Identity {
    format: u32,
    /// The version that began the run.
    version: String,
    seed: u64,
    /// A checksum of the experiment as it was asked for.
    experiment: u32,
}

/// A run's folder, which this process alone may write to.
pub struct RunFolder {
    pub path: PathBuf,
    outputs: Outputs,
    /// Whether it held nothing that a run could have been read from.
    was_empty: bool,
    _lock: FolderLock,
}

/// What a folder held when a run claimed it.
pub enum Found {
    /// Nothing, or an unfinished run of this experiment and version.
    Own {
        seed: u64,
    },
    /// An unfinished run that another version began.
    Older {
        seed: u64,
        version: String,
    },
    Finished,
}

/// What the caller allows when the folder holds a run already.
#[derive(Clone, Copy)]
pub struct Permissions {
    pub resume: bool,
    pub force: bool,
}

impl RunFolder {
    /// Makes the folder this run's, or checks that it already is.
    pub fn claim(
        path: &Path,
        experiment: &Experiment,
        seed: Option<u64>,
        allowed: Permissions,
    ) -> Result<(Self, Found)> {
        let outputs = Outputs::new("train", allowed.force);
        let _lock = FolderLock::take(path)?;
        let was_empty = [RUN, EXPERIMENT, START, CONTROLLER, RULES].iter().all(|name| !path.join(name).exists());
        let folder = Self { path: path.into(), outputs, was_empty, _lock };
        let found = if allowed.resume && folder.has(RUN) {
            found_on_resuming(path, experiment, seed)?
        } else {
            folder.clear(experiment, allowed.force)?;
            let identity = Identity {
                format: FORMAT,
                version: VERSION.into(),
                seed: seed.unwrap_or(1),
                experiment: checksum(experiment),
            };
            atomic::write(&path.join(RUN), atomic::json_text(&identity))?;
            Found::Own { seed: identity.seed }
        };
        if matches!(found, Found::Own { .. }) && !folder.has(EXPERIMENT) {
            folder.write_experiment(experiment)?;
        }
        Ok((folder, found))
    }

    /// Whether a folder holds an unfinished run that this experiment can go on with. It changes nothing.
    pub fn can_resume(path: &Path, experiment: &Experiment) -> bool {
        matches!(found_on_resuming(path, experiment, None), Ok(Found::Own { .. } | Found::Older { .. }))
    }

    fn has(&self, name: &str) -> bool {
        self.path.join(name).exists()
    }

    /// Makes room for a new run. Without `force`, it is an error if that would replace anything.
    fn clear(&self, experiment: &Experiment, force: bool) -> Result<()> {
        // The result goes first, so that a kill leaves no result without its run.
        let mut names = vec![RESULT, CHECKPOINT, CONTROLLER, RULES, HISTORY, EXPERIMENT, START, RUN];
        if experiment.proof.is_some() {
            names.extend(CHECK_FILES);
        }
        if force {
            Outputs::new("report", false).remove_if_own(&self.path.join(glassbot_report::PAGE))?;
            return names.into_iter().try_for_each(|name| atomic::remove(&self.path.join(name)));
        }
        if self.has(STUDY) {
            return Err(Error::would_replace(&self.path, Existing::Study));
        }
        if self.has(RUN) {
            let found = if self.has(RESULT) { Existing::FinishedRun } else { Existing::UnfinishedRun };
            return Err(Error::would_replace(&self.path, found));
        }
        match names.into_iter().find(|name| self.has(name)) {
            Some(name) => Err(Error::would_replace(&self.path.join(name), Existing::ForeignFile)),
            None => Ok(()),
        }
    }

    /// Writes the experiment in place of the folder's own.
    pub fn write_experiment(&self, experiment: &Experiment) -> Result<()> {
        if let Some(controller) = &experiment.start_from {
            let start = SavedController::new("start", controller.clone(), &experiment.task);
            atomic::write(&self.path.join(START), start.to_toml())?;
        }
        atomic::write(&self.path.join(EXPERIMENT), experiment::to_toml(experiment, START))
    }

    pub fn write_checkpoint(&self, run: &RunState) -> Result<()> {
        checkpoint::write(&self.path, run)?;
        atomic::write(&self.path.join(HISTORY), history_text(&run.run.history))
    }

    fn holds_unedited(&self, experiment: &Experiment) -> bool {
        let stored = std::fs::read_to_string(self.path.join(EXPERIMENT));
        stored.is_ok_and(|text| text == experiment::to_toml(experiment, START))
    }

    /// Takes back a new run that has saved no work, so that the mended task can have the folder.
    pub fn give_up(&self, experiment: &Experiment) -> Result<()> {
        if self.was_empty && !self.has(CHECKPOINT) && self.holds_unedited(experiment) {
            [EXPERIMENT, START, RUN].iter().try_for_each(|name| atomic::remove(&self.path.join(name)))?;
        }
        Ok(())
    }

    /// Writes the files of a finished run.
    pub fn finish(&self, experiment: &Experiment, trained: &Trained, result: &RunResult) -> Result<()> {
        if experiment.budget.seconds.is_some() && self.holds_unedited(experiment) {
            // How far the clock let it get is what reproduces it.
            let budget = Budget { seconds: None, generations: Some(result.generations), ..experiment.budget };
            self.write_experiment(&Experiment { budget, ..experiment.clone() })?;
        }
        let champion = SavedController::new(&experiment.name, trained.controller.clone(), &experiment.task);
        self.outputs.write(&self.path.join(CONTROLLER), Mark::None, &champion.to_toml())?;
        if let Some(rules) = champion.to_rules() {
            self.outputs.write(&self.path.join(RULES), Mark::None, &rules)?;
        }
        atomic::write(&self.path.join(HISTORY), history_text(&trained.history))?;
        let stored = RunResult { controller: Some(CONTROLLER.into()), ..result.clone() };
        atomic::write(&self.path.join(RESULT), atomic::json_text(&stored))?;

        // The run is safe now, so leftovers that will not go are no failure.
        for entry in std::fs::read_dir(&self.path).into_iter().flatten().flatten() {
            let name = entry.file_name();
            if name == CHECKPOINT || name.to_string_lossy().starts_with(atomic::UNFINISHED) {
                _ = std::fs::remove_file(entry.path());
            }
        }
        Ok(())
    }
}

fn checksum(experiment: &Experiment) -> u32 {
    crc32fast::hash(&serde_json::to_vec(experiment).expect("an experiment has only text keys"))
}

/// It is an error if the folder's run is of another experiment or seed.
fn found_on_resuming(path: &Path, experiment: &Experiment, seed: Option<u64>) -> Result<Found> {
    let has = |name: &str| path.join(name).exists();
    let identity: Identity = read_json(&path.join(RUN))?;
    let is_older = identity.version != VERSION;
    // A preset may have changed since an older run began, so only the name can tell that it is the same task.
    let is_same = if is_older {
        !has(EXPERIMENT) || LoadedExperiment::load_file(&path.join(EXPERIMENT))?.experiment.name == experiment.name
    } else {
        identity.experiment == checksum(experiment)
    };
    if !is_same {
        let error = InputError::in_file(path.display(), "the run in this folder is of a different experiment");
        return Err(error.advise("resume it with the same task, and the same values for", "set").into());
    }
    if seed.is_some_and(|seed| seed != identity.seed) {
        return Err(Error::bad_file(path, format_args!("the run in this folder has seed {}", identity.seed)));
    }
    if has(RESULT) {
        return Ok(Found::Finished);
    }

    Ok(if is_older && has(EXPERIMENT) {
        Found::Older { seed: identity.seed, version: identity.version }
    } else {
        Found::Own { seed: identity.seed }
    })
}
