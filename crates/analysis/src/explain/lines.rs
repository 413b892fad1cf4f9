//! Whether a path keeps to a line on the floor.

use super::behaviour::{FOLLOWING, SAMPLES};
use glassbot_simulation::geometry::{Point, direction};
use glassbot_simulation::task::{Area, Arena, SensorKind};
use glassbot_simulation::{Trace, World};

/// The least difference in shade that makes a line, where black is 0 and white is 1.
const CONTRAST: f64 = 0.1;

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
    let floor = Floor::of(&world.layouts[trace.layout].arena);
    let samples = trace.steps.iter().step_by(trace.steps.len().div_ceil(SAMPLES));
    let places: Vec<Point> = samples.map(|step| Point::new(step.pose[0], step.pose[1])).collect();
    let is_on_line: Vec<bool> = places.iter().map(|&place| floor.changes_shade_near(place, reach)).collect();
    let Some(found) = is_on_line.iter().position(|&is_on| is_on) else { return false };

    let mut way = 0.0;
    let mut way_on_line = 0.0;
    for index in found..places.len() - 1 {
        let length = (places[index + 1] - places[index]).length();
        way += length;
        if is_on_line[index] {
            way_on_line += length;
        }
    }
    // A small circle beside a line follows nothing.
    let has_travelled = places[found..].iter().any(|&place| (place - places[found]).length() > 4.0 * reach);
    has_travelled && way_on_line >= FOLLOWING * way
}

struct Floor {
    bounds: [f64; 4],
    /// Each with its shade. Later ones paint over earlier ones.
    areas: Vec<(Area, f64)>,
}

impl Floor {
    fn of(arena: &Arena) -> Self {
        let areas = arena.patches.iter().flat_map(|patch| patch.areas().into_iter().map(|area| (area, patch.shade)));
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
