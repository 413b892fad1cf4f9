//! Reachability analysis on one grid. It computes the backward reachable set of the walls, and then the part of it
//! that is forward reachable from a start: the unresolved set. Both are worklist fixed points.
//!
//! A trial that crashes has a last pose at which it could also have started. Only the path from there matters, so the
//! backward search stops at cells that hold nothing but starts.

use super::cells::{CellMask, SIDE, tiles_crossed};
use super::grid::{PoseTile, Tile};
use super::model::{Abstraction, TABLE_OVERHEAD};
use crate::limits::{Limits, Stop};
use glassbot_simulation::geometry::Point;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

/// A tile of poses, and a mode of the controller: its state, timer and delayed commands.
type Key = (PoseTile, u32);

/// The cells of one key that are in a set.
#[derive(Default)]
struct Reached {
    all: CellMask,
    /// Those that are still to be expanded.
    new: CellMask,
}

/// A growing set of cells, with a worklist of those that are still to be expanded.
#[derive(Default)]
struct CellSet {
    /// Each key's index in `cells`.
    places: FxHashMap<Key, u32>,
    cells: Vec<Reached>,
    worklist: VecDeque<(Key, u32)>,
}

impl CellSet {
    fn get(&self, key: Key) -> CellMask {
        self.places.get(&key).map_or(CellMask::NONE, |&index| self.cells[index as usize].all)
    }

    fn add(&mut self, key: Key, cells: CellMask) {
        if cells.is_empty() {
            return;
        }
        let index = *self.places.entry(key).or_insert_with(|| {
            self.cells.push(Reached::default());
            self.cells.len() as u32 - 1
        });
        let Reached { all, new } = &mut self.cells[index as usize];
        let added = cells & !*all;
        if new.is_empty() && !added.is_empty() {
            self.worklist.push_back((key, index));
        }
        *all |= added;
        *new |= added;
    }

    fn next(&mut self) -> Option<(Key, CellMask)> {
        let (key, index) = self.worklist.pop_front()?;
        Some((key, std::mem::take(&mut self.cells[index as usize].new)))
    }

    fn iter(&self) -> impl Iterator<Item = (Key, CellMask)> {
        self.places.iter().map(|(&key, &index)| (key, self.cells[index as usize].all))
    }

    fn bytes(&self) -> usize {
        self.cells.len() * (2 * size_of::<Reached>() + TABLE_OVERHEAD * size_of::<(Key, u32)>())
    }
}

/// The cells for which one grid could not rule out a crash. Both lists are sorted.
#[derive(Default)]
pub struct UnresolvedSet {
    /// The start cells in the backward reachable set.
    pub starts: Vec<(PoseTile, CellMask)>,
    /// Every cell on a path from one of those starts to a wall.
    pub paths: Vec<(PoseTile, CellMask)>,
    /// The size of the backward reachable set, in cells of pose and mode.
    pub cells: u64,
}

impl UnresolvedSet {
    /// The tiles of the next finer grid that cover the paths.
    pub fn finer_places(&self) -> Vec<PoseTile> {
        let mut places = Vec::new();
        for &(PoseTile { tile: [x, y], heading }, cells) in &self.paths {
            for [right, up] in
                [[0, 0], [0, 1], [1, 0], [1, 1]].into_iter().filter(|&quarter| cells.meets_quarter(quarter))
            {
                places.extend(
                    [0, 1].map(|half| PoseTile { tile: [2 * x + right, 2 * y + up], heading: 2 * heading + half }),
                );
            }
        }
        places
    }
}

/// Each tile that a range of shifts can lead into, with the shifts relative to that tile.
fn landings([x, y]: Tile, [along_x, along_y]: [[i32; 2]; 2]) -> impl Iterator<Item = (Tile, [[i32; 2]; 2])> {
    tiles_crossed(along_x).flat_map(move |right| {
        let seen = move |up: i32| [along_x.map(|by| by - right * SIDE), along_y.map(|by| by - up * SIDE)];
        tiles_crossed(along_y).map(move |up| ([x + right, y + up], seen(up)))
    })
}

fn reversed(shift: [[i32; 2]; 2]) -> [[i32; 2]; 2] {
    shift.map(|[low, high]| [-high, -low])
}

/// The state of the analysis on one grid.
pub struct Reachability<'a, 'm> {
    model: &'a mut Abstraction<'m>,
    limits: &'a Limits<'a>,
    /// The tiles that the coarser grid left unresolved, if there was one. The search stays inside them.
    within: Option<FxHashSet<PoseTile>>,
    /// The backward reachable set: the cells from which a crash may follow.
    backward_reachable: CellSet,
}

impl<'a, 'm> Reachability<'a, 'm> {
    /// Finds the unresolved set. `within` is the tiles that the coarser grid left unresolved, if there was one.
    pub fn analyse(
        model: &'a mut Abstraction<'m>,
        within: Option<&[PoseTile]>,
        limits: &'a Limits<'a>,
    ) -> Result<UnresolvedSet, Stop> {
        let set = within.map(|places| places.iter().copied().collect());
        let mut analysis = Self { model, limits, within: set, backward_reachable: CellSet::default() };
        match within {
            Some(places) => {
                for &place in places {
                    analysis.add_unsafe_steps(place)?;
                }
            }
            None => analysis.add_all_unsafe_steps()?,
        }
        analysis.search_backward()?;
        analysis.search_forward()
    }

