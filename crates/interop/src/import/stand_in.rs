//! Says which robot drives in an imported arena, and whether it is the file's own.

use super::advice::ROBOT;
use super::arena::FoundArena;
use glassbot_formats::Result;
use glassbot_formats::{experiment, presets};
use glassbot_simulation::task::Robot;

/// The robot that a file has.
#[derive(Clone, Debug)]
pub struct FileRobot {
    /// What messages call it.
    pub label: String,
    /// The built-in robot that models it, if one does.
    pub preset: Option<RobotPreset>,
    /// The kinds of the things that are plugged into it.
    pub extensions: Vec<String>,
}

/// The built-in robot that models another program's.
#[derive(Clone, Copy, Debug)]
pub struct RobotPreset {
    /// Its name.
    pub name: &'static str,
    /// If its floor sensors are an extension: the built-in robot that has them, and that extension's kind.
    pub with_floor_sensors: Option<(&'static str, &'static str)>,
}

impl FileRobot {
    /// A remark about each of its extensions, but for the one that is `modelled`.
    pub(super) fn skipped_extensions(&self, modelled: Option<&str>) -> Vec<String> {
        let skipped = self.extensions.iter().filter(|kind| Some(kind.as_str()) != modelled);
        skipped
            .map(|kind| format!("{}: its {kind:.80}; what is plugged into a robot is not imported", self.label))
            .collect()
    }
}

/// The built-in robot with the same body and sensors.
fn preset_like(robot: &Robot) -> Result<Option<&'static str>> {
    for &(name, _) in presets::ROBOTS {
        let preset = experiment::preset_robot(name)?;
        let has_same_body = preset.radius == robot.radius && preset.axle == robot.axle;
        if has_same_body && preset.sensors == robot.sensors && preset.sensor_models == robot.sensor_models {
            return Ok(Some(name));
        }
    }
    Ok(None)
}

/// Gives a name for the task's `robot`, and adds to the remarks if it is not the file's own.
pub fn name(found: &mut FoundArena, robot: &Robot) -> Result<String> {
    let preset = preset_like(robot)?;
    let name = preset.map_or_else(|| format!("the task's robot of radius {} m", robot.radius), String::from);
    let Some(own) = &found.robot else {
        if !found.is_robot_chosen {
            found.notes.push(format!("The file has no robot, so {name} stands in; {ROBOT}."));
        }
        return Ok(name);
    };
    let extended = own.preset.and_then(|own| own.with_floor_sensors).filter(|&(with, _)| Some(with) == preset);
    found.skipped.extend(own.skipped_extensions(extended.map(|(_, extension)| extension)));
    let label = &own.label;
    found.skipped.extend(match own.preset.map(|own| own.name) {
        Some(matching) if Some(matching) == preset || extended.is_some() => None,
        Some(matching) => {
            Some(format!("{label}: {name} stands in for it; choosing the robot {matching} would match it"))
        }
        None => Some(format!("{label}: no built-in robot has its body and sensors, so {name} stands in")),
    });
    Ok(name)
}
