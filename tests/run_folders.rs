use crate::common::{Scratch, data};
use glassbot::commands::{self, RunLocation, TrainRequest};
use glassbot::{Cancelled, LoadedExperiment, Status};
use glassbot_formats::presets;

const QUICK: [&str; 6] = ["train", "light-net", "--set", "budget.generations=5", "--set", "test.trials=100"];

fn quick<'a>(more: &[&'a str]) -> Vec<&'a str> {
    [&QUICK[..], more].concat()
}

/// Leaves the quick run interrupted after two generations.
fn interrupt(scratch: &Scratch, folder: &str) {
    let loaded = LoadedExperiment::load(QUICK[1], &[QUICK[3].into(), QUICK[5].into()]).unwrap();
    assert!(crate::common::interrupt(&loaded, scratch.path(folder), 3, 2));
}

#[test]
fn a_run_gets_a_new_numbered_folder_with_all_that_it_takes_to_repeat_it() {
    let scratch = Scratch::new();
    let results = [scratch.json(&QUICK), scratch.json(&quick(&["--seed", "2"]))];
    assert_eq!(results[1]["controller"], "runs/light-net-2/controller.toml");
    assert_eq!((&results[0]["generations"], &results[0]["test"]["trials"]), (&5.into(), &100.into()));
    assert_eq!(scratch.read("runs/light-net-1/history.csv").lines().count(), 6);
    assert_eq!(scratch.json(&["train", "runs/light-net-2/experiment.toml", "--seed", "2"])["test"], results[1]["test"]);
    let evaluated = scratch.json(&[
        "eval",
        "runs/light-net-2/controller.toml",
        "light-net",
        "--test",
        "--seed",
        "2",
        "--trials",
        "100",
    ]);
    assert_eq!(evaluated, results[1]["test"]);
}

#[test]
fn nothing_in_a_folder_is_ever_overwritten() {
    let scratch = Scratch::new();
    let first = scratch.json(&quick(&["--out", "run"]));
    scratch.refuses(&quick(&["--out", "run"]), &["finished run"]);
    scratch.refuses(&quick(&["--out", "run", "--resume", "--seed", "9"]), &["seed 1"]);
    assert_eq!(scratch.json(&quick(&["--out", "run", "--resume"])), first);
    scratch.write("controller.toml", "mine");
    scratch.refuses(&quick(&["--out", "."]), &["controller.toml"]);
    scratch
        .refuses(&["eval", "run/controller.toml", "light-net", "--trace", "run/controller.toml"], &["also an input"]);
    assert_eq!(scratch.read("controller.toml"), "mine");
    scratch.copy_folder(data("format-1/study"), "study");
    scratch.refuses(&quick(&["--out", "study"]), &["holds a study"]);
}

#[test]
fn only_the_same_experiment_resumes_and_it_keeps_its_seed() {
    let scratch = Scratch::new();
    interrupt(&scratch, "run");
    scratch.refuses(&quick(&["--out", "run"]), &["unfinished run", "--resume"]);
    scratch.refuses(&quick(&["--out", "run", "--resume", "--set", "trainer.trials=3"]), &["different experiment"]);
    assert_eq!(
        scratch.json(&quick(&["--out", "run", "--resume"]))["test"],
        scratch.json(&quick(&["--seed", "3"]))["test"]
    );
}

#[test]
fn a_damaged_checkpoint_is_refused() {
    let scratch = Scratch::new();
    interrupt(&scratch, "run");
    let checkpoint = scratch.read("run/checkpoint.json");
    for damaged in [checkpoint[..checkpoint.len() / 2].to_string(), checkpoint.replacen("0.1", "0.2", 1)] {
        scratch.write("run/checkpoint.json", damaged);
        scratch.refuses(&quick(&["--out", "run", "--resume"]), &["checkpoint.json", "damaged"]);
    }
}

#[test]
fn two_runs_cannot_share_a_folder() {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.path("run")).unwrap();
    let first = std::fs::File::create(scratch.path("run/.lock")).unwrap();
    first.lock().unwrap();
    scratch.refuses(&quick(&["--out", "run", "--resume"]), &["another run"]);
}

#[test]
fn a_folder_that_cannot_be_written_fails_with_its_name() {
    let scratch = Scratch::new();
    scratch.write("file", "");
    assert!(
        String::from_utf8(scratch.expect(1, &quick(&["--out", "file/run"])).stderr)
            .unwrap()
            .contains("cannot write file/run")
    );
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(Scratch::new().command(&["show", "maze-rbf"]).stdout(writer).status().unwrap().success());
}

#[test]
fn a_saved_controller_seeds_a_new_run() {
    let scratch = Scratch::new();
    for (task, first, second) in [
        ("maze-rbf", "budget.generations=20", "budget.generations=1"),
        ("light-best", "budget.steps=3e7", "budget.generations=1"),
    ] {
        let train = |more: &[&str]| scratch.json(&[&["train", task, "--set", "test.trials=300"], more].concat());
        let parent = train(&["--set", first]);
        let seeded = train(&["--set", second, "--from", parent["controller"].as_str().unwrap()]);
        let [parent, seeded, fresh] =
            [parent, seeded, train(&["--set", second])].map(|result| result["fitness"].as_f64().unwrap());
        assert!(seeded > 0.85 * parent && fresh < 0.85 * parent, "{task}: {parent}, {seeded}, {fresh}");
    }
    scratch.refuses(
        &["train", "light-net", "--from", "runs/light-best-1/controller.toml"],
        &["start_from", "kind and size"],
    );
}

