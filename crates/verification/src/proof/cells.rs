//! Sets of cells as bit masks over a tile of 16 by 16, so that one operation handles 256 cells.

use glassbot_simulation::geometry::{Point, distance_to_segment};
use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitOrAssign, Not};

/// Cells along each side of a tile.
pub const SIDE: i32 = 16;
/// From a tile's middle to the centre of an outermost cell, in cells.
const OUTERMOST: f64 = 7.5;

/// A set of the cells of one tile: a row for each y, and in it a bit for each x.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CellMask([u16; SIDE as usize]);

/// The points p for which `normal.dot(p) <= offset`. The normal has length 1.
#[derive(Clone, Copy, Default)]
pub struct HalfPlane {
    pub normal: Point,
    pub offset: f64,
}

/// The centre of a cell, measured from the middle of its tile.
pub fn centre_of([x, y]: [i32; 2], size: f64) -> Point {
    Point::new(f64::from(x) - OUTERMOST, f64::from(y) - OUTERMOST) * size
}

/// From the middle of a tile to its corner, rounded up.
pub fn tile_radius(size: f64) -> f64 {
    size * f64::from(SIDE) * 0.7072
}

/// How many tiles away a cell can land, if it moves by `low` to `high` cells.
pub fn tiles_crossed([low, high]: [i32; 2]) -> std::ops::RangeInclusive<i32> {
    low.div_euclid(SIDE)..=(high + SIDE - 1).div_euclid(SIDE)
}

impl CellMask {
    pub const NONE: Self = Self([0; SIDE as usize]);
    pub const ALL: Self = Self([u16::MAX; SIDE as usize]);

    pub fn from_fn(mut holds: impl FnMut([i32; 2]) -> bool) -> Self {
        Self(from_fn(|y| (0..SIDE).fold(0, |row, x| row | u16::from(holds([x, y as i32])) << x)))
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn count(self) -> u64 {
        self.0.iter().map(|row| u64::from(row.count_ones())).sum()
    }

    pub fn has(self, [x, y]: [i32; 2]) -> bool {
        self.0[y as usize] >> x & 1 == 1
    }

    pub fn iter(self) -> impl Iterator<Item = [i32; 2]> {
        (0..SIDE * SIDE).map(|index| [index % SIDE, index / SIDE]).filter(move |&cell| self.has(cell))
    }

    /// Whether any cell lies in one quarter of the tile. Each of `x` and `y` is 0 or 1.
    pub fn meets_quarter(self, [x, y]: [i32; 2]) -> bool {
        self.0[8 * y as usize..][..8].iter().any(|row| row >> (8 * x) & 0xff != 0)
    }

    /// The Minkowski sum with a box of shifts in x and y, clipped to this tile.
    #[inline]
    pub fn moved(self, [left, right]: [i32; 2], [down, up]: [i32; 2]) -> Self {
        let mut wide = Self::NONE;
        for by in left.max(1 - SIDE)..right.min(SIDE - 1) + 1 {
            wide |= if by >= 0 { Self(self.0.map(|row| row << by)) } else { Self(self.0.map(|row| row >> -by)) };
        }
        let padded = [Self::NONE.0, wide.0, Self::NONE.0];
        let mut moved = Self::NONE;
        for by in down.max(1 - SIDE)..up.min(SIDE - 1) + 1 {
            let rows = &padded.as_flattened()[(SIDE - by) as usize..][..SIDE as usize];
            moved |= Self(from_fn(|y| rows[y]));
        }
        moved
    }

    /// The cells whose centres lie in all of up to eight half-planes.
    #[inline]
    pub fn in_polygon(size: f64, sides: impl IntoIterator<Item = HalfPlane>) -> Self {
        // Most sides miss the tile, so only those that cut it are rasterised.
        let mut cutting = [HalfPlane::default(); 8];
        let mut count = 0;
        for side in sides {
            let extent = OUTERMOST * size * (side.normal.x.abs() + side.normal.y.abs());
            if side.offset < -extent {
                return Self::NONE;
            }
            cutting[count] = side;
            count += usize::from(side.offset < extent);
        }
        cutting[..count].iter().fold(Self::ALL, |cells, side| cells & Self::in_half_plane(size, side))
    }

    fn in_half_plane(size: f64, &HalfPlane { normal, offset }: &HalfPlane) -> Self {
        let offset = offset / size;
        let per_cell = 1.0 / normal.x.abs();
        Self(from_fn(|y| {
            let room = (offset - normal.y * (y as f64 - OUTERMOST)) * per_cell;
            let count = (room + OUTERMOST + 1.0).clamp(0.0, f64::from(SIDE)) as u32;
            (if normal.x < 0.0 { 0xffff_0000_u32 >> count } else { (1 << count) - 1 }) as u16
        }))
    }

    /// The cells whose centres lie within `distance` of a segment.
    pub fn near_segment(size: f64, from: Point, to: Point, distance: f64) -> Self {
        match distance_to_segment(Point::default(), from, to) - distance {
            gap if gap > tile_radius(size) || distance < 0.0 => Self::NONE,
            gap if gap < -tile_radius(size) => Self::ALL,
            _ => Self::from_fn(|cell| distance_to_segment(centre_of(cell, size), from, to) <= distance),
        }
    }
}

impl BitAnd for CellMask {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(from_fn(|y| self.0[y] & other.0[y]))
    }
}

impl BitOr for CellMask {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(from_fn(|y| self.0[y] | other.0[y]))
    }
}

impl BitOrAssign for CellMask {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Not for CellMask {
    type Output = Self;
    fn not(self) -> Self {
        Self(self.0.map(|row| !row))
    }
}
