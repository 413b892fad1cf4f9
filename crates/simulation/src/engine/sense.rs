//! The first pass: what each sensor measures, and the inputs that are made of the readings.

use super::block::Block;
use super::columns::*;
use super::response::PAIR;
use super::sensor_plan::{BUNDLE, Beam, Echo, Group, Probe, Sensing};
use super::world::{World, covers};
use crate::geometry::nearby::{Nearby, Points, Ray, WallGrid, splat};
use crate::lanes::*;
use crate::on_lanes;
use crate::task::{Combine, SensorKind};

/// A light is seen if this share of the way to it is clear, so that rounding cannot hide one that hangs on a wall.
const CLEAR_SHARE: f32 = 0.999;

impl Block<'_> {
    /// Leaves the controller's inputs in their columns, and whatever readings the formulas use.
    pub fn sense(&mut self) {
        let Self { world, columns, walls, shadows, .. } = self;
        if let Some(grid) = &world.walls {
            find_walls(world.level, grid, columns, walls);
        }
        if let Some(grid) = &world.shadows {
            find_walls(world.level, grid, columns, shadows);
        }
        self.measure(&self.world.sensing);
    }

    /// After [`Self::sense`], also takes the readings that nothing in the task uses by themselves.
    pub fn sense_the_rest(&mut self) {
        self.measure(&self.world.other_sensing);
    }

    #[inline(always)]
    fn measure(&mut self, sensing: &Sensing) {
        let Self { world, columns, walls, shadows, .. } = self;
        if !sensing.bundles.is_empty() {
            cast_rays(world.level, &sensing.bundles, columns, walls);
        }
        if !sensing.probes.is_empty() {
            feel(world, &sensing.probes, columns, walls);
        }
        read(world, sensing, columns, shadows);
    }
}

fn find_walls(level: Level, grid: &WallGrid, columns: &mut Columns, lists: &mut [Nearby]) {
    on_lanes!(level, simd => {
        for (pack, nearby) in columns.packs().zip(&mut *lists) {
            grid.find_cells(simd, pack[LAYOUT].get_bits(simd), get_point(simd, pack, X), nearby);
        }
        let is_alone = columns.lanes_in_use() == 1;
        for (_, nearby) in columns.packs().zip(&mut *lists) {
            grid.find_lists(is_alone, nearby);
        }
        for (pack, nearby) in columns.packs().zip(lists) {
            grid.find_walls(simd, get_point(simd, pack, X), nearby);
        }
    });
}

fn cast_rays(level: Level, bundles: &[[Beam; BUNDLE]], columns: &mut Columns, walls: &[Nearby]) {
    on_lanes!(level, simd => for (pack, nearby) in columns.packs().zip(walls) {
        for bundle in bundles {
            cast_bundle(simd, bundle, pack, nearby);
        }
    });
}

/// Measures floor sensors and bumpers.
fn feel(world: &World, probes: &[Probe], columns: &mut Columns, walls: &[Nearby]) {
    on_lanes!(world.level, simd => for probe in probes {
        for (pack, nearby) in columns.packs().zip(walls) {
            let is_bumper = probe.kind == SensorKind::Bumper;
            let value = if is_bumper { probe.bump(simd, world, pack, nearby) } else { probe.shade(simd, world, pack) };
            pack[probe.column].set(value);
        }
    });
}

/// Measures light sensors, and turns all that has been measured into readings and inputs.
fn read(world: &World, sensing: &Sensing, columns: &mut Columns, shadows: &[Nearby]) {
    on_lanes!(world.level, simd => {
        for &eyes in &sensing.eyes {
            match (&world.lights[..], &world.shadows) {
                // Knowing this much, the optimiser keeps all that the loop needs in registers.
                (&[only], None) => {
                    for pack in columns.packs() {
                        look(simd, &[only], eyes, pack, None);
                    }
                }
                (lights, walls) => {
                    for (pack, nearby) in columns.packs().zip(shadows) {
                        look(simd, lights, eyes, pack, walls.as_ref().map(|_| nearby));
                    }
                }
            }
        }
        for (response, channels) in &sensing.responses {
            response.apply(simd, *channels, columns);
        }
        for echo in &sensing.echoes {
            echo.resolve(simd, columns);
        }
        for group in &sensing.groups {
            group.combine(simd, columns);
        }
        if !sensing.full_scales.is_empty() {
            proximity(simd, &sensing.full_scales, columns);
        }
    });
}

#[inline(always)]
fn cast_bundle<S: Simd>(simd: S, bundle: &[Beam; BUNDLE], pack: &mut [Pack], nearby: &Nearby) {
    let heading = get_point(simd, pack, HEADING_X);
    let mut rays = [Ray::new(heading, heading); BUNDLE];
    for (ray, beam) in rays.iter_mut().zip(bundle) {
        let direction = splat(simd, beam.direction).turned(heading);
        *ray = Ray { direction, along: Real::splat(simd, beam.along), aside: Real::splat(simd, beam.aside) };
    }
    for (distance, beam) in nearby.cast(simd, rays).into_iter().zip(bundle) {
        let measured = &mut pack[beam.column];
        measured.set(if beam.is_columns_first { distance } else { distance.lesser(measured.get(simd)) });
    }
}

