//! What a page tells a reader who has no manual.

use super::{BLIND, menu, page, run_of, trained};
use crate::common::{Scratch, data};
use serde_json::Value;

#[test]
fn the_page_begins_with_the_task_and_its_units() {
    let task = |success: &str| {
        let arena = "bounds=[0,0,2,1]\nsteps=100\nzones=[{name='dock',box=[0,0,0.2,0.2]}]";
        format!("base='maze-rbf'\n[arena]\n{arena}\n[trial]\nsuccess='{success}'\n[test]\ntrials=10")
    };
    let cases = [
        ("zones == zone_count and not crashed", "succeeds if it visits every zone and never touches a wall."),
        ("if(zone_count > 0, zones == zone_count, coverage >= 0.5)", "succeeds if it visits every zone."),
        ("coverage >= 0.5", "succeeds if it covers 50% of the floor that it can reach."),
        ("in_dock", "succeeds if it ends in the zone “dock”."),
        ("in_dock and not crashed or zones", "succeeds if `in_dock and not crashed or zones` holds at the end."),
    ];
    for (success, words) in cases {
        let html = page(&run_of(&task(success), BLIND));
        let header = html.split("</header>").next().unwrap();
        for words in [words, "7.4 cm wide", "up to 12.8 s in an arena of 2 m by 1 m", "Full speed is 12.9 cm/s"] {
            assert!(header.contains(words), "{words}");
        }
        assert!(html.contains("x and y (m)"));
    }
    let html = page(&trained("light-mealy", &["budget.generations=1"]).0);
    assert!(
        html.contains("ends within 6 units of the light") && html.contains("x and y (units)") && !html.contains(" cm")
    );
}

#[test]
fn a_verdict_is_followed_by_its_assumptions_and_the_page_has_one_worst_trial() {
    let rules = std::fs::read_to_string(data("rules/timid.csv")).unwrap();
    let scratch = run_of("base='maze-rbf'\n[arena]\nbounds=[0,0,0.3,0.3]\nsteps=50\n[test]\ntrials=50", &rules);
    let checked = scratch.json(&["check", "run/controller.toml", "run/experiment.toml", "--out", "run"]);
    let html = page(&scratch);
    let after_verdict = html.split_once("<dd>proved</dd>").unwrap().1;
    let first_list = after_verdict.split_once("</ul>").unwrap().0;
    let assumptions: &Vec<Value> = checked["assumptions"].as_array().unwrap();
    assert!(first_list.contains("<h3>Assumptions</h3>"));
    assert_eq!(first_list.matches("<li>").count(), assumptions.len());
    assert!(!html.contains(&format!("was {:.4}", checked["searched"]["worst"]["score"].as_f64().unwrap())));
    assert_eq!(menu(&html).iter().filter(|title| title.starts_with("Worst")).count(), 1, "{:?}", menu(&html));
}

#[test]
fn a_page_about_rules_that_were_written_speaks_of_no_training() {
    let scratch = Scratch::new();
    scratch.write("mine.rules", "otherwise: forward\n");
    let quick = ["--set", "test.trials=20", "--set", "arena.steps=20"];
    scratch.text(&[&["report", "mine.rules", "maze-best", "--arena", "maze-test"], &quick[..]].concat());
    let html = scratch.read("mine.html");
    assert!(html.contains("Of 20 trials, ") && !html.contains("training never saw") && !html.contains("trained in"));
}

#[test]
fn tolerances_are_given_from_the_controllers_own_rates() {
    let task = |success: &str| {
        format!("base='maze-rbf'\n[arena]\nbounds=[0,0,1,1]\nsteps=20\n[trial]\nsuccess='{success}'\n[test]\ntrials=10")
    };
    let html = page(&run_of(&task("not crashed"), BLIND));
    assert!(html.contains("no worse at") && html.contains("With this robot as it is, ") && !html.contains("appear at"));
    assert!(!html.contains(" 0.0% crash."));
    let html = page(&run_of(&task("false"), BLIND));
    assert!(html.contains("none succeeds and some crash") && !html.contains("no worse at"));
}

#[test]
fn a_failed_lap_says_why() {
    let scratch = Scratch::new();
    let arena = "bounds=[0,0,2,1]\nsteps=100\nstarts=[[1,0.5,0]]\ntrack={line=[[0.1,0.5],[1.9,0.5]],width=0.02}";
    let robot = "robot={base='3pi',imperfections=false}";
    scratch.write("task.toml", format!("base='line-race'\n{robot}\n[arena]\n{arena}\n[test]\ntrials=4"));
    let cases = [
        ("drive 20 cm/s, 30 cm/s", "lost the line"),
        ("back at 40 cm/s", "went the wrong way"),
        ("stop", "ran out of time"),
    ];
    for (action, why) in cases {
        scratch.write("mine.rules", format!("otherwise: {action}\n"));
        scratch.text(&["report", "mine.rules", "task.toml"]);
        let html = scratch.read("mine.html");
        assert!(menu(&html).iter().all(|title| title.contains(why)), "{:?}", menu(&html));
        assert!(html.contains(&format!("<dt>{why}</dt>")) && html.contains(">heading</text>"), "{why}");
        let lost = scratch.json(&["eval", "mine.rules", "task.toml"])["parts"]["lost_line"].take();
        assert_eq!(lost, f64::from(why == "lost the line"));
    }
}

#[test]
fn a_crash_check_of_a_line_task_points_to_stay_in() {
    let scratch = Scratch::new();
    let arena = "bounds=[0,0,1,1]\nsteps=100\ntrack={line=[[0.2,0.5],[0.8,0.5]],width=0.02}";
    scratch.write("task.toml", format!("base='line-race'\n[arena]\n{arena}\n[test]\ntrials=4"));
    scratch.write("mine.rules", "otherwise: forward\n");
    let check = ["check", "mine.rules", "task.toml", "--trials", "20", "--out", "check"];
    let said = String::from_utf8(scratch.expect(1, &check).stdout).unwrap();
    assert!(said.lines().nth(1).unwrap().contains("--stay-in track"), "{said}");
    scratch.text(&["report", "check"]);
    assert!(scratch.read("check/report.html").contains("--stay-in track"));
}
