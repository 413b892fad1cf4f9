//! The task as the prover models it. The prover reads a task only through these types.
//!
//! Each of the task's types is taken apart here with no `..`, and each kind is matched by name. So a new
//! field or kind does not compile until it is modelled, or is listed with the reason why it cannot cause
//! a crash. One that is neither must end the proof with a [`Stop`](crate::limits::Stop).

use super::interval::{Interval, factor, product};
use super::patches::Patch;
use super::rays::SensorRay;
use crate::error_bounds::Errors;
use crate::property::{Property, zone_name};
use crate::starts::ListedStarts;
use glassbot_simulation::engine::world::Layout;
use glassbot_simulation::geometry::{Point, Solids, direction};
use glassbot_simulation::lanes::noise::BELL_LIMIT;
use glassbot_simulation::task::{
    Arena, Combine, Contact, Imperfection, Imperfections, Input, Light, Motion, NoEcho, Robot, Sensor, SensorKind,
    SensorModel, Spread, Task, Test, TrialRules,
};
use rustc_hash::FxHashMap;

/// A distance sensor that may be turned further than this many degrees is taken to measure anything.
const MOST_MISALIGNMENT: f64 = 30.0;

/// One robot in one layout.
pub struct Plant<'a> {
    pub robot: RobotModel,
    pub arena: ArenaModel<'a>,
    /// If trials may also start anywhere, they keep the body this far from walls and drops.
    pub clearance: Option<f64>,
    pub aim: Aim,
}

/// What the robot must do, besides not crashing.
pub enum Aim {
    Nothing,
    StayIn(Patch),
    /// Within this many steps.
    Reach(Patch, u32),
}

pub struct RobotModel {
    /// Of the body, or of the disc around it.
    pub radius: f64,
    pub is_round: bool,
    /// From the centre to each wheel.
    pub half_axle: f64,
    pub drive: Drive,
    pub tables: Vec<ResponseTable>,
    pub sensors: Vec<PlacedSensor>,
    pub inputs: Vec<SensorGroup>,
}

/// The wheels, and how commands move them.
pub struct Drive {
    pub axle: Interval,
    pub max_command: f64,
    pub twist_limits: Option<[f64; 2]>,
    pub travel_per_command: f64,
    pub longest_step: f64,
    pub motion: Motion,
    /// The most by which noise and slip change a wheel's speed, as a share of it.
    pub noise: f64,
    /// Then multiplies a wheel's speed.
    pub gain: Interval,
    pub dead_band: Interval,
    /// The share of full power that friction takes.
    pub friction: Interval,
    /// Commands may reach the wheels this many whole steps late.
    pub delay: usize,
    /// And then later by this many steps.
    pub latency: Interval,
    /// The slowest and the quickest motor, unless the motors are ideal.
    pub responses: Option<[Response; 2]>,
}

/// How a motor follows its command.
#[derive(Clone, Copy)]
pub struct Response {
    /// The time constant, in steps.
    pub lag: f64,
    /// The most by which its speed changes in a step.
    pub most_change: f64,
}

/// A sensor's response curve, from a measured value to a reading.
pub struct ResponseTable {
    pub rows: Vec<ResponseTableRow>,
    /// The reading past the last row.
    pub nothing: f64,
    /// A standard deviation that is the same for every reading.
    pub noise: f64,
    pub whole: bool,
    /// The least and greatest reading.
    pub limits: [f64; 2],
    /// Multiplies what is measured, before the table.
    pub stretch: Interval,
    /// After the noise, a reading is multiplied by `gain`, `offset` is added, and it may be off by the share `error`.
    pub gain: Interval,
    pub offset: Interval,
    pub error: f64,
    /// From this measured value on, the reading is exactly `nothing`.
    pub no_echo_from: Option<f64>,
    pub can_drop_out: bool,
}

