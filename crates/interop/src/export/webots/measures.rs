//! The sizes of a world's parts, and numbers as its file has them.

use std::borrow::Borrow;

/// The heights and thicknesses that a 2D arena lacks, in metres and in proportion to the robot.
#[derive(Clone, Copy)]
pub struct Sizes {
    /// Of the robot's origin. Webots finds the axle's length from the wheels' distance to it.
    pub axle_height: f64,
    pub wall_height: f64,
    /// Of a wall that has none.
    pub thickness: f64,
    /// Of the floor sensors, below the body.
    pub floor_sensor_height: f64,
    /// The thickness of paint on the floor: too little to change a floor sensor's distance.
    pub film: f64,
}

/// Rounded to 12 decimals, which hides floating-point error.
pub fn number(value: impl Borrow<f64>) -> String {
    ((value.borrow() * 1e12).round() / 1e12 + 0.0).to_string()
}

pub fn numbers(values: impl AsRef<[f64]>) -> String {
    values.as_ref().iter().map(number).collect::<Vec<_>>().join(" ")
}
