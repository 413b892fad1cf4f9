//! What there is to choose from: presets, goals, robots and the folder's own files.

use super::folder::{Folder, TASK, WEIGHTS};
use crate::Result;
use glassbot_controllers::units::Units;
use glassbot_formats::experiment::{first_arena, preset_robot};
use glassbot_formats::{NoFiles, presets};
use glassbot_interop::import::endings;
use glassbot_report::pictures;
use glassbot_simulation::Task;
use glassbot_simulation::task::{Arena, Robot, SensorKind};
use serde_json::{Value, json};
use toml::Table;

const MOST_FILES_LISTED: usize = 24;
const PICTURE_PIXELS: f64 = 200.0;

/// A preset whose score and trainer suit any arena that has what it needs.
pub struct Goal {
    pub preset: &'static str,
    words: &'static str,
    /// The robot needs a sensor of one of these kinds.
    senses: &'static [SensorKind],
    is_in: fn(&Arena) -> bool,
    /// What to do about an arena that lacks it.
    advice: &'static str,
}

pub const GOALS: [Goal; 4] = [
    Goal {
        preset: "maze-best",
        words: "Visit every zone",
        senses: &[SensorKind::Distance, SensorKind::Bumper],
        is_in: |arena| !arena.zones.is_empty(),
        advice: "There is no zone to visit, so the robot will only explore. Draw one with the Zone tool.",
    },
    Goal {
        preset: "explore",
        words: "Explore the floor",
        senses: &[SensorKind::Distance, SensorKind::Bumper],
        is_in: |_| true,
        advice: "",
    },
    Goal {
        preset: "goal-seek",
        words: "Reach the light",
        senses: &[SensorKind::GoalBearing, SensorKind::GoalDistance, SensorKind::Light],
        // Where there is no light, each trial draws a place for one.
        is_in: |_| true,
        advice: "",
    },
    Goal {
        preset: "line-race",
        words: "Follow the line",
        senses: &[SensorKind::Floor],
        is_in: |arena| arena.track.is_some(),
        advice: "This goal needs a line. Draw one with the Line tool.",
    },
];

impl Goal {
    pub fn suits(&self, robot: &Robot) -> bool {
        self.senses.iter().any(|&kind| robot.has_sensor(kind))
    }

    /// What the task still needs for this goal, as advice.
    pub fn missing_from(&self, task: &Task) -> Option<String> {
        if !task.arenas[0].with_each_layout().iter().any(self.is_in) {
            return Some(self.advice.into());
        }
        let sensor = self.senses[0].noun();
        (!self.suits(&task.robot)).then(|| format!("This goal needs a {sensor}, and this robot has none."))
    }
}

/// The goal that a task's text takes as its `base`, or is a copy of.
pub fn goal_of(text: &str) -> Option<&'static Goal> {
    let table: Table = text.parse().ok()?;
    let name = table.get("base").or(table.get("name"))?.as_str()?;
    GOALS.iter().find(|goal| goal.preset == name)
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
    let goals = GOALS.iter().filter(|goal| presets::text(goal.preset).is_some());
    let endings = [endings(), vec![".toml".into()]].concat();
    let can_open = |name: &String| {
        let has_ending = endings.iter().any(|ending| name.to_lowercase().ends_with(ending));
        has_ending && ![TASK, WEIGHTS].contains(&name.as_str())
    };
    json!({
        "folder": folder.root.to_string_lossy(),
        "presets": presets::TASKS.iter().map(preset).collect::<Vec<_>>(),
        "robots": presets::ROBOTS.iter().filter_map(robot).collect::<Vec<_>>(),
        "goals": goals.map(|goal| json!({ "name": goal.preset, "words": goal.words })).collect::<Vec<_>>(),
        "files": folder.list("").into_iter().filter(can_open).take(MOST_FILES_LISTED).collect::<Vec<_>>(),
    })
}

pub fn picture(preset: &str) -> Result<String> {
    let (arena, _) = first_arena(preset, &NoFiles)?;
    Ok(pictures::plan(&arena.with_each_layout()[0], PICTURE_PIXELS).as_str().into())
}
