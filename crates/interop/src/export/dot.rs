//! A controller as a graph for Graphviz.

use super::{banner, fill, names};
use askama::Template;
use glassbot_controllers::net::Topology;
use glassbot_controllers::{Controller, LevelledInput, Machine, Net, QTable};
use glassbot_formats::controller::ControllerFile;
use std::collections::BTreeMap;

/// Labels hold only checked names, numbers and our own words, so they need no escaping.
#[derive(Template, Default)]
#[template(path = "export/graph.dot.jinja", escape = "none")]
struct Graph {
    banner: String,
    title: String,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

struct Node {
    heading: String,
    lines: Vec<String>,
}

/// Between places in the list of nodes.
struct Edge {
    from: usize,
    to: usize,
    lines: Vec<String>,
}

pub fn render(saved: &ControllerFile) -> String {
    let graph = match &saved.controller {
        Controller::Machine(machine) => of_machine(machine),
        Controller::Net(net) => of_net(net),
        Controller::QTable(table) => of_q_table(table),
    };
    fill(Graph { banner: banner(saved), title: names::plain_text(&saved.name), ..graph })
}

/// Each state is a box of its rules, and an arrow names the rules that lead to another.
fn of_machine(machine: &Machine) -> Graph {
    let heading = |(index, name): (usize, &String)| if index == 0 { format!("{name} (start)") } else { name.clone() };
    let mut headings: Vec<String> = machine.states.iter().map(|state| &state.name).enumerate().map(heading).collect();
    headings.extend((!machine.always.is_empty()).then(|| "first, in every state".into()));
    let mut nodes: Vec<Node> = headings.into_iter().map(|heading| Node { heading, lines: Vec::new() }).collect();
    let mut arrows: BTreeMap<(usize, usize), Vec<String>> = BTreeMap::new();
    for (state, rule) in machine.rules() {
        let from = state.map_or(machine.states.len(), usize::from);
        let number = nodes[from].lines.len() + 1;
        nodes[from].lines.push(format!("{number}. {}", machine.rule_text(rule)));
        if let Some(target) = rule.go_to {
            arrows.entry((from, target.into())).or_default().push(format!("rule {number}"));
        }
    }
    nodes.push(legend(&machine.inputs));
    let edges = arrows.into_iter().map(|((from, to), lines)| Edge { from, to, lines }).collect();
    Graph { nodes, edges, ..Graph::default() }
}

fn of_net(net: &Net) -> Graph {
    let node = |heading: String| Node { heading, lines: Vec::new() };
    let mut nodes: Vec<Node> = net.design.inputs.iter().map(|input| node(input.name().into())).collect();
    let (inputs, blocks, mut edges) = (nodes.len(), net.blocks(), Vec::new());
    let mut join = |from: usize, to: usize, label: String| edges.push(Edge { from, to, lines: vec![label] });
    if let Topology::Rbf { units } = net.design.shape {
        for (unit, block) in blocks.iter().enumerate() {
            nodes.push(Node {
                heading: format!("unit {}", unit + 1),
                lines: vec![format!("width {:.3}", block[inputs].abs())],
            });
            (0..inputs).for_each(|input| join(input, inputs + unit, format!("centre {:.3}", block[input])));
            (0..2).for_each(|wheel| {
                join(inputs + unit, inputs + units + wheel, format!("{:.3}", block[inputs + 1 + wheel]))
            });
        }
        nodes.extend([node(String::new()), node(String::new())]);
    } else {
        let (mut blocks, mut first_source) = (blocks.iter(), 0);
        for (count, sources) in net.design.layers() {
            for block in blocks.by_ref().take(count) {
                (0..sources)
                    .for_each(|source| join(first_source + source, nodes.len(), format!("{:.3}", block[1 + source])));
                nodes.push(Node {
                    heading: format!("neuron {}", nodes.len() - inputs + 1),
                    lines: vec![format!("bias {:.3}", block[0])],
                });
            }
            first_source += sources;
        }
    }
    nodes.iter_mut().rev().zip(["right wheel", "left wheel"]).for_each(|(node, heading)| node.heading = heading.into());
    Graph { nodes, edges, ..Graph::default() }
}

/// One box, with the likeliest action in each state that learning met.
fn of_q_table(table: &QTable) -> Graph {
    let line = |(state, weights): (usize, &Vec<u16>)| {
        let best = table.best_action(state);
        let share = f64::from(weights[best]) / weights.iter().copied().map(f64::from).sum::<f64>();
        let [left, right] = table.commands(best);
        format!("{}: drive {left}, {right} ({:.0}% of the time)", table.level_names(state).join(", "), 100.0 * share)
    };
    let lines = table.weights().iter().enumerate().filter(|(state, _)| table.visits[*state] > 0).map(line).collect();
    let heading = table.inputs.iter().map(|input| &*input.name).collect::<Vec<_>>().join(", ");
    Graph { nodes: vec![Node { heading, lines }, legend(&table.inputs)], ..Graph::default() }
}

/// The reading at which each level begins.
fn legend(inputs: &[LevelledInput]) -> Node {
    let line = |input: &LevelledInput| {
        let higher = (1..=input.top_level())
            .map(|level| format!(", {} from {}", input.levels[usize::from(level)], input.begins_at(level) as f32));
        format!("{}: {}{}", input.name, input.levels[0], higher.collect::<String>())
    };
    Node { heading: "levels".into(), lines: inputs.iter().map(line).collect() }
}
