//! A controller with the robot and arena that it was made for, and the files that it comes from and goes to.

use crate::disk::{Mark, Outputs};
use crate::folders::edited_rules;
use crate::folders::layout::CONTROLLER;
use crate::{Error, LoadedExperiment, Result};
use glassbot_controllers::Controller;
use glassbot_controllers::rules::{bare_distance, likely_slips};
use glassbot_experiments::Experiment;
use glassbot_formats::controller::{ControllerFile, calibration_of, is_rules_file, stated_calibration};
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
    made_for: MadeFor,
    /// What a user should know about its file.
    remarks: Vec<String>,
}

/// The fingerprint of the robot that a controller was made for, and the form in which it moves to another.
#[derive(Clone, Debug)]
enum MadeFor {
    /// It keeps its raw readings and commands.
    Integers(String),
    /// Its distances, speeds and times are converted. Rules that a person wrote name no robot.
    Rules(Option<String>),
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

    /// The text of a `.rules` file, if it is a machine.
    pub fn to_rules(&self) -> Option<String> {
        self.to_file().to_rules()
    }

    /// Writes its file: as rules if the name ends in `.rules`, and else as TOML. It replaces only a file that this
    /// function wrote, and that nobody has edited.
    pub fn save(&self, path: &Path) -> Result<()> {
        Outputs::new("save", false).write(path, Mark::TOML, &self.text_for(path)?)
    }

    /// As [`Self::save`], in place of any file that is there.
    pub fn force_save(&self, path: &Path) -> Result<()> {
        Outputs::new("save", true).write(path, Mark::TOML, &self.text_for(path)?)
    }

    /// Its text in the form that a file's name asks for.
    pub(crate) fn text_for(&self, path: &Path) -> Result<String> {
        if !is_rules_file(path) {
            return Ok(self.to_toml());
        }
        let message = "only a machine can be saved as rules; name a .toml file, or make a machine with `simplify`";
        self.to_rules().ok_or_else(|| Error::bad_file(path, message))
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
    /// Reads rules (.rules), a controller file, a rule table (.csv), a Mealy string (.fsm) or a FREVO result (.zre).
    ///
    /// With a task, it must fit that task's robot. A file that holds no robot takes the task's. Without a task, rules
    /// take that of the run that they lie in, and the last three kinds that of the paper that they come from.
    pub fn load(path: &Path, task: Option<&Task>) -> Result<Self> {
        if task.is_none() && is_rules_file(path) && path.exists() {
            return Ok(Self::read(path, Some(&LoadedExperiment::beside(path)?.experiment.task))?);
        }
        let mut loaded = Self::read(path, task)?;
        if path.ends_with(CONTROLLER) {
            loaded.remarks.extend(path.parent().and_then(edited_rules::note));
        }
        Ok(loaded)
    }

    /// Reads the text of a `.rules` file, for a task's robot.
    pub fn from_rules(text: &str, task: &Task) -> Result<Self> {
        Ok(Self::from_rules_source(&Source::new("rules", text), task)?)
    }

    /// What to tell someone who runs it on a robot: the [`Self::robot_note`], and what is odd about its file.
    pub fn notes(&self, robot: &Robot) -> Vec<String> {
        self.robot_note(robot).map(String::from).into_iter().chain(self.remarks.iter().cloned()).collect()
    }

    /// The [`Self::notes`] as one text, with a line for each.
    pub(crate) fn note(&self, robot: &Robot) -> Option<String> {
        Some(self.notes(robot).join("\n")).filter(|text| !text.is_empty())
    }

    /// A sentence to show if it is given a robot with other sensors or wheels than it was made for.
    pub fn robot_note(&self, robot: &Robot) -> Option<&'static str> {
        let given = calibration_of(robot);
        match &self.made_for {
            MadeFor::Rules(own) if calibration_of(&self.saved.robot) == given => {
                own.as_ref().filter(|own| **own != given).map(|_| {
                    "These rules were made for another robot. Their distances, speeds and times are converted for this \
                     one; raw readings and commands are not."
                })
            }
            MadeFor::Integers(own) if *own == given => None,
            _ if matches!(self.saved.controller, Controller::Machine(_)) => Some(
                "This controller was made for another robot, and keeps that one's raw readings and commands. To \
                 convert them, load it from a .rules file.",
            ),
            _ => Some("This controller was made for another robot, whose sensors or wheels differ."),
        }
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
        Self::of_file(ControllerFile::new(&experiment.name, controller, &experiment.task), Origins::default())
    }

    fn of_file(file: ControllerFile, origins: Origins) -> Self {
        let made_for = MadeFor::Integers(calibration_of(&file.robot));
        Self {
            saved: SavedController::from_file(file),
            origins,
            path: None,
            has_assumed_levels: false,
            made_for,
            remarks: Vec::new(),
        }
    }

    pub(crate) fn read(path: &Path, task: Option<&Task>) -> glassbot_formats::Result<Self> {
        let loaded = if let Some(task) = task.filter(|_| is_rules_file(path)) {
            Self::from_rules_source(&read_source(path)?, task)?
        } else if let Some(file) = import::controller(path, task)? {
            let has_assumed_levels = task.is_none() && import::is_table(path);
            Self { has_assumed_levels, ..Self::of_file(file, Origins::of_whole_file(path)) }
        } else {
            Self::from_source(read_source(path)?, task)?
        };
        Ok(Self { path: Some(path.into()), ..loaded })
    }

    fn from_source(source: Source, task: Option<&Task>) -> glassbot_formats::Result<Self> {
        let (mut file, origins) = ControllerFile::parse(source.clone(), task)?;
        let remarks = match &file.controller {
            Controller::Machine(machine) => bare_distance(&source.text, machine, &file.robot).into_iter().collect(),
            _ => Vec::new(),
        };
        let made_for = MadeFor::Integers(calibration_of(&file.robot));
        if let Some(task) = task {
            file.fit_to(&task.robot).map_err(|fault| origins.locate(fault))?;
        }
        Ok(Self { made_for, remarks, ..Self::of_file(file, origins) })
    }

    pub(crate) fn from_rules_source(source: &Source, task: &Task) -> glassbot_formats::Result<Self> {
        task.robot.check().map_err(|fault| fault.under("robot"))?;
        let file = ControllerFile::from_rules(source, task)?;
        let made_for = MadeFor::Rules(stated_calibration(&source.text));
        let remarks = likely_slips(&source.text, &task.robot);
        Ok(Self { made_for, remarks, ..Self::of_file(file, Origins::of_whole_file(Path::new(&source.name))) })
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
