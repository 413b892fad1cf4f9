//! The list beside the replay, in which one row lights up at each step.

use super::survey::Shown;
use crate::plot::shortened;
use glassbot_analysis::explain::{fired_rules, meaning};
use glassbot_analysis::simplify::exact_machine;
use glassbot_controllers::levels::combination;
use glassbot_controllers::{Controller, Machine, QTable};
use indexmap::IndexSet;
use std::cmp::Reverse;

/// A machine with more rules than this lists only those that fire in the replay.
const LISTED_WHOLE: usize = 100;
const MOST_ROWS: usize = 300;

pub struct RuleList {
    pub note: String,
    pub groups: Vec<Group>,
}

pub struct Group {
    pub heading: String,
    /// None for the rules that apply in every state.
    pub state: Option<u8>,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub rule: usize,
    pub go_to: Option<u8>,
    /// The rule's number for a person, if it has one.
    pub label: String,
    pub text: String,
    pub remark: &'static str,
}

/// For each trial and step, the `rule` of the row that is lit.
type Fired = Vec<Vec<usize>>;

impl RuleList {
    pub fn new(controller: &Controller, shown: &[Shown]) -> (Self, Fired) {
        let looked_up = |table: &Machine| -> Fired {
            let of_trial = |it: &Shown| fired_rules(table, &it.trace).into_iter().map(|(_, rule)| rule).collect();
            shown.iter().map(of_trial).collect()
        };
        match controller {
            Controller::Machine(machine) => {
                let of_trial = |it: &Shown| {
                    it.trace.steps.iter().filter_map(|step| Some(step.state_and_rule?.1 as usize)).collect()
                };
                Self::of_machine(machine, shown.iter().map(of_trial).collect(), "The first rule that holds fires.")
            }
            Controller::QTable(table) => {
                let note = "Each state of the table, with its best action. The robot samples, so it may take another.";
                let best = best_actions(table);
                let (mut list, fired) = Self::of_machine(&best, looked_up(&best), note);
                for row in list.groups.iter_mut().flat_map(|group| &mut group.rows) {
                    (row.label, row.text) = (String::new(), row.text.replace(": drive ", ": best is "));
                }
                (list, fired)
            }
            Controller::Net(_) => match exact_machine(shown[0].world, controller) {
                Some(table) => Self::of_machine(&table, looked_up(&table), "These rules do exactly what the net does."),
                None => Self::of_motions(shown),
            },
        }
    }

    fn of_machine(machine: &Machine, fired: Fired, note: &str) -> (Self, Fired) {
        let mut counts = vec![0_usize; machine.rule_count()];
        fired.iter().flatten().for_each(|&rule| counts[rule] += 1);
        let mut listed: Vec<_> = machine.rules().enumerate().collect();
        let mut note = note.to_string();
        if listed.len() > LISTED_WHOLE {
            listed.retain(|&(number, _)| counts[number] > 0);
            listed.sort_by_key(|&(number, _)| Reverse(counts[number]));
            listed.truncate(MOST_ROWS);
            listed.sort_by_key(|&(number, _)| number);
            note += &format!(" Of {}, only {} that fire in these trials are listed.", counts.len(), listed.len());
        }
        let group = |rules: &[(usize, (Option<u8>, &glassbot_controllers::Rule))]| {
            let (_, (state, _)) = rules[0];
            let heading = match state {
                None => "In any state".into(),
                Some(_) if machine.states.len() == 1 && machine.always.is_empty() => String::new(),
                Some(state) => format!("State {}", machine.states[usize::from(state)].name),
            };
            let rows = rules.iter().map(|&(number, (_, rule))| Row {
                rule: number,
                go_to: rule.go_to,
                label: (number + 1).to_string(),
                text: shortened(&machine.rule_text(rule), 240),
                remark: meaning(machine.commands(rule)),
            });
            Group { heading, state, rows: rows.collect() }
        };
        (Self { note, groups: listed.chunk_by(|a, b| a.1.0 == b.1.0).map(group).collect() }, fired)
    }

    /// A net over raw readings has no rules, so each kind of move is a row.
    fn of_motions(shown: &[Shown]) -> (Self, Fired) {
        let moves = |it: &Shown| it.trace.steps.iter().map(|step| meaning(step.commands)).collect::<Vec<_>>();
        let mut kinds: IndexSet<&str> = shown.iter().flat_map(moves).collect();
        kinds.sort_unstable();
        let fired = shown.iter().map(|it| moves(it).iter().filter_map(|kind| kinds.get_index_of(kind)).collect());
        let row = |(rule, &kind): (usize, &&str)| Row {
            rule,
            go_to: None,
            label: String::new(),
            text: kind.into(),
            remark: "",
        };
        let group = Group { heading: String::new(), state: Some(0), rows: kinds.iter().enumerate().map(row).collect() };
        let note = "This net has no rules, so what lights up is its move. The simplify command turns it into rules.";
        (Self { note: note.into(), groups: vec![group] }, fired.collect())
    }
}

/// The table's best actions as rules, the last with its condition spelt out like the rest.
fn best_actions(table: &QTable) -> Machine {
    let mut machine = table.greedy();
    let levels = combination(&table.inputs, table.state_count() - 1);
    machine.rules_mut().last().into_iter().for_each(|rule| rule.when = levels.iter().map(|&it| [it; 2]).collect());
    machine
}
