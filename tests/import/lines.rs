//! Lines, patches and zones on the floor of a picture or a world.

use super::*;
use crate::common::data;
use glassbot_simulation::geometry::{direction, distance_to_segment};
use glassbot_simulation::task::Track;

const LINE: ArenaOptions = ArenaOptions { width: None, invert: false, line: true };

fn line_race() -> Task {
    LoadedExperiment::load("line-race", &[]).unwrap().experiment.task
}

fn distance_to(line: &[Point], point: Point) -> f64 {
    line.windows(2).map(|pair| distance_to_segment(point, pair[0], pair[1])).fold(f64::MAX, f64::min)
}

/// Asserts that a track keeps within `tolerance` of a line, and is as long within 3%.
#[track_caller]
fn assert_follows(track: &Track, line: &[Point], tolerance: f64) {
    let length: f64 = line.windows(2).map(|pair| (pair[1] - pair[0]).length()).sum();
    let worst = track.points().iter().map(|&point| distance_to(line, point)).fold(0.0, f64::max);
    assert!(
        worst < tolerance && (track.length() / length - 1.0).abs() < 0.03,
        "{worst}, {} of {length}",
        track.length()
    );
}

/// Imports a picture of 4 mm pixels, which shows these strokes in black.
fn drawn(bounds: [f64; 4], strokes: &[&[Point]], width: f64) -> Result<ImportedArena> {
    let shape = |points: &&[Point]| Shape {
        line: Some(points.iter().map(|point| [point.x, point.y]).collect()),
        width,
        ..Shape::default()
    };
    let ink = Solids::new(bounds, &strokes.iter().map(shape).collect::<Vec<_>>());
    let [columns, rows] = [bounds[2], bounds[3]].map(|side| (side / 0.004).ceil() as u32);
    let centre = |x: u32, y: u32| Point::new(f64::from(x) + 0.5, f64::from(rows - y) - 0.5) * 0.004;
    let picture =
        image::GrayImage::from_fn(columns, rows, |x, y| [if ink.contains(centre(x, y)) { 0 } else { 255 }].into());
    let scratch = Scratch::new();
    picture.save(scratch.path("a.pgm")).unwrap();
    read_for(&scratch.path("a.pgm"), ArenaOptions { width: Some(0.004 * f64::from(columns)), ..LINE }, &line_race())
}

fn points<const N: usize>(corners: [[f64; 2]; N]) -> [Point; N] {
    corners.map(Point::from)
}

#[test]
fn a_picture_of_a_generated_track_gives_that_track() {
    for arena in line_race().arenas.iter().take(12) {
        let original = arena.track.as_ref().unwrap();
        let imported = drawn(arena.bounds, &[&original.points()], original.width).unwrap().arena;
        let track = imported.track.unwrap();
        assert_follows(&track, &original.points(), 0.006);
        assert!(track.closed && (track.width - original.width).abs() < 0.0015 && imported.patches.is_empty());
        // At a crossing it goes straight on.
        let turn = |bend: &[Point]| {
            Point::new((bend[1] - bend[0]).dot(bend[2] - bend[1]), (bend[1] - bend[0]).cross(bend[2] - bend[1]))
        };
        assert!(track.points().windows(3).all(|bend| turn(bend).degrees().abs() < 30.0));
    }
}

#[test]
fn crossings_may_be_shallow_and_corners_sharp() {
    for half_height in [0.15, 0.25, 0.45] {
        let [low, high] = [0.5 - half_height, 0.5 + half_height];
        let bow_tie = points([[0.1, low], [1.1, high], [1.1, low], [0.1, high], [0.1, low]]);
        let track = drawn([0.0, 0.0, 1.2, 1.0], &[&bow_tie], 0.02).unwrap().arena.track.unwrap();
        assert_follows(&track, &bow_tie, 0.01);
        let slope = |pair: &[Point]| (pair[1] - pair[0]).y.signum() * (pair[1] - pair[0]).x.signum();
        let crosses = |pair: &&[Point]| (pair[0].x - 0.6) * (pair[1].x - 0.6) < 0.0;
        let all = track.points();
        let ways: Vec<f64> = all.windows(2).filter(crosses).map(slope).collect();
        assert!(track.closed && ways.len() == 2 && ways[0] != ways[1], "{ways:?}");
    }
}

