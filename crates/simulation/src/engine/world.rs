//! A task, checked and compiled. It never changes, and every thread shares it.

use super::body::Body;
use super::cells::{Coverage, RelativeCells};
use super::columns::{self, ColumnPlan};
use super::drive::DifferentialDrive;
use super::drops::Drops;
use super::formula::{Formulas, Quantity};
use super::odometry::Odometry;
use super::quantities::{self, TaskColumns};
use super::sensors::plan::{SensorColumns, SensorPipeline, SensorReach};
use super::track::{SampledTrack, TrackFollower};
use crate::geometry::floor_shapes::{FEW_PIECES, FEW_REMEMBERED_PIECES, FloorShapes};
use crate::geometry::nearby::WallGrid;
use crate::geometry::wall_packs::WallPacks;
use crate::geometry::{Point, Solids, direction};
use crate::lanes::*;
use crate::task::{Arena, Contact, Imperfections, Light, Robot, Shape, Task};
use crate::validation::{ValidationError, require};
use std::borrow::Cow;
use std::sync::Arc;

const MAX_ZONES: usize = 32;
/// A random start is this many radii from a layout's only zone. Nearer, a robot could succeed by rocking or circling.
const ONLY_ZONE_GAP: f64 = 3.0;

/// One arena with one of its layouts.
#[derive(Clone, Debug)]
pub struct Layout {
    /// The arena with the layout's shapes added.
    pub arena: Arena,
    /// Its walls, indexed for queries.
    pub solids: Solids,
    /// The key of the arena that it came from.
    pub(crate) key: String,
    no_start: Solids,
    drops: Solids,
    pub(super) track: Option<SampledTrack>,
    /// Its zone, if it has just one and success is to visit every zone, and how far random starts keep from it.
    only_zone: Option<(Solids, f64)>,
    /// Each zone's bit in the columns of zones.
    zone_bits: Vec<u32>,
}

impl Layout {
    /// The number of different zones. Shapes with one name count once.
    pub fn zone_count(&self) -> u32 {
        self.zone_bits.iter().fold(0, |all, bit| all | bit).count_ones()
    }

    /// Whether a robot may be put here at random, walls aside.
    pub(super) fn allows_random_start(&self, at: Point) -> bool {
        self.no_start.has_room(at, 0.0) && self.only_zone.as_ref().is_none_or(|(zone, gap)| zone.has_room(at, *gap))
    }

    /// Where trials start on the track before their jitter, as segments with a heading. With listed starts, nowhere.
    pub fn track_starts(&self) -> Vec<([Point; 2], f64)> {
        self.track.iter().filter(|_| self.arena.starts.is_empty()).flat_map(SampledTrack::starts).collect()
    }

    /// Whether a disc fits here, clear of every wall and drop.
    pub fn has_room(&self, at: Point, radius: f64) -> bool {
        self.solids.has_room(at, radius) && (self.drops.is_empty() || self.drops.has_room(at, radius))
    }

    /// Whether the robot's body is clear of the walls in this pose.
    fn clears_walls(&self, robot: &Robot, at: Point, heading_deg: f64) -> bool {
        let corners =
            || robot.outline().iter().map(|corner| at + corner.turned(direction(heading_deg))).collect::<Vec<_>>();
        self.solids.has_room(at, robot.radius) || (!robot.body.is_empty() && self.solids.has_room_for(&corners()))
    }

    /// Whether both wheels stand on the floor in this pose.
    fn clears_drops(&self, robot: &Robot, at: Point, heading_deg: f64) -> bool {
        let to_wheel = direction(heading_deg + 90.0) * (robot.axle / 2.0);
        !self.drops.contains(at + to_wheel) && !self.drops.contains(at - to_wheel)
    }

    /// Whether the robot can start in this pose.
    pub fn fits(&self, robot: &Robot, at: Point, heading_deg: f64) -> bool {
        self.clears_walls(robot, at, heading_deg) && self.clears_drops(robot, at, heading_deg)
    }

    /// Refuses a start at which the robot does not fit.
    pub(super) fn check_room(&self, robot: &Robot, [x, y, heading_deg]: [f64; 3]) -> Result<(), ValidationError> {
        let radius = robot.radius;
        require(
            self.clears_walls(robot, Point::new(x, y), heading_deg),
            "",
            format_args!("a robot of radius {radius} that starts at ({x}, {y}) is inside a wall or outside the arena"),
        )?;
        let message = format_args!("a robot that starts at ({x}, {y}) has a wheel over a drop");
        require(self.clears_drops(robot, Point::new(x, y), heading_deg), "", message)
    }

