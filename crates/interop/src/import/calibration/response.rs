//! From one sensor's measurements to its response table.

use crate::import::outline::round_to_micro;
use glassbot_simulation::task::SensorModel;

const MAX_ROWS: usize = 256;
/// A sweep with more distances than a table has rows is averaged in this many bins of equal width.
const BINS: usize = 64;

#[derive(Clone, Copy)]
pub struct Sample {
    pub distance: f64,
    pub reading: f64,
    /// The standard deviation of the readings that this one is the mean of.
    pub deviation: f64,
}

/// The model `before`, with the response and noise that the samples show.
pub fn fitted(samples: &[Sample], before: &SensorModel) -> Result<SensorModel, String> {
    let all = table_of(samples, before)?;
    let Some(no_echo) = all.no_echo() else { return Ok(all) };
    // A lost echo is no measurement, so it is left out of the means. Before the working range, it is a blind zone.
    let nearest = all.working_rows()[0][0];
    let is_echo = |sample: &Sample| sample.distance <= nearest || !no_echo.matches(sample.reading);
    let echoes: Vec<Sample> = samples.iter().copied().filter(is_echo).collect();
    Ok(SensorModel { nothing: Some(all.reading_of_nothing()), ..table_of(&echoes, before)? })
}

/// What a person should know about a table that is not monotonic.
pub fn oddities(model: &SensorModel) -> Vec<String> {
    let mut notes = Vec::new();
    if model.no_echo().is_some() {
        let nothing = model.reading_of_nothing();
        notes.push(format!(
            "A reading of {nothing} means no echo, and counts as far. The range is {} m.",
            model.range()
        ));
    }
    let nearest = model.working_rows()[0][0];
    if model.folds_back() {
        notes.push(format!("Nearer than {nearest} m the reading folds back, so levels are set beyond that distance."));
    }
    notes
}

/// A row for each distance.
fn table_of(samples: &[Sample], before: &SensorModel) -> Result<SensorModel, String> {
    let mut samples: Vec<Sample> =
        samples.iter().map(|&sample| Sample { distance: round_to_micro(sample.distance), ..sample }).collect();
    samples.sort_by(|a, b| a.distance.total_cmp(&b.distance).then(a.reading.total_cmp(&b.reading)));
    let mut groups: Vec<&[Sample]> = samples.chunk_by(|a, b| a.distance == b.distance).collect();
    if groups.len() < 2 {
        return Err("a response needs readings at two distances or more".into());
    }
    if groups.len() > MAX_ROWS {
        let near = samples[0].distance;
        let far = samples[samples.len() - 1].distance;
        let bin = |sample: &Sample| (((sample.distance - near) / (far - near) * BINS as f64) as usize).min(BINS - 1);
        groups = samples.chunk_by(|a, b| bin(a) == bin(b)).collect();
    }
    let means: Vec<Sample> = groups.into_iter().map(mean).collect();
    // The table's noise is a share of the reading, which cannot describe a reading near 0.
    let noise = means
        .iter()
        .filter(|sample| sample.reading.abs() < sample.deviation)
        .map(|sample| sample.deviation)
        .fold(0.0, f64::max);
    let row = |&Sample { distance, reading, deviation }: &Sample| {
        let share =
            if deviation > noise { (deviation * deviation - noise * noise).sqrt() / reading.abs() } else { 0.0 };
        [distance, reading, share].map(round_to_micro).to_vec()
    };
    Ok(SensorModel {
        response: means.iter().map(row).collect(),
        nothing: None,
        noise_scale: 1.0,
        noise: round_to_micro(noise),
        whole: samples.iter().all(|sample| sample.reading.fract() == 0.0)
            && means.iter().any(|sample| sample.reading.abs() > 1.0),
        ..before.clone()
    })
}

/// The mean of some samples. Their deviation is about the least-squares line, so that a slope does not count as noise.
fn mean(samples: &[Sample]) -> Sample {
    let count = samples.len() as f64;
    let sum = |term: &dyn Fn(&Sample) -> f64| samples.iter().map(term).sum::<f64>();
    let distance = sum(&|sample| sample.distance) / count;
    let reading = sum(&|sample| sample.reading) / count;
    let has_slope = samples[0].distance != samples[samples.len() - 1].distance;
    let slope = if has_slope {
        sum(&|sample| (sample.distance - distance) * (sample.reading - reading))
            / sum(&|sample| (sample.distance - distance).powi(2))
    } else {
        0.0
    };
    let scatter = sum(&|sample| (sample.reading - reading - slope * (sample.distance - distance)).powi(2));
    let degrees_of_freedom = (count - if has_slope { 2.0 } else { 1.0 }).max(1.0);
    Sample {
        distance,
        reading,
        deviation: (scatter / degrees_of_freedom + sum(&|sample| sample.deviation.powi(2)) / count).sqrt(),
    }
}
