//! A ROS 2 package: the exported Python, and a node that joins it to a laser scan, odometry and `cmd_vel`.

use super::code::Code;
use super::output::{Rendered, banner, fill};
use askama::Template;
use glassbot_controllers::units::to_digits;
use glassbot_formats::controller::ControllerFile;
use glassbot_formats::{InputError, Result};
use glassbot_simulation::task::{Robot, Sensor, SensorKind};

/// Two scans of a TurtleBot's 5 Hz lidar may go missing before the robot stops.
const LEAST_STALE_SECONDS: f64 = 0.5;
/// Metres. It is inside Nav2's 0.25, which leaves room for the odometry's error.
const GOAL_TOLERANCE: f64 = 0.15;
/// What the package imports, and so must not be called.
const IMPORTED: [&str; 9] =
    ["rclpy", "geometry_msgs", "nav_msgs", "sensor_msgs", "setuptools", "math", "os", "signal", "typing"];

#[derive(Template)]
#[template(path = "export/ros2/node.py.jinja", escape = "none")]
struct Node<'a> {
    banner: &'a str,
    name: &'a str,
    robot: &'a Robot,
    sensors: Vec<NodeSensor<'a>>,
    seeks_goal: bool,
    stale_after: f64,
    goal_tolerance: f64,
}

struct NodeSensor<'a> {
    name: &'a str,
    /// The arguments of the node's `Sensor`.
    fields: String,
}

#[derive(Template)]
#[template(path = "export/ros2/package.xml.jinja", escape = "none")]
struct Manifest<'a> {
    banner: &'a str,
    name: &'a str,
}

#[derive(Template)]
#[template(path = "export/ros2/setup.py.jinja", escape = "none")]
struct Setup<'a> {
    name: &'a str,
}

pub fn render(saved: &ControllerFile, name: &str) -> Result<Rendered> {
    if IMPORTED.contains(&name) {
        return Err(InputError::in_option(
            "name",
            format_args!("the package imports `{name}`, so it needs another name"),
        ));
    }
    let (robot, banner) = (&saved.robot, &banner(saved));
    let sensors = robot.measured_sensors().iter().map(|sensor| node_sensor(robot, sensor)).collect::<Result<_>>()?;
    let node = Node {
        banner,
        name,
        robot,
        sensors,
        seeks_goal: robot.senses_goal(),
        stale_after: robot.time_step.max(LEAST_STALE_SECONDS),
        goal_tolerance: GOAL_TOLERANCE,
    };
    let scripts = format!("[develop]\nscript_dir=$base/lib/{name}\n[install]\ninstall_scripts=$base/lib/{name}\n");
    let files = [
        ("package.xml".into(), fill(Manifest { banner, name })),
        ("setup.py".into(), fill(Setup { name })),
        ("setup.cfg".into(), scripts),
        (format!("resource/{name}"), String::new()),
        (format!("{name}/__init__.py"), String::new()),
        (format!("{name}/controller.py"), Code::python(saved)),
        (format!("{name}/node.py"), fill(node)),
    ];
    Ok(Rendered {
        files: files.map(|(file, text)| (format!("{name}/{file}"), text)).into(),
        notes: vec!["the node is tested against a stand-in for rclpy, and has not run under ROS.".into()],
        footprint: None,
    })
}

fn node_sensor<'a>(robot: &Robot, sensor: &'a Sensor) -> Result<NodeSensor<'a>> {
    let model = robot.model_of(sensor);
    let refuse = |why: &str| {
        let message =
            format!("the node reads one scan and odometry, and `{}` is {why}; try the format `python`", sensor.name);
        Err(InputError::in_option("to", message))
    };
    let first_ranging = robot.sensors.iter().find(|other| robot.model_of(other).kind == SensorKind::Distance);
    let kind = match model.kind {
        SensorKind::Distance if first_ranging.is_some_and(|first| [first.x, first.y] != [sensor.x, sensor.y]) => {
            return refuse("no sector of one lidar: it is not where the first distance sensor is");
        }
        SensorKind::Distance => "scan",
        SensorKind::GoalBearing => "goal-bearing",
        SensorKind::GoalDistance => "goal-distance",
        SensorKind::Light | SensorKind::Floor | SensorKind::Bumper | SensorKind::Variable | SensorKind::Formula => {
            return refuse(&format!("a {}", model.kind.noun()));
        }
    };
    let table: Vec<(f64, f64)> = model.response.iter().map(|row| (row[0], row[1])).collect();
    let Sensor { x, y, angle, .. } = sensor;
    let (cone, nothing, is_whole) =
        (sector_width(robot, sensor), model.reading_of_nothing(), if model.whole { "True" } else { "False" });
    let fields = format!("{kind:?}, {x}, {y}, {angle}, {cone}, {table:?}, {nothing}, {is_whole}");
    Ok(NodeSensor { name: &sensor.name, fields })
}

/// The degrees that a sensor covers. A lidar's simulated rays only sample its sector, which reaches half a ray's
/// spacing past the outer ones, or else to the next sector. So the sectors leave no beam of the real scan out.
fn sector_width(robot: &Robot, sensor: &Sensor) -> f64 {
    let model = robot.model_of(sensor);
    if !model.scans {
        return model.cone;
    }
    let others = robot.sensors.iter().filter(|other| other.model == sensor.model && other.name != sensor.name);
    let turns = others.map(|other| (other.angle - sensor.angle).rem_euclid(360.0));
    let to_next_sector = turns.map(|turn| turn.min(360.0 - turn)).reduce(f64::min);
    let sampled = (model.rays > 1).then(|| model.cone * f64::from(model.rays) / f64::from(model.rays - 1));
    let width = sampled.into_iter().chain(to_next_sector).reduce(f64::min).unwrap_or(0.0);
    to_digits(width.clamp(model.cone.min(360.0), 360.0), 8)
}
