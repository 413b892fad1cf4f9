//! Line charts.

use super::axes::{PathBuilder, Tick, Viewport, large, ticks};
use super::svg::{CHARACTER_WIDTH, Colour, Legend, Svg, WIDTH, label, text};
use std::fmt::Write;

/// A longer series is drawn from evenly spaced points, and its last.
const MOST_POINTS: usize = 1000;
/// Series differ by dashes as well as colour, so that they survive a print in grey.
const DASHES: [&[f64]; 4] = [&[], &[7.0, 3.0], &[2.0, 2.0], &[8.0, 3.0, 2.0, 3.0]];

/// Series on one pair of axes.
#[derive(Clone, Debug, Default)]
pub struct LineChart {
    /// The title of the x axis.
    pub x_label: String,
    /// The title of the y axis.
    pub y_label: String,
    /// Whether the x axis is logarithmic. Points with an x of 0 or less are then left out.
    pub log_x: bool,
    /// The y axis covers at least this, such as 0 to 1 for a rate.
    pub y_range: Option<[f64; 2]>,
    /// Each gets its own colour and dashes.
    pub series: Vec<Series>,
}

/// One line of a chart.
#[derive(Clone, Debug, Default)]
pub struct Series {
    /// For the legend. It may be empty.
    pub name: String,
    /// x and y, in order of x.
    pub points: Vec<[f64; 2]>,
    /// x, low and high: a shaded band, such as a confidence interval. It may be empty.
    pub band: Vec<[f64; 3]>,
}

impl Series {
    /// A line with no band.
    pub fn new(name: &str, points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        Self { name: name.into(), points: points.into_iter().collect(), band: Vec::new() }
    }
}

impl LineChart {
    /// Draws it.
    pub fn svg(&self) -> Svg {
        let series: Vec<_> =
            self.series.iter().map(|series| (self.drawable(&series.points), self.drawable(&series.band))).collect();
        let rows = || {
            series
                .iter()
                .flat_map(|(points, band)| points.iter().map(|point| &point[..]).chain(band.iter().map(|row| &row[..])))
        };
        let [x0, x1] = span(rows().map(|row| row[0]));
        let [y0, y1] = span(rows().flat_map(|row| &row[1..]).copied().chain(self.y_range.into_iter().flatten()));
        let [y0, y1] = [y0 - (y1 - y0) * 0.04, y1 + (y1 - y0) * 0.04];
        let x_ticks = if self.log_x { log_ticks(x0, x1) } else { ticks(x0, x1, 7.0) };
        let y_ticks = ticks(y0, y1, 7.0);
        let left =
            34.0 + CHARACTER_WIDTH * y_ticks.iter().map(|(_, label)| label.len()).max().unwrap_or(0).min(16) as f64;
        let frame = Viewport { data: [x0, y0, x1, y1], pixels: [left, 12.0, WIDTH - left - 22.0, 240.0] };

        let mut grid = PathBuilder::new(&frame);
        let mut legend = Legend::default();
        for &(y, _) in y_ticks.iter() {
            _ = grid.line([[x0, y], [x1, y]]);
        }
        let mut bands = format!("<path d=\"{}\" stroke=\"#e6e6e6\" stroke-width=\"10\"/>\n", grid.path);
        let mut lines = String::new();
        let mut dots = String::new();
        for (index, (points, band)) in series.iter().enumerate() {
            let colour = Colour::nth(index);
            if !band.is_empty() {
                let lows = band.iter().map(|row| [row[0], row[1]]);
                let highs = band.iter().map(|row| [row[0], row[2]]);
                let mut builder = PathBuilder::new(&frame);
                builder.line(lows.chain(highs.rev())).close();
                _ = writeln!(bands, "<path d=\"{}\" fill=\"{colour}\" fill-opacity=\".18\"/>", builder.path);
            }
            let stroke = |unit: f64| {
                let dashes: Vec<String> = DASHES[index % 4].iter().map(|dash| (dash * unit).to_string()).collect();
                let dashes = if dashes.is_empty() { "none".into() } else { dashes.join(" ") };
                format!("stroke=\"{colour}\" stroke-width=\"{}\" stroke-dasharray=\"{dashes}\"", 1.5 * unit)
            };
            let mut builder = PathBuilder::new(&frame);
            _ = writeln!(
                lines,
                "<path d=\"{}\" {}/>",
                builder.line(points.iter().copied()).path,
                stroke(PathBuilder::UNITS_PER_PIXEL)
            );
            // A few points are shown one by one; a single one would be no line at all.
            for [x, y] in points.iter().filter(|_| points.len() <= 12).map(|&point| frame.place(point)) {
                _ = writeln!(dots, "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"2.5\" fill=\"{colour}\"/>");
            }
            legend.add(&self.series[index].name, format!("<path d=\"M-11 0h22\" {}/>", stroke(1.0)));
        }

        let [_, top, width, height] = frame.pixels;
        let mut body = frame.clipped(&(bands + &lines)) + &frame.axes(&x_ticks, &y_ticks, 1.0) + &dots;
        body += &label([left + width / 2.0, frame.bottom() + 33.0], "middle", &self.x_label);
        let middle = top + height / 2.0;
        let name = text(&self.y_label, 38);
        _ = writeln!(
            body,
            "<text transform=\"translate(16 {middle}) rotate(-90)\" text-anchor=\"middle\">{name}</text>"
        );
        legend.finish(&format!("{} against {}", self.y_label, self.x_label), body, frame.bottom() + 44.0)
    }

    /// The rows that can be drawn, with x as the axis measures it.
    fn drawable<const N: usize>(&self, rows: &[[f64; N]]) -> Vec<[f64; N]> {
        let stride = rows.len().div_ceil(MOST_POINTS);
        let on_axis = |(_, &row): (usize, &[f64; N])| {
            std::array::from_fn(|column| if column == 0 && self.log_x { libm::log10(row[0]) } else { row[column] })
        };
        let kept = rows.iter().enumerate().filter(|(index, _)| index % stride == 0 || index + 1 == rows.len());
        kept.map(on_axis).filter(|row: &[f64; N]| row.iter().all(|value| value.abs() < 1e300)).collect()
    }
}

/// The least and greatest value, moved apart if they are all but equal.
fn span(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let [low, high] =
        values.map(|value| [value; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or([0.0, 1.0]);
    let size = low.abs().max(high.abs());
    let margin = if high - low > size * 1e-7 + 1e-12 { 0.0 } else { (size * 0.05).max(0.5) };
    [low - margin, high + margin]
}

/// Powers of ten, with 2 and 5 times them on a short axis. The bounds are logarithms.
fn log_ticks(low: f64, high: f64) -> Vec<Tick> {
    let multiples: &[f64] = if high - low < 2.5 { &[1.0, 2.0, 5.0] } else { &[1.0] };
    let powers = (low.floor() as i32..=high.ceil() as i32).step_by(((high - low) / 8.0).ceil().max(1.0) as usize);
    let values = powers.flat_map(|power| multiples.iter().map(move |times| times * libm::exp10(power.into())));
    let round = values.map(|value| (libm::log10(value), large(value)));
    let shown: Vec<Tick> = round.filter(|(at, _)| (low - 1e-9..=high + 1e-9).contains(at)).collect();
    if shown.len() >= 2 { shown } else { [low, high].map(|at| (at, large(libm::exp10(at)))).into() }
}
