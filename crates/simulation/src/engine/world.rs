//! A task, checked and compiled. It never changes, and every thread shares it.

use super::cells::{Cells, Coverage};
use super::columns::{self, ColumnPlan};
use super::drive::Wheels;
use super::quantities;
use super::sensor_plan::{Sensing, SensorColumns};
use super::trials::check_listed_starts;
use crate::formula::{Formulas, Quantity};
use crate::geometry::grid::{Grid, Item};
use crate::geometry::nearby::{Points, WallGrid};
use crate::geometry::{Point, Solids};
use crate::lanes::*;
use crate::task::{Area, Arena, Contact, SensorKind, Shape, Task};
use crate::validation::{ValidationError, require};

const MAX_ZONES: usize = 32;

/// One arena with one of its layouts.
#[derive(Debug)]
pub struct Layout {
    pub arena: Arena,
    pub solids: Solids,
    /// The key of the arena that it came from.
    pub(crate) key: String,
    pub(crate) no_start: Solids,
    /// Each zone's bit in the columns of zones.
    zone_bits: Vec<u32>,
}

impl Layout {
    pub fn zone_count(&self) -> u32 {
        self.zone_bits.iter().fold(0, |all, bit| all | bit).count_ones()
    }
}

#[derive(Debug)]
pub struct World {
    pub task: Task,
    pub layouts: Vec<Layout>,
    pub quantities: Vec<Quantity>,
    pub level: Level,
    pub(crate) plan: ColumnPlan,
    pub(crate) formulas: Formulas,
    pub(crate) sensor_columns: SensorColumns,
    /// What every step needs of the sensors, and what only a trace does.
    pub(crate) sensing: Sensing,
    pub(crate) other_sensing: Sensing,
    pub(crate) wheels: Wheels,
    pub(crate) cells: Option<Cells>,
    pub(crate) coverage: Option<Coverage>,
    /// The walls that a robot could touch or sense, unless only the bounds matter.
    pub(crate) walls: Option<WallGrid>,
    /// The walls that could hide a light.
    pub(crate) shadows: Option<WallGrid>,
    pub(crate) zones: Grid<2>,
    pub(crate) patches: Grid<2>,
    /// The first of each light's two columns.
    pub(crate) lights: Vec<usize>,
}

impl World {
    pub fn new(task: Task) -> Result<Self, ValidationError> {
        task.check()?;
        let (layouts, zone_names) = layouts_of(&task)?;
        let robot = &task.robot;
        layouts.iter().try_for_each(|layout| check_listed_starts(layout, robot.radius))?;

        let mut plan = ColumnPlan::new();
        let light_count = layouts.iter().map(|layout| layout.arena.lights.len()).max().unwrap_or(0);
        let lights = (0..light_count).map(|_| plan.several_carried(2)).collect();
        let sensor_columns = SensorColumns::new(robot, &mut plan);
        let wheels = Wheels::new(robot, &mut plan);
        let quantities = quantities::list(&task, &sensor_columns, &zone_names, light_count > 0)?;
        let formulas = Formulas::new(&task, &quantities, has_zones(&layouts), &mut plan)?;
        let (sensing, other_sensing) = sensor_columns.plan(robot, |column| formulas.reads(column));
        let bounds = layouts.iter().map(|layout| layout.arena.bounds).reduce(enclosing).expect("a task has an arena");
        let counts_cells =
            [columns::NEW_CELL, columns::CELL, columns::CELL + 1].iter().any(|&column| formulas.reads(column));
        let cells = task
            .trial
            .cell_size
            .filter(|_| counts_cells)
            .map(|size| Cells::new(size, bounds, &mut plan))
            .transpose()?;

        // How far from the robot's centre sensors of one kind can sense.
        let reach_of = |kind: SensorKind| {
            let of_kind = robot.sensors.iter().filter(|sensor| robot.model_of(sensor).kind == kind);
            let range = |sensor| {
                if matches!(kind, SensorKind::Distance | SensorKind::Light) {
                    robot.model_of(sensor).range()
                } else {
                    0.0
                }
            };
            of_kind.map(|sensor| (Point::new(sensor.x, sensor.y).length() + range(sensor)) * 1.001).reduce(f64::max)
        };
        let solids: Vec<&Solids> = layouts.iter().map(|layout| &layout.solids).collect();
        let coverage = formulas
            .reads(columns::COVERAGE)
            .then(|| Coverage::new(task.trial.cell_size, bounds, &solids, robot.radius, &mut plan))
            .transpose()?;
        let has_walls = solids.iter().any(|solids| !solids.is_empty());
        let wall_grid = |reach: f64| WallGrid::new(bounds, &solids, reach, robot.radius);
        let gap_reach = formulas.reads(columns::WALL_GAP).then_some(2.01 * robot.radius);
        let sensed = [reach_of(SensorKind::Distance).or(reach_of(SensorKind::Bumper)), gap_reach]
            .into_iter()
            .flatten()
            .reduce(f64::max);
        let touched = (robot.radius + robot.longest_step()) * 1.01;
        let needs_walls = has_walls || sensed.is_some() || task.trial.contact == Contact::Slide;
        let walls = needs_walls.then(|| wall_grid(touched.max(sensed.unwrap_or(0.0))));
        let shadows = reach_of(SensorKind::Light).filter(|_| has_walls).map(wall_grid);

        let zones_of =
            |layout: &Layout| floor_items(&layout.arena.zones, |index| f32::from_bits(layout.zone_bits[index]));
        let zones = Grid::new(bounds, &layouts.iter().map(zones_of).collect::<Vec<_>>());
        let patches_of =
            |Layout { arena, .. }: &Layout| floor_items(&arena.patches, |index| arena.patches[index].shade as f32);
        let patches = Grid::new(bounds, &layouts.iter().map(patches_of).collect::<Vec<_>>());

        let level = InstructionSet::current().level;
        Ok(Self {
            task,
            layouts,
            quantities,
            level,
            plan,
            formulas,
            sensor_columns,
            sensing,
            other_sensing,
            wheels,
            cells,
            coverage,
            walls,
            shadows,
            zones,
            patches,
            lights,
        })
    }

