//! A result's pictures by themselves, with no page around them, for a notebook.

use crate::plot::{ArenaPicture, CaptionedSvg, Colour, Marker, Marks, state_graph};
use glassbot_controllers::Machine;
use glassbot_simulation::World;

pub use crate::figures::{learning_curves, trajectory};

/// The task's first layout.
pub fn arena(world: &World) -> CaptionedSvg {
    CaptionedSvg::new("arena", "The arena.", ArenaPicture::described(&world.layouts[0].arena, "The arena").svg())
}

/// A machine's state graph, if it has several states.
pub fn states(machine: &Machine) -> Option<CaptionedSvg> {
    (machine.states.len() > 1).then(|| CaptionedSvg::new("state-graph", "The states.", state_graph(machine)))
}

/// A dot at each place where a robot ended, in the task's first layout.
pub fn final_positions(world: &World, positions: impl Iterator<Item = [f64; 2]>) -> CaptionedSvg {
    let mut picture = ArenaPicture::described(&world.layouts[0].arena, "Final positions");
    picture.marks.insert(0, Marks::new("end", Colour::BLUE, Marker::Dot, positions.map(|[x, y]| [x, y, 0.0])));
    CaptionedSvg::new("final-positions", "Where each net ended, as the mean over its trials.", picture.svg())
}
