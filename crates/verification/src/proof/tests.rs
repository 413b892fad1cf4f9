//! Tests of soundness: compares the proof with the simulator, on random arenas, robots and controllers.

use super::*;
use crate::{Check, Verdict, examples};
use glassbot_controllers::{evaluate, summarise, trace};
use glassbot_simulation::task::{Robot, Spread};
use glassbot_simulation::{NoProgress, Task, Trace, World};

const CASES: u64 = 200;

struct Case {
    world: World,
    controller: Controller,
    /// The robot and the errors that the proof is told of.
    robot: Robot,
    errors: Errors,
}

/// A mutation that makes the abstraction unsound, which the tests must catch.
type Flaw = fn(&mut Abstraction);
/// A mutation that hides some of the simulated noise or error from the prover.
type Oversight = fn(&mut Case);

fn cell_of(grid: &PoseGrid, [x, y, degrees]: [f64; 3]) -> (PoseTile, [i32; 2]) {
    let (tile, cell) = grid.locate(Point::new(x, y));
    let heading = (degrees.to_radians() / grid.turn()).floor() as i32;
    (PoseTile { tile, heading: heading.rem_euclid(grid.headings) }, cell)
}

impl Case {
    fn new(seed: u64) -> Self {
        let mut random = Random::new(seed, 0);
        let world = examples::world(&mut random);
        let mut robot = world.task.robot.clone();
        let mut errors = Errors::default();
        // A stated error must cover a robot whose spread is that large.
        if random.chance(0.5) {
            errors = Errors { sensor: robot.spread.sensor_gain, wheel: robot.spread.wheel_mismatch };
            robot.spread = Spread { delay: robot.spread.delay, ..Spread::default() };
        }
        Self { controller: examples::controller(&world, &mut random), world, robot, errors }
    }

    fn falsifier(&self) -> Falsifier<'_> {
        Falsifier::new(&self.world, &self.controller, 7)
    }

    /// Few steps are counted, so that timers are also tested past that point.
    fn rules(&self) -> Rules {
        Rules::new(&self.controller, 2, self.robot.spread.delay, &Limits::none()).unwrap()
    }

    fn plant(&self) -> Plant<'_> {
        Plant::new(&Task { robot: self.robot.clone(), ..self.world.task.clone() }, &self.world.layouts[0])
    }

    fn model<'a>(&self, plant: &'a Plant, rules: &'a Rules, level: u32, flaw: Flaw) -> Abstraction<'a> {
        let mut model = Abstraction::new(plant, rules, self.errors, level).unwrap();
        flaw(&mut model);
        model
    }

    /// Follows simulated trials through the model. Gives how many steps it followed, or the one that it could not.
    fn follow_steps(&self, flaw: Flaw) -> Result<usize, String> {
        let rules = self.rules();
        let traces = trace(&self.world, &self.controller, &self.falsifier().anywhere(), 0..16).unwrap();
        let plant = self.plant();
        let mut count = 0;
        for level in [0, 3] {
            let mut model = self.model(&plant, &rules, level, flaw);
            for trace in &traces {
                count += follow(&mut model, trace).map_err(|step| format!("level {level}, step {step}"))?;
            }
        }
        Ok(count)
    }

    /// Each trial that crashes must pass through an unresolved start, on each grid. Gives how many crashed.
    fn cover_crashes(&self, flaw: Flaw) -> Result<usize, String> {
        let rules = self.rules();
        let plant = self.plant();
        // From the listed start if there is one, and else from anywhere.
        let trials = self.world.arena_trials(7);
        let outcomes = evaluate(&self.world, std::slice::from_ref(&self.controller), &trials, 0..512).unwrap().trials;
        let crashes = (0..512).filter(|&trial| outcomes[trial as usize].crashed).take(20);
        let traces: Vec<Trace> = crashes
            .flat_map(|trial| trace(&self.world, &self.controller, &trials, trial..trial + 1).unwrap())
            .collect();
        let mut within = None;
        let mut covered = 0;
        for level in (0..3).filter(|_| !traces.is_empty()) {
            let mut model = self.model(&plant, &rules, level, flaw);
            if model.check_listed_starts(&Limits::none()).is_err() {
                break;
            }
            let Ok(unresolved) =
                Reachability::analyse(&mut model, within.as_deref(), &Limits::new(f64::INFINITY, 4, &NoProgress))
            else {
                break;
            };
            let is_unresolved = |pose| {
                let (place, cell) = cell_of(&model.grid, pose);
                unresolved
                    .starts
                    .binary_search_by_key(&place, |&(place, _)| place)
                    .is_ok_and(|index| unresolved.starts[index].1.has(cell))
            };
            if let Some(missed) = traces.iter().find(|trace| !trace.steps.iter().any(|step| is_unresolved(step.pose))) {
                return Err(format!("level {level} clears the crash from {:?}", missed.steps[0].pose));
            }
            (within, covered) = (Some(unresolved.finer_places()), traces.len());
        }
        Ok(covered)
    }
}

