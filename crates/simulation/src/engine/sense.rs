//! The first pass: what each sensor reads, and the inputs that are made of the readings.

use super::block::Block;
use super::columns::*;
use super::world::{World, covers};
use crate::geometry::nearby::{Nearby, Points, splat};
use crate::geometry::{Point, direction};
use crate::lanes::noise::source;
use crate::lanes::*;
use crate::on_lanes;
use crate::task::{Combine, Robot, SensorKind, SensorModel};

#[derive(Debug)]
pub struct Senses {
    probes: Vec<Probe>,
    groups: Vec<Group>,
    pub input_columns: Vec<usize>,
}

#[derive(Debug)]
struct Probe {
    kind: SensorKind,
    offset: [f32; 2],
    /// Unit vectors in the robot's frame.
    rays: Vec<[f32; 2]>,
    cos_half_cone: f32,
    response: Response,
    column: usize,
    gain_column: Option<usize>,
}

/// An input that is made of several sensors.
#[derive(Debug)]
struct Group {
    combine: Combine,
    sensors: Vec<usize>,
    column: usize,
}

#[derive(Debug)]
struct Response {
    /// The reading below the table's first row, then each stretch of the table, then past it.
    pieces: Vec<Piece>,
    range: f32,
    is_noisy: bool,
    noise: f32,
    limits: [f32; 2],
    whole: bool,
}

/// Straight lines, as [value at 0, slope], that hold from a measured value on.
#[derive(Debug)]
struct Piece {
    from: f32,
    reading: [f32; 2],
    noise: [f32; 2],
}

impl Senses {
    pub fn new(robot: &Robot, plan: &mut ColumnPlan) -> Self {
        let mut probes = Vec::new();
        for sensor in &robot.sensors {
            let model = robot.model_of(sensor);
            probes.push(Probe {
                kind: model.kind,
                offset: Point::new(sensor.x, sensor.y).to_f32(),
                rays: model.ray_angles().iter().map(|angle| direction(sensor.angle + angle).to_f32()).collect(),
                cos_half_cone: direction(model.cone / 2.0).x as f32,
                response: Response::new(model),
                column: plan.scratch(0.0),
                gain_column: (robot.spread.sensor_gain > 0.0).then(|| plan.carried(1.0)),
            });
        }
        let (mut groups, mut input_columns) = (Vec::new(), Vec::new());
        for input in robot.controller_inputs() {
            let sensors: Vec<usize> = robot.sensors_of(&input).iter().map(|&index| probes[index].column).collect();
            let column = if let [only] = sensors[..] { only } else { plan.scratch(0.0) };
            input_columns.push(column);
            groups.extend((sensors.len() > 1).then_some(Group { combine: input.combine, sensors, column }));
        }
        Self { probes, groups, input_columns }
    }

    pub fn reading_column(&self, sensor: usize) -> usize {
        self.probes[sensor].column
    }

    pub fn gain_columns(&self) -> impl Iterator<Item = usize> {
        self.probes.iter().filter_map(|probe| probe.gain_column)
    }
}

impl Response {
    fn new(model: &SensorModel) -> Self {
        let rows = &model.response;
        let flat = |from: f64, reading: f64, row| Piece {
            from: from as f32,
            reading: [reading as f32, 0.0],
            noise: [model.relative_noise(row) as f32, 0.0],
        };
        let stretch = |row: usize| {
            let (from, to) = (rows[row][0], rows[row + 1][0]);
            let line = |first: f64, last: f64| {
                let slope = (last - first) / (to - from);
                [(first - slope * from) as f32, slope as f32]
            };
            Piece {
                from: from as f32,
                reading: line(rows[row][1], rows[row + 1][1]),
                noise: line(model.relative_noise(row), model.relative_noise(row + 1)),
            }
        };
        let last = rows.len() - 1;
        let mut pieces: Vec<Piece> = (rows[0][0] > 0.0).then(|| flat(0.0, rows[0][1], 0)).into_iter().collect();
        pieces.extend((0..last).map(stretch));
        pieces.push(flat(model.range(), model.reading_of_nothing(), last));
        Self {
            pieces,
            range: model.range() as f32,
            is_noisy: model.is_noisy(),
            noise: model.noise as f32,
            limits: model.limits().map(|limit| limit as f32),
            whole: model.whole,
        }
    }

    #[inline(always)]
    fn interpolate<S: Simd>(&self, simd: S, measured: Real<S>, line_of: impl Fn(&Piece) -> [f32; 2]) -> Real<S> {
        let mut line = splat(simd, line_of(&self.pieces[0]));
        for piece in &self.pieces[1..] {
            line = crate::geometry::nearby::select(measured.simd_ge(piece.from), splat(simd, line_of(piece)), line);
        }
        line.x + line.y * measured
    }
}

impl Block<'_> {
    /// Reads every sensor, and leaves the controller's inputs in their columns.
    pub fn sense(&mut self) {
        let (world, level) = (self.world, self.world.level);
        for (grid, lists) in [(&world.walls, &mut self.walls), (&world.shadows, &mut self.shadows)] {
            let Some(grid) = grid else { continue };
            on_lanes!(level, simd => for (pack, nearby) in self.columns.packs().zip(lists) {
                grid.find(simd, pack[LAYOUT].get_bits(simd), get_point(simd, pack, X), nearby);
            });
        }
        on_lanes!(level, simd => {
            for (probe, index) in world.senses.probes.iter().zip(0..) {
                probe.read(simd, world, source::FIRST_SENSOR + index, &mut self.columns, [&self.walls, &self.shadows]);
            }
            for group in &world.senses.groups {
                group.combine(simd, &mut self.columns);
            }
            if self.measures.proximity {
                proximity(simd, &world.senses, &mut self.columns);
            }
        });
    }
}

