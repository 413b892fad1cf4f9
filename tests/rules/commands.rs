//! `.rules` files on the command line.

use crate::common::{Inner, Scratch, data};

const E_PUCKS: [&str; 3] = ["robot=e-puck-paper", "robot=e-puck-webots", "robot=e-puck-enki"];

fn with_wall_rules() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("wall.rules", std::fs::read(data("rules/wall.rules")).unwrap());
    scratch
}

#[test]
fn one_file_follows_the_wall_on_three_robots() {
    let scratch = with_wall_rules();
    for robot in E_PUCKS {
        let result = scratch.json(&["eval", "wall.rules", "maze-rbf", "--set", robot, "--trials", "40"]);
        assert_eq!((&result["success_rate"], &result["crashes"]), (&1.0.into(), &0.into()), "{robot}");
        let explained = scratch.text(&["explain", "wall.rules", "maze-rbf", "--set", robot]);
        assert!(explained.lines().next().unwrap().contains("follows the wall on its left"), "{explained}");
        assert!(explained.contains("if left > 5.5 cm: drive 2 cm/s, 6 cm/s"), "{explained}");
    }
}

#[test]
fn explain_measures_each_rule_by_taking_it_out() {
    let scratch = with_wall_rules();
    let rules = scratch.read("wall.rules");
    scratch.write("idle.rules", rules.replace("otherwise", "if right < 6 cm: forward\notherwise"));
    let explained = scratch.json(&["explain", "idle.rules", "maze-rbf"]);
    let parts = explained["ablation"]["rules"].as_array().unwrap();
    let part = |number: u64| parts.iter().find(|part| part["number"] == number).unwrap();
    assert_eq!((&part(1)["role"], &part(4)["role"]), (&"prevents-crashes".into(), &"little".into()));

    scratch.write("blind.rules", rules.replace("if front", "# if front"));
    let trials = explained["ablation"]["trials"].to_string();
    let blind = scratch.json(&["eval", "blind.rules", "maze-rbf", "--test", "--trials", &trials]);
    assert_eq!(part(1)["without"]["crash_rate"], blind["crash_rate"]);
}

#[test]
fn every_command_takes_rules_that_read_a_sensor_by_itself() {
    let scratch = with_wall_rules();
    scratch.write("own.rules", format!("if ps1 < 2 cm: spin left\n{}", scratch.read("wall.rules")));
    scratch.text(&["eval", "own.rules", "maze-rbf", "--trials", "2"]);
    scratch.command(&["check", "own.rules", "maze-rbf", "--time", "0.1", "--out", "checked"]).output().unwrap();
    assert!(scratch.read("checked/checked-controller.toml").contains("if ps1 is HIGH"));
    scratch.text(&["simplify", "own.rules", "maze-rbf", "--out", "small.rules"]);
    assert!(scratch.read("small.rules").contains("if ps1 < 2 cm: spin left"));
    scratch.text(&["export", "own.rules", "--task", "maze-rbf", "--to", "c", "--out", "c"]);
    assert!(scratch.read("c/controller.c").contains("/* if ps1 < 2 cm: spin left at 6.4 cm/s */"));
    assert_eq!(scratch.json(&["report", "own.rules", "maze-rbf"])["report"], "own.html");
    assert!(scratch.read("own.html").contains("spin left at 6.4 cm/s"));
    scratch.refuses(&["explain", "own.rules"], &["own.rules", "need a task"]);
}

#[test]
fn a_mistake_is_marked_under_its_line() {
    let scratch = Scratch::new();
    scratch.write("typo.rules", "# Mine.\r\nif frnt < 5 cm: stop\r\notherwise: forward\r\n");
    let marked =
        "typo.rules:2: unknown input `frnt`; did you mean `front`?\n    2 | if frnt < 5 cm: stop\n      |    ^^^^\n";
    scratch.refuses(&["eval", "typo.rules", "maze-rbf"], &[marked]);
}

