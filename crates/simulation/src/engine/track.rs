//! Follows each robot along its arena's track, for `progress` and `track_distance`.
//!
//! The line is cut into equal pieces. A robot keeps its place on it, and after each move looks for a nearer point
//! only a few pieces ahead and behind. So it stays on its own branch at a crossing, and a short cut earns nothing.

use super::columns::*;
use crate::geometry::nearby::Points;
use crate::geometry::{Point, direction, nearest_on_segment};
use crate::lanes::*;
use crate::task::{Robot, Track};

/// A piece's length, in radii of the robot, unless that gives too few or too many.
const PIECE_LENGTH: f64 = 0.5;
const PIECE_COUNTS: [f64; 2] = [32.0, 100_000.0];
/// The pieces that are tried, counted from the robot's own. Of two that are equally near, the first is kept.
const TRIED: [f32; 7] = [0.0, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0];
/// The table has this many more pieces before and after each track.
const PADDING: usize = 4;

/// A track, as equally spaced points.
#[derive(Clone, Debug)]
pub struct SampledTrack {
    /// Both ends of every piece.
    points: Vec<Point>,
    pub is_closed: bool,
    length: f64,
}

impl SampledTrack {
    pub fn new(track: &Track, robot: &Robot) -> Self {
        let corners = track.points();
        let length = track.length();
        let count = (length / (PIECE_LENGTH * robot.radius)).ceil().clamp(PIECE_COUNTS[0], PIECE_COUNTS[1]) as usize;
        let mut points = Vec::new();
        let mut passed = 0.0;
        for pair in corners.windows(2) {
            let side = (pair[1] - pair[0]).length();
            let next = |points: &[Point]| length * points.len() as f64 / count as f64 - passed;
            while points.len() < count && next(&points) <= side {
                points.push(pair[0] + (pair[1] - pair[0]) * (next(&points) / side));
            }
            passed += side;
        }
        points.extend(corners.last());
        Self { points, is_closed: track.closed, length }
    }

    fn piece_count(&self) -> usize {
        self.points.len() - 1
    }

    /// The point at this share of the way along, and the line's direction there in degrees.
    pub fn pose_at(&self, share: f64) -> (Point, f64) {
        let place = share * self.piece_count() as f64;
        let piece = (place as usize).min(self.piece_count() - 1);
        let along = self.points[piece + 1] - self.points[piece];
        (self.points[piece] + along * (place - piece as f64), along.degrees())
    }

    /// Where a trial starts by the arena's own rule, as segments with a heading in degrees: anywhere on a closed track,
    /// either way round, or at the first point of an open one.
    pub fn starts(&self) -> Vec<([Point; 2], f64)> {
        if !self.is_closed {
            let (first, heading) = self.pose_at(0.0);
            return vec![([first; 2], heading)];
        }
        let both_ways =
            |pair: &[Point]| [0.0, 180.0].map(|turn| ([pair[0], pair[1]], (pair[1] - pair[0]).degrees() - turn));
        self.points.windows(2).flat_map(both_ways).collect()
    }

    /// The place on the line, in pieces, of a robot that starts here; and whether it faces the way that the line runs.
    /// At a crossing it is on the branch that lies along its heading.
    fn place_of(&self, position: Point, heading: Point) -> (f64, bool) {
        let misfit = |pair: &[Point]| {
            nearest_on_segment(pair[0] - position, pair[1] - position).length()
                + 0.5 * heading.cross(pair[1] - pair[0]).abs()
        };
        let misfits = self.points.windows(2).map(misfit).enumerate();
        let (piece, _) = misfits.min_by(|a, b| a.1.total_cmp(&b.1)).expect("a track has pieces");
        let along = self.points[piece + 1] - self.points[piece];
        let share = ((position - self.points[piece]).dot(along) / along.square()).limit(0.0, 1.0);
        (piece as f64 + share, heading.dot(along) >= 0.0)
    }

    /// Each piece's two ends, with the padding. Past the end of an open track there is NaN, which is never near.
    fn rows(&self) -> impl Iterator<Item = [f32; 4]> {
        let count = self.piece_count();
        (0..count + 2 * PADDING).map(move |row| {
            let piece = (row + count - PADDING) % count;
            let [[x0, y0], [x1, y1]] = [piece, piece + 1].map(|end| self.points[end].to_f32());
            if self.is_closed || piece + PADDING == row { [x0, y0, x1, y1] } else { [f32::NAN; 4] }
        })
    }
}

