//! Makes an arena of what a reader found: starts where the robot fits, and a step limit to suit its size.

use super::floor::shapes_of_unreached;
use super::outline::{area, extent, extent_of, inflate, overlap, round_to_micro};
use super::stand_in::{self, FileRobot};
use glassbot_controllers::units::Units;
use glassbot_formats::InputError;
use glassbot_simulation::geometry::{FloorRegions, Point, Solids};
use glassbot_simulation::task::{Arena, Light, Robot, SensorKind, Shape, Track};
use glassbot_simulation::{Random, Task};
use indexmap::IndexMap;
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// How many starts an arena gets if its file has none.
const CHOSEN_STARTS: usize = 8;
const PLACES_WANTED: usize = 400;
const PLACES_TRIED: usize = 50_000;
/// The lowest and highest step limit that an arena is given.
const STEPS: [f64; 2] = [500.0, 300_000.0];

/// The first note of an arena whose zones are all walled off.
pub const NO_ZONE_IN_REACH: &str = "The robot cannot reach any zone, so no trial can succeed. \
    Put one where it can go: in a maze's text, mark a cell with G; in a task, set `arena.zones`.";

/// What a reader found in a file.
#[derive(Debug, Default)]
pub struct FoundArena {
    /// Its bounds, walls, zones and lights.
    pub arena: Arena,
    /// Each start that the file gives, with what a message calls it.
    pub starts: Vec<(String, [f64; 3])>,
    /// Whether every trial begins at one of those, as in a contest.
    pub keeps_to_starts: bool,
    /// The file's own robot, if it has one.
    pub robot: Option<FileRobot>,
    /// Whether the user named the robot that is to drive here.
    pub is_robot_chosen: bool,
    /// In a picture or a map, the box around the walls. Floor beyond it may be only the paper around a plan.
    pub drawn_extent: Option<[f64; 4]>,
    /// In a map, which is cropped to the floor that the robot can reach, how much is kept around that floor.
    pub crop_margin: Option<f64>,
    /// What the file itself holds, such as its `wall_pixels`.
    pub counts: IndexMap<&'static str, usize>,
    /// Each thing in the file that is not in the arena, and why.
    pub skipped: Vec<String>,
    /// Where the arena differs from the file.
    pub notes: Vec<String>,
    /// The pictures and PROTOs that the file named.
    pub other_files: Vec<PathBuf>,
}

/// An arena that has been fitted to a robot.
#[derive(Clone, Debug, Serialize)]
pub struct ImportedArena {
    /// With its starts and its step limit.
    #[serde(skip)]
    pub arena: Arena,
    /// The robot that the arena was fitted to: a built-in one's name, or else a description.
    pub robot: String,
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
    /// Those of the robot, for messages.
    #[serde(skip)]
    pub units: Units,
    /// Whether every trial should begin at a listed start.
    #[serde(skip)]
    pub keeps_to_starts: bool,
    /// The pictures and PROTOs that the file named.
    #[serde(skip)]
    pub other_files: Vec<PathBuf>,
}

impl FoundArena {
    /// Fits the arena of the file at `path` to the task's robot.
    pub fn finish(mut self, path: &Path, task: &Task) -> glassbot_formats::Result<ImportedArena> {
        let robot = stand_in::name(&mut self, &task.robot)?;
        self.skipped.dedup();
        self.fit(task, robot).map_err(|message| InputError::in_file(path.display(), message))
    }

    /// Bars starts on the floor that the robot cannot reach, and gives the box around the rest.
    fn keep_to_reachable_floor(&mut self, solids: &Solids, radius: f64) -> Result<[f64; 4], String> {
        let regions = FloorRegions::new(solids, radius);
        let reached: Option<Vec<usize>> = if self.arena.starts.is_empty() {
            self.main_region(&regions, solids, radius).map(|region| vec![region])
        } else {
            self.arena.starts.iter().map(|&[x, y, _]| regions.region_at(Point::new(x, y))).collect()
        };
        let Some(reached) = reached else { return Ok(solids.bounds) };
        let mut is_reached = vec![false; regions.count()];
        for region in reached {
            is_reached[region] = true;
        }

        if is_reached.contains(&false) {
            self.arena.no_start.extend(shapes_of_unreached(&regions, &is_reached)?);
            self.notes.push(if self.arena.starts.is_empty() {
                let parts = is_reached.len();
                format!("Walls split the floor into {parts} parts. Trials start only in the largest within the walls.")
            } else {
                "No trial starts on floor that the robot cannot reach.".into()
            });
        }
        let can_reach = |zone: &Shape| {
            regions
                .within(inflate(extent_of(std::slice::from_ref(zone)), radius / 4.0))
                .any(|region| is_reached[region])
        };
        if !self.arena.zones.is_empty() && !self.arena.zones.iter().any(can_reach) {
            self.notes.insert(0, NO_ZONE_IN_REACH.into());
        }
        let reached_runs = regions.runs().filter(|&(region, _)| is_reached[region]);
        Ok(inflate(extent(reached_runs.flat_map(|(_, ends)| ends)), radius))
    }

