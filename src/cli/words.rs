//! Results in words.

use glassbot_simulation::Summary;
use glassbot_simulation::task::Robot;
use glassbot_statistics::percent;
use glassbot_statistics::rate_interval;
use std::fmt::Write;

/// 1234567 as 1,234,567.
pub fn count(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

pub fn summary(summary: &Summary) -> String {
    let Summary { trials, successes, crashes, .. } = *summary;
    let rate = |part: u64| match summary.is_sample {
        true => {
            let [low, high] = rate_interval(part, trials, 0.95).map(percent);
            format!(
                "{}  ({} of {}; 95% interval {low} to {high})",
                percent(part as f64 / trials as f64),
                count(part),
                count(trials)
            )
        }
        false => format!("{part} of {trials}"),
    };
    let mut text = if summary.is_sample {
        String::new()
    } else {
        "  Nothing here is random, so no start ran twice. This is not a sample; --test draws one.\n".into()
    };
    _ = writeln!(text, "  success       {}\n  touched wall  {}", rate(successes), rate(crashes));
    _ = writeln!(text, "  mean steps    {:.1}  (a failure counts as the limit)", summary.mean_steps);
    if summary.mean_zones > 0.0 {
        _ = writeln!(text, "  mean zones    {:.2}", summary.mean_zones);
    }
    _ = writeln!(text, "  score         {:.4}", summary.score);
    let width = summary.parts.keys().map(String::len).max().unwrap_or(0).max(10);
    summary.parts.iter().for_each(|(name, value)| _ = writeln!(text, "    {name:width$}  {value:.4}"));
    text
}

/// A line for each level that the robot's sensors never reach.
pub fn impossible_levels(robot: &Robot) -> String {
    robot
        .impossible_levels()
        .iter()
        .map(|(input, level)| format!("Note: `{input}` is never {level} with these sensors, unless by noise.\n"))
        .collect()
}
