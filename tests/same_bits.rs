//! A result depends on the experiment and the seed, and on nothing else.

use crate::common::Inner;
use crate::common::Scratch;
use crate::robots::EVERY_PART;
use glassbot::commands::{self, RunLocation, TrainRequest};
use glassbot::{Cancelled, LoadedExperiment, Stage, Status};
use glassbot_controllers::{evaluate, trace};
use glassbot_simulation::Random;
use glassbot_simulation::lanes::InstructionSet;
use glassbot_training::Run;
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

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
        ("maze-best", vec!["budget.generations=3", "trainer.kind=map-elites", "arena=maze-train", "arena.steps=100"]),
        // Too short to solve, so that the trainer stalls and explores.
        ("hard-maze", vec!["budget.evaluations=4000", "arena.steps=40"]),
        (EVERY_PART, vec!["budget.generations=3"]),
    ];
    for (_, settings) in &mut all {
        settings.push("test.trials=200");
    }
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
        for way in &ways[1..] {
            assert!(train(way) == first, "{task} {settings:?} differs with {way:?}");
        }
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
        let broken = training.finish(&run).unwrap();
        let unbroken = training.train(5).unwrap();
        assert!((broken.controller, broken.history) == (unbroken.controller, unbroken.history), "{task} {settings:?}");
    }
}