#[test]
fn gaps_branches_and_a_frame_are_painted_but_are_not_the_line() {
    let ring = points([[0.5, 0.2], [0.8, 0.2], [0.8, 0.8], [0.2, 0.8], [0.2, 0.2], [0.44, 0.2]]);
    let start_line = points([[0.7, 0.5], [0.9, 0.5]]);
    let branch = points([[0.5, 0.8], [0.5, 0.6]]);
    let frame = points([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0], [0.0, 0.0]]);
    let ImportedArena { arena, notes, .. } =
        drawn([0.0, 0.0, 1.0, 1.0], &[&ring, &start_line, &branch, &frame], 0.02).unwrap();
    assert_follows(arena.track.as_ref().unwrap(), &[&ring[..], &ring[..1]].concat(), 0.008);
    let is_painted = covered_by(&arena, &arena.painted());
    assert!(is_painted(0.6, 0.2) && is_painted(0.88, 0.5) && is_painted(0.5, 0.65) && !is_painted(0.47, 0.2));
    assert!(notes.concat().contains("Gaps in the line: 1"), "{notes:?}");
}

#[test]
fn an_open_line_may_run_to_the_edge_of_the_paper() {
    let line = points([[0.0, 0.1], [0.9, 0.1], [0.9, 0.5], [0.0, 0.5]]);
    let ImportedArena { arena, notes, .. } = drawn([0.0, 0.0, 1.0, 0.6], &[&line], 0.02).unwrap();
    let track = arena.track.unwrap();
    assert_follows(&track, &line, 0.008);
    assert!(!track.closed && arena.bounds[0] < -0.1 && !notes.concat().contains("in the way"));
    assert_refused(drawn([0.0, 0.0, 1.0, 0.6], &[&points([[0.3, 0.3], [0.7, 0.3]])], 0.2), "found no line");
}

#[test]
fn the_figure_of_eight_is_one_lap() {
    let scratch = Scratch::new();
    let picture = data("cases/arenas/track.png");
    let said = scratch.json(&["import", &picture, "--width", "2.4", "--goal", "line", "--out", "a.toml"]);
    assert_eq!([&said["task"], &said["robot"]], ["line-race", "3pi"]);
    let task = LoadedExperiment::load(scratch.path("a.toml").to_str().unwrap(), &[]).unwrap().experiment.task;
    let track = task.arenas[0].track.as_ref().unwrap();
    assert!(track.closed && (track.length() - 5.71).abs() < 0.01 && task.arenas[0].walls.is_empty());
}

/// A world, beside a picture `hook.png` whose line runs along the bottom and up the right side.
fn world(version: &str, body: &str, options: ArenaOptions) -> Result<ImportedArena> {
    let scratch = Scratch::new();
    let is_line = |x: u32, y: u32| (y / 2 == 40 && (20..82).contains(&x)) || (x / 2 == 40 && (50..82).contains(&y));
    let picture = image::GrayImage::from_fn(100, 100, |x, y| [if is_line(x, y) { 0 } else { 255 }].into());
    picture.save(scratch.path("hook.png")).unwrap();
    scratch.write("a.wbt", format!("#VRML_SIM {version} utf8\n{body}"));
    read_for(&scratch.path("a.wbt"), options, &if options.line { line_race() } else { task() })
}

