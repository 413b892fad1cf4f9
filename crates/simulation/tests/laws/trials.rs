use crate::reference::Walls;
use crate::support::*;
use glassbot_simulation::World;

#[test]
fn starts_drawn_anywhere_are_clear_of_walls_and_fill_the_free_space() {
    let room = "{ polygon = [[0.1, 0.1], [0.9, 0.1], [0.9, 0.9], [0.1, 0.9]], holes = [[[0.3, 0.3], [0.7, 0.3], [0.7, 0.7], [0.3, 0.7]]] }";
    let world = World::new(task(&format!("walls = [{room}]\nno_start = [{{ box = [0, 0, 0.5, 1] }}]"))).unwrap();
    let starts: Vec<_> = (0..2000).map(|trial| world.start_of(&world.test_trials(1), trial).unwrap()).collect();
    assert!(starts.iter().all(|start| (0.5..=0.6401).contains(&start.x) && (0.3599..=0.6401).contains(&start.y)));
    for share in [
        starts.iter().filter(|start| start.y < 0.5).count(),
        starts.iter().filter(|start| start.heading_deg < 0.0).count(),
    ] {
        assert!((920..1080).contains(&share), "{share}");
    }
}

#[test]
fn jittered_starts_never_overlap_a_wall() {
    let world =
        World::new(task("starts = [[0.45, 0.5, 0]]\njitter = 0.1\nwalls = [{ box = [0.5, 0, 0.51, 1] }]")).unwrap();
    let walls = Walls::of(&world.task.arenas[0]);
    for start in (0..500).map(|trial| world.start_of(&world.arena_trials(1), trial).unwrap()) {
        assert!(walls.clearance([[start.x, start.y]; 2]) > 0.0399 && (start.x - 0.45).abs() <= 0.1001);
    }
}

#[test]
fn only_trials_without_chance_are_counted_as_distinct() {
    let count = |arena: &str| {
        let world = World::new(task(&format!("starts = [[0.2, 0.2, 0], [0.4, 0.4, 0]]\n{arena}"))).unwrap();
        world.distinct_trials(&world.arena_trials(1))
    };
    assert_eq!(count(""), Some(2));
    assert_eq!(count("layouts = [{}, {}, {}]"), Some(6));
    assert_eq!(count("heading_jitter = 1"), None);
    assert_eq!(count("lights = [{ at = [0.5, 0.5], ring = [0.1, 0.2] }]"), None);
}

#[test]
fn training_and_test_never_share_a_start() {
    let world = World::new(task("")).unwrap();
    let starts = |trials| (0..200).map(|trial| world.start_of(&trials, trial).unwrap()).collect::<Vec<_>>();
    let training = starts(world.training_trials(1));
    assert!(starts(world.test_trials(1)).iter().all(|start| !training.contains(start)));
}
