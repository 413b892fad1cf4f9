//! The finite abstraction of the closed loop: a transition relation on cells and modes that holds every step that the
//! simulator can take. Its parts are computed for each tile on first use.

use super::cells::{CellMask, centre_of, tile_radius};
use super::grid::{FreeSpace, PoseGrid, PoseTile, Tile, TileMasks};
use super::moves::{CellMove, MoveBounds};
use super::plant::{ArenaModel, Plant};
use super::rays::NearbyWalls;
use super::readings::Readings;
use crate::error_bounds::Errors;
use crate::limits::{Limits, Stop};
use crate::rules::{Branch, Rules};
use crate::starts::ListedStarts;
use glassbot_simulation::geometry::{Point, Solids, direction};
use rustc_hash::FxHashMap;

/// Covers single-precision rounding of lengths, as a share of the largest coordinate: over 30 ulps.
const LENGTH_MARGIN: f64 = 4e-6;
/// Covers the rounding of a heading vector and of the rays that turn with it, in radians.
const ANGLE_MARGIN: f64 = 1e-5;
/// A hash table takes up to this many times the size of its entries, while it grows.
pub const TABLE_OVERHEAD: usize = 4;

/// The abstraction of one robot, controller and layout on one grid.
pub struct Abstraction<'a> {
    pub grid: PoseGrid,
    pub free_space: FreeSpace<'a>,
    pub rules: &'a Rules,
    /// For each of the rules' pairs of commands, the bounds on its move.
    pub moves: Vec<MoveBounds>,
    /// The same moves, in cells.
    pub cell_moves: Vec<CellMove>,
    listed_starts: &'a ListedStarts,
    readings: Readings,
    tile_masks: FxHashMap<Tile, TileMasks>,
    walls: FxHashMap<Tile, NearbyWalls>,
    /// For each choice of the rules, the cells in which it can be made.
    choices: FxHashMap<PoseTile, Box<[CellMask]>>,
    /// An upper estimate of the memory in use.
    pub bytes: usize,
}

fn largest_coordinate(solids: &Solids) -> f64 {
    let of_edges = solids.edges.iter().flat_map(|edge| [edge.from.x, edge.from.y, edge.to.x, edge.to.y]);
    let of_circles = solids.circles.iter().map(|circle| circle.centre.length() + circle.radius);
    of_edges.chain(of_circles).chain(solids.bounds).fold(0.0, |most, coordinate| coordinate.abs().max(most))
}

impl<'a> Abstraction<'a> {
    pub fn new(plant: &'a Plant, rules: &'a Rules, errors: Errors, level: u32) -> Result<Self, Stop> {
        let Plant { robot, arena, clearance } = plant;
        let &ArenaModel { bounds: bounds @ [x0, y0, x1, y1], solids, ref no_start, ref listed_starts, .. } = arena;
        let readings = Readings::new(robot, rules, errors.sensor);
        let margin = LENGTH_MARGIN * (largest_coordinate(solids) + readings.reach + robot.drive.longest_step);
        let diagonal = Point::new(x1 - x0, y1 - y0).length();
        let moves: Vec<MoveBounds> = rules
            .commands
            .iter()
            .map(|&commands| MoveBounds::new(&robot.drive, commands, errors.wheel, diagonal, margin))
            .collect();
        let drift = moves.iter().filter_map(|bounds| bounds.drift).fold(0.0, f64::max);
        let grid = PoseGrid::new(bounds, robot.radius, level, margin, ANGLE_MARGIN + drift);
        if grid.size < margin {
            return Err(Stop::Precision);
        }

        let longest_step = moves.iter().map(MoveBounds::longest).fold(0.0, f64::max) + 2.0 * margin;
        // A step between two points at this distance from a corner passes it at no less than the radius.
        let safe_distance = Point::new(robot.radius + margin, longest_step / 2.0).length();
        let start_distance = robot.radius + clearance;
        if start_distance - margin < safe_distance {
            return Err(Stop::Clearance(safe_distance + margin - robot.radius));
        }
        let cell_moves: Vec<CellMove> = moves.iter().map(|bounds| bounds.cell_move(&grid)).collect();
        Ok(Self {
            bytes: cell_moves.iter().map(|cell_move| size_of_val(&cell_move.shifts[..])).sum(),
            free_space: FreeSpace { solids, no_start, safe_distance, start_distance, longest_step },
            grid,
            rules,
            moves,
            cell_moves,
            listed_starts,
            readings,
            tile_masks: FxHashMap::default(),
            walls: FxHashMap::default(),
            choices: FxHashMap::default(),
        })
    }

