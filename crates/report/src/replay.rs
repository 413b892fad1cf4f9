//! Recorded trials as JSON, and the script that draws and plays them, for reports and the studio.

use glassbot_analysis::survey::{Cause, Ending, RecordedTrial};
use glassbot_controllers::rules::Measure;
use glassbot_controllers::units::Units;
use glassbot_controllers::{Controller, LevelledInput};
use glassbot_simulation::TraceStep;
use glassbot_simulation::task::{Input, Robot, Sensor, SensorKind, SensorModel, within_twist_limits};
use indexmap::IndexSet;
use serde::Serialize;
use serde_json::value::RawValue;
use std::collections::HashMap;

/// A JavaScript module that draws a [`Recording`].
pub const SCRIPT: &str = include_str!("../templates/replay.js");
/// The colours and controls that go with it.
pub const THEME: &str = include_str!("../templates/theme.css");

/// What is needed to draw a robot.
#[derive(Serialize)]
pub struct RobotDrawing {
    radius: f64,
    axle: f64,
    /// Its corners, or none for a disc.
    body: Vec<[f64; 2]>,
    in_metres: bool,
    time_step: f64,
    sensors: Vec<SensorDrawing>,
}

#[derive(Serialize)]
struct SensorDrawing {
    x: f64,
    y: f64,
    angle: f64,
    kind: SensorKind,
    cone: f64,
    range: f64,
}

/// Trials of one robot and controller.
#[derive(Serialize)]
pub struct Recording {
    robot: RobotDrawing,
    /// The names of the controller's inputs.
    inputs: Vec<String>,
    /// Each thing that a gauge shows in some step: its words, and how much of its bar is filled, in percent.
    gauges: IndexSet<(String, i32)>,
    trials: Vec<Trial>,
}

#[derive(Serialize)]
struct Trial {
    /// Which of the page's arena pictures it runs in.
    stage: usize,
    lights: Vec<[f32; 2]>,
    first_step: u32,
    /// Each is `[pose, commands, inputs, gauges, sensed, rule, state]`. The last two gauges are the wheels'.
    steps: Vec<Box<RawValue>>,
    /// The pose after the last step, unless the replay stops before that.
    end: Option<[f64; 3]>,
    ending: String,
    /// If so, `ending` leads up to the last step's rule.
    has_crashed: bool,
    /// The point of the wall that it touched.
    contact: Option<[f64; 2]>,
}

/// Makes a [`Recording`], a trial at a time.
pub(crate) struct Recorder<'a> {
    robot: &'a Robot,
    inputs: Vec<Input>,
    /// For each input, its levels if they have names.
    named_levels: Vec<Option<&'a LevelledInput>>,
    /// The gauge for an input's number and the bits of a reading, since putting one in words is slow.
    known_gauges: HashMap<(usize, u32), usize>,
    pub recording: Recording,
}

impl RobotDrawing {
    /// Of this robot.
    pub fn of(robot: &Robot) -> Self {
        let sensor = |sensor @ &Sensor { x, y, angle, .. }: &Sensor| {
            let model = robot.model_of(sensor);
            SensorDrawing { x, y, angle, kind: model.kind, cone: model.cone, range: model.range() }
        };
        Self {
            radius: robot.radius,
            axle: robot.axle,
            body: robot.body.clone(),
            in_metres: Units::of(robot).are_real,
            time_step: robot.time_step,
            sensors: robot.sensors.iter().map(sensor).collect(),
        }
    }
}

impl Recording {
    /// One trial, with all its recorded steps.
    pub fn of_trial(robot: &Robot, controller: &Controller, trial: &RecordedTrial) -> Self {
        let fired = trial.trace.steps.iter().map(|step| step.state_and_rule.map_or(0, |(_, rule)| rule as usize));
        let mut recorder = Recorder::new(robot, controller);
        recorder.add(trial, 0, fired, usize::MAX);
        recorder.recording
    }
}

impl<'a> Recorder<'a> {
    pub fn new(robot: &'a Robot, controller: &'a Controller) -> Self {
        let inputs = robot.controller_inputs();
        let names = inputs.iter().map(|input| input.name.clone()).collect();
        let recording =
            Recording { robot: RobotDrawing::of(robot), inputs: names, gauges: IndexSet::new(), trials: Vec::new() };
        Self { robot, inputs, named_levels: named_levels(controller), known_gauges: HashMap::new(), recording }
    }

