//! The `kheperax` preset against runs that were recorded from Kheperax itself.

use crate::common::Inner;
use crate::common::data;
use glassbot::{Controller, LoadedExperiment};
use glassbot_controllers::Net;
use glassbot_simulation::{Block, Start, Starts, Trials, World};
use serde::Deserialize;
use std::f64::consts::{PI, TAU};

/// The oracle's own tolerances.
const ONE_STEP: f64 = 1e-5;
const WHOLE_RUN: f64 = 1e-4;
const WHOLE_RUN_OF_NETWORK_1: f64 = 1e-2;

#[derive(Deserialize)]
struct Oracle {
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    name: String,
    start: [f64; 3],
    no_hit_value: f64,
    #[serde(default)]
    schedule: Vec<(usize, f32, f32)>,
    network: Option<Network>,
    obs0: [f32; 5],
    first_overlap_step: Option<u32>,
    fitness: f64,
    samples: Vec<Sample>,
}

#[derive(Deserialize)]
struct Network {
    w1: Vec<Vec<f32>>,
    b1: Vec<f32>,
    w2: Vec<Vec<f32>>,
    b2: Vec<f32>,
}

#[derive(Deserialize)]
struct Sample {
    step: u32,
    before: [f64; 3],
    action: [f32; 2],
    pose: [f64; 3],
    obs: [f64; 5],
}

fn cases() -> Vec<Case> {
    serde_json::from_str::<Oracle>(&std::fs::read_to_string(data("kheperax-oracle.json")).unwrap()).unwrap().cases
}

impl Case {
    fn task(&self) -> LoadedExperiment {
        let nothing = format!("robot.sensor_models.laser.nothing={}", self.no_hit_value);
        LoadedExperiment::load("kheperax", &[nothing]).unwrap()
    }

    fn samples_before_contact(&self) -> impl Iterator<Item = &Sample> {
        self.samples.iter().filter(|sample| self.first_overlap_step.is_none_or(|contact| sample.step < contact))
    }
}

impl Network {
    fn controller(&self, task: &LoadedExperiment) -> Controller {
        let mut parameters = Vec::new();
        for (weights, biases) in [(&self.w1, &self.b1), (&self.w2, &self.b2)] {
            for (neuron, &bias) in biases.iter().enumerate() {
                parameters.push(bias);
                parameters.extend(weights.iter().map(|from_source| from_source[neuron]));
            }
        }
        let design = task.experiment.controller.design(&task.experiment.task.robot).unwrap().unwrap();
        assert_eq!((design.parameter_count(), parameters.len()), (66, 66));
        Controller::Net(Net { design: design.into(), parameters })
    }
}

fn robot_at(world: &World, [x, y, heading]: [f64; 3], row_length: usize) -> Block<'_> {
    let mut block = Block::new(world, 1, row_length);
    let starts = Starts::Given([Start::at([x, y, heading.to_degrees()])].into());
    block.reset(0, &Trials::fresh(1, starts), 0).unwrap();
    block.sense();
    block
}

fn pose_error(block: &Block, [x, y, heading]: [f64; 3]) -> f64 {
    let own = block.pose(0);
    let turn = (own[2].to_radians() - heading + PI).rem_euclid(TAU) - PI;
    (own[0] - x).abs().max((own[1] - y).abs()).max(turn.abs())
}

#[test]
fn each_recorded_step_gives_the_same_pose_and_readings() {
    let (mut count, mut worst) = (0, 0f64);
    for case in cases() {
        let world = case.task().world().unwrap();
        for sample in case.samples_before_contact() {
            let mut block = robot_at(&world, sample.before, 0);
            block.command(0, sample.action);
            block.act();
            block.sense();
            let mut errors = vec![pose_error(&block, sample.pose)];
            errors.extend((0..5).map(|input| (f64::from(block.input(0, input)) - sample.obs[input]).abs()));
            assert!(errors.iter().all(|&it| it <= ONE_STEP), "{}, step {}: {errors:?}", case.name, sample.step);
            (count, worst) = (count + 1, errors.into_iter().fold(worst, f64::max));
        }
    }
    println!("{count} steps, worst error {worst:e}");
    assert!(count > 150);
}

#[test]
fn whole_runs_take_the_same_path_and_touch_at_the_same_step() {
    for case in cases() {
        let task = case.task();
        let (world, batch) = (task.world().unwrap(), case.network.as_ref().map(|net| net.controller(&task).batch()));
        let mut block = robot_at(&world, case.start, batch.as_ref().map_or(0, |batch| batch.row(0).len()));
        batch.iter().for_each(|batch| block.load(0, &**batch, 0));
        // At the start a ray passes through the very end of a wall, so rounding decides what it reads.
        case.obs0.iter().enumerate().for_each(|(input, &value)| block.set_input(0, input, value));

        let tolerance = if case.name.starts_with("network 1") { WHOLE_RUN_OF_NETWORK_1 } else { WHOLE_RUN };
        let mut commands = case.schedule.iter().flat_map(|&(steps, left, right)| vec![[left, right]; steps]);
        let mut errors = Vec::new();
        for step in 1.. {
            match &batch {
                Some(batch) => block.decide(&**batch),
                None => block.command(0, commands.next().unwrap()),
            }
            block.act();
            let sample = case.samples_before_contact().find(|sample| sample.step == step);
            errors.extend(sample.map(|sample| pose_error(&block, sample.pose)));
            if !block.ended().is_empty() {
                break;
            }
            block.sense();
        }
        println!("{}: worst error {:e}", case.name, errors.iter().copied().fold(0.0, f64::max));
        assert_eq!(errors.len(), case.samples_before_contact().count(), "{}", case.name);
        assert!(errors.iter().all(|&error| error <= tolerance), "{}: {errors:?}", case.name);

        let outcome = block.outcomes(&[0]).unwrap().trials[0];
        assert_eq!(outcome.crashed.then_some(outcome.steps), case.first_overlap_step, "{}", case.name);
        if !outcome.crashed {
            assert!((f64::from(outcome.score) / case.fitness - 1.0).abs() <= tolerance, "{}: {outcome:?}", case.name);
        }
    }
}
