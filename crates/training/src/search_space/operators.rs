//! The settings of mutation and crossover, which all search spaces share.

use glassbot_simulation::Random;
use glassbot_simulation::validation::{ValidationError, within};
use serde::{Deserialize, Serialize};

/// How often and how far a genome mutates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mutation {
    /// The probability for each weight of a net, or each part of a Mealy machine.
    pub chance: f64,
    /// A mutated weight moves uniformly by up to this.
    #[serde(default = "default_size")]
    pub size: f64,
}

fn default_size() -> f64 {
    0.6
}

impl Mutation {
    pub(crate) fn check(&self) -> Result<(), ValidationError> {
        within("mutation.chance", self.chance, 0.0..=1.0).and(within("mutation.size", self.size, 0.0..=1000.0))
    }
}

/// How a child's parts are chosen from its two parents.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Crossover {
    /// Each number comes from either parent with equal probability.
    Uniform,
    /// The father's up to a point between neurons, units or transitions, and the mother's after it.
    OnePoint,
    /// Each neuron, unit or transition comes whole from either parent with equal probability.
    PerNeuron,
}

impl Crossover {
    /// For each of `count` parts, whether it comes from the father.
    pub(super) fn inheritance(self, count: usize, random: &mut Random) -> Vec<bool> {
        let point = 1 + random.below(count - 1);
        (0..count).map(|part| if self == Self::OnePoint { part < point } else { random.chance(0.5) }).collect()
    }
}
