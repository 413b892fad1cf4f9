//! The papers' experiments do what the papers found.

use crate::common::{Scratch, data};

#[test]
fn table_4_follows_the_wall_through_every_zone_of_both_mazes() {
    for (arena, zones) in [("maze-train", 3.0), ("maze-test", 5.0)] {
        let result = Scratch::new().json(&["eval", &data("rules/table4.csv"), "maze-rbf", "--arena", arena]);
        assert_eq!(
            (&result["success_rate"], &result["crash_rate"], &result["mean_zones"]),
            (&1.0.into(), &0.0.into(), &zones.into())
        );
    }
}

#[test]
fn repeating_fixed_starts_is_not_presented_as_a_sample() {
    let (scratch, table) = (Scratch::new(), data("rules/table4.csv"));
    let eval = |more: &[&str]| scratch.json(&[&["eval", &table, "maze-rbf", "--trials", "50"], more].concat());
    assert_eq!((&eval(&[])["trials"], &eval(&[])["is_sample"]), (&2.into(), &false.into()));
    for more in [&["--test"][..], &["--set", "robot.wheel_noise=0.01"]] {
        assert_eq!((&eval(more)["trials"], &eval(more)["is_sample"]), (&50.into(), &true.into()));
    }
}

#[test]
fn per_trial_rows_and_traces_agree_with_the_summary() {
    let scratch = Scratch::new();
    scratch.write("starts.csv", "x,y,heading_deg,light_x,light_y\n0,0,0,60,0\n10,-20,135,-90,90\n");
    let result = scratch.json(&[
        "eval",
        &data("rules/paper.fsm"),
        "light-mealy",
        "--starts",
        "starts.csv",
        "--per-trial",
        "trials.csv",
        "--trace",
        "trace.csv",
    ]);
    let rows = |file: &str| -> Vec<Vec<String>> {
        scratch.read(file).lines().skip(1).map(|line| line.split(',').map(String::from).collect()).collect()
    };
    let (trials, trace) = (rows("trials.csv"), rows("trace.csv"));
    assert_eq!(result["steps"], trials.iter().map(|row| row[1].parse::<u64>().unwrap()).sum::<u64>());
    assert_eq!(result["steps"], trace.len() - 2);
    assert_eq!(trace[0][..5], ["0", "0", "0", "0", "0"]);
    assert_eq!(trace[trace.len() - 1][2..5], trials[1][6..9]);
}

#[test]
fn the_evolved_rbf_net_explores_the_whole_maze() {
    let result = Scratch::new().json(&["train", "maze-rbf", "--set", "test.trials=10"]);
    assert!(
        result["fitness"].as_f64().unwrap() > 6.0 && result["first_success"]["evaluations"].as_u64().unwrap() < 3000,
        "{result}"
    );
    // Scores on fixed starts are exact, so the six that are kept never run again.
    assert_eq!(result["evaluations"], 50 + 199 * 44);
}

#[test]
fn both_light_controllers_learn_to_find_the_light() {
    for task in ["light-net", "light-mealy"] {
        let result = Scratch::new().json(&["train", task]);
        assert!(result["test"]["success_rate"].as_f64().unwrap() > 0.4, "{task}: {result}");
    }
}
