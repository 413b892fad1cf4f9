//! Imperfect robots: each imperfection against its closed form, who has them, and tolerances.

mod measuring;

use crate::common::Scratch;
use glassbot::LoadedExperiment;
use glassbot::data::{Imperfection, Imperfections, Interval};
use glassbot_statistics::mean;
use serde_json::{Value, json};

/// Its one sensor is at its centre, and reads 1100 less 1 for each millimetre, or 100 in open space.
const TASK: &str = r#"
arena = { bounds = [0, 0, 4, 4], steps = 20, starts = [[2, 2, 0]] }
score.total = "0"
trial.success = "not crashed"

[robot]
radius = 0.05
axle = 0.1
wheel_radius = 0.02
command_unit = 0.01
max_command = 1000
time_step = 0.1
motion = "arc"
sensors = [{ name = "eye", model = "infrared" }]
sensor_models.infrared = { kind = "distance", response = [[0, 1100], [1, 100]] }
levels = { FAR = 0, NEAR = 500 }
"#;
const TIME_STEP: f64 = 0.1;
const AXLE: f64 = 0.1;
/// Metres a second for a command of 1.
const SPEED_UNIT: f64 = 0.01 * 0.02;
/// Half a metre from a wall, and facing it.
const AT_A_WALL: &str = "arena.starts=[[3.5, 2, 0]]";

/// It speeds up, and then reverses one wheel and slows the other.
const TWO_ARCS: &str = r#"
kind = "machine"
speed_unit = 1
inputs = [{ name = "eye", scale = 1, levels = ["FAR", "NEAR"], thresholds = [500] }]
states = [
    { name = "out", rules = ["if after 8 steps: drive -300, 100, go to back", "otherwise: drive 800, 600"] },
    { name = "back", rules = ["otherwise: drive -300, 100"] },
]
"#;

/// A folder with the task and some controllers.
fn bench() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("task.toml", TASK);
    scratch.write("arcs.toml", TWO_ARCS);
    scratch.write("still.csv", "eye,left_motor,right_motor\n*,0,0\n");
    scratch.write("straight.csv", "eye,left_motor,right_motor\n*,500,500\n");
    scratch
}

