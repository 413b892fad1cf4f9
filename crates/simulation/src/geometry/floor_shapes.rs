//! Point-in-shape tests for zones and floor patches, each stored as rounded rectangles.

use super::grid::GridItem;
use super::nearby::Points;
use super::shape::{Area, Shape};
use crate::lanes::*;

/// Records for [`covers`], each with the value of its shape last.
pub fn floor_items(shapes: &[Shape], value_of: impl Fn(usize) -> f32) -> Vec<GridItem<2>> {
    let item = |Area { centre, axis, half_size, rounding }: Area, value: f32| {
        let [x, y] = centre.to_f32();
        let [axis_x, axis_y] = axis.to_f32();
        let [half_x, half_y] = half_size.to_f32();
        GridItem {
            record: [[x, y, axis_x, axis_y], [half_x, half_y, (rounding * rounding) as f32, value]],
            from: centre - axis * half_size.x,
            to: centre + axis * half_size.x,
            reach: half_size.y + rounding,
            hidden_beyond: f64::INFINITY,
        }
    };
    let mut items = Vec::new();
    for (index, shape) in shapes.iter().enumerate() {
        items.extend(shape.areas().into_iter().map(|area| item(area, value_of(index))));
    }
    items
}

/// Whether a zone or patch covers `point`, and the value that it carries.
#[inline(always)]
pub fn covers<S: Simd>(record: [[Real<S>; 4]; 2], point: Points<S>) -> (Mask<S>, Real<S>) {
    let [[x, y, axis_x, axis_y], [half_x, half_y, rounding_squared, value]] = record;
    let offset = point - Points::new(x, y);
    let axis = Points::new(axis_x, axis_y);
    let zero = x.constant(0.0);
    let outside =
        Points::new((axis.dot(offset).abs() - half_x).greater(zero), (axis.cross(offset).abs() - half_y).greater(zero));
    (outside.square().simd_le(rounding_squared), value)
}
