//! A robot's sensors as Webots devices.

use super::{Sizes, numbers};
use glassbot_simulation::geometry::direction;
use glassbot_simulation::task::{Robot, Sensor, SensorKind, SensorModel};
use std::f64::consts::FRAC_PI_2;

pub struct Device<'a> {
    pub sensor: &'a Sensor,
    pub model: &'a SensorModel,
    pub translation: String,
    pub rotation: String,
    /// Rows of what Webots measures, the reading, and its relative noise.
    pub lookup_table: Vec<String>,
}

pub fn of(robot: &Robot, sizes: Sizes) -> Vec<Device<'_>> {
    let device = |sensor| {
        let (model, &Sensor { x, y, angle, .. }) = (robot.model_of(sensor), sensor);
        let facing = [0.0, 0.0, 1.0, angle.to_radians()];
        let (place, rotation, rows) = match model.kind {
            SensorKind::Distance => ([x, y, 0.0], facing, distance_rows(model)),
            SensorKind::Floor => {
                let height = sizes.floor_sensor_height;
                ([x, y, height - sizes.axle_height], [0.0, 1.0, 0.0, FRAC_PI_2], floor_rows(model, height))
            }
            // Its ball, a quarter of the body's size, stands a little out of the rim.
            SensorKind::Bumper => {
                let centre = direction(angle) * (0.77 * robot.radius);
                ([centre.x, centre.y, robot.radius / 4.0], facing, Vec::new())
            }
            SensorKind::Light => ([x, y, 0.0], facing, Vec::new()),
        };
        let lookup_table = rows.into_iter().map(numbers).collect();
        Device { sensor, model, translation: numbers(place), rotation: numbers(rotation), lookup_table }
    };
    robot.sensors.iter().map(device).collect()
}

/// Webots knows only relative noise.
fn row(model: &SensorModel, measured: f64, reading: f64, relative_noise: f64) -> [f64; 3] {
    [measured, reading, relative_noise + if reading == 0.0 { 0.0 } else { model.noise / reading.abs() }]
}

/// Out of range Webots gives the last row, so the reading of nothing gets a row of its own.
fn distance_rows(model: &SensorModel) -> Vec<[f64; 3]> {
    let last = model.response.len() - 1;
    let own =
        |index: usize| row(model, model.response[index][0], model.response[index][1], model.relative_noise(index));
    let beyond = row(model, model.range() * 1.0001, model.reading_of_nothing(), model.relative_noise(last));
    (0..=last).map(own).chain((beyond[1] != model.response[last][1]).then_some(beyond)).collect()
}

/// An infra-red sensor's distance is divided by 0.2 + 0.8 * red before the look-up, so a fixed height tells the shade.
fn floor_rows(model: &SensorModel, height: f64) -> Vec<[f64; 3]> {
    let of_shade = |shade: f64| {
        let nearest_row = model.response.iter().rposition(|row| row[0] <= shade).unwrap_or(0);
        row(model, height / (0.2 + 0.8 * shade), model.reading_at(shade), model.relative_noise(nearest_row))
    };
    (0..=20).rev().map(|step| of_shade(f64::from(step) / 20.0)).collect()
}
