//! The fourth pass: where the step has led, what it scores, and which trials are over.

use super::block::Block;
use super::columns::*;
use super::world::{World, covers};

use crate::lanes::noise::source;
use crate::lanes::*;
use crate::task::Contact;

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
                cells.update(simd, pack);
            }
        }
        if let Some(coverage) = &world.coverage {
            for pack in self.columns.packs() {
                coverage.update(simd, pack);
            }
        }
        if measures.wall_gap {
            for (pack, nearby) in self.columns.packs().zip(&self.walls) {
                pack[WALL_GAP].set((nearby.nearest_wall(simd) / world.wheels.body - 1.0).limit(0.0, 1.0));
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
