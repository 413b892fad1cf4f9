//! An arena's zones, each name in its own colour and written on the floor.

use super::axes::Viewport;
use super::shapes;
use super::svg::{CHARACTER_WIDTH, Colour, label};
use glassbot_simulation::task::Shape;
use glassbot_statistics::shortened;
use std::collections::BTreeMap;

const UNNAMED: Colour = Colour(0xd3ecdd);
/// Pale, so that paths and labels show on them.
const NAMED: [Colour; 5] = [Colour(0xcfe5f7), Colour(0xfbdcc4), Colour(0xeed6ea), Colour(0xf7f1bd), Colour(0xdcd8f5)];
const LONGEST_LABEL: usize = 24;

pub(super) struct Zones<'a> {
    shapes: &'a [Shape],
    /// Each name's first shape and its colour. Colours go in alphabetical order, so that layouts agree.
    named: BTreeMap<&'a str, (&'a Shape, Colour)>,
}

impl<'a> Zones<'a> {
    pub fn new(shapes: &'a [Shape]) -> Self {
        let mut first_shapes = BTreeMap::new();
        for shape in shapes {
            if let Some(name) = &shape.name {
                first_shapes.entry(name.as_str()).or_insert(shape);
            }
        }
        let coloured = first_shapes.into_iter().zip(NAMED.into_iter().cycle());
        Self { shapes, named: coloured.map(|((name, shape), colour)| (name, (shape, colour))).collect() }
    }

    pub fn floor(&self, frame: &Viewport) -> String {
        let colour_of = |shape: &Shape| {
            shape.name.as_deref().map_or(UNNAMED, |name| {
                let (_, colour) = self.named[name];
                colour
            })
        };
        shapes::layer(frame, self.shapes, true, colour_of)
    }

    /// The zones that have no label: those without a name, and lines, which have no middle to write in.
    pub fn legend(&self) -> Vec<(&'a str, Colour)> {
        let lines = self.named.iter().filter(|(_, (shape, _))| is_line(shape));
        let mut entries: Vec<_> = lines.map(|(&name, &(_, colour))| (name, colour)).collect();
        if self.shapes.iter().any(|shape| shape.name.is_none()) {
            entries.push(("zone", UNNAMED));
        }
        entries
    }

    /// Each name in the middle of its zone, or as near to that as keeps it in the frame.
    pub fn labels(&self, frame: &Viewport) -> String {
        let [left, top, width, height] = frame.pixels;
        let mut labels = String::new();
        for (name, (shape, _)) in self.named.iter().filter(|(_, (shape, _))| !is_line(shape)) {
            let Some(area) = shape.areas().into_iter().next() else { continue };
            let name = shortened(name, LONGEST_LABEL);
            let half_width = (CHARACTER_WIDTH * name.chars().count() as f64).min(width) / 2.0;
            let half_height = height.min(16.0) / 2.0;
            let [x, y] = frame.place([area.centre.x, area.centre.y]);
            let x = x.max(left + half_width).min(left + width - half_width);
            let y = y.max(top + half_height).min(top + height - half_height);
            labels += &label([x, y], "middle", &name);
        }
        if labels.is_empty() {
            return labels;
        }
        format!(
            "<g stroke=\"#fff\" stroke-width=\"3\" stroke-linejoin=\"round\" paint-order=\"stroke\">\n{labels}</g>\n"
        )
    }
}

fn is_line(shape: &Shape) -> bool {
    shape.width > 0.0
}
