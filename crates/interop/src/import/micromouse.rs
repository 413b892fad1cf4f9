//! Micromouse mazes: drawn as text, listed a cell a line (.num), or a byte a cell (.maz).

use super::advice::WIDTH;
use super::arena::FoundArena;
use super::outline::round_to_micro;
use crate::disk::{read_bytes, read_source};
use glassbot_formats::{InputError, Result, Source};
use glassbot_simulation::task::Shape;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const CLASSIC_CELLS: usize = 16;
const CLASSIC_PITCH: f64 = 0.18;
/// Walls are 12 mm thick at a pitch of 180 mm, and 6 mm at 90.
const THICKNESS_PER_PITCH: f64 = 1.0 / 15.0;
const MAX_CELLS: usize = 256;
/// A drawing may show a way in and a way out. With more gaps in its outer wall, it has lost its end.
const MAX_GAPS: usize = 2;
const POSTS: [char; 5] = ['o', '+', 'O', '.', '*'];

/// Cell (0, 0) is in the south-west.
#[derive(Default)]
struct Maze {
    size: [usize; 2],
    /// Each wall on the south side of a cell, as (y, x), so that neighbours in a line follow one another.
    horizontal: BTreeSet<(usize, usize)>,
    /// Each wall on the west side of a cell, as (x, y).
    vertical: BTreeSet<(usize, usize)>,
    starts: Vec<[usize; 2]>,
    goals: Vec<[usize; 2]>,
    skipped: Vec<String>,
    notes: Vec<String>,
}

/// Reads a maze in any of its forms. Without a `width`, it has the size that contests use.
pub fn read(path: &Path, width: Option<f64>) -> Result<FoundArena> {
    let bytes = read_bytes(path)?;
    let mut allowed_gaps = 0;
    let maze = if bytes.len() == CLASSIC_CELLS * CLASSIC_CELLS && bytes.iter().all(|&byte| byte < 16) {
        let cell = |(index, &byte): (usize, &u8)| ([index / 16, index % 16], [1, 2, 4, 8].map(|bit| byte & bit != 0));
        Maze::of_cells(&bytes.iter().enumerate().map(cell).collect())
    } else {
        let source = read_source(path)?;
        let lines: Vec<Line> =
            (1..).zip(source.text.lines().map(str::trim_end)).filter(|(_, text)| !text.is_empty()).collect();
        match lines.iter().position(|(_, text)| is_top_wall(text)) {
            Some(top) => {
                allowed_gaps = MAX_GAPS;
                drawn(&source, &lines, top)?
            }
            None => listed(&source, &lines)?,
        }
    };
    match maze.gaps() {
        gaps if gaps > allowed_gaps => Err(InputError::in_file(
            path.display(),
            format_args!("the maze's outer wall has {gaps} gaps; the file may have been cut short"),
        )),
        _ => Ok(maze.into_arena(width)),
    }
}

/// A line's number and text.
type Line<'a> = (usize, &'a str);

fn is_top_wall(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with(POSTS) && line.contains('-') && line.chars().all(|c| POSTS.contains(&c) || c == '-' || c == ' ')
}

fn remark((number, text): Line) -> Option<String> {
    (!text.trim_start().starts_with('#'))
        .then(|| format!("line {number}: {:?} is not part of the maze", format!("{text:.60}")))
}

