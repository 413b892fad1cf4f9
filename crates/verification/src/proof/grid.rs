//! The grid over poses (x, y, heading), and which of its cells are free, unsafe or starts.

use super::cells::{CellMask, SIDE, centre_of, tile_radius};
use glassbot_simulation::geometry::{Point, Solids, direction, distance_to_segment};
use std::f64::consts::{SQRT_2, TAU};

/// The first grid has this many cells to the robot's radius, and this many headings.
const CELLS_PER_RADIUS: f64 = 8.0;
const HEADINGS: i32 = 96;

/// The column and row of a square of 16 by 16 cells.
pub type Tile = [i32; 2];

/// A tile of positions, with one range of headings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PoseTile {
    pub tile: Tile,
    pub heading: i32,
}

/// Each level halves the cells of the one before, in x, y and heading.
pub struct PoseGrid {
    origin: Point,
    /// The side of a cell.
    pub size: f64,
    pub headings: i32,
    /// No pose of a cell is further than this from its centre along x or y, rounding included.
    pub half_size: f64,
    /// Nor does it face further than this from the cell's middle heading, in radians.
    pub half_turn: f64,
    /// The unit vector of each cell's middle heading.
    middles: Vec<Point>,
}

impl PoseGrid {
    pub fn new(bounds: [f64; 4], radius: f64, level: u32, length_margin: f64, angle_margin: f64) -> Self {
        let size = radius / CELLS_PER_RADIUS / f64::from(1 << level);
        let headings = HEADINGS << level;
        let middle = |heading| direction(360.0 * (f64::from(heading) + 0.5) / f64::from(headings));
        Self {
            origin: Point::new(bounds[0], bounds[1]),
            size,
            headings,
            half_size: size / 2.0 + length_margin,
            half_turn: TAU / f64::from(headings) / 2.0 + angle_margin,
            middles: (0..headings).map(middle).collect(),
        }
    }

    /// Radians from one heading to the next.
    pub fn turn(&self) -> f64 {
        TAU / f64::from(self.headings)
    }

    pub fn middle_heading(&self, heading: i32) -> Point {
        self.middles[heading as usize]
    }

    pub fn half_diagonal(&self) -> f64 {
        self.half_size * SQRT_2
    }

    pub fn middle_of(&self, [x, y]: Tile) -> Point {
        self.origin + Point::new(f64::from(x) + 0.5, f64::from(y) + 0.5) * (self.size * f64::from(SIDE))
    }

    /// The tile that holds a point, and the cell within it.
    pub fn locate(&self, point: Point) -> (Tile, [i32; 2]) {
        let cell = [point.x - self.origin.x, point.y - self.origin.y].map(|along| (along / self.size).floor() as i32);
        (cell.map(|index| index.div_euclid(SIDE)), cell.map(|index| index.rem_euclid(SIDE)))
    }
}

/// An arena, and the distances from its walls that a robot's centre must keep.
pub struct FreeSpace<'a> {
    pub solids: &'a Solids,
    pub no_start: &'a Solids,
    /// A step whose two ends are this far from every wall touches none on its way.
    pub safe_distance: f64,
    pub start_distance: f64,
    pub longest_step: f64,
}

/// The cells of one tile, classified by their distance from the walls. It holds for every heading.
#[derive(Clone, Copy, Default)]
pub struct TileMasks {
    /// Some position in the cell may be at a safe distance.
    pub open: CellMask,
    /// Some position may be too near a wall, and within a step of a safe one.
    pub unsafe_landing: CellMask,
    /// Some position may be a start.
    pub some_starts: CellMask,
    /// Every position is a start.
    pub only_starts: CellMask,
}

impl FreeSpace<'_> {
    pub fn masks(&self, grid: &PoseGrid, tile: Tile) -> TileMasks {
        let middle = grid.middle_of(tile);
        let spread = grid.half_diagonal();
        let with_room = |solids: &Solids, distance: f64| {
            if distance <= 0.0 || solids.has_room(middle, distance + tile_radius(grid.size)) {
                return CellMask::ALL;
            }
            CellMask::from_fn(|cell| solids.has_room(middle + centre_of(cell, grid.size), distance))
        };
        let walls = self.solids;
        let may_start = with_room(self.no_start, spread);
        let is_in_no_start =
            |cell| !may_start.has(cell) && self.is_in_no_start(middle + centre_of(cell, grid.size), spread);
        TileMasks {
            open: with_room(walls, self.safe_distance - spread),
            unsafe_landing: with_room(walls, self.safe_distance - self.longest_step - spread)
                & !with_room(walls, self.safe_distance + spread),
            some_starts: with_room(walls, self.start_distance - spread) & !CellMask::from_fn(is_in_no_start),
            only_starts: with_room(walls, self.start_distance + spread) & may_start,
        }
    }

    /// Whether a whole disc lies where no trial starts.
    fn is_in_no_start(&self, centre: Point, radius: f64) -> bool {
        let Solids { edges, circles, .. } = self.no_start;
        self.no_start.contains(centre)
            && edges.iter().all(|edge| distance_to_segment(centre, edge.from, edge.to) > radius)
            && circles.iter().all(|circle| ((circle.centre - centre).length() - circle.radius).abs() > radius)
    }

    /// Whether no single step from this tile can end too near a wall.
    pub fn is_far_from_walls(&self, grid: &PoseGrid, tile: Tile) -> bool {
        let reach = self.longest_step + tile_radius(grid.size) + grid.half_diagonal();
        self.solids.has_room(grid.middle_of(tile), self.safe_distance + reach)
    }
}
