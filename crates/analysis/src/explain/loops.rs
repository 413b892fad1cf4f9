//! The limit cycle that a machine enters while its inputs stay constant.

use super::motion::Course;
use glassbot_controllers::Machine;
use glassbot_simulation::task::Robot;
use serde::Serialize;

/// One rule, firing for some steps in a row.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Leg {
    /// The index of the state.
    pub state: u8,
    /// The rule's index in [`Machine::rules`], from 0.
    pub rule: usize,
    /// The left and right wheel commands.
    pub commands: [f32; 2],
    /// For how many steps it fires.
    pub steps: u32,
}

/// A machine's response to a constant input: a transient, and then a limit cycle.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Loop {
    /// The transient: what it does once, before the cycle.
    pub lead_in: Vec<Leg>,
    /// What it then repeats for ever.
    pub cycle: Vec<Leg>,
    /// The path that the cycle drives on an empty floor.
    pub course: Course,
}

/// The loop that a machine settles in, from its start, while its inputs stay at `levels`.
pub fn settle(machine: &Machine, robot: &Robot, levels: &[u8]) -> Loop {
    let mut state = 0;
    let mut timer = 0;
    let mut legs = Vec::new();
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
        // This rule keeps firing until the timer reaches the `after` of an earlier one.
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
