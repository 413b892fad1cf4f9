//! `explain`, against the papers' own readings and against the simulator.

use crate::common::Inner;
use crate::common::machines::{random_machine, run_side_by_side, written};
use crate::common::{Scratch, data};
use glassbot::{Controller, LoadedController, LoadedExperiment};
use glassbot_analysis::explain::{Figure, MachineReading, NetReading, TableReading, meaning, rule_firings, settle};
use glassbot_controllers::levels::{combination, combination_count};
use glassbot_controllers::{LevelledInput, Machine, QTable, respond, trace};
use glassbot_simulation::geometry::{Point, direction};
use glassbot_simulation::{Block, Random, World};
use serde_json::json;
use std::path::Path;

const HEADER: &str = "left,front,right,left_motor,right_motor\n";

fn world(task: &str, settings: &[&str]) -> World {
    LoadedExperiment::load(task, &settings.iter().map(|it| it.to_string()).collect::<Vec<_>>())
        .unwrap()
        .world()
        .unwrap()
}

fn machine_in(file: &str) -> Machine {
    match LoadedController::load(Path::new(&data(file)), None).unwrap().saved.controller {
        Controller::Machine(machine) => machine,
        _ => panic!("{file} is not a machine"),
    }
}

#[test]
fn table_4_follows_the_left_wall_and_its_mirror_image_the_right() {
    let (scratch, table) = (Scratch::new(), std::fs::read_to_string(data("rules/table4.csv")).unwrap());
    let mirrored = |line: &str| [2, 1, 0, 4, 3].map(|cell| line.split(',').nth(cell).unwrap()).join(",") + "\n";
    scratch.write("left.csv", &table);
    scratch.write("right.csv", HEADER.to_string() + &table.lines().skip(1).map(mirrored).collect::<String>());
    for (side, arena) in
        [("left", "maze-train"), ("right", "maze-train"), ("left", "maze-test"), ("right", "maze-test")]
    {
        let result = scratch.json(&["explain", &format!("{side}.csv"), "maze-rbf", "--arena", arena]);
        assert_eq!(result["watched"]["behaviour"], format!("{side}-wall follower"), "{arena}");
        assert_eq!((&result["states"], &result["rules"]), (&json!(1), &json!(9)));
    }
}

#[test]
fn other_rule_tables_get_their_own_names() {
    let scratch = Scratch::new();
    let cases = [
        ("avoider", "NOWHERE,NOWHERE,NOWHERE,500,500\n*,NOWHERE,NOWHERE,500,-500\n*,*,*,-500,500"),
        ("circler", "*,*,*,100,500"),
        ("stuck", "*,*,*,500,-500"),
        ("stuck", "*,NOWHERE,*,0,0\n*,*,*,0,0"),
        ("crasher", "*,*,*,500,500"),
    ];
    for (name, rows) in cases {
        scratch.write("rules.csv", format!("{HEADER}{rows}\n"));
        let watched = &scratch.json(&["explain", "rules.csv", "maze-rbf"])["watched"];
        assert_eq!(watched["behaviour"], name, "{}", watched["behaviours"]);
    }
}

#[test]
fn meanings_are_those_that_table_4_prints() {
    let words =
        [[500.0, 500.0], [100.0, 500.0], [500.0, 300.0], [500.0, 100.0], [500.0, -500.0], [-3.0, -3.0], [0.0, 0.0]]
            .map(|commands| meaning(commands, 500.0));
    assert_eq!(
        words,
        ["straight", "turning left", "turning right", "turning right", "spinning right", "reversing", "standing still"]
    );
}

#[test]
fn a_meaning_goes_by_what_the_wheels_can_do() {
    assert_eq!(meaning([-0.00003, -0.00007], 100.0), "standing still");
    assert_eq!(meaning([-0.00003, -0.00007], 0.0001), "reversing, nose swinging right");
    assert_eq!(meaning([2000.0, 600.0], 500.0), "straight");
}

#[test]
fn a_line_follower_is_one_and_a_robot_that_only_meets_the_line_is_not() {
    let scratch = Scratch::new();
    let task = format!("{}/examples/tasks/line.toml", env!("CARGO_MANIFEST_DIR"));
    let cases = [
        (true, "BLACK,*,WHITE,-100,400\nWHITE,*,BLACK,400,-100\n*,*,*,300,300"),
        (false, "*,*,*,500,500"),
        (false, "*,BLACK,*,0,500\n*,*,*,100,500"),
    ];
    for (follows, rows) in cases {
        scratch.write("rules.csv", format!("left,middle,right,left_motor,right_motor\n{rows}\n"));
        let watched = &scratch.json(&["explain", "rules.csv", &task])["watched"];
        assert_eq!(watched["behaviour"] == "line follower", follows, "{}", watched["behaviours"]);
    }
}

