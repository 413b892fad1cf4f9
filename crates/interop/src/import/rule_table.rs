//! A rule table, the way the maze paper prints one: a level or `*` for each input, then two speeds.

use glassbot_controllers::{Controller, LevelledInput, Machine, Rule};
use glassbot_formats::csv_table::{CsvRow, CsvTable};
use glassbot_formats::{Result, Source};
use glassbot_simulation::task::Robot;
use glassbot_simulation::validation::unknown;

pub const MOTORS: [&str; 2] = ["left_motor", "right_motor"];

pub fn read(source: &Source, robot: &Robot) -> Result<Controller> {
    let robot_inputs = robot.controller_inputs();
    let input_names: Vec<&str> = robot_inputs.iter().map(|input| input.name.as_str()).collect();
    let table = CsvTable::with_columns(source, &MOTORS, &input_names)?;
    let unfit = |message: String| {
        source.error_on_line(table.header_line, format_args!("the table does not fit the robot: {message}"))
    };
    // An input needs no column if it shares a sensor with one that has.
    let has_column = |name: &str| table.column(name).is_some();
    let sensors_in_table: Vec<&String> =
        robot.inputs.iter().filter(|input| has_column(&input.name)).flat_map(|input| &input.sensors).collect();
    let mut tabled = robot.clone();
    tabled.inputs.retain(|input| {
        has_column(&input.name) || !input.sensors.iter().any(|sensor| sensors_in_table.contains(&sensor))
    });
    let inputs = LevelledInput::all_of(&tabled).map_err(|fault| unfit(fault.message))?;
    let column_of =
        |name: &str| table.column(name).ok_or_else(|| unfit(format!("it has no column for the input `{name}`")));
    let input_columns: Vec<usize> = inputs.iter().map(|input| column_of(&input.name)).collect::<Result<_>>()?;
    let motor_columns = [column_of(MOTORS[0])?, column_of(MOTORS[1])?];
    // Other columns are remarks, unless they hold levels: to skip those would change the rules.
    for column in (0..table.columns.len()).filter(|column| !input_columns.contains(column)) {
        if table.rows.iter().any(|row| inputs.iter().any(|input| input.level_named(table.text(row, column)).is_some()))
        {
            return Err(unfit(format!("it has no input `{}`", table.columns[column])));
        }
    }
    if let Some(row) = table.rows.get(Machine::MAX_RULES) {
        return Err(table.error(row, format_args!("the limit is {} rules", Machine::MAX_RULES)));
    }

    let speed_unit = Machine::speed_unit_for(robot.max_command);
    let speed = |row: &CsvRow, column: usize| {
        let command = table.number(row, column)?;
        let units = command / f64::from(speed_unit);
        if command.abs() <= robot.max_command && (units - units.round()).abs() < 1e-3 {
            Ok(units.round() as i16)
        } else {
            Err(table.error(
                row,
                format_args!(
                    "a speed is a whole multiple of {speed_unit} up to the robot's limit of {}, and {command} is not",
                    robot.max_command
                ),
            ))
        }
    };
    let rule = |row: &CsvRow| {
        let range = |(input, &column): (&LevelledInput, &usize)| match table.text(row, column) {
            "*" => Ok([0, input.top_level()]),
            "" => Err(table.error(row, format_args!("`{}` is empty; write a level, or * for any", input.name))),
            name => input
                .level_named(name)
                .map(|level| [level; 2])
                .ok_or_else(|| table.error(row, unknown("level", name, &input.levels))),
        };
        let when = inputs.iter().zip(&input_columns).map(range).collect::<Result<_>>()?;
        Ok(Rule { when, after: 0, speeds: [speed(row, motor_columns[0])?, speed(row, motor_columns[1])?], go_to: None })
    };
    let mut rules: Vec<Rule> = table.rows.iter().map(rule).collect::<Result<_>>()?;

    let last = rules.len() - 1;
    if !rules[last].always_holds(&inputs) {
        if !covers_everything(&rules, &inputs) {
            return Err(table.error(
                &table.rows[last],
                "some readings match no row; end the table with a row of * that says what to do otherwise",
            ));
        }
        rules[last] = Rule::otherwise(&inputs, rules[last].speeds, None);
    }
    let controller = Controller::Machine(Machine::table(inputs, speed_unit, rules));
    Ok(controller.over_inputs_of(robot).unwrap_or(controller))
}

fn covers_everything(rules: &[Rule], inputs: &[LevelledInput]) -> bool {
    use glassbot_controllers::levels::{combination, combination_count};
    let count = combination_count(inputs);
    let is_covered = |index| {
        let levels = combination(inputs, index);
        rules.iter().any(|rule| rule.holds(&levels, 0))
    };
    rules.iter().any(|rule| rule.always_holds(inputs))
        || (count.saturating_mul(rules.len()) <= 1 << 28 && (0..count).all(is_covered))
}
