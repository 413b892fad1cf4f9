//! The connected regions of floor that a disc can drive over, found by a flood fill on a fine grid.

use super::{Edge, Point, Solids, distance_to_segment};

/// Grid squares across the disc's radius. More resolve narrower gaps.
const SQUARES_PER_RADIUS: f64 = 4.0;
/// In a large arena the squares grow, so that there are no more than this.
const MAX_SQUARES: f64 = 4_000_000.0;
/// The label of a square that is too near a wall to be in any region.
const BLOCKED: u32 = u32::MAX;

/// Which region each square of the grid is in. The inside of a thick wall is a region too, but no robot is in it.
#[derive(Debug)]
pub struct FreeSpace {
    grid: SquareGrid,
    labels: Vec<u32>,
    /// Whether the disc fits at each square's centre.
    fits: Vec<bool>,
    count: u32,
}

#[derive(Clone, Copy, Debug)]
struct SquareGrid {
    origin: Point,
    side: f64,
    columns: usize,
    rows: usize,
}

impl SquareGrid {
    fn centre(&self, square: usize) -> Point {
        let in_squares = Point::new((square % self.columns) as f64 + 0.5, (square / self.columns) as f64 + 0.5);
        self.origin + in_squares * self.side
    }

    fn is_outermost(&self, square: usize) -> bool {
        let column = square % self.columns;
        let row = square / self.columns;
        column == 0 || row == 0 || column + 1 == self.columns || row + 1 == self.rows
    }

    /// The column and row of the square that is nearest to a point.
    fn place(&self, point: Point) -> [usize; 2] {
        let offset = (point - self.origin) * (1.0 / self.side);
        [(offset.x as usize).min(self.columns - 1), (offset.y as usize).min(self.rows - 1)]
    }

    /// Every square whose centre is within `reach` of the box between two points, and a few more.
    fn near(&self, a: Point, b: Point, reach: f64) -> impl Iterator<Item = usize> {
        let [left, bottom] = self.place(Point::new(a.x.min(b.x) - reach, a.y.min(b.y) - reach));
        let [right, top] = self.place(Point::new(a.x.max(b.x) + reach, a.y.max(b.y) + reach));
        (bottom..=top).flat_map(move |row| row * self.columns + left..=row * self.columns + right)
    }

    /// The distance from each square's centre to the nearest wall or bound. It is exact up to `reach`.
    fn wall_distances(&self, solids: &Solids, reach: f64) -> Vec<f32> {
        let mut distances = vec![f32::INFINITY; self.columns * self.rows];
        for &Edge { from, to, .. } in solids.edges.iter().chain(&solids.border()) {
            // The box around a long, slanted edge is mostly empty, so the edge is taken in pieces.
            let pieces = ((to - from).length() / (8.0 * reach)).ceil().min((self.columns + self.rows) as f64);
            let end_of = |piece: usize| from + (to - from) * (piece as f64 / pieces);
            for piece in 0..pieces as usize {
                for square in self.near(end_of(piece), end_of(piece + 1), reach) {
                    let distance = distance_to_segment(self.centre(square), from, to);
                    distances[square] = distances[square].min(distance as f32);
                }
            }
        }
        for circle in &solids.circles {
            for square in self.near(circle.centre, circle.centre, circle.radius + reach) {
                let distance = (self.centre(square) - circle.centre).length() - circle.radius;
                distances[square] = distances[square].min(distance as f32);
            }
        }
        distances
    }
}

impl FreeSpace {
    /// The regions for a disc of this radius. A gap up to a fifth narrower than the disc may count as open.
    pub fn new(solids: &Solids, radius: f64) -> Self {
        let [x0, y0, x1, y1] = solids.bounds;
        let width = x1 - x0;
        let height = y1 - y0;
        let side = (radius / SQUARES_PER_RADIUS)
            .max((width * height / MAX_SQUARES).sqrt())
            .max(width.max(height) / MAX_SQUARES);
        let grid = SquareGrid {
            origin: Point::new(x0, y0),
            side,
            columns: (width / side) as usize + 1,
            rows: (height / side) as usize + 1,
        };
        // A square is open if the disc may fit somewhere in it. The second bound keeps a wall from lying
        // between two open neighbours.
        let open_from = (radius - 0.71 * side).max(0.51 * side);
        let distances = grid.wall_distances(solids, radius.max(open_from));
        let is_open = |square: usize| !grid.is_outermost(square) && f64::from(distances[square]) >= open_from;
        let mut unvisited: Vec<bool> = (0..distances.len()).map(is_open).collect();
        let fits = distances.iter().map(|&distance| f64::from(distance) >= radius).collect();

        let mut labels = vec![BLOCKED; unvisited.len()];
        let mut count = 0;
        let mut pending = Vec::new();
        for first in 0..unvisited.len() {
            if !unvisited[first] {
                continue;
            }
            pending.push(first);
            while let Some(square) = pending.pop() {
                // The outermost squares are never open, so an open square has all four neighbours.
                if std::mem::take(&mut unvisited[square]) {
                    labels[square] = count;
                    pending.extend([square - 1, square + 1, square - grid.columns, square + grid.columns]);
                }
            }
            count += 1;
        }
        Self { grid, labels, fits, count }
    }

    /// How many regions there are. They are numbered from 0.
    pub fn count(&self) -> usize {
        self.count as usize
    }

    /// The region of a disc that is centred here. There is none if the grid is too coarse to tell.
    pub fn region_at(&self, centre: Point) -> Option<usize> {
        let [column, row] = self.grid.place(centre);
        let label = self.labels[row * self.grid.columns + column];
        (label != BLOCKED).then_some(label as usize)
    }

    /// An even sample of the places where the disc fits, each with its region.
    pub fn places(&self) -> impl Iterator<Item = (Point, usize)> {
        let squares = (0..self.labels.len()).filter(|&square| self.fits[square] && self.labels[square] != BLOCKED);
        squares.map(|square| (self.grid.centre(square), self.labels[square] as usize))
    }
}
