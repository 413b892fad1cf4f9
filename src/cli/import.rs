use super::{Output, Settings};
use crate::controllers::Mealy;
use crate::files::{import, text};
use crate::{Controller, Error, Result};
use clap::Args;
use serde_json::json;
use std::path::PathBuf;

/// Turn another program's file into one of ours
#[derive(Args)]
#[command(after_help = "Example:\n  glassbot import rules.csv --task maze-rbf --out rules.toml")]
pub struct Import {
    /// A rule table (.csv), a Mealy string (.fsm) or a FREVO result (.zre)
    file: PathBuf,
    /// The task whose robot it is for [default: that of the paper that the format comes from]
    #[arg(long)]
    task: Option<String>,
    /// The file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    settings: Settings,
}

impl Import {
    pub(super) fn run(self) -> Result<Output> {
        text::check_not_an_input(&self.out, [&*self.file].into_iter().chain(self.task.as_ref().map(AsRef::as_ref)))?;
        let loaded = self.task.as_ref().map(|task| self.settings.load(task, None)).transpose()?;
        let saved = import::controller(&self.file, loaded.as_ref().map(|loaded| &loaded.experiment.task))?.ok_or_else(
            || Error::bad(self.file.display(), "this kind of file cannot be imported; see glassbot import --help"),
        )?;
        saved.save(&self.out)?;
        let string = match &saved.controller {
            Controller::Machine(machine) => {
                Mealy::from_machine(machine, saved.robot.max_command).map(|mealy| mealy.to_string())
            }
            _ => None,
        };
        let (kind, out) = (saved.controller.kind(), self.out.display().to_string());
        let text = format!("Wrote a {kind} to {out}. Next:\n  glassbot explain {out}\n");
        Ok(Output::new(json!({ "kind": kind, "controller": out, "string": string }), text))
    }
}
