//! Proofs of staying in a zone and of reaching one, proofs about imperfect robots, and guards.

use crate::check::{check, rules};
use crate::common::{Scratch, data};
use serde_json::Value;

fn case(name: &str) -> String {
    data(&format!("cases/claims/{name}"))
}

/// Checks a copy of some rules with one phrase replaced. It must be refuted, by a trial that fails in `eval`.
fn refute_broken(scratch: &Scratch, name: &str, [from, to]: [&str; 2], arguments: &[&str]) -> Value {
    let text = std::fs::read_to_string(rules(name)).unwrap();
    assert!(text.contains(from));
    scratch.write("broken.rules", text.replace(from, to));
    let result = check(scratch, "refuted", &[&["broken.rules", "--out", "found", "--memory", "1"], arguments].concat());
    let seed = result["counterexample"]["seed"].as_u64().unwrap_or(1).to_string();
    let files = ["found/checked-controller.toml", "found/checked-task.toml", "--starts", "found/counterexample.csv"];
    let replayed = scratch.json(&[&["eval", "--seed", &seed], &files[..]].concat());
    assert!(replayed["successes"] == 0 && replayed["steps"] == result["counterexample"]["steps"], "{replayed}");
    scratch.text(&["report", "found"]);
    result
}

fn reason(result: &Value) -> &str {
    result["reason"].as_str().unwrap()
}

#[test]
fn a_line_follower_stays_on_its_track_and_a_broken_one_leaves_it() {
    let (scratch, task) = (Scratch::new(), case("oval.toml"));
    let proved = check(&scratch, "proved", &[&rules("line.rules"), &task, "--stay-in", "track"]);
    assert!(reason(&proved).starts_with("It never leaves zone track or crashes, from a listed start"));
    let refuted = refute_broken(&scratch, "line.rules", ["-100, 400", "350, 400"], &[&task, "--stay-in", "track"]);
    assert!(reason(&refuted).starts_with("It leaves zone track"));
}

#[test]
fn a_thymio_stays_on_its_table_and_one_that_does_not_look_aside_falls() {
    let (scratch, task) = (Scratch::new(), case("table.toml"));
    // Stating a wheel's ideal values changes nothing.
    let sensors = "robot.imperfections={ gain = [0.8, 1.2], offset = [-50, 50], slip = 0, wheel_gain = 1, lag = 0, \
                   dead_band = 0, friction = 0, acceleration = 1e12, latency = 0 }";
    let proved = check(&scratch, "proved", &[&rules("table.rules"), &task, "--set", sensors, "--stay-in", "table"]);
    assert!(reason(&proved).contains("under all its noise and imperfections"), "{}", reason(&proved));
    let refuted =
        refute_broken(&scratch, "table.rules", ["after 16 steps", "after 1 step"], &[&task, "--stay-in", "table"]);
    assert_eq!(refuted["counterexample"]["crashed"], true);
}

#[test]
fn a_wall_follower_reaches_a_zone_but_not_too_soon_nor_when_broken() {
    let scratch = Scratch::new();
    let start = ["--set", "arena.starts=[[0.07, 0.15, 90]]", "--set", "arena.jitter=0.005"];
    let reach = |within| [&["maze-rbf", "--reach", "2", "--within", within], &start[..]].concat();
    let wall = rules("wall.rules");
    let proved = check(&scratch, "proved", &[&[&wall[..]], &reach("400")[..]].concat());
    assert!((50..=400).contains(&proved["proof"]["arrival_steps"].as_u64().unwrap()));
    let late = check(&scratch, "refuted", &[&[&wall[..]], &reach("40")[..]].concat());
    assert!(reason(&late).starts_with("It does not reach zone 2 within 40 steps"));
    refute_broken(&scratch, "wall.rules", ["otherwise: forward", "otherwise: stop"], &reach("400"));
}

/// A small room with one round wall.
const ROOM: [&str; 6] = [
    "--set",
    "arena={ bounds = [0, 0, 0.35, 0.3], steps = 200, walls = [{ circle = [0.35, 0.3, 0.06] }] }",
    "--set",
    "trial.success=sum(moved) > 0.1",
    "--set",
    "test.trials=300",
];

#[test]
fn a_guard_makes_an_imperfect_robot_provable_and_the_verdict_says_what_is_left_out() {
    let scratch = Scratch::new();
    let train = ["train", "maze-safe", "--out", "run", "--set", "budget.steps=2e5", "--set", "trial.stop=false"];
    assert_eq!(scratch.json(&[&train[..], &ROOM].concat())["verdict"], "proved");
    let rules = scratch.read("run/controller.rules");
    assert!(rules.contains("go to turning") && rules.contains("stop, go to halted"), "{rules}");
    let files = ["run/controller.toml", "run/experiment.toml"];
    assert!(reason(&check(&scratch, "proved", &files)).ends_with("except lag, acceleration, dead_band, latency."));

    // Less wheel error is no harder to prove.
    let no_slip = ["--set", "proof.imperfections.slip=0", "--memory", "200"];
    assert!(reason(&check(&scratch, "proved", &[&files[..], &no_slip].concat())).contains("slip"));

    // The dullest e-puck cannot see a corner that comes between its front sensors.
    let corner = "arena.walls=[{ box = [0.25, 0.2, 0.35, 0.3] }]";
    let output = scratch.expect(1, &[&["check", "--set", corner, "--memory", "10"], &files[..]].concat());
    let said = String::from_utf8(output.stdout).unwrap();
    assert!(said.contains("a corner fits into the blind spot") && said.contains("It does hold with"), "{said}");
}

#[test]
fn prove_asks_any_task_for_a_proof() {
    let scratch = Scratch::new();
    let train =
        ["train", "maze-best", "--prove", "--out", "run", "--set", "budget.steps=2e5", "--set", "robot=e-puck-paper"];
    assert_eq!(scratch.json(&[&train[..], &ROOM].concat())["verdict"], "proved");
    assert!(scratch.read("run/experiment.toml").contains("[proof]"));
}
