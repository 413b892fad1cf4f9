//! Walls, zones and patches as SVG: exact outlines, or a bitmap where those would be too large.

use super::axes::{Frame, Pen};
use super::svg::Colour;
use glassbot_simulation::geometry::{Point, Solids};
use glassbot_simulation::task::{Outline, Shape};
use std::fmt::Write;

/// What the walls of a picture may take up, and what each layer of its floor may.
const WALL_BYTES: usize = 100_000;
const FLOOR_BYTES: usize = 40_000;

/// Later shapes paint over earlier ones. On the floor, unlike as a wall, a line has round ends.
pub(super) fn layer(frame: &Frame, shapes: &[Shape], on_floor: bool, colour_of: impl Fn(&Shape) -> Colour) -> String {
    let is_stroke = |shape: &Shape| on_floor && shape.width > 0.0;
    let style = |shape: &Shape| (colour_of(shape), is_stroke(shape).then_some(shape.width));
    let (mut drawn, most_bytes) = (String::new(), if on_floor { FLOOR_BYTES } else { WALL_BYTES });
    for alike in shapes.chunk_by(|a, b| style(a) == style(b)) {
        let (mut pen, (colour, width)) = (Pen::new(frame), style(&alike[0]));
        for shape in alike {
            if is_stroke(shape) {
                pen.line(shape.segment.iter().flat_map(|ends| ends.as_chunks().0).copied());
                pen.line(shape.line.iter().flatten().copied());
            } else {
                shape.outlines().iter().for_each(|outline| trace(&mut pen, outline));
            }
            if drawn.len() + pen.path.len() > most_bytes {
                return bitmap(frame, colour, most_bytes, |bitmap| bitmap.fill_shapes(shapes));
            }
        }
        // Every shape has an edge, so that the thinnest still shows.
        let (fill, width) = width.map_or((colour.to_string(), 0.0), |width| ("none".into(), width * frame.scale()));
        _ = writeln!(
            drawn,
            "<path d=\"{}\" fill=\"{fill}\" stroke=\"{colour}\" stroke-width=\"{:.0}\" stroke-linecap=\"round\"/>",
            pen.path,
            width.max(1.0) * Pen::FINE
        );
    }
    drawn
}

fn trace(pen: &mut Pen, outline: &Outline) {
    let pair = |point: &Point| [point.x, point.y];
    match outline {
        Outline::Ring(points) => pen.line(points.iter().map(pair)).close(),
        Outline::Segment(from, to) => _ = pen.line([from, to].map(pair)),
        Outline::Circle(centre, radius) => pen.circle(pair(centre), *radius),
    }
}

/// Boxes as x0, y0, x1, y1. Where they overlap they are painted once.
pub(super) fn boxes(frame: &Frame, boxes: &[[f64; 4]], colour: Colour) -> String {
    let mut pen = Pen::new(frame);
    for &[x0, y0, x1, y1] in boxes {
        pen.line([[x0, y0], [x1, y0], [x1, y1], [x0, y1]]).close();
        if pen.path.len() > FLOOR_BYTES {
            return bitmap(frame, colour, FLOOR_BYTES, |bitmap| {
                boxes.iter().for_each(|&corners| bitmap.fill_box(corners))
            });
        }
    }
    format!("<path d=\"{}\" fill=\"{colour}\"/>\n", pen.path)
}

/// A cell for each pixel, or the finest coarser grid that is small enough to write.
fn bitmap(frame: &Frame, colour: Colour, most_bytes: usize, fill: impl Fn(&mut Bitmap)) -> String {
    let [left, top, width, height] = frame.pixels.map(|value| value * Pen::FINE);
    let mut side = Pen::FINE;
    loop {
        let [columns, rows] = [width, height].map(|length| (length / side).ceil() as usize);
        let mut bitmap = Bitmap { bounds: frame.data, columns, rows, is_set: vec![false; columns * rows] };
        fill(&mut bitmap);
        let runs = bitmap.runs();
        if runs.len() <= most_bytes {
            let (across, down) = (width / columns as f64, height / rows as f64);
            let place = format!("matrix({across:.4} 0 0 {down:.4} {left:.0} {top:.0})");
            return format!(
                "<path transform=\"{place}\" d=\"{runs}\" stroke=\"{colour}\" shape-rendering=\"crispEdges\"/>\n"
            );
        }
        side *= 1.5;
    }
}

struct Bitmap {
    bounds: [f64; 4],
    columns: usize,
    rows: usize,
    /// Row by row, from the top.
    is_set: Vec<bool>,
}

impl Bitmap {
    fn cell_size(&self) -> Point {
        let [x0, y0, x1, y1] = self.bounds;
        Point::new((x1 - x0) / self.columns as f64, (y1 - y0) / self.rows as f64)
    }

    /// Sets every cell that the box touches.
    fn fill_box(&mut self, [x0, y0, x1, y1]: [f64; 4]) {
        let (size, [left, bottom, right, top]) = (self.cell_size(), self.bounds);
        if !(x1 >= left && x0 <= right && y1 >= bottom && y0 <= top) {
            return;
        }
        let [first, last] = [x0, x1].map(|x| (((x - left) / size.x) as usize).min(self.columns - 1));
        let [highest, lowest] = [y1, y0].map(|y| (((top - y) / size.y) as usize).min(self.rows - 1));
        (highest..=lowest).for_each(|row| self.is_set[row * self.columns..][first.min(last)..=last].fill(true));
    }

    fn fill_shapes(&mut self, shapes: &[Shape]) {
        let (solids, size) = (Solids::new(self.bounds, shapes), self.cell_size());
        // What is thinner than a cell can miss every centre, so outlines are traced too.
        for edge in &solids.edges {
            let along = edge.to - edge.from;
            let pieces = (along.length() / size.x.min(size.y)).clamp(1.0, 2000.0).ceil();
            for piece in 0..=pieces as usize {
                let Point { x, y } = edge.from + along * (piece as f64 / pieces);
                self.fill_box([x, y, x, y]);
            }
        }
        solids.circles.iter().map(|circle| circle.centre).for_each(|Point { x, y }| self.fill_box([x, y, x, y]));
        for (index, is_set) in self.is_set.iter_mut().enumerate().filter(|(_, is_set)| !**is_set) {
            let (column, row) = ((index % self.columns) as f64 + 0.5, (index / self.columns) as f64 + 0.5);
            *is_set = solids.contains(Point::new(self.bounds[0] + column * size.x, self.bounds[3] - row * size.y));
        }
    }

    /// A path with a stroke along each run of set cells.
    fn runs(&self) -> String {
        let mut path = String::new();
        for (row, cells) in self.is_set.chunks(self.columns).enumerate().filter(|(_, cells)| cells.contains(&true)) {
            _ = write!(path, "M0 {row}.5");
            for run in cells.chunk_by(|a, b| a == b) {
                _ = if run[0] { write!(path, "h{}", run.len()) } else { write!(path, "m{} 0", run.len()) };
            }
        }
        path
    }
}
