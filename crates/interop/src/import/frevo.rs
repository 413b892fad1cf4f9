//! FREVO's results for its Light problem (.zre). The best member is read, and behaves as it does there.

use glassbot_controllers::machine::Transition;
use glassbot_controllers::net::Activation;
use glassbot_controllers::{Controller, Machine, Mealy, Net};
use glassbot_formats::{InputError, Result, Source};
use glassbot_simulation::{ValidationError, task::Robot};
use glassbot_training::ControllerPlan;
use glassbot_training::plan::{Encoding, RecurrentPlan};
use roxmltree::{Document, Node, ParsingOptions};
use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;

/// FREVO nests elements 8 deep, and the XML parser recurses.
const MAX_NESTING: usize = 64;

pub(super) fn read(source: &Source, robot: &Robot) -> Result<Controller> {
    let text = source.text.trim_start();
    let reader = FrevoReader { source, skipped: source.text.len() - text.len() };
    reader.check_nesting()?;
    let document = Document::parse_with_options(text, ParsingOptions { allow_dtd: true, ..Default::default() })
        .map_err(|error| {
            source.error_on_line(error.pos().row as usize, format_args!("this is not valid XML: {error}"))
        })?;
    let root = document.root_element();
    let problem = reader.first(root, "problem")?;
    if problem.attribute("class") != Some("light.Light") {
        return Err(reader.error(problem, "only results of FREVO's Light problem can be imported"));
    }
    let mut best: Option<(f64, Node)> = None;
    for member in all(root, "population").flat_map(|population| population.children().filter(Node::is_element)) {
        // A member that was never evaluated has no fitness.
        let fitness = member.attribute("fitness").map_or(Ok(f64::NEG_INFINITY), |text| reader.number(member, text))?;
        if best.is_none_or(|(highest, _)| fitness > highest) {
            best = Some((fitness, member));
        }
    }
    match best.map(|(_, member)| (member.tag_name().name(), member)) {
        Some(("FullyMeshedNet", member)) => reader.net(root, member, robot),
        Some(("fsm", member)) => reader.mealy(member, robot),
        Some((other, member)) => {
            Err(reader.error(member, format_args!("only FullyMeshedNet and fsm members can be imported, not {other}")))
        }
        None => Err(reader.error(root, "the file holds no population")),
    }
}

fn all<'a, 'd>(parent: Node<'a, 'd>, name: &'a str) -> impl Iterator<Item = Node<'a, 'd>> {
    parent.descendants().filter(move |node| node.has_tag_name(name))
}

struct FrevoReader<'s> {
    source: &'s Source,
    /// The bytes of white space before the XML, which the parser's positions leave out.
    skipped: usize,
}