    fn check_listed_starts(&self, robot: &Robot) -> Result<(), ValidationError> {
        for (index, &start) in self.arena.starts.iter().enumerate() {
            self.check_room(robot, start).map_err(|fault| fault.under(format_args!("{}.starts.{index}", self.key)))?;
        }
        Ok(())
    }

    /// What a robot must drive around: the walls, and the drops.
    fn obstacles(&self) -> Cow<'_, Solids> {
        let Arena { bounds, walls, drops, .. } = &self.arena;
        if drops.is_empty() {
            Cow::Borrowed(&self.solids)
        } else {
            Cow::Owned(Solids::new(*bounds, &[&walls[..], drops].concat()))
        }
    }
}

/// A checked task, with the tables and programs that simulate it.
#[derive(Debug)]
pub struct World {
    /// The task that was compiled.
    pub task: Task,
    /// Every layout of every arena, in order.
    pub layouts: Vec<Layout>,
    /// What its formulas can name.
    pub quantities: Vec<Quantity>,
    /// The instruction set that it runs on.
    pub level: Level,
    pub(crate) plan: ColumnPlan,
    pub(crate) formulas: Formulas,
    pub(crate) sensor_columns: SensorColumns,
    /// What every step needs of the sensors, and what only a trace does.
    pub(crate) pipeline: SensorPipeline,
    pub(crate) trace_pipeline: SensorPipeline,
    /// What gives the inputs from readings that a caller supplies.
    pub(crate) readings_pipeline: SensorPipeline,
    pub(crate) wheels: DifferentialDrive,
    /// Set if the robot is not a disc.
    pub(crate) body: Option<Body>,
    pub(crate) odometry: Option<Odometry>,
    pub(crate) drops: Option<Drops>,
    /// Set if every layout has a track.
    pub(crate) track: Option<TrackFollower>,
    /// Each layout's walls, if the robot has a lidar.
    pub(crate) scanned_walls: Arc<[WallPacks]>,
    pub(crate) cells: Option<RelativeCells>,
    pub(crate) coverage: Option<Coverage>,
    /// The walls that a robot could touch or sense, unless only the bounds matter.
    pub(crate) walls: Option<Arc<WallGrid>>,
    /// How far from a robot `walls` lists them.
    wall_reach: f64,
    /// The walls that could hide a light.
    pub(crate) shadows: Option<Arc<WallGrid>>,
    /// The name of each zone's bit.
    zone_names: Vec<Option<String>>,
    pub(crate) zones: FloorShapes,
    pub(crate) patches: FloorShapes,
    /// The first of each light's two columns.
    pub(crate) lights: Vec<usize>,
}

impl World {
    /// Checks a task and compiles it.
    pub fn new(task: Task) -> Result<Self, ValidationError> {
        Self::compile(task, None)
    }

    /// The same world for a robot with other imperfections. It is quicker than [`Self::new`], since it shares the tables
    /// of walls and floors.
    pub fn with_imperfections(&self, imperfections: Imperfections) -> Result<Self, ValidationError> {
        let mut task = self.task.clone();
        task.robot.imperfections = imperfections;
        Self::compile(task, Some(self))
    }

