//! The gains and offsets by which a robot's measured sensors differ from one another.

use glassbot_simulation::task::{Imperfection, Interval, Robot, SensorModel};
use glassbot_statistics::mean;

/// Fits each measured model to the mean of them all, and widens the robot's `gain` and `offset` to hold what that
/// shows. An ideal robot stays ideal. It gives a sentence about the result, unless there is nothing to compare.
pub fn widen_ranges(robot: &mut Robot, measured: &[String]) -> Option<String> {
    let models: Vec<&SensorModel> = measured.iter().map(|name| &robot.sensor_models[name]).collect();
    let fits = gains_and_offsets(&models)?;
    let range_of = |part: usize, decimals: f64| {
        let values = || fits.iter().map(|fit| (fit[part] * decimals).round() / decimals);
        Interval { low: values().fold(f64::INFINITY, f64::min), high: values().fold(f64::NEG_INFINITY, f64::max) }
    };
    let gain = range_of(0, 100.0);
    let offset = range_of(1, if models[0].whole { 1.0 } else { 1e4 });
    let shown = format!("Against their mean, the sensors' gains are {gain} and their offsets {offset}.");
    if robot.imperfections.are_none() {
        return Some(shown);
    }
    for (kind, found) in [(Imperfection::Gain, gain), (Imperfection::Offset, offset)] {
        let stated = robot.imperfections.get(kind);
        let allowed = kind.allowed(robot.time_step);
        let low = stated.low.min(found.low).max(*allowed.start());
        let high = stated.high.max(found.high).min(*allowed.end());
        robot.imperfections.0.insert(kind, Interval { low, high });
    }
    Some(shown + " The robot's imperfections cover that.")
}

/// For each model, the least-squares gain and offset that take the models' mean reading to its own, over the
/// distances at which all were measured.
fn gains_and_offsets(models: &[&SensorModel]) -> Option<Vec<[f64; 2]>> {
    let reading = |model: &SensorModel, distance: f64| {
        model.working_rows().iter().find(|row| row[0] == distance).map(|row| row[1])
    };
    let readings_at = |row: &Vec<f64>| models.iter().map(|model| reading(model, row[0])).collect::<Option<Vec<f64>>>();
    let rows: Vec<Vec<f64>> = models.first()?.working_rows().iter().filter_map(readings_at).collect();
    if models.len() < 2 || rows.len() < 2 {
        return None;
    }
    let means: Vec<f64> = rows.iter().map(|row| mean(row)).collect();
    let centre = mean(&means);
    let variation: f64 = means.iter().map(|value| (value - centre) * (value - centre)).sum();
    let fit = |model: usize| {
        let own: Vec<f64> = rows.iter().map(|row| row[model]).collect();
        let gain = own.iter().zip(&means).map(|(own, value)| own * (value - centre)).sum::<f64>() / variation;
        [gain, mean(&own) - gain * centre]
    };
    (variation > 0.0).then(|| (0..models.len()).map(fit).collect())
}
