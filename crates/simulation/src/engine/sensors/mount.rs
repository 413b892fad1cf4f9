//! A sensor's pose on the robot, and its field of view.

use crate::engine::columns::*;
use crate::geometry::nearby::{Points, splat};
use crate::geometry::{Point, direction};
use crate::lanes::*;
use crate::task::{Sensor, SensorModel};

/// A light sensor, floor sensor or bumper, in the robot's frame.
#[derive(Clone, Copy, Debug)]
pub struct Mount {
    /// Its position relative to the robot's centre.
    pub offset: [f32; 2],
    /// The unit vector along which it faces.
    pub axis: [f32; 2],
    /// `c * |c|`, where `c` is the cosine of half the field of view.
    pub squared_cos_half_cone: f32,
    /// Where its measurement goes.
    pub column: usize,
}

impl Mount {
    pub fn new(sensor: &Sensor, model: &SensorModel, column: usize) -> Self {
        let cos = direction(model.cone / 2.0).x;
        Self {
            offset: Point::new(sensor.x, sensor.y).to_f32(),
            axis: direction(sensor.angle).to_f32(),
            squared_cos_half_cone: (cos * cos.abs()) as f32,
            column,
        }
    }

    /// The offset, rotated into the arena's frame.
    #[inline(always)]
    pub fn world_offset<S: Simd>(&self, simd: S, pack: &[Pack]) -> Points<S> {
        splat(simd, self.offset).turned(get_point(simd, pack, HEADING_X))
    }

    /// The axis, rotated into the arena's frame.
    #[inline(always)]
    pub fn world_axis<S: Simd>(&self, simd: S, pack: &[Pack]) -> Points<S> {
        splat(simd, self.axis).turned(get_point(simd, pack, HEADING_X))
    }
}
