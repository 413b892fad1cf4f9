//! A controller with the robot and arena that it was made for, and the files that it comes from and goes to.

use crate::disk::{Mark, Outputs};
use crate::{Error, Result};
use glassbot_controllers::Controller;
use glassbot_experiments::Experiment;
use glassbot_formats::controller::ControllerFile;
use glassbot_formats::{Origins, Source};
use glassbot_interop::{import, read_source};
use glassbot_simulation::Task;
use glassbot_simulation::task::{Arena, Robot};
use std::path::{Path, PathBuf};

/// What a controller file holds. It stands alone, so it needs no task to be explained or exported.
#[derive(Clone, Debug, PartialEq)]
pub struct SavedController {
    /// Any text.
    pub name: String,
    /// Its rules or weights.
    pub controller: Controller,
    /// The robot that it was made for.
    pub robot: Robot,
    /// The arena that it was made for, or the first if there were several.
    pub arena: Arena,
}

/// A controller, and where it was read from.
#[derive(Clone, Debug)]
pub struct LoadedController {
    /// The controller, with its robot and arena.
    pub saved: SavedController,
    pub(crate) origins: Origins,
    pub(crate) path: Option<PathBuf>,
    /// True for a rule table that was read without a task. It names levels, and only a robot says where they begin.
    pub(crate) has_assumed_levels: bool,
}

impl SavedController {
    /// A controller for the task's robot and first arena.
    pub fn new(name: &str, controller: Controller, task: &Task) -> Self {
        Self::from_file(ControllerFile::new(name, controller, task))
    }

    /// The text of its file.
    pub fn to_toml(&self) -> String {
        self.to_file().to_toml()
    }

    /// Writes its file. It replaces only a file that this function wrote, and that nobody has edited.
    pub fn save(&self, path: &Path) -> Result<()> {
        Outputs::new("save", false).write(path, Mark::TOML, &self.to_toml())
    }

    /// As [`Self::save`], in place of any file that is there.
    pub fn force_save(&self, path: &Path) -> Result<()> {
        Outputs::new("save", true).write(path, Mark::TOML, &self.to_toml())
    }

    pub(crate) fn from_file(ControllerFile { name, controller, robot, arena }: ControllerFile) -> Self {
        Self { name, controller, robot, arena }
    }

    pub(crate) fn to_file(&self) -> ControllerFile {
        let Self { name, controller, robot, arena } = self.clone();
        ControllerFile { name, controller, robot, arena }
    }
}

impl LoadedController {
    /// Reads a controller file, a rule table (.csv), a Mealy string (.fsm) or a FREVO result (.zre).
    ///
    /// With a task, it must fit that task's robot. A file that holds no robot takes the task's, or for the last three
    /// kinds that of the paper that they come from.
    pub fn load(path: &Path, task: Option<&Task>) -> Result<Self> {
        Ok(Self::read(path, task)?)
    }

    /// As [`Self::load`], from the text of a controller file.
    pub fn parse(text: &str, task: Option<&Task>) -> Result<Self> {
        Ok(Self::from_source(Source::new("the controller", text), task)?)
    }

    /// A controller that was made in code, for an experiment's robot.
    pub fn new(experiment: &Experiment, controller: Controller) -> Result<Self> {
        controller.check()?;
        controller.check_fits(&experiment.task.robot)?;
        Ok(Self::made_for(experiment, controller))
    }

    pub(crate) fn made_for(experiment: &Experiment, controller: Controller) -> Self {
        let saved = SavedController::new(&experiment.name, controller, &experiment.task);
        Self { saved, origins: Origins::default(), path: None, has_assumed_levels: false }
    }

    pub(crate) fn read(path: &Path, task: Option<&Task>) -> glassbot_formats::Result<Self> {
        let loaded = match import::controller(path, task)? {
            Some(file) => Self {
                saved: SavedController::from_file(file),
                origins: Origins::of_whole_file(path),
                path: None,
                has_assumed_levels: task.is_none() && import::is_table(path),
            },
            None => Self::from_source(read_source(path)?, task)?,
        };
        Ok(Self { path: Some(path.into()), ..loaded })
    }

    fn from_source(source: Source, task: Option<&Task>) -> glassbot_formats::Result<Self> {
        let (file, origins) = ControllerFile::parse(source, task)?;
        Ok(Self { saved: SavedController::from_file(file), origins, path: None, has_assumed_levels: false })
    }

    /// The controller itself, unless it was made for a robot with other inputs or faster wheels.
    pub(crate) fn fitted_to(&self, task: &Task) -> Result<&Controller> {
        let SavedController { controller, robot, .. } = &self.saved;
        controller
            .check()
            .and_then(|()| controller.check_moves(robot, &task.robot))
            .map_err(|fault| self.locate(fault))?;
        Ok(controller)
    }

    /// Adds the file and line to a fault at one of the file's keys.
    pub(crate) fn locate(&self, fault: impl Into<glassbot_formats::InputError>) -> Error {
        self.origins.locate(fault).into()
    }
}
