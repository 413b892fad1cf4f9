//! From what a sensor measures to its reading: table, noise, gain, limits and rounding.

use super::columns::{Columns, noise};
use crate::lanes::*;
use crate::task::SensorModel;

/// Sensors of one model share each look at its table, this many at a time.
pub const PAIR: usize = 2;

/// A line whose slope times its measured value is over this many full scales is steep. Up to here,
/// `value at 0 + slope * measured` is right to 3e-6 of full scale in single precision, which proofs rely on.
const STEEP: f64 = 16.0;

/// Where a sensor's value is, and what else belongs to it alone.
#[derive(Clone, Copy, Debug)]
pub struct Channel {
    pub column: usize,
    pub gain_column: Option<usize>,
    pub noise_source: u32,
}

#[derive(Debug)]
pub struct Response {
    /// The reading below the table's first row, then each stretch of the table, then past it.
    pieces: Vec<Piece>,
    range: f32,
    is_noisy: bool,
    noise: f32,
    /// What a reading stays within under noise or gain.
    limits: [f32; 2],
    /// What it stays within otherwise, so that rounding gives no reading beyond the table's.
    limits_without_gain: [f32; 2],
    whole: bool,
    /// Lines are then measured from their piece's beginning. From 0, two huge terms would cancel.
    is_steep: bool,
}

/// Straight lines, as [value, slope], that hold from a measured value on. The value is at 0, or in a steep table at `from`.
#[derive(Debug)]
#[repr(align(32))]
struct Piece {
    from: f32,
    reading: [f32; 2],
    noise: [f32; 2],
}

/// Whether any stretch of one column of a table is [`STEEP`].
fn has_steep_stretch(rows: &[Vec<f64>], value_at: impl Fn(usize) -> f64) -> bool {
    let full_scale = (0..rows.len()).map(|row| value_at(row).abs()).fold(0.0, f64::max);
    (1..rows.len()).any(|row| {
        let slope = (value_at(row) - value_at(row - 1)) / (rows[row][0] - rows[row - 1][0]);
        slope.abs() * rows[row][0] > STEEP * full_scale
    })
}

impl Response {
    pub fn new(model: &SensorModel) -> Self {
        let rows = &model.response;
        let is_steep =
            has_steep_stretch(rows, |row| rows[row][1]) || has_steep_stretch(rows, |row| model.relative_noise(row));
        let flat = |from: f64, reading: f64, row| Piece {
            from: from as f32,
            reading: [reading as f32, 0.0],
            noise: [model.relative_noise(row) as f32, 0.0],
        };
        let stretch = |row: usize| {
            let (from, to) = (rows[row][0], rows[row + 1][0]);
            let line = |first: f64, last: f64| {
                if is_steep {
                    // The line joins the rows as single precision places them. If they meet, it is never used.
                    let width = f64::from(to as f32) - f64::from(from as f32);
                    let slope = if width > 0.0 { (last - first) / width } else { 0.0 };
                    return [first as f32, slope as f32];
                }
                let slope = (last - first) / (to - from);
                [(first - slope * from) as f32, slope as f32]
            };
            Piece {
                from: from as f32,
                reading: line(rows[row][1], rows[row + 1][1]),
                noise: line(model.relative_noise(row), model.relative_noise(row + 1)),
            }
        };
        let last = rows.len() - 1;
        let mut pieces: Vec<Piece> = (rows[0][0] > 0.0).then(|| flat(0.0, rows[0][1], 0)).into_iter().collect();
        pieces.extend((0..last).map(stretch));
        pieces.push(flat(model.range(), model.reading_of_nothing(), last));
        let limits_without_gain = if model.is_noisy() { model.limits() } else { model.span() };
        Self {
            pieces,
            range: model.range() as f32,
            is_noisy: model.is_noisy(),
            noise: model.noise as f32,
            limits: model.limits().map(|limit| limit as f32),
            limits_without_gain: limits_without_gain.map(|limit| limit as f32),
            whole: model.whole,
            is_steep,
        }
    }

    /// How far each measured value lies past the beginning of its piece.
    #[inline(always)]
    fn along_piece<S: Simd>(&self, measured: [Real<S>; PAIR]) -> [Real<S>; PAIR] {
        let mut along = measured;
        for piece in &self.pieces {
            for (along, measured) in along.iter_mut().zip(measured) {
                *along = measured.simd_ge(piece.from).select(measured - piece.from, *along);
            }
        }
        along
    }

    #[inline(always)]
    fn interpolate<S: Simd>(
        &self,
        measured: [Real<S>; PAIR],
        along: [Real<S>; PAIR],
        line_of: impl Fn(&Piece) -> &[f32; 2],
    ) -> [Real<S>; PAIR] {
        let (any, (first, others)) = (measured[0], self.pieces.split_first().expect("a table has rows"));
        let mut lines = [[any.constant(line_of(first)[0]), any.constant(line_of(first)[1])]; PAIR];
        for piece in others {
            for ([start, slope], measured) in lines.iter_mut().zip(measured) {
                let holds = measured.simd_ge(piece.from);
                *start = holds.select(any.constant(line_of(piece)[0]), *start);
                *slope = holds.select(any.constant(line_of(piece)[1]), *slope);
            }
        }
        [lines[0][0] + lines[0][1] * along[0], lines[1][0] + lines[1][1] * along[1]]
    }

    /// Replaces the measured values in two sensors' columns with readings. The two may be the same.
    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, channels: [Channel; PAIR], columns: &mut Columns) {
        let Self { range, is_noisy, noise: steady_noise, limits, limits_without_gain, whole, is_steep, .. } = *self;
        // Either every sensor of a robot has a gain, or none has.
        let [low, high] = if channels[0].gain_column.is_some() { limits } else { limits_without_gain };
        for pack in columns.packs() {
            let range = Real::splat(simd, range);
            let measured =
                [pack[channels[0].column].get(simd).lesser(range), pack[channels[1].column].get(simd).lesser(range)];
            let along = if is_steep { self.along_piece(measured) } else { measured };
            let mut readings = self.interpolate(
                measured,
                along,
                #[inline(always)]
                |piece| &piece.reading,
            );
            if is_noisy {
                let (noise, relative) = (
                    noise(simd, pack),
                    self.interpolate(
                        measured,
                        along,
                        #[inline(always)]
                        |piece| &piece.noise,
                    ),
                );
                for ((reading, relative), channel) in readings.iter_mut().zip(relative).zip(channels) {
                    *reading += (relative * reading.abs() + steady_noise) * noise.bell(channel.noise_source);
                }
            }
            for (mut reading, channel) in readings.into_iter().zip(channels) {
                if let Some(gain) = channel.gain_column {
                    reading *= pack[gain].get(simd);
                }
                reading = reading.limit(low, high);
                pack[channel.column].set(if whole { reading.floor() } else { reading });
            }
        }
    }
}
