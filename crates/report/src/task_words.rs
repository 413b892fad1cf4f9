//! A task in plain words, for a reader who has not seen its file or the manual.

use crate::plot::{number, shortened};
use glassbot_analysis::survey::has_drops;
use glassbot_controllers::units::Units;
use glassbot_simulation::World;
use glassbot_simulation::task::{Contact, Robot};

const LONGEST_FORMULA: usize = 300;

/// The unit of a picture's axes.
pub(crate) fn length_unit(robot: &Robot) -> &'static str {
    if Units::of(robot).are_real { "m" } else { "units" }
}

fn length(robot: &Robot, value: f64) -> String {
    Units::of(robot).length(value)
}

/// What the robot is, where it drives, and what it has to do.
pub fn task(world: &World) -> String {
    let robot = &world.task.robot;
    let place = match &world.layouts[..] {
        [layout] => {
            let [x0, y0, x1, y1] = layout.arena.bounds;
            format!("an arena of {} by {}", length(robot, x1 - x0), length(robot, y1 - y0))
        }
        layouts => format!("one of {} layouts, numbered from 0", layouts.len()),
    };
    let steps = world.longest_trial();
    let contact = match world.task.trial.contact {
        Contact::End if has_drops(world) => "A fall, or touching a wall, ends the trial.",
        Contact::End => "Touching a wall ends the trial.",
        Contact::Block => "A wall blocks it, and the trial goes on.",
        Contact::Slide => "It slides along a wall that it touches.",
    };
    format!(
        "A robot {} wide, with {}, drives for up to {} in {place}, and succeeds if {}. {contact}",
        length(robot, width(robot)),
        sensors(robot),
        Units::of(robot).time(steps.into()),
        success(world),
    )
}

fn width(robot: &Robot) -> f64 {
    let furthest = |side: f64| robot.body.iter().map(|[_, y]| side * y).reduce(f64::max).unwrap_or(robot.radius);
    furthest(1.0) + furthest(-1.0)
}

/// How fast the robot decides and drives.
pub(crate) fn pace(robot: &Robot) -> String {
    let units = Units::of(robot);
    let top_speed = robot.max_command * robot.travel_per_command();
    let top_speed = top_speed.min(robot.max_speed.map_or(f64::INFINITY, |speed| speed * robot.time_step));
    let step = if units.are_real { format!("A step is {}. ", units.time(1.0)) } else { String::new() };
    format!("{step}Full speed is {}, which is a command of {}.", units.speed(top_speed), number(robot.max_command))
}

/// Such as "6 distance sensors and 1 floor sensor".
fn sensors(robot: &Robot) -> String {
    let mut counts = indexmap::IndexMap::new();
    for model in robot.measured_sensors().iter().map(|sensor| robot.model_of(sensor)) {
        let name = if model.scans { "lidar sector" } else { model.kind.noun() };
        *counts.entry(name).or_insert(0) += 1;
    }
    let counted = |(name, count): (&str, usize)| format!("{count} {name}{}", if count == 1 { "" } else { "s" });
    counts.into_iter().map(counted).collect::<Vec<_>>().join(" and ")
}

/// The formula for success in words, if each of the conditions that it joins with `and` is a usual one.
fn success(world: &World) -> String {
    let formula = &world.task.trial.success;
    let conditions: Option<Vec<String>> = formula.split(" and ").map(|part| condition(world, part)).collect();
    match conditions {
        Some(conditions) => format!("it {}", conditions.join(" and ")),
        None => format!("`{}` holds at the end", shortened(formula, LONGEST_FORMULA)),
    }
}

fn condition(world: &World, formula: &str) -> Option<String> {
    if let Some(choices) = formula.trim().strip_prefix("if(zone_count > 0,").and_then(|rest| rest.strip_suffix(')')) {
        let (with_zones, without) = choices.split_once(',')?;
        return match world.layouts.iter().filter(|layout| layout.zone_count() > 0).count() {
            0 => condition(world, without),
            count if count == world.layouts.len() => condition(world, with_zones),
            _ => None,
        };
    }
    let is_zone = |name: &str| {
        world.layouts.iter().flat_map(|layout| &layout.arena.zones).any(|zone| zone.name.as_deref() == Some(name))
    };
    Some(match formula.split_whitespace().collect::<Vec<_>>()[..] {
        ["not", "crashed"] if has_drops(world) => "never falls or touches a wall".into(),
        ["not", "crashed"] => "never touches a wall".into(),
        ["progress", ">" | ">=", "1"] => "follows the line for a whole lap".into(),
        ["zones", "==" | ">=", "zone_count"] => "visits every zone".into(),
        ["zones", ">=", count] => format!("visits at least {} of the zones", count.parse::<u32>().ok()?),
        ["light_distance", "<" | "<=", limit] => {
            format!("ends within {} of the light", length(&world.task.robot, limit.parse().ok()?))
        }
        ["coverage", ">" | ">=", share] => {
            format!("covers {}% of the floor that it can reach", number(100.0 * share.parse::<f64>().ok()?))
        }
        [part, ">=", count] if world.task.score.parts.get(part).is_some_and(|formula| formula == "sum(new_cell)") => {
            let side = length(&world.task.robot, world.task.trial.cell_size?);
            format!("visits at least {} squares of a {side} grid", count.parse::<u32>().ok()?)
        }
        [name] => format!("ends in the zone “{}”", name.strip_prefix("in_").filter(|zone| is_zone(zone))?),
        _ => return None,
    })
}
