//! A verdict is shown only for the controller, robot and arena that it is about.

use crate::check::SMALL;
use crate::common::{Scratch, data};

/// Runs the first hint of a command's output that begins with these words.
fn follow_hint(scratch: &Scratch, said: &str, command: &str, more: &[&str]) -> std::process::Output {
    let hint =
        said.lines().find_map(|line| line.trim().strip_prefix("glassbot ").filter(|rest| rest.starts_with(command)));
    let words = shlex::split(hint.unwrap_or_else(|| panic!("no hint to {command} in {said}"))).unwrap();
    scratch.command(&[&words.iter().map(String::as_str).collect::<Vec<_>>(), more].concat()).output().unwrap()
}

#[test]
fn an_edited_run_is_not_checked() {
    let scratch = Scratch::new();
    let settings: Vec<&str> = SMALL.iter().flat_map(|&setting| ["--set", setting]).collect();
    let resume = [&["train", "maze-safe", "--out", "run", "--resume"], &settings[..]].concat();
    scratch.text(&resume);
    let verdicts = |status: i32| {
        scratch.text(&["report", "run"]);
        [String::from_utf8(scratch.expect(status, &resume).stdout).unwrap(), scratch.read("run/report.html")]
    };
    let assert_proved = || {
        verdicts(0).iter().for_each(|said| assert!(said.contains("No crash, ever") && !said.contains("not checked")))
    };
    let assert_not_checked = || {
        for said in verdicts(1) {
            assert!(said.contains("not checked") && said.contains("changed since"), "{said}");
            assert!(!said.contains("No crash, ever") && !said.contains("refuted"));
        }
    };
    assert_proved();
    let [controller, task] = ["run/controller.toml", "run/experiment.toml"].map(|file| scratch.read(file));

    scratch.write("run/controller.toml", format!("# A comment changes nothing.\n{controller}"));
    assert_proved();
    for (from, to) in [("radius = 0.037", "radius = 0.04"), ("clearance = 0.02", "clearance = 0.001")] {
        scratch.write("run/experiment.toml", task.replace(from, to));
        assert_not_checked();
    }
    scratch.write("run/experiment.toml", &task);

    let reckless = controller.replacen("rules = [", "rules = [\"if after 1 step: drive 500, 500\",", 1);
    scratch.write("run/controller.toml", reckless);
    assert_not_checked();
    let retested: serde_json::Value =
        serde_json::from_slice(&scratch.expect(1, &[&resume[..], &["--json"]].concat()).stdout).unwrap();
    assert!(retested["test"]["crash_rate"].as_f64().unwrap() > 0.9 && retested["verdict"].is_null());

    // Once the rule is mended, the refutation is about another controller.
    let check = ["check", "run/controller.toml", "run/experiment.toml", "--out", "run"];
    scratch.expect(1, &check);
    scratch.write("run/controller.toml", &controller);
    assert!(verdicts(1).iter().all(|said| said.contains("not checked") && !said.contains("refuted")));
    scratch.text(&check);
    assert_proved();
    scratch.refuses(&["check", &data("rules/wall.rules"), "maze-safe", "--out", "run"], &["a run's proof", "--force"]);
}

