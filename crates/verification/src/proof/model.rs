//! One step of the robot and its controller, on a grid: every step that the simulator can take is one here.

use super::cells::{Cells, centre_of, tile_radius};
use super::grid::{Floor, Grid, Ground, Place, Tile};
use super::moves::{Hop, Move};
use super::plant::{ArenaModel, Plant};
use super::rays::Walls;
use super::readings::Readings;
use crate::rules::{Branch, Rules};
use crate::starts::ListedStarts;
use crate::{Errors, Limits, Stop};
use glassbot_simulation::geometry::{Point, Solids, direction};
use rustc_hash::FxHashMap;

/// Covers single-precision rounding of lengths, as a share of the largest coordinate: over 30 last bits.
const LENGTH_MARGIN: f64 = 4e-6;
/// Covers the rounding of a heading vector and of the rays that turn with it, in radians.
const ANGLE_MARGIN: f64 = 1e-5;
/// A hash table takes up to this many times the size of its entries, while it grows.
pub const TABLE_OVERHEAD: usize = 4;

pub struct Model<'a> {
    pub grid: Grid,
    pub floor: Floor<'a>,
    pub rules: &'a Rules,
    pub moves: Vec<Move>,
    /// For each of the rules' pairs of commands.
    pub hops: Vec<Hop>,
    listed_starts: &'a ListedStarts,
    readings: Readings,
    grounds: FxHashMap<Tile, Ground>,
    walls: FxHashMap<Tile, Walls>,
    /// For each choice of the rules, the cells in which it can be made.
    choices: FxHashMap<Place, Box<[Cells]>>,
    /// An upper estimate of the memory in use.
    pub bytes: usize,
}

fn largest_coordinate(solids: &Solids) -> f64 {
    let of_edges = solids.edges.iter().flat_map(|edge| [edge.from.x, edge.from.y, edge.to.x, edge.to.y]);
    let of_circles = solids.circles.iter().map(|circle| circle.centre.length() + circle.radius);
    of_edges.chain(of_circles).chain(solids.bounds).fold(0.0, |most, it| it.abs().max(most))
}

impl<'a> Model<'a> {
    pub fn new(plant: &'a Plant, rules: &'a Rules, errors: Errors, level: u32) -> Result<Self, Stop> {
        let Plant { robot, arena, clearance } = plant;
        let &ArenaModel { bounds: bounds @ [x0, y0, x1, y1], solids, ref no_start, ref listed_starts, .. } = arena;
        let readings = Readings::new(robot, rules, errors.sensor);
        let margin = LENGTH_MARGIN * (largest_coordinate(solids) + readings.reach + robot.drive.longest_step);
        let diagonal = Point::new(x1 - x0, y1 - y0).length();
        let moves: Vec<Move> = rules
            .commands
            .iter()
            .map(|&commands| Move::new(&robot.drive, commands, errors.wheel, diagonal, margin))
            .collect();
        let drift = moves.iter().filter_map(|it| it.drift).fold(0.0, f64::max);
        let grid = Grid::new(bounds, robot.radius, level, margin, ANGLE_MARGIN + drift);
        if grid.size < margin {
            return Err(Stop::Precision);
        }

        let longest_step = moves.iter().map(Move::longest).fold(0.0, f64::max) + 2.0 * margin;
        // Between two points at this distance from a corner, a step dips no nearer than the radius.
        let safe_distance = Point::new(robot.radius + margin, longest_step / 2.0).length();
        let start_distance = robot.radius + clearance;
        if start_distance - margin < safe_distance {
            return Err(Stop::Clearance(safe_distance + margin - robot.radius));
        }
        let hops: Vec<Hop> = moves.iter().map(|it| it.hop(&grid)).collect();
        Ok(Self {
            bytes: hops.iter().map(|hop| size_of_val(&hop.shifts[..])).sum(),
            floor: Floor { solids, no_start, safe_distance, start_distance, longest_step },
            grid,
            rules,
            moves,
            hops,
            listed_starts,
            readings,
            grounds: FxHashMap::default(),
            walls: FxHashMap::default(),
            choices: FxHashMap::default(),
        })
    }

