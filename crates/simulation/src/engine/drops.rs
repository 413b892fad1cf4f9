//! Drops: a robot falls when either wheel stands over one after a move.

use super::columns::*;
use crate::geometry::floor_shapes::{FEW_PIECES, FloorShapes};
use crate::geometry::nearby::splat;
use crate::lanes::*;
use crate::task::{Robot, Shape};

/// The drops of every layout.
#[derive(Debug)]
pub struct Drops {
    shapes: FloorShapes,
    half_axle: f32,
    /// The column that is 1 once the robot has fallen.
    pub fell: usize,
}

impl Drops {
    /// Nothing if no layout has any.
    pub fn new(robot: &Robot, bounds: [f64; 4], layouts: &[&[Shape]], plan: &mut ColumnPlan) -> Option<Self> {
        layouts.iter().any(|drops| !drops.is_empty()).then(|| Self {
            shapes: FloorShapes::new(bounds, layouts, FEW_PIECES, |_, _| 0.0),
            half_axle: (robot.axle / 2.0) as f32,
            fell: plan.carried(0.0),
        })
    }

    #[inline(always)]
    pub fn update<S: Simd>(&self, simd: S, pack: &mut [Pack]) {
        let centre = get_point(simd, pack, X);
        let to_wheel = splat(simd, [0.0, self.half_axle]).turned(get_point(simd, pack, HEADING_X));
        let mut falls = Mask::splat(simd, false);
        for wheel in [centre + to_wheel, centre - to_wheel] {
            self.shapes.for_each_near(
                simd,
                pack[LAYOUT].get_bits(simd),
                wheel,
                #[inline(always)]
                |is_over, _| falls |= is_over,
            );
        }
        for column in [self.fell, CRASHED] {
            let so_far = pack[column].get(simd);
            pack[column].set(so_far.greater(flag(simd, falls)));
        }
    }
}
