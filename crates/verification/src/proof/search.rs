//! One step of the abstraction for a whole set of cells, forward or backward, on all cores.
//!
//! Each heading is worked on by one thread, which reads only the layer before. So no result depends on threads.

use super::cells::CellMask;
use super::model::Abstraction;
use super::plane::{CellsByMode, Place, Plane};
use super::sites::Site;
use super::tiles::TileSet;
use crate::limits::{Limits, Stop};
use rayon::prelude::*;

/// Sets of cells with one heading, each with its mode or arrival, sorted by that. None is empty.
pub type Sets = Vec<(usize, TileSet)>;

/// A set of cells and modes: the sets of each heading.
#[derive(Clone, Default)]
pub struct Layer(pub Vec<Sets>);

/// The union of the sets that have one key, for each key.
fn unions(mut parts: Vec<(usize, &TileSet)>) -> impl Iterator<Item = (usize, TileSet)> {
    parts.sort_unstable_by_key(|&(key, _)| key);
    let mut done = 0;
    std::iter::from_fn(move || {
        let &(key, _) = parts.get(done)?;
        let sets: Vec<&TileSet> = parts[done..].iter().take_while(|part| part.0 == key).map(|part| part.1).collect();
        done += sets.len();
        Some((key, TileSet::union_of(&sets)))
    })
}

/// Sorts sets by their keys, joins those with one key, and leaves out the empty ones.
pub fn joined(mut sets: Sets) -> Sets {
    sets.retain(|(_, set)| !set.is_empty());
    sets.sort_unstable_by_key(|&(key, _)| key);
    sets.dedup_by(|(key, set), (kept_key, kept)| {
        if key == kept_key {
            *kept = kept.union(set);
        }
        key == kept_key
    });
    sets
}

fn bytes_of(sets: &Sets) -> usize {
    sets.iter().map(|(_, set)| set.bytes()).sum()
}

impl Layer {
    fn sets(&self) -> impl Iterator<Item = &TileSet> {
        self.0.iter().flatten().map(|(_, set)| set)
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Vec::is_empty)
    }

    pub fn cell_count(&self) -> u64 {
        self.0.par_iter().flatten_iter().map(|(_, set)| set.count()).sum()
    }

    pub fn tile_count(&self) -> usize {
        self.sets().map(|set| set.tiles().len()).sum()
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(bytes_of).sum()
    }

    /// For each heading, the union over modes.
    pub fn poses(&self) -> Vec<TileSet> {
        self.0.par_iter().map(|sets| TileSet::union_of(&Vec::from_iter(sets.iter().map(|(_, set)| set)))).collect()
    }
}

/// The state of a search on one grid. Each layer that it gives is on the meter until it is discarded.
pub struct Search<'a> {
    pub model: &'a Abstraction<'a>,
    pub planes: Vec<Plane<'a>>,
    limits: &'a Limits<'a>,
}

impl<'a> Plane<'a> {
    /// The open cells of a set, with their tiles' places.
    ///
    /// Most look-ups miss the cache. They overlap if they are made in a loop of their own, here and in [`Plane::mark`].
    fn open_parts(&mut self, set: &TileSet) -> Vec<(Place<'a>, CellMask)> {
        let mut parts = Vec::with_capacity(set.tiles().len());
        for &(tile, cells) in set.tiles() {
            let Some(site) = self.model.site(tile) else { continue };
            let cells = cells & self.open(site);
            if !cells.is_empty() {
                parts.push((self.place(site), cells));
            }
        }
        parts
    }

    /// The cells that `keep` gives for each tile of a set. Tiles that no trial can get to are left out.
    #[inline(always)]
    pub fn filtered(
        &mut self,
        set: &TileSet,
        mut keep: impl FnMut(&mut Self, &'a Site, CellMask) -> CellMask,
    ) -> TileSet {
        let model = self.model;
        set.filtered(|tile, cells| model.site(tile).map_or(CellMask::NONE, |site| keep(self, site, cells)))
    }
}

impl<'a> Search<'a> {
    pub fn new(model: &'a Abstraction, limits: &'a Limits) -> Self {
        Self { model, planes: (0..model.grid.headings).map(|heading| Plane::new(model, heading)).collect(), limits }
    }