/// Holds the inputs still while the real simulator moves the robot, and checks the loop against that.
fn check_loop_by_driving(world: &World, machine: &Machine, levels: &[u8]) {
    let settled = settle(machine, &world.task.robot, levels);
    let spelled = |legs: &[glassbot_analysis::explain::Leg]| -> Vec<(u32, u32)> {
        legs.iter().flat_map(|leg| vec![(leg.state.into(), leg.rule as u32); leg.steps as usize]).collect()
    };
    let (lead_in, cycle) = (spelled(&settled.lead_in), spelled(&settled.cycle));
    let batch = Controller::Machine(machine.clone()).batch();
    let mut block = Block::new(world, 1, batch.row(0).len());
    block.reset(0, &world.test_trials(1), 0).unwrap();
    block.load(0, &*batch, 0);
    let mut poses = Vec::new();
    for &expected in lead_in.iter().chain(cycle.iter().cycle().take(200 + cycle.len())) {
        block.sense();
        (0..levels.len()).for_each(|input| block.set_input(0, input, machine.inputs[input].reading_in(levels[input])));
        block.decide(&*batch);
        assert_eq!(batch.state_and_rule(world, &block.columns, 0), Some(expected));
        block.act();
        poses.push(block.pose(0));
    }

    let (poses, course) = (&poses[lead_in.len()..], settled.course);
    let place = |step: usize| Point::new(poses[step][0], poses[step][1]);
    let steps = 200 / cycle.len() * cycle.len();
    let turned: f64 =
        poses[..=steps].windows(2).map(|pair| (pair[1][2] - pair[0][2] + 540.0).rem_euclid(360.0) - 180.0).sum();
    assert!((turned / steps as f64 - course.degrees_per_step).abs() < 1e-3, "{course:?}");
    let Some(radius) = course.radius else {
        let distance = (place(steps) - place(0)).length() / steps as f64;
        return assert!((distance - course.distance_per_step.abs()).abs() < 1e-3, "{course:?}");
    };
    // A whole number of cycles turns the path about its centre. Those nearest half a lap fix that centre best.
    let half_turn = |step: usize| direction((poses[step][2] - poses[0][2]) / 2.0);
    let far = (cycle.len()..=steps)
        .step_by(cycle.len())
        .max_by(|&a, &b| half_turn(a).y.abs().total_cmp(&half_turn(b).y.abs()));
    let (chord, half) = (place(far.unwrap()) - place(0), half_turn(far.unwrap()));
    let centre = place(0) + (chord + Point::new(-chord.y, chord.x) * (half.x / half.y)) * 0.5;
    let measured = (0..steps).map(|step| (place(step) - centre).length()).sum::<f64>() / steps as f64;
    assert!((measured - radius).abs() <= 0.01 + 1e-3 * radius, "measured {measured}, {course:?}");
}

fn open_floor(motion: &str) -> World {
    world(
        "light-mealy",
        &["arena.bounds=[-2000, -2000, 2000, 2000]", "trial.stop=false", &format!("robot.motion=\"{motion}\"")],
    )
}

#[test]
fn the_loops_of_the_papers_machine_match_a_simulation_of_them() {
    let machine = machine_in("rules/paper.fsm");
    for world in ["turn-then-move", "arc"].map(open_floor) {
        [[0, 0], [0, 1], [1, 0], [1, 1]].iter().for_each(|levels| check_loop_by_driving(&world, &machine, levels));
    }
    let result = Scratch::new().json(&["explain", &data("rules/paper.fsm")]);
    let cycles: Vec<_> = result["machine"]["loops"].as_array().unwrap().iter().map(|it| it["states"].clone()).collect();
    // Followed through the paper's string, entry by entry.
    assert_eq!(json!(cycles), json!([["s5"], ["s5", "s3"], ["s0", "s3", "s1", "s4"], ["s2", "s3", "s1"]]));
    assert_eq!((&result["states"], &result["rules"]), (&json!(6), &json!(24)));
}

#[test]
fn the_loops_of_random_machines_with_timers_match_a_simulation_of_them() {
    let world = open_floor("turn-then-move");
    for seed in 0..100 {
        let mut machine = random_machine(&mut Random::new(seed, 3));
        machine.inputs.pop();
        machine.rules_mut().for_each(|rule| _ = rule.when.pop());
        for index in 0..combination_count(&machine.inputs) {
            check_loop_by_driving(&world, &machine, &combination(&machine.inputs, index));
        }
    }
}

