//! Each command, done through the Rust API on the files of a case's folder. `interfaces.py` reads the same files.

use crate::cases::{Case, Driver};
use glassbot::commands::{
    self, CheckRequest, EvalRequest, ExplainRequest, ExportRequest, ImportRequest, ReportRequest, RunLocation,
    ShowRequest, SimplifyRequest, StudyRequest, TrainRequest,
};
use glassbot::{Check, LoadedController, LoadedExperiment, NoProgress, SavedController};
use glassbot_simulation::Random;
use glassbot_training::Training;
use std::fs;
use std::hint::black_box;
use std::path::Path;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Work {
    Show,
    Train,
    /// The task's test.
    Eval,
    PerTrial,
    Trace,
    Explain,
    Simplify,
    Check,
    Export,
    Report,
    /// Of four seeds.
    Study,
    Import,
    /// Sixteen seeds trained together, as a study does it. This is no command of its own.
    SideBySide,
}

const RULES: &str = "written.rules";
const SIMPLIFY_STEPS: u64 = 20_000_000;
const CHECK_SECONDS: f64 = 10.0;
const STUDY: &str = "format = 1\ntask = 'task.toml'\nseeds = 4\n[[variants]]\nname = 'only'";

/// Writes the files that a case's work reads.
pub fn prepare(case: &Case, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    let loaded = LoadedExperiment::load(case.task, &case.settings)?;
    let (training, task) = (Training::new(loaded.experiment.training_plan())?, &loaded.experiment.task);
    fs::write(folder.join("task.toml"), loaded.to_toml())?;
    let controller = match &case.driver {
        Driver::None => None,
        Driver::Rules(text) => fs::write(folder.join(RULES), text).map(|()| None)?,
        Driver::Random => Some(training.search_space.express(&training.search_space.random(&mut Random::new(1, 0)))),
        Driver::Trained => Some(glassbot::train(&loaded, 1)?.controller),
        Driver::Written { file, text } => {
            fs::write(folder.join(file), text)?;
            Some(LoadedController::load(&folder.join(file), Some(task))?.saved.controller)
        }
    };
    controller.map(|it| SavedController::new("timed", it, task).save(&folder.join("controller.toml"))).transpose()?;
    match case.work {
        Work::Report => perform(Work::Train, folder, &folder.join("run")).map(drop),
        Work::Import => Ok(fs::write(folder.join("map.pgm"), &case.map)?),
        Work::Study => Ok(fs::write(folder.join("study.toml"), STUDY)?),
        _ => Ok(()),
    }
}

/// Does the work once, from reading its files to writing `out`. Returns the steps, where those are the work.
pub fn perform(work: Work, folder: &Path, out: &Path) -> Result<Option<u64>> {
    let path = |name: &str| folder.join(name).display().to_string();
    let task = || LoadedExperiment::load(&path("task.toml"), &[]);
    // Rules in the world's units need the task's robot.
    let task_of_rules = folder.join(RULES).exists().then(task).transpose()?;
    let controller = || match &task_of_rules {
        Some(loaded) => LoadedController::load(&folder.join(RULES), Some(&loaded.experiment.task)),
        None => LoadedController::load(&folder.join("controller.toml"), None),
    };
    let out_path = || Some(out.to_path_buf());
    match work {
        Work::Show => _ = black_box(commands::show(&task()?, &ShowRequest::default())?.to_string()),
        Work::Train => {
            let request = TrainRequest { out: RunLocation::Folder(out.into()), ..TrainRequest::default() };
            let result = commands::train(&task()?, &request, &NoProgress)?.result;
            return Ok(Some(result.steps + result.test.steps));
        }
        Work::Eval | Work::PerTrial | Work::Trace => {
            let per_trial = out_path().filter(|_| work == Work::PerTrial);
            let trace = out_path().filter(|_| work == Work::Trace);
            let request = EvalRequest { test: true, per_trial, trace, ..EvalRequest::default() };
            return Ok(Some(commands::eval(&controller()?, &task()?.compile()?, &request, &NoProgress)?.summary.steps));
        }
        Work::Explain => {
            let task = task()?.compile()?;
            black_box(
                commands::explain(&controller()?, &ExplainRequest { task: Some(&task), ..ExplainRequest::default() })?
                    .to_string(),
            );
        }
        Work::Simplify => {
            let request =
                SimplifyRequest { max_rules: Some(6), steps: Some(SIMPLIFY_STEPS), ..SimplifyRequest::default() };
            black_box(commands::simplify(&controller()?, &task()?.compile()?, &request, &NoProgress)?);
        }
        Work::Check => {
            let request = CheckRequest {
                options: Check { seconds: CHECK_SECONDS, ..Check::default() },
                ..CheckRequest::default()
            };
            black_box(commands::check(&controller()?, &task()?.compile()?, &request, &NoProgress)?);
        }
        Work::Export => {
            _ = commands::export(&controller()?, &ExportRequest { out: out_path(), ..ExportRequest::default() })?
        }
        Work::Report => _ = commands::report(&folder.join("run"), &ReportRequest::default())?,
        Work::Study => {
            _ = commands::study(
                &path("study.toml"),
                &StudyRequest { out: out_path(), ..StudyRequest::default() },
                &NoProgress,
            )?
        }
        Work::Import => {
            _ = commands::import(
                &folder.join("map.pgm"),
                out,
                &ImportRequest { width: Some(4.0), ..ImportRequest::default() },
            )?
        }
        Work::SideBySide => {
            let trained =
                Training::new(task()?.experiment.training_plan())?.train_side_by_side(&(1..=16).collect::<Vec<_>>())?;
            return Ok(Some(trained.iter().map(|trained| trained.tally.spent.steps + trained.test.steps).sum()));
        }
    }
    Ok(None)
}
