//! An arena's walls as edges and circles, and where there is room between them.

use super::shape::{Outline, Shape};
use super::{Point, distance_to_segment};
use crate::lanes::Number;

/// A straight piece of a wall's boundary.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    /// Its first end.
    pub from: Point,
    /// Its second end.
    pub to: Point,
    /// Whether there is solid wall on its left. If not, it is a wall without thickness.
    pub solid: bool,
}

/// A round wall.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Circle {
    /// Its centre.
    pub centre: Point,
    /// Its radius.
    pub radius: f64,
}

/// The walls of one layout, indexed for queries about a point.
#[derive(Clone, Debug)]
pub struct Solids {
    /// The arena's bounds: x0, y0, x1, y1.
    pub bounds: [f64; 4],
    /// The bounds are not among these.
    pub edges: Vec<Edge>,
    /// The round walls.
    pub circles: Vec<Circle>,
    /// What crosses each horizontal strip of the arena, so that a query reads few walls.
    bands: Vec<Band>,
}

#[derive(Clone, Debug, Default)]
struct Band {
    edges: Vec<u32>,
    circles: Vec<u32>,
}

impl Solids {
    /// Indexes these shapes as walls.
    pub fn new(bounds: [f64; 4], shapes: &[Shape]) -> Self {
        let mut edges = Vec::new();
        let mut circles = Vec::new();
        for outline in shapes.iter().flat_map(Shape::outlines) {
            match outline {
                Outline::Ring(points) => edges.extend(ring_edges(&points)),
                Outline::Segment(from, to) => edges.push(Edge { from, to, solid: false }),
                Outline::Circle(centre, radius) => circles.push(Circle { centre, radius }),
            }
        }
        // As many bands as keeps their total size near the number of walls.
        let count = (edges.len() + circles.len()) as f64;
        let heights = edges
            .iter()
            .map(|edge| (edge.from.y - edge.to.y).abs())
            .chain(circles.iter().map(|circle| 2.0 * circle.radius));
        let crossings = heights.map(|height| (height / (bounds[3] - bounds[1])).min(1.0)).sum::<f64>();
        let band_count = count.sqrt().min(8.0 * count / crossings.max(1.0)) as usize + 1;
        let mut solids = Self { bounds, edges, circles, bands: vec![Band::default(); band_count] };
        for (index, Edge { from, to, .. }) in solids.edges.iter().enumerate() {
            for band in solids.band_of(from.y.min(to.y))..=solids.band_of(from.y.max(to.y)) {
                solids.bands[band].edges.push(index as u32);
            }
        }
        for (index, Circle { centre, radius }) in solids.circles.iter().enumerate() {
            for band in solids.band_of(centre.y - radius)..=solids.band_of(centre.y + radius) {
                solids.bands[band].circles.push(index as u32);
            }
        }
        solids
    }

    /// The four outer walls, clockwise, so that the outside is their solid side.
    pub fn border(&self) -> Vec<Edge> {
        let [x0, y0, x1, y1] = self.bounds;
        ring_edges(&[[x0, y0], [x0, y1], [x1, y1], [x1, y0]].map(Point::from)).collect()
    }

    /// Whether there are no walls but the bounds.
    pub fn is_empty(&self) -> bool {
        self.edges.is_empty() && self.circles.is_empty()
    }

    fn band_of(&self, y: f64) -> usize {
        let [_, y0, _, y1] = self.bounds;
        (((y - y0) / (y1 - y0) * self.bands.len() as f64) as usize).min(self.bands.len() - 1)
    }

    fn bands_near(&self, point: Point, reach: f64) -> impl Iterator<Item = &Band> {
        self.bands[self.band_of(point.y - reach)..=self.band_of(point.y + reach)].iter()
    }

    /// Every edge within `reach` of a point, and a few more. One may come several times.
    pub fn edges_near(&self, point: Point, reach: f64) -> impl Iterator<Item = &Edge> {
        let edges =
            self.bands_near(point, reach).flat_map(|band| &band.edges).map(|&index| &self.edges[index as usize]);
        let spans =
            move |a: f64, b: f64, middle: f64| (a.lesser(b) <= middle + reach) & (a.greater(b) >= middle - reach);
        edges.filter(move |Edge { from, to, .. }| spans(from.x, to.x, point.x) & spans(from.y, to.y, point.y))
    }

    /// As [`Self::edges_near`].
    pub fn circles_near(&self, point: Point, reach: f64) -> impl Iterator<Item = &Circle> {
        self.bands_near(point, reach).flat_map(|band| &band.circles).map(|&index| &self.circles[index as usize])
    }

    /// Whether a point is inside a wall.
    pub fn contains(&self, point: Point) -> bool {
        self.winding_number(point) != 0
            || self.circles_near(point, 0.0).any(|circle| (circle.centre - point).length() < circle.radius)
    }

    /// How many rings of solid edges lie around a point. A hole subtracts one.
    pub(super) fn winding_number(&self, point: Point) -> i32 {
        let band = &self.bands[self.band_of(point.y)];
        let mut winding = 0;
        for edge in band.edges.iter().map(|&index| &self.edges[index as usize]).filter(|edge| edge.solid) {
            let from = edge.from - point;
            let to = edge.to - point;
            if (from.y > 0.0) != (to.y > 0.0) && (from.cross(to) > 0.0) == (to.y > 0.0) {
                winding += if to.y > 0.0 { 1 } else { -1 };
            }
        }
        winding
    }

    /// Whether a disc fits here, inside the bounds and clear of every wall.
    pub fn has_room(&self, centre: Point, radius: f64) -> bool {
        let [x0, y0, x1, y1] = self.bounds;
        let in_bounds =
            (x0 + radius..=x1 - radius).contains(&centre.x) && (y0 + radius..=y1 - radius).contains(&centre.y);
        in_bounds
            && self.edges_near(centre, radius).all(|edge| distance_to_segment(centre, edge.from, edge.to) >= radius)
            && self
                .circles_near(centre, radius)
                .all(|circle| (circle.centre - centre).length() >= circle.radius + radius)
            && !self.contains(centre)
    }

    /// Whether a convex outline fits here, inside the bounds and clear of every wall. Its corners run anticlockwise.
    pub fn has_room_for(&self, corners: &[Point]) -> bool {
        let sides: Vec<Edge> = ring_edges(corners).collect();
        let is_right_of = |edge: &Edge, point: Point| (edge.to - edge.from).cross(point - edge.from) < 0.0;
        let is_clear = |edge: &Edge| {
            let reversed = Edge { from: edge.to, to: edge.from, ..*edge };
            sides.iter().any(|side| is_right_of(side, edge.from) && is_right_of(side, edge.to))
                || [edge, &reversed].iter().any(|edge| corners.iter().all(|&corner| is_right_of(edge, corner)))
        };
        let is_apart = |&Circle { centre, radius }: &Circle| {
            sides.iter().any(|side| is_right_of(side, centre))
                && sides.iter().all(|side| distance_to_segment(centre, side.from, side.to) >= radius)
        };
        let reach = corners.iter().map(|&corner| (corner - corners[0]).length()).fold(0.0, f64::max);
        corners.iter().all(|&corner| self.has_room(corner, 0.0))
            && self.edges_near(corners[0], reach).all(is_clear)
            && self.circles_near(corners[0], reach).all(is_apart)
    }
}

fn ring_edges(points: &[Point]) -> impl Iterator<Item = Edge> {
    let pairs = points.iter().zip(points.iter().cycle().skip(1));
    pairs.filter(|(from, to)| from != to).map(|(&from, &to)| Edge { from, to, solid: true })
}
