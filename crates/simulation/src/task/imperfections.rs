//! The ways in which one copy of a real robot differs from the next. Each trial draws its own robot from these
//! ranges (domain randomisation), so that a controller cannot depend on one exact model.

use crate::random::Random;
use crate::validation::{LARGEST, ValidationError, require, within};
use serde::de::{Error, MapAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;

/// One way in which a robot, or the walls around it, can be imperfect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Imperfection {
    /// Multiplies a sensor's readings. Each sensor but a bumper draws its own.
    Gain,
    /// Is added to a sensor's readings, also in open space. Each sensor but a bumper draws its own.
    Offset,
    /// The share of a distance or light sensor's readings that show nothing. Two never come in a row.
    Dropout,
    /// Degrees by which a distance sensor is turned. Each draws its own.
    Misalignment,
    /// How well the walls reflect. An infrared sensor takes a wall to be at its distance divided by this.
    Reflectance,
    /// The time constant of the motors' first-order lag, in seconds.
    Lag,
    /// The most by which a wheel's speed changes, in radians a second squared.
    Acceleration,
    /// A command smaller than this does not turn its wheel.
    DeadBand,
    /// The share of full power that friction takes, in a motor without speed control. A smaller command does not turn
    /// its wheel, and from there the speed rises in a line to the top speed.
    Friction,
    /// Multiplies a wheel's speed. Each wheel draws its own.
    WheelGain,
    /// The standard deviation of a wheel's speed in each step, as a share of that speed.
    Slip,
    /// Multiplies the distance between the wheels.
    Axle,
    /// Seconds from a reading until the command for it reaches the motors.
    Latency,
    /// Degrees by which odometry's heading goes wrong for each unit of length that the robot travels.
    Drift,
    /// Multiplies the distance that odometry believes the robot has travelled.
    Odometer,
}

impl Imperfection {
    /// Every kind.
    pub const ALL: [Self; 15] = [
        Self::Gain,
        Self::Offset,
        Self::Dropout,
        Self::Misalignment,
        Self::Reflectance,
        Self::Lag,
        Self::Acceleration,
        Self::DeadBand,
        Self::Friction,
        Self::WheelGain,
        Self::Slip,
        Self::Axle,
        Self::Latency,
        Self::Drift,
        Self::Odometer,
    ];

    /// Its key in a task file.
    pub fn key(self) -> &'static str {
        match self {
            Self::Gain => "gain",
            Self::Offset => "offset",
            Self::Dropout => "dropout",
            Self::Misalignment => "misalignment",
            Self::Reflectance => "reflectance",
            Self::Lag => "lag",
            Self::Acceleration => "acceleration",
            Self::DeadBand => "dead_band",
            Self::Friction => "friction",
            Self::WheelGain => "wheel_gain",
            Self::Slip => "slip",
            Self::Axle => "axle",
            Self::Latency => "latency",
            Self::Drift => "drift",
            Self::Odometer => "odometer",
        }
    }

    /// The unit of its values, or nothing for a factor or a share.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Offset => "counts",
            Self::Misalignment => "degrees",
            Self::Lag | Self::Latency => "s",
            Self::Acceleration => "rad/s^2",
            Self::DeadBand => "in commands",
            Self::Gain
            | Self::Dropout
            | Self::Reflectance
            | Self::Friction
            | Self::WheelGain
            | Self::Slip
            | Self::Axle
            | Self::Odometer => "",
            Self::Drift => "degrees/m",
        }
    }

    /// Its value in an ideal robot. For the acceleration, that is the largest that is allowed.
    pub fn ideal(self) -> f64 {
        match self {
            Self::Gain | Self::Reflectance | Self::WheelGain | Self::Axle | Self::Odometer => 1.0,
            Self::Acceleration => 1e12,
            Self::Offset
            | Self::Dropout
            | Self::Misalignment
            | Self::Lag
            | Self::DeadBand
            | Self::Friction
            | Self::Slip
            | Self::Latency
            | Self::Drift => 0.0,
        }
    }

    /// The values that it may have in a robot whose steps take this many seconds.
    pub fn allowed(self, time_step: f64) -> RangeInclusive<f64> {
        match self {
            Self::Gain | Self::WheelGain | Self::Axle | Self::Odometer => 0.1..=4.0,
            Self::Offset | Self::Drift => -LARGEST..=LARGEST,
            Self::Dropout => 0.0..=0.5,
            Self::Misalignment => -90.0..=90.0,
            Self::Reflectance => 0.05..=1.0,
            Self::Lag | Self::DeadBand => 0.0..=LARGEST,
            Self::Acceleration => 1e-3..=self.ideal(),
            Self::Friction => 0.0..=0.9,
            Self::Slip => 0.0..=1.0,
            Self::Latency => 0.0..=16.0 * time_step,
        }
    }
}

