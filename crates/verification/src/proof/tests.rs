//! Tests of soundness: compares the proof with the simulator, on random arenas, robots and controllers.

mod follow;
mod mutations;

use super::plane::Plane;
use super::*;
use crate::{Check, Property, Verdict, examples};
use glassbot_controllers::{evaluate, summarise, trace};
use glassbot_simulation::task::{Arena, Robot, Spread, Track};
use glassbot_simulation::{NoProgress, Trace, Trials, World};

const CASES: u64 = 200;

struct Case {
    /// That of the property.
    world: World,
    controller: Controller,
    property: Property,
    /// The robot and the errors that the proof is told of.
    robot: Robot,
    errors: Errors,
    /// Which of the two models of a creeping robot is followed.
    sums_creep: bool,
}

/// Mutations that make the abstraction unsound, which the tests must catch.
#[derive(Clone, Copy)]
struct Flaw {
    plant: fn(&mut Plant),
    system: fn(&mut ClosedLoop),
    model: fn(&mut Abstraction),
    pruning: fn(&mut Pruning),
}

const SOUND: Flaw = Flaw { plant: |_| (), system: |_| (), model: |_| (), pruning: |_| () };

fn megabytes(megabytes: u64) -> Limits<'static> {
    Limits::new(f64::INFINITY, megabytes, &NoProgress)
}

impl Case {
    fn new(seed: u64) -> Self {
        let mut random = Random::new(seed, 0);
        let world = examples::world(&mut random);
        let mut robot = world.task.robot.clone();
        let mut errors = Errors::default();
        // A stated error must cover a robot whose spread is that large. An offset comes between the two gains.
        if random.chance(0.5) && robot.imperfections.are_none() {
            errors = Errors { sensor: robot.spread.sensor_gain, wheel: robot.spread.wheel_mismatch };
            robot.spread = Spread { delay: robot.spread.delay, ..Spread::default() };
        }
        Self {
            controller: examples::controller(&world, &mut random),
            world,
            property: Property::NoCrash,
            robot,
            errors,
            sums_creep: !seed.is_multiple_of(4),
        }
    }

    /// A case of staying in a zone or of reaching one, from a listed start in the zone or near it.
    fn with_zone(seed: u64) -> Option<Self> {
        let case = Self::new(seed);
        let mut random = Random::new(seed, 1);
        let zone = String::from("goal");
        let stays = random.chance(0.5);
        let property = if stays {
            Property::StayIn { zone }
        } else {
            Property::Reach { zone, within: 3 + random.below(12) as u32 }
        };
        let mut task = case.world.task.clone();
        let mut starts = (0..40).map(|trial| case.world.start_of(&case.falsifier().anywhere(), trial).unwrap());
        let is_promising = |start: &Start| {
            task.arenas[0].starts = vec![[start.x, start.y, start.heading_deg]];
            (task.arenas[0].jitter, task.arenas[0].heading_jitter) = (0.001, 2.0);
            let world = World::new(property.task(&task).unwrap()).unwrap();
            let first = trace(&world, &case.controller, &world.arena_trials(1), 0..1).unwrap().remove(0).outcome;
            if stays { first.steps > 2 } else { first.success }
        };
        starts.find(is_promising)?;
        Some(Self { world: World::new(property.task(&task).unwrap()).unwrap(), property, ..case })
    }

