//! Machines on lanes. Every rule is tested at once, as one bit of a word.
//!
//! A rule holds on an interval of each input, of the state and of the timer. Each end of an interval is a cut of that
//! axis, with some rules failing below it and others above. A lane clears the rules that fail on its side of each cut,
//! and the lowest bit that is left is the rule that fires.

use super::Machine;
use glassbot_simulation::engine::columns::{COMMANDS, Columns};
use glassbot_simulation::lanes::*;
use glassbot_simulation::{ControllerBatch, InputSet, World, on_lanes};

/// The first [`MEMORY`] columns of a member's row, which change as it runs.
const STATE: usize = 0;
const TIMER: usize = 1;
const LAST_STATE: usize = 2;
const LAST_RULE: usize = 3;
const ACTION: usize = 4;
const MEMORY: usize = 5;
/// Where the member's rules begin in the table of actions. Its words follow.
const FIRST_ACTION: usize = 5;

/// The number of rules in one bit set.
const WORD: usize = 32;

/// Machines with any rules, laid out to be evaluated side by side.
pub struct MachineBatch {
    /// For each word of rules, the axis of each cut. An axis has as many as the member that cuts it most.
    words: Vec<Vec<usize>>,
    input_count: usize,
    /// After the fixed columns, for each word: the rules that exist, then the three numbers of each [`Cut`].
    rows: Vec<f32>,
    width: usize,
    /// For each rule: the two commands, the state to go to or -1, and the rule's number.
    actions: Vec<[f32; 4]>,
    inputs_read: Vec<InputSet>,
}

/// A value of an axis, with the rules of one word that can hold below it, and those that can from there on.
#[derive(Clone, Copy)]
struct Cut {
    at: f32,
    below: u32,
    above: u32,
}

impl Cut {
    /// It rules nothing out.
    const NONE: Self = Self { at: 0.0, below: u32::MAX, above: u32::MAX };
}

/// The cuts of one word of one machine's rules, along one axis.
#[derive(Clone, Default)]
struct RuleAxis(Vec<Cut>);

impl RuleAxis {
    /// Adds a rule that holds from `from` up to but not including `until`. `None` is unbounded.
    fn add(&mut self, bit: u32, from: Option<f32>, until: Option<f32>) {
        if let Some(from) = from {
            self.cut_at(from).below &= !bit;
        }
        if let Some(until) = until {
            self.cut_at(until).above &= !bit;
        }
    }

    fn cut_at(&mut self, at: f32) -> &mut Cut {
        let place = self.0.iter().position(|cut| cut.at == at).unwrap_or(self.0.len());
        if place == self.0.len() {
            self.0.push(Cut { at, ..Cut::NONE });
        }
        &mut self.0[place]
    }
}

/// The least reading that reaches `threshold` when it is scaled, so that lanes need not scale their readings.
fn unscaled(threshold: f32, scale: f32) -> f32 {
    let mut reading = threshold / scale;
    while reading * scale < threshold {
        reading = reading.next_up();
    }
    while reading != 0.0 && reading.next_down() * scale >= threshold {
        reading = reading.next_down();
    }
    reading
}

/// Word by word: the axis of each input, then the state's and the timer's.
fn axes_of(machine: &Machine, word_count: usize) -> Vec<RuleAxis> {
    let inputs = machine.inputs.len();
    let mut axes = vec![RuleAxis::default(); word_count * (inputs + 2)];
    for (number, (state, rule)) in machine.rules().enumerate() {
        let axes = &mut axes[number / WORD * (inputs + 2)..];
        let bit = 1 << (number % WORD);
        for ((axis, input), &[low, high]) in axes.iter_mut().zip(&machine.inputs).zip(&rule.when) {
            let threshold = |index: u8| input.thresholds.get(usize::from(index)).map(|&threshold| f32::from(threshold));
            axis.add(bit, low.checked_sub(1).and_then(threshold), threshold(high));
        }
        let is_last = |state: &u8| usize::from(*state) + 1 == machine.states.len();
        axes[inputs].add(
            bit,
            state.filter(|&state| state > 0).map(f32::from),
            state.filter(|state| !is_last(state)).map(|state| f32::from(state) + 1.0),
        );
        axes[inputs + 1].add(bit, (rule.after > 0).then_some(f32::from(rule.after)), None);
    }
    for word in axes.chunks_mut(inputs + 2) {
        for (axis, input) in word.iter_mut().zip(&machine.inputs) {
            for cut in &mut axis.0 {
                cut.at = unscaled(cut.at, input.scale);
            }
        }
    }
    axes
}

