//! From one sensor's measurements to its response table.

use crate::import::outline::tidy;
use glassbot_simulation::task::SensorModel;

const MAX_ROWS: usize = 256;
/// A sweep with more distances than a table has rows is averaged in this many stretches.
const STRETCHES: usize = 64;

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
    let mut samples: Vec<Sample> = samples.iter().map(|&it| Sample { distance: tidy(it.distance), ..it }).collect();
    samples.sort_by(|a, b| a.distance.total_cmp(&b.distance).then(a.reading.total_cmp(&b.reading)));
    let mut groups: Vec<&[Sample]> = samples.chunk_by(|a, b| a.distance == b.distance).collect();
    if groups.len() < 2 {
        return Err("a response needs readings at two distances or more".into());
    }
    if groups.len() > MAX_ROWS {
        let (near, far) = (samples[0].distance, samples[samples.len() - 1].distance);
        let stretch =
            |it: &Sample| (((it.distance - near) / (far - near) * STRETCHES as f64) as usize).min(STRETCHES - 1);
        groups = samples.chunk_by(|a, b| stretch(a) == stretch(b)).collect();
    }
    let means: Vec<Sample> = groups.into_iter().map(mean).collect();
    // The table's noise is a share of the reading, which cannot describe a reading near 0.
    let noise = means.iter().filter(|it| it.reading.abs() < it.deviation).map(|it| it.deviation).fold(0.0, f64::max);
    let row = |&Sample { distance, reading, deviation }: &Sample| {
        let share =
            if deviation > noise { (deviation * deviation - noise * noise).sqrt() / reading.abs() } else { 0.0 };
        [distance, reading, share].map(tidy).to_vec()
    };
    Ok(SensorModel {
        response: means.iter().map(row).collect(),
        nothing: None,
        noise_scale: 1.0,
        noise: tidy(noise),
        whole: samples.iter().all(|it| it.reading.fract() == 0.0) && means.iter().any(|it| it.reading.abs() > 1.0),
        ..before.clone()
    })
}

/// The mean of some samples. Their scatter is taken about a straight line, so that a slope does not count as noise.
fn mean(samples: &[Sample]) -> Sample {
    let count = samples.len() as f64;
    let sum = |term: &dyn Fn(&Sample) -> f64| samples.iter().map(term).sum::<f64>();
    let (distance, reading) = (sum(&|it| it.distance) / count, sum(&|it| it.reading) / count);
    let has_slope = samples[0].distance != samples[samples.len() - 1].distance;
    let slope = match has_slope {
        true => {
            sum(&|it| (it.distance - distance) * (it.reading - reading)) / sum(&|it| (it.distance - distance).powi(2))
        }
        false => 0.0,
    };
    let scatter = sum(&|it| (it.reading - reading - slope * (it.distance - distance)).powi(2));
    let freedom = (count - if has_slope { 2.0 } else { 1.0 }).max(1.0);
    Sample { distance, reading, deviation: (scatter / freedom + sum(&|it| it.deviation.powi(2)) / count).sqrt() }
}
