//! Bumpers (contact switches).
//!
//! Model: pressed if the last move met a wall, and the nearest point of some wall within reach lies inside the
//! sensor's cone. The cone is taken from the robot's centre, so the sensor's position plays no part.
//!
//! Units: 1 if pressed, else 0.
//!
//! Edge cases: a blocked robot may stop a whole step short of the wall, so the reach is its radius plus its longest
//! step. A bumper is not pressed at the start of a trial, nor while the robot rests beside a wall.

use super::mount::Mount;
use crate::engine::columns::*;
use crate::geometry::nearby::NearbyWalls;
use crate::lanes::*;
use crate::on_lanes;

/// Writes each bumper's state into its column. `reach` is measured from the robot's centre.
pub fn measure_bumper(level: Level, sensors: &[Mount], reach: f32, walls: &[NearbyWalls], columns: &mut Columns) {
    on_lanes!(level, simd => for sensor in sensors {
        for (pack, nearby) in columns.packs().zip(walls) {
            let state = switch_state(simd, sensor, reach, pack, nearby);
            pack[sensor.column].set(state);
        }
    });
}

#[inline(always)]
fn switch_state<S: Simd>(simd: S, sensor: &Mount, reach: f32, pack: &[Pack], nearby: &NearbyWalls) -> Real<S> {
    let touching = pack[TOUCHING].get(simd).simd_gt(0.0);
    let mut is_pressed = Mask::splat(simd, false);
    if touching.any_true() {
        let axis = sensor.world_axis(simd, pack);
        nearby.for_each_wall(
            simd,
            #[inline(always)]
            |toward, distance| {
                let ahead = axis.dot(toward);
                is_pressed |= distance.simd_le(reach) & (ahead * ahead.abs()).simd_ge(sensor.squared_cos_half_cone);
            },
        );
    }
    flag(simd, touching & is_pressed)
}
