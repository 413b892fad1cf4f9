//! Sixteen numbers at a time, with the same bits on every instruction set.
//!
//! Lane code is generic over `S: Simd`, is marked `#[inline(always)]` (closures too), and is
//! entered through [`on_lanes!`]. One call that is not inlined makes it ten times slower.
//! It uses no fused multiply-add, and none of the vector `min`, `max` or approximate operations,
//! whose results differ between instruction sets: [`Number`] has the replacements.
//!
//! A processor overlaps the work of several packs only while each one's chain of operations is
//! short. So passes are split into several small loops, which is faster than one large one.

mod instruction_set;
pub mod math;
pub mod noise;

pub use fearless_simd::prelude::*;
pub use fearless_simd::{Level, dispatch};
pub use instruction_set::InstructionSet;

use fearless_simd::{f32x4, f32x16, mask32x16, u32x16};
use std::ops::{Add, Div, Mul, Sub};

pub const LANES: usize = 16;

pub type Real<S> = f32x16<S>;
pub type Bits<S> = u32x16<S>;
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
    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S) -> Real<S> {
        Real::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, value: Real<S>) {
        value.store_array(&mut self.0);
    }

    #[inline(always)]
    pub fn get_bits<S: Simd>(&self, simd: S) -> Bits<S> {
        self.get(simd).bitcast()
    }

    #[inline(always)]
    pub fn set_bits<S: Simd>(&mut self, value: Bits<S>) {
        self.set::<S>(value.bitcast());
    }
}

/// What geometry needs of a number, so that one function serves both lanes and a single `f64`.
pub trait Number: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> {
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
    fn constant(self, value: f32) -> Self {
        value.into()
    }

    fn lesser(self, other: Self) -> Self {
        if self < other { self } else { other }
    }

    fn greater(self, other: Self) -> Self {
        if self > other { self } else { other }
    }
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

/// Reads one row of four numbers for each lane, and returns them as four columns.
///
/// Sixteen short loads and a transpose cost less than a single hardware gather.
#[inline(always)]
pub fn gather<S: Simd>(simd: S, table: &[[f32; 4]], rows: Bits<S>) -> [Real<S>; 4] {
    #[inline(always)]
    fn four<S: Simd>(simd: S, table: &[[f32; 4]], rows: &[u32]) -> Real<S> {
        let a = f32x4::load_array_ref(simd, &table[rows[0] as usize]);
        let b = f32x4::load_array_ref(simd, &table[rows[1] as usize]);
        let c = f32x4::load_array_ref(simd, &table[rows[2] as usize]);
        let d = f32x4::load_array_ref(simd, &table[rows[3] as usize]);
        a.combine(b).combine(c.combine(d))
    }
    // Through memory: pulling lanes out of a register one by one is slower.
    let rows = rows.to_array();
    let rows = std::hint::black_box(&rows);
    let (even_low, odd_low) = four(simd, table, &rows[..4]).deinterleave(four(simd, table, &rows[4..8]));
    let (even_high, odd_high) = four(simd, table, &rows[8..12]).deinterleave(four(simd, table, &rows[12..]));
    let (first, third) = even_low.deinterleave(even_high);
    let (second, fourth) = odd_low.deinterleave(odd_high);
    [first, second, third, fourth]
}