#[test]
fn a_run_keeps_tidy_rules_that_move_to_another_robot() {
    let scratch = Scratch::new();
    let quick = ["--set", "budget.steps=3e7", "--set", "test.trials=200", "--set", "arena.count=20"];
    scratch.text(&[&["train", "maze-best", "--out", "run"], &quick[..]].concat());
    let rules = scratch.read("run/controller.rules");
    assert!(rules.contains(" cm") && !rules.contains("s0") && !rules.contains("HIGH"), "{rules}");
    let eval = |file: &str, robot: &str| scratch.text(&["eval", file, "run/experiment.toml", "--set", robot]);
    let figures = |file: &str| scratch.json(&["eval", file, "run/experiment.toml"]);
    assert_eq!(figures("run/controller.rules"), figures("run/controller.toml"));
    assert!(!eval("run/controller.rules", "robot=e-puck-webots").contains("another robot"));
    assert!(eval("run/controller.rules", "robot=e-puck-enki").contains("made for another robot"));
    // The run's own experiment gives the robot.
    assert!(scratch.text(&["explain", "run/controller.rules"]).contains(" cm/s"));
}

#[test]
fn training_keeps_the_names_of_levels() {
    let scratch = Scratch::new();
    let task = "base = 'maze-best'\narena = 'maze-train'\nbudget.steps = 5e6\ntest.trials = 20\n\
                controller = { kind = 'machine', max_thresholds = 1 }\nrobot.levels = { CLEAR = 0, WALL = 200 }";
    scratch.write("named.toml", task);
    scratch.text(&["train", "named.toml", "--out", "run"]);
    let rules = scratch.read("run/controller.rules");
    assert!(
        rules.lines().any(|line| line.contains("if ") && (line.contains("is WALL") || line.contains("is CLEAR"))),
        "{rules}"
    );
}

#[test]
fn every_command_says_in_its_json_that_the_robot_is_another() {
    let scratch = Scratch::new();
    scratch.write("a.rules", "otherwise: stop");
    scratch.text(&["export", "a.rules", "--task", "maze-rbf", "--to", "rules", "--out", "."]);
    let task =
        "base = 'maze-best'\nbudget.generations = 1\ntest.trials = 5\narena = { bounds = [0, 0, 0.3, 0.3], steps = 5 }";
    scratch.write("own.toml", format!("{task}\nrobot = 'e-puck-paper'"));
    scratch.write("other.toml", format!("{task}\nrobot = 'e-puck-webots'\n"));
    for command in [
        "eval controller.rules",
        "explain controller.rules",
        "check --time 0 controller.rules",
        "simplify --steps 1000 --out b.toml controller.rules",
        "export controller.rules --to c --out code --task",
        "train --from controller.rules",
    ] {
        for (task, is_another) in [("own.toml", false), ("other.toml", true)] {
            for form in [&[][..], &["--json"]] {
                let words = [&command.split(' ').collect::<Vec<_>>(), &[task][..], form].concat();
                let said = String::from_utf8(scratch.command(&words).output().unwrap().stdout).unwrap();
                assert!(!said.is_empty() && said.contains("made for another robot") == is_another, "{words:?}: {said}");
            }
        }
    }
}

#[test]
fn a_bare_number_on_a_distance_is_a_raw_reading_only_in_a_controller_file() {
    let scratch = Scratch::new();
    let eval = |file| ["eval", file, "thymio-table", "--trials", "1"];
    scratch.write("bare.rules", "if front < 2000: stop\notherwise: drive 100, 100");
    scratch.refuses(&eval("bare.rules"), &["bare.rules:1", "needs its unit"]);
    scratch.write("raw.rules", "if front reads < 2000: stop\notherwise: drive 100, 100");
    scratch.write(
        "bare.toml",
        "kind = 'machine'\nspeed_unit = 1.0\n\
         inputs = [{ name = 'front', scale = 1.0, levels = ['ANY'], thresholds = [] }]\n\
         states = [{ name = 'drive', rules = ['if front < 2000: stop', 'otherwise: drive 100, 100'] }]",
    );
    let stored = scratch.json(&eval("bare.toml"));
    assert_eq!(stored["parts"], scratch.json(&eval("raw.rules"))["parts"]);
    assert!(stored["note"].as_str().unwrap().starts_with("On line 4, `front < 2000` tests a raw reading"));
    scratch.write("bare.toml", scratch.read("bare.toml").replace("2000", "5 cm"));
    assert!(scratch.json(&eval("bare.toml"))["note"].is_null());
}

