//! The default trainer on tasks that deceive or need memory, and the facts that make those tasks hard.

use crate::common::Scratch;
use serde_json::Value;

fn success(result: &Value) -> f64 {
    result["test"]["success_rate"].as_f64().unwrap()
}

#[test]
fn the_hard_maze_is_solved_where_climbing_the_score_ends_behind_a_wall() {
    let scratch = Scratch::new();
    assert_eq!(success(&scratch.json(&["train", "hard-maze"])), 1.0);

    let climber = ["train", "hard-maze", "--set", "trainer.kind=tournament-ga", "--set", "budget.evaluations=5000"];
    let climbed = scratch.json(&climber);
    // The wall is about 30 from the goal, and the robot's radius is 8.
    assert!((200.0..262.0).contains(&climbed["test"]["score"].as_f64().unwrap()), "{climbed}");
}

#[test]
fn the_hard_mazes_robot_keeps_to_its_papers_limits_and_senses_the_goal_through_walls() {
    let scratch = Scratch::new();
    scratch.text(&["train", "hard-maze", "--set", "budget.evaluations=1000", "--out", "run"]);
    scratch.text(&["eval", "run/controller.toml", "hard-maze", "--trace", "trace.csv"]);
    let mut trace = csv::Reader::from_path(scratch.path("trace.csv")).unwrap();
    let rows: Vec<std::collections::HashMap<String, String>> = trace.deserialize().map(Result::unwrap).collect();
    let at = |row: usize, name: &str| rows[row][name].parse::<f64>().unwrap();
    let turn = |row: usize| (at(row, "heading_deg") - at(row - 1, "heading_deg") + 180.0).rem_euclid(360.0) - 180.0;
    assert!(rows.len() > 100);
    for row in 2..rows.len() - 1 {
        assert!((at(row, "x") - at(row - 1, "x")).hypot(at(row, "y") - at(row - 1, "y")) < 3.001);
        assert!(turn(row).abs() < 3.001 && (turn(row) - turn(row - 1)).abs() < 0.501);
        assert_eq!(
            ["ahead", "left", "behind", "right"].map(|side| at(row, &format!("goal_{side}"))).iter().sum::<f64>(),
            1.0
        );
    }
}

#[test]
fn the_double_t_maze_is_solved_by_remembering_its_cue() {
    let scratch = Scratch::new();
    let result = scratch.json(&["train", "double-t", "--set", "budget.steps=1.3e8", "--set", "test.trials=1200"]);
    assert!(success(&result) > 0.9, "{result}");

    // With every patch the same shade, nothing tells the ends apart.
    let blind = (0..12).map(|layout| format!("--set=arena.layouts.{layout}.patches.0.shade=0")).collect::<Vec<_>>();
    let eval = ["eval", result["controller"].as_str().unwrap(), "double-t", "--trials", "1200"];
    let unguided = scratch.json(&eval.into_iter().chain(blind.iter().map(String::as_str)).collect::<Vec<_>>());
    assert!(unguided["success_rate"].as_f64().unwrap() < 0.27, "{unguided}");
}

#[test]
fn a_roamer_from_mazes_finds_a_free_standing_room_that_a_wall_follower_misses() {
    let scratch = Scratch::new();
    let example = |name: &str| format!("{}/examples/tasks/{name}.toml", env!("CARGO_MANIFEST_DIR"));
    let found = |controller: &str| {
        scratch.json(&["eval", controller, &example("island"), "--trials", "200"])["success_rate"].as_f64().unwrap()
    };
    scratch.text(&["train", &example("roam"), "--set", "budget.steps=3e7", "--set", "test.trials=100", "--out", "run"]);
    assert!(found("run/controller.toml") > 0.7);

    // It weaves along the wall on its right, and never crashes here.
    let follower = [
        "if front < 5 cm or ps1 < 4.7 cm: drive -6 cm/s, 3 cm/s, restart timer",
        "if ps5 < 4.6 cm: drive 4 cm/s, -2 cm/s",
        "if ps2 < 4.7 cm: drive -1 cm/s, 6 cm/s",
        "after 1 s: drive 6 cm/s, -1 cm/s, restart timer",
        "after 0.5 s: drive 5 cm/s, -2 cm/s",
        "otherwise: drive 0 cm/s, 6 cm/s",
    ];
    scratch.write("follower.rules", follower.join("\n"));
    assert!(found("follower.rules") < 0.05);
}
