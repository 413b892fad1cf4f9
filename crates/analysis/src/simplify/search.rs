//! Lossy simplification, by imitation learning with dataset aggregation (DAgger).
//!
//! A student that is fitted only to the teacher's trajectories has no data for the situations that its own errors lead
//! to. So in each round students are distilled and tuned, then they drive, and the teacher labels their steps.

use super::choose::{Chosen, choose};
use super::distil::Distiller;
use super::lessons::{Lesson, Lessons};
use super::likeness::Loss;
use super::objective::Objective;
use super::options::Options;
use super::prune;
use super::schedule::{Fit, Round, Schedule};
use super::teacher::Teacher;
use super::tune::Tuner;
use crate::traces::{MOST_TRACES, some_traces, some_traces_of};
use glassbot_controllers::{Controller, LevelledInput, Machine};
use glassbot_simulation::task::{Contact, Robot};
use glassbot_simulation::{Cancelled, Progress, Random, Stage, Status, Stopped, Trace, Trials, World};
use glassbot_training::plan::MachinePlan;
use glassbot_training::search_space::MachineSpace;

const DEFAULT_RULES: usize = 24;
const DEFAULT_STATES: usize = 6;
/// The search never builds a larger machine, whatever the limits allow: nobody would read it.
const MOST_RULES: usize = 64;
const MOST_STATES: usize = 16;
/// A step's cost is mostly in its sensors' rays, so this default takes about as long for any robot.
const DEFAULT_RAY_STEPS: u64 = 3_000_000_000;
/// A round's lessons have a step for each this many ray-steps of a given budget, within these limits.
const RAY_STEPS_PER_LESSON_STEP: u64 = 100_000;
const LESSON_STEPS: [u64; 2] = [3_000, 24_000];
/// Only this many rays count there. Each input already makes a lesson's step dearer.
const MOST_LESSON_RAYS: u64 = 8;
/// They are picked from trials of this many times as many steps.
const DRIVEN_PER_LESSON_STEP: usize = 3;
/// This many steps before a crash are stressed.
const STEPS_BEFORE_CRASH: usize = 6;
/// Where mutants are cheap to reject, this ends a round before its steps do.
const MOST_GENERATIONS: u64 = 100;
const TUNER_STREAM: u64 = 4;
const DISTILLER_STREAM: u64 = 5;

/// Finds machines that imitate the teacher, and the robot-steps that this took.
/// `rules` is the teacher as a machine, or the nearest thing to that, if there is one.
pub fn search(
    world: &World,
    teacher: Teacher,
    rules: Option<&Machine>,
    options: &Options,
    progress: &dyn Progress,
) -> Result<(Chosen, u64), Stopped> {
    let robot = &world.task.robot;
    let training_world = world.for_training()?;
    let world = training_world.as_ref().unwrap_or(world);
    // They start as the test's do, but none of them is one of the test's.
    let trials = Trials { starts: world.test_trials(options.seed).starts, ..world.training_trials(options.seed) };
    let rays: u64 = robot.sensors.iter().map(|sensor| u64::from(robot.model_of(sensor).rays)).sum::<u64>().max(3);
    let budget = options.steps.unwrap_or(DEFAULT_RAY_STEPS / rays);
    let pool = (budget / u64::from(world.longest_trial()) / 1200).clamp(16, 1000);
    let ray_steps = options.steps.map_or(DEFAULT_RAY_STEPS, |steps| steps.saturating_mul(rays.min(MOST_LESSON_RAYS)));
    let lesson_steps = (ray_steps / RAY_STEPS_PER_LESSON_STEP).clamp(LESSON_STEPS[0], LESSON_STEPS[1]) as usize;
    let driven_steps = (DRIVEN_PER_LESSON_STEP * lesson_steps) as u32;

    let teacher_traces = some_traces_of(teacher.rollout(world, &trials), 0, driven_steps)?;
    let shown: Vec<Lesson> = teacher_traces.iter().map(|trace| Lesson::shown(world, trace)).collect();
    let levels = teacher.levels();
    let plan = plan_for(teacher, options, levels.is_some() && levels == LevelledInput::all_of(robot).ok());
    let keeps_speeds = gives_listed_speeds(robot, &shown);
    let schedule = if levels.is_none() && !plan.timers { Schedule::SMOOTH } else { Schedule::USUAL };
    let Schedule { rounds, rule_price, .. } = schedule;
    let distiller = Distiller { levels, keeps_speeds, max_states: plan.max_states, max_rules: plan.max_rules };
    let search_space =
        if keeps_speeds { MachineSpace::new(&plan, robot) } else { MachineSpace::new(&plan, &with_any_speeds(robot)) };
    let objective = Objective::new(world, trials.clone(), teacher, pool)?;
    let mut tuner = Tuner::new(objective, search_space?, rule_price, Random::new(options.seed, TUNER_STREAM));
    let mut random = Random::new(options.seed, DISTILLER_STREAM);

    let mut corrections: Vec<Vec<Lesson>> = Vec::new();
    let mut crashes: Vec<Lesson> = Vec::new();
    let mut finalists = Vec::new();
    for (round, &Round { fit, of_distance, strictness }) in rounds.iter().enumerate() {
        let report = |share: f64| {
            progress.update(Status { share: (round as f64 + share) / rounds.len() as f64, stage: Stage::Tuning })
        };
        report(0.0)?;
        let recent = corrections.iter().rev().take(3).map(Vec::as_slice);
        let sources: Vec<&[Lesson]> = [&shown[..]].into_iter().chain(recent).collect();
        let lessons = Lessons::sample(world, &sources, lesson_steps, plan.timers);
        let stressed = lessons.stressing(&crashes);
        let loss = Loss { of_distance };
        let mut students = match fit {
            Fit::Afresh => distiller.students(&stressed, loss, &mut random),
            Fit::FromFavourite => distiller.refined(tuner.favourite(), &stressed, loss, &mut random),
        };
        let closest = closest(&lessons, &students, rule_price);
        if let Some(machine) = rules.filter(|_| round == 0) {
            students.extend(pruned(machine, &teacher_traces, &plan));
        }
        report(0.0)?;
        tuner.begin_round(&lessons, strictness, &students)?;
        // Replaying a lesson's step costs about as much as a ray does.
        let replay_cost = (Tuner::MUTANTS * lesson_steps) as u64 / rays;
        tune(&mut tuner, &lessons, budget / rounds.len() as u64, schedule.least_tuning, replay_cost, report)?;
        finalists.extend(tuner.machines());
        if round + 1 < rounds.len() {
            for (student, number) in [closest, Controller::Machine(tuner.favourite().clone())].iter().zip(1..) {
                let first = (2 * round as u64 + number) * MOST_TRACES;
                let traces = some_traces(world, student, &trials, first, driven_steps / 2)?;
                let labelled = teacher.label(world, &traces);
                if schedule.stresses_crashes && world.task.trial.contact == Contact::End {
                    let crashed = labelled.iter().zip(&traces).filter(|(_, trace)| trace.outcome.crashed);
                    crashes.splice(..0, crashed.map(|(lesson, _)| lesson.ending(STEPS_BEFORE_CRASH)));
                }
                corrections.push(labelled);
            }
        }
    }
    let shown = Lessons::sample(world, &[&shown], lesson_steps, plan.timers);
    let chosen = choose(&mut tuner.objective, &tuner.search_space, &shown, finalists, rule_price, progress)?;
    Ok((chosen, tuner.objective.steps))
}

