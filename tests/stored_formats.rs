//! Users keep their files, so every later version must open those in `tests/data/format-1`.
//! Never write them again: a new format gets a folder of its own.

use crate::common::Inner;
use crate::common::{Scratch, data};
use glassbot::commands::{self, RunLocation, TrainRequest};
use glassbot::{Checked, RunResult};
use glassbot::{Controller, LoadedController, LoadedExperiment};
use glassbot_experiments::study::{RunRecord, StudyDesign};
use glassbot_formats::{Source, document, experiment};
use glassbot_verification::Verdict;
use serde::Serialize;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

fn stored(name: &str) -> PathBuf {
    data(&format!("format-1/{name}")).into()
}

fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> serde_json::Result<T> {
    serde_json::from_str(&std::fs::read_to_string(path).unwrap())
}

fn toml_of(text: &str) -> Value {
    json!(document::parse(&Source::new("a stored file", text)).unwrap())
}

/// A file's keys, apart from `format`.
fn contents(name: &str) -> Value {
    if name.ends_with(".toml") {
        return toml_of(&std::fs::read_to_string(stored(name)).unwrap());
    }
    let mut contents: Value = read_json(&stored(name)).unwrap();
    assert_eq!(contents.as_object_mut().unwrap().remove("format"), Some(json!(1)));
    contents
}

/// Every stored value must have been read. A later version may add keys.
fn assert_kept(place: &str, stored: &Value, read: impl Serialize) {
    let read = json!(read);
    match stored {
        Value::Object(keys) => keys.iter().for_each(|(key, it)| assert_kept(&format!("{place}.{key}"), it, &read[key])),
        Value::Array(items) => {
            assert_eq!(Some(items.len()), read.as_array().map(Vec::len), "{place}");
            items.iter().enumerate().for_each(|(index, item)| assert_kept(place, item, &read[index]));
        }
        _ => assert_eq!(*stored, read, "{place}"),
    }
}

/// Opens a task, and gives it as this version would write it.
fn task(name: &str) -> Value {
    let loaded = LoadedExperiment::load(stored(name).to_str().unwrap(), &[]).unwrap();
    loaded.training().unwrap();
    toml_of(&experiment::to_toml(&loaded.experiment, ""))
}

#[test]
fn experiments_and_imported_parts() {
    for name in ["run/experiment.toml", "study/variants/ga/experiment.toml", "check/checked-task.toml"] {
        assert_kept(name, &contents(name), task(name));
    }
    for part in ["arena", "robot"] {
        let name = format!("{part}.toml");
        let mut read = task(&name)[part].take();
        // Today's `maze-best`, which is the file's base, adds single sensors after the file's own inputs.
        if let Some(inputs) = read.get_mut("inputs").and_then(Value::as_array_mut) {
            inputs.truncate(3);
        }
        assert_kept(&name, &contents(&name)[part], read);
    }
    assert_eq!(task("arena.toml")["arena"]["bounds"], json!([0.0, 0.0, 0.72, 0.54]));
    assert_eq!(task("robot.toml")["robot"]["levels"]["NEAR"], 275.0);
}

#[test]
fn each_kind_of_controller() {
    for (name, size) in [
        ("run/controller.toml", 28),
        ("controllers/layered.toml", 12),
        ("controllers/rbf.toml", 12),
        ("controllers/q-table.toml", 32),
        ("controllers/machine.toml", 5),
    ] {
        let saved = LoadedController::load(&stored(name), None).unwrap().saved;
        assert_kept(name, &contents(name), toml_of(&saved.to_toml()));
        saved.world().unwrap();
        let found = match saved.controller {
            Controller::Net(net) => net.parameters.len(),
            Controller::QTable(table) => table.values.len(),
            Controller::Machine(machine) => machine.rule_count(),
        };
        assert_eq!(found, size, "{name}");
    }
}

#[test]
fn a_run_folder() {
    let result: RunResult = read_json(&stored("run/result.json")).unwrap();
    assert_kept("result.json", &contents("run/result.json"), &result);
    assert_eq!((result.seed, result.steps, result.test.successes), (7, 894_438, 1));
    let scratch = Scratch::new();
    scratch.copy_folder(stored("run"), "run");
    let request = TrainRequest { out: RunLocation::Folder(scratch.path("run")), resume: true, ..Default::default() };
    let task = LoadedExperiment::load(stored("run/experiment.toml").to_str().unwrap(), &[]).unwrap();
    let reopened = commands::train(&task, &request, &glassbot::NoProgress).unwrap();
    assert_eq!((&reopened.result.test, reopened.resumed), (&result.test, None));
    let history = reopened.history;
    let last = json!({ "generation": 3, "evaluations": 150, "steps": result.steps, "best": result.fitness,
        "mean": 0.029779365346475965, "success_rate": 0.3 });
    assert_kept("history.csv", &json!([{}, {}, last]), history);

    // It takes `run.json` to say so.
    scratch.refuses(&["train", "run/experiment.toml", "--out", "run"], &["holds a finished run"]);
    scratch.text(&["report", "run"]);
}

