//! Sensors. Each measures one quantity, which a response table turns into a reading.

use super::is_default;
use crate::validation::{LARGEST, ValidationError, each, finite, require, within};
use serde::{Deserialize, Serialize};

/// One sensor, placed in the robot's frame: x forward, y left, `angle` in degrees anticlockwise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sensor {
    /// Its name in inputs and formulas.
    pub name: String,
    /// A key of the robot's `sensor_models`.
    pub model: String,
    /// Forward of the robot's centre.
    #[serde(default)]
    pub x: f64,
    /// Left of the robot's centre.
    #[serde(default)]
    pub y: f64,
    /// Degrees anticlockwise from straight ahead.
    #[serde(default)]
    pub angle: f64,
}

/// The physical quantity that a sensor measures. Every match on it is exhaustive, so the compiler finds where a new
/// kind is needed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SensorKind {
    /// The distance from the sensor to the nearest wall that any of its rays hits.
    Distance,
    /// The distance to the nearest light that is inside the cone and not behind a wall; it may hang on one.
    Light,
    /// The shade of the floor under the sensor, from 0 (black) to 1 (white).
    Floor,
    /// 1 if the last move met a wall that lies inside the cone, else 0.
    Bumper,
    /// Degrees from the sensor's direction to the goal, to the left, from -180 to 180. The goal is the arena's first
    /// light. It is known by odometry, so walls do not hide it.
    GoalBearing,
    /// The distance to the goal, if there is no cone or the goal is inside it.
    GoalDistance,
    /// One of the task's variables.
    Variable,
    /// A formula of the sensors that are listed before it.
    Formula,
}

impl SensorKind {
    /// Its name in a sentence, such as "distance sensor".
    pub fn noun(self) -> &'static str {
        match self {
            Self::Distance => "distance sensor",
            Self::Light => "light sensor",
            Self::Floor => "floor sensor",
            Self::Bumper => "bumper",
            Self::GoalBearing => "goal bearing sensor",
            Self::GoalDistance => "goal distance sensor",
            Self::Variable => "gauge",
            Self::Formula => "computed input",
        }
    }

    /// Whether it measures the distance to walls along rays. Only such sensors give `proximity`, or can lose an echo.
    pub fn casts_rays(self) -> bool {
        self == Self::Distance
    }

    /// Whether it measures how far away something is, so that one reading is nearer than another.
    pub fn measures_distance(self) -> bool {
        match self {
            Self::Distance | Self::Light | Self::GoalDistance => true,
            Self::Floor | Self::Bumper | Self::GoalBearing | Self::Variable | Self::Formula => false,
        }
    }

    /// Whether its reading is a measurement that a gain or an offset can spoil, and not a switch or a calculation.
    pub fn is_analogue(self) -> bool {
        match self {
            Self::Distance | Self::Light | Self::Floor => true,
            Self::Bumper | Self::GoalBearing | Self::GoalDistance | Self::Variable | Self::Formula => false,
        }
    }

    /// Whether it looks across a distance, and so can miss what is there.
    pub fn can_drop_out(self) -> bool {
        match self {
            Self::Distance | Self::Light => true,
            Self::Floor | Self::Bumper | Self::GoalBearing | Self::GoalDistance | Self::Variable | Self::Formula => {
                false
            }
        }
    }

    /// Whether what it measures can be negative.
    pub fn is_signed(self) -> bool {
        match self {
            Self::GoalBearing | Self::Variable | Self::Formula => true,
            Self::Distance | Self::Light | Self::Floor | Self::Bumper | Self::GoalDistance => false,
        }
    }

    /// Whether it detects nothing without a field of view.
    fn needs_cone(self) -> bool {
        matches!(self, Self::Light | Self::Bumper)
    }

    /// Whether it may be mounted outside the body, where it can end up beyond a wall.
    pub(super) fn may_overhang(self) -> bool {
        match self {
            Self::Floor | Self::GoalBearing | Self::GoalDistance | Self::Variable | Self::Formula => true,
            Self::Distance | Self::Light | Self::Bumper => false,
        }
    }
}

