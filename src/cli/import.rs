//! `glassbot import`.

use super::arguments::{Force, Settings};
use super::output::Output;
use super::width::Width;
use crate::Result;
use crate::commands::{self, Goal, ImportOutcome, ImportRequest};
use crate::shell::quoted;
use clap::Args;
use glassbot_interop::import::NO_ZONE_IN_REACH;
use std::path::PathBuf;

const HELP: &str = "\
What can be imported:
  an arena      a Webots world (.wbt), a ROS map (.yaml), a micromouse maze (.txt .map .num .maz),
                or a picture (.png .pgm .jpg .gif .bmp)
  a robot       measured distances and readings, or a wheel's speed over time after a step (.csv)
  a controller  a rule table (.csv), a Mealy string (.fsm) or a FREVO result (.zre)

Examples:
  glassbot import my-world.wbt --out my-arena.toml
  glassbot import maze.png --width 1.2 --out my-arena.toml
  glassbot import track.png --width 2.4 --goal line --robot 3pi --out my-track.toml
  glassbot import rules.csv --task maze-rbf --out rules.toml";

/// Turn an arena, a calibration or a controller from elsewhere into a file of ours
#[derive(Args)]
#[command(after_help = HELP)]
pub struct Import {
    /// The file to read; its ending tells its kind
    file: PathBuf,
    /// The task that it is for [default: that of the goal; for a controller its paper's task]
    #[arg(long)]
    task: Option<String>,
    /// What the robot is to do in an arena: explore, zones or line [default: follow a world's line, else visit its zones, else explore]
    #[arg(long)]
    goal: Option<Goal>,
    /// The robot: a preset such as thymio, or a file [default: the world's, else the task's]
    #[arg(long)]
    robot: Option<String>,
    /// The file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The whole width of a picture or a micromouse maze: in metres, or with its unit, such as 120cm
    #[arg(long, value_name = "LENGTH")]
    width: Option<Width>,
    /// In a picture, take the light parts for walls, or for the line
    #[arg(long)]
    invert: bool,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    force: Force,
}

impl Import {
    pub(super) fn run(self) -> Result<Output> {
        let request = ImportRequest {
            task: self.task,
            goal: self.goal,
            robot: self.robot,
            settings: self.settings.values,
            width: self.width.map(|width| width.metres),
            is_width_bare: self.width.is_some_and(|width| !width.has_unit),
            invert: self.invert,
            force: self.force.force,
        };
        let outcome = commands::import(&self.file, &self.out, &request)?;
        let out = quoted(&self.out);
        let hints = match &outcome {
            ImportOutcome::Arena { imported, .. } if imported.notes.iter().any(|note| note == NO_ZONE_IN_REACH) => {
                vec![format!("move the zones in {out}, since no trial can succeed as it is")]
            }
            ImportOutcome::Arena { .. } => {
                vec![format!("glassbot train {out}"), format!("glassbot eval CONTROLLER TASK --arena {out}")]
            }
            ImportOutcome::Robot { .. } => {
                vec![format!("glassbot train {out}"), format!("glassbot eval CONTROLLER TASK --set robot={out}")]
            }
            ImportOutcome::Controller { .. } => vec![format!("glassbot explain {out}")],
        };
        Ok(Output::new(&outcome, &outcome).next(hints))
    }
}