impl FrevoReader<'_> {
    fn check_nesting(&self) -> Result<()> {
        let mut depth: usize = 0;
        for tag in self.source.text.split('<').skip(1).filter_map(|rest| Some(rest.split_once('>')?.0)) {
            depth = if tag.starts_with('/') {
                depth.saturating_sub(1)
            } else {
                depth + usize::from(!tag.starts_with(['?', '!']) && !tag.ends_with('/'))
            };
            if depth > MAX_NESTING {
                return Err(self
                    .source
                    .error(format_args!("elements are nested deeper than the limit of {MAX_NESTING}")));
            }
        }
        Ok(())
    }

    fn error(&self, node: Node, message: impl Display) -> InputError {
        self.source.error_at_byte(self.skipped + node.range().start, message)
    }

    fn first<'a, 'd>(&self, parent: Node<'a, 'd>, name: &'a str) -> Result<Node<'a, 'd>> {
        all(parent, name).next().ok_or_else(|| self.error(parent, format_args!("<{name}> is missing")))
    }

    fn number<T: FromStr>(&self, node: Node, text: &str) -> Result<T> {
        text.trim()
            .parse()
            .map_err(|_| self.error(node, format_args!("`{text}` is not a number of the kind that belongs here")))
    }

    fn attribute<T: FromStr>(&self, node: Node, name: &str) -> Result<T> {
        self.number(node, node.attribute(name).ok_or_else(|| self.error(node, format_args!("`{name}` is missing")))?)
    }

    fn net(&self, root: Node, member: Node, robot: &Robot) -> Result<Controller> {
        let activation = match member.attribute("activation_function") {
            None | Some("LINEAR") => Activation::Clamp,
            Some("SIGMOID") => Activation::Sigmoid,
            Some(other) => {
                return Err(self.error(
                    member,
                    format_args!(
                        "a {other} net can drive past the wheels' top speed in FREVO, which no robot here can"
                    ),
                ));
            }
        };
        if member.attribute("random_source") == Some("true") {
            return Err(self.error(member, "a net with `random_source` cannot be imported"));
        }
        let entry = all(root, "representationentry").find(|entry| entry.attribute("key") == Some("iterations"));
        let iterations = entry.map_or(Ok(2), |entry| self.attribute(entry, "value"))?;
        let nodes: usize = self.attribute(member, "nodes")?;
        let inputs: usize = self.attribute(member, "input_nodes")?;
        let plan = RecurrentPlan {
            hidden: nodes.saturating_sub(inputs).saturating_sub(2),
            iterations,
            activation,
            inputs: Encoding::Inverted,
            ..Default::default()
        };
        let design = ControllerPlan::Recurrent(plan)
            .design(robot)
            .map_err(|fault| self.error(member, fault))?
            .expect("it is a net's plan");
        if design.inputs.len() != inputs || nodes < inputs + 2 {
            return Err(self.error(
                member,
                format_args!(
                    "the controller does not fit the robot: it reads {inputs} inputs, and the robot gives {}",
                    design.inputs.len()
                ),
            ));
        }

        let mut parameters = vec![f32::NAN; design.parameter_count()];
        for node in all(member, "node").filter(|node| node.attribute("type") != Some("inputNode")) {
            let row = self
                .attribute::<usize>(node, "nr")?
                .checked_sub(inputs)
                .and_then(|row| parameters.chunks_mut(nodes + 1).nth(row));
            let (bias, weights) =
                row.and_then(<[f32]>::split_first_mut).ok_or_else(|| self.error(node, "the net has no such node"))?;
            *bias = self.number(node, self.first(node, "bias")?.text().unwrap_or_default())?;
            for weight in all(node, "weight") {
                let place = weights
                    .get_mut(self.attribute::<usize>(weight, "from")?)
                    .ok_or_else(|| self.error(weight, "the net has no such node"))?;
                *place = self.number(weight, weight.text().unwrap_or_default())?;
            }
        }
        if parameters.iter().all(|value| value.is_finite()) {
            Ok(Controller::Net(Net { design: Arc::new(design), parameters }))
        } else {
            Err(self.error(member, "a weight or bias of this net is missing or not finite"))
        }
    }

    fn mealy(&self, member: Node, robot: &Robot) -> Result<Controller> {
        let list = |node: Node, text: &str| {
            text.split(',')
                .filter(|item| *item != "null")
                .map(|item| self.number(node, item))
                .collect::<Result<Vec<u16>>>()
        };
        let thresholds_of =
            |input: Node| list(input, input.attribute("thresholds").or(input.attribute("threshold")).unwrap_or("null"));
        let thresholds: Vec<Vec<u16>> = all(member, "input").map(thresholds_of).collect::<Result<_>>()?;
        let states: u8 = self.attribute(member, "num_of_states")?;
        let start: u8 = self.attribute(member, "init_state")?;
        let units: u16 = self.attribute(self.first(member, "fsm_state")?, "nunit")?;
        let transition = |entry: Node| {
            let next = self.attribute(entry, "next_state")?;
            match list(entry, entry.attribute("outputs").unwrap_or_default())?[..] {
                [left, right] if next < states && left.max(right) <= units => {
                    Ok(Transition { next, outputs: [left, right] })
                }
                _ => Err(self.error(entry, "an entry needs a next state that exists, and two outputs up to `nunit`")),
            }
        };
        let table: Vec<Transition> = all(member, "fsm_state").map(transition).collect::<Result<_>>()?;
        let entries = thresholds.iter().take(2).map(|list| list.len() + 1).product::<usize>() * usize::from(states);
        match &thresholds[..] {
            [left, right] if table.len() == entries && start < states && (1..=Mealy::MAX_UNITS).contains(&units) => {
                let mut mealy = Mealy { thresholds: Vec::new(), states: states.into(), units, table };
                mealy.rename_to_start(start);
                as_released(&mealy, [left, right], robot)
                    .map(Controller::Machine)
                    .map_err(|fault| self.error(member, fault.message))
            }
            _ => Err(self.error(
                member,
                "the machine needs two inputs, a start state that exists, and an entry for each state and row",
            )),
        }
    }
}

/// A table as the released FREVO runs it, with its two input bugs as ordinary rules.
///
/// It compares each threshold with 1 when the sensor sees nothing and with 0 when it sees the light,
/// and it finds the row by a product, so that it cannot tell left from right.
pub fn as_released(
    stored: &Mealy,
    thresholds: [&[u16]; 2],
    robot: &Robot,
) -> std::result::Result<Machine, ValidationError> {
    let level = |input: usize, sees: usize| {
        thresholds[input].iter().filter(|&&threshold| 1 - sees >= usize::from(threshold)).count()
    };
    let row = |seen: usize| (level(0, seen >> 1) + 1) * (level(1, seen & 1) + 1) - 1;
    let table = (0..4).flat_map(|seen| &stored.table[row(seen) * stored.states..][..stored.states]).copied().collect();
    let mut machine = Mealy { thresholds: vec![1, 1], table, ..*stored }.to_machine(robot)?;
    for input in &mut machine.inputs {
        input.levels = vec!["DARK".into(), "SEEN".into()];
        input.thresholds = vec![1];
    }
    Ok(machine)
}
