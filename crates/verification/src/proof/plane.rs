//! The cells of one heading: what is known about each tile, and which cells a search has marked.
//!
//! One thread works on a plane at a time, so it needs no locks. Everything is computed on first use.

use super::cells::CellMask;
use super::model::Abstraction;
use super::modes::Link;
use super::readings::{Condition, InputTest, View};
use super::sites::Site;
use super::tiles::{Tile, TileSet};
use glassbot_simulation::geometry::Point;
use rustc_hash::FxHashMap;

/// Places in [`Plane::masks`] that all tiles share, and the mark of a mask that has not been computed.
const NONE: u32 = 0;
const ALL: u32 = 1;
const UNKNOWN: u32 = u32::MAX;
/// A row has this many columns for each mode: its marked cells, and its ruled-out ones.
const MODE_COLUMNS: usize = 2;

/// Cells of one heading, by tile and mode.
pub type CellsByMode = FxHashMap<(Tile, usize), CellMask>;

/// A tile of a plane.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    site: &'a Site,
    /// Where its row begins in [`Plane::rows`].
    row: usize,
}

impl Place<'_> {
    pub fn tile(self) -> Tile {
        self.site.tile
    }
}

pub struct Plane<'a> {
    pub model: &'a Abstraction<'a>,
    pub heading: usize,
    /// The middle heading, as a unit vector.
    pub facing: Point,
    places: FxHashMap<Tile, Place<'a>>,
    /// Places in `masks`. A tile's row has each mode's columns, and then each sensor test.
    rows: Vec<u32>,
    masks: Vec<CellMask>,
    /// Where a row's first sensor test is.
    tests_begin: usize,
    /// Its bytes when it was last asked.
    counted: usize,
}

/// Makes room for more, by an eighth. Doubling would leave much of a proof's memory unused.
fn make_room<T>(list: &mut Vec<T>, more: usize) {
    if list.len() + more > list.capacity() {
        list.reserve_exact(more + list.len() / 8 + 16);
    }
}

/// The bytes of a hash table, which fills at most seven eighths of its slots.
pub fn bytes_of<K, V>(table: &FxHashMap<K, V>) -> usize {
    table.capacity() * 8 / 7 * (size_of::<(K, V)>() + 1)
}

impl<'a> Plane<'a> {
    pub fn new(model: &'a Abstraction, heading: usize) -> Self {
        Self {
            model,
            heading,
            facing: model.grid.middle_heading(heading),
            places: FxHashMap::default(),
            rows: Vec::new(),
            masks: vec![CellMask::NONE, CellMask::ALL],
            tests_begin: MODE_COLUMNS * model.system.modes.count(),
            counted: 0,
        }
    }

    /// The bytes by which it has grown since it was last asked.
    pub fn growth(&mut self) -> usize {
        let lists = self.rows.capacity() * size_of::<u32>() + self.masks.capacity() * size_of::<CellMask>();
        let bytes = size_of::<Self>() + bytes_of(&self.places) + lists;
        bytes - std::mem::replace(&mut self.counted, bytes)
    }

