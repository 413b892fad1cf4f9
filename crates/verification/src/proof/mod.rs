//! Proves that no start leads to a crash, on ever finer grids. docs/checking.md gives the argument.

mod cells;
mod flood;
mod grid;
mod model;
mod moves;
mod plant;
mod rays;
mod readings;
#[cfg(test)]
mod tests;

use super::rules::Rules;
use super::search::Falsifier;
use super::{Errors, FoundStart, Limits, Stop};
use cells::{Cells, centre_of};
use flood::{Doubt, Floods};
use glassbot_controllers::Controller;
use glassbot_simulation::geometry::Point;
use glassbot_simulation::{Random, Start, ValidationError};
use grid::{Grid, Place};
use model::Model;
use plant::Plant;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// The finest grid has cells of 1/512 of the robot's radius.
const LEVELS: u32 = 7;
/// The first grid follows a timer step by step this far, and each later one twice as far.
const COUNTED_STEPS: u16 = 16;
/// How many of the starts that a grid leaves in doubt are tried in the simulator.
const SUSPECTS: usize = 1024;
/// The map of where a proof stuck has this many squares along the arena's longer side.
const MAP_SQUARES: f64 = 128.0;

/// The work done on one grid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pass {
    pub layout: usize,
    pub cell_size: f64,
    pub cell_degrees: f64,
    /// Cells of pose and memory from which a crash could not be ruled out.
    pub cells_in_doubt: u64,
    /// Those among them in which a trial can start. None means that the layout is proved.
    pub starts_in_doubt: u64,
}

/// Where the robot's centre would be on the ways to a wall that were neither ruled out nor driven.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stuck {
    pub layout: usize,
    /// Each as x0, y0, x1, y1.
    pub boxes: Vec<[f64; 4]>,
}

pub enum Ending {
    Proved,
    Refuted(FoundStart),
    /// It crashes only under the stated errors, which `eval` does not have.
    Impossible,
    Unknown(Stop, Stuck),
}

pub struct Prover<'a> {
    pub falsifier: &'a Falsifier<'a>,
    /// A machine or Q-table that drives exactly as the falsifier's controller does.
    pub controller: &'a Controller,
    pub errors: Errors,
    pub limits: &'a Limits<'a>,
    pub passes: Vec<Pass>,
    /// Starts that the last grid left in doubt.
    pub suspects: Vec<Start>,
}

impl Prover<'_> {
    pub fn prove(&mut self) -> Result<Ending, ValidationError> {
        for layout in 0..self.falsifier.world.layouts.len() {
            match self.prove_layout(layout)? {
                Ending::Proved => self.suspects.clear(),
                other => return Ok(other),
            }
        }
        Ok(Ending::Proved)
    }

    fn prove_layout(&mut self, layout: usize) -> Result<Ending, ValidationError> {
        let world = self.falsifier.world;
        let plant = Plant::new(&world.task, &world.layouts[layout]);
        let bounds = plant.arena.bounds;
        let (mut within, mut boxes) = (None, vec![bounds]);
        for level in 0..LEVELS {
            let (grid, doubt) = match self.doubt(&plant, level, within.as_deref()) {
                Ok(found) => found,
                Err(stop) => return Ok(Ending::Unknown(stop, Stuck { layout, boxes })),
            };
            self.passes.push(Pass {
                layout,
                cell_size: grid.size,
                cell_degrees: 360.0 / f64::from(grid.headings),
                cells_in_doubt: doubt.cells,
                starts_in_doubt: doubt.starts.iter().map(|(_, cells)| cells.count()).sum(),
            });
            if doubt.starts.is_empty() {
                return Ok(Ending::Proved);
            }
            self.suspects = self.draw_suspects(&grid, &doubt.starts, layout, level);
            if let Some(crash) = self.falsifier.crash_among(&self.suspects, self.limits)? {
                return Ok(Ending::Refuted(crash));
            }
            boxes = map_of(&grid, &doubt.ways, bounds);
            within = Some(doubt.finer_places());
        }
        // A search that was cut short might yet have found the crash.
        let stop = if self.falsifier.was_cut_short() { Stop::Time } else { Stop::Precision };
        Ok(Ending::Unknown(stop, Stuck { layout, boxes }))
    }

    fn doubt(&self, plant: &Plant, level: u32, within: Option<&[Place]>) -> Result<(Grid, Doubt), Stop> {
        let rules = Rules::new(self.controller, COUNTED_STEPS << level, plant.robot.delay, self.limits)?;
        let mut model = Model::new(plant, &rules, self.errors, level)?;
        model.check_listed_starts(self.limits)?;
        self.limits.check_time()?;
        let doubt = Floods::doubt(&mut model, within, self.limits)?;
        Ok((model.grid, doubt))
    }

    fn draw_suspects(&self, grid: &Grid, starts: &[(Place, Cells)], layout: usize, level: u32) -> Vec<Start> {
        let mut random = Random::new(self.falsifier.seed, level.into());
        let draw = |_| {
            let &(place, cells) = random.pick(starts);
            let cell = cells.iter().nth(random.below(cells.count() as usize)).expect("it is below their count");
            let within = Point::new(random.around_zero(0.5), random.around_zero(0.5)) * grid.size;
            let Point { x, y } = grid.middle_of(place.tile) + centre_of(cell, grid.size) + within;
            let heading = (f64::from(place.heading) + random.unit()) * 360.0 / f64::from(grid.headings);
            Start { layout: Some(layout), ..Start::at([x, y, heading]) }
        };
        // A cell at the edge of the start set lies partly outside it.
        (0..8 * SUSPECTS).map(draw).filter(|start| self.falsifier.is_start(start)).take(SUSPECTS).collect()
    }
}

/// The squares that hold a cell of any heading, joined into rows.
fn map_of(grid: &Grid, places: &[(Place, Cells)], [x0, y0, x1, y1]: [f64; 4]) -> Vec<[f64; 4]> {
    let side = ((x1 - x0).max(y1 - y0) / MAP_SQUARES).max(grid.size);
    let mut squares = BTreeSet::new();
    for of_tile in places.chunk_by(|a, b| a.0.tile == b.0.tile) {
        for cell in of_tile.iter().fold(Cells::NONE, |all, (_, cells)| all | *cells).iter() {
            let centre = grid.middle_of(of_tile[0].0.tile) + centre_of(cell, grid.size);
            squares.insert([centre.y - y0, centre.x - x0].map(|along| (along / side) as u32));
        }
    }
    let squares = Vec::from_iter(squares);
    let at = |origin: f64, index: u32| origin + side * f64::from(index);
    let as_box = |run: &[[u32; 2]]| {
        let [row, column] = run[0];
        [at(x0, column), at(y0, row), at(x0, column + run.len() as u32), at(y0, row + 1)]
    };
    squares.chunk_by(|a, b| [a[0], a[1] + 1] == *b).map(as_box).collect()
}
