//! What lies on a world's floor: a line to follow, patches of paint, and small floors that mark zones.

use super::look::Look;
use super::paint::{Canvas, Surface};
use super::scene::{FloorNode, Part, Role, Scene};
use super::{ALL_HEIGHTS, HeightBand, assets};
use crate::import::advice::LINE_IN_WORLD;
use crate::import::arena::FoundArena;
use crate::import::line::FoundLine;
use crate::import::outline::{area, extent, extent_of, inflate, overlap, polygon, round_to_micro, twice_area};
use glassbot_simulation::geometry::{Point, Solids};
use glassbot_simulation::task::Shape;
use std::path::Path;

/// A body that is level with a floor is painted over it, though it be this much lower.
const LEVEL: f64 = 5e-4;
static BLACK: Look = Look::Plain(0.0);

/// The world's marks, and how to read them.
pub struct Marks<'a> {
    pub scene: &'a Scene,
    pub band: HeightBand,
    pub radius: f64,
    /// The world's own file.
    pub path: &'a Path,
}

impl<'a> Marks<'a> {
    /// Adds the line, if there is one, or else the plain patches. It says why there is no line.
    ///
    /// Unless one `is_wanted`, a line has to stand out among the marks, so that none is made up from a decoration.
    pub fn add_line_or_patches(&self, found: &mut FoundArena, is_wanted: bool) -> Result<(), String> {
        let surfaces = without_backdrops(self.surfaces(), found);
        let mut line = self.line_on(&surfaces, found);
        if is_wanted && line.is_err() {
            // Shiny metal looks dark though its colour is white, so the bodies' outlines are tried too.
            let as_black = |surface: &Surface<'a>| match surface.look {
                Look::Plain(_) if !fills(&surface.shapes, found.arena.bounds) => {
                    Surface { look: &BLACK, ..surface.clone() }
                }
                _ => surface.clone(),
            };
            line = self.line_on(&surfaces.iter().map(as_black).collect::<Vec<_>>(), found).or(line);
        }
        if !is_wanted && line.as_ref().is_ok_and(|(line, _)| !line.stands_out()) {
            found.notes.push(format!("There may be a line among the marks on the floor. To take it, {LINE_IN_WORLD}."));
            line = Err("the marks are scattered".into());
        }
        for Surface { label, look, shapes, .. } in &surfaces {
            let name = match look {
                Look::Plain(shade) if line.is_err() && *shade < 1.0 && !fills(shapes, found.arena.bounds) => {
                    let patch = |shape: &Shape| Shape { shade: round_to_micro(*shade), ..shape.clone() };
                    found.arena.patches.extend(shapes.iter().map(patch));
                    continue;
                }
                Look::Pattern(name) if !name.is_empty() => name.clone(),
                Look::Picture(texture) if line.is_err() => assets::name(&texture.addresses),
                _ => continue,
            };
            let message = format!("{label}: its floor texture, {name}");
            if !found.skipped.iter().any(|known| known.starts_with(&message)) {
                found.skipped.push(message + "; it is plain floor here");
            }
        }
        line.map(|(line, is_light)| line.add_to(found, is_light))
    }

    /// Makes a zone of each small floor on the `main` one, unless it is a piece of the line.
    pub fn add_small_floors(&self, found: &mut FoundArena, main: [f64; 4]) {
        for floor in self.scene.floors.iter().filter(|floor| floor.wall.is_none() && self.is_level(floor.height)) {
            let own @ [x0, y0, x1, y1] = extent(floor.edge.iter().copied());
            let lies_on_main = area(overlap(own, main)) > area(own) / 2.0 && area(own) < area(main) / 2.0;
            let may_be_line = matches!(floor.look, Look::Picture(_)) || (x1 - x0).min(y1 - y0) < 2.0 * self.radius;
            if lies_on_main && !(may_be_line && found.arena.track.is_some()) {
                found.arena.zones.push(shape_of(floor));
                found.notes.push(format!("{} lies on the main floor, so it is a zone.", floor.label));
            }
        }
    }

    /// The box around all floors and flat bodies, if there are any.
    pub fn extent(&self) -> Option<[f64; 4]> {
        let shapes: Vec<Shape> = self.surfaces().into_iter().flat_map(|surface| surface.shapes).collect();
        (!shapes.is_empty()).then(|| extent_of(&shapes))
    }

    fn is_level(&self, top: f64) -> bool {
        (self.band.lowest..self.band.visible[0]).contains(&top)
    }

    /// From the lowest to the highest.
    fn surfaces(&self) -> Vec<Surface<'a>> {
        let mut surfaces = Vec::new();
        for floor @ FloorNode { label, look, height, .. } in &self.scene.floors {
            surfaces.push(Surface { label, look, shapes: vec![shape_of(floor)], height: height - LEVEL });
        }
        for object in self.scene.objects.iter().filter(|object| !object.is_zone()) {
            // A standard obstacle has only the one body, which is both felt and seen.
            let is_seen = |part: &Part| part.role == Role::Visible || object.parts.len() == 1;
            for Part { look, heights: [_, top], bodies, .. } in
                object.parts.iter().filter(|part| is_seen(part) && self.is_level(part.heights[1]))
            {
                let footprints =
                    object.bodies[bodies.clone()].iter().filter_map(|(_, body)| body.footprint(ALL_HEIGHTS));
                let shapes = footprints.filter(|shape| shape.segment.is_none()).collect();
                surfaces.push(Surface { label: &object.label, look, shapes, height: *top });
            }
        }
        surfaces.retain(|surface| self.is_level(surface.height) && !surface.shapes.is_empty());
        surfaces.sort_by(|a, b| a.height.total_cmp(&b.height));
        surfaces
    }

    /// The line, and whether it is lighter than the floor.
    fn line_on(&self, surfaces: &[Surface], found: &mut FoundArena) -> Result<(FoundLine, bool), String> {
        let bounds = found.arena.bounds;
        // A line can only be around the marks, and the floor itself is none unless it has a picture.
        let is_mark = |surface: &&Surface| matches!(surface.look, Look::Picture(_)) || !fills(&surface.shapes, bounds);
        let marks: Vec<Shape> = surfaces.iter().filter(is_mark).flat_map(|surface| surface.shapes.clone()).collect();
        if marks.is_empty() {
            return Err("the floor is plain".into());
        }
        let mut canvas = Canvas::new(overlap(inflate(extent_of(&marks), 4.0 * self.radius), bounds), self.radius);
        for surface in surfaces {
            canvas.paint(surface, self.path, &self.scene.protos.files)?;
        }
        found.other_files.extend(canvas.files.iter().cloned());
        for fault in &canvas.faults {
            if !found.skipped.contains(fault) {
                found.skipped.push(fault.clone());
            }
        }
        let with_textures = |why: String| {
            let names: Vec<_> = canvas.files.iter().filter_map(|file| file.file_name()?.to_str()).collect();
            if names.is_empty() { why } else { format!("{why}; the floor is painted with {}", names.join(", ")) }
        };
        canvas.line(self.radius).map_err(|why| canvas.faults.first().cloned().unwrap_or_else(|| with_textures(why)))
    }
}

