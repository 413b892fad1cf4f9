//! A uniform grid (broad phase) that finds what lies near each robot, at a cost that does not grow with the arena.
//!
//! Each cell lists the items that matter to a robot whose centre is in it. A lane reads its own
//! cell's list, and lanes with shorter lists read NaN, which fails every comparison.

use super::Vector;
use super::cell_lists::{CellLists, GridItem};
use crate::lanes::*;

#[derive(Debug)]
pub struct SpatialGrid<const ROWS: usize> {
    /// The records that every lane reads, when there are too few to be worth looking up.
    shared: Vec<[[f32; 4]; ROWS]>,
    index: Option<Index>,
}

#[derive(Debug)]
struct Index {
    lists: CellLists,
    origin: [f32; 2],
    cells_per_length: f32,
    last_cell: [f32; 2],
    row_stride: u32,
    plane_stride: u32,
}

/// One pack's lookup: each lane's cell, and the first row and length of that cell's list.
#[derive(Clone, Debug, Default)]
pub struct GridQuery {
    cells: Pack,
    first_rows: Pack,
    lengths: Pack,
}

impl<const ROWS: usize> SpatialGrid<ROWS> {
    /// Robots' centres stay inside `bounds`. Each layout gets a plane of cells of its own.
    /// If no layout has more than `few` items, each is one cell, since testing them all is cheaper than finding some.
    pub fn new(bounds: [f64; 4], layouts: &[Vec<GridItem<ROWS>>], few: usize) -> Self {
        let has_few = layouts.iter().all(|items| items.len() <= few);
        if layouts.iter().all(Vec::is_empty) || (has_few && layouts.len() == 1) {
            return Self { shared: layouts.iter().flatten().map(|item| item.record).collect(), index: None };
        }
        let lists = CellLists::new(bounds, layouts, has_few);
        let [columns, rows] = lists.size;
        let index = Index {
            origin: [bounds[0] as f32, bounds[1] as f32],
            cells_per_length: (1.0 / lists.side) as f32,
            last_cell: [(columns - 1) as f32, (rows - 1) as f32],
            row_stride: columns as u32,
            plane_stride: (columns * rows) as u32,
            lists,
        };
        Self { shared: Vec::new(), index: Some(index) }
    }

    pub fn is_empty(&self) -> bool {
        self.shared.is_empty() && self.index.is_none()
    }

    /// Calls `visit` with each record that matters to a robot at `centre`, in the items' order.
    #[inline(always)]
    pub fn for_each_near<S: Simd>(
        &self,
        simd: S,
        layout: Bits<S>,
        centre: Vector<Real<S>>,
        visit: impl FnMut([[Real<S>; 4]; ROWS]),
    ) {
        let mut query = GridQuery::default();
        self.find_cells(simd, layout, centre, &mut query);
        self.find_lists(&mut query);
        self.for_each_found(simd, &query, visit);
    }

    /// The first of three stages. Each waits for the one before, so it is fastest to take many packs through each.
    /// It gives whether any lane's cell is another than the query had.
    #[inline(always)]
    pub fn find_cells<S: Simd>(
        &self,
        simd: S,
        layout: Bits<S>,
        centre: Vector<Real<S>>,
        query: &mut GridQuery,
    ) -> bool {
        let Some(Index { origin, cells_per_length, last_cell, row_stride, plane_stride, .. }) = &self.index else {
            return false;
        };
        let column = to_whole(((centre.x - origin[0]) * *cells_per_length).limit(0.0, last_cell[0]));
        let row = to_whole(((centre.y - origin[1]) * *cells_per_length).limit(0.0, last_cell[1]));
        let numbers = (layout * *plane_stride + 1 + column) + row * *row_stride;
        let cells = centre.x.is_nan().select(Bits::splat(simd, 0), numbers);
        let has_changed = cells.simd_eq(query.cells.get_bits(simd)).any_false();
        query.cells.set_bits(cells);
        has_changed
    }

    #[inline(always)]
    pub fn find_lists(&self, query: &mut GridQuery) {
        let Some(Index { lists, .. }) = &self.index else { return };
        for lane in 0..LANES {
            let [first_row, length] = lists.cells[query.cells.bits(lane) as usize];
            query.first_rows.0[lane] = f32::from_bits(first_row);
            query.lengths.0[lane] = f32::from_bits(length);
        }
    }

    #[inline(always)]
    pub fn for_each_found<S: Simd>(&self, simd: S, query: &GridQuery, mut visit: impl FnMut([[Real<S>; 4]; ROWS])) {
        let mut record = [[Real::splat(simd, 0.0); 4]; ROWS];
        let Some(Index { lists, .. }) = &self.index else {
            for shared in &self.shared {
                for (fields, &[a, b, c, d]) in record.iter_mut().zip(shared) {
                    *fields = [Real::splat(simd, a), Real::splat(simd, b), Real::splat(simd, c), Real::splat(simd, d)];
                }
                visit(record);
            }
            return;
        };
        let first_rows = query.first_rows.get_bits(simd);
        let lengths = query.lengths.get_bits(simd).cast_signed();
        let mut numbers = Pack::default();
        for slot in 0..lengths.reduce_max() {
            let at = lengths.simd_gt(slot).select(first_rows + slot as u32 * ROWS as u32, Bits::splat(simd, 0));
            for (offset, fields) in record.iter_mut().enumerate() {
                numbers.set_bits(at + offset as u32);
                *fields = gather(simd, &lists.rows, &numbers);
            }
            visit(record);
        }
    }
}
