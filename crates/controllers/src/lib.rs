//! Controllers as plain data, and how each kind decides on lanes. They know nothing of training.

pub mod drive;
pub mod levels;
pub mod machine;
pub mod net;
pub mod q_table;
pub mod tabulate;

pub use drive::{batch_of, evaluate, respond, summarise, trace};
pub use levels::LevelledInput;
pub use machine::{Machine, Mealy, Rule, State};
pub use net::Net;
pub use q_table::QTable;
pub use tabulate::{exact_machine, tabulate};

use glassbot_simulation::task::{Input, Robot, SensorKind};
use glassbot_simulation::validation::{ValidationError, require};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Controller {
    Machine(Machine),
    Net(Net),
    QTable(QTable),
}

impl Controller {
    /// The word for it in files and results.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Machine(_) => "machine",
            Self::Net(net) => net.design.shape.kind(),
            Self::QTable(_) => "q-table",
        }
    }

    pub fn input_names(&self) -> Vec<&str> {
        match self {
            Self::Machine(Machine { inputs, .. }) | Self::QTable(QTable { inputs, .. }) => {
                inputs.iter().map(|input| input.name.as_str()).collect()
            }
            Self::Net(net) => net.design.inputs.iter().map(net::NetInput::name).collect(),
        }
    }

    /// Refuses a controller that contradicts itself. Everything else assumes that this has passed.
    pub fn check(&self) -> Result<(), ValidationError> {
        match self {
            Self::Machine(machine) => machine.check(),
            Self::Net(net) => net.check(),
            Self::QTable(table) => table.check(),
        }
    }

    /// Refuses to move a controller from the robot that it was made for to one that it does not fit.
    pub fn check_moves(&self, from: &Robot, to: &Robot) -> Result<(), ValidationError> {
        self.check_fits(to)?;
        let kinds = |robot: &Robot| -> Vec<SensorKind> {
            let kind_of = |input: &Input| robot.model_of(&robot.sensors[robot.sensors_of(input)[0]]).kind;
            robot.controller_inputs().iter().map(kind_of).collect()
        };
        let message = "the controller does not fit the robot: its inputs have the same names, but come from other kinds of sensor";
        require(kinds(from) == kinds(to), "inputs", message)
    }

    /// Refuses a controller that was made for other inputs, or for faster wheels.
    pub fn check_fits(&self, robot: &Robot) -> Result<(), ValidationError> {
        let offered: Vec<String> = robot.controller_inputs().into_iter().map(|input| input.name).collect();
        let (wanted, given) = (self.input_names().join(", "), offered.join(", "));
        require(
            wanted == given,
            "inputs",
            format_args!("the controller does not fit the robot: it reads {wanted}, and the robot gives {given}"),
        )?;
        let limit = robot.max_command;
        let check_speed = |key: &dyn Fn() -> String, speed: f32| match f64::from(speed.abs()) <= limit * 1.000_001 {
            true => Ok(()),
            false => Err(ValidationError::new(
                key(),
                format_args!(
                    "the controller does not fit the robot: it commands {speed}, and the robot's limit is {limit}"
                ),
            )),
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