impl Probe {
    #[inline(always)]
    fn read<S: Simd>(
        &self,
        simd: S,
        world: &World,
        source: u32,
        columns: &mut Columns,
        [walls, shadows]: [&[Nearby]; 2],
    ) {
        macro_rules! each {
            (|$pack:ident, $nearby:pat_param in $lists:ident| $measured:expr) => {
                for ($pack, $nearby) in columns.packs().zip($lists) {
                    let reading = self.respond(simd, $pack, source, $measured);
                    $pack[self.column].set(reading);
                }
            };
        }
        match self.kind {
            SensorKind::Distance => {
                each!(|pack, nearby in walls| self.wall_distance(simd, pack, nearby))
            }
            SensorKind::Light => {
                each!(|pack, nearby in shadows| self.light_distance(simd, world, pack, nearby))
            }
            SensorKind::Floor => each!(|pack, _ in walls| self.shade(simd, world, pack)),
            SensorKind::Bumper => {
                each!(|pack, nearby in walls| self.bump(simd, world, pack, nearby))
            }
        }
    }

    /// The robot's heading, and the sensor's place relative to the robot's centre.
    #[inline(always)]
    fn place<S: Simd>(&self, simd: S, pack: &[Pack]) -> (Points<S>, Points<S>) {
        let heading = get_point(simd, pack, HEADING_X);
        (heading, splat(simd, self.offset).turned(heading))
    }

    #[inline(always)]
    fn wall_distance<S: Simd>(&self, simd: S, pack: &[Pack], nearby: &Nearby) -> Real<S> {
        let (heading, origin) = self.place(simd, pack);
        let mut nearest = Real::splat(simd, self.response.range);
        for &ray in &self.rays {
            nearest = nearby.cast(simd, origin, splat(simd, ray).turned(heading), nearest);
        }
        nearest
    }

    #[inline(always)]
    fn light_distance<S: Simd>(&self, simd: S, world: &World, pack: &[Pack], shadows: &Nearby) -> Real<S> {
        let (heading, origin) = self.place(simd, pack);
        let (position, axis) = (get_point(simd, pack, X) + origin, splat(simd, self.rays[0]).turned(heading));
        let mut nearest = Real::splat(simd, self.response.range);
        for &light in &world.lights {
            let offset = get_point(simd, pack, light) - position;
            let distance = offset.square().sqrt();
            let mut is_seen = axis.dot(offset).simd_ge(distance * self.cos_half_cone);
            if world.shadows.is_some() {
                is_seen &= shadows.cast(simd, origin, offset * distance.recip(), distance).simd_ge(distance);
            }
            nearest = is_seen.select(distance.lesser(nearest), nearest);
        }
        nearest
    }

    #[inline(always)]
    fn shade<S: Simd>(&self, simd: S, world: &World, pack: &[Pack]) -> Real<S> {
        let position = get_point(simd, pack, X) + self.place(simd, pack).1;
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
            let axis = splat(simd, self.rays[0]).turned(get_point(simd, pack, HEADING_X));
            // A blocked robot may have stopped a whole step short of the wall.
            let reach = world.wheels.body + world.wheels.longest_step;
            nearby.for_each_wall(
                simd,
                #[inline(always)]
                |toward, distance| {
                    is_pressed |= distance.simd_le(reach) & axis.dot(toward).simd_ge(self.cos_half_cone);
                },
            );
        }
        flag(simd, touching & is_pressed)
    }

    /// From the measured quantity to the reading: table, noise, gain, limits, rounding.
    #[inline(always)]
    fn respond<S: Simd>(&self, simd: S, pack: &[Pack], source: u32, measured: Real<S>) -> Real<S> {
        let response = &self.response;
        let mut reading = response.interpolate(
            simd,
            measured,
            #[inline(always)]
            |piece| piece.reading,
        );
        if response.is_noisy {
            let relative = response.interpolate(
                simd,
                measured,
                #[inline(always)]
                |piece| piece.noise,
            );
            reading += (relative * reading.abs() + response.noise) * noise(simd, pack).bell(source);
        }
        if let Some(gain) = self.gain_column {
            reading *= pack[gain].get(simd);
        }
        reading = reading.limit(response.limits[0], response.limits[1]);
        if response.whole { reading.floor() } else { reading }
    }
}

impl Group {
    #[inline(always)]
    fn combine<S: Simd>(&self, simd: S, columns: &mut Columns) {
        for pack in columns.packs() {
            let mut value = pack[self.sensors[0]].get(simd);
            for &sensor in &self.sensors[1..] {
                let reading = pack[sensor].get(simd);
                value = match self.combine {
                    Combine::Max => value.greater(reading),
                    Combine::Min => value.lesser(reading),
                    Combine::Mean => value + reading,
                };
            }
            pack[self.column].set(if self.combine == Combine::Mean {
                value / self.sensors.len() as f32
            } else {
                value
            });
        }
    }
}

#[inline(always)]
fn proximity<S: Simd>(simd: S, senses: &Senses, columns: &mut Columns) {
    for pack in columns.packs() {
        let mut highest = Real::splat(simd, 0.0);
        for probe in senses.probes.iter().filter(|probe| probe.kind == SensorKind::Distance) {
            highest = (pack[probe.column].get(simd) / probe.response.limits[1]).greater(highest);
        }
        pack[PROXIMITY].set(highest);
    }
}
