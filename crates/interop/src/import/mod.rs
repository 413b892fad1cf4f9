//! Importers of arenas, calibrations and controllers. A file's ending chooses its reader.

pub mod advice;
mod arena;
mod calibration;
mod floor;
pub mod frevo;
mod lighting;
mod line;
mod mealy_string;
mod micromouse;
mod outline;
mod picture;
mod pixels;
mod ros_map;
mod rule_table;
mod stand_in;
mod task_text;
mod webots;

pub use arena::{FoundArena, ImportedArena, NO_ZONE_IN_REACH, follows_line};
pub use calibration::ImportedRobot;
pub use task_text::section;

use crate::disk::{extension, read_source};
use calibration::step_response;
use glassbot_formats::controller::ControllerFile;
use glassbot_formats::csv_table::{CsvTable, column_name};
use glassbot_formats::{InputError, Result, Source};
use glassbot_simulation::Task;
use glassbot_simulation::validation::within;
use std::path::Path;

const WORLDS: &[&str] = &["wbt"];
const MAPS: &[&str] = &["yaml", "yml"];
const MAZES: &[&str] = &["txt", "map", "num", "maz", "maze"];
const PICTURES: &[&str] = &["png", "pgm", "pbm", "ppm", "pnm", "jpg", "jpeg", "gif", "bmp"];
const TABLES: &[&str] = &["csv", "tsv"];
const MEALY_STRING: &str = "fsm";
const FREVO_RESULT: &str = "zre";

/// The endings of the files that can be imported, each with its dot.
pub fn endings() -> Vec<String> {
    let all = [WORLDS, MAPS, MAZES, PICTURES, TABLES, &[MEALY_STRING, FREVO_RESULT]].concat();
    all.iter().map(|ending| format!(".{ending}")).collect()
}

/// What a file does not say of itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct ArenaOptions {
    /// The whole width, in metres.
    pub width: Option<f64>,
    /// In a picture, light is wall, or line.
    pub invert: bool,
    /// There is a line to follow. In a picture, it is what would otherwise be wall.
    pub line: bool,
}

/// Reads a Webots world, a ROS map, a picture or a micromouse maze, or gives `None` for any other ending.
///
/// The robot's radius decides which bodies are in its way, and how finely outlines are kept.
pub fn find_arena(path: &Path, options: ArenaOptions, radius: f64) -> Result<Option<FoundArena>> {
    let ArenaOptions { width, invert, line } = options;
    within("", width.unwrap_or(1.0), 1e-3..=1e6).map_err(|fault| InputError::in_option("width", fault.message))?;
    let found = match extension(path).as_str() {
        ending if PICTURES.contains(&ending) => picture::read(path, options, radius)?,
        _ if invert => return Err(InputError::in_option("invert", "this is only for a picture")),
        ending if MAZES.contains(&ending) => micromouse::read(path, width)?,
        _ if width.is_some() => {
            return Err(InputError::in_option("width", "this is only for a picture or a micromouse maze"));
        }
        ending if WORLDS.contains(&ending) => webots::read(&read_source(path)?, path, radius, line)?,
        ending if MAPS.contains(&ending) => ros_map::read(&read_source(path)?, path, radius)?,
        _ => return Ok(None),
    };
    if line && found.arena.track.is_none() {
        return Err(InputError::in_file(path.display(), "only a picture or a Webots world can show a line to follow"));
    }
    Ok(Some(found))
}

/// Reads a calibration or a step response of the task's robot, or gives `None` for a rule table or any other kind of file.
pub fn robot(path: &Path, task: &Task) -> Result<Option<ImportedRobot>> {
    if !is_table(path) {
        return Ok(None);
    }
    let source = read_source(path)?;
    let has_motors = |columns: &[String]| columns.iter().any(|column| rule_table::MOTORS.contains(&column.as_str()));
    let wanted = "`distance_cm,reading` for a calibration, `time,speed` for a step response, \
     or `left_motor` and `right_motor` for a rule table";
    if let Some(line) = line_of_leading_numbers(&source) {
        let message =
            "this table has no header; if it is a calibration, add a first line such as `distance_cm,reading`";
        return Err(source.error_on_line(line, message));
    }
    let is_header = |columns: &[String]| {
        has_motors(columns) || calibration::is_header(columns, &task.robot) || step_response::is_header(columns)
    };
    let names_sensors = |column: &str| {
        column == "sensor" || task.robot.sensors.iter().any(|sensor| column_name(&sensor.name) == column)
    };
    let begins_with_remarks = |columns: &[String]| is_header(&columns[1..]) && !names_sensors(&columns[0]);
    let table = CsvTable::read(&source, is_header, begins_with_remarks, wanted)?;
    let read = if step_response::is_header(&table.columns) { step_response::read } else { calibration::read };
    (!has_motors(&table.columns)).then(|| read(&table, task)).transpose()
}

/// The number of a file's first line, if no line has anything but numbers.
fn line_of_leading_numbers(source: &Source) -> Option<usize> {
    let is_numeric = |c: char| c.is_ascii_digit() || c.is_whitespace() || ",;.-+eE".contains(c);
    let first = source.text.lines().position(|line| line.contains(|c: char| c.is_ascii_digit()))?;
    source.text.chars().all(is_numeric).then_some(first + 1)
}

/// Reads a FREVO result (.zre), a Mealy string (.fsm) or a rule table (.csv), or gives `None` for any other ending.
///
/// These files do not describe a robot, so it is the task's, or else that of the paper they come from.
pub fn controller(path: &Path, task: Option<&Task>) -> Result<Option<ControllerFile>> {
    let Some(preset) = task_of_paper(path) else { return Ok(None) };
    let read = match extension(path).as_str() {
        FREVO_RESULT => frevo::read,
        MEALY_STRING => mealy_string::read,
        _ => rule_table::read,
    };
    let task = task.map_or_else(|| glassbot_formats::experiment::preset_task(preset), |task| Ok(task.clone()))?;
    let source = read_source(path)?;
    let controller = read(&source, &task.robot)?;
    controller
        .check()
        .and_then(|()| controller.check_fits(&task.robot))
        .map_err(|fault| source.error(fault.message))?;
    Ok(Some(ControllerFile::new(&path.file_stem().unwrap_or_default().to_string_lossy(), controller, &task)))
}

/// For a file that [`controller`] reads, the preset of the paper that its format comes from.
pub fn task_of_paper(path: &Path) -> Option<&'static str> {
    match extension(path).as_str() {
        FREVO_RESULT => Some("light-net"),
        MEALY_STRING => Some("light-mealy"),
        _ if is_table(path) => Some("maze-rbf"),
        _ => None,
    }
}

/// Whether a file's ending is that of a rule table or a calibration.
pub fn is_table(path: &Path) -> bool {
    TABLES.contains(&extension(path).as_str())
}
