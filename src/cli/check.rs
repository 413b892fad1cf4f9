//! `glassbot check`.

use super::arguments::{ControllerInTask, Force};
use super::output::Output;
use super::progress::Bar;
use crate::Result;
use crate::commands::{self, CheckRequest};
use crate::data::{Errors, Property, Stop};
use crate::folders::layout::{CHECKED_CONTROLLER, CHECKED_TASK, COUNTEREXAMPLE};
use crate::shell::quoted;
use crate::{Checked, Error, Verdict};
use clap::Args;
use std::path::PathBuf;

/// Prove that a controller never crashes, or show a start from which it does
#[derive(Args)]
#[command(after_help = "Example:\n  glassbot check my-run/controller.toml maze-safe --sensor-error 0.1 --out my-run")]
pub struct Check {
    #[command(flatten)]
    in_task: ControllerInTask,
    /// Also prove that it never leaves this zone: a name, a number from 1, or `track`
    #[arg(long, value_name = "ZONE")]
    stay_in: Option<String>,
    /// Prove that it reaches this zone from the arena's starts, with no crash on the way
    #[arg(long, value_name = "ZONE")]
    reach: Option<String>,
    /// The most steps that --reach may take
    #[arg(long, value_name = "STEPS")]
    within: Option<u32>,
    /// Give up after this many seconds
    #[arg(long, value_name = "S", default_value_t = crate::Check::default().seconds)]
    time: f64,
    /// Give up before the proof takes more memory than this
    #[arg(long, value_name = "MB", default_value_t = crate::Check::default().megabytes)]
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
    force: Force,
}

impl Check {
    pub(super) fn run(self) -> Result<Output> {
        let (controller, task) = self.in_task.load()?;
        let property = Property::of_options(self.stay_in.clone(), self.reach.clone(), self.within);
        let options = crate::Check {
            property: property.map_err(Error::of_option)?,
            seed: self.seed,
            trials: self.trials,
            seconds: self.time,
            megabytes: self.memory,
            errors: Errors { sensor: self.sensor_error, wheel: self.wheel_error },
            claims: self.claims.clone(),
            ..crate::Check::default()
        };
        let request = CheckRequest { options, out: self.out.clone(), force: self.force.force };
        let outcome = commands::check(&controller, &task, &request, &Bar::new())?;
        Ok(Output::new(&outcome, &outcome).next(self.hints(&outcome.checked)).passed_if(outcome.checked.passed()))
    }

    fn hints(&self, checked: &Checked) -> Vec<String> {
        match (&self.out, &checked.counterexample) {
            (Some(folder), Some(crash)) => {
                let [controller, task, starts] =
                    [CHECKED_CONTROLLER, CHECKED_TASK, COUNTEREXAMPLE].map(|name| quoted(folder.join(name)));
                let seed = crash.seed.map_or(String::new(), |seed| format!(" --seed {seed}"));
                vec![
                    format!("glassbot eval {controller} {task} --starts {starts}{seed}"),
                    format!("glassbot report {}", quoted(folder)),
                ]
            }
            (None, Some(_)) => {
                vec!["add --out DIR, to save the trial for `glassbot eval` and `glassbot report`".into()]
            }
            _ if checked.verdict == Verdict::Proved => vec![
                format!(
                    "glassbot export {} --task {} --to c --out robot",
                    quoted(&self.in_task.controller),
                    self.in_task.repeat_task()
                ),
                "or add --sensor-error 0.1, to see how much it can take".into(),
            ],
            _ => checked.proof.stopped_by.and_then(advice).into_iter().map(String::from).collect(),
        }
    }
}

/// The option or command that could turn an unknown verdict into a known one. The verdict's reason says the rest.
fn advice(stop: Stop) -> Option<&'static str> {
    match stop {
        Stop::Time => Some("allow more --time"),
        Stop::Memory => Some("allow more --memory"),
        Stop::Precision | Stop::StatedErrors => {
            Some("`glassbot train TASK --prove` trains rules with a guard, until they are proved")
        }
        Stop::NoRules => Some("`glassbot simplify` makes a machine of it, which can be proved"),
        Stop::TooManyRules => Some("`glassbot simplify` makes a smaller machine of it"),
        Stop::Clearance(_) | Stop::ListedStart(_) | Stop::Imperfections => None,
    }
}
