//! Proves a property of every trial, by reachability analysis with abstraction refinement.
//!
//! Poses (x, y, heading) are cut into the cells of a grid. Interval bounds on readings and moves give a transition
//! relation on cells that over-approximates the simulator. If no chain of its steps leads from a start to a fault, that
//! is a proof. Otherwise the starts of such chains are simulated in search of a counterexample, and the grid is
//! refined. docs/checking.md gives the argument for soundness.

mod backward;
mod cells;
mod creep;
mod doubt;
mod forward;
mod grid;
mod interval;
mod lights;
mod model;
mod modes;
mod motors;
mod moves;
mod patches;
mod plane;
mod plant;
mod rays;
mod readings;
mod response;
mod search;
mod sites;
#[cfg(test)]
mod tests;
mod tiles;

use crate::error_bounds::Errors;
use crate::falsify::Falsifier;
use crate::found_start::FoundStart;
use crate::limits::{Limits, Stop};
use crate::rules::Rules;
use crate::spot::Spot;
use backward::Pruning;
use doubt::{Doubt, map_of, random_poses};
use glassbot_controllers::Controller;
use glassbot_simulation::{Random, Start, Task, ValidationError};
use grid::PoseGrid;
use model::{Abstraction, ClosedLoop};
use plant::{Aim, Plant};
use serde::{Deserialize, Serialize};

/// The number of grids. The finest has cells of 1/512 of the robot's radius.
const LEVELS: u32 = 7;
/// A timer is followed step by step this far.
const COUNTED_STEPS: u16 = 64;
/// How many of the starts that a grid leaves in doubt are simulated.
const SIMULATED_STARTS: usize = 256;
/// How many poses are looked at, to say where a proof stuck.
const SPOTS: usize = 64;

/// The result of the reachability analysis on one grid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pass {
    /// The index of the arena or layout.
    pub layout: usize,
    /// The side of a cell, in the task's unit of length.
    pub cell_size: f64,
    /// The range of headings in a cell.
    pub cell_degrees: f64,
    /// The cells of pose and memory that the search visited.
    #[serde(rename = "cells_in_doubt")]
    pub unresolved_cells: u64,
    /// The cells of starts from which it could not rule out a failure. 0 means that the layout is proved.
    #[serde(rename = "starts_in_doubt")]
    pub unresolved_starts: u64,
}

/// Where a failure was neither ruled out nor found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stuck {
    /// The index of the arena or layout.
    pub layout: usize,
    /// Boxes that cover the robot's centre where it may first fail, each as x0, y0, x1, y1.
    pub boxes: Vec<[f64; 4]>,
    /// A typical pose among those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spot: Option<Spot>,
}

/// How an attempt at a proof ended.
pub enum ProofOutcome {
    Proved,
    Refuted(FoundStart),
    Unknown(Stop, Option<Stuck>),
}

/// The result of the search of one grid.
struct Analysis {
    cells: u64,
    /// Nothing if it is a proof.
    doubt: Option<Doubt>,
    /// For a proof of arrival, the most steps that it takes.
    steps: Option<u32>,
}

/// What the grids of a proof have shown so far.
#[derive(Default)]
pub struct Findings {
    pub passes: Vec<Pass>,
    /// Random starts from those that the last grid left in doubt.
    pub unresolved_starts: Vec<Start>,
    /// If the verdict is not proved, no trial crashes or leaves its zone in this many steps.
    pub safe_steps: Option<u32>,
    /// If an arrival is proved, no trial takes more steps.
    pub arrival_steps: Option<u32>,
}

/// The refinement loop.
pub struct Prover<'a> {
    pub falsifier: &'a Falsifier<'a>,
    /// The falsifier's task, with the robot that the proof is about.
    pub task: &'a Task,
    /// A machine or Q-table that drives exactly as the falsifier's controller does.
    pub controller: &'a Controller,
    pub errors: Errors,
    pub limits: &'a Limits<'a>,
}

/// Searches one grid, in the direction that suits the starts and the aim.
fn analyse(model: &Abstraction, pruning: &mut Pruning, limits: &Limits) -> Result<Analysis, Stop> {
    let plant = model.system.plant;
    match plant.aim {
        Aim::Reach(_, within) => forward::analyse_arrival(model, within, limits),
        Aim::Nothing | Aim::StayIn(_) if plant.is_searched_backward() => backward::analyse(model, pruning, limits),
        Aim::Nothing | Aim::StayIn(_) => forward::analyse_safety(model, limits),
    }
}

