//! Webots worlds (.wbt). Bodies are placed in three dimensions, and then cut at the robot's height.

mod assets;
mod axes;
mod budget;
mod dropped;
mod library;
mod look;
mod marks;
mod mesh;
mod mesh_file;
mod paint;
mod protos;
mod scene;
mod space;
mod syntax;

use super::arena::FoundArena;
use super::line::with_room_around;
use super::outline::{self, area, extent, extent_of, is_framed, polygon, round_to_micro};
use super::stand_in::FileRobot;
use glassbot_formats::{Result, Source};
use glassbot_simulation::geometry::{Point, Solids};
use glassbot_simulation::task::{Arena, Light, Shape};
use scene::{FloorNode, Object, Part, Role, Scene};
use space::flat;
use std::collections::BTreeSet;
use std::path::Path;

/// A robot drives over what is lower than this share of its radius: 3 mm for an e-puck.
const FLAT: f64 = 0.08;
/// Sensors look over a shape with no boundingObject if it is lower than this share of the radius: 11 mm for an e-puck.
const UNSEEN: f64 = 0.3;
const ALL_HEIGHTS: [f64; 2] = [f64::MIN, f64::MAX];

/// The heights between which a body is in the robot's way.
#[derive(Clone, Copy)]
struct HeightBand {
    /// What has its top lower than this is below the floor.
    lowest: f64,
    bounding: [f64; 2],
    visible: [f64; 2],
}

impl HeightBand {
    fn above(floor: f64, radius: f64) -> Self {
        let top = floor + (1.5 * radius).max(0.06);
        let lowest = floor - (top - floor) / 5.0;
        Self { lowest, bounding: [floor + FLAT * radius, top], visible: [floor + UNSEEN * radius, top] }
    }

    /// Why a shape is neither a wall nor paint on the floor, if it is neither.
    fn misses(&self, part: &Part) -> Option<String> {
        let [bottom, top] = part.heights;
        let high = self.visible[1];
        if bottom > high {
            Some("is above the robot".into())
        } else if top < self.lowest {
            Some("is below the floor".into())
        } else {
            None
        }
    }
}

/// Reads the world at `path`, for a robot of this radius. With `needs_line`, a world without one is refused.
pub fn read(source: &Source, path: &Path, radius: f64, needs_line: bool) -> Result<FoundArena> {
    let world = syntax::parse(source, false)?;
    let (axes, note) = axes::Axes::of(&world, source)?;
    let mut scene = Scene::of(&world.nodes, axes, world.release, path, protos::Protos::of_world(&world, path))
        .map_err(|(line, message)| source.error_on_line(line, message))?;
    let mut found = FoundArena {
        skipped: std::mem::take(&mut scene.skipped),
        notes: note.into_iter().chain(std::mem::take(&mut scene.notes)).collect(),
        other_files: [&scene.protos.files[..], &scene.mesh_files].concat(),
        ..FoundArena::default()
    };

    let robot = scene.robots.first().map(|robot| flat(robot.place));
    let holds_robot = |floor: &&FloorNode| robot.is_some_and(|at| covers(&polygon(&floor.edge, &[]), at));
    let walled = || scene.floors.iter().filter(|floor| floor.wall.is_some());
    let by_size =
        |a: &&FloorNode, b: &&FloorNode| area(extent(a.edge.clone())).total_cmp(&area(extent(b.edge.clone())));
    let arena = walled().filter(holds_robot).min_by(by_size).or(walled().max_by(by_size));
    let floor =
        arena.or(scene.floors.iter().filter(holds_robot).max_by(by_size)).or(scene.floors.iter().max_by(by_size));
    let slab = slab(&scene, floor.is_some());
    let level = floor.map(|floor| floor.height).into_iter().chain(slab.map(|(_, top)| top)).reduce(f64::max);
    let level = level.unwrap_or(0.0);

    let band = HeightBand::above(level, radius);
    let inside = arena.map(|arena| square_bounds(&arena.edge));
    for object in &scene.objects {
        add_object(&mut found, object, band, inside);
    }
    for other in walled().filter(|floor| !arena.is_some_and(|arena| std::ptr::eq(arena, *floor))) {
        found.skipped.push(format!("{}: it is another arena, and only its walls are taken", other.label));
        found.arena.walls.push(outline::rim(&other.edge, other.wall.unwrap_or_default()));
    }
    let marks = marks::Marks { scene: &scene, band, radius, path };
    let bounds = match arena.zip(inside) {
        Some((arena, bounds)) => {
            found.arena.walls.extend(outline::outside(bounds, &arena.edge));
            bounds
        }
        None => {
            open_bounds(&scene, slab.map(|(extent, _)| extent).into_iter().chain(marks.extent()), &mut found, radius)
                .ok_or_else(|| source.error(nothing_in_it(&found.skipped)))?
        }
    };
    found.arena.bounds = bounds;

    if let Err(why) = marks.add_line_or_patches(&mut found, needs_line)
        && needs_line
    {
        let unread_mesh = found.skipped.iter().find(|thing| thing.contains("its shape is in "));
        return Err(source.error(format_args!("found no line on the floor: {}", unread_mesh.unwrap_or(&why))));
    }
    marks.add_small_floors(&mut found, floor.map_or(bounds, |floor| square_bounds(&floor.edge)));
    if let Some(track) =
        found.arena.track.as_ref().filter(|_| arena.is_none() && !is_framed(&found.arena.walls, radius))
    {
        found.arena.bounds = with_room_around(track, bounds, radius);
    }

    for robot in &scene.robots {
        let [x, y, _] = robot.place;
        // Saved poses carry the jitter of the physics engine, and 3.1415 means a half turn.
        let heading = (robot.heading.unwrap_or(0.0) * 10.0).round() / 10.0;
        let heading = if heading == -180.0 { 180.0 } else { heading };
        found.starts.push((robot.label.to_string(), [x, y, heading].map(round_to_micro)));
        if robot.heading.is_none() {
            found.arena.heading_jitter = 180.0;
            found
                .skipped
                .push(format!("{}: the world does not show which way it faces, so trials face anywhere", robot.label));
        }
    }
    let driven = scene.robots.iter().position(|robot| robot.preset.is_some()).unwrap_or(0);
    for (index, robot) in scene.robots.iter().enumerate() {
        let own =
            FileRobot { label: robot.label.to_string(), preset: robot.preset, extensions: robot.extensions.clone() };
        if index == driven {
            found.robot = Some(own);
        } else {
            found.skipped.extend(own.skipped_extensions(None));
            found.skipped.push(format!("{}: a trial has one robot, so this is a start and no obstacle", robot.label));
        }
    }
    for (label, at) in &scene.lights {
        if found.arena.lights.len() < Arena::MAX_LIGHTS {
            found.arena.lights.push(Light { at: Some([at.x, at.y].map(round_to_micro)), ..Light::default() })
        } else {
            found.skipped.push(format!("{label}: the limit is {} lights", Arena::MAX_LIGHTS))
        }
    }
    Ok(found)
}

