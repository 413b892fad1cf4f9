//! The sentences above printed rules, which let someone read them without the manual.

use super::measure::Measure;
use super::phrases::Phrases;
use super::vocabulary::{InputWords, readings_of_levels};
use crate::Machine;
use crate::units::{Units, to_digits};
use glassbot_simulation::task::{Combine, Input, Robot, Sensor, SensorKind};

/// Levels are spelt out for an input that has no more than this many.
const MOST_LEVELS: usize = 8;

/// `lines` are the printed rules, and `has_names` says which inputs they test by named levels.
pub fn legend(
    machine: &Machine,
    phrases: &Phrases,
    lines: &[String],
    has_names: impl Fn(usize) -> bool,
) -> Vec<String> {
    let robot = phrases.robot;
    let units = Units::of(robot);
    let says = |words: &str| lines.iter().any(|line| line.contains(words));
    let beat = if units.are_real { format!("Every {}", units.time(1.0)) } else { "In each step".into() };
    let mut sentences = vec![format!("{beat}, the first rule from the top that holds sets the wheels.")];
    if machine.states.len() > 1 {
        let first = &machine.states[0].name;
        let uses = if machine.always.is_empty() {
            "uses only the rules of the state that it is in"
        } else {
            "tries the rules for any state, then those of the state that it is in"
        };
        sentences.push(format!("It starts in `{first}`, and {uses}."));
    }
    if says(": drive ") {
        sentences.push("`drive` gives the left wheel's speed, then the right wheel's.".into());
    }
    if says(": spin ") {
        sentences.push("`spin` turns it on the spot.".into());
    }
    let since = match (machine.states.len() > 1, says("restart timer")) {
        (true, true) => "the last `go to` or `restart timer`",
        (true, false) => "the last `go to`",
        (false, true) => "the start or the last `restart timer`",
        (false, false) => "the start",
    };
    if says("after ") {
        sentences.push(format!("`after` holds whenever at least that long has passed since {since}."));
    }
    if says(" for ") {
        sentences.push("`for` holds once its condition has held that long without a break.".into());
    }
    if lines.iter().any(|line| line.starts_with("every")) {
        sentences.push(format!("`every` holds in the last step of each such period, counted from {since}."));
    }
    let is_distance = |input: &&InputWords| matches!(input.measure, Measure::Distance(_));
    if phrases.vocabulary.inputs.iter().filter(is_distance).any(|input| says(&format!(" {} > ", input.name()))) {
        sentences.push("Seeing nothing counts as further than any distance.".into());
    }
    if says(" is dark") || says(" is light") {
        sentences.push("`dark` is under 50% white, and `light` is over.".into());
    }
    for (index, input) in robot.controller_inputs().iter().enumerate().filter(|(index, _)| machine.tests_input(*index))
    {
        sentences.push(format!("{}: {}.", input.name, describe_input(robot, input)));
        let levelled = &machine.inputs[index];
        if has_names(index) && levelled.levels.len() <= MOST_LEVELS {
            let spelt = (0..=levelled.top_level()).map(|level| {
                let test = phrases.readings(index, readings_of_levels(levelled, [level, level]).0[0]);
                let test = test.trim_matches(['(', ')']);
                let without_name = test.strip_prefix(&format!("{} ", input.name)).unwrap_or(test);
                format!("{} ({})", levelled.levels[usize::from(level)], without_name.trim_start_matches("is "))
            });
            sentences.extend(spelt.collect::<Vec<_>>().chunks(4).map(|levels| format!("    {}", levels.join(", "))));
        }
    }
    sentences
}

