//! What the words of rules refer to: one robot's inputs, wheels and units.

use super::measure::Measure;
use super::readings::Readings;
use super::tokens::{Parsed, Tokens};
use crate::Machine;
use crate::levels::{LevelledInput, position_of_name};
use crate::units::Units;
use glassbot_simulation::task::Robot;

/// Everything that is needed to turn words into integers.
#[derive(Clone)]
pub struct Vocabulary<'a> {
    pub inputs: Vec<InputWords>,
    /// Without a robot, rules can use only levels, raw readings, raw speeds and steps.
    pub robot: Option<&'a Robot>,
    /// The wheel command for a speed of 1.
    pub speed_unit: f32,
    /// Whether these are the rules of a controller file, where bare numbers are whole speeds and steps.
    pub is_stored: bool,
}

/// One input, as rules speak of it.
#[derive(Clone)]
pub struct InputWords {
    /// Its name and scale, and the levels that rules may name. It may have only one level.
    pub levelled: LevelledInput,
    /// Whether the machine keeps those levels even if no rule names one.
    pub is_declared: bool,
    pub measure: Measure,
    /// The least and greatest reading, if they are known.
    pub span: Option<[f64; 2]>,
}

impl InputWords {
    fn new(levelled: LevelledInput, is_declared: bool, robot: Option<&Robot>) -> Self {
        let mut words = Self { levelled, is_declared, measure: Measure::Number, span: None };
        words.calibrate(robot);
        words
    }

    /// Looks up its measure, for its present scale.
    pub fn calibrate(&mut self, robot: Option<&Robot>) {
        let Some(robot) = robot else { return };
        if let Some(input) = robot.controller_inputs().iter().find(|input| input.name == self.name()) {
            self.measure = Measure::of(robot, input, self.levelled.scale);
            self.span = Some(robot.span_of(input));
        }
    }

    pub fn name(&self) -> &str {
        &self.levelled.name
    }

    pub fn scale(&self) -> f64 {
        self.levelled.scale.into()
    }

    /// The levels that rules may name.
    pub fn level_names(&self) -> &[String] {
        if self.is_declared || !self.levelled.thresholds.is_empty() { &self.levelled.levels } else { &[] }
    }

    pub fn level_named(&self, name: &str) -> Option<u8> {
        position_of_name(self.level_names().iter(), name).map(|level| level as u8)
    }
}

/// The scaled readings from the start of one level to the end of another.
pub fn readings_of_levels(input: &LevelledInput, levels: [u8; 2]) -> Readings {
    let [from, until] = input.range_of_levels(levels);
    Readings::between(from, until)
}

impl<'a> Vocabulary<'a> {
    /// For a `.rules` file: the robot's inputs with its own levels.
    pub fn of_robot(robot: &'a Robot) -> Self {
        let inputs = robot.controller_inputs();
        let words = inputs.iter().map(|input| {
            let plain = LevelledInput::with_thresholds(&input.name, LevelledInput::scale_for(robot, input), Vec::new());
            let levelled = LevelledInput::of(robot, input).unwrap_or(plain);
            let measure = Measure::of(robot, input, levelled.scale);
            InputWords { levelled, is_declared: false, measure, span: Some(robot.span_of(input)) }
        });
        let speed_unit = Machine::speed_unit_for(robot.top_speed());
        Self { inputs: words.collect(), robot: Some(robot), speed_unit, is_stored: false }
    }

    /// For a controller file, which lists its inputs with their levels.
    pub fn of_machine(machine: &Machine, robot: Option<&'a Robot>) -> Self {
        let inputs = machine.inputs.iter().map(|input| InputWords::new(input.clone(), true, robot)).collect();
        Self { inputs, robot, speed_unit: machine.speed_unit, is_stored: true }
    }

    /// An input's position by its name, in any letter case.
    pub fn input_named(&self, name: &str) -> Option<usize> {
        let exact = self.inputs.iter().position(|input| input.name() == name);
        exact.or_else(|| position_of_name(self.inputs.iter().map(|input| &input.levelled.name), name))
    }

