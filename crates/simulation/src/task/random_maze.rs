//! The arenas `random-maze-1`, `random-maze-2` and so on: small mazes at an e-puck's scale.
//!
//! Each is a grid of rooms of uneven size, joined in a tree, with a zone in each dead end. So every
//! wall is joined to the border, and a wall follower can see the whole maze.

use crate::Random;
use crate::task::{Arena, Shape};

const PREFIX: &str = "random-maze-";

/// In centimetres, so that every coordinate is a short decimal.
const ROOM_SIZES: [usize; 2] = [16, 40];
const THICKNESSES: [usize; 2] = [2, 6];
/// Time to follow every wall once at about 60% of the paper's top speed.
const STEPS_PER_CENTIMETRE: usize = 2;

/// The arena of this name, if it is one of them.
pub fn named(name: &str) -> Option<Arena> {
    name.strip_prefix(PREFIX)?.parse().ok().map(generate)
}

fn generate(number: u64) -> Arena {
    let mut random = Random::new(number, 0);
    let mut between = |[low, high]: [usize; 2]| low + random.below(high - low + 1);
    let (thickness, [columns, rows]) = (between(THICKNESSES), [between([3, 4]), between([2, 3])]);
    // Where each room begins and ends along one axis.
    let mut spans = |count: usize| -> Vec<[usize; 2]> {
        let mut end = 0;
        let next = |index| {
            let start = if index == 0 { 0 } else { end + thickness };
            end = start + between(ROOM_SIZES);
            [start, end]
        };
        (0..count).map(next).collect()
    };
    let (xs, ys) = (spans(columns), spans(rows));
    let doors = doors(columns, rows, &mut random);

    let metres = |corners: [usize; 4]| corners.map(|centimetres| centimetres as f64 / 100.0);
    let (width, height) = (xs[columns - 1][1], ys[rows - 1][1]);
    let mut arena = Arena { bounds: metres([0, 0, width, height]), ..Arena::default() };
    let mut wall_length = 2 * (width + height);
    for room in 0..columns * rows {
        let ([x0, x1], [y0, y1]) = (xs[room % columns], ys[room / columns]);
        let reach =
            |from: usize, to: usize, limit: usize| (from.saturating_sub(thickness), (to + thickness).min(limit));
        let ((left, right), (bottom, top)) = (reach(x0, x1, width), reach(y0, y1, height));
        if x1 < width && !doors.contains(&[room, room + 1]) {
            arena.walls.push(Shape::from_box(metres([x1, bottom, right, top])));
            wall_length += 2 * (top - bottom);
        }
        if y1 < height && !doors.contains(&[room, room + columns]) {
            arena.walls.push(Shape::from_box(metres([left, y1, right, top])));
            wall_length += 2 * (right - left);
        }
        if doors.iter().filter(|door| door.contains(&room)).count() == 1 {
            arena.zones.push(Shape::from_box(metres([x0, y0, x1, y1])));
        }
    }
    Arena { steps: (wall_length * STEPS_PER_CENTIMETRE) as u32, ..arena }
}

/// A random tree of doors, each as its two rooms with the lower number first.
fn doors(columns: usize, rows: usize, random: &mut Random) -> Vec<[usize; 2]> {
    let neighbours = |room: usize| {
        let right = (room % columns + 1 < columns).then_some([room, room + 1]);
        right.into_iter().chain((room / columns + 1 < rows).then_some([room, room + columns]))
    };
    let (mut joined, mut doors) = (vec![0], Vec::new());
    while joined.len() < columns * rows {
        let leads_out = |door: &[usize; 2]| joined.contains(&door[0]) != joined.contains(&door[1]);
        let door = *random.pick(&(0..columns * rows).flat_map(neighbours).filter(leads_out).collect::<Vec<_>>());
        joined.push(door[usize::from(joined.contains(&door[0]))]);
        doors.push(door);
    }
    doors
}
