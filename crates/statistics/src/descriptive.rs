//! The mean, the median and quantiles of a sample.

/// The arithmetic mean, summed in order.
pub fn mean(sample: &[f64]) -> f64 {
    sample.iter().sum::<f64>() / sample.len() as f64
}

/// The middle value, or the mean of the middle two.
pub fn median(sample: &[f64]) -> f64 {
    quantile(sample, 0.5)
}

/// The value below which `share` of the sample lies, by linear interpolation between order statistics.
pub fn quantile(sample: &[f64], share: f64) -> f64 {
    let place = share * (sample.len() - 1) as f64;
    let mut sample = sample.to_vec();
    let (_, &mut below, rest) = sample.select_nth_unstable_by(place as usize, f64::total_cmp);
    let above = rest.iter().copied().reduce(f64::min).unwrap_or(below);
    // Infinity stands for "never", and must not turn into NaN.
    if place.fract() == 0.0 || above == below { below } else { below + (above - below) * place.fract() }
}
