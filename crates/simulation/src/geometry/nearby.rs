//! The walls near sixteen robots, and what rays and moves meet among them.
//!
//! Coordinates here are relative to each robot's centre, which keeps them small and precise.

use super::grid::{Grid, Item};
use super::{Circle, Edge, Solids, Vector, nearest_on_segment};
use crate::lanes::*;

pub type Points<S> = Vector<Real<S>>;

/// A point that is the same in every lane.
#[inline(always)]
pub fn splat<S: Simd>(simd: S, [x, y]: [f32; 2]) -> Points<S> {
    Vector::new(Real::splat(simd, x), Real::splat(simd, y))
}

#[inline(always)]
pub fn select<S: Simd>(mask: Mask<S>, yes: Points<S>, no: Points<S>) -> Points<S> {
    Vector::new(mask.select(yes.x, no.x), mask.select(yes.y, no.y))
}

/// The walls of every layout, indexed by place.
#[derive(Debug)]
pub struct WallGrid {
    edges: Grid<1>,
    circles: Grid<1>,
}

impl WallGrid {
    /// Lists the walls within `reach` of a robot whose sensors are within `radius` of its centre.
    pub fn new(bounds: [f64; 4], layouts: &[&Solids], reach: f64, radius: f64) -> Self {
        let edge = |Edge { from, to, solid }: Edge| Item {
            record: [[from.x, from.y, to.x, to.y].map(|value| value as f32)],
            from,
            to,
            reach,
            // The far side of a solid can be neither seen nor touched.
            hidden_beyond: if solid { radius } else { f64::INFINITY },
        };
        let circle = |&Circle { centre, radius }: &Circle| Item {
            record: [[centre.x, centre.y, radius, 0.0].map(|value| value as f32)],
            from: centre,
            to: centre,
            reach: reach + radius,
            hidden_beyond: f64::INFINITY,
        };
        let edges_of = |solids: &&Solids| {
            let border = solids.border();
            // What lies on the border or past it adds nothing to the border.
            let is_outside = |edge: &&Edge| {
                let is_behind = |side: &Edge, end| (side.to - side.from).cross(end - side.from) >= 0.0;
                border.iter().any(|side| is_behind(side, edge.from) && is_behind(side, edge.to))
            };
            solids.edges.iter().filter(|edge| !is_outside(edge)).chain(&border).copied().map(edge).collect()
        };
        let circles_of = |solids: &&Solids| solids.circles.iter().map(circle).collect();
        Self {
            edges: Grid::new(bounds, &layouts.iter().map(edges_of).collect::<Vec<_>>()),
            circles: Grid::new(bounds, &layouts.iter().map(circles_of).collect::<Vec<_>>()),
        }
    }

    #[inline(always)]
    pub fn find<S: Simd>(&self, simd: S, layout: Bits<S>, centre: Points<S>, nearby: &mut Nearby) {
        nearby.edges.clear();
        self.edges.for_each_near(
            simd,
            layout,
            centre,
            #[inline(always)]
            |[[x0, y0, x1, y1]]| {
                nearby.edges.push([
                    packed(x0 - centre.x),
                    packed(y0 - centre.y),
                    packed(x1 - centre.x),
                    packed(y1 - centre.y),
                ]);
            },
        );
        nearby.circles.clear();
        self.circles.for_each_near(
            simd,
            layout,
            centre,
            #[inline(always)]
            |[[x, y, radius, _]]| {
                nearby.circles.push([packed(x - centre.x), packed(y - centre.y), packed(radius)]);
            },
        );
    }
}

#[inline(always)]
fn packed<S: Simd>(value: Real<S>) -> Pack {
    Pack(value.to_array())
}

#[derive(Clone, Debug, Default)]
pub struct Nearby {
    edges: Vec<[Pack; 4]>,
    circles: Vec<[Pack; 3]>,
}

#[inline(always)]
fn point<S: Simd>(simd: S, x: &Pack, y: &Pack) -> Points<S> {
    Vector::new(x.get(simd), y.get(simd))
}

