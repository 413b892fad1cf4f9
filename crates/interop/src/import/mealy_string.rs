//! The light paper's string for a Mealy machine, alone in a file. Lines that begin with # are comments.

use glassbot_controllers::{Controller, Mealy};
use glassbot_formats::{Result, Source};
use glassbot_simulation::task::Robot;

pub fn read(source: &Source, robot: &Robot) -> Result<Controller> {
    let blank_comment =
        |line: &str| if line.trim_start().starts_with('#') { " ".repeat(line.len()) } else { line.into() };
    let text: String = source.text.split_inclusive('\n').map(blank_comment).collect();
    let mealy = Mealy::parse(&text).map_err(|(offset, message)| source.error_at_byte(offset, message))?;
    mealy.to_machine(robot).map(Controller::Machine).map_err(|fault| source.error_on_line(1, fault.message))
}
