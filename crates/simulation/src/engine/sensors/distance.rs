//! Distance sensors (infrared, sonar, laser), by ray casting.
//!
//! Model: `rays` rays leave the sensor's position, spread evenly over its cone. The measurement is the shortest
//! distance along any of them to a wall or to the arena's bounds. The angle of incidence plays no part,
//! except for a sonar: a ray that meets its first wall more than `echo_angle` from square counts as a miss.
//!
//! Units: the arena's length unit (metres for real robots), from the sensor and not from the robot's centre.
//!
//! Edge cases: a ray that hits nothing measures infinity, and any distance from the table's last row on gives the
//! model's `nothing` reading. No ray passes between two edges that share a corner. A ray that runs along a wall
//! hits a point of that wall or misses it.

use crate::engine::columns::*;
use crate::engine::demand::InputSet;
use crate::geometry::nearby::{LaneRay, NearbyWalls, Points};
use crate::geometry::{Point, direction};
use crate::lanes::*;
use crate::on_lanes;
use crate::task::{Sensor, SensorModel};

/// A ray in the robot's frame is this many numbers: its unit direction, then its origin's coordinates along that
/// direction and to the left of it.
pub const RAY_COLUMNS: usize = 4;

/// One ray of a sensor.
#[derive(Clone, Copy, Debug)]
pub struct SensorRay {
    values: [f32; RAY_COLUMNS],
    /// Where each trial has values of its own, if the sensors are misaligned.
    trial_values: Option<usize>,
    column: usize,
    /// A column's first ray overwrites it. The others keep the minimum.
    is_first_in_column: bool,
    /// The cosine of a sonar's `echo_angle`.
    least_cosine: Option<f32>,
    readers: InputSet,
}

/// The ray that leaves a sensor this many degrees from its axis.
pub fn ray_values(sensor: &Sensor, degrees: f64) -> [f32; RAY_COLUMNS] {
    let offset = Point::new(sensor.x, sensor.y);
    let ray = direction(sensor.angle + degrees);
    [ray.x, ray.y, ray.dot(offset), ray.cross(offset)].map(|value| value as f32)
}

/// Appends a sensor's rays. Sensors that share a column must be added one after another.
pub fn add_rays(
    rays: &mut Vec<SensorRay>,
    sensor: &Sensor,
    model: &SensorModel,
    column: usize,
    trial_values: Option<usize>,
    readers: InputSet,
) {
    for (index, angle) in model.ray_angles().into_iter().enumerate() {
        rays.push(SensorRay {
            values: ray_values(sensor, angle),
            trial_values: trial_values.map(|first| first + RAY_COLUMNS * index),
            column,
            is_first_in_column: rays.last().is_none_or(|last| last.column != column),
            least_cosine: model.echo_angle.map(|angle| direction(angle).x as f32),
            readers,
        });
    }
}

/// Writes the distance to the nearest hit into each ray's column, in the packs that want it.
pub fn measure_distance(
    level: Level,
    rays: &[SensorRay],
    columns: &mut Columns,
    walls: &[NearbyWalls],
    wanted: &[InputSet],
) {
    on_lanes!(level, simd => for ((pack, nearby), wanted) in columns.packs().zip(walls).zip(wanted) {
        for ray in rays {
            if wanted.meets(ray.readers) {
                ray.cast(simd, pack, nearby);
            }
        }
    });
}

impl SensorRay {
    #[inline(always)]
    fn cast<S: Simd>(&self, simd: S, pack: &mut [Pack], nearby: &NearbyWalls) {
        let [x, y, along, aside] = match (self.trial_values, self.values) {
            (Some(first), _) => Unrolled::get(simd, pack[first..].first_chunk().expect("a ray has its columns")).0,
            (None, [a, b, c, d]) => {
                [Real::splat(simd, a), Real::splat(simd, b), Real::splat(simd, c), Real::splat(simd, d)]
            }
        };
        let ray = LaneRay { direction: Points::new(x, y).turned(get_point(simd, pack, HEADING_X)), along, aside };
        let distance = match self.least_cosine {
            Some(least_cosine) => nearby.echo(simd, ray, least_cosine),
            None => nearby.cast(simd, ray),
        };
        let measured = &mut pack[self.column];
        measured.set(if self.is_first_in_column { distance } else { distance.lesser(measured.get(simd)) });
    }
}
