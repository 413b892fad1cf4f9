//! Converts a memoryless net that reads levels into a rule table, by evaluating it on every combination of levels.

use crate::levels::{combination, combination_count};
use crate::net::Topology;
use crate::{Controller, LevelledInput, Machine, Net, Rule, respond};
use glassbot_simulation::World;

/// The machine that gives the very same commands on every input sequence, if there is one.
/// The controller must fit the world's robot.
pub fn exact_machine(world: &World, controller: &Controller) -> Option<Machine> {
    match controller {
        Controller::Machine(machine) => Some(machine.clone()),
        Controller::Net(net) => tabulate(world, net).and_then(|(table, is_exact)| is_exact.then_some(table)),
        Controller::QTable(_) => None,
    }
}

/// A rule for each combination of levels, and whether whole speeds hold the net's commands exactly.
/// There is no table if the net has a memory, reads raw values, or would need too many rules.
pub fn tabulate(world: &World, net: &Net) -> Option<(Machine, bool)> {
    let inputs = levelled_inputs(net)?;
    let count = combination_count(&inputs);
    if matches!(net.design.shape, Topology::Recurrent { .. }) || count > Machine::MAX_RULES {
        return None;
    }
    let readings =
        |index| inputs.iter().zip(combination(&inputs, index)).map(|(input, level)| input.reading_in(level)).collect();
    let histories: Vec<_> = (0..count).map(|index| vec![readings(index)]).collect();
    let limit = world.task.robot.max_command as f32;
    let responses = respond(world, &Controller::Net(net.clone()), &histories);
    let commands: Vec<[f32; 2]> =
        responses.iter().map(|response| response[0].map(|command| command.clamp(-limit, limit))).collect();

    let speed = |command: f32, unit: f32| (command / unit).round() as i16;
    let holds_all =
        |&unit: &f32| commands.as_flattened().iter().all(|&command| f32::from(speed(command, unit)) * unit == command);
    let plain_unit = Machine::speed_unit_for(limit.into());
    let exact_unit = [plain_unit, 1.0, 0.5, 0.25, 0.125, plain_unit / 10.0].into_iter().find(holds_all);
    let unit = exact_unit.unwrap_or(plain_unit);
    let top = (limit / unit * 1.000_000_1) as i16;
    let rule = |index: usize| {
        let mut rule =
            Rule::otherwise(&inputs, commands[index].map(|command| speed(command, unit).clamp(-top, top)), None);
        if index + 1 < count {
            rule.when = combination(&inputs, index).into_iter().map(|level| [level; 2]).collect();
        }
        rule
    };
    let rules = (0..count).map(rule).collect();
    Some((Machine::table(inputs, unit, rules), exact_unit.is_some()))
}

/// A net's inputs, if they are all levels.
pub fn levelled_inputs(net: &Net) -> Option<Vec<LevelledInput>> {
    net.design.inputs.iter().map(|input| input.levelled().cloned()).collect()
}
