//! Nets on lanes: each parameter is a column, so each lane can hold a different net.

use super::{Activation, Design, NetInput, Shape};
use glassbot_simulation::engine::columns::{COMMANDS, Columns};
use glassbot_simulation::lanes::*;
use glassbot_simulation::{Crew, World, on_lanes};

/// Neurons are summed this many at a time, so that each value read serves several sums.
const GROUP: usize = 4;

pub struct NetCrew {
    design: Design,
    layers: Vec<(usize, usize)>,
    /// A row is two buffers of this many node values, then the parameters.
    buffer: usize,
    rows: Vec<f32>,
    width: usize,
}

impl NetCrew {
    /// Each member is a list of as many parameters as `design` has.
    pub fn new<'a>(design: &Design, members: impl Iterator<Item = &'a [f32]>) -> Self {
        let (layers, inputs) = (design.layers(), design.inputs.len());
        let widest = layers.iter().map(|layer| layer.0.next_multiple_of(GROUP)).max().unwrap_or(0);
        let buffer = match design.shape {
            Shape::Recurrent { .. } => inputs + widest,
            Shape::Layered { .. } => inputs.max(widest),
            Shape::Rbf { .. } => inputs,
        };
        let (mut rows, mut count) = (Vec::new(), 0);
        for mut parameters in members {
            count += 1;
            rows.resize(rows.len() + 2 * buffer, 0.0);
            if let Shape::Rbf { .. } = design.shape {
                for unit in parameters.chunks(inputs + 3) {
                    rows.extend(
                        unit.iter().enumerate().map(
                            |(place, &value)| {
                                if place == inputs { Shape::falloff(value) } else { value }
                            },
                        ),
                    );
                }
                continue;
            }
            // For each group of neurons: their weights from each source, then their biases.
            for &(neurons, sources) in &layers {
                let layer = parameters.split_off(..neurons * (sources + 1)).expect("a net has all its parameters");
                for group in layer.chunks(GROUP * (sources + 1)) {
                    for place in (1..=sources).chain([0]) {
                        rows.extend((0..GROUP).map(|neuron| group.get(neuron * (sources + 1) + place).unwrap_or(&0.0)));
                    }
                }
            }
        }
        Self { design: design.clone(), layers, buffer, width: rows.len() / count.max(1), rows }
    }

    /// Runs `net` on each pack's two buffers and parameters, between the scaling at either end.
    #[inline(always)]
    fn each_pack<S: Simd>(
        &self,
        simd: S,
        world: &World,
        columns: &mut Columns,
        net: impl Fn(&mut [Pack], &mut [Pack], &[Pack]) -> [Real<S>; 2],
    ) {
        let (own, output) = (world.width(), &self.design.output);
        for (place, (input, &column)) in self.design.inputs.iter().zip(world.input_columns()).enumerate() {
            for pack in columns.packs() {
                let reading = pack[column].get(simd);
                pack[own + place].set(match input {
                    NetInput::Linear { gain, offset, .. } => reading * *gain + *offset,
                    NetInput::Levelled(input) => input.levels_of(reading) * (1.0 / f32::from(input.top_level())),
                });
            }
        }
        for pack in columns.packs() {
            let (nodes, rest) = pack[own..].split_at_mut(self.buffer);
            let (spare, parameters) = rest.split_at_mut(self.buffer);
            for (wheel, value) in net(nodes, spare, parameters).into_iter().enumerate() {
                let exact = value * output.gain + output.offset;
                let mut command = output.speeds.first().map_or(
                    exact,
                    #[inline(always)]
                    |&lowest| exact.constant(lowest),
                );
                for pair in output.speeds.windows(2) {
                    command = exact.simd_ge((pair[0] + pair[1]) * 0.5).select(exact.constant(pair[1]), command);
                }
                pack[COMMANDS + wheel].set(command);
            }
        }
    }
}

impl Activation {
    #[inline(always)]
    fn apply<S: Simd>(self, sums: [Real<S>; GROUP], outputs: &mut [Pack; GROUP]) {
        macro_rules! each {
            ($sum:ident => $value:expr) => {
                for (output, $sum) in outputs.iter_mut().zip(sums) {
                    output.set($value);
                }
            };
        }
        match self {
            Self::Clamp => each!(sum => sum.limit(0.0, 1.0)),
            Self::Sigmoid => each!(sum => math::sigmoid(sum)),
            Self::Relu => each!(sum => sum.greater(sum.constant(0.0))),
            Self::Tanh => each!(sum => math::tanh(sum)),
        }
    }
}