#[test]
fn a_texture_lies_as_it_does_in_webots() {
    let look =
        |more: &str| format!("PBRAppearance {{ baseColorMap ImageTexture {{ url \"C:/me/hook.png\" }} {more} }}");
    let arena = |look: String| format!("RectangleArena {{ floorSize 2 1 floorTileSize 2 1 floorAppearance {look} }}");
    let shape = |geometry: &str| format!("Shape {{ appearance {} geometry {geometry} }}", look(""));
    let face = "IndexedFaceSet { coord Coordinate { point [-1 -.5 0, 1 -.5 0, 1 .5 0, -1 .5 0] } coordIndex [0 1 2 3]
        texCoord TextureCoordinate { point [1 1, 0 1, 0 0, 1 0] } texCoordIndex [2 3 0 1] }";
    let half_turn = "textureTransform TextureTransform { center -0.5 -0.5 rotation 3.14159 }";
    let hook = points([[-0.6, -0.31], [0.62, -0.31], [0.62, 0.0]]);
    for (version, body, sign) in [
        ("R2023b", arena(look("")), 1.0),
        ("R2019b", arena(look("")), 1.0),
        ("R2018a", "Floor { size 2 1 tileSize 2 1 texture \"hook.png\" }".into(), 1.0),
        ("R2023b", shape("Plane { size 2 1 }"), 1.0),
        ("R2019b", shape("Plane { size 2 1 }"), 1.0),
        ("R2023b", shape("Box { size 2 1 0.002 }"), 1.0),
        ("R2019b", shape("Box { size 2 0.002 1 }"), 1.0),
        ("R2023b", shape(face), 1.0),
        ("R2023b", arena(look(half_turn)), -1.0),
        ("R2023b", arena(look("")).replacen('{', "{ rotation 0 0 1 3.14159", 1), -1.0),
    ] {
        let track = world(version, &body, LINE).unwrap_or_else(|error| panic!("{body}: {error}")).arena.track.unwrap();
        assert!(track.points().iter().all(|&at| distance_to(&hook, at * sign) < 0.015), "{version} {body}");
        assert!((track.length() - 1.5).abs() < 0.06, "{version} {body}: {}", track.length());
    }
    assert_refused(world("R2023b", &arena(look("").replace("hook", "lost")), LINE), "lost.png: it is missing");
}

#[test]
fn a_worlds_line_is_taken_without_being_asked_for() {
    let scratch = Scratch::new();
    let said = scratch.json(&["import", &data("cases/arenas/floor-texture.wbt"), "--out", "a.toml"]);
    assert_eq!(
        [&said["task"], &said["robot"], &said["skipped"].to_string().into()],
        ["line-race", "e-puck-ground", "[]"]
    );
    let task = LoadedExperiment::load(scratch.path("a.toml").to_str().unwrap(), &[]).unwrap().experiment.task;
    let ring: Vec<Point> = (0..=360).map(|angle| direction(angle.into()) * 0.35).collect();
    assert_follows(task.arenas[0].track.as_ref().unwrap(), &ring, 0.01);
}

#[test]
fn flat_bodies_of_any_shade_make_a_line() {
    let square = points([[-0.3, -0.3], [0.3, -0.3], [0.3, 0.3], [-0.3, 0.3], [-0.3, -0.3]]);
    for (floor, line, is_light) in [("1 1 1", "0 0 0", false), ("0 0 0", "1 1 1", true), ("1 1 1", "1 1 1", false)] {
        let side = |at: &str, size: &str| {
            let look = format!("Appearance {{ material Material {{ diffuseColor {line} }} }}");
            format!(
                "Solid {{ translation {at} 0 children Shape {{ appearance {look} geometry Box {{ size {size} .002 }} }} }}"
            )
        };
        let sides =
            [side("0 .3", ".62 .02"), side("0 -.3", ".62 .02"), side(".3 0", ".02 .6"), side("-.3 0", ".02 .6")];
        let body =
            format!("RectangleArena {{ floorAppearance PBRAppearance {{ baseColor {floor} }} }} {}", sides.concat());
        let ImportedArena { arena, notes, skipped, .. } = world("R2023b", &body, LINE).unwrap();
        assert_follows(arena.track.as_ref().unwrap(), &square, 0.008);
        assert!(arena.walls.is_empty() && skipped.is_empty(), "{skipped:?}");
        assert_eq!(notes.concat().contains("lighter than its floor"), is_light);
    }
}

