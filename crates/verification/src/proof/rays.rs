//! Conservative ray casting: an over-approximation of the cells from which a ray may hit a wall, and an
//! under-approximation of those from which it must.
//!
//! Both hold for every position and heading of a cell, so no corner is missed between samples. Coordinates are
//! measured from the middle of a tile.

use super::cells::{CellMask, HalfPlane, tile_radius};
use super::grid::{PoseGrid, Tile};
use glassbot_simulation::geometry::{Circle, Point, Solids, distance_to_segment};

/// In the robot's frame.
#[derive(Clone, Copy)]
pub struct SensorRay {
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
pub struct NearbyWalls {
    edges: Vec<Face>,
    /// Chains of one or two faces. A ray that passes between a chain's ends must hit it.
    barriers: Vec<Vec<Face>>,
    circles: Vec<Circle>,
}

fn right_of(vector: Point) -> Point {
    Point::new(vector.y, -vector.x)
}

impl NearbyWalls {
    pub fn near(solids: &Solids, grid: &PoseGrid, tile: Tile, reach: f64) -> Self {
        let middle = grid.middle_of(tile);
        let reach = reach + tile_radius(grid.size) + grid.half_diagonal();
        let face =
            |from: Point, to: Point| Face { from, to, normal: right_of(to - from) * (1.0 / (to - from).length()) };
        let mut edges = Vec::new();
        let mut faces = Vec::new();
        for edge in solids.edges.iter().chain(&solids.border()) {
            let from = edge.from - middle;
            let to = edge.to - middle;
            if from != to && distance_to_segment(Point::default(), from, to) <= reach {
                edges.push(face(from, to));
                faces.push(face(from, to));
                if !edge.solid {
                    faces.push(face(to, from));
                }
            }
        }
        let mut barriers: Vec<Vec<Face>> = faces.iter().map(|&face| vec![face]).collect();
        for first in &faces {
            let next = faces.iter().filter(|second| second.from == first.to && second.to != first.from);
            barriers.extend(next.map(|&second| vec![*first, second]));
        }
        let circles = solids.circles.iter().map(|circle| Circle { centre: circle.centre - middle, ..*circle });
        Self {
            edges,
            barriers,
            circles: circles.filter(|circle| circle.centre.length() <= reach + circle.radius).collect(),
        }
    }

    pub fn bytes(&self) -> usize {
        (self.edges.len() + 3 * self.barriers.len() + self.circles.len()) * size_of::<Face>()
    }
}

/// The first `length` of a ray as it swings through a cell's headings, measured from the robot's centre.
pub struct SweptRay<'a> {
    grid: &'a PoseGrid,
    /// At the first and the last heading.
    origins: [Point; 2],
    tips: [Point; 2],
    directions: [Point; 2],
    /// A point that swings strays from its chord by at most this share of its distance from the pivot.
    sagitta: f64,
    /// From the robot's centre to the furthest point of the ray.
    reach: f64,
}

impl<'a> SweptRay<'a> {
    /// `headings` are the first and last of a cell, as unit vectors.
    pub fn new(grid: &'a PoseGrid, headings: [Point; 2], ray: SensorRay, length: f64) -> Self {
        let tip = ray.origin + ray.direction * length;
        let swing = |point: Point| headings.map(|heading| point.turned(heading));
        Self {
            grid,
            origins: swing(ray.origin),
            tips: swing(tip),
            directions: swing(ray.direction),
            sagitta: grid.half_turn * grid.half_turn / 2.0,
            reach: tip.square().max(ray.origin.square()).sqrt(),
        }
    }

    /// How far along `normal` a point of a cell's ray can lie from where the cell's centre would put it.
    fn uncertainty(&self, normal: Point, from_pivot: f64) -> f64 {
        self.grid.half_size * (normal.x.abs() + normal.y.abs()) + self.sagitta * from_pivot
    }

    /// Every cell from which the ray can touch a wall, and perhaps a few more.
    pub fn may_hit(&self, walls: &NearbyWalls) -> CellMask {
        let mut cells = self.near_circles(walls, 1.0);
        let [first, last] = self.directions.map(right_of);
        for edge in &walls.edges {
            // Separating axis test: the ray can touch the edge only if they overlap along every normal.
            let side = |normal: Point| {
                let ray_begins = least(normal, self.origins).min(least(normal, self.tips));
                let offset = greatest(normal, [edge.from, edge.to]) - ray_begins + self.uncertainty(normal, self.reach);
                HalfPlane { normal, offset }
            };
            let normals = [edge.normal, first, last, self.directions[0]];
            let both_ways = normals.into_iter().flat_map(|normal| [normal, normal * -1.0]);
            cells |= CellMask::in_polygon(self.grid.size, both_ways.map(side));
        }
        cells
    }

    /// Cells from which the ray always touches a wall. It may leave a few out.
    pub fn must_hit(&self, walls: &NearbyWalls) -> CellMask {
        let mut cells = self.near_circles(walls, -1.0);
        for barrier in &walls.barriers {
            // The tip is behind each face and the sensor before it,
            let crosses = barrier.iter().flat_map(|&Face { from, normal, .. }| {
                let face = normal.dot(from);
                let uncertainty = self.uncertainty(normal, self.reach);
                [
                    HalfPlane { normal, offset: face - greatest(normal, self.tips) - uncertainty },
                    HalfPlane { normal: normal * -1.0, offset: least(normal, self.origins) - face - uncertainty },
                ]
            });
            // and the barrier begins on the ray's left and ends on its right.
            let ends = [(barrier[0].from, -1.0), (barrier[barrier.len() - 1].to, 1.0)];
            let between = (0..4).map(|index| {
                let (end, side) = ends[index / 2];
                let heading = index % 2;
                let normal = right_of(self.directions[heading]) * side;
                let uncertainty = self.uncertainty(normal, end.x.abs() + end.y.abs() + tile_radius(self.grid.size));
                HalfPlane { normal, offset: normal.dot(end - self.origins[heading]) - uncertainty }
            });
            cells |= CellMask::in_polygon(self.grid.size, crosses.chain(between));
        }
        cells
    }

    /// Where the middle of the ray meets circles that are grown (1) or shrunk (-1) by the uncertainty of the pose.
    fn near_circles(&self, walls: &NearbyWalls, sign: f64) -> CellMask {
        let uncertainty = self.grid.half_diagonal() + self.reach * (self.grid.half_turn + self.sagitta);
        let [origin, tip] = [self.origins, self.tips].map(|[first, last]| (first + last) * 0.5);
        walls.circles.iter().fold(CellMask::NONE, |cells, &Circle { centre, radius }| {
            cells | CellMask::near_segment(self.grid.size, centre - origin, centre - tip, radius + sign * uncertainty)
        })
    }
}

fn least(normal: Point, [a, b]: [Point; 2]) -> f64 {
    normal.dot(a).min(normal.dot(b))
}

fn greatest(normal: Point, [a, b]: [Point; 2]) -> f64 {
    normal.dot(a).max(normal.dot(b))
}
