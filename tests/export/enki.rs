//! Exported C drives the e-puck of Enki, a simulator that shares no code with ours.

use super::runners::{STRICT_C, exported, joined, run, table};
use super::samples;
use crate::common::Inner;
use crate::common::Scratch;
use glassbot::{Controller, LoadedExperiment, SavedController};
use glassbot_controllers::{LevelledInput, Machine, Rule};
use glassbot_interop::export::Format;
use glassbot_simulation::World;
use glassbot_simulation::task::Shape;

const STARTS: u64 = 100;

/// Enki with `maze-test` and a controller built in.
struct Enki(Scratch);

#[derive(Debug, PartialEq)]
struct Tally {
    /// Trials that visited every zone and touched no wall.
    solved: usize,
    touched: usize,
}

impl Enki {
    fn new(saved: &SavedController) -> Self {
        let world = World::new(samples::task("maze-rbf", &["robot=e-puck-enki", "arena=maze-test"])).unwrap();
        let arena = &world.task.arenas[0];
        let boxes = |shapes: &[Shape]| shapes.iter().map(|shape| joined(&shape.corners.unwrap(), " ")).collect();
        let start = |trial| world.start_of(&world.test_trials(1), trial).unwrap();
        let starts = (0..STARTS).map(start).map(|it| joined(&[it.x, it.y, it.heading_deg], " ")).collect();
        let lists = [boxes(&arena.walls), boxes(&arena.zones), starts]
            .map(|rows: Vec<String>| format!("{}\n{}", rows.len(), rows.join("\n")));

        let scratch = exported(saved, Format::C);
        scratch
            .write("arena.txt", format!("{} {}\n{}\n", joined(&arena.bounds[2..], " "), arena.steps, lists.join("\n")));
        scratch.write("enki.cpp", include_str!("programs/enki.cpp"));
        run(&scratch, &format!("gcc {STRICT_C} -c controller.c"));
        run(&scratch, "g++ -std=c++17 enki.cpp controller.o -lenki -o enki");
        Self(scratch)
    }

    fn drive(&self, is_late: bool) -> Tally {
        let trials = table(&run(&self.0, if is_late { "./enki late" } else { "./enki" }).stdout);
        assert_eq!(trials.len() as u64, STARTS);
        let solved = trials.iter().filter(|trial| **trial == [5.0, 0.0]).count();
        Tally { solved, touched: trials.iter().filter(|trial| trial[1] == 1.0).count() }
    }
}

fn trained(seed: u64) -> SavedController {
    let loaded = LoadedExperiment::load("maze-best", &["robot=e-puck-enki".into()]).unwrap();
    SavedController::new(
        "transfer",
        loaded.training().unwrap().train(seed).unwrap().controller,
        &loaded.experiment.task,
    )
}

#[test]
#[ignore = "needs g++ and libenki-dev"]
fn a_robot_that_never_turns_touches_a_wall() {
    let task = samples::task("maze-rbf", &["robot=e-puck-enki"]);
    let inputs = LevelledInput::all_of(&task.robot).unwrap();
    let rules = vec![Rule::otherwise(&inputs, [500, 500], None)];
    let saved = SavedController::new("straight", Controller::Machine(Machine::table(inputs, 1.0, rules)), &task);
    assert_eq!(Enki::new(&saved).drive(false), Tally { solved: 0, touched: 100 });
}

/// It prints the results of as many training seeds as `ENKI_SEEDS` says.
#[test]
#[ignore = "needs g++ and libenki-dev"]
fn a_champion_for_enkis_robot_solves_an_unseen_maze() {
    let seeds: u64 = std::env::var("ENKI_SEEDS").map_or(1, |count| count.parse().unwrap());
    let mut solved = 0;
    for seed in 1..=seeds {
        let enki = Enki::new(&trained(seed));
        let on_time = enki.drive(false);
        println!("seed {seed}: {on_time:?}, and a step late {:?}", enki.drive(true));
        solved += on_time.solved as u64;
    }
    assert!(solved * 10 >= 9 * STARTS * seeds, "{solved} of {}", STARTS * seeds);
}