#[test]
fn every_preset_reads_back_the_same_from_init_and_from_a_run_folder() {
    let scratch = Scratch::new();
    for (name, _) in presets::TASKS {
        let preset = LoadedExperiment::load(name, &[]).unwrap().experiment;
        for text in [scratch.text(&["init", name]), glassbot_formats::experiment::to_toml(&preset, "")] {
            scratch.write("task.toml", text);
            assert_eq!(
                LoadedExperiment::load(scratch.path("task.toml").to_str().unwrap(), &[]).unwrap().experiment,
                preset
            );
        }
    }
}

#[test]
#[ignore = "needs gcc"]
fn work_goes_on_where_the_file_system_has_no_locks() {
    let scratch = Scratch::new();
    scratch
        .write("no_flock.c", "#include <errno.h>\nint flock(int fd, int operation) { errno = ENOLCK; return -1; }\n");
    let mut gcc = std::process::Command::new("gcc");
    assert!(
        gcc.args(["-shared", "-fPIC", "no_flock.c", "-o", "no_flock.so"])
            .current_dir(scratch.path(""))
            .status()
            .unwrap()
            .success()
    );
    // With working locks, this one would turn the run away.
    std::fs::create_dir(scratch.path("run")).unwrap();
    let held = std::fs::File::create(scratch.path("run/.lock")).unwrap();
    held.lock().unwrap();
    for arguments in [quick(&["--out", "run"]), vec!["study", &data("format-1/study.toml"), "--out", "study"]] {
        let output = scratch.command(&arguments).env("LD_PRELOAD", scratch.path("no_flock.so")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn a_task_that_fails_at_once_leaves_its_folder_free() {
    let scratch = Scratch::new();
    let task =
        "base = 'maze-best'\nbudget.generations = 1\ntest.trials = 5\narena = { bounds = [0, 0, 1, 1], steps = 5 }";
    scratch.write("a.toml", format!("{task}\ntrial.clearance = 0.9"));
    scratch.refuses(&["train", "a.toml", "--out", "run"], &["no place"]);
    scratch.write("a.toml", task);
    scratch.text(&["train", "a.toml", "--out", "run"]);

    // The folder's own task may be the only copy.
    scratch.refuses(&["train", "run/experiment.toml", "--set", "trial.clearance=0.9", "--out", "run", "--force"], &[]);
    assert!(scratch.path("run/experiment.toml").exists());
}

/// The files of the run in a folder.
fn run_files(scratch: &Scratch, folder: &str) -> [String; 4] {
    ["controller.toml", "experiment.toml", "history.csv", "run.json"]
        .map(|name| scratch.read(&format!("{folder}/{name}")))
}

#[test]
fn a_forced_run_that_fails_leaves_the_finished_one() {
    let scratch = Scratch::new();
    let result = scratch.json(&quick(&["--out", "run"]));
    let before = run_files(&scratch, "run");
    scratch.refuses(&quick(&["--out", "run", "--force", "--set", "score.total=1/zones"]), &["the formula gave"]);
    assert_eq!(run_files(&scratch, "run"), before);
    assert_eq!(scratch.json(&quick(&["--out", "run", "--resume"])), result);
    assert!(!scratch.path("run/.replacement").exists());
}

#[test]
fn a_forced_run_that_is_interrupted_replaces_the_finished_one_when_it_is_resumed() {
    let scratch = Scratch::new();
    scratch.text(&quick(&["--out", "run"]));
    let before = run_files(&scratch, "run");
    let task = LoadedExperiment::load(QUICK[1], &[QUICK[3].into(), QUICK[5].into()]).unwrap();
    let out = RunLocation::Folder(scratch.path("run"));
    let request = TrainRequest { seed: Some(3), out, force: true, ..Default::default() };
    assert!(commands::train(&task, &request, &|_: Status| Err(Cancelled)).is_err());
    assert_eq!(run_files(&scratch, "run"), before);

    // The `--force` was for the files as they were.
    let resume = quick(&["--out", "run", "--resume"]);
    scratch.write("run/controller.toml", format!("# Mine.\n{}", before[0]));
    scratch.refuses(&resume, &["--force"]);
    scratch.write("run/controller.toml", &before[0]);
    scratch.text(&resume);
    scratch.text(&quick(&["--out", "unbroken", "--seed", "3"]));
    assert_eq!(run_files(&scratch, "run"), run_files(&scratch, "unbroken"));
    assert!(!scratch.path("run/.replacement").exists());
}

#[test]
fn a_run_says_when_choosing_its_champion_took_most_of_its_steps() {
    let scratch = Scratch::new();
    let brief = [
        "train",
        "maze-best",
        "--set",
        "budget.steps=1",
        "--set",
        "test.trials=1",
        "--set",
        "arena={ bounds = [0, 0, 1, 1], steps = 5 }",
    ];
    assert!(scratch.text(&brief).contains("Choosing the champion took"));
    assert!(!scratch.text(&quick(&["--set", "budget.generations=20"])).contains("Choosing the champion took"));
}

#[test]
fn a_report_says_when_its_run_has_no_result() {
    let scratch = Scratch::new();
    scratch.text(&quick(&["--out", "run"]));
    std::fs::remove_file(scratch.path("run/result.json")).unwrap();
    assert!(scratch.text(&["report", "run"]).contains("This run is unfinished"));
}
