//! The narrow phase: ray casts, distance queries and swept-circle tests against the walls near sixteen robots.
//!
//! Coordinates here are relative to each robot's centre, which keeps them small and precise.

use super::cell_lists::GridItem;
use super::grid::{GridQuery, SpatialGrid};
use super::{Circle, Edge, Solids, Vector, nearest_on_segment};
use crate::lanes::*;

/// Up to this many edges, and this many circles, are all tested by every lane.
const FEW_EDGES: usize = 8;
const FEW_CIRCLES: usize = 5;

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
    edges: SpatialGrid<1>,
    circles: SpatialGrid<1>,
}

impl WallGrid {
    /// Lists the walls within `reach` of a robot whose sensors are within `radius` of its centre.
    pub fn new(bounds: [f64; 4], layouts: &[&Solids], reach: f64, radius: f64) -> Self {
        let edge = |Edge { from, to, solid }: Edge| GridItem {
            record: [[from.x, from.y, to.x, to.y].map(|value| value as f32)],
            from,
            to,
            reach,
            // The far side of a solid can be neither seen nor touched.
            hidden_beyond: if solid { radius } else { f64::INFINITY },
        };
        let circle = |&Circle { centre, radius }: &Circle| GridItem {
            record: [[centre.x, centre.y, radius, 0.0].map(|value| value as f32)],
            from: centre,
            to: centre,
            reach: reach + radius,
            hidden_beyond: f64::INFINITY,
        };
        let edges_of = |solids: &&Solids| solids.exposed_edges().into_iter().map(edge).collect();
        let circles_of = |solids: &&Solids| solids.circles.iter().map(circle).collect();
        Self {
            edges: SpatialGrid::new(bounds, &layouts.iter().map(edges_of).collect::<Vec<_>>(), FEW_EDGES),
            circles: SpatialGrid::new(bounds, &layouts.iter().map(circles_of).collect::<Vec<_>>(), FEW_CIRCLES),
        }
    }

    /// The first of the three stages that fill `nearby`: see [`SpatialGrid::find_cells`].
    #[inline(always)]
    pub fn find_cells<S: Simd>(&self, simd: S, layout: Bits<S>, centre: Points<S>, nearby: &mut NearbyWalls) {
        self.edges.find_cells(simd, layout, centre, &mut nearby.edge_search);
        self.circles.find_cells(simd, layout, centre, &mut nearby.circle_search);
    }

    #[inline(always)]
    pub fn find_lists(&self, nearby: &mut NearbyWalls) {
        self.edges.find_lists(&mut nearby.edge_search);
        self.circles.find_lists(&mut nearby.circle_search);
    }

