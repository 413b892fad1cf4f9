//! Walls, zones and patches as SVG: exact outlines, or a bitmap where those would be too large.

use super::axes::{PathBuilder, Viewport};
use super::svg::Colour;
use glassbot_simulation::geometry::{Point, Solids};
use glassbot_simulation::task::{Outline, Shape};
use std::fmt::Write;

/// What the walls of a picture may take up, and what each layer of its floor may.
const WALL_BYTES: usize = 100_000;
const FLOOR_BYTES: usize = 40_000;

/// Later shapes paint over earlier ones. On the floor, unlike as a wall, a line has round ends.
pub(super) fn layer(
    frame: &Viewport,
    shapes: &[Shape],
    on_floor: bool,
    colour_of: impl Fn(&Shape) -> Colour,
) -> String {
    let is_stroke = |shape: &Shape| on_floor && shape.width > 0.0;
    let style = |shape: &Shape| (colour_of(shape), is_stroke(shape).then_some(shape.width));
    let mut drawn = String::new();
    let most_bytes = if on_floor { FLOOR_BYTES } else { WALL_BYTES };
    for alike in shapes.chunk_by(|a, b| style(a) == style(b)) {
        let mut builder = PathBuilder::new(frame);
        let (colour, width) = style(&alike[0]);
        for shape in alike {
            if is_stroke(shape) {
                builder.line(shape.segment.iter().flat_map(|ends| ends.as_chunks().0).copied());
                builder.line(shape.line.iter().flatten().copied());
            } else {
                for outline in shape.outlines().iter() {
                    trace(&mut builder, outline);
                }
            }
            if drawn.len() + builder.path.len() > most_bytes {
                return bitmap(frame, colour, most_bytes, |bitmap| bitmap.fill_shapes(shapes));
            }
        }
        // Every shape has an edge, so that the thinnest still shows.
        let (fill, width) = width.map_or((colour.to_string(), 0.0), |width| ("none".into(), width * frame.scale()));
        _ = writeln!(
            drawn,
            "<path d=\"{}\" fill=\"{fill}\" stroke=\"{colour}\" stroke-width=\"{:.0}\" stroke-linecap=\"round\"/>",
            builder.path,
            width.max(1.0) * PathBuilder::UNITS_PER_PIXEL
        );
    }
    drawn
}

fn trace(builder: &mut PathBuilder, outline: &Outline) {
    let pair = |point: &Point| [point.x, point.y];
    match outline {
        Outline::Ring(points) => builder.line(points.iter().map(pair)).close(),
        Outline::Segment(from, to) => _ = builder.line([from, to].map(pair)),
        Outline::Circle(centre, radius) => builder.circle(pair(centre), *radius),
    }
}

/// Boxes as x0, y0, x1, y1. Where they overlap they are painted once.
pub(super) fn boxes(frame: &Viewport, boxes: &[[f64; 4]], colour: Colour) -> String {
    let mut builder = PathBuilder::new(frame);
    for &[x0, y0, x1, y1] in boxes {
        builder.line([[x0, y0], [x1, y0], [x1, y1], [x0, y1]]).close();
        if builder.path.len() > FLOOR_BYTES {
            return bitmap(frame, colour, FLOOR_BYTES, |bitmap| {
                for &corners in boxes.iter() {
                    bitmap.fill_box(corners);
                }
            });
        }
    }
    format!("<path d=\"{}\" fill=\"{colour}\"/>\n", builder.path)
}

/// A cell for each pixel, or the finest coarser grid that is small enough to write.
fn bitmap(frame: &Viewport, colour: Colour, most_bytes: usize, fill: impl Fn(&mut Bitmap)) -> String {
    let [left, top, width, height] = frame.pixels.map(|value| value * PathBuilder::UNITS_PER_PIXEL);
    let mut side = PathBuilder::UNITS_PER_PIXEL;
    loop {
        let [columns, rows] = [width, height].map(|length| (length / side).ceil() as usize);
        let mut bitmap = Bitmap { bounds: frame.data, columns, rows, is_set: vec![false; columns * rows] };
        fill(&mut bitmap);
        let runs = bitmap.runs();
        if runs.len() <= most_bytes {
            let across = width / columns as f64;
            let down = height / rows as f64;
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
        let size = self.cell_size();
        let [left, bottom, right, top] = self.bounds;
        if !(x1 >= left && x0 <= right && y1 >= bottom && y0 <= top) {
            return;
        }
        let [first, last] = [x0, x1].map(|x| (((x - left) / size.x) as usize).min(self.columns - 1));
        let [highest, lowest] = [y1, y0].map(|y| (((top - y) / size.y) as usize).min(self.rows - 1));
        for row in highest..=lowest {
            self.is_set[row * self.columns..][first.min(last)..=last].fill(true);
        }
    }

    fn fill_shapes(&mut self, shapes: &[Shape]) {
        let solids = Solids::new(self.bounds, shapes);
        let size = self.cell_size();
        // What is thinner than a cell can miss every centre, so outlines are traced too.
        for edge in &solids.edges {
            let along = edge.to - edge.from;
            let pieces = (along.length() / size.x.min(size.y)).clamp(1.0, 2000.0).ceil();
            for piece in 0..=pieces as usize {
                let Point { x, y } = edge.from + along * (piece as f64 / pieces);
                self.fill_box([x, y, x, y]);
            }
        }
        for Point { x, y } in solids.circles.iter().map(|circle| circle.centre) {
            self.fill_box([x, y, x, y]);
        }
        for (index, is_set) in self.is_set.iter_mut().enumerate().filter(|(_, is_set)| !**is_set) {
            let column = (index % self.columns) as f64 + 0.5;
            let row = (index / self.columns) as f64 + 0.5;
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