fn drawn(source: &Source, lines: &[Line], top: usize) -> Result<Maze> {
    let (_, top_wall) = lines[top];
    let posts: Vec<usize> =
        top_wall.chars().enumerate().filter(|(_, c)| POSTS.contains(c)).map(|(column, _)| column).collect();
    let is_drawing = |(_, text): &Line| {
        let text = text.trim_start();
        text.starts_with('|')
            || (text.starts_with(POSTS) && text.chars().all(|c| POSTS.contains(&c) || "- ".contains(c)))
    };
    let bottom = lines.iter().rposition(is_drawing).unwrap_or(top);
    let columns = posts.len() - 1;
    let rows = (bottom - top) / 2;
    if let Some(&(number, _)) = lines[..top].iter().find(|line| is_drawing(line)) {
        return Err(source.error_on_line(number, "a maze begins with a line of posts and walls, such as o---o---o"));
    }
    if (bottom - top) % 2 == 1 || rows == 0 || columns == 0 {
        let (number, _) = lines[bottom];
        return Err(source.error_on_line(
            number,
            "lines of posts and of cells take turns, and posts come last; \
         a line is missing, or the file has been cut short",
        ));
    }
    if rows.max(columns) > MAX_CELLS {
        return Err(
            source.error(format_args!("the maze is {columns} x {rows} cells, and the limit is {MAX_CELLS} a side"))
        );
    }
    let skipped = lines[..top].iter().chain(&lines[bottom + 1..]).copied().filter_map(remark).collect();
    let mut maze = Maze { size: [columns, rows], skipped, ..Maze::default() };
    for (index, &(number, text)) in lines[top..=bottom].iter().rev().enumerate() {
        let y = index / 2;
        let is_posts = index % 2 == 0;
        let mut line: Vec<char> = text.chars().collect();
        let misplaced = |column: usize, wanted: &str| {
            source.error_on_line(
                number,
                format_args!("expected {wanted} in column {}, to match the maze's first line", column + 1),
            )
        };
        if line.len() > posts[columns] + 1 {
            return Err(misplaced(posts[columns] + 1, "the line's end"));
        }
        line.resize(posts[columns] + 1, ' ');
        for (x, &post) in posts.iter().enumerate() {
            match line[post] {
                c if is_posts && !POSTS.contains(&c) => return Err(misplaced(post, "a post")),
                '|' => _ = maze.vertical.insert((x, y)),
                c if !is_posts && c != ' ' => return Err(misplaced(post, "`|` or a space")),
                _ => {}
            }
            let between = &line[post + 1..posts.get(x + 1).copied().unwrap_or(post + 1)];
            match between.iter().collect::<String>().trim().to_uppercase().as_str() {
                "" => {}
                wall if is_posts && wall.chars().all(|c| c == '-') => _ = maze.horizontal.insert((y, x)),
                _ if is_posts => return Err(misplaced(post + 1, "`-` or spaces")),
                "S" => maze.starts.push([x, y]),
                "G" => maze.goals.push([x, y]),
                other if other.contains(['|', '-']) => return Err(misplaced(post + 1, "the inside of a cell")),
                other => maze.skipped.push(format!("line {number}: the mark {other:?} is neither S nor G")),
            }
        }
    }
    Ok(maze)
}

fn listed(source: &Source, lines: &[Line]) -> Result<Maze> {
    let mut cells = BTreeMap::new();
    let mut skipped = Vec::new();
    for &line @ (number, text) in lines {
        let words =
            text.split('#').next().unwrap_or_default().split([' ', '\t', ',', ';']).filter(|word| !word.is_empty());
        match words.map(str::parse).collect::<std::result::Result<Vec<usize>, _>>().as_deref() {
            Ok([]) => {}
            Ok(&[x, y, north, east, south, west]) if north | east | south | west <= 1 => {
                let walls = [north, east, south, west].map(|wall| wall == 1);
                if x.max(y) >= MAX_CELLS {
                    return Err(source.error_on_line(number, format_args!("the limit is {MAX_CELLS} cells a side")));
                }
                if cells.insert([x, y], walls).is_some_and(|earlier| earlier != walls) {
                    return Err(source.error_on_line(number, "this cell is listed twice, with different walls"));
                }
            }
            Err(_) if cells.is_empty() && skipped.len() < 50 => skipped.extend(remark(line)),
            _ if cells.is_empty() => break,
            _ => {
                return Err(source
                    .error_on_line(number, "a cell is x y north east south west, with 1 for a wall and 0 for none"));
            }
        }
    }
    if cells.is_empty() {
        return Err(
            source.error("found no micromouse maze: neither a drawing that begins o---o, nor lines of x y N E S W")
        );
    }
    let maze = Maze { skipped, ..Maze::of_cells(&cells) };
    let [columns, rows] = maze.size;
    match (0..columns * rows).map(|index| [index / rows, index % rows]).find(|cell| !cells.contains_key(cell)) {
        Some([x, y]) => Err(source.error(format_args!("cell {x} {y} is missing; the file may have been cut short"))),
        None => Ok(maze),
    }
}

impl Maze {
    /// From each cell's walls to the north, east, south and west.
    fn of_cells(cells: &BTreeMap<[usize; 2], [bool; 4]>) -> Self {
        let mut maze = Self::default();
        for (&[x, y], &[north, east, south, west]) in cells {
            maze.size = [maze.size[0].max(x + 1), maze.size[1].max(y + 1)];
            if north {
                maze.horizontal.insert((y + 1, x));
            }
            if east {
                maze.vertical.insert((x + 1, y));
            }
            if south {
                maze.horizontal.insert((y, x));
            }
            if west {
                maze.vertical.insert((x, y));
            }
        }
        let disagree = cells.iter().filter(|(cell, walls)| maze.walls_of(**cell) != **walls).count();
        if disagree > 0 {
            maze.notes.push(format!("{disagree} cells lack a wall that their neighbour has; it stands."));
        }
        maze
    }

