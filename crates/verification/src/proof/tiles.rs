//! Sets of positions as sorted lists of tiles, so that unions and shifts are merges.

use super::cells::{CellMask, SIDE};

/// A square of 16 by 16 cells. Tiles are ordered by column, and then by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tile(i64);

impl Tile {
    pub fn at([column, row]: [i32; 2]) -> Self {
        Self((i64::from(column) << 32) + i64::from(row))
    }

    /// Its column and row.
    pub fn place(self) -> [i32; 2] {
        let row = self.0 as i32;
        [((self.0 - i64::from(row)) >> 32) as i32, row]
    }

    fn moved(self, by: [i32; 2]) -> Self {
        Self(self.0 + Self::at(by).0)
    }

    /// The tile of the next coarser grid that holds it, and which quarter of that it is.
    pub fn parent(self) -> (Self, [i32; 2]) {
        (Self::at(self.place().map(|index| index >> 1)), self.place().map(|index| index & 1))
    }
}

/// Each number of tiles that a cell may cross under a range of shifts, with that range as seen from where it lands.
fn crossings([least, most]: [i32; 2]) -> impl Iterator<Item = (i32, [i32; 2])> {
    let crossed = least.div_euclid(SIDE)..(most + SIDE - 1).div_euclid(SIDE) + 1;
    crossed.map(move |tiles| (tiles, [least - tiles * SIDE, most - tiles * SIDE]))
}

/// A set of cells with one heading. Its tiles are sorted, and none is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TileSet(Vec<(Tile, CellMask)>);

impl TileSet {
    /// The union of some tiles' cells, in any order.
    pub fn of(mut tiles: Vec<(Tile, CellMask)>) -> Self {
        tiles.retain(|(_, cells)| !cells.is_empty());
        tiles.sort_unstable_by_key(|&(tile, _)| tile);
        tiles.dedup_by(|(tile, cells), (kept_tile, kept_cells)| {
            if tile == kept_tile {
                *kept_cells |= *cells;
            }
            tile == kept_tile
        });
        Self(tiles)
    }

