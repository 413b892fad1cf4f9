//! Finds the cells that a crash could pass through: back from the walls, then forward from the starts.
//!
//! A trial that crashes has a last moment at which it could just as well have started. Only the
//! way from there matters, so the flood does not go back through cells that hold nothing but starts.

use super::cells::{Cells, SIDE, tiles_crossed};
use super::grid::{Place, Tile};
use super::model::{Model, TABLE_OVERHEAD};
use crate::{Limits, Stop};
use glassbot_simulation::geometry::Point;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

/// A place, and a mode of the controller.
type Key = (Place, u32);

/// A growing set of cells, which remembers those that have yet to be followed up.
#[derive(Default)]
struct Flood {
    places: FxHashMap<Key, u32>,
    /// For each key: all its cells, and the new ones.
    cells: Vec<[Cells; 2]>,
    waiting: VecDeque<(Key, u32)>,
}

impl Flood {
    fn get(&self, key: Key) -> Cells {
        self.places.get(&key).map_or(Cells::NONE, |&index| self.cells[index as usize][0])
    }

    fn add(&mut self, key: Key, cells: Cells) {
        if cells.is_empty() {
            return;
        }
        let index = *self.places.entry(key).or_insert_with(|| {
            self.cells.push([Cells::NONE; 2]);
            self.cells.len() as u32 - 1
        });
        let [all, new] = &mut self.cells[index as usize];
        let added = cells & !*all;
        if new.is_empty() && !added.is_empty() {
            self.waiting.push_back((key, index));
        }
        *all |= added;
        *new |= added;
    }

    fn next(&mut self) -> Option<(Key, Cells)> {
        let (key, index) = self.waiting.pop_front()?;
        Some((key, std::mem::take(&mut self.cells[index as usize][1])))
    }

    fn iter(&self) -> impl Iterator<Item = (Key, Cells)> {
        self.places.iter().map(|(&key, &index)| (key, self.cells[index as usize][0]))
    }

    fn bytes(&self) -> usize {
        self.cells.len() * (2 * size_of::<[Cells; 2]>() + TABLE_OVERHEAD * size_of::<(Key, u32)>())
    }
}

/// What one grid could not clear. Both lists are sorted.
#[derive(Default)]
pub struct Doubt {
    pub starts: Vec<(Place, Cells)>,
    /// Every cell on a way from one of those starts to a wall.
    pub ways: Vec<(Place, Cells)>,
    /// How many cells of pose and mode were found to lead to a wall, perhaps.
    pub cells: u64,
}

impl Doubt {
    /// The places of the next finer grid that cover the ways.
    pub fn finer_places(&self) -> Vec<Place> {
        let mut places = Vec::new();
        for &(Place { tile: [x, y], heading }, cells) in &self.ways {
            for [right, up] in [[0, 0], [0, 1], [1, 0], [1, 1]].into_iter().filter(|&it| cells.meets_quarter(it)) {
                places.extend(
                    [0, 1].map(|half| Place { tile: [2 * x + right, 2 * y + up], heading: 2 * heading + half }),
                );
            }
        }
        places
    }
}

/// Each tile that a shift can lead into, with the shift as it is seen from there.
fn landings([x, y]: Tile, [along_x, along_y]: [[i32; 2]; 2]) -> impl Iterator<Item = (Tile, [[i32; 2]; 2])> {
    tiles_crossed(along_x).flat_map(move |right| {
        let seen = move |up: i32| [along_x.map(|by| by - right * SIDE), along_y.map(|by| by - up * SIDE)];
        tiles_crossed(along_y).map(move |up| ([x + right, y + up], seen(up)))
    })
}

fn reversed(shift: [[i32; 2]; 2]) -> [[i32; 2]; 2] {
    shift.map(|[low, high]| [-high, -low])
}

pub struct Floods<'a, 'm> {
    model: &'a mut Model<'m>,
    limits: &'a Limits<'a>,
    /// Where a coarser grid left doubt, if there was one.
    within: Option<FxHashSet<Place>>,
    /// The cells from which a crash may follow.
    doomed: Flood,
}

impl<'a, 'm> Floods<'a, 'm> {
    /// `within` is where a coarser grid left doubt, if there was one.
    pub fn doubt(model: &'a mut Model<'m>, within: Option<&[Place]>, limits: &'a Limits<'a>) -> Result<Doubt, Stop> {
        let set = within.map(|places| places.iter().copied().collect());
        let mut floods = Self { model, limits, within: set, doomed: Flood::default() };
        match within {
            Some(places) => places.iter().try_for_each(|&place| floods.doom_last_steps(place))?,
            None => floods.doom_all_last_steps()?,
        }
        floods.go_back()?;
        floods.go_forward()
    }

