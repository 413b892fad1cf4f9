//! The floor that a robot cannot reach, as shapes on which no trial starts.

use super::pixels::{GridPose, PixelMask};
use glassbot_simulation::geometry::{FloorRegions, Point, RegionGrid};
use glassbot_simulation::task::Shape;

/// Shapes that cover the regions for which `is_reached` is false, with their fringes.
pub fn shapes_of_unreached(regions: &FloorRegions, is_reached: &[bool]) -> Result<Vec<Shape>, String> {
    let RegionGrid { origin, side, columns, .. } = regions.grid();
    let labels = regions.labels();
    let mut set: Vec<bool> =
        labels.iter().map(|label| label.is_some_and(|region| !is_reached[region as usize])).collect();
    // Dilate the set into the blocked cells, along x and along y in turn.
    for stride in [1, columns].repeat(FloorRegions::FRINGE) {
        let before = set.clone();
        for cell in (0..set.len()).filter(|&cell| labels[cell].is_none()) {
            let neighbours = [cell.wrapping_sub(stride), cell + stride];
            let is_beside = |other: usize| stride > 1 || other / columns == cell / columns;
            set[cell] |= neighbours.into_iter().any(|other| before.get(other) == Some(&true) && is_beside(other));
        }
    }
    PixelMask { width: columns, set }.shapes(GridPose { origin, step: Point::new(side, 0.0) }, side)
}