    pub fn tiles(&self) -> &[(Tile, CellMask)] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(|(_, cells)| cells.count()).sum()
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.0.capacity() * size_of::<(Tile, CellMask)>()
    }

    /// Adds cells in a tile that comes after all that it has.
    #[inline(always)]
    pub fn push(&mut self, tile: Tile, cells: CellMask) {
        if !cells.is_empty() {
            self.0.push((tile, cells));
        }
    }

    /// The cells that `keep` gives for each tile.
    #[inline(always)]
    pub fn filtered(&self, mut keep: impl FnMut(Tile, CellMask) -> CellMask) -> Self {
        let mut kept = Self::default();
        for &(tile, cells) in &self.0 {
            kept.push(tile, keep(tile, cells));
        }
        kept
    }

    /// Takes out the cells that `part` gives for each tile.
    #[inline(always)]
    pub fn take(&mut self, part: impl Fn(Tile) -> CellMask) -> Self {
        let mut taken = Self::default();
        self.0.retain_mut(|(tile, cells)| {
            let part = part(*tile);
            taken.push(*tile, *cells & part);
            *cells = *cells & !part;
            !cells.is_empty()
        });
        taken
    }

    pub fn union(&self, other: &Self) -> Self {
        let mut both = Vec::with_capacity(self.0.len() + other.0.len());
        let (mut first, mut second) = (&self.0[..], &other.0[..]);
        while let (Some(a), Some(b)) = (first.first(), second.first()) {
            // Written without branches, which would be mispredicted.
            let (takes_a, takes_b) = (a.0 <= b.0, b.0 <= a.0);
            let [from_a, from_b] = [if takes_a { a } else { b }, if takes_b { b } else { a }];
            both.push((from_a.0, from_a.1 | from_b.1));
            first = &first[usize::from(takes_a)..];
            second = &second[usize::from(takes_b)..];
        }
        both.extend_from_slice(first);
        both.extend_from_slice(second);
        Self(both)
    }

    pub fn union_of(sets: &[&Self]) -> Self {
        match sets {
            [] => Self::default(),
            &[only] => only.clone(),
            [first, second] => first.union(second),
            [first, second, third] => first.union(second).union(third),
            _ => Self::union_of(&sets[..sets.len() / 2]).union(&Self::union_of(&sets[sets.len() / 2..])),
        }
    }

    /// The Minkowski sum with a box of shifts: the least and most cells along x, and along y.
    pub fn moved(self, [along_x, along_y]: [[i32; 2]; 2]) -> Self {
        let set = if along_x == [0; 2] { self } else { self.moved_along_x(along_x) };
        if along_y == [0; 2] { set } else { set.moved_along_y(along_y) }
    }

    fn moved_along_x(&self, shifts: [i32; 2]) -> Self {
        let part = |(columns, within)| {
            let mut part = Self(Vec::with_capacity(self.0.len()));
            for &(tile, cells) in &self.0 {
                part.push(tile.moved([columns, 0]), cells.moved_along_x(within));
            }
            part
        };
        crossings(shifts).map(part).reduce(|all, part| all.union(&part)).unwrap_or_default()
    }

    /// Tiles that follow each other along y are neighbours in the list, so this needs no union.
    fn moved_along_y(&self, shifts: [i32; 2]) -> Self {
        let mut moved: Vec<(Tile, CellMask)> = Vec::with_capacity(2 * self.0.len());
        for &(tile, cells) in &self.0 {
            for (rows, within) in crossings(shifts) {
                let (tile, cells) = (tile.moved([0, rows]), cells.moved_along_y(within));
                if cells.is_empty() {
                    continue;
                }
                let place = moved.iter().rposition(|&(other, _)| other < tile).map_or(0, |before| before + 1);
                match moved.get_mut(place) {
                    Some((other, known)) if *other == tile => *known |= cells,
                    _ => moved.insert(place, (tile, cells)),
                }
            }
        }
        Self(moved)
    }

    /// The same positions on the next finer grid.
    pub fn enlarged(&self) -> Self {
        let quarters = |&(tile, cells): &(Tile, CellMask)| {
            let [column, row] = tile.place();
            [[0, 0], [0, 1], [1, 0], [1, 1]]
                .map(|[x, y]| (Tile::at([2 * column + x, 2 * row + y]), cells.quarter_enlarged([x, y])))
        };
        Self::of(self.0.iter().flat_map(quarters).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glassbot_simulation::Random;
    use std::collections::BTreeSet;

    fn cells_of(set: &TileSet) -> BTreeSet<[i32; 2]> {
        let of_tile = |&(tile, cells): &(Tile, CellMask)| {
            let [column, row] = tile.place();
            cells.iter().map(move |[x, y]| [column * SIDE + x, row * SIDE + y])
        };
        set.tiles().iter().flat_map(of_tile).collect()
    }

    #[test]
    fn a_moved_set_holds_each_cell_under_each_shift_and_no_other() {
        let mut random = Random::new(1, 0);
        for _ in 0..100 {
            let mut tile = |_| {
                let tile = Tile::at([0; 2].map(|_| random.below(4) as i32 - 2));
                (tile, CellMask::from_fn(|_| random.chance(0.01)))
            };
            let set = TileSet::of((0..6).map(&mut tile).collect());
            let shifts @ [along_x, along_y] = [0; 2].map(|_| {
                let least = random.below(80) as i32 - 40;
                [least, least + *random.pick(&[0, 1, 2, 20])]
            });
            let mut each = BTreeSet::new();
            for [x, y] in cells_of(&set) {
                for right in along_x[0]..=along_x[1] {
                    each.extend((along_y[0]..=along_y[1]).map(|up| [x + right, y + up]));
                }
            }
            let moved = set.moved(shifts);
            assert_eq!(cells_of(&moved), each);
            assert!(moved.tiles().is_sorted_by(|a, b| a.0 < b.0));
        }
    }
}
