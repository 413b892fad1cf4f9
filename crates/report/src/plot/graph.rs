//! A machine's states on a circle, with an arrow for the rules that lead from one to another.

use super::svg::{CHARACTER_WIDTH, Svg, label, text};
use glassbot_controllers::Machine;
use glassbot_simulation::geometry::{Point, direction};
use glassbot_statistics::shortened;
use std::collections::BTreeMap;
use std::fmt::Write;

/// No more can be read in one picture.
const MOST_STATES: usize = 16;
/// With more arrows than this, labels keep clear only of one another.
const MOST_TIDIED: usize = 60;
const LONGEST_NAME: usize = 12;
/// How far a loop and its label reach beyond a state.
const MARGIN: f64 = 62.0;

/// Arrows carry rule numbers, counted from 1. A rule without a go-to is a loop, and rules that apply
/// in every state leave from "any". For a page's script, a state has `data-state`, and an arrow has
/// `data-from` and `data-to`, each a state's position or `any`.
pub fn state_graph(machine: &Machine) -> Svg {
    let shown = machine.states.len().min(MOST_STATES);
    let mut names: Vec<&str> = machine.states[..shown].iter().map(|state| state.name.as_str()).collect();
    if !machine.always.is_empty() {
        names.push("any");
    }
    let key = |node: usize| if node == shown { "any".into() } else { node.to_string() };
    let layout = CircularLayout::new(&names);

    let mut arrows = BTreeMap::<_, Vec<usize>>::new();
    for (number, (state, rule)) in machine.rules().enumerate() {
        if state.into_iter().chain(rule.go_to).all(|state| usize::from(state) < shown) {
            let from = state.map_or(shown, usize::from);
            arrows.entry((from, rule.go_to.map_or(from, usize::from))).or_default().push(number + 1);
        }
    }
    let mut body = layout.entry();
    let mut labels = String::new();
    let mut placed = Vec::new();
    for (&(from, to), numbers) in &arrows {
        let arrow = layout.arrow(from, to);
        let words = ranges(numbers);
        let half_width = CHARACTER_WIDTH * words.chars().count() as f64 / 2.0 + 1.0;
        let others = arrows.keys().filter(|&&other| other != (from, to) && arrows.len() <= MOST_TIDIED);
        let mut taken: Vec<Point> = others.flat_map(|&(from, to)| inner_points(layout.arrow(from, to))).collect();
        taken.extend(&placed);
        let Point { x, y } =
            if from == to { layout.beyond_loop(from, half_width) } else { clearest(arrow, half_width, &taken) };
        placed.extend(
            [-half_width, 0.0, half_width].into_iter().flat_map(|dx| [-7.0, 7.0].map(|dy| Point::new(x + dx, y + dy))),
        );
        let ends = format!("data-from=\"{}\" data-to=\"{}\"", key(from), key(to));
        let left = x - half_width;
        let top = y - 7.0;
        _ = writeln!(body, "<g {ends}>{}</g>", curve(arrow));
        let backing = format!("x=\"{left:.1}\" y=\"{top:.1}\" width=\"{:.1}\" height=\"14\"", 2.0 * half_width);
        _ = writeln!(labels, "<g {ends}><rect {backing} fill=\"#fff\"/>{}</g>", label([x, y], "middle", &words));
    }
    body += &labels;
    for (node, name) in names.iter().enumerate() {
        let Point { x, y } = layout.centre(node);
        let radius = layout.radius;
        let style = if node == shown { "fill=\"#fff\" stroke-dasharray=\"4 3\"" } else { "fill=\"#eaf2f8\"" };
        _ = write!(body, "<g data-state=\"{}\"><title>{}</title>", key(node), text(name, 64));
        _ = write!(body, "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius:.1}\" stroke=\"#222\" {style}/>");
        _ = writeln!(body, "{}</g>", label([x, y], "middle", &shortened(name, LONGEST_NAME)));
    }
    if shown < machine.states.len() {
        body += &label([8.0, 12.0], "start", &format!("The first {shown} of {} states", machine.states.len()));
    }
    Svg::new("The machine's states, and the rules that lead between them", layout.size, &body)
}

/// 1, 2, 3, 5 as "1–3, 5".
fn ranges(numbers: &[usize]) -> String {
    let range = |run: &[usize]| match run {
        [first, .., last] => format!("{first}–{last}"),
        _ => run[0].to_string(),
    };
    shortened(&numbers.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(", "), 12)
}

/// A cubic Bézier curve.
type Curve = [Point; 4];

/// Where the states lie, in pixels, with y pointing down.
struct CircularLayout {
    count: usize,
    radius: f64,
    /// The radius of the circle that the states lie on.
    orbit: f64,
    middle: Point,
    size: [f64; 2],
}

