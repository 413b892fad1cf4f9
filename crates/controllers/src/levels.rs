//! Quantisation of inputs: a reading is scaled to a 16-bit integer, and thresholds divide those into named levels.

use glassbot_simulation::lanes::*;
use glassbot_simulation::task::{Input, Robot};
use glassbot_simulation::validation::{ValidationError, at_most, check_name, each, require, within};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;

/// The lowest scaled reading. As the start of a range, it tests nothing.
pub const LOWEST: i32 = i16::MIN as i32;
/// One more than the highest scaled reading. As the end of a range, it tests nothing.
pub const HIGHEST: i32 = i16::MAX as i32 + 1;

/// An input that is quantised into named levels, such as FAR and NEAR.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LevelledInput {
    /// The name of the robot's input.
    pub name: String,
    /// A reading is multiplied by this, in single precision, and rounded down.
    pub scale: f32,
    /// The levels' names, lowest first.
    pub levels: Vec<String>,
    /// Where each level but the first begins, after scaling.
    pub thresholds: Vec<i16>,
}

impl LevelledInput {
    /// The most levels of one input, so that a level fits in a byte.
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

    /// One of the robot's inputs, with the robot's own levels.
    pub fn of(robot: &Robot, input: &Input) -> Result<Self, ValidationError> {
        require(
            input.levels.len() > 1,
            "robot.levels",
            format_args!("this controller reads levels, and the robot names none for `{}`", input.name),
        )?;
        let scale = Self::scale_for(robot, input);
        // The margin keeps 0.07 * 10000 from rounding up to 701.
        let thresholds =
            input.levels.values().skip(1).map(|from| (from * f64::from(scale) - 1e-3).ceil() as i16).collect();
        let levelled =
            Self { name: input.name.clone(), scale, levels: input.levels.keys().cloned().collect(), thresholds };
        levelled.check().map_err(|fault| fault.under("robot")).map(|()| levelled)
    }

    /// The robot's inputs, with the robot's own levels.
    pub fn all_of(robot: &Robot) -> Result<Vec<Self>, ValidationError> {
        robot.controller_inputs().iter().map(|input| Self::of(robot, input)).collect()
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

    /// Whether its levels have other names than [`Self::with_thresholds`] gives.
    pub fn has_chosen_names(&self) -> bool {
        !self.thresholds.is_empty() && *self != Self::with_thresholds(&self.name, self.scale, self.thresholds.clone())
    }

    /// The index of the highest level.
    pub fn top_level(&self) -> u8 {
        self.thresholds.len() as u8
    }

    /// The level of an unscaled reading.
    pub fn level_of(&self, reading: f32) -> u8 {
        self.thresholds.partition_point(|&threshold| reading * self.scale >= f32::from(threshold)) as u8
    }

    /// The scaled readings of a range of levels: from the first number, up to but not including the second.
    pub fn range_of_levels(&self, [low, high]: [u8; 2]) -> [i32; 2] {
        let threshold = |index: u8| self.thresholds.get(usize::from(index)).map(|&threshold| i32::from(threshold));
        [low.checked_sub(1).and_then(threshold).unwrap_or(LOWEST), threshold(high).unwrap_or(HIGHEST)]
    }

    /// The lowest and highest level in such a range of scaled readings.
    pub fn levels_in_range(&self, [from, until]: [i32; 2]) -> [u8; 2] {
        [from, until - 1].map(|scaled| self.thresholds.partition_point(|&cut| i32::from(cut) <= scaled) as u8)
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

/// An input's thresholds as floats, for quantising on SIMD lanes.
pub struct LaneLevels {
    scale: f32,
    thresholds: Vec<f32>,
    /// The number of levels.
    pub count: f32,
}

impl LaneLevels {
    /// Converts an input's thresholds.
    pub fn new(input: &LevelledInput) -> Self {
        let thresholds = input.thresholds.iter().map(|&threshold| f32::from(threshold)).collect();
        Self { scale: input.scale, thresholds, count: input.levels.len() as f32 }
    }

    /// Each lane's level, as [`LevelledInput::level_of`] gives it.
    #[inline(always)]
    pub fn of<S: Simd>(&self, readings: Real<S>) -> Real<S> {
        let scaled = readings * self.scale;
        let mut level = readings.constant(0.0);
        for &threshold in &self.thresholds {
            level = scaled.simd_ge(threshold).select(level + 1.0, level);
        }
        level
    }
}

/// Checks the number of inputs, their names and their levels.
pub fn check_inputs(inputs: &[LevelledInput]) -> Result<(), ValidationError> {
    require(!inputs.is_empty(), "inputs", "a controller needs an input")?;
    at_most("inputs", inputs.len(), Robot::MAX_SENSORS)?;
    each("inputs", inputs, LevelledInput::check)?;
    check_names("inputs", inputs.iter().map(|input| &input.name))
}

/// Checks that names are valid and distinct. Rules ignore letter case, so no two may differ by case alone.
pub fn check_names<'a>(key: &str, mut names: impl Iterator<Item = &'a String>) -> Result<(), ValidationError> {
    let mut seen = HashSet::new();
    names.try_for_each(|name| {
        check_name(key, name)?;
        require(seen.insert(name.to_lowercase()), key, format_args!("the name `{name}` is used twice"))
    })
}

/// The index of a name, ignoring letter case.
pub(crate) fn position_of_name<'a>(mut names: impl Iterator<Item = &'a String>, wanted: &str) -> Option<usize> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_level_begins_exactly_at_its_threshold() {
        let input = LevelledInput::with_thresholds("front", 8.0, vec![-4, 0, 20]);
        for level in 1..=input.top_level() {
            let reading = input.begins_at(level) as f32;
            assert_eq!(input.level_of(reading), level);
            assert_eq!(input.level_of(reading - 0.001), level - 1);
        }
    }

    #[test]
    fn the_reading_in_a_level_has_that_level_at_any_scale() {
        for scale in [1e-3, 1.0, 1e4] {
            let input = LevelledInput::with_thresholds("front", scale, vec![-32_767, 0, 1, 32_767]);
            for level in 0..=input.top_level() {
                assert_eq!(input.level_of(input.reading_in(level)), level, "scale {scale}");
            }
        }
    }

    #[test]
    fn combinations_count_up_with_the_last_input_fastest() {
        let inputs = [vec![1], vec![1, 2]].map(|thresholds| LevelledInput::with_thresholds("in", 1.0, thresholds));
        let all: Vec<_> = (0..combination_count(&inputs)).map(|index| combination(&inputs, index)).collect();
        assert_eq!(all, [[0, 0], [0, 1], [0, 2], [1, 0], [1, 1], [1, 2]]);
    }

    #[test]
    fn thresholds_must_rise_and_names_must_differ_by_more_than_case() {
        let input = |name: &str, thresholds: &[i16]| LevelledInput::with_thresholds(name, 1.0, thresholds.to_vec());
        assert!(check_inputs(&[input("left", &[1, 2]), input("right", &[1])]).is_ok());
        assert!(check_inputs(&[input("left", &[2, 2])]).is_err());
        assert!(check_inputs(&[input("left", &[1]), input("LEFT", &[1])]).is_err());
    }
}
