//! `train`: evolves or learns a controller, tests it, and keeps the run in a folder.

mod measuring;

use crate::folders::checkpoint::{self, Checkpoint};
use crate::folders::layout::{CONTROLLER, EXPERIMENT};
use crate::folders::run::{Found, Permissions, RunFolder};
use crate::folders::run_result::read_history;
use crate::folders::{edited_rules, numbered};
use crate::{Error, LoadedController, LoadedExperiment, NoProgress, Progress, Result, RunResult};
use glassbot_experiments::{CompiledExperiment, ProofPlan, RunState};
use glassbot_simulation::Stopped;
use glassbot_training::{Generation, Trained};
use glassbot_verification::{Checked, Verdict};
use measuring::RunOnDisk;
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const CHECKPOINT_EVERY: Duration = Duration::from_secs(2);
/// The `proof.success_rate` of a request to prove, where the task has no `[proof]` table.
const PROVED_SUCCESS_RATE: f64 = 0.9;

/// Where a run is kept.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum RunLocation {
    /// Nowhere: no file is written.
    #[default]
    Memory,
    /// In a new folder `runs/NAME-N`, or on `resume` in the last of those.
    Numbered,
    /// In this folder.
    Folder(PathBuf),
}

/// The options of [`train`].
#[derive(Clone, Debug, Default)]
pub struct TrainRequest<'a> {
    /// One seed always gives the same champion. It is 1 by default, or on `resume` the run's own.
    pub seed: Option<u64>,
    /// A controller to begin from.
    pub start_from: Option<&'a LoadedController>,
    /// Train until the champion is proved never to crash, also if the task has no `[proof]` table.
    pub prove: bool,
    /// Where to keep the run.
    pub out: RunLocation,
    /// Go on with the run that is there.
    pub resume: bool,
    /// Replace whatever is there, once the new run has finished.
    pub force: bool,
}

