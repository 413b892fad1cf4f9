//! Claims about the rules alone, such as "never drives forward when the front is NEAR or nearer".
//!
//! A claim is decided for every combination of levels, in every state and at every timer that some
//! series of inputs leads to. No arena comes into it.

use crate::condition::Condition;
use crate::limits::Limits;
use crate::rules::{Branch, Cut, Rules};
use crate::verdict::Verdict;
use glassbot_controllers::{Controller, LevelledInput};
use glassbot_simulation::task::Robot;
use glassbot_simulation::validation::{ValidationError, unknown_choice};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::fmt;

/// Whether the left and right wheel commands are a certain kind of motion.
type ActionTest = fn([f32; 2]) -> bool;

const ACTIONS: [(&str, ActionTest); 8] = [
    ("drives forward", |[left, right]| left + right > 0.0),
    ("drives backward", |[left, right]| left + right < 0.0),
    ("drives straight", |[left, right]| left == right && left != 0.0),
    ("turns left", |[left, right]| right > left),
    ("turns right", |[left, right]| left > right),
    ("turns", |[left, right]| left != right),
    ("spins", |[left, right]| left == -right && left != 0.0),
    ("stops", |[left, right]| left == 0.0 && right == 0.0),
];

/// A statement about a controller's rules, and whether it holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    /// The statement, as it was given.
    pub claim: String,
    /// It is unknown only for a controller without rules, or with too many.
    pub verdict: Verdict,
    /// A counterexample, if the claim is refuted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub witness: Option<Witness>,
}

/// A counterexample to a claim: inputs and memory for which the controller breaks it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Witness {
    /// The name of each input's level.
    pub levels: IndexMap<String, String>,
    /// The value of the machine's timer, in steps.
    pub timer: u16,
    /// The left and right wheel commands that break the claim.
    pub commands: [f32; 2],
    /// The name of the machine's state. None for a Q-table.
    pub state: Option<String>,
    /// The number of the machine's rule that fires, from 1. None for a Q-table.
    pub rule: Option<usize>,
}

/// Parses a claim into a test for the commands that would break it, and the text of its condition.
fn parse_claim(text: &str) -> Result<(impl Fn([f32; 2]) -> bool, String), String> {
    let text = text.to_lowercase();
    let words: Vec<&str> = text.trim().trim_end_matches('.').split_whitespace().filter(|&word| word != "the").collect();
    let (claim, condition) = match words.iter().position(|word| ["when", "if", "while"].contains(word)) {
        Some(place) => (&words[..place], words[place + 1..].join(" ")),
        None => (&words[..], "otherwise".into()),
    };
    let Some((&how @ ("never" | "always"), action)) = claim.split_first() else {
        return Err(
            "a claim reads like \"never drives forward when front is NEAR or nearer\", or begins with `always`".into(),
        );
    };
    let action = action.join(" ").replace("wards", "ward");
    let is_forbidden = how == "never";
    let names = ACTIONS.map(|(name, _)| name);
    let Some(&(_, is_action)) = ACTIONS.iter().find(|&&(name, _)| name == action) else {
        return Err(unknown_choice("action", &action, &names));
    };
    Ok((move |commands| is_action(commands) == is_forbidden, condition))
}

/// Searches the decision tree under `branch`, within the ranges `levels`, for commands that break a claim. If it
/// finds some, `levels` is left narrowed to the inputs that give them.
fn find_violation(
    rules: &Rules,
    branch: usize,
    levels: &mut [[u8; 2]],
    breaks: &dyn Fn([f32; 2]) -> bool,
) -> Option<[f32; 2]> {
    match &rules.branches[branch] {
        Branch::Leaf(choices) => choices
            .iter()
            .map(|&choice| rules.commands[rules.choices[choice].commands])
            .find(|&commands| breaks(commands)),
        &Branch::Split { cut, halves } => {
            let Cut { input, level } = rules.cuts[cut];
            let whole @ [low, high] = levels[input];
            let ranges = [[low, high.min(level - 1)], [low.max(level), high]];
            let found =
                halves.into_iter().zip(ranges).filter(|(_, [low, high])| low <= high).find_map(|(half, range)| {
                    levels[input] = range;
                    find_violation(rules, half, levels, breaks)
                });
            if found.is_none() {
                levels[input] = whole;
            }
            found
        }
    }
}

