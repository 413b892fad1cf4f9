//! Affine frames in three dimensions, and the footprints of convex solids on the floor.

use crate::import::outline::{polygon, round_to_micro};
use glassbot_simulation::geometry::{Point, direction};
use glassbot_simulation::task::Shape;
use std::array::from_fn;

pub type Vector3 = [f64; 3];

/// An axis that leans by less than this many radians is upright: worlds write a right angle as 1.57.
const UPRIGHT: f64 = 2e-3;
const SIDES_OF_A_CIRCLE: u32 = 16;

/// A node's own axes and origin, in coordinates whose third is height.
#[derive(Clone, Copy)]
pub struct Frame {
    pub axes: [Vector3; 3],
    pub origin: Vector3,
}

pub fn flat([x, y, _]: Vector3) -> Point {
    Point::new(x, y)
}

fn length(vector: Vector3) -> f64 {
    vector.iter().map(|value| value * value).sum::<f64>().sqrt()
}

/// Whether a vector points straight up or down, to within `lean` radians.
pub fn is_vertical(vector: Vector3, lean: f64) -> bool {
    flat(vector).length() < lean * vector[2].abs()
}

impl Frame {
    pub const Z_UP: Self = Self { axes: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], origin: [0.0; 3] };
    /// Seen from above, a world with y up is (x, -z). Taking (x, z) would mirror it.
    pub const Y_UP: Self = Self { axes: [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, -1.0, 0.0]], origin: [0.0; 3] };

    fn turn(&self, local: Vector3) -> Vector3 {
        from_fn(|row| (0..3).map(|axis| self.axes[axis][row] * local[axis]).sum())
    }

    pub fn place(&self, local: Vector3) -> Vector3 {
        let turned = self.turn(local);
        from_fn(|row| self.origin[row] + turned[row])
    }

    pub fn moved(&self, translation: Vector3) -> Self {
        Self { origin: self.place(translation), ..*self }
    }

    /// Turned about an axis, by Rodrigues' formula.
    pub fn turned(&self, [x, y, z, angle]: [f64; 4]) -> Self {
        let size = length([x, y, z]);
        let (sin, cos) = libm::sincos(angle);
        if size == 0.0 {
            return *self;
        }
        let about @ [x, y, z] = [x, y, z].map(|value| value / size);
        let across = [[0.0, z, -y], [-z, 0.0, x], [y, -x, 0.0]];
        let image = |axis: usize| {
            from_fn(|row| {
                cos * Self::Z_UP.axes[axis][row] + sin * across[axis][row] + (1.0 - cos) * about[axis] * about[row]
            })
        };
        Self { axes: from_fn(|axis| self.turn(image(axis))), ..*self }
    }

    pub fn scaled(&self, scale: Vector3) -> Self {
        Self { axes: from_fn(|axis| self.axes[axis].map(|value| value * scale[axis])), ..*self }
    }

    /// The same place, with what was its y axis as z: an old node's frame, as a new node would have it.
    pub fn with_y_as_z(&self) -> Self {
        let [x, y, z] = self.axes;
        Self { axes: [x, z.map(|value| -value), y], ..*self }
    }
}

/// A convex solid.
pub enum Body {
    /// It has the same outline at every height between these two.
    Upright(Box<Shape>, [f64; 2]),
    Ball(Vector3, f64),
    /// The hull of these points.
    Hull(Vec<Vector3>),
}

impl Body {
    /// A box about the frame's origin.
    pub fn cuboid(frame: &Frame, size: Vector3) -> Self {
        let half = frame.scaled(size.map(|side| side / 2.0));
        for up in 0..3 {
            let [along, across] = [1, 2].map(|next| flat(half.axes[(up + next) % 3]));
            let is_square = along.dot(across).abs() <= 1e-5 * along.length() * across.length();
            let is_level = (1..3).all(|next| {
                let axis = half.axes[(up + next) % 3];
                axis[2].abs() < UPRIGHT * length(axis)
            });
            if is_vertical(frame.axes[up], UPRIGHT) && is_square && is_level {
                let heights = [-1.0, 1.0].map(|sign| half.origin[2] + sign * half.axes[up][2].abs());
                return Self::Upright(Box::new(rectangle(flat(half.origin), along, across.length())), heights);
            }
        }
        Self::Hull((0..8).map(|bits| half.place(from_fn(|axis| f64::from(bits >> axis & 1) * 2.0 - 1.0))).collect())
    }