    fn walls_of(&self, [x, y]: [usize; 2]) -> [bool; 4] {
        let horizontal = |y| self.horizontal.contains(&(y, x));
        let vertical = |x| self.vertical.contains(&(x, y));
        [horizontal(y + 1), vertical(x + 1), horizontal(y), vertical(x)]
    }

    fn gaps(&self) -> usize {
        let [columns, rows] = self.size;
        let outer = |walls: &BTreeSet<(usize, usize)>, last| {
            walls.iter().filter(|&&(line, _)| line == 0 || line == last).count()
        };
        2 * (columns + rows) - outer(&self.horizontal, rows) - outer(&self.vertical, columns)
    }

    fn into_arena(mut self, width: Option<f64>) -> FoundArena {
        let [columns, rows] = self.size;
        let contest_pitch = if columns.max(rows) > CLASSIC_CELLS { CLASSIC_PITCH / 2.0 } else { CLASSIC_PITCH };
        let pitch = width.map_or(contest_pitch, |width| width / columns as f64);
        let scaled = |corners: [usize; 4]| corners.map(|value| round_to_micro(value as f64 * pitch));
        let wall = |corners| {
            Shape::from_box(
                super::outline::inflate(scaled(corners), pitch * THICKNESS_PER_PITCH / 2.0).map(round_to_micro),
            )
        };
        let mut found = FoundArena::default();
        found.arena.bounds = scaled([0, 0, columns, rows]);

        // Walls in a line become one box, with their posts. A post stands even with no wall on it.
        let walls = &mut found.arena.walls;
        walls.extend(runs(&self.horizontal).into_iter().map(|(y, from, to)| wall([from, y, to, y])));
        walls.extend(runs(&self.vertical).into_iter().map(|(x, from, to)| wall([x, from, x, to])));
        let touches =
            |walls: &BTreeSet<_>, line, at: usize| walls.contains(&(line, at)) || walls.contains(&(line, at - 1));
        for (x, y) in (1..columns).flat_map(|x| (1..rows).map(move |y| (x, y))) {
            if !touches(&self.horizontal, y, x) && !touches(&self.vertical, x, y) {
                walls.push(wall([x, y, x, y]));
            }
        }

        let mut notes = vec![format!("The maze is {columns} x {rows} cells of {} m; {WIDTH}.", round_to_micro(pitch))];
        if self.gaps() > 0 {
            notes.push("The arena is walled all round, so the maze's ways out are shut.".into());
        }
        if self.starts.is_empty() {
            self.starts.push([0, 0]);
            notes.push("No cell is marked S, so trials start in the south-west corner, as in a contest.".into());
        }
        if self.goals.is_empty() {
            // One cell along an odd side, and two along an even one.
            let middle = |cells: usize| (cells - 1) / 2..=cells / 2;
            let centre: Vec<_> = middle(columns).flat_map(|x| middle(rows).map(move |y| [x, y])).collect();
            if centre.iter().any(|cell| self.starts.contains(cell)) {
                notes.push("No cell is marked G and the start is in the middle, so there is no goal.".into());
            } else {
                self.goals = centre;
                notes.push("No cell is marked G, so the goal is the middle, as in a contest.".into());
            }
        }
        notes.push("Rules cannot solve a contest maze: that needs a map, and rules keep none.".into());
        found.keeps_to_starts = true;
        let goal =
            |&[x, y]: &[usize; 2]| Shape { name: Some("goal".into()), ..Shape::from_box(scaled([x, y, x + 1, y + 1])) };
        found.arena.zones = self.goals.iter().map(goal).collect();
        for &cell @ [x, y] in &self.starts {
            let open_side = self.walls_of(cell).iter().position(|&wall| !wall).unwrap_or(0);
            let pose = [(x as f64 + 0.5) * pitch, (y as f64 + 0.5) * pitch, [90.0, 0.0, -90.0, 180.0][open_side]];
            found.starts.push((format!("the start in cell {x} {y}"), pose.map(round_to_micro)));
        }
        found.counts.extend([("horizontal_walls", self.horizontal.len()), ("vertical_walls", self.vertical.len())]);
        FoundArena { skipped: self.skipped, notes: [notes, self.notes].concat(), ..found }
    }
}

/// Each unbroken run of walls: its line, and its first and last post.
fn runs(walls: &BTreeSet<(usize, usize)>) -> Vec<(usize, usize, usize)> {
    let walls: Vec<_> = walls.iter().collect();
    let runs = walls.chunk_by(|&&(line, post), &&next| (line, post + 1) == next);
    runs.map(|run| {
        let &(line, first) = run[0];
        (line, first, first + run.len())
    })
    .collect()
}