/// A type of sensor: what it measures, its response curve and its noise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SensorModel {
    /// What it measures.
    pub kind: SensorKind,
    /// Rows of [measured, reading] or [measured, reading, relative noise], joined by straight
    /// lines. The last row of a distance or light sensor is its range.
    pub response: Vec<Vec<f64>>,
    /// The reading when nothing is in range. The default is the last row's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub nothing: Option<f64>,
    /// The full angle of view, in degrees.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cone: f64,
    /// How many rays a distance sensor spreads evenly over its cone.
    #[serde(default = "one")]
    pub rays: u32,
    /// Multiplies the table's noise column; 0 turns it off.
    #[serde(default = "one")]
    pub noise_scale: f64,
    /// A standard deviation that is the same for every reading, added to the table's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub noise: f64,
    /// Readings are rounded down to whole numbers.
    #[serde(default, skip_serializing_if = "is_default")]
    pub whole: bool,
    /// For a sonar: a ray that meets a wall more than this many degrees from square gets no echo.
    #[serde(default, skip_serializing_if = "is_default")]
    pub echo_angle: Option<f64>,
    /// For a lidar: the sensors of this model are sectors of one scan, from one point and with one misalignment.
    #[serde(default, skip_serializing_if = "is_default")]
    pub scans: bool,
    /// The task's variable that a sensor of the kind `variable` measures.
    #[serde(default, skip_serializing_if = "is_default")]
    pub variable: Option<String>,
    /// What a sensor of the kind `formula` computes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub formula: Option<String>,
    /// What its readings mean, in words for the legend of printed rules.
    #[serde(default, skip_serializing_if = "is_default")]
    pub meaning: Option<String>,
    /// Set if the readings of a formula or variable are lengths: `mm`, `cm` or `m`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unit: Option<String>,
}

fn one<T: From<u8>>() -> T {
    T::from(1)
}

impl SensorModel {
    /// The most rays of one sensor.
    pub const MAX_RAYS: u32 = 64;
    /// The most rays of one sector of a lidar.
    pub const MAX_SCAN_RAYS: u32 = 4096;

    /// A model with this table, one ray and no noise.
    pub fn new(kind: SensorKind, response: Vec<Vec<f64>>) -> Self {
        Self {
            kind,
            response,
            nothing: None,
            cone: 0.0,
            rays: 1,
            noise_scale: 1.0,
            noise: 0.0,
            whole: false,
            echo_angle: None,
            scans: false,
            variable: None,
            formula: None,
            meaning: None,
            unit: None,
        }
    }

    /// The measured value of the table's last row.
    pub fn range(&self) -> f64 {
        self.last_row()[0]
    }

    /// The reading when nothing is in range, without noise.
    pub fn reading_of_nothing(&self) -> f64 {
        self.nothing.unwrap_or(self.last_row()[1])
    }

    fn last_row(&self) -> &[f64] {
        &self.response[self.response.len() - 1]
    }

    /// The relative standard deviation at a row of the table.
    pub fn relative_noise(&self, row: usize) -> f64 {
        self.response[row].get(2).map_or(0.0, |noise| noise * self.noise_scale)
    }

    /// Whether it has absolute or relative noise.
    pub fn is_noisy(&self) -> bool {
        self.noise > 0.0 || (0..self.response.len()).any(|row| self.relative_noise(row) > 0.0)
    }

    /// Each ray's angle from the sensor's own direction, in degrees.
    pub fn ray_angles(&self) -> Vec<f64> {
        let gaps = f64::from(self.rays - 1);
        (0..self.rays).map(|ray| self.cone * (f64::from(ray) - gaps / 2.0) / gaps.max(1.0)).collect()
    }

    /// The least and greatest reading without noise.
    pub fn span(&self) -> [f64; 2] {
        let nothing = self.reading_of_nothing();
        self.response.iter().fold([nothing; 2], |[low, high], row| [low.min(row[1]), high.max(row[1])])
    }