    fn check_limits(&self, more_bytes: usize) -> Result<(), Stop> {
        let within = self.within.as_ref().map_or(0, |places| places.len() * TABLE_OVERHEAD * size_of::<Place>());
        self.limits.check(self.model.bytes + self.doomed.bytes() + within + more_bytes)
    }

    fn doom_all_last_steps(&mut self) -> Result<(), Stop> {
        let [_, _, x1, y1] = self.model.floor.solids.bounds;
        let ([columns, rows], _) = self.model.grid.locate(Point::new(x1, y1));
        for tile in (0..=columns).flat_map(|x| (0..=rows).map(move |y| [x, y])) {
            self.check_limits(0)?;
            if !self.model.floor.is_far_from_walls(&self.model.grid, tile) && !self.model.ground(tile).open.is_empty() {
                (0..self.model.grid.headings).try_for_each(|heading| self.doom_last_steps(Place { tile, heading }))?;
            }
        }
        Ok(())
    }

    /// Marks the cells of a place from which one step may end too near a wall.
    fn doom_last_steps(&mut self, place: Place) -> Result<(), Stop> {
        let (rules, model) = (self.model.rules, &mut *self.model);
        for (commands, links) in rules.links_driving.iter().enumerate() {
            if model.moves[commands].stays {
                continue;
            }
            let mut cells = Cells::NONE;
            for (tile, shift) in landings(place.tile, model.hops[commands].shifts[place.heading as usize]) {
                let [x, y] = reversed(shift);
                cells |= model.ground(tile).unsafe_landing.moved(x, y);
            }
            cells = cells & model.ground(place.tile).open;
            for link in links.iter().filter(|_| !cells.is_empty()) {
                self.doomed.add((place, link.from), cells & model.choosing(place, link.choice));
            }
        }
        self.check_limits(0)
    }

    fn go_back(&mut self) -> Result<(), Stop> {
        let rules = self.model.rules;
        while let Some(((after, mode), mut cells)) = self.doomed.next() {
            let model = &mut *self.model;
            if rules.is_first(mode) {
                cells = cells & !model.ground(after.tile).only_starts;
            }
            for link in rules.links_to[mode as usize].iter().filter(|_| !cells.is_empty()) {
                let [least, most] = model.hops[link.commands].headings;
                for turn in least..=most {
                    let heading = (after.heading - turn).rem_euclid(model.grid.headings);
                    let shift = model.hops[link.commands].shifts[heading as usize];
                    for (tile, [x, y]) in landings(after.tile, reversed(shift)) {
                        let (place, before) = (Place { tile, heading }, cells.moved(x, y));
                        if before.is_empty() || self.within.as_ref().is_some_and(|places| !places.contains(&place)) {
                            continue;
                        }
                        let before = before & model.ground(tile).open;
                        if !before.is_empty() {
                            self.doomed.add((place, link.from), before & model.choosing(place, link.choice));
                        }
                    }
                }
            }
            self.check_limits(0)?;
        }
        Ok(())
    }

    fn go_forward(self) -> Result<Doubt, Stop> {
        let (rules, mut ways) = (self.model.rules, Flood::default());
        for (key @ (place, _), cells) in self.doomed.iter().filter(|((_, mode), _)| rules.is_first(*mode)) {
            ways.add(key, cells & self.model.starts(place));
            self.check_limits(2 * ways.bytes())?;
        }
        let starts = whatever_the_mode(&ways);
        while let Some(((before, mode), cells)) = ways.next() {
            for link in &rules.links_from[mode as usize] {
                let cells = cells & self.model.choosing(before, link.choice);
                let hop = &self.model.hops[link.commands];
                let shift = hop.shifts[before.heading as usize];
                for (tile, [x, y]) in landings(before.tile, shift).filter(|_| !cells.is_empty()) {
                    let after = cells.moved(x, y);
                    for turn in (hop.headings[0]..=hop.headings[1]).filter(|_| !after.is_empty()) {
                        let heading = (before.heading + turn).rem_euclid(self.model.grid.headings);
                        let key = (Place { tile, heading }, link.to);
                        ways.add(key, after & self.doomed.get(key));
                    }
                }
            }
            // The lists that are made of this flood take as much again.
            self.check_limits(2 * ways.bytes())?;
        }
        let cells = self.doomed.iter().map(|(_, cells)| cells.count()).sum();
        Ok(Doubt { starts, ways: whatever_the_mode(&ways), cells })
    }
}

fn whatever_the_mode(flood: &Flood) -> Vec<(Place, Cells)> {
    let mut places: Vec<(Place, Cells)> = flood.iter().map(|((place, _), cells)| (place, cells)).collect();
    places.sort_unstable_by_key(|&(place, _)| place);
    places.dedup_by(|later, kept| {
        let is_same = later.0 == kept.0;
        kept.1 |= if is_same { later.1 } else { Cells::NONE };
        is_same
    });
    places
}
