//! A differential-drive robot with a round or convex body, with sensors that are grouped into a controller's inputs.

use super::{Expression, NoEcho, Sensor, SensorKind, SensorModel, is_default};
use super::{Imperfection, Imperfections, Interval};
use crate::geometry::{Point, direction};
use crate::lanes::noise::BELL_LIMIT;
use crate::validation::{
    LARGEST, ValidationError, at_most, check_name, each, finite, positive, require, unknown, within,
};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;

/// The name of each level, and the reading at which it begins, lowest first.
pub type Levels = IndexMap<String, f64>;

/// A differential-drive robot. Lengths are in one unit, which is metres for real robots.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Robot {
    /// The radius of the body, or of a disc around it, about the middle of the axle.
    pub radius: f64,
    /// The corners of a convex body, in the robot's frame. With none, the body is the disc.
    #[serde(default, skip_serializing_if = "is_default")]
    pub body: Vec<[f64; 2]>,
    /// The distance between the wheels.
    pub axle: f64,
    /// The radius of each wheel.
    pub wheel_radius: f64,
    /// Radians a second that a wheel turns for a command of 1.
    pub command_unit: f64,
    /// Commands are clamped to this, in either direction.
    pub max_command: f64,
    /// The commands that trainers choose from. With none, any command will do.
    #[serde(default, skip_serializing_if = "is_default")]
    pub speeds: Vec<f64>,
    /// The most that it goes forward or back in a second, whatever its wheels could do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_speed: Option<f64>,
    /// The most degrees that it turns in a second. It limits turning and leaves the speed alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_turn: Option<f64>,
    /// Seconds a step.
    pub time_step: f64,
    /// How a step's motion is integrated.
    #[serde(default)]
    pub motion: Motion,
    /// The standard deviation of each wheel's speed in each step, as a share of that speed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub wheel_noise: f64,
    /// Its sensors, in the order of their readings.
    pub sensors: Vec<Sensor>,
    /// With none, each sensor is an input.
    #[serde(default, skip_serializing_if = "is_default")]
    pub inputs: Vec<Input>,
    /// For inputs that have none of their own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub levels: Levels,
    /// How it varies from trial to trial.
    #[serde(default, skip_serializing_if = "is_default")]
    pub spread: Spread,
    /// How its parts depart from the figures above.
    #[serde(default)]
    pub imperfections: Imperfections,
    /// The models that its sensors name.
    pub sensor_models: IndexMap<String, SensorModel>,
}

/// How wheel speeds are integrated over one step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Motion {
    /// The robot turns by the whole angle, then moves straight (semi-implicit Euler).
    #[default]
    TurnThenMove,
    /// The step ends where the exact arc does. Contact is tested along the arc's chord.
    Arc,
}

/// One value that a controller sees, made from one or more sensors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Input {
    /// Its name in rules and formulas.
    pub name: String,
    /// The names of its sensors.
    pub sensors: Vec<String>,
    /// How their readings become one value.
    #[serde(default, skip_serializing_if = "is_default")]
    pub combine: Combine,
    /// A sonar's reading for no echo counts as the far end of its range. With several sensors it always does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub no_echo_is_far: bool,
    /// Its own levels, in place of the robot's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub levels: Levels,
}

/// How an input combines its sensors' readings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Combine {
    /// The greatest.
    #[default]
    Max,
    /// The least.
    Min,
    /// The arithmetic mean.
    Mean,
}

/// Domain randomisation: how much one robot differs from the next. Each trial draws its robot uniformly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Spread {
    /// Each sensor's readings are multiplied by up to 1 +- this.
    pub sensor_gain: f64,
    /// Each wheel's speed is multiplied by up to 1 +- this.
    pub wheel_mismatch: f64,
    /// Commands reach the wheels up to this many steps late.
    pub delay: u32,
}

/// Wheel commands whose mean and half difference are within [`Robot::twist_limits`].
pub fn within_twist_limits([left, right]: [f64; 2], limits: Option<[f64; 2]>) -> [f64; 2] {
    let Some([speed, turn]) = limits else { return [left, right] };
    let (mean, half_difference) =
        (((left + right) / 2.0).clamp(-speed, speed), ((right - left) / 2.0).clamp(-turn, turn));
    [mean - half_difference, mean + half_difference]
}

