//! Names what a robot did in a trial. It goes by the path, the walls and the floor, so it suits any controller and robot.

use super::Share;
use super::lines::follows_a_line;
use glassbot_simulation::geometry::{Point, direction, nearest_on_segment};
use glassbot_simulation::task::{Contact, Robot, SensorKind};
use glassbot_simulation::{Trace, World};
use serde::{Serialize, Serializer};

/// A follower keeps to its wall or line for this share of its way, once it has found one.
pub(super) const FOLLOWING: f64 = 0.87;
/// A circler turns the same way in this share of all stretches of a few steps.
const CIRCLING: f64 = 0.85;
const STRETCH: usize = 12;
/// Walls and lines are looked for at about this many places along a path.
pub(super) const SAMPLES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Behaviour {
    LeftWallFollower,
    RightWallFollower,
    LineFollower,
    Avoider,
    Circler,
    Stuck,
    Crasher,
    LightSeeker,
    Wanderer,
}

impl Behaviour {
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

    pub fn of(world: &World, trace: &Trace) -> Self {
        let (robot, outcome) = (&world.task.robot, &trace.outcome);
        let places: Vec<Point> = trace.steps.iter().map(|step| Point::new(step.pose[0], step.pose[1])).collect();
        let ran_out_of_time = outcome.steps == outcome.max_steps;
        let last_quarter = &places[places.len() * 3 / 4..];
        // A trial so short that even full speed would go nowhere shows nothing.
        let could_leave = last_quarter.len() as f64 * robot.longest_step() > 2.0 * robot.radius;
        let stays = last_quarter.iter().all(|&place| (place - last_quarter[0]).length() < robot.radius);
        let walls = Walls::along(world, trace);
        let follows = |own: f64, other: f64| !walls.stays_put && own >= FOLLOWING && own > other + 0.1;
        match () {
            () if ran_out_of_time && could_leave && stays => Self::Stuck,
            () if follows_a_line(world, trace) => Self::LineFollower,
            () if follows(walls.on_left, walls.on_right) => Self::LeftWallFollower,
            () if follows(walls.on_right, walls.on_left) => Self::RightWallFollower,
            () if outcome.crashed && world.task.trial.contact == Contact::End => Self::Crasher,
            () if circles(trace) => Self::Circler,
            () if outcome.success && !trace.lights.is_empty() => Self::LightSeeker,
            () if outcome.crashed => Self::Crasher,
            () if walls.way > 0.0 => Self::Avoider,
            () => Self::Wanderer,
        }
    }

    /// The one name for a controller that drove these trials.
    pub fn of_all(world: &World, traces: &[Trace]) -> Self {
        Self::overall(&super::watch::shares(traces.iter().map(|trace| Self::of(world, trace))))
    }

    /// The one name for a controller, given the share of trials of each, commonest first.
    pub(super) fn overall(shares: &[Share<Self>]) -> Self {
        // A follower that starts in the open circles in search of a wall or line, and may never find one.
        let follows = |it: &&Share<Self>| {
            matches!(it.name, Self::LeftWallFollower | Self::RightWallFollower | Self::LineFollower) && it.share >= 0.2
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

/// How a path lies to the walls, from the first place where one is within the sensors' reach.
#[derive(Default)]
struct Walls {
    /// The length of that part of the path.
    way: f64,
    /// The share of it with a wall in reach on each side.
    on_left: f64,
    on_right: f64,
    /// Whether it never gets further from there than it could see: a small circle beside a wall follows nothing.
    stays_put: bool,
}

impl Walls {
    fn along(world: &World, trace: &Trace) -> Self {
        let (solids, mut walls) = (&world.layouts[trace.layout].solids, Self::default());
        let (border, reach) = (solids.border(), reach_of(&world.task.robot));
        let place = |step: usize| Point::new(trace.steps[step].pose[0], trace.steps[step].pose[1]);
        let stride = trace.steps.len().div_ceil(SAMPLES);
        let (mut found_at, mut furthest) = (None, 0.0_f64);
        for step in (0..trace.steps.len() - 1).step_by(stride) {
            let (at, next) = (place(step), (step + stride).min(trace.steps.len() - 1));
            let heading = direction(trace.steps[step].pose[2]);
            let edges = solids.edges_near(at, reach).chain(&border);
            let edges = edges.map(|edge| nearest_on_segment(edge.from - at, edge.to - at));
            let pillars = solids.circles_near(at, reach);
            let pillars = pillars.map(|it| (it.centre - at) * (1.0 - it.radius / (it.centre - at).length()));
            let (mut left, mut right) = (false, false);
            for toward in edges.chain(pillars).filter(|toward| toward.square() < reach * reach) {
                *(if heading.cross(toward) > 0.0 { &mut left } else { &mut right }) = true;
            }
            found_at = found_at.or((left || right).then_some(at));
            if let Some(found_at) = found_at {
                let length: f64 = (step..next).map(|step| (place(step + 1) - place(step)).length()).sum();
                walls.way += length;
                walls.on_left += if left { length } else { 0.0 };
                walls.on_right += if right { length } else { 0.0 };
                furthest = furthest.max((at - found_at).length());
            }
        }
        let way = walls.way.max(f64::MIN_POSITIVE);
        Self {
            on_left: walls.on_left / way,
            on_right: walls.on_right / way,
            stays_put: furthest < 2.0 * reach,
            ..walls
        }
    }
}

/// How far from its centre a wall counts as beside the robot, or 0 if it cannot sense walls.
/// A sensor that sees across the room does not make every wall near.
fn reach_of(robot: &Robot) -> f64 {
    let reach = robot.sensors.iter().map(|sensor| robot.model_of(sensor)).map(|model| match model.kind {
        SensorKind::Distance => 1.2 * (robot.radius + model.range().min(3.0 * robot.radius)),
        SensorKind::Bumper => 2.0 * robot.radius,
        _ => 0.0,
    });
    reach.fold(0.0, f64::max)
}
