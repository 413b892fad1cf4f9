//! `check`: proves that a controller never crashes, or finds a start from which it does.

use crate::disk::atomic::FileSet;
use crate::disk::{FolderLock, Outputs};
use crate::folders;
use crate::{CompiledTask, Error, LoadedController, Picture, Progress, Result, Subject};
use glassbot_analysis::tolerance::Tolerances;
use glassbot_verification::{Check, Checked};
use serde::Serialize;
use std::path::PathBuf;
use std::time::Instant;

/// The options of [`check`].
#[derive(Clone, Debug, Default)]
pub struct CheckRequest {
    /// What to prove, its limits, the errors to allow for, and claims about the rules.
    pub options: Check,
    /// A folder to save it in, for `eval` and `report`.
    pub out: Option<PathBuf>,
    /// Replace whatever is there.
    pub force: bool,
}

/// The result of [`check`]. A refuted check is an outcome, not an error.
#[derive(Clone, Debug, Serialize)]
pub struct CheckOutcome {
    /// The verdict and its evidence.
    #[serde(flatten)]
    pub checked: Checked,
    /// What the verdict is about.
    pub subject: Subject,
    /// How imperfect a robot the controller tolerates, as far as there was time to measure it.
    pub tolerances: Tolerances,
    /// See [`LoadedController::notes`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Whether the task's robot is another than the one in the controller's file.
    #[serde(skip)]
    pub is_of_another_robot: bool,
    /// What to check instead, if this check does not suit the task.
    #[serde(skip)]
    pub(crate) advice: Option<&'static str>,
    /// A text map of where the proof stuck, if it did.
    #[serde(skip)]
    pub(crate) stuck_map: Option<String>,
}

/// Samples trials, searches for a crash, and tries to prove that there is none.
pub fn check(
    controller: &LoadedController,
    task: &CompiledTask,
    request: &CheckRequest,
    progress: &dyn Progress,
) -> Result<CheckOutcome> {
    let CheckRequest { options, out, force } = request;
    let task = &*task.with_inputs_for(controller)?;
    let world = &task.world;
    let fitted = controller.fitted_to(&world.task)?;
    options.check().map_err(Error::of_option)?;
    options.property.task(&world.task).map_err(Error::of_option)?;
    let options = &task.loaded.experiment.proof.as_ref().map_or(options.clone(), |plan| plan.added_to(options));
    options.decide_claims(world, fitted).map_err(Error::of_option)?;
    let subject = Subject::of(fitted, &world.task);

    let outputs = Outputs::new("check", *force).reading(task.loaded.files()).reading(controller.path.as_deref());
    if let Some(folder) = out {
        if !force {
            folders::check::refuse_other_work(folder, &subject, options)?;
        }
        folders::check::check_room(folder, &outputs)?;
    }
    let _lock = out.as_deref().map(FolderLock::take).transpose()?;
    let began = Instant::now();
    let checked = options.run(world, fitted, progress).map_err(|stopped| task.locate(stopped))?;
    if let Some(folder) = out {
        let mut set = FileSet::default();
        folders::check::add(&mut set, folder, &outputs, &task.loaded.experiment, world, fitted, &checked)?;
        set.commit()?;
    }
    let tolerances = Tolerances::measure_within(world, fitted, options.seed, began, options.seconds, progress);
    Ok(CheckOutcome {
        tolerances: tolerances.map_err(|stopped| task.locate(stopped))?,
        advice: glassbot_report::check::advice(world, &checked),
        stuck_map: glassbot_report::check::stuck_map(world, &checked),
        is_of_another_robot: controller.saved.robot != world.task.robot,
        note: controller.note(&world.task.robot),
        checked,
        subject,
    })
}

impl CheckOutcome {
    /// The way to the crash, or where the proof stuck. The controller and task must be those that were checked.
    pub fn pictures(&self, controller: &LoadedController, task: &CompiledTask) -> Result<Vec<Picture>> {
        let task = &*task.with_inputs_for(controller)?;
        let fitted = controller.fitted_to(&task.world.task)?;
        Ok(Picture::all(crate::picture::check_map(&task.world, fitted, &self.checked)?))
    }
}