impl Robot {
    /// The most sensors, and the most inputs.
    pub const MAX_SENSORS: usize = 256;

    /// The model of one of its sensors. Panics if the robot lacks it, which [`Self::check`] refuses.
    pub fn model_of(&self, sensor: &Sensor) -> &SensorModel {
        &self.sensor_models[&sensor.model]
    }

    /// The sensors whose readings a real robot supplies. Those that formulas compute from them come after.
    pub fn measured_sensors(&self) -> &[Sensor] {
        let is_measured = |sensor: &&Sensor| self.model_of(sensor).kind != SensorKind::Formula;
        &self.sensors[..self.sensors.iter().take_while(is_measured).count()]
    }

    /// What the sensor at this place computes from those before it, if it is a formula. Its reading is that value,
    /// clamped to its model's span, and then rounded down if the model is `whole`.
    pub fn formula_of(&self, sensor: usize) -> Option<Expression> {
        self.parse_formula(sensor).map(|formula| formula.expect("the robot has been checked"))
    }

    fn parse_formula(&self, sensor: usize) -> Option<Result<Expression, String>> {
        let text = self.model_of(&self.sensors[sensor]).formula.as_ref()?;
        let so_far: Vec<&str> = self.sensors[..=sensor].iter().map(|sensor| sensor.name.as_str()).collect();
        Some(Expression::parse(text, &so_far))
    }

    /// Whether any of its sensors is of this kind.
    pub fn has_sensor(&self, kind: SensorKind) -> bool {
        self.sensors.iter().any(|sensor| self.model_of(sensor).kind == kind)
    }

    /// Whether it senses a goal, and so has odometry.
    pub fn senses_goal(&self) -> bool {
        self.has_sensor(SensorKind::GoalBearing) || self.has_sensor(SensorKind::GoalDistance)
    }

    /// What a controller sees, with the defaults filled in.
    pub fn controller_inputs(&self) -> Vec<Input> {
        let alone = |sensor: &Sensor| Input {
            name: sensor.name.clone(),
            sensors: vec![sensor.name.clone()],
            combine: Combine::Max,
            no_echo_is_far: false,
            levels: Levels::new(),
        };
        let mut inputs =
            if self.inputs.is_empty() { self.sensors.iter().map(alone).collect() } else { self.inputs.clone() };
        for input in inputs.iter_mut().filter(|input| input.levels.is_empty()) {
            input.levels = self.levels.clone();
        }
        inputs
    }

    /// The positions in `sensors` of an input's sensors.
    pub fn sensors_of(&self, input: &Input) -> Vec<usize> {
        let position = |name: &String| self.sensors.iter().position(|sensor| &sensor.name == name);
        input.sensors.iter().filter_map(position).collect()
    }

    /// Set if an input counts this sensor's reading for no echo as far, before it combines its sensors.
    pub fn no_echo_in(&self, input: &Input, sensor: usize) -> Option<NoEcho> {
        let is_resolved = input.no_echo_is_far || input.sensors.len() > 1;
        self.model_of(&self.sensors[sensor]).no_echo().filter(|_| is_resolved)
    }

    /// What an input takes from its first sensor when nothing is in range.
    pub fn value_of_nothing(&self, input: &Input) -> f64 {
        let sensor = self.sensors_of(input)[0];
        let nothing = self.model_of(&self.sensors[sensor]).reading_of_nothing();
        self.no_echo_in(input, sensor).map_or(nothing, |no_echo| no_echo.far)
    }

    /// The least and greatest value of an input, without noise.
    pub fn span_of(&self, input: &Input) -> [f64; 2] {
        let spans = self.sensors_of(input).into_iter().map(|index| self.model_of(&self.sensors[index]).span());
        spans.fold([LARGEST, -LARGEST], |all, span| [all[0].min(span[0]), all[1].max(span[1])])
    }

