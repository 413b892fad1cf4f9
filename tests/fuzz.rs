//! Every reader is given damaged copies of a good file. It may read or refuse each, but must not panic.

use crate::common::{Scratch, data};
use glassbot::commands::{self, ShowRequest};
use glassbot::{Controller, LoadedController, LoadedExperiment, Result};
use glassbot_controllers::rules::parse_lists;
use glassbot_formats::{experiment::to_toml, presets};
use glassbot_interop::import::{self, ArenaOptions};
use glassbot_simulation::{Random, Task, World};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

const NUMBERS: [&str; 14] =
    ["0", "-1", "1", "2", "0.5", "255", "256", "65536", "4294967296", "1e-300", "1e300", "nan", "inf", "1e6"];
const MARKS: [&str; 16] = ["{", "}", "[", "]", "(", ")", "\"", ",", "\n", " ", "#", "-", "|", "é", "\u{1b}", "%<"];

/// Set FUZZ_ROUNDS for a longer run.
fn rounds() -> u64 {
    std::env::var("FUZZ_ROUNDS").map_or(250, |rounds| rounds.parse().unwrap())
}

fn damaged(good: &[u8], random: &mut Random) -> Vec<u8> {
    let mut bytes = good.to_vec();
    for _ in 0..=random.below(3) {
        let start = random.below(bytes.len());
        let end = bytes.len().min(start + 1 + random.below(40));
        let is_numeric = |byte: &u8| byte.is_ascii_digit() || *byte == b'.';
        let line_after = |at: usize| at + bytes[at..].iter().take_while(|&&byte| byte != b'\n').count();
        let (range, new) = match random.below(10) {
            0 => (start..end, Vec::new()),
            1 => (start..bytes.len(), Vec::new()),
            2 => (start..start, random.pick(&MARKS).repeat(*random.pick(&[1, 1, 2, 3000])).into()),
            3 => (start..end.min(start + 1), vec![random.bits() as u8]),
            4 => (start..start, bytes[random.below(bytes.len())..].iter().take(30).copied().collect()),
            5 => (line_after(start)..line_after(end), Vec::new()),
            6 => (line_after(start)..line_after(start), bytes[line_after(start)..line_after(end)].to_vec()),
            // A changed number mostly leaves the syntax whole, and so reaches the checks behind it.
            _ => {
                let first = start + bytes[start..].iter().take_while(|byte| !byte.is_ascii_digit()).count();
                let length = bytes[first..].iter().take_while(|byte| is_numeric(byte)).count();
                (first..first + length, random.pick(&NUMBERS).as_bytes().into())
            }
        };
        bytes.splice(range, new);
    }
    bytes
}

fn fuzz<T>(name: &str, good: impl AsRef<[u8]>, read: impl Fn(&[u8]) -> Result<T>) {
    assert!(read(good.as_ref()).is_ok(), "{name} is refused before any damage");
    let mut refusals = 0;
    for round in 0..rounds() {
        let bytes = damaged(good.as_ref(), &mut Random::new(round, 0));
        let shown = || format!("{name}, round {round}:\n{}", String::from_utf8_lossy(&bytes));
        if let Err(error) = catch_unwind(AssertUnwindSafe(|| read(&bytes))).unwrap_or_else(|_| panic!("{}", shown())) {
            assert!(error.is_bad_input(), "{error} in {}", shown());
            refusals += 1;
        }
    }
    assert!(refusals > 0, "{name} is never refused");
}

fn fuzz_file<T>(name: &str, good: impl AsRef<[u8]>, read: impl Fn(&Path) -> Result<T>) {
    let scratch = Scratch::new();
    scratch.write("room.pgm", sample("arenas/room.pgm"));
    let name = name.rsplit('/').next().unwrap();
    fuzz(name, good, |bytes| {
        // Writing over a file would wait for the disk each time.
        _ = std::fs::remove_file(scratch.path(name));
        scratch.write(name, bytes);
        read(&scratch.path(name))
    });
}

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(data(name)).unwrap()
}

fn task(preset: &str) -> Task {
    LoadedExperiment::load(preset, &[]).unwrap().experiment.task
}

#[test]
fn arenas() {
    // A large robot makes the search for its room short.
    let mut task = task("maze-rbf");
    task.robot.radius = 0.08;
    let read = |width| {
        let task = &task;
        move |path: &Path| {
            let found = import::find_arena(path, ArenaOptions { width, ..ArenaOptions::default() }, task.robot.radius)?;
            Ok(found.map(|found| found.finish(path, task)).transpose()?)
        }
    };
    for name in ["arenas/lopsided-R2019b.wbt", "arenas/room.yaml", "arenas/small-maze.txt"] {
        fuzz_file(name, sample(name), read(None));
    }
    fuzz_file("room.pgm", sample("arenas/room.pgm"), read(Some(2.0)));
    fuzz_file("a.num", "0 0 0 1 1 1\n0 1 1 0 0 1\n1 0 0 1 1 1\n1 1 1 1 0 0\n", read(None));
    let with_proto_and_mesh = "#VRML_SIM R2023b utf8\nPROTO P [ field SFVec3f at 0 0 0 ] { Solid { translation IS at
        children [ Shape { geometry Sphere { radius %<= fields.at.value.x >% } } Shape { geometry IndexedFaceSet {
        coord Coordinate { point [ 0 0 0, 0.1 0 0, 0 0.1 0, 0 0 0.1 ] } coordIndex [ 0 1 3 -1 1 2 3 -1 ] } } ] } }
        CircleArena { radius 0.5 } RectangleArena { floorSize 0.2 0.1 } \
         P { at 0.1 0.2 0 } PointLight { location 0 0 1 }";
    fuzz_file("a.wbt", with_proto_and_mesh, read(None));
}

