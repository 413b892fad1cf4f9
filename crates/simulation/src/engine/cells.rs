//! Which square cells of the floor a robot has been in: `new_cell`, `cell_x`, `cell_y` and `coverage`.

use super::columns::*;
use crate::geometry::nearby::splat;
use crate::geometry::{FloorRegions, Point, Solids};
use crate::lanes::*;
use crate::validation::{ValidationError, require};
use std::sync::Arc;

const MAX_CELLS: f64 = 65_536.0;

/// One bit for each cell in each lane.
#[derive(Debug)]
struct Visited {
    /// The index of the robot's cell. The columns after it hold the bits.
    column: usize,
}

impl Visited {
    fn new(cells: f64, plan: &mut ColumnPlan) -> Result<Self, ValidationError> {
        let message = format_args!("the arena would have {cells} cells, and the limit is {MAX_CELLS}");
        require(cells <= MAX_CELLS, "trial.cell_size", message)?;
        Ok(Self { column: plan.several_carried(1 + (cells as usize).div_ceil(32)) })
    }

    /// Marks each lane's cell, and gives 1 where this is the first visit to it.
    #[inline(always)]
    fn enter<S: Simd>(&self, simd: S, pack: &mut [Pack], index: Real<S>) -> Real<S> {
        let changed = !index.simd_eq(pack[self.column].get(simd));
        pack[self.column].set(index);
        let mut first_visits = 0;
        for lane in set_bits(changed.to_bitmask()) {
            let index = pack[self.column].0[lane] as usize;
            let word = &mut pack[self.column + 1 + index / 32].0[lane];
            let bit = 1 << (index % 32);
            first_visits |= u64::from(word.to_bits() & bit == 0) << lane;
            *word = f32::from_bits(word.to_bits() | bit);
        }
        flag(simd, Mask::from_bitmask(simd, first_visits))
    }
}

/// Cells that are counted from the trial's start: cell (0, 0) is centred on it.
#[derive(Debug)]
pub struct RelativeCells {
    per_length: f32,
    /// The arena spans fewer cells than this each way, so indices can wrap without a clash.
    counts: [f32; 2],
    visited: Visited,
}

impl RelativeCells {
    pub fn new(size: f64, [x0, y0, x1, y1]: [f64; 4], plan: &mut ColumnPlan) -> Result<Self, ValidationError> {
        let counts = [x1 - x0, y1 - y0].map(|length| (length / size).floor() + 2.0);
        let visited = Visited::new(counts[0] * counts[1], plan)?;
        // The start's own cell is not new.
        plan.initial[visited.column + 1] = f32::from_bits(1);
        Ok(Self { per_length: (1.0 / size) as f32, counts: counts.map(|count| count as f32), visited })
    }

    #[inline(always)]
    pub fn update<S: Simd>(&self, simd: S, pack: &mut [Pack]) {
        let offset = get_point(simd, pack, X) - get_point(simd, pack, START);
        let x = (offset.x * self.per_length + 0.5).floor();
        let y = (offset.y * self.per_length + 0.5).floor();
        let [columns, rows] = self.counts;
        let index = y.simd_lt(0.0).select(y + rows, y) * columns + x.simd_lt(0.0).select(x + columns, x);
        let is_new = self.visited.enter(simd, pack, index.limit(0.0, columns * rows - 1.0));
        pack[CELL].set(x);
        pack[CELL + 1].set(y);
        pack[NEW_CELL].set(is_new);
    }
}

/// The share of the reachable cells that the robot's centre has been in. These cells are fixed to the arena.
#[derive(Debug)]
pub struct Coverage {
    origin: [f32; 2],
    per_length: f32,
    counts: [f32; 2],
    visited: Visited,
    /// How many cells the robot has been in. The next column holds how many it can reach.
    count_column: usize,
    floors: Arc<[ReachableFloor]>,
}

/// The floor of one layout.
#[derive(Debug)]
struct ReachableFloor {
    regions: FloorRegions,
    /// How many cells each region reaches into.
    cell_counts: Vec<u32>,
}

impl Coverage {
    /// Without a `cell_size`, cells are two bodies wide, or as much wider as keeps their number within the limit.
    /// `same` is one that was made for the same floors, whose flood fill is then not repeated.
    pub fn new(
        cell_size: Option<f64>,
        bounds: [f64; 4],
        layouts: &[&Solids],
        radius: f64,
        same: Option<&Self>,
        plan: &mut ColumnPlan,
    ) -> Result<Self, ValidationError> {
        let [x0, y0, x1, y1] = bounds;
        let counts_for = |size: f64| [x1 - x0, y1 - y0].map(|length| (length / size).ceil());
        let mut size = cell_size.unwrap_or(4.0 * radius);
        while cell_size.is_none() && counts_for(size).iter().product::<f64>() > MAX_CELLS {
            size *= 1.05;
        }
        let [columns, rows] = counts_for(size);
        let visited = Visited::new(columns * rows, plan)?;
        // No cell has this index, so the first step always enters one.
        plan.initial[visited.column] = -1.0;

        let floor_of = |solids: &&Solids| {
            let regions = FloorRegions::new(solids, radius);
            let cell_of = |place: Point| ((place.y - y0) / size).floor() * columns + ((place.x - x0) / size).floor();
            let mut cells: Vec<(usize, u32)> = Vec::new();
            for (region, [first, last]) in regions.runs() {
                cells.extend((cell_of(first) as u32..=cell_of(last) as u32).map(|cell| (region, cell)));
            }
            cells.sort_unstable();
            cells.dedup();
            let mut cell_counts = vec![0; regions.count()];
            for (region, _) in cells {
                cell_counts[region] += 1;
            }
            ReachableFloor { regions, cell_counts }
        };
        Ok(Self {
            origin: Point::new(x0, y0).to_f32(),
            per_length: (1.0 / size) as f32,
            counts: [columns as f32, rows as f32],
            visited,
            count_column: plan.several_carried(2),
            floors: same.map_or_else(|| layouts.iter().map(floor_of).collect(), |same| same.floors.clone()),
        })
    }

    /// Puts the number of cells that can be reached from `start` into a trial's first values.
    pub fn begin(&self, layout: usize, start: Point, row: &mut [f32]) {
        let ReachableFloor { regions, cell_counts } = &self.floors[layout];
        // A start so near a wall that the grid cannot place it is taken to be on the largest floor.
        let largest = || cell_counts.iter().copied().max().unwrap_or(1);
        let reachable = regions.region_at(start).map_or_else(largest, |region| cell_counts[region]);
        row[self.count_column + 1] = reachable.max(1) as f32;
    }

    #[inline(always)]
    pub fn update<S: Simd>(&self, simd: S, pack: &mut [Pack]) {
        let offset = get_point(simd, pack, X) - splat(simd, self.origin);
        let [columns, rows] = self.counts;
        let index = (offset.y * self.per_length).floor() * columns + (offset.x * self.per_length).floor();
        let is_new = self.visited.enter(simd, pack, index.limit(0.0, columns * rows - 1.0));
        let count = pack[self.count_column].get(simd) + is_new;
        pack[self.count_column].set(count);
        // The flood fill can miss a sliver of a cell that the robot finds, so the share is capped.
        let share = count / pack[self.count_column + 1].get(simd);
        pack[COVERAGE].set(share.limit(0.0, 1.0));
    }
}
