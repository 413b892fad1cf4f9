//! Reads a controller: what its rules mean, which of them fire, and what it does on the floor.

mod behaviour;
mod firing;
mod learned;
mod lines;
mod loops;
mod machine;
mod motion;
pub(crate) mod sample;
pub(crate) mod text;
mod watch;

pub use behaviour::Behaviour;
pub use firing::{fired_rules, rule_firings};
pub use learned::{NetReading, Response, Situation, TableReading, Unit};
pub use loops::{Leg, Loop, settle};
pub use machine::{ConstantInput, MachineReading, RuleReading, Threshold};
pub use motion::{Course, Figure, meaning};

pub use watch::{Firing, Share, Watched};

use glassbot_controllers::tabulate;
use glassbot_controllers::{Controller, Machine};
use glassbot_simulation::{Trials, ValidationError, World};
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Explanation {
    pub kind: &'static str,
    /// Of the machine, or of the full rule table that a net or a Q-table's best actions make. 0 if there is none.
    pub states: usize,
    pub rules: usize,
    pub inputs: Vec<String>,
    pub thresholds: Vec<Threshold>,
    /// Such as "left is LOW": what each input that reads levels says when nothing is in range.
    pub levels_of_nothing: Vec<String>,
    #[serde(flatten)]
    pub reading: Reading,
    /// What it did on the trials, if any were given.
    pub watched: Option<Watched>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reading {
    Machine(MachineReading),
    Net(NetReading),
    QTable(TableReading),
}

/// Reads a controller that fits the world's robot. With `trials`, such as the task's test, it also watches it drive.
pub fn explain(
    world: &World,
    controller: &Controller,
    trials: Option<&Trials>,
) -> Result<Explanation, ValidationError> {
    let robot = &world.task.robot;
    let (reading, rules) = match controller {
        Controller::Machine(machine) => (Reading::Machine(MachineReading::new(machine, robot)), Some(machine.clone())),
        Controller::Net(net) => (Reading::Net(NetReading::new(net, world)), tabulate(world, net).map(|it| it.0)),
        Controller::QTable(table) => {
            (Reading::QTable(TableReading::new(table, robot.max_command)), Some(table.greedy()))
        }
    };
    let levelled = rules.as_ref().map_or(&[][..], |machine| &machine.inputs);
    Ok(Explanation {
        kind: controller.kind(),
        states: rules.as_ref().map_or(0, |machine| machine.states.len()),
        rules: rules.as_ref().map_or(0, Machine::rule_count),
        inputs: controller.input_names().into_iter().map(String::from).collect(),
        thresholds: machine::thresholds(levelled, robot),
        levels_of_nothing: machine::levels_of_nothing(levelled, robot),
        reading,
        watched: trials.map(|trials| Watched::new(world, controller, rules.as_ref(), trials)).transpose()?,
    })
}