    /// `like` is a world whose task differs at most in the robot's imperfections.
    fn compile(task: Task, like: Option<&Self>) -> Result<Self, ValidationError> {
        task.check()?;
        let (layouts, zone_names) = match like {
            Some(like) => (like.layouts.clone(), like.zone_names.clone()),
            None => layouts_of(&task)?,
        };
        let robot = &task.robot;
        layouts.iter().try_for_each(|layout| layout.check_listed_starts(robot))?;
        let bounds = layouts.iter().map(|layout| layout.arena.bounds).reduce(enclosing).expect("a task has an arena");

        let mut plan = ColumnPlan::new();
        let light_count = layouts.iter().map(|layout| layout.arena.lights.len()).max().unwrap_or(0);
        let lights = (0..light_count).map(|_| plan.several_carried(2)).collect();
        let variables = quantities::variable_columns(&task, &mut plan)?;
        let sensor_columns = SensorColumns::new(robot, variables.clone(), &mut plan);
        let wheels = DifferentialDrive::new(robot, &mut plan);
        let body = Body::new(robot, &mut plan);
        let odometry = Odometry::new(robot, &mut plan);
        let drops: Vec<&[Shape]> = layouts.iter().map(|layout| &layout.arena.drops[..]).collect();
        let drops = Drops::new(robot, bounds, &drops, &mut plan);
        let tracks: Option<Vec<&SampledTrack>> = layouts.iter().map(|layout| layout.track.as_ref()).collect();
        let track = tracks.map(|tracks| TrackFollower::new(&tracks, robot, &mut plan));
        let fell = drops.as_ref().map(|drops| drops.fell);
        let own_columns =
            TaskColumns { has_lights: light_count > 0, fell, track: track.as_ref(), variables: &variables };
        let quantities = quantities::list(&task, &sensor_columns, &zone_names, own_columns, &mut plan)?;
        let formulas = Formulas::new(&task, &quantities, has_zones(&layouts), fell, &mut plan)?;
        let (pipeline, trace_pipeline) = sensor_columns.plan(robot, |column| formulas.reads(column));
        let readings_pipeline = sensor_columns.plan_from_readings(robot);
        let counts_cells =
            [columns::NEW_CELL, columns::CELL, columns::CELL + 1].iter().any(|&column| formulas.reads(column));
        let cells = task
            .trial
            .cell_size
            .filter(|_| counts_cells)
            .map(|size| RelativeCells::new(size, bounds, &mut plan))
            .transpose()?;

        let reach = SensorReach::of(robot);
        let solids: Vec<&Solids> = layouts.iter().map(|layout| &layout.solids).collect();
        let coverage = formulas
            .reads(columns::COVERAGE)
            .then(|| {
                let same = like.and_then(|like| like.coverage.as_ref());
                let obstacles: Vec<Cow<Solids>> = layouts.iter().map(Layout::obstacles).collect();
                let obstacles: Vec<&Solids> = obstacles.iter().map(Cow::as_ref).collect();
                Coverage::new(task.trial.cell_size, bounds, &obstacles, robot.radius, same, &mut plan)
            })
            .transpose()?;
        let has_walls = solids.iter().any(|solids| !solids.is_empty());
        let wall_grid = |reach: f64| Arc::new(WallGrid::new(bounds, &solids, reach, robot.radius));
        let gap_reach = formulas.reads(columns::WALL_GAP).then_some(2.01 * robot.radius);
        let sensed = [reach.walls, gap_reach].into_iter().flatten().reduce(f64::max);
        let touched = (robot.radius + robot.longest_step()) * 1.01;
        let needs_walls = has_walls || sensed.is_some() || body.is_some() || task.trial.contact == Contact::Slide;
        let wall_reach = touched.max(sensed.unwrap_or(0.0));
        let (walls, shadows, wall_reach) = match like.filter(|like| like.wall_reach >= wall_reach) {
            Some(like) => (like.walls.clone(), like.shadows.clone(), like.wall_reach),
            None => (
                needs_walls.then(|| wall_grid(wall_reach)),
                reach.shadows.filter(|_| has_walls).map(wall_grid),
                wall_reach,
            ),
        };

        let scanned_walls = match (like, reach.scanned) {
            (Some(like), _) => like.scanned_walls.clone(),
            (None, Some(range)) => solids.iter().map(|solids| WallPacks::new(solids, range)).collect(),
            (None, None) => Arc::default(),
        };

        let zones: Vec<&[Shape]> = layouts.iter().map(|layout| &layout.arena.zones[..]).collect();
        let zones = FloorShapes::new(bounds, &zones, FEW_REMEMBERED_PIECES, |layout, index| {
            f32::from_bits(layouts[layout].zone_bits[index])
        });
        let painted: Vec<Vec<Shape>> = layouts.iter().map(|layout| layout.arena.painted()).collect();
        let painted: Vec<&[Shape]> = painted.iter().map(Vec::as_slice).collect();
        let patches =
            FloorShapes::new(bounds, &painted, FEW_PIECES, |layout, index| painted[layout][index].shade as f32);

        let level = InstructionSet::current().level;
        Ok(Self {
            task,
            layouts,
            quantities,
            level,
            plan,
            formulas,
            sensor_columns,
            pipeline,
            trace_pipeline,
            readings_pipeline,
            wheels,
            body,
            odometry,
            drops,
            track,
            scanned_walls,
            cells,
            coverage,
            walls,
            wall_reach,
            shadows,
            zone_names,
            zones,
            patches,
            lights,
        })
    }