    #[inline(always)]
    pub fn find_walls<S: Simd>(&self, simd: S, centre: Points<S>, nearby: &mut NearbyWalls) {
        nearby.edges.clear();
        self.edges.for_each_found(
            simd,
            &nearby.edge_search,
            #[inline(always)]
            |[[x0, y0, x1, y1]]| {
                nearby.edges.push(Pack::four([x0 - centre.x, y0 - centre.y, x1 - centre.x, y1 - centre.y]));
            },
        );
        nearby.circles.clear();
        self.circles.for_each_found(
            simd,
            &nearby.circle_search,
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

/// The walls near each robot of a pack, relative to its centre.
#[derive(Clone, Debug, Default)]
pub struct NearbyWalls {
    edges: Vec<[Pack; 4]>,
    circles: Vec<[Pack; 3]>,
    edge_search: GridQuery,
    circle_search: GridQuery,
}

#[inline(always)]
fn point<S: Simd>(simd: S, x: &Pack, y: &Pack) -> Points<S> {
    Vector::new(x.get(simd), y.get(simd))
}

/// A ray whose origin is `along` its direction, and `aside` to the left of that, from the robot's centre.
#[derive(Clone, Copy)]
pub struct LaneRay<S: Simd> {
    pub direction: Points<S>,
    pub along: Real<S>,
    pub aside: Real<S>,
}

impl<S: Simd> LaneRay<S> {
    #[inline(always)]
    pub fn new(origin: Points<S>, direction: Points<S>) -> Self {
        Self { direction, along: direction.dot(origin), aside: direction.cross(origin) }
    }

    /// Whether the ray's line crosses a segment, and how far ahead, times the direction's length.
    ///
    /// Two edges that share a corner compute the same side for it, so no ray slips between them.
    /// The hit is always a point of the segment, however nearly parallel the ray runs.
    #[inline(always)]
    pub fn crossing(self, from: Points<S>, to: Points<S>) -> (Mask<S>, Real<S>) {
        let Self { direction, along, aside } = self;
        let from_side = direction.cross(from) - aside;
        let to_side = direction.cross(to) - aside;
        let share = from_side / (from_side - to_side);
        (size_bits(share).simd_le(1f32.to_bits()), (direction.dot(from) - along) + share * direction.dot(to - from))
    }

    /// How far ahead a unit ray enters a circle, and the square of half the chord that it cuts.
    /// A miss takes the root of a negative number, which is NaN.
    #[inline(always)]
    pub fn entry(self, centre: Points<S>, radius: Real<S>) -> (Real<S>, Real<S>) {
        let along = self.direction.dot(centre) - self.along;
        let aside = self.direction.cross(centre) - self.aside;
        let half_chord_squared = radius * radius - aside * aside;
        (along - half_chord_squared.sqrt(), half_chord_squared)
    }
}

/// Read as whole numbers, positive floats keep their order, and negatives and NaN come after them all.
/// So one comparison does the work of two.
#[inline(always)]
pub fn size_bits<S: Simd>(value: Real<S>) -> Bits<S> {
    value.bitcast()
}

impl NearbyWalls {
    /// The distance along a unit ray to the first wall, or infinity.
    #[inline(always)]
    pub fn cast<S: Simd>(&self, simd: S, ray: LaneRay<S>) -> Real<S> {
        let mut nearest = size_bits(Real::splat(simd, f32::INFINITY));
        for (centre, radius) in self.circles(simd) {
            nearest = size_bits(ray.entry(centre, radius).0).min(nearest);
        }
        for [from, to] in self.edges(simd) {
            let (crosses, distance) = ray.crossing(from, to);
            nearest = crosses.select(size_bits(distance).min(nearest), nearest);
        }
        nearest.bitcast()
    }

    /// As [`Self::cast`], but also infinity if the cosine of the angle of incidence is below `least_cosine`.
    #[inline(always)]
    pub fn echo<S: Simd>(&self, simd: S, ray: LaneRay<S>, least_cosine: f32) -> Real<S> {
        let silence = Real::splat(simd, f32::INFINITY);
        let mut nearest = size_bits(silence);
        let mut echo = silence;
        for (centre, radius) in self.circles(simd) {
            let (distance, half_chord_squared) = ray.entry(centre, radius);
            let least = radius * least_cosine;
            let is_first = size_bits(distance).simd_lt(nearest);
            nearest = is_first.select(size_bits(distance), nearest);
            echo = is_first.select(half_chord_squared.simd_ge(least * least).select(distance, silence), echo);
        }
        let nearest_circle = nearest;
        // Along the first edge that is met.
        let mut along = ray.direction;
        for [from, to] in self.edges(simd) {
            let (crosses, distance) = ray.crossing(from, to);
            let nearer = crosses.select(size_bits(distance).min(nearest), nearest);
            along = select(nearer.simd_eq(nearest), along, to - from);
            nearest = nearer;
        }
        let is_square = ray.direction.cross(along).abs().simd_ge(along.square().sqrt() * least_cosine);
        nearest.simd_eq(nearest_circle).select(echo, is_square.select(nearest.bitcast(), silence))
    }

    /// The two ends of each edge.
    #[inline(always)]
    pub fn edges<S: Simd>(&self, simd: S) -> impl Iterator<Item = [Points<S>; 2]> {
        self.edges.iter().map(
            #[inline(always)]
            move |[x0, y0, x1, y1]| [point(simd, x0, y0), point(simd, x1, y1)],
        )
    }

    /// The centre and radius of each circle.
    #[inline(always)]
    pub fn circles<S: Simd>(&self, simd: S) -> impl Iterator<Item = (Points<S>, Real<S>)> {
        self.circles.iter().map(
            #[inline(always)]
            move |[x, y, radius]| (point(simd, x, y), radius.get(simd)),
        )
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

    /// The distance from each robot's centre to the nearest listed wall, or infinity.
    #[inline(always)]
    pub fn nearest_wall<S: Simd>(&self, simd: S) -> Real<S> {
        let mut square = Real::splat(simd, f32::INFINITY);
        for [x0, y0, x1, y1] in &self.edges {
            square = nearest_on_segment(point(simd, x0, y0), point(simd, x1, y1)).square().lesser(square);
        }
        let mut nearest = square.sqrt();
        for [x, y, radius] in &self.circles {
            nearest = (point(simd, x, y).square().sqrt() - radius.get(simd)).lesser(nearest);
        }
        nearest
    }

    /// Whether a body would touch a wall anywhere along a straight `step`.
    #[inline(always)]
    pub fn blocks<S: Simd>(&self, simd: S, step: Points<S>, body: f32) -> Mask<S> {
        let zero = splat(simd, [0.0, 0.0]);
        let mut touches = Mask::splat(simd, false);
        for [x, y, radius] in &self.circles {
            let centre = point(simd, x, y);
            let reach = radius.get(simd) + body;
            touches |= nearest_on_segment(zero - centre, step - centre).square().simd_lt(reach * reach);
        }

        let middle = step * Real::splat(simd, 0.5);
        let path = LaneRay::new(zero, step);
        let reach = (middle.square().sqrt() + body) * 1.001;
        for [x0, y0, x1, y1] in &self.edges {
            // Most steps are far from most edges, which one distance from their middle shows.
            let from = point(simd, x0, y0);
            let to = point(simd, x1, y1);
            let is_close = nearest_on_segment(from - middle, to - middle).square().simd_lt(reach * reach);
            if is_close.any_true() {
                // Two segments either cross, or are nearest at an end of one. The step's start is clear.
                let (crosses, along) = path.crossing(from, to);
                let nearest = (nearest_on_segment(from - step, to - step).square())
                    .lesser(nearest_on_segment(zero - from, step - from).square())
                    .lesser(nearest_on_segment(zero - to, step - to).square());
                touches |= is_close
                    & (nearest.simd_lt(body * body) | (crosses & size_bits(along).simd_le(size_bits(step.square()))));
            }
        }
        touches
    }
}
