//! `import`: turns an arena, a calibration or a controller from elsewhere into a file of ours.

mod importer;

use crate::disk::{Mark, Outputs};
use crate::goal::Goal;
use crate::{Error, Result};
use glassbot_controllers::units::Units;
use glassbot_formats::InputError;
use glassbot_formats::toml_writer::to_value;
use glassbot_interop::import::{self, ImportedArena, ImportedRobot, section};
use glassbot_simulation::task::Robot;
use importer::Importer;
use serde::Serialize;
use std::path::{Path, PathBuf};

/// A bare width of more robot radii than this is taken for a slip: 18.5 m for an e-puck.
const WIDEST_BARE: f64 = 500.0;

/// The options of [`import()`].
#[derive(Clone, Debug, Default)]
pub struct ImportRequest {
    /// The task that it is for: a preset or a file. By default that of the goal, for a calibration `maze-best`, and
    /// for a controller its paper's task.
    pub task: Option<String>,
    /// By default, to follow a world's line if it has one, else to visit zones if there are any, else to explore.
    pub goal: Option<Goal>,
    /// The robot, in place of the task's or the world's: a preset or a file.
    pub robot: Option<String>,
    /// Overrides of the task, each `key=value`.
    pub settings: Vec<String>,
    /// The whole width of a picture or a micromouse maze, in metres.
    pub width: Option<f64>,
    /// Whether the width was typed without a unit. One that looks like centimetres is then refused.
    pub is_width_bare: bool,
    /// In a picture, take the light parts for walls, or for the line.
    pub invert: bool,
    /// Replace whatever file is there.
    pub force: bool,
}

/// The result of [`import()`].
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum ImportOutcome {
    /// An arena, which was written as a task.
    Arena {
        /// Always `arena`.
        kind: &'static str,
        /// The file that was written.
        file: PathBuf,
        /// The task that it is based on.
        task: String,
        /// x0, y0, x1 and y1.
        bounds: [f64; 4],
        /// Each listed start's x, y and heading in degrees.
        starts: Vec<[f64; 3]>,
        /// The step limit.
        steps: u32,
        /// How many shapes of wall it has.
        walls: usize,
        /// The arena, and what was skipped.
        #[serde(flatten)]
        imported: Box<ImportedArena>,
    },
    /// A calibration, which was written as a task.
    Robot {
        /// Always `robot`.
        kind: &'static str,
        /// The file that was written.
        file: PathBuf,
        /// The robot, and what was skipped.
        #[serde(flatten)]
        imported: Box<ImportedRobot>,
    },
    /// A controller.
    Controller {
        /// Such as `machine`.
        kind: &'static str,
        /// The file that was written.
        controller: PathBuf,
        /// The task whose robot it was given.
        task: String,
        /// The light paper's form of a Mealy machine.
        string: Option<String>,
    },
}

/// Reads `file`, whose ending tells its kind, and writes `out`. The outcome lists whatever was dropped.
pub fn import(file: &Path, out: &Path, request: &ImportRequest) -> Result<ImportOutcome> {
    if request.goal == Some(Goal::Light) {
        return Err(Error::bad_option("goal", "an import is for exploring, for zones or for a line"));
    }
    let mut importer = Importer { file, out, request, needs_line: false };
    let base = request.task.as_deref().unwrap_or(request.goal.unwrap_or(Goal::Zones).preset());
    let loaded = importer.load(base, None)?;
    let outputs = Outputs::new("import", request.force).reading(loaded.files()).reading([file]);

    let task = &loaded.experiment.task;
    if let Some(width) = request.width.filter(|_| request.is_width_bare) {
        refuse_centimetres(width, &task.robot)?;
    }
    importer.needs_line = request.goal.map_or(import::follows_line(task), |goal| goal == Goal::Line);
    let (outcome, text) = if let Some(found) = importer.find_arena(task.robot.radius)? {
        importer.arena(found, task.robot.radius)?
    } else if request.goal.is_some() {
        return Err(InputError::in_option("goal", "this is only for an arena").into());
    } else if let Some(imported) = import::robot(file, task)? {
        // The robot already has its settings.
        let late = importer.settings_without(|key| key.starts_with("robot"));
        let (text, _) = importer.task_text(base, &section("robot", to_value(&imported.robot)), &late)?;
        (ImportOutcome::Robot { kind: "robot", file: out.into(), imported: Box::new(imported) }, text)
    } else {
        importer.controller((request.task.is_some() || request.robot.is_some()).then_some(task))?
    };
    let other_files = match &outcome {
        ImportOutcome::Arena { imported, .. } => &imported.other_files[..],
        _ => &[],
    };
    outputs.reading(other_files.iter().map(PathBuf::as_path)).write(out, Mark::TOML, &text)?;
    Ok(outcome)
}

fn refuse_centimetres(width: f64, robot: &Robot) -> Result<()> {
    if !Units::of(robot).are_real || !width.is_finite() || width <= WIDEST_BARE * robot.radius {
        return Ok(());
    }
    let robots = width / (2.0 * robot.radius);
    let message = format_args!(
        "{width} m is as wide as {robots:.0} of these robots. Did you mean {width}cm? If it is so wide, write {width}m"
    );
    Err(Error::bad_option("width", message))
}
