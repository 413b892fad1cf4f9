//! Chooses among tuned machines, on trials that tuning never saw, and gives the chosen one round numbers.

use super::lessons::Lessons;
use super::objective::{Objective, mean, shortfall};
use crate::traces::some_traces;
use glassbot_controllers::{Controller, Machine};
use glassbot_simulation::{Progress, Stage, Status, Stopped, Trace, ValidationError};
use glassbot_training::search_space::MachineSpace;

/// The agreement that is given up to keep one unit more of the teacher's measures.
const SHORTFALL_PRICE: f64 = 3.0;
/// A machine's agreement is measured on trials of this many steps. That along the teacher's own trials has this weight,
/// so that little is gained by staying where the teacher is easy to copy.
const DRIVEN_STEPS: u32 = 50_000;
const ALONG_TEACHER: f64 = 0.25;
/// Only this many machines of one size, the last that were found, are run.
const FINALISTS_OF_A_SIZE: usize = 3;
/// The similarity that all round numbers together may cost on the lessons. In trials, they may cost as much as a rule.
const ROUNDING_LOSS: f64 = 0.005;

/// Machines that trade size against agreement.
pub struct Chosen {
    /// The best machine of each size that is better than all smaller ones.
    pub machines: Vec<Machine>,
    /// The place of the one that is recommended.
    pub index: usize,
}

/// A machine, and its agreement less the price of its shortfall.
struct Rated {
    machine: Machine,
    worth: f64,
}

/// `shown` holds the teacher's own trials, and `found` has the machines in the order in which they were found.
pub fn choose(
    objective: &mut Objective,
    space: &MachineSpace,
    shown: &Lessons,
    mut found: Vec<Machine>,
    rule_price: f64,
    progress: &dyn Progress,
) -> Result<Chosen, Stopped> {
    found.reverse();
    found.sort_by_key(Machine::rule_count);
    found.dedup();
    let same_size = |a: &Machine, b: &Machine| a.rule_count() == b.rule_count();
    objective.renew_pool(4)?;
    let mut front: Vec<Rated> = Vec::new();
    for machine in found.chunk_by(same_size).flat_map(|machines| machines.iter().take(FINALISTS_OF_A_SIZE)) {
        progress.update(Status { share: 1.0, stage: Stage::Tuning })?;
        let to_beat = front.last().map_or(f64::NEG_INFINITY, |last| last.worth);
        if let Some(rated) = rate(objective, shown, machine, to_beat)? {
            front.pop_if(|last| same_size(&last.machine, machine));
            front.push(rated);
        }
    }

    let net_worth = |index: usize| front[index].worth - rule_price * front[index].machine.rule_count() as f64;
    let index = (1..front.len()).fold(0, |best, next| if net_worth(next) > net_worth(best) { next } else { best });
    let rounded = with_round_numbers(space, shown, &front[index].machine);
    if let Some(rated) = rate(objective, shown, &rounded, front[index].worth - rule_price)? {
        front[index] = rated;
    }
    Ok(Chosen { machines: front.into_iter().map(|rated| rated.machine.in_reading_order()).collect(), index })
}

/// The machine with its worth, if that is above `to_beat`. Its states are named for what they were seen to do.
fn rate(
    objective: &mut Objective,
    shown: &Lessons,
    machine: &Machine,
    to_beat: f64,
) -> Result<Option<Rated>, ValidationError> {
    let student = [Controller::Machine(machine.clone())];
    let traces = some_traces(shown.world, &student[0], &objective.trials, objective.first_trial, DRIVEN_STEPS)?;
    let own = objective.teacher.agreement(shown.world, &traces);
    let agreement = (1.0 - ALONG_TEACHER) * own + ALONG_TEACHER * shown.agreement(&student)[0];
    if agreement <= to_beat {
        return Ok(None);
    }
    let gains = mean(&objective.evaluate(&student, 0..objective.pool)?[0]);
    let worth = agreement - SHORTFALL_PRICE * shortfall(&gains);
    let fired = |trace: &Trace| trace.steps.iter().filter_map(|step| step.state_and_rule).collect();
    let mut machine = machine.clone();
    machine.name_states(&traces.iter().map(fired).collect::<Vec<_>>());
    Ok((worth > to_beat).then_some(Rated { machine, worth }))
}

/// Gives each number in turn the plainest value that loses no more than its share of [`ROUNDING_LOSS`].
fn with_round_numbers(space: &MachineSpace, lessons: &Lessons, machine: &Machine) -> Machine {
    let numbers = space.numbers_of(machine);
    let allowed = ROUNDING_LOSS / numbers.len() as f64;
    let mut machine = machine.clone();
    for number in numbers {
        let mut choices = space.roundings(&machine, &lessons.world.task.robot, number);
        choices.retain(|choice| choice.rule_count() == machine.rule_count());
        choices.push(machine);
        let similarities = lessons.similarity(&choices.iter().cloned().map(Controller::Machine).collect::<Vec<_>>());
        let least = similarities[choices.len() - 1] - allowed;
        let plainest = similarities.iter().position(|&similarity| similarity >= least);
        machine = choices.swap_remove(plainest.expect("the last loses nothing"));
    }
    machine
}