    /// Makes a layer from what `work` gives for each plane and its input.
    pub fn each_plane<T: Send>(
        &mut self,
        inputs: impl IndexedParallelIterator<Item = T>,
        work: impl Fn(&mut Plane<'a>, T) -> Sets + Sync,
    ) -> Result<Layer, Stop> {
        self.limits.check_time()?;
        let meter = &self.model.meter;
        let of_plane = |(plane, input): (&mut Plane<'a>, T)| {
            let sets = joined(work(plane, input));
            let growth = plane.growth() + bytes_of(&sets);
            if growth == 0 {
                return Ok(sets);
            }
            meter.add(growth);
            meter.check().map(|()| sets)
        };
        let results: Result<Vec<Sets>, Stop> = self.planes.par_iter_mut().zip(inputs).map(of_plane).collect();
        meter.check()?;
        results.map(Layer)
    }

    /// The sets that `work` gives for each mode and set of a layer.
    pub fn each_set(
        &mut self,
        layer: &Layer,
        work: impl Fn(&mut Plane<'a>, usize, &TileSet) -> TileSet + Sync,
    ) -> Result<Layer, Stop> {
        self.each_plane(layer.0.par_iter(), |plane, sets| {
            sets.iter().map(|&(mode, ref set)| (mode, work(plane, mode, set))).collect()
        })
    }

    /// The cells that `keep` gives for each mode and tile of a layer.
    pub fn filtered(
        &mut self,
        layer: &Layer,
        keep: impl Fn(&mut Plane<'a>, &'a Site, usize, CellMask) -> CellMask + Sync,
    ) -> Result<Layer, Stop> {
        self.filtered_in(layer, |_| true, keep)
    }

    /// The same for some modes only.
    pub fn filtered_in(
        &mut self,
        layer: &Layer,
        has_mode: impl Fn(usize) -> bool + Sync,
        keep: impl Fn(&mut Plane<'a>, &'a Site, usize, CellMask) -> CellMask + Sync,
    ) -> Result<Layer, Stop> {
        self.each_set(layer, |plane, mode, set| match has_mode(mode) {
            true => plane.filtered(set, |plane, site, cells| keep(plane, site, mode, cells)),
            false => TileSet::default(),
        })
    }

    /// Moves the cells that `part` gives for each tile out of a layer, into a new one.
    pub fn take_from(
        &mut self,
        layer: &mut Layer,
        part: impl Fn(&Plane<'a>, &'a Site) -> CellMask + Sync,
    ) -> Result<Layer, Stop> {
        let (model, bytes_before) = (self.model, layer.bytes());
        let taken = self.each_plane(layer.0.par_iter_mut(), |plane, sets| {
            let part = |tile| model.site(tile).map_or(CellMask::NONE, |site| part(plane, site));
            let taken = sets.iter_mut().map(|(mode, set)| (*mode, set.take(part))).collect();
            sets.retain(|(_, set)| !set.is_empty());
            taken
        })?;
        model.meter.free(bytes_before - layer.bytes());
        Ok(taken)
    }

    /// The union of any number of layers, which it discards.
    pub fn union(&mut self, layers: Vec<Layer>) -> Result<Layer, Stop> {
        let union = self.each_plane((0..self.planes.len()).into_par_iter(), |_, heading| {
            let parts = layers.iter().flat_map(|layer| &layer.0[heading]).map(|(mode, set)| (*mode, set));
            unions(parts.collect()).collect()
        })?;
        layers.into_iter().for_each(|layer| self.discard(layer));
        Ok(union)
    }

    pub fn discard(&self, layer: Layer) {
        self.model.meter.free(layer.bytes());
    }

    /// For each heading, the sets of a layer that `routes` sends there. A route is a key, and a range of turns.
    fn sent<'l, R: Iterator<Item = (usize, [i32; 2])>>(
        &self,
        layer: &'l Layer,
        routes: impl Fn(usize) -> R,
    ) -> Vec<Vec<(usize, &'l TileSet)>> {
        let mut inboxes = vec![Vec::new(); self.planes.len()];
        for (heading, sets) in layer.0.iter().enumerate() {
            for (key, set) in sets {
                for (key, [least, most]) in routes(*key) {
                    for turn in least..=most {
                        inboxes[self.model.grid.turned(heading, turn)].push((key, set));
                    }
                }
            }
        }
        inboxes
    }

    /// The open cells from which one step may lead into a layer, but for those that are marked or ruled out. It marks them.
    pub fn predecessors(&mut self, layer: &Layer, ruled_out: &[Vec<CellsByMode>]) -> Result<Layer, Stop> {
        let model = self.model;
        let modes = &model.system.modes;
        let back = |[least, most]: [i32; 2]| [-most, -least];
        let routes =
            |mode: usize| modes.arrivals_at[mode].iter().map(|&arrival| (arrival, back(model.moves[arrival].headings)));
        let inboxes = self.sent(layer, routes);
        self.each_plane(inboxes.into_par_iter(), |plane, inbox| {
            let (mut found, mut unmarked) = (Sets::new(), Vec::new());
            for (arrival, landings) in unions(inbox) {
                let shifts = model.moves[arrival].shifts(plane.heading, plane.facing).map(back);
                let parts = plane.open_parts(&landings.moved(shifts));
                for &link in &modes.arrivals[arrival].links {
                    unmarked
                        .extend(parts.iter().map(|&(place, cells)| (place, cells & !plane.marked(place, link.from))));
                    let mut set = TileSet::default();
                    for (place, cells) in unmarked.drain(..).filter(|(_, cells)| !cells.is_empty()) {
                        let cells = cells & !plane.ruled_out(place, link.from, ruled_out);
                        if !cells.is_empty() {
                            let new = plane.choosing(place, link, cells);
                            plane.flip(place, link.from, new);
                            set.push(place.tile(), new);
                        }
                    }
                    found.push((link.from, set));
                }
            }
            found
        })
    }

    /// The cells in which one step from a layer's open cells may end, and that `keep` gives for their mode.
    pub fn successors(
        &mut self,
        layer: &Layer,
        keep: impl Fn(&mut Plane<'a>, usize, &TileSet) -> TileSet + Sync,
    ) -> Result<Layer, Stop> {
        let model = self.model;
        let modes = &model.system.modes;
        // The sets of this layer go by arrival, and have the heading from before the step.
        let moved = self.each_plane(layer.0.par_iter(), |plane, sets| {
            let mut leaving = Sets::new();
            for (mode, set) in sets {
                let parts = plane.open_parts(set);
                for &link in &modes.links_from[*mode] {
                    let mut set = TileSet::default();
                    for &(place, cells) in &parts {
                        set.push(place.tile(), plane.choosing(place, link, cells));
                    }
                    leaving.push((link.arrival, set));
                }
            }
            let moved = |(arrival, set): (usize, TileSet)| {
                (arrival, set.moved(model.moves[arrival].shifts(plane.heading, plane.facing)))
            };
            joined(leaving).into_iter().map(moved).collect()
        })?;
        let inboxes =
            self.sent(&moved, |arrival| std::iter::once((modes.arrivals[arrival].to, model.moves[arrival].headings)));
        let landed = self.each_plane(inboxes.into_par_iter(), |plane, inbox| {
            unions(inbox).map(|(mode, set)| (mode, keep(plane, mode, &set))).collect()
        })?;
        self.discard(moved);
        Ok(landed)
    }
}
