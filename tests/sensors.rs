//! Sensors that are not monotonic: sonar that reads 0 for no echo, and infrared that folds back when very near.

use crate::common::{Scratch, data};
use glassbot::LoadedExperiment;
use glassbot_simulation::task::Robot;
use serde_json::Value;

const TIMID: &str = "left,front,right,left_motor,right_motor\nNOWHERE,NOWHERE,NOWHERE,500,500\n*,*,*,500,-500\n";
const FOLDING: &str = "distance_mm,reading\n0,0\n5,450\n10,900\n20,760\n40,620\n70,520\n100,480\n";

fn imported_robot(scratch: &Scratch, table: &str) -> Robot {
    scratch.write("table.csv", table);
    scratch.text(&["import", "table.csv", "--task", "maze-rbf", "--out", "robot.toml"]);
    LoadedExperiment::load(scratch.path("robot.toml").to_str().unwrap(), &[]).unwrap().experiment.task.robot
}

/// The `proximity` of the sonar task's robot, with this model, when a wall is this far from its sensor.
fn proximity(model: Option<&str>, distance: f64) -> f64 {
    let scratch = Scratch::new();
    scratch.write("ahead.csv", "sonar,left_motor,right_motor\n*,0,0\n");
    let task = data("cases/sensors/sonar-task.toml");
    let start = format!("arena.starts=[[{}, 1.5, 0]]", 2.9 - distance);
    let model = model.map(|model| format!("robot.sensor_models.echo={{ kind = 'distance', {model} }}"));
    let mut arguments = vec!["eval", "ahead.csv", &task, "--set", &start, "--set", "robot.levels={ A = 0, B = 9 }"];
    arguments.extend(model.iter().flat_map(|model| ["--set", model]));
    scratch.json(&arguments)["score"].as_f64().unwrap()
}

#[test]
fn a_sonars_proximity_is_high_near_a_wall_and_none_without_an_echo() {
    let in_the_table = "response = [[0.02, 2], [2, 200], [2.5, 0]]";
    let negative = "response = [[0, 0], [2, 200]], nothing = -1";
    for model in [None, Some(in_the_table), Some(negative)] {
        for (distance, expected) in [(0.05, 0.975), (1.4, 0.3), (2.4, 0.0), (2.7, 0.0)] {
            assert!((proximity(model, distance) - expected).abs() < 1e-4, "{model:?} at {distance}");
        }
    }
}

#[test]
fn proximity_stays_high_where_infrared_folds_back() {
    let model = Some("response = [[0, 0], [0.08, 600], [0.2, 300], [0.8, 60]]");
    for (distance, expected) in [(0.02, 1.0), (0.08, 1.0), (0.2, 0.5), (2.0, 0.1)] {
        assert!((proximity(model, distance) - expected).abs() < 1e-4, "at {distance}");
    }
}

#[test]
fn an_imported_sonar_counts_no_echo_as_far() {
    let sonar = std::fs::read_to_string(data("cases/sensors/sonar.csv")).unwrap();
    let with_dropouts = "distance_cm,reading\n2,2\n10,10\n50,50\n200,200\n200,200\n200,0\n500,0\n600,0\n";
    for table in [&sonar, with_dropouts] {
        let scratch = Scratch::new();
        let robot = imported_robot(&scratch, table);
        let model = &robot.sensor_models[0];
        assert_eq!((model.nothing, model.range(), model.reading_at(2.0)), (Some(0.0), 2.0, 200.0));
        assert!(
            robot.levels.keys().next().unwrap() == "CRASHED" && robot.levels["NOWHERE"] < 12.0,
            "{:?}",
            robot.levels
        );

        // In this hall most sensors have no echo, even while their neighbour is near a wall.
        scratch.write("timid.csv", TIMID);
        let hall = "arena={ bounds = [0, 0, 6, 6], steps = 1500, starts = [[3, 3, 10]] }";
        let moved = "score.total=sum(moved)";
        let result = scratch.json(&["eval", "timid.csv", "robot.toml", "--set", hall, "--set", moved]);
        assert!(result["crash_rate"] == 0.0 && result["score"].as_f64().unwrap() > 10.0, "{result}");
        let explained = scratch.json(&["explain", "timid.csv", "robot.toml", "--set", "test.trials=1"]);
        assert_eq!(explained["levels_of_nothing"][1], "front is NOWHERE");
    }
}

#[test]
fn a_sonar_that_is_an_input_by_itself_counts_no_echo_as_far() {
    let scratch = Scratch::new();
    let sonar = data("cases/sensors/sonar.csv");
    scratch.text(&["import", &sonar, "--task", "maze-rbf", "--set", "robot.inputs=", "--out", "robot.toml"]);
    scratch.write(
        "rules.csv",
        "ps0,ps1,ps2,ps3,ps4,ps5,ps6,ps7,left_motor,right_motor\nNOWHERE,*,*,*,*,*,*,*,500,500\n*,*,*,*,*,*,*,*,0,0\n",
    );
    let hall = "arena={ bounds = [0, 0, 6, 6], steps = 1, starts = [[3, 3, 0]] }";
    let result = scratch.json(&["eval", "rules.csv", "robot.toml", "--set", hall, "--set", "score.total=left_wheel"]);
    assert_eq!(result["score"], 500.0);
}

#[test]
fn levels_and_distances_of_folding_infrared_lie_beyond_the_fold() {
    let scratch = Scratch::new();
    let robot = imported_robot(&scratch, FOLDING);
    assert_eq!(robot.levels.keys().next().unwrap(), "NOWHERE");
    scratch.write("timid.csv", TIMID);
    let explained = scratch.json(&["explain", "timid.csv", "robot.toml", "--set", "test.trials=1"]);
    let of_left = |key: &str| -> Vec<f64> {
        explained["thresholds"].as_array().unwrap()[..5].iter().map(|it| it[key].as_f64().unwrap()).collect()
    };
    // The maze paper's levels begin at these distances.
    for (distance, expected) in of_left("distance").into_iter().zip([0.062, 0.030, 0.025, 0.018, 0.011]) {
        assert!((distance - expected).abs() < 0.001, "{distance}");
    }
    assert!(of_left("folded_distance").iter().all(|&distance| distance < 0.01));
}

#[test]
fn a_sensor_that_starts_too_far_out_is_called_blind() {
    let scratch = Scratch::new();
    let is_blind = |result: Value| result["notes"].to_string().contains("blind in this arena");
    let far = data("cases/sensors/from-20-cm.csv");
    assert!(is_blind(scratch.json(&["import", &far, "--out", "a.toml"])));
    let room = "arena={ bounds = [0, 0, 3, 3], steps = 500 }";
    assert!(!is_blind(scratch.json(&["import", &far, "--set", room, "--out", "b.toml"])));
    assert!(!is_blind(scratch.json(&["import", &data("cases/sensors/sonar.csv"), "--out", "c.toml"])));
}