    fn falsifier(&self) -> Falsifier<'_> {
        Falsifier::new(&self.world, &self.controller, &self.property, 7)
    }

    /// Calls `work` with the rules and the closed loop. Few steps are counted, so that timers
    /// are also tested past that point.
    fn with_system<T: Default>(
        &self,
        flaw: Flaw,
        work: impl FnOnce(&Rules, &ClosedLoop) -> Result<T, String>,
    ) -> Result<T, String> {
        let rules = Rules::new(&self.controller, 2, &Limits::none()).unwrap();
        let task = Task { robot: self.robot.clone(), ..self.world.task.clone() };
        let mut plant = Plant::new(&task, &self.world.layouts[0], &self.property, self.errors);
        (flaw.plant)(&mut plant);
        let Ok(mut system) = ClosedLoop::new(&plant, &rules, self.sums_creep, &Limits::none()) else {
            return Ok(T::default());
        };
        (flaw.system)(&mut system);
        work(&rules, &system)
    }

    /// Follows simulated trials through the coarsest, a middle and the finest grid. Gives how many steps it followed.
    fn follow_steps(&self, flaw: Flaw) -> Result<usize, String> {
        let traces = trace(&self.world, &self.controller, &self.falsifier().anywhere(), 0..12).unwrap();
        self.with_system(flaw, |rules, system| {
            let mut count = 0;
            for level in [0, 3, LEVELS - 1] {
                let mut model = Abstraction::new(system, level, 0, &Limits::none()).unwrap();
                (flaw.model)(&mut model);
                for trace in &traces {
                    count +=
                        follow::states(&model, rules, trace).map_err(|fault| format!("level {level}: {fault}"))?.len();
                }
            }
            Ok(count)
        })
    }

    fn failures(&self, trials: &Trials) -> Vec<Trace> {
        let outcomes = evaluate(&self.world, std::slice::from_ref(&self.controller), trials, 0..256).unwrap().trials;
        let mut failed: Vec<u64> =
            (0..256).filter(|&trial| self.property.is_broken_by(&outcomes[trial as usize])).collect();
        failed.sort_by_key(|&trial| outcomes[trial as usize].steps);
        failed
            .iter()
            .take(12)
            .flat_map(|&trial| trace(&self.world, &self.controller, trials, trial..trial + 1).unwrap())
            .collect()
    }

    /// No grid may prove a case that fails, promise more safe steps than a trial has, or rule out any step of a crash.
    /// Gives how many failures it held against how many grids.
    fn cover_failures(&self, flaw: Flaw, mut pruning: Pruning) -> Result<usize, String> {
        // From the listed start if there is one, and else from anywhere.
        let traces = self.failures(&self.world.arena_trials(7));
        self.with_system(flaw, |rules, system| {
            let (mut count, limits) = (0, megabytes(8));
            for level in (0..LEVELS).filter(|_| !traces.is_empty() && system.check_starts(&limits).is_ok()) {
                let Ok(mut model) = Abstraction::new(system, level, pruning.bytes(), &limits) else { break };
                (flaw.model)(&mut model);
                for trace in traces.iter().filter(|_| self.property.is_no_crash()) {
                    let is_ruled_out = |state: &follow::State| {
                        let (mut plane, (tile, cell)) = (Plane::new(&model, state.heading), state.tile_and_cell());
                        let place = plane.place(model.site(tile).unwrap());
                        plane.ruled_out(place, state.mode, &pruning.ruled_out).has(cell)
                    };
                    // A path of the relation ends at its first pose that is too near a wall.
                    let clear = trace.steps.iter().take_while(|step| follow::is_clear(system, step.pose)).count();
                    let path = follow::states(&model, rules, trace)?;
                    if path.iter().take(clear + 1).any(|fitting| fitting.iter().all(is_ruled_out)) {
                        return Err(format!("level {level} rules out the crash from {:?}", trace.steps[0].pose));
                    }
                }
                let Ok(analysis) = analyse(&model, &mut pruning, &limits) else { break };
                (flaw.pruning)(&mut pruning);
                let quickest = &traces[0].outcome;
                let is_late = matches!(self.property, Property::Reach { .. }) && !quickest.crashed;
                if analysis.doubt.is_none_or(|doubt| doubt.safe_steps >= quickest.steps && !is_late) {
                    return Err(format!("level {level} clears the failure from {:?}", traces[0].steps[0].pose));
                }
                count += traces.len();
            }
            Ok(count)
        })
    }

    /// The prover alone, so that no search can hide a false proof by finding the failure first.
    fn verdict(&self, seed: u64) -> Verdict {
        let Self { world, controller, property, .. } = self;
        let (falsifier, limits) = (self.falsifier(), megabytes(8));
        let prover =
            Prover { falsifier: &falsifier, task: &world.task, controller, errors: Errors::default(), limits: &limits };
        let mut findings = Findings::default();
        match prover.prove(&mut findings).unwrap() {
            ProofOutcome::Proved => {
                for trials in [falsifier.anywhere(), world.arena_trials(seed)] {
                    for outcome in evaluate(world, std::slice::from_ref(controller), &trials, 0..1000).unwrap().trials {
                        assert!(!property.is_broken_by(&outcome), "case {seed}");
                        assert!(findings.arrival_steps.is_none_or(|most| outcome.steps <= most), "case {seed}");
                    }
                }
                assert_eq!(
                    falsifier.falsify(&falsifier.find_near_misses(&limits).unwrap(), &limits),
                    Ok(None),
                    "case {seed}"
                );
                Verdict::Proved
            }
            ProofOutcome::Refuted(found) => {
                assert!(falsifier.is_start(&found.start()), "case {seed}");
                let replayed = summarise(world, controller, &found.trials(), 1).unwrap();
                assert!(replayed.crashes == 1 || !property.is_no_crash() && replayed.successes == 0, "case {seed}");
                Verdict::Refuted
            }
            ProofOutcome::Unknown(..) => Verdict::Unknown,
        }
    }
}