    /// The world for trainers, if that is not this one. Its trials end at `trial.training_steps`, and it reports
    /// no part that the score does not need.
    pub fn for_training(&self) -> Option<Self> {
        let mut task = self.task.clone();
        task.score.parts.retain(|name, _| !self.formulas.unused.contains(name));
        task.score.each_step.retain(|name, _| !self.formulas.unused.contains(name));
        for arena in &mut task.arenas {
            arena.steps = arena.steps.min(task.trial.training_steps.unwrap_or(u32::MAX));
        }
        (task != self.task).then(|| Self::new(task).expect("it is part of a task that compiled"))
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

    pub fn has_lights(&self) -> bool {
        !self.lights.is_empty()
    }

    /// A controller's columns begin here.
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.plan.initial.len()
    }
}

/// Also names each zone bit. Zones with one name share a bit; unnamed ones go by position.
fn layouts_of(task: &Task) -> Result<(Vec<Layout>, Vec<Option<String>>), ValidationError> {
    let mut identities: Vec<Result<String, usize>> = Vec::new();
    let mut layouts = Vec::new();
    for (index, whole) in task.arenas.iter().enumerate() {
        let key = task.arena_key(index);
        for arena in whole.with_each_layout() {
            let mut zone_bits = Vec::new();
            for (position, zone) in arena.zones.iter().enumerate() {
                let identity = zone.name.clone().ok_or(position);
                let bit = identities.iter().position(|known| *known == identity).unwrap_or(identities.len());
                require(
                    bit < MAX_ZONES,
                    format_args!("{key}.zones"),
                    format_args!("the limit is {MAX_ZONES} different zones"),
                )?;
                identities.extend((bit == identities.len()).then_some(identity));
                zone_bits.push(1 << bit);
            }
            let (solids, no_start) =
                (Solids::new(arena.bounds, &arena.walls), Solids::new(arena.bounds, &arena.no_start));
            layouts.push(Layout { arena, solids, key: key.clone(), no_start, zone_bits });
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

/// Records for [`covers`], each with the value of its shape last.
fn floor_items(shapes: &[Shape], value_of: impl Fn(usize) -> f32) -> Vec<Item<2>> {
    let item = |Area { centre, axis, half_size, rounding }: Area, value: f32| {
        let ([x, y], [axis_x, axis_y], [half_x, half_y]) = (centre.to_f32(), axis.to_f32(), half_size.to_f32());
        Item {
            record: [[x, y, axis_x, axis_y], [half_x, half_y, (rounding * rounding) as f32, value]],
            from: centre - axis * half_size.x,
            to: centre + axis * half_size.x,
            reach: half_size.y + rounding,
            hidden_beyond: f64::INFINITY,
        }
    };
    let mut items = Vec::new();
    for (index, shape) in shapes.iter().enumerate() {
        items.extend(shape.areas().into_iter().map(|area| item(area, value_of(index))));
    }
    items
}

/// Whether a zone or patch covers `point`, and the value that it carries.
#[inline(always)]
pub(crate) fn covers<S: Simd>(record: [[Real<S>; 4]; 2], point: Points<S>) -> (Mask<S>, Real<S>) {
    let [[x, y, axis_x, axis_y], [half_x, half_y, rounding_squared, value]] = record;
    let (offset, axis, zero) = (point - Points::new(x, y), Points::new(axis_x, axis_y), x.constant(0.0));
    let outside =
        Points::new((axis.dot(offset).abs() - half_x).greater(zero), (axis.cross(offset).abs() - half_y).greater(zero));
    (outside.square().simd_le(rounding_squared), value)
}