/// Keeps each mode, and the heading of its cell, that fits the trial so far. There must always be one.
fn follow(model: &mut Abstraction, trace: &Trace) -> Result<usize, usize> {
    let rules = model.rules;
    let first = cell_of(&model.grid, trace.steps[0].pose).0.heading;
    let mut fitting: BTreeSet<(u32, i32)> =
        (0..).take_while(|&mode| rules.is_first(mode)).map(|mode| (mode, first)).collect();
    for (index, pair) in trace.steps.windows(2).enumerate() {
        let [(from, from_cell), (to, to_cell)] = [0, 1].map(|index| cell_of(&model.grid, pair[index].pose));
        let moved =
            [0, 1].map(|axis| (to.tile[axis] - from.tile[axis]) * cells::SIDE + to_cell[axis] - from_cell[axis]);
        let state = pair[0].state_and_rule.map_or(0, |(state, _)| state);
        for (mode, heading) in std::mem::take(&mut fitting) {
            let facing = glassbot_simulation::geometry::direction(pair[0].pose[2]);
            let is_in_cell =
                facing.dot(model.grid.middle_heading(heading)) >= libm::cos(model.grid.turn() / 2.0 + 6e-4);
            for link in rules.links_from[mode as usize].iter().filter(|_| is_in_cell) {
                let cell_move = &model.cell_moves[link.commands];
                let next = if model.moves[link.commands].drift.is_some() { heading } else { to.heading };
                let [least, most] = cell_move.headings;
                let fits = u32::from(rules.modes[mode as usize].state) == state
                    && rules.commands[rules.choices[link.choice].commands] == pair[0].commands
                    && (next - heading - least).rem_euclid(model.grid.headings) <= most - least
                    && cell_move.shifts[heading as usize]
                        .iter()
                        .zip(moved)
                        .all(|(&[low, high], by)| low <= by && by <= high)
                    && model.choosing(PoseTile { heading, ..from }, link.choice).has(from_cell);
                if fits {
                    fitting.insert((link.to, next));
                }
            }
        }
        if fitting.is_empty() {
            return Err(index);
        }
    }
    Ok(trace.steps.len() - 1)
}

#[test]
fn every_simulated_step_lies_within_the_bounds() {
    let follow = |seed| Case::new(seed).follow_steps(|_| ()).unwrap_or_else(|fault| panic!("case {seed}: {fault}"));
    let steps: usize = (0..CASES).map(follow).sum();
    println!("{steps} steps");
    assert!(steps > 400_000, "{steps}");
}

#[test]
fn no_grid_clears_the_way_of_a_crash() {
    let cover = |seed| Case::new(seed).cover_crashes(|_| ()).unwrap_or_else(|fault| panic!("case {seed}: {fault}"));
    let crashes: usize = (0..CASES / 2).map(cover).sum();
    println!("{crashes} crashes");
    assert!(crashes > 300, "{crashes}");
}

