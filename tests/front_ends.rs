//! Each function of `glassbot::commands` gives the JSON and the files that its command does.
//! `python/tests/test_front_ends.py` shows the same of the Python package.

use crate::common::{Scratch, data};
use glassbot::commands::{self, *};
use glassbot::{Check, CompiledTask, LoadedController, LoadedExperiment, NoProgress};
use serde::Serialize;
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const QUICK: [&str; 2] = ["budget.generations=3", "test.trials=40"];

/// A folder for the command line, and one for the library.
struct FrontEnds {
    command_line: Scratch,
    library: Scratch,
}

impl FrontEnds {
    fn new() -> Self {
        Self { command_line: Scratch::new(), library: Scratch::new() }
    }

    fn out(&self, name: &str) -> Option<PathBuf> {
        Some(self.library.path(name))
    }

    /// Runs a command line, and compares it with the library's outcome and all that the library has written.
    fn agree(&self, arguments: &[&str], outcome: impl Serialize) {
        let output = self.command_line.command(arguments).arg("--json").output().unwrap();
        let printed: Value = serde_json::from_slice(&output.stdout).unwrap();
        let folder = self.library.path("").display().to_string();
        let returned = serde_json::to_value(outcome).unwrap().to_string().replace(&folder, "");
        assert_eq!(without_times(serde_json::from_str(&returned).unwrap()), without_times(printed));

        let [written, expected] = [&self.library, &self.command_line].map(|scratch| files(&scratch.path("")));
        assert_eq!(written.keys().collect::<Vec<_>>(), expected.keys().collect::<Vec<_>>());
        for (name, text) in written {
            assert!(text == expected[&name], "{} differs", name.display());
        }
    }
}

fn without_times(value: Value) -> Value {
    match value {
        Value::Object(entries) => {
            let kept = entries.into_iter().filter(|(key, _)| key != "seconds");
            kept.map(|(key, inner)| (key, without_times(inner))).collect()
        }
        Value::Array(items) => items.into_iter().map(without_times).collect(),
        other => other,
    }
}

/// The text of each file under a folder, without times by the clock.
fn files(root: &Path) -> BTreeMap<PathBuf, String> {
    let mut found = BTreeMap::new();
    let mut folders = vec![root.to_path_buf()];
    while let Some(folder) = folders.pop() {
        for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
                continue;
            }
            if path.ends_with("timings.csv") || path.extension().is_some_and(|ending| ending == "hash") {
                continue;
            }
            let mut text = std::fs::read_to_string(&path).unwrap();
            if path.extension().is_some_and(|ending| ending == "json") {
                text = without_times(serde_json::from_str(&text).unwrap()).to_string();
            }
            found.insert(path.strip_prefix(root).unwrap().into(), text);
        }
    }
    found
}

fn quick(name: &str) -> LoadedExperiment {
    LoadedExperiment::load(name, &QUICK.map(String::from)).unwrap()
}

fn with_quick<'a>(arguments: &[&'a str]) -> Vec<&'a str> {
    [arguments, &["--set", QUICK[0], "--set", QUICK[1]]].concat()
}

/// The maze paper's rule table: its path, the controller, and its task.
fn rule_table() -> (String, LoadedController, CompiledTask) {
    let path = data("rules/table4.csv");
    let task = quick("maze-rbf");
    let controller = LoadedController::load(Path::new(&path), Some(&task.experiment.task)).unwrap();
    (path, controller, task.compile().unwrap())
}

#[test]
fn init_and_show() {
    let both = FrontEnds::new();
    let request = InitRequest { preset: "light-net".into(), out: both.out("task.toml"), force: false };
    both.agree(&["init", "light-net", "--out", "task.toml"], commands::init(&request).unwrap());
    let shown = commands::show(&quick("maze-rbf"), &ShowRequest { svg: both.out("arena.svg"), force: false });
    both.agree(&with_quick(&["show", "maze-rbf", "--svg", "arena.svg"]), shown.unwrap());
}

