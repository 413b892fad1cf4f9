//! The scoring pass: updates the quantities that formulas read, runs the step formulas, and finds ended trials.

use super::columns::*;
use super::world::World;
use crate::geometry::floor_shapes::NearbyShapes;
use crate::geometry::nearby::NearbyWalls;
use crate::lanes::noise::source;
use crate::lanes::*;
use crate::task::Contact;

/// Quantities that are measured only if a formula names them.
#[derive(Clone, Copy)]
pub(super) struct OptionalQuantities {
    light_distance: bool,
    random: bool,
    wall_gap: bool,
    track: bool,
    /// Whether [`update_rare_quantities`] has anything to do.
    any_rare: bool,
}

impl OptionalQuantities {
    pub fn read_by(world: &World) -> Self {
        let reads = |column| world.formulas.reads(column);
        let track = world.track.as_ref().is_some_and(|track| track.quantities().into_iter().any(reads));
        let has_memory = !world.sensor_columns.computed.remember.0.is_empty();
        Self {
            light_distance: reads(LIGHT_DISTANCE),
            random: reads(RANDOM),
            wall_gap: reads(WALL_GAP),
            track,
            any_rare: track || has_memory || world.drops.is_some() || world.odometry.is_some() || world.body.is_some(),
        }
    }
}

/// Records the zones that hold each robot's centre.
#[inline(always)]
fn visit_zones<S: Simd>(simd: S, world: &World, nearby: &mut NearbyShapes, pack: &mut [Pack]) {
    let position = get_point(simd, pack, X);
    let mut inside = Bits::splat(simd, 0);
    world.zones.for_each_remembered(
        simd,
        pack[LAYOUT].get_bits(simd),
        position,
        nearby,
        #[inline(always)]
        |is_covered, bit| inside = is_covered.select(inside | bit.bitcast::<Bits<S>>(), inside),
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

/// The part of the pass that most tasks do without.
#[inline(always)]
fn update_rare_quantities<S: Simd>(
    simd: S,
    world: &World,
    optional: OptionalQuantities,
    walls: &[NearbyWalls],
    columns: &mut Columns,
) {
    for (pack, nearby) in columns.packs().zip(walls) {
        if let Some(drops) = &world.drops {
            drops.update(simd, pack);
        }
        if let Some(odometry) = &world.odometry {
            odometry.update(simd, pack);
        }
        if let (Some(track), true) = (&world.track, optional.track) {
            track.update(simd, pack);
        }
        if let (Some(body), true) = (&world.body, optional.wall_gap) {
            body.measure_gap(simd, nearby, pack);
        }
    }
    world.sensor_columns.computed.remember.run(world.level, columns);
}

/// Counts the step and scores it. `walls` are those found before the move.
#[inline(always)]
pub fn score<S: Simd>(
    simd: S,
    world: &World,
    optional: OptionalQuantities,
    walls: &[NearbyWalls],
    zones: &mut [NearbyShapes],
    columns: &mut Columns,
) {
    if !world.zones.is_empty() {
        for (pack, nearby) in columns.packs().zip(zones) {
            visit_zones(simd, world, nearby, pack);
        }
    }
    if optional.light_distance {
        measure_light_distance(simd, &world.lights, columns);
    }
    if let Some(cells) = &world.cells {
        for pack in columns.packs() {
            cells.update(simd, pack);
        }
    }
    if let Some(coverage) = &world.coverage {
        for pack in columns.packs() {
            coverage.update(simd, pack);
        }
    }
    if optional.any_rare {
        out_of_line(
            simd,
            #[inline(always)]
            || update_rare_quantities(simd, world, optional, walls, columns),
        );
    }
    if optional.wall_gap && world.body.is_none() {
        for pack in columns.packs() {
            let gap = pack[NEAREST_WALL].get(simd) / world.wheels.radius - 1.0;
            pack[WALL_GAP].set(gap.limit(0.0, 1.0));
        }
    }
    for pack in columns.packs() {
        if optional.random {
            let random = noise(simd, pack).unit(source::FORMULA);
            pack[RANDOM].set(random);
        }
        let steps = pack[STEPS].get(simd) + 1.0;
        pack[STEPS].set(steps);
    }
    world.formulas.step.run_on(simd, columns);
}

/// Lists the lanes whose trials reached the step limit, met `trial.stop` or ended in a crash.
#[inline(always)]
pub fn list_ended<S: Simd>(simd: S, world: &World, columns: &mut Columns, ended: &mut Vec<usize>) {
    let stop = world.formulas.stop;
    let lanes = columns.lanes_in_use();
    // `touching` is 0 or 1, so it never reaches 2.
    let ending_touch = if world.task.trial.contact == Contact::End { 1.0 } else { 2.0 };
    ended.clear();
    for (index, pack) in columns.packs().enumerate() {
        let goes_on = pack[STEPS].get(simd).simd_lt(pack[MAX_STEPS].get(simd))
            & pack[stop].get(simd).simd_eq(0.0)
            & pack[TOUCHING].get(simd).simd_lt(ending_touch);
        if !goes_on.all_true() {
            let in_use = (1 << (lanes - index * LANES).min(LANES)) - 1;
            for lane in set_bits(!goes_on.to_bitmask() & in_use) {
                ended.push(index * LANES + lane);
            }
        }
    }
}
