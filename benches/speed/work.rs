//! Each command, done through the Rust API on the files of a case's folder. `interfaces.py` reads the same files.

use crate::cases::{Case, Driver};
use glassbot::files::evaluation::Evaluation;
use glassbot::files::run_folder::RunFolder;
use glassbot::files::study::{Changes, StudyFolder};
use glassbot::files::{drawing, experiment, export, import, report, study, text};
use glassbot::{Check, LoadedController, LoadedExperiment, Result, SavedController};
use glassbot_analysis::simplify::{Options, simplify};
use glassbot_experiments::study::Shard;
use glassbot_simulation::Random;
use glassbot_training::Training;
use std::hint::black_box;
use std::path::Path;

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

const SIMPLIFY_STEPS: u64 = 20_000_000;
const CHECK_SECONDS: f64 = 10.0;
const STUDY: &str = "format = 1\ntask = 'task.toml'\nseeds = 4\n[[variants]]\nname = 'only'";

/// Writes the files that a case's work reads.
pub fn prepare(case: &Case, folder: &Path) -> Result<()> {
    let loaded = LoadedExperiment::load(case.task, &case.settings)?;
    let (training, task) = (Training::new(loaded.experiment.training_plan())?, &loaded.experiment.task);
    text::write(&folder.join("task.toml"), experiment::to_toml(&loaded.experiment, ""))?;
    let controller = match &case.driver {
        Driver::None => None,
        Driver::Random => Some(training.search_space.express(&training.search_space.random(&mut Random::new(1, 0)))),
        Driver::Trained => Some(glassbot::train(&loaded, 1)?.controller),
        Driver::Written { file, text } => {
            text::write(&folder.join(file), text)?;
            Some(LoadedController::load(&folder.join(file), Some(task))?.saved.controller)
        }
    };
    controller.map(|it| SavedController::new("timed", it, task).save(&folder.join("controller.toml"))).transpose()?;
    match case.work {
        Work::Report => perform(Work::Train, folder, &folder.join("run")).map(drop),
        Work::Import => text::write(&folder.join("map.pgm"), &case.map),
        Work::Study => text::write(&folder.join("study.toml"), STUDY),
        _ => Ok(()),
    }
}

/// Does the work once, from reading its files to writing `out`. Returns the steps, where those are the work.
pub fn perform(work: Work, folder: &Path, out: &Path) -> Result<Option<u64>> {
    let path = |name: &str| folder.join(name).display().to_string();
    let task = || LoadedExperiment::load(&path("task.toml"), &[]);
    let controller = || LoadedController::load(&folder.join("controller.toml"), None).map(|it| it.saved.controller);
    match work {
        Work::Show => _ = black_box(drawing::draw(&task()?.for_training()?.world().task.arenas[0])),
        Work::Train => {
            let task = task()?;
            let result = RunFolder::open(out)?.train(&task, &task.for_training()?, None, false, |_| true)?;
            return Ok(Some(result.steps + result.test.steps));
        }
        Work::Eval | Work::PerTrial | Work::Trace => {
            let (world, only_for) = (task()?.world()?, |wanted| (work == wanted).then(|| out.into()));
            let (per_trial, trace) = (only_for(Work::PerTrial), only_for(Work::Trace));
            let evaluation = Evaluation { seed: 1, test: true, per_trial, trace, ..Evaluation::default() };
            return Ok(Some(evaluation.run(&world, &controller()?, |_, _| Ok(()))?.steps));
        }
        Work::Explain => _ = black_box(glassbot::explain(&task()?, &controller()?, 1)?.to_string()),
        Work::Simplify => {
            let options = Options { max_rules: Some(6), max_states: None, seed: 1, steps: Some(SIMPLIFY_STEPS) };
            black_box(simplify(&task()?.world()?, &controller()?, &options, &glassbot_simulation::NoProgress)?);
        }
        Work::Check => {
            black_box(glassbot::check(
                &task()?,
                &controller()?,
                &Check { seconds: CHECK_SECONDS, ..Check::default() },
            )?);
        }
        Work::Export => {
            let (file, overrides) = (folder.join("controller.toml"), export::Overrides::default());
            export::export_file(&file, &overrides, export::Format::C, export::DEFAULT_NAME, Some(out))?;
        }
        Work::Report => _ = report::write(&folder.join("run"))?,
        Work::Study => {
            let study = study::load(&path("study.toml"), &Changes::default())?;
            StudyFolder::open(out, study)?.run(Shard::WHOLE, |_, _| true)?;
        }
        Work::Import => {
            let (file, options) = (folder.join("map.pgm"), import::ArenaOptions { width: Some(4.0), invert: false });
            import::Import { file, task: None, settings: Vec::new(), options, out: out.into() }.run()?;
        }
        Work::SideBySide => {
            let trained =
                Training::new(task()?.experiment.training_plan())?.train_side_by_side(&(1..=16).collect::<Vec<_>>())?;
            return Ok(Some(trained.iter().map(|trained| trained.tally.spent.steps + trained.test.steps).sum()));
        }
    }
    Ok(None)
}
