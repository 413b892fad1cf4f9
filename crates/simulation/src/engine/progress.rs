//! The fourth pass: where the step has led, what it scores, and which trials are over.

use super::block::Block;
use super::columns::*;
use super::world::{World, covers};
use crate::invalid::{Invalid, require};
use crate::lanes::noise::source;
use crate::lanes::*;
use crate::task::Contact;

const MAX_CELLS: f64 = 65_536.0;

/// Remembers which square cells a robot has been in. Cell (0, 0) is centred on its start.
#[derive(Debug)]
pub struct Cells {
    per_length: f32,
    /// The arena spans fewer cells than this each way, so indices can wrap without a clash.
    counts: [f32; 2],
    /// The index of the robot's cell, followed by one bit for each cell.
    column: usize,
}

impl Cells {
    pub fn new(size: f64, [x0, y0, x1, y1]: [f64; 4], plan: &mut ColumnPlan) -> Result<Self, Invalid> {
        let counts = [x1 - x0, y1 - y0].map(|length| (length / size).floor() + 2.0);
        let total = counts[0] * counts[1];
        require(
            total <= MAX_CELLS,
            "trial.cell_size",
            format_args!("the arena would have {total} cells, and the limit is {MAX_CELLS}"),
        )?;
        let column = plan.several_carried(1 + (total as usize).div_ceil(32));
        // The start's own cell is not new.
        plan.initial[column + 1] = f32::from_bits(1);
        Ok(Self { per_length: (1.0 / size) as f32, counts: counts.map(|count| count as f32), column })
    }

    #[inline(always)]
    fn enter<S: Simd>(&self, simd: S, pack: &mut [Pack]) {
        let offset = get_point(simd, pack, X) - get_point(simd, pack, START);
        let (x, y) = ((offset.x * self.per_length + 0.5).floor(), (offset.y * self.per_length + 0.5).floor());
        let [columns, rows] = self.counts;
        let index = y.simd_lt(0.0).select(y + rows, y) * columns + x.simd_lt(0.0).select(x + columns, x);
        let index = index.limit(0.0, columns * rows - 1.0);
        let changed = !index.simd_eq(pack[self.column].get(simd));
        pack[self.column].set(index);
        pack[CELL].set(x);
        pack[CELL + 1].set(y);
        let mut first_visits = 0;
        for lane in set_bits(changed.to_bitmask()) {
            let index = pack[self.column].0[lane] as usize;
            let (word, bit) = (&mut pack[self.column + 1 + index / 32].0[lane], 1 << (index % 32));
            first_visits |= u64::from(word.to_bits() & bit == 0) << lane;
            *word = f32::from_bits(word.to_bits() | bit);
        }
        pack[NEW_CELL].set(flag(simd, Mask::from_bitmask(simd, first_visits)));
    }
}

#[inline(always)]
fn visit_zones<S: Simd>(simd: S, world: &World, pack: &mut [Pack]) {
    let position = get_point(simd, pack, X);
    let mut inside = Bits::splat(simd, 0);
    world.zones.for_each_near(
        simd,
        pack[LAYOUT].get_bits(simd),
        position,
        #[inline(always)]
        |zone| {
            let (is_covered, bit) = covers(zone, position);
            inside = is_covered.select(inside | bit.bitcast::<Bits<S>>(), inside);
        },
    );
    let visited = pack[VISITED].get_bits(simd) | inside;
    pack[INSIDE].set_bits(inside);
    pack[VISITED].set_bits(visited);
    pack[ZONES].set(to_real(visited.count_ones()));
}

#[inline(always)]
fn measure_light_distance<S: Simd>(simd: S, lights: &[usize], columns: &mut Columns) {
    for (index, &light) in lights.iter().enumerate() {
        for pack in columns.packs() {
            let before = if index == 0 { Real::splat(simd, f32::INFINITY) } else { pack[LIGHT_DISTANCE].get(simd) };
            let distance = (get_point(simd, pack, light) - get_point(simd, pack, X)).square().sqrt();
            pack[LIGHT_DISTANCE].set(distance.lesser(before));
        }
    }
}

impl Block<'_> {
    #[inline(always)]
    pub(super) fn score<S: Simd>(&mut self, simd: S) {
        let (world, measures) = (self.world, self.measures);
        if !world.zones.is_empty() {
            for pack in self.columns.packs() {
                visit_zones(simd, world, pack);
            }
        }
        if measures.light_distance {
            measure_light_distance(simd, &world.lights, &mut self.columns);
        }
        if let Some(cells) = &world.cells {
            for pack in self.columns.packs() {
                cells.enter(simd, pack);
            }
        }
        for pack in self.columns.packs() {
            if measures.random {
                let random = noise(simd, pack).unit(source::FORMULA);
                pack[RANDOM].set(random);
            }
            let steps = pack[STEPS].get(simd) + 1.0;
            pack[STEPS].set(steps);
        }
        world.formulas.step.run_on(simd, &mut self.columns);

        self.list_ended(simd);
    }

    #[inline(always)]
    fn list_ended<S: Simd>(&mut self, simd: S) {
        let (stop, lanes) = (self.world.formulas.stop, self.columns.lanes_in_use());
        // `touching` is 0 or 1, so it never reaches 2.
        let ending_touch = if self.world.task.trial.contact == Contact::End { 1.0 } else { 2.0 };
        self.ended.clear();
        for (index, pack) in self.columns.packs().enumerate() {
            let goes_on = pack[STEPS].get(simd).simd_lt(pack[MAX_STEPS].get(simd))
                & pack[stop].get(simd).simd_eq(0.0)
                & pack[TOUCHING].get(simd).simd_lt(ending_touch);
            if !goes_on.all_true() {
                let in_use = (1 << (lanes - index * LANES).min(LANES)) - 1;
                for lane in set_bits(!goes_on.to_bitmask() & in_use) {
                    self.ended.push(index * LANES + lane);
                }
            }
        }
    }
}