fn nothing_in_it(skipped: &[String]) -> String {
    let first = skipped.first().map(|first| format!("; skipped {first}")).unwrap_or_default();
    format!("found no arena, floor or wall in this world{first}")
}

fn covers(shape: &Shape, point: Point) -> bool {
    let shapes = std::slice::from_ref(shape);
    Solids::new(extent_of(shapes), shapes).contains(point)
}

/// The box around a floor. One that is turned by 1.5708 is taken to be square with the axes.
fn square_bounds(edge: &[Point]) -> [f64; 4] {
    let middles = || edge.iter().zip(edge.iter().cycle().skip(1)).map(|(&from, &to)| (from + to) * 0.5);
    let outer = extent(edge.iter().copied());
    let inner = extent(middles());
    (if edge.len() == 4 && area(inner) > 0.995 * area(outer) { inner } else { outer }).map(round_to_micro)
}

/// The extent and top of a plain body that serves as the floor: it is under the robot, or under everything.
fn slab(scene: &Scene, has_floor: bool) -> Option<([f64; 4], f64)> {
    let bodies = scene.objects.iter().flat_map(|object| &object.bodies);
    let (shapes, tops): (Vec<Shape>, Vec<f64>) =
        bodies.filter_map(|(_, body)| Some((body.footprint(ALL_HEIGHTS)?, body.heights()[1]))).unzip();
    let whole = area(extent_of(&shapes));
    let highest = tops.iter().copied().fold(f64::MIN, f64::max);
    let is_slab = |&(shape, top): &(&Shape, f64)| match scene.robots.first() {
        Some(robot) => top < robot.place[2] + 0.02 && covers(shape, flat(robot.place)),
        None => {
            !has_floor
                && top < highest
                && shape.angle == 0.0
                && area(extent_of(std::slice::from_ref(shape))) > whole / 2.0
        }
    };
    let (shape, top) = shapes.iter().zip(tops).filter(is_slab).max_by(|(_, a), (_, b)| a.total_cmp(b))?;
    Some((extent_of(std::slice::from_ref(shape)), top))
}

