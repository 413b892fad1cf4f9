use super::progress::Progress;
use super::{Output, Settings, words};
use crate::files::evaluation::Evaluation;
use crate::files::text::check_not_an_input;
use crate::{Error, LoadedController, Result};
use clap::Args;
use std::path::{Path, PathBuf};

/// Run a controller on many trials
#[derive(Args)]
#[command(after_help = "Example:\n  glassbot eval my-run/controller.toml light-net --trials 1000000")]
pub struct Eval {
    /// A controller file, a rule table (.csv), a Mealy string (.fsm) or a FREVO result (.zre)
    controller: PathBuf,
    /// A preset's name, or an experiment file
    task: String,
    /// Replace the task's arena with a preset or file
    #[arg(long)]
    arena: Option<String>,
    /// How many trials [default: the task's test.trials, or one for each row of --starts]
    #[arg(long, value_name = "N")]
    trials: Option<u64>,
    /// Chooses the trials and their noise
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Start as the task's test does, not from the arena's listed starts
    #[arg(long, conflicts_with = "starts")]
    test: bool,
    /// Start from these rows of x,y,heading_deg, and perhaps light_x,light_y
    #[arg(long, value_name = "IN.csv")]
    starts: Option<PathBuf>,
    /// Write a row for each trial
    #[arg(long, value_name = "OUT.csv")]
    per_trial: Option<PathBuf>,
    /// Write a row for each step of each trial
    #[arg(long, value_name = "OUT.csv")]
    trace: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

impl Eval {
    pub(super) fn run(self) -> Result<Output> {
        let loaded = self.settings.load(&self.task, self.arena.as_deref())?;
        let world = loaded.world()?;
        let controller = LoadedController::load(&self.controller, Some(&world.task))?.saved.controller;
        for output in self.per_trial.iter().chain(&self.trace) {
            check_not_an_input(
                output,
                loaded.origins.names().map(Path::new).chain(self.starts.as_deref()).chain([&*self.controller]),
            )?;
        }
        let absolute = |path: &Option<PathBuf>| std::path::absolute(path.as_ref()?).ok();
        if absolute(&self.trace).is_some_and(|trace| Some(trace) == absolute(&self.per_trial)) {
            return Err(Error::bad("--trace", "name another file than that of --per-trial"));
        }
        let evaluation = Evaluation {
            seed: self.seed,
            trials: self.trials,
            test: self.test,
            starts: self.starts,
            per_trial: self.per_trial,
            trace: self.trace,
        };
        let progress = Progress::new();
        let show = |done: u64, all: u64| {
            progress.show(done as f64 / all as f64, || format!("{} trials", words::count(done)));
            Ok(())
        };
        let summary = evaluation.run(&world, &controller, show).map_err(|error| loaded.locate(error))?;
        let text = format!(
            "{}{} trials, {} steps:\n{}Next:\n  glassbot check {} {}\n",
            words::impossible_levels(&world.task.robot),
            words::count(summary.trials),
            words::count(summary.steps),
            words::summary(&summary),
            self.controller.display(),
            self.task,
        );
        Ok(Output::new(summary, text))
    }
}