/// Measures the distance from each of two sensors to the nearest light that it sees.
#[inline(always)]
fn look<S: Simd>(simd: S, lights: &[usize], eyes: [Probe; PAIR], pack: &mut [Pack], shadows: Option<&Nearby>) {
    let (position, heading) = (get_point(simd, pack, X), get_point(simd, pack, HEADING_X));
    let mut nearest = [Real::splat(simd, f32::INFINITY); PAIR];
    for &light in lights {
        // In the robot's frame, where the sensors are constants.
        let away = get_point(simd, pack, light) - position;
        let light = Points::new(heading.dot(away), heading.cross(away));
        let (mut squares, mut rays) = (nearest, [Ray::new(heading, heading); PAIR]);
        let mut is_seen = [Mask::splat(simd, false); PAIR];
        for (index, eye) in eyes.iter().enumerate() {
            // Squares that keep their sign test the cone without waiting for a root.
            let offset = light - splat(simd, eye.offset);
            let (square, ahead) = (offset.square(), splat(simd, eye.axis).dot(offset));
            is_seen[index] = (ahead * ahead.abs()).simd_ge(square * eye.squared_cos_half_cone);
            rays[index] = Ray::new(eye.place(simd, pack).0, offset.turned(heading) * square.sqrt().recip());
            squares[index] = square;
        }
        if let Some(shadows) = shadows {
            for ((is_seen, wall), square) in is_seen.iter_mut().zip(shadows.cast(simd, rays)).zip(squares) {
                *is_seen &= wall.simd_ge(square.sqrt() * CLEAR_SHARE);
            }
        }
        for ((nearest, is_seen), square) in nearest.iter_mut().zip(is_seen).zip(squares) {
            *nearest = is_seen.select(square.lesser(*nearest), *nearest);
        }
    }
    for (nearest, eye) in nearest.into_iter().zip(&eyes) {
        pack[eye.column].set(nearest.sqrt());
    }
}

impl Probe {
    /// The sensor's place relative to the robot's centre, and the way that it faces.
    #[inline(always)]
    fn place<S: Simd>(&self, simd: S, pack: &[Pack]) -> (Points<S>, Points<S>) {
        let heading = get_point(simd, pack, HEADING_X);
        (splat(simd, self.offset).turned(heading), splat(simd, self.axis).turned(heading))
    }

    #[inline(always)]
    fn shade<S: Simd>(&self, simd: S, world: &World, pack: &[Pack]) -> Real<S> {
        let position = get_point(simd, pack, X) + self.place(simd, pack).0;
        let mut shade = Real::splat(simd, 1.0);
        world.patches.for_each_near(
            simd,
            pack[LAYOUT].get_bits(simd),
            position,
            #[inline(always)]
            |patch| {
                let (is_covered, paint) = covers(patch, position);
                shade = is_covered.select(paint, shade);
            },
        );
        shade
    }

    #[inline(always)]
    fn bump<S: Simd>(&self, simd: S, world: &World, pack: &[Pack], nearby: &Nearby) -> Real<S> {
        let touching = pack[TOUCHING].get(simd).simd_gt(0.0);
        let mut is_pressed = Mask::splat(simd, false);
        if touching.any_true() {
            // A blocked robot may have stopped a whole step short of the wall.
            let (axis, reach) = (self.place(simd, pack).1, world.wheels.body + world.wheels.longest_step);
            nearby.for_each_wall(
                simd,
                #[inline(always)]
                |toward, distance| {
                    let ahead = axis.dot(toward);
                    is_pressed |= distance.simd_le(reach) & (ahead * ahead.abs()).simd_ge(self.squared_cos_half_cone);
                },
            );
        }
        flag(simd, touching & is_pressed)
    }
}

impl Echo {
    #[inline(always)]
    fn resolve<S: Simd>(&self, simd: S, columns: &mut Columns) {
        let limit = self.no_echo.limit as f32;
        let far = Real::splat(simd, self.no_echo.far as f32);
        for pack in columns.packs() {
            let reading = pack[self.source].get(simd);
            let is_missing = if self.no_echo.is_below { reading.simd_le(limit) } else { reading.simd_ge(limit) };
            pack[self.column].set(is_missing.select(far, reading));
        }
    }
}

impl Group {
    #[inline(always)]
    fn combine<S: Simd>(&self, simd: S, columns: &mut Columns) {
        for pack in columns.packs() {
            let mut value = pack[self.sources[0]].get(simd);
            for &sensor in &self.sources[1..] {
                let reading = pack[sensor].get(simd);
                value = match self.combine {
                    Combine::Max => value.greater(reading),
                    Combine::Min => value.lesser(reading),
                    Combine::Mean => value + reading,
                };
            }
            pack[self.column].set(if self.combine == Combine::Mean {
                value / self.sources.len() as f32
            } else {
                value
            });
        }
    }
}

#[inline(always)]
fn proximity<S: Simd>(simd: S, full_scales: &[(usize, f32, f32)], columns: &mut Columns) {
    for pack in columns.packs() {
        let mut highest = Real::splat(simd, 0.0);
        for &(column, at_zero, slope) in full_scales {
            highest = (pack[column].get(simd) * slope + at_zero).greater(highest);
        }
        pack[PROXIMITY].set(highest.lesser(Real::splat(simd, 1.0)));
    }
}
