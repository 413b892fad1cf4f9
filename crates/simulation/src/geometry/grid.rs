//! A uniform grid (broad phase) that finds what lies near each robot, at a cost that does not grow with the arena.
//!
//! Each cell lists the items that matter to a robot whose centre is in it. A lane reads its own
//! cell's list, and lanes with shorter lists read NaN, which fails every comparison.

use super::{Point, Vector, distance_to_segment};
use crate::lanes::*;
use std::collections::HashMap;
use std::hint::black_box;

/// Up to this many items are all tested by every lane, which is cheaper than looking them up.
const FEW: usize = 5;
/// Cells across an item's reach. More give shorter lists, and a larger grid.
const CELLS_PER_REACH: f64 = 8.0;
const MAX_CELLS: f64 = 2_000_000.0;
/// Cells are made larger until filling the lists takes no more tests than this.
const MAX_TESTS: f64 = 20_000_000.0;

/// A record of `ROWS` rows of four numbers, which matters within `reach` of a segment.
pub struct GridItem<const ROWS: usize> {
    pub record: [[f32; 4]; ROWS],
    pub from: Point,
    pub to: Point,
    pub reach: f64,
    /// It does not matter from further than this to the left of the segment.
    pub hidden_beyond: f64,
}

impl<const ROWS: usize> GridItem<ROWS> {
    /// The box that holds every point within `margin` of the segment.
    fn extent(&self, margin: f64) -> [f64; 4] {
        let from = self.from;
        let to = self.to;
        [from.x.min(to.x) - margin, from.y.min(to.y) - margin, from.x.max(to.x) + margin, from.y.max(to.y) + margin]
    }

    /// Whether it matters to some point within `slack` of `point`.
    fn matters_near(&self, point: Point, slack: f64) -> bool {
        let along = self.to - self.from;
        let hidden = along.cross(point - self.from) > (self.hidden_beyond + slack) * along.length();
        !hidden && distance_to_segment(point, self.from, self.to) <= self.reach + slack
    }
}

#[derive(Debug)]
pub struct SpatialGrid<const ROWS: usize> {
    /// The records that every lane reads, when there are too few to be worth looking up.
    shared: Vec<[[f32; 4]; ROWS]>,
    index: Option<Index>,
}

#[derive(Debug)]
struct Index {
    /// All the lists, after one record of NaN.
    rows: Table<[f32; 4]>,
    /// The first row and the length of each cell's list, after an empty list for a robot that is nowhere.
    cells: Table<[u32; 2]>,
    origin: [f32; 2],
    cells_per_length: f32,
    last_cell: [f32; 2],
    row_stride: u32,
    plane_stride: u32,
}

/// The intermediate results of one pack's lookup.
#[derive(Clone, Debug, Default)]
pub struct GridQuery {
    cells: Pack,
    lists: [[u32; 2]; LANES],
    is_alone: bool,
}

/// An [`Index`] while its lists are being filled.
struct Lists {
    rows: Vec<[f32; 4]>,
    cells: Vec<[u32; 2]>,
    size: [u32; 2],
}

/// One item in one cell's list. Entries sort by cell, then by item.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CellEntry {
    cell: u32,
    item: u32,
}

impl Lists {
    fn add_plane<const ROWS: usize>(&mut self, bounds: [f64; 4], side: f64, items: &[GridItem<ROWS>]) {
        let [columns, rows] = self.size.map(|count| count as usize);
        // Half a cell's diagonal, and room for single precision to pick the cell next door.
        let slack = side * 0.71 + 1e-6 * bounds.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
        let cell_of =
            |value: f64, axis: usize| (((value - bounds[axis]) / side) as usize).min([columns, rows][axis] - 1);
        let mut entries: Vec<CellEntry> = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let [x0, y0, x1, y1] = item.extent(item.reach + slack);
            for row in cell_of(y0, 1)..=cell_of(y1, 1) {
                for column in cell_of(x0, 0)..=cell_of(x1, 0) {
                    let centre =
                        Point::new(bounds[0], bounds[1]) + Point::new(column as f64 + 0.5, row as f64 + 0.5) * side;
                    if item.matters_near(centre, slack) {
                        entries.push(CellEntry { cell: (row * columns + column) as u32, item: index as u32 });
                    }
                }
            }
        }
        entries.sort_unstable();

        // Neighbouring cells mostly have equal lists, and share one copy.
        let first_cell = self.cells.len();
        self.cells.resize(first_cell + columns * rows, [0, 0]);
        let mut stored: HashMap<Vec<u32>, u32> = HashMap::new();
        for list in entries.chunk_by(|a, b| a.cell == b.cell) {
            let first_row = *stored.entry(list.iter().map(|entry| entry.item).collect()).or_insert_with(|| {
                let first_row = self.rows.len() as u32;
                self.rows.extend(list.iter().flat_map(|entry| items[entry.item as usize].record));
                first_row
            });
            self.cells[first_cell + list[0].cell as usize] = [first_row, list.len() as u32];
        }
    }
}

