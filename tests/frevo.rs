//! Against runs recorded from FREVO, the program that the light paper ran on.

use crate::common::Inner;
use crate::common::{Scratch, data};
use glassbot::{Controller, LoadedController, LoadedExperiment};
use glassbot_controllers::{Mealy, Net, trace};
use glassbot_interop::import::frevo::as_released;
use glassbot_simulation::{Start, Starts, Trials, World};
use glassbot_training::plan::{ControllerPlan, Encoding, RecurrentPlan};
use serde_json::Value;

/// FREVO's trials make one move more than the paper's 300.
fn light_task() -> LoadedExperiment {
    LoadedExperiment::load("light-net", &["arena.steps=301".into()]).unwrap()
}

fn cases(file: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(&std::fs::read_to_string(data(&format!("frevo/{file}"))).unwrap()).unwrap();
    all["cases"].as_array().unwrap().clone()
}

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

/// Trials that agree in outcome and step count, and trials in all.
#[derive(Debug, Default)]
struct Agreement(usize, usize);

impl Agreement {
    fn add(&mut self, world: &World, controller: &Controller, case: &Value) {
        let recorded = case["trials"].as_array().unwrap();
        // FREVO's pose (x, y, h) is our (x, -y, 90 - h).
        let start = |trial: &Value| {
            let light = numbers(&trial["light"]);
            Start {
                light: Some([light[0], -light[1]]),
                ..Start::at([0.0, 0.0, 90.0 - trial["heading_deg"].as_f64().unwrap()])
            }
        };
        let trials = Trials { seed: 0, starts: Starts::Given(recorded.iter().map(start).collect()) };
        for (ours, theirs) in trace(world, controller, &trials, 0..recorded.len() as u64).unwrap().iter().zip(recorded)
        {
            let (expected, [x, y, _]) = (numbers(&theirs["pose_at"]["10"]), ours.steps[10].pose);
            assert!((x - expected[0]).hypot(y + expected[1]) < 0.001, "at step 10: {x}, {y} against {expected:?}");
            self.0 += usize::from(theirs["reached"] == ours.outcome.success && theirs["steps"] == ours.outcome.steps);
            self.1 += 1;
        }
    }

    fn require(&self, what: &str, share: f64) {
        println!("{what}: {} of {} trials agree", self.0, self.1);
        assert!(self.1 >= 40 && self.0 as f64 >= share * self.1 as f64, "{what}: {self:?}");
    }
}

#[test]
fn recorded_nets_and_machines_drive_as_they_did_in_frevo() {
    let (task, mut nets, mut machines) = (light_task(), Agreement::default(), Agreement::default());
    let (world, robot) = (task.world().unwrap(), &task.experiment.task.robot);
    for case in cases("light-oracle.json") {
        let stored = &case["controller"];
        if let Some(text) = stored["text"].as_str() {
            let mealy = Mealy::parse(text).unwrap();
            let machine = as_released(&mealy, [&mealy.thresholds[..1], &mealy.thresholds[1..]], robot).unwrap();
            machines.add(&world, &Controller::Machine(machine), &case);
        } else {
            let neuron =
                |node: usize| [vec![numbers(&stored["biases"])[node]], numbers(&stored["weights"][node])].concat();
            let iterations = stored["iterations"].as_u64().unwrap() as usize;
            let plan = RecurrentPlan { iterations, inputs: Encoding::Inverted, ..RecurrentPlan::default() };
            let design = ControllerPlan::Recurrent(plan).design(robot).unwrap().unwrap().into();
            nets.add(
                &world,
                &Controller::Net(Net {
                    design,
                    parameters: (2..6).flat_map(neuron).map(|value| value as f32).collect(),
                }),
                &case,
            );
        }
    }
    for case in cases("light-oracle-mealy-raw.json") {
        let machine = Mealy::parse(case["controller"]["text"].as_str().unwrap()).unwrap().to_machine(robot).unwrap();
        machines.add(&world, &Controller::Machine(machine), &case);
    }
    nets.require("nets", 0.95);
    machines.require("Mealy machines", 0.99);
}

#[test]
fn imported_results_drive_as_their_best_member_did() {
    let (scratch, world, mut agreements) =
        (Scratch::new(), light_task().world().unwrap(), [Agreement::default(), Agreement::default()]);
    for case in cases("zre-expected.json") {
        let file = case["file"].as_str().unwrap();
        scratch.json(&["import", &data(&format!("frevo/{file}")), "--out", "best.toml"]);
        let controller =
            LoadedController::load(&scratch.path("best.toml"), Some(&world.task)).unwrap().saved.controller;
        agreements[usize::from(file.contains("mealy"))].add(&world, &controller, &case);
    }
    agreements[0].require("imported nets", 0.95);
    agreements[1].require("imported Mealy machines", 0.99);
}

#[test]
fn the_papers_string_loads_and_prints_back_unchanged() {
    let (scratch, file) = (Scratch::new(), data("rules/paper.fsm"));
    let string = std::fs::read_to_string(&file).unwrap();
    assert_eq!(scratch.json(&["import", &file, "--out", "paper.toml"])["string"], string.trim());
    let Controller::Machine(machine) =
        LoadedController::load(&scratch.path("paper.toml"), None).unwrap().saved.controller
    else {
        panic!()
    };
    assert_eq!(Mealy::from_machine(&machine, 100.0).unwrap().to_string(), string.trim());
}
