//! Plane geometry, for one point or for a point in each lane.

mod cell_lists;
mod exposed;
pub(crate) mod floor_shapes;
mod free_space;
pub(crate) mod grid;
pub(crate) mod hull;
pub(crate) mod nearby;
pub(crate) mod shape;
mod solids;
pub(crate) mod wall_packs;

pub use free_space::{FloorRegions, RegionGrid};
pub use solids::{Circle, Edge, Solids};

use crate::lanes::Number;
use std::ops::{Add, Mul, Sub};

/// A point or direction in the plane.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vector<T> {
    /// To the right, or forward in the robot's frame.
    pub x: T,
    /// Up, or left in the robot's frame.
    pub y: T,
}

/// One point, in double precision.
pub type Point = Vector<f64>;

impl<T: Number> Vector<T> {
    /// The vector (x, y).
    #[inline(always)]
    pub fn new(x: T, y: T) -> Self {
        Self { x, y }
    }

    /// The dot product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> T {
        self.x * other.x + self.y * other.y
    }

    /// Positive when `other` points to the left of `self`.
    #[inline(always)]
    pub fn cross(self, other: Self) -> T {
        self.x * other.y - self.y * other.x
    }

    /// The squared length.
    #[inline(always)]
    pub fn square(self) -> T {
        self.dot(self)
    }

    /// Turned anticlockwise by the angle of the unit vector `by`.
    #[inline(always)]
    pub fn turned(self, by: Self) -> Self {
        Self::new(self.x * by.x - self.y * by.y, self.x * by.y + self.y * by.x)
    }

    /// As seen in a frame whose x axis is the unit vector `axis`.
    #[inline(always)]
    pub fn seen_along(self, axis: Self) -> Self {
        Self::new(axis.dot(self), axis.cross(self))
    }
}

impl<T: Number> Add for Vector<T> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl<T: Number> Sub for Vector<T> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl<T: Number> Mul<T> for Vector<T> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

impl From<[f64; 2]> for Point {
    fn from([x, y]: [f64; 2]) -> Self {
        Self { x, y }
    }
}

impl Point {
    /// The Euclidean length.
    #[inline]
    pub fn length(self) -> f64 {
        self.square().sqrt()
    }

    /// Degrees anticlockwise from +x, from -180 to 180.
    pub fn degrees(self) -> f64 {
        libm::atan2(self.y, self.x).to_degrees()
    }

    pub(crate) fn to_f32(self) -> [f32; 2] {
        [self.x as f32, self.y as f32]
    }
}

/// The unit vector at an angle in degrees, exact at right angles.
pub fn direction(degrees: f64) -> Point {
    let quarters = (degrees / 90.0).round();
    let (sin, cos) = libm::sincos((degrees - 90.0 * quarters).to_radians());
    match (quarters as i64).rem_euclid(4) {
        0 => Point::new(cos, sin),
        1 => Point::new(-sin, cos),
        2 => Point::new(-cos, -sin),
        _ => Point::new(sin, -cos),
    }
}

/// The point of a segment that is nearest to the origin.
#[inline(always)]
pub fn nearest_on_segment<T: Number>(from: Vector<T>, to: Vector<T>) -> Vector<T> {
    let back = from - to;
    // A segment of no length gives NaN here, which `limit` turns into its start.
    from - back * (from.dot(back) / back.square()).limit(0.0, 1.0)
}

/// The distance from a point to the nearest point of a segment.
#[inline]
pub fn distance_to_segment(point: Point, from: Point, to: Point) -> f64 {
    nearest_on_segment(from - point, to - point).length()
}
