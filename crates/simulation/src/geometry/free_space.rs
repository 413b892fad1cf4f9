//! The connected regions of floor that a disc can drive over: connected-component labelling of its free
//! configuration space, by a scanline flood fill on a fine grid.

use super::{Point, Solids, distance_to_segment};
use std::ops::Range;

/// A cell's side as a share of the disc's radius. For an e-puck, a gap of 7.0 cm is shut and one of 8.5 cm is open.
const SIDE_PER_RADIUS: f64 = 0.125;
/// In a large arena the cells grow, so that there are about this many at most.
const MAX_CELLS: f64 = 4e6;

/// A grid over an arena. A cell is free if the disc fits at its centre, and free cells that share a side are in
/// one region. So the disc can drive anywhere within a region, and never from one to another.
#[derive(Debug)]
pub struct FloorRegions {
    grid: RegionGrid,
    /// The free cells of each row, run-length encoded. The first row is the lowest.
    rows: Vec<Vec<FreeRun>>,
    count: usize,
}

/// Free cells that follow one another in a row.
#[derive(Debug)]
struct FreeRun {
    columns: Range<usize>,
    /// None inside a thick wall.
    region: Option<usize>,
}

/// The cells of a [`FloorRegions`].
#[derive(Clone, Copy, Debug)]
pub struct RegionGrid {
    /// The lower left corner.
    pub origin: Point,
    /// The side of a cell.
    pub side: f64,
    /// How many cells a row has.
    pub columns: usize,
    /// How many rows there are.
    pub rows: usize,
}

impl RegionGrid {
    fn centre(&self, column: usize, row: usize) -> Point {
        self.origin + Point::new(column as f64 + 0.5, row as f64 + 0.5) * self.side
    }

    /// The columns and the rows within `reach` of the box between two points.
    fn span(&self, a: Point, b: Point, reach: f64) -> [Range<usize>; 2] {
        let range = |a: f64, b: f64, origin: f64, count: usize| {
            let first = (a.min(b) - reach - origin) / self.side;
            let last = (a.max(b) + reach - origin) / self.side;
            first as usize..((last + 1.0) as usize).min(count)
        };
        [range(a.x, b.x, self.origin.x, self.columns), range(a.y, b.y, self.origin.y, self.rows)]
    }

    /// Blocks the cells within `reach` of a segment. In each row it tests only the cells beside the segment.
    fn block_near(&self, is_free: &mut [bool], from: Point, to: Point, reach: f64) {
        let [_, rows] = self.span(from, to, reach);
        for row in rows {
            let y = self.centre(0, row).y;
            let at_height = |height: f64| from + (to - from) * ((height - from.y) / (to.y - from.y)).clamp(0.0, 1.0);
            let [a, b] = if from.y == to.y { [from, to] } else { [y - reach, y + reach].map(at_height) };
            let [columns, _] = self.span(a, b, reach);
            for column in columns {
                let cell = &mut is_free[row * self.columns + column];
                if *cell && distance_to_segment(self.centre(column, row), from, to) < reach {
                    *cell = false;
                }
            }
        }
    }

    /// The runs of cells that are at least `radius` from the outline of every wall. The outermost cells are in none.
    fn free_runs(&self, solids: &Solids, radius: f64) -> Vec<Vec<FreeRun>> {
        let mut is_free = vec![false; self.columns * self.rows];
        if self.columns > 2 {
            for row in is_free.chunks_mut(self.columns).take(self.rows - 1).skip(1) {
                row[1..self.columns - 1].fill(true);
            }
        }
        // With over half a cell of room, no wall lies between two free neighbours.
        let room = radius.max(0.51 * self.side);
        for edge in solids.edges.iter().chain(&solids.border()) {
            self.block_near(&mut is_free, edge.from, edge.to, room);
        }
        for circle in &solids.circles {
            self.block_near(&mut is_free, circle.centre, circle.centre, circle.radius + room);
        }
        let encode = |row: &[bool]| {
            let mut runs = Vec::new();
            let mut start = 0;
            for alike in row.chunk_by(|a, b| a == b) {
                if alike[0] {
                    runs.push(FreeRun { columns: start..start + alike.len(), region: None });
                }
                start += alike.len();
            }
            runs
        };
        is_free.chunks(self.columns).map(encode).collect()
    }
}

/// The indices of the runs that have a cell in these columns.
fn overlapping(runs: &[FreeRun], columns: &Range<usize>) -> Range<usize> {
    if columns.is_empty() {
        return 0..0;
    }
    let first = runs.partition_point(|run| run.columns.end <= columns.start);
    first..runs.partition_point(|run| run.columns.start < columns.end)
}

impl FloorRegions {
    /// The disc may also fit in parts of the cells around a region, up to this many cells from it.
    pub const FRINGE: usize = 2;

