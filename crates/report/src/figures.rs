//! A run's figures: its learning curves, its trajectories, and where it fails.

use crate::plot::{ArenaPicture, CaptionedSvg, Colour, LineChart, Marker, Marks, Paths, Series, Svg, number};
use crate::task_words::length_unit;
use glassbot_analysis::survey::{Cause, Ending, RecordedTrial, TrialSample, has_drops};
use glassbot_controllers::units::Units;
use glassbot_simulation::geometry::{Point, direction};
use glassbot_simulation::task::Robot;
use glassbot_simulation::{Outcome, Start, World};
use glassbot_statistics::rate_interval;
use glassbot_training::Generation;

const SECTORS: usize = 12;
/// A path along a track has this many arrows.
const ARROWS: usize = 5;

/// The score and the success rate of each generation, against evaluations.
pub fn learning_curves(history: &[Generation]) -> Vec<CaptionedSvg> {
    let series = |name: &str, value: fn(&Generation) -> f64| {
        Series::new(name, history.iter().map(|row| [row.evaluations as f64, value(row)]))
    };
    let chart = |y_label: &str, y_range, series| {
        LineChart { x_label: "evaluations".into(), y_label: y_label.into(), log_x: false, y_range, series }.svg()
    };
    let scores = vec![series("best candidate", |row| row.best), series("mean of all", |row| row.mean)];
    let successes = vec![series("", |row| 100.0 * row.success_rate)];
    vec![
        CaptionedSvg::new("learning-curve", "The score on each generation's own trials.", chart("score", None, scores)),
        CaptionedSvg::new(
            "learning-success",
            "The share of those trials in which the best candidate succeeded.",
            chart("success (%)", Some([0.0, 100.0]), successes),
        ),
    ]
}

/// The best candidate's score alone, against generations.
pub fn best_scores(history: &[Generation]) -> Svg {
    let series = vec![Series::new("", history.iter().map(|row| [row.generation as f64, row.best]))];
    LineChart { x_label: "generation".into(), y_label: "best score".into(), series, ..LineChart::default() }.svg()
}

/// A trial's path, with the body where it ended, and the point of contact if it crashed.
pub fn path_of(world: &World, trial: &RecordedTrial) -> Svg {
    let trace = &trial.trace;
    let robot = &world.task.robot;
    let poses = trace.steps.iter().map(|step| step.pose).chain(trial.last_pose());
    let arena = &world.layouts[trace.layout].arena;
    let mut picture = ArenaPicture { unit: length_unit(robot), ..ArenaPicture::new(arena, &title_of(world, trial)) };
    let lines = vec![poses.map(|[x, y, _]| [x, y]).collect()];
    let body = trial.last_pose().map(|pose| outline_at(robot, pose));
    picture.paths = vec![
        Paths { name: String::new(), colour: Colour::BLUE, lines },
        Paths { name: String::new(), colour: Colour::BLACK, lines: body.into_iter().collect() },
    ];
    let end = match (trial.contact, trial.ending) {
        (Some(contact), _) => {
            Marks::new("contact", Colour::RED, Marker::Burst, [[contact.point[0], contact.point[1], 0.0]])
        }
        _ if trial.cause == Some(Cause::Fell) => Marks::new("fall", Colour::RED, Marker::Burst, trial.last_pose()),
        (None, Ending::Succeeded) => Marks::new("end", Colour::BLACK, Marker::Dot, trial.last_pose()),
        (None, _) => Marks::new("end", Colour::RED, Marker::Cross, trial.last_pose()),
    };
    // A lap looks the same either way round.
    let arrows = if arena.track.is_some() { ARROWS } else { 0 };
    let on_the_way = (1..=arrows).map(|arrow| trace.steps[arrow * trace.steps.len() / (arrows + 1)].pose);
    picture.marks = vec![
        Marks::new("heading", Colour::BLUE, Marker::Arrow, on_the_way),
        Marks::new("light", Colour::ORANGE, Marker::Star, trace.lights.iter().map(|&[x, y]| [x.into(), y.into(), 0.0])),
        Marks::new("start", Colour::SKY, Marker::Arrow, (trial.first_step == 0).then(|| trace.steps[0].pose)),
        end,
    ];
    picture.svg()
}

/// The edge of a robot's body, as a closed line.
fn outline_at(robot: &Robot, [x, y, heading]: [f64; 3]) -> Vec<[f64; 2]> {
    let corners = robot.outline();
    if corners.is_empty() {
        return Paths::circle([x, y], robot.radius);
    }
    let turned = corners.iter().chain(corners.first()).map(|corner| corner.turned(direction(heading)));
    turned.map(|corner| [x + corner.x, y + corner.y]).collect()
}

/// Such as "Best test trial: succeeded in 87 steps (11.1 s)".
pub fn title_of(world: &World, trial: &RecordedTrial) -> String {
    let Outcome { steps, success, .. } = trial.trace.outcome;
    let ending = match (trial.ending, trial.cause) {
        (Ending::Succeeded, _) => "succeeded in".into(),
        (Ending::Crashed, _) if success => "counts as a success, but crashed after".into(),
        (_, Some(Cause::WrongWay)) => "went the wrong way, and failed after".into(),
        (_, Some(cause)) => format!("{} after", cause.words()),
        (Ending::Crashed, None) => "crashed after".into(),
        (Ending::Failed, None) => "failed after".into(),
    };
    let layout = if world.layouts.len() > 1 { format!(" in layout {}", trial.trace.layout) } else { String::new() };
    let units = Units::of(&world.task.robot);
    let time = if units.are_real { format!(" ({})", units.time(steps.into())) } else { String::new() };
    format!("{}: {ending} {steps} step{}{time}{layout}", trial.name, if steps == 1 { "" } else { "s" })
}