    /// What an input can take from a sensor without noise. No wall comes nearer than the body's edge.
    fn possible_readings(&self, input: &Input, index: usize) -> [f64; 2] {
        let sensor = &self.sensors[index];
        let model = self.model_of(sensor);
        if !model.kind.casts_rays() {
            return model.span();
        }
        let place = Point::new(sensor.x, sensor.y);
        let to_edge = |angle: f64| self.distance_to_edge(place, direction(sensor.angle + angle));
        let nearest = model.ray_angles().into_iter().map(to_edge).fold(model.range(), f64::min);
        let further = model.response.iter().filter(|row| row[0] > nearest).map(|row| row[1]);
        let no_echo = self.no_echo_in(input, index);
        further
            .chain([model.reading_at(nearest), model.reading_of_nothing()])
            .map(|reading| no_echo.map_or(reading, |no_echo| no_echo.resolve(reading)))
            .fold([LARGEST, -LARGEST], |[low, high], value| [low.min(value), high.max(value)])
    }

    /// Each input's name with a level of it that can never occur, unless by noise.
    pub fn impossible_levels(&self) -> Vec<(String, String)> {
        let mut impossible = Vec::new();
        for input in self.controller_inputs() {
            let spans: Vec<[f64; 2]> =
                self.sensors_of(&input).iter().map(|&index| self.possible_readings(&input, index)).collect();
            for (index, (level, &from)) in input.levels.iter().enumerate() {
                let until = input.levels.get_index(index + 1).map_or(f64::INFINITY, |(_, &next)| next);
                if !spans.iter().any(|&[low, high]| low < until && (index == 0 || from <= high)) {
                    impossible.push((input.name.clone(), level.clone()));
                }
            }
        }
        impossible
    }

    /// The fastest command that a trainer gives: the top of its `speeds`, or else its limit.
    pub fn top_speed(&self) -> f64 {
        self.speeds.iter().map(|speed| speed.abs()).reduce(f64::max).unwrap_or(self.max_command)
    }

    /// The least and greatest that a sensor can read at one row of its table, or where `row` is past the last, with
    /// nothing in range. It allows for all noise, gain and offset.
    pub fn reading_band(&self, model: &SensorModel, row: usize) -> [f64; 2] {
        let last = model.response.len() - 1;
        let reading = if row > last { model.reading_of_nothing() } else { model.response[row][1] };
        let noise = f64::from(BELL_LIMIT) * (model.relative_noise(row.min(last)) * reading.abs() + model.noise);
        let ideal = Imperfections::default();
        let imperfections = if model.kind.is_analogue() { &self.imperfections } else { &ideal };
        let gain = imperfections.get(Imperfection::Gain);
        let gains = [gain.low * (1.0 - self.spread.sensor_gain), gain.high * (1.0 + self.spread.sensor_gain)];
        let extremes = gains.map(|gain| [(reading - noise) * gain, (reading + noise) * gain]);
        let offset = imperfections.get(Imperfection::Offset);
        let low = extremes.as_flattened().iter().copied().fold(f64::INFINITY, f64::min) + offset.low;
        let high = extremes.as_flattened().iter().copied().fold(f64::NEG_INFINITY, f64::max) + offset.high;
        let [least, greatest] = model.limits();
        [low.clamp(least, greatest), high.clamp(least, greatest)]
    }

