//! Loop unrolling: each operation is applied to several packs before the next.
//!
//! One long dependency chain fills the processor's out-of-order window and stalls it. Interleaving the
//! independent chains of several packs hides that latency.

use super::*;

/// `N` packs that act as one number.
#[derive(Clone, Copy)]
pub struct Unrolled<S: Simd, const N: usize>(pub [Real<S>; N]);

impl<S: Simd, const N: usize> Unrolled<S, N> {
    /// Loads the packs.
    #[inline(always)]
    pub fn get(simd: S, packs: &[Pack; N]) -> Self {
        let mut values = [Real::splat(simd, 0.0); N];
        for (value, pack) in values.iter_mut().zip(packs) {
            *value = pack.get(simd);
        }
        Self(values)
    }

    /// Stores the packs.
    #[inline(always)]
    pub fn put(self, packs: &mut [Pack; N]) {
        for (pack, value) in packs.iter_mut().zip(self.0) {
            pack.set(value);
        }
    }
}

/// Methods that work on the packs of two values, pair by pair.
macro_rules! pairwise {
    ($($method:ident),+) => {$(
        #[inline(always)]
        fn $method(mut self, other: Self) -> Self {
            for (own, other) in self.0.iter_mut().zip(other.0) {
                *own = own.$method(other);
            }
            self
        }
    )+};
}

macro_rules! operators {
    ($($operator:ident $method:ident),+) => {$(
        impl<S: Simd, const N: usize> $operator for Unrolled<S, N> {
            type Output = Self;
            pairwise!($method);
        }
    )+};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl<S: Simd, const N: usize> Number for Unrolled<S, N> {
    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        Self([self.0[0].constant(value); N])
    }

    pairwise!(lesser, greater);
}
