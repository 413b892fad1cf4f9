//! Pictures for a notebook or a page.

use crate::CompiledTask;
use glassbot_analysis::survey::{RecordedTrial, rules_of};
use glassbot_controllers::Controller;
use glassbot_report::plot::CaptionedSvg;
use glassbot_report::{check, pictures};
use glassbot_simulation::{Trials, ValidationError, World};
use glassbot_training::Generation;
use glassbot_verification::Checked;

const TRIALS_DRAWN: u64 = 3;

/// A picture with its caption.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    /// Plain text.
    pub caption: String,
    /// A whole SVG document.
    pub svg: String,
}

impl Picture {
    /// A task's first arena.
    pub fn of_arena(task: &CompiledTask) -> Self {
        Self::new(pictures::arena(&task.world))
    }

    /// Places, as x and y, marked in the first arena of a task's `test`, or else of its training.
    pub fn of_positions(task: &CompiledTask, test: bool, positions: &[[f64; 2]]) -> crate::Result<Self> {
        Ok(Self::new(pictures::final_positions(task.world_for_learner(test)?, positions.iter().copied())))
    }

    /// A run's learning curves.
    pub fn of_history(history: &[Generation]) -> Vec<Self> {
        Self::all(pictures::learning_curves(history))
    }

    fn new(figure: CaptionedSvg) -> Self {
        Self { caption: figure.caption, svg: figure.svg.as_str().into() }
    }

    pub(crate) fn all(figures: impl IntoIterator<Item = CaptionedSvg>) -> Vec<Self> {
        figures.into_iter().map(Self::new).collect()
    }
}

/// The controller's state graph, if it has several states.
pub(crate) fn state_graph(world: &World, controller: &Controller) -> Option<CaptionedSvg> {
    pictures::states(&rules_of(world, controller)?)
}

/// The paths of the first few of `count` trials.
pub(crate) fn trajectories(
    world: &World,
    controller: &Controller,
    trials: &Trials,
    count: u64,
) -> Result<Vec<CaptionedSvg>, ValidationError> {
    let draw = |trial: u64| {
        let recorded = RecordedTrial::new(format!("Trial {trial}"), world, controller, trials, trial)?;
        Ok(pictures::trajectory(world, trial as usize, &recorded))
    };
    (0..count.min(TRIALS_DRAWN)).map(draw).collect()
}

/// The path of a check's counterexample, or else where its proof stuck.
pub(crate) fn check_map(
    world: &World,
    controller: &Controller,
    checked: &Checked,
) -> Result<Option<CaptionedSvg>, ValidationError> {
    let record = |crash| RecordedTrial::of_counterexample(world, controller, crash);
    let counterexample = checked.counterexample.as_ref().map(record).transpose()?;
    Ok(check::figure(world, checked, counterexample.as_ref()))
}
