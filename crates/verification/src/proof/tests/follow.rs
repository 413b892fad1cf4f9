//! Follows a simulated trial through the abstraction, step by step.

use super::super::cells::SIDE;
use super::super::model::{Abstraction, ClosedLoop};
use super::super::modes::Link;
use super::super::plane::Plane;
use super::super::plant::Aim;
use super::super::tiles::Tile;
use crate::rules::Rules;
use glassbot_simulation::Trace;
use glassbot_simulation::geometry::{Point, direction};
use std::collections::BTreeSet;

/// A cell and a mode.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct State {
    pub mode: usize,
    pub heading: usize,
    /// Counted from the grid's origin.
    cell: [i32; 2],
}

impl State {
    fn at(model: &Abstraction, mode: usize, [x, y, degrees]: [f64; 3]) -> Self {
        let (tile, cell) = model.grid.locate(Point::new(x, y));
        let heading = model.grid.turned(0, (degrees.to_radians() / model.grid.turn()).floor() as i32);
        Self { mode, heading, cell: [0, 1].map(|axis| tile.place()[axis] * SIDE + cell[axis]) }
    }

    pub fn tile_and_cell(&self) -> (Tile, [i32; 2]) {
        (Tile::at(self.cell.map(|index| index.div_euclid(SIDE))), self.cell.map(|index| index.rem_euclid(SIDE)))
    }

    /// Whether its widened cell holds a pose.
    fn holds(&self, model: &Abstraction, [x, y, degrees]: [f64; 3]) -> bool {
        let (tile, cell) = self.tile_and_cell();
        let offset = Point::new(x, y) - model.grid.centre_of(tile, cell);
        let (facing, middle) = (direction(degrees), model.grid.middle_heading(self.heading));
        offset.x.abs().max(offset.y.abs()) <= model.grid.half_size
            && libm::atan2(middle.cross(facing), middle.dot(facing)).abs() <= model.grid.half_turn
    }

    /// The state in which a link leaves a robot that gets to `pose`, if the link can lead there.
    fn after(&self, model: &Abstraction, link: Link, pose: [f64; 3]) -> Option<Self> {
        let (arrival, cell_move) = (&model.system.modes.arrivals[link.arrival], &model.moves[link.arrival]);
        let mut next = Self::at(model, arrival.to, pose);
        if arrival.bounds.drift.is_some() {
            next.heading = self.heading;
        }
        if cell_move.sector.is_some_and(|sector| next.heading as i32 / sector == self.heading as i32 / sector) {
            next.cell = self.cell;
        }
        let [least, most] = cell_move.headings;
        let turn = (next.heading as i32 - self.heading as i32 - least).rem_euclid(model.grid.headings as i32);
        let shifts = cell_move.shifts(self.heading, model.grid.middle_heading(self.heading));
        let is_shift = |axis: usize| (shifts[axis][0]..=shifts[axis][1]).contains(&(next.cell[axis] - self.cell[axis]));
        (turn <= most - least && is_shift(0) && is_shift(1) && next.holds(model, pose)).then_some(next)
    }
}

/// For each step, the states that fit the trial so far. There must always be one, and each pose must be classed rightly.
pub fn states(model: &Abstraction, rules: &Rules, trace: &Trace) -> Result<Vec<BTreeSet<State>>, String> {
    let modes = &model.system.modes;
    check_poses(model, trace)?;
    let mut all =
        vec![BTreeSet::from_iter((0..modes.first_count).map(|mode| State::at(model, mode, trace.steps[0].pose)))];
    for (index, step) in trace.steps[..trace.steps.len() - 1].iter().enumerate() {
        let mut fitting = BTreeSet::new();
        for state in &all[index] {
            let (mut plane, (tile, cell)) = (Plane::new(model, state.heading), state.tile_and_cell());
            let place = plane.place(model.site(tile).ok_or("a tile has no site")?);
            let memory = rules.memories[modes.modes[state.mode].memory];
            for &link in &modes.links_from[state.mode] {
                let is_taken = u32::from(memory.state) == step.state_and_rule.map_or(0, |(state, _)| state)
                    && rules.commands[rules.choices[link.choice].commands] == step.commands
                    && plane.choosing(place, link, super::super::cells::CellMask::ALL).has(cell);
                let mut later = trace.steps[index + 1..].iter().map(|later| state.after(model, link, later.pose));
                if is_taken && modes.arrivals[link.arrival].to < modes.modes.len() {
                    fitting.extend(later.next().flatten());
                } else if is_taken && later.all(|state| state.is_some()) {
                    // It has halted, and this one link holds the rest of its way.
                    return Ok(all);
                }
            }
        }
        if fitting.is_empty() {
            return Err(format!("no link fits step {index}"));
        }
        all.push(fitting);
    }
    Ok(all)
}

/// Whether a pose keeps the safe distance from the walls.
pub fn is_clear(system: &ClosedLoop, [x, y, _]: [f64; 3]) -> bool {
    system.plant.arena.solids.has_room(Point::new(x, y), system.distances.safe)
}

/// The first pose must be a start. One from which a trial goes on must be open, and not count as arrived. One in which
/// it falls or leaves its zone must be a fault.
fn check_poses(model: &Abstraction, trace: &Trace) -> Result<(), String> {
    let system = model.system;
    let classes = |pose: [f64; 3]| {
        let state = State::at(model, 0, pose);
        let (plane, (tile, cell)) = (Plane::new(model, state.heading), state.tile_and_cell());
        let site = model.site(tile).expect("a pose is in the arena");
        [plane.starts(site), plane.open(site), site.arrived, plane.faults(site)].map(|cells| cells.has(cell))
    };
    if !classes(trace.steps[0].pose)[0] {
        return Err("the first pose is no start".into());
    }
    for (index, step) in trace.steps.iter().enumerate().skip(1) {
        let [_, is_open, has_arrived, _] = classes(step.pose);
        if has_arrived || !is_open && is_clear(system, step.pose) {
            return Err(format!("the pose of step {index} is classed as its end"));
        }
    }
    let outcome = &trace.outcome;
    let last = [outcome.position[0].into(), outcome.position[1].into(), outcome.heading_deg()];
    // A move that touches a wall is not made.
    let before = trace.steps[trace.steps.len() - 1].pose;
    let has_fallen = outcome.crashed && before[..2] != last[..2];
    let has_left = matches!(system.plant.aim, Aim::StayIn(_)) && !outcome.crashed && !outcome.success;
    if (has_fallen || has_left) && is_clear(system, last) && !classes(last)[3] {
        return Err("the last pose is no fault".into());
    }
    Ok(())
}
