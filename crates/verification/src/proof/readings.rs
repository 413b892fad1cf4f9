//! Interval bounds on sensor readings: the cells in which an input may lie on each side of a threshold.

use super::cells::CellMask;
use super::grid::PoseGrid;
use super::plant::{Measurand, PlacedSensor, ResponseTable, ResponseTableRow, RobotModel, SensorGroup};
use super::rays::{NearbyWalls, SensorRay, SweptRay};
use crate::rules::{Cut, Rules};
use glassbot_simulation::geometry::Point;
use glassbot_simulation::lanes::noise::BELL_LIMIT;
use glassbot_simulation::task::Combine;

/// Each stretch of a response table is bounded in this many slices.
const SLICES: usize = 256;
/// Covers single-precision rounding, as a share of the largest reading.
const READING_MARGIN: f64 = 1e-5;
/// Single precision moves a row of a table by less than this share of its measured value. On a steep
/// stretch that changes the reading by any amount, so no margin on readings could cover it.
const MEASURED_MARGIN: f64 = 2e-7;

/// While the measured quantity is in one range, the reading is in another.
struct Slice {
    measured: [f64; 2],
    reading: [f64; 2],
}

/// A condition on one sensor's reading, as the ranges of wall distance in which it may hold.
struct SensorTest {
    rays: Vec<SensorRay>,
    distances: Vec<[f64; 2]>,
}

/// A condition on an input. It may hold only where one test of `any` and every test of `all` may hold.
struct InputTest {
    any: Vec<SensorTest>,
    all: Vec<SensorTest>,
}

/// The rules' thresholds, turned into conditions on the distances to walls.
pub struct Readings {
    /// For each cut of the rules, the test for being below it and the test for not being so.
    tests: Vec<[InputTest; 2]>,
    /// No wall further than this from the robot's centre decides a test.
    pub reach: f64,
}

/// Bounds a response curve piece by piece, under its noise and both relative errors.
fn slices(table: &ResponseTable, gain_error: f64, extra_error: f64) -> Vec<Slice> {
    let &ResponseTable { ref rows, nothing, noise: steady_noise, whole, limits: [lowest, highest] } = table;
    let deviation = |relative: f64, size: f64| (relative * size + steady_noise) * f64::from(BELL_LIMIT);
    // Noise multiplies the rounding errors of both columns.
    let full_scale = highest.max(-lowest);
    let noisiest = rows.iter().map(|row| row.relative_noise).fold(0.0, f64::max);
    let margin = READING_MARGIN * (full_scale + 2.0 * deviation(noisiest, full_scale));
    let bound = |[near, far]: [f64; 2], [a, b]: [f64; 2], relative_noise: f64| {
        let measured = [near * (1.0 - MEASURED_MARGIN), far * (1.0 + MEASURED_MARGIN)];
        let noise = deviation(relative_noise, a.abs().max(b.abs()));
        let outward = |value: f64, sign: f64| {
            let value = [gain_error, extra_error].iter().fold(value, |value, error| value + sign * error * value.abs());
            let value = (value + sign * margin).clamp(lowest, highest);
            if whole { f64::from(value as f32).floor() } else { value }
        };
        Slice { measured, reading: [outward(a.min(b) - noise, -1.0), outward(a.max(b) + noise, 1.0)] }
    };
    let flat = |measured, reading, row: ResponseTableRow| bound(measured, [reading; 2], row.relative_noise);
    let mut slices = vec![flat([0.0, rows[0].measured], rows[0].reading, rows[0])];
    for (from, to) in rows.iter().zip(&rows[1..]) {
        for slice in 0..SLICES {
            let along =
                |from: f64, to: f64| [slice, slice + 1].map(|end| from + (to - from) * end as f64 / SLICES as f64);
            let [a, b] = along(from.relative_noise, to.relative_noise);
            slices.push(bound(along(from.measured, to.measured), along(from.reading, to.reading), a.max(b)));
        }
    }
    let last = rows[rows.len() - 1];
    slices.push(flat([last.measured, f64::INFINITY], nothing, last));
    slices
}

