//! What there is to choose from: presets, goals, robots and the folder's own files.

use super::folder::{Folder, TASK, WEIGHTS};
use crate::Result;
use crate::goal::Goal;
use glassbot_controllers::units::Units;
use glassbot_formats::experiment::{first_arena, preset_robot};
use glassbot_formats::{NoFiles, presets};
use glassbot_interop::import::endings;
use glassbot_report::pictures;
use glassbot_simulation::Task;
use serde_json::{Value, json};
use toml::Table;

const MOST_FILES_LISTED: usize = 24;
const PICTURE_PIXELS: f64 = 200.0;

/// What the task still needs for a goal, as advice.
pub fn missing_for(goal: Goal, task: &Task) -> Option<String> {
    let is_in_arena = goal.is_in(&task.arenas[0]);
    match goal {
        Goal::Zones if !is_in_arena => {
            Some("There is no zone to visit, so the robot will only explore. Draw one with the Zone tool.".into())
        }
        Goal::Line if !is_in_arena => {
            Some("This goal needs a line. Draw one with the Line tool, or open a picture of one under New task.".into())
        }
        _ if goal.suits(&task.robot) => None,
        _ => Some(format!("This goal needs a {}, and this robot has none.", goal.senses()[0].noun())),
    }
}

/// The goal that a task's text takes as its `base`, or whose name or score it has copied.
pub fn goal_of(text: &str) -> Option<Goal> {
    let table: Table = text.parse().ok()?;
    let name = table.get("base").or(table.get("name")).and_then(toml::Value::as_str);
    let has_its_score = |goal: &Goal| {
        let preset = presets::text(goal.preset()).and_then(|text| text.parse::<Table>().ok());
        preset.is_some_and(|preset| preset.get("score") == table.get("score"))
    };
    Goal::ALL.into_iter().find(|goal| Some(goal.preset()) == name).or_else(|| Goal::ALL.into_iter().find(has_its_score))
}

/// The built-in robot that a task's text names, itself or through the presets that it is based on.
pub fn robot_of(text: &str) -> Option<String> {
    let table: Table = text.parse().ok()?;
    match table.get("robot") {
        Some(robot) => {
            let name = robot.get("base").unwrap_or(robot).as_str()?;
            presets::ROBOTS.iter().any(|(own, _)| *own == name).then(|| name.into())
        }
        None => robot_of(&presets::text(table.get("base")?.as_str()?)?),
    }
}

/// The first sentence of a preset's opening comment.
fn summary(text: &str) -> String {
    let comment = text.lines().map_while(|line| line.strip_prefix("# ")).collect::<Vec<_>>().join(" ");
    comment.split_inclusive(". ").next().unwrap_or_default().trim().into()
}

pub fn catalogue(folder: &Folder) -> Value {
    let preset = |&(name, text): &(&str, &str)| {
        // The papers' experiments keep their own robots, which are ideal.
        let robot = robot_of(text).and_then(|name| preset_robot(&name).ok());
        let is_real = robot.is_some_and(|robot| !robot.imperfections.are_none());
        json!({ "name": name, "words": summary(text), "is_real": is_real })
    };
    let robot = |&(name, text): &(&str, &str)| {
        let robot = preset_robot(name).ok()?;
        let [in_metres, is_real] = [Units::of(&robot).are_real, !robot.imperfections.are_none()];
        Some(json!({ "name": name, "words": summary(text), "in_metres": in_metres, "is_real": is_real }))
    };
    let endings = [endings(), vec![".toml".into()]].concat();
    let can_open = |name: &String| {
        let has_ending = endings.iter().any(|ending| name.to_lowercase().ends_with(ending));
        has_ending && ![TASK, WEIGHTS].contains(&name.as_str())
    };
    json!({
        "folder": folder.root.to_string_lossy(),
        "presets": presets::TASKS.iter().map(preset).collect::<Vec<_>>(),
        "robots": presets::ROBOTS.iter().filter_map(robot).collect::<Vec<_>>(),
        "goals": Goal::ALL.map(|goal| json!({ "name": goal.preset(), "words": goal.words() })),
        "files": folder.list("").into_iter().filter(can_open).take(MOST_FILES_LISTED).collect::<Vec<_>>(),
    })
}

pub fn picture(preset: &str) -> Result<String> {
    let (arena, _) = first_arena(preset, &NoFiles)?;
    Ok(pictures::plan(&arena.with_each_layout()[0], PICTURE_PIXELS).as_str().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_renamed_copy_of_a_preset_keeps_its_goal() {
        for goal in Goal::ALL {
            let mut table: Table = presets::text(goal.preset()).unwrap().parse().unwrap();
            table.insert("name".into(), "mine".into());
            assert_eq!(goal_of(&table.to_string()), Some(goal));
        }
        assert_eq!(goal_of(&presets::text("light-net").unwrap()), None);
    }
}
