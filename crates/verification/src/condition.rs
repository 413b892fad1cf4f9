//! Parses a claim's condition. It has the syntax of a rule's condition, and also `is LEVEL or nearer` and `is exactly
//! LEVEL`.

use glassbot_controllers::LevelledInput;
use glassbot_controllers::rules::parse_condition;
use glassbot_simulation::task::{Input, Robot, SensorModel};

/// The cases in which a condition holds. Each has the first and last of the controller's levels for each input.
pub struct Condition {
    /// If a plain `is LEVEL` means that level alone, as in a rule.
    pub narrow: Vec<Vec<[u8; 2]>>,
    /// If it takes in the nearer levels too, as in everyday speech.
    pub wide: Vec<Vec<[u8; 2]>>,
}

/// The range of levels that a sensor gives at the distance of `level` or any shorter one. None if it measures no
/// distance. `of_nothing` is its level with nothing in range.
fn or_nearer(input: &LevelledInput, level: u8, model: &SensorModel, of_nothing: u8) -> Option<[u8; 2]> {
    if !model.kind.measures_distance() {
        return None;
    }
    let levels: Vec<u8> = model.response.iter().map(|row| input.level_of(row[1] as f32)).collect();
    // A table need not be monotonic, so look at all rows up to the furthest stretch that gives the level.
    let gives_level = |pair: &[u8]| (pair[0].min(pair[1])..=pair[0].max(pair[1])).contains(&level);
    let furthest = if level == of_nothing { Some(levels.len() - 1) } else { levels.windows(2).rposition(gives_level) };
    let nearer = furthest.map_or(&[][..], |row| &levels[..=row]);
    let [mut low, mut high] = nearer.iter().fold([level; 2], |[low, high], &other| [low.min(other), high.max(other)]);
    // Noise can give levels beyond the table's. The level of open space is not a nearer one.
    if low < level {
        low = if of_nothing < low { of_nothing + 1 } else { 0 };
    }
    if high > level {
        high = if of_nothing > high { of_nothing - 1 } else { input.top_level() };
    }
    Some([low, high])
}

/// The levels of an input that `is LEVEL or nearer` stands for, and whether the level is that of open space.
fn nearer_levels(input: &LevelledInput, level: u8, group: &Input, robot: &Robot) -> (Option<[u8; 2]>, bool) {
    let with_open_level = |sensor: usize| {
        let model = robot.model_of(&robot.sensors[sensor]);
        let nothing = model.reading_of_nothing();
        let open = robot.no_echo_in(group, sensor).map_or(nothing, |no_echo| no_echo.resolve(nothing));
        (model, input.level_of(open as f32))
    };
    let models: Vec<(&SensorModel, u8)> = robot.sensors_of(group).into_iter().map(with_open_level).collect();
    let ranges = models.iter().filter_map(|&(model, open)| or_nearer(input, level, model, open));
    (ranges.reduce(|[a, b], [c, d]| [a.min(c), b.max(d)]), models.iter().all(|&(_, open)| open == level))
}

/// An input with the levels that a condition speaks of: the controller's, unless it names one that only the robot has.
fn levels_spoken_of(own: &LevelledInput, group: &Input, robot: &Robot, words: &[&str]) -> LevelledInput {
    let Some(robots) = LevelledInput::of(robot, group).ok().filter(|robots| robots.scale == own.scale) else {
        return own.clone();
    };
    let tests =
        words.split(|&word| word == "and").filter(|test| test.iter().any(|word| own.name.eq_ignore_ascii_case(word)));
    let is_only_robots = |word: &&str| robots.level_named(word).is_some() && own.level_named(word).is_none();
    if tests.flatten().any(is_only_robots) { robots } else { own.clone() }
}

impl Condition {
    /// `inputs` are the controller's, in the order of the robot's. `text` is in small letters.
    pub fn read(text: &str, inputs: &[LevelledInput], robot: &Robot) -> Result<Self, String> {
        let groups = robot.controller_inputs();
        let text = text.replace('(', " ( ").replace(')', " ) ");
        let words: Vec<&str> = text.split([' ', ',']).filter(|word| !word.is_empty()).collect();
        let spoken: Vec<LevelledInput> =
            inputs.iter().zip(groups.iter()).map(|(own, group)| levels_spoken_of(own, group, robot, &words)).collect();
        let position = |name: &str| spoken.iter().position(|input| input.name.eq_ignore_ascii_case(name));

        // Each test of one level is written out in the language of rules, once for each meaning.
        let [mut narrow, mut wide] = [Vec::new(), Vec::new()];
        let mut rest = &words[..];
        while let Some(&word) = rest.first() {
            let (level, length, says_nearer) = match rest[1..] {
                ["is", level, "or", "nearer" | "closer", ..] => (level, 5, Some(true)),
                ["is", "exactly", level, ..] => (level, 4, Some(false)),
                ["is", level] | ["is", level, "and" | ")", ..] => (level, 3, None),
                ["is", level, "or", next, ..] if next == "(" || position(next).is_some() => (level, 3, None),
                _ => ("", 1, None),
            };
            let Some((index, level)) =
                position(word).and_then(|index| Some((index, spoken[index].level_named(level)?)))
            else {
                narrow.push(word.to_string());
                wide.push(word.to_string());
                // Without `exactly`, the error for an unknown level names that level.
                rest = &rest[if rest.starts_with(&["is", "exactly"]) { 2 } else { 1 }..];
                continue;
            };
            let input = &spoken[index];
            let exact = [level; 2];
            let ranges = match (nearer_levels(input, level, &groups[index], robot), says_nearer) {
                ((Some(nearer), _), Some(true)) => [nearer; 2],
                ((None, _), Some(true)) => {
                    return Err(format!("`{}` measures no distance; use `>=` or `<=`", input.name));
                }
                // The level of open space is always taken as exact: with "or nearer" it would be every level.
                ((Some(nearer), false), None) => [exact, nearer],
                _ => [exact; 2],
            };
            for (meaning, range) in [&mut narrow, &mut wide].into_iter().zip(ranges) {
                let [low, high] = range.map(|level| &input.levels[usize::from(level)]);
                meaning.push(format!("{} is {low} to {high}", input.name));
            }
            rest = &rest[length..];
        }
        let cases = |words: Vec<String>| parse_condition(&words.join(" "), &spoken, inputs, robot);
        // Under a `not`, the wide meaning may hold nowhere.
        Ok(Self { narrow: cases(narrow)?, wide: cases(wide).unwrap_or_default() })
    }
}
