//! Detects wall following and line following in a recorded path.

use super::behaviour::Behaviour;
use glassbot_simulation::geometry::{Point, Solids, direction, nearest_on_segment};
use glassbot_simulation::task::{Area, Arena, Robot, SensorKind};
use glassbot_simulation::{Trace, World};

/// A follower keeps to its wall or line for this share of its path, once it has found one.
const FOLLOWING: f64 = 0.87;
/// Walls and lines are looked for at about this many places along a path.
const SAMPLES: usize = 100;
/// The least difference in shade that makes a line, where black is 0 and white is 1.
const CONTRAST: f64 = 0.1;
/// A wall is near within this many radii of the body, however far the sensors see.
const NEAR_RADII: f64 = 3.0;
/// A gap to a wall is steady while it is within this factor of its median.
const STEADY: f64 = 1.5;

/// Whether the robot steered along a change of shade: a dark line, a light one, or the edge of a patch.
pub(super) fn follows_a_line(world: &World, trace: &Trace) -> bool {
    let robot = &world.task.robot;
    let floor_sensors = robot.sensors.iter().filter(|sensor| robot.model_of(sensor).kind == SensorKind::Floor);
    let Some(offset) = floor_sensors.map(|sensor| Point::new(sensor.x, sensor.y).length()).reduce(f64::max) else {
        return false;
    };
    let has_steered = trace.steps.windows(2).any(|pair| pair[0].commands != pair[1].commands);
    if !has_steered {
        return false;
    }
    let reach = 1.25 * offset.max(robot.radius);
    let floor = FloorShades::of(&world.layouts[trace.layout].arena);
    let samples = trace.steps.iter().step_by(trace.steps.len().div_ceil(SAMPLES));
    let places: Vec<Point> = samples.map(|step| Point::new(step.pose[0], step.pose[1])).collect();
    let is_on_line: Vec<bool> = places.iter().map(|&place| floor.changes_shade_near(place, reach)).collect();
    let Some(found) = is_on_line.iter().position(|&is_on| is_on) else { return false };

    let mut path_length = 0.0;
    let mut length_on_line = 0.0;
    for index in found..places.len() - 1 {
        let length = (places[index + 1] - places[index]).length();
        path_length += length;
        if is_on_line[index] {
            length_on_line += length;
        }
    }
    // A small circle beside a line follows nothing.
    let has_travelled = places[found..].iter().any(|&place| (place - places[found]).length() > 4.0 * reach);
    has_travelled && length_on_line >= FOLLOWING * path_length
}

struct FloorShades {
    bounds: [f64; 4],
    /// Each with its shade. Later ones paint over earlier ones.
    areas: Vec<(Area, f64)>,
}

impl FloorShades {
    fn of(arena: &Arena) -> Self {
        let painted = arena.painted();
        let areas = painted.iter().flat_map(|patch| patch.areas().into_iter().map(|area| (area, patch.shade)));
        Self { bounds: arena.bounds, areas: areas.collect() }
    }

    /// Compares the shades on a ring about a place, and in each patch that reaches inside the ring.
    fn changes_shade_near(&self, place: Point, reach: f64) -> bool {
        let gap = |area: &Area, point: Point| (nearest_in_core(area, point) - point).length() - area.rounding;
        let near: Vec<&(Area, f64)> = self.areas.iter().filter(|(area, _)| gap(area, place) < reach).collect();
        let shade_at = |point: Point| {
            let top = near.iter().rev().find(|(area, _)| gap(area, point) <= 1e-6 * reach);
            top.map_or(1.0, |(_, shade)| *shade)
        };
        let ring = (0..8).map(|eighth| place + direction(45.0 * f64::from(eighth)) * reach);
        let in_patches = near.iter().rev().take(8).map(|(area, _)| nearest_in_core(area, place));
        let [x0, y0, x1, y1] = self.bounds;
        let probes =
            ring.chain(in_patches).filter(|point| (x0..=x1).contains(&point.x) && (y0..=y1).contains(&point.y));
        let under = shade_at(place);
        probes.map(shade_at).any(|shade| (shade - under).abs() >= CONTRAST)
    }
}

/// The nearest point of an area's rectangle, which is the area without its rounding.
fn nearest_in_core(area: &Area, point: Point) -> Point {
    let offset = point - area.centre;
    let along = area.axis.dot(offset).clamp(-area.half_size.x, area.half_size.x);
    let across = area.axis.cross(offset).clamp(-area.half_size.y, area.half_size.y);
    area.centre + Point::new(along, across).turned(area.axis)
}

/// How near a path keeps to the walls, from the first place where one is within the sensors' reach.
#[derive(Default)]
pub(super) struct WallProximity {
    /// The length of that part of the path.
    path_length: f64,
    /// The share of it with a wall in reach on each side.
    on_left: f64,
    on_right: f64,
    /// Whether it never gets further from there than it could see: a small circle beside a wall follows nothing.
    stays_put: bool,
}

impl WallProximity {
    /// Whether a wall was ever within reach.
    pub fn came_near(&self) -> bool {
        self.path_length > 0.0
    }

    pub fn follows_left(&self) -> bool {
        self.follows(self.on_left, self.on_right)
    }

    pub fn follows_right(&self) -> bool {
        self.follows(self.on_right, self.on_left)
    }

    fn follows(&self, this_side: f64, other_side: f64) -> bool {
        !self.stays_put && this_side >= FOLLOWING && this_side > other_side + 0.1
    }

