//! On which side of each threshold an input can lie, in each cell.

use super::cells::Cells;
use super::grid::Grid;
use super::rays::{Beam, Ray, Walls};
use crate::check::rules::{Cut, Rules};
use glassbot_simulation::geometry::{Point, direction};
use glassbot_simulation::lanes::noise::BELL_LIMIT;
use glassbot_simulation::task::{Arena, Combine, Robot, SensorKind, SensorModel};

/// Each stretch of a response table is bounded in this many slices.
const SLICES: usize = 256;
/// Covers single-precision rounding, as a share of the largest reading.
const READING_MARGIN: f64 = 1e-5;

/// While the measured quantity is in one range, the reading is in another.
struct Slice {
    measured: [f64; 2],
    reading: [f64; 2],
}

/// Something about one sensor's reading, which can be so only if a wall is within one of these ranges.
struct SensorTest {
    rays: Vec<Ray>,
    distances: Vec<[f64; 2]>,
}

/// It can hold only if one sensor of `any` can pass, and each of `all`.
struct InputTest {
    any: Vec<SensorTest>,
    all: Vec<SensorTest>,
}

pub struct Readings {
    /// For each cut of the rules, the test for being below it and the test for not being so.
    tests: Vec<[InputTest; 2]>,
    /// No wall further than this from the robot's centre decides a test.
    pub reach: f64,
}

fn slices(model: &SensorModel, gain_error: f64, extra_error: f64) -> Vec<Slice> {
    let [lowest, highest] = model.limits();
    let margin = READING_MARGIN * highest.max(-lowest);
    let bound = |measured, [a, b]: [f64; 2], relative_noise: f64| {
        let noise = (relative_noise * a.abs().max(b.abs()) + model.noise) * f64::from(BELL_LIMIT);
        let outward = |value: f64, sign: f64| {
            let value = [gain_error, extra_error].iter().fold(value, |value, error| value + sign * error * value.abs());
            let value = (value + sign * margin).clamp(lowest, highest);
            if model.whole { f64::from(value as f32).floor() } else { value }
        };
        Slice { measured, reading: [outward(a.min(b) - noise, -1.0), outward(a.max(b) + noise, 1.0)] }
    };
    let (rows, last) = (&model.response, model.response.len() - 1);
    let mut slices = vec![bound([0.0, rows[0][0]], [rows[0][1]; 2], model.relative_noise(0))];
    for row in 0..last {
        for slice in 0..SLICES {
            let along =
                |from: f64, to: f64| [slice, slice + 1].map(|end| from + (to - from) * end as f64 / SLICES as f64);
            let [a, b] = along(model.relative_noise(row), model.relative_noise(row + 1));
            slices.push(bound(along(rows[row][0], rows[row + 1][0]), along(rows[row][1], rows[row + 1][1]), a.max(b)));
        }
    }
    slices.push(bound([model.range(), f64::INFINITY], [model.reading_of_nothing(); 2], model.relative_noise(last)));
    slices
}

impl SensorTest {
    /// `passes` is asked about the least and greatest reading of each slice.
    fn new(robot: &Robot, arena: &Arena, sensor: usize, slices: &[Slice], passes: impl Fn([f64; 2]) -> bool) -> Self {
        let (sensor, mut distances) = (&robot.sensors[sensor], Vec::<[f64; 2]>::new());
        let model = robot.model_of(sensor);
        for run in slices.chunk_by(|a, b| passes(a.reading) == passes(b.reading)).filter(|run| passes(run[0].reading)) {
            distances.push([run[0].measured[0], run[run.len() - 1].measured[1]]);
        }
        let [least, most] = match model.kind {
            SensorKind::Distance => {
                let origin = Point::new(sensor.x, sensor.y);
                let ray = |angle: &f64| Ray { origin, direction: direction(sensor.angle + angle) };
                return Self { rays: model.ray_angles().iter().map(ray).collect(), distances };
            }
            // Nothing presses a bumper before the first crash.
            SensorKind::Bumper => [0.0, 0.0],
            SensorKind::Floor => [if arena.patches.is_empty() { 1.0 } else { 0.0 }, 1.0],
            SensorKind::Light => [0.0, f64::INFINITY],
        };
        let can_pass = distances.iter().any(|&[near, far]| near <= most && least <= far);
        Self { rays: Vec::new(), distances: can_pass.then_some([0.0, f64::INFINITY]).into_iter().collect() }
    }

