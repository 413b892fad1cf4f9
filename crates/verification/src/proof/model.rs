//! The finite abstraction of the closed loop: a transition relation on cells and modes that holds every step that the
//! simulator can take.

use super::LEVELS;
use super::cells::{CellMask, HalfPlane, SIDE, tile_radius};
use super::grid::PoseGrid;
use super::modes::Modes;
use super::moves::CellMove;
use super::plant::{Aim, Measurand, PlacedSensor, Plant};
use super::rays::SweptRay;
use super::readings::Readings;
use super::sites::{Distances, Site, Sites};
use super::tiles::{Tile, TileSet};
use crate::limits::{Limits, Meter, Stop};
use crate::rules::Rules;
use crate::starts::StartLine;
use glassbot_simulation::geometry::Point;

/// Covers single-precision rounding of lengths, as a share of the largest coordinate: over 30 ulps.
const LENGTH_MARGIN: f64 = 4e-6;
/// Covers the rounding of a heading vector and of the rays that turn with it, in radians.
const ANGLE_MARGIN: f64 = 1e-5;
/// The simulator tests a body that is not round against no wall that is further than this many times its radius and step.
const BODY_REACH: f64 = 1.001;
/// How often each grid of a backward search has halved its headings. Its paths are short and near walls, so they
/// depend more on position, and a finer position is also cheaper, since one operation handles a whole tile.
const BACKWARD_HEADING_LEVELS: [u32; LEVELS as usize] = [0, 1, 1, 2, 2, 3, 5];

/// One robot and controller in one layout. It is the same for every grid.
pub struct ClosedLoop<'a> {
    pub plant: &'a Plant<'a>,
    pub readings: Readings,
    pub modes: Modes,
    pub distances: Distances,
    length_margin: f64,
    angle_margin: f64,
}

/// The largest number that the simulator computes with, for positions, walls, patches and lights.
fn largest_coordinate(plant: &Plant) -> f64 {
    let arena = &plant.arena;
    let of_edges = arena.solids.edges.iter().flat_map(|edge| [edge.from.x, edge.from.y, edge.to.x, edge.to.y]);
    let of_circles = arena.solids.circles.iter().map(|circle| circle.centre.length() + circle.radius);
    let of_lights = arena.lights.iter().flatten().map(|light| light.length());
    let zone = match &plant.aim {
        Aim::Nothing => None,
        Aim::StayIn(zone) | Aim::Reach(zone, _) => Some(zone),
    };
    let of_patches = arena.paints.iter().map(|(patch, _)| patch).chain(zone).map(|patch| patch.largest_coordinate());
    let all = of_edges.chain(of_circles).chain(of_lights).chain(of_patches).chain(arena.bounds);
    all.fold(0.0, |most, coordinate| coordinate.abs().max(most))
}

impl<'a> ClosedLoop<'a> {
    /// The models to try in turn. Summing a spin's creep saves rounding in each step, but widens every cell. So a
    /// robot that creeps is also modelled without that, and first if it has a stop that may bound the creep.
    pub fn alternatives(plant: &'a Plant, rules: &Rules, limits: &Limits) -> Result<Vec<Self>, Stop> {
        let mut systems = vec![Self::new(plant, rules, true, limits)?];
        systems[0].check_starts(limits)?;
        if systems[0].modes.creep.is_some() {
            let plain = Self::new(plant, rules, false, limits)?;
            plain.check_starts(limits)?;
            systems.insert(if plain.modes.can_halt() { 0 } else { 1 }, plain);
        }
        Ok(systems)
    }

    pub fn new(plant: &'a Plant, rules: &Rules, sums_creep: bool, limits: &Limits) -> Result<Self, Stop> {
        let robot = &plant.robot;
        let readings = Readings::new(robot, rules)?;
        let reach = readings.wall_reach + readings.floor_reach.unwrap_or(0.0) + robot.half_axle;
        let length_margin = LENGTH_MARGIN * (largest_coordinate(plant) + reach + robot.drive.longest_step);
        let drops_out = readings.tests.iter().any(|test| test.holds_in_dropout);
        let modes = Modes::new(plant, rules, drops_out, sums_creep, length_margin, limits)?;
        let moves = || modes.arrivals.iter().map(|arrival| arrival.bounds);
        let angle_margin = ANGLE_MARGIN + moves().filter_map(|bounds| bounds.drift).fold(0.0, f64::max);
        let longest_step = moves().map(|bounds| bounds.longest_step).fold(0.0, f64::max) + 2.0 * length_margin;
        let safe = if robot.is_round {
            // A step between two points at this distance from a corner passes it at no less than the radius.
            Point::new(robot.radius + length_margin, longest_step / 2.0).length()
        } else {
            BODY_REACH * (robot.radius + length_margin + longest_step)
        };
        Ok(Self { plant, readings, modes, distances: Distances { safe, longest_step }, length_margin, angle_margin })
    }

    /// The relation has no steps from poses nearer a wall than the safe distance, so no start may be one.
    pub fn check_starts(&self, limits: &Limits) -> Result<(), Stop> {
        let Plant { robot, arena, clearance, .. } = self.plant;
        let needed = self.distances.safe + self.length_margin;
        if clearance.is_some_and(|clearance| robot.radius + clearance < needed) {
            return Err(Stop::Clearance(needed - robot.radius));
        }
        for line in arena.listed_starts.lines() {
            limits.check_deadline()?;
            if !arena.listed_starts.always_has_room(line, arena.solids, needed) {
                return Err(Stop::ListedStart(line.pose()));
            }
        }
        Ok(())
    }
}

