//! How a reading becomes a 16-bit number, and that number a named level.

use glassbot_simulation::lanes::*;
use glassbot_simulation::task::{Input, Robot};
use glassbot_simulation::validation::{ValidationError, at_most, check_name, each, require, within};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LevelledInput {
    pub name: String,
    /// A reading is multiplied by this, in single precision, and rounded down.
    pub scale: f32,
    /// Lowest first.
    pub levels: Vec<String>,
    /// Where each level but the first begins, after scaling.
    pub thresholds: Vec<i16>,
}

impl LevelledInput {
    pub const MAX_LEVELS: usize = 256;

    /// The scale for one of a robot's inputs: 1 for whole readings, else the finest power of ten that fits.
    pub fn scale_for(robot: &Robot, input: &Input) -> f32 {
        let [low, high] = robot.span_of(input);
        let is_whole = robot.sensors_of(input).iter().all(|&sensor| robot.model_of(&robot.sensors[sensor]).whole);
        let mut scale = if is_whole { 1.0 } else { 1e9 };
        while low.abs().max(high.abs()) * scale > f64::from(i16::MAX) {
            scale /= 10.0;
        }
        scale as f32
    }

    /// The robot's inputs, with the robot's own levels.
    pub fn all_of(robot: &Robot) -> Result<Vec<Self>, ValidationError> {
        let convert = |input: &Input| {
            require(
                input.levels.len() > 1,
                "robot.levels",
                format_args!("this controller reads levels, and the robot names none for `{}`", input.name),
            )?;
            let scale = Self::scale_for(robot, input);
            // The margin keeps 0.07 * 10000 from rounding up to 701.
            let thresholds =
                input.levels.values().skip(1).map(|from| (from * f64::from(scale) - 1e-3).ceil() as i16).collect();
            let converted =
                Self { name: input.name.clone(), scale, levels: input.levels.keys().cloned().collect(), thresholds };
            converted.check().map_err(|fault| fault.under("robot")).map(|()| converted)
        };
        robot.controller_inputs().iter().map(convert).collect()
    }

    /// An input whose levels have plain names, such as LOW, MID and HIGH.
    pub fn with_thresholds(name: &str, scale: f32, thresholds: Vec<i16>) -> Self {
        let levels = match thresholds.len() {
            0 => vec!["ANY".into()],
            1 => vec!["LOW".into(), "HIGH".into()],
            2 => vec!["LOW".into(), "MID".into(), "HIGH".into()],
            3 => ["LOWEST", "LOW", "HIGH", "HIGHEST"].map(String::from).into(),
            4 => ["LOWEST", "LOW", "MID", "HIGH", "HIGHEST"].map(String::from).into(),
            count => (0..=count).map(|level| format!("L{level}")).collect(),
        };
        Self { name: name.into(), scale, levels, thresholds }
    }

    pub fn top_level(&self) -> u8 {
        self.thresholds.len() as u8
    }

    pub fn level_of(&self, reading: f32) -> u8 {
        self.thresholds.partition_point(|&threshold| reading * self.scale >= f32::from(threshold)) as u8
    }

    /// The reading at which a level above the first begins.
    pub fn begins_at(&self, level: u8) -> f64 {
        f64::from(self.thresholds[usize::from(level) - 1]) / f64::from(self.scale)
    }

    /// A reading that is safely inside a level.
    pub fn reading_in(&self, level: u8) -> f32 {
        let scaled = match level.checked_sub(1) {
            Some(below) => f32::from(self.thresholds[usize::from(below)]) + 0.5,
            None => self.thresholds.first().map_or(0.0, |&first| f32::from(first) - 0.5),
        };
        scaled / self.scale
    }

    /// A level by its name, in any letter case.
    pub fn level_named(&self, name: &str) -> Option<u8> {
        position_of_name(self.levels.iter(), name).map(|level| level as u8)
    }

    pub(crate) fn check(&self) -> Result<(), ValidationError> {
        check_name("name", &self.name)?;
        within("scale", self.scale, 1e-9..=1e9)?;
        at_most("levels", self.levels.len(), Self::MAX_LEVELS)?;
        require(
            self.levels.len() == self.thresholds.len() + 1,
            "levels",
            "needs at least one level, and a threshold for each but the first",
        )?;
        check_names("levels", self.levels.iter())?;
        let rises = self.thresholds.first() != Some(&i16::MIN) && self.thresholds.is_sorted_by(|a, b| a < b);
        require(rises, "levels", "each level must begin above the one before it, in 16-bit steps of 1 / scale")
    }
}

/// An input's levels, in the form that is fastest on lanes.
pub struct LaneLevels {
    scale: f32,
    thresholds: Vec<f32>,
    pub count: f32,
}

impl LaneLevels {
    pub fn new(input: &LevelledInput) -> Self {
        let thresholds = input.thresholds.iter().map(|&threshold| f32::from(threshold)).collect();
        Self { scale: input.scale, thresholds, count: input.levels.len() as f32 }
    }

    #[inline(always)]
    pub fn of<S: Simd>(&self, readings: Real<S>) -> Real<S> {
        let (scaled, mut level) = (readings * self.scale, readings.constant(0.0));
        for &threshold in &self.thresholds {
            level = scaled.simd_ge(threshold).select(level + 1.0, level);
        }
        level
    }
}

pub fn check_inputs(inputs: &[LevelledInput]) -> Result<(), ValidationError> {
    require(!inputs.is_empty(), "inputs", "a controller needs an input")?;
    at_most("inputs", inputs.len(), Robot::MAX_SENSORS)?;
    each("inputs", inputs, LevelledInput::check)?;
    check_names("inputs", inputs.iter().map(|input| &input.name))
}

/// Rules may write a name in any letter case, so no two may differ by case alone.
pub fn check_names<'a>(key: &str, mut names: impl Iterator<Item = &'a String>) -> Result<(), ValidationError> {
    let mut seen = HashSet::new();
    names.try_for_each(|name| {
        check_name(key, name)?;
        require(seen.insert(name.to_lowercase()), key, format_args!("the name `{name}` is used twice"))
    })
}

pub fn position_of_name<'a>(mut names: impl Iterator<Item = &'a String>, wanted: &str) -> Option<usize> {
    let lower = |name: &str| name.to_lowercase();
    names.position(|name| name == wanted || lower(name) == lower(wanted))
}

/// How many combinations of levels there are, or `usize::MAX` if more than that.
pub fn combination_count(inputs: &[LevelledInput]) -> usize {
    inputs.iter().fold(1, |count, input| count.saturating_mul(input.levels.len()))
}

/// The levels of a combination. The first input changes most slowly.
pub fn combination(inputs: &[LevelledInput], mut index: usize) -> Vec<u8> {
    let mut levels = vec![0; inputs.len()];
    for (level, input) in levels.iter_mut().zip(inputs).rev() {
        *level = (index % input.levels.len()) as u8;
        index /= input.levels.len();
    }
    levels
}