#[test]
fn a_trial_goes_the_same_in_any_lane_and_any_company() {
    for (task, settings) in experiments().into_iter().filter(|(task, _)| *task != "maze-q") {
        let training = load(task, &settings).training().unwrap();
        let world = &training.world;
        let mut random = Random::new(1, 0);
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
fn skipping_the_sensors_that_no_rule_reads_changes_no_trial() {
    // The score reads one sensor, whatever the rules do.
    for score in ["score.parts.seen=0", "score.parts.seen=mean(ps3)"] {
        let training = load("maze-best", &["arena=maze-train", "arena.steps=150", score]).training().unwrap();
        let (world, space) = (&training.world, &training.search_space);
        let crowd: Vec<_> = space.founders(30, &mut Random::new(1, 0)).iter().map(|it| space.express(it)).collect();
        let skipping = evaluate(world, &crowd, &world.test_trials(1), 0..20).unwrap();
        for (member, controller) in crowd.iter().enumerate() {
            // A trace takes every reading.
            for (trial, trace) in trace(world, controller, &world.test_trials(1), 0..20).unwrap().iter().enumerate() {
                let job = 20 * member + trial;
                assert_eq!(trace.outcome, skipping.trials[job], "job {job}");
                let ps3 = trace.steps.iter().map(|step| step.readings[3]).sum::<f32>() / trace.steps.len() as f32;
                let seen = *skipping.parts_of(job).last().unwrap();
                assert!((seen - if score.ends_with('0') { 0.0 } else { ps3 }).abs() < 0.01, "job {job}");
            }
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

/// Goes on with the run in a folder, and cancels it after the generation `stop_after`, if there is one.
/// Returns the first generation that it trained, which is 1 unless a checkpoint was resumed.
fn resume(task: &LoadedExperiment, folder: PathBuf, stop_after: Option<u64>) -> u64 {
    let request = TrainRequest { out: RunLocation::Folder(folder), resume: true, ..Default::default() };
    let first_generation = OnceLock::new();
    let progress = |status: Status| {
        if let Stage::Training { generation, .. } = status.stage {
            first_generation.get_or_init(|| generation);
            if stop_after.is_some_and(|last| generation >= last) {
                return Err(Cancelled);
            }
        }
        Ok(())
    };
    match commands::train(task, &request, &progress) {
        Ok(_) => assert_eq!(stop_after, None, "the run ended before it was cancelled"),
        Err(error) => assert!(matches!(error, glassbot::Error::Cancelled { .. }), "{error}"),
    }
    first_generation.into_inner().expect("a generation was trained")
}

/// The state in a folder's checkpoint, if it has one.
fn checkpoint(folder: &Path) -> Option<Value> {
    let text = std::fs::read_to_string(folder.join("checkpoint.json")).ok()?;
    Some(serde_json::from_str::<Value>(&text).unwrap()["run"].take())
}

fn saved_generations(folder: &Path) -> Option<u64> {
    checkpoint(folder).map(|state| state["tally"]["generations"].as_u64().unwrap())
}

/// A run of the binary that is killed when this is dropped, so that a test which fails leaves none behind.
struct Running(Child);

impl Running {
    /// Polls until the condition holds. The deadline only ends a test that would otherwise hang.
    fn wait_until(&mut self, condition: impl Fn() -> bool) {
        let deadline = Instant::now() + Duration::from_secs(300);
        while !condition() {
            assert_eq!(self.0.try_wait().unwrap(), None, "the run has ended");
            assert!(Instant::now() < deadline, "the run is stuck");
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn a_run_that_is_cancelled_again_and_again_resumes_to_the_same_files() {
    let scratch = Scratch::new();
    let task = load("light-mealy", &["budget.generations=100"]);
    assert_eq!(resume(&task, scratch.path("unbroken"), None), 1);

    let mut saved = 0;
    for stop_after in [1, 2, 30, 99] {
        assert_eq!(resume(&task, scratch.path("broken"), Some(stop_after)), saved + 1);
        assert_eq!(saved_generations(&scratch.path("broken")), Some(stop_after));
        saved = stop_after;
    }
    assert_eq!(resume(&task, scratch.path("broken"), None), saved + 1);
    for file in ["controller.toml", "history.csv", "experiment.toml"] {
        assert!(scratch.read(&format!("broken/{file}")) == scratch.read(&format!("unbroken/{file}")), "{file}");
    }
}

#[test]
fn a_process_that_is_interrupted_and_then_killed_resumes_from_its_checkpoint() {
    // No machine reaches the end of this budget, so each signal finds the run in progress.
    const ENDLESS: &str = "budget.generations=1000000000";
    let scratch = Scratch::new();
    let broken = scratch.path("broken");
    let start = || {
        let arguments = ["train", "light-mealy", "--set", ENDLESS, "--threads", "1", "--resume", "--out", "broken"];
        Running(scratch.command(&arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    };

    if cfg!(unix) {
        // Ctrl-C saves a checkpoint. Its handler is in place before the folder is written.
        let mut process = start();
        process.wait_until(|| broken.join("experiment.toml").exists());
        assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", process.0.id())]).status().unwrap().success());
        assert_eq!(process.0.wait().unwrap().code(), Some(1));
        assert!(saved_generations(&broken).is_some(), "Ctrl-C saved no checkpoint");
    }

    // A kill saves nothing, and leaves the last periodic checkpoint.
    let saved_before = saved_generations(&broken);
    let mut process = start();
    process.wait_until(|| saved_generations(&broken) > saved_before);
    drop(process);

    let task = load("light-mealy", &[ENDLESS]);
    let saved = saved_generations(&broken).unwrap();
    assert_eq!(resume(&task, broken.clone(), Some(saved + 10)), saved + 1);
    assert_eq!(resume(&task, scratch.path("unbroken"), Some(saved + 10)), 1);
    let resumed = checkpoint(&broken).unwrap();
    let unbroken = checkpoint(&scratch.path("unbroken")).unwrap();
    for part in ["trainer", "history"] {
        assert!(!resumed[part].is_null() && resumed[part] == unbroken[part], "{part}");
    }
}

#[test]
fn a_run_with_a_budget_in_seconds_reproduces_from_its_folder() {
    let scratch = Scratch::new();
    scratch.json(&["train", "light-best", "--set", "budget.seconds=0.1", "--seed", "4", "--out", "timed"]);
    scratch.json(&["train", "timed/experiment.toml", "--seed", "4", "--out", "again"]);
    assert_eq!(scratch.read("timed/controller.toml"), scratch.read("again/controller.toml"));
}
