//! `simplify`: finds a small machine that acts as a controller does.

use crate::disk::{Mark, Outputs};
use crate::picture;
use crate::{CompiledTask, Driver, Error, LoadedController, Picture, Progress, Result};
use glassbot_analysis::simplify::{self, Options, Simplified, Teacher};
use glassbot_controllers::Controller;
use serde::Serialize;
use std::path::PathBuf;

/// The options of [`simplify()`].
#[derive(Clone, Debug)]
pub struct SimplifyRequest {
    /// At most this many rules, each state's "otherwise" included.
    pub max_rules: Option<usize>,
    /// At most this many states.
    pub max_states: Option<usize>,
    /// The most robot-steps to spend on tuning. The default takes some seconds.
    pub steps: Option<u64>,
    /// One seed always gives the same machine.
    pub seed: u64,
    /// A file to write the machine to: as rules if its name ends in `.rules`, and else as TOML.
    pub out: Option<PathBuf>,
    /// Replace whatever file is there.
    pub force: bool,
}

impl Default for SimplifyRequest {
    fn default() -> Self {
        Self { max_rules: None, max_states: None, steps: None, seed: 1, out: None, force: false }
    }
}

/// The result of [`simplify()`].
#[derive(Clone, Debug, Serialize)]
pub struct SimplifyOutcome {
    /// Its size, and how it does beside the original.
    #[serde(flatten)]
    pub simplified: Simplified,
    /// The machine, made for the task's robot.
    #[serde(skip)]
    pub machine: LoadedController,
    /// The file that it was written to.
    #[serde(rename = "controller")]
    pub file: Option<PathBuf>,
    /// See [`LoadedController::notes`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// Makes a controller smaller: exactly if it can, and else by imitating it and tuning the imitation.
pub fn simplify<'a>(
    driver: impl Into<Driver<'a>>,
    task: &CompiledTask,
    request: &SimplifyRequest,
    progress: &dyn Progress,
) -> Result<SimplifyOutcome> {
    let &SimplifyRequest { max_rules, max_states, steps, seed, ref out, force } = request;
    let options = Options { max_rules, max_states, steps, seed };
    options.check().map_err(Error::of_option)?;
    let driver = driver.into();
    let task = &*driver.task(task)?;
    let (batch, controller) = driver.fitted_to(&task.world.task)?;
    let teacher = Teacher { batch: &*batch, controller };
    let outputs = Outputs::new("simplify", force).reading(task.loaded.files()).reading(driver.path());
    if let Some(path) = out {
        outputs.check(path, Mark::TOML)?;
    }
    let simplified = driver.guard(progress, |progress| {
        simplify::simplify(&task.world, teacher, &options, progress).map_err(|stopped| task.locate(stopped))
    })?;
    let mut machine =
        LoadedController::made_for(&task.loaded.experiment, Controller::Machine(simplified.machine.clone()));
    if let Some(original) = driver.loaded() {
        machine.saved.name.clone_from(&original.saved.name);
    }
    if let Some(path) = out {
        outputs.write(path, Mark::TOML, &machine.saved.text_for(path)?)?;
    }
    Ok(SimplifyOutcome { simplified, machine, file: out.clone(), note: driver.note(&task.world.task) })
}

impl SimplifyOutcome {
    /// The machine of each point of the curve, in its order.
    pub fn machines(&self) -> impl Iterator<Item = LoadedController> {
        self.simplified.machines.iter().map(|machine| {
            let mut loaded = self.machine.clone();
            loaded.saved.controller = Controller::Machine(machine.clone());
            loaded
        })
    }

    /// The machine's states. The task must be the one that it was simplified for.
    pub fn pictures(&self, task: &CompiledTask) -> Vec<Picture> {
        Picture::all(picture::state_graph(&task.world, &self.machine.saved.controller))
    }
}
