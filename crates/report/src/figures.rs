//! A run's figures: its learning curves, its trajectories, and where it fails.

use crate::plot::{ArenaPicture, Colour, Figure, LineChart, Marker, Marks, Paths, Series, Svg, number};
use crate::shown::{Ending, Shown};
use crate::survey::Survey;
use crate::task_words::length_unit;
use glassbot_simulation::geometry::Point;
use glassbot_simulation::{Outcome, Start, World};
use glassbot_statistics::rate_interval;
use glassbot_training::Generation;

const SECTORS: usize = 12;

pub fn learning_curves(history: &[Generation]) -> Vec<Figure> {
    let series = |name: &str, value: fn(&Generation) -> f64| {
        Series::new(name, history.iter().map(|row| [row.evaluations as f64, value(row)]))
    };
    let chart = |y_label: &str, y_range, series| {
        LineChart { x_label: "evaluations".into(), y_label: y_label.into(), log_x: false, y_range, series }.svg()
    };
    let scores = vec![series("best candidate", |row| row.best), series("mean of all", |row| row.mean)];
    let successes = vec![series("", |row| 100.0 * row.success_rate)];
    vec![
        Figure::new("learning-curve", "The score on each generation's own trials.", chart("score", None, scores)),
        Figure::new(
            "learning-success",
            "The share of those trials in which the best candidate succeeded.",
            chart("success (%)", Some([0.0, 100.0]), successes),
        ),
    ]
}

/// A trial's path, with the body where it ended, and the point of contact if it crashed.
pub fn path_of(shown: &Shown) -> Svg {
    let trace = &shown.trace;
    let robot = &shown.world.task.robot;
    let poses = trace.steps.iter().map(|step| step.pose).chain(shown.last_pose());
    let mut picture = ArenaPicture { unit: length_unit(robot), ..ArenaPicture::new(shown.arena(), &shown.title()) };
    let lines = vec![poses.map(|[x, y, _]| [x, y]).collect()];
    let body = shown.last_pose().map(|[x, y, _]| Paths::circle([x, y], robot.radius));
    picture.paths = vec![
        Paths { name: String::new(), colour: Colour::BLUE, lines },
        Paths { name: String::new(), colour: Colour::BLACK, lines: body.into_iter().collect() },
    ];
    let end = match (shown.touch, shown.ending) {
        (Some(touch), _) => Marks::new("contact", Colour::RED, Marker::Burst, [[touch.point[0], touch.point[1], 0.0]]),
        (None, Ending::Succeeded) => Marks::new("end", Colour::BLACK, Marker::Dot, shown.last_pose()),
        (None, _) => Marks::new("end", Colour::RED, Marker::Cross, shown.last_pose()),
    };
    picture.marks = vec![
        Marks::new("light", Colour::ORANGE, Marker::Star, trace.lights.iter().map(|&[x, y]| [x.into(), y.into(), 0.0])),
        Marks::new("start", Colour::SKY, Marker::Arrow, (shown.first_step == 0).then(|| trace.steps[0].pose)),
        end,
    ];
    picture.svg()
}

/// What stands under [`path_of`].
pub fn caption_of(shown: &Shown) -> String {
    let mut caption = shown.title();
    if let Some(score) = shown.score {
        caption += &format!(", and scored {}", number(score.into()));
    }
    caption += ".";
    if let Some(rule) = shown.rule_at_crash() {
        caption += &format!(" Rule {rule} fired last.");
    }
    let drawn = shown.trace.steps.len();
    if drawn < shown.trace.outcome.steps as usize {
        caption += &format!(" Steps {} to {} are drawn.", shown.first_step, shown.first_step as usize + drawn);
    }
    caption
}

pub fn trajectory(place: usize, shown: &Shown) -> Figure {
    Figure::new(&format!("trajectory-{}", place + 1), &caption_of(shown), path_of(shown))
}

/// A mark for each trial in one layout: at its light if `at_lights`, and else at its start.
pub fn failure_map(world: &World, survey: &Survey, layout: usize, at_lights: bool) -> Figure {
    let is_here = |(start, _): &(Start, Outcome)| start.layout == Some(layout);
    let later_failures = survey.later.iter().filter(|it| !it.2.success).map(|&(_, start, outcome)| (start, outcome));
    let mut trials: Vec<_> = survey.first.iter().copied().filter(is_here).collect();
    let sampled = trials.len();
    // Where failures are common, a few more would add nothing.
    trials.extend(later_failures.filter(is_here).filter(|_| survey.summary.success_rate > 0.9));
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
    picture.marks = vec![
        marks("succeeded", Colour::SKY, Marker::Dot, &|outcome| outcome.success),
        marks("failed", Colour::RED, Marker::Ring, &|outcome| !outcome.success && !has_crashed(outcome)),
        marks("crashed", Colour::BLACK, Marker::Cross, &|outcome| !outcome.success && has_crashed(outcome)),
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
    Figure::new(&name, &format!("{what} in {sampled} trials{layout}{later}."), picture.svg())
}

/// What a map cannot show: success by the heading at the start, or by the light's bearing from that heading.
pub fn success_by_direction(survey: &Survey, of_light: bool) -> Option<Figure> {
    let width = 360.0 / SECTORS as f64;
    let mut sectors = [[0; 2]; SECTORS];
    for (start, outcome) in &survey.first {
        let bearing = |[x, y]: [f64; 2]| Point::new(x - start.x, y - start.y).degrees() - start.heading_deg;
        let angle = start.light.filter(|_| of_light).map_or(start.heading_deg, bearing);
        let [successes, trials] = &mut sectors[((angle + 180.0).rem_euclid(360.0) / width) as usize % SECTORS];
        (*successes, *trials) = (*successes + u64::from(outcome.success), *trials + 1);
    }
    let mut series = Series::default();
    for (sector, &[successes, trials]) in sectors.iter().enumerate().filter(|(_, [_, trials])| *trials > 0) {
        let (angle, [low, high]) = ((sector as f64 + 0.5) * width - 180.0, rate_interval(successes, trials, 0.95));
        series.points.push([angle, 100.0 * successes as f64 / trials as f64]);
        series.band.push([angle, 100.0 * low, 100.0 * high]);
    }
    let (x_label, caption) = match of_light {
        true => ("bearing of the light (degrees to the left)", "where the light lies as the robot starts"),
        false => ("heading at the start (degrees)", "the heading at the start"),
    };
    let says_something = series.points.len() > 2 && survey.first.len() >= 10 * SECTORS;
    let (x_label, y_label) = (x_label.into(), "success (%)".into());
    let chart = LineChart { x_label, y_label, log_x: false, y_range: Some([0.0, 100.0]), series: vec![series] };
    let caption = format!("Success by {caption}, with its 95% interval.");
    says_something.then(|| Figure::new("success-by-direction", &caption, chart.svg()))
}