/// Adds the part of an object that lies between two heights, or says why there is none.
fn add_object(found: &mut FoundArena, object: &Object, band: HeightBand, inside: Option<[f64; 4]>) {
    let Object { label, bodies, .. } = object;
    let of_role = |role: Role| bodies.iter().filter(move |(own, _)| *own == role).map(|(_, body)| body);
    if object.is_zone() {
        let footprints = bodies.iter().filter_map(|(_, body)| body.footprint(ALL_HEIGHTS));
        let mut shapes: Vec<Shape> = footprints.filter(|shape| shape.segment.is_none()).collect();
        // Zones with one name count as one, as the faces of a mesh should.
        if bodies.len() > object.parts.len() {
            let name = format!("zone_{}", found.arena.zones.len() + 1);
            shapes.iter_mut().for_each(|shape| shape.name = Some(name.clone()));
        }
        if !shapes.is_empty() {
            return found.arena.zones.extend(shapes);
        }
    }
    let mut walls: Vec<Shape> = of_role(Role::Bounding).filter_map(|body| body.footprint(band.bounding)).collect();
    // Sensors see what is drawn, so a shape is a wall too unless a boundingObject stands in for it.
    let bounding = Solids::new(outline::inflate(extent_of(&walls), 1.0), &walls);
    let has_no_stand_in = |shape: &Shape| {
        let [x0, y0, x1, y1] = extent_of(std::slice::from_ref(shape));
        let centre = Point::new(x0 + x1, y0 + y1) * 0.5;
        let reach = 0.01;
        let is_face = shape.segment.is_some() || shape.polygon.is_some();
        let [x0, y0, x1, y1] = outline::inflate(bounding.bounds, reach - 1.0);
        let is_near = (x0..=x1).contains(&centre.x) && (y0..=y1).contains(&centre.y);
        walls.is_empty() || !is_near || (!is_face && bounding.has_room(centre, reach))
    };
    let seen: Vec<Shape> =
        of_role(Role::Visible).filter_map(|body| body.footprint(band.visible)).filter(has_no_stand_in).collect();
    let is_only_seen = !seen.is_empty();
    walls.extend(seen);

    let [x0, y0, x1, y1] = extent_of(&walls);
    let is_outside = |[left, bottom, right, top]: [f64; 4]| x1 < left || x0 > right || y1 < bottom || y0 > top;
    if !walls.is_empty() && inside.is_some_and(is_outside) {
        return found.skipped.push(format!("{label}: it is outside the arena"));
    }
    let mut reasons: BTreeSet<String> = object.parts.iter().filter_map(|part| band.misses(part)).collect();
    if walls.is_empty() && reasons.is_empty() && object.parts.iter().any(|part| part.heights[1] >= band.visible[0]) {
        reasons.insert("has no body at the robot's height".into());
    }
    let subject = if walls.is_empty() && reasons.len() == 1 { "it" } else { "part of it" };
    found.skipped.extend(reasons.iter().map(|reason| format!("{label}: {subject} {reason}")));
    if is_only_seen {
        found.notes.push(format!("{label} is a wall here, though in Webots it is only seen."));
    }
    if object.can_move && !walls.is_empty() {
        found.skipped.push(format!("{label}: its physics; it can be pushed in Webots, and is a fixed wall here"));
    }
    found.arena.walls.append(&mut walls);
}

/// The bounds of a world that has no arena node: its outer walls if it has such, and else all that is in it.
fn open_bounds(
    scene: &Scene,
    ground: impl Iterator<Item = [f64; 4]>,
    found: &mut FoundArena,
    radius: f64,
) -> Option<[f64; 4]> {
    let walls = &found.arena.walls;
    let around_walls @ [x0, y0, x1, y1] = extent_of(walls);
    let robots = || scene.robots.iter().map(|robot| flat(robot.place));
    if is_framed(walls, radius) && robots().all(|at| (x0..x1).contains(&at.x) && (y0..y1).contains(&at.y)) {
        return Some(around_walls.map(round_to_micro));
    }
    let mut boxes: Vec<[f64; 4]> = scene.floors.iter().map(|floor| square_bounds(&floor.edge)).chain(ground).collect();
    if boxes.is_empty() && walls.is_empty() {
        return None;
    }
    // With no floor to go by, there is room to drive round everything.
    let margin = if boxes.is_empty() { 6.0 * radius } else { 0.0 };
    if !walls.is_empty() {
        boxes.push(outline::inflate(around_walls, margin));
    }
    boxes.extend(robots().map(|Point { x, y }| outline::inflate([x, y, x, y], margin)));
    found.notes.push("The world is open at its edge, and the arena has a wall there.".into());
    Some(
        extent(boxes.iter().flat_map(|&[x0, y0, x1, y1]| [Point::new(x0, y0), Point::new(x1, y1)])).map(round_to_micro),
    )
}
