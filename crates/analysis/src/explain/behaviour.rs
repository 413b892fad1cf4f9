//! Classifies the behaviour in a trial by heuristics on the path, the walls and the floor. It does not look at the
//! controller, so it suits any controller and robot.

use super::following::{WallProximity, follower_from_afar, follows_a_line};
use super::share::{Share, shares};
use glassbot_simulation::geometry::Point;
use glassbot_simulation::task::Contact;
use glassbot_simulation::{Trace, World};
use serde::{Serialize, Serializer};

/// A circler turns the same way in this share of all stretches of a few steps.
const CIRCLING: f64 = 0.85;
const STRETCH: usize = 12;

/// A class of driving behaviour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Behaviour {
    /// Keeps a wall on its left.
    LeftWallFollower,
    /// Keeps a wall on its right.
    RightWallFollower,
    /// Steers along a change of shade on the floor.
    LineFollower,
    /// Comes near walls, and neither follows nor touches them.
    Avoider,
    /// Keeps turning one way.
    Circler,
    /// Spends the last quarter of a full-length trial within a radius of one point.
    Stuck,
    /// Touches a wall.
    Crasher,
    /// Succeeds in a trial that has lights.
    LightSeeker,
    /// None of the others: it never senses a wall.
    Wanderer,
}

impl Behaviour {
    /// Its name in text and JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::LeftWallFollower => "left-wall follower",
            Self::RightWallFollower => "right-wall follower",
            Self::LineFollower => "line follower",
            Self::Avoider => "avoider",
            Self::Circler => "circler",
            Self::Stuck => "stuck",
            Self::Crasher => "crasher",
            Self::LightSeeker => "light seeker",
            Self::Wanderer => "wanderer",
        }
    }

    /// Classifies one trial.
    pub fn of(world: &World, trace: &Trace) -> Self {
        let robot = &world.task.robot;
        let outcome = &trace.outcome;
        let places: Vec<Point> = trace.steps.iter().map(|step| Point::new(step.pose[0], step.pose[1])).collect();
        let ran_out_of_time = outcome.steps == outcome.max_steps;
        let last_quarter = &places[places.len() * 3 / 4..];
        // A robot counts as stuck only if full speed could have taken it away in that time.
        let could_leave = last_quarter.len() as f64 * robot.longest_step() > 2.0 * robot.radius;
        let stays = last_quarter.iter().all(|&place| (place - last_quarter[0]).length() < robot.radius);
        let has_found_light = outcome.success && !trace.lights.is_empty();
        let walls = WallProximity::along(world, trace);
        if ran_out_of_time && could_leave && stays {
            Self::Stuck
        } else if follows_a_line(world, trace) {
            Self::LineFollower
        } else if walls.follows_left() {
            Self::LeftWallFollower
        } else if walls.follows_right() {
            Self::RightWallFollower
        } else if outcome.crashed && world.task.trial.contact == Contact::End {
            Self::Crasher
        } else if !has_found_light && let Some(follower) = follower_from_afar(world, trace) {
            follower
        } else if circles(trace) {
            Self::Circler
        } else if has_found_light {
            Self::LightSeeker
        } else if outcome.crashed {
            Self::Crasher
        } else if walls.came_near() {
            Self::Avoider
        } else {
            Self::Wanderer
        }
    }

    /// Classifies a controller by its trials.
    pub fn of_all(world: &World, traces: &[Trace]) -> Self {
        Self::overall(&shares(traces.iter().map(|trace| Self::of(world, trace))))
    }

    /// Classifies a controller by the share of its trials in each class, commonest first.
    pub(super) fn overall(shares: &[Share<Self>]) -> Self {
        // A follower that starts in the open circles in search of a wall or line, and may never find one.
        let follows = |entry: &&Share<Self>| {
            matches!(entry.name, Self::LeftWallFollower | Self::RightWallFollower | Self::LineFollower)
                && entry.share >= 0.2
        };
        shares.get(1).filter(|_| shares[0].name == Self::Circler).filter(follows).unwrap_or(&shares[0]).name
    }
}

impl Serialize for Behaviour {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// Whether the second half of the path, or all of a short one, keeps bending one way for most of a lap.
fn circles(trace: &Trace) -> bool {
    let turns: Vec<f64> =
        trace.steps.windows(2).map(|pair| libm::remainder(pair[1].pose[2] - pair[0].pose[2], 360.0)).collect();
    let is_round = |turns: &[f64]| {
        let stretches: Vec<f64> = turns.chunks(STRETCH).map(|stretch| stretch.iter().sum()).collect();
        let total: f64 = stretches.iter().sum();
        let same_way = stretches.iter().filter(|&&turn| turn * total.signum() > 0.5).count();
        total.abs() >= 270.0 && same_way as f64 >= CIRCLING * stretches.len() as f64
    };
    is_round(&turns) || is_round(&turns[turns.len() / 2..])
}
