//! The edges that a robot can see or touch. Boxes that overlap have many others, and each edge costs every ray a test.

use super::{Edge, Point, Solids};

/// Past this many edges, finding the buried ones would take longer than a short run.
const MAX_EDGES_TO_BURY: usize = 10_000;
/// An edge is buried if there is wall this share of the arena's size in front of it.
const PROBE_DEPTH: f64 = 1e-7;

impl Solids {
    /// The edges and the border in single precision, less those inside walls, and with those in one line joined.
    pub(super) fn exposed_edges(&self) -> Vec<Edge> {
        let border = self.border();
        // What lies on the border or past it adds nothing to the border.
        let is_outside = |edge: &Edge| {
            let is_behind = |side: &Edge, end| (side.to - side.from).cross(end - side.from) >= 0.0;
            border.iter().any(|side| is_behind(side, edge.from) && is_behind(side, edge.to))
        };
        let may_bury = self.edges.len() <= MAX_EDGES_TO_BURY;
        let is_exposed = |edge: &&Edge| !(is_outside(edge) || (may_bury && self.is_buried(edge)));
        let single = |point: Point| Point::from(point.to_f32().map(f64::from));
        let rounded = |edge: &Edge| Edge { from: single(edge.from), to: single(edge.to), ..*edge };
        joined(self.edges.iter().filter(is_exposed).chain(&border).map(rounded))
    }

    /// Whether a line just in front of a solid's edge begins inside a wall, and meets no edge that could lead out.
    fn is_buried(&self, edge: &Edge) -> bool {
        let [x0, y0, x1, y1] = self.bounds;
        let length = (edge.to - edge.from).length();
        let along = (edge.to - edge.from) * (PROBE_DEPTH * (x1 - x0).max(y1 - y0) / length);
        let outward = Point::new(along.y, -along.x);
        let from = edge.from + outward + along;
        let to = edge.to + outward - along;
        let straddles = |[a, b]: [Point; 2], [c, d]: [Point; 2]| (b - a).cross(c - a) * (b - a).cross(d - a) <= 0.0;
        let meets = |other: &Edge| {
            straddles([from, to], [other.from, other.to]) && straddles([other.from, other.to], [from, to])
        };
        edge.solid && self.winding_number(from) != 0 && !self.edges_near((from + to) * 0.5, length).any(meets)
    }
}

/// An edge that runs along an axis.
#[derive(Clone, Copy)]
struct Straight {
    /// Its direction's signs, whether it is solid, and the bits of its distance from the axis. Equal ones can join.
    line: ([i8; 2], bool, u64),
    /// How far along its direction it begins and ends.
    span: [f64; 2],
    edge: Edge,
}

/// Joins edges that run along an axis, where they touch or overlap. Slanted ones are seldom exactly in line.
fn joined(edges: impl Iterator<Item = Edge>) -> Vec<Edge> {
    let mut slanted = Vec::new();
    let mut straights = Vec::new();
    for edge @ Edge { from, to, solid } in edges {
        let signs = [to.x - from.x, to.y - from.y].map(|change| i8::from(change > 0.0) - i8::from(change < 0.0));
        if (signs[0] == 0) == (signs[1] == 0) {
            slanted.push(edge);
            continue;
        }
        let direction = Point::from(signs.map(f64::from));
        let line = (signs, solid, (direction.cross(from) + 0.0).to_bits());
        straights.push(Straight { line, span: [direction.dot(from), direction.dot(to)], edge });
    }
    straights.sort_by(|a, b| a.line.cmp(&b.line).then(a.span[0].total_cmp(&b.span[0])));
    straights.dedup_by(|next, kept| {
        let joins = next.line == kept.line && next.span[0] <= kept.span[1];
        if joins && next.span[1] > kept.span[1] {
            kept.span[1] = next.span[1];
            kept.edge.to = next.edge.to;
        }
        joins
    });
    slanted.into_iter().chain(straights.into_iter().map(|straight| straight.edge)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Random;
    use crate::geometry::distance_to_segment;
    use crate::task::Shape;

    #[test]
    fn two_boxes_in_line_are_one() {
        let boxes = [[1.0, 1.0, 3.0, 2.0], [2.0, 1.0, 5.0, 2.0]].map(Shape::from_box);
        assert_eq!(Solids::new([0.0, 0.0, 9.0, 9.0], &boxes).exposed_edges().len(), 4 + 4);
    }

    #[test]
    fn the_nearest_wall_of_a_free_point_stays_as_near() {
        let mut random = Random::new(1, 0);
        let mut saved = 0;
        for _ in 0..200 {
            // Whole coordinates make boxes share lines and corners.
            let mut shape = |_| {
                let [x, y, width, height] = [8, 8, 4, 4].map(|count| random.below(count) as f64);
                let angle = if random.chance(0.2) { 30.0 } else { 0.0 };
                Shape { angle, ..Shape::from_box([x, y, x + 1.0 + width, y + 1.0 + height]) }
            };
            let solids = Solids::new([0.0, 0.0, 10.0, 10.0], &(0..8).map(&mut shape).collect::<Vec<_>>());
            let all = [solids.edges.clone(), solids.border()].concat();
            let exposed = solids.exposed_edges();
            saved += all.len() - exposed.len();
            for _ in 0..100 {
                let point = Point::new(random.between(0.0, 10.0), random.between(0.0, 10.0));
                let nearest = |edges: &[Edge]| {
                    edges.iter().map(|edge| distance_to_segment(point, edge.from, edge.to)).fold(f64::MAX, f64::min)
                };
                assert!(solids.contains(point) || (nearest(&all) - nearest(&exposed)).abs() < 1e-5);
            }
        }
        assert!(saved > 1000, "{saved}");
    }
}
