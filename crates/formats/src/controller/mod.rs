//! Controller files. One stands alone: it also holds the robot and arena that it was made for.

mod rules_file;
mod stored;

pub use rules_file::{calibration_of, is_rules_file, stated_calibration};

use crate::document::{self, typed};
use crate::toml_writer::{shorten, to_text, to_value};
use crate::{FORMAT, InputError, Origins, Result, Source};
use glassbot_controllers::Controller;
use glassbot_simulation::Task;
use glassbot_simulation::task::{Arena, Robot, Score, TrialRules};
use glassbot_simulation::validation::ValidationError;
use toml::Table;

/// All that a controller file holds.
#[derive(Clone, Debug, PartialEq)]
pub struct ControllerFile {
    /// Any text.
    pub name: String,
    /// The machine, net or Q-table.
    pub controller: Controller,
    /// The robot that it was made for.
    pub robot: Robot,
    /// One of the arenas that it was made for.
    pub arena: Arena,
}

impl ControllerFile {
    /// The file for a controller, with the task's robot and first arena.
    pub fn new(name: &str, controller: Controller, task: &Task) -> Self {
        Self { name: name.into(), controller, robot: task.robot.clone(), arena: task.arenas[0].clone() }
    }

    /// Its own robot in its own arena, with no score: enough to ask what it would do.
    pub fn bare_task(&self) -> Task {
        let score = Score { total: "0".into(), ..Score::default() };
        Task {
            arenas: vec![self.arena.clone()],
            training_arenas: Vec::new(),
            robot: self.robot.clone(),
            trial: TrialRules::bare(&self.robot),
            score,
            test: Default::default(),
        }
    }

    /// The file's text, with comments that explain its form.
    pub fn to_toml(&self) -> String {
        let made_for = [("robot".into(), to_value(&self.robot)), ("arena".into(), to_value(&self.arena))];
        file_text(&self.name, &self.controller, &made_for.into_iter().collect())
    }

    /// Reads a controller file. The task gives what the file leaves out.
    pub fn parse(source: Source, task: Option<&Task>) -> Result<(Self, Origins)> {
        let table = document::parse(&source)?;
        let origins = Origins::of(source);
        Ok((Self::from_table(table, task).map_err(|fault| origins.locate(fault))?, origins))
    }

    /// Checks that the controller fits another robot. If that lists other inputs, a machine is put over those.
    pub fn fit_to(&mut self, robot: &Robot) -> Result<()> {
        let robot = self.controller.with_sensors_of_rules(robot);
        let moved = self.controller.over_inputs_of(&robot);
        moved.as_ref().unwrap_or(&self.controller).check_moves(&self.robot, &robot)?;
        if let Some(moved) = moved {
            self.controller = moved;
            self.robot = robot;
        }
        Ok(())
    }

    /// A file that leaves out its robot or arena takes the task's.
    fn from_table(mut table: Table, task: Option<&Task>) -> Result<Self> {
        let kind = table
            .remove("kind")
            .ok_or_else(|| ValidationError::new("", "this is not a controller file: it has no `kind`"))?;
        let robot = table.remove("robot");
        let arena = table.remove("arena");
        let name = table.remove("name").map_or(Ok("controller".into()), |name| typed("name", name))?;
        let task_for = |key: &str| {
            let error = InputError::from(ValidationError::new("", format_args!("this controller file has no `{key}`")));
            task.ok_or(error.advise("name a task to take it from, such as maze-safe; `export` takes one with", "task"))
        };
        let has_robot = robot.is_some();
        let mut robot: Robot = match robot {
            Some(robot) => typed("robot", robot)?,
            None => task_for("robot")?.robot.clone(),
        };
        robot.check().map_err(|fault| fault.under("robot"))?;
        let mut controller = stored::from_table(&typed::<String>("kind", kind)?, table, &robot)?;
        if !has_robot {
            robot = controller.with_sensors_of_rules(&robot);
            controller = controller.over_inputs_of(&robot).unwrap_or(controller);
        }
        let arena = match arena {
            Some(arena) => typed("arena", arena)?,
            None => task_for("arena")?.arenas[0].clone(),
        };
        let saved = Self { name, controller, robot, arena };
        saved.bare_task().check()?;
        saved.controller.check_fits(&saved.robot)?;
        Ok(saved)
    }
}

/// The text of a controller file that takes its arena from a task. An arena can be far larger than the rest.
pub fn toml_without_arena(name: &str, controller: &Controller, robot: &Robot) -> String {
    file_text(name, controller, &Table::from_iter([("robot".into(), to_value(robot))]))
}

fn file_text(name: &str, controller: &Controller, made_for: &Table) -> String {
    let mut own = stored::to_value(controller);
    shorten(&mut own);
    let mut table = Table::from_iter([("format".into(), FORMAT.into()), ("name".into(), name.into())]);
    table.extend(own.as_table().cloned().unwrap_or_default());
    let note = "# What it was made for. `explain` and `export` use these; `eval` and `check` use the task's.";
    format!("{}\n{}\n{note}{}", stored::guide(controller), to_text(&table), to_text(made_for))
}
