//! Proves that no start leads to a crash, by reachability analysis with abstraction refinement.
//!
//! Poses (x, y, heading) are cut into the cells of a grid. Interval bounds on readings and moves give a transition
//! relation on cells that over-approximates the simulator. If no start cell is in the backward reachable set of the
//! walls, that is a proof. Otherwise the unresolved starts are simulated in search of a counterexample, and the grid
//! is refined over the unresolved set alone. docs/checking.md gives the argument for soundness.

mod cells;
mod grid;
mod model;
mod moves;
mod plant;
mod rays;
mod reachability;
mod readings;
#[cfg(test)]
mod tests;

use crate::error_bounds::Errors;
use crate::falsify::Falsifier;
use crate::found_start::FoundStart;
use crate::limits::{Limits, Stop};
use crate::rules::Rules;
use cells::{CellMask, centre_of};
use glassbot_controllers::Controller;
use glassbot_simulation::geometry::Point;
use glassbot_simulation::{Random, Start, ValidationError};
use grid::{PoseGrid, PoseTile};
use model::Abstraction;
use plant::Plant;
use reachability::{Reachability, UnresolvedSet};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// The number of grids. The finest has cells of 1/512 of the robot's radius.
const LEVELS: u32 = 7;
/// The first grid follows a timer step by step this far, and each later one twice as far.
const COUNTED_STEPS: u16 = 16;
/// How many of the starts that a grid leaves unresolved are simulated.
const SIMULATED_STARTS: usize = 1024;
/// The map of the unresolved set has this many squares along the arena's longer side.
const MAP_SQUARES: f64 = 128.0;

/// The result of the reachability analysis on one grid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pass {
    /// The index of the arena or layout.
    pub layout: usize,
    /// The side of a cell, in the task's unit of length.
    pub cell_size: f64,
    /// The range of headings in a cell.
    pub cell_degrees: f64,
    /// Cells of pose and memory from which a crash could not be ruled out.
    #[serde(rename = "cells_in_doubt")]
    pub unresolved_cells: u64,
    /// Those among them in which a trial can start. 0 means that the layout is proved.
    #[serde(rename = "starts_in_doubt")]
    pub unresolved_starts: u64,
}

/// A map of the unresolved set: positions on paths to a wall that were neither ruled out nor simulated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stuck {
    /// The index of the arena or layout.
    pub layout: usize,
    /// Boxes that cover the robot's centre on those paths, each as x0, y0, x1, y1.
    pub boxes: Vec<[f64; 4]>,
}

/// How an attempt at a proof ended.
pub enum ProofOutcome {
    Proved,
    Refuted(FoundStart),
    /// A robot within the stated errors crashes. The task itself has no such robot, so nothing replays.
    Impossible,
    Unknown(Stop, Stuck),
}

/// The refinement loop, and what it has found so far.
pub struct Prover<'a> {
    pub falsifier: &'a Falsifier<'a>,
    /// A machine or Q-table that drives exactly as the falsifier's controller does.
    pub controller: &'a Controller,
    pub errors: Errors,
    pub limits: &'a Limits<'a>,
    pub passes: Vec<Pass>,
    /// Random starts from those that the last grid left unresolved.
    pub unresolved_starts: Vec<Start>,
}

impl Prover<'_> {
    pub fn prove(&mut self) -> Result<ProofOutcome, ValidationError> {
        for layout in 0..self.falsifier.world.layouts.len() {
            match self.prove_layout(layout)? {
                ProofOutcome::Proved => self.unresolved_starts.clear(),
                other => return Ok(other),
            }
        }
        Ok(ProofOutcome::Proved)
    }

    fn prove_layout(&mut self, layout: usize) -> Result<ProofOutcome, ValidationError> {
        let world = self.falsifier.world;
        let plant = Plant::new(&world.task, &world.layouts[layout]);
        let bounds = plant.arena.bounds;
        if !plant.robot.is_whole {
            return Ok(ProofOutcome::Unknown(Stop::Imperfections, Stuck { layout, boxes: Vec::new() }));
        }
        let mut within = None;
        let mut boxes = vec![bounds];
        for level in 0..LEVELS {
            let (grid, unresolved) = match self.analyse(&plant, level, within.as_deref()) {
                Ok(found) => found,
                Err(stop) => return Ok(ProofOutcome::Unknown(stop, Stuck { layout, boxes })),
            };
            self.passes.push(Pass {
                layout,
                cell_size: grid.size,
                cell_degrees: 360.0 / f64::from(grid.headings),
                unresolved_cells: unresolved.cells,
                unresolved_starts: unresolved.starts.iter().map(|(_, cells)| cells.count()).sum(),
            });
            if unresolved.starts.is_empty() {
                return Ok(ProofOutcome::Proved);
            }
            self.unresolved_starts = self.draw_unresolved_starts(&grid, &unresolved.starts, layout, level);
            if let Some(crash) = self.falsifier.falsify(&self.unresolved_starts, self.limits)? {
                return Ok(ProofOutcome::Refuted(crash));
            }
            boxes = map_of(&grid, &unresolved.paths, bounds);
            within = Some(unresolved.finer_places());
        }
        // A search that was cut short might yet have found the crash.
        let stop = if self.falsifier.was_cut_short() { Stop::Time } else { Stop::Precision };
        Ok(ProofOutcome::Unknown(stop, Stuck { layout, boxes }))
    }

    /// Builds the abstraction at one level of refinement, and finds its unresolved set.
    fn analyse(
        &self,
        plant: &Plant,
        level: u32,
        within: Option<&[PoseTile]>,
    ) -> Result<(PoseGrid, UnresolvedSet), Stop> {
        let rules = Rules::new(self.controller, COUNTED_STEPS << level, plant.robot.delay, self.limits)?;
        let mut model = Abstraction::new(plant, &rules, self.errors, level)?;
        model.check_listed_starts(self.limits)?;
        self.limits.check_time()?;
        let unresolved = Reachability::analyse(&mut model, within, self.limits)?;
        Ok((model.grid, unresolved))
    }

    fn draw_unresolved_starts(
        &self,
        grid: &PoseGrid,
        starts: &[(PoseTile, CellMask)],
        layout: usize,
        level: u32,
    ) -> Vec<Start> {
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
        (0..8 * SIMULATED_STARTS)
            .map(draw)
            .filter(|start| self.falsifier.is_start(start))
            .take(SIMULATED_STARTS)
            .collect()
    }
}

/// Projects cells onto a coarse map of the floor, and joins neighbouring squares into rows.
fn map_of(grid: &PoseGrid, places: &[(PoseTile, CellMask)], [x0, y0, x1, y1]: [f64; 4]) -> Vec<[f64; 4]> {
    let side = ((x1 - x0).max(y1 - y0) / MAP_SQUARES).max(grid.size);
    let mut squares = BTreeSet::new();
    for of_tile in places.chunk_by(|(a, _), (b, _)| a.tile == b.tile) {
        let (PoseTile { tile, .. }, _) = of_tile[0];
        for cell in of_tile.iter().fold(CellMask::NONE, |all, (_, cells)| all | *cells).iter() {
            let centre = grid.middle_of(tile) + centre_of(cell, grid.size);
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
