//! Table lookup: each lane reads its own row of four numbers.
//!
//! Sixteen short loads and a transpose cost less than a single hardware gather.

use super::*;
use fearless_simd::{f32x4, u8x16, u8x64};
use std::hint::black_box;

/// Reads the row that each lane of `numbers` names, and returns the rows as four columns.
#[inline(always)]
pub fn gather<S: Simd>(simd: S, rows: &[[f32; 4]], numbers: &Pack) -> [Real<S>; 4] {
    // Hidden from the optimiser, which would pull the lanes out of a register one by one.
    let numbers = black_box(numbers);
    let a = every_fourth_row(simd, rows, numbers, 0);
    let b = every_fourth_row(simd, rows, numbers, 1);
    let c = every_fourth_row(simd, rows, numbers, 2);
    let d = every_fourth_row(simd, rows, numbers, 3);
    // A transpose within each block of four lanes. Shuffles across blocks are several times slower.
    let (ab_low, ab_high) = (shuffle(a, b, [0, 1]), shuffle(a, b, [2, 3]));
    let (cd_low, cd_high) = (shuffle(c, d, [0, 1]), shuffle(c, d, [2, 3]));
    [
        shuffle(ab_low, cd_low, [0, 2]),
        shuffle(ab_low, cd_low, [1, 3]),
        shuffle(ab_high, cd_high, [0, 2]),
        shuffle(ab_high, cd_high, [1, 3]),
    ]
}

#[inline(always)]
fn every_fourth_row<S: Simd>(simd: S, rows: &[[f32; 4]], numbers: &Pack, lane: usize) -> Real<S> {
    // No number is past the last row. A limit costs less than a bounds check, which keeps each number for its panic.
    let last = rows.len().checked_sub(1).expect("a table has a row");
    let a = f32x4::load_array_ref(simd, &rows[last.min(numbers.bits(lane) as usize)]);
    let b = f32x4::load_array_ref(simd, &rows[last.min(numbers.bits(lane + 4) as usize)]);
    let c = f32x4::load_array_ref(simd, &rows[last.min(numbers.bits(lane + 8) as usize)]);
    let d = f32x4::load_array_ref(simd, &rows[last.min(numbers.bits(lane + 12) as usize)]);
    a.combine(b).combine(c.combine(d))
}

/// In each block of four lanes: two lanes of `a`, then the same two of `b`. It compiles to one instruction.
#[inline(always)]
fn shuffle<S: Simd>(a: Real<S>, b: Real<S>, [first, second]: [u8; 2]) -> Real<S> {
    let lanes = [first, second, first, second];
    let bytes = u8x64::block_splat(u8x16::from_fn(a.simd, |byte| 4 * lanes[byte / 4] + byte as u8 % 4));
    Mask::from_bitmask(a.simd, 0x3333).select(a.swizzle_dyn_within_blocks(bytes), b.swizzle_dyn_within_blocks(bytes))
}