    /// The region with the most floor that allows starts. Floor around the outside of a plan does not count.
    fn main_region(&self, regions: &FloorRegions, solids: &Solids, radius: f64) -> Option<usize> {
        self.drawn_extent.into_iter().chain([solids.bounds]).find_map(|within| {
            let mut counts = BTreeMap::new();
            for place in sample_floor(solids, &self.arena.no_start, radius, within).places {
                if let Some(region) = regions.region_at(place) {
                    *counts.entry(region).or_insert(0) += 1;
                }
            }
            counts.into_iter().max_by_key(|&(_, count)| count).map(|(region, _)| region)
        })
    }

    /// Trials start on the line, and have time for a lap at a fifth of the robot's greatest speed.
    fn fit_to_track(self, solids: &Solids, task: &Task, robot: String) -> Result<ImportedArena, String> {
        let Self { mut arena, counts, skipped, mut notes, other_files, .. } = self;
        if !task.robot.has_sensor(SensorKind::Floor) {
            return Err(format!("{robot} has no floor sensor to see a line with; choose a robot such as 3pi"));
        }
        let points = arena.track.iter().flat_map(Track::points).collect::<Vec<_>>();
        let along = |pair: &[Point]| [0.0, 0.25, 0.5, 0.75].map(|share| pair[0] + (pair[1] - pair[0]) * share);
        if let Some(at) = points.windows(2).flat_map(along).find(|&at| !solids.has_room(at, task.robot.radius)) {
            notes.push(format!(
                "A wall is in the way of the line at ({:.2}, {:.2}) m, so a lap may be impossible.",
                at.x, at.y
            ));
        }
        arena.starts.clear();
        arena.jitter = task.arenas[0].jitter;
        arena.heading_jitter = task.arenas[0].heading_jitter;
        notes.push(if arena.track.as_ref().is_some_and(|track| track.closed) {
            "Trials start anywhere on the line, and go either way round.".into()
        } else {
            format!(
                "Trials start at the line's end near ({:.2}, {:.2}) m, and go to the other.",
                points[0].x, points[0].y
            )
        });
        let length = arena.track.iter().map(Track::length).sum::<f64>();
        arena.steps = in_round_steps(length / (task.robot.longest_step() / 5.0));
        let units = Units::of(&task.robot);
        Ok(ImportedArena {
            arena,
            robot,
            counts,
            skipped,
            notes,
            units,
            clearance: None,
            keeps_to_starts: false,
            other_files,
        })
    }