#[test]
fn commands_say_when_a_runs_rules_are_no_longer_its_champion() {
    let scratch = Scratch::new();
    let settings = ["--set", "budget.generations=1", "--set", "test.trials=5"];
    let train = [&["train", "light-mealy", "--out", "run", "--resume"], &settings[..]].concat();
    let export = ["export", "run/controller.toml", "--to", "c", "--out", "code"];
    let commands = [&train[..], &["report", "run"], &export];
    scratch.text(&train);
    let commented = format!("# Mine.\n{}", scratch.read("run/controller.rules"));
    for (rules, differs) in [(&*commented, false), ("otherwise: stop", true), ("nonsense", true)] {
        scratch.write("run/controller.rules", rules);
        for command in commands {
            let text = scratch.text(command);
            assert_eq!(text.contains("controller.rules differs from controller.toml"), differs, "{text}");
            assert!(!(differs && text.contains("and as rules in")), "{text}");
        }
    }
}

#[test]
fn eval_and_export_name_a_line_that_can_never_fire() {
    let scratch = Scratch::new();
    scratch.write("a.rules", "# Late.\nif front < 50 cm: spin left\nif front < 20 cm: back\notherwise: forward");
    let note = "The rule on line 3 can never fire";
    assert!(scratch.text(&["eval", "a.rules", "car-wander", "--trials", "1"]).contains(note));
    assert!(scratch.text(&["export", "a.rules", "--task", "car-wander", "--to", "c", "--out", "code"]).contains(note));
}

#[test]
fn a_beginners_slip_gets_an_error_that_points_the_right_way() {
    let scratch = with_wall_rules();
    scratch.write("wall.rules.txt", scratch.read("wall.rules"));
    scratch.refuses(&["eval", "wall.rules.txt", "maze-rbf"], &["looks like rules", "ends in `.rules`"]);
    scratch.refuses(&["eval", "maze-rbf", "wall.rules"], &["looks like rules", "before the task"]);
    scratch.write("a.rules", "if front < 5 cm:\n    spin left\nelse:\n    forward");
    scratch.refuses(&["eval", "a.rules", "maze-rbf"], &["a.rules:1", "on the same line"]);
    scratch.write("a.rules", "if prox.ground.delta[0] < 400: turn left\notherwise: forward");
    scratch.refuses(&["eval", "a.rules", "thymio-table"], &["ground0, ground1"]);
}

#[test]
fn a_claim_can_use_distances_and_the_robots_levels() {
    let scratch = Scratch::new();
    let verdicts = |rule: &str, task: &str, conditions: &[&str]| {
        scratch.write("a.rules", format!("if {rule}: spin left\notherwise: forward"));
        let task = glassbot::LoadedExperiment::load(task, &[]).unwrap();
        let loaded = glassbot::LoadedController::load(&scratch.path("a.rules"), Some(&task.experiment.task)).unwrap();
        let claims = conditions.iter().map(|condition| format!("never drives forward when {condition}")).collect();
        let check = glassbot_verification::Check { claims, ..Default::default() };
        let claims =
            check.decide_claims(&task.world().unwrap(), &loaded.saved.controller).map_err(|fault| fault.message)?;
        Ok::<Vec<String>, String>(claims.iter().map(|claim| claim.verdict.to_string()).collect())
    };
    let proved = [
        "front < 4 cm",
        "front < 5 cm",
        "front is NEAR or nearer",
        "left < 2 cm and (front < 1 cm or front is 3 to 4 cm)",
    ];
    assert_eq!(verdicts("front < 5 cm", "maze-safe", &proved).unwrap(), ["proved"; 4]);
    let refuted = ["front < 5.5 cm", "front < 4 cm or left < 4 cm", "not front < 5 cm"];
    assert_eq!(verdicts("front < 5 cm", "maze-safe", &refuted).unwrap(), ["refuted"; 3]);
    assert_eq!(verdicts("front < 0.5 cm", "maze-safe", &["front is NEAR or nearer"]).unwrap(), ["refuted"]);
    // This sonar's reading for no echo is below all others, and counts as far.
    scratch.write("workshop.toml", super::WORKSHOP);
    let workshop = scratch.path("workshop.toml").display().to_string();
    assert_eq!(
        verdicts("sonar sees something", &workshop, &["sonar < 30 cm", "sonar > 30 cm"]).unwrap(),
        ["proved", "refuted"]
    );
    assert!(verdicts("front < 5 cm", "maze-safe", &["front < 4"]).unwrap_err().contains("needs its unit"));
}
