//! Light sensors: the range to the nearest visible point light.
//!
//! Model: a light is visible if it lies inside the sensor's cone and no wall blocks the line of sight. Lights do
//! not add up, and the angle within the cone plays no part. The response table gives the fall-off with distance.
//!
//! Units: the arena's length unit, from the sensor to the light.
//!
//! Edge cases: with no light visible the measurement is infinity, which gives the model's `nothing` reading.
//! A light that hangs on a wall is visible. A layout's missing lights are at NaN, and are never visible.

use super::mount::Mount;
use crate::engine::columns::*;
use crate::geometry::nearby::{LaneRay, NearbyWalls, Points, splat};
use crate::lanes::*;

/// Sensors are measured this many at a time, so that a light is brought into the robot's frame once for both.
pub const PAIR: usize = 2;

/// A light is seen if this share of the way to it is clear, so that rounding cannot hide one that hangs on a wall.
const CLEAR_SHARE: f32 = 0.999;

/// `lights` holds each light's x column. `shadows` is read only if `has_shadows`.
#[inline(always)]
pub fn measure_light<S: Simd>(
    simd: S,
    pair: [Mount; PAIR],
    lights: &[usize],
    has_shadows: bool,
    shadows: &[NearbyWalls],
    columns: &mut Columns,
) {
    match (lights, has_shadows) {
        // Specialised for one light and no walls, where the loop's values all fit in registers.
        (&[only], false) => {
            for pack in columns.packs() {
                measure_pair(simd, &[only], pair, pack, None);
            }
        }
        _ => {
            for (pack, nearby) in columns.packs().zip(shadows) {
                measure_pair(simd, lights, pair, pack, has_shadows.then_some(nearby));
            }
        }
    }
}

/// Measures the distance from each of two sensors to the nearest light that it sees.
#[inline(always)]
fn measure_pair<S: Simd>(
    simd: S,
    lights: &[usize],
    pair: [Mount; PAIR],
    pack: &mut [Pack],
    shadows: Option<&NearbyWalls>,
) {
    let position = get_point(simd, pack, X);
    let heading = get_point(simd, pack, HEADING_X);
    let mut nearest = [Real::splat(simd, f32::INFINITY); PAIR];
    for &light in lights {
        // In the robot's frame, where the sensors are constants.
        let away = get_point(simd, pack, light) - position;
        let light = Points::new(heading.dot(away), heading.cross(away));
        for (nearest, sensor) in nearest.iter_mut().zip(&pair) {
            // The cone test, cos(angle) >= cos(cone / 2), on signed squares so that it needs no square root.
            let offset = light - splat(simd, sensor.offset);
            let square = offset.square();
            let ahead = splat(simd, sensor.axis).dot(offset);
            let mut is_seen = (ahead * ahead.abs()).simd_ge(square * sensor.squared_cos_half_cone);
            if let Some(shadows) = shadows {
                let ray = LaneRay::new(sensor.world_offset(simd, pack), offset.turned(heading) * square.sqrt().recip());
                is_seen &= shadows.cast(simd, ray).simd_ge(square.sqrt() * CLEAR_SHARE);
            }
            *nearest = is_seen.select(square.lesser(*nearest), *nearest);
        }
    }
    for (nearest, sensor) in nearest.into_iter().zip(&pair) {
        pack[sensor.column].set(nearest.sqrt());
    }
}