#[test]
fn nothing_proved_crashes_and_everything_refuted_does() {
    let mut counts = [0; 3];
    for seed in 0..CASES {
        let Case { world, controller, .. } = Case::new(seed);
        // The prover alone, so that no search can hide a false proof by finding the crash first.
        let falsifier = Falsifier::new(&world, &controller, seed);
        let limits = Limits::new(f64::INFINITY, 8, &NoProgress);
        let (errors, passes, unresolved_starts) = Default::default();
        let mut prover = Prover {
            falsifier: &falsifier,
            controller: &controller,
            errors,
            limits: &limits,
            passes,
            unresolved_starts,
        };
        let verdict = match prover.prove().unwrap() {
            ProofOutcome::Proved => {
                for trials in [falsifier.anywhere(), world.arena_trials(seed)] {
                    assert_eq!(summarise(&world, &controller, &trials, 1500).unwrap().crashes, 0, "case {seed}");
                }
                assert_eq!(
                    falsifier.falsify(&falsifier.find_near_misses(&limits).unwrap(), &limits),
                    Ok(None),
                    "case {seed}"
                );
                Verdict::Proved
            }
            ProofOutcome::Refuted(crash) => {
                assert!(falsifier.is_start(&crash.start()), "case {seed}");
                assert_eq!(summarise(&world, &controller, &crash.trials(), 1).unwrap().crashes, 1, "case {seed}");
                Verdict::Refuted
            }
            _ => Verdict::Unknown,
        };
        counts[verdict as usize] += 1;
    }
    println!("proved, refuted, unknown: {counts:?}");
    assert!(counts[0] >= CASES / 4 && counts[1] >= CASES / 5, "{counts:?}");
}

#[test]
fn each_weakened_bound_is_caught() {
    let in_steps: [(&str, Flaw); 4] = [
        ("rays leave only from a cell's centre", |model| model.grid.half_size = 0.0),
        ("rays point only along a cell's middle heading", |model| model.grid.half_turn = 0.0),
        ("moves fall a cell short", |model| {
            for [[_, most_x], _] in model.cell_moves.iter_mut().flat_map(|cell_move| &mut cell_move.shifts) {
                *most_x -= 1;
            }
        }),
        ("turns reach one heading only", |model| {
            for cell_move in &mut model.cell_moves {
                cell_move.headings[1] = cell_move.headings[0];
            }
        }),
    ];
    for (name, flaw) in in_steps {
        assert!((0..CASES).any(|seed| Case::new(seed).follow_steps(flaw).is_err()), "{name}");
    }
    let thin_body: Flaw = |model| model.free_space.safe_distance -= 0.008;
    assert!((0..CASES).any(|seed| Case::new(seed).cover_crashes(thin_body).is_err()), "the body is too thin");

    let forgotten: [(&str, Oversight); 6] = [
        ("sensor noise", |case| {
            for model in case.robot.sensor_models.values_mut() {
                model.noise_scale /= 2.0;
            }
        }),
        ("wheel noise", |case| case.robot.wheel_noise /= 2.0),
        ("sensor error", |case| case.errors.sensor /= 2.0),
        ("wheel error", |case| case.errors.wheel /= 2.0),
        ("delay", |case| case.robot.spread.delay = 0),
        ("arcs", |case| case.robot.motion = Default::default()),
    ];
    for (name, forget) in forgotten {
        let is_caught = |seed| {
            let mut case = Case::new(seed);
            let before = (case.robot.clone(), case.errors);
            forget(&mut case);
            before != (case.robot.clone(), case.errors) && case.follow_steps(|_| ()).is_err()
        };
        assert!((0..CASES).any(is_caught), "{name}");
    }
}

#[test]
fn a_long_timer_that_ends_in_a_crash_is_never_proved() {
    use glassbot_controllers::{Machine, Rule};
    let mut random = Random::new(1, 1);
    let mut task = examples::world(&mut random).task;
    (task.robot.wheel_noise, task.robot.spread) = Default::default();
    task.arenas[0].starts.clear();
    let world = World::new(task).unwrap();
    let inputs = examples::wild_machine(&world, &mut random).inputs;
    let verdict = |after, speeds| {
        let rules =
            vec![Rule { after, ..Rule::otherwise(&inputs, speeds, None) }, Rule::otherwise(&inputs, [300, -300], None)];
        let controller = Controller::Machine(Machine::table(inputs.clone(), 1.0, rules));
        Check { megabytes: 20, ..Check::default() }.decide(&world, &controller).unwrap().verdict
    };
    assert_eq!(verdict(60_000, [-300, 300]), Verdict::Proved);
    assert_eq!(verdict(20, [500, 500]), Verdict::Refuted);
    // The crash comes after the arena's last step, so it cannot be replayed.
    assert_eq!(verdict(60_000, [500, 500]), Verdict::Unknown);
}
