//! What evolution varies, and how: making, mutating, crossing and comparing each kind of genome.

pub mod machine;
mod mealy;
mod reals;

pub use machine::MachineSpace;
pub use mealy::MealySpace;
pub use reals::NetSpace;

use crate::plan::ControllerPlan;
use glassbot_controllers::levels::check_names;
use glassbot_controllers::{Controller, LevelledInput, Machine, Mealy, QTable};
use glassbot_simulation::validation::{ValidationError, require, within};
use glassbot_simulation::{Random, task::Robot};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Genome {
    Reals(Vec<f32>),
    Mealy(Mealy),
    Machine(Machine),
}

impl Genome {
    /// As `==`, but quicker between near relatives, for which stopping at the first difference is a branch that fails.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Reals(a), Self::Reals(b)) => {
                a.iter().zip(b).fold(a.len() == b.len(), |same, (a, b)| same & (a == b))
            }
            _ => self == other,
        }
    }
}

/// A controller plan, fitted to a robot.
#[derive(Debug)]
pub struct SearchSpace {
    pub kind: Kind,
    /// The saved controller that the experiment begins from. A Q-table's is in `kind`.
    pub ancestor: Option<Genome>,
}

#[derive(Debug)]
pub enum Kind {
    Net(NetSpace),
    Mealy(MealySpace),
    Machine(MachineSpace),
    /// The table that learning begins with. Tables are learnt, and have no genome.
    QTable(QTable),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mutation {
    /// For each weight of a net, or each part of a Mealy machine.
    pub chance: f64,
    /// A mutated weight moves uniformly by up to this.
    #[serde(default = "default_size")]
    pub size: f64,
}

fn default_size() -> f64 {
    0.6
}

impl Mutation {
    pub fn check(&self) -> Result<(), ValidationError> {
        within("mutation.chance", self.chance, 0.0..=1.0).and(within("mutation.size", self.size, 0.0..=1000.0))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Crossover {
    /// A coin for each number.
    Uniform,
    /// The father's up to a point between neurons, units or transitions, and the mother's after it.
    OnePoint,
    /// A coin for each neuron, unit or transition.
    PerNeuron,
}

impl Crossover {
    /// For each of `count` parts, whether it comes from the father.
    fn inheritance(self, count: usize, random: &mut Random) -> Vec<bool> {
        let point = 1 + random.below(count - 1);
        (0..count).map(|part| if self == Self::OnePoint { part < point } else { random.chance(0.5) }).collect()
    }
}

const OWN_GENOME: &str = "a search_space is only given genomes that it made";

impl SearchSpace {
    pub fn new(plan: &ControllerPlan, robot: &Robot, start_from: Option<&Controller>) -> Result<Self, ValidationError> {
        require(robot.top_speed() >= 1e-6, "robot.speeds", "needs a speed other than 0")?;
        // Rules may write a name in any letter case, so a machine for such a robot could not be read back.
        check_names("robot.inputs", robot.controller_inputs().iter().map(|input| &input.name))?;
        let mut kind = match (plan, plan.design(robot)?) {
            (_, Some(design)) => Kind::Net(NetSpace::new(design, plan)?),
            (ControllerPlan::Mealy(plan), _) => Kind::Mealy(MealySpace::new(plan, robot)?),
            (ControllerPlan::Machine(plan), _) => Kind::Machine(MachineSpace::new(plan, robot)?),
            _ => Kind::QTable(blank_table(robot)?),
        };
        let Some(controller) = start_from else { return Ok(Self { kind, ancestor: None }) };
        controller.check_fits(robot).map_err(|fault| ValidationError::new("start_from", fault.message))?;
        let ancestor = match (&mut kind, controller) {
            (Kind::Net(search_space), Controller::Net(net)) if net.design == search_space.design => {
                Some(Genome::Reals(net.parameters.clone()))
            }
            (Kind::Mealy(search_space), Controller::Machine(machine)) => search_space.adopt(machine).map(Genome::Mealy),
            (Kind::Machine(search_space), Controller::Machine(machine)) => {
                search_space.adopt(machine).map(Genome::Machine)
            }
            (Kind::QTable(blank), Controller::QTable(table))
                if (&blank.inputs, &blank.speeds) == (&table.inputs, &table.speeds) =>
            {
                return Ok(Self { kind: Kind::QTable(table.clone()), ancestor: None });
            }
            _ => None,
        };
        require(
            ancestor.is_some(),
            "start_from",
            format_args!("this {} is not of the kind and size that [controller] describes", controller.kind()),
        )?;
        Ok(Self { kind, ancestor })
    }

    pub fn random(&self, random: &mut Random) -> Genome {
        match &self.kind {
            Kind::Net(search_space) => Genome::Reals(search_space.random(random)),
            Kind::Mealy(search_space) => Genome::Mealy(search_space.random(random)),
            Kind::Machine(search_space) => Genome::Machine(search_space.random(random)),
            Kind::QTable(_) => unreachable!("only Q-learning accepts a Q-table"),
        }
    }

    /// A first population: the ancestor if there is one, and new genomes.
    pub fn founders(&self, count: usize, random: &mut Random) -> Vec<Genome> {
        self.ancestor.iter().cloned().chain(std::iter::repeat_with(|| self.random(random))).take(count).collect()
    }

    pub fn express(&self, genome: &Genome) -> Controller {
        match (&self.kind, genome) {
            (Kind::Net(search_space), Genome::Reals(parameters)) => search_space.express(parameters),
            (Kind::Mealy(search_space), Genome::Mealy(mealy)) => search_space.express(mealy),
            (Kind::Machine(_), Genome::Machine(machine)) => Controller::Machine(machine.clone()),
            _ => unreachable!("{OWN_GENOME}"),
        }
    }

    /// As [`Self::express`], for a genome that may not be of this space.
    pub fn try_express(&self, genome: &Genome) -> Option<Controller> {
        let is_own_kind = matches!(
            (&self.kind, genome),
            (Kind::Net(_), Genome::Reals(_))
                | (Kind::Mealy(_), Genome::Mealy(_))
                | (Kind::Machine(_), Genome::Machine(_))
        );
        is_own_kind.then(|| self.express(genome)).filter(|controller| controller.check().is_ok())
    }

    pub fn mutate(&self, genome: &mut Genome, mutation: Mutation, random: &mut Random) {
        match (&self.kind, genome) {
            (Kind::Net(_), Genome::Reals(parameters)) => reals::mutate(parameters, mutation, random),
            (Kind::Mealy(search_space), Genome::Mealy(mealy)) => search_space.mutate(mealy, mutation.chance, random),
            (Kind::Machine(search_space), Genome::Machine(machine)) => search_space.mutate(machine, random),
            _ => unreachable!("{OWN_GENOME}"),
        }
    }

    pub fn cross(&self, mother: &Genome, father: &Genome, crossover: Crossover, random: &mut Random) -> Genome {
        match (&self.kind, mother, father) {
            (Kind::Net(search_space), Genome::Reals(mother), Genome::Reals(father)) => {
                Genome::Reals(search_space.cross(mother, father, crossover, random))
            }
            (Kind::Mealy(_), Genome::Mealy(mother), Genome::Mealy(father)) => {
                Genome::Mealy(mealy::cross(mother, father, crossover, random))
            }
            (Kind::Machine(search_space), Genome::Machine(mother), Genome::Machine(father)) => {
                Genome::Machine(search_space.cross(mother, father, random))
            }
            _ => unreachable!("{OWN_GENOME}"),
        }
    }

    /// The numbers by which [`Self::distance`] compares a genome with others.
    pub fn flatten(&self, genome: &Genome) -> Vec<f32> {
        match genome {
            Genome::Reals(parameters) => parameters.clone(),
            Genome::Mealy(mealy) => mealy::digits(mealy),
            Genome::Machine(machine) => machine.rules().flat_map(|(_, rule)| rule.speeds.map(f32::from)).collect(),
        }
    }

    pub fn distance(&self, a: &[f32], b: &[f32]) -> f64 {
        match &self.kind {
            Kind::Mealy(search_space) => search_space.distance(a, b) as f64,
            _ => a.iter().zip(b).map(|(a, b)| f64::from((a - b).abs())).sum(),
        }
    }
}

/// A Q-table of zeros over the robot's levels and speeds.
pub fn blank_table(robot: &Robot) -> Result<QTable, ValidationError> {
    let speeds = robot.speeds.iter().map(|&speed| speed as f32).collect();
    QTable::new(LevelledInput::all_of(robot)?, speeds, 1.0).map_err(|fault| fault.under("robot"))
}