/// Fills `outputs` with a layer's values, and returns the parameters after the layer's own.
#[inline(always)]
fn layer<'p, S: Simd>(
    simd: S,
    sources: &[Pack],
    mut parameters: &'p [[Pack; GROUP]],
    activation: Activation,
    outputs: &mut [Pack],
) -> &'p [[Pack; GROUP]] {
    for group in outputs.as_chunks_mut::<GROUP>().0 {
        let (weights, rest) = parameters.split_at(sources.len());
        let mut sums = [Real::splat(simd, 0.0); GROUP];
        for (source, weights) in sources.iter().zip(weights) {
            for (sum, weight) in sums.iter_mut().zip(weights) {
                *sum += weight.get(simd) * source.get(simd);
            }
        }
        for (sum, bias) in sums.iter_mut().zip(&rest[0]) {
            *sum += bias.get(simd);
        }
        activation.apply(sums, group);
        parameters = &rest[1..];
    }
    parameters
}

#[inline(always)]
fn radial_basis<S: Simd>(simd: S, inputs: &[Pack], mut parameters: &[Pack]) -> [Real<S>; 2] {
    let mut outputs = [Real::splat(simd, 0.0); 2];
    while let Some((centre, [falloff, left, right, rest @ ..])) = parameters.split_at_checked(inputs.len()) {
        let mut square = Real::splat(simd, 0.0);
        for (input, centre) in inputs.iter().zip(centre) {
            let offset = input.get(simd) - centre.get(simd);
            square += offset * offset;
        }
        let activity = math::exp(square * falloff.get(simd));
        outputs = [outputs[0] + activity * left.get(simd), outputs[1] + activity * right.get(simd)];
        parameters = rest;
    }
    outputs
}

impl Crew for NetCrew {
    fn size(&self) -> usize {
        self.rows.len() / self.width.max(1)
    }

    fn row(&self, member: usize) -> &[f32] {
        &self.rows[member * self.width..][..self.width]
    }

    fn memory(&self) -> usize {
        if matches!(self.design.shape, Shape::Recurrent { .. }) { self.buffer } else { 0 }
    }

    fn decide(&self, world: &World, columns: &mut Columns) {
        let inputs = self.design.inputs.len();
        match self.design.shape {
            Shape::Recurrent { hidden, iterations, activation } => on_lanes!(world.level, simd => {
                self.each_pack(simd, world, columns, #[inline(always)] |nodes, spare, parameters| {
                    for _ in 0..iterations {
                        layer(simd, &nodes[..inputs + hidden + 2], parameters.as_chunks().0, activation, &mut spare[inputs..]);
                        for (old, new) in nodes[inputs..].as_chunks_mut::<GROUP>().0.iter_mut().zip(spare[inputs..].as_chunks::<GROUP>().0) {
                            for (old, new) in old.iter_mut().zip(new) {
                                // Also turns -0 into 0, and keeps this from becoming a call to memcpy.
                                old.set(new.get(simd) + 0.0);
                            }
                        }
                    }
                    [nodes[inputs + hidden].get(simd), nodes[inputs + hidden + 1].get(simd)]
                })
            }),
            Shape::Layered { activation, output_activation, .. } => {
                on_lanes!(world.level, simd => {
                    self.each_pack(simd, world, columns, #[inline(always)] |nodes, spare, parameters| {
                        let (mut from, mut to, mut parameters) = (nodes, spare, parameters.as_chunks().0);
                        for (index, &(neurons, sources)) in self.layers.iter().enumerate() {
                            let activation = if index + 1 == self.layers.len() { output_activation } else { activation };
                            parameters = layer(simd, &from[..sources], parameters, activation, &mut to[..neurons.next_multiple_of(GROUP)]);
                            (from, to) = (to, from);
                        }
                        [from[0].get(simd), from[1].get(simd)]
                    })
                })
            }
            Shape::Rbf { .. } => on_lanes!(world.level, simd => {
                self.each_pack(simd, world, columns, #[inline(always)] |nodes, _, parameters| radial_basis(simd, nodes, parameters))
            }),
        }
    }
}