/// Where the line through the origin along `ray` crosses a segment, in lengths of `ray`.
///
/// Two edges that share a corner compute the same side for it, so no ray slips between them.
/// The hit is always a point of the segment, however nearly parallel the ray runs.
#[inline(always)]
fn crossing<S: Simd>(ray: Points<S>, from: Points<S>, to: Points<S>) -> (Mask<S>, Real<S>) {
    let (from_side, to_side) = (ray.cross(from), ray.cross(to));
    let share = from_side / (from_side - to_side);
    let (from_along, to_along) = (ray.dot(from), ray.dot(to));
    (share.simd_ge(0.0) & share.simd_le(1.0), from_along + share * (to_along - from_along))
}

impl Nearby {
    /// The distance along a unit `ray` to the first wall, or `nearest` if that is less.
    #[inline(always)]
    pub fn cast<S: Simd>(&self, simd: S, origin: Points<S>, ray: Points<S>, mut nearest: Real<S>) -> Real<S> {
        for [x0, y0, x1, y1] in &self.edges {
            let (crosses, distance) = crossing(ray, point(simd, x0, y0) - origin, point(simd, x1, y1) - origin);
            nearest = (crosses & distance.simd_ge(0.0)).select(distance.lesser(nearest), nearest);
        }
        for [x, y, radius] in &self.circles {
            let (centre, radius) = (point(simd, x, y) - origin, radius.get(simd));
            let (along, aside) = (ray.dot(centre), ray.cross(centre));
            // A miss takes the root of a negative number, and NaN never wins.
            let distance = along - (radius * radius - aside * aside).sqrt();
            nearest = along.simd_ge(0.0).select(distance.lesser(nearest), nearest);
        }
        nearest
    }

    /// Calls `visit` with the unit vector toward each wall, and the distance to it.
    #[inline(always)]
    pub fn for_each_wall<S: Simd>(&self, simd: S, mut visit: impl FnMut(Points<S>, Real<S>)) {
        for [x0, y0, x1, y1] in &self.edges {
            let nearest = nearest_on_segment(point(simd, x0, y0), point(simd, x1, y1));
            let distance = nearest.square().sqrt();
            visit(nearest * distance.recip(), distance);
        }
        for [x, y, radius] in &self.circles {
            let centre = point(simd, x, y);
            let distance = centre.square().sqrt();
            visit(centre * distance.recip(), distance - radius.get(simd));
        }
    }

    /// Whether a body would touch a wall anywhere along a straight `step`.
    #[inline(always)]
    pub fn blocks<S: Simd>(&self, simd: S, step: Points<S>, body: f32) -> Mask<S> {
        let zero = splat(simd, [0.0, 0.0]);
        let mut touches = Mask::splat(simd, false);
        for [x, y, radius] in &self.circles {
            let (centre, reach) = (point(simd, x, y), radius.get(simd) + body);
            touches |= nearest_on_segment(zero - centre, step - centre).square().simd_lt(reach * reach);
        }

        // Most steps are far from every edge, which one distance from their middle shows.
        let middle = step * Real::splat(simd, 0.5);
        let reach = (middle.square().sqrt() + body) * 1.001;
        let mut is_close = Mask::splat(simd, false);
        for [x0, y0, x1, y1] in &self.edges {
            let nearest = nearest_on_segment(point(simd, x0, y0) - middle, point(simd, x1, y1) - middle);
            is_close |= nearest.square().simd_lt(reach * reach);
        }
        if is_close.all_false() {
            return touches;
        }

        // Two segments either cross, or are nearest at an end of one. The step's start is clear.
        let mut touches_edge = Mask::splat(simd, false);
        for [x0, y0, x1, y1] in &self.edges {
            let (from, to) = (point(simd, x0, y0), point(simd, x1, y1));
            let (crosses, along) = crossing(step, from, to);
            touches_edge |= (crosses & along.simd_ge(0.0) & along.simd_le(step.square()))
                | nearest_on_segment(from - step, to - step).square().simd_lt(body * body)
                | nearest_on_segment(zero - from, step - from).square().simd_lt(body * body)
                | nearest_on_segment(zero - to, step - to).square().simd_lt(body * body);
        }
        // Masking keeps a lane's answer the same whether or not a neighbour was close to a wall.
        touches | (touches_edge & is_close)
    }
}
