//! The controller as `explain` reads it.

use crate::plot::{Element, Figure, Table, shortened, state_graph};
use glassbot_analysis::explain::{Firing, Watched, explain};
use glassbot_controllers::levels::combination;
use glassbot_controllers::{Controller, Machine};
use glassbot_controllers::{exact_machine, machine::minimise};
use glassbot_simulation::{Trials, ValidationError, World};
use glassbot_statistics::percent;

const MOST_FIRINGS: usize = 16;
const MOST_LINES: usize = 200;
const LONGEST_LINE: usize = 1000;

/// The rules that the page shows: a machine's own, the fewest that match a net exactly, or a Q-table's best actions.
pub fn rules_of(world: &World, controller: &Controller) -> Option<Machine> {
    match controller {
        Controller::Machine(machine) => Some(machine.clone()),
        Controller::Net(_) => exact_machine(world, controller).map(|table| minimise(&table).unwrap_or(table)),
        Controller::QTable(table) => {
            // The last row is a state like the rest, and should not read "otherwise".
            let (mut best, levels) = (table.greedy(), combination(&table.inputs, table.state_count() - 1));
            best.rules_mut().last()?.when = levels.iter().map(|&level| [level; 2]).collect();
            Some(best)
        }
    }
}

/// A Q-table does not always do what its row says, so its rows are worded differently and have no number.
pub fn label_and_text(controller: &Controller, number: usize, text: &str) -> (String, String) {
    match controller {
        Controller::QTable(_) => (String::new(), shortened(&text.replace(": drive ", ": best is "), LONGEST_LINE)),
        _ => (number.to_string(), shortened(text, LONGEST_LINE)),
    }
}

pub fn section(
    world: &World,
    controller: &Controller,
    rules: Option<&Machine>,
    trials: &Trials,
) -> Result<Vec<Element>, ValidationError> {
    let watched = Watched::new(world, controller, rules, trials)?;
    let by_trial = watched.behaviours.iter().map(|it| format!("{} {}", it.name.name(), percent(it.share)));
    let mut blocks = vec![Element::Text(format!(
        "Behaviour: {}. By trial, of {} watched: {}.",
        watched.behaviour.name(),
        watched.trials,
        by_trial.collect::<Vec<_>>().join(", ")
    ))];
    let has_states = rules.is_some_and(|machine| machine.states.len() > 1);
    if let Some(machine) = rules.filter(|_| has_states) {
        let caption = "The states. Each arrow has the numbers of the rules that take it.";
        blocks.push(Element::Figures(vec![Figure::new("state-graph", caption, state_graph(machine))]));
    }
    blocks.push(Element::Table(match rules {
        Some(_) => firings(controller, &watched.firings, has_states),
        None => {
            Table::new(&["steps", "move"], watched.motions.iter().map(|it| vec![percent(it.share), it.name.into()]))
        }
    }));
    let explained = explain(world, controller, None)?.to_string();
    let mut lines: Vec<String> = explained.lines().take(MOST_LINES).map(|line| shortened(line, LONGEST_LINE)).collect();
    if explained.lines().count() > MOST_LINES {
        lines.push("`glassbot explain` prints the rest.".into());
    }
    blocks.push(Element::Code(lines.join("\n")));
    Ok(blocks)
}

fn firings(controller: &Controller, firings: &[Firing], has_states: bool) -> Table {
    let row = |Firing { share, rule }: &Firing| {
        let (label, text) = label_and_text(controller, rule.number, &rule.text);
        let place = match (label.is_empty(), has_states) {
            (true, _) => String::new(),
            (_, true) => format!("{label}. In {}, ", rule.state.as_deref().unwrap_or("any state")),
            (_, false) => format!("{label}. "),
        };
        vec![percent(*share), place + &text, rule.meaning.into()]
    };
    let (shown, rest) = firings.split_at(firings.len().min(MOST_FIRINGS));
    let others = vec![percent(rest.iter().map(|it| it.share).sum()), format!("{} more", rest.len()), String::new()];
    Table::new(&["steps", "rule", "meaning"], shown.iter().map(row).chain((!rest.is_empty()).then_some(others)))
}
