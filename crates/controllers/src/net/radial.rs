//! Evaluates Gaussian RBF nets on SIMD lanes, a few units at a time.

use super::Topology;
use glassbot_simulation::engine::columns::Columns;
use glassbot_simulation::lanes::*;

const MOST_AT_ONCE: usize = 4;

/// The sizes of the groups of units. They are nearly equal, since a group of one leaves the pipeline idle.
pub fn group_sizes(units: usize) -> Vec<usize> {
    let groups = units.div_ceil(MOST_AT_ONCE);
    (0..groups).map(|group| (units + group) / groups).collect()
}

/// Adds a net's parameters to `row`: for each group, its units' first parameters, then their second ones, and so on.
pub fn lay_out(mut parameters: &[f32], inputs: usize, sizes: &[usize], row: &mut Vec<f32>) {
    for size in sizes {
        let group = parameters.split_off(..size * (inputs + 3)).expect("a net has all its parameters");
        for place in 0..inputs + 3 {
            let values = group[place..].iter().step_by(inputs + 3);
            row.extend(values.map(|&value| if place == inputs { Topology::falloff(value) } else { value }));
        }
    }
}

/// The first column of each thing that a net reads and writes.
#[derive(Clone, Copy)]
pub struct RbfColumns {
    pub inputs: usize,
    pub input_count: usize,
    pub outputs: usize,
    pub parameters: usize,
}

/// Computes the two outputs of each lane's net.
#[inline(always)]
pub fn run<S: Simd>(simd: S, sizes: &[usize], mut rbf_columns: RbfColumns, columns: &mut Columns) {
    for (index, &size) in sizes.iter().enumerate() {
        match size {
            1 => add_group::<S, 1>(simd, rbf_columns, index == 0, columns),
            2 => add_group::<S, 2>(simd, rbf_columns, index == 0, columns),
            3 => add_group::<S, 3>(simd, rbf_columns, index == 0, columns),
            _ => add_group::<S, MOST_AT_ONCE>(simd, rbf_columns, index == 0, columns),
        }
        rbf_columns.parameters += size * (rbf_columns.input_count + 3);
    }
}

/// Adds the weighted activations of `N` units to the two outputs.
#[inline(always)]
fn add_group<S: Simd, const N: usize>(simd: S, rbf_columns: RbfColumns, is_first: bool, columns: &mut Columns) {
    let RbfColumns { inputs, input_count, outputs, parameters } = rbf_columns;
    let zero = Real::splat(simd, 0.0);
    for pack in columns.packs() {
        let (centres, rest) = pack[parameters..].as_chunks::<N>().0.split_at(input_count);
        let [falloffs, weights @ ..] = rest.first_chunk::<3>().expect("a unit has a width and two weights");
        let mut squares = Unrolled([zero; N]);
        for (input, centres) in pack[inputs..][..input_count].iter().zip(centres) {
            let offsets = Unrolled([input.get(simd); N]) - Unrolled::get(simd, centres);
            squares = squares + offsets * offsets;
        }
        let activities = math::exp(squares * Unrolled::get(simd, falloffs));
        let mut sums = if is_first { [zero; 2] } else { [pack[outputs].get(simd), pack[outputs + 1].get(simd)] };
        for (sum, weights) in sums.iter_mut().zip(weights) {
            for term in (activities * Unrolled::get(simd, weights)).0 {
                *sum += term;
            }
        }
        pack[outputs].set(sums[0]);
        pack[outputs + 1].set(sums[1]);
    }
}