#[derive(Clone, Copy)]
pub struct ResponseTableRow {
    pub measured: f64,
    pub reading: f64,
    pub relative_noise: f64,
}

pub struct PlacedSensor {
    /// An index into [`RobotModel::tables`].
    pub table: usize,
    pub measures: Measurand,
}

/// The quantity that a sensor measures.
pub enum Measurand {
    /// The distance to the nearest wall along these rays, which may be turned either way by this many radians.
    WallDistance(Vec<SensorRay>, f64),
    /// The distance to the nearest light in sight that is within this many degrees of the sensor's direction.
    LightDistance(SensorRay, f64),
    /// The shade of the floor under this point of the robot.
    Shade(Point),
    /// Any value from the first to the second, at any moment.
    Anything([f64; 2]),
}

/// One input of the controller.
pub struct SensorGroup {
    /// Indices into [`RobotModel::sensors`].
    pub sensors: Vec<usize>,
    pub combine: Combine,
    /// The sensors whose reading of no echo counts as far.
    pub no_echoes: FxHashMap<usize, NoEcho>,
}

pub struct ArenaModel<'a> {
    pub bounds: [f64; 4],
    pub solids: &'a Solids,
    pub no_start: Solids,
    pub listed_starts: ListedStarts,
    /// Each patch with its shade, the topmost first.
    pub paints: Vec<(Patch, f64)>,
    pub drops: Patch,
    /// The drops as random starts keep away from them. Here a line has square ends.
    pub drop_outlines: Solids,
    /// Unless some light differs from trial to trial.
    pub lights: Option<Vec<Point>>,
}

impl<'a> Plant<'a> {
    /// `layout` is one of the task's.
    pub fn new(task: &Task, layout: &'a Layout, property: &Property, errors: Errors) -> Self {
        // The layout stands for the arenas, and a score moves nothing.
        let Task { arenas: _, training_arenas: _, robot, trial, score: _, test } = task;
        let TrialRules {
            // Where training starts.
            starts: _,
            clearance: _,
            // A proof holds for ever, so also up to any moment at which a trial ends.
            stop: _,
            training_steps: _,
            // Read only by formulas.
            success: _,
            cell_size: _,
            // A sensor of a variable may read anything.
            variables: _,
            contact,
        } = trial;
        // None of these acts before the first contact.
        let (Contact::End | Contact::Block | Contact::Slide) = contact;
        // The proof covers the starts of either rule.
        let &Test { trials: _, starts: _, clearance } = test;
        let arena = ArenaModel::new(layout);
        let zone = |name: &str| Patch::new(layout.arena.zones.iter().filter(|zone| zone.name == Some(zone_name(name))));
        let aim = match property {
            Property::NoCrash => Aim::Nothing,
            Property::StayIn { zone: name } => Aim::StayIn(zone(name)),
            Property::Reach { zone: name, within } => Aim::Reach(zone(name), *within),
        };
        let clearance = property.starts_anywhere(&layout.arena).then_some(clearance);
        Self { robot: RobotModel::new(robot, &arena, errors), arena, clearance, aim }
    }

    /// Whether a search goes from the faults to the starts. Few starts are quicker to follow forward.
    pub fn is_searched_backward(&self) -> bool {
        self.clearance.is_some() && !matches!(self.aim, Aim::Reach(..))
    }
}

impl<'a> ArenaModel<'a> {
    fn new(layout: &'a Layout) -> Self {
        let Arena {
            bounds,
            drops,
            no_start,
            lights,
            // `ListedStarts` reads these.
            starts: _,
            jitter: _,
            heading_jitter: _,
            // `painted` reads these.
            patches: _,
            track: _,
            // The layout's solids are made of these.
            walls: _,
            layouts: _,
            // A proof has no step limit, and no sensor sees a zone.
            steps: _,
            zones: _,
        } = &layout.arena;
        let place = |light: &Light| light.at.filter(|_| light.is_fixed()).map(Point::from);
        Self {
            bounds: *bounds,
            solids: &layout.solids,
            no_start: Solids::new(*bounds, no_start),
            listed_starts: ListedStarts::of(layout),
            paints: layout.arena.painted().iter().rev().map(|shape| (Patch::new([shape]), shape.shade)).collect(),
            drops: Patch::new(drops),
            drop_outlines: Solids::new(*bounds, drops),
            lights: lights.iter().map(place).collect(),
        }
    }
}