    fn check_limits(&self, more_bytes: usize) -> Result<(), Stop> {
        let within = self.within.as_ref().map_or(0, |places| places.len() * TABLE_OVERHEAD * size_of::<PoseTile>());
        self.limits.check(self.model.bytes + self.backward_reachable.bytes() + within + more_bytes)
    }

    fn add_all_unsafe_steps(&mut self) -> Result<(), Stop> {
        let [_, _, x1, y1] = self.model.free_space.solids.bounds;
        let ([columns, rows], _) = self.model.grid.locate(Point::new(x1, y1));
        for tile in (0..=columns).flat_map(|x| (0..=rows).map(move |y| [x, y])) {
            self.check_limits(0)?;
            if !self.model.free_space.is_far_from_walls(&self.model.grid, tile)
                && !self.model.masks(tile).open.is_empty()
            {
                for heading in 0..self.model.grid.headings {
                    self.add_unsafe_steps(PoseTile { tile, heading })?;
                }
            }
        }
        Ok(())
    }

    /// Adds the cells of a tile from which one step may end too near a wall.
    fn add_unsafe_steps(&mut self, place: PoseTile) -> Result<(), Stop> {
        let rules = self.model.rules;
        let model = &mut *self.model;
        for (commands, links) in rules.links_driving.iter().enumerate() {
            if model.moves[commands].stays {
                continue;
            }
            let mut cells = CellMask::NONE;
            for (tile, shift) in landings(place.tile, model.cell_moves[commands].shifts[place.heading as usize]) {
                let [x, y] = reversed(shift);
                cells |= model.masks(tile).unsafe_landing.moved(x, y);
            }
            cells = cells & model.masks(place.tile).open;
            for link in links.iter().filter(|_| !cells.is_empty()) {
                self.backward_reachable.add((place, link.from), cells & model.choosing(place, link.choice));
            }
        }
        self.check_limits(0)
    }

    /// Adds predecessors to the backward reachable set until there are no new ones.
    fn search_backward(&mut self) -> Result<(), Stop> {
        let rules = self.model.rules;
        while let Some(((after, mode), mut cells)) = self.backward_reachable.next() {
            let model = &mut *self.model;
            if rules.is_first(mode) {
                cells = cells & !model.masks(after.tile).only_starts;
            }
            for link in rules.links_to[mode as usize].iter().filter(|_| !cells.is_empty()) {
                let [least, most] = model.cell_moves[link.commands].headings;
                for turn in least..=most {
                    let heading = (after.heading - turn).rem_euclid(model.grid.headings);
                    let shift = model.cell_moves[link.commands].shifts[heading as usize];
                    for (tile, [x, y]) in landings(after.tile, reversed(shift)) {
                        let place = PoseTile { tile, heading };
                        let before = cells.moved(x, y);
                        if before.is_empty() || self.within.as_ref().is_some_and(|places| !places.contains(&place)) {
                            continue;
                        }
                        let before = before & model.masks(tile).open;
                        if !before.is_empty() {
                            self.backward_reachable
                                .add((place, link.from), before & model.choosing(place, link.choice));
                        }
                    }
                }
            }
            self.check_limits(0)?;
        }
        Ok(())
    }

    /// Follows successors from the start cells, inside the backward reachable set.
    fn search_forward(self) -> Result<UnresolvedSet, Stop> {
        let rules = self.model.rules;
        let mut paths = CellSet::default();
        for (key @ (place, _), cells) in self.backward_reachable.iter().filter(|((_, mode), _)| rules.is_first(*mode)) {
            paths.add(key, cells & self.model.starts(place));
            self.check_limits(2 * paths.bytes())?;
        }
        let starts = union_over_modes(&paths);
        while let Some(((before, mode), cells)) = paths.next() {
            for link in &rules.links_from[mode as usize] {
                let cells = cells & self.model.choosing(before, link.choice);
                let cell_move = &self.model.cell_moves[link.commands];
                let shift = cell_move.shifts[before.heading as usize];
                for (tile, [x, y]) in landings(before.tile, shift).filter(|_| !cells.is_empty()) {
                    let after = cells.moved(x, y);
                    for turn in (cell_move.headings[0]..=cell_move.headings[1]).filter(|_| !after.is_empty()) {
                        let heading = (before.heading + turn).rem_euclid(self.model.grid.headings);
                        let key = (PoseTile { tile, heading }, link.to);
                        paths.add(key, after & self.backward_reachable.get(key));
                    }
                }
            }
            // The lists that are made from this set take as much memory again.
            self.check_limits(2 * paths.bytes())?;
        }
        let cells = self.backward_reachable.iter().map(|(_, cells)| cells.count()).sum();
        Ok(UnresolvedSet { starts, paths: union_over_modes(&paths), cells })
    }
}

/// The union of a set's cells over all modes, sorted by tile.
fn union_over_modes(set: &CellSet) -> Vec<(PoseTile, CellMask)> {
    let mut places: Vec<(PoseTile, CellMask)> = set.iter().map(|((place, _), cells)| (place, cells)).collect();
    places.sort_unstable_by_key(|&(place, _)| place);
    places.dedup_by(|(place, cells), (kept_place, kept_cells)| {
        let is_same = place == kept_place;
        if is_same {
            *kept_cells |= *cells;
        }
        is_same
    });
    places
}