#[test]
fn each_figure_is_told_apart() {
    let robot = world("light-mealy", &[]).task.robot;
    let course = |a, b| settle(&written(&[], &[("a", &[a]), ("b", &[b])]), &robot, &[0, 0]).course;
    let figure = |a| course(a, "otherwise: drive -50, -50, go to a").figure;
    assert_eq!(figure("otherwise: drive 50, 50"), Figure::Straight);
    assert_eq!(figure("otherwise: drive 50, -50"), Figure::Spin);
    assert_eq!(figure("otherwise: drive 50, 50, go to b"), Figure::Still);
    // On an exact arc, the radius is half the axle times (left + right) / (right - left).
    let circle = course("otherwise: drive 90, 100", "otherwise: drive 0, 0");
    assert!(circle.figure == Figure::Circle && (circle.radius.unwrap() - 2.5 * 19.0).abs() < 0.02, "{circle:?}");
}

#[test]
fn the_rules_said_never_to_fire_are_just_those_that_no_input_sequence_fires() {
    let robot = world("maze-rbf", &[]).task.robot;
    for seed in 0..300 {
        let machine = random_machine(&mut Random::new(seed, 4));
        let (fired, reading) = (run_side_by_side(&machine, &machine).unwrap(), MachineReading::new(&machine, &robot));
        let dead: Vec<usize> = (1..=machine.rule_count()).filter(|number| !fired.contains(&(number - 1))).collect();
        assert_eq!(reading.never_fire, Some(dead), "seed {seed}");
        let targets: Vec<u8> = fired.iter().filter_map(|&number| machine.rules().nth(number)?.1.go_to).collect();
        let lost =
            (1..machine.states.len() as u8).filter(|state| !targets.contains(state)).map(|state| format!("s{state}"));
        assert_eq!(reading.never_reached, Some(lost.collect()), "seed {seed}");

        // Merged into ranges, the list must still give each input its own loop.
        let conditions: Vec<_> = reading.loops.iter().map(|it| &it.condition).collect();
        for levels in (0..combination_count(&machine.inputs)).map(|index| combination(&machine.inputs, index)) {
            let first = conditions.iter().position(|condition| condition.holds(&levels, 0)).unwrap();
            assert_eq!(reading.loops[first].settled, settle(&machine, &robot, &levels), "seed {seed}");
        }
    }
}

#[test]
fn firings_are_those_of_the_simulator() {
    let (world, machine) = (world("light-mealy", &[]), machine_in("rules/paper.fsm"));
    let traces = trace(&world, &Controller::Machine(machine.clone()), &world.test_trials(1), 0..50).unwrap();
    let mut counts = vec![0; machine.rule_count()];
    traces.iter().flat_map(|trace| &trace.steps).for_each(|step| counts[step.state_and_rule.unwrap().1 as usize] += 1);
    assert_eq!(rule_firings(&machine, &traces), counts);
}

#[test]
fn thresholds_are_given_as_distances() {
    let result = Scratch::new().json(&["explain", &data("rules/timid.csv")]);
    // 301 lies between the table's 306 at 30 mm and 164 at 40 mm.
    let threshold = &result["thresholds"][1];
    assert_eq!((&threshold["level"], &threshold["reading"]), (&json!("VERYFAR"), &json!(301.0)));
    assert!((threshold["distance"].as_f64().unwrap() - (0.03 + 0.01 * 5.0 / 142.0)).abs() < 1e-9);
}

#[test]
fn a_q_tables_extremes_leave_out_states_never_visited() {
    let inputs = vec![LevelledInput::with_thresholds("eye", 1.0, vec![1, 2, 3])];
    let mut table = QTable::new(inputs, vec![0.0, 5.0], 1.0).unwrap();
    table.values = [[-9.0, -7.0, -8.0, -9.0], [99.0; 4], [1.0, 2.0, 0.0, 3.0], [-99.0; 4]].concat();
    table.visits = vec![4, 0, 6, 0];
    let TableReading { never_visited, highest, lowest, .. } = TableReading::new(&table, 5.0);
    let seen: Vec<_> = highest.iter().chain(&lowest).map(|it| (&*it.levels[0], it.value, it.meaning)).collect();
    assert_eq!((never_visited, seen), (2, vec![("HIGH", 3.0, "straight"), ("LOWEST", -7.0, "turning left")]));
}