    /// What a robot gets if its file states no imperfections: about half of what an e-puck has.
    pub fn modest_imperfections(&self) -> Imperfections {
        let spans = self.sensor_models.values().filter(|model| model.kind.is_analogue()).map(SensorModel::span);
        // Two digits of half a percent of the smallest full scale.
        let full_scale = spans.map(|[low, high]| high - low).reduce(f64::min).unwrap_or(0.0);
        let offset: f64 = format!("{:.1e}", 0.005 * full_scale).parse().unwrap_or(0.0);
        let ranges = [
            (Imperfection::Gain, 0.9, 1.1),
            (Imperfection::Offset, -offset, offset),
            (Imperfection::Misalignment, -2.0, 2.0),
            (Imperfection::Reflectance, 0.8, 1.0),
            (Imperfection::Lag, 0.0, 0.05),
            (Imperfection::WheelGain, 0.98, 1.02),
            (Imperfection::Slip, 0.02, 0.02),
            (Imperfection::Axle, 0.98, 1.02),
            (Imperfection::Latency, 0.0, self.time_step.min(0.03)),
        ];
        // Half a degree for each ten radii that it travels, to two digits.
        let drift: f64 = format!("{:.1e}", 0.05 / self.radius).parse().unwrap_or(0.0);
        let odometry = [(Imperfection::Drift, -drift, drift), (Imperfection::Odometer, 0.99, 1.01)];
        let ranges = ranges.into_iter().chain(odometry.into_iter().filter(|_| self.senses_goal()));
        Imperfections(ranges.map(|(kind, low, high)| (kind, Interval { low, high })).collect())
    }

    /// Adds an input for each sensor that is read only as one of a group, so that a controller can look at it alone.
    pub fn offer_single_sensors(&mut self) {
        for input in self.inputs.clone().into_iter().filter(|input| input.sensors.len() > 1) {
            for sensor in &input.sensors {
                if self
                    .inputs
                    .iter()
                    .all(|other| other.sensors != std::slice::from_ref(sensor) && other.name != *sensor)
                {
                    self.add_input_for(sensor);
                }
            }
        }
    }

    /// Adds an input that is one sensor by itself, with the levels of the first input that reads it.
    pub fn add_input_for(&mut self, sensor: &str) {
        let has_no_echo = |own: &Sensor| own.name == sensor && self.model_of(own).no_echo().is_some();
        let group = self.inputs.iter().find(|group| group.sensors.iter().any(|name| name == sensor));
        self.inputs.push(Input {
            name: sensor.into(),
            sensors: vec![sensor.into()],
            combine: Combine::Max,
            no_echo_is_far: self.sensors.iter().any(has_no_echo),
            levels: group.map(|group| group.levels.clone()).unwrap_or_default(),
        });
    }

    /// How far a wheel rolls in one step for a command of 1.
    pub fn travel_per_command(&self) -> f64 {
        self.command_unit * self.wheel_radius * self.time_step
    }

    /// What `max_speed` and `max_turn` allow for the mean of the two commands, and for half their difference.
    pub fn twist_limits(&self) -> Option<[f64; 2]> {
        let at_the_wheels = [self.max_speed, self.max_turn.map(|turn| turn.to_radians() * self.axle / 2.0)];
        let to_command = |speed: f64| speed / (self.command_unit * self.wheel_radius);
        (at_the_wheels != [None; 2]).then(|| at_the_wheels.map(|speed| speed.map_or(self.max_command, to_command)))
    }

    /// The furthest that a wheel, and so the robot, can go in one step.
    pub fn longest_step(&self) -> f64 {
        self.max_command
            * self.travel_per_command()
            * (1.0 + self.spread.wheel_mismatch)
            * self.imperfections.get(Imperfection::WheelGain).high
    }

    /// Whether two trials from one start can differ.
    pub fn is_random(&self) -> bool {
        self.wheel_noise > 0.0
            || self.imperfections.are_random()
            || self.spread != Spread::default()
            || self.sensors.iter().any(|sensor| self.model_of(sensor).is_noisy())
    }