/// The tracks of every layout, and the columns of each robot's place. Places are counted in pieces.
#[derive(Debug)]
pub struct TrackFollower {
    pieces: Vec<[f32; 4]>,
    /// The row of each layout's first piece.
    first_rows: Vec<u32>,
    /// How often the search is repeated in a step, so that it keeps up with a fast robot.
    rounds: usize,
    first_row: usize,
    piece_count: usize,
    piece: usize,
    /// The pieces of the whole laps that it has made.
    lapped: usize,
    start: usize,
    /// From the start to where `progress` is 1. It is negative against the line's own direction.
    to_finish: usize,
    progress: usize,
    distance: usize,
    length: usize,
}

impl TrackFollower {
    pub fn new(tracks: &[&SampledTrack], robot: &Robot, plan: &mut ColumnPlan) -> Self {
        let mut rows = Vec::new();
        let mut first_rows = Vec::new();
        for track in tracks {
            first_rows.push((rows.len() + PADDING) as u32);
            rows.extend(track.rows());
        }
        let shortest = tracks.iter().map(|track| track.length / track.piece_count() as f64).fold(f64::MAX, f64::min);
        Self {
            pieces: rows,
            first_rows,
            rounds: (robot.longest_step() / (2.0 * shortest)).ceil().min(1000.0) as usize,
            first_row: plan.carried(f32::from_bits(PADDING as u32)),
            piece_count: plan.carried(0.0),
            piece: plan.carried(0.0),
            lapped: plan.carried(0.0),
            start: plan.carried(0.0),
            to_finish: plan.carried(1.0),
            progress: plan.scratch(0.0),
            distance: plan.scratch(0.0),
            length: plan.carried(0.0),
        }
    }

    /// The columns of `progress`, `track_distance` and `track_length`.
    pub fn quantities(&self) -> [usize; 3] {
        [self.progress, self.distance, self.length]
    }

    /// Puts a robot's place on the track into its trial's first values.
    pub fn begin(&self, layout: usize, track: &SampledTrack, position: Point, heading_deg: f64, row: &mut [f32]) {
        let (place, faces_forward) = track.place_of(position, direction(heading_deg));
        let start = place as f32;
        let count = track.piece_count() as f32;
        // At an end of an open track, the finish is the other end.
        let goes_forward = if faces_forward { start <= count - 1.0 } else { start < 1.0 };
        row[self.to_finish] = match (track.is_closed, faces_forward, goes_forward) {
            (true, true, _) => count,
            (true, false, _) => -count,
            (false, _, true) => count - start,
            (false, _, false) => -start,
        };
        row[self.first_row] = f32::from_bits(self.first_rows[layout]);
        row[self.piece_count] = count;
        row[self.piece] = start.floor().min(count - 1.0);
        row[self.start] = start;
        row[self.length] = track.length as f32;
    }

    #[inline(always)]
    pub fn update<S: Simd>(&self, simd: S, pack: &mut [Pack]) {
        for _ in 0..self.rounds {
            self.search(simd, pack);
        }
    }

    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, pack: &mut [Pack]) {
        let position = get_point(simd, pack, X);
        let own = pack[self.piece].get(simd);
        let mut least_square = Real::splat(simd, f32::INFINITY);
        let mut nearest_piece = own;
        let mut nearest_share = Real::splat(simd, 0.0);
        let mut rows = Pack::default();
        for offset in TRIED {
            let piece = own + offset;
            rows.set_bits(pack[self.first_row].get_bits(simd) + to_whole(piece + PADDING as f32) - PADDING as u32);
            let [x0, y0, x1, y1] = gather(simd, &self.pieces, &rows);
            let from = Points::new(x0, y0);
            let along = Points::new(x1, y1) - from;
            let share = ((position - from).dot(along) / along.square()).limit(0.0, 1.0);
            let square = (from + along * share - position).square();
            let is_nearer = square.simd_lt(least_square);
            least_square = is_nearer.select(square, least_square);
            nearest_piece = is_nearer.select(piece, nearest_piece);
            nearest_share = is_nearer.select(share, nearest_share);
        }
        let count = pack[self.piece_count].get(simd);
        let wrapped = (flag(simd, nearest_piece.simd_ge(count)) - flag(simd, nearest_piece.simd_lt(0.0))) * count;
        let lapped = pack[self.lapped].get(simd);
        let travelled = (lapped + nearest_piece + nearest_share) - pack[self.start].get(simd);
        let progress = travelled / pack[self.to_finish].get(simd);
        pack[self.piece].set(nearest_piece - wrapped);
        pack[self.lapped].set(lapped + wrapped);
        pack[self.progress].set(progress);
        pack[self.distance].set(least_square.sqrt());
    }
}
