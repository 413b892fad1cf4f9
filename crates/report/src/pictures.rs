//! A result's pictures by themselves, with no page around them, for a notebook.

use crate::figures;
use crate::plot::{ArenaPicture, Colour, Figure, Marker, Marks, state_graph};
use crate::reading::rules_of;
use crate::shown::Shown;
use glassbot_controllers::Controller;
use glassbot_simulation::{Trials, ValidationError, World};

pub use figures::learning_curves;

const TRIALS_DRAWN: u64 = 3;

/// The task's first layout.
pub fn arena(world: &World) -> Figure {
    Figure::new("arena", "The arena.", ArenaPicture::described(&world.layouts[0].arena, "The arena").svg())
}

/// The controller's states, if it has several.
pub fn states(world: &World, controller: &Controller) -> Option<Figure> {
    let machine = rules_of(world, controller).filter(|machine| machine.states.len() > 1)?;
    Some(Figure::new("state-graph", "The states.", state_graph(&machine)))
}

/// The first few of `count` trials.
pub fn trajectories(
    world: &World,
    controller: &Controller,
    trials: &Trials,
    count: u64,
) -> Result<Vec<Figure>, ValidationError> {
    let draw = |trial: u64| {
        let shown = Shown::record(format!("Trial {trial}"), world, controller, trials, trial)?;
        Ok(figures::trajectory(trial as usize, &shown))
    };
    (0..count.min(TRIALS_DRAWN)).map(draw).collect()
}

/// A dot at each place where a robot ended, in the task's first layout.
pub fn final_positions(world: &World, positions: impl Iterator<Item = [f64; 2]>) -> Figure {
    let mut picture = ArenaPicture::described(&world.layouts[0].arena, "Final positions");
    picture.marks.insert(0, Marks::new("end", Colour::BLUE, Marker::Dot, positions.map(|[x, y]| [x, y, 0.0])));
    Figure::new("final-positions", "Where each net ended, as the mean over its trials.", picture.svg())
}