    /// Checks each value, and that every name refers to something.
    pub fn check(&self) -> Result<(), ValidationError> {
        positive("radius", self.radius)?;
        self.check_body()?;
        positive("axle", self.axle)?;
        positive("wheel_radius", self.wheel_radius)?;
        positive("command_unit", self.command_unit)?;
        positive("max_command", self.max_command)?;
        positive("max_speed", self.max_speed.unwrap_or(1.0))?;
        positive("max_turn", self.max_turn.unwrap_or(1.0))?;
        positive("time_step", self.time_step)?;
        within("wheel_noise", self.wheel_noise, 0.0..=1.0)?;
        within("spread.sensor_gain", self.spread.sensor_gain, 0.0..=0.9)?;
        within("spread.wheel_mismatch", self.spread.wheel_mismatch, 0.0..=0.9)?;
        within("spread.delay", self.spread.delay, 0..=16)?;
        self.imperfections.check(self.time_step).map_err(|fault| fault.under("imperfections"))?;
        let message = "at top speed one step would be over 1000 times the robot's radius or axle";
        require(self.longest_step() <= 1000.0 * self.radius.min(self.axle), "time_step", message)?;
        at_most("speeds", self.speeds.len(), 64)?;
        each("speeds", &self.speeds, |&speed| within("", speed, -self.max_command..=self.max_command))?;
        require(self.speeds.is_sorted_by(|a, b| a < b), "speeds", "must rise from each to the next")?;
        self.check_sensors()?;
        self.check_inputs()
    }

    fn check_sensors(&self) -> Result<(), ValidationError> {
        for (name, model) in &self.sensor_models {
            model.check().map_err(|fault| fault.under(name).under("sensor_models"))?;
        }
        require(!self.sensors.is_empty(), "sensors", "a robot needs a sensor")?;
        at_most("sensors", self.sensors.len(), Self::MAX_SENSORS)?;
        let mut names = HashSet::new();
        each("sensors", &self.sensors, |sensor| {
            check_name("name", &sensor.name)?;
            require(names.insert(sensor.name.clone()), "name", "another sensor has this name")?;
            finite("", &[sensor.x, sensor.y, sensor.angle])?;
            let Some(model) = self.sensor_models.get(&sensor.model) else {
                return Err(ValidationError::new(
                    "model",
                    unknown("sensor model", &sensor.model, self.sensor_models.keys()),
                ));
            };
            let message = if self.body.is_empty() {
                "the sensor lies outside the robot's radius, where it could look through a wall"
            } else {
                "the sensor lies outside the robot's body, where it could look through a wall"
            };
            require(model.kind.may_overhang() || self.holds(Point::new(sensor.x, sensor.y)), "x", message)?;
            let first = self.sensors.iter().find(|other| other.model == sensor.model).unwrap_or(sensor);
            let message = "the sectors of a lidar have one position; give a second lidar a model of its own";
            require(!model.scans || [first.x, first.y] == [sensor.x, sensor.y], "x", message)
        })?;
        for index in self.measured_sensors().len()..self.sensors.len() {
            let misplaced =
                || ValidationError::new(format_args!("sensors.{index}"), "formulas come after all other sensors");
            let key = format!("sensor_models.{}.formula", self.sensors[index].model);
            self.parse_formula(index).ok_or_else(misplaced)?.map_err(|message| ValidationError::new(key, message))?;
        }
        Ok(())
    }

    fn check_inputs(&self) -> Result<(), ValidationError> {
        check_levels(&self.levels)?;
        at_most("inputs", self.inputs.len(), Self::MAX_SENSORS)?;
        let sensor_names = || self.sensors.iter().map(|sensor| &sensor.name);
        let mut names = HashSet::new();
        each("inputs", &self.inputs, |input| {
            check_name("name", &input.name)?;
            require(names.insert(input.name.clone()), "name", "another input has this name")?;
            let hides_sensor = sensor_names().any(|name| *name == input.name) && input.sensors != [input.name.clone()];
            require(!hides_sensor, "name", "a sensor has this name")?;
            require(!input.sensors.is_empty(), "sensors", "an input needs a sensor")?;
            at_most("sensors", input.sensors.len(), Self::MAX_SENSORS)?;
            if let Some(missing) = input.sensors.iter().find(|name| !sensor_names().any(|known| known == *name)) {
                return Err(ValidationError::new("sensors", unknown("sensor", missing, sensor_names())));
            }
            check_levels(&input.levels)
        })
    }
}

fn check_levels(levels: &Levels) -> Result<(), ValidationError> {
    at_most("levels", levels.len(), 256)?;
    for (name, &from) in levels {
        check_name("levels", name)?;
        finite("levels", &[from])?;
    }
    require(levels.values().is_sorted_by(|a, b| a < b), "levels", "each level must begin above the one before it")
}
