//! A result depends on the experiment and the seed, and on nothing else.

use crate::common::Inner;
use crate::common::Scratch;
use glassbot::LoadedExperiment;
use glassbot_controllers::evaluate;
use glassbot_simulation::Random;
use glassbot_simulation::lanes::InstructionSet;
use glassbot_training::Run;
use std::time::Duration;

const NOISY: [&str; 3] =
    ["robot=e-puck-enki", "robot.spread={ sensor_gain = 0.2, wheel_mismatch = 0.05, delay = 1 }", "arena.steps=100"];

/// Every trainer and controller kind, with and without noise.
fn experiments() -> Vec<(&'static str, Vec<&'static str>)> {
    let noisy = |more: &[&'static str]| [&NOISY[..], more].concat();
    let mut all = vec![
        ("light-net", vec!["budget.generations=10"]),
        ("light-mealy", vec!["budget.generations=10"]),
        ("light-best", vec!["budget.steps=3e6", "arena.steps=60"]),
        ("light-net", vec!["budget.generations=6", "trainer.kind=cma-es", "controller.kind=layered"]),
        ("light-net", vec!["budget.generations=4", "trainer.kind=random-search", "controller.activation=sigmoid"]),
        ("maze-rbf", noisy(&["budget.generations=6", "trial.contact=slide"])),
        ("maze-q", noisy(&["budget.evaluations=300"])),
        ("maze-hybrid", noisy(&["budget.generations=4"])),
        ("maze-best", noisy(&["budget.generations=4"])),
    ];
    all.iter_mut().for_each(|(_, settings)| settings.push("test.trials=200"));
    all
}

fn load(task: &str, settings: &[&str]) -> LoadedExperiment {
    LoadedExperiment::load(task, &settings.iter().map(|&setting| setting.into()).collect::<Vec<_>>()).unwrap()
}

#[test]
fn threads_and_instruction_sets_do_not_change_the_champion() {
    let scratch = Scratch::new();
    let mut ways = vec![["--threads", "1"], ["--threads", "2"], ["--threads", "8"]];
    ways.extend(InstructionSet::available().iter().map(|set| ["--simd", set.name]));
    for (task, settings) in experiments() {
        let settings: Vec<&str> = settings.iter().flat_map(|&setting| ["--set", setting]).collect();
        let train = |way: &[&str; 2]| {
            let result = scratch.json(&[&["train", task, "--seed", "5"], &settings[..], way].concat());
            (scratch.read(result["controller"].as_str().unwrap()), result["test"].clone(), result["steps"].clone())
        };
        let first = train(&ways[0]);
        ways[1..].iter().for_each(|way| assert!(train(way) == first, "{task} {settings:?} differs with {way:?}"));
    }
}

#[test]
fn a_run_that_is_saved_and_read_back_after_every_generation_ends_the_same() {
    for (task, settings) in experiments() {
        let training = load(task, &settings).training().unwrap();
        let mut run = training.start(5);
        while !training.is_done(&run) {
            training.advance(std::slice::from_mut(&mut run)).unwrap();
            run = serde_json::from_str::<Run>(&serde_json::to_string(&run).unwrap()).unwrap();
        }
        let (broken, unbroken) = (training.finish(&run).unwrap(), training.train(5).unwrap());
        assert!((broken.controller, broken.history) == (unbroken.controller, unbroken.history), "{task} {settings:?}");
    }
}

#[test]
fn a_trial_goes_the_same_in_any_lane_and_any_company() {
    for (task, settings) in experiments().into_iter().filter(|(task, _)| *task != "maze-q") {
        let training = load(task, &settings).training().unwrap();
        let (world, mut random) = (&training.world, Random::new(1, 0));
        let crowd: Vec<_> = training
            .search_space
            .founders(30, &mut random)
            .iter()
            .map(|genome| training.search_space.express(genome))
            .collect();
        let together = evaluate(world, &crowd, &world.test_trials(1), 0..11).unwrap();
        for job in (0..330).step_by(7) {
            let alone =
                evaluate(world, &crowd[job / 11..][..1], &world.test_trials(1), job as u64 % 11..job as u64 % 11 + 1)
                    .unwrap();
            assert_eq!(
                (alone.trials[0], alone.parts_of(0)),
                (together.trials[job], together.parts_of(job)),
                "{task}, job {job}"
            );
        }
    }
}

#[test]
fn learners_that_share_lanes_learn_what_they_would_alone() {
    let training =
        load("maze-q", &[&NOISY[..], &["budget.evaluations=250", "test.trials=10"]].concat()).training().unwrap();
    let together = training.train_side_by_side(&(1..=18).collect::<Vec<_>>()).unwrap();
    for seed in [1, 9, 18] {
        assert!(training.train(seed).unwrap().controller == together[seed as usize - 1].controller, "seed {seed}");
    }
    assert!(together[0].controller != together[1].controller);
}

#[test]
fn a_run_that_is_killed_again_and_again_resumes_to_the_same_files() {
    let scratch = Scratch::new();
    let train = |out: &'static str| {
        ["train", "light-mealy", "--set", "budget.generations=400", "--threads", "1", "--resume", "--out", out]
    };
    scratch.json(&train("unbroken"));
    for (turn, milliseconds) in [0, 3, 60, 10, 80, 30, 70].into_iter().enumerate() {
        let mut child = scratch
            .command(&train("broken"))
            .stdout(std::process::Stdio::null())
            .stderr(std::process::Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(Duration::from_millis(milliseconds));
        // Ctrl-C saves a checkpoint, and a kill does not.
        if turn % 2 == 0 && cfg!(unix) {
            std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
        } else {
            child.kill().unwrap();
        }
        child.wait().unwrap();
    }
    scratch.json(&train("broken"));
    for file in ["controller.toml", "history.csv", "experiment.toml"] {
        assert!(scratch.read(&format!("broken/{file}")) == scratch.read(&format!("unbroken/{file}")), "{file}");
    }
}

#[test]
fn a_run_with_a_budget_in_seconds_reproduces_from_its_folder() {
    let scratch = Scratch::new();
    scratch.json(&["train", "light-best", "--set", "budget.seconds=0.1", "--seed", "4", "--out", "timed"]);
    scratch.json(&["train", "timed/experiment.toml", "--seed", "4", "--out", "again"]);
    assert_eq!(scratch.read("timed/controller.toml"), scratch.read("again/controller.toml"));
}
