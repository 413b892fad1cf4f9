//! Safety and arrival from the listed starts: a breadth-first search forward, which must never meet a fault.

use super::model::Abstraction;
use super::plane::Plane;
use super::search::{Layer, Search};
use super::tiles::TileSet;
use super::{Analysis, Doubt};
use crate::limits::{Limits, Stop};
use rayon::prelude::*;

/// The search for an arrival looks for a cycle once in this many steps.
const STEPS_PER_LOOK: u32 = 16;

fn first_layer(search: &mut Search) -> Result<Layer, Stop> {
    let model = search.model;
    search.each_plane((0..model.grid.headings).into_par_iter(), |_, heading| {
        let starts = model.listed_starts(heading);
        (0..model.system.modes.first_count).map(|mode| (mode, starts.clone())).collect()
    })
}

fn faults_in(search: &mut Search, layer: &Layer) -> Result<Layer, Stop> {
    search.filtered(layer, |plane, site, _, cells| cells & plane.faults(site))
}

/// The result if the search may end in these cells. No fault comes in the first `safe_steps`.
fn doubtful(starts: &Layer, ends: &Layer, cells: u64, safe_steps: u32) -> Analysis {
    Analysis { cells, doubt: Some(Doubt { starts: starts.poses(), ends: ends.poses(), safe_steps }), steps: None }
}

/// Marks every cell that a trial can reach, until there is no new one or one is a fault.
pub fn analyse_safety(model: &Abstraction, limits: &Limits) -> Result<Analysis, Stop> {
    let mut search = Search::new(model, limits);
    let starts = first_layer(&mut search)?;
    let mut layer = search.each_set(&starts, Plane::mark)?;
    let (mut steps, mut cells) = (0u32, 0);
    while !layer.is_empty() {
        cells += layer.cell_count();
        let faults = faults_in(&mut search, &layer)?;
        if !faults.is_empty() {
            return Ok(doubtful(&starts, &faults, cells, steps.saturating_sub(1)));
        }
        let next = search.successors(&layer, Plane::mark)?;
        search.discard(std::mem::replace(&mut layer, next));
        steps += 1;
    }
    Ok(Analysis { cells, doubt: None, steps: None })
}

/// Follows the cells in which a trial can be after each step, less those in the zone, until none is left.
pub fn analyse_arrival(model: &Abstraction, within: u32, limits: &Limits) -> Result<Analysis, Stop> {
    let mut search = Search::new(model, limits);
    let on_the_way = |plane: &mut Plane, _, set: &TileSet| {
        plane.filtered(set, |plane, site, cells| cells & (!site.arrived | plane.faults(site)))
    };
    let starts = first_layer(&mut search)?;
    let mut layer = search.filtered(&starts, |_, _, _, cells| cells)?;
    let mut earlier: Option<Layer> = None;
    let (mut steps, mut cells) = (0u32, 0);
    while !layer.is_empty() {
        cells += layer.cell_count();
        let faults = faults_in(&mut search, &layer)?;
        if !faults.is_empty() {
            return Ok(doubtful(&starts, &faults, cells, steps.saturating_sub(1)));
        }
        if steps == within {
            return Ok(doubtful(&starts, &layer, cells, steps));
        }
        if steps % STEPS_PER_LOOK == 0 {
            // A layer that holds all of an earlier one will do so again, and so is never empty.
            let copy = search.filtered(&layer, |_, _, _, cells| cells)?;
            let is_cycle = earlier.is_some();
            let both = search.union(earlier.take().into_iter().chain([copy]).collect())?;
            if is_cycle && both.cell_count() == layer.cell_count() {
                return Ok(doubtful(&starts, &layer, cells, steps));
            }
            search.discard(both);
            earlier = Some(search.filtered(&layer, |_, _, _, cells| cells)?);
        }
        let next = search.successors(&layer, on_the_way)?;
        search.discard(std::mem::replace(&mut layer, next));
        steps += 1;
    }
    Ok(Analysis { cells, doubt: None, steps: Some(steps) })
}