fn with_settings<'a>(command: &[&'a str], settings: &[&'a str]) -> Vec<&'a str> {
    command.iter().copied().chain(settings.iter().flat_map(|&setting| ["--set", setting])).collect()
}

/// One row of `eval --trace`.
#[derive(Debug, PartialEq)]
struct Step {
    /// x, y and heading in radians, before the move.
    pose: [f64; 3],
    reading: f64,
    commands: [f64; 2],
}

/// The steps of each trial of a robot with just these imperfections.
fn trials(controller: &str, imperfections: &str, count: usize, settings: &[&str]) -> Vec<Vec<Step>> {
    let scratch = bench();
    let imperfections = format!("robot.imperfections={{ {imperfections} }}");
    let count = count.to_string();
    let command = ["eval", controller, "task.toml", "--trials", &count, "--trace", "t.csv", "--set", &imperfections];
    scratch.text(&with_settings(&command, settings));
    let mut trials: Vec<Vec<Step>> = Vec::new();
    // A trial's last row has only its final pose.
    for line in scratch.read("t.csv").lines().skip(1).filter(|line| !line.ends_with(',')) {
        let cells: Vec<f64> = line.split(',').take(8).map(|cell| cell.parse().unwrap()).collect();
        let [_, step, x, y, heading, reading, left, right] = cells[..] else { panic!("{line}") };
        if step == 0.0 {
            trials.push(Vec::new());
        }
        trials.last_mut().unwrap().push(Step { pose: [x, y, heading.to_radians()], reading, commands: [left, right] });
    }
    trials
}

/// The mean speed of each wheel in each step, in commands, from the arc between one pose and the next.
fn wheel_speeds(steps: &[Step]) -> Vec<[f64; 2]> {
    let of_move = |pair: &[Step]| {
        let [x0, y0, before] = pair[0].pose;
        let [x1, y1, after] = pair[1].pose;
        let turn = (after - before).sin().asin();
        let course = before + turn / 2.0;
        let chord = (x1 - x0) * course.cos() + (y1 - y0) * course.sin();
        let arc = if turn == 0.0 { chord } else { chord * (turn / 2.0) / (turn / 2.0).sin() };
        [-1.0, 1.0].map(|side| (arc + side * turn * AXLE / 2.0) / TIME_STEP / SPEED_UNIT)
    };
    steps.windows(2).map(of_move).collect()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64, what: &str) {
    assert!((found - expected).abs() <= tolerance, "{what}: {found}, and not {expected}");
}

fn correlation(first: &[f64], second: &[f64]) -> f64 {
    covariance(first, second) / (covariance(first, first) * covariance(second, second)).sqrt()
}

fn covariance(first: &[f64], second: &[f64]) -> f64 {
    mean(&first.iter().zip(second).map(|(a, b)| a * b).collect::<Vec<_>>()) - mean(first) * mean(second)
}

/// A Kolmogorov-Smirnov test at the 0.1% level.
#[track_caller]
fn assert_uniform(mut values: Vec<f64>, [low, high]: [f64; 2], what: &str) {
    values.sort_by(f64::total_cmp);
    let count = values.len() as f64;
    for (rank, value) in values.iter().enumerate() {
        let share = (value - low) / (high - low);
        assert_near(share, 0.5, 0.501, what);
        assert_near(share, (rank as f64 + 0.5) / count, 1.95 / count.sqrt(), what);
    }
}

#[test]
fn sensor_imperfections_give_their_closed_forms() {
    let reading_at = |metres: f64| 1100.0 - 1000.0 * metres;
    let slanted = 0.5 / 30f64.to_radians().cos();
    for (imperfections, at_a_wall, in_open_space) in [
        ("", 600.0, 100.0),
        ("gain = 1.2", 720.0, 120.0),
        ("offset = -25", 575.0, 75.0),
        ("offset = 600", 1100.0, 700.0),
        ("offset = -200", 400.0, 0.0),
        ("reflectance = 0.8", reading_at(0.5 / 0.8), 100.0),
        ("reflectance = 0.4", 100.0, 100.0),
        ("misalignment = 30", reading_at(slanted), 100.0),
        ("gain = 0.5, offset = 7, reflectance = 0.8, misalignment = -30", 0.5 * reading_at(slanted / 0.8) + 7.0, 57.0),
    ] {
        let reading = |settings: &[&str]| trials("still.csv", imperfections, 1, settings)[0][0].reading;
        assert_near(reading(&[AT_A_WALL]), at_a_wall, 0.01, imperfections);
        assert_near(reading(&[]), in_open_space, 0.01, imperfections);
    }
}

#[test]
fn misalignment_turns_a_sensor_anticlockwise() {
    let facing_askew = ["arena.starts=[[3.5, 2, -30]]"];
    assert_near(trials("still.csv", "misalignment = 30", 1, &facing_askew)[0][0].reading, 600.0, 0.01, "reading");
}

#[test]
fn a_dull_wall_does_not_fool_a_range_finder() {
    let range_finder = [AT_A_WALL, "robot.sensor_models.infrared.response=[[0, 0], [1, 1000]]"];
    assert_near(trials("still.csv", "reflectance = 0.6", 1, &range_finder)[0][0].reading, 500.0, 0.01, "reading");
}

#[test]
fn a_range_is_drawn_uniformly_once_a_trial() {
    let settings = [AT_A_WALL, "arena.steps=3"];
    for (imperfection, readings) in [("gain = [0.8, 1.2]", [480.0, 720.0]), ("offset = [-25, 5]", [575.0, 605.0])] {
        let trials = trials("still.csv", imperfection, 1000, &settings);
        assert!(trials.iter().all(|steps| steps.iter().all(|step| step.reading == steps[0].reading)));
        assert_uniform(trials.iter().map(|steps| steps[0].reading).collect(), readings, imperfection);
    }
}

#[test]
fn dropouts_come_at_their_rate_and_never_twice_in_a_row() {
    for rate in [0.02, 0.2, 0.5] {
        let trials = trials("still.csv", &format!("dropout = {rate}"), 200, &[AT_A_WALL, "arena.steps=100"]);
        // For even steps and odd ones, so that no controller can learn which are safe.
        let mut dropouts = [0.0; 2];
        for steps in &trials {
            assert!(steps.windows(2).all(|pair| pair.iter().any(|step| step.reading != 100.0)));
            for (number, step) in steps.iter().enumerate() {
                if step.reading == 100.0 {
                    dropouts[number % 2] += 1.0;
                } else {
                    assert_near(step.reading, 600.0, 0.01, "a reading that is not dropped");
                }
            }
        }
        let [even, odd] = dropouts;
        assert_near((even + odd) / 20_000.0, rate, 4.0 * (rate / 20_000.0f64).sqrt(), "the rate");
        assert_near(even / (even + odd), 0.5, 0.15, "the share in even steps");
    }
}

/// A motor in continuous time. The acceleration is in commands a second.
#[derive(Clone, Copy)]
struct Motor {
    lag: f64,
    acceleration: f64,
    dead_band: f64,
    friction: f64,
    latency: f64,
}

const IDEAL: Motor = Motor { lag: 0.0, acceleration: f64::INFINITY, dead_band: 0.0, friction: 0.0, latency: 0.0 };

impl Motor {
    /// Its mean speed in each step, by Euler's method.
    fn integrate(&self, commands: &[f64]) -> Vec<f64> {
        const SLICES: usize = 20_000;
        let slice = TIME_STEP / SLICES as f64;
        let mut speed = 0.0;
        let mut means = vec![0.0; commands.len()];
        for index in 0..commands.len() * SLICES {
            let sent_at = (index as f64 + 0.5) * slice - self.latency;
            let command = if sent_at < 0.0 { 0.0 } else { commands[(sent_at / TIME_STEP) as usize] };
            let power = ((command.abs() / 1000.0 - self.friction) / (1.0 - self.friction)).max(0.0);
            let target = if command.abs() < self.dead_band { 0.0 } else { 1000.0 * power.copysign(command) };
            speed += ((target - speed) / self.lag.max(slice)).clamp(-self.acceleration, self.acceleration) * slice;
            means[index / SLICES] += speed / SLICES as f64;
        }
        means
    }

    #[track_caller]
    fn assert_is_simulated_by(&self, imperfections: &str, tolerance: f64) {
        let steps = &trials("arcs.toml", imperfections, 1, &[])[0];
        assert_eq!([steps[0].commands, steps[19].commands], [[800.0, 600.0], [-300.0, 100.0]]);
        for wheel in 0..2 {
            let commands: Vec<f64> = steps.iter().map(|step| step.commands[wheel]).collect();
            for (speeds, expected) in wheel_speeds(steps).iter().zip(self.integrate(&commands)) {
                assert_near(speeds[wheel], expected, tolerance, imperfections);
            }
        }
    }
}

#[test]
fn each_motor_imperfection_agrees_with_fine_integration() {
    for (imperfections, motor) in [
        ("", IDEAL),
        ("lag = 0.02", Motor { lag: 0.02, ..IDEAL }),
        ("lag = 0.3", Motor { lag: 0.3, ..IDEAL }),
        ("acceleration = 7", Motor { acceleration: 700.0, ..IDEAL }),
        ("acceleration = 45", Motor { acceleration: 4500.0, ..IDEAL }),
        ("dead_band = 100", Motor { dead_band: 100.0, ..IDEAL }),
        ("dead_band = 301", Motor { dead_band: 301.0, ..IDEAL }),
        ("friction = 0.2", Motor { friction: 0.2, ..IDEAL }),
        ("friction = 0.25, lag = 0.1", Motor { friction: 0.25, lag: 0.1, ..IDEAL }),
        ("latency = 0.03", Motor { latency: 0.03, ..IDEAL }),
        ("latency = 0.1", Motor { latency: 0.1, ..IDEAL }),
        ("latency = 0.27", Motor { latency: 0.27, ..IDEAL }),
        ("lag = 0.1, dead_band = 200, latency = 0.2", Motor { lag: 0.1, dead_band: 200.0, latency: 0.2, ..IDEAL }),
    ] {
        motor.assert_is_simulated_by(imperfections, 0.2);
    }
}

/// The simulator takes the slower of two responses, and spreads a late command over its step.
#[test]
fn combined_motor_imperfections_stay_within_a_tenth_of_top_speed() {
    for (lag, acceleration, latency) in [(0.1, 10.0, 0.06), (0.05, 30.0, 0.03), (0.1, 100.0, 0.05)] {
        let imperfections = format!("lag = {lag}, acceleration = {acceleration}, latency = {latency}");
        let motor = Motor { lag, acceleration: 100.0 * acceleration, latency, ..IDEAL };
        motor.assert_is_simulated_by(&imperfections, 100.0);
    }
}

#[test]
fn wheel_gain_scales_speeds_and_a_wider_axle_slows_turns() {
    for (imperfections, expected) in [("wheel_gain = 1.1", [880.0, 660.0]), ("axle = 1.25", [780.0, 620.0])] {
        let speeds = wheel_speeds(&trials("arcs.toml", imperfections, 1, &[])[0])[3];
        assert_near(speeds[0], expected[0], 0.1, imperfections);
        assert_near(speeds[1], expected[1], 0.1, imperfections);
    }
}

#[test]
fn each_wheel_draws_its_own_gain() {
    let trials = trials("straight.csv", "wheel_gain = [0.9, 1.1]", 1000, &["arena.steps=2"]);
    let [left, right] =
        [0, 1].map(|wheel| trials.iter().map(|steps| wheel_speeds(steps)[0][wheel]).collect::<Vec<_>>());
    assert_near(correlation(&left, &right), 0.0, 0.12, "the correlation");
    assert_uniform(left, [450.0, 550.0], "left");
    assert_uniform(right, [450.0, 550.0], "right");
}

#[test]
fn slip_is_independent_noise_of_its_stated_size() {
    let trials = trials("straight.csv", "slip = 0.05", 100, &["arena.steps=51"]);
    let speeds: Vec<[f64; 2]> = trials.iter().flat_map(|steps| wheel_speeds(steps)).collect();
    let [left, right] = [0, 1].map(|wheel| speeds.iter().map(|pair| pair[wheel]).collect::<Vec<_>>());
    assert_near(correlation(&left, &right), 0.0, 0.06, "the correlation of the wheels");
    for wheel in [left, right] {
        assert_near(mean(&wheel), 500.0, 1.5, "the mean");
        assert_near(covariance(&wheel, &wheel).sqrt(), 25.0, 1.0, "the deviation");
        assert_near(correlation(&wheel[1..], &wheel[..wheel.len() - 1]), 0.0, 0.06, "the correlation of steps");
    }
}

#[test]
fn imperfections_at_their_ideal_values_change_nothing() {
    let settings = ["arena.starts=[[3.3, 2, 10]]"];
    let none = &trials("arcs.toml", "", 1, &settings)[0];
    let each = Imperfection::ALL.map(|kind| format!("{} = {:?}", kind.key(), kind.ideal()));
    for imperfections in each.iter().chain([&each.join(", ")]) {
        assert_eq!(&trials("arcs.toml", imperfections, 1, &settings)[0], none, "{imperfections}");
    }
}

#[test]
fn an_imperfect_robot_gives_the_same_trials_on_any_number_of_threads() {
    let scratch = bench();
    let rules = crate::common::data("rules/table4.csv");
    let [one, two] = ["1", "2"].map(|threads| {
        let command = ["eval", &rules, "maze-rbf", "--trials", "700", "--threads", threads, "--per-trial", "t.csv"];
        let settings = ["robot=e-puck", "arena={ generate = 'loop-mazes', count = 2, steps = 60 }"];
        (scratch.json(&with_settings(&command, &settings)), scratch.read("t.csv"))
    });
    assert_eq!(one.0["trials"], 700);
    assert_eq!(one, two);
}

fn imperfections_of(text: &str) -> Imperfections {
    LoadedExperiment::parse(text, None, &[]).unwrap().experiment.task.robot.imperfections
}

#[test]
fn a_robot_that_states_nothing_is_modestly_imperfect_except_in_format_1() {
    let modest = imperfections_of(TASK);
    assert_eq!(modest.get(Imperfection::Gain), Interval { low: 0.9, high: 1.1 });
    assert_eq!(modest.get(Imperfection::Offset), Interval { low: -5.0, high: 5.0 });
    assert_eq!(imperfections_of(&format!("format = 2{TASK}")), modest);
    assert!(imperfections_of(&format!("format = 1{TASK}")).are_none());
    assert!(imperfections_of(&format!("{TASK}imperfections = false")).are_none());
    for format in [1, 2] {
        let stated = imperfections_of(&format!("format = {format}{TASK}imperfections.lag = 0.2"));
        assert_eq!(stated, Imperfections([(Imperfection::Lag, Interval::fixed(0.2))].into()));
    }
}

#[test]
fn a_base_means_todays_preset_and_a_format_1_base_stays_ideal() {
    let e_puck = imperfections_of("format = 1\nbase = 'maze-rbf'\nrobot = { base = 'e-puck', radius = 0.04 }");
    assert_eq!(e_puck.0.len(), Imperfection::ALL.len() - 3, "all but friction and the two of odometry");
    assert!(imperfections_of("format = 2\nbase = 'maze-rbf'").are_none());

    let scratch = Scratch::new();
    scratch.write("old.toml", format!("format = 1{TASK}"));
    let old = scratch.path("old.toml");
    assert!(imperfections_of(&format!("format = 2\nbase = {old:?}")).are_none());
    assert!(imperfections_of(&format!("format = 2\nbase = 'explore'\nrobot = {old:?}")).are_none());
}

#[test]
fn a_written_out_experiment_keeps_its_robots_imperfections() {
    for text in [TASK.into(), format!("format = 1{TASK}"), format!("{TASK}imperfections.lag = [0, 0.2]")] {
        let written = LoadedExperiment::parse(&text, None, &[]).unwrap().to_toml();
        assert_eq!(imperfections_of(&written), imperfections_of(&text));
    }
}

#[test]
fn show_lists_imperfections_and_the_key_that_turns_them_off() {
    let scratch = bench();
    let shown = scratch.text(&["show", "task.toml"]);
    assert!(shown.contains("`robot.imperfections = false`"), "{shown}");
    for (kind, interval) in imperfections_of(TASK).0 {
        let lists_it = |line: &str| line.trim().starts_with(kind.key()) && line.contains(&interval.to_string());
        assert!(shown.lines().any(lists_it), "{kind:?} in {shown}");
    }
    assert!(!scratch.text(&["show", "task.toml", "--set", "robot.imperfections=false"]).contains("misalignment"));
}

#[test]
fn a_bad_imperfection_is_refused_with_its_line() {
    let scratch = Scratch::new();
    let place = format!("task.toml:{}:", TASK.lines().count() + 1);
    for bad in
        [" = true", ".gain = 0", ".gain = [1.2, 0.8]", ".lag = nan", ".lag = 'slow'", ".lagg = 1", ".latency = 9"]
    {
        scratch.write("task.toml", format!("{TASK}imperfections{bad}\n"));
        scratch.refuses(&["show", "task.toml"], &[&place]);
    }
}

fn check(scratch: &Scratch, controller: &str, settings: &[&str]) -> Value {
    let command = ["check", controller, "task.toml", "--json", "--trials", "100"];
    serde_json::from_slice(&scratch.command(&with_settings(&command, settings)).output().unwrap().stdout).unwrap()
}

#[test]
fn a_robot_that_stands_still_is_proved_under_each_imperfection() {
    let scratch = bench();
    let verdict = |setting: &str| {
        let small_room = "arena={ bounds = [0, 0, 0.5, 0.5], steps = 5 }";
        check(&scratch, "still.csv", &[small_room, &format!("robot.imperfections={setting}")])["verdict"].clone()
    };
    assert_eq!(verdict("false"), "proved");
    for kind in Imperfection::ALL {
        assert_eq!(verdict(&format!("{{ {} = 0.3 }}", kind.key())), "proved", "{kind:?}");
    }
}

/// The controller flees from a reading of `threshold`, and must stay where it is in open space.
#[test]
fn the_tolerance_table_finds_how_far_a_threshold_is_from_open_space() {
    let scratch = bench();
    scratch.write("jumpy.csv", "eye,left_motor,right_motor\nNEAR,-800,-800\n*,0,0\n");
    for (threshold, holds_at, fails_at) in [(101, 1.0, 1.5), (130, 30.0, 40.0)] {
        let level = format!("robot.levels.NEAR={threshold}");
        let checked = check(&scratch, "jumpy.csv", &["robot.imperfections=false", "trial.success=x > 1.99", &level]);
        let limits = checked["tolerances"]["limits"].as_array().unwrap();
        assert_eq!(limits.len(), Imperfection::ALL.len() - 3, "all but friction and the two of odometry");
        let offset = limits.iter().find(|limit| limit["imperfection"] == "offset").unwrap();
        assert_eq!(offset["holds_at"], json!([-holds_at, holds_at]));
        assert_eq!(offset["fails_at"], json!([-fails_at, fails_at]));
        assert_eq!(offset["harm"], "success_drops");

        let harmful = limits.iter().filter(|limit| !limit["harm"].is_null());
        assert_eq!(harmful.map(|limit| &limit["imperfection"]).collect::<Vec<_>>(), ["gain", "offset"]);
        assert_eq!(checked["tolerances"]["nearest"], "gain");
    }
}

#[test]
fn exported_code_asks_for_raw_readings_and_states_open_space() {
    let scratch = bench();
    for language in ["c", "python"] {
        let exported =
            scratch.json(&["export", "still.csv", "--task", "task.toml", "--to", language, "--out", language]);
        let files = exported["files"].as_array().unwrap();
        let code: String = files.iter().map(|file| scratch.read(file.as_str().unwrap())).collect();
        assert!(code.contains("Do not calibrate the readings"), "{language}");
        assert!(code.contains("eye: distance sensor facing 0 degrees, reads 100 to 1100, and about 100 in open space"));
    }
}

/// This task is solved only by a sluggish robot.
#[test]
fn the_tolerance_table_tries_no_better_robot_than_the_tasks() {
    let scratch = bench();
    scratch.write("back.csv", "eye,left_motor,right_motor\n*,-800,-800\n");
    let settings = ["robot.imperfections={ acceleration = 0.05 }", "trial.success=x > 1.99"];
    let checked = check(&scratch, "back.csv", &settings);
    assert_eq!(checked["tolerances"]["baseline"]["success_rate"], 1.0);
    let limits = checked["tolerances"]["limits"].as_array().unwrap();
    let limit = limits.iter().find(|limit| limit["imperfection"] == "acceleration").unwrap();
    assert!(limit["fails_at"].is_null() && limit["holds_at"] == 0.005, "{limit}");
}