impl SensorTest {
    /// `passes` is asked about the least and greatest reading of each slice.
    fn new(sensor: &PlacedSensor, slices: &[Slice], passes: impl Fn([f64; 2]) -> bool) -> Self {
        let mut distances = Vec::new();
        for run in slices.chunk_by(|a, b| passes(a.reading) == passes(b.reading)).filter(|run| passes(run[0].reading)) {
            distances.push([run[0].measured[0], run[run.len() - 1].measured[1]]);
        }
        match &sensor.measures {
            Measurand::WallDistance(rays) => Self { rays: rays.clone(), distances },
            &Measurand::Anything([least, most]) => {
                let can_pass = distances.iter().any(|&[near, far]| near <= most && least <= far);
                Self { rays: Vec::new(), distances: if can_pass { vec![[0.0, f64::INFINITY]] } else { Vec::new() } }
            }
        }
    }

    fn cells(&self, grid: &PoseGrid, walls: &NearbyWalls, headings: [Point; 2]) -> CellMask {
        let swept_rays = |length| self.rays.iter().map(move |&ray| SweptRay::new(grid, headings, ray, length));
        self.distances.iter().fold(CellMask::NONE, |cells, &[near, far]| {
            let near_enough = if far.is_finite() {
                swept_rays(far).fold(CellMask::NONE, |cells, ray| cells | ray.may_hit(walls))
            } else {
                CellMask::ALL
            };
            let too_near = if near > 0.0 {
                swept_rays(near).fold(CellMask::NONE, |cells, ray| cells | ray.must_hit(walls))
            } else {
                CellMask::NONE
            };
            cells | (near_enough & !too_near)
        })
    }
}

impl Readings {
    /// `sensor_error` is a share of each reading, on top of the robot's own noise and spread.
    pub fn new(robot: &RobotModel, rules: &Rules, sensor_error: f64) -> Self {
        let tables: Vec<Vec<Slice>> =
            robot.tables.iter().map(|table| slices(table, robot.sensor_gain, sensor_error)).collect();

        // `end` is 0 for being below the cut, which the least reading decides, and 1 for the greatest.
        let test = |&Cut { input, level }: &Cut, end: usize| {
            let SensorGroup { sensors, combine, no_echoes } = &robot.inputs[input];
            let passes = |value: f64| (rules.inputs[input].level_of(value as f32) >= level) == (end == 1);
            let each = |input_if: &dyn Fn(usize, f64) -> f64| -> Vec<SensorTest> {
                let test = |&sensor: &usize| {
                    let placed = &robot.sensors[sensor];
                    let no_echo = no_echoes.get(&sensor);
                    let resolved = |range| no_echo.map_or(range, |no_echo| no_echo.resolve_range(range));
                    let may_pass = |range| passes(input_if(sensor, resolved(range)[end]));
                    SensorTest::new(placed, &tables[placed.table], may_pass)
                };
                sensors.iter().map(test).collect()
            };
            let takes_greatest = match combine {
                Combine::Max => Some(true),
                Combine::Min => Some(false),
                Combine::Mean => (sensors.len() == 1).then_some(false),
            };
            if let Some(takes_greatest) = takes_greatest {
                let tests = each(&|_, reading| reading);
                return if takes_greatest == (end == 1) {
                    InputTest { any: tests, all: Vec::new() }
                } else {
                    InputTest { any: Vec::new(), all: tests }
                };
            }
            // A mean passes only if some sensor does, and if none is too far off for the rest to make up.
            let limits = |sensor: usize| robot.tables[robot.sensors[sensor].table].limits.map(f64::floor);
            let extreme = |sensor: usize| limits(sensor)[end] + end as f64;
            let size = sensors.iter().flat_map(|&sensor| limits(sensor)).fold(1.0, |most, limit| limit.abs().max(most));
            let count = sensors.len() as f64;
            let margin = [-READING_MARGIN, READING_MARGIN][end] * size * count;
            let total: f64 = sensors.iter().map(|&sensor| extreme(sensor)).sum();
            InputTest {
                any: each(&|_, reading| reading + margin),
                all: each(&|sensor, reading| (total - extreme(sensor) + reading) / count + margin),
            }
        };
        let tests: Vec<[InputTest; 2]> = rules.cuts.iter().map(|cut| [test(cut, 0), test(cut, 1)]).collect();
        let of_sensors = tests.iter().flatten().flat_map(|test| test.any.iter().chain(&test.all));
        let reach_of = |test: &SensorTest| {
            let furthest =
                test.distances.iter().flatten().copied().filter(|distance| distance.is_finite()).fold(0.0, f64::max);
            furthest + robot.radius * 1.001
        };
        Self { reach: of_sensors.map(reach_of).fold(0.0, f64::max), tests }
    }