/// The result of [`train`].
#[derive(Clone, Debug, Serialize)]
pub struct TrainOutcome {
    /// Its costs, its test and its verdict.
    #[serde(flatten)]
    pub result: RunResult,
    /// The champion, with the robot and arena that it was made for.
    #[serde(skip)]
    pub champion: LoadedController,
    /// The learning curve.
    #[serde(skip)]
    pub history: Vec<Generation>,
    /// The champion's check, if there is one.
    #[serde(skip)]
    pub check: Option<Checked>,
    /// How many arenas its test has.
    #[serde(skip)]
    pub test_arenas: usize,
    /// Whether the experiment has a `[proof]` table.
    #[serde(skip)]
    pub asks_for_proof: bool,
    /// Whether its budget ends it at the first success.
    #[serde(skip)]
    pub until_success: bool,
    /// Where the run is kept.
    #[serde(skip)]
    pub folder: Option<PathBuf>,
    /// What is unusual about a resumed run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resumed: Option<Resumed>,
    /// The [`LoadedController::notes`] of the controller that it began from, or of a finished run's champion.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// How a run was resumed, where that was not simply from where it stopped.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case", tag = "how", content = "began_in")]
#[non_exhaustive]
pub enum Resumed {
    /// It had finished, and its controller or task has changed since. The test was run again.
    AfterEdit,
    /// This other version began it, and its checkpoint still fits.
    FromOlderCheckpoint(String),
    /// This other version began it, and its checkpoint does not fit. It went on from its best controller so far.
    FromBestController(String),
    /// This other version began it, and saved no controller that fits. It began again.
    FromTheBeginning(String),
}

impl TrainOutcome {
    /// False if the experiment asks for a proof, and the controller has none.
    pub fn passed(&self) -> bool {
        !self.asks_for_proof || self.result.verdict == Some(Verdict::Proved)
    }
}

/// Trains a controller, and tests it on trials that it never saw.
///
/// With a `[proof]` table, training ends once a champion is proved or the budget is spent. If it is cancelled, a run
/// that has a folder is saved for `resume`.
pub fn train(task: &LoadedExperiment, request: &TrainRequest, progress: &dyn Progress) -> Result<TrainOutcome> {
    train_watched(task, request, progress, &mut |_, _| ())
}

/// As [`train`], with no folder, and with no figure about the champion but its test.
pub(crate) fn train_bare(task: &LoadedExperiment, seed: u64) -> Result<Trained> {
    let active = ActiveRun { task: task.clone(), experiment: task.for_training()?, folder: None };
    active.train(&mut active.experiment.start(seed), &NoProgress, &mut |_, _| ())
}

/// Whether a folder holds an unfinished run of this task and request.
pub(crate) fn can_resume(folder: &Path, task: &LoadedExperiment, request: &TrainRequest) -> bool {
    as_requested(task, request).is_ok_and(|task| RunFolder::can_resume(folder, &task.experiment))
}

/// Is shown a run after each generation.
pub(crate) type Watcher<'a> = &'a mut dyn FnMut(&CompiledExperiment, &RunState);

/// As [`train`], with a `watch` that also sees the generation in which the run is cancelled.
pub(crate) fn train_watched(
    task: &LoadedExperiment,
    request: &TrainRequest,
    progress: &dyn Progress,
    watch: Watcher,
) -> Result<TrainOutcome> {
    let task = as_requested(task, request)?;
    let experiment = task.for_training()?;
    let path = match &request.out {
        RunLocation::Memory if request.resume => {
            let error = glassbot_formats::InputError::in_option("resume", "there is no run to go on with");
            return Err(error.advise("name its folder with", "out").into());
        }
        RunLocation::Memory => {
            let run = experiment.start(request.seed.unwrap_or(1));
            return ActiveRun { task, experiment, folder: None }.run_to_end(run, request, progress, watch);
        }
        RunLocation::Numbered => numbered::choose(None, request.resume, &task.experiment.name)?,
        RunLocation::Folder(path) => path.clone(),
    };

    let allowed = Permissions { resume: request.resume, force: request.force };
    match RunFolder::claim(&path, &task.experiment, request.seed, allowed)? {
        (_, Found::Finished) => as_it_is_now(path),
        (folder, Found::Own { seed }) => {
            let run = match Checkpoint::read(&folder.work)? {
                Some(saved) => saved.state().ok_or_else(|| checkpoint::damaged(&folder.work))?,
                None => experiment.start(seed),
            };
            let active = ActiveRun { task, experiment, folder: Some(folder) };
            let outcome = active.run_to_end(run, request, progress, watch);
            if let (Err(Error::BadInput(_)), Some(folder)) = (&outcome, &active.folder) {
                folder.give_up(&active.task.experiment)?;
            }
            outcome
        }
        (folder, Found::Older { seed, version }) => {
            let (active, run, resumed) = ActiveRun::take_over(folder, seed, version)?;
            Ok(TrainOutcome { resumed: Some(resumed), ..active.run_to_end(run, request, progress, watch)? })
        }
    }
}

/// The task with the controller to begin from, and the proof, that a request adds.
fn as_requested(task: &LoadedExperiment, request: &TrainRequest) -> Result<LoadedExperiment> {
    let mut task = task.clone();
    if let Some(start) = request.start_from {
        task = task.with_inputs_for(start).into_owned();
        task.experiment.start_from = Some(start.fitted_to(&task.experiment.task)?.clone());
    }
    if request.prove && task.experiment.proof.is_none() {
        task.experiment.proof = Some(ProofPlan { success_rate: PROVED_SUCCESS_RATE, ..ProofPlan::default() });
        // A proof is about the arenas that it trains in.
        task.experiment.task.training_arenas.clear();
    }
    Ok(task)
}

/// The outcome for a folder whose run has finished.
fn as_it_is_now(folder: PathBuf) -> Result<TrainOutcome> {
    let RunOnDisk { task, controller, result, is_retested, check } = RunOnDisk::read(&folder)?;
    Ok(TrainOutcome {
        result,
        champion: controller,
        history: read_history(&folder)?,
        check,
        test_arenas: task.world.task.arenas.len(),
        asks_for_proof: task.loaded.experiment.proof.is_some(),
        until_success: task.loaded.experiment.budget.until_success,
        note: edited_rules::note(&folder),
        folder: Some(folder),
        resumed: is_retested.then_some(Resumed::AfterEdit),
    })
}

/// An experiment that is being trained, and the folder that keeps it.
struct ActiveRun {
    task: LoadedExperiment,
    experiment: CompiledExperiment,
    folder: Option<RunFolder>,
}

impl ActiveRun {
    /// Goes on with a run of another version. Presets may have changed, so it keeps the folder's own experiment.
    fn take_over(folder: RunFolder, seed: u64, version: String) -> Result<(Self, RunState, Resumed)> {
        let mut task = LoadedExperiment::load_file(&folder.work.join(EXPERIMENT))?;
        let mut experiment = task.for_training()?;
        let saved = Checkpoint::read(&folder.work)?;
        let best = saved.as_ref().and_then(|saved| saved.best_controller(&experiment));
        let (run, resumed) = match saved.zip(best) {
            None => (experiment.start(seed), Resumed::FromTheBeginning(version)),
            Some((saved, best)) => match saved.state() {
                Some(run) => (run, Resumed::FromOlderCheckpoint(version)),
                None => {
                    task.experiment.start_from = Some(best);
                    experiment = task.for_training()?;
                    folder.write_experiment(&task.experiment)?;
                    let mut run = experiment.start(seed);
                    saved.hand_on_costs(&mut run);
                    if experiment.is_done(&run) {
                        // A trainer has no champion until it has had a generation.
                        run = experiment.start(seed);
                    }
                    (run, Resumed::FromBestController(version))
                }
            },
        };
        Ok((Self { task, experiment, folder: Some(folder) }, run, resumed))
    }