/// The caption of [`path_of`].
pub fn caption_of(world: &World, trial: &RecordedTrial) -> String {
    let mut caption = title_of(world, trial);
    if let Some(score) = trial.score {
        caption += &format!(", and scored {}", number(score.into()));
    }
    caption += ".";
    if let Some(rule) = trial.rule_at_crash() {
        caption += &format!(" Rule {rule} fired last.");
    }
    let drawn = trial.trace.steps.len();
    if drawn < trial.trace.outcome.steps as usize {
        caption += &format!(" Steps {} to {} are drawn.", trial.first_step, trial.first_step as usize + drawn);
    }
    caption
}

/// A trial as a figure. `place` counts from 0, and names its file.
pub fn trajectory(world: &World, place: usize, trial: &RecordedTrial) -> CaptionedSvg {
    CaptionedSvg::new(&format!("trajectory-{}", place + 1), &caption_of(world, trial), path_of(world, trial))
}

/// A mark for each trial in one layout: at its light if `at_lights`, and else at its start.
pub fn failure_map(world: &World, sample: &TrialSample, layout: usize, at_lights: bool) -> CaptionedSvg {
    let is_here = |(start, _): &(Start, Outcome)| start.layout == Some(layout);
    let later_failures =
        sample.later.iter().filter(|(_, _, outcome)| !outcome.success).map(|&(_, start, outcome)| (start, outcome));
    let mut trials: Vec<_> = sample.first.iter().copied().filter(is_here).collect();
    let sampled = trials.len();
    // Where failures are common, a few more would add nothing.
    trials.extend(later_failures.filter(is_here).filter(|_| sample.summary.success_rate > 0.9));
    let marks = |name: &str, colour, marker, is_wanted: &dyn Fn(&Outcome) -> bool| {
        let place = |start: &Start| start.light.filter(|_| at_lights).unwrap_or([start.x, start.y]);
        let places = trials.iter().filter(|(_, outcome)| is_wanted(outcome)).map(|(start, _)| place(start));
        let poses: Vec<[f64; 3]> = places.map(|[x, y]| [x, y, 0.0]).collect();
        Marks::new(&format!("{name} ({})", poses.len()), colour, marker, poses)
    };
    let what = if at_lights { "Where the light was" } else { "Where the robot started" };
    let mut picture = ArenaPicture::new(&world.layouts[layout].arena, &format!("{what}, by how the trial ended"));
    picture.unit = length_unit(&world.task.robot);
    let has_crashed = |outcome: &Outcome| Ending::of(world, outcome) == Ending::Crashed;
    let crashed = if has_drops(world) { "fell or crashed" } else { "crashed" };
    picture.marks = vec![
        marks("succeeded", Colour::SKY, Marker::Dot, &|outcome| outcome.success),
        marks("failed", Colour::RED, Marker::Ring, &|outcome| !outcome.success && !has_crashed(outcome)),
        marks(crashed, Colour::BLACK, Marker::Cross, &|outcome| !outcome.success && has_crashed(outcome)),
    ];
    // The rarest go on top, where they are not hidden.
    picture.marks.sort_by_key(|marks| std::cmp::Reverse(marks.poses.len()));
    let (name, layout) = match world.layouts.len() {
        1 => ("failures".into(), String::new()),
        _ => (format!("failures-{layout}"), format!(" of layout {layout}")),
    };
    let later = match trials.len() - sampled {
        0 => String::new(),
        count => format!(", and in {count} that failed later in the test"),
    };
    CaptionedSvg::new(&name, &format!("{what} in {sampled} trials{layout}{later}."), picture.svg())
}

/// The success rate by the heading at the start, or by the light's bearing from that heading.
pub fn success_by_direction(sample: &TrialSample, of_light: bool) -> Option<CaptionedSvg> {
    let width = 360.0 / SECTORS as f64;
    let mut sectors = [[0; 2]; SECTORS];
    for (start, outcome) in &sample.first {
        let bearing = |[x, y]: [f64; 2]| Point::new(x - start.x, y - start.y).degrees() - start.heading_deg;
        let angle = start.light.filter(|_| of_light).map_or(start.heading_deg, bearing);
        let [successes, trials] = &mut sectors[((angle + 180.0).rem_euclid(360.0) / width) as usize % SECTORS];
        *successes += u64::from(outcome.success);
        *trials += 1;
    }
    let mut series = Series::default();
    for (sector, &[successes, trials]) in sectors.iter().enumerate().filter(|(_, [_, trials])| *trials > 0) {
        let angle = (sector as f64 + 0.5) * width - 180.0;
        let [low, high] = rate_interval(successes, trials, 0.95);
        series.points.push([angle, 100.0 * successes as f64 / trials as f64]);
        series.band.push([angle, 100.0 * low, 100.0 * high]);
    }
    let (x_label, caption) = if of_light {
        ("bearing of the light (degrees to the left)", "where the light lies as the robot starts")
    } else {
        ("heading at the start (degrees)", "the heading at the start")
    };
    let has_enough_trials = series.points.len() > 2 && sample.first.len() >= 10 * SECTORS;
    let chart = LineChart {
        x_label: x_label.into(),
        y_label: "success (%)".into(),
        log_x: false,
        y_range: Some([0.0, 100.0]),
        series: vec![series],
    };
    let caption = format!("Success by {caption}, with its 95% interval.");
    has_enough_trials.then(|| CaptionedSvg::new("success-by-direction", &caption, chart.svg()))
}