impl Prover<'_> {
    pub fn prove(&self, findings: &mut Findings) -> Result<ProofOutcome, ValidationError> {
        let rules = match Rules::new(self.controller, COUNTED_STEPS, self.limits) {
            Ok(rules) => rules,
            Err(stop) => return Ok(ProofOutcome::Unknown(stop, None)),
        };
        let layouts = &self.falsifier.world.layouts;
        for (index, layout) in layouts.iter().enumerate() {
            let plant = Plant::new(self.task, layout, self.falsifier.property, self.errors);
            let outcome = self.prove_in(&plant, &rules, index, findings)?;
            if !matches!(outcome, ProofOutcome::Proved) {
                // Nothing is known of the layouts that were not tried.
                findings.safe_steps = findings.safe_steps.filter(|&steps| steps > 0 && index + 1 == layouts.len());
                findings.arrival_steps = None;
                return Ok(outcome);
            }
            (findings.unresolved_starts, findings.safe_steps) = Default::default();
        }
        Ok(ProofOutcome::Proved)
    }

    /// Tries each model of one layout, for as long as they end too coarse or too large.
    fn prove_in(
        &self,
        plant: &Plant,
        rules: &Rules,
        layout: usize,
        findings: &mut Findings,
    ) -> Result<ProofOutcome, ValidationError> {
        let systems = match ClosedLoop::alternatives(plant, rules, self.limits) {
            Ok(systems) => systems,
            Err(stop) => return Ok(ProofOutcome::Unknown(stop, None)),
        };
        let mut outcome = self.refine(&systems[0], layout, findings)?;
        for system in &systems[1..] {
            if matches!(outcome, ProofOutcome::Unknown(Stop::Memory | Stop::Precision, _)) {
                outcome = self.refine(system, layout, findings)?;
            }
        }
        Ok(outcome)
    }

    /// Tries ever finer grids on one layout.
    fn refine(
        &self,
        system: &ClosedLoop,
        layout: usize,
        findings: &mut Findings,
    ) -> Result<ProofOutcome, ValidationError> {
        let mut pruning = Pruning::default();
        let mut stuck = None;
        for level in 0..LEVELS {
            let analysed = Abstraction::new(system, level, pruning.bytes(), self.limits)
                .and_then(|model| Ok((model.grid, analyse(&model, &mut pruning, self.limits)?)));
            let (grid, Analysis { cells, doubt, steps }) = match analysed {
                Ok(analysed) => analysed,
                Err(stop) => return Ok(ProofOutcome::Unknown(stop, stuck)),
            };
            findings.passes.push(Pass {
                layout,
                cell_size: grid.size,
                cell_degrees: 360.0 / grid.headings as f64,
                unresolved_cells: cells,
                unresolved_starts: doubt.iter().flat_map(|doubt| &doubt.starts).map(|set| set.count()).sum(),
            });
            let Some(doubt) = doubt else {
                findings.arrival_steps = findings.arrival_steps.max(steps);
                return Ok(ProofOutcome::Proved);
            };
            findings.safe_steps = findings.safe_steps.max(Some(doubt.safe_steps));
            findings.unresolved_starts = self.draw_starts(&grid, &doubt, layout, level);
            if let Some(failure) = self.falsifier.falsify(&findings.unresolved_starts, self.limits)? {
                return Ok(ProofOutcome::Refuted(failure));
            }
            stuck = Some(self.stuck(&grid, &doubt, layout));
        }
        // A search that was cut short might yet have found a failure.
        Ok(ProofOutcome::Unknown(if self.falsifier.was_cut_short() { Stop::Time } else { Stop::Precision }, stuck))
    }

    fn draw_starts(&self, grid: &PoseGrid, doubt: &Doubt, layout: usize, level: u32) -> Vec<Start> {
        let poses = random_poses(grid, &doubt.starts, Random::new(self.falsifier.seed, level.into()));
        let starts = poses.take(8 * SIMULATED_STARTS).map(|pose| Start { layout: Some(layout), ..Start::at(pose) });
        // A cell at the edge of the start set lies partly outside it.
        starts.filter(|start| self.falsifier.is_start(start)).take(SIMULATED_STARTS).collect()
    }

    fn stuck(&self, grid: &PoseGrid, doubt: &Doubt, layout: usize) -> Stuck {
        let solids = &self.falsifier.world.layouts[layout].solids;
        let poses = random_poses(grid, &doubt.ends, Random::new(self.falsifier.seed, LEVELS.into())).take(SPOTS);
        let spots: Vec<Spot> = poses.map(|pose| Spot::at(pose, &self.task.robot, self.controller, solids)).collect();
        Stuck { layout, boxes: map_of(grid, &doubt.ends, solids.bounds), spot: Spot::typical(&spots) }
    }
}
