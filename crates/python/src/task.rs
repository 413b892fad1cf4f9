//! A task, loaded and compiled.

use crate::errors::Result;
use crate::packing::{pack, unpack};
use crate::shown::{CaptionAndSvg, caption_and_svg};
use glassbot::data::{Experiment, Task};
use glassbot::{CompiledTask, LoadedExperiment, Picture};
use pyo3::prelude::*;
use std::sync::Arc;

#[pyclass(frozen, name = "Task", module = "glassbot._native")]
pub struct PyTask {
    pub compiled: Arc<CompiledTask>,
}

impl PyTask {
    fn compile(loaded: LoadedExperiment) -> Result<Self> {
        Ok(Self { compiled: Arc::new(loaded.compile()?) })
    }

    pub fn experiment(&self) -> &Experiment {
        &self.compiled.loaded().experiment
    }

    pub fn task(&self) -> &Task {
        &self.experiment().task
    }
}

#[pymethods]
impl PyTask {
    /// Unpickles it. It needs none of the files that it was read from.
    #[new]
    fn new(packed: &str) -> Result<Self> {
        Self::compile(unpack::<Experiment>("the pickled task", packed)?.into())
    }

    fn __getnewargs__(&self) -> (String,) {
        (pack(self.experiment()),)
    }

    #[staticmethod]
    fn load(py: Python, name: &str, arena: Option<&str>, settings: Vec<String>) -> Result<Self> {
        py.detach(|| Self::compile(LoadedExperiment::load_in_arena(name, arena, &settings)?))
    }

    #[staticmethod]
    fn parse(py: Python, text: &str, arena: Option<&str>, settings: Vec<String>) -> Result<Self> {
        py.detach(|| Self::compile(LoadedExperiment::parse(text, arena, &settings)?))
    }

    fn name(&self) -> &str {
        &self.experiment().name
    }

    fn sensors(&self) -> Vec<&str> {
        self.task().robot.sensors.iter().map(|sensor| sensor.name.as_str()).collect()
    }

    fn inputs(&self) -> Vec<String> {
        self.task().robot.controller_inputs().into_iter().map(|input| input.name).collect()
    }

    fn input_limits(&self) -> Vec<[f64; 2]> {
        self.compiled.observation_limits()
    }

    fn time_step(&self) -> f64 {
        self.task().robot.time_step
    }

    fn top_speed(&self) -> f64 {
        self.task().robot.top_speed()
    }

    fn bounds(&self) -> [f64; 4] {
        self.task().arenas[0].bounds
    }

    fn parameter_count(&self) -> Result<usize> {
        Ok(self.compiled.parameter_count()?)
    }

    fn toml(&self) -> String {
        self.compiled.loaded().to_toml()
    }

    fn text(&self) -> String {
        self.compiled.arena_text()
    }

    fn picture(&self) -> CaptionAndSvg {
        caption_and_svg(Picture::of_arena(&self.compiled))
    }
}
