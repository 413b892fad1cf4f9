//! Controllers as other programs take them. The text of each format is in `templates/export`.

mod code;
mod dot;
mod names;
mod output;
mod webots;

pub use output::Rendered;

use code::Code;
use glassbot_controllers::{Controller, Mealy};
use glassbot_formats::controller::ControllerFile;
use glassbot_formats::{InputError, Result};
use glassbot_simulation::validation::unknown;
use serde::Serialize;
use std::str::FromStr;

/// What a controller can be exported as.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// A C header and source file.
    C,
    /// One Python module.
    Python,
    /// A Webots project: a world and its controller.
    Webots,
    /// A graph for Graphviz.
    Dot,
    /// The light paper's string for a Mealy machine.
    Fsm,
}

impl FromStr for Format {
    type Err = String;

    fn from_str(word: &str) -> std::result::Result<Self, String> {
        let all = [
            ("c", Self::C),
            ("python", Self::Python),
            ("webots", Self::Webots),
            ("dot", Self::Dot),
            ("fsm", Self::Fsm),
        ];
        let found = all.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
        found.map(|&(_, format)| format).ok_or_else(|| unknown("format", word, all.map(|(name, _)| name)))
    }
}

/// The files of one format. `name` names them, and begins each public name in C.
pub fn render(saved: &ControllerFile, to: Format, name: &str) -> Result<Rendered> {
    names::check_export_name(name)?;
    // Names go into code on the strength of these checks.
    saved.robot.check().map_err(|fault| fault.under("robot"))?;
    saved.controller.check().and_then(|()| saved.controller.check_fits(&saved.robot))?;
    let one_file = |ending: &str, text| Rendered { files: vec![(format!("{name}.{ending}"), text)], notes: Vec::new() };
    Ok(match to {
        Format::C => Code::c(saved, name),
        Format::Python => one_file("py", Code::python(saved)),
        Format::Webots => webots::render(saved, name)?,
        Format::Dot => one_file("dot", dot::render(saved)),
        Format::Fsm => one_file("fsm", format!("{}\n", mealy_of(saved)?)),
    })
}

fn mealy_of(saved: &ControllerFile) -> Result<Mealy> {
    let mealy = match &saved.controller {
        Controller::Machine(machine) => Mealy::from_machine(machine, saved.robot.max_command),
        _ => None,
    };
    let message = "only a Mealy machine has a string: one whole threshold for each input, no timers, \
                   and speeds in the string's steps; try the format `dot`";
    mealy.ok_or_else(|| InputError::in_option("to", message))
}
