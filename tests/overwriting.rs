//! Without `--force`, a command replaces only its own untouched output.

use crate::common::{Scratch, data};
use glassbot_interop::export::Format;

const TRAIN: [&str; 8] =
    ["train", "maze-rbf", "--set", "budget.generations=2", "--set", "test.trials=20", "--out", "run"];

/// Each command that writes one file, with `{}` for that file.
fn writers() -> Vec<Vec<String>> {
    let timid = data("rules/timid.csv");
    let world = data("cases/arenas/one-wall.wbt");
    let commands = [
        vec!["simplify", &timid, "maze-rbf", "--set", "test.trials=20", "--out", "{}"],
        vec!["import", &timid, "--out", "{}"],
        vec!["import", &world, "--out", "{}"],
        vec!["init", "maze-rbf", "--out", "{}"],
        vec!["show", "maze-rbf", "--svg", "{}"],
        vec!["eval", &timid, "maze-rbf", "--per-trial", "{}"],
        vec!["eval", &timid, "maze-rbf", "--trace", "{}"],
    ];
    commands.iter().map(|words| words.iter().map(|word| word.to_string()).collect()).collect()
}

fn writing<'a>(command: &'a [String], file: &'a str) -> Vec<&'a str> {
    command.iter().map(|word| if word == "{}" { file } else { word }).collect()
}

fn forced<'a>(command: &[&'a str]) -> Vec<&'a str> {
    [command, &["--force"]].concat()
}

#[test]
fn no_command_replaces_a_file_of_a_finished_run() {
    let scratch = Scratch::new();
    scratch.text(&TRAIN);
    for command in writers() {
        for file in ["run/controller.toml", "run/experiment.toml", "run/history.csv", "run/result.json", "run/run.json"]
        {
            let before = scratch.read(file);
            scratch.refuses(&writing(&command, file), &[file, "--force"]);
            assert_eq!(scratch.read(file), before);
        }
    }
    let champion = scratch.read("run/controller.toml");
    let again = [&TRAIN[..], &["--seed", "2"]].concat();
    scratch.refuses(&again, &["finished run", "--force"]);
    scratch.text(&forced(&again));
    assert_ne!(scratch.read("run/controller.toml"), champion);
}

#[test]
fn a_command_replaces_its_own_output_until_that_is_edited() {
    for command in writers() {
        let scratch = Scratch::new();
        let command = writing(&command, "output");
        scratch.text(&command);
        let own = scratch.read("output");
        scratch.write("output", own.replace('\n', "\r\n"));
        scratch.text(&command);
        for edited in
            [format!("mine,{own}"), format!("{own}mine\n"), own.replacen('\n', ",mine\n", 1), "my notes\n".into()]
        {
            scratch.write("output", &edited);
            scratch.refuses(&command, &["--force"]);
            assert_eq!(scratch.read("output"), edited);
        }
        scratch.text(&forced(&command));
        assert_eq!(scratch.read("output"), own);
    }
}

#[test]
fn zones_that_were_added_to_an_import_are_kept() {
    let scratch = Scratch::new();
    let import = ["import", &data("cases/arenas/one-wall.wbt"), "--out", "arena.toml"];
    scratch.text(&import);
    scratch.write("arena.toml", scratch.read("arena.toml") + "zones = [{ box = [0, 0, 0.2, 0.2] }]\n");
    scratch.refuses(&import, &["edited", "--force"]);
}

#[test]
fn commands_that_fill_a_folder_keep_each_edited_file() {
    let scratch = Scratch::new();
    scratch.text(&TRAIN);
    let timid = data("rules/timid.csv");
    let study = data("format-1/study.toml");
    let export = |to| vec!["export", "run/controller.toml", "--to", to, "--out", "code"];
    let cases = [
        (export("c"), "code/controller.c"),
        (export("c"), "code/controller.h"),
        (export("python"), "code/controller.py"),
        (export("dot"), "code/controller.dot"),
        (vec!["report", "run"], "run/report.html"),
        (vec!["check", &timid, "maze-rbf", "--trials", "10", "--out", "check"], "check/checked-task.toml"),
        (vec!["check", &timid, "maze-rbf", "--trials", "10", "--out", "check"], "check/check.json"),
        (vec!["study", &study, "--out", "study"], "study/results.json"),
        (vec!["study", &study, "--out", "study"], "study/tables.tex"),
        (vec!["study", &study, "--out", "study"], "study/runs.csv"),
        (vec!["report", "study"], "study/report.html"),
    ];
    for (command, file) in cases {
        scratch.text(&command);
        scratch.text(&command);
        let edited = scratch.read(file).replacen('\n', "\n ", 1);
        scratch.write(file, &edited);
        scratch.refuses(&command, &[file, "--force"]);
        assert_eq!(scratch.read(file), edited);
        scratch.text(&forced(&command));
        assert_ne!(scratch.read(file), edited);
    }
}

#[test]
fn a_check_does_not_take_a_studys_page() {
    let scratch = Scratch::new();
    scratch.copy_folder(data("format-1/study"), "study");
    let check = ["check", &data("rules/timid.csv"), "maze-rbf", "--trials", "10", "--out", "study"];
    scratch.refuses(&check, &["holds a study"]);
    scratch.text(&forced(&check));
    scratch.text(&["report", "study"]);
    assert!(scratch.read("study/report.html").contains("A study of"));
}

#[test]
fn every_export_replaces_an_earlier_one_of_other_rules() {
    let scratch = Scratch::new();
    let string = std::fs::read_to_string(data("rules/paper.fsm")).unwrap();
    scratch.text(&["train", "light-mealy", "--set", "budget.generations=1", "--set", "test.trials=1", "--out", "run"]);
    for controller in [&data("rules/paper.fsm"), "run/controller.toml"] {
        scratch.text(&["export", controller, "--to", "fsm", "--out", "code"]);
    }
    assert_ne!(scratch.read("code/controller.fsm").trim(), string.trim());

    for format in Format::ALL.into_iter().filter(|&format| format != Format::Fsm) {
        let scratch = Scratch::new();
        let task = match format {
            Format::Arduino => "car-wander",
            Format::Aseba => "thymio-table",
            Format::Ros2 => "goal-seek",
            _ => "maze-rbf",
        };
        for rules in ["otherwise: forward", "otherwise: spin left"] {
            scratch.write("a.rules", rules);
            scratch.text(&["export", "a.rules", "--task", task, "--to", format.name(), "--out", "code"]);
        }
    }
}

#[test]
fn an_export_that_cannot_write_one_file_replaces_none() {
    let scratch = Scratch::new();
    scratch.write("a.rules", "otherwise: forward");
    let export = ["export", "a.rules", "--task", "goal-seek", "--to", "ros2", "--name", "a", "--out", "code"];
    scratch.text(&export);
    // The manifest is written first, and a file stands where a later folder should.
    scratch.write("code/a/package.xml", "old");
    std::fs::remove_dir_all(scratch.path("code/a/a")).unwrap();
    scratch.write("code/a/a", "");
    scratch.expect(1, &forced(&export));
    assert_eq!(scratch.read("code/a/package.xml"), "old");
    assert_eq!(std::fs::read_dir(scratch.path("code/a")).unwrap().count(), 5);
}
