//! Point-in-shape tests for zones, floor patches and drops, each stored as rounded rectangles and triangles.

use super::Point;
use super::cell_lists::GridItem;
use super::grid::{GridQuery, SpatialGrid};
use super::nearby::Points;
use super::shape::{Area, Shape};
use crate::lanes::*;

/// Testing this many pieces costs about as much as looking up those nearby.
pub const FEW_PIECES: usize = 5;
/// The same, where the pieces are remembered from step to step.
pub const FEW_REMEMBERED_PIECES: usize = 8;

/// Marks a triangle's record, in the place where a rectangle has its squared rounding.
const TRIANGLE: f32 = -1.0;

/// Shapes on the floor of every layout, each with a value, indexed by place.
#[derive(Debug)]
pub struct FloorShapes {
    grid: SpatialGrid<2>,
    has_triangles: bool,
    /// Whether every shape is a box with its sides along the axes.
    are_upright: bool,
}

/// The pieces that were near one pack's robots when it was last asked about.
#[derive(Clone, Debug, Default)]
pub struct NearbyShapes {
    query: GridQuery,
    /// Nothing before the first time.
    records: Option<Vec<[[Pack; 4]; 2]>>,
}

impl FloorShapes {
    /// `value_of` is given a layout's number, and a shape's place in its list.
    /// Up to `few` pieces are all tested by every lane.
    pub fn new(bounds: [f64; 4], layouts: &[&[Shape]], few: usize, value_of: impl Fn(usize, usize) -> f32) -> Self {
        let items_of = |(layout, shapes): (usize, &&[Shape])| {
            let mut items = Vec::new();
            for (index, shape) in shapes.iter().enumerate() {
                let value = value_of(layout, index);
                items.extend(shape.areas().into_iter().map(|area| rectangle_item(area, value)));
                items.extend(shape.triangles().into_iter().map(|corners| triangle_item(corners, value)));
            }
            items
        };
        Self {
            grid: SpatialGrid::new(bounds, &layouts.iter().enumerate().map(items_of).collect::<Vec<_>>(), few),
            are_upright: layouts.iter().copied().flatten().all(|shape| shape.corners.is_some() && shape.angle == 0.0),
            has_triangles: layouts.iter().copied().flatten().any(|shape| shape.polygon.is_some()),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.grid.is_empty()
    }

    /// Calls `visit` for each piece near `point`, in the shapes' order, with where it covers the point and its value.
    #[inline(always)]
    pub fn for_each_near<S: Simd>(
        &self,
        simd: S,
        layout: Bits<S>,
        point: Points<S>,
        mut visit: impl FnMut(Mask<S>, Real<S>),
    ) {
        self.grid.for_each_near(
            simd,
            layout,
            point,
            #[inline(always)]
            |record| visit(self.covers(record, point), record[1][3]),
        );
    }

    /// As [`Self::for_each_near`], but looks the pieces up again only when a robot has left its cell.
    #[inline(always)]
    pub fn for_each_remembered<S: Simd>(
        &self,
        simd: S,
        layout: Bits<S>,
        point: Points<S>,
        nearby: &mut NearbyShapes,
        mut visit: impl FnMut(Mask<S>, Real<S>),
    ) {
        let is_stale = self.grid.find_cells(simd, layout, point, &mut nearby.query) || nearby.records.is_none();
        let records = nearby.records.get_or_insert_default();
        if is_stale {
            records.clear();
            self.grid.find_lists(&mut nearby.query);
            self.grid.for_each_found(
                simd,
                &nearby.query,
                #[inline(always)]
                |[first, second]| records.push([Pack::four(first), Pack::four(second)]),
            );
        }
        if self.are_upright {
            for [[x, y, ..], [half_x, half_y, _, value]] in records {
                let offset = point - Points::new(x.get(simd), y.get(simd));
                let is_inside = offset.x.abs().simd_le(half_x.get(simd)) & offset.y.abs().simd_le(half_y.get(simd));
                visit(is_inside, value.get(simd));
            }
            return;
        }
        for [first, second] in records {
            let record = [Unrolled::get(simd, first).0, Unrolled::get(simd, second).0];
            visit(self.covers(record, point), record[1][3]);
        }
    }

    #[inline(always)]
    fn covers<S: Simd>(&self, record: [[Real<S>; 4]; 2], point: Points<S>) -> Mask<S> {
        let is_covered = in_rectangle(record, point);
        if self.has_triangles { is_covered | in_triangle(record, point) } else { is_covered }
    }
}

fn rectangle_item(Area { centre, axis, half_size, rounding }: Area, value: f32) -> GridItem<2> {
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
}

/// A triangle lies within its height of its longest side, and on one side of it.
fn triangle_item(mut corners: [Point; 3], value: f32) -> GridItem<2> {
    let side = |first: usize| (corners[(first + 1) % 3] - corners[first]).square();
    let longest = (0..3).max_by(|&a, &b| side(a).total_cmp(&side(b))).unwrap_or(0);
    corners.rotate_left(longest);
    let [a, b, c] = corners;
    let [[ax, ay], [bx, by], [cx, cy]] = corners.map(Point::to_f32);
    GridItem {
        record: [[ax, ay, bx, by], [cx, cy, TRIANGLE, value]],
        from: b,
        to: a,
        reach: (b - a).cross(c - a) / (b - a).length(),
        hidden_beyond: 0.0,
    }
}

#[inline(always)]
fn in_rectangle<S: Simd>(record: [[Real<S>; 4]; 2], point: Points<S>) -> Mask<S> {
    let [[x, y, axis_x, axis_y], [half_x, half_y, rounding_squared, _]] = record;
    let offset = point - Points::new(x, y);
    let axis = Points::new(axis_x, axis_y);
    let zero = x.constant(0.0);
    let outside =
        Points::new((axis.dot(offset).abs() - half_x).greater(zero), (axis.cross(offset).abs() - half_y).greater(zero));
    outside.square().simd_le(rounding_squared)
}

/// Two triangles compute the same number, but for its sign, for a side that they share. So no point falls between.
#[inline(always)]
fn in_triangle<S: Simd>(record: [[Real<S>; 4]; 2], point: Points<S>) -> Mask<S> {
    let [[ax, ay, bx, by], [cx, cy, kind, _]] = record;
    let a = Points::new(ax, ay) - point;
    let b = Points::new(bx, by) - point;
    let c = Points::new(cx, cy) - point;
    let [ab, bc, ca] = [a.cross(b), b.cross(c), c.cross(a)];
    // A triangle that rounding has flattened covers nothing.
    kind.simd_eq(TRIANGLE) & ab.lesser(bc).lesser(ca).simd_ge(0.0) & (ab + bc + ca).simd_gt(0.0)
}
