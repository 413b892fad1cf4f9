//! Lossy simplification: distils and prunes students, tunes them in simulation, and chooses a size on held-out trials.

use super::distil::Distiller;
use super::objective::{Objective, keeps_all, mean, merit};
use super::options::Options;
use super::prune;
use super::similarity::Demonstrations;
use super::tune::Tuner;
use glassbot_controllers::net::Topology;
use glassbot_controllers::{Controller, LevelledInput, Machine};
use glassbot_simulation::{Progress, Stage, Status, Stopped};
use glassbot_simulation::{Random, Trials, World};
use glassbot_training::plan::MachinePlan;
use glassbot_training::search_space::MachineSpace;

const DEFAULT_RULES: usize = 24;
const DEFAULT_STATES: usize = 6;
/// The search never builds a larger machine, whatever the limits allow: nobody would read it.
const MOST_RULES: usize = 64;
const MOST_STATES: usize = 16;
/// A step's cost is mostly in its sensors' rays, so this default takes about as long for any robot.
const DEFAULT_RAY_STEPS: u64 = 3_000_000_000;
/// Where a task has only a few different trials, this ends the tuning before its steps do.
const MOST_GENERATIONS: u64 = 1500;
const TUNER_STREAM: u64 = 4;

pub struct ParetoFront {
    /// The best machine of each size that is better than all smaller ones.
    pub machines: Vec<Machine>,
    pub chosen: usize,
    pub steps: u64,
}

/// `rules` is the teacher as a machine, or the nearest thing to that, if there is one.
pub fn search(
    world: &World,
    teacher: &Controller,
    rules: Option<&Machine>,
    options: &Options,
    progress: &dyn Progress,
) -> Result<ParetoFront, Stopped> {
    let robot = &world.task.robot;
    let training_world = world.for_training()?;
    let world = training_world.as_ref().unwrap_or(world);
    // They start as the test's do, but none of them is one of the test's.
    let trials = Trials { starts: world.test_trials(options.seed).starts, ..world.training_trials(options.seed) };
    let rays: u64 = robot.sensors.iter().map(|sensor| u64::from(robot.model_of(sensor).rays)).sum();
    let budget = options.steps.unwrap_or(DEFAULT_RAY_STEPS / rays.max(3));
    let sample = (budget / u64::from(world.longest_trial()) / 800).clamp(16, 1000);
    let distinct = world.distinct_trials(&trials);
    let pool = distinct.unwrap_or(sample).min(sample);
    // A teacher that draws its actions needs many trials even where there are few starts.
    let for_teacher = |count: u64| if teacher.batch().is_random() { count.max(sample) } else { count };

    let levels = levels_of(teacher);
    let plan =
        plan_for(teacher, options, levels.as_deref(), levels.is_some() && levels == LevelledInput::all_of(robot).ok());
    let objective = Objective::new(world, trials.clone(), teacher, for_teacher(pool))?;
    let distiller = Distiller::new(world, teacher, &trials, levels)?;
    let demonstrations = Demonstrations::new(world, &distiller.teacher_traces);
    let search_space = MachineSpace::new(&plan, robot)?;
    let mut tuner = Tuner::new(objective, demonstrations, search_space, pool, Random::new(options.seed, TUNER_STREAM));
    let mut students = Vec::new();
    for states in (1..=plan.max_states).filter(|&states| states <= 3 || states == plan.max_states) {
        students.extend(distiller.students(states, plan.max_rules)?);
        progress.update(Status { share: 0.0, stage: Stage::Tuning })?;
    }
    if let Some(machine) = rules {
        let traces = &distiller.teacher_traces;
        let largest = prune::most_used(machine, traces, plan.max_states, MOST_RULES);
        students.extend((1..=plan.max_rules).map(|rules| prune::most_used(&largest, traces, plan.max_states, rules)));
    }
    tuner.admit(&students)?;

    for generation in 0..MOST_GENERATIONS {
        let share = (tuner.objective.steps as f64 / budget as f64).max(generation as f64 / MOST_GENERATIONS as f64);
        if share >= 1.0 {
            break;
        }
        progress.update(Status { share, stage: Stage::Tuning })?;
        tuner.generation()?;
    }

    // Tuning overfits the pool, so the size is chosen on other trials.
    let Tuner { mut objective, front, .. } = tuner;
    let others = if distinct == Some(pool) { pool } else { 4 * pool };
    objective.set_baseline(teacher, pool..pool + for_teacher(others))?;
    let machines: Vec<Machine> = front.iter().map(|member| member.machine.clone()).collect();
    let controllers: Vec<Controller> = machines.iter().cloned().map(Controller::Machine).collect();
    let gains: Vec<_> = objective.evaluate(&controllers, pool..pool + others)?.iter().map(|rows| mean(rows)).collect();
    let rank = |place: &usize| (keeps_all(&gains[*place]), merit(&gains[*place]) + front[*place].bonus);
    let best = (0..front.len()).reduce(|best, next| if rank(&next) > rank(&best) { next } else { best });
    let chosen = best.expect("one rule is within any limits");
    Ok(ParetoFront { machines, chosen, steps: objective.steps })
}

fn levels_of(controller: &Controller) -> Option<Vec<LevelledInput>> {
    match controller {
        Controller::Machine(machine) => Some(machine.inputs.clone()),
        Controller::QTable(table) => Some(table.inputs.clone()),
        Controller::Net(net) => glassbot_controllers::tabulate::levelled_inputs(net),
    }
}

/// A student has a memory only if its teacher has, or if the limits offer it states.
/// It keeps the robot's named levels if its teacher reads those.
fn plan_for(
    teacher: &Controller,
    options: &Options,
    levels: Option<&[LevelledInput]>,
    are_robots_levels: bool,
) -> MachinePlan {
    let (states, rules, remembers) = match teacher {
        Controller::Machine(machine) => {
            (machine.states.len(), machine.rule_count(), machine.rules().any(|(_, rule)| rule.after > 0))
        }
        Controller::Net(net) if matches!(net.design.shape, Topology::Recurrent { .. }) => {
            (DEFAULT_STATES, DEFAULT_RULES, true)
        }
        _ => (1, DEFAULT_RULES, false),
    };
    let max_states = options.max_states.unwrap_or(states).min(MOST_STATES);
    MachinePlan {
        single_sensors: false,
        max_states,
        max_rules: options.max_rules.unwrap_or(rules).min(MOST_RULES),
        max_thresholds: levels.into_iter().flatten().map(|input| input.thresholds.len()).fold(3, usize::max),
        evolve_thresholds: !are_robots_levels,
        timers: remembers || max_states > 1,
    }
}
