//! Generated arenas, and which arenas training and the test each get.

use crate::common::Scratch;
use glassbot::data::{Arena, Task};
use glassbot::learning::{BatchRequest, EpisodesRequest};
use glassbot::{LoadedExperiment, NoProgress};
use glassbot_simulation::geometry::{Point, Solids};

fn load(text: &str, arena: Option<&str>, settings: &[&str]) -> LoadedExperiment {
    let settings: Vec<String> = settings.iter().map(|&setting| setting.into()).collect();
    LoadedExperiment::parse(text, arena, &settings).unwrap()
}

/// The maze paper's task, with these lines laid over it.
fn task(lines: &str) -> Task {
    load(&format!("base = 'maze-rbf'\n{lines}"), None, &[]).experiment.task
}

fn named(name: &str) -> Arena {
    task(&format!("arena = '{name}'")).arenas.remove(0)
}

#[test]
fn a_generator_tests_in_arenas_that_it_does_not_train_in() {
    for family in ["tree-mazes", "loop-mazes", "rooms"] {
        let task = task(&format!("arena = {{ generate = '{family}' }}"));
        assert_eq!([task.training_arenas.len(), task.arenas.len()], [1000, 200]);
        for arena in &task.arenas {
            let is_the_same = |trained: &Arena| trained.bounds == arena.bounds && trained.walls == arena.walls;
            assert!(!task.training_arenas.iter().any(is_the_same), "{family}: {arena:?}");
        }
        assert_eq!(task.unseen_arena_count(), 200);
    }
}

/// The points of a 2 cm grid at which a disc fits, and how many of them a flood fill from the first reaches.
fn flood(arena: &Arena, radius: f64) -> (Vec<Point>, usize) {
    let solids = Solids::new(arena.bounds, &arena.walls);
    let place = |[column, row]: [i32; 2]| Point::new(0.02 * f64::from(column), 0.02 * f64::from(row));
    let [_, _, columns, rows] = arena.bounds.map(|length| (length / 0.02) as i32);
    let cells = (0..columns).flat_map(|column| (0..rows).map(move |row| [column, row]));
    let mut unreached: std::collections::BTreeSet<[i32; 2]> =
        cells.filter(|&cell| solids.has_room(place(cell), radius)).collect();
    let free: Vec<Point> = unreached.iter().map(|&cell| place(cell)).collect();
    let mut frontier = vec![unreached.pop_first().unwrap()];
    while let Some([column, row]) = frontier.pop() {
        let neighbours = [[column + 1, row], [column - 1, row], [column, row + 1], [column, row - 1]];
        frontier.extend(neighbours.into_iter().filter(|cell| unreached.remove(cell)));
    }
    let reached = free.len() - unreached.len();
    (free, reached)
}

#[test]
fn a_robot_can_reach_all_the_floor_and_every_zone() {
    for family in ["tree-mazes", "loop-mazes", "rooms"] {
        for arena in task(&format!("arena = {{ generate = '{family}', count = 40 }}")).training_arenas {
            let (free, reached) = flood(&arena, 0.05);
            assert_eq!(reached, free.len(), "{arena:?}");
            assert!(!arena.walls.is_empty() || family == "loop-mazes");
            assert!(if family == "rooms" { arena.zones.is_empty() } else { arena.zones.len() >= 2 });
            for [x0, y0, x1, y1] in arena.zones.iter().map(|zone| zone.corners.unwrap()) {
                assert!(free.iter().any(|point| (x0..x1).contains(&point.x) && (y0..y1).contains(&point.y)));
            }
        }
    }
}

/// Whether a chain of touching boxes joins each wall to the border.
fn walls_reach_the_border(arena: &Arena) -> bool {
    let [_, _, width, height] = arena.bounds;
    let (mut joined, mut loose): (Vec<[f64; 4]>, Vec<[f64; 4]>) = (arena.walls.iter())
        .map(|wall| wall.corners.unwrap())
        .partition(|&[x0, y0, x1, y1]| x0 == 0.0 || y0 == 0.0 || x1 == width || y1 == height);
    while let Some([x0, y0, x1, y1]) = joined.pop() {
        joined.extend(
            loose.extract_if(.., |&mut [left, bottom, right, top]| {
                left <= x1 && x0 <= right && bottom <= y1 && y0 <= top
            }),
        );
    }
    loose.is_empty()
}

#[test]
fn only_mazes_with_loops_have_walls_that_stand_free() {
    assert!(task("arena = { generate = 'tree-mazes' }").training_arenas.iter().all(walls_reach_the_border));
    assert!(!task("arena = { generate = 'loop-mazes' }").training_arenas.iter().all(walls_reach_the_border));
}

#[test]
fn a_generators_keys_shape_both_lists() {
    let task = task("arena = { generate = 'tree-mazes', count = 30, room_size = [0.2, 0.25], steps = 7 }");
    for arena in task.arenas.iter().chain(&task.training_arenas) {
        assert_eq!(arena.steps, 7);
        for [x0, y0, x1, y1] in arena.zones.iter().map(|zone| zone.corners.unwrap()) {
            assert!([x1 - x0, y1 - y0].iter().all(|side| (0.199..0.251).contains(side)));
        }
    }
}