    /// The world for trainers, if that is not this one. Its trials run in the training arenas and end at
    /// `trial.training_steps`, and it reports no part that the score does not need.
    pub fn for_training(&self) -> Result<Option<Self>, ValidationError> {
        let mut task = self.task.clone();
        if !task.training_arenas.is_empty() {
            task.arenas = std::mem::take(&mut task.training_arenas);
        }
        task.score.parts.retain(|name, _| !self.formulas.unused.contains(name));
        task.score.each_step.retain(|name, _| !self.formulas.unused.contains(name));
        for arena in &mut task.arenas {
            arena.steps = arena.steps.min(task.trial.training_steps.unwrap_or(u32::MAX));
        }
        (task != self.task).then(|| Self::new(task)).transpose()
    }

    /// The columns that hold the controller's inputs, in order.
    #[inline(always)]
    pub fn input_columns(&self) -> &[usize] {
        &self.sensor_columns.input_columns
    }

    /// The names of the score's parts, in the order that outcomes give them.
    pub fn part_names(&self) -> impl Iterator<Item = &str> {
        self.formulas.parts.keys().map(String::as_str)
    }

    /// The highest step limit of its arenas.
    pub fn longest_trial(&self) -> u32 {
        self.layouts.iter().map(|layout| layout.arena.steps).max().expect("a task has an arena")
    }

    /// Whether any layout has a light.
    pub fn has_lights(&self) -> bool {
        !self.lights.is_empty()
    }

    /// The number of the world's own columns. A controller's follow them.
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.plan.initial.len()
    }
}

/// Expands the arenas into layouts, and names each zone bit. Zones with one name share a bit; unnamed ones go by position.
fn layouts_of(task: &Task) -> Result<(Vec<Layout>, Vec<Option<String>>), ValidationError> {
    let mut identities: Vec<Result<String, usize>> = Vec::new();
    let mut layouts = Vec::new();
    for (index, whole) in task.arenas.iter().enumerate() {
        let key = task.arena_key(index);
        for mut arena in whole.with_each_layout() {
            if arena.lights.is_empty() && task.robot.senses_goal() {
                // Each trial then draws its own goal.
                arena.lights.push(Light { within: Some(arena.bounds), ..Light::default() });
            }
            let mut zone_bits = Vec::new();
            for (position, zone) in arena.zones.iter().enumerate() {
                let identity = zone.name.clone().ok_or(position);
                let bit = identities.iter().position(|known| *known == identity).unwrap_or(identities.len());
                require(
                    bit < MAX_ZONES,
                    format_args!("{key}.zones"),
                    format_args!("the limit is {MAX_ZONES} different zones"),
                )?;
                if bit == identities.len() {
                    identities.push(identity);
                }
                zone_bits.push(1 << bit);
            }
            let solids = Solids::new(arena.bounds, &arena.walls);
            let no_start = Solids::new(arena.bounds, &arena.no_start);
            let has_one_zone = zone_bits.first().is_some_and(|first| zone_bits.iter().all(|bit| bit == first));
            let only_zone = (has_one_zone && task.trial.success.contains("zone_count")).then(|| {
                // The bounds are moved out, so that only the zone is kept away from.
                let [x0, y0, x1, y1] = arena.bounds;
                let gap = ONLY_ZONE_GAP * task.robot.radius;
                (Solids::new([x0 - gap, y0 - gap, x1 + gap, y1 + gap], &arena.zones), gap)
            });
            let drops = Solids::new(arena.bounds, &arena.drops);
            let track = arena.track.as_ref().map(|track| SampledTrack::new(track, &task.robot));
            layouts.push(Layout { arena, solids, key: key.clone(), no_start, drops, track, only_zone, zone_bits });
        }
    }
    Ok((layouts, identities.into_iter().map(Result::ok).collect()))
}

/// Whether the layouts have zones, unless some do and some do not.
fn has_zones(layouts: &[Layout]) -> Option<bool> {
    let first = layouts[0].zone_count() > 0;
    layouts.iter().all(|layout| (layout.zone_count() > 0) == first).then_some(first)
}

fn enclosing(a: [f64; 4], b: [f64; 4]) -> [f64; 4] {
    [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]
}
