//! Makes an arena of what a reader found: starts where the robot fits, and a step limit to suit its size.

use super::outline::tidy;
use super::pixels::{Mask, Placing};
use glassbot_simulation::geometry::{Point, Solids};
use glassbot_simulation::task::{Arena, Light, Shape};
use glassbot_simulation::{Random, Task};
use indexmap::IndexMap;
use serde::Serialize;
use std::path::PathBuf;

/// How many starts an arena gets if its file has none.
const CHOSEN_STARTS: usize = 8;
const PLACES_WANTED: usize = 400;
const PLACES_TRIED: usize = 50_000;
/// The floor is flooded on a grid of at most this many cells a side.
const FLOOD_CELLS: f64 = 300.0;
const STEPS: [f64; 2] = [500.0, 20_000.0];

/// What a reader found in a file.
#[derive(Debug, Default)]
pub struct Found {
    pub arena: Arena,
    /// Each start that the file gives, with what a message calls it.
    pub starts: Vec<(String, [f64; 3])>,
    pub counts: IndexMap<&'static str, usize>,
    pub skipped: Vec<String>,
    pub notes: Vec<String>,
    pub other_files: Vec<PathBuf>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ImportedArena {
    #[serde(skip)]
    pub arena: Arena,
    /// What the file itself holds, such as its `wall_pixels`.
    #[serde(flatten)]
    pub counts: IndexMap<&'static str, usize>,
    /// Each thing in the file that is not in the arena, and why.
    pub skipped: Vec<String>,
    /// Where the arena differs from the file, or goes beyond it.
    pub notes: Vec<String>,
    /// Set if the arena is too tight for the task's own gap between a drawn start and the walls.
    #[serde(skip)]
    pub clearance: Option<f64>,
    /// The pictures and PROTOs that the file named.
    #[serde(skip)]
    pub other_files: Vec<PathBuf>,
}

impl Found {
    pub fn finish(self, task: &Task) -> Result<ImportedArena, String> {
        let Self { mut arena, starts, counts, mut skipped, mut notes, other_files } = self;
        arena.steps = 1;
        arena.check().map_err(|fault| format!("the arena that it describes cannot be used: {fault}"))?;
        let (radius, solids) = (task.robot.radius, Solids::new(arena.bounds, &arena.walls));
        for (label, start @ [x, y, _]) in starts {
            match solids.has_room(Point::new(x, y), radius) {
                true => arena.starts.push(start),
                false => skipped.push(format!("{label}: a robot of radius {radius} does not fit at ({x}, {y})")),
            }
        }
        if !arena.starts.is_empty() {
            let cut_off = cut_off_floor(&solids, &arena.starts, radius)?;
            notes.extend((!cut_off.is_empty()).then(|| "No trial starts on floor that the robot cannot reach.".into()));
            arena.no_start.extend(cut_off);
        }

        let places = places_that_fit(&solids, &arena.no_start, radius);
        // The places with a gap to spare, if those are not rare.
        let with_gap = |gap: f64| {
            let roomy: Vec<Point> = places.iter().copied().filter(|&at| solids.has_room(at, radius + gap)).collect();
            (roomy.len() * 10 >= places.len().max(1)).then_some((gap, roomy))
        };
        let halving = |gap: f64| (0..4).map(move |times| tidy(gap / f64::from(1 << times))).chain([0.0]);
        if arena.starts.is_empty() {
            let [x0, y0, x1, y1] = arena.bounds;
            let (_, roomy) = halving(radius).find_map(with_gap).ok_or_else(|| {
                let (width, height) = (tidy(x1 - x0), tidy(y1 - y0));
                format!(
                    "a robot of radius {radius} fits nowhere on the free floor of this {width} x {height} arena; \
                 check its size, or name a --task with a smaller robot"
                )
            })?;
            arena.starts = roomy.iter().take(CHOSEN_STARTS).map(|at| [at.x, at.y, 0.0]).collect();
            arena.heading_jitter = 180.0;
            notes
                .push(format!("The file gives no start, so {} were chosen; trials face anywhere.", arena.starts.len()));
        }
        let wanted = task.test.clearance.max(task.trial.clearance);
        let clearance =
            Some(halving(wanted).find_map(with_gap).map_or(0.0, |found| found.0)).filter(|&gap| gap < tidy(wanted));
        notes.extend(
            clearance
                .map(|gap| format!("It is tight: as a task, it draws starts {gap} from the walls and not {wanted}.")),
        );

        if arena.lights.is_empty() && !task.arenas[0].with_each_layout()[0].lights.is_empty() {
            arena.lights.push(Light { within: Some(arena.bounds), ..Light::default() });
            notes.push("The task needs a light, so each trial draws one anywhere.".into());
        }
        arena.steps = steps_for(&solids, task.robot.longest_step());
        Ok(ImportedArena { arena, counts, skipped, notes, clearance, other_files })
    }
}

/// Enough to follow every wall twice at half the top speed.
fn steps_for(solids: &Solids, longest_step: f64) -> u32 {
    let edges = solids.edges.iter().chain(&solids.border()).map(|edge| (edge.to - edge.from).length()).sum::<f64>();
    let circles = solids.circles.iter().map(|circle| std::f64::consts::TAU * circle.radius).sum::<f64>();
    ((4.0 * (edges + circles) / longest_step / 100.0).ceil() * 100.0).clamp(STEPS[0], STEPS[1]) as u32
}

/// An even sample of the places where the whole body is on floor that allows starts. It is the same each time.
fn places_that_fit(solids: &Solids, no_start: &[Shape], radius: f64) -> Vec<Point> {
    let ([x0, y0, x1, y1], no_start) = (solids.bounds, Solids::new(solids.bounds, no_start));
    let mut random = Random::new(0, 0);
    let mut between = |low, high| (random.between(low, high) * 1000.0).round() / 1000.0 + 0.0;
    let tried = (0..PLACES_TRIED).map(|_| Point::new(between(x0, x1), between(y0, y1)));
    tried.filter(|&at| no_start.has_room(at, radius) && solids.has_room(at, radius)).take(PLACES_WANTED).collect()
}

/// The floor where the robot fits, but that it cannot drive to from any start.
fn cut_off_floor(solids: &Solids, starts: &[[f64; 3]], radius: f64) -> Result<Vec<Shape>, String> {
    let [x0, y0, x1, y1] = solids.bounds;
    let side = (radius / 4.0).max((x1 - x0).max(y1 - y0) / FLOOD_CELLS);
    let [width, height] = [x1 - x0, y1 - y0].map(|length| (length / side) as usize + 1);
    let placing = Placing { origin: Point::new(x0, y0), step: Point::new(side, 0.0) };
    let centre = |cell: usize| placing.of(Point::new((cell % width) as f64 + 0.5, (cell / width) as f64 + 0.5));
    // A cell is open if the robot may fit somewhere in it. No wall lies between two open neighbours.
    let room = (radius - 0.71 * side).max(0.51 * side);
    let mut open: Vec<bool> = (0..width * height).map(|cell| solids.has_room(centre(cell), room)).collect();
    let cell_of = |&[x, y, _]: &[f64; 3]| ((y - y0) / side) as usize * width + ((x - x0) / side) as usize;
    let mut pending: Vec<usize> = starts.iter().map(cell_of).collect();
    if pending.iter().any(|&cell| !open[cell]) {
        // The grid is too coarse for this arena to tell.
        return Ok(Vec::new());
    }
    while let Some(cell) = pending.pop() {
        // The cells along the bounds are never open, so an open cell has all four neighbours.
        if std::mem::take(&mut open[cell]) {
            pending.extend([cell - 1, cell + 1, cell - width, cell + width]);
        }
    }
    if !(0..open.len()).any(|cell| open[cell] && solids.has_room(centre(cell), radius)) {
        return Ok(Vec::new());
    }
    Mask { width, set: open }.shapes(placing, side)
}
