//! Claims about the rules alone, such as "never drives forward when the front is NEAR or nearer".
//!
//! A claim is decided for every combination of levels, in every state and at every timer that some
//! series of inputs leads to. No arena comes into it.

use super::condition::Condition;
use super::rules::{Branch, Cut, Rules};
use super::{Limits, Verdict};
use glassbot_controllers::{Controller, LevelledInput};
use glassbot_simulation::task::Robot;
use glassbot_simulation::validation::{ValidationError, unknown_choice};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

type Deed = fn([f32; 2]) -> bool;

const DEEDS: [(&str, Deed); 8] = [
    ("drives forward", |[left, right]| left + right > 0.0),
    ("drives backward", |[left, right]| left + right < 0.0),
    ("drives straight", |[left, right]| left == right && left != 0.0),
    ("turns left", |[left, right]| right > left),
    ("turns right", |[left, right]| left > right),
    ("turns", |[left, right]| left != right),
    ("spins", |[left, right]| left == -right && left != 0.0),
    ("stops", |[left, right]| left == 0.0 && right == 0.0),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub claim: String,
    /// It is unknown only for a controller without rules, or with too many.
    pub verdict: Verdict,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub witness: Option<Witness>,
}

/// A situation in which a claim fails.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Witness {
    /// The name of each input's level.
    pub levels: IndexMap<String, String>,
    pub timer: u16,
    pub commands: [f32; 2],
    /// A machine's state, and its rule's number from 1.
    pub state: Option<String>,
    pub rule: Option<usize>,
}

/// Which commands would break the claim, and the words of its condition.
fn read(text: &str) -> Result<(impl Fn([f32; 2]) -> bool, String), String> {
    let text = text.to_lowercase();
    let words: Vec<&str> = text.trim().trim_end_matches('.').split_whitespace().filter(|&it| it != "the").collect();
    let (claim, condition) = match words.iter().position(|word| ["when", "if", "while"].contains(word)) {
        Some(place) => (&words[..place], words[place + 1..].join(" ")),
        None => (&words[..], "otherwise".into()),
    };
    let Some((&how @ ("never" | "always"), deed)) = claim.split_first() else {
        return Err(
            "a claim reads like \"never drives forward when front is NEAR or nearer\", or begins with `always`".into(),
        );
    };
    let (deed, is_forbidden) = (deed.join(" ").replace("wards", "ward"), how == "never");
    let names = DEEDS.map(|deed| deed.0);
    let Some(&(_, does)) = DEEDS.iter().find(|known| known.0 == deed) else {
        return Err(unknown_choice("action", &deed, &names));
    };
    Ok((move |commands| does(commands) == is_forbidden, condition))
}

/// Commands that `breaks`, under a branch and within `levels`, which are narrowed to where they are given.
fn find(rules: &Rules, branch: usize, levels: &mut [[u8; 2]], breaks: &dyn Fn([f32; 2]) -> bool) -> Option<[f32; 2]> {
    match &rules.branches[branch] {
        Branch::Leaf(choices) => {
            choices.iter().map(|&it| rules.commands[rules.choices[it].commands]).find(|&it| breaks(it))
        }
        &Branch::Split { cut, halves } => {
            let Cut { input, level } = rules.cuts[cut];
            let whole @ [low, high] = levels[input];
            let ranges = [[low, high.min(level - 1)], [low.max(level), high]];
            let found =
                halves.into_iter().zip(ranges).filter(|(_, [low, high])| low <= high).find_map(|(half, range)| {
                    levels[input] = range;
                    find(rules, half, levels, breaks)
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
        let (breaks, condition) = read(text).map_err(invalid)?;
        // Any run of a timer can be made as long as need be, so counting one step loses nothing here.
        let Ok(rules) = Rules::new(controller, 1, 0, &Limits::none()) else {
            return Ok(Self { claim: text.into(), verdict: Verdict::Unknown, witness: None });
        };
        let Condition { narrow, wide } = Condition::read(&condition, &rules.inputs, robot).map_err(invalid)?;
        let witness_within = |when: &[[u8; 2]]| {
            rules.trees.iter().find_map(|tree| {
                let mut ranges = when.to_vec();
                let commands = find(&rules, tree.root, &mut ranges, &breaks)?;
                let levels: Vec<u8> = ranges.iter().map(|range| range[0]).collect();
                let name =
                    |(input, &level): (&LevelledInput, &u8)| (input.name.clone(), input.levels[level as usize].clone());
                let machine = if let Controller::Machine(machine) = controller { Some(machine) } else { None };
                Some(Witness {
                    levels: rules.inputs.iter().zip(&levels).map(name).collect(),
                    timer: tree.timer,
                    commands,
                    state: machine.map(|it| it.states[usize::from(tree.state)].name.clone()),
                    rule: machine.map(|it| it.fire(tree.state, tree.timer, &levels).0 + 1),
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examples;
    use glassbot_controllers::Machine;
    use glassbot_controllers::levels::{combination, combination_count};
    use glassbot_simulation::Random;

    /// Every set of levels and commands that some series of inputs leads to, found by firing the rules.
    fn situations(machine: &Machine) -> Vec<(Vec<u8>, [f32; 2])> {
        let (mut memories, mut found) = (indexmap::IndexSet::from([(0, 0)]), Vec::new());
        for index in 0.. {
            let Some(&(state, timer)) = memories.get_index(index) else { break };
            for levels in (0..combination_count(&machine.inputs)).map(|it| combination(&machine.inputs, it)) {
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
        let (world, mut holding) = (examples::world(&mut random), 0);
        for _ in 0..500 {
            let machine = examples::wild_machine(&world, &mut random);
            let (&(deed, does), &how) = (random.pick(&DEEDS), random.pick(&["never", "Always"]));
            let text = format!("{how} {deed} when the front >= MID and left is exactly LOW");
            let breaks = |(levels, commands): &(Vec<u8>, [f32; 2])| {
                levels[1] >= 1 && levels[0] == 0 && does(*commands) == (how == "never")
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