    fn fit(mut self, task: &Task, robot: String) -> Result<ImportedArena, String> {
        self.arena.steps = 1;
        self.arena.check().map_err(|fault| format!("the arena that it describes cannot be used: {fault}"))?;
        let radius = task.robot.radius;
        let mut solids = Solids::new(self.arena.bounds, &self.arena.walls);
        for (label, start @ [x, y, _]) in std::mem::take(&mut self.starts) {
            if solids.has_room(Point::new(x, y), radius) {
                self.arena.starts.push(start);
            } else {
                self.skipped.push(format!("{label}: a robot of radius {radius} m does not fit at ({x}, {y}) m"));
            }
        }
        if self.arena.track.is_some() && follows_line(task) {
            return self.fit_to_track(&solids, task, robot);
        }
        let keeps_to_starts = self.keeps_to_starts && !self.arena.starts.is_empty();
        let reachable = self.keep_to_reachable_floor(&solids, radius)?;
        let Self { mut arena, counts, mut skipped, mut notes, other_files, crop_margin, .. } = self;
        let cropped =
            crop_margin.map(|margin| overlap(inflate(reachable, radius + margin), arena.bounds).map(round_to_micro));
        if let Some(cropped) = cropped.filter(|&cropped| 2.0 * area(cropped) < area(arena.bounds)) {
            skipped.push(format!("the map outside {cropped:?}: the robot cannot get there"));
            arena.bounds = cropped;
            arena.walls.retain(|wall| area(overlap(extent_of(std::slice::from_ref(wall)), cropped)) > 0.0);
            solids = Solids::new(arena.bounds, &arena.walls);
        }

        let FloorSample { places, area: floor_area } =
            sample_floor(&solids, &arena.no_start, radius, overlap(reachable, arena.bounds));
        // The places that are at least `gap` from the walls, if they are a tenth of all or more.
        let with_gap = |gap: f64| {
            let roomy: Vec<Point> = places.iter().copied().filter(|&at| solids.has_room(at, radius + gap)).collect();
            (roomy.len() * 10 >= places.len().max(1)).then_some((gap, roomy))
        };
        let halving = |gap: f64| (0..4).map(move |times| round_to_micro(gap / f64::from(1 << times))).chain([0.0]);
        if arena.starts.is_empty() {
            let [x0, y0, x1, y1] = arena.bounds;
            let (_, roomy) = halving(radius).find_map(with_gap).ok_or_else(|| {
                let width = round_to_micro(x1 - x0);
                let height = round_to_micro(y1 - y0);
                format!(
                    "a robot of radius {radius} m fits nowhere on the free floor of this {width} x {height} m arena; \
                 check its size, or name a task with a smaller robot"
                )
            })?;
            arena.starts = roomy.iter().take(CHOSEN_STARTS).map(|at| [at.x, at.y, 0.0]).collect();
            arena.heading_jitter = 180.0;
            notes
                .push(format!("The file gives no start, so {} were chosen; trials face anywhere.", arena.starts.len()));
        }
        let wanted = task.test.clearance.max(task.trial.clearance);
        let clearance = Some(halving(wanted).find_map(with_gap).map_or(0.0, |(gap, _)| gap))
            .filter(|&gap| gap < round_to_micro(wanted));
        if let Some(gap) = clearance {
            notes.push(format!("It is tight: as a task, it draws starts {gap} m from the walls and not {wanted} m."));
        }

        if arena.lights.is_empty() && !task.arenas[0].with_each_layout()[0].lights.is_empty() {
            arena.lights.push(Light { within: Some(arena.bounds), ..Light::default() });
            notes.push("The task needs a light, so each trial draws one anywhere.".into());
        }
        arena.steps = steps_for(&solids, floor_area, &task.robot);
        let units = Units::of(&task.robot);
        Ok(ImportedArena { arena, robot, counts, skipped, notes, units, clearance, keeps_to_starts, other_files })
    }
}

/// Whether a task was written for arenas with a line.
pub fn follows_line(task: &Task) -> bool {
    task.arenas[0].track.is_some()
}

/// Enough to follow every wall twice, and to sweep the floor three times in strips two bodies wide, at half the
/// robot's greatest speed.
fn steps_for(solids: &Solids, floor_area: f64, robot: &Robot) -> u32 {
    let edges = solids.edges.iter().chain(&solids.border()).map(|edge| (edge.to - edge.from).length()).sum::<f64>();
    let circles = solids.circles.iter().map(|circle| std::f64::consts::TAU * circle.radius).sum::<f64>();
    let distance = (2.0 * (edges + circles)).max(3.0 * floor_area / (4.0 * robot.radius));
    in_round_steps(distance / (robot.longest_step() / 2.0))
}

fn in_round_steps(steps: f64) -> u32 {
    ((steps / 100.0).ceil() * 100.0).clamp(STEPS[0], STEPS[1]) as u32
}

/// An even sample of the places where the whole body is on floor that allows starts.
struct FloorSample {
    places: Vec<Point>,
    /// An estimate of the area of all such places.
    area: f64,
}

/// Samples the floor inside a box. The sample is the same each time.
fn sample_floor(solids: &Solids, no_start: &[Shape], radius: f64, within: [f64; 4]) -> FloorSample {
    let [x0, y0, x1, y1] = within;
    let no_start = Solids::new(solids.bounds, no_start);
    let mut random = Random::new(0, 0);
    let mut between = |low, high| (random.between(low, high) * 1000.0).round() / 1000.0 + 0.0;
    let mut places = Vec::new();
    let mut tried = 0;
    while tried < PLACES_TRIED && places.len() < PLACES_WANTED {
        let at = Point::new(between(x0, x1), between(y0, y1));
        if no_start.has_room(at, radius) && solids.has_room(at, radius) {
            places.push(at);
        }
        tried += 1;
    }
    FloorSample { area: area(within) * places.len() as f64 / tried as f64, places }
}