    /// The relation has no steps from poses nearer a wall than the safe distance, so no listed start may be one.
    pub fn check_listed_starts(&self, limits: &Limits) -> Result<(), Stop> {
        let FreeSpace { solids, safe_distance, .. } = self.free_space;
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
    pub fn starts(&mut self, place: PoseTile) -> CellMask {
        let mut cells = self.masks(place.tile).some_starts;
        let Self { grid, listed_starts, .. } = self;
        let middle = grid.middle_of(place.tile);
        let heading = (grid.turn() * (f64::from(place.heading) + 0.5)).to_degrees();
        let reach = listed_starts.jitter + grid.half_size;
        for [x, y, _] in listed_starts.near(middle, tile_radius(grid.size), heading, grid.half_turn.to_degrees()) {
            if cells == CellMask::ALL {
                break;
            }
            cells |= CellMask::from_fn(|cell| {
                let centre = middle + centre_of(cell, grid.size);
                (centre.x - x).abs() <= reach && (centre.y - y).abs() <= reach
            });
        }
        cells
    }

    /// The cells of a tile, classified by their distance from the walls.
    pub fn masks(&mut self, tile: Tile) -> &TileMasks {
        self.tile_masks.entry(tile).or_insert_with(|| {
            self.bytes += TABLE_OVERHEAD * size_of::<(Tile, TileMasks)>();
            self.free_space.masks(&self.grid, tile)
        })
    }

    /// The cells of a tile in which the readings may lead the controller to make a choice.
    pub fn choosing(&mut self, place: PoseTile, choice: usize) -> CellMask {
        let Self { grid, free_space, rules, readings, walls, bytes, .. } = self;
        let compute = || {
            let walls = walls.entry(place.tile).or_insert_with(|| {
                let walls = NearbyWalls::near(free_space.solids, grid, place.tile, readings.reach);
                *bytes += walls.bytes() + TABLE_OVERHEAD * size_of::<(Tile, NearbyWalls)>();
                walls
            });
            let middle = grid.middle_heading(place.heading);
            let half = direction(grid.half_turn.to_degrees());
            let headings = [middle.turned(Point::new(half.x, -half.y)), middle.turned(half)];
            *bytes +=
                rules.choices.len() * size_of::<CellMask>() + TABLE_OVERHEAD * size_of::<(PoseTile, Box<[CellMask]>)>();
            choices_within(rules, |cut| readings.sides(cut, grid, walls, headings))
        };
        self.choices.entry(place).or_insert_with(compute)[choice]
    }
}

/// Sends a tile's cells down the rules' trees. A cell that may lie on either side of a cut goes both ways.
fn choices_within(rules: &Rules, mut sides_of: impl FnMut(usize) -> [CellMask; 2]) -> Box<[CellMask]> {
    let mut choices = vec![CellMask::NONE; rules.choices.len()];
    let mut sides = vec![None; rules.cuts.len()];
    let mut worklist: Vec<(usize, CellMask)> = rules.trees.iter().map(|tree| (tree.root, CellMask::ALL)).collect();
    while let Some((branch, cells)) = worklist.pop() {
        match &rules.branches[branch] {
            Branch::Leaf(made) => {
                for &choice in made {
                    choices[choice] |= cells;
                }
            }
            &Branch::Split { cut, halves } => {
                let sides = sides[cut].get_or_insert_with(|| sides_of(cut)).map(|side| side & cells);
                worklist.extend(halves.into_iter().zip(sides).filter(|(_, cells)| !cells.is_empty()));
            }
        }
    }
    choices.into()
}
