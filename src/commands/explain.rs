//! `explain`: reads a controller's rules, and watches it drive.

use crate::learning::OutsidePolicy;
use crate::picture;
use crate::{CompiledTask, Driver, Error, NoProgress, Picture, Progress, Result};
use glassbot_analysis::explain::{self, Explanation};
use glassbot_simulation::{Rollout, World};
use serde::Serialize;

/// The options of [`explain()`].
#[derive(Clone, Debug)]
pub struct ExplainRequest<'a> {
    /// The task on whose test to watch it. Without one, only its rules are read.
    pub task: Option<&'a CompiledTask>,
    /// Chooses the trials to watch.
    pub seed: u64,
    /// Also draw its states.
    pub draw: bool,
}

impl Default for ExplainRequest<'_> {
    fn default() -> Self {
        Self { task: None, seed: 1, draw: false }
    }
}

/// The result of [`explain()`].
#[derive(Clone, Debug, Serialize)]
pub struct ExplainOutcome {
    /// The rules, their meaning, and what it was seen to do.
    #[serde(flatten)]
    pub explanation: Explanation,
    /// Its states, if they were asked for and it has any.
    #[serde(skip)]
    pub pictures: Vec<Picture>,
    /// See [`notes`](crate::LoadedController::notes).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// Reads a controller: its rules and their meaning, and with a task what it is seen to do.
pub fn explain<'a>(driver: impl Into<Driver<'a>>, request: &ExplainRequest) -> Result<ExplainOutcome> {
    let controller = match driver.into() {
        Driver::Controller(controller) => controller,
        Driver::Policy(policy) => return explain_policy(policy, request),
    };
    let outcome = |world: &World, explanation: Explanation| {
        let states = if request.draw { picture::state_graph(world, &controller.saved.controller) } else { None };
        ExplainOutcome { explanation, pictures: Picture::all(states), note: controller.note(&world.task.robot) }
    };
    let Some(task) = request.task else {
        let own_task = controller.saved.to_file().bare_task();
        let fitted = controller.fitted_to(&own_task)?;
        let world = World::new(own_task).map_err(|fault| controller.locate(fault))?;
        return Ok(outcome(&world, explain::explain(&world, fitted, None).map_err(|fault| controller.locate(fault))?));
    };
    let task = &*task.with_inputs_for(controller)?;
    let world = &task.world;
    let explanation =
        explain::explain(world, controller.fitted_to(&world.task)?, Some(&world.test_trials(request.seed)));
    Ok(outcome(world, explanation.map_err(|fault| task.locate(fault))?))
}

fn explain_policy(policy: &OutsidePolicy, request: &ExplainRequest) -> Result<ExplainOutcome> {
    let task =
        request.task.ok_or_else(|| Error::bad_option("task", "a policy has no robot of its own, so give one"))?;
    let rollout = Rollout { world: &task.world, batch: &policy, trials: &task.world.test_trials(request.seed) };
    let watch = |_: &dyn Progress| explain::explain_policy(rollout).map_err(|fault| task.locate(fault));
    Ok(ExplainOutcome {
        explanation: Driver::from(policy).guard(&NoProgress, watch)?,
        pictures: Vec::new(),
        note: None,
    })
}
