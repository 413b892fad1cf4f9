//! An arena's listed starts, each with the poses that jitter can make of it.

use glassbot_simulation::geometry::{Point, Solids};
use std::f64::consts::SQRT_2;

/// A square of jitter is cut into quarters at most this many times, to see whether it is clear of the walls.
const HALVINGS: u32 = 10;

pub struct ListedStarts {
    /// x, y and heading in degrees, sorted by x.
    poses: Vec<[f64; 3]>,
    pub jitter: f64,
    heading_jitter: f64,
}

impl ListedStarts {
    pub fn new(poses: &[[f64; 3]], jitter: f64, heading_jitter: f64) -> Self {
        let mut poses = poses.to_vec();
        poses.sort_by(|[x, ..], [other_x, ..]| x.total_cmp(other_x));
        Self { poses, jitter, heading_jitter }
    }

    pub fn poses(&self) -> &[[f64; 3]] {
        &self.poses
    }

    /// Those that jitter can bring within `reach` of a point along each axis, and within `degrees` of a heading.
    pub fn near(&self, point: Point, reach: f64, heading: f64, degrees: f64) -> impl Iterator<Item = [f64; 3]> {
        let reach = reach + self.jitter;
        let first = self.poses.partition_point(|pose| pose[0] < point.x - reach);
        let in_strip = self.poses[first..].iter().copied().take_while(move |pose| pose[0] <= point.x + reach);
        in_strip.filter(move |&[_, y, listed_heading]| {
            let turn = (listed_heading - heading + 180.0).rem_euclid(360.0) - 180.0;
            (y - point.y).abs() <= reach && turn.abs() <= degrees + self.heading_jitter
        })
    }

    /// True only if a start is `distance` from every wall, wherever jitter puts it.
    pub fn always_has_room(&self, [x, y, _]: [f64; 3], solids: &Solids, distance: f64) -> bool {
        square_has_room(solids, Point::new(x, y), self.jitter, distance, HALVINGS)
    }
}

/// Branch and bound: true only if every point of the square is `distance` from every wall.
fn square_has_room(solids: &Solids, centre: Point, half_side: f64, distance: f64, halvings: u32) -> bool {
    if solids.has_room(centre, distance + half_side * SQRT_2) {
        return true;
    }
    let quarter_has_room = |toward: [f64; 2]| {
        let centre = centre + Point::from(toward) * (half_side / 2.0);
        square_has_room(solids, centre, half_side / 2.0, distance, halvings - 1)
    };
    halvings > 0
        && solids.has_room(centre, distance)
        && [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]].into_iter().all(quarter_has_room)
}
