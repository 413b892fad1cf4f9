//! No default goal can be met, or scored well, by a robot that goes nowhere.

use crate::common::{Scratch, data};
use serde_json::Value;

const STILL: &str = r#""otherwise: drive 0, 0""#;
const ROCKS: &str = r#""if after 3 steps: drive -500, -500, go to back", "otherwise: drive 500, 500""#;
const SPINS: &str = r#""otherwise: drive 500, -500""#;
const CIRCLES: &str = r#""otherwise: drive 500, 100""#;

/// A machine for an e-puck that ignores its sensors.
fn blind(rules: &str) -> String {
    let input = |name| format!(r#"{{ name = "{name}", scale = 1, levels = ["ANY"], thresholds = [] }}"#);
    format!(
        r#"kind = "machine"
speed_unit = 1
inputs = [{}]
states = [
    {{ name = "first", rules = [{rules}] }},
    {{ name = "back", rules = ["if after 3 steps: drive 500, 500, go to first", "otherwise: drive -500, -500"] }},
]"#,
        ["left", "front", "right"].map(input).join(", ")
    )
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn robots_that_go_nowhere_never_succeed_and_score_below_a_wall_follower() {
    let scratch = Scratch::new();
    let mut tasks =
        ["maze-rbf", "maze-q", "maze-hybrid", "maze-best", "maze-safe", "explore"].map(String::from).to_vec();
    for (file, options) in [
        ("cases/arenas/one-wall.wbt", &[][..]),
        ("cases/arenas/scan.png", &["--width", "1.25"]),
        ("cases/arenas/mouse.txt", &[]),
        ("arenas/small-maze.txt", &[]),
        ("arenas/room.yaml", &[]),
    ] {
        let task = format!("imported-{}.toml", tasks.len());
        scratch.json(&[&["import", &data(file), "--out", &task], options].concat());
        tasks.push(task);
    }
    // An arena that 0.1 imported, and a task with zones that is given an arena without them.
    tasks.push(data("format-1/arena.toml"));
    scratch.write("no-zones.toml", "base = \"maze-rbf\"\n[arena]\nbase = \"maze-train\"\nzones = []\n");
    tasks.push("no-zones.toml".into());

    for task in &tasks {
        let test = |controller: &str| scratch.json(&["eval", controller, task, "--test", "--trials", "300"]);
        let follower = test(&data("rules/wall-follower.csv"));
        for rules in [STILL, ROCKS, SPINS, CIRCLES] {
            scratch.write("blind.toml", blind(rules));
            let result = test("blind.toml");
            assert_eq!(result["successes"], 0, "{task}: {rules}");
            // The maze paper's own score pays for rocking, and has nothing else to pay for without zones.
            if task != "no-zones.toml" {
                assert!(number(&result["score"]) < number(&follower["score"]), "{task}: {result} against {follower}");
            }
        }
    }
}

#[test]
fn coverage_counts_only_the_cells_that_can_be_reached() {
    let scratch = Scratch::new();
    scratch.write("ahead.toml", blind(r#""otherwise: drive 500, 500""#));
    // Cells of 0.2 m: five by two. The robot drives along the lower row until it meets a wall.
    let coverage = |walls: &str| {
        let arena =
            format!("arena={{ bounds = [0, 0, 1, 0.4], steps = 200, starts = [[0.1, 0.1, 0]], walls = [{walls}] }}");
        let result = scratch.json(&[
            "eval",
            "ahead.toml",
            "explore",
            "--set",
            &arena,
            "--set",
            "trial.cell_size=0.2",
            "--set",
            "robot.imperfections=false",
        ]);
        (number(&result["parts"]["explored"]) * 1000.0).round()
    };
    assert_eq!(coverage(""), 500.0);
    assert_eq!(coverage("{ segment = [0.6, 0, 0.6, 0.2] }"), 300.0);
    assert_eq!(coverage("{ segment = [0.6, 0, 0.6, 0.4] }"), 500.0);
    assert_eq!(coverage("{ box = [0, 0.2, 1, 0.4] }"), 1000.0);
    // The body does not fit through a gap of 5 cm.
    assert_eq!(coverage("{ segment = [0.6, 0, 0.6, 0.35] }"), 500.0);
}

#[test]
fn wall_gap_is_the_room_beside_the_body_in_radii() {
    let scratch = Scratch::new();
    scratch.write("still.toml", blind(STILL));
    for (x, gap) in [(0.037 * 1.25, 0.25), (0.5, 1.0), (0.7 - 0.037 * 1.5, 0.5)] {
        let walls = "walls = [{ circle = [0.8, 0.5, 0.1] }]";
        let arena = format!("arena={{ bounds = [0, 0, 1, 1], steps = 1, starts = [[{x}, 0.5, 0]], {walls} }}");
        let result = scratch.json(&["eval", "still.toml", "explore", "--set", &arena, "--set", "score.total=wall_gap"]);
        assert!((number(&result["score"]) - gap).abs() < 1e-4, "{x}: {result}");
    }
}

#[test]
fn a_task_keeps_its_own_meaning_of_coverage() {
    let scratch = Scratch::new();
    scratch.write("still.toml", blind(STILL));
    let own = ["--set", "score.parts.coverage=7", "--set", "score.total=coverage"];
    assert_eq!(scratch.json(&[&["eval", "still.toml", "maze-rbf"], &own[..]].concat())["score"], 7.0);
}

#[test]
fn train_says_when_its_champion_goes_nowhere() {
    let scratch = Scratch::new();
    let quick = ["train", "explore", "--set", "budget.steps=5e7", "--set", "test.trials=200"];
    let timid = scratch.text(&[&quick[..], &["--set", "score.total=-crashed - sum(abs(moved))"]].concat());
    assert!(timid.contains("no better than standing still") && timid.contains("stuck in 100%"), "{timid}");
    let hasty = scratch.text(&[&quick[..], &["--set", "score.total=crashed"]].concat());
    assert!(hasty.contains("no better than driving blindly"), "{hasty}");

    let good = scratch.text(&quick);
    assert!(!good.contains("no better") && !good.contains("stuck") && good.contains("95% interval"), "{good}");
    let result = scratch.json(&quick);
    let [low, high] = [0, 1].map(|end| number(&result["success_interval"][end]));
    assert!((low..=high).contains(&number(&result["test"]["success_rate"])) && high - low < 0.15, "{result}");
    assert!(number(&result["test"]["parts"]["explored"]) > 0.25, "{result}");
}
