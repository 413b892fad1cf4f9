//! A controller, with the robot and arena that it was made for.

use crate::convert::Result;
use crate::task::Task;
use glassbot::files::document::Origins;
use glassbot::files::text::Source;
use glassbot::{LoadedController, SavedController};
use pyo3::prelude::*;
use std::path::{Path, PathBuf};

#[pyclass(frozen, module = "glassbot._native")]
pub struct Controller(pub LoadedController);

impl Controller {
    pub fn made_for(task: &Task, controller: glassbot::Controller) -> Self {
        let saved = SavedController::new(&task.loaded.experiment.name, controller, &task.world.task);
        Self(LoadedController { saved, origins: Origins::of_argument("the controller".into(), "") })
    }

    /// The controller itself, unless it was made for another robot.
    pub fn fitted_to(&self, task: &Task) -> glassbot::Result<&glassbot::Controller> {
        self.0.check_fits(&task.world.task.robot).map(|()| &self.0.saved.controller)
    }

    /// The file that it was read from, which no output may replace.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.0.origins.names().map(Path::new)
    }
}

#[pymethods]
impl Controller {
    /// Reads the text of a controller file, which is also how it pickles.
    #[new]
    fn new(toml: &str) -> Result<Self> {
        Ok(Self(LoadedController::parse(Source::new("the controller", toml))?))
    }

    fn __getnewargs__(&self) -> (String,) {
        (self.toml(),)
    }

    #[staticmethod]
    fn load(path: PathBuf, task: Option<&Task>) -> Result<Self> {
        Ok(Self(LoadedController::load(&path, task.map(|task| &task.world.task))?))
    }

    fn save(&self, path: PathBuf) -> Result<()> {
        Ok(self.0.saved.save(&path)?)
    }

    fn toml(&self) -> String {
        self.0.saved.to_toml()
    }

    fn kind(&self) -> &str {
        self.0.saved.controller.kind()
    }

    fn parameters(&self) -> Option<Vec<f32>> {
        if let glassbot::Controller::Net(net) = &self.0.saved.controller { Some(net.parameters.clone()) } else { None }
    }
}
