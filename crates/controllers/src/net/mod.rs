//! Neural controllers: fully recurrent nets, multilayer perceptrons, radial basis function (RBF) nets, and the linear
//! controller.

mod batch;
mod linear;
mod radial;

pub use batch::NetBatch;
pub use linear::WHEELS;

use crate::levels::LevelledInput;
use glassbot_simulation::task::Robot;
use glassbot_simulation::validation::{ValidationError, at_most, check_name, each, require, within};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A neural network and its parameters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Net {
    /// Its architecture, which the members of a population share.
    pub design: Arc<Architecture>,
    /// Block after block; see [`Architecture::blocks`].
    pub parameters: Vec<f32>,
}

/// Everything about a net that training leaves alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Architecture {
    /// How each input is scaled.
    pub inputs: Vec<NetInput>,
    /// The neurons and their connections.
    pub shape: Topology,
    /// How the two outputs become wheel commands.
    pub output: Output,
}

/// How a reading becomes the value of an input node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum NetInput {
    /// `reading * gain + offset`
    Linear {
        /// The name of the robot's input.
        name: String,
        /// Multiplies the reading.
        gain: f32,
        /// Added after the gain.
        offset: f32,
    },
    /// `level * (1 / top level)`, from 0 to 1
    Levelled(LevelledInput),
}

/// A net's neurons and their connections.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Topology {
    /// Nodes are the inputs, the hidden ones, then the left and right output. Each that is not an
    /// input reads them all. They update together, `iterations` times a step, and start at 0.
    Recurrent {
        /// The number of hidden nodes.
        hidden: usize,
        /// Synchronous updates in each control step.
        iterations: usize,
        /// Of the hidden and output nodes.
        activation: Activation,
    },
    /// Each layer reads the one before it. The last has the two outputs.
    Layered {
        /// The size of each hidden layer.
        hidden: Vec<usize>,
        /// Of the hidden layers.
        activation: Activation,
        /// Of the output layer.
        output_activation: Activation,
    },
    /// Each output is the sum over units of `weight * exp(-(distance to centre / width)^2)`.
    Rbf {
        /// The number of Gaussian units.
        units: usize,
    },
}

/// A neuron's activation function.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Activation {
    /// Linear from 0 to 1, and flat outside.
    Clamp,
    /// `1 / (1 + exp(-x))`
    Sigmoid,
    /// `max(x, 0)`
    Relu,
    /// `tanh(x)`
    Tanh,
    /// `x`
    Identity,
}

/// A wheel's command is `output * gain + offset`, moved to the nearest of `speeds` if there are any.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Output {
    /// Command units for an output of 1.
    pub gain: f32,
    /// The command for an output of 0.
    pub offset: f32,
    /// Lowest first. Halfway between two, the higher wins.
    #[serde(default)]
    pub speeds: Vec<f32>,
}

impl NetInput {
    /// The name of the robot's input.
    pub fn name(&self) -> &str {
        match self {
            Self::Linear { name, .. } | Self::Levelled(LevelledInput { name, .. }) => name,
        }
    }

    /// Its levels, if it reads any.
    pub fn levelled(&self) -> Option<&LevelledInput> {
        if let Self::Levelled(input) = self { Some(input) } else { None }
    }
}

impl Topology {
    /// An RBF unit is never narrower than this, whatever its width parameter says.
    const NARROWEST: f32 = 1e-3;

    /// The topology's name in files and results.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Recurrent { .. } => "recurrent",
            Self::Layered { .. } => "layered",
            Self::Rbf { .. } => "rbf",
        }
    }

    /// What an RBF unit multiplies its squared distance by, before `exp`.
    pub fn falloff(width: f32) -> f32 {
        -1.0 / (width * width).max(Self::NARROWEST * Self::NARROWEST)
    }
}

impl Architecture {
    /// The most parameters of one net.
    pub const MAX_PARAMETERS: usize = 100_000;
    /// The limit on a parameter's magnitude.
    pub const LARGEST_PARAMETER: f32 = 1e9;

    /// How many neurons each layer has, and how many values each of them reads.
    pub fn layers(&self) -> Vec<(usize, usize)> {
        let inputs = self.inputs.len();
        match &self.shape {
            Topology::Recurrent { hidden, .. } => vec![(hidden + 2, inputs + hidden + 2)],
            Topology::Layered { hidden, .. } => {
                hidden.iter().copied().chain([2]).zip([inputs].into_iter().chain(hidden.iter().copied())).collect()
            }
            Topology::Rbf { units } => vec![(*units, inputs)],
        }
    }

    /// The length of each block of parameters. A neuron's is its bias, then a weight for each value
    /// that it reads. An RBF unit's is its centre, its width, and its left and right weights.
    pub fn blocks(&self) -> Vec<usize> {
        let extra = if matches!(self.shape, Topology::Rbf { .. }) { 3 } else { 1 };
        self.layers().into_iter().flat_map(|(count, sources)| std::iter::repeat_n(sources + extra, count)).collect()
    }

    /// The number of weights, biases, centres and widths.
    pub fn parameter_count(&self) -> usize {
        self.blocks().iter().sum()
    }

    /// Checks that the inputs, sizes and output scaling are within their limits.
    pub fn check(&self) -> Result<(), ValidationError> {
        require(!self.inputs.is_empty(), "inputs", "a controller needs an input")?;
        at_most("inputs", self.inputs.len(), Robot::MAX_SENSORS)?;
        each("inputs", &self.inputs, |input| match input {
            NetInput::Linear { name, gain, offset } => {
                check_name("name", name).and(check_magnitude("gain", *gain)).and(check_magnitude("offset", *offset))
            }
            NetInput::Levelled(input) => {
                input.check().and(require(input.levels.len() > 1, "levels", "needs two levels"))
            }
        })?;
        match &self.shape {
            Topology::Recurrent { hidden, iterations, .. } => {
                within("hidden", *hidden, 0..=1000).and(within("iterations", *iterations, 1..=100))?
            }
            Topology::Layered { hidden, .. } => {
                at_most("hidden", hidden.len(), 16).and(each("hidden", hidden, |&count| within("", count, 1..=1000)))?
            }
            Topology::Rbf { units } => within("units", *units, 1..=1000)?,
        }
        let count = self.parameter_count();
        let limit = Self::MAX_PARAMETERS;
        require(
            count <= limit,
            "hidden",
            format_args!("the net would have {count} parameters, and the limit is {limit}"),
        )?;
        check_magnitude("output.gain", self.output.gain).and(check_magnitude("output.offset", self.output.offset))?;
        crate::q_table::check_speeds("output.speeds", &self.output.speeds)
    }
}

fn check_magnitude(key: &str, value: f32) -> Result<(), ValidationError> {
    within(key, value, -Architecture::LARGEST_PARAMETER..=Architecture::LARGEST_PARAMETER)
}

impl Net {
    /// The parameters of each neuron or unit.
    pub fn blocks(&self) -> Vec<&[f32]> {
        let mut rest = &self.parameters[..];
        self.design.blocks().into_iter().filter_map(|length| rest.split_off(..length)).collect()
    }

    /// Checks the architecture, and the number and size of the parameters.
    pub fn check(&self) -> Result<(), ValidationError> {
        self.design.check()?;
        let given = self.parameters.len();
        let wanted = self.design.parameter_count();
        require(
            given == wanted,
            "parameters",
            format_args!("this net has {wanted} parameters, but {given} are given"),
        )?;
        each("parameters", &self.blocks(), |block| block.iter().try_for_each(|&value| check_magnitude("", value)))
    }
}