#[test]
fn train_and_report() {
    let both = FrontEnds::new();
    let folder = both.library.path("run");
    let request = TrainRequest { seed: Some(3), out: RunLocation::Folder(folder.clone()), ..Default::default() };
    let trained = commands::train(&quick("light-net"), &request, &NoProgress).unwrap();
    both.agree(&with_quick(&["train", "light-net", "--seed", "3", "--out", "run"]), trained);
    // The page says how long training took.
    both.library.write("run/result.json", both.command_line.read("run/result.json"));
    both.agree(&["report", "run"], commands::report(&folder, &ReportRequest::default()).unwrap());
}

#[test]
fn eval_and_explain() {
    let both = FrontEnds::new();
    let (path, controller, task) = rule_table();
    let request = EvalRequest {
        seed: 5,
        trials: Some(3),
        test: true,
        per_trial: both.out("trials.csv"),
        trace: both.out("trace.csv"),
        ..Default::default()
    };
    let options = ["--seed", "5", "--trials", "3", "--test", "--per-trial", "trials.csv", "--trace", "trace.csv"];
    let arguments = [&with_quick(&["eval", &path, "maze-rbf"])[..], &options].concat();
    both.agree(&arguments, commands::eval(&controller, &task, &request, &NoProgress).unwrap().summary);

    let explained = commands::explain(&controller, &ExplainRequest { task: Some(&task), ..Default::default() });
    both.agree(&with_quick(&["explain", &path, "maze-rbf"]), explained.unwrap().explanation);
}

#[test]
fn simplify_and_export() {
    let both = FrontEnds::new();
    let (path, controller, task) = rule_table();
    let request = SimplifyRequest { out: both.out("simple.toml"), ..Default::default() };
    let simplified = commands::simplify(&controller, &task, &request, &NoProgress).unwrap();
    both.agree(&with_quick(&["simplify", &path, "maze-rbf", "--out", "simple.toml"]), &simplified);
    let exported = commands::export(&simplified.machine, &ExportRequest { out: both.out("c"), ..Default::default() });
    both.agree(&["export", "simple.toml", "--to", "c", "--out", "c"], exported.unwrap());
}

#[test]
fn check_that_finds_a_crash() {
    let both = FrontEnds::new();
    let (path, controller, task) = rule_table();
    let request = CheckRequest { options: Check::default(), out: both.out("check"), force: false };
    let outcome = commands::check(&controller, &task, &request, &NoProgress).unwrap();
    assert!(outcome.checked.counterexample.is_some());
    both.agree(&with_quick(&["check", &path, "maze-rbf", "--out", "check"]), outcome);
}

#[test]
fn import_of_each_kind() {
    let both = FrontEnds::new();
    for (file, out) in [("arenas/room.yaml", "a.toml"), ("calibration.csv", "r.toml"), ("rules/paper.fsm", "c.toml")] {
        let file = data(file);
        let outcome = commands::import(Path::new(&file), &both.library.path(out), &ImportRequest::default());
        both.agree(&["import", &file, "--out", out], outcome.unwrap());
    }
}

#[test]
fn study_and_reproduce() {
    let settings = ["budget.evaluations=100", "test.trials=10"];
    let example = format!("{}/examples/studies/first.toml", env!("CARGO_MANIFEST_DIR"));
    for (name, command) in [(&*example, ["study", &example]), ("light-paper", ["reproduce", "light"])] {
        let both = FrontEnds::new();
        let request = StudyRequest {
            seeds: Some(2),
            settings: settings.map(String::from).into(),
            out: both.out("study"),
            ..Default::default()
        };
        let options = ["--seeds", "2", "--set", settings[0], "--set", settings[1], "--out", "study"];
        both.agree(&[&command[..], &options].concat(), commands::study(name, &request, &NoProgress).unwrap());
    }
}
