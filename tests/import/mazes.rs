use super::*;
use crate::common::data;
use glassbot_simulation::Random;

/// Whether there is a wall on the south and on the west of each cell, and of those past the far sides.
struct Maze(usize, Vec<[bool; 2]>);

impl Maze {
    fn random(side: usize, seed: u64) -> Self {
        let (mut random, posts) = (Random::new(seed, 0), side + 1);
        let walls = |at: usize| [at % posts, at / posts].map(|line| line % side == 0 || random.chance(0.4));
        Self(side, (0..posts * posts).map(walls).collect())
    }

    /// North, east, south and west.
    fn walls(&self, x: usize, y: usize) -> [bool; 4] {
        let at = |x: usize, y: usize| self.1[x * (self.0 + 1) + y];
        [at(x, y + 1)[0], at(x + 1, y)[1], at(x, y)[0], at(x, y)[1]]
    }

    fn cells(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.0 * self.0).map(|at| (at / self.0, at % self.0))
    }

    fn drawn(&self) -> String {
        let line = |y: usize, side: usize, marks: [&str; 2]| -> String {
            (0..self.0).map(|x| marks[usize::from(self.walls(x, y)[side])]).collect()
        };
        let row = |y| format!("{}+\n{}|\n", line(y, 0, ["+   ", "+---"]), line(y, 3, ["    ", "|   "]));
        (0..self.0).rev().map(row).collect::<String>() + &"+---".repeat(self.0) + "+\n"
    }

    fn listed(&self) -> String {
        let line = |(x, y)| format!("{x} {y} {}\n", self.walls(x, y).map(|wall| u8::from(wall).to_string()).join(" "));
        self.cells().map(line).collect()
    }

    fn bytes(&self) -> Vec<u8> {
        self.cells().map(|(x, y)| (0..4).map(|side| u8::from(self.walls(x, y)[side]) << side).sum()).collect()
    }
}

#[test]
fn the_three_forms_give_one_arena_with_every_wall_and_post() {
    let maze = Maze::random(16, 1);
    let arena = arena_from("a.txt", maze.drawn()).unwrap().arena;
    assert_eq!(arena, arena_from("a.num", maze.listed()).unwrap().arena);
    assert_eq!(arena, arena_from("a.maz", maze.bytes()).unwrap().arena);
    assert_eq!((arena.bounds, arena.zones.len()), ([0.0, 0.0, 2.88, 2.88], 4));
    let is_wall = covered_by(&arena, &arena.walls);
    for (x, y) in maze.cells() {
        let around = |reach: f64| {
            let steps = [(0.0, reach), (reach, 0.0), (0.0, -reach), (-reach, 0.0), (reach, reach)];
            steps.map(|(dx, dy)| is_wall(0.18 * x as f64 + 0.09 + dx, 0.18 * y as f64 + 0.09 + dy))
        };
        assert_eq!((&around(0.085)[..4], around(0.085)[4], around(0.083)), (&maze.walls(x, y)[..], true, [false; 5]));
    }
}

#[test]
fn a_drawn_maze_may_be_typed_in_many_ways() {
    let text = std::fs::read_to_string(data("arenas/small-maze.txt")).unwrap();
    let arena = arena_from("a.txt", &text).unwrap().arena;
    assert_eq!(
        (&arena.starts[..], arena.zones[0].corners),
        (&[[0.09, 0.09, 90.0]][..], Some([0.54, 0.36, 0.72, 0.54]))
    );
    let indented: String = text.lines().map(|line| format!("  {line}  \r\n\r\n")).collect();
    for other in [text.replace('o', "+"), text.to_lowercase(), indented, format!("Our maze\n{text}by class 7")] {
        assert_eq!(arena_from("a.map", other).unwrap().arena, arena);
    }
}

#[test]
fn a_half_size_maze_is_tight_but_usable() {
    let imported = arena_from("a.num", Maze::random(20, 2).listed()).unwrap();
    assert_eq!((imported.arena.bounds[2], &imported.arena.starts[0][..2]), (1.8, &[0.045, 0.045][..]));
    assert!(imported.clearance.unwrap() < 0.02);
}

#[test]
fn no_trial_starts_in_a_cell_that_is_walled_in() {
    let arena = arena_from("a.txt", "o---o---o---o\n|       |   |\no---o---o---o").unwrap().arena;
    let has_no_starts = covered_by(&arena, &arena.no_start);
    assert!(has_no_starts(0.45, 0.09) && has_no_starts(0.404, 0.044) && !has_no_starts(0.27, 0.09));
    assert_eq!(arena.starts, [[0.09, 0.09, 0.0]]);
}

#[test]
fn a_maze_that_is_cut_short_or_misdrawn_is_refused() {
    let maze = Maze::random(8, 3);
    for text in [maze.drawn(), maze.listed()] {
        for end in 0..text.len() - 1 {
            assert!(arena_from("a.maz", &text[..end]).is_err(), "{}", &text[..end]);
        }
    }
    assert_refused(arena_from("a.txt", "o---o---o\n|    |  |\no---o---o"), "txt:2:");
    assert_refused(arena_from("a.num", "0 0 1 1 1 1\n0 1 1 2 1 1"), "num:2:");
    assert_refused(arena_from("a.num", "99999999999 0 1 1 1 1"), "limit");
    assert_refused(arena_from("a.maz", [0; 255]), "not a text file");
}
