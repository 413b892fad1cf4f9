//! Parses a claim's condition. It has the syntax of a rule's condition, and also `is LEVEL or nearer` and `is exactly
//! LEVEL`.

use glassbot_controllers::{LevelledInput, Machine, Rule};
use glassbot_simulation::task::{Robot, SensorModel};

/// For each input, the first and last level at which a condition holds.
pub struct Condition {
    /// If a plain `is LEVEL` means that level alone, as in a rule.
    pub narrow: Vec<[u8; 2]>,
    /// If it takes in the nearer levels too, as in everyday speech.
    pub wide: Vec<[u8; 2]>,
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

impl Condition {
    /// `inputs` are the controller's, in the order of the robot's.
    pub fn read(text: &str, inputs: &[LevelledInput], robot: &Robot) -> Result<Self, String> {
        let parser = Machine::table(inputs.to_vec(), 1.0, Vec::new());
        let all: Vec<[u8; 2]> = inputs.iter().map(|input| [0, input.top_level()]).collect();
        let mut condition = Self { narrow: all.clone(), wide: all.clone() };
        for clause in text.split(" and ") {
            let words: Vec<&str> = clause.split([' ', ',']).filter(|word| !word.is_empty()).collect();
            let (plain, says_nearer, may_mean_nearer) = match words[..] {
                [name, "is", level, "or", "nearer" | "closer"] => (format!("{name} is {level}"), true, true),
                [name, "is", "exactly", level] => (format!("{name} is {level}"), false, false),
                [_, "is", _] => (clause.into(), false, true),
                _ => (clause.into(), false, false),
            };
            let Rule { when, after, .. } = parser.parse_condition(&plain)?;
            if after > 0 {
                return Err("a claim's condition is about levels, and cannot use `after`".into());
            }
            let Some(index) = (0..inputs.len()).find(|&index| when[index] != all[index]) else { continue };
            let input = &inputs[index];
            let exact @ [level, _] = when[index];
            let group = &robot.controller_inputs()[index];
            let with_open_level = |sensor: usize| {
                let model = robot.model_of(&robot.sensors[sensor]);
                let nothing = model.reading_of_nothing();
                let open = robot.no_echo_in(group, sensor).map_or(nothing, |no_echo| no_echo.resolve(nothing));
                (model, input.level_of(open as f32))
            };
            let models: Vec<(&SensorModel, u8)> = robot.sensors_of(group).into_iter().map(with_open_level).collect();
            let ranges = models.iter().filter_map(|&(model, open)| or_nearer(input, level, model, open));
            let nearer = ranges.reduce(|[a, b], [c, d]| [a.min(c), b.max(d)]);
            // The level of open space is always taken as exact: with "or nearer" it would be every level.
            let is_open_space = models.iter().all(|&(_, open)| open == level);
            let (narrow, wide) = match nearer {
                Some(nearer) if says_nearer => (nearer, nearer),
                None if says_nearer => return Err(format!("`{}` measures no distance; use `>=` or `<=`", input.name)),
                Some(nearer) if may_mean_nearer && !is_open_space => (exact, nearer),
                _ => (exact, exact),
            };
            for (range, [low, high]) in [(&mut condition.narrow[index], narrow), (&mut condition.wide[index], wide)] {
                *range = [range[0].max(low), range[1].min(high)];
                if range[0] > range[1] {
                    return Err(format!("no level of `{}` meets this condition", input.name));
                }
            }
        }
        Ok(condition)
    }
}
