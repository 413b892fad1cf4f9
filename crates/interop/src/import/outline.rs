//! Small pieces of geometry that the readers of arenas share.

use glassbot_simulation::geometry::{Point, Solids};
use glassbot_simulation::task::{Outline, Shape};

/// Rounds to a micrometre, so that the written file is short and has no -0.
pub fn round_to_micro(value: f64) -> f64 {
    (value * 1e6).round() / 1e6 + 0.0
}

pub fn polygon(edge: &[Point], holes: &[Vec<Point>]) -> Shape {
    let listed = |ring: &[Point]| ring.iter().map(|point| [point.x, point.y].map(round_to_micro)).collect();
    Shape { polygon: Some(listed(edge)), holes: holes.iter().map(|hole| listed(hole)).collect(), ..Shape::default() }
}

/// The box around some points, as x0, y0, x1, y1.
pub fn extent(points: impl IntoIterator<Item = Point>) -> [f64; 4] {
    let around = |[x0, y0, x1, y1]: [f64; 4], Point { x, y }| [x0.min(x), y0.min(y), x1.max(x), y1.max(y)];
    points.into_iter().fold([f64::MAX, f64::MAX, f64::MIN, f64::MIN], around)
}

pub fn extent_of(shapes: &[Shape]) -> [f64; 4] {
    extent(shapes.iter().flat_map(Shape::outlines).flat_map(|outline| match outline {
        Outline::Ring(points) => points,
        Outline::Segment(from, to) => vec![from, to],
        Outline::Circle(centre, radius) => [-radius, radius].map(|by| centre + Point::new(by, by)).to_vec(),
    }))
}

pub fn inflate([x0, y0, x1, y1]: [f64; 4], margin: f64) -> [f64; 4] {
    [x0 - margin, y0 - margin, x1 + margin, y1 + margin]
}

/// The box that two boxes share. It has no area if they are apart.
pub fn overlap(a: [f64; 4], b: [f64; 4]) -> [f64; 4] {
    let [x0, y0] = [a[0].max(b[0]), a[1].max(b[1])];
    [x0, y0, a[2].min(b[2]).max(x0), a[3].min(b[3]).max(y0)]
}

/// The area of a box.
pub fn area([x0, y0, x1, y1]: [f64; 4]) -> f64 {
    (x1 - x0) * (y1 - y0)
}

pub fn corners([x0, y0, x1, y1]: [f64; 4]) -> [Point; 4] {
    [[x0, y0], [x1, y0], [x1, y1], [x0, y1]].map(Point::from)
}

/// What lies within the bounds but outside a convex `edge`, unless the edge is the bounds themselves.
pub fn outside(bounds: [f64; 4], edge: &[Point]) -> Option<Shape> {
    let size = (bounds[2] - bounds[0]).max(bounds[3] - bounds[1]);
    let is_a_corner = |point: &Point| corners(bounds).iter().any(|&corner| (corner - *point).length() < 2e-3 * size);
    (!edge.iter().all(is_a_corner)).then(|| polygon(&corners(inflate(bounds, size / 100.0)), &[edge.to_vec()]))
}

/// A wall around the outside of a convex `edge`.
pub fn rim(edge: &[Point], thickness: f64) -> Shape {
    let pushed_out = |index: usize| {
        let [before, at, after] = [edge.len() - 1, 0, 1].map(|step| edge[(index + step) % edge.len()]);
        let [a, b] = [at - before, at - after].map(|side| side * (1.0 / side.length()));
        at + (a + b) * (thickness / a.cross(b).abs())
    };
    polygon(&(0..edge.len()).map(pushed_out).collect::<Vec<_>>(), &[edge.to_vec()])
}

/// Whether walls run within `reach` of most of the box around them, as the outer walls of a maze do.
pub fn is_framed(walls: &[Shape], reach: f64) -> bool {
    let around = extent_of(walls);
    if walls.is_empty() {
        return false;
    }
    let solids = Solids::new(inflate(around, 2.0 * reach), walls);
    let ring = corners(around);
    let along = |side: usize, step: u8| ring[side] + (ring[(side + 1) % 4] - ring[side]) * (f64::from(step) / 50.0);
    let gaps =
        (0..4).flat_map(|side| (0..50).map(move |step| along(side, step))).filter(|&at| solids.has_room(at, reach));
    // One solid block has walls all round it too, but no floor inside.
    let inside = |step: u8| ring[0] + (ring[2] - ring[0]) * (f64::from(step) / 50.0);
    gaps.count() <= 30 && (1..50).any(|step| solids.has_room(inside(step), reach))
}

/// It is positive for a ring that runs anticlockwise.
pub fn twice_area(ring: &[Point]) -> f64 {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(from, to)| (*from - ring[0]).cross(*to - ring[0])).sum()
}