/// The student that imitates best for its size, however it drives.
fn closest(lessons: &Lessons, students: &[Machine], rule_price: f64) -> Controller {
    let mut controllers: Vec<Controller> = students.iter().cloned().map(Controller::Machine).collect();
    let similarities = lessons.similarity(&controllers);
    let worth = |index: &usize| similarities[*index] - rule_price * students[*index].rule_count() as f64;
    let best = (0..students.len()).max_by(|a, b| worth(a).total_cmp(&worth(b)));
    controllers.swap_remove(best.expect("one rule always fits"))
}

/// Runs one round's generations, within `budget` robot-steps. Each also counts as `replay_cost` of them.
fn tune(
    tuner: &mut Tuner,
    lessons: &Lessons,
    budget: u64,
    least_share: f64,
    replay_cost: u64,
    report: impl Fn(f64) -> Result<(), Cancelled>,
) -> Result<(), Stopped> {
    let steps_before = tuner.objective.steps;
    for generation in 0..MOST_GENERATIONS {
        let spent = tuner.objective.steps - steps_before + generation * replay_cost;
        let share = (spent as f64 / budget.max(1) as f64).max(generation as f64 / MOST_GENERATIONS as f64);
        if share >= if tuner.is_satisfied() { least_share } else { 1.0 } {
            break;
        }
        report(share)?;
        tuner.generation(lessons)?;
    }
    Ok(())
}

/// The machine cut down to each number of rules.
fn pruned(machine: &Machine, traces: &[Trace], plan: &MachinePlan) -> Vec<Machine> {
    let largest = prune::most_used(machine, traces, plan.max_states, MOST_RULES);
    (1..=plan.max_rules).map(|rules| prune::most_used(&largest, traces, plan.max_states, rules)).collect()
}

fn gives_listed_speeds(robot: &Robot, lessons: &[Lesson]) -> bool {
    let is_listed = |&command: &f32| {
        robot.speeds.iter().any(|&speed| (f64::from(command) - speed).abs() <= 1e-4 * robot.max_command)
    };
    lessons.iter().flat_map(|lesson| lesson.wanted.as_flattened()).all(is_listed)
}

/// The robot without its list of speeds, and with the same top speed.
fn with_any_speeds(robot: &Robot) -> Robot {
    Robot { max_command: robot.top_speed(), speeds: Vec::new(), ..robot.clone() }
}

/// A student has a memory only if its teacher has, or if the limits offer it states.
/// It keeps the robot's named levels if its teacher reads those.
fn plan_for(teacher: Teacher, options: &Options, reads_robots_levels: bool) -> MachinePlan {
    let (states, rules) = match teacher.controller {
        Some(Controller::Machine(machine)) => (machine.states.len(), machine.rule_count()),
        _ if teacher.remembers() => (DEFAULT_STATES, DEFAULT_RULES),
        _ => (1, DEFAULT_RULES),
    };
    let max_states = options.max_states.unwrap_or(states).min(MOST_STATES);
    MachinePlan {
        level_names: true,
        single_sensors: false,
        max_states,
        max_rules: options.max_rules.unwrap_or(rules).min(MOST_RULES),
        max_thresholds: LevelledInput::MAX_LEVELS - 1,
        evolve_thresholds: !reads_robots_levels,
        timers: teacher.remembers() || max_states > 1,
    }
}