#[test]
fn tables() {
    let world = World::new(task("maze-rbf")).unwrap();
    fuzz_file("a.csv", sample("calibration.csv"), |path| Ok(import::robot(path, &world.task)?));
    fuzz_file("a.csv", "distance_cm,ps0,ps7\n0,900,950\n1,500,420\n5,40,30\n", |path| {
        Ok(import::robot(path, &world.task)?)
    });
    fuzz_file("a.csv", "x,y,heading_deg,layout\n0.1,0.1,90,0\n0.5,0.5,-10,0\n", |path| {
        Ok(glassbot_formats::starts::read(&glassbot_interop::read_source(path)?, &world)?)
    });
}

#[test]
fn controllers() {
    let names = ["rules/table4.csv", "rules/paper.fsm", "frevo/light-net-1.zre", "frevo/light-mealy-1.zre"];
    for (name, preset) in names.into_iter().zip(["maze-rbf", "light-mealy", "light-net", "light-mealy"]) {
        let task = task(preset);
        let load = |path: &Path| LoadedController::load(path, Some(&task)).map(|loaded| loaded.saved);
        // One member of a FREVO population is enough, and the damage then falls on the one that is read.
        let text = String::from_utf8(sample(name)).unwrap();
        let member_end =
            ["</FullyMeshedNet>", "</fsm>"].iter().find_map(|tag| Some((text.find(tag)?, text.rfind(tag)?)));
        fuzz_file(
            name,
            member_end.map_or(text.clone(), |(first, last)| format!("{}{}", &text[..first], &text[last..])),
            load,
        );
        fuzz_file("a.toml", load(Path::new(&data(name))).unwrap().to_toml(), load);
    }
}

#[test]
fn rule_text() {
    let saved = LoadedController::load(Path::new(&data("rules/paper.fsm")), None).unwrap().saved;
    let Controller::Machine(machine) = saved.controller else { panic!("a Mealy string is a machine") };
    let mut rule = machine.states[0].rules[0].clone();
    rule.after = 12;
    fuzz("a rule", machine.rule_text(&rule), |bytes| {
        let always = [String::from_utf8_lossy(bytes).into_owned(), "otherwise: drive 0, 0".into()];
        parse_lists(&machine, &saved.robot, &[&always])
            .map_err(|error| glassbot::InputError::in_file("a rule", error.message).into())
    });
}

#[test]
fn rules_files() {
    let task = task("maze-rbf");
    let rules = "levels of right: CLEAR, WALL from 300\nin any state:\n  if ps0 < 1 cm or right is WALL: back for 0.5 s, then spin left 90 degrees\n\
                 in search:\n  if not (nothing in front and left > 3 cm): turn right at 50%, go to follow\n  every 12 steps: stop\n  otherwise: forward\n\
                 in follow:\n  if left is 2 to 4.5 cm for 1.5 s: drive 6 cm/s, 2 cm/s\n  if front reads >= 100: drive 500, -300\n  otherwise: veer left # A comment.\n";
    // Whatever is read can be printed, and read again.
    fuzz_file("a.rules", rules, |path| {
        let saved = LoadedController::load(path, Some(&task))?.saved;
        assert!(LoadedController::from_rules(&saved.to_rules().unwrap(), &task).is_ok());
        Ok(())
    });
}

#[test]
fn formulas() {
    let task = task("maze-rbf");
    fuzz("a formula", "if(not crashed and zones >= 2, -2 ^ 3 * sum(T) / max(1, steps), sqrt(abs(x - 0.5)))", |bytes| {
        let mut task = task.clone();
        task.score.total = String::from_utf8_lossy(bytes).into();
        Ok(World::new(task)?)
    });
}

#[test]
fn experiments() {
    let load =
        |path: &Path| commands::show(&LoadedExperiment::load(path.to_str().unwrap(), &[])?, &ShowRequest::default());
    fuzz_file("a.toml", presets::text("maze-q").unwrap(), load);
    fuzz_file("a.toml", sample("every-part.toml"), load);
    for preset in ["light-net", "maze-best"] {
        fuzz_file("a.toml", to_toml(&LoadedExperiment::load(preset, &[]).unwrap().experiment, ""), load);
    }
    let with_variables_descriptors_and_proof = r#"base = "maze-safe"
        robot.base = "e-puck"
        robot.sensors = [{ name = "ir", model = "infrared" }, { name = "charge", model = "gauge" }]
        robot.inputs = [{ name = "ir", sensors = ["ir"] }, { name = "charge", sensors = ["charge"] }]
        robot.sensor_models.gauge = { kind = "variable", variable = "battery", response = [[0, 0], [50, 100]] }
        trial.variables.battery = { start = 50, update = "if(moved > 0, battery - 1, 50)" }
        trainer = { kind = "map-elites", descriptors = [{ formula = "battery", range = [0, 50], cells = 12 }] }
        proof = { check_every = 2e7, margin = 0.25, megabytes = 300, wheel_error = 0.02, imperfections = { lag = 0 } }
    "#;
    fuzz_file("a.toml", with_variables_descriptors_and_proof, load);
}
