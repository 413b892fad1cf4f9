//! `check`, and training until proved.

use crate::common::interrupt;
use crate::common::{Scratch, data};
use glassbot::commands::{self, CheckRequest};
use glassbot::{Cancelled, LoadedController, LoadedExperiment, Status};
use serde_json::Value;

pub fn rules(name: &str) -> String {
    data(&format!("rules/{name}"))
}

/// Runs `check` with a small sample, and sees that its status goes with its verdict.
pub fn check(scratch: &Scratch, verdict: &str, arguments: &[&str]) -> Value {
    let arguments = [&["check", "--json", "--set", "test.trials=300"], arguments].concat();
    let output = scratch.expect(i32::from(verdict != "proved"), &arguments);
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(result["verdict"], verdict, "{arguments:?}: {}", result["reason"]);
    assert_eq!(result.get("counterexample").is_some(), verdict == "refuted");
    result
}

pub fn assert_replays(scratch: &Scratch, folder: &str) {
    let [controller, task, starts] =
        ["checked-controller.toml", "checked-task.toml", "counterexample.csv"].map(|name| format!("{folder}/{name}"));
    let checked: Value = serde_json::from_str(&scratch.read(&format!("{folder}/check.json"))).unwrap();
    let seed = checked["counterexample"]["seed"].as_u64().unwrap_or(1).to_string();
    assert_eq!(scratch.json(&["eval", &controller, &task, "--starts", &starts, "--seed", &seed])["crash_rate"], 1.0);
}

fn says(result: &Value, key: &str, words: &str) -> bool {
    result[key].to_string().contains(words)
}

#[test]
fn the_timid_table_is_proved_in_both_arenas() {
    for arena in ["maze-train", "maze-test"] {
        let result = check(&Scratch::new(), "proved", &[&rules("timid.csv"), "maze-rbf", "--arena", arena]);
        // With no crash in n trials, the exact bound is 1 - 0.05^(1/n).
        let bound = result["sampled"]["crash_rate_at_most"].as_f64().unwrap();
        assert!((bound - (1.0 - 0.05_f64.powf(1.0 / 300.0))).abs() < 1e-9);
    }
}

#[test]
fn counterexamples_crash_in_eval_from_their_printed_digits() {
    let scratch = Scratch::new();
    for table in ["grazer.csv", "table4.csv"].map(rules) {
        let crash = &check(&scratch, "refuted", &[&table, "maze-rbf"])["counterexample"];
        scratch
            .write("starts.csv", format!("x,y,heading_deg\n{},{},{}\n", crash["x"], crash["y"], crash["heading_deg"]));
        assert_eq!(scratch.json(&["eval", &table, "maze-rbf", "--starts", "starts.csv"])["crash_rate"], 1.0);
    }
}

#[test]
fn counterexamples_replay_under_noise_chance_lights_and_layouts() {
    let scratch = Scratch::new();
    scratch.text(&["train", "maze-q", "--set", "budget.evaluations=300", "--set", "test.trials=10", "--out", "q"]);
    let (timid, net) = (rules("timid.csv"), data("frevo/light-net-1.zre"));
    let post = "arena.layouts=[{}, {walls = [{circle = [0.5, 0.3, 0.002]}]}]";
    let cases: [&[&str]; 4] = [
        &["q/controller.toml", "maze-q"],
        &[&rules("grazer.csv"), "maze-rbf", "--set", "robot.wheel_noise=0.1", "--seed", "5"],
        &[&net, "light-net"],
        &[&timid, "maze-rbf", "--set", post],
    ];
    for case in cases {
        check(&scratch, "refuted", &[case, &["--out", "found"]].concat());
        assert_replays(&scratch, "found");
    }
    assert!(scratch.read("found/counterexample.csv").starts_with("x,y,heading_deg,layout\n"));
}

#[test]
fn the_report_shows_the_counterexample_until_a_new_check_replaces_it() {
    let scratch = Scratch::new();
    check(&scratch, "refuted", &[&rules("grazer.csv"), "maze-rbf", "--out", "found"]);
    scratch.text(&["report", "found"]);
    assert!(
        scratch.read("found/report.html").contains("Counterexample") && scratch.path("found/plots/check.svg").exists()
    );
    check(&scratch, "proved", &[&rules("timid.csv"), "maze-rbf", "--out", "found"]);
    scratch.text(&["report", "found"]);
    assert!(
        !scratch.read("found/report.html").contains("Counterexample")
            && !scratch.path("found/counterexample.csv").exists()
    );
}