#[test]
fn small_floors_are_zones_and_flat_bodies_are_patches() {
    let triangle = "IndexedFaceSet { coord Coordinate { point [0 0 0 .2 0 0 0 .2 0] } coordIndex [0 1 2 -1] }";
    let body = format!(
        "Floor {{ size .2 .2 translation .5 .5 .001 }} Floor {{ size 2 2 }}
         Floor {{ size .2 .2 translation -.5 .5 .001 rotation 0 0 1 .7854 }}
         Solid {{ name \"zone\" translation .5 -.5 0 children Shape {{ geometry {triangle} }} }}
         Shape {{ appearance PBRAppearance {{ baseColor .25 .25 .25 }} geometry {triangle} }}
         E-puck {{ translation .5 .5 0 }}"
    );
    let arena = world("R2023b", &body, ArenaOptions::default()).unwrap().arena;
    assert_eq!(
        (arena.bounds, arena.zones.len(), arena.walls.len(), &arena.track),
        ([-1.0, -1.0, 1.0, 1.0], 3, 0, &None)
    );
    let in_zone = covered_by(&arena, &arena.zones);
    assert!(in_zone(0.59, 0.59) && in_zone(-0.5, 0.63) && in_zone(0.55, -0.45));
    assert!(!in_zone(-0.41, 0.59) && !in_zone(0.65, -0.35));
    assert!(
        arena.patches.len() == 1 && arena.patches[0].shade == 0.25 && covered_by(&arena, &arena.patches)(0.05, 0.05)
    );
}

#[test]
fn grass_under_the_table_is_no_part_of_its_floor() {
    let scratch = Scratch::new();
    let speckled = |x: u32, y: u32| [if x % 2 + y % 2 == 0 { 0 } else { 255 }].into();
    image::GrayImage::from_fn(100, 100, speckled).save(scratch.path("grass.png")).unwrap();
    let body = |at: &str, colour: &str, size: &str| {
        let shape = format!("appearance PBRAppearance {{ baseColor {colour} }} geometry Box {{ size {size} }}");
        format!("Solid {{ translation {at} children Shape {{ {shape} }} }}\n")
    };
    let grass = "Floor { translation 0 0 -.005 size 100 100 tileSize .5 .5
        appearance PBRAppearance { baseColorMap ImageTexture { url \"grass.png\" } } }\n";
    let walls = [
        ("0 .55 .05", "1.1 .01 .1"),
        ("0 -.55 .05", "1.1 .01 .1"),
        (".55 0 .05", ".01 1.1 .1"),
        ("-.55 0 .05", ".01 1.1 .1"),
    ];
    let rest = walls.map(|(at, size)| body(at, "1 1 1", size)).concat() + &body("0 0 .001", "0 0 0", ".6 .02 .001");
    let import = |table: &str| {
        scratch.write("a.wbt", format!("#VRML_SIM R2023b utf8\n{grass}{table}{rest}"));
        read_for(&scratch.path("a.wbt"), LINE, &line_race())
    };
    let ImportedArena { arena, skipped, .. } = import(&body("0 0 -.001", "1 1 1", "1.06 1.06 .002")).unwrap();
    assert!(arena.patches.is_empty() && (arena.track.unwrap().length() - 0.58).abs() < 0.04);
    assert!(skipped.concat().contains("lies under the arena's floor"), "{skipped:?}");

    image::GrayImage::new(2, 2).save(scratch.path("grass.png")).unwrap();
    assert_refused(import(""), "painted with grass.png");
}