impl CircularLayout {
    fn new(names: &[&str]) -> Self {
        let longest = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).min(LONGEST_NAME);
        let count = names.len();
        let radius = (CHARACTER_WIDTH * longest as f64 / 2.0 + 6.0).max(22.0);
        let orbit = if count == 1 {
            0.0
        } else {
            (radius + 30.0 + 4.0 * count.min(6) as f64) / direction(180.0 / count as f64).y
        };
        let mut layout = Self { count, radius, orbit, middle: Point::default(), size: [0.0; 2] };
        let reach = |way: Point| {
            let furthest = (0..count).map(|node| layout.centre(node).dot(way)).fold(0.0, f64::max);
            furthest + radius + MARGIN + 36.0 * way.x.abs() - 10.0 * way.y.abs()
        };
        let [right, below, left, above] = [0.0, 90.0, 180.0, 270.0].map(|angle| reach(direction(angle)));
        layout.middle = Point::new(left, above);
        layout.size = [left + right, above + below];
        layout
    }

    /// The first state is on the left, and the rest follow clockwise.
    fn outward(&self, node: usize) -> Point {
        direction(180.0 + 360.0 * node as f64 / self.count as f64)
    }

    fn centre(&self, node: usize) -> Point {
        self.middle + self.outward(node) * self.orbit
    }

    /// The arrow that points at the first state.
    fn entry(&self) -> String {
        let along = |distance: f64| self.centre(0) + direction(245.0) * (self.radius + distance);
        let Point { x, y } = along(38.0);
        curve([along(30.0), along(20.0), along(10.0), along(0.0)]) + &label([x, y], "middle", "start")
    }

    fn arrow(&self, from: usize, to: usize) -> Curve {
        let start = self.centre(from);
        let end = self.centre(to);
        if from == to {
            let out = self.outward(from);
            let at = |angle: f64, distance: f64| start + out.turned(direction(angle)) * (self.radius + distance);
            return [at(-22.0, 0.0), at(-24.0, 40.0), at(24.0, 40.0), at(22.0, 0.0)];
        }
        // Each bends to its own left, so that the arrows there and back stay apart.
        let unit = |way: Point| way * (1.0 / way.length());
        let bend = between(start, end, 0.5) + unit(end - start).turned(direction(-90.0)) * 30.0;
        let [first, last] = [start, end].map(|centre| centre + unit(bend - centre) * self.radius);
        [first, between(first, bend, 2.0 / 3.0), between(last, bend, 2.0 / 3.0), last]
    }

    fn beyond_loop(&self, node: usize, half_width: f64) -> Point {
        let out = self.outward(node);
        self.centre(node) + out * (self.radius + 28.0) + Point::new(out.x * (half_width + 2.0), out.y * 10.0)
    }
}

fn between(from: Point, to: Point, share: f64) -> Point {
    from + (to - from) * share
}

/// Points of a curve at even steps of its parameter, away from its ends, by de Casteljau's algorithm.
fn inner_points([a, b, c, d]: Curve) -> impl Iterator<Item = Point> {
    (4..=16).map(move |step| {
        let along = |from: Point, to: Point| between(from, to, f64::from(step) / 20.0);
        along(along(along(a, b), along(b, c)), along(along(b, c), along(c, d)))
    })
}

/// The place on a curve where a label is furthest from the `taken` points, and else nearest the middle.
fn clearest(curve: Curve, half_width: f64, taken: &[Point]) -> Point {
    let middle = between(curve[0], curve[3], 0.5);
    let merit = |at: &Point| {
        let gap = |other: &Point| ((at.x - other.x).abs() - half_width).max((at.y - other.y).abs() - 7.0);
        taken.iter().map(gap).fold(14.0, f64::min) - 0.02 * (*at - middle).length()
    };
    let rated = inner_points(curve).map(|at| (merit(&at), at));
    rated.max_by(|(a, _), (b, _)| a.total_cmp(b)).map_or(middle, |(_, at)| at)
}

/// Draws it with an arrowhead. Markers would need ids, which clash within a page.
fn curve(points: Curve) -> String {
    let tip = points[3];
    let back = points[2] - points[3];
    let barb = |angle: f64| tip + back.turned(direction(angle)) * (9.0 / back.length());
    let [a, b, c, d, left, right] =
        [points[0], points[1], points[2], tip, barb(22.0), barb(-22.0)].map(|Point { x, y }| format!("{x:.1} {y:.1}"));
    format!(
        "<g stroke=\"#555\" fill=\"#555\"><path d=\"M{a}C{b} {c} {d}\" fill=\"none\"/><path d=\"M{d}L{left} {right}z\"/></g>"
    )
}
