//! A controller of any kind, and the checks that it is consistent and fits a robot.

use crate::LevelledInput;
use crate::machine::Machine;
use crate::net::{self, Net};
use crate::q_table::QTable;
use crate::rules::with_sensor_inputs;
use glassbot_simulation::task::{Input, Robot};
use glassbot_simulation::validation::{ValidationError, require};
use serde::{Deserialize, Serialize};

/// Maps a robot's inputs to its two wheel commands, once a step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Controller {
    /// A finite-state machine with ordered rules.
    Machine(Machine),
    /// A recurrent, layered or RBF network, or a linear controller.
    Net(Net),
    /// A table of action values, from which actions are sampled.
    QTable(QTable),
}

impl Controller {
    /// The kind's name in files and results.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Machine(_) => "machine",
            Self::Net(net) if net.design.is_linear() => "linear",
            Self::Net(net) => net.design.shape.kind(),
            Self::QTable(_) => "q-table",
        }
    }

    /// The names of the inputs that it reads, in order.
    pub fn input_names(&self) -> Vec<&str> {
        match self {
            Self::Machine(Machine { inputs, .. }) | Self::QTable(QTable { inputs, .. }) => {
                inputs.iter().map(|input| input.name.as_str()).collect()
            }
            Self::Net(net) => net.design.inputs.iter().map(net::NetInput::name).collect(),
        }
    }

    /// Each input with its levels, or `None` where a net reads the raw value.
    pub fn levelled_inputs(&self) -> Vec<Option<&LevelledInput>> {
        match self {
            Self::Machine(Machine { inputs, .. }) | Self::QTable(QTable { inputs, .. }) => {
                inputs.iter().map(Some).collect()
            }
            Self::Net(net) => net.design.inputs.iter().map(net::NetInput::levelled).collect(),
        }
    }

    /// Checks that the controller is well formed. All other functions assume that this has passed.
    pub fn check(&self) -> Result<(), ValidationError> {
        match self {
            Self::Machine(machine) => machine.check(),
            Self::Net(net) => net.check(),
            Self::QTable(table) => table.check(),
        }
    }

    /// Checks that a controller made for the robot `from` fits `to`, whose inputs must come from the same kinds of
    /// sensor.
    pub fn check_moves(&self, from: &Robot, to: &Robot) -> Result<(), ValidationError> {
        self.check_fits(to)?;
        let kind_of = |robot: &Robot, input: &Input| robot.model_of(&robot.sensors[robot.sensors_of(input)[0]]).kind;
        let old_inputs = from.controller_inputs();
        let is_alike =
            |new: &Input| old_inputs.iter().all(|old| old.name != new.name || kind_of(from, old) == kind_of(to, new));
        let message = "the controller does not fit the robot: its inputs have the same names, but come from other kinds of sensor";
        require(to.controller_inputs().iter().all(is_alike), "inputs", message)
    }

    /// The robot, with an input for each sensor that a machine's rules read by itself.
    pub fn with_sensors_of_rules(&self, robot: &Robot) -> Robot {
        let Self::Machine(machine) = self else { return robot.clone() };
        let position = |name: &str| machine.inputs.iter().position(|input| input.name == name);
        with_sensor_inputs(robot, |name| position(name).is_some_and(|index| machine.tests_input(index)))
    }

    /// The same machine over all of a robot's inputs, if the robot lists other inputs than the machine does, and has
    /// every one that its rules test.
    pub fn over_inputs_of(&self, robot: &Robot) -> Option<Self> {
        let Self::Machine(machine) = self else { return None };
        let offered: Vec<String> = robot.controller_inputs().into_iter().map(|input| input.name).collect();
        let is_lost = |index: usize| machine.tests_input(index) && !offered.contains(&machine.inputs[index].name);
        if self.input_names() == offered || (0..machine.inputs.len()).any(is_lost) {
            return None;
        }
        let sources: Vec<Option<usize>> =
            offered.iter().map(|name| machine.inputs.iter().position(|input| input.name == *name)).collect();
        let mut moved = machine.clone();
        moved.inputs.clear();
        for (source, name) in sources.iter().zip(&offered) {
            moved.inputs.push(match source {
                Some(index) => machine.inputs[*index].clone(),
                None => LevelledInput::with_thresholds(name, 1.0, Vec::new()),
            });
        }
        for rule in moved.always.iter_mut().chain(moved.states.iter_mut().flat_map(|state| &mut state.rules)) {
            rule.when = sources.iter().map(|source| source.map_or([0, 0], |index| rule.when[index])).collect();
        }
        Some(Self::Machine(moved))
    }

    /// Checks that the robot has the controller's inputs, and that no command is above its limit.
    pub fn check_fits(&self, robot: &Robot) -> Result<(), ValidationError> {
        let offered: Vec<String> = robot.controller_inputs().into_iter().map(|input| input.name).collect();
        let wanted = self.input_names().join(", ");
        let given = offered.join(", ");
        require(
            wanted == given,
            "inputs",
            format_args!("the controller does not fit the robot: it reads {wanted}, and the robot gives {given}"),
        )?;
        let limit = robot.max_command;
        let check_speed = |key: &dyn Fn() -> String, speed: f32| {
            if f64::from(speed.abs()) <= limit * 1.000_001 {
                return Ok(());
            }
            Err(ValidationError::new(
                key(),
                format_args!(
                    "the controller does not fit the robot: it commands {speed}, and the robot's limit is {limit}"
                ),
            ))
        };
        match self {
            Self::Machine(machine) => machine.rules().enumerate().try_for_each(|(number, (_, rule))| {
                machine
                    .commands(rule)
                    .into_iter()
                    .try_for_each(|speed| check_speed(&|| machine.key_of_rule(number), speed))
            }),
            Self::Net(net) => {
                net.design.output.speeds.iter().try_for_each(|&speed| check_speed(&|| "output.speeds".into(), speed))
            }
            Self::QTable(table) => table.speeds.iter().try_for_each(|&speed| check_speed(&|| "speeds".into(), speed)),
        }
    }
}
