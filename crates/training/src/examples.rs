//! A small task for the unit tests.

use glassbot_simulation::World;

const TASK: &str = r#"
trial = {}
test = { trials = 10 }
score = { total = "mean(left_wheel + right_wheel)", reward = "left_wheel + right_wheel" }
arenas = [{ bounds = [0, 0, 2, 2], steps = 10, starts = [[1, 1, 0]] }]

[robot]
radius = 0.03
axle = 0.05
wheel_radius = 0.02
command_unit = 0.01
max_command = 100
speeds = [-100, 0, 100]
time_step = 0.1
motion = "arc"
levels = { FAR = 0, MID = 100, NEAR = 500 }
sensors = [{ name = "left", model = "ir", angle = 30 }, { name = "right", model = "ir", angle = -30 }]
sensor_models.ir = { kind = "distance", response = [[0, 1000], [0.1, 0]], whole = true }
"#;

/// A robot with two distance sensors in an empty arena. The score is the mean of the two wheel commands' sum.
pub fn world() -> World {
    World::new(toml::from_str(TASK).unwrap()).unwrap()
}
