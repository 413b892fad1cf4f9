//! What a robot is to do in an arena of a user's own, and what that needs.

use glassbot_simulation::task::{Arena, Robot, SensorKind};
use glassbot_simulation::validation::unknown;

/// What a robot is to do. Each has a preset, whose score and trainer suit any arena that has what the goal needs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// Visit every zone.
    Zones,
    /// Roam as much of the floor as possible.
    Explore,
    /// Reach a light. It is not for an import.
    Light,
    /// Follow a line on the floor.
    Line,
}

impl Goal {
    pub(crate) const ALL: [Self; 4] = [Self::Zones, Self::Explore, Self::Light, Self::Line];
    /// Those that an import can be given, with their names.
    const OF_IMPORTS: [(&str, Self); 3] = [("explore", Self::Explore), ("zones", Self::Zones), ("line", Self::Line)];

    /// The preset that scores it.
    pub(crate) fn preset(self) -> &'static str {
        match self {
            Self::Zones => "maze-best",
            Self::Explore => "explore",
            Self::Light => "goal-seek",
            Self::Line => "line-race",
        }
    }

    /// As an order to the robot.
    pub(crate) fn words(self) -> &'static str {
        match self {
            Self::Zones => "Visit every zone",
            Self::Explore => "Explore the floor",
            Self::Light => "Reach the light",
            Self::Line => "Follow the line",
        }
    }

    /// The robot needs a sensor of one of these kinds.
    pub(crate) fn senses(self) -> &'static [SensorKind] {
        match self {
            Self::Zones | Self::Explore => &[SensorKind::Distance, SensorKind::Bumper],
            Self::Light => &[SensorKind::GoalBearing, SensorKind::GoalDistance, SensorKind::Light],
            Self::Line => &[SensorKind::Floor],
        }
    }

    pub(crate) fn suits(self, robot: &Robot) -> bool {
        self.senses().iter().any(|&kind| robot.has_sensor(kind))
    }

    /// Whether the arena has what it needs.
    pub(crate) fn is_in(self, arena: &Arena) -> bool {
        match self {
            Self::Zones => !arena.zones.is_empty() || arena.layouts.iter().any(|layout| !layout.zones.is_empty()),
            // Where there is no light, each trial draws a place for one.
            Self::Explore | Self::Light => true,
            Self::Line => arena.with_each_layout().iter().any(|layout| layout.track.is_some()),
        }
    }
}

impl std::str::FromStr for Goal {
    type Err = String;

    /// Reads the goal of an import.
    fn from_str(word: &str) -> Result<Self, String> {
        let found = Self::OF_IMPORTS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
        found.map(|(_, goal)| goal).ok_or_else(|| unknown("goal", word, Self::OF_IMPORTS.map(|(name, _)| name)))
    }
}
