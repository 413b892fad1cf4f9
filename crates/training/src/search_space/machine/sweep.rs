//! Copies of a machine that differ in one threshold or one timer.

use super::MachineSpace;
use glassbot_controllers::Machine;

/// A threshold is tried at about this many values.
const THRESHOLD_VALUES: usize = 24;
/// A timer is tried at this many values each way, each this many times the one before.
const TIMER_VALUES: i32 = 8;
const TIMER_RATIO: f64 = 1.12;

/// One parameter's values in rising order.
pub struct Sweep {
    /// A machine for each value.
    pub machines: Vec<Machine>,
    /// The position of the machine that was given.
    pub current: usize,
}

impl MachineSpace {
    /// The sweep of a machine's parameter with this number: its thresholds come first, then its timers.
    /// There is none past the last.
    pub fn sweep(&self, machine: &Machine, parameter: usize) -> Option<Sweep> {
        let evolved = (0..self.inputs.len()).filter(|&input| self.inputs[input].fixed.is_none());
        let thresholds: Vec<(usize, usize)> = evolved
            .flat_map(|input| (0..machine.inputs[input].thresholds.len()).map(move |place| (input, place)))
            .collect();
        if let Some(&(input, place)) = thresholds.get(parameter) {
            return Some(self.sweep_threshold(machine, input, place));
        }
        let mut timed = machine.rules().enumerate().filter(|(_, (_, rule))| rule.after > 0);
        let (number, (_, rule)) = timed.nth(parameter - thresholds.len())?;
        let scaled =
            |power: i32| (f64::from(rule.after) * libm::pow(TIMER_RATIO, power.into())).round().max(1.0) as u16;
        let values = (-TIMER_VALUES..=TIMER_VALUES).map(scaled).collect();
        Some(Sweep::of(machine, values, rule.after, |copy, after| {
            let mut rules = copy.always.iter_mut().chain(copy.states.iter_mut().flat_map(|state| &mut state.rules));
            rules.nth(number).expect("the copy has the same rules").after = after;
        }))
    }

    /// It stays between the input's other thresholds.
    fn sweep_threshold(&self, machine: &Machine, input: usize, place: usize) -> Sweep {
        let own = &machine.inputs[input].thresholds;
        let fits = |cut: &i16| {
            own[..place].iter().all(|below| below < cut) && own[place + 1..].iter().all(|above| cut < above)
        };
        let cuts = &self.inputs[input].cuts;
        let spaced = cuts.iter().step_by(cuts.len().div_ceil(THRESHOLD_VALUES)).map(|&cut| cut as i16);
        Sweep::of(machine, spaced.filter(fits).collect(), own[place], |copy, cut| {
            copy.inputs[input].thresholds[place] = cut
        })
    }
}

impl Sweep {
    fn of<T: Copy + Ord>(machine: &Machine, mut values: Vec<T>, current: T, set: impl Fn(&mut Machine, T)) -> Self {
        values.push(current);
        values.sort_unstable();
        values.dedup();
        let with = |&value: &T| {
            let mut copy = machine.clone();
            set(&mut copy, value);
            copy
        };
        Self { machines: values.iter().map(with).collect(), current: values.partition_point(|&value| value < current) }
    }
}
