//! Each rule's part in a machine's work, measured by what is lost when that rule is taken out.

use super::behaviour::Behaviour;
use super::watch::Watched;
use crate::traces::some_traces;
use glassbot_controllers::{Controller, Machine, evaluate};
use glassbot_simulation::{Outcome, Trials, ValidationError, World};
use serde::Serialize;

/// Only this many rules are taken out: those that fire most often.
const MOST_RULES: usize = 24;
/// Each machine runs enough trials to take this many steps at full length, and at most `MOST_TRIALS`.
const STEPS: u64 = 2_000_000;
const MOST_TRIALS: u64 = 1000;
/// How a machine drives without a rule is judged from this many steps.
const WATCHED_STEPS: u32 = 20_000;

/// A machine's figures with all its rules, and without each, on the same trials.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Ablation {
    /// The number of trials.
    pub trials: u64,
    /// With all its rules.
    pub whole: Performance,
    /// For each rule that was seen to fire, in their order. A state's last rule cannot be taken out.
    pub rules: Vec<RulePart>,
    /// The rules that matter little alone, if there are several. They may cover for each other.
    pub together: Option<GroupPart>,
}

/// Means over the trials.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Performance {
    /// The share of trials that succeed.
    pub success_rate: f64,
    /// The share of trials that touch a wall or fall.
    pub crash_rate: f64,
    /// The steps that a trial takes.
    pub steps: f64,
    /// The score.
    pub score: f64,
}

/// What one rule is for.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RulePart {
    /// The rule's number, from 1.
    pub number: usize,
    /// What is lost without it.
    pub role: Role,
    /// The figures without it.
    pub without: Performance,
    /// How the robot drives without it.
    pub behaviour: Behaviour,
}

/// What several rules are for, when all of them are taken out at once.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GroupPart {
    /// Their numbers, from 1.
    pub numbers: Vec<usize>,
    /// What is lost without them.
    pub role: Role,
    /// The figures without them.
    pub without: Performance,
}

/// The first thing that gets clearly worse when a rule is taken out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// Crashes rise, by at least half of what success falls.
    PreventsCrashes,
    /// Success falls.
    BringsSuccess,
    /// Trials take 5% longer, and the score falls.
    SavesTime,
    /// The score falls.
    RaisesScore,
    /// Nothing that these trials can show.
    Little,
}

impl Performance {
    fn of(outcomes: &[Outcome]) -> Self {
        let mean = |value: fn(&Outcome) -> f64| outcomes.iter().map(value).sum::<f64>() / outcomes.len() as f64;
        Self {
            success_rate: mean(|outcome| outcome.success.into()),
            crash_rate: mean(|outcome| outcome.crashed.into()),
            steps: mean(|outcome| outcome.steps.into()),
            score: mean(|outcome| outcome.score.into()),
        }
    }
}

impl Ablation {
    /// `watched` says which of the machine's rules fire.
    pub fn new(world: &World, machine: &Machine, watched: &Watched, trials: &Trials) -> Result<Self, ValidationError> {
        let firing = watched.firings.iter().map(|firing| firing.rule.number).take(MOST_RULES);
        let mut smaller: Vec<_> = firing.map(|number| (number, machine.without_rule(number - 1))).collect();
        smaller.retain(|(_, smaller)| smaller != machine);
        smaller.sort_by_key(|&(number, _)| number);

        let wanted = STEPS.div_ceil(world.longest_trial().into()).min(MOST_TRIALS);
        let count = world.distinct_trials(trials).map_or(wanted, |all| all.min(wanted));
        let run = |controller| evaluate(world, std::slice::from_ref(controller), trials, 0..count);
        let original = Controller::Machine(machine.clone());
        let whole = run(&original)?.trials;
        let smaller: Vec<_> = smaller.into_iter().map(|(number, it)| (number, Controller::Machine(it))).collect();
        let mut rules = Vec::new();
        for (number, controller) in &smaller {
            let without = run(controller)?.trials;
            rules.push(RulePart {
                number: *number,
                role: role(&whole, &without),
                without: Performance::of(&without),
                behaviour: Behaviour::of_all(world, &some_traces(world, controller, trials, 0, WATCHED_STEPS)?),
            });
        }

        let numbers: Vec<usize> = rules.iter().filter(|it| it.role == Role::Little).map(|it| it.number).collect();
        let without_all = Controller::Machine(machine.with_rules_kept(|index| !numbers.contains(&(index + 1))));
        let together = if numbers.len() > 1 {
            let without = run(&without_all)?.trials;
            Some(GroupPart { numbers, role: role(&whole, &without), without: Performance::of(&without) })
        } else {
            None
        };
        Ok(Self { trials: count, whole: Performance::of(&whole), rules, together })
    }
}

fn role(whole: &[Outcome], without: &[Outcome]) -> Role {
    // The mean rise in a value from trial to trial, or 0 unless it is over twice its standard error.
    let rise = |value: fn(&Outcome) -> f64| {
        let changes: Vec<f64> = whole.iter().zip(without).map(|(before, after)| value(after) - value(before)).collect();
        let count = changes.len() as f64;
        let mean = changes.iter().sum::<f64>() / count;
        let error = changes.iter().map(|change| (change - mean).powi(2)).sum::<f64>().sqrt() / count;
        if mean > 2.0 * error { mean } else { 0.0 }
    };
    let crashes = rise(|outcome| outcome.crashed.into());
    let failures = rise(|outcome| (!outcome.success).into());
    let lowers_score = rise(|outcome| (-outcome.score).into()) > 0.0;
    if crashes > 0.0 && crashes >= failures / 2.0 {
        Role::PreventsCrashes
    } else if failures > 0.0 {
        Role::BringsSuccess
    } else if lowers_score && rise(|outcome| outcome.steps.into()) > 0.05 * Performance::of(whole).steps {
        Role::SavesTime
    } else if lowers_score {
        Role::RaisesScore
    } else {
        Role::Little
    }
}
