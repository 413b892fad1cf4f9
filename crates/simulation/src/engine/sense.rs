//! The sensing pass: finds the walls near each robot, then runs the sensor pipeline.

use super::columns::*;
use super::demand::InputSet;
use super::sensors::bumper::measure_bumper;
use super::sensors::distance::measure_distance;
use super::sensors::floor::measure_floor;
use super::sensors::goal::measure_goal;
use super::sensors::lidar::measure_scan;
use super::sensors::light::measure_light;
use super::sensors::measure_proximity;
use super::sensors::plan::SensorPipeline;
use super::world::World;
use crate::geometry::nearby::{NearbyWalls, WallGrid};
use crate::lanes::*;
use crate::on_lanes;

/// The broad phase: lists the walls near each pack of robots.
pub fn find_walls(level: Level, grid: &WallGrid, columns: &mut Columns, lists: &mut [NearbyWalls]) {
    on_lanes!(level, simd => {
        for (pack, nearby) in columns.packs().zip(&mut *lists) {
            grid.find_cells(simd, pack[LAYOUT].get_bits(simd), get_point(simd, pack, X), nearby);
        }
        for (_, nearby) in columns.packs().zip(&mut *lists) {
            grid.find_lists(nearby);
        }
        for (pack, nearby) in columns.packs().zip(lists) {
            grid.find_walls(simd, get_point(simd, pack, X), nearby);
        }
    });
}

/// Fills the pipeline's columns. `walls` and `shadows` come from [`find_walls`].
/// The readings that a pack has not `wanted` are left stale.
#[inline(always)]
pub fn run_pipeline(
    world: &World,
    pipeline: &SensorPipeline,
    columns: &mut Columns,
    walls: &[NearbyWalls],
    shadows: &[NearbyWalls],
    wanted: &[InputSet],
) {
    if !pipeline.rays.is_empty() {
        measure_distance(world.level, &pipeline.rays, columns, walls, wanted);
    }
    if !pipeline.floor_sensors.is_empty() {
        measure_floor(world.level, &pipeline.floor_sensors, &world.patches, columns);
    }
    if !pipeline.bumpers.is_empty() {
        let reach = world.wheels.radius + world.wheels.longest_step;
        measure_bumper(world.level, &pipeline.bumpers, reach, walls, columns);
    }
    for scan in &pipeline.scans {
        measure_scan(world.level, scan, &world.scanned_walls, columns);
    }
    if !pipeline.goal_sensors.is_empty() {
        measure_goal(world.level, &pipeline.goal_sensors, world.lights[0], world.odometry, columns);
    }
    pipeline.gauges.run(world.level, columns);
    compute_readings(world, pipeline, columns, shadows, wanted);
}

impl World {
    /// Works out the controller's inputs in the first lane, from a reading of each of the robot's measured sensors.
    /// Call it once for each step, with [`STEPS`] counting from 0, since a formula can read a reading's change.
    pub fn sense_from(&self, readings: &[f32], columns: &mut Columns) {
        self.sensor_columns.computed.remember.run(self.level, columns);
        for (sensor, &reading) in readings.iter().enumerate() {
            columns.set(self.sensor_columns.reading_column(sensor), 0, reading);
        }
        compute_readings(self, &self.readings_pipeline, columns, &[], &[InputSet::ALL]);
    }
}

/// Measures light sensors, and turns all measurements into readings and inputs.
fn compute_readings(
    world: &World,
    pipeline: &SensorPipeline,
    columns: &mut Columns,
    shadows: &[NearbyWalls],
    wanted: &[InputSet],
) {
    on_lanes!(world.level, simd => {
        for &pair in &pipeline.light_pairs {
            measure_light(simd, pair, &world.lights, world.shadows.is_some(), shadows, columns);
        }
        if pipeline.is_random {
            for pack in columns.packs() {
                let state = noise(simd, pack).state();
                pack[SENSOR_NOISE].set_bits(state);
            }
        }
        for (response, slot) in &pipeline.responses {
            response.apply(simd, *slot, columns, wanted);
        }
        pipeline.formulas.run(world.level, columns);
        for filter in &pipeline.no_echo_filters {
            filter.resolve(simd, columns);
        }
        for input in &pipeline.combined_inputs {
            input.combine(simd, columns);
        }
        if !pipeline.proximity_scales.is_empty() {
            measure_proximity(simd, &pipeline.proximity_scales, columns);
        }
    });
}
