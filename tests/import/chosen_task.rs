//! The goal, the robot and the starts that an imported arena gets.

use super::*;
use crate::common::data;
use glassbot_simulation::World;
use serde_json::Value;

/// What `import` says of a file, and the task that it writes.
fn imported(path: &str, options: &[&str]) -> (Value, Task) {
    let scratch = Scratch::new();
    let said = scratch.json(&[&["import", path, "--out", "a.toml"], options].concat());
    (said, LoadedExperiment::load(scratch.path("a.toml").to_str().unwrap(), &[]).unwrap().experiment.task)
}

fn case(name: &str, options: &[&str]) -> (Value, Task) {
    imported(&data(&format!("cases/arenas/{name}")), options)
}

/// Where the first thousand trials of training and of the test begin.
fn starts_of(task: &Task) -> Vec<Point> {
    let mut as_trained = task.clone();
    as_trained.test.starts = task.trial.starts;
    as_trained.test.clearance = task.trial.clearance;
    let starts = |task: Task| {
        let world = World::new(task).unwrap();
        let trials = world.test_trials(1);
        (0..1000).map(move |trial| world.start_of(&trials, trial).unwrap())
    };
    [as_trained, task.clone()].into_iter().flat_map(starts).map(|at| Point::new(at.x, at.y)).collect()
}

fn robot_named(name: &str) -> glassbot_simulation::task::Robot {
    LoadedExperiment::load("explore", &[format!("robot={name}")]).unwrap().experiment.task.robot
}

#[test]
fn zones_decide_the_goal() {
    assert_eq!(case("one-wall.wbt", &[]).0["task"], "explore");
    assert_eq!(case("mouse.txt", &[]).0["task"], "maze-best");
    let zones = "arena.zones=[{ box = [0, 0, 0.2, 0.2] }]";
    assert_eq!(case("one-wall.wbt", &["--set", zones]).0["task"], "maze-best");
    assert_eq!(case("one-wall.wbt", &["--set", zones, "--task", "maze-safe"]).0["task"], "maze-safe");
    let (scratch, world) = (Scratch::new(), data("cases/arenas/one-wall.wbt"));
    for task in ["maze-q", "maze-rbf"] {
        scratch.refuses(&["import", &world, "--task", task, "--out", "a.toml"], &[task, "this arena has none"]);
    }
    assert!(!scratch.path("a.toml").exists());
}

#[test]
fn a_worlds_robot_picks_its_preset() {
    let (said, task) = case("one-wall.wbt", &[]);
    assert_eq!((&said["robot"], said["skipped"].to_string()), (&"e-puck".into(), "[]".into()));
    assert_eq!(task.robot.sensor_models, robot_named("e-puck").sensor_models);
    assert_eq!(task.robot.speeds, super::task().robot.speeds);

    // Only a Khepera fits at this start.
    let scratch = Scratch::new();
    scratch.write("a.wbt", "#VRML_SIM R2023b utf8\nRectangleArena {} Khepera1 { translation 0.468 0 0 }");
    let (_, task) = imported(scratch.path("a.wbt").to_str().unwrap(), &[]);
    assert_eq!(task.robot.sensors, robot_named("khepera").sensors);
    assert_eq!(task.arenas[0].starts, [[0.468, 0.0, 0.0]]);
}

#[test]
fn the_users_choice_of_robot_comes_first() {
    let of_paper = ["--task", "maze-rbf", "--set", "arena.zones=[{ circle = [0, 0, 0.1] }]"];
    for (options, name) in [(&of_paper[..], "e-puck-paper"), (&["--set", "robot=khepera"], "khepera")] {
        let (said, task) = case("one-wall.wbt", options);
        assert_eq!(task.robot.sensor_models, robot_named(name).sensor_models);
        assert!(said["skipped"].to_string().contains(&format!("E-puck: {name} stands in")), "{said}");
    }
    let (_, task) = case("one-wall.wbt", &["--set", "robot.time_step=0.064"]);
    assert_eq!((task.robot.time_step, task.robot.sensors), (0.064, robot_named("e-puck").sensors));
}

#[test]
fn a_robot_keeps_its_own_speeds() {
    for (world, options, name) in
        [("turtlebot.wbt", &[][..], "turtlebot3"), ("one-wall.wbt", &["--robot", "thymio"], "thymio")]
    {
        let (said, task) = case(world, options);
        assert_eq!((&said["robot"], task.robot), (&name.into(), robot_named(name)));
    }
    let world = data("cases/arenas/one-wall.wbt");
    Scratch::new().refuses(&["import", &world, "--robot", "thimio", "--out", "a.toml"], &["--robot", "`thymio`"]);
}

