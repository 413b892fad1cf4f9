//! Controller files. One stands alone: it also holds the robot and arena that it was made for.

mod stored;

use crate::document::{self, Origins, typed};
use crate::text::{self, Source};
use crate::toml_writer::{shorten, to_text, to_value};
use crate::{Error, FORMAT, Result, import};
use glassbot_controllers::Controller;
use glassbot_simulation::task::{Arena, Robot, Score, SensorKind};
use glassbot_simulation::validation::{ValidationError, require};
use glassbot_simulation::{Task, World};
use serde::{Deserialize, Serialize};
use std::path::Path;
use toml::Table;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedController {
    /// Any text.
    pub name: String,
    pub controller: Controller,
    pub robot: Robot,
    pub arena: Arena,
}

#[derive(Clone, Debug)]
pub struct LoadedController {
    pub saved: SavedController,
    pub origins: Origins,
}

impl SavedController {
    pub fn new(name: &str, controller: Controller, task: &Task) -> Self {
        Self { name: name.into(), controller, robot: task.robot.clone(), arena: task.arenas[0].clone() }
    }

    /// Its own robot in its own arena, with no score: enough to ask what it would do.
    pub fn world(&self) -> std::result::Result<World, ValidationError> {
        World::new(self.bare_task())
    }

    pub(crate) fn bare_task(&self) -> Task {
        let score = Score { total: "0".into(), ..Score::default() };
        Task {
            arenas: vec![self.arena.clone()],
            robot: self.robot.clone(),
            trial: Default::default(),
            score,
            test: Default::default(),
        }
    }

    pub fn to_toml(&self) -> String {
        let mut own = stored::to_value(&self.controller);
        shorten(&mut own);
        let mut table =
            Table::from_iter([("format".into(), FORMAT.into()), ("name".into(), self.name.as_str().into())]);
        table.extend(own.as_table().cloned().unwrap_or_default());
        let made_for =
            Table::from_iter([("robot".into(), to_value(&self.robot)), ("arena".into(), to_value(&self.arena))]);
        let note = "# What it was made for. `explain` and `export` use these; `eval` and `check` use the task's.";
        format!("{}\n{}\n{note}{}", stored::guide(&self.controller), to_text(&table), to_text(&made_for))
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        text::write(path, self.to_toml())
    }

    /// A file that leaves out its robot or arena takes the task's.
    fn from_table(mut table: Table, task: Option<&Task>) -> std::result::Result<Self, ValidationError> {
        let kind = table
            .remove("kind")
            .ok_or_else(|| ValidationError::new("", "this is not a controller file: it has no `kind`"))?;
        let robot = table.remove("robot");
        let arena = table.remove("arena");
        let name = table.remove("name").map_or(Ok("controller".into()), |name| typed("name", name))?;
        let controller = stored::from_table(&typed::<String>("kind", kind)?, table)?;
        let task_for = |key: &str| {
            let advice = "name a task to take it from, such as maze-safe (for `export`, with --task)";
            task.ok_or_else(|| ValidationError::new("", format_args!("this controller file has no `{key}`; {advice}")))
        };
        let robot = match robot {
            Some(robot) => typed("robot", robot)?,
            None => task_for("robot")?.robot.clone(),
        };
        let arena = match arena {
            Some(arena) => typed("arena", arena)?,
            None => task_for("arena")?.arenas[0].clone(),
        };
        let saved = Self { name, controller, robot, arena };
        saved.bare_task().check()?;
        saved.controller.check_fits(&saved.robot).map(|()| saved)
    }
}

impl LoadedController {
    /// Reads a controller file, or any controller that `import` takes. With a task, it must fit that task's robot.
    pub fn load(path: &Path, task: Option<&Task>) -> Result<Self> {
        let loaded = match import::controller(path, task)? {
            Some(saved) => Self { saved, origins: Origins::of_argument(path.display().to_string(), "") },
            None => Self::parse_for(Source::read(path)?, task)?,
        };
        task.map_or(Ok(()), |task| loaded.check_fits(&task.robot)).map(|()| loaded)
    }

    /// Reads the text of a controller file that has its own robot and arena.
    pub fn parse(source: Source) -> Result<Self> {
        Self::parse_for(source, None)
    }

    fn parse_for(source: Source, task: Option<&Task>) -> Result<Self> {
        let (table, origins) = (document::parse(&source)?, Origins::of(source));
        Ok(Self { saved: SavedController::from_table(table, task).map_err(|fault| origins.locate(fault))?, origins })
    }

    pub fn check_fits(&self, robot: &Robot) -> Result<()> {
        let kinds = |robot: &Robot| -> Vec<SensorKind> {
            robot
                .controller_inputs()
                .iter()
                .map(|input| robot.model_of(&robot.sensors[robot.sensors_of(input)[0]]).kind)
                .collect()
        };
        let message = "the controller does not fit the robot: its inputs have the same names, but come from other kinds of sensor";
        let fits = self
            .saved
            .controller
            .check_fits(robot)
            .and_then(|()| require(kinds(robot) == kinds(&self.saved.robot), "inputs", message));
        fits.map_err(|fault| self.locate(fault))
    }

    pub fn locate(&self, error: impl Into<Error>) -> Error {
        self.origins.locate(error)
    }
}