    #[inline]
    pub fn place(&mut self, site: &'a Site) -> Place<'a> {
        if let Some(&place) = self.places.get(&site.tile) {
            return place;
        }
        let (row, width) = (self.rows.len(), self.tests_begin + self.model.system.readings.tests.len());
        make_room(&mut self.rows, width);
        self.rows.resize(row + width, UNKNOWN);
        self.rows[row..][..self.tests_begin].iter_mut().step_by(MODE_COLUMNS).for_each(|marked| *marked = NONE);
        self.places.insert(site.tile, Place { site, row });
        Place { site, row }
    }

    /// The mask that a row keeps in one column.
    #[inline(always)]
    fn cached(&mut self, place: Place, column: usize, compute: impl FnOnce(&Self) -> CellMask) -> CellMask {
        if self.rows[place.row + column] == UNKNOWN {
            self.rows[place.row + column] = match compute(self) {
                CellMask::NONE => NONE,
                CellMask::ALL => ALL,
                cells => self.keep(cells),
            };
        }
        self.masks[self.rows[place.row + column] as usize]
    }

    fn keep(&mut self, cells: CellMask) -> u32 {
        make_room(&mut self.masks, 1);
        self.masks.push(cells);
        self.masks.len() as u32 - 1
    }

    /// The cells in which a wheel is within `growth` times its uncertainty of a drop.
    fn near_drops(&self, site: &Site, growth: f64) -> CellMask {
        let grid = &self.model.grid;
        let to_wheel = Point::new(0.0, self.model.system.plant.robot.half_axle).turned(self.facing);
        let of_wheel = |at: Point| site.drops.within(grid.size, at, growth * grid.spread_at(to_wheel));
        of_wheel(site.middle + to_wheel) | of_wheel(site.middle - to_wheel)
    }

    /// The cells in which some pose may be safe.
    #[inline]
    pub fn open(&self, site: &Site) -> CellMask {
        if site.drops.is_empty() { site.open } else { site.open & !self.near_drops(site, -1.0) }
    }

    /// The cells in which some pose may be the first unsafe one of a trial.
    #[inline]
    pub fn faults(&self, site: &Site) -> CellMask {
        if site.drops.is_empty() { site.faults } else { site.faults | self.near_drops(site, 1.0) }
    }

    /// The cells in which a trial may start.
    #[inline]
    pub fn starts(&self, site: &Site) -> CellMask {
        match site.has_listed_starts {
            true => site.some_starts | self.model.listed_starts_in(site.tile, self.heading),
            false => site.some_starts,
        }
    }

    /// Those of `cells` in which the readings may lead the controller along a link.
    #[inline]
    pub fn choosing(&mut self, place: Place, link: Link, cells: CellMask) -> CellMask {
        let system = self.model.system;
        self.holding(
            place,
            system.readings.condition_of[link.choice],
            system.modes.modes[link.from].may_drop_out,
            cells,
        )
    }

    /// Those of `cells` in which a condition may hold. A cell that may lie on either side of a cut goes both ways.
    fn holding(&mut self, place: Place, condition: usize, may_drop_out: bool, cells: CellMask) -> CellMask {
        let readings = &self.model.system.readings;
        let (cut, halves) = match readings.conditions[condition] {
            Condition::Never => return CellMask::NONE,
            Condition::Always => return cells,
            Condition::Split { cut, halves } => (cut, halves),
        };
        let mut holding = CellMask::NONE;
        for (test, half) in readings.sides[cut].iter().zip(halves) {
            let undecided = cells & !holding;
            if !undecided.is_empty() && readings.conditions[half] != Condition::Never {
                let on_side = self.passing(place, test, may_drop_out, undecided);
                if !on_side.is_empty() {
                    holding |= self.holding(place, half, may_drop_out, on_side);
                }
            }
        }
        holding
    }

    /// Those of `cells` in which a test of an input may hold. Sensors are asked only while they can change that.
    #[inline(always)]
    fn passing(&mut self, place: Place, test: &InputTest, may_drop_out: bool, mut cells: CellMask) -> CellMask {
        for &each in &test.all {
            cells = cells & self.sensing(place, each, may_drop_out);
            if cells.is_empty() {
                return cells;
            }
        }
        let mut failing = if test.any.is_empty() { CellMask::NONE } else { cells };
        for &one in &test.any {
            failing = failing & !self.sensing(place, one, may_drop_out);
            if failing.is_empty() {
                break;
            }
        }
        cells & !failing
    }

    #[inline(always)]
    fn sensing(&mut self, place: Place, index: usize, may_drop_out: bool) -> CellMask {
        let model = self.model;
        let test = &model.system.readings.tests[index];
        if may_drop_out && test.holds_in_dropout {
            return CellMask::ALL;
        }
        self.cached(place, self.tests_begin + index, |plane| {
            let view = View { plant: model.system.plant, grid: &model.grid, site: place.site, heading: plane.facing };
            test.cells(&view, &model.rays[test.sensor])
        })
    }

    /// The cells that coarser grids have shown to be on no path from a start to a fault. `coarser` has each such grid's
    /// own, for each heading, the coarsest first.
    #[inline]
    pub fn ruled_out(&mut self, place: Place, mode: usize, coarser: &[Vec<CellsByMode>]) -> CellMask {
        fn inherited(coarser: &[Vec<CellsByMode>], [heading, of]: [usize; 2], tile: Tile, mode: usize) -> CellMask {
            let Some((last, earlier)) = coarser.split_last() else { return CellMask::NONE };
            let (parent, quarter) = tile.parent();
            let own = last[heading * last.len() / of]
                .get(&(parent, mode))
                .map_or(CellMask::NONE, |cells| cells.quarter_enlarged(quarter));
            if own == CellMask::ALL {
                own
            } else {
                own | inherited(earlier, [heading, of], parent, mode).quarter_enlarged(quarter)
            }
        }
        self.cached(place, MODE_COLUMNS * mode + 1, |plane| {
            inherited(coarser, [plane.heading, plane.model.grid.headings], place.site.tile, mode)
        })
    }

    #[inline]
    pub fn marked(&self, place: Place, mode: usize) -> CellMask {
        self.masks[self.rows[place.row + MODE_COLUMNS * mode] as usize]
    }

    /// Marks cells that are not marked, or unmarks cells that are.
    #[inline]
    pub fn flip(&mut self, place: Place, mode: usize, cells: CellMask) {
        let column = place.row + MODE_COLUMNS * mode;
        match self.rows[column] {
            _ if cells.is_empty() => (),
            NONE => self.rows[column] = self.keep(cells),
            index => {
                let marked = &mut self.masks[index as usize];
                *marked = (*marked | cells) & !(*marked & cells);
            }
        }
    }

    /// Marks the cells of a set, and gives those that were not marked.
    pub fn mark(&mut self, mode: usize, set: &TileSet) -> TileSet {
        let model = self.model;
        let placed = |&(tile, cells): &(Tile, CellMask)| Some((self.place(model.site(tile)?), cells));
        let parts = set.tiles().iter().filter_map(placed).collect();
        self.flip_where(mode, parts, |marked| !marked)
    }

    /// Unmarks the cells of a set, and gives those that were marked.
    pub fn unmark(&mut self, mode: usize, set: &TileSet) -> TileSet {
        let mut parts = Vec::with_capacity(set.tiles().len());
        parts.extend(set.tiles().iter().filter_map(|&(tile, cells)| Some((*self.places.get(&tile)?, cells))));
        self.flip_where(mode, parts, |marked| marked)
    }

    /// Flips and gives those cells of each part that `choose` gives for its marked cells.
    fn flip_where(
        &mut self,
        mode: usize,
        mut parts: Vec<(Place, CellMask)>,
        choose: impl Fn(CellMask) -> CellMask,
    ) -> TileSet {
        for (place, cells) in &mut parts {
            *cells = *cells & choose(self.marked(*place, mode));
        }
        let mut flipped = TileSet::default();
        for (place, cells) in parts {
            self.flip(place, mode, cells);
            flipped.push(place.tile(), cells);
        }
        flipped
    }

    /// All the cells that are marked.
    pub fn into_marked(self) -> CellsByMode {
        let mut marked = CellsByMode::default();
        for (&tile, &place) in &self.places {
            let of_modes = (0..self.model.system.modes.count()).map(|mode| ((tile, mode), self.marked(place, mode)));
            marked.extend(of_modes.filter(|(_, cells)| !cells.is_empty()));
        }
        marked
    }
}
