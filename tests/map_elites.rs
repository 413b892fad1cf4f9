//! The trainer `map-elites`, and its archive.

use crate::common::Scratch;

/// The score is the left wheel's command, and the descriptors are the right one's and whether the left goes forward.
const WHEELS: &str = r#"
base = "maze-best"
robot = "e-puck-paper"
arena = { bounds = [-9, -9, 9, 9], steps = 1, starts = [[0, 0, 0]] }
trial = { starts = "arena" }
test = { trials = 1, starts = "arena" }
budget = { evaluations = 3000 }

[score]
total = "left_wheel"
parts = { unused = "right_wheel" }

[trainer]
kind = "map-elites"
descriptors = [
    { formula = "unused", range = [-600, 600], cells = 2 },
    { formula = "0 < left_wheel", range = [0, 1], cells = 3 },
]
"#;

#[test]
fn each_cell_ends_with_the_best_score_that_it_allows_and_the_report_draws_them() {
    let scratch = Scratch::new();
    scratch.write("wheels.toml", WHEELS);
    let result =
        scratch.json(&["train", "wheels.toml", "--set", "robot.speeds=[-500, -100, 200, 500]", "--out", "run"]);
    let elites: Vec<String> = (result["archive"]["elites"].as_array().unwrap().iter())
        .map(|elite| format!("{} {}", elite["cell"], elite["score"]))
        .collect();
    assert_eq!(elites, ["[0,0] -100.0", "[0,2] 500.0", "[1,0] -100.0", "[1,2] 500.0"]);

    scratch.text(&["report", "run"]);
    assert!(scratch.read("run/report.html").contains("found 4 of the 6 kinds"));
    assert!(scratch.read("run/plots/archive.svg").contains(">0 &#60; left_wheel<"));
}

fn elite_files(scratch: &Scratch) -> Vec<String> {
    let entries = std::fs::read_dir(scratch.path("run/elites")).unwrap();
    let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn each_saved_elite_earns_its_cell_and_its_score() {
    let scratch = Scratch::new();
    scratch.write("wheels.toml", WHEELS);
    let result = scratch.json(&["train", "wheels.toml", "--out", "run"]);
    assert_eq!(elite_files(&scratch), ["0-0.toml", "0-2.toml", "1-0.toml", "1-2.toml"]);
    for elite in result["archive"]["elites"].as_array().unwrap() {
        let file = format!("run/elites/{}-{}.toml", elite["cell"][0], elite["cell"][1]);
        let test = scratch.json(&["eval", &file, "run/experiment.toml"]);
        assert_eq!(test["score"], elite["score"], "{file}");
        assert_eq!(test["parts"]["unused"].as_f64().unwrap() >= 0.0, elite["cell"][0] == 1, "{file}");
    }
}

#[test]
fn a_forced_run_replaces_the_old_elites_and_no_other_file() {
    let scratch = Scratch::new();
    scratch.write("wheels.toml", WHEELS);
    std::fs::create_dir_all(scratch.path("run/elites")).unwrap();
    scratch.write("run/elites/9-9.toml", "mine");
    scratch.refuses(&["train", "wheels.toml", "--out", "run"], &["elites", "--force"]);
    scratch.text(&["train", "wheels.toml", "--out", "run", "--force"]);
    scratch.text(&["train", "wheels.toml", "--set", "trainer.descriptors.0.cells=1", "--out", "run", "--force"]);
    assert_eq!(elite_files(&scratch), ["0-0.toml", "0-2.toml", "9-9.toml"]);
    scratch.text(&["train", "light-net", "--set", "budget={ generations = 1 }", "--out", "run", "--force"]);
    assert_eq!(elite_files(&scratch), ["9-9.toml"]);
}

#[test]
fn a_bad_descriptor_is_refused_at_its_line() {
    let scratch = Scratch::new();
    for (good, bad, words) in [
        ("\"unused\", range", "\"unusd\", range", ["wheels.toml:16", "unusd"]),
        ("[0, 1]", "[1, 0]", ["wheels.toml:17", "low below high"]),
        ("[0, 1]", "[0, nan]", ["wheels.toml:17", "range"]),
        ("cells = 3", "cells = 0", ["wheels.toml:17", "cells"]),
        ("cells = 3", "cells = 9000", ["18000 cells", "limit"]),
    ] {
        scratch.write("wheels.toml", WHEELS.replace(good, bad));
        scratch.refuses(&["train", "wheels.toml"], &words);
    }
}

#[test]
fn a_run_says_what_its_archive_holds_and_when_a_success_ended_it() {
    let scratch = Scratch::new();
    scratch.write("wheels.toml", WHEELS);
    for until_success in [true, false] {
        let budget = format!("budget={{ generations = 2, until_success = {until_success} }}");
        let text = scratch.text(&["train", "wheels.toml", "--set", &budget, "--set", "trial.success='true'"]);
        assert_eq!(text.contains("That ended the run"), until_success, "{text}");
        assert!(text.contains("Its archive fills"), "{text}");
    }
}

#[test]
fn a_descriptor_that_is_no_number_is_blamed_itself() {
    let scratch = Scratch::new();
    scratch.write("wheels.toml", WHEELS);
    let descriptor = "trainer.descriptors.1.formula=ln(x - 100)";
    scratch.refuses(&["train", "wheels.toml", "--set", descriptor], &["trainer.descriptors.1.formula: "]);
}
