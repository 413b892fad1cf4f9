//! Builds the lists of a [`super::grid::SpatialGrid`]: which items matter in each cell.

use super::{Point, nearest_on_segment};

/// Cells across an item's reach. More give shorter lists, and a larger grid.
const CELLS_PER_REACH: f64 = 8.0;
const MAX_CELLS: f64 = 2_000_000.0;
/// Cells are made larger until filling the lists takes no more tests than this.
const MAX_TESTS: f64 = 20_000_000.0;

/// A record of `ROWS` rows of four numbers, which matters within `reach` of a segment.
pub struct GridItem<const ROWS: usize> {
    pub record: [[f32; 4]; ROWS],
    pub from: Point,
    pub to: Point,
    pub reach: f64,
    /// It does not matter from further than this to the left of the segment.
    pub hidden_beyond: f64,
}

impl<const ROWS: usize> GridItem<ROWS> {
    /// The box that holds every point within `margin` of the segment.
    fn extent(&self, margin: f64) -> [f64; 4] {
        let from = self.from;
        let to = self.to;
        [from.x.min(to.x) - margin, from.y.min(to.y) - margin, from.x.max(to.x) + margin, from.y.max(to.y) + margin]
    }

    /// Whether it may matter to some point of a square. `length` is the segment's.
    fn matters_in(&self, centre: Point, half_side: f64, length: f64) -> bool {
        let along = self.to - self.from;
        let least_to_the_left = along.cross(centre - self.from) - half_side * (along.x.abs() + along.y.abs());
        let is_hidden = least_to_the_left > self.hidden_beyond * length;
        let reach = self.reach + half_side * std::f64::consts::SQRT_2;
        !is_hidden && nearest_on_segment(self.from - centre, self.to - centre).square() <= reach * reach
    }
}

/// The cells of every layout, plane by plane and row by row.
#[derive(Debug)]
pub struct CellLists {
    /// All the lists, after one record of NaN. Cells with equal lists share one copy.
    pub rows: Vec<[f32; 4]>,
    /// The first row and the length of each cell's list, after an empty list for a robot that is nowhere.
    pub cells: Vec<[u32; 2]>,
    /// The columns and rows of a plane.
    pub size: [usize; 2],
    pub side: f64,
}

/// A list of items, as a shorter list and one more item. List 0 is empty.
#[derive(Clone, Copy, Default)]
struct LinkedList {
    shorter: u32,
    last_item: u32,
    /// The latest list that was made from this one.
    longer: u32,
    /// Its first row and length, once it is stored.
    stored: [u32; 2],
}

impl CellLists {
    pub fn new<const ROWS: usize>(bounds: [f64; 4], layouts: &[Vec<GridItem<ROWS>>], is_one_cell: bool) -> Self {
        let lengths = [bounds[2] - bounds[0], bounds[3] - bounds[1]];
        let side = if is_one_cell { 2.0 * lengths[0].max(lengths[1]) } else { cell_side(lengths, layouts) };
        let size = lengths.map(|length| (length / side) as usize + 1);
        let mut cells = Vec::with_capacity(1 + layouts.len() * size[0] * size[1]);
        cells.push([0, 0]);
        let mut all = Self { rows: vec![[f32::NAN; 4]; ROWS], cells, size, side };
        for items in layouts {
            let (list_of_cell, lists) = all.link(bounds, items);
            all.store(&list_of_cell, lists, items);
        }
        all
    }

    /// Each cell's list in one plane, by its number among the lists.
    fn link<const ROWS: usize>(&self, bounds: [f64; 4], items: &[GridItem<ROWS>]) -> (Vec<u32>, Vec<LinkedList>) {
        let Self { size, side, .. } = *self;
        // Room for single precision to pick the cell next door.
        let slack = 1e-6 * bounds.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
        let cell_of = |value: f64, axis: usize| (((value - bounds[axis]) / side) as usize).min(size[axis] - 1);
        let origin = Point::new(bounds[0], bounds[1]);
        let mut list_of_cell = vec![0; size[0] * size[1]];
        let mut lists = vec![LinkedList::default()];
        for (item, number) in items.iter().zip(0..) {
            let first_new_list = lists.len() as u32;
            let length = (item.to - item.from).length();
            let [x0, y0, x1, y1] = item.extent(item.reach + slack);
            for row in cell_of(y0, 1)..=cell_of(y1, 1) {
                for column in cell_of(x0, 0)..=cell_of(x1, 0) {
                    let centre = origin + Point::new(column as f64 + 0.5, row as f64 + 0.5) * side;
                    if !item.matters_in(centre, side / 2.0 + slack, length) {
                        continue;
                    }
                    let list = &mut list_of_cell[row * size[0] + column];
                    if lists[*list as usize].longer < first_new_list {
                        lists[*list as usize].longer = lists.len() as u32;
                        lists.push(LinkedList { shorter: *list, last_item: number, ..LinkedList::default() });
                    }
                    *list = lists[*list as usize].longer;
                }
            }
        }
        (list_of_cell, lists)
    }

    /// Appends a plane's cells, and the records of each list that one of them has.
    fn store<const ROWS: usize>(&mut self, list_of_cell: &[u32], mut lists: Vec<LinkedList>, items: &[GridItem<ROWS>]) {
        for &list in list_of_cell {
            if list != 0 && lists[list as usize].stored == [0, 0] {
                let first_row = self.rows.len();
                let mut rest = list as usize;
                while rest != 0 {
                    self.rows.extend(items[lists[rest].last_item as usize].record.iter().rev());
                    rest = lists[rest].shorter as usize;
                }
                self.rows[first_row..].reverse();
                lists[list as usize].stored = [first_row as u32, ((self.rows.len() - first_row) / ROWS) as u32];
            }
            self.cells.push(lists[list as usize].stored);
        }
    }
}

fn cell_side<const ROWS: usize>([width, height]: [f64; 2], layouts: &[Vec<GridItem<ROWS>>]) -> f64 {
    let items = || layouts.iter().flatten();
    let covered = |item: &GridItem<ROWS>| {
        let [x0, y0, x1, y1] = item.extent(item.reach);
        (x1 - x0).min(width) * (y1 - y0).min(height)
    };
    let reach = items().map(|item| item.reach).sum::<f64>() / items().count() as f64;
    let planes = layouts.len() as f64;
    (reach / CELLS_PER_REACH)
        .max((width * height * planes / MAX_CELLS).sqrt())
        .max(width.max(height) * planes / MAX_CELLS)
        .max((items().map(covered).sum::<f64>() / MAX_TESTS).sqrt())
}