/// What one of the robot's inputs measures, such as "the distance to a wall, looking 46 degrees right".
pub fn describe_input(robot: &Robot, input: &Input) -> String {
    let sensors: Vec<&Sensor> = robot.sensors_of(input).into_iter().map(|index| &robot.sensors[index]).collect();
    let units = Units::of(robot);
    let names = |joiner: &str| sensors.iter().map(|sensor| sensor.name.as_str()).collect::<Vec<_>>().join(joiner);
    match Measure::of(robot, input, 1.0) {
        Measure::Distance(distances) => {
            let takes_nearest = (input.combine == Combine::Max) == distances.model.reads_more_when_near();
            let which = match input.combine {
                _ if sensors.len() == 1 => "",
                Combine::Mean => "mean ",
                _ if takes_nearest => "least ",
                _ => "greatest ",
            };
            if distances.model.kind == SensorKind::GoalDistance {
                let cone = distances.model.cone;
                let place = format!(", if that is within {} degrees of {}", cone / 2.0, directions(&sensors));
                return format!("the distance to the goal{}", if cone > 0.0 { &place } else { "" });
            }
            let thing = if distances.model.kind == SensorKind::Light { "a light" } else { "a wall" };
            let cone = to_digits(distances.model.cone, 3);
            let width = if cone >= 10.0 { format!(" with a view {cone} degrees wide") } else { String::new() };
            let range = units.length(distances.working_range()[1]);
            // Sensors that look the same way differ only by their place.
            let place = match sensors[..] {
                [only] if only.angle == 0.0 && only.y != 0.0 => {
                    format!(" from its {} side", if only.y > 0.0 { "left" } else { "right" })
                }
                _ => String::new(),
            };
            format!(
                "the {which}distance to {thing}, looking {}{place}{width}; it sees nothing beyond {range}",
                directions(&sensors)
            )
        }
        Measure::Shade(_) if sensors.len() == 1 => {
            let side = match sensors[0].y {
                0.0 => "in the middle".into(),
                y => format!("{} to the {}", units.length(y.abs()), if y > 0.0 { "left" } else { "right" }),
            };
            format!("the shade of the floor, {} and {side}", if sensors[0].x < 0.0 { "behind" } else { "in front" })
        }
        Measure::Shade(model) => {
            let which = match (input.combine, model.reads_more_when_near()) {
                (Combine::Mean, _) => "mean",
                (Combine::Max, true) | (Combine::Min, false) => "darkest",
                _ => "lightest",
            };
            format!("the {which} shade of the floor under its {} floor sensors", sensors.len())
        }
        Measure::Switch(_) => format!("a bumper, facing {}", directions(&sensors)),
        Measure::Angle(_) => {
            "the goal's direction: 0 degrees is ahead, above 0 is to the left, below 0 to the right".into()
        }
        Measure::Length(_) | Measure::Number if sensors.len() == 1 => {
            let model = robot.model_of(sensors[0]);
            let [low, high] = model.span();
            let unit = model.unit.as_ref().map_or(String::new(), |unit| format!(" {unit}"));
            let variable = || model.variable.as_ref().map(|name| format!("the task's `{name}`"));
            let source =
                model.meaning.clone().or(model.formula.clone()).or_else(variable).unwrap_or("a reading".into());
            // It is the user's text, and must stay on the one line of its comment.
            format!("{}; from {low} to {high}{unit}", source.split_whitespace().collect::<Vec<_>>().join(" "))
        }
        Measure::Length(_) | Measure::Number => format!("a number made from {}", names(", ")),
    }
}

/// Such as "straight ahead", "46 degrees right", or "46 to 90 degrees left".
fn directions(sensors: &[&Sensor]) -> String {
    let angles = sensors.iter().map(|sensor| 180.0 - (180.0 - sensor.angle.round()).rem_euclid(360.0));
    let [least, greatest] =
        angles.clone().fold([180.0, -180.0], |[low, high]: [f64; 2], angle| [low.min(angle), high.max(angle)]);
    let side = |angle: f64| if angle > 0.0 { "left" } else { "right" };
    if angles.clone().all(|angle| angle.abs() > 135.0) && (least < 0.0) == (greatest > 0.0) || least == 180.0 {
        "behind".into()
    } else if least == greatest && least == 0.0 {
        "straight ahead".into()
    } else if least == greatest {
        format!("{} degrees {}", least.abs(), side(least))
    } else if least == -greatest {
        format!("up to {greatest} degrees either side of straight ahead")
    } else if least * greatest > 0.0 {
        format!("{} to {} degrees {}", least.abs().min(greatest.abs()), least.abs().max(greatest.abs()), side(least))
    } else {
        format!("from {} degrees right to {greatest} degrees left", least.abs())
    }
}
