//! Safety from anywhere: a breadth-first search from the faults backward, which must die out before it meets a start.
//!
//! If it meets one, it goes on for a while outside the start set. A forward search within the marked cells then finds
//! those that can be on a path from a start to a fault. The rest are ruled out, on all finer grids too.

use super::cells::CellMask;
use super::model::Abstraction;
use super::plane::{CellsByMode, Plane, bytes_of};
use super::search::{Layer, Search};
use super::tiles::TileSet;
use super::{Analysis, Doubt};
use crate::limits::{Limits, Stop};
use rayon::prelude::*;

/// Once a start is met, a search that goes on rules out more. It takes at least this many more steps,
const MORE_STEPS: u32 = 4;
/// and ends when it has expanded this many tiles for each grid so far, since finer grids have more to gain.
const TILES_PER_GRID: usize = 35_000;

/// What the coarser grids have shown.
pub struct Pruning {
    /// [`TILES_PER_GRID`], unless a test lowers it. Any number is sound.
    pub tiles_per_grid: usize,
    /// For each grid and heading, cells that are on no path from a start to a fault.
    pub ruled_out: Vec<Vec<CellsByMode>>,
    /// The faults of the last grid in which such a path may end.
    faults: Option<Layer>,
}

impl Default for Pruning {
    fn default() -> Self {
        Self { tiles_per_grid: TILES_PER_GRID, ruled_out: Vec::new(), faults: None }
    }
}

impl Pruning {
    pub fn bytes(&self) -> usize {
        self.ruled_out.iter().flatten().map(bytes_of).sum::<usize>() + self.faults.as_ref().map_or(0, Layer::bytes)
    }
}

/// The faults that coarser grids have not ruled out, in every mode that a trial can be in.
fn first_layer(search: &mut Search, coarser: Option<&Layer>) -> Result<Layer, Stop> {
    let model = search.model;
    let headings = (0..model.grid.headings).into_par_iter();
    let faults_in =
        |plane: &mut Plane, set: &TileSet| plane.filtered(set, |plane, site, cells| cells & plane.faults(site));
    if let Some(Layer(coarser)) = coarser {
        return search.each_plane(headings, |plane, heading| {
            let sets = &coarser[heading * coarser.len() / model.grid.headings];
            sets.iter().map(|(mode, set)| (*mode, faults_in(plane, &set.enlarged()))).collect()
        });
    }
    let mut candidates = TileSet::default();
    for tile in model.tiles() {
        model.meter.check()?;
        if model.site(tile).is_some_and(|site| !site.faults.is_empty() || !site.drops.is_empty()) {
            candidates.push(tile, CellMask::ALL);
        }
    }
    let modes = &model.system.modes;
    let is_entered = |&mode: &usize| mode < modes.first_count || !modes.arrivals_at[mode].is_empty();
    search.each_plane(headings, |plane, _| {
        let faults = faults_in(plane, &candidates);
        (0..modes.count()).filter(is_entered).map(|mode| (mode, faults.clone())).collect()
    })
}

/// A forward search through the marked cells, which unmarks those that it passes.
#[derive(Default)]
struct Sweep {
    layer: Layer,
    /// The faults among them.
    faults: Vec<Layer>,
}

impl Sweep {
    fn step(&mut self, search: &mut Search) -> Result<(), Stop> {
        let next = search.successors(&self.layer, Plane::unmark)?;
        search.discard(std::mem::take(&mut self.layer));
        self.add(search, next)
    }

    /// Goes on from these cells too, which have been unmarked.
    fn add(&mut self, search: &mut Search, layer: Layer) -> Result<(), Stop> {
        self.faults.push(search.filtered(&layer, |plane, site, _, cells| cells & plane.faults(site))?);
        self.layer = match std::mem::take(&mut self.layer) {
            own if own.is_empty() => layer,
            own => search.union(vec![own, layer])?,
        };
        Ok(())
    }
}

/// Searches one grid, and adds what it rules out to `pruning`.
pub fn analyse(model: &Abstraction, pruning: &mut Pruning, limits: &Limits) -> Result<Analysis, Stop> {
    let search = &mut Search::new(model, limits);
    let is_first = |mode: usize| mode < model.system.modes.first_count;
    let faults = first_layer(search, pruning.faults.as_ref())?;
    let mut layer = search.each_set(&faults, Plane::mark)?;
    search.discard(faults);
    let (mut steps, mut cells, mut tiles) = (0, 0, 0);
    // Marked cells whose predecessors are not searched.
    let mut cut_off = Vec::new();
    let mut fewest_steps = None;
    while !layer.is_empty() {
        cells += layer.cell_count();
        tiles += layer.tile_count();
        if fewest_steps.is_none() {
            let met = search.filtered_in(&layer, is_first, |plane, site, _, cells| cells & plane.starts(site))?;
            fewest_steps = (!met.is_empty()).then_some(steps);
            search.discard(met);
        }
        if let Some(fewest) = fewest_steps {
            if steps >= fewest + MORE_STEPS && tiles >= pruning.tiles_per_grid * (pruning.ruled_out.len() + 1) {
                break;
            }
            cut_off.push(search.take_from(&mut layer, |plane, site| plane.starts(site))?);
        }
        let next = search.predecessors(&layer, &pruning.ruled_out)?;
        search.discard(std::mem::replace(&mut layer, next));
        steps += 1;
    }
    let Some(fewest_steps) = fewest_steps else { return Ok(Analysis { cells, doubt: None, steps: None }) };

    // The quickest failures show where the doubt is.
    cut_off.push(layer);
    let cut_off = search.union(cut_off)?;
    let starts = search.filtered_in(&cut_off, is_first, |plane, site, _, cells| cells & plane.starts(site))?;
    let mut sweep = Sweep::default();
    let sources = search.each_set(&starts, Plane::unmark)?;
    sweep.add(search, sources)?;
    for _ in 0..fewest_steps {
        sweep.step(search)?;
    }
    sweep.faults = vec![search.union(std::mem::take(&mut sweep.faults))?];
    let doubt = Doubt {
        starts: starts.poses(),
        ends: sweep.faults[0].poses(),
        safe_steps: u32::saturating_sub(fewest_steps, 1),
    };

    // A path may also come in through any cell at which the search was cut off.
    let sources = search.each_set(&cut_off, Plane::unmark)?;
    [starts, cut_off].into_iter().for_each(|layer| search.discard(layer));
    sweep.add(search, sources)?;
    while !sweep.layer.is_empty() {
        sweep.step(search)?;
    }
    pruning.faults = Some(search.union(sweep.faults)?);
    pruning.ruled_out.push(std::mem::take(&mut search.planes).into_par_iter().map(Plane::into_marked).collect());
    Ok(Analysis { cells, doubt: Some(doubt), steps: None })
}
