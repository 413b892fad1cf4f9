//! The command itself: what it writes, prints and refuses.

use super::samples::{self, HOSTILE_TITLE};
use crate::common::render;
use crate::common::{Scratch, data};
use glassbot_interop::export::Format;
use serde_json::json;

#[test]
fn c_reads_like_the_rules_and_has_only_integers() {
    let scratch = Scratch::new();
    let result = scratch.json(&[
        "export",
        &data("rules/table4.csv"),
        "--task",
        "maze-rbf",
        "--to",
        "C",
        "--out",
        "a",
        "--name",
        "walls",
    ]);
    assert_eq!(result["files"], json!(["a/walls.h", "a/walls.c"]));
    assert_eq!((&result["sensors"][7], &result["time_step"]), (&json!("ps7"), &json!(0.128)));
    let code = scratch.read("a/walls.h") + &scratch.read("a/walls.c");
    assert!(
        code.contains("if (left_level == LEVEL_FAR && front_level == LEVEL_NOWHERE && right_level == LEVEL_NOWHERE)")
    );
    assert!(code.contains("#define WALLS_TIME_STEP_US 128000UL"));
    assert!(!["float", "double", "alloc", "controller_"].iter().any(|word| code.contains(word)), "{code}");
}

#[test]
fn the_papers_string_prints_back_unchanged() {
    let (scratch, paper) = (Scratch::new(), data("rules/paper.fsm"));
    let string = std::fs::read_to_string(&paper).unwrap();
    scratch.text(&["import", &paper, "--out", "paper.toml"]);
    assert_eq!(scratch.text(&["export", "paper.toml", "--to", "fsm"]).trim(), string.trim());
    scratch.text(&["export", "paper.toml", "--to", "fsm", "--out", "a"]);
    assert_eq!(scratch.read("a/controller.fsm").trim(), string.trim());
    scratch.refuses(&["export", "a/controller.fsm", "--to", "fsm", "--out", "a"], &["also an input"]);
    scratch.refuses(&["export", &data("rules/table4.csv"), "--to", "fsm"], &["only a Mealy machine"]);
}

#[test]
fn it_replaces_its_own_files_and_no_others() {
    let scratch = Scratch::new();
    let rules = "timid.toml";
    scratch.text(&["import", &data("rules/timid.csv"), "--out", rules]);
    for format in ["c", "python", "webots", "dot"].repeat(2) {
        scratch.text(&["export", rules, "--to", format, "--out", "a"]);
    }
    scratch.write("controller.c", "int main(void) {}");
    scratch.refuses(&["export", rules, "--to", "c", "--out", "."], &["controller.c", "--force"]);
    assert_eq!(scratch.read("controller.c"), "int main(void) {}");
    assert!(!scratch.path("controller.h").exists());
}

#[test]
fn bad_requests_are_refused() {
    let scratch = Scratch::new();
    let rules = "timid.toml";
    scratch.text(&["import", &data("rules/timid.csv"), "--out", rules]);
    let refuses = |more: &[&str], words| scratch.refuses(&[&["export", rules], more].concat(), words);
    scratch.write("file", "");
    scratch.write("tight.toml", "format = 1\n[arena]\nbounds = [0, 0, 1, 1]\nsteps = 9\nstarts = [[0, 0, 0]]\n");
    refuses(&["--to", "pyhton", "--out", "a"], &["did you mean `python`"]);
    refuses(&["--to", "c"], &["--out"]);
    refuses(&["--to", "c", "--out", "file"], &["name a folder"]);
    refuses(&["--to", "c", "--out", "a", "--name", "../up"], &["--name"]);
    refuses(&["--to", "c", "--out", "a", "--set", "robot.axle=1"], &["--task"]);
    refuses(&["--to", "c", "--out", "a", "--task", "light-net"], &["timid.toml"]);
    refuses(&["--to", "webots", "--out", "a", "--arena", "tight.toml"], &["tight.toml:5", "inside a wall"]);
    assert!(!scratch.path("a").exists());
}

#[test]
fn a_task_replaces_the_robot() {
    let scratch = Scratch::new();
    let rules = "timid.toml";
    scratch.text(&["import", &data("rules/timid.csv"), "--out", rules]);
    let task = ["--task", "maze-rbf", "--set", "robot=khepera"];
    let result = scratch.json(&[&["export", "timid.toml", "--to", "python", "--out", "a"], &task[..]].concat());
    assert_eq!(result["sensors"][0], "ds0");
    assert!(scratch.read("a/controller.py").contains("max(readings[SENSOR_DS0], readings[SENSOR_DS1])"));
}

/// The tests that need compilers also run this title, and awkward names, through them.
#[test]
fn a_title_changes_nothing_but_its_own_letters() {
    let marks =
        |text: &String| -> String { text.chars().filter(|c| !c.is_alphanumeric() && !" _".contains(*c)).collect() };
    for mut saved in samples::all() {
        for format in [Format::C, Format::Python, Format::Webots, Format::Dot] {
            let [plain, hostile] = ["plain", HOSTILE_TITLE].map(|title| {
                saved.name = title.into();
                render(&saved, format, "a").unwrap().files.iter().map(|file| marks(&file.1)).collect::<Vec<_>>()
            });
            assert_eq!(plain, hostile);
        }
    }
}

#[test]
fn a_name_that_is_no_word_never_reaches_code() {
    let mut saved = samples::imported("rules/paper.fsm");
    let glassbot::Controller::Machine(machine) = &mut saved.controller else { panic!("it is a machine") };
    machine.states[0].name = "a */ b".into();
    assert!(render(&saved, Format::C, "a").unwrap_err().to_string().contains("is not a name"));
}

#[test]
fn the_sectors_of_a_ros_node_tile_the_lidars_field() {
    let scratch = Scratch::new();
    scratch.write("a.rules", "otherwise: forward");
    for (rays, field, sectors) in [(30, 200, 5), (5, 200, 5), (8, 360, 4), (3, 90, 1)] {
        let lidar = format!("robot.lidar={{ rays = {rays}, field = {field}, range = [0.1, 2], sectors = {sectors} }}");
        let export = ["export", "a.rules", "--task", "goal-seek", "--to", "ros2", "--name", "a", "--out", "code"];
        scratch.text(&[&export[..], &["--set", &lidar, "--set", "robot.inputs=[]"]].concat());
        let node = scratch.read("code/a/a/node.py");
        let sensors = node.lines().filter(|line| line.contains("Sensor(\"scan\""));
        let widths: Vec<i32> = sensors.map(|line| line.split(", ").nth(4).unwrap().parse().unwrap()).collect();
        assert_eq!(widths, vec![field / sectors; sectors as usize], "{lidar}");
    }
}

#[test]
fn a_ros_package_cannot_take_the_name_of_a_module_that_it_imports() {
    let scratch = Scratch::new();
    scratch.write("a.rules", "otherwise: forward");
    let export = ["export", "a.rules", "--task", "goal-seek", "--to", "ros2", "--name", "rclpy", "--out", "code"];
    scratch.refuses(&export, &["--name", "imports `rclpy`"]);
}
