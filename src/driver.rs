//! What drives the robot in `eval`, `explain` and `simplify`.

use crate::learning::OutsidePolicy;
use crate::task::FittedTask;
use crate::{Cancelled, CompiledTask, LoadedController, Progress, Result, Status};
use glassbot_controllers::Controller;
use glassbot_simulation::{ControllerBatch, Task};
use std::path::Path;

/// One of glassbot's controllers, or a function from elsewhere. A reference to either converts into it.
#[derive(Clone, Copy)]
pub enum Driver<'a> {
    /// A machine, a net or a Q-table.
    Controller(&'a LoadedController),
    /// A function that can only be asked.
    Policy(&'a OutsidePolicy<'a>),
}

impl<'a> From<&'a LoadedController> for Driver<'a> {
    fn from(controller: &'a LoadedController) -> Self {
        Self::Controller(controller)
    }
}

impl<'a> From<&'a OutsidePolicy<'a>> for Driver<'a> {
    fn from(policy: &'a OutsidePolicy<'a>) -> Self {
        Self::Policy(policy)
    }
}

impl<'a> Driver<'a> {
    pub(crate) fn loaded(self) -> Option<&'a LoadedController> {
        match self {
            Self::Controller(controller) => Some(controller),
            Self::Policy(_) => None,
        }
    }

    /// The file that it was read from.
    pub(crate) fn path(self) -> Option<&'a Path> {
        self.loaded()?.path.as_deref()
    }

    /// See [`LoadedController::notes`].
    pub(crate) fn note(self, task: &Task) -> Option<String> {
        self.loaded()?.note(&task.robot)
    }

    /// The task, with any further inputs that its rules read.
    pub(crate) fn task<'t>(self, task: &'t CompiledTask) -> Result<FittedTask<'t>> {
        self.loaded().map_or(Ok(FittedTask::Same(task)), |loaded| task.with_inputs_for(loaded))
    }

    /// A batch that runs it on the task's robot, and its rules or weights if it has any.
    pub(crate) fn fitted_to(self, task: &Task) -> Result<(Box<dyn ControllerBatch + 'a>, Option<&'a Controller>)> {
        match self {
            Self::Controller(controller) => {
                let fitted = controller.fitted_to(task)?;
                Ok((fitted.batch(), Some(fitted)))
            }
            Self::Policy(policy) => Ok((Box::new(policy), None)),
        }
    }

    /// Does work that runs it. If a policy fails, the work is cancelled, and the policy's error replaces its result.
    pub(crate) fn guard<T>(self, progress: &dyn Progress, work: impl FnOnce(&dyn Progress) -> Result<T>) -> Result<T> {
        let Self::Policy(policy) = self else { return work(progress) };
        let result =
            work(&|status: Status| policy.check().map_err(|_| Cancelled).and_then(|()| progress.update(status)));
        policy.check().and(result)
    }
}
