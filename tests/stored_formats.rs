//! Users keep their files, so every later version must open those in `tests/data/format-1`.
//! Never write them again: a new format gets a folder of its own.

use crate::common::Inner;
use crate::common::{Scratch, data};
use glassbot::files::run_folder::{RunResult, read_history, read_json};
use glassbot::files::study::StoredStudy;
use glassbot::files::text::Source;
use glassbot::files::{check, document, experiment};
use glassbot::{Controller, LoadedController, LoadedExperiment};
use glassbot_verification::Verdict;
use serde::Serialize;
use serde_json::{Value, json};
use std::path::PathBuf;

fn stored(name: &str) -> PathBuf {
    data(&format!("format-1/{name}")).into()
}

fn toml_of(text: &str) -> Value {
    json!(document::parse(&Source::new("a stored file", text)).unwrap())
}

/// A file's keys, apart from `format`.
fn contents(name: &str) -> Value {
    if name.ends_with(".toml") {
        return toml_of(&Source::read(&stored(name)).unwrap().text);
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
        assert_kept(&name, &contents(&name)[part], &task(&name)[part]);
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
    let history = read_history(&stored("run")).unwrap();
    let last = json!({ "generation": 3, "evaluations": 150, "steps": result.steps, "best": result.fitness,
        "mean": 0.029779365346475965, "success_rate": 0.3 });
    assert_kept("history.csv", &json!([{}, {}, last]), history);

    let scratch = Scratch::new();
    scratch.copy_folder(stored("run"), "run");
    // It takes `run.json` to say so.
    scratch.refuses(&["train", "run/experiment.toml", "--out", "run"], &["holds a finished run"]);
    scratch.text(&["report", "run"]);
}

#[test]
fn a_study_and_its_folder() {
    let folder = StoredStudy::read(&stored("study")).unwrap();
    let design = &contents("study/study.json")["design"];
    assert_kept("study.json", design, folder.design());
    let results = folder.results().unwrap();
    assert_kept("seed-5.json", &contents("study/variants/ga/seed-5.json")["run"], &results.runs[0][0]);
    assert_eq!(results.variants[0].steps, Some(591_375.0));

    let scratch = Scratch::new();
    scratch.copy_folder(stored("study"), "old");
    scratch.text(&["report", "old"]);
    scratch.text(&["study", stored("study.toml").to_str().unwrap(), "--out", "new"]);
    assert_kept("study.toml", design, StoredStudy::read(&scratch.path("new")).unwrap().design());
}

#[test]
fn a_check_and_its_counterexample() {
    let checked = check::read(&stored("check")).unwrap();
    assert_kept("check.json", &contents("check/check.json"), &checked);
    assert_eq!(checked.verdict, Verdict::Refuted);

    let scratch = Scratch::new();
    scratch.copy_folder(stored("check"), ".");
    let replay = ["eval", check::CHECKED_CONTROLLER, check::CHECKED_TASK, "--starts", check::COUNTEREXAMPLE];
    assert_eq!(scratch.json(&replay)["crash_rate"], 1.0);
}