#[test]
fn a_range_is_its_mazes_in_order_with_both_ends() {
    let mazes = ["random-maze-3", "random-maze-4", "random-maze-5"].map(named);
    assert_eq!(task("arena = 'random-maze-3..5'").arenas, mazes);
    assert_eq!(task("arena = ['random-maze-3..4', 'random-maze-5']").arenas, mazes);
    assert_eq!(task("arena = { generate = 'tree-mazes', first = 3, count = 3 }").training_arenas, mazes);
}

#[test]
fn bad_ranges_and_generators_are_refused_with_their_line() {
    let scratch = Scratch::new();
    for bad in [
        "arena = 'random-maze-5..3'",
        "arena = 'random-maze-1..99999999999'",
        "arena = { generate = 'caves' }",
        "arena = { generate = 'rooms', count = 0 }",
        "arena = { generate = 'rooms', room_size = [0.4, 0.2] }",
        "arena = { generate = 'rooms', cuont = 3 }",
        "test.arena = 'random-maze-5..3'",
        "test.arena = { generate = 'rooms', count = 0 }",
    ] {
        scratch.write("task.toml", format!("base = 'maze-rbf'\n{bad}\n"));
        scratch.refuses(&["show", "task.toml"], &["task.toml:2:"]);
    }
}

const SPLIT: &str = "base = 'maze-rbf'\narena = 'random-maze-1..2'\ntest.arena = ['random-maze-2', 'maze-test']";

#[test]
fn a_test_arena_is_kept_apart_and_counted_only_if_unseen() {
    let task = load(SPLIT, None, &[]).experiment.task;
    assert_eq!(task.training_arenas, ["random-maze-1", "random-maze-2"].map(named));
    assert_eq!(task.arenas, ["random-maze-2", "maze-test"].map(named));
    assert_eq!(task.unseen_arena_count(), 1);
}

#[test]
fn another_arena_replaces_an_inherited_test_arena() {
    let scratch = Scratch::new();
    for base in [SPLIT, "base = 'maze-rbf'\narena = { generate = 'rooms', count = 2 }"] {
        scratch.write("base.toml", base);
        let child = format!("base = {:?}\n", scratch.path("base.toml"));
        for loaded in [
            load(&format!("{child}arena = 'maze-train'"), None, &[]),
            load(&format!("{child}arena.base = 'maze-train'"), None, &[]),
            load(&child, Some("maze-train"), &[]),
            load(&child, None, &["arena=maze-train"]),
            load(&child, None, &["arena.base=maze-train"]),
        ] {
            assert_eq!(loaded.experiment.task.arenas, [named("maze-train")]);
            assert_eq!(loaded.experiment.task.training_arenas, []);
        }
        // A file's own test arena stays, whichever key comes first.
        let own = load(&format!("{child}test.arena = 'random-maze-9'\narena = 'maze-train'"), None, &[]);
        assert_eq!(own.experiment.task.arenas, [named("random-maze-9")]);
        // A change of one key is no other arena.
        assert_eq!(load(&format!("{child}arena.steps = 5"), None, &[]).experiment.task.training_arenas.len(), 2);
    }
}

#[test]
fn a_runs_experiment_file_gives_back_both_lists() {
    for text in [SPLIT, "base = 'maze-rbf'\nrobot = 'e-puck'\narena = { generate = 'rooms', count = 3, steps = 20 }"] {
        let scratch = Scratch::new();
        let text = format!("name = 'split'\nbudget.generations = 1\ntest.trials = 10\n{text}");
        scratch.write("task.toml", &text);
        let result = scratch.json(&["train", "task.toml", "--out", "run"]);
        let stored = load(&scratch.read("run/experiment.toml"), None, &[]).experiment;
        assert_eq!(stored.task, load(&text, None, &[]).experiment.task);
        assert_eq!(result["unseen_arenas"], stored.task.unseen_arena_count());
    }
}

/// Training begins at x = 1, and the test at x = 3.
const TWO_ROOMS: &str = "
base = 'maze-rbf'
arena = { bounds = [0, 0, 2, 2], steps = 2, starts = [[1, 1, 90]] }
trial = { starts = 'arena', success = 'false' }
test = { starts = 'arena', arena = { bounds = [0, 0, 4, 2], steps = 3, starts = [[3, 1, 90]] } }
score.parts.east = 'highest(x)'
";

#[test]
fn outside_learners_get_the_test_arenas_only_when_they_ask() {
    let task = load(TWO_ROOMS, None, &[]).compile().unwrap();
    let parameters = vec![0.5; task.parameter_count().unwrap()];
    for (test, x, steps) in [(false, 1.0, 2), (true, 3.0, 3)] {
        let request = BatchRequest { test, ..Default::default() };
        let scores = task.score_nets(&parameters, parameters.len(), &request, &NoProgress).unwrap();
        let east = scores.means[scores.names.iter().position(|name| name == "east").unwrap()];
        assert!((east - x).abs() < 0.1, "{east}");
        assert_eq!(scores.steps, steps);

        let mut episodes = task.episodes(&EpisodesRequest { test, ..Default::default() }).unwrap();
        assert_eq!(episodes.poses()[0][0], x);
        let frame = episodes.frame(0).unwrap();
        assert_eq!(frame.width > frame.height, test);
        assert_eq!(episodes.place(&[[3.5, 1.0, 0.0]]).is_ok(), test);
    }
}
