//! `report`: writes a page about one controller, or about the run, the check or the study in a folder.

use crate::disk::{Mark, Outputs, read_json};
use crate::folders::check::StoredCheck;
use crate::folders::edited_rules;
use crate::folders::layout::{
    CHECK, CHECKED_CONTROLLER, CHECKED_TASK, CONTROLLER, EXPERIMENT, HISTORY, RESULT, RUN, STUDY,
};
use crate::folders::page::write_page;
use crate::folders::run_result::read_history;
use crate::{CompiledTask, Controller, Error, LoadedController, LoadedExperiment, Result, RunResult, Subject};
use glassbot_analysis::survey::RunSurvey;
use glassbot_analysis::tolerance::Tolerances;
use glassbot_formats::InputError;
use glassbot_report::plot::Page;
use glassbot_report::{CheckStatus, RunReport, TrainingCosts, pictures_that_fit};
use glassbot_training::Generation;
use serde::Serialize;
use std::path::{Path, PathBuf};

/// The options of [`report`].
#[derive(Clone, Debug, Default)]
pub struct ReportRequest<'a> {
    /// The task in which a controller's file drives. By default it is that of the run in whose folder the file lies.
    pub task: Option<&'a CompiledTask>,
    /// Replace a page or figure that was edited.
    pub force: bool,
}

/// The result of [`report`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ReportOutcome {
    /// The page.
    pub report: PathBuf,
    /// Its figures, as SVG files.
    pub plots: Vec<PathBuf>,
    /// Whether it is about a controller's file, and not a folder.
    #[serde(skip)]
    pub is_of_file: bool,
    /// See [`LoadedController::notes`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// For a folder, writes `report.html` in it, and the figures under `plots/`. For a controller's file, writes a page
/// beside it: `wall.html` for `wall.rules`.
pub fn report(path: &Path, request: &ReportRequest) -> Result<ReportOutcome> {
    if request.task.is_some() || path.is_file() {
        return report_controller(path, request);
    }
    let (report, plots) = write_page(path, &page(path)?, &Outputs::new("report", request.force))?;
    let is_unfinished = path.join(RUN).exists() && !path.join(RESULT).exists();
    let unfinished = || "This run is unfinished, so the page lacks its training. Resume it to finish it.".to_string();
    let note = is_unfinished.then(unfinished).or_else(|| edited_rules::note(path));
    Ok(ReportOutcome { report, plots, is_of_file: false, note })
}

fn report_controller(file: &Path, request: &ReportRequest) -> Result<ReportOutcome> {
    let of_run;
    let task = match request.task {
        Some(task) => task,
        None => {
            of_run = LoadedExperiment::beside(file)?.compile()?;
            &of_run
        }
    };
    let controller = LoadedController::load(file, Some(&task.world.task))?;
    let task = &*task.with_inputs_for(&controller)?;
    let report = file.with_extension("html");
    let outputs = Outputs::new("report", request.force).reading([file]);
    outputs.check(&report, Mark::XML)?;
    let fitted = controller.fitted_to(&task.world.task)?;
    let page = controller_page(task, &controller.saved.name, fitted, None, None, Vec::new())?;
    outputs.write(&report, Mark::XML, &page.html())?;
    Ok(ReportOutcome { report, plots: Vec::new(), is_of_file: true, note: controller.note(&task.world.task.robot) })
}

fn page(folder: &Path) -> Result<Page> {
    let has = |name: &str| folder.join(name).exists();
    if has(STUDY) {
        super::study::stored_page(folder)
    } else if has(EXPERIMENT) && has(CONTROLLER) {
        page_of(folder, CONTROLLER, EXPERIMENT)
    } else if has(CHECK) {
        page_of(folder, CHECKED_CONTROLLER, CHECKED_TASK)
    } else if has(EXPERIMENT) {
        let error = InputError::in_file(folder.display(), "the run in this folder has no controller yet");
        Err(error.advise("finish it by training with", "resume").into())
    } else {
        let what = if folder.is_dir() { "this folder holds no run or study" } else { "this is not a folder" };
        Err(Error::bad_file(folder, format_args!("{what}; name one that `train` or `study` wrote")))
    }
}

/// The page for two of the folder's files, as they are now.
fn page_of(folder: &Path, controller_file: &str, task_file: &str) -> Result<Page> {
    let task = LoadedExperiment::load_file(&folder.join(task_file))?.compile()?;
    let loaded = LoadedController::load(&folder.join(controller_file), Some(&task.world.task))?;
    let task = &*task.with_inputs_for(&loaded)?;
    let is_run = controller_file == CONTROLLER;
    let has = |name: &str| is_run && folder.join(name).exists();
    let result = has(RESULT).then(|| read_json(&folder.join(RESULT))).transpose()?;
    let history = if has(HISTORY) { read_history(folder)? } else { Vec::new() };
    let name = &task.loaded.experiment.name;
    controller_page(task, name, &loaded.saved.controller, StoredCheck::read(folder)?, result, history)
}

/// The page for a controller in a task. The check is shown only if it is about them.
fn controller_page(
    task: &CompiledTask,
    name: &str,
    controller: &Controller,
    stored: Option<StoredCheck>,
    result: Option<RunResult>,
    history: Vec<Generation>,
) -> Result<Page> {
    let world = &task.world;
    let subject = Subject::of(controller, &world.task);
    let has_same_scoring = stored.as_ref().is_some_and(|stored| stored.subject.scoring == subject.scoring);
    let check = match &stored {
        Some(StoredCheck { subject: checked_subject, checked }) => match checked_subject.difference_from(&subject) {
            None => CheckStatus::Checked(checked),
            Some(part) => CheckStatus::OfAnother(part),
        },
        None if task.loaded.experiment.proof.is_some() => CheckStatus::Missing,
        None => CheckStatus::NotAsked,
    };
    let training = result.map(|result| TrainingCosts {
        seed: result.seed,
        generations: result.generations,
        evaluations: result.evaluations,
        steps: result.steps,
        seconds: result.seconds,
        first_success: result.first_success,
        is_edited_since: result.subject.is_some_and(|trained| trained != subject),
        archive: result.archive,
    });
    let seed = training.as_ref().map_or(1, |training| training.seed);
    let checked = if let CheckStatus::Checked(checked) = check { Some(checked) } else { None };
    let survey = RunSurvey::new(world, controller, seed, checked, has_same_scoring, pictures_that_fit)
        .map_err(|fault| task.locate(fault))?;
    let tolerances = &Tolerances::measure(world, controller, seed).map_err(|fault| task.locate(fault))?;
    Ok(RunReport { name, world, controller, survey: &survey, tolerances, training, history, check }.page())
}