#[test]
fn a_spent_budget_ends_in_unknown_with_a_map() {
    let (scratch, timid) = (Scratch::new(), rules("timid.csv"));
    assert!(says(&check(&scratch, "unknown", &[&timid, "maze-rbf", "--time", "0"]), "reason", "0 s"));
    let result =
        check(&scratch, "unknown", &[&timid, "maze-rbf", "--wheel-error", "0.01", "--memory", "15", "--out", "stuck"]);
    assert!(says(&result, "reason", "15 MB") && says(&result, "assumptions", "at most 1%"));
    let boxes: Vec<[f64; 4]> = serde_json::from_value(result["proof"]["stuck"]["boxes"].clone()).unwrap();
    // The quickest ways to a wall end at its corners. Mid-floor is no trouble.
    let corners = [[0.30, 0.35], [0.35, 0.35], [0.65, 0.25], [0.70, 0.25]];
    let is_at_a_corner = |[x, y, ..]: &[f64; 4]| corners.iter().any(|at| (x - at[0]).hypot(y - at[1]) < 0.06);
    assert!(!boxes.is_empty() && boxes.iter().all(is_at_a_corner), "{boxes:?}");
    assert!(result["proof"]["safe_steps"].as_u64().unwrap() >= 1 && result["proof"]["narrower"]["share"] == 0.0);
    assert!(scratch.read("stuck/check.svg").contains("where the proof stuck"));
}

#[test]
fn stated_errors_and_noise_enter_the_proof() {
    let (scratch, timid) = (Scratch::new(), rules("timid.csv"));
    check(&scratch, "proved", &[&timid, "maze-rbf", "--sensor-error", "0.2"]);
    assert!(says(
        &check(&scratch, "unknown", &[&timid, "maze-rbf", "--wheel-error", "0.9", "--memory", "30"]),
        "reason",
        "stated errors"
    ));
    let noisy = check(&scratch, "proved", &[&timid, "maze-rbf", "--set", "robot.sensor_models.infrared.noise=2"]);
    assert!(says(&noisy, "assumptions", "3.4507 standard deviations"));
}

#[test]
fn a_net_is_proved_only_if_it_is_a_table() {
    use glassbot_controllers::{Controller, Net};
    let scratch = Scratch::new();
    for (round, inputs, verdict) in [(true, "levels", "proved"), (false, "scaled", "unknown")] {
        // With no weights it stands still.
        let settings =
            ["robot.speeds=[0, 500]".into(), format!("controller={{kind='rbf', round={round}, inputs='{inputs}'}}")];
        let experiment = LoadedExperiment::load("maze-rbf", &settings).unwrap().experiment;
        let design = experiment.controller.design(&experiment.task.robot).unwrap().unwrap();
        let parameters = [0.5, 0.5, 0.5, 1.0, 0.0, 0.0].repeat(5);
        let net = Controller::Net(Net { design: design.into(), parameters });
        glassbot::SavedController::new("still", net, &experiment.task).save(&scratch.path("net.toml")).unwrap();
        let result = check(&scratch, verdict, &["net.toml", "maze-rbf"]);
        assert!(result["searched"]["stuck"].is_object() && result["sampled"]["trials"] == 300);
    }
}

#[test]
fn claims_are_decided_and_set_the_status() {
    let (scratch, timid) = (Scratch::new(), rules("timid.csv"));
    let holds =
        check(&scratch, "proved", &[&timid, "maze-rbf", "--claim", "never drives forward when the front is NEAR"]);
    assert_eq!(holds["claims"][0]["verdict"], "proved");
    let output = scratch.expect(1, &["check", &timid, "maze-rbf", "--claim", "always turns right", "--trials", "10"]);
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(
        text.starts_with("PROVED") && text.contains("is refuted") && text.contains("rule 1 drives 300, 500"),
        "{text}"
    );
}

#[test]
fn bad_options_are_refused_before_any_work() {
    let (scratch, timid) = (Scratch::new(), rules("timid.csv"));
    scratch.write("counterexample.csv", "mine");
    for (option, value, words) in [
        ("--sensor-error", "10", "from 0 to 1"),
        ("--wheel-error", "NaN", "from 0 to 1"),
        ("--trials", "0", "--trials"),
        ("--claim", "never flies", "drives forward"),
        ("--claim", "never stops when frnot is NEAR", "`front`"),
        ("--set", "test.clearance=5", "found no place"),
        ("--stay-in", "kitchen", "--stay-in"),
        ("--stay-in", "4", "the arena has 3"),
        ("--reach", "3", "--within"),
        ("--within", "3", "zone to reach"),
        ("--out", ".", "overwrite"),
    ] {
        scratch.refuses(&["check", &timid, "maze-rbf", option, value], &[words]);
    }
    assert_eq!(scratch.read("counterexample.csv"), "mine");
    scratch.refuses(&["train", "maze-safe", "--set", "proof.margin=2"], &["margin"]);
}

/// An ideal robot and short trials in a small arena, so that a run takes under a second.
pub const SMALL: [&str; 13] = [
    "robot={base='e-puck-paper', speeds=[-500, -400, -300, -200, -100, 0, 100, 200, 300, 400, 500]}",
    "trial.starts=arena",
    "trial.stop=false",
    "proof.success_rate=1",
    "proof.guard=false",
    "arena={bounds=[0,0,0.5,0.4], steps=60, starts=[[0.1,0.1,0]], walls=[{box=[0.25,0,0.3,0.15]}]}",
    "controller={max_states=1, timers=false}",
    "score.total=sum(moved) - 20 * crashed - 3 * highest(proximity)",
    "trial.success=sum(moved) > 0.1",
    "proof.check_every=5e5",
    "proof.megabytes=20",
    "budget.steps=6e7",
    "test.trials=500",
];