/// A fixed value, or a range that is drawn from. A file gives a number or `[low, high]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "WrittenInterval", into = "WrittenInterval")]
pub struct Interval {
    /// The least value.
    pub low: f64,
    /// The greatest value.
    pub high: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number, or a range [low, high]")]
enum WrittenInterval {
    Fixed(f64),
    Range([f64; 2]),
}

impl From<WrittenInterval> for Interval {
    fn from(written: WrittenInterval) -> Self {
        match written {
            WrittenInterval::Fixed(value) => Self::fixed(value),
            WrittenInterval::Range([low, high]) => Self { low, high },
        }
    }
}

impl From<Interval> for WrittenInterval {
    fn from(Interval { low, high }: Interval) -> Self {
        if low == high { Self::Fixed(low) } else { Self::Range([low, high]) }
    }
}

impl Interval {
    /// The same value in every trial.
    pub fn fixed(value: f64) -> Self {
        Self { low: value, high: value }
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.low == self.high { write!(out, "{}", self.low) } else { write!(out, "{} to {}", self.low, self.high) }
    }
}

/// A robot's imperfections. A file gives a table of them, or `false` for none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Imperfections(pub BTreeMap<Imperfection, Interval>);

impl Imperfections {
    /// Whether there are none.
    pub fn are_none(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether any of these can differ from its ideal value.
    pub fn has_any(&self, kinds: &[Imperfection]) -> bool {
        kinds.iter().any(|&kind| self.get(kind) != Interval::fixed(kind.ideal()))
    }

    /// The values of one kind, which are the ideal one unless it is stated.
    pub fn get(&self, kind: Imperfection) -> Interval {
        self.0.get(&kind).copied().unwrap_or(Interval::fixed(kind.ideal()))
    }

    /// A uniform draw. The acceleration's reciprocal is uniform, since the time to reach a speed is what matters.
    pub(crate) fn draw(&self, kind: Imperfection, random: &mut Random) -> f64 {
        let Interval { low, high } = self.get(kind);
        if kind == Imperfection::Acceleration {
            1.0 / random.between(1.0 / high, 1.0 / low)
        } else {
            random.between(low, high)
        }
    }

    /// Whether they can make two trials from one start differ.
    pub(super) fn are_random(&self) -> bool {
        let is_noise = |kind: Imperfection| self.get(kind).high > 0.0;
        self.0.values().any(|interval| interval.low < interval.high)
            || is_noise(Imperfection::Dropout)
            || is_noise(Imperfection::Slip)
    }

    pub(super) fn check(&self, time_step: f64) -> Result<(), ValidationError> {
        for (kind, &Interval { low, high }) in &self.0 {
            within(kind.key(), low, kind.allowed(time_step))?;
            within(kind.key(), high, kind.allowed(time_step))?;
            require(low <= high, kind.key(), "a range is [low, high]")?;
        }
        Ok(())
    }
}

impl Serialize for Imperfections {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.are_none() { serializer.serialize_bool(false) } else { self.0.serialize(serializer) }
    }
}

impl<'de> Deserialize<'de> for Imperfections {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TableOrFalse)
    }
}

struct TableOrFalse;

impl<'de> Visitor<'de> for TableOrFalse {
    type Value = Imperfections;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a table of imperfections, or false for none")
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<Imperfections, E> {
        if value { Err(E::invalid_value(Unexpected::Bool(value), &self)) } else { Ok(Imperfections::default()) }
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Imperfections, A::Error> {
        BTreeMap::deserialize(serde::de::value::MapAccessDeserializer::new(table)).map(Imperfections)
    }
}