/// Each seed's case of crashes, and its case with a zone if it has one.
fn cases(count: u64) -> impl Iterator<Item = (u64, Case)> {
    (0..count).flat_map(|seed| {
        [Some(Case::new(seed)), Case::with_zone(seed)].into_iter().flatten().map(move |case| (seed, case))
    })
}

fn sum_over(count: u64, test: impl Fn(&Case) -> Result<usize, String>) -> usize {
    cases(count)
        .map(|(seed, case)| test(&case).unwrap_or_else(|fault| panic!("case {seed}, {:?}: {fault}", case.property)))
        .sum()
}

#[test]
fn every_simulated_step_lies_within_the_bounds() {
    let steps = sum_over(CASES, |case| case.follow_steps(SOUND));
    println!("{steps} steps");
    assert!(steps > 400_000, "{steps}");
}

#[test]
fn every_start_on_a_track_is_one_of_the_proofs() {
    let follow = |seed| {
        let case = Case::new(seed);
        let mut task = case.world.task.clone();
        let line = vec![[0.08, 0.08], [0.17, 0.09], [0.16, 0.14], [0.1, 0.13]];
        let track = Some(Track { line, width: 0.01, closed: seed % 2 == 0, shade: 0.0 });
        task.arenas = vec![Arena {
            bounds: [0.0, 0.0, 0.3, 0.3],
            steps: 20,
            track,
            jitter: 0.002,
            heading_jitter: 5.0,
            ..Arena::default()
        }];
        let property = Property::StayIn { zone: "track".into() };
        let world = World::new(property.task(&task).unwrap()).unwrap();
        Case { world, property, ..case }.follow_steps(SOUND).unwrap_or_else(|fault| panic!("case {seed}: {fault}"))
    };
    assert!((0..20).map(follow).sum::<usize>() > 1000);
}

#[test]
fn no_grid_clears_the_way_of_a_failure() {
    let failures = sum_over(CASES / 3, |case| case.cover_failures(SOUND, Pruning::default()));
    println!("{failures} failures");
    assert!(failures > 500, "{failures}");
}

/// These arenas are too small for a search to stop early by itself.
#[test]
fn no_grid_clears_the_way_of_a_failure_if_its_search_stops_early() {
    let failures = sum_over(CASES / 3, |case| {
        let mut pruning = Pruning::default();
        pruning.tiles_per_grid = 0;
        case.cover_failures(SOUND, pruning)
    });
    assert!(failures > 500, "{failures}");
}

#[test]
fn nothing_proved_fails_and_everything_refuted_does() {
    // For no crash, staying and reaching: how many are proved, refuted and unknown.
    let mut counts = [[0; 3]; 3];
    let mut proved_imperfect = 0;
    for (seed, case) in cases(CASES) {
        let kind = match case.property {
            Property::NoCrash => 0,
            Property::StayIn { .. } => 1,
            Property::Reach { .. } => 2,
        };
        let verdict = case.verdict(seed);
        counts[kind][verdict as usize] += 1;
        proved_imperfect += u32::from(verdict == Verdict::Proved && !case.robot.imperfections.are_none());
    }
    println!("proved, refuted, unknown: {counts:?}, and {proved_imperfect} proved of imperfect robots");
    assert!(counts[0][0] >= CASES / 10 && proved_imperfect >= 20, "{counts:?}");
    assert!(counts.iter().all(|&[proved, refuted, _]| proved >= 3 && refuted >= 3), "{counts:?}");
}

#[test]
fn a_verdict_is_the_same_on_any_number_of_threads() {
    for (seed, case) in cases(8) {
        let check = Check { property: case.property.clone(), megabytes: 1 + seed, ..Check::default() };
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let decision = pool.install(|| check.decide(&case.world, &case.controller).unwrap());
            (decision.reason, decision.proof)
        });
        assert_eq!(one, three, "case {seed}");
    }
}

#[test]
fn a_long_timer_that_ends_in_a_crash_is_never_proved() {
    use glassbot_controllers::{Machine, Rule};
    let mut random = Random::new(1, 1);
    let mut task = examples::world(&mut random).task;
    (task.robot.wheel_noise, task.robot.spread, task.robot.imperfections, task.robot.body) = Default::default();
    task.arenas[0].drops.clear();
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