    /// Adds a trial, with the rule that `fired` in each step. If its steps need more than `bytes`, it is cut short.
    pub fn add(&mut self, recorded: &RecordedTrial, stage: usize, fired: impl Iterator<Item = usize>, bytes: usize) {
        let steps = recorded.trace.steps.iter().zip(fired);
        let mut steps: Vec<_> = steps.map(|(step, rule)| self.step_json(step, rule)).collect();
        let has_crashed = recorded.ending == Ending::Crashed;
        let longest = steps.iter().map(|step| step.get().len() + 1).max().unwrap_or(1);
        let excess = steps.len().saturating_sub((bytes / longest).max(1));
        let mut first_step = recorded.first_step;
        let mut end = recorded.last_pose();
        if has_crashed {
            steps.drain(..excess);
            first_step += excess as u32;
        } else if excess > 0 {
            steps.truncate(steps.len() - excess);
            end = None;
        }
        let contact = recorded.contact.map(|contact| contact.point);
        let crash = match (contact, recorded.cause) {
            (Some(_), _) => "touched a wall",
            (None, Some(Cause::Fell)) => "fallen",
            (None, _) => "crashed",
        };
        let ending = match (recorded.ending, self.robot.spread.delay) {
            _ if end.is_none() => "The trial goes on, but the replay stops here.".into(),
            (Ending::Succeeded, _) => "The trial has succeeded.".into(),
            (Ending::Failed, _) => {
                let why = recorded.cause.map(|cause| format!(": the robot {}", cause.words()));
                format!("The trial has ended without success{}.", why.unwrap_or_default())
            }
            (Ending::Crashed, 0) => format!("The robot has {crash}. What drove it there:"),
            (Ending::Crashed, delay) => {
                format!("The robot has {crash}. Its commands arrive up to {delay} steps late, and the last came from:")
            }
        };
        let lights = recorded.trace.lights.clone();
        self.recording.trials.push(Trial { stage, lights, first_step, steps, end, ending, has_crashed, contact });
    }

    fn step_json(&mut self, step: &TraceStep, rule: usize) -> Box<RawValue> {
        let robot = self.robot;
        let list = |values: Vec<String>| values.join(",");
        let short = |values: &[f32]| list(values.iter().map(|&value| crate::plot::number(value.into())).collect());
        let mut gauges: Vec<usize> =
            step.inputs.iter().enumerate().map(|(at, &value)| self.input_gauge(at, value)).collect();
        let commands = step.commands.map(|command| f64::from(command).clamp(-robot.max_command, robot.max_command));
        gauges.extend(within_twist_limits(commands, robot.twist_limits()).map(|command| self.wheel_gauge(command)));
        let sense = |(sensor, &reading)| sensed(robot, robot.model_of(sensor), reading).to_string();
        // Positions are rounded to about a hundredth of the robot's radius.
        let [x, y, heading] = step.pose;
        let decimals = (2.0 - libm::log10(robot.radius)).ceil().max(0.0) as usize;
        let text = format!(
            "[[{x:.decimals$},{y:.decimals$},{heading:.0}],[{}],[{}],[{}],[{}],{rule},{}]",
            short(&step.commands),
            short(&step.inputs),
            list(gauges.iter().map(usize::to_string).collect()),
            list(robot.sensors.iter().zip(&step.readings).map(sense).collect()),
            step.state_and_rule.map_or(0, |(state, _)| state),
        );
        // Only a net whose sums overflow gives a command that JSON cannot hold.
        RawValue::from_string(text.replace("NaN", "0").replace("inf", "1e39")).expect("it is a list of numbers")
    }

    /// A distance fills its bar the more, the nearer it is.
    fn input_gauge(&mut self, number: usize, reading: f32) -> usize {
        let key = (number, reading.to_bits());
        if let Some(&known) = self.known_gauges.get(&key) {
            return known;
        }
        let (robot, input) = (self.robot, &self.inputs[number]);
        let mut words = Measure::in_words(robot, input, reading);
        if let Some(levelled) = self.named_levels.get(number).copied().flatten() {
            words += &format!(" {}", levelled.levels[usize::from(levelled.level_of(reading))]);
        }
        let share = match Measure::of(robot, input, 1.0) {
            Measure::Distance(scale) => match sensed(robot, &scale.model, reading) {
                ..0 => 0.0,
                thousandths => 1.0 - f64::from(thousandths) / 1000.0,
            },
            _ => {
                let [low, high] = robot.span_of(input);
                (f64::from(reading) - low) / (high - low)
            }
        };
        let gauge = self.gauge(words, share.clamp(0.0, 1.0));
        *self.known_gauges.entry(key).or_insert(gauge)
    }

    fn wheel_gauge(&mut self, command: f64) -> usize {
        let (unit, size) = Units::of(self.robot).speed_unit();
        let tenths = (10.0 * command * self.robot.travel_per_command() / size).round();
        self.gauge(format!("{} {unit}", crate::plot::number(tenths / 10.0)), command / self.robot.max_command)
    }

    fn gauge(&mut self, words: String, share: f64) -> usize {
        self.recording.gauges.insert_full((words, (100.0 * share).round() as i32)).0
    }
}

/// What a reading says was measured, in thousandths of the sensor's range, or -1 for nothing. An angle has its sign.
fn sensed(robot: &Robot, model: &SensorModel, reading: f32) -> i32 {
    let [low, high] = model.span();
    let reading = f64::from(reading).clamp(low, high);
    // Noise, gain and offset spread the reading of open space over a band. No echo is exact.
    let [least, most] = robot.reading_band(model, model.response.len());
    let is_in_band = model.no_echo().is_none() && (least..=most).contains(&reading);
    let is_nothing =
        model.kind.measures_distance() && (is_in_band || reading as f32 == model.reading_of_nothing() as f32);
    let measured = model.measured_for(reading).filter(|_| !is_nothing);
    measured.map_or(-1, |measured| (1000.0 * measured / model.range()).round() as i32)
}

/// Levels that only number a machine's thresholds say nothing to a reader.
fn named_levels(controller: &Controller) -> Vec<Option<&LevelledInput>> {
    controller.levelled_inputs().into_iter().map(|input| input.filter(|input| input.has_chosen_names())).collect()
}