    /// The relation has no steps from poses nearer a wall than the safe distance, so no listed start may be one.
    pub fn check_listed_starts(&self, limits: &Limits) -> Result<(), Stop> {
        let Floor { solids, safe_distance, .. } = self.floor;
        let rounding = self.grid.half_size - self.grid.size / 2.0;
        for &pose in self.listed_starts.poses() {
            limits.check(self.bytes)?;
            if !self.listed_starts.always_has_room(pose, solids, safe_distance + rounding) {
                return Err(Stop::ListedStart(pose));
            }
        }
        Ok(())
    }

    /// The cells of a place in which a trial may start: those clear of the walls, and the listed ones.
    pub fn starts(&mut self, place: Place) -> Cells {
        let mut cells = self.ground(place.tile).some_starts;
        let Self { grid, listed_starts, .. } = self;
        let middle = grid.middle_of(place.tile);
        let heading = (grid.turn() * (f64::from(place.heading) + 0.5)).to_degrees();
        let reach = listed_starts.jitter + grid.half_size;
        for [x, y, _] in listed_starts.near(middle, tile_radius(grid.size), heading, grid.half_turn.to_degrees()) {
            if cells == Cells::ALL {
                break;
            }
            cells |= Cells::from_fn(|cell| {
                let centre = middle + centre_of(cell, grid.size);
                (centre.x - x).abs() <= reach && (centre.y - y).abs() <= reach
            });
        }
        cells
    }

    pub fn ground(&mut self, tile: Tile) -> &Ground {
        self.grounds.entry(tile).or_insert_with(|| {
            self.bytes += TABLE_OVERHEAD * size_of::<(Tile, Ground)>();
            self.floor.ground(&self.grid, tile)
        })
    }

    /// The cells of a place in which the controller can make a choice.
    pub fn choosing(&mut self, place: Place, choice: usize) -> Cells {
        let Self { grid, floor, rules, readings, walls, bytes, .. } = self;
        let work_out = || {
            let walls = walls.entry(place.tile).or_insert_with(|| {
                let walls = Walls::near(floor.solids, grid, place.tile, readings.reach);
                *bytes += walls.bytes() + TABLE_OVERHEAD * size_of::<(Tile, Walls)>();
                walls
            });
            let (middle, half) = (grid.middle_heading(place.heading), direction(grid.half_turn.to_degrees()));
            let headings = [middle.turned(Point::new(half.x, -half.y)), middle.turned(half)];
            *bytes += rules.choices.len() * size_of::<Cells>() + TABLE_OVERHEAD * size_of::<(Place, Box<[Cells]>)>();
            choices_within(rules, |cut| readings.sides(cut, grid, walls, headings))
        };
        self.choices.entry(place).or_insert_with(work_out)[choice]
    }
}

/// Sends a tile's cells down the rules' trees. A cell that may lie on either side of a cut goes both ways.
fn choices_within(rules: &Rules, mut sides_of: impl FnMut(usize) -> [Cells; 2]) -> Box<[Cells]> {
    let mut choices = vec![Cells::NONE; rules.choices.len()];
    let mut sides = vec![None; rules.cuts.len()];
    let mut waiting: Vec<(usize, Cells)> = rules.trees.iter().map(|tree| (tree.root, Cells::ALL)).collect();
    while let Some((branch, cells)) = waiting.pop() {
        match &rules.branches[branch] {
            Branch::Leaf(made) => made.iter().for_each(|&choice| choices[choice] |= cells),
            &Branch::Split { cut, halves } => {
                let sides = sides[cut].get_or_insert_with(|| sides_of(cut)).map(|side| side & cells);
                waiting.extend(halves.into_iter().zip(sides).filter(|(_, cells)| !cells.is_empty()));
            }
        }
    }
    choices.into()
}
