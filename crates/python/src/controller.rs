//! A controller, with the robot and arena that it was made for.

use crate::errors::Result;
use crate::task::PyTask;
use glassbot::learning::Policy;
use glassbot::{Controller, LoadedController};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

#[pyclass(frozen, name = "Controller", module = "glassbot._native")]
pub struct PyController {
    pub loaded: Arc<LoadedController>,
    /// Its memory, from the first time that it is called on readings.
    policy: Mutex<Option<Policy>>,
}

impl From<LoadedController> for PyController {
    fn from(loaded: LoadedController) -> Self {
        Self { loaded: Arc::new(loaded), policy: Mutex::new(None) }
    }
}

impl PyController {
    fn with_policy<T>(&self, work: impl FnOnce(&mut Policy) -> glassbot::Result<T>) -> Result<T> {
        let mut kept = self.policy.lock().unwrap_or_else(PoisonError::into_inner);
        let policy = match &mut *kept {
            Some(policy) => policy,
            empty => empty.insert(self.loaded.policy()?),
        };
        Ok(work(policy)?)
    }
}

#[pymethods]
impl PyController {
    /// Reads the text of a controller file, which is also how it pickles.
    #[new]
    fn new(toml: &str, task: Option<&PyTask>) -> Result<Self> {
        Ok(LoadedController::parse(toml, task.map(PyTask::task))?.into())
    }

    fn __getnewargs__(&self) -> (String, Option<PyTask>) {
        (self.toml(), None)
    }

    #[staticmethod]
    fn load(path: PathBuf, task: Option<&PyTask>) -> Result<Self> {
        Ok(LoadedController::load(&path, task.map(PyTask::task))?.into())
    }

    #[staticmethod]
    fn from_rules(text: &str, task: &PyTask) -> Result<Self> {
        Ok(LoadedController::from_rules(text, task.task())?.into())
    }

    fn rules(&self) -> Option<String> {
        self.loaded.saved.to_rules()
    }

    fn save(&self, path: PathBuf, force: bool) -> Result<()> {
        let saved = &self.loaded.saved;
        Ok(if force { saved.force_save(&path) } else { saved.save(&path) }?)
    }

    fn toml(&self) -> String {
        self.loaded.saved.to_toml()
    }

    fn kind(&self) -> &str {
        self.loaded.saved.controller.kind()
    }

    fn sensors(&self) -> Vec<&str> {
        self.loaded.saved.robot.measured_sensors().iter().map(|sensor| sensor.name.as_str()).collect()
    }

    fn inputs(&self) -> Vec<&str> {
        self.loaded.saved.controller.input_names()
    }

    fn parameters(&self) -> Option<Vec<f32>> {
        match &self.loaded.saved.controller {
            Controller::Net(net) => Some(net.parameters.clone()),
            _ => None,
        }
    }

    fn reset(&self, seed: u64, trial: u64) -> Result<()> {
        self.with_policy(|policy| policy.reset(seed, trial))
    }

    fn on_readings<'py>(&self, py: Python<'py>, values: PyReadonlyArray1<f32>) -> Result<Bound<'py, PyArray1<f32>>> {
        let values = values.as_slice().map_err(PyErr::from)?;
        let commands = py.detach(|| self.with_policy(|policy| policy.on_readings(values)))?;
        Ok(commands.into_flattened().into_pyarray(py))
    }

    fn on_inputs<'py>(&self, py: Python<'py>, values: PyReadonlyArray1<f32>) -> Result<Bound<'py, PyArray1<f32>>> {
        let values = values.as_slice().map_err(PyErr::from)?;
        let commands = py.detach(|| self.with_policy(|policy| policy.on_inputs(values)))?;
        Ok(commands.into_flattened().into_pyarray(py))
    }
}