    /// Trains until the run is done, and tests its champion.
    fn train(&self, run: &mut RunState, progress: &dyn Progress, watch: Watcher) -> Result<Trained> {
        let Self { task, experiment, folder } = self;
        let mut saved_at = Instant::now();
        while !experiment.is_done(run) {
            let advanced = experiment.advance(std::slice::from_mut(run), progress);
            watch(experiment, run);
            self.save_if_cancelled(advanced, run)?;
            if let Some(folder) = folder
                && saved_at.elapsed() >= CHECKPOINT_EVERY
            {
                folder.write_checkpoint(run)?;
                saved_at = Instant::now();
            }
        }
        experiment.finish(run).map_err(|fault| task.locate(fault))
    }

    /// Also measures and checks the champion, and writes the files of a finished run.
    fn run_to_end(
        &self,
        mut run: RunState,
        request: &TrainRequest,
        progress: &dyn Progress,
        watch: Watcher,
    ) -> Result<TrainOutcome> {
        let Self { task, experiment, folder } = self;
        let world = experiment.world();
        let trained = self.train(&mut run, progress, watch)?;
        let check = self.save_if_cancelled(experiment.check(&run, &trained.controller, progress), &run)?;
        let mut result = RunResult::new(world, run.run.seed, &trained).map_err(|fault| task.locate(fault))?;
        result.verdict = check.as_ref().map(|checked| checked.verdict);
        if let Some(folder) = folder {
            folder.finish(&task.experiment, world, &trained, check.as_ref(), &result)?;
            result.controller = Some(folder.path.join(CONTROLLER).display().to_string());
        }
        Ok(TrainOutcome {
            result,
            champion: LoadedController::made_for(&task.experiment, trained.controller),
            history: trained.history,
            check,
            test_arenas: world.task.arenas.len(),
            asks_for_proof: task.experiment.proof.is_some(),
            until_success: task.experiment.budget.until_success,
            folder: folder.as_ref().map(|folder| folder.path.clone()),
            resumed: None,
            note: request.start_from.and_then(|start| start.note(&world.task.robot)),
        })
    }

    fn save_if_cancelled<T>(&self, outcome: std::result::Result<T, Stopped>, run: &RunState) -> Result<T> {
        if let (Err(Stopped::Cancelled), Some(folder)) = (&outcome, &self.folder) {
            folder.write_checkpoint(run)?;
            return Err(Error::Cancelled { folder: Some(folder.path.clone()) });
        }
        outcome.map_err(|stopped| self.task.locate(stopped))
    }
}