    /// The robot, for the words that have been read since the token at `start`.
    pub fn robot_for(&self, tokens: &Tokens, start: usize) -> Parsed<&'a Robot> {
        self.robot.ok_or_else(|| tokens.error_since(start, "only levels and raw numbers can be used here"))
    }

    /// Reads a unit of length, if one comes next, and gives its size.
    pub fn length_unit(&self, tokens: &mut Tokens) -> Parsed<Option<f64>> {
        let start = tokens.position;
        let Some(unit) = length_unit_named(tokens.peek(0)) else { return Ok(None) };
        tokens.advance();
        self.size_of(unit, tokens, start).map(Some)
    }

    /// Reads a unit of speed, if one comes next, and gives its size in lengths a step.
    pub fn speed_unit_of(&self, tokens: &mut Tokens) -> Parsed<Option<f64>> {
        let start = tokens.position;
        let (length, time, words) = match tokens.peek(0).split_once('/') {
            Some((length, time)) => (length, time, 1),
            None if tokens.is_any(1, &["per", "a", "/"]) => (tokens.peek(0), tokens.peek(2), 3),
            None => return Ok(None),
        };
        let (Some(length), Some(time)) = (length_unit_named(length), time_unit_named(time)) else { return Ok(None) };
        tokens.position += words;
        Ok(Some(self.size_of(length, tokens, start)? / self.steps_in(time, tokens, start)?))
    }

    /// Reads a time such as `1.5 s` or `12 steps`, as a number of steps. Any time above 0 is at least one step.
    pub fn steps(&self, tokens: &mut Tokens) -> Parsed<u32> {
        let start = tokens.position;
        let number = tokens.number("a time, such as `1.5 s`")?;
        tokens.refuse_decimal_comma()?;
        let steps = match time_unit_named(tokens.peek(0)) {
            Some(unit) => {
                tokens.advance();
                number * self.steps_in(unit, tokens, start)?
            }
            None if self.is_stored => number,
            None => return Err(tokens.expected("a unit of time: `s`, `ms` or `steps`")),
        };
        whole_steps(steps).ok_or_else(|| tokens.error_since(start, "a time must be from 0 to 65535 steps"))
    }

    fn size_of(&self, unit: LengthUnit, tokens: &Tokens, start: usize) -> Parsed<f64> {
        match (unit, Units::of(self.robot_for(tokens, start)?).are_real) {
            (LengthUnit::Metres(size), true) => Ok(size),
            (LengthUnit::Own, false) => Ok(1.0),
            (LengthUnit::Own, true) => Err(tokens.error_since(start, "this robot has real units: write `cm` or `m`")),
            (_, false) => Err(tokens.error_since(start, "this task has no real units: write `units`")),
        }
    }

    fn steps_in(&self, unit: TimeUnit, tokens: &Tokens, start: usize) -> Parsed<f64> {
        match unit {
            TimeUnit::Step => Ok(1.0),
            TimeUnit::Seconds(seconds) => Ok(seconds / self.robot_for(tokens, start)?.time_step),
        }
    }
}

/// The nearest number of steps that a timer can count. Any time above 0 is at least one step.
pub fn whole_steps(steps: f64) -> Option<u32> {
    let whole = if steps > 0.0 { steps.round().max(1.0) } else { steps };
    (0.0..=f64::from(u16::MAX)).contains(&whole).then_some(whole as u32)
}

#[derive(Clone, Copy)]
enum LengthUnit {
    Metres(f64),
    /// That of a task without real units.
    Own,
}

#[derive(Clone, Copy)]
enum TimeUnit {
    Seconds(f64),
    Step,
}

fn length_unit_named(name: &str) -> Option<LengthUnit> {
    let name = name.to_lowercase().replace("meter", "metre");
    Some(match name.as_str() {
        "mm" | "millimetre" | "millimetres" => LengthUnit::Metres(0.001),
        "cm" | "centimetre" | "centimetres" => LengthUnit::Metres(0.01),
        "m" | "metre" | "metres" => LengthUnit::Metres(1.0),
        "in" | "inch" | "inches" => LengthUnit::Metres(0.0254),
        "unit" | "units" => LengthUnit::Own,
        _ => return None,
    })
}

fn time_unit_named(name: &str) -> Option<TimeUnit> {
    Some(match name.to_lowercase().as_str() {
        "s" | "sec" | "secs" | "second" | "seconds" => TimeUnit::Seconds(1.0),
        "ms" | "millisecond" | "milliseconds" => TimeUnit::Seconds(0.001),
        "step" | "steps" => TimeUnit::Step,
        _ => return None,
    })
}
