//! A run's folder while it is being written: what it was asked, and how far it has got.
//!
//! Every file is replaced in one step, and `result.json` comes last, so a kill at any moment leaves
//! a folder that can be resumed. A forced run works in a folder inside, and replaces nothing until it has finished.

use super::layout::{
    CHECK_FILES, CHECKPOINT, CONTROLLER, ELITES, EXPERIMENT, HISTORY, REPLACEMENT, REPLACES, RESULT, RULES, RUN, START,
    STUDY,
};
use super::page::remove_page;
use super::run_result::{RunResult, history_text};
use super::{check, checkpoint, elites};
use crate::disk::atomic::FileSet;
use crate::disk::{FolderLock, Mark, Outputs, atomic, read_json};
use crate::{Error, Existing, LoadedExperiment, Result, SavedController, VERSION};
use glassbot_experiments::{Experiment, RunState};
use glassbot_formats::{FORMAT, InputError, experiment};
use glassbot_simulation::World;
use glassbot_training::{Budget, Trained, TrainerPlan};
use glassbot_verification::Checked;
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
    /// Where the unfinished run's files are: `path`, or the replacement's folder in it.
    pub work: PathBuf,
    force: bool,
    /// Whether this process began the run.
    is_new: bool,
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
        let _lock = FolderLock::take(path)?;
        let mut folder = Self { path: path.into(), work: path.into(), force: allowed.force, is_new: false, _lock };
        let replacement = path.join(REPLACEMENT);
        let found = match allowed.resume.then(|| found_on_resuming(&replacement, experiment, seed)) {
            Some(Ok(found)) => {
                let as_allowed = std::fs::read_to_string(replacement.join(REPLACES)).unwrap_or_default();
                if !allowed.force && as_allowed != folder.checksum_of_files(experiment) {
                    return Err(Error::would_replace(path, Existing::ForeignFile));
                }
                (folder.work, folder.force) = (replacement, true);
                found
            }
            Some(_) if folder.has(RUN) => found_on_resuming(path, experiment, seed)?,
            _ => folder.begin(experiment, seed.unwrap_or(1))?,
        };
        if matches!(found, Found::Own { .. }) && !folder.work.join(EXPERIMENT).exists() {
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

    fn is_replacing(&self) -> bool {
        self.work != self.path
    }

    /// Begins a new run. Without `force`, it is an error if that would replace anything.
    fn begin(&mut self, experiment: &Experiment, seed: u64) -> Result<Found> {
        let mut names = self.files_of_run(experiment);
        // Its elites' names are not known until it ends, so their whole folder counts as taken.
        if matches!(experiment.trainer, TrainerPlan::MapElites(_)) {
            names.push(ELITES.into());
        }
        let taken = names.into_iter().find(|name| self.has(name));
        if !self.force {
            self.refuse_other_work(taken.as_deref())?;
        }
        self.remove_replacement()?;
        if taken.is_some() {
            self.work = self.path.join(REPLACEMENT);
            atomic::write(&self.work.join(REPLACES), self.checksum_of_files(experiment))?;
        }
        let identity = Identity { format: FORMAT, version: VERSION.into(), seed, experiment: checksum(experiment) };
        atomic::write(&self.work.join(RUN), atomic::json_text(&identity))?;
        self.is_new = true;
        Ok(Found::Own { seed })
    }

    fn refuse_other_work(&self, taken: Option<&str>) -> Result<()> {
        if self.has(STUDY) {
            return Err(Error::would_replace(&self.path, Existing::Study));
        }
        if self.has(RUN) {
            let found = if self.has(RESULT) { Existing::FinishedRun } else { Existing::UnfinishedRun };
            return Err(Error::would_replace(&self.path, found));
        }
        taken.map_or(Ok(()), |name| Err(Error::would_replace(&self.path.join(name), Existing::ForeignFile)))
    }

    /// Of the files that a run of this experiment would replace.
    fn checksum_of_files(&self, experiment: &Experiment) -> String {
        let mut hasher = crc32fast::Hasher::new();
        for name in self.files_of_run(experiment) {
            hasher.update(&std::fs::read(self.path.join(name)).unwrap_or_default());
        }
        hasher.finalize().to_string()
    }

    fn remove_replacement(&self) -> Result<()> {
        let folder = self.path.join(REPLACEMENT);
        if !folder.exists() {
            return Ok(());
        }
        // Without this file, whatever a kill leaves is no run.
        atomic::remove(&folder.join(RUN))?;
        std::fs::remove_dir_all(&folder).map_err(|cause| Error::cannot_write(&folder, cause))
    }

    /// Writes the experiment in place of the folder's own.
    pub fn write_experiment(&self, experiment: &Experiment) -> Result<()> {
        if let Some(controller) = &experiment.start_from {
            let start = SavedController::new("start", controller.clone(), &experiment.task);
            atomic::write(&self.work.join(START), start.to_toml())?;
        }
        atomic::write(&self.work.join(EXPERIMENT), experiment::to_toml(experiment, START))
    }

    pub fn write_checkpoint(&self, run: &RunState) -> Result<()> {
        checkpoint::write(&self.work, run)?;
        atomic::write(&self.work.join(HISTORY), history_text(&run.run.history))
    }

    fn holds_unedited(&self, experiment: &Experiment) -> bool {
        let stored = std::fs::read_to_string(self.work.join(EXPERIMENT));
        stored.is_ok_and(|text| text == experiment::to_toml(experiment, START))
    }

    /// Takes back a new run that has saved no work, so that the mended task can have the folder.
    pub fn give_up(&self, experiment: &Experiment) -> Result<()> {
        if self.is_new && !self.work.join(CHECKPOINT).exists() && self.holds_unedited(experiment) {
            [EXPERIMENT, START, RUN].iter().try_for_each(|name| atomic::remove(&self.work.join(name)))?;
            self.remove_replacement()?;
        }
        Ok(())
    }

    /// Writes all the files of a finished run, or none.
    pub fn finish(
        &self,
        experiment: &Experiment,
        world: &World,
        trained: &Trained,
        checked: Option<&Checked>,
        result: &RunResult,
    ) -> Result<()> {
        if experiment.budget.seconds.is_some() && self.holds_unedited(experiment) {
            // How far the clock let it get is what reproduces it.
            let budget = Budget { seconds: None, generations: Some(result.generations), ..experiment.budget };
            self.write_experiment(&Experiment { budget, ..experiment.clone() })?;
        }
        let mut set = if self.is_replacing() { self.begin_replacing(experiment)? } else { FileSet::default() };
        if let Some(checked) = checked {
            let outputs = Outputs::new("check", self.force);
            check::add(&mut set, &self.path, &outputs, experiment, world, &trained.controller, checked)?;
        }
        let outputs = Outputs::new("train", self.force);
        let champion = SavedController::new(&experiment.name, trained.controller.clone(), &experiment.task);
        outputs.add(&mut set, &self.path.join(CONTROLLER), Mark::None, &champion.to_toml())?;
        if let Some(rules) = champion.to_rules() {
            outputs.add(&mut set, &self.path.join(RULES), Mark::None, &rules)?;
        }
        for (name, text) in elites::files(trained, &experiment.task.robot) {
            outputs.add(&mut set, &self.path.join(name), Mark::None, &text)?;
        }
        set.write(&self.path.join(HISTORY), history_text(&trained.history))?;
        let stored = RunResult { controller: Some(CONTROLLER.into()), ..result.clone() };
        set.write(&self.path.join(RESULT), atomic::json_text(&stored))?;
        if self.force {
            remove_page(&self.path)?;
        }
        set.commit()?;

        // The run is safe now, so leftovers that will not go are no failure.
        if self.is_replacing() {
            _ = self.remove_replacement();
        }
        _ = std::fs::remove_file(self.path.join(CHECKPOINT));
        for folder in [self.path.clone(), self.path.join(ELITES)] {
            for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
                if entry.file_name().to_string_lossy().starts_with(atomic::UNFINISHED) {
                    _ = std::fs::remove_file(entry.path());
                }
            }
        }
        Ok(())
    }

    /// A set that deletes the old run's files, and copies those that say what the new one was asked.
    fn begin_replacing(&self, experiment: &Experiment) -> Result<FileSet> {
        let mut set = FileSet::default();
        for name in self.files_of_run(experiment) {
            set.remove(self.path.join(name));
        }
        for name in [RUN, START, EXPERIMENT] {
            let own = self.work.join(name);
            if own.exists() {
                let contents = std::fs::read(&own).map_err(|cause| Error::bad_file(&own, cause))?;
                set.write(&self.path.join(name), contents)?;
            }
        }
        Ok(set)
    }

    /// The names that a run of this experiment takes, in the order for deleting them. The result comes after the elites
    /// that it lists and before the rest, so that a kill leaves no unlisted elite, and no result without its run.
    fn files_of_run(&self, experiment: &Experiment) -> Vec<String> {
        let mut names = elites::listed_in(&self.path);
        names.extend([RESULT, CHECKPOINT, CONTROLLER, RULES, HISTORY, EXPERIMENT, START, RUN].map(String::from));
        if experiment.proof.is_some() {
            names.extend(CHECK_FILES.map(String::from));
        }
        names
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