    /// The cells in which the input may be below a cut, and those in which it may not be.
    pub fn sides(&self, cut: usize, grid: &PoseGrid, walls: &NearbyWalls, headings: [Point; 2]) -> [CellMask; 2] {
        self.tests[cut].each_ref().map(|InputTest { any, all }| {
            let none_yet = if any.is_empty() { CellMask::ALL } else { CellMask::NONE };
            let some = any.iter().fold(none_yet, |cells, test| cells | test.cells(grid, walls, headings));
            all.iter().fold(some, |cells, test| cells & test.cells(grid, walls, headings))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examples;
    use crate::proof::plant::Plant;
    use glassbot_simulation::task::{Arena, Sensor, SensorKind, SensorModel, Spread};
    use glassbot_simulation::{Block, Random, Start, Starts, Trials, World};

    /// Rows that are from less than an ulp to many units apart, and up to 1000 from 0.
    fn steep_rows(random: &mut Random) -> Vec<Vec<f64>> {
        let mut measured = libm::exp10(random.between(0.5, 3.0));
        let offset = *random.pick(&[0.0, 500.0, -9e5, 9e5]);
        let noise = *random.pick(&[0.0, 0.0, 0.1, 50.0]);
        let row = |_| {
            measured += libm::exp10(random.between(-5.9, 1.0));
            vec![measured, offset + random.between(0.0, 4000.0).round(), noise * random.unit()]
        };
        (0..5).map(row).collect()
    }

    #[test]
    fn readings_of_steep_tables_lie_within_their_slices_and_their_rows() {
        for seed in 0..100 {
            let mut random = Random::new(seed, 0);
            let mut task = examples::world(&mut random).task;
            let model = SensorModel {
                kind: SensorKind::Distance,
                response: steep_rows(&mut random),
                rays: 1,
                noise_scale: 1.0,
                noise: 0.0,
                ..task.robot.sensor_models[0].clone()
            };
            // The sensor looks from the robot's centre to the wall at x = 0, so it measures x.
            task.robot.sensors = vec![Sensor { name: "eye".into(), model: "steep".into(), x: 0.0, y: 0.0, angle: 0.0 }];
            task.robot.sensor_models = [("steep".into(), model.clone())].into();
            task.robot.inputs.clear();
            task.trial.success = "false".into();
            task.robot.spread = Spread::default();
            task.arenas = vec![Arena { bounds: [0.0, -1.0, 2000.0, 1.0], steps: 1, ..Arena::default() }];
            let world = World::new(task).unwrap();
            let slices = slices(&Plant::new(&world.task, &world.layouts[0]).robot.tables[0], 0.0, 0.0);

            let mut block = Block::new(&world, 1, 0);
            for trial in 0..100 {
                let at_row = random.pick(&model.response)[0] as f32;
                let x = f64::from(f32::from_bits(at_row.to_bits() + random.below(17) as u32 - 8));
                let trials = Trials::fresh(seed, Starts::Given([Start::at([x, 0.0, 180.0])].into()));
                block.reset(0, &trials, trial).unwrap();
                block.sense();
                let reading = block.input(0, 0);
                let holds = |&Slice { measured: [near, far], reading: [low, high] }: &Slice| {
                    (near..=far).contains(&x) && (low as f32..=high as f32).contains(&reading)
                };
                let first = slices.partition_point(|slice| slice.measured[1] < x);
                assert!(slices[first..].iter().any(holds), "{reading} at {x} of {model:?}");
                let [least, most] = model.span();
                assert!(model.is_noisy() || (least..=most).contains(&reading.into()), "{reading} at {x} of {model:?}");
            }
        }
    }
}
