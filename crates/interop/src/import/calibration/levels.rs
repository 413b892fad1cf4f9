//! Moves a robot's levels to a new response, so that each begins at the distance where it did before.

use crate::import::outline::round_to_micro;
use glassbot_simulation::task::{Combine, Levels, Robot, SensorModel};

/// Open space has to be this many standard deviations from the first level that means a wall.
const CLEAR_OF_NOISE: f64 = 3.0;

/// Gives the levels of `new` the meaning of those of `old`, and notes where that could not be kept.
pub fn carry_over(old: &Robot, new: &mut Robot) -> Result<Vec<String>, String> {
    let mut inputs = old.controller_inputs();
    let mut notes = Vec::new();
    for input in &mut inputs {
        let models = |index: &usize| (old.model_of(&old.sensors[*index]), new.model_of(&new.sensors[*index]));
        let pairs: Vec<(&SensorModel, &SensorModel)> = old.sensors_of(input).iter().map(models).collect();
        if pairs.iter().all(|(before, after)| before == after) {
            continue;
        }
        let (first_before, first_after) = pairs[0];
        let fell = first_before.reads_more_when_near();
        let falls = first_after.reads_more_when_near();
        if pairs.iter().any(|(_, after)| after.reads_more_when_near() != falls) {
            return Err(format!(
                "of the sensors of `{}`, some read more near a wall and some less; measure them all",
                input.name
            ));
        }
        input.no_echo_is_far |= input.sensors.len() == 1 && first_after.no_echo().is_some();
        if fell != falls {
            input.combine = match input.combine {
                Combine::Max => Combine::Min,
                Combine::Min => Combine::Max,
                Combine::Mean => Combine::Mean,
            };
            notes.push(
                "These readings run the other way, so the levels are in reverse order. Train controllers anew.".into(),
            );
        }
        if input.levels.is_empty() {
            continue;
        }
        let moved: Vec<Vec<f64>> =
            pairs.iter().map(|&(before, after)| moved(&input.levels, before, after, &mut notes)).collect();
        let mean = |index: usize| moved.iter().map(|thresholds| thresholds[index]).sum::<f64>() / moved.len() as f64;
        let mut thresholds: Vec<f64> = (0..input.levels.len() - 1).map(mean).collect();
        let mut names: Vec<String> = input.levels.keys().cloned().collect();
        if fell != falls {
            thresholds.reverse();
            names.reverse();
        }
        let span = new.span_of(input);
        if let Some(last) = thresholds.len().checked_sub(1) {
            let edges = pairs.iter().map(|(_, after)| edge_of_open_space(after));
            let furthest = &mut thresholds[if falls { 0 } else { last }];
            *furthest = edges.fold(*furthest, if falls { f64::max } else { f64::min });
        }
        let whole = pairs.iter().all(|(_, after)| after.whole);
        if whole {
            set_apart(&mut thresholds, falls, span);
        }
        let rounded = |threshold: f64| if whole { round_to_micro(threshold).ceil() } else { round_to_micro(threshold) };
        let starts =
            |thresholds: Vec<f64>| [span[0].min(0.0)].into_iter().chain(thresholds.into_iter().map(rounded)).collect();
        let mut from: Vec<f64> = starts(thresholds);
        if !from.is_sorted_by(|a, b| a < b) {
            from = starts(
                (1..names.len()).map(|step| span[0] + (span[1] - span[0]) * step as f64 / names.len() as f64).collect(),
            );
            notes.push("The readings do not tell the levels' distances apart, so levels are evenly spaced.".into());
        }
        if !from.is_sorted_by(|a, b| a < b) {
            return Err(format!("the readings span too few values for the {} levels of `{}`", names.len(), input.name));
        }
        input.levels = names.into_iter().zip(from).collect();
    }

    // Levels that all inputs share are written once.
    if inputs.iter().all(|input| input.levels.iter().eq(&inputs[0].levels)) {
        new.levels = inputs[0].levels.clone();
        for input in inputs.iter_mut() {
            input.levels.clear();
        }
    } else {
        new.levels.clear();
    }
    if !old.inputs.is_empty() || new.levels.is_empty() || inputs.iter().any(|input| input.no_echo_is_far) {
        new.inputs = inputs;
    }
    notes.sort();
    notes.dedup();
    Ok(notes)
}

/// Moves thresholds that would round to one whole number apart, away from the wall, if the span has room.
fn set_apart(thresholds: &mut [f64], falls: bool, [low, high]: [f64; 2]) {
    let mut apart: Vec<f64> = thresholds.iter().map(|&threshold| round_to_micro(threshold).ceil()).collect();
    for step in 1..apart.len() {
        if falls {
            let index = apart.len() - 1 - step;
            apart[index] = apart[index].min(apart[index + 1] - 1.0);
        } else {
            apart[step] = apart[step].max(apart[step - 1] + 1.0);
        }
    }
    if apart.iter().all(|&threshold| low < threshold && threshold <= high) {
        thresholds.copy_from_slice(&apart);
    }
}

/// The reading nearest to that of open space that noise does not explain.
fn edge_of_open_space(model: &SensorModel) -> f64 {
    let nothing = model.no_echo().map_or(model.reading_of_nothing(), |no_echo| no_echo.far);
    let [low, high] = model.span();
    let relative = nothing * model.relative_noise(model.response.len() - 1);
    let margin = (CLEAR_OF_NOISE * (model.noise.powi(2) + relative.powi(2)).sqrt()).max((high - low) * 1e-4);
    if model.reads_more_when_near() { nothing + margin } else { nothing - margin }
}

/// The new reading at the distance where each level after the first began.
fn moved(levels: &Levels, before: &SensorModel, after: &SensorModel, notes: &mut Vec<String>) -> Vec<f64> {
    let [near, far] = useful_range(before);
    let [new_near, new_far] = useful_range(after);
    let distance = |&threshold: &f64| {
        let off_by = |distance: f64| (threshold - before.reading_at(distance)).abs();
        before.measured_for(threshold).unwrap_or(if off_by(near) < off_by(far) { near } else { far })
    };
    let mut distances: Vec<f64> = levels.values().skip(1).map(distance).collect();
    // One level past each end of what was measured still begins at that end. More than one would coincide.
    let too_near = distances.iter().filter(|&&distance| distance <= new_near).count();
    let too_far = distances.iter().filter(|&&distance| distance >= new_far).count();
    if too_near.max(too_far) > 1 {
        let from = new_near;
        let to = new_far.min(new_near + far - near);
        for distance in distances.iter_mut() {
            *distance = from + (*distance - near) / (far - near) * (to - from);
        }
        notes.push("The measurements do not cover the levels' distances, so those were scaled to fit.".into());
    }
    distances.into_iter().map(|distance| after.reading_at(distance.clamp(new_near, new_far))).collect()
}

/// The distances between which a reading tells a distance.
fn useful_range(model: &SensorModel) -> [f64; 2] {
    let rows = model.working_rows();
    [rows[0][0], rows[rows.len() - 1][0]]
}
