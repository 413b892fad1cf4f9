//! The cells from which a ray may meet a wall, and those from which it must.
//!
//! Both answers hold for every position and heading of a cell, so no corner hides between samples.
//! Coordinates are measured from the middle of a tile.

use super::cells::{Cells, HalfPlane, tile_radius};
use super::grid::{Grid, Tile};
use glassbot_simulation::geometry::{Circle, Point, Solids, distance_to_segment};

/// In the robot's frame.
#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: Point,
    pub direction: Point,
}

/// An edge, as seen from its right, where `normal` points.
#[derive(Clone, Copy)]
struct Face {
    from: Point,
    to: Point,
    normal: Point,
}

/// The walls that a robot in one tile might sense.
#[derive(Default)]
pub struct Walls {
    edges: Vec<Face>,
    /// One face, or two that meet. A ray that enters between the two ends cannot get through.
    screens: Vec<Vec<Face>>,
    circles: Vec<Circle>,
}

fn right_of(vector: Point) -> Point {
    Point::new(vector.y, -vector.x)
}

impl Walls {
    pub fn near(solids: &Solids, grid: &Grid, tile: Tile, reach: f64) -> Self {
        let (middle, reach) = (grid.middle_of(tile), reach + tile_radius(grid.size) + grid.half_diagonal());
        let face =
            |from: Point, to: Point| Face { from, to, normal: right_of(to - from) * (1.0 / (to - from).length()) };
        let (mut edges, mut faces) = (Vec::new(), Vec::new());
        for edge in solids.edges.iter().chain(&solids.border()) {
            let (from, to) = (edge.from - middle, edge.to - middle);
            if from != to && distance_to_segment(Point::default(), from, to) <= reach {
                edges.push(face(from, to));
                faces.push(face(from, to));
                faces.extend((!edge.solid).then(|| face(to, from)));
            }
        }
        let mut screens: Vec<Vec<Face>> = faces.iter().map(|&face| vec![face]).collect();
        for first in &faces {
            let next = faces.iter().filter(|second| second.from == first.to && second.to != first.from);
            screens.extend(next.map(|&second| vec![*first, second]));
        }
        let circles = solids.circles.iter().map(|circle| Circle { centre: circle.centre - middle, ..*circle });
        Self { edges, screens, circles: circles.filter(|it| it.centre.length() <= reach + it.radius).collect() }
    }

    pub fn bytes(&self) -> usize {
        (self.edges.len() + 3 * self.screens.len() + self.circles.len()) * size_of::<Face>()
    }
}

/// The first `length` of a ray as it swings through a cell's headings, measured from the robot's centre.
pub struct Beam<'a> {
    grid: &'a Grid,
    /// At the first and the last heading.
    origins: [Point; 2],
    tips: [Point; 2],
    directions: [Point; 2],
    /// A point that swings strays from its chord by at most this share of its distance from the pivot.
    bulge: f64,
    /// From the robot's centre to the furthest point of the beam.
    reach: f64,
}

impl<'a> Beam<'a> {
    /// `headings` are the first and last of a cell, as unit vectors.
    pub fn new(grid: &'a Grid, headings: [Point; 2], ray: Ray, length: f64) -> Self {
        let tip = ray.origin + ray.direction * length;
        let swing = |point: Point| headings.map(|heading| point.turned(heading));
        Self {
            grid,
            origins: swing(ray.origin),
            tips: swing(tip),
            directions: swing(ray.direction),
            bulge: grid.half_turn * grid.half_turn / 2.0,
            reach: tip.square().max(ray.origin.square()).sqrt(),
        }
    }

    /// How far along `normal` a point of a cell's beam can lie from where the cell's centre would put it.
    fn doubt(&self, normal: Point, from_pivot: f64) -> f64 {
        self.grid.half_size * (normal.x.abs() + normal.y.abs()) + self.bulge * from_pivot
    }

    /// Every cell from which the beam can touch a wall, and perhaps a few more.
    pub fn may_hit(&self, walls: &Walls) -> Cells {
        let mut cells = self.near_circles(walls, 1.0);
        let [first, last] = self.directions.map(right_of);
        for edge in &walls.edges {
            // Along any normal, a beam that touches the edge must begin before the edge ends.
            let side = |normal: Point| {
                let beam_begins = least(normal, self.origins).min(least(normal, self.tips));
                let offset = greatest(normal, [edge.from, edge.to]) - beam_begins + self.doubt(normal, self.reach);
                HalfPlane { normal, offset }
            };
            let normals = [edge.normal, first, last, self.directions[0]];
            let both_ways = normals.into_iter().flat_map(|normal| [normal, normal * -1.0]);
            cells |= Cells::in_polygon(self.grid.size, both_ways.map(side));
        }
        cells
    }

    /// Cells from which the beam always touches a wall. It may leave a few out.
    pub fn must_hit(&self, walls: &Walls) -> Cells {
        let mut cells = self.near_circles(walls, -1.0);
        for screen in &walls.screens {
            // The tip is behind each face and the sensor before it,
            let crosses = screen.iter().flat_map(|&Face { from, normal, .. }| {
                let (face, doubt) = (normal.dot(from), self.doubt(normal, self.reach));
                [
                    HalfPlane { normal, offset: face - greatest(normal, self.tips) - doubt },
                    HalfPlane { normal: normal * -1.0, offset: least(normal, self.origins) - face - doubt },
                ]
            });
            // and the screen begins on the ray's left and ends on its right.
            let ends = [(screen[0].from, -1.0), (screen[screen.len() - 1].to, 1.0)];
            let between = (0..4).map(|index| {
                let ((end, side), heading) = (ends[index / 2], index % 2);
                let normal = right_of(self.directions[heading]) * side;
                let doubt = self.doubt(normal, end.x.abs() + end.y.abs() + tile_radius(self.grid.size));
                HalfPlane { normal, offset: normal.dot(end - self.origins[heading]) - doubt }
            });
            cells |= Cells::in_polygon(self.grid.size, crosses.chain(between));
        }
        cells
    }

    /// Where the middle of the beam meets circles that are grown (1) or shrunk (-1) by all the doubt.
    fn near_circles(&self, walls: &Walls, sign: f64) -> Cells {
        let doubt = self.grid.half_diagonal() + self.reach * (self.grid.half_turn + self.bulge);
        let [origin, tip] = [self.origins, self.tips].map(|[first, last]| (first + last) * 0.5);
        walls.circles.iter().fold(Cells::NONE, |cells, &Circle { centre, radius }| {
            cells | Cells::near_segment(self.grid.size, centre - origin, centre - tip, radius + sign * doubt)
        })
    }
}

fn least(normal: Point, [a, b]: [Point; 2]) -> f64 {
    normal.dot(a).min(normal.dot(b))
}

fn greatest(normal: Point, [a, b]: [Point; 2]) -> f64 {
    normal.dot(a).max(normal.dot(b))
}