impl Claim {
    pub(super) fn decide(text: &str, controller: &Controller, robot: &Robot) -> Result<Self, ValidationError> {
        let invalid = |message: String| ValidationError::new("claim", format_args!("in {text:?}: {message}"));
        let (breaks, condition) = parse_claim(text).map_err(invalid)?;
        // Inputs are free here, so they can be held until a timer has any value. Counting one step is enough.
        let Ok(rules) = Rules::new(controller, 1, &Limits::none()) else {
            return Ok(Self { claim: text.into(), verdict: Verdict::Unknown, witness: None });
        };
        let Condition { narrow, wide } = Condition::read(&condition, &rules.inputs, robot).map_err(invalid)?;
        let witness_within = |cases: &[Vec<[u8; 2]>]| {
            let mut situations = cases.iter().flat_map(|when| rules.trees.iter().map(move |tree| (when, tree)));
            situations.find_map(|(when, tree)| {
                let mut ranges = when.clone();
                let commands = find_violation(&rules, tree.root, &mut ranges, &breaks)?;
                let levels: Vec<u8> = ranges.iter().map(|range| range[0]).collect();
                let name =
                    |(input, &level): (&LevelledInput, &u8)| (input.name.clone(), input.levels[level as usize].clone());
                let machine = if let Controller::Machine(machine) = controller { Some(machine) } else { None };
                Some(Witness {
                    levels: rules.inputs.iter().zip(&levels).map(name).collect(),
                    timer: tree.timer,
                    commands,
                    state: machine.map(|machine| machine.states[usize::from(tree.state)].name.clone()),
                    rule: machine.map(|machine| machine.fire(tree.state, tree.timer, &levels).0 + 1),
                })
            })
        };
        let witness = witness_within(&narrow);
        if let (None, Some(nearer)) = (&witness, witness_within(&wide)) {
            return Err(invalid(format!(
                "it holds at that level alone, but not at a nearer one: {nearer} \
                 Say which you mean, with `is LEVEL or nearer` or `is exactly LEVEL`"
            )));
        }
        let verdict = if witness.is_some() { Verdict::Refuted } else { Verdict::Proved };
        Ok(Self { claim: text.into(), verdict, witness })
    }
}

impl fmt::Display for Claim {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:?} is {}", self.claim, self.verdict)?;
        match (&self.witness, self.verdict) {
            (Some(witness), _) => write!(out, ": {witness}"),
            (None, Verdict::Unknown) => out.write_str(": the controller has no rules, or too many."),
            (None, _) => out.write_str("."),
        }
    }
}

impl fmt::Display for Witness {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { levels, timer, commands: [left, right], state, rule } = self;
        let levels: Vec<String> = levels.iter().map(|(input, level)| format!("{input} is {level}")).collect();
        write!(out, "when {}", levels.join(", "))?;
        if *timer > 0 {
            write!(out, ", after {timer} steps")?;
        }
        match state.as_ref().zip(*rule) {
            Some((state, rule)) => write!(out, ", in state {state}, rule {rule} drives {left}, {right}."),
            None => write!(out, ", it may drive {left}, {right}."),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examples;
    use glassbot_controllers::Machine;
    use glassbot_controllers::levels::{combination, combination_count};
    use glassbot_simulation::Random;

    /// Every set of levels and commands that some series of inputs leads to, found by firing the rules.
    fn situations(machine: &Machine) -> Vec<(Vec<u8>, [f32; 2])> {
        let mut memories = indexmap::IndexSet::from([(0, 0)]);
        let mut found = Vec::new();
        for index in 0.. {
            let Some(&(state, timer)) = memories.get_index(index) else { break };
            for levels in (0..combination_count(&machine.inputs)).map(|index| combination(&machine.inputs, index)) {
                let rule = machine.fire(state, timer, &levels).1;
                let (state, timer) = rule.next(state, timer);
                memories.insert((state, timer.min(10)));
                found.push((levels, machine.commands(rule)));
            }
        }
        found
    }

    #[test]
    fn claims_agree_with_trying_every_case() {
        let mut random = Random::new(1, 0);
        let world = examples::world(&mut random);
        let mut holding = 0;
        for _ in 0..500 {
            let machine = examples::wild_machine(&world, &mut random);
            let &(action, is_action) = random.pick(&ACTIONS);
            let &how = random.pick(&["never", "Always"]);
            let text = format!("{how} {action} when the front >= MID and left is exactly LOW");
            let breaks = |(levels, commands): &(Vec<u8>, [f32; 2])| {
                levels[1] >= 1 && levels[0] == 0 && is_action(*commands) == (how == "never")
            };
            let claim = Claim::decide(&text, &Controller::Machine(machine.clone()), &world.task.robot).unwrap();
            assert_eq!(
                claim.verdict == Verdict::Refuted,
                situations(&machine).iter().any(breaks),
                "{text} {machine:?}"
            );
            if let Some(Witness { levels, commands, rule, .. }) = claim.witness {
                let levels =
                    machine.inputs.iter().map(|input| input.level_named(&levels[&input.name]).unwrap()).collect();
                assert!(breaks(&(levels, commands)));
                assert_eq!(machine.commands(machine.rules().nth(rule.unwrap() - 1).unwrap().1), commands);
            }
            holding += usize::from(claim.verdict == Verdict::Proved);
        }
        assert!((100..400).contains(&holding), "{holding}");
    }
}
