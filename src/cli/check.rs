use super::progress::Progress;
use super::{Output, Settings};
use crate::files::check::{open_folder, save, text};
use crate::{Error, LoadedController, Result};
use clap::Args;
use glassbot_simulation::ValidationError;
use glassbot_verification::{self as check, Errors};
use std::path::{Path, PathBuf};

/// Prove that a controller never crashes, or show a start from which it does
#[derive(Args)]
#[command(after_help = "Example:\n  glassbot check my-run/controller.toml maze-safe --sensor-error 0.1 --out my-run")]
pub struct Check {
    /// A controller file, a rule table (.csv), a Mealy string (.fsm) or a FREVO result (.zre)
    controller: PathBuf,
    /// A preset's name, or an experiment file; its test.clearance sets how near the walls a start may be
    task: String,
    /// Replace the task's arena with a preset or file
    #[arg(long)]
    arena: Option<String>,
    /// Give up after this many seconds
    #[arg(long, value_name = "S", default_value_t = check::Check::default().seconds)]
    time: f64,
    /// Give up before the proof takes more memory than this
    #[arg(long, value_name = "MB", default_value_t = check::Check::default().megabytes)]
    memory: u64,
    /// Let every reading be off by this share (0.1 is 10%), on top of the robot's own noise
    #[arg(long, value_name = "E", default_value_t = 0.0)]
    sensor_error: f64,
    /// Let each wheel's speed be off by this share in every step, on top of the robot's own noise
    #[arg(long, value_name = "E", default_value_t = 0.0)]
    wheel_error: f64,
    /// Also decide a claim about the rules, such as "never drives forward when front is NEAR or nearer"
    #[arg(long = "claim", value_name = "CLAIM")]
    claims: Vec<String>,
    /// Sample this many trials, outside of --time [default: the task's test.trials]
    #[arg(long, value_name = "N")]
    trials: Option<u64>,
    /// Chooses the sampled and searched trials
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Save check.json, counterexample.csv and a map here, for `eval --starts` and `report`
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

impl Check {
    pub(super) fn run(self) -> Result<Output> {
        let check = check::Check {
            seed: self.seed,
            trials: self.trials,
            seconds: self.time,
            megabytes: self.memory,
            errors: Errors { sensor: self.sensor_error, wheel: self.wheel_error },
            claims: self.claims,
        };
        let bad_option =
            |fault: ValidationError| Error::bad(format_args!("--{}", fault.key.replace('_', "-")), fault.message);
        check.check().map_err(bad_option)?;
        let loaded = self.settings.load(&self.task, self.arena.as_deref())?;
        let world = loaded.world()?;
        let controller = LoadedController::load(&self.controller, Some(&world.task))?.saved.controller;
        check.decide_claims(&world, &controller).map_err(bad_option)?;
        let inputs: Vec<&Path> = loaded.origins.names().map(Path::new).chain([&*self.controller]).collect();
        let folder = self.out.as_deref().map(|path| open_folder(path, &inputs)).transpose()?;

        let progress = Progress::new();
        let show = |status: glassbot_simulation::Status| {
            progress.show(status.share, || "at most".into());
            Ok(())
        };
        let checked = check.run(&world, &controller, &show).map_err(|fault| loaded.locate(fault))?;
        folder.iter().try_for_each(|folder| save(&folder.path, &loaded.experiment, &world, &controller, &checked))?;
        Ok(Output { passed: checked.passed(), ..Output::new(&checked, text(&checked, &world, self.out.as_deref())) })
    }
}