#[test]
fn training_goes_on_until_proved_and_resumes_to_the_same_champion() {
    let scratch = Scratch::new();
    let loaded = LoadedExperiment::load("maze-safe", &SMALL.map(String::from)).unwrap();
    let stops_after_a_failed_check = |seed: &u64| {
        let folder = format!("parts-{seed}");
        let has_hard_starts = || scratch.read(&format!("{folder}/checkpoint.json")).contains("\"hard_starts\":[{");
        (1..)
            .take_while(|&generations| interrupt(&loaded, scratch.path(&folder), *seed, generations))
            .any(|_| has_hard_starts())
    };
    let seed = (1..=10).find(stops_after_a_failed_check).expect("some champion fails its first check").to_string();

    let settings: Vec<&str> = SMALL.iter().flat_map(|&setting| ["--set", setting]).collect();
    let train = |more: &[&str]| scratch.json(&[&["train", "maze-safe", "--seed", &seed], more, &settings].concat());
    let whole = train(&["--out", "whole", "--threads", "1"]);
    assert!(whole["verdict"] == "proved" && whole["test"]["crashes"] == 0 && whole["steps"].as_f64().unwrap() < 6e7);
    let parts = format!("parts-{seed}");
    assert_eq!(train(&["--out", &parts, "--resume", "--threads", "2"])["steps"], whole["steps"]);
    assert_eq!(scratch.read(&format!("{parts}/controller.toml")), scratch.read("whole/controller.toml"));

    check(&scratch, "proved", &["whole/controller.toml", "whole/experiment.toml"]);
    scratch.text(&["report", "whole"]);
    assert!(scratch.read("whole/report.html").contains("No crash, ever"));
}

#[test]
fn a_run_that_ends_unproved_says_so() {
    let scratch = Scratch::new();
    let arguments = [
        "--set",
        "budget={generations=1}",
        "--set",
        "proof.megabytes=1",
        "--set",
        "proof.wheel_error=0.5",
        "--set",
        "arena.steps=50",
    ];
    let output = scratch.expect(1, &[&["train", "maze-safe", "--json", "--out", "run"], &arguments[..]].concat());
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(result["verdict"] != "proved" && scratch.path("run/controller.toml").exists());
}

#[test]
fn the_rust_api_never_ignores_a_proof_table() {
    let loaded = LoadedExperiment::load("maze-safe", &SMALL.map(String::from)).unwrap();
    let trained = glassbot::train(&loaded, 1).unwrap();
    assert!(trained.tally.spent.steps < 60_000_000, "the proof ends the run before the budget does");
    assert!(glassbot::check(&loaded, &trained.controller, &Default::default()).unwrap().passed());
}

#[test]
fn training_for_a_proof_takes_a_listed_start_where_none_is_drawn() {
    let more = ["arena.no_start=[{box=[0,0,0.2,0.2]}]", "budget.generations=1"];
    let settings: Vec<String> = SMALL.into_iter().chain(more).map(String::from).collect();
    let trained = glassbot::train(&LoadedExperiment::load("maze-safe", &settings).unwrap(), 1).unwrap();
    assert_eq!(trained.tally.generations, 1);
}

#[test]
fn tolerances_that_ran_out_of_time_are_named() {
    let timid = rules("timid.csv");
    let arguments = [&timid, "maze-rbf", "--set", "arena.steps=20"];
    let whole = &check(&Scratch::new(), "proved", &arguments)["tolerances"];
    let cut = &check(&Scratch::new(), "unknown", &[&arguments[..], &["--time", "0"]].concat())["tolerances"];
    let all: Vec<Value> = whole["limits"].as_array().unwrap().iter().map(|it| it["imperfection"].clone()).collect();
    assert!(all.len() > 5 && whole["unmeasured"].is_null());
    assert_eq!((&cut["unmeasured"], &cut["nearest"]), (&all.into(), &Value::Null));
}

#[test]
fn a_check_can_be_cancelled_while_it_measures_tolerances() {
    let scratch = Scratch::new();
    let settings = ["arena.steps=20".into(), "test.trials=10".into()];
    let task = LoadedExperiment::load("maze-rbf", &settings).unwrap().compile().unwrap();
    let controller = LoadedController::from_rules("otherwise: forward", &task.loaded().experiment.task).unwrap();
    let request = CheckRequest { out: Some(scratch.path("check")), ..Default::default() };
    // The verdict is saved first.
    let progress = |_: Status| if scratch.path("check/check.json").exists() { Err(Cancelled) } else { Ok(()) };
    let stopped = commands::check(&controller, &task, &request, &progress).unwrap_err();
    assert_eq!(stopped, glassbot::Error::Cancelled { folder: None });
}
