//! The sensor response curve: a piecewise-linear lookup table from measurement to reading.
//!
//! Dull walls and dropouts act before the table. After it come additive noise, the trial's gain and offset,
//! saturation and quantisation, in that order.
//! A sonar's reading for no echo is a code and not a measurement, so it gets neither noise nor gain.

use super::faults::FaultColumns;
use crate::engine::columns::{Columns, KEY, SENSOR_NOISE, STEPS, TABLE_READING};
use crate::engine::demand::InputSet;
use crate::lanes::noise::{Noise, source};
use crate::lanes::*;
use crate::task::SensorModel;

/// A line whose slope times its measured value is over this many full scales is steep. Up to here,
/// `value at 0 + slope * measured` is right to 3e-6 of full scale in single precision, which proofs rely on.
const STEEP: f64 = 16.0;

/// The column of one reading, with its own gain and noise source.
#[derive(Clone, Copy, Debug)]
pub struct ReadingSlot {
    pub column: usize,
    pub gain_column: Option<usize>,
    pub faults: Option<FaultColumns>,
    pub noise_source: u32,
    /// The inputs that need it.
    pub readers: InputSet,
}

/// One sensor model's table and noise, in single precision.
#[derive(Debug)]
pub struct ResponseCurve {
    /// The reading below the table's first row, then each stretch of the table, then past it.
    segments: Vec<TableSegment>,
    range: f32,
    is_noisy: bool,
    noise: f32,
    /// What a reading stays within under noise or gain.
    limits: [f32; 2],
    /// What it stays within otherwise, so that rounding gives no reading beyond the table's.
    limits_without_gain: [f32; 2],
    whole: bool,
    /// Lines are then measured from their segment's beginning. From 0, two huge terms would cancel.
    is_steep: bool,
    /// Set if the model has a reading for no echo.
    out_of_range: Option<OutOfRange>,
}

/// The exact reading for measurements from `from` on.
#[derive(Clone, Copy, Debug)]
struct OutOfRange {
    from: f32,
    reading: f32,
}

impl OutOfRange {
    /// It begins at the last row, or earlier if the table itself ends in rows that give the reading for no echo.
    fn of(model: &SensorModel) -> Option<Self> {
        model.no_echo()?;
        let reading = model.reading_of_nothing();
        let first_row = model.response.iter().rev().take_while(|row| row[1] == reading).last();
        let from = first_row.map_or(model.range(), |row| row[0]);
        Some(Self { from: from as f32, reading: reading as f32 })
    }
}

/// The lines for measurements from `from` on. A steep table has its intercepts at `from`.
#[derive(Debug)]
#[repr(align(32))] // With a size that is a power of two, a loop over segments needs no division.
struct TableSegment {
    from: f32,
    /// The intercept and slope of the reading, then those of its relative noise.
    lines: [f32; 4],
}

/// Whether any stretch of one column of a table is [`STEEP`].
fn has_steep_stretch(rows: &[Vec<f64>], value_at: impl Fn(usize) -> f64) -> bool {
    let full_scale = (0..rows.len()).map(|row| value_at(row).abs()).fold(0.0, f64::max);
    (1..rows.len()).any(|row| {
        let slope = (value_at(row) - value_at(row - 1)) / (rows[row][0] - rows[row - 1][0]);
        slope.abs() * rows[row][0].max(-rows[row - 1][0]) > STEEP * full_scale
    })
}

impl ResponseCurve {
    pub fn new(model: &SensorModel) -> Self {
        let rows = &model.response;
        let is_steep =
            has_steep_stretch(rows, |row| rows[row][1]) || has_steep_stretch(rows, |row| model.relative_noise(row));
        let flat = |from: f64, reading: f64, row| TableSegment {
            from: from as f32,
            lines: [reading as f32, 0.0, model.relative_noise(row) as f32, 0.0],
        };
        let stretch = |row: usize| {
            let from = rows[row][0];
            let to = rows[row + 1][0];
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
            let [reading, reading_slope] = line(rows[row][1], rows[row + 1][1]);
            let [noise, noise_slope] = line(model.relative_noise(row), model.relative_noise(row + 1));
            TableSegment { from: from as f32, lines: [reading, reading_slope, noise, noise_slope] }
        };
        let last = rows.len() - 1;
        let mut segments = Vec::new();
        if rows[0][0] > 0.0 || model.kind.is_signed() {
            segments.push(flat(0.0, rows[0][1], 0));
        }
        segments.extend((0..last).map(stretch));
        segments.push(flat(model.range(), model.reading_of_nothing(), last));
        let limits_without_gain = if model.is_noisy() { model.limits() } else { model.span() };
        Self {
            segments,
            range: model.range() as f32,
            is_noisy: model.is_noisy(),
            noise: model.noise as f32,
            limits: model.limits().map(|limit| limit as f32),
            limits_without_gain: limits_without_gain.map(|limit| limit as f32),
            whole: model.whole,
            is_steep,
            out_of_range: OutOfRange::of(model),
        }
    }

