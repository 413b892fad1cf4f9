//! Infers a world's vertical axis from its header, its floor and the spread of its objects.
//! The header alone can be wrong, which would lay the arena on its side.

use super::library::{FLOORS, ROBOTS};
use super::space::{Frame, is_vertical};
use super::syntax::{File, Node, Release};
use glassbot_formats::{Result, Source};

/// From here on, a world that states no `coordinateSystem` has z up.
const FIRST_ENU: Release = (2020, 'b');
/// From here on, Webots' own objects have z up and face +x. R2021c was R2022a while it was being made.
pub const FIRST_FLU: Release = (2021, 'c');

#[derive(Clone, Copy, PartialEq)]
pub struct Axes {
    pub world_has_y_up: bool,
    /// Whether objects stand along their own y, and robots face their own -z.
    pub objects_have_y_up: bool,
}

impl Axes {
    pub fn frame(self) -> Frame {
        if self.world_has_y_up { Frame::Y_UP } else { Frame::Z_UP }
    }

    fn stands_upright(self, node: &Node) -> bool {
        let frame = self.frame().turned(node.numbers("rotation", [0.0; 4]).unwrap_or_default());
        let up = frame.axes[if self.objects_have_y_up { 1 } else { 2 }];
        is_vertical(up, 0.1) && up[2] > 0.0
    }

    /// The axes of a world, and a note if they are not what its header says.
    pub fn of(world: &File, source: &Source) -> Result<(Self, Option<String>)> {
        let first = |kinds: &[&str]| world.nodes.iter().find(|node| kinds.contains(&&*node.kind));
        let stated = first(&["WorldInfo"])
            .map(|info| stated_y_up(info).map_err(|message| source.error_on_line(info.line, message)))
            .transpose()?
            .flatten();
        let by_header = Self {
            world_has_y_up: stated.unwrap_or(world.release < FIRST_ENU),
            objects_have_y_up: world.release < FIRST_FLU,
        };
        // While the default was changing, worlds of both kinds were saved with nothing to tell them apart.
        let (up, other) = if by_header.world_has_y_up { (1, 2) } else { (2, 1) };
        let [lowest, highest] = range(world, up);
        let [other_lowest, other_highest] = range(world, other);
        let is_half_buried = lowest < -0.1 && highest > 0.1 && highest - lowest > 4.0 * (other_highest - other_lowest);
        let is_in_doubt = stated.is_none() && ((FIRST_ENU..=FIRST_FLU).contains(&world.release) || is_half_buried);
        let likelier = by_header.world_has_y_up != (is_in_doubt && other_highest - other_lowest < highest - lowest);
        let objects_follow = world.release == FIRST_FLU || (is_in_doubt && is_half_buried);
        let objects = if objects_follow { likelier } else { by_header.objects_have_y_up };
        let ups = if stated.is_some() { vec![likelier] } else { vec![likelier, !likelier] };
        let candidates: Vec<Self> = [objects, !objects]
            .iter()
            .flat_map(|&objects_have_y_up| {
                ups.iter().map(move |&world_has_y_up| Self { world_has_y_up, objects_have_y_up })
            })
            .collect();
        let level_for = |node: &Node| candidates.iter().copied().find(|axes| axes.stands_upright(node));
        let axes = match first(&FLOORS[..2]).or(first(&FLOORS)) {
            Some(floor) => level_for(floor).ok_or_else(|| {
                source.error_on_line(floor.line, "this floor is not level, and an arena has to be flat")
            })?,
            None => first(&ROBOTS).filter(|_| is_in_doubt).and_then(|robot| level_for(robot)).unwrap_or(candidates[0]),
        };
        let name = |y_up: bool| if y_up { "y" } else { "z" };
        let note = format!(
            "Going by the floor and the objects rather than the header, {} is up, and objects stand along their {}.",
            name(axes.world_has_y_up),
            name(axes.objects_have_y_up)
        );
        Ok((axes, (axes != by_header).then_some(note)))
    }
}

fn stated_y_up(info: &Node) -> std::result::Result<Option<bool>, String> {
    match (info.text("coordinateSystem"), &info.list("gravity")?[..]) {
        (Some("ENU"), _) => Ok(Some(false)),
        (Some("NUE" | "EUN"), _) => Ok(Some(true)),
        (Some(other), _) => Err(format!("`coordinateSystem` is \"ENU\", \"NUE\" or \"EUN\", and not \"{other}\"")),
        // Before there was a `coordinateSystem`, gravity was a vector.
        (None, [_, y, z]) if y != z => Ok(Some(y < z)),
        (None, _) => Ok(None),
    }
}

/// Where the world's objects lie along an axis. They stand on one floor, so this is narrowest for the height.
fn range(world: &File, axis: usize) -> [f64; 2] {
    let places = world.nodes.iter().filter_map(|node| node.list("translation").ok()?.get(axis).copied());
    places.fold([0.0; 2], |[low, high], place| [place.min(low), place.max(high)])
}