#[test]
fn a_goal_may_be_chosen() {
    assert_eq!(case("mouse.txt", &["--goal", "explore"]).0["task"], "explore");
    assert_eq!(case("floor-texture.wbt", &["--goal", "explore"]).0["robot"], "e-puck");
    let refuses = |name: &str, options: &[&str], words: &str| {
        let file = data(&format!("cases/{name}"));
        Scratch::new().refuses(&[&["import", &file, "--out", "a.toml"], options].concat(), &[words]);
    };
    refuses("arenas/one-wall.wbt", &["--goal", "zones"], "this arena has none");
    refuses("arenas/one-wall.wbt", &["--goal", "line"], "found no line");
    refuses("arenas/mouse.txt", &["--goal", "line"], "only a picture or a Webots world");
    refuses("arenas/floor-texture.wbt", &["--robot", "khepera"], "no floor sensor");
    refuses("sensors/sonar.csv", &["--goal", "line"], "only for an arena");
}

#[test]
fn a_robot_that_stands_in_is_named() {
    let skipped = case("turtlebot.wbt", &["--robot", "e-puck"]).0["skipped"].to_string();
    assert!(skipped.contains("TurtleBot3Burger") && skipped.contains("e-puck stands in"), "{skipped}");
    assert!(case("mouse.txt", &[]).0["notes"].to_string().contains("e-puck stands in"));
}

#[test]
fn no_trial_starts_inside_a_closed_outline() {
    let (_, task) = case("hollow.png", &["--width", "1"]);
    assert!(starts_of(&task).iter().all(|at| (at.x - 0.5).abs().max((at.y - 0.5).abs()) > 0.25));
}

#[test]
fn no_trial_starts_behind_a_gap_that_is_a_little_too_narrow() {
    for (gap, is_passable) in [(0.07, false), (0.085, true)] {
        let scratch = Scratch::new();
        let wall = format!("Wall {{ translation 0.1 {} 0 size 0.01 {} 0.1 }}", gap / 2.0, 1.0 - gap);
        scratch.write("a.wbt", format!("#VRML_SIM R2023b utf8\nRectangleArena {{}} {wall}"));
        let (_, task) = imported(scratch.path("a.wbt").to_str().unwrap(), &[]);
        assert_eq!(starts_of(&task).iter().any(|at| at.x > 0.1), is_passable);
    }
}

#[test]
fn a_round_room_on_a_large_free_map_keeps_its_inside() {
    let from_centre = |at: usize| ((at % 400) as f64 - 99.5).hypot((at / 400) as f64 - 299.5);
    let shades = (0..160_000).map(|at| if (40.0..43.0).contains(&from_centre(at)) { 0 } else { 254 });
    let scratch = Scratch::new();
    scratch.write("a.pgm", b"P5 400 400 255\n".iter().copied().chain(shades).collect::<Vec<u8>>());
    let yaml = "image: a.pgm\nresolution: 0.01\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.2";
    scratch.write("a.yaml", yaml);
    let (_, task) = imported(scratch.path("a.yaml").to_str().unwrap(), &[]);
    assert!(starts_of(&task).iter().all(|&at| (at - Point::new(1.0, 1.0)).length() < 0.4));
    let [x0, y0, x1, y1] = task.arenas[0].bounds;
    assert!([x0, y0].iter().all(|low| (0.5..0.6).contains(low)) && [x1, y1].iter().all(|top| (1.4..1.5).contains(top)));
}

#[test]
fn a_mouse_starts_in_its_cell_and_has_a_goal() {
    for (name, goal_cells) in [("mouse.txt", 1), ("mouse.num", 4)] {
        let (said, task) = case(name, &[]);
        assert!(starts_of(&task).iter().all(|&at| (at - Point::new(0.09, 0.09)).length() < 1e-6));
        assert_eq!(task.arenas[0].zones.len(), goal_cells);
        assert!(said["notes"].to_string().contains("cannot solve a contest maze: that needs a map"));
    }
    let notes = |maze: &str| arena_from("a.txt", maze).unwrap().notes.concat();
    assert!(notes("o---o---o\n|       |\no---o---o").contains("there is no goal"));
    assert!(notes("o---o---o\n| S | G |\no---o---o").contains("cannot reach any zone"));
}

#[test]
fn a_robot_that_is_tiny_beside_its_arena_still_gets_starts() {
    let world = "#VRML_SIM R2023b utf8\nRectangleArena { floorSize 900 900 } Wall { translation 200 0 0 size 1 900 1 }";
    let arena = arena_from("a.wbt", world).unwrap().arena;
    assert!(arena.starts.len() == 8 && arena.starts.iter().all(|start| start[0] < 200.0));
}

#[test]
fn the_endings_that_are_offered_are_those_that_are_read() {
    let scratch = Scratch::new();
    scratch.write("a.docx", "?");
    scratch.refuses(&["import", "a.docx", "--out", "a.toml"], &[".jpeg", ".yml", ".tsv", ".maze", ".pnm"]);
    for ending in glassbot_interop::import::endings() {
        let file = format!("a{ending}");
        scratch.write(&file, "?");
        let said = scratch.expect(2, &["import", &file, "--task", "maze-rbf", "--out", "a.toml"]).stderr;
        assert!(!String::from_utf8_lossy(&said).contains("with this ending"), "{ending}");
    }
}