#[test]
fn a_study_and_its_folder() {
    let design = &contents("study/study.json")["design"];
    assert_kept("study.json", design, serde_json::from_value::<StudyDesign>(design.clone()).unwrap());
    let run = &contents("study/variants/ga/seed-5.json")["run"];
    assert_kept("seed-5.json", run, serde_json::from_value::<RunRecord>(run.clone()).unwrap());

    let scratch = Scratch::new();
    scratch.copy_folder(stored("study"), "old");
    scratch.text(&["report", "old"]);
    assert!(scratch.read("old/report.html").contains("A study of 1 runs"));
    scratch.text(&["study", stored("study.toml").to_str().unwrap(), "--out", "new"]);
    assert_kept("study.toml", design, &read_json::<Value>(&scratch.path("new/study.json")).unwrap()["design"]);
}

#[test]
fn a_check_and_its_counterexample() {
    let checked: Checked = read_json(&stored("check/check.json")).unwrap();
    assert_kept("check.json", &contents("check/check.json"), &checked);
    assert_eq!(checked.verdict, Verdict::Refuted);

    let scratch = Scratch::new();
    scratch.copy_folder(stored("check"), ".");
    let replay = ["eval", "checked-controller.toml", "checked-task.toml", "--starts", "counterexample.csv"];
    assert_eq!(scratch.json(&replay)["crash_rate"], 1.0);
    scratch.text(&["report", "."]);
    assert!(scratch.read("report.html").contains("refuted"));
}

/// Each unfinished run's folder, its task, and the steps with which 0.1.0 ended it.
const UNFINISHED: [(&str, &str, u64); 5] = [
    ("default", "maze-best", 69_143_620),
    ("ranking-ga", "light-net", 215_781_555),
    ("tournament-ga", "maze-rbf", 4_965_722),
    ("cma-es", "light-net", 227_491_828),
    ("q-learning", "maze-q", 2_987_142),
];

#[test]
fn an_unfinished_run_resumes_from_its_checkpoint() {
    let scratch = Scratch::new();
    for (folder, task, steps) in UNFINISHED {
        scratch.copy_folder(stored("unfinished").join(folder), folder);
        scratch.refuses(&["train", "light-best", "--out", folder, "--resume"], &["different experiment"]);
        let said = scratch.text(&["train", task, "--out", folder, "--resume"]);
        assert!(said.contains("glassbot 0.1.0 began this run") && said.contains("from its checkpoint"), "{said}");
        let result: RunResult = read_json(&scratch.path(folder).join("result.json")).unwrap();
        assert_eq!(result.seed, 7, "{folder}");
        // The default trainer draws other first machines than 0.1.0 did, and ends by widening its margins.
        let allowed = if folder == "default" { steps / 10 } else { 0 };
        assert!(result.steps.abs_diff(steps) <= allowed, "{folder}: {}", result.steps);
    }
}

#[test]
fn where_the_checkpoint_does_not_fit_it_resumes_from_its_best_controller() {
    let scratch = Scratch::new();
    for (folder, task, _) in UNFINISHED {
        scratch.copy_folder(stored("unfinished").join(folder), folder);
        let path = format!("{folder}/checkpoint.json");
        let mut run = serde_json::from_str::<Value>(&scratch.read(&path)).unwrap()["run"].take();
        run.as_object_mut().unwrap().remove("random").unwrap();
        let checksum = crc32fast::hash(run.to_string().as_bytes());
        scratch.write(&path, json!({ "format": 1, "checksum": checksum, "run": run }).to_string());
        let history = scratch.read(&format!("{folder}/history.csv"));

        let said = scratch.text(&["train", task, "--out", folder, "--resume"]);
        assert!(said.contains("from its best controller so far"), "{said}");
        assert!(scratch.read(&format!("{folder}/history.csv")).starts_with(&history), "{folder}");
        scratch.json(&["explain", &format!("{folder}/start.toml")]);
    }
}
