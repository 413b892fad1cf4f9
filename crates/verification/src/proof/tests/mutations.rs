//! Weakens each bound in turn. The tests of soundness must notice.

use super::super::patches::Patch;
use super::*;
use glassbot_simulation::geometry::Point;
use glassbot_simulation::task::{Imperfection, Interval, Shape};

/// Hides some of the simulated noise or error from the prover.
type Oversight = Box<dyn Fn(&mut Case)>;

fn of_plant(plant: fn(&mut Plant)) -> Flaw {
    Flaw { plant, ..SOUND }
}

fn of_model(model: fn(&mut Abstraction)) -> Flaw {
    Flaw { model, ..SOUND }
}

fn everywhere() -> Patch {
    Patch::new([&Shape::from_box([-1.0, -1.0, 1.0, 1.0])])
}

#[test]
fn each_weakened_bound_is_caught() {
    let flaws = [
        ("a cell is only its centre", of_model(|model| model.grid.half_size = 0.0)),
        ("a cell has only its middle heading", of_model(|model| model.grid.half_turn = 0.0)),
        ("moves are not rounded outward", of_model(|model| model.moves.iter_mut().for_each(|it| it.half_cell = 0.0))),
        (
            "turns reach one heading",
            of_model(|model| model.moves.iter_mut().for_each(|it| it.headings[1] = it.headings[0])),
        ),
        (
            "creep does not widen cells",
            of_model(|model| model.grid.half_size = model.grid.size / 2.0 + model.grid.rounding),
        ),
        (
            "creep is never added",
            Flaw { system: |system| system.modes.arrivals.iter_mut().for_each(|it| it.bounds.owed = 0.0), ..SOUND },
        ),
        (
            "a robot that halts does not roll on",
            of_model(|model| {
                let modes = &model.system.modes;
                for &arrival in &modes.arrivals_at[modes.modes.len()] {
                    model.moves[arrival].length = model.moves[arrival].length.map(|length| length / 4.0);
                }
            }),
        ),
        ("the wheels are nearer the middle", of_plant(|plant| plant.robot.half_axle *= 0.8)),
        ("patches lie in the other order", of_plant(|plant| plant.arena.paints.reverse())),
        (
            "lights are a little aside",
            of_plant(|plant| plant.arena.lights.iter_mut().flatten().for_each(|it| *it = *it + Point::new(0.002, 0.0))),
        ),
        ("jitter is smaller", of_plant(|plant| plant.arena.listed_starts.jitter /= 2.0)),
        (
            "starts keep further from the walls",
            of_plant(|plant| plant.clearance = plant.clearance.map(|it| it + 0.002)),
        ),
        (
            "the zone to stay in is larger",
            of_plant(|plant| {
                if let Aim::StayIn(zone) = &mut plant.aim {
                    *zone = everywhere();
                }
            }),
        ),
        (
            "the zone to reach is larger",
            of_plant(|plant| {
                if let Aim::Reach(zone, _) = &mut plant.aim {
                    *zone = everywhere();
                }
            }),
        ),
    ];
    let mut missed: Vec<&str> = flaws
        .iter()
        .filter(|(_, flaw)| cases(8 * CASES).all(|(_, case)| case.follow_steps(*flaw).is_ok()))
        .map(|flaw| flaw.0)
        .collect();
    let thin_body = Flaw { system: |system| system.distances.safe -= 0.008, ..SOUND };
    let next_heading = |pruning: &mut Pruning| pruning.ruled_out.iter_mut().for_each(|cells| cells.rotate_left(1));
    let turned = Flaw { pruning: next_heading, ..SOUND };
    for (name, flaw) in [("the body is too thin", thin_body), ("cells are ruled out in the next heading", turned)] {
        missed.extend(
            cases(CASES).all(|(_, case)| case.cover_failures(flaw, Pruning::default()).is_ok()).then_some(name),
        );
    }
    assert!(missed.is_empty(), "{missed:?}");
}

#[test]
fn each_error_that_the_prover_is_not_told_of_is_caught() {
    let mut oversights: Vec<(String, Oversight)> = vec![
        (
            "sensor noise".into(),
            Box::new(|case| case.robot.sensor_models.values_mut().for_each(|model| model.noise_scale /= 2.0)),
        ),
        ("wheel noise".into(), Box::new(|case| case.robot.wheel_noise /= 2.0)),
        ("sensor error".into(), Box::new(|case| case.errors.sensor /= 2.0)),
        ("wheel error".into(), Box::new(|case| case.errors.wheel /= 2.0)),
        ("delay".into(), Box::new(|case| case.robot.spread.delay = 0)),
        ("arcs".into(), Box::new(|case| case.robot.motion = Default::default())),
    ];
    for kind in
        Imperfection::ALL.into_iter().filter(|kind| !matches!(kind, Imperfection::Drift | Imperfection::Odometer))
    {
        // Only the worst case of slip and dropouts counts. Each other range loses one half, and then the other.
        let is_noise = matches!(kind, Imperfection::Slip | Imperfection::Dropout);
        for half in if is_noise { &["all"][..] } else { &["lower", "upper"] } {
            let forget = move |case: &mut Case| {
                let Some(Interval { low, high }) = case.robot.imperfections.0.get_mut(&kind) else { return };
                match *half {
                    "lower" => *low = (*low + *high) / 2.0,
                    "upper" => *high = (*low + *high) / 2.0,
                    _ => (*low, *high) = (0.0, 0.0),
                }
            };
            oversights.push((format!("{}, {half}", kind.key()), Box::new(forget)));
        }
    }
    for seed in 0..4 * CASES {
        let mut case = Case::new(seed);
        let told = (case.robot.clone(), case.errors);
        oversights.retain(|(_, forget)| {
            (case.robot, case.errors) = told.clone();
            forget(&mut case);
            told == (case.robot.clone(), case.errors) || case.follow_steps(SOUND).is_ok()
        });
        if oversights.is_empty() {
            return;
        }
    }
    panic!("{:?}", Vec::from_iter(oversights.iter().map(|oversight| &oversight.0)));
}
