//! The light paper's operators on Mealy machines (its sections 3.1 to 3.4).

use super::operators::Crossover;
use crate::plan::{MealyDistance, MealyGeneration, MealyPlan};
use glassbot_controllers::machine::Transition;
use glassbot_controllers::{Controller, LevelledInput, Machine, Mealy};
use glassbot_simulation::validation::{ValidationError, require, within};
use glassbot_simulation::{Random, task::Robot};

#[derive(Debug)]
pub struct MealySpace {
    plan: MealyPlan,
    scales: Vec<(String, f32)>,
    /// For each input, thresholds are whole numbers below this.
    threshold_limits: Vec<usize>,
    top_speed: f64,
}

impl MealySpace {
    pub fn new(plan: &MealyPlan, robot: &Robot) -> Result<Self, ValidationError> {
        within("controller.states", plan.states, 1..=Machine::MAX_STATES)?;
        within("controller.output_units", plan.output_units, 1..=Mealy::MAX_UNITS)?;
        let inputs = robot.controller_inputs();
        let threshold_limits: Vec<usize> = inputs.iter().map(|input| robot.span_of(input)[1] as usize).collect();
        let is_suited = inputs.len() <= Mealy::MAX_INPUTS
            && threshold_limits.iter().all(|limit| (2..=i16::MAX as usize).contains(limit));
        let message = "a Mealy machine takes up to 8 inputs, each with whole thresholds between 0 and its top reading; use kind = \"machine\"";
        require(is_suited, "controller.kind", message)?;
        let scales = inputs.iter().map(|input| (input.name.clone(), LevelledInput::scale_for(robot, input))).collect();
        Ok(Self { plan: plan.clone(), scales, threshold_limits, top_speed: robot.top_speed() })
    }

    pub fn express(&self, mealy: &Mealy) -> Controller {
        Controller::Machine(mealy.to_machine_with(&self.scales, self.top_speed))
    }

    /// The machine as a member of this space, if it is a Mealy machine with the planned states and units.
    pub fn adopt(&self, machine: &Machine) -> Option<Mealy> {
        Mealy::from_machine(machine, self.top_speed)
            .filter(|mealy| (mealy.states, mealy.units) == (self.plan.states, self.plan.output_units))
    }

    fn output(&self, random: &mut Random) -> u16 {
        random.below(usize::from(self.plan.output_units) + 1) as u16
    }

    fn transition(&self, random: &mut Random) -> Transition {
        Transition { next: random.below(self.plan.states) as u8, outputs: [self.output(random), self.output(random)] }
    }

    pub fn random(&self, random: &mut Random) -> Mealy {
        let thresholds: Vec<u16> = self.threshold_limits.iter().map(|&limit| random.below(limit) as u16).collect();
        let states = self.plan.states;
        let rows = 1 << thresholds.len();
        let mut table: Vec<Transition> = (0..rows * states).map(|_| self.transition(random)).collect();
        if self.plan.generation == MealyGeneration::Simao {
            // Each state in turn is the target of a free entry of a state that is already connected.
            let mut free = Vec::new();
            for state in 1..states {
                free.extend((0..rows).map(|row| row * states + state - 1));
                table[free.swap_remove(random.below(free.len()))].next = state as u8;
            }
        }
        Mealy { thresholds, states, units: self.plan.output_units, table }
    }

    /// The paper's five mutations, each with this chance wherever it applies.
    pub fn mutate(&self, mealy: &mut Mealy, chance: f64, random: &mut Random) {
        let states = mealy.states;
        for (threshold, &limit) in mealy.thresholds.iter_mut().zip(&self.threshold_limits) {
            if random.chance(chance) {
                *threshold = 1 + random.below(limit - 1) as u16;
            }
        }
        if states > 1 && random.chance(chance) {
            mealy.rename_to_start(1 + random.below(states - 1) as u8);
        }
        for transition in &mut mealy.table {
            for output in &mut transition.outputs {
                if random.chance(chance) {
                    *output = self.output(random);
                }
            }
            if random.chance(chance) {
                transition.next = ((usize::from(transition.next) + 1 + random.below(states - 1)) % states) as u8;
            }
            // A deleted transition is replaced at once, since the table stays complete.
            if random.chance(chance) {
                *transition = self.transition(random);
            }
        }
    }

    pub fn distance(&self, a: &[f32], b: &[f32]) -> usize {
        match self.plan.distance {
            MealyDistance::Hamming => a.iter().zip(b).map(|(a, b)| u32::from(a != b)).sum::<u32>() as usize,
            MealyDistance::Prefix => a.len() - a.iter().zip(b).take_while(|(a, b)| a == b).count(),
        }
    }
}

pub fn cross(mother: &Mealy, father: &Mealy, crossover: Crossover, random: &mut Random) -> Mealy {
    let mut child = mother.clone();
    let mut inheritance = crossover.inheritance(child.thresholds.len() + child.table.len(), random).into_iter();
    for ((threshold, &fathers), from_father) in
        child.thresholds.iter_mut().zip(&father.thresholds).zip(&mut inheritance)
    {
        if from_father {
            *threshold = fathers;
        }
    }
    for ((own, fathers), from_father) in child.table.iter_mut().zip(&father.table).zip(inheritance) {
        if from_father {
            own.next = fathers.next;
        }
        for (output, &fathers) in own.outputs.iter_mut().zip(&fathers.outputs) {
            let from_father = if crossover == Crossover::Uniform { random.chance(0.5) } else { from_father };
            if from_father {
                *output = fathers;
            }
        }
    }
    child
}

/// The digits of the string form, without its punctuation. A state counts as one digit.
pub fn digits(mealy: &Mealy) -> Vec<f32> {
    fn write(digits: &mut Vec<f32>, number: u16, width: u32) {
        digits.extend(
            [10_000, 1000, 100, 10, 1][5 - width as usize..].iter().map(|&place| f32::from(number / place % 10)),
        );
    }
    let width = mealy.units.ilog10() + 1;
    let mut digits = Vec::with_capacity(5 * mealy.thresholds.len() + mealy.table.len() * (1 + 2 * width as usize));
    for &threshold in &mealy.thresholds {
        write(&mut digits, threshold, 5);
    }
    for Transition { next, outputs } in &mealy.table {
        digits.push(f32::from(*next));
        for &output in outputs {
            write(&mut digits, output, width);
        }
    }
    digits
}