/// The range of each imperfection.
struct Ranges {
    gain: Interval,
    offset: Interval,
    dropout: Interval,
    misalignment: Interval,
    reflectance: Interval,
    lag: Interval,
    acceleration: Interval,
    dead_band: Interval,
    friction: Interval,
    wheel_gain: Interval,
    slip: Interval,
    axle: Interval,
    latency: Interval,
}

impl Ranges {
    fn of(imperfections: &Imperfections) -> Self {
        // The last two are errors of odometry, and a goal sensor may measure anything.
        let [
            gain,
            offset,
            dropout,
            misalignment,
            reflectance,
            lag,
            acceleration,
            dead_band,
            friction,
            wheel_gain,
            slip,
            axle,
            latency,
            _,
            _,
        ] = Imperfection::ALL.map(|kind| imperfections.get(kind)).map(|range| [range.low, range.high]);
        Self {
            gain,
            offset,
            dropout,
            misalignment,
            reflectance,
            lag,
            acceleration,
            dead_band,
            friction,
            wheel_gain,
            slip,
            axle,
            latency,
        }
    }
}

impl RobotModel {
    fn new(robot: &Robot, arena: &ArenaModel, errors: Errors) -> Self {
        let &Robot {
            radius,
            // The disc of that radius holds it.
            ref body,
            axle,
            wheel_radius,
            command_unit,
            max_command,
            // `twist_limits` reads these.
            max_speed: _,
            max_turn: _,
            time_step,
            motion,
            wheel_noise,
            ref sensors,
            ref sensor_models,
            ref imperfections,
            spread: Spread { sensor_gain, wheel_mismatch, delay },
            // Taken apart below, with their defaults filled in.
            inputs: _,
            // The controller has its own commands and thresholds.
            speeds: _,
            levels: _,
        } = robot;
        let ranges = Ranges::of(imperfections);
        let response = |lag: f64, acceleration: f64| Response {
            lag: lag / time_step,
            most_change: acceleration * time_step / command_unit,
        };
        let has_motors = imperfections.has_any(&[
            Imperfection::DeadBand,
            Imperfection::Friction,
            Imperfection::Lag,
            Imperfection::Acceleration,
        ]);
        let drive = Drive {
            axle: ranges.axle.map(|factor| factor * axle),
            max_command,
            twist_limits: robot.twist_limits(),
            travel_per_command: command_unit * wheel_radius * time_step,
            longest_step: robot.longest_step(),
            motion,
            noise: (wheel_noise + ranges.slip[1]) * f64::from(BELL_LIMIT),
            gain: product(product(factor(wheel_mismatch), factor(errors.wheel)), ranges.wheel_gain),
            dead_band: ranges.dead_band,
            friction: ranges.friction,
            delay: delay as usize,
            latency: ranges.latency.map(|seconds| seconds / time_step),
            responses: has_motors.then(|| {
                [response(ranges.lag[1], ranges.acceleration[0]), response(ranges.lag[0], ranges.acceleration[1])]
            }),
        };
        let [least_turn, most_turn] = ranges.misalignment;
        let swing = (most_turn - least_turn) / 2.0;
        let place = |&Sensor { name: _, ref model, x, y, angle }: &Sensor| {
            let (table, _, model) = sensor_models.get_full(model).expect("the robot has been checked");
            let ray = |aside: f64| SensorRay { origin: Point::new(x, y), direction: direction(angle + aside) };
            let measures = match model.kind {
                // A sonar may hear any wall, or none.
                SensorKind::Distance if model.echo_angle.is_some() || swing > MOST_MISALIGNMENT => {
                    Measurand::Anything([0.0, f64::INFINITY])
                }
                SensorKind::Distance => {
                    let rays = model.ray_angles().into_iter().map(|aside| ray(aside + least_turn + swing));
                    Measurand::WallDistance(rays.collect(), swing.to_radians())
                }
                // Nothing presses a bumper before the first crash.
                SensorKind::Bumper => Measurand::Anything([0.0, 0.0]),
                SensorKind::Floor => Measurand::Shade(Point::new(x, y)),
                SensorKind::Light if arena.lights.is_some() => Measurand::LightDistance(ray(0.0), model.cone / 2.0),
                SensorKind::Light
                | SensorKind::GoalDistance
                | SensorKind::GoalBearing
                | SensorKind::Variable
                | SensorKind::Formula => Measurand::Anything([0.0, f64::INFINITY]),
            };
            PlacedSensor { table, measures }
        };
        let group = |input: &Input| {
            // `sensors_of` finds the sensors by their names, and `no_echo_in` reads `no_echo_is_far`.
            let &Input { name: _, sensors: _, combine, no_echo_is_far: _, levels: _ } = input;
            let sensors = robot.sensors_of(input);
            let no_echo = |&sensor: &usize| Some((sensor, robot.no_echo_in(input, sensor)?));
            SensorGroup { no_echoes: sensors.iter().filter_map(no_echo).collect(), sensors, combine }
        };
        let table = |model| ResponseTable::new(model, &ranges, sensor_gain, errors.sensor);
        Self {
            radius,
            is_round: body.is_empty(),
            half_axle: axle / 2.0,
            drive,
            tables: sensor_models.values().map(table).collect(),
            sensors: sensors.iter().map(place).collect(),
            inputs: robot.controller_inputs().iter().map(group).collect(),
        }
    }
}

