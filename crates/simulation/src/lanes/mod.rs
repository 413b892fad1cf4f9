//! Portable SIMD: sixteen numbers at a time, with the same bits on every instruction set.
//!
//! Lane code is generic over `S: Simd`, is marked `#[inline(always)]` (closures too), and is
//! entered through [`on_lanes!`]. One call that is not inlined makes it ten times slower.
//! It uses no fused multiply-add, and none of the vector `min`, `max` or approximate operations,
//! whose results differ between instruction sets: [`Number`] has the replacements.
//!
//! A processor overlaps the work of several packs only while each one's chain of operations is
//! short. So passes are split into several small loops, which is faster than one large one.

mod gather;
mod instruction_set;
pub mod math;
pub mod noise;
mod unrolled;

pub use fearless_simd::prelude::*;
pub use fearless_simd::{Level, dispatch};
pub use gather::gather;
pub use instruction_set::InstructionSet;
pub use unrolled::Unrolled;

use fearless_simd::{f32x16, mask32x16, u32x16};
use std::ops::{Add, Div, Mul, Sub};

/// The number of robots in a pack.
pub const LANES: usize = 16;

/// An `f32` in each lane.
pub type Real<S> = f32x16<S>;
/// A `u32` in each lane.
pub type Bits<S> = u32x16<S>;
/// A truth value in each lane.
pub type Mask<S> = mask32x16<S>;

/// Runs `body` as compiled for the instruction set `level`.
#[macro_export]
macro_rules! on_lanes {
    ($level:expr, $simd:ident => $body:expr) => {
        $crate::lanes::dispatch!($level, $simd => $body)
    };
}

/// One quantity of sixteen robots, in memory. Whole numbers are stored by their bits.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub struct Pack(pub [f32; LANES]);

impl Pack {
    /// Four reals, stored.
    #[inline(always)]
    pub fn four<S: Simd>([a, b, c, d]: [Real<S>; 4]) -> [Self; 4] {
        [Self(a.to_array()), Self(b.to_array()), Self(c.to_array()), Self(d.to_array())]
    }

    /// Loads the lanes as reals.
    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S) -> Real<S> {
        Real::load_array_ref(simd, &self.0)
    }

    /// Stores reals.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, value: Real<S>) {
        value.store_array(&mut self.0);
    }

    /// One lane as a whole number.
    #[inline(always)]
    pub fn bits(&self, lane: usize) -> u32 {
        self.0[lane].to_bits()
    }

    /// Loads the lanes as whole numbers.
    #[inline(always)]
    pub fn get_bits<S: Simd>(&self, simd: S) -> Bits<S> {
        self.get(simd).bitcast()
    }

    /// Stores whole numbers.
    #[inline(always)]
    pub fn set_bits<S: Simd>(&mut self, value: Bits<S>) {
        self.set::<S>(value.bitcast());
    }
}

/// What geometry needs of a number, so that one function serves both lanes and a single `f64`.
pub trait Number: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> {
    /// `value` as this type. `self` only supplies the instruction set.
    fn constant(self, value: f32) -> Self;
    /// The lesser of the two, and `other` if either is NaN.
    fn lesser(self, other: Self) -> Self;
    /// The greater of the two, and `other` if either is NaN.
    fn greater(self, other: Self) -> Self;

    /// Clamps to `low..=high`. NaN becomes `low`.
    #[inline(always)]
    fn limit(self, low: f32, high: f32) -> Self {
        self.greater(self.constant(low)).lesser(self.constant(high))
    }
}

/// On x86 the vector `min` and `max` are exactly a compare and a select, and several times faster.
const IS_X86: bool = cfg!(any(target_arch = "x86", target_arch = "x86_64"));

impl<S: Simd> Number for Real<S> {
    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        Self::splat(self.simd, value)
    }

    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        if IS_X86 { self.min(other) } else { self.simd_lt(other).select(self, other) }
    }

    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        if IS_X86 { self.max(other) } else { self.simd_gt(other).select(self, other) }
    }
}

impl Number for f64 {
    #[inline]
    fn constant(self, value: f32) -> Self {
        value.into()
    }

    #[inline]
    fn lesser(self, other: Self) -> Self {
        if self < other { self } else { other }
    }

    #[inline]
    fn greater(self, other: Self) -> Self {
        if self > other { self } else { other }
    }
}

/// Keeps rarely used lane code, and its constants, out of the pass that calls it.
#[inline(never)]
pub(crate) fn out_of_line<S: Simd>(simd: S, work: impl FnOnce()) {
    simd.vectorize(work);
}

/// 1 where the mask holds, and 0 elsewhere.
#[inline(always)]
pub fn flag<S: Simd>(simd: S, mask: Mask<S>) -> Real<S> {
    mask.select(Real::splat(simd, 1.0), Real::splat(simd, 0.0))
}

/// The whole part of numbers from 0 to 2^31.
#[inline(always)]
pub fn to_whole<S: Simd>(value: Real<S>) -> Bits<S> {
    value.to_int::<fearless_simd::i32x16<S>>().bitcast()
}

/// Whole numbers as reals, reading their bits as signed.
#[inline(always)]
pub fn to_real<S: Simd>(value: Bits<S>) -> Real<S> {
    value.cast_signed().to_float()
}

/// The positions of the bits that are set, lowest first.
#[inline(always)]
pub fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        position
    })
}