#[test]
fn an_rbf_unit_reads_as_what_the_net_does_at_its_centre() {
    let settings = ["controller.units=1".into(), "controller.round=false".into()];
    let training = LoadedExperiment::load("maze-rbf", &settings).unwrap().training().unwrap();
    let Controller::Net(mut net) = training.search_space.express(&training.search_space.random(&mut Random::new(1, 0)))
    else {
        panic!("this preset trains a net")
    };
    net.parameters = vec![0.5, -0.2, 1.0, 0.4, 1.0, -0.2];
    let unit = NetReading::new(&net, &training.world).units.remove(0);
    assert_eq!((unit.centre.join(" "), unit.commands), ("FAR NOWHERE CRASHED".into(), [500.0, -100.0]));
    let [left, _] = respond(&training.world, &Controller::Net(net), &[vec![vec![600.0, 0.0, 4000.0]]])[0][0];
    assert!((f64::from(left) - 500.0 * unit.peak).abs() < 0.1, "{left}, {unit:?}");
}

#[test]
fn every_kind_of_controller_is_explained_in_a_screen_or_so() {
    let runs = [
        ("light-mealy", "budget.generations=5", "The loop that it settles in"),
        ("light-net", "budget.generations=5", "A recurrent net of 28 parameters"),
        ("maze-rbf", "budget.generations=5", "An RBF net of 5 units"),
        ("maze-q", "budget.evaluations=100", "A Q-table of 343 states"),
    ];
    for (task, budget, words) in runs {
        let scratch = Scratch::new();
        scratch.text(&["train", task, "--out", "run", "--set", budget, "--set", "test.trials=10"]);
        let (alone, watched) = (
            scratch.text(&["explain", "run/controller.toml"]),
            scratch.text(&["explain", "run/controller.toml", task]),
        );
        assert!(alone.contains(words) && !alone.contains("Behaviour"), "{alone}");
        assert!(watched.contains("Behaviour") && watched.lines().count() < 70, "{watched}");
        scratch.refuses(&["explain", "run/controller.toml", "--set", "arena.steps=5"], &["no task"]);
    }
}

#[test]
fn rules_that_cover_for_each_other_are_not_said_to_make_no_difference() {
    let scratch = Scratch::new();
    let arena = "bounds=[0,0,0.4,0.3]\nsteps=100\nstarts=[[0.2,0.15,0]]";
    let trials = "[trial]\nsuccess='not crashed'\n[score]\ntotal='success'\n[test]\nstarts='arena'";
    scratch.write("task.toml", format!("base='maze-rbf'\n[arena]\n{arena}\n{trials}"));
    let summary = |rules: &str| {
        scratch.write("mine.rules", rules);
        scratch.json(&["explain", "mine.rules", "task.toml"])["summary"].as_str().unwrap().to_string()
    };
    let said = summary("after 2 s: stop\nafter 1 s: back at 1 cm/s\notherwise: stop");
    assert!(said.contains("Rules 1 and 2 make no difference"), "{said}");
    // Either rule keeps the robot from the wall until the trial ends.
    let said = summary("if front < 3 cm: stop\nif front < 4 cm: forward at 0.4 cm/s\notherwise: forward at 2 cm/s");
    assert!(said.contains("Rules 1 and 2 cover for each other") && !said.contains("no difference"), "{said}");
    assert!(said.contains("without them all, 100% of trials touch a wall"), "{said}");
}

#[test]
fn a_robot_that_sees_far_follows_a_wall_past_furniture() {
    let scratch = Scratch::new();
    let desks = "[{box=[0.8,0.75,1.7,2.25]},{box=[2.3,0.75,3.2,2.25]}]";
    let behaviour = |walls: &str, start: &str, rules: &str| {
        let arena = format!("bounds=[0,0,4,3]\nsteps=1000\nwalls={walls}\nstarts=[{start}]");
        let robot = "robot={base='arduino-car',imperfections=false}";
        scratch.write("task.toml", format!("base='explore'\n{robot}\n[arena]\n{arena}\n[test]\nstarts='arena'"));
        scratch.write("mine.rules", rules);
        scratch.json(&["explain", "mine.rules", "task.toml"])["watched"]["behaviour"].take()
    };
    let follows = "if right < 25 cm or front < 35 cm: spin left at 15 cm/s\notherwise: drive 20 cm/s, 18 cm/s";
    assert_eq!(behaviour(desks, "[1,0.35,0]", follows), "right-wall follower");
    assert_eq!(behaviour("[]", "[2,0.8,0]", "otherwise: drive 25 cm/s, 30 cm/s"), "circler");
}
