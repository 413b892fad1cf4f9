//! The transform from data to pixel coordinates, axes with ticks, and SVG paths.

use super::svg::{label, number};
use serde::Serialize;
use std::fmt::Write;

/// A box of data, and the box of pixels that shows it. Data's y points up, and the pixels' down.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Viewport {
    /// x0, y0, x1, y1.
    pub data: [f64; 4],
    /// Left, top, width and height.
    pub pixels: [f64; 4],
}

/// A place on an axis, and what is written there.
pub(super) type Tick = (f64, String);

impl Viewport {
    pub(super) fn place(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [x0, y0, x1, y1] = self.data;
        let [left, top, width, height] = self.pixels;
        [left + (x - x0) / (x1 - x0) * width, top + (y1 - y) / (y1 - y0) * height]
    }

    /// Pixels for a unit of x.
    pub(super) fn scale(&self) -> f64 {
        self.pixels[2] / (self.data[2] - self.data[0])
    }

    pub(super) fn bottom(&self) -> f64 {
        self.pixels[1] + self.pixels[3]
    }

    /// The box, with ticks below it and to its left.
    pub(super) fn axes(&self, x_ticks: &[Tick], y_ticks: &[Tick], thickness: f64) -> String {
        let [left, top, width, height] = self.pixels;
        let bottom = self.bottom();
        let mut lines = format!("M{left:.1} {top:.1}h{width:.1}v{height:.1}H{left:.1}z");
        let mut words = String::new();
        for (value, name) in x_ticks {
            let [x, _] = self.place([*value, 0.0]);
            _ = write!(lines, "M{x:.1} {bottom:.1}v4");
            words += &label([x, bottom + 14.0], "middle", name);
        }
        for (value, name) in y_ticks {
            let [_, y] = self.place([0.0, *value]);
            _ = write!(lines, "M{left:.1} {y:.1}h-4");
            words += &label([left - 7.0, y], "end", name);
        }
        format!("<path d=\"{lines}\" fill=\"none\" stroke=\"#222\" stroke-width=\"{thickness}\"/>\n{words}")
    }

    /// Holds what is drawn with a [`PathBuilder`], and cuts it off at the box.
    pub(super) fn clipped(&self, drawn: &str) -> String {
        let [left, top, width, height] = self.pixels;
        let view = self.pixels.map(|value| format!("{:.0}", value * PathBuilder::UNITS_PER_PIXEL)).join(" ");
        format!(
            "<svg x=\"{left:.1}\" y=\"{top:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" viewBox=\"{view}\" \
             fill=\"none\" stroke-linejoin=\"round\">\n{drawn}</svg>\n"
        )
    }
}

/// Round values from `low` to `high`, at most about `room` of them.
pub(super) fn ticks(low: f64, high: f64, room: f64) -> Vec<Tick> {
    let least = (high - low) / room.max(1.0);
    let power = libm::exp10(libm::log10(least).floor());
    let step = [1.0, 2.0, 5.0].into_iter().map(|times| times * power).find(|&step| step >= least * 0.999);
    let step = step.unwrap_or(10.0 * power);
    let decimals = (-libm::log10(step)).ceil().clamp(0.0, 12.0) as usize;
    let name = |value: f64| {
        if step >= 1000.0 && high.abs().max(low.abs()) >= 1e4 {
            large(value)
        } else {
            format!("{:.decimals$}", value + 0.0)
        }
    };
    let first = (low / step - 1e-9).ceil();
    let values = (0..=room as u32 + 1).map(|count| (first + f64::from(count)) * step);
    values.take_while(|&value| value <= high + step * 1e-9).map(|value| (value, name(value))).collect()
}

/// 2500000 as 2.5M.
pub(super) fn large(value: f64) -> String {
    let unit =
        [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter().find(|(size, _)| value.abs() >= size * 0.99999);
    unit.map_or(number(value), |(size, letter)| number(value / size) + letter)
}

/// Writes a path in whole tenths of a pixel, each point relative to the last, which keeps files small.
pub(super) struct PathBuilder<'a> {
    frame: &'a Viewport,
    pub path: String,
}

impl<'a> PathBuilder<'a> {
    /// Path units in a pixel.
    pub const UNITS_PER_PIXEL: f64 = 10.0;

    pub fn new(frame: &'a Viewport) -> Self {
        Self { frame, path: String::new() }
    }

    fn place(&self, point: [f64; 2]) -> [i64; 2] {
        self.frame.place(point).map(|value| (value * Self::UNITS_PER_PIXEL).clamp(-1e9, 1e9).round() as i64)
    }

    /// Points within a third of a pixel of the one before are left out.
    pub fn line(&mut self, points: impl IntoIterator<Item = [f64; 2]>) -> &mut Self {
        let mut points = points.into_iter();
        let Some([mut x, mut y]) = points.next().map(|point| self.place(point)) else { return self };
        _ = write!(self.path, "M{x} {y}l0 0");
        for point in points {
            let [next_x, next_y] = self.place(point);
            if (next_x - x).abs().max((next_y - y).abs()) > 3 {
                _ = write!(self.path, " {} {}", next_x - x, next_y - y);
                (x, y) = (next_x, next_y);
            }
        }
        self
    }

    pub fn close(&mut self) {
        self.path.push('z');
    }

    /// Anticlockwise, like a solid ring, so that where they overlap both are filled.
    pub fn circle(&mut self, centre: [f64; 2], radius: f64) {
        let [x, y] = self.place(centre);
        let radius = (radius * self.frame.scale() * Self::UNITS_PER_PIXEL).clamp(1.0, 1e9) as i64;
        let arc = format!("a{radius} {radius} 0 1 0");
        let across = 2 * radius;
        _ = write!(self.path, "M{} {y}{arc} {across} 0{arc} -{across} 0z", x - radius);
    }
}
