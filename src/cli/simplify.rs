use super::progress::Progress;
use super::{Output, Settings};
use crate::analysis::simplify::{Options, simplify};
use crate::controllers::Machine;
use crate::files::text::check_not_an_input;
use crate::{Controller, LoadedController, Result, SavedController};
use clap::Args;
use clap::builder::RangedU64ValueParser;
use std::path::{Path, PathBuf};

/// Write the smallest machine that does a controller's job: exactly if it can, else by imitating and tuning
#[derive(Args)]
#[command(after_help = "Example:\n  glassbot simplify my-run/controller.toml maze-rbf --max-rules 8 --out simple.toml")]
pub struct Simplify {
    /// A controller file, a rule table (.csv), a Mealy string (.fsm) or a FREVO result (.zre)
    controller: PathBuf,
    /// A preset's name, or an experiment file
    task: String,
    /// At most this many rules, each state's "otherwise" included
    #[arg(long, value_name = "N", value_parser = up_to(Machine::MAX_RULES))]
    max_rules: Option<usize>,
    /// At most this many states
    #[arg(long, value_name = "N", value_parser = up_to(Machine::MAX_STATES))]
    max_states: Option<usize>,
    /// The machine file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Robot-steps to spend on tuning [default: some seconds' worth]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=Options::MAX_STEPS))]
    steps: Option<u64>,
    /// One seed always gives the same machine
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Replace the task's arena with a preset or file
    #[arg(long)]
    arena: Option<String>,
    #[command(flatten)]
    settings: Settings,
}

fn up_to(most: usize) -> RangedU64ValueParser<usize> {
    (1..=most as u64).into()
}

impl Simplify {
    pub(super) fn run(self) -> Result<Output> {
        let loaded = self.settings.load(&self.task, self.arena.as_deref())?;
        let world = loaded.world()?;
        let original = LoadedController::load(&self.controller, Some(&world.task))?.saved;
        check_not_an_input(&self.out, loaded.origins.names().map(Path::new).chain([&*self.controller]))?;
        let options =
            Options { max_rules: self.max_rules, max_states: self.max_states, seed: self.seed, steps: self.steps };
        let progress = Progress::new();
        let show = |status: glassbot_simulation::Status| {
            progress.show(status.share, || "tuning".into());
            Ok(())
        };
        let simplified =
            simplify(&world, &original.controller, &options, &show).map_err(|error| loaded.locate(error))?;
        SavedController::new(&original.name, Controller::Machine(simplified.machine.clone()), &world.task)
            .save(&self.out)?;

        let (out, task) = (self.out.display(), &self.task);
        let text = format!(
            "{simplified}\nSaved as {out}. Next:\n  glassbot explain {out} {task}\n  glassbot check {out} {task}\n"
        );
        let mut output = Output::new(simplified, text);
        output.json["controller"] = out.to_string().into();
        Ok(output)
    }
}
