//! The motion of a robot whose body is a convex outline. Unlike a disc, it can meet a wall by turning.

use super::columns::*;
use super::drive::advance;
use crate::geometry::hull::{Hull, Sweep};
use crate::geometry::nearby::{NearbyWalls, Points, select, splat};
use crate::lanes::*;
use crate::task::{Imperfection, Motion, Robot};

/// A robot's outline, and the columns in which the drive leaves each step's turn.
#[derive(Debug)]
pub struct Body {
    hull: Hull,
    is_arc: bool,
    radius: f32,
    /// The step's turn in radians. The two columns after it hold the heading before the step.
    pub turn_column: usize,
}

impl Body {
    /// Nothing if the robot is a disc.
    pub fn new(robot: &Robot, plan: &mut ColumnPlan) -> Option<Self> {
        let largest_turn = 2.0 * robot.longest_step() / (robot.axle * robot.imperfections.get(Imperfection::Axle).low);
        (!robot.body.is_empty()).then(|| Self {
            hull: Hull::new(&robot.outline(), &robot.sides(), largest_turn, robot.longest_step()),
            is_arc: robot.motion == Motion::Arc,
            radius: robot.radius as f32,
            turn_column: [(); 3].map(|()| plan.scratch(0.0))[0],
        })
    }

    /// Makes each robot's move. One that would touch a wall keeps the position and heading that it had.
    #[inline(always)]
    pub fn advance<S: Simd>(&self, simd: S, nearby: &NearbyWalls, course: Points<S>, pack: &mut [Pack]) {
        let still = splat(simd, [0.0; 2]);
        let before = get_point(simd, pack, self.turn_column + 1);
        let after = get_point(simd, pack, HEADING_X);
        let turn = pack[self.turn_column].get(simd);
        let mut touching = Mask::splat(simd, false);
        advance(
            simd,
            pack,
            course,
            #[inline(always)]
            |_, shift| {
                let whole = Sweep { headings: [before, after], turn, from: still, shift };
                let in_turn = [Sweep { shift: still, ..whole }, Sweep { headings: [after; 2], turn: still.x, ..whole }];
                for &sweep in if self.is_arc { std::slice::from_ref(&whole) } else { &in_turn } {
                    touching |= self.hull.blocks(simd, nearby, sweep);
                }
                (touching, still)
            },
        );
        set_point(pack, HEADING_X, select(touching, before, after));
    }

    /// `wall_gap`: for each wall, the gap along the line from the centre to the wall's nearest point. That is exact
    /// for a flat wall, and may be too small at a corner.
    #[inline(always)]
    pub fn measure_gap<S: Simd>(&self, simd: S, nearby: &NearbyWalls, pack: &mut [Pack]) {
        let heading = get_point(simd, pack, self.turn_column + 1);
        let mut gap = Real::splat(simd, self.radius);
        nearby.for_each_wall(
            simd,
            #[inline(always)]
            |toward, distance| {
                let is_near = distance.simd_lt(2.0 * self.radius);
                if is_near.any_true() {
                    gap = is_near
                        .select((distance - self.hull.extent(simd, toward.seen_along(heading))).lesser(gap), gap);
                }
            },
        );
        pack[WALL_GAP].set((gap / self.radius).limit(0.0, 1.0));
    }
}