/// The closed loop on one grid. Threads share it.
pub struct Abstraction<'a> {
    pub system: &'a ClosedLoop<'a>,
    pub grid: PoseGrid,
    /// For each of the modes' arrivals.
    pub moves: Vec<CellMove>,
    /// For each sensor, its rays.
    pub rays: Vec<Vec<SweptRay>>,
    pub meter: Meter,
    sites: Sites,
}

impl<'a> Abstraction<'a> {
    /// `kept` is the bytes that are kept from coarser grids.
    pub fn new(system: &'a ClosedLoop, level: u32, kept: usize, limits: &Limits) -> Result<Self, Stop> {
        let &ClosedLoop { plant, length_margin, angle_margin, .. } = system;
        let bounds @ [x0, y0, x1, y1] = plant.arena.bounds;
        let creep = system.modes.creep.map_or(0.0, |creep| creep.distance);
        let heading_level = if plant.is_searched_backward() { BACKWARD_HEADING_LEVELS[level as usize] } else { level };
        let grid =
            PoseGrid::new(bounds, plant.robot.radius, [level, heading_level], [length_margin, creep], angle_margin);
        if grid.size < length_margin {
            return Err(Stop::Precision);
        }
        let swept = |sensor: &PlacedSensor| match &sensor.measures {
            Measurand::WallDistance(rays, swing) => rays.iter().map(|&ray| SweptRay::new(&grid, ray, *swing)).collect(),
            Measurand::LightDistance(..) | Measurand::Shade(_) | Measurand::Anything(_) => Vec::new(),
        };
        // A trial's first unsafe pose is within a step of the arena.
        let beyond = system.distances.longest_step + grid.size * f64::from(SIDE);
        let corners =
            [[x0 - beyond, y0 - beyond], [x1 + beyond, y1 + beyond]].map(|corner| grid.locate(corner.into()).0.place());
        let (sites, bytes) = Sites::new(corners, limits.bytes()).ok_or(Stop::Memory)?;
        Ok(Self {
            system,
            grid,
            moves: system.modes.arrivals.iter().map(|arrival| arrival.bounds.cell_move(&grid)).collect(),
            rays: plant.robot.sensors.iter().map(swept).collect(),
            meter: limits.meter(kept + bytes),
            sites,
        })
    }

    /// What holds in a tile for every heading, unless no trial can get there.
    #[inline]
    pub fn site(&self, tile: Tile) -> Option<&Site> {
        let ClosedLoop { plant, readings, distances, .. } = self.system;
        self.sites.get(tile, || Site::new(plant, readings, *distances, &self.grid, tile), |bytes| self.meter.add(bytes))
    }

    /// Every tile that has a site.
    pub fn tiles(&self) -> impl Iterator<Item = Tile> + use<> {
        let [x0, y0, x1, y1] = self.system.plant.arena.bounds;
        let beyond = self.system.distances.longest_step;
        self.grid.tiles_in([x0 - beyond, y0 - beyond, x1 + beyond, y1 + beyond])
    }

    fn cells_of_line(&self, line: &StartLine, tile: Tile) -> CellMask {
        let centre = line.middle - self.grid.middle_of(tile);
        let strips = line.strips(self.system.plant.arena.listed_starts.jitter + self.grid.half_size);
        strips.into_iter().fold(CellMask::ALL, |cells, (normal, half_width)| {
            let side = |normal: Point| HalfPlane { normal, offset: normal.dot(centre) + half_width };
            cells & CellMask::in_polygon(self.grid.size, [side(normal), side(normal * -1.0)])
        })
    }

    /// The cells of one tile and heading in which a listed start may lie.
    pub fn listed_starts_in(&self, tile: Tile, heading: usize) -> CellMask {
        let grid = &self.grid;
        let reach = tile_radius(grid.size) + grid.half_size;
        let listed = &self.system.plant.arena.listed_starts;
        let near = listed.near(grid.middle_of(tile), reach, grid.middle_degrees(heading), grid.half_turn.to_degrees());
        near.fold(CellMask::NONE, |cells, line| cells | self.cells_of_line(line, tile))
    }

    /// All the cells of one heading in which a listed start may lie.
    pub fn listed_starts(&self, heading: usize) -> TileSet {
        let grid = &self.grid;
        let listed = &self.system.plant.arena.listed_starts;
        let may_face =
            |line: &&StartLine| listed.may_face(line, grid.middle_degrees(heading), grid.half_turn.to_degrees());
        let mut tiles = Vec::new();
        for line in listed.lines().iter().filter(may_face) {
            let [(_, across), (_, up), _] = line.strips(listed.jitter + grid.size + grid.half_size);
            let Point { x, y } = line.middle;
            tiles.extend(
                grid.tiles_in([x - across, y - up, x + across, y + up])
                    .map(|tile| (tile, self.cells_of_line(line, tile))),
            );
        }
        TileSet::of(tiles)
    }
}
