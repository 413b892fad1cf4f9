//! The paragraph that opens an explanation: the strategy that is seen, and each rule's part in it.

use super::ablation::{Ablation, Performance, Role, RulePart};
use super::behaviour::Behaviour;
use super::watch::Watched;
use crate::text::counted;
use glassbot_controllers::units::Units;
use glassbot_simulation::Task;
use glassbot_statistics::rounded;

/// Only this many rules get a sentence: those that matter most.
const MOST_SENTENCES: usize = 6;

pub fn summary(task: &Task, watched: &Watched, ablation: Option<&Ablation>) -> String {
    let units = Units::of(&task.robot);
    let (trials, success_rate) = match ablation {
        Some(ablation) => (ablation.trials as usize, ablation.whole.success_rate),
        None => (watched.trials, watched.successes as f64 / watched.trials as f64),
    };
    let is_usual = watched.behaviours[0].name == watched.behaviour && watched.behaviours[0].share >= 0.8;
    let mut sentences = vec![format!(
        "The robot {}{}, at {} on average, and succeeds in {} of {}.",
        if is_usual { "" } else { "often " },
        in_words(watched.behaviour, task),
        units.speed(watched.distance_per_step),
        whole_percent(success_rate),
        counted(trials, "trial")
    )];
    let Some(ablation) = ablation else { return sentences.remove(0) };

    let (mut useful, idle): (Vec<&RulePart>, Vec<_>) = ablation.rules.iter().partition(|it| it.role != Role::Little);
    useful.sort_by(|a, b| a.without.score.total_cmp(&b.without.score));
    let lesser = useful.split_off(useful.len().min(MOST_SENTENCES));
    useful.sort_by_key(|part| part.number);
    sentences.extend(useful.iter().map(|part| part_in_words(part, task, watched, ablation)));
    if !lesser.is_empty() {
        sentences.push(format!("{} less.", rules_that(&lesser, ["matters", "matter"])));
    }
    if let Some(group) = ablation.together.as_ref().filter(|group| group.role != Role::Little) {
        sentences.push(format!(
            "{} for each other: no one of them matters alone, but without them all, {}.",
            rules_that(&idle, ["covers", "cover"]),
            loss_in_words(group.role, group.without, ablation.whole, task)
        ));
    } else if !idle.is_empty() {
        sentences.push(format!("{} no difference that these trials show.", rules_that(&idle, ["makes", "make"])));
    }
    let is_taken_out = |number: usize| ablation.rules.iter().any(|part| part.number == number);
    if let Some(rest) = watched.firings.iter().find(|firing| firing.rule.text.starts_with("otherwise"))
        && !is_taken_out(rest.rule.number)
    {
        let (number, meaning, share) = (rest.rule.number, rest.rule.meaning, whole_percent(rest.share));
        sentences.push(format!("Rule {number} ({meaning}) acts when no other does, in {share} of steps."));
    }
    sentences.join(" ")
}

fn part_in_words(part: &RulePart, task: &Task, watched: &Watched, ablation: &Ablation) -> String {
    let RulePart { number, role, without, behaviour } = part;
    let meaning = watched.firings.iter().find(|firing| firing.rule.number == *number).map_or("", |it| it.rule.meaning);
    let loss = loss_in_words(*role, *without, ablation.whole, task);
    let purpose = match role {
        Role::PreventsCrashes => format!("keeps it safe: without it, {loss}"),
        Role::BringsSuccess if *behaviour == watched.behaviour => format!("gets the job done: without it, {loss}"),
        Role::BringsSuccess => {
            format!("keeps it on course: without it, the robot {}, and {loss}", in_words(*behaviour, task))
        }
        Role::SavesTime => format!("saves time: without it, {loss}"),
        Role::RaisesScore | Role::Little => {
            format!("raises the score, from {} to {}", rounded(without.score), rounded(ablation.whole.score))
        }
    };
    format!("Rule {number} ({meaning}) {purpose}.")
}

/// The figure that shows a role, such as "44% of trials touch a wall".
fn loss_in_words(role: Role, without: Performance, whole: Performance, task: &Task) -> String {
    let units = Units::of(&task.robot);
    let has_drops = task.arenas.iter().any(|arena| !arena.drops.is_empty());
    let crash = if has_drops { "fall or touch a wall" } else { "touch a wall" };
    match role {
        Role::PreventsCrashes => format!("{} of trials {crash}", whole_percent(without.crash_rate)),
        Role::BringsSuccess => format!("{} succeed", whole_percent(without.success_rate)),
        Role::SavesTime => format!("a trial takes {}, not {}", units.time(without.steps), units.time(whole.steps)),
        Role::RaisesScore | Role::Little => {
            format!("the score is {}, not {}", rounded(without.score), rounded(whole.score))
        }
    }
}

/// Such as "Rule 2 makes", or "Rules 2 and 5 make".
fn rules_that(parts: &[&RulePart], [singular, plural]: [&str; 2]) -> String {
    let mut numbers: Vec<usize> = parts.iter().map(|part| part.number).collect();
    numbers.sort_unstable();
    let last = numbers.pop().unwrap_or_default();
    let others: Vec<String> = numbers.iter().map(usize::to_string).collect();
    if others.is_empty() {
        format!("Rule {last} {singular}")
    } else {
        format!("Rules {} and {last} {plural}", others.join(", "))
    }
}

/// A share that is neither none nor all is never rounded to 0% or 100%.
fn whole_percent(share: f64) -> String {
    let is_near_an_end = share > 0.0 && share < 1.0 && !(0.01..=0.99).contains(&share);
    if is_near_an_end { format!("{:.1}%", (100.0 * share).clamp(0.1, 99.9)) } else { format!("{:.0}%", 100.0 * share) }
}

fn in_words(behaviour: Behaviour, task: &Task) -> &'static str {
    match behaviour {
        Behaviour::LeftWallFollower => "follows the wall on its left",
        Behaviour::RightWallFollower => "follows the wall on its right",
        Behaviour::LineFollower => "follows a line or an edge on the floor",
        Behaviour::Avoider => "roams and turns away from walls",
        Behaviour::Circler => "drives in circles",
        Behaviour::Stuck => "gets stuck",
        Behaviour::Crasher => "crashes",
        Behaviour::LightSeeker if task.robot.senses_goal() => "finds its way to the goal",
        Behaviour::LightSeeker => "finds its way to the light",
        Behaviour::Wanderer => "roams in the open",
    }
}