    /// A cylinder about the frame's origin, along its z axis.
    pub fn cylinder(frame: &Frame, radius: f64, height: f64) -> Self {
        let half = frame.scaled([radius, radius, height / 2.0]);
        let [x, y, z] = half.origin;
        let [along, across, _] = half.axes.map(flat);
        let is_round = (along.square() - across.square()).abs() + along.dot(across).abs() < 1e-4 * along.square();
        if is_vertical(half.axes[2], UPRIGHT) && is_round {
            let circle = Shape { circle: Some([x, y, along.length()].map(round_to_micro)), ..Shape::default() };
            return Self::Upright(Box::new(circle), [-1.0, 1.0].map(|sign| z + sign * half.axes[2][2].abs()));
        }
        // The prism's sides touch the circle, so none of the cylinder is lost.
        let step = 360.0 / f64::from(SIDES_OF_A_CIRCLE);
        let corner = |index: u32| direction(step * (f64::from(index) + 0.5)) * (1.0 / direction(step / 2.0).x);
        let ends = |Point { x, y }| [half.place([x, y, -1.0]), half.place([x, y, 1.0])];
        Self::Hull((0..SIDES_OF_A_CIRCLE).map(corner).flat_map(ends).collect())
    }

    pub fn ball(frame: &Frame, radius: f64) -> Self {
        Self::Ball(frame.origin, radius * frame.axes.map(length).into_iter().fold(0.0, f64::max))
    }

    /// What [`Self::footprint`] costs.
    pub fn work(&self) -> usize {
        if let Self::Hull(points) = self { points.len() * points.len() } else { 1 }
    }

    /// Its lowest and highest point.
    pub fn heights(&self) -> [f64; 2] {
        match self {
            Self::Upright(_, heights) => *heights,
            Self::Ball([_, _, z], radius) => [z - radius, z + radius],
            Self::Hull(points) => {
                points.iter().fold([f64::MAX, f64::MIN], |[low, high], point| [low.min(point[2]), high.max(point[2])])
            }
        }
    }

    /// The projection onto the floor of the part that lies between two heights, if it has one.
    pub fn footprint(&self, [low, high]: [f64; 2]) -> Option<Shape> {
        let [bottom, top] = self.heights();
        match self {
            _ if top < low || bottom > high => None,
            Self::Upright(shape, _) => Some((**shape).clone()),
            Self::Ball([x, y, z], radius) => {
                let away = z.clamp(low, high) - z;
                let circle = [*x, *y, (radius * radius - away * away).max(0.0).sqrt()].map(round_to_micro);
                (circle[2] > 0.0).then(|| Shape { circle: Some(circle), ..Shape::default() })
            }
            Self::Hull(points) => {
                let mut kept: Vec<Point> =
                    points.iter().filter(|point| (low..=high).contains(&point[2])).map(|&point| flat(point)).collect();
                for level in [low, high] {
                    for below in points.iter().filter(|point| point[2] < level) {
                        kept.extend(points.iter().filter(|above| above[2] > level).map(|above| {
                            flat(*below) + (flat(*above) - flat(*below)) * ((level - below[2]) / (above[2] - below[2]))
                        }));
                    }
                }
                hull(kept)
            }
        }
    }
}

/// A box, from its centre, the vector to the middle of one side, and half its other size.
fn rectangle(centre: Point, along: Point, half_width: f64) -> Shape {
    let quarters = (along.degrees() / 90.0).round();
    let half = if quarters % 2.0 == 0.0 {
        Point::new(along.length(), half_width)
    } else {
        Point::new(half_width, along.length())
    };
    let low = centre - half;
    let high = centre + half;
    let angle = along.degrees() - 90.0 * quarters;
    // 1.5707 and 3.1415 mean right angles.
    let angle = if angle.abs() < 0.01 { 0.0 } else { round_to_micro(angle) };
    Shape { angle, ..Shape::from_box([low.x, low.y, high.x, high.y].map(round_to_micro)) }
}

/// The convex hull, by Andrew's monotone chain. Points on one line give a segment.
fn hull(points: Vec<Point>) -> Option<Shape> {
    let mut points: Vec<Point> =
        points.iter().map(|point| Point::new(round_to_micro(point.x), round_to_micro(point.y))).collect();
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    points.dedup();
    let mut ring = Vec::new();
    for _lower_then_upper in 0..2 {
        let mut chain: Vec<Point> = Vec::new();
        for &point in &points {
            while matches!(chain[..], [.., a, b] if (b - a).cross(point - a) <= 1e-13) {
                chain.pop();
            }
            chain.push(point);
        }
        chain.pop();
        ring.extend(chain);
        points.reverse();
    }
    match ring[..] {
        [] => None,
        [from, to] => Some(Shape { segment: Some([from.x, from.y, to.x, to.y]), ..Shape::default() }),
        _ => Some(polygon(&ring, &[])),
    }
}