    pub fn along(world: &World, trace: &Trace) -> Self {
        let solids = &world.layouts[trace.layout].solids;
        let mut walls = Self::default();
        let reach = reach_of(&world.task.robot);
        let place = |step: usize| Point::new(trace.steps[step].pose[0], trace.steps[step].pose[1]);
        let stride = trace.steps.len().div_ceil(SAMPLES);
        let mut found_at = None;
        let mut furthest = 0.0_f64;
        for step in (0..trace.steps.len() - 1).step_by(stride) {
            let at = place(step);
            let next = (step + stride).min(trace.steps.len() - 1);
            let heading = direction(trace.steps[step].pose[2]);
            let mut left = false;
            let mut right = false;
            for toward in toward_walls(solids, at, reach) {
                if heading.cross(toward) > 0.0 {
                    left = true;
                } else {
                    right = true;
                }
            }
            if found_at.is_none() && (left || right) {
                found_at = Some(at);
            }
            if let Some(found_at) = found_at {
                let length: f64 = (step..next).map(|step| (place(step + 1) - place(step)).length()).sum();
                walls.path_length += length;
                walls.on_left += if left { length } else { 0.0 };
                walls.on_right += if right { length } else { 0.0 };
                furthest = furthest.max((at - found_at).length());
            }
        }
        let path_length = walls.path_length.max(f64::MIN_POSITIVE);
        Self {
            on_left: walls.on_left / path_length,
            on_right: walls.on_right / path_length,
            stays_put: furthest < 2.0 * reach,
            ..walls
        }
    }
}

/// The side, if any, on which a robot that sees far keeps a steady gap to a wall.
///
/// Such a robot can follow from beyond [`reach_of`], or with furniture as near on its other side.
pub(super) fn follower_from_afar(world: &World, trace: &Trace) -> Option<Behaviour> {
    let robot = &world.task.robot;
    let models = robot.sensors.iter().map(|sensor| robot.model_of(sensor));
    let sight =
        models.filter(|model| model.kind == SensorKind::Distance).map(|model| model.range()).reduce(f64::max)?;
    if sight <= NEAR_RADII * robot.radius {
        return None;
    }
    let reach = (robot.radius + sight).min(2.0 * reach_of(robot));
    let solids = &world.layouts[trace.layout].solids;
    let samples = trace.steps.iter().step_by(trace.steps.len().div_ceil(SAMPLES));
    let poses: Vec<(Point, Point)> =
        samples.map(|step| (Point::new(step.pose[0], step.pose[1]), direction(step.pose[2]))).collect();
    let lengths: Vec<f64> = poses.windows(2).map(|pair| (pair[1].0 - pair[0].0).length()).collect();
    let path_length: f64 = lengths.iter().sum();
    let furthest = poses.iter().map(|&(place, _)| (place - poses[0].0).length()).fold(0.0, f64::max);

    // The gap times its mean deviation, so least for a near and steady wall, and infinite if the gap is not steady.
    // `side` is 1 for the left and -1 for the right.
    let looseness = |side: f64| {
        let gap_at = |&(place, heading): &(Point, Point)| {
            // Within about 45 degrees of straight out to that side.
            let is_beside = |toward: &Point| side * heading.cross(*toward) > 0.7 * toward.length();
            toward_walls(solids, place, reach).filter(is_beside).map(|it| it.length()).fold(f64::INFINITY, f64::min)
        };
        let gaps: Vec<f64> = poses.iter().map(gap_at).collect();
        let mut sorted = gaps.clone();
        sorted.sort_by(f64::total_cmp);
        let median = sorted[sorted.len() / 2];
        // A circle in the open, or one pass along a wall, follows nothing.
        if furthest < 4.0 * median || path_length < 15.0 * median {
            return f64::INFINITY;
        }
        let steady = lengths.iter().zip(gaps).filter(|(_, gap)| (median / STEADY..median * STEADY).contains(gap));
        let steady_length: f64 = steady.clone().map(|(length, _)| length).sum();
        let deviation = steady.map(|(length, gap)| length * (gap - median).abs()).sum::<f64>() / steady_length;
        if steady_length >= FOLLOWING * path_length { median * deviation } else { f64::INFINITY }
    };
    // Down the middle of a corridor, neither side stands out.
    match [1.0, -1.0].map(looseness) {
        [left, right] if left * STEADY < right => Some(Behaviour::LeftWallFollower),
        [left, right] if right * STEADY < left => Some(Behaviour::RightWallFollower),
        _ => None,
    }
}

/// From a place to the nearest point of each edge and pillar within `reach`.
fn toward_walls(solids: &Solids, at: Point, reach: f64) -> impl Iterator<Item = Point> {
    let edges = solids.edges_near(at, reach).map(|edge| (edge.from, edge.to));
    let edges = edges.chain(solids.border().into_iter().map(|edge| (edge.from, edge.to)));
    let edges = edges.map(move |(from, to)| nearest_on_segment(from - at, to - at));
    let pillars = solids.circles_near(at, reach);
    let pillars =
        pillars.map(move |circle| (circle.centre - at) * (1.0 - circle.radius / (circle.centre - at).length()));
    edges.chain(pillars).filter(move |toward| toward.square() < reach * reach)
}

/// How far from its centre a wall counts as beside the robot, or 0 if it cannot sense walls.
/// A sensor that sees across the room does not make every wall near.
fn reach_of(robot: &Robot) -> f64 {
    let reach = robot.sensors.iter().map(|sensor| robot.model_of(sensor)).map(|model| match model.kind {
        SensorKind::Distance => 1.2 * (robot.radius + model.range().min(NEAR_RADII * robot.radius)),
        SensorKind::Bumper => 2.0 * robot.radius,
        SensorKind::Floor
        | SensorKind::Light
        | SensorKind::GoalBearing
        | SensorKind::GoalDistance
        | SensorKind::Variable
        | SensorKind::Formula => 0.0,
    });
    reach.fold(0.0, f64::max)
}
