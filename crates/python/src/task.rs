//! A task, loaded and compiled.

use crate::controller::Controller;
use crate::convert::{Picture, Result, pack, picture, unpack};
use glassbot::files::document::Origins;
use glassbot::files::report::pictures;
use glassbot::files::{drawing, experiment};
use glassbot::{Error, LoadedExperiment};
use glassbot_controllers::Net;
use glassbot_controllers::net::Architecture;
use glassbot_experiments::episodes::observation_limits;
use glassbot_simulation::World;
use pyo3::prelude::*;
use std::path::Path;

const TABLES: [&str; 5] = ["arena", "robot", "trial", "score", "test"];

#[pyclass(frozen, module = "glassbot._native")]
pub struct Task {
    pub loaded: LoadedExperiment,
    pub world: World,
}

impl Task {
    fn compile(loaded: LoadedExperiment) -> Result<Self> {
        Ok(Self { world: loaded.world()?, loaded })
    }

    /// The net that the task's `[controller]` describes.
    pub fn design(&self) -> glassbot::Result<Architecture> {
        let experiment = &self.loaded.experiment;
        let design = experiment.controller.design(&experiment.task.robot).map_err(|fault| self.loaded.locate(fault))?;
        let message = "only a net has parameters; set controller.kind to layered, recurrent or rbf";
        design.ok_or_else(|| Error::bad(&experiment.name, message))
    }

    /// Adds the file and line to a fault of the task's. A fault in an argument has none.
    pub fn locate(&self, error: impl Into<Error>) -> Error {
        let is_in_task = |key: &str| TABLES.iter().any(|table| key.split('.').next() == Some(table));
        match error.into() {
            Error::Invalid(fault) if is_in_task(&fault.key) => self.loaded.locate(fault),
            other => other,
        }
    }

    /// The files that it was read from, which no output may replace.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.loaded.origins.names().map(Path::new)
    }
}

#[pymethods]
impl Task {
    /// Unpickles it. It needs none of the files that it was read from.
    #[new]
    fn new(packed: &str) -> Result<Self> {
        let experiment: glassbot_experiments::Experiment = unpack("the pickled task", packed)?;
        let origins = Origins::of_argument(experiment.name.clone(), "");
        Self::compile(LoadedExperiment { experiment, origins })
    }

    fn __getnewargs__(&self) -> (String,) {
        (pack(&self.loaded.experiment),)
    }

    #[staticmethod]
    fn load(py: Python, name: &str, arena: Option<&str>, settings: Vec<String>) -> Result<Self> {
        py.detach(|| Self::compile(LoadedExperiment::load_in_arena(name, arena, &settings)?))
    }

    fn name(&self) -> &str {
        &self.loaded.experiment.name
    }

    fn inputs(&self) -> Vec<String> {
        self.world.task.robot.controller_inputs().into_iter().map(|input| input.name).collect()
    }

    fn input_limits(&self) -> Vec<[f64; 2]> {
        observation_limits(&self.world.task.robot)
    }

    fn bounds(&self) -> [f64; 4] {
        self.world.layouts[0].arena.bounds
    }

    fn parameter_count(&self) -> Result<usize> {
        Ok(self.design()?.parameter_count())
    }

    fn net(&self, parameters: Vec<f32>) -> Result<Controller> {
        let net = Net { design: self.design()?.into(), parameters };
        net.check()?;
        Ok(Controller::made_for(self, glassbot::Controller::Net(net)))
    }

    fn toml(&self) -> String {
        experiment::to_toml(&self.loaded.experiment, "start.toml")
    }

    fn text(&self) -> String {
        format!("{}{}", drawing::draw(&self.world.layouts[0].arena), drawing::LEGEND)
    }

    fn picture(&self) -> Picture {
        picture(pictures::arena(&self.world))
    }
}