    /// Whether it draws noise for this reading, which needs [`SENSOR_NOISE`].
    pub fn is_random(&self, slot: ReadingSlot) -> bool {
        self.is_noisy || slot.faults.is_some()
    }

    /// Replaces the measured values in a sensor's column with readings, in the packs that want them.
    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, slot: ReadingSlot, columns: &mut Columns, wanted: &[InputSet]) {
        // Copies, which can stay in registers.
        let Self { limits_without_gain, whole, is_steep, noise, .. } = *self;
        let (segments, range) = (&self.segments[..], Real::splat(simd, self.range));
        let is_exact = !self.is_random(slot) && slot.gain_column.is_none();
        if is_exact && self.out_of_range.is_none() && !is_steep {
            for pack in columns.packs() {
                let [reading, _] = interpolate(segments, pack[slot.column].get(simd).lesser(range), false);
                pack[slot.column].set(quantise(reading, limits_without_gain, whole));
            }
            return;
        }
        // Three short loops are quicker than one long one.
        if let Some(faults) = slot.faults {
            for pack in packs_that_want(slot, columns, wanted) {
                self.spoil_measurement(simd, slot, faults, pack);
            }
        }
        for pack in packs_that_want(slot, columns, wanted) {
            let [reading, relative_noise] = interpolate(segments, pack[slot.column].get(simd).lesser(range), is_steep);
            pack[TABLE_READING].set(reading);
            pack[TABLE_READING + 1].set(relative_noise * reading.abs() + noise);
        }
        for pack in packs_that_want(slot, columns, wanted) {
            self.spoil_reading(simd, slot, pack);
        }
    }

    /// Applies dull walls and dropouts.
    #[inline(always)]
    fn spoil_measurement<S: Simd>(&self, simd: S, slot: ReadingSlot, faults: FaultColumns, pack: &mut [Pack]) {
        let noise = Noise::stored(pack[SENSOR_NOISE].get_bits(simd));
        // A trial has its dropouts in even steps or in odd ones, so that two never come in a row.
        let may_drop = ((to_whole(pack[STEPS].get(simd)) ^ pack[KEY].get_bits(simd)) & 1).simd_eq(0);
        let chance = noise.unit(source::DROPOUTS + slot.noise_source);
        let drops = may_drop & chance.simd_lt(pack[faults.dropout].get(simd));
        let stretched = pack[slot.column].get(simd) * pack[faults.stretch].get(simd);
        pack[slot.column].set(drops.select(Real::splat(simd, self.range), stretched));
    }

    /// Applies noise, gain and offset to the table's reading.
    #[inline(always)]
    fn spoil_reading<S: Simd>(&self, simd: S, slot: ReadingSlot, pack: &mut [Pack]) {
        let mut reading = pack[TABLE_READING].get(simd);
        if self.is_noisy {
            let noise = Noise::stored(pack[SENSOR_NOISE].get_bits(simd));
            reading += pack[TABLE_READING + 1].get(simd) * noise.bell(slot.noise_source);
        }
        if let Some(gain) = slot.gain_column {
            reading *= pack[gain].get(simd);
        }
        if let Some(faults) = slot.faults {
            reading += pack[faults.offset].get(simd);
        }
        if let Some(out_of_range) = self.out_of_range {
            let is_within = pack[slot.column].get(simd).simd_lt(out_of_range.from);
            reading = is_within.select(reading, Real::splat(simd, out_of_range.reading));
        }
        let is_spoilt = slot.faults.is_some() || slot.gain_column.is_some();
        let limits = if is_spoilt { self.limits } else { self.limits_without_gain };
        pack[slot.column].set(quantise(reading, limits, self.whole));
    }
}

/// The reading for each measured value, and its relative noise.
#[inline(always)]
fn interpolate<S: Simd>(segments: &[TableSegment], measured: Real<S>, is_steep: bool) -> [Real<S>; 2] {
    let (first, others) = segments.split_first().expect("a table has rows");
    let mut lines = [measured; 4];
    for (value, &number) in lines.iter_mut().zip(&first.lines) {
        *value = measured.constant(number);
    }
    for segment in others {
        let holds = measured.simd_ge(segment.from);
        for (value, &number) in lines.iter_mut().zip(&segment.lines) {
            *value = holds.select(measured.constant(number), *value);
        }
    }
    let mut along = measured;
    if is_steep {
        for segment in segments {
            along = measured.simd_ge(segment.from).select(measured - segment.from, along);
        }
    }
    let [reading, reading_slope, noise, noise_slope] = lines;
    [reading + reading_slope * along, noise + noise_slope * along]
}

#[inline(always)]
fn quantise<S: Simd>(reading: Real<S>, [low, high]: [f32; 2], whole: bool) -> Real<S> {
    let reading = reading.limit(low, high);
    if whole { reading.floor() } else { reading }
}

#[inline(always)]
fn packs_that_want<'a>(
    slot: ReadingSlot,
    columns: &'a mut Columns,
    wanted: &[InputSet],
) -> impl Iterator<Item = &'a mut [Pack]> {
    columns.packs().zip(wanted).filter(move |(_, wanted)| wanted.meets(slot.readers)).map(|(pack, _)| pack)
}