/// Leaves out each picture that is far larger than the arena and hidden there, as grass is under a table.
/// Its grain would show at the rim, and pass for marks.
fn without_backdrops<'a>(mut surfaces: Vec<Surface<'a>>, found: &mut FoundArena) -> Vec<Surface<'a>> {
    let bounds = found.arena.bounds;
    let is_vast = |surface: &Surface| {
        matches!(surface.look, Look::Picture(_)) && area(extent_of(&surface.shapes)) > 4.0 * area(bounds)
    };
    let Some(lowest) = surfaces.iter().position(is_vast) else { return surfaces };
    let Some(cover) = (lowest + 1..surfaces.len()).find(|&above| covers(&surfaces[above].shapes, bounds)) else {
        return surfaces;
    };
    for backdrop in surfaces.extract_if(..cover, |surface| is_vast(surface)) {
        found.skipped.push(format!("{}: its floor texture; it lies under the arena's floor", backdrop.label));
    }
    surfaces
}

/// Whether shapes lie over nearly all of a grid of points in the arena.
fn covers(shapes: &[Shape], bounds @ [x0, y0, x1, y1]: [f64; 4]) -> bool {
    const SIDE: u32 = 20;
    if area(overlap(extent_of(shapes), bounds)) < 0.9 * area(bounds) {
        return false;
    }
    let solids = Solids::new(bounds, shapes);
    let between = |low: f64, high: f64, step: u32| low + (high - low) * (f64::from(step) + 0.5) / f64::from(SIDE);
    let points = (0..SIDE * SIDE).map(|cell| Point::new(between(x0, x1, cell % SIDE), between(y0, y1, cell / SIDE)));
    points.filter(|&point| solids.contains(point)).count() as f64 >= 0.9 * f64::from(SIDE * SIDE)
}

/// Whether this is one sheet under nearly all of the arena.
fn fills(shapes: &[Shape], bounds: [f64; 4]) -> bool {
    matches!(shapes, [sheet] if sheet.holes.is_empty())
        && area(overlap(extent_of(shapes), bounds)) > 0.95 * area(bounds)
}

fn shape_of(floor: &FloorNode) -> Shape {
    let bounds = super::square_bounds(&floor.edge);
    let is_square_with_axes = floor.edge.len() == 4 && area(bounds) < 1.01 * twice_area(&floor.edge).abs() / 2.0;
    if is_square_with_axes { Shape::from_box(bounds) } else { polygon(&floor.edge, &[]) }
}
