//! Distance sensors (infrared, sonar, laser), by ray casting.
//!
//! Model: `rays` rays leave the sensor's position, spread evenly over its cone. The measurement is the shortest
//! distance along any of them to a wall or to the arena's bounds. Material and angle of incidence play no part.
//!
//! Units: the arena's length unit (metres for real robots), from the sensor and not from the robot's centre.
//!
//! Edge cases: a ray that hits nothing measures infinity, and any distance from the table's last row on gives the
//! model's `nothing` reading. No ray passes between two edges that share a corner. A ray that runs along a wall
//! hits a point of that wall or misses it.

use crate::engine::columns::*;
use crate::geometry::nearby::{LaneRay, NearbyWalls, splat};
use crate::geometry::{Point, direction};
use crate::lanes::*;
use crate::on_lanes;
use crate::task::{Sensor, SensorModel};

/// Rays are cast this many at a time, so that each wall that is read serves several.
pub const BUNDLE: usize = 4;

/// One ray in the robot's frame.
#[derive(Clone, Copy, Debug)]
pub struct SensorRay {
    direction: [f32; 2],
    /// The origin's coordinates along `direction`, and to the left of it.
    along: f32,
    aside: f32,
    column: usize,
    /// A column's first ray overwrites it. The others keep the minimum.
    is_first_in_column: bool,
}

/// Appends a sensor's rays. Sensors that share a column must be added one after another.
pub fn add_rays(rays: &mut Vec<SensorRay>, sensor: &Sensor, model: &SensorModel, column: usize) {
    let offset = Point::new(sensor.x, sensor.y);
    for angle in model.ray_angles() {
        let ray = direction(sensor.angle + angle);
        rays.push(SensorRay {
            direction: ray.to_f32(),
            along: ray.dot(offset) as f32,
            aside: ray.cross(offset) as f32,
            column,
            is_first_in_column: rays.last().is_none_or(|last| last.column != column),
        });
    }
}

/// Writes the distance to the nearest hit into each ray's column.
pub fn measure_distance(level: Level, bundles: &[[SensorRay; BUNDLE]], columns: &mut Columns, walls: &[NearbyWalls]) {
    on_lanes!(level, simd => for (pack, nearby) in columns.packs().zip(walls) {
        for bundle in bundles {
            cast_bundle(simd, bundle, pack, nearby);
        }
    });
}

#[inline(always)]
fn cast_bundle<S: Simd>(simd: S, bundle: &[SensorRay; BUNDLE], pack: &mut [Pack], nearby: &NearbyWalls) {
    let heading = get_point(simd, pack, HEADING_X);
    let mut rays = [LaneRay::new(heading, heading); BUNDLE];
    for (ray, sensor_ray) in rays.iter_mut().zip(bundle) {
        let direction = splat(simd, sensor_ray.direction).turned(heading);
        *ray = LaneRay {
            direction,
            along: Real::splat(simd, sensor_ray.along),
            aside: Real::splat(simd, sensor_ray.aside),
        };
    }
    for (distance, sensor_ray) in nearby.cast(simd, rays).into_iter().zip(bundle) {
        let measured = &mut pack[sensor_ray.column];
        measured.set(if sensor_ray.is_first_in_column { distance } else { distance.lesser(measured.get(simd)) });
    }
}
