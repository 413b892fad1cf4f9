//! Splits the floor into regions: the robot can drive anywhere within one, and never from one to another.

use super::outline::{extent, grown};
use super::pixels::{Mask, Placing};
use glassbot_simulation::geometry::{Point, Solids, distance_to_segment};
use glassbot_simulation::task::Shape;
use std::ops::Range;

/// Cells are this share of the robot's radius, unless that would take more than [`MAX_CELLS`].
const CELL_PER_RADIUS: f64 = 0.125;
const MAX_CELLS: f64 = 4e6;
/// The robot also fits in parts of the cells around a region, up to this many cells from it.
const FRINGE: usize = 2;
/// The labels of cells that belong to no region.
const BLOCKED: u32 = u32::MAX;
const UNVISITED: u32 = u32::MAX - 1;

/// A grid over the arena. A cell belongs to a region if the robot fits at its centre.
pub struct Regions {
    placing: Placing,
    width: usize,
    height: usize,
    /// Each cell's region, row by row from the lowest.
    labels: Vec<u32>,
    /// The box around each region's centres.
    pub extents: Vec<[f64; 4]>,
}

impl Regions {
    /// The regions between these walls, for a robot of this radius.
    pub fn of(solids: &Solids, radius: f64) -> Self {
        let [x0, y0, x1, y1] = solids.bounds;
        let size = Point::new(x1 - x0, y1 - y0);
        let least_side = (size.x * size.y / MAX_CELLS).sqrt().max(size.x.max(size.y) / MAX_CELLS.sqrt() / 8.0);
        let side = least_side.max(CELL_PER_RADIUS * radius);
        let [width, height] = [size.x, size.y].map(|length| (length / side) as usize + 1);
        let placing = Placing { origin: Point::new(x0, y0), step: Point::new(side, 0.0) };
        let mut regions = Self { placing, width, height, labels: vec![UNVISITED; width * height], extents: Vec::new() };

        // With the outermost cells blocked, every other has four neighbours.
        for (row, labels) in regions.labels.chunks_mut(width).enumerate() {
            if row == 0 || row == height - 1 {
                labels.fill(BLOCKED);
            }
            labels[0] = BLOCKED;
            labels[width - 1] = BLOCKED;
        }
        // With over half a cell of room, no wall lies between two neighbours.
        let room = radius.max(0.51 * side);
        for edge in solids.edges.iter().chain(&solids.border()) {
            regions.block_near(edge.from, edge.to, room);
        }
        for circle in &solids.circles {
            regions.block_near(circle.centre, circle.centre, circle.radius + room);
        }
        for cell in 0..width * height {
            if regions.labels[cell] != UNVISITED {
                continue;
            }
            if solids.contains(regions.centre(cell)) {
                regions.flood(cell, BLOCKED);
            } else {
                let around = regions.flood(cell, regions.extents.len() as u32);
                regions.extents.push(around);
            }
        }
        regions
    }

    fn side(&self) -> f64 {
        self.placing.step.x
    }

    fn centre(&self, cell: usize) -> Point {
        self.placing.of(Point::new((cell % self.width) as f64 + 0.5, (cell / self.width) as f64 + 0.5))
    }

    /// The columns and the rows that a box overlaps.
    fn span(&self, [x0, y0, x1, y1]: [f64; 4]) -> [Range<usize>; 2] {
        let range = |low: f64, high: f64, count: usize| {
            (low / self.side()) as usize..((high / self.side() + 1.0) as usize).min(count)
        };
        let Point { x, y } = self.placing.origin;
        [range(x0 - x, x1 - x, self.width), range(y0 - y, y1 - y, self.height)]
    }

    fn cells_in(&self, area: [f64; 4]) -> impl Iterator<Item = usize> + use<> {
        let [columns, rows] = self.span(area);
        let width = self.width;
        rows.flat_map(move |row| columns.clone().map(move |column| row * width + column))
    }

    /// Blocks the cells within `reach` of a segment. It looks only at those beside it, row by row.
    fn block_near(&mut self, from: Point, to: Point, reach: f64) {
        let [_, rows] = self.span(grown(extent([from, to]), reach));
        for row in rows {
            let y = self.centre(row * self.width).y;
            let at_height = |height: f64| from + (to - from) * ((height - from.y) / (to.y - from.y)).clamp(0.0, 1.0);
            let ends = if from.y == to.y { [from, to] } else { [y - reach, y + reach].map(at_height) };
            let [columns, _] = self.span(grown(extent(ends), reach));
            for cell in columns.map(|column| row * self.width + column) {
                if self.labels[cell] != BLOCKED && distance_to_segment(self.centre(cell), from, to) < reach {
                    self.labels[cell] = BLOCKED;
                }
            }
        }
    }

    /// Labels the unvisited cells that are joined to `first`, a run of a row at a time, and gives their extent.
    fn flood(&mut self, first: usize, label: u32) -> [f64; 4] {
        let mut ends = Vec::new();
        let mut pending = vec![first];
        while let Some(cell) = pending.pop() {
            if self.labels[cell] != UNVISITED {
                continue;
            }
            let is_unvisited = |cell: &usize| self.labels[*cell] == UNVISITED;
            let run = cell - (0..cell).rev().take_while(is_unvisited).count()
                ..cell + (cell..self.labels.len()).take_while(is_unvisited).count();
            for start in [run.start - self.width, run.start + self.width] {
                let begins_run = |&cell: &usize| is_unvisited(&cell) && (cell == start || !is_unvisited(&(cell - 1)));
                pending.extend((start..start + run.len()).filter(begins_run));
            }
            ends.extend([self.centre(run.start), self.centre(run.end - 1)]);
            self.labels[run].fill(label);
        }
        extent(ends)
    }

    /// The region of a place where the robot fits. There is none in a passage that is too tight for the grid.
    pub fn at(&self, place: Point) -> Option<usize> {
        let around = self.cells_in(grown(extent([place]), FRINGE as f64 * self.side()));
        let distance = |cell: usize| (self.centre(cell) - place).length();
        let open = around.filter(|&cell| self.labels[cell] != BLOCKED);
        open.min_by(|&a, &b| distance(a).total_cmp(&distance(b))).map(|cell| self.labels[cell] as usize)
    }

    /// The regions that lie in a box, perhaps many times each.
    pub fn within(&self, area: [f64; 4]) -> impl Iterator<Item = usize> {
        self.cells_in(area).map(|cell| self.labels[cell]).filter(|&label| label != BLOCKED).map(|label| label as usize)
    }

    /// Shapes that cover the regions for which `is_reached` is false, with their fringes.
    pub fn shapes_of_others(&self, is_reached: &[bool]) -> Result<Vec<Shape>, String> {
        let mut set: Vec<bool> =
            self.labels.iter().map(|&label| label != BLOCKED && !is_reached[label as usize]).collect();
        for stride in [1, self.width].repeat(FRINGE) {
            let before = set.clone();
            for cell in (0..set.len()).filter(|&cell| self.labels[cell] == BLOCKED) {
                let neighbours = [cell.wrapping_sub(stride), cell + stride];
                let is_beside = |other: usize| stride > 1 || other / self.width == cell / self.width;
                set[cell] |= neighbours.into_iter().any(|other| before.get(other) == Some(&true) && is_beside(other));
            }
        }
        Mask { width: self.width, set }.shapes(self.placing, self.side())
    }
}