    /// The regions between these walls, for a disc of this radius.
    pub fn new(solids: &Solids, radius: f64) -> Self {
        let [x0, y0, x1, y1] = solids.bounds;
        let size = Point::new(x1 - x0, y1 - y0);
        let least_side = (size.x * size.y / MAX_CELLS).sqrt().max(size.x.max(size.y) / MAX_CELLS.sqrt() / 8.0);
        let side = least_side.max(SIDE_PER_RADIUS * radius);
        let [columns, rows] = [size.x, size.y].map(|length| (length / side) as usize + 1);
        let grid = RegionGrid { origin: Point::new(x0, y0), side, columns, rows };

        let mut rows = grid.free_runs(solids, radius);
        let mut is_visited: Vec<Vec<bool>> = rows.iter().map(|runs| vec![false; runs.len()]).collect();
        let mut count = 0;
        for first_row in 0..rows.len() {
            for first in 0..rows[first_row].len() {
                if is_visited[first_row][first] {
                    continue;
                }
                let is_in_wall = solids.contains(grid.centre(rows[first_row][first].columns.start, first_row));
                let region = (!is_in_wall).then_some(count);
                count += usize::from(!is_in_wall);
                let mut pending = vec![(first_row, first)];
                while let Some((row, index)) = pending.pop() {
                    if std::mem::replace(&mut is_visited[row][index], true) {
                        continue;
                    }
                    rows[row][index].region = region;
                    // The outermost rows have no runs, so this row has both neighbours.
                    for next in [row - 1, row + 1] {
                        pending.extend(overlapping(&rows[next], &rows[row][index].columns).map(|run| (next, run)));
                    }
                }
            }
        }
        Self { grid, rows, count }
    }

    /// How many regions there are. They are numbered from 0.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Where the cells lie.
    pub fn grid(&self) -> RegionGrid {
        self.grid
    }

    /// The region of each cell, row by row from the lowest. A cell that is not free has none.
    pub fn labels(&self) -> Vec<Option<u32>> {
        let mut labels = vec![None; self.grid.columns * self.grid.rows];
        for (row, runs) in labels.chunks_mut(self.grid.columns).zip(&self.rows) {
            for run in runs {
                row[run.columns.clone()].fill(run.region.map(|region| region as u32));
            }
        }
        labels
    }

    fn region_of(&self, column: usize, row: usize) -> Option<usize> {
        let runs = self.rows.get(row)?;
        runs[overlapping(runs, &(column..column.saturating_add(1)))].first()?.region
    }

    /// The region of a disc that is centred here. There is none in a passage that is too tight for the grid.
    pub fn region_at(&self, centre: Point) -> Option<usize> {
        let [columns, rows] = self.grid.span(centre, centre, 0.0);
        if let Some(region) = self.region_of(columns.start, rows.start) {
            return Some(region);
        }
        let [columns, rows] = self.grid.span(centre, centre, Self::FRINGE as f64 * self.grid.side);
        let around = rows.flat_map(|row| columns.clone().map(move |column| (column, row)));
        let free = around.filter_map(|(column, row)| {
            Some((self.region_of(column, row)?, (self.grid.centre(column, row) - centre).length()))
        });
        free.min_by(|(_, a), (_, b)| a.total_cmp(b)).map(|(region, _)| region)
    }

    /// The regions that have a cell in a box, perhaps many times each.
    pub fn within(&self, [x0, y0, x1, y1]: [f64; 4]) -> impl Iterator<Item = usize> {
        let [columns, rows] = self.grid.span(Point::new(x0, y0), Point::new(x1, y1), 0.0);
        let runs = rows.flat_map(move |row| &self.rows[row][overlapping(&self.rows[row], &columns)]);
        runs.filter_map(|run| run.region)
    }

    /// Each run of free cells along x: its region, and the centres of its first and its last cell.
    pub fn runs(&self) -> impl Iterator<Item = (usize, [Point; 2])> {
        self.rows.iter().enumerate().flat_map(move |(row, runs)| {
            runs.iter().filter_map(move |run| {
                let ends = [run.columns.start, run.columns.end - 1].map(|column| self.grid.centre(column, row));
                Some((run.region?, ends))
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::task::Shape;

    /// A room of 1 m that a thick wall with one gap divides, as an e-puck finds it.
    fn divided_room(gap_from: f64, gap: f64) -> FloorRegions {
        let walls = [[0.4, 0.0, 0.6, gap_from], [0.4, gap_from + gap, 0.6, 1.0]].map(Shape::from_box);
        FloorRegions::new(&Solids::new([0.0, 0.0, 1.0, 1.0], &walls), 0.037)
    }

    #[test]
    fn a_gap_is_open_only_if_the_disc_fits_through() {
        for step in 0..10 {
            let gap_from = 0.45 + 0.001 * f64::from(step);
            assert_eq!(divided_room(gap_from, 0.070).count(), 2);
            assert_eq!(divided_room(gap_from, 0.085).count(), 1);
        }
    }

    #[test]
    fn a_disc_against_a_wall_has_a_region_and_the_inside_of_a_wall_has_none() {
        let regions = divided_room(0.5, 0.01);
        let at = |x: f64| regions.region_at(Point::new(x, 0.2));
        assert_eq!([at(0.037), at(0.5), at(0.637)], [Some(0), None, Some(1)]);
        assert!(regions.within([0.5, 0.0, 0.7, 0.3]).all(|region| region == 1));
    }
}
