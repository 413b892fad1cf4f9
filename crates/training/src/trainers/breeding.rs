//! Makes new candidates without any setting, for the default trainer and MAP-Elites.

use crate::search_space::{Genome, Mutation, SearchSpace, SpaceKind, Stage};
use glassbot_simulation::Random;

/// A random genome to begin a search with.
pub fn founder(search_space: &SearchSpace, random: &mut Random) -> Genome {
    if let SpaceKind::Machine(machines) = &search_space.kind
        && machines.suits_roamers()
        && random.chance(0.5)
        && let Some(machine) = machines.random_roamer(random)
    {
        return Genome::Machine(machine);
    }
    if let SpaceKind::Machine(machines) = &search_space.kind
        && let Some(machine) = machines.random_reflexes(random).filter(|_| random.chance(0.8))
    {
        return Genome::Machine(machine);
    }
    let SpaceKind::Net(net) = &search_space.kind else { return search_space.random(random) };
    // Readings mostly stay near "nothing sensed", so narrow units there are often what is needed.
    Genome::Reals(net.random_zoomed(random.between(0.15, 1.0), random))
}

/// A random genome for an archive of behaviours. Half the machines steer by walls that are still far off.
pub fn pioneer(search_space: &SearchSpace, random: &mut Random) -> Genome {
    if let SpaceKind::Machine(machines) = &search_space.kind
        && random.chance(0.5)
        && let Some(machine) = machines.random_far_reflexes(random)
    {
        return Genome::Machine(machine);
    }
    founder(search_space, random)
}

/// A mutated copy. `maturity` is 0 early in a search, and 2 or more when only small changes are likely to help.
pub fn child_of(mother: &Genome, maturity: usize, search_space: &SearchSpace, random: &mut Random) -> Genome {
    // No one mutation size suits every task and stage, so each child draws its own from a log-uniform range.
    // That range reaches down to smaller sizes as a search matures.
    let fineness = f64::from(1 << (2 * maturity.min(2)));
    let mut spread = |low: f64, high: f64| random.between_by_ratio(low, high);
    let chance = if matches!(search_space.kind, SpaceKind::Net(_)) {
        spread(0.3 / fineness.sqrt(), 1.0)
    } else {
        spread(0.005, 0.03)
    };
    let mutation = Mutation { chance, size: spread(0.4 / fineness, 1.2) };
    let mut child = mother.clone();
    match (&search_space.kind, &mut child) {
        (SpaceKind::Net(net), Genome::Reals(parameters)) => net.mutate_in_proportion(parameters, mutation, random),
        _ => search_space.mutate(&mut child, mutation, random),
    }
    child
}

/// A child for an archive of behaviours, which needs large changes as well as small ones.
pub fn offspring(parents: [&Genome; 2], stage: Stage, search_space: &SearchSpace, random: &mut Random) -> Genome {
    if let (SpaceKind::Machine(machines), [Genome::Machine(mother), Genome::Machine(father)]) =
        (&search_space.kind, parents)
        && random.chance(0.5)
    {
        return Genome::Machine(machines.restructure(mother, father, stage, random));
    }
    child_of(parents[0], random.below(3), search_space, random)
}
