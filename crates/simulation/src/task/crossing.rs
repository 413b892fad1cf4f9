//! Detects self-intersecting polygons with a scan line, by their winding numbers.
//!
//! A valid polygon has winding number 1 in its solid and 0 everywhere else, even where its rings touch.

use super::{Outline, Shape};
use crate::geometry::Point;
use crate::validation::ValidationError;

/// Imported corners are rounded to a tenth of this, so nothing thinner is a fault.
const SLIVER: f64 = 1e-5;
/// Scan lines are skipped to keep their intersections with edges within `this * edges + SPARE_INTERSECTIONS`.
const INTERSECTIONS_PER_EDGE: usize = 12;
const SPARE_INTERSECTIONS: usize = 100_000;
/// Simplifying a traced outline can lay a little of it over itself, which is still solid. This share is too much.
const MAX_OVERLAP_SHARE: f64 = 0.01;

/// An edge that is not horizontal.
struct Side {
    bottom: Point,
    top: Point,
    /// What passing it from left to right adds to the winding number.
    winding: i32,
}

impl Side {
    fn x_at(&self, y: f64) -> f64 {
        self.bottom.x + (self.top.x - self.bottom.x) * (y - self.bottom.y) / (self.top.y - self.bottom.y)
    }
}

/// Refuses a polygon that is inside out anywhere, or that covers much ground twice, and more than `least_overlap`.
pub(super) fn check(shape: &Shape, least_overlap: f64) -> Result<(), ValidationError> {
    if shape.polygon.is_none() {
        return Ok(());
    }
    let sides = sides_of(shape);
    let mut waiting = sides.iter().peekable();
    let mut active: Vec<&Side> = Vec::new();
    let mut intersections: Vec<(f64, i32)> = Vec::new();
    let mut solid_area = 0.0;
    let mut overlap_area = 0.0;
    let mut overlap_place = Point::default();
    for ScanLine { y, height } in scan_lines(&sides) {
        active.extend(std::iter::from_fn(|| waiting.next_if(|side| side.bottom.y <= y)));
        active.retain(|side| side.top.y > y);
        intersections.clear();
        intersections.extend(active.iter().map(|side| (side.x_at(y), side.winding)));
        intersections.sort_unstable_by(|(a, _), (b, _)| a.total_cmp(b));
        let mut winding = 0;
        for (&(left, change), &(right, _)) in intersections.iter().zip(intersections.iter().skip(1)) {
            winding += change;
            let middle = Point::new((left + right) / 2.0, y);
            if winding == 0 || right - left <= SLIVER {
                continue;
            }
            if winding < 0 {
                return Err(crossing(shape, middle));
            }
            solid_area += (right - left) * height;
            if winding > 1 {
                overlap_area += (right - left) * height;
                overlap_place = middle;
            }
        }
    }
    // The tolerance grows with the corners, since an outline with few was not traced from an image.
    let tolerated = (MAX_OVERLAP_SHARE * solid_area).min(least_overlap * sides.len() as f64);
    if overlap_area > least_overlap.max(tolerated) {
        return Err(crossing(shape, overlap_place));
    }
    Ok(())
}

fn crossing(shape: &Shape, Point { x, y }: Point) -> ValidationError {
    let fault = if shape.holes.is_empty() { "" } else { ", or a hole lies outside it or on another," };
    let advice = "list the corners in order around the edge";
    ValidationError::new("polygon", format_args!("the polygon's edges cross{fault} near ({x:.3}, {y:.3}); {advice}"))
}

/// Lowest first.
fn sides_of(shape: &Shape) -> Vec<Side> {
    let mut sides = Vec::new();
    for outline in shape.outlines() {
        let Outline::Ring(points) = outline else { continue };
        for (&from, &to) in points.iter().zip(points.iter().cycle().skip(1)) {
            if from.y > to.y {
                sides.push(Side { bottom: to, top: from, winding: 1 });
            } else if from.y < to.y {
                sides.push(Side { bottom: from, top: to, winding: -1 });
            }
        }
    }
    sides.sort_unstable_by(|a, b| a.bottom.y.total_cmp(&b.bottom.y));
    sides
}

struct ScanLine {
    y: f64,
    /// Of the strip that it stands for.
    height: f64,
}

/// Lines at the bottom, middle and top of each strip between the heights of two corners, lowest first.
fn scan_lines(sides: &[Side]) -> Vec<ScanLine> {
    let mut levels: Vec<f64> = sides.iter().flat_map(|side| [side.bottom.y, side.top.y]).collect();
    levels.sort_unstable_by(f64::total_cmp);
    levels.dedup_by(|level, kept| *level - *kept < SLIVER);
    let rank = |y: f64| levels.partition_point(|&level| level <= y);
    let intersections: usize = sides.iter().map(|side| 3 * (rank(side.top.y) - rank(side.bottom.y))).sum();
    let stride = intersections.div_ceil(INTERSECTIONS_PER_EDGE * sides.len() + SPARE_INTERSECTIONS).max(1);
    let mut lines = Vec::new();
    for strip in levels.windows(2).step_by(stride) {
        let height = strip[1] - strip[0];
        let margin = (height / 64.0).max(SLIVER / 4.0);
        for (y, share) in [(strip[0] + margin, 1.0), (strip[0] + height / 2.0, 4.0), (strip[1] - margin, 1.0)] {
            lines.push(ScanLine { y, height: height * stride as f64 * share / 6.0 });
        }
    }
    lines
}
