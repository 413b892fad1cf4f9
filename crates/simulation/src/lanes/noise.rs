//! Counter-based noise: a hash of (trial, step, source), so that it does not depend on lanes or order.

use super::*;

/// The standard deviation of a sum of four uniform bytes: sqrt(4 * (256^2 - 1) / 12).
const FOUR_BYTES_DEVIATION: f32 = 147.800_54;

/// No value of [`Noise::bell`] is further than this from 0.
pub const BELL_LIMIT: f32 = 3.4507;

/// Independent noise streams. Sensor `i` is `FIRST_SENSOR + i`.
pub mod source {
    pub(crate) const LEFT_WHEEL: u32 = 0;
    pub(crate) const RIGHT_WHEEL: u32 = 1;
    /// For a controller's random choices.
    pub const CONTROLLER: u32 = 2;
    pub(crate) const FORMULA: u32 = 3;
    pub(crate) const FIRST_SENSOR: u32 = 4;
    /// Whether sensor `i` drops a reading is `DROPOUTS + i`.
    pub(crate) const DROPOUTS: u32 = 1024;
}

/// The noise of one step of sixteen trials.
#[derive(Clone, Copy)]
pub struct Noise<S: Simd>(Bits<S>);

impl<S: Simd> Noise<S> {
    /// `key` is 64 bits drawn for the trial.
    #[inline(always)]
    pub fn new(key: [Bits<S>; 2], step: Bits<S>) -> Self {
        Self(mix(key[0] + step * 0x9e37_79b9) ^ key[1])
    }

    /// What [`Self::stored`] takes.
    #[inline(always)]
    pub(crate) fn state(self) -> Bits<S> {
        self.0
    }

    #[inline(always)]
    pub(crate) fn stored(state: Bits<S>) -> Self {
        Self(state)
    }

    #[inline(always)]
    fn bits(self, source: u32) -> Bits<S> {
        mix(self.0 + source.wrapping_mul(0x85eb_ca6b))
    }

    /// Uniform in [0, 1).
    #[inline(always)]
    pub fn unit(self, source: u32) -> Real<S> {
        to_real(self.bits(source) >> 8) * (1.0 / 16_777_216.0)
    }

    /// Bell-shaped, with mean 0 and standard deviation 1: the sum of four uniform bytes (Irwin-Hall).
    /// Unlike a true Gaussian it is bounded, so a proof can cover all of it.
    #[inline(always)]
    pub fn bell(self, source: u32) -> Real<S> {
        let bits = self.bits(source);
        let pairs = (bits & 0x00ff_00ff) + ((bits >> 8) & 0x00ff_00ff);
        (to_real((pairs & 0xffff) + (pairs >> 16)) - 510.0) * (1.0 / FOUR_BYTES_DEVIATION)
    }
}

/// An integer hash with the constants of Chris Wellons's "lowbias32".
#[inline(always)]
fn mix<S: Simd>(bits: Bits<S>) -> Bits<S> {
    let bits = (bits ^ (bits >> 16)) * 0x7feb_352d;
    let bits = (bits ^ (bits >> 15)) * 0x846c_a68b;
    bits ^ (bits >> 16)
}