#[test]
fn what_is_exported_after_a_proof_is_what_was_proved() {
    let scratch = Scratch::new();
    scratch.text(&["import", &data("cases/claims/cal.csv"), "--task", "maze-rbf", "--out", "calibrated.toml"]);
    for (rules, task) in [
        (data("rules/timid.csv"), "calibrated.toml".into()),
        (data("cases/claims/front.csv"), data("cases/claims/wide.toml")),
    ] {
        let said = scratch.text(&["check", &rules, &task, "--trials", "100", "--out", "check"]);
        scratch.refuses(&["export", &rules, "--to", "c", "--out", "guess"], &["--task"]);
        assert!(follow_hint(&scratch, &said, "export", &[]).status.success());
        scratch.text(&["export", "check/checked-controller.toml", "--to", "c", "--out", "proved"]);
        let code = |folder: &str| {
            let text = scratch.read(&format!("{folder}/controller.c"));
            text.lines().filter(|line| !line.contains("glassbot")).collect::<Vec<_>>().join("\n")
        };
        assert_eq!(code("robot"), code("proved"));
    }

    // The file holds the paper's robot, and the proof beside it is for another grouping of sensors.
    scratch.text(&["import", &data("cases/claims/front.csv"), "--out", "mine/front.toml"]);
    let said = scratch.text(&[
        "check",
        "mine/front.toml",
        &data("cases/claims/wide.toml"),
        "--trials",
        "100",
        "--out",
        "mine",
    ]);
    assert!(said.contains("The controller's file holds another"), "{said}");
    scratch.refuses(&["export", "mine/front.toml", "--to", "c", "--out", "guess"], &["another robot", "--task"]);
}

#[test]
fn hints_repeat_the_arena_and_the_settings() {
    let scratch = Scratch::new();
    let (timid, posts) = (data("rules/timid.csv"), data("cases/claims/posts.toml"));
    let in_task = [
        &timid,
        "maze-rbf",
        "--arena",
        &posts,
        "--set",
        "robot.spread={ sensor_gain = 0.01 }",
        "--set",
        "test.trials=100",
    ];
    let subject = |output: std::process::Output| {
        serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["subject"].take()
    };
    let meant =
        subject(scratch.command(&[&["check"], &in_task[..], &["--time", "0", "--json"]].concat()).output().unwrap());
    let said = scratch.text(&[&["eval"], &in_task[..]].concat());
    assert!(meant["arena"].is_string());
    assert_eq!(subject(follow_hint(&scratch, &said, "check", &["--time", "0", "--json"])), meant);

    for command in [&["explain"][..], &["simplify", "--out", "simple.toml"]] {
        let said = scratch.text(&[command, &in_task[..]].concat());
        assert!(said.contains("posts.toml --set 'robot.spread={ sensor_gain = 0.01 }' --set"), "{said}");
    }
}

#[test]
fn only_a_check_of_what_the_task_asks_for_is_a_runs_verdict() {
    let scratch = Scratch::new();
    let task = "base = 'maze-rbf'\nbudget.generations = 1\ntest.trials = 10\n\
                [arena]\nbounds = [0, 0, 0.6, 0.6]\nsteps = 10\nstarts = [[0.2, 0.2, 0]]\n\
                zones = [{ name = 'home', circle = [0.2, 0.2, 0.08] }]\n";
    scratch.write("plain.toml", task);
    scratch.write("still.rules", "otherwise: stop");
    scratch.text(&["simplify", "still.rules", "plain.toml", "--out", "still.toml"]);
    scratch.text(&["train", "plain.toml", "--out", "run"]);
    scratch.write("run/controller.toml", scratch.read("still.toml"));
    let as_trained = scratch.read("run/experiment.toml");
    let verdict = || {
        let output = scratch.command(&["train", "plain.toml", "--out", "run", "--resume", "--json"]).output().unwrap();
        let verdict = serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["verdict"].take();
        assert_eq!(output.status.success(), verdict == "proved");
        verdict
    };
    let check = ["check", "run/controller.toml", "--out", "run"];
    let reach = ["run/experiment.toml", "--reach", "home", "--within", "2"];
    for (proof, weaker) in [
        ("", &reach[..]),
        ("sensor_error = 0.1", &["plain.toml"]),
        ("imperfections.gain = [0.9, 1.1]", &["plain.toml"]),
    ] {
        scratch.write("run/experiment.toml", format!("{as_trained}\n[proof]\n{proof}"));
        scratch.text(&[&check[..], &["run/experiment.toml"]].concat());
        assert_eq!(verdict(), "proved");
        scratch.refuses(&[&check[..], weaker].concat(), &["a run's proof", "--force"]);
        scratch.text(&[&check[..], weaker, &["--force"]].concat());
        assert!(verdict().is_null(), "{proof}");
    }
}