    fn cells(&self, grid: &Grid, walls: &Walls, headings: [Point; 2]) -> Cells {
        let beams = |length| self.rays.iter().map(move |&ray| Beam::new(grid, headings, ray, length));
        self.distances.iter().fold(Cells::NONE, |cells, &[near, far]| {
            let near_enough = match far.is_finite() {
                true => beams(far).fold(Cells::NONE, |cells, beam| cells | beam.may_hit(walls)),
                false => Cells::ALL,
            };
            let too_near = match near > 0.0 {
                true => beams(near).fold(Cells::NONE, |cells, beam| cells | beam.must_hit(walls)),
                false => Cells::NONE,
            };
            cells | (near_enough & !too_near)
        })
    }
}

impl Readings {
    /// `sensor_error` is a share of each reading, on top of the robot's own noise and spread.
    pub fn new(robot: &Robot, arena: &Arena, rules: &Rules, sensor_error: f64) -> Self {
        let of_model = |model| slices(model, robot.spread.sensor_gain, sensor_error);
        let models: Vec<Vec<Slice>> = robot.sensor_models.values().map(of_model).collect();
        let model_of = |sensor: usize| robot.sensor_models.get_index_of(&robot.sensors[sensor].model);
        let slices_of = |sensor: usize| &models[model_of(sensor).expect("the robot has been checked")][..];
        let inputs = robot.controller_inputs();

        // `end` is 0 for being below the cut, which the least reading decides, and 1 for the greatest.
        let test = |&Cut { input, level }: &Cut, end: usize| {
            let (sensors, combine) = (robot.sensors_of(&inputs[input]), inputs[input].combine);
            let passes = |value: f64| (rules.inputs[input].level_of(value as f32) >= level) == (end == 1);
            let each = |input_if: &dyn Fn(usize, f64) -> f64| -> Vec<SensorTest> {
                let test = |&sensor: &usize| {
                    let no_echo = robot.no_echo_in(&inputs[input], sensor);
                    let resolved = |range| no_echo.map_or(range, |no_echo| no_echo.resolve_range(range));
                    let may_pass = |range| passes(input_if(sensor, resolved(range)[end]));
                    SensorTest::new(robot, arena, sensor, slices_of(sensor), may_pass)
                };
                sensors.iter().map(test).collect()
            };
            if combine != Combine::Mean || sensors.len() == 1 {
                let tests = each(&|_, reading| reading);
                return match (combine == Combine::Max) == (end == 1) {
                    true => InputTest { any: tests, all: Vec::new() },
                    false => InputTest { any: Vec::new(), all: tests },
                };
            }
            // A mean passes only if some sensor does, and if none is too far off for the rest to make up.
            let limits = |sensor: usize| robot.model_of(&robot.sensors[sensor]).limits().map(f64::floor);
            let extreme = |sensor: usize| limits(sensor)[end] + end as f64;
            let size = sensors.iter().flat_map(|&sensor| limits(sensor)).fold(1.0, |most, it| it.abs().max(most));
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
            let furthest = test.distances.iter().flatten().copied().filter(|it| it.is_finite()).fold(0.0, f64::max);
            furthest + robot.radius * 1.001
        };
        Self { reach: of_sensors.map(reach_of).fold(0.0, f64::max), tests }
    }

    /// The cells in which the input may be below a cut, and those in which it may not be.
    pub fn sides(&self, cut: usize, grid: &Grid, walls: &Walls, headings: [Point; 2]) -> [Cells; 2] {
        self.tests[cut].each_ref().map(|InputTest { any, all }| {
            let none_yet = if any.is_empty() { Cells::ALL } else { Cells::NONE };
            let some = any.iter().fold(none_yet, |cells, test| cells | test.cells(grid, walls, headings));
            all.iter().fold(some, |cells, test| cells & test.cells(grid, walls, headings))
        })
    }
}
