//! Whether a sensor's working range begins too far out to be of use in an arena.

use glassbot_simulation::Random;
use glassbot_simulation::geometry::{Point, Solids};
use glassbot_simulation::task::{Arena, SensorModel};

const PLACES_TRIED: usize = 2000;
/// A sensor is blind if it is clear of every wall on less than this share of the floor.
const LEAST_SHARE: f64 = 0.1;

/// Says so if, nearly everywhere, some wall is nearer than the sensor can measure.
pub fn warning(model: &SensorModel, radius: f64, arena: &Arena) -> Option<String> {
    let nearest = model.working_rows()[0][0];
    let solids = Solids::new(arena.bounds, &arena.walls);
    let [x0, y0, x1, y1] = arena.bounds;
    let mut random = Random::new(0, 0);
    let tried = (0..PLACES_TRIED).map(|_| Point::new(random.between(x0, x1), random.between(y0, y1)));
    let free: Vec<Point> = tried.filter(|&place| solids.has_room(place, radius)).collect();
    let clear = free.iter().filter(|&&place| solids.has_room(place, radius + nearest)).count();
    let share = clear as f64 / free.len() as f64;
    (share < LEAST_SHARE).then(|| {
        format!(
            "This sensor is blind in this arena: it cannot tell distances under {nearest} m, and on {:.0}% of the \
             floor a wall is nearer than that. Measure nearer distances, or name a task with a roomier arena.",
            100.0 * (1.0 - share)
        )
    })
}