    /// Noise and gain never take a reading outside these: the span, stretched to hold 0.
    pub fn limits(&self) -> [f64; 2] {
        let [low, high] = self.span();
        [low.min(0.0), high.max(0.0)]
    }

    /// The reading without noise, for a measured value within the table.
    pub fn reading_at(&self, measured: f64) -> f64 {
        let row = self.response.partition_point(|row| row[0] <= measured).clamp(1, self.response.len() - 1);
        let from = &self.response[row - 1];
        let to = &self.response[row];
        from[1] + (to[1] - from[1]) * ((measured - from[0]) / (to[0] - from[0])).clamp(0.0, 1.0)
    }

    pub(super) fn check(&self) -> Result<(), ValidationError> {
        require((2..=256).contains(&self.response.len()), "response", "needs from 2 to 256 rows")?;
        let mut previous = f64::NEG_INFINITY;
        each("response", &self.response, |row| {
            require((2..=3).contains(&row.len()), "", "a row is [measured, reading] or [measured, reading, noise]")?;
            finite("", row)?;
            within("", row[0], if self.kind.is_signed() { -LARGEST } else { 0.0 }..=LARGEST)?;
            require(row[0] - previous >= 1.0 / LARGEST, "", "the first column must rise from row to row")?;
            previous = row[0];
            within("", row.get(2).copied().unwrap_or(0.0), 0.0..=100.0)
        })?;
        finite("nothing", self.nothing.as_slice())?;
        let [low, high] = self.span();
        require(low < high, "response", "the reading never changes")?;
        within("cone", self.cone, 0.0..=360.0)?;
        within("rays", self.rays, 1..=if self.scans { Self::MAX_SCAN_RAYS } else { Self::MAX_RAYS })?;
        require(self.rays == 1 || self.kind.casts_rays(), "rays", "only a distance sensor has rays")?;
        let needs_cone = self.rays > 1 || self.kind.needs_cone();
        require(self.cone > 0.0 || !needs_cone, "cone", "this sensor needs a `cone`, in degrees")?;
        within("noise_scale", self.noise_scale, 0.0..=100.0)?;
        within("noise", self.noise, 0.0..=LARGEST)?;
        self.check_words()?;
        self.check_keys_of_kind()
    }

    /// Checks `meaning` and `unit`, which only printed rules use.
    pub fn check_words(&self) -> Result<(), ValidationError> {
        let is_one_line = |text: &String| text.chars().count() <= 200 && !text.contains(char::is_control);
        require(self.meaning.iter().all(is_one_line), "meaning", "must be one line of at most 200 characters")?;
        let Some(unit) = &self.unit else { return Ok(()) };
        let is_computed = matches!(self.kind, SensorKind::Formula | SensorKind::Variable);
        require(is_computed, "unit", "only a formula or a variable has one; other sensors' tables give theirs")?;
        require(["mm", "cm", "m"].contains(&unit.as_str()), "unit", "must be \"mm\", \"cm\" or \"m\"")
    }

    /// Checks the keys that only one kind has.
    fn check_keys_of_kind(&self) -> Result<(), ValidationError> {
        require(!self.scans || self.kind.casts_rays(), "scans", "only a distance sensor scans")?;
        if let Some(angle) = self.echo_angle {
            require(
                self.kind.casts_rays() && !self.scans,
                "echo_angle",
                "only a distance sensor that does not scan has one",
            )?;
            within("echo_angle", angle, 0.0..=90.0)?;
        }
        for (key, kind, is_given) in [
            ("variable", SensorKind::Variable, self.variable.is_some()),
            ("formula", SensorKind::Formula, self.formula.is_some()),
        ] {
            require(is_given == (self.kind == kind), key, format_args!("`{key}` and kind = \"{key}\" go together"))?;
        }
        let [low, high] = self.span();
        let is_plain = self.response == [[low, low], [high, high]] && self.nothing.is_none() && !self.is_noisy();
        let message = "a formula's table only gives its range, as [[low, low], [high, high]], and it has no noise";
        require(is_plain || self.kind != SensorKind::Formula, "response", message)
    }
}
