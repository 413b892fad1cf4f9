//! Which inputs the controllers of each pack read, so that a sensor that none of them reads is not simulated.
//!
//! Noise is drawn from the trial, the step and the sensor alone, so skipping one sensor changes no other.

use crate::lanes::LANES;
use std::ops::BitOr;

/// A set of a controller's inputs, one bit for each. Those from the 64th on share a bit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct InputSet(u64);

impl InputSet {
    /// Every input. It meets every set but the empty one.
    pub const ALL: Self = Self(u64::MAX);

    /// The set of these inputs, by their places.
    pub fn of(inputs: impl IntoIterator<Item = usize>) -> Self {
        Self(inputs.into_iter().fold(0, |bits, input| bits | 1 << input.min(63)))
    }

    /// Whether the two have an input in common.
    #[inline(always)]
    pub(crate) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for InputSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The inputs that each lane of a block reads, and their union in each pack.
pub(super) struct Demand {
    of_lanes: Vec<InputSet>,
    pub of_packs: Vec<InputSet>,
}

impl Demand {
    /// At first, every input is read.
    pub fn new(lanes: usize) -> Self {
        Self { of_lanes: vec![InputSet::ALL; lanes], of_packs: vec![InputSet::ALL; lanes.div_ceil(LANES)] }
    }

    pub fn set(&mut self, lane: usize, inputs: InputSet) {
        if std::mem::replace(&mut self.of_lanes[lane], inputs) != inputs {
            let lanes = self.of_lanes[lane / LANES * LANES..].iter().take(LANES);
            // No pack's set is empty, so each wants the readings whose readers are `ALL`: those of the formulas.
            self.of_packs[lane / LANES] = lanes.fold(InputSet::of([usize::MAX]), |all, &inputs| all | inputs);
        }
    }

    /// Moves what lane `from` reads to lane `to`.
    pub fn move_lane(&mut self, from: usize, to: usize) {
        self.set(to, self.of_lanes[from]);
        self.set(from, InputSet::default());
    }
}
