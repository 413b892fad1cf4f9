//! A crash is shown as one, at the moment and the point of contact.

use super::{BLIND, menu, page, replayed_trials, run_of};
use serde_json::Value;

const RADIUS: f64 = 0.037;

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

#[test]
fn a_counterexample_runs_to_its_first_contact_whatever_the_task_does_about_walls() {
    for contact in ["block", "slide", "end"] {
        let arena = "[arena]\nbounds=[0,0,1,1]\nsteps=300\n[test]\ntrials=20";
        let task = format!("base='maze-rbf'\n{arena}\n[trial]\ncontact='{contact}'\nsuccess='steps > 0'");
        let scratch = run_of(&task, BLIND);
        scratch.expect(1, &["check", "run/controller.toml", "run/experiment.toml", "--out", "run"]);
        let html = page(&scratch);
        assert!(menu(&html)[0].starts_with("Counterexample: crashed after"), "{contact}: {:?}", menu(&html));
        assert!(!html.contains("Counterexample: succeeded"));

        let trial = &replayed_trials(&html)[0];
        let gap = |point: &[f64]| point[..2].iter().map(|at| at.min(1.0 - at)).fold(1.0, f64::min);
        assert!(gap(&numbers(&trial["contact"])).abs() < 1e-9, "{contact}");
        assert!((gap(&numbers(&trial["end"])) - RADIUS).abs() < 1e-4, "{contact}");
        // A blind robot moves in every step until it first touches.
        let steps = trial["steps"].as_array().unwrap();
        assert!(steps.len() < 300 && steps.windows(2).all(|pair| pair[0][0] != pair[1][0]), "{contact}");
        for figure in ["run/check.svg", "run/plots/check.svg"] {
            assert!(scratch.read(figure).contains(">contact</text>"), "{contact}: {figure}");
        }
    }
}

#[test]
fn the_contact_is_on_the_wall_that_was_hit_and_not_on_a_nearer_one() {
    // The body passes 1 mm from the wall at y = 0, and meets a post ahead or, in reverse, the wall behind.
    for (speed, expected) in [(500, [0.59, 0.038]), (-500, [0.0, 0.038])] {
        let arena = "bounds=[0,0,1,1]\nsteps=300\nstarts=[[0.3,0.038,0]]\nwalls=[{circle=[0.6,0.038,0.01]}]";
        let task = format!("base='maze-rbf'\n[arena]\n{arena}\n[test]\ntrials=1\nstarts='arena'");
        let html = page(&run_of(&task, &BLIND.replace("500", &speed.to_string())));
        let trial = &replayed_trials(&html)[0];
        let contact = numbers(&trial["contact"]);
        assert!(contact.iter().zip(expected).all(|(found, wanted)| (found - wanted).abs() < 1e-4), "{contact:?}");
        assert!(html.contains("Rule 1 fired last."));
    }
}

#[test]
fn a_crash_in_the_last_step_is_a_crash() {
    let arena = "bounds=[0,0,1,1]\nsteps=1\nstarts=[[0.96,0.5,0]]";
    let html = page(&run_of(&format!("base='maze-rbf'\n[arena]\n{arena}\n[test]\ntrials=1\nstarts='arena'"), BLIND));
    assert_eq!(menu(&html), ["Median test trial: crashed after 1 step (0.128 s)"]);
}

#[test]
fn a_fall_is_shown_as_one_and_a_layout_is_not_called_typical() {
    let scratch = crate::common::Scratch::new();
    scratch.write("mine.rules", "otherwise: forward\n");
    let small = ["--set", "arena.steps=150", "--set", "test.trials=60"];
    scratch.text(&[&["report", "mine.rules", "thymio-table"], &small[..]].concat());
    let summary = scratch.json(&[&["eval", "mine.rules", "thymio-table", "--test"], &small[..]].concat());
    let falls = (60.0 * summary["parts"]["falls"].as_f64().unwrap()).round() as u64;
    let touches = summary["crashes"].as_u64().unwrap() - falls;
    assert!(falls > 0 && touches > 0);

    let html = scratch.read("mine.html");
    assert!(html.contains(&format!("{falls} fell and {touches} touched a wall")));
    assert!(html.contains(": fell after ") && html.contains(">fall</text>") && html.contains("The robot has fallen"));
    assert!(html.contains("visits at least 12 squares of a 15 cm grid and never falls or touches a wall"));
    assert!(html.contains("Median trial of a layout where 0 of 1 succeed") && !html.contains("Typical trial"));
}
