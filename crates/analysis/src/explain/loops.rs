//! Where a machine ends up when its input never changes.

use super::motion::Course;
use glassbot_controllers::Machine;
use glassbot_simulation::task::Robot;
use serde::Serialize;

/// One rule, firing for some steps in a row.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Leg {
    pub state: u8,
    /// Its place in [`Machine::rules`], from 0.
    pub rule: usize,
    pub commands: [f32; 2],
    pub steps: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Loop {
    /// What it does once, on the way in.
    pub lead_in: Vec<Leg>,
    /// What it then repeats for ever.
    pub cycle: Vec<Leg>,
    pub course: Course,
}

/// The loop that a machine settles in, from its start, while its inputs stay at `levels`.
pub fn settle(machine: &Machine, robot: &Robot, levels: &[u8]) -> Loop {
    let (mut state, mut timer, mut legs) = (0, 0, Vec::new());
    // A go-to clears the timer, so the loop closes when a state is entered a second time.
    let mut entered_at = vec![None; machine.states.len()];
    entered_at[0] = Some(0);
    let first_of_cycle = loop {
        let (number, rule) = machine.fire(state, timer, levels);
        let leg = |steps: u16| Leg { state, rule: number, commands: machine.commands(rule), steps: steps.into() };
        if let Some(target) = rule.go_to {
            legs.push(leg(1));
            (state, timer) = (target, 0);
            match entered_at[usize::from(target)].replace(legs.len()) {
                Some(first) => break first,
                None => continue,
            }
        }
        // It stays with this rule until the timer wakes an earlier one.
        let rules = machine.always.iter().chain(&machine.states[usize::from(state)].rules);
        let earlier = rules.take_while(|earlier| !std::ptr::eq(*earlier, rule));
        let Some(wake) = earlier.filter(|rule| rule.holds(levels, u16::MAX)).map(|rule| rule.after).min() else {
            legs.push(leg(1));
            break legs.len() - 1;
        };
        legs.push(leg(wake - timer));
        timer = wake;
    };
    let cycle = legs.split_off(first_of_cycle);
    let course = Course::of(robot, &cycle.iter().map(|leg| (leg.commands, leg.steps)).collect::<Vec<_>>());
    Loop { lead_in: legs, cycle, course }
}
