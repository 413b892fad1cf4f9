//! Values that are computed from readings: a controller's inputs, and the `proximity` quantity.

use crate::engine::columns::*;
use crate::lanes::*;
use crate::task::{Combine, NoEcho, SensorModel};

/// A copy of a reading, in which no echo counts as far.
#[derive(Debug)]
pub struct NoEchoFilter {
    pub no_echo: NoEcho,
    pub source: usize,
    pub column: usize,
}

/// An input that is made of several sensors' readings.
#[derive(Debug)]
pub struct CombinedInput {
    pub combine: Combine,
    /// The columns of the readings.
    pub sources: Vec<usize>,
    pub column: usize,
}

/// The linear map from one column's reading to proximity, which is 0 when far and 1 when touching.
#[derive(Clone, Copy, Debug)]
pub struct ProximityScale {
    column: usize,
    at_zero: f32,
    slope: f32,
}

impl ProximityScale {
    pub fn new(model: &SensorModel, column: usize) -> Self {
        let scale = (1.0 / model.limits()[1]) as f32;
        if model.reads_more_when_near() {
            Self { column, at_zero: 0.0, slope: scale }
        } else {
            Self { column, at_zero: 1.0, slope: -scale }
        }
    }
}

impl NoEchoFilter {
    #[inline(always)]
    pub fn resolve<S: Simd>(&self, simd: S, columns: &mut Columns) {
        let limit = self.no_echo.limit as f32;
        let far = Real::splat(simd, self.no_echo.far as f32);
        for pack in columns.packs() {
            let reading = pack[self.source].get(simd);
            let is_missing = if self.no_echo.is_below { reading.simd_le(limit) } else { reading.simd_ge(limit) };
            pack[self.column].set(is_missing.select(far, reading));
        }
    }
}

impl CombinedInput {
    #[inline(always)]
    pub fn combine<S: Simd>(&self, simd: S, columns: &mut Columns) {
        for pack in columns.packs() {
            let mut value = pack[self.sources[0]].get(simd);
            for &sensor in &self.sources[1..] {
                let reading = pack[sensor].get(simd);
                value = match self.combine {
                    Combine::Max => value.greater(reading),
                    Combine::Min => value.lesser(reading),
                    Combine::Mean => value + reading,
                };
            }
            pack[self.column].set(if self.combine == Combine::Mean {
                value / self.sources.len() as f32
            } else {
                value
            });
        }
    }
}

/// Writes the highest proximity of any distance sensor.
#[inline(always)]
pub fn measure_proximity<S: Simd>(simd: S, scales: &[ProximityScale], columns: &mut Columns) {
    for pack in columns.packs() {
        let mut highest = Real::splat(simd, 0.0);
        for &ProximityScale { column, at_zero, slope } in scales {
            highest = (pack[column].get(simd) * slope + at_zero).greater(highest);
        }
        pack[PROXIMITY].set(highest.lesser(Real::splat(simd, 1.0)));
    }
}
