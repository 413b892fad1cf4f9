//! The grid over poses (x, y, heading).

use super::cells::{SIDE, centre_of};
use super::tiles::Tile;
use glassbot_simulation::geometry::{Point, direction};
use std::f64::consts::{SQRT_2, TAU};

/// The first grid has this many cells to the robot's radius, and this many headings.
const CELLS_PER_RADIUS: f64 = 8.0;
const HEADINGS: usize = 96;

/// Each level halves the cells of the one before in x and y, and perhaps in heading.
#[derive(Clone, Copy)]
pub struct PoseGrid {
    origin: Point,
    /// The side of a cell.
    pub size: f64,
    pub headings: usize,
    /// The margin on lengths.
    pub rounding: f64,
    /// No pose of a cell is further than this from its centre along x or y, rounding and creep included.
    pub half_size: f64,
    /// Nor does it face further than this from the cell's middle heading, in radians.
    pub half_turn: f64,
}

impl PoseGrid {
    /// The first grid's cells are halved `level` times in x and y, and `heading_level` times in heading.
    pub fn new(
        bounds: [f64; 4],
        radius: f64,
        [level, heading_level]: [u32; 2],
        [rounding, creep]: [f64; 2],
        angle_margin: f64,
    ) -> Self {
        let size = radius / CELLS_PER_RADIUS / f64::from(1 << level);
        let headings = HEADINGS << heading_level;
        Self {
            origin: Point::new(bounds[0], bounds[1]),
            size,
            headings,
            rounding,
            half_size: size / 2.0 + rounding + creep,
            half_turn: TAU / headings as f64 / 2.0 + angle_margin,
        }
    }

    /// Radians from one heading to the next.
    pub fn turn(&self) -> f64 {
        TAU / self.headings as f64
    }

    /// The middle of a cell's headings, in degrees.
    pub fn middle_degrees(&self, heading: usize) -> f64 {
        360.0 * (heading as f64 + 0.5) / self.headings as f64
    }

    /// The same as a unit vector.
    pub fn middle_heading(&self, heading: usize) -> Point {
        direction(self.middle_degrees(heading))
    }

    /// The heading that lies this many further anticlockwise.
    pub fn turned(&self, heading: usize, by: i32) -> usize {
        (heading as i32 + by).rem_euclid(self.headings as i32) as usize
    }

    pub fn half_diagonal(&self) -> f64 {
        self.half_size * SQRT_2
    }

    /// How far a point of the robot can be from where the middle of its cell puts it.
    pub fn spread_at(&self, on_robot: Point) -> f64 {
        self.half_diagonal() + on_robot.length() * self.half_turn
    }

    pub fn middle_of(&self, tile: Tile) -> Point {
        let [x, y] = tile.place();
        self.origin + Point::new(f64::from(x) + 0.5, f64::from(y) + 0.5) * (self.size * f64::from(SIDE))
    }

    pub fn centre_of(&self, tile: Tile, cell: [i32; 2]) -> Point {
        self.middle_of(tile) + centre_of(cell, self.size)
    }

    /// The tile that holds a point, and the cell within it.
    pub fn locate(&self, point: Point) -> (Tile, [i32; 2]) {
        let cell = [point.x - self.origin.x, point.y - self.origin.y].map(|along| (along / self.size).floor() as i32);
        (Tile::at(cell.map(|index| index.div_euclid(SIDE))), cell.map(|index| index.rem_euclid(SIDE)))
    }

    /// Every tile that meets a box, in order.
    pub fn tiles_in(&self, [x0, y0, x1, y1]: [f64; 4]) -> impl Iterator<Item = Tile> + use<> {
        let [[left, bottom], [right, top]] = [[x0, y0], [x1, y1]].map(|corner| self.locate(corner.into()).0.place());
        (left..=right).flat_map(move |x| (bottom..=top).map(move |y| Tile::at([x, y])))
    }
}