impl MachineBatch {
    pub fn new<'a>(members: impl Iterator<Item = &'a Machine>) -> Self {
        let members: Vec<&Machine> = members.collect();
        let input_count = members[0].inputs.len();
        let word_count = members.iter().map(|machine| machine.rule_count().div_ceil(WORD)).max().unwrap_or(0);
        let axes: Vec<Vec<RuleAxis>> = members.iter().map(|machine| axes_of(machine, word_count)).collect();
        let most_cuts = |axis: usize| axes.iter().map(|of_member| of_member[axis].0.len()).max().unwrap_or(0);
        let cut_counts: Vec<usize> = (0..word_count * (input_count + 2)).map(most_cuts).collect();
        let axis_of_each_cut = |counts: &[usize]| {
            counts.iter().enumerate().flat_map(|(axis, &count)| std::iter::repeat_n(axis, count)).collect()
        };
        let words: Vec<Vec<usize>> = cut_counts.chunks(input_count + 2).map(axis_of_each_cut).collect();

        let mut rows = Vec::new();
        let mut actions = Vec::new();
        for (machine, axes) in members.iter().zip(&axes) {
            rows.extend([0.0; MEMORY]);
            rows.push(f32::from_bits(actions.len() as u32));
            for (number, (_, rule)) in machine.rules().enumerate() {
                let [left, right] = machine.commands(rule);
                actions.push([left, right, rule.go_to.map_or(-1.0, f32::from), number as f32]);
            }
            for word in 0..word_count {
                let rules_here = machine.rule_count().saturating_sub(word * WORD).min(WORD);
                rows.push(f32::from_bits(((1u64 << rules_here) - 1) as u32));
                for axis in word * (input_count + 2)..(word + 1) * (input_count + 2) {
                    for place in 0..cut_counts[axis] {
                        let cut = axes[axis].0.get(place).unwrap_or(&Cut::NONE);
                        rows.extend([cut.at, f32::from_bits(cut.below), f32::from_bits(cut.above)]);
                    }
                }
            }
        }
        let tested = |machine: &&Machine| InputSet::of((0..input_count).filter(|&input| machine.tests_input(input)));
        let inputs_read = members.iter().map(tested).collect();
        Self { words, input_count, width: rows.len() / members.len(), rows, actions, inputs_read }
    }

    /// Leaves in [`ACTION`] the action of the first rule that holds.
    #[inline(always)]
    fn find_rule<S: Simd>(&self, simd: S, own: usize, input_columns: &[usize], pack: &mut [Pack]) {
        let mut parameters = &pack[own + FIRST_ACTION + 1..];
        let mut first_rule = Bits::splat(simd, u32::MAX);
        for (word, cut_axes) in self.words.iter().enumerate() {
            // The rules that have held so far: at first, all that exist.
            let mut holding = parameters.split_off_first().expect("a word has its rules").get_bits(simd);
            let cuts = parameters.split_off(..3 * cut_axes.len()).expect("a word has its cuts").as_chunks().0;
            for (&axis, [at, below, above]) in cut_axes.iter().zip(cuts) {
                let column = input_columns.get(axis).copied().unwrap_or(own + STATE + axis - self.input_count);
                let is_above = pack[column].get(simd).simd_ge(at.get(simd));
                holding &= is_above.select(above.get_bits(simd), below.get_bits(simd));
            }
            // The lowest bit alone is a power of two, so as a float its exponent is its position.
            let lowest: Bits<S> = to_real(holding & (!holding + 1)).bitcast();
            let rule = ((lowest >> 23) & 0xff) + (word * WORD) as u32 - 127;
            first_rule = holding.simd_eq(0).select(first_rule, rule.min(first_rule));
        }
        // A lane that never had a member has no rule that holds.
        let action = first_rule
            .simd_eq(u32::MAX)
            .select(Bits::splat(simd, 0), first_rule + pack[own + FIRST_ACTION].get_bits(simd));
        pack[own + ACTION].set_bits(action);
    }

    /// Sets the commands, the state and the timer by the action that was found.
    #[inline(always)]
    fn fire<S: Simd>(&self, simd: S, own: usize, pack: &mut [Pack]) {
        let [left, right, go_to, rule] = gather(simd, &self.actions, &pack[own + ACTION]);
        pack[COMMANDS].set(left);
        pack[COMMANDS + 1].set(right);
        let memory = &mut pack[own..own + MEMORY];
        let state = memory[STATE].get(simd);
        let timer = memory[TIMER].get(simd);
        let stays = go_to.simd_lt(0.0);
        // As a select between the old value and a new one, this would become a masked store, which can be very slow.
        memory[STATE].set(go_to.greater(state * flag(simd, stays)));
        memory[TIMER].set(stays.select((timer + 1.0).lesser(timer.constant(f32::from(u16::MAX))), timer.constant(0.0)));
        memory[LAST_STATE].set(state);
        memory[LAST_RULE].set(rule);
    }
}