impl<const ROWS: usize> SpatialGrid<ROWS> {
    /// Robots' centres stay inside `bounds`. Each layout gets a plane of cells of its own.
    pub fn new(bounds: [f64; 4], layouts: &[Vec<GridItem<ROWS>>]) -> Self {
        if layouts.iter().all(Vec::is_empty) || matches!(layouts, [items] if items.len() <= FEW) {
            return Self { shared: layouts.iter().flatten().map(|item| item.record).collect(), index: None };
        }
        let side = cell_side(bounds, layouts);
        let size = [bounds[2] - bounds[0], bounds[3] - bounds[1]].map(|length| (length / side) as u32 + 1);
        let mut lists = Lists { rows: vec![[f32::NAN; 4]; ROWS], cells: vec![[0, 0]], size };
        for items in layouts {
            lists.add_plane(bounds, side, items);
        }
        let origin = [bounds[0] as f32, bounds[1] as f32];
        let cells_per_length = (1.0 / side) as f32;
        let index = Index {
            rows: Table::new(lists.rows),
            cells: Table::new(lists.cells),
            origin,
            cells_per_length,
            last_cell: size.map(|count| (count - 1) as f32),
            row_stride: size[0],
            plane_stride: size[0] * size[1],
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
        let mut search = GridQuery::default();
        self.find_cells(simd, layout, centre, &mut search);
        self.find_lists(false, &mut search);
        self.for_each_found(simd, &search, visit);
    }

    /// The first of three stages. Each waits for the one before, so it is fastest to take many packs through each.
    #[inline(always)]
    pub fn find_cells<S: Simd>(&self, simd: S, layout: Bits<S>, centre: Vector<Real<S>>, search: &mut GridQuery) {
        let Some(Index { origin, cells_per_length, last_cell, row_stride, plane_stride, .. }) = &self.index else {
            return;
        };
        let column = to_whole(((centre.x - origin[0]) * *cells_per_length).limit(0.0, last_cell[0]));
        let row = to_whole(((centre.y - origin[1]) * *cells_per_length).limit(0.0, last_cell[1]));
        let numbers = (layout * *plane_stride + 1 + column) + row * *row_stride;
        search.cells.set_bits(centre.x.is_nan().select(Bits::splat(simd, 0), numbers));
    }

    /// If `is_alone`, only the first lane may hold a robot.
    #[inline(always)]
    pub fn find_lists(&self, is_alone: bool, search: &mut GridQuery) {
        let Some(Index { cells, .. }) = &self.index else { return };
        search.lists[0] = *cells.row(&search.cells, 0);
        search.is_alone = is_alone;
        if !is_alone {
            for lane in 1..LANES {
                search.lists[lane] = *cells.row(&search.cells, lane);
            }
        }
    }

    #[inline(always)]
    pub fn for_each_found<S: Simd>(&self, simd: S, search: &GridQuery, mut visit: impl FnMut([[Real<S>; 4]; ROWS])) {
        let [first, length] = search.lists[0].map(|number| number as usize);
        let shared = match &self.index {
            None => &self.shared[..],
            // The list of a robot that is alone can be read by every lane.
            Some(index) if search.is_alone => index.rows.all()[first..][..length * ROWS].as_chunks().0,
            Some(_) => &[],
        };
        let mut record = [[Real::splat(simd, 0.0); 4]; ROWS];
        for shared in shared {
            for (fields, [a, b, c, d]) in record.iter_mut().zip(shared) {
                *fields = [Real::splat(simd, *a), Real::splat(simd, *b), Real::splat(simd, *c), Real::splat(simd, *d)];
            }
            visit(record);
        }
        let Some(Index { rows, .. }) = self.index.as_ref().filter(|_| !search.is_alone) else { return };
        let (low, high) = search.lists.as_flattened().split_at(LANES);
        let (first, length) = Bits::from_slice(simd, low).deinterleave(Bits::from_slice(simd, high));
        let mut numbers = Pack::default();
        for slot in 0.. {
            let goes_on = length.simd_gt(slot);
            if goes_on.all_false() {
                break;
            }
            let at = goes_on.select(first + slot * ROWS as u32, Bits::splat(simd, 0));
            for (offset, fields) in record.iter_mut().enumerate() {
                numbers.set_bits(at + offset as u32);
                // Hidden from the optimiser, which would pull the lanes out of a register one by one.
                *fields = rows.gather(simd, black_box(&numbers));
            }
            visit(record);
        }
    }
}

fn cell_side<const ROWS: usize>(bounds: [f64; 4], layouts: &[Vec<GridItem<ROWS>>]) -> f64 {
    let width = bounds[2] - bounds[0];
    let height = bounds[3] - bounds[1];
    let items = || layouts.iter().flatten();
    let covered = |item: &GridItem<ROWS>| {
        let [x0, y0, x1, y1] = item.extent(item.reach);
        (x1 - x0).min(width) * (y1 - y0).min(height)
    };
    let reach = items().map(|item| item.reach).sum::<f64>() / items().count() as f64;
    let planes = layouts.len() as f64;
    (reach / CELLS_PER_REACH)
        .max((width * height * planes / MAX_CELLS).sqrt())
        .max(width.max(height) * planes / MAX_CELLS)
        .max((items().map(covered).sum::<f64>() / MAX_TESTS).sqrt())
}