impl ResponseTable {
    fn new(model: &SensorModel, ranges: &Ranges, gain_spread: f64, error: f64) -> Self {
        // The cone and the rays say what is measured, which is each placed sensor's part.
        let &SensorModel {
            ref response,
            nothing,
            noise_scale,
            noise,
            whole,
            kind,
            cone: _,
            rays: _,
            echo_angle: _,
            scans: _,
            variable: _,
            formula: _,
            meaning: _,
            unit: _,
        } = model;
        // A table of a signed quantity is moved to begin at 0. Such a sensor may measure anything, so it reads the same.
        let origin = response[0][0].min(0.0);
        let row = |row: &Vec<f64>| ResponseTableRow {
            measured: row[0] - origin,
            reading: row[1],
            relative_noise: row.get(2).map_or(0.0, |noise| noise * noise_scale),
        };
        let rows: Vec<ResponseTableRow> = response.iter().map(row).collect();
        let nothing = nothing.unwrap_or(rows[rows.len() - 1].reading);
        let is_infrared = kind.casts_rays() && model.reads_more_when_near();
        let [dullest, brightest] = if is_infrared { ranges.reflectance } else { [1.0; 2] };
        let (gain, offset) = if kind.is_analogue() { (ranges.gain, ranges.offset) } else { ([1.0; 2], [0.0; 2]) };
        let silent_rows = rows.iter().rev().take_while(|row| row.reading == nothing);
        let no_echo_from = model.no_echo().map(|_| silent_rows.last().map_or(model.range(), |row| row.measured));
        Self {
            rows,
            nothing,
            noise,
            whole,
            limits: model.limits(),
            stretch: [1.0 / brightest, 1.0 / dullest],
            gain: product(gain, factor(gain_spread)),
            offset,
            error,
            no_echo_from,
            can_drop_out: kind.can_drop_out() && ranges.dropout[1] > 0.0,
        }
    }
}