impl ControllerBatch for MachineBatch {
    fn size(&self) -> usize {
        self.rows.len() / self.width
    }

    fn row(&self, member: usize) -> &[f32] {
        &self.rows[member * self.width..][..self.width]
    }

    fn memory(&self) -> usize {
        MEMORY
    }

    fn decide(&self, world: &World, columns: &mut Columns) {
        on_lanes!(world.level, simd => {
            let (own, input_columns) = (world.width(), world.input_columns());
            for pack in columns.packs() {
                self.find_rule(simd, own, input_columns, pack);
            }
            for pack in columns.packs() {
                self.fire(simd, own, pack);
            }
        });
    }

    fn inputs_read(&self, member: usize) -> InputSet {
        self.inputs_read[member]
    }

    fn state_and_rule(&self, world: &World, columns: &Columns, lane: usize) -> Option<(u32, u32)> {
        Some((
            columns.get(world.width() + LAST_STATE, lane) as u32,
            columns.get(world.width() + LAST_RULE, lane) as u32,
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examples::{random_levels, random_machine, run_by_definition, world};
    use glassbot_simulation::Block;

    #[test]
    fn a_reading_passes_an_unscaled_threshold_just_when_it_would_if_scaled() {
        for scale in [1e-9, 0.001, 0.3, 1.0, 10.0, 1e4, 1e9] {
            for threshold in (i16::MIN..=i16::MAX).filter(|&threshold| threshold != 0).map(f32::from) {
                let least = unscaled(threshold, scale);
                assert!(least * scale >= threshold && least.next_down() * scale < threshold, "{threshold} {scale}");
            }
            assert_eq!(unscaled(0.0, scale), 0.0);
        }
    }

    #[test]
    fn each_lane_fires_the_first_rule_that_holds() {
        let world = world();
        let machines: Vec<Machine> = (0..40).map(random_machine).collect();
        assert!(machines.iter().any(|machine| machine.rule_count() > WORD));
        let batch = MachineBatch::new(machines.iter());
        let mut block = Block::new(&world, machines.len(), batch.row(0).len());
        for lane in 0..machines.len() {
            block.load(lane, &batch, lane);
        }
        let levels = random_levels(1);
        let expected: Vec<_> = machines.iter().map(|machine| run_by_definition(machine, &levels)).collect();
        for (step, levels) in levels.iter().enumerate() {
            block.set_all_inputs(&levels.map(|level| machines[0].inputs[0].reading_in(level)));
            block.decide(&batch);
            for (lane, (numbers, commands)) in expected.iter().enumerate() {
                let (_, number) = batch.state_and_rule(&world, &block.columns, lane).unwrap();
                assert_eq!((number as usize, block.commands(lane)), (numbers[step], commands[step]));
            }
        }
    }
}
