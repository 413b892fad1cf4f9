//! A behaviour descriptor: an occupancy histogram over position and heading.

use glassbot_simulation::{Trace, World};
use serde::{Deserialize, Serialize};

/// Where a controller spends its steps: a count for each of 8 x 8 parts of the arena and 4 headings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Footprint(Vec<u32>);

impl Footprint {
    const SIDE: usize = 8;
    const HEADINGS: usize = 4;

    pub(super) fn of(world: &World, traces: &[Trace]) -> Self {
        let mut counts = vec![0; Self::SIDE * Self::SIDE * Self::HEADINGS];
        for trace in traces {
            let [x0, y0, x1, y1] = world.layouts[trace.layout].arena.bounds;
            let part = |share: f64| ((share * Self::SIDE as f64) as usize).min(Self::SIDE - 1);
            for [x, y, heading] in trace.steps.iter().map(|step| step.pose) {
                let place = part((x - x0) / (x1 - x0)) * Self::SIDE + part((y - y0) / (y1 - y0));
                // Each quarter is centred on an axis, along which walls tend to run.
                counts[place * Self::HEADINGS + ((heading + 405.0) / 90.0) as usize % Self::HEADINGS] += 1;
            }
        }
        Self(counts)
    }

    /// The total variation distance between the normalised histograms, from 0 to 1. None if either is empty.
    pub(super) fn distance(&self, other: &Self) -> Option<f64> {
        let [own, others] = [self, other].map(|Self(counts)| counts.iter().copied().map(f64::from).sum::<f64>());
        let gaps = self.0.iter().zip(&other.0).map(|(&a, &b)| (f64::from(a) / own - f64::from(b) / others).abs());
        (own > 0.0 && others > 0.0).then(|| gaps.sum::<f64>() / 2.0)
    }
}
