//! Other people's files, which are not part of the project. `.ci/run` runs these tests where the files are
//! present, and otherwise skips them by this module's name.

use super::*;

fn real(name: &str) -> ImportedArena {
    let path = format!("{}/../shared/data/arenas/{name}", env!("CARGO_MANIFEST_DIR"));
    assert!(std::fs::exists(&path).unwrap(), "{path} is not here; leave these tests out with `--skip real_files::`");
    arena_at(path)
}

#[test]
#[ignore = "needs ../shared/data/arenas"]
fn webots_worlds() {
    let new = real("webots/epuck_world_R2023b.wbt");
    assert_eq!((new.arena.bounds, new.arena.walls.len(), new.skipped.len()), ([-0.75, -0.75, 0.75, 0.75], 5, 1));
    assert!(new.skipped[0].contains("Pi-puck") && new.robot == "e-puck");
    assert_eq!(new.arena.starts, [[0.053046, 0.008064, 180.0]]);
    let old = real("webots/epuck_world_2020.wbt");
    assert_eq!((old.arena.bounds, old.arena.walls.len()), ([-0.5, -0.5, 0.5, 0.5], 3));
    assert!(covered_by(&old.arena, &old.arena.walls)(0.2437, -0.2276));
    assert!(old.skipped.concat().contains("E-puck_enu") && old.arena.heading_jitter == 180.0);
}

#[test]
#[ignore = "needs ../shared/data/arenas"]
fn ros_maps() {
    let counts = |name| real(name).counts.into_values().collect::<Vec<_>>();
    assert_eq!(counts("ros/epuck_world_map.yaml"), [827, 21088, 68085]);
    assert_eq!(counts("ros/maze.yaml"), [71, 50, 0]);
    assert_eq!(counts("ros/map_rats_life.yaml").iter().sum::<usize>(), 300 * 300);
}

#[test]
#[ignore = "needs ../shared/data/arenas"]
fn a_map_lies_over_the_world_that_it_was_made_in() {
    let world = real("webots/epuck_world_R2023b.wbt").arena;
    let map = real("ros/epuck_world_map.yaml").arena;
    let solids = Solids::new(map.bounds, &map.walls);
    // The map's frame is the robot's at its start, which faces -x.
    let [x, y, _] = world.starts[0];
    let boxes_found = |flip: f64| {
        let is_found = |[x0, y0, x1, y1]: [f64; 4]| {
            !solids.has_room(Point::new(x - (x0 + x1) / 2.0, flip * (y - (y0 + y1) / 2.0)), 0.07)
        };
        world.walls.iter().filter(|wall| is_found(wall.corners.unwrap())).count()
    };
    assert!(boxes_found(1.0) == 5 && boxes_found(-1.0) < 5, "{} {}", boxes_found(1.0), boxes_found(-1.0));
}

#[test]
#[ignore = "needs ../shared/data/arenas"]
fn micromouse_mazes() {
    let drawn = real("micromouse/ieee2016.map");
    let listed = real("micromouse/example1.num");
    assert_eq!([drawn.counts["horizontal_walls"], drawn.counts["vertical_walls"]], [136, 140]);
    assert_eq!(listed.counts.values().sum::<usize>(), 275);
    assert!([drawn, listed].iter().all(|maze| maze.arena.starts == [[0.09, 0.09, 90.0]]));
}
