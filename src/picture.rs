//! Pictures for a notebook or a page.

use crate::CompiledTask;
use glassbot_report::pictures;
use glassbot_report::plot::Figure;
use glassbot_training::Generation;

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

    /// Places, as x and y, marked in a task's first arena.
    pub fn of_positions(task: &CompiledTask, positions: &[[f64; 2]]) -> Self {
        Self::new(pictures::final_positions(&task.world, positions.iter().copied()))
    }

    /// A run's learning curves.
    pub fn of_history(history: &[Generation]) -> Vec<Self> {
        Self::all(pictures::learning_curves(history))
    }

    fn new(figure: Figure) -> Self {
        Self { caption: figure.caption, svg: figure.svg.as_str().into() }
    }

    pub(crate) fn all(figures: impl IntoIterator<Item = Figure>) -> Vec<Self> {
        figures.into_iter().map(Self::new).collect()
    }
}
