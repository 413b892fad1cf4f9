use crate::reference::Walls;
use crate::support::*;
use glassbot_simulation::task::Combine;
use glassbot_simulation::{Block, Random, World};

#[test]
fn rays_agree_with_brute_force() {
    let mut random = Random::new(1, 0);
    let mut hits = 0;
    for case in 0..150 {
        let mut task = task("");
        task.arenas = vec![random_arena(&mut random)];
        task.robot.sensors = parse(
            "[{ name = 'a', model = 'ray', x = 0.03, y = -0.02, angle = -20 }, { name = 'b', model = 'ray', x = -0.04, angle = 100 }]",
        );
        task.robot.sensor_models[0].rays = 3;
        task.robot.sensor_models[0].cone = 40.0;
        task.test.clearance = 0.0;
        let walls = Walls::of(&task.arenas[0]);
        let world = World::new(task).unwrap();
        let block = block(&world, &world.test_trials(case), 100);
        for (lane, (index, sensor)) in
            (0..100).flat_map(|lane| world.task.robot.sensors.iter().enumerate().map(move |sensor| (lane, sensor)))
        {
            let [x, y, heading] = block.pose(lane);
            let (sin, cos) = heading.to_radians().sin_cos();
            let origin = [x + sensor.x * cos - sensor.y * sin, y + sensor.x * sin + sensor.y * cos];
            // Within rounding of a corner, either side of it is right.
            let expected = [-3e-6, 0.0, 3e-6].map(|nudge| {
                [-20.0, 0.0, 20.0]
                    .map(|ray| walls.ray(origin, (heading + sensor.angle + ray).to_radians() + nudge, 0.3))
                    .into_iter()
                    .fold(0.3, f64::min)
            });
            let reading = f64::from(block.reading(lane, index));
            let low = expected.into_iter().fold(0.3, f64::min);
            let high = expected.into_iter().fold(0.0, f64::max);
            assert!(
                (low - 1e-5..=high + 1e-5).contains(&reading),
                "case {case}, lane {lane}: {reading} against {expected:?}"
            );
            hits += usize::from(reading < 0.29);
        }
    }
    assert!(hits > 10_000, "only {hits} rays hit");
}

/// Grouped sensors may share one table lookup, and unused ones go unread. Neither may show.
#[test]
fn inputs_and_formulas_get_what_each_sensor_reads() {
    let tables = [
        "response = [[0, 100], [0.1, 40], [0.3, 0]]",
        "response = [[0, 0], [0.3, 100]]",
        "response = [[0, 0], [0.1, 100], [0.3, 10]]",
        "response = [[0, 0], [0.3, 100]], nothing = 0",
        "response = [[0, 100, 0.2], [0.3, 0, 0.2]]",
    ];
    let mut random = Random::new(3, 0);
    for case in 0..300 {
        let mut task = task("walls = [{ box = [0.3, 0.3, 0.5, 0.6] }, { circle = [0.7, 0.7, 0.05] }]");
        let mut model = || format!("{{ kind = 'distance', {} }}", random.pick(&tables));
        task.robot.sensor_models = parse(&format!("{{ usual = {}, odd = {} }}", model(), model()));
        let mut sensor = |index| {
            let model = if random.chance(0.1) { "odd" } else { "usual" };
            format!("{{ name = 's{index}', model = '{model}', angle = {} }},", index * 50)
        };
        task.robot.sensors = parse(&format!("[{}]", (0..7).map(&mut sensor).collect::<String>()));
        let mut input = |index| {
            let first = random.below(5);
            let combine = *random.pick(&["max", "min", "mean"]);
            let sensors: String = (first..=first + random.below(3)).map(|sensor| format!("'s{sensor}',")).collect();
            format!("{{ name = 'i{index}', sensors = [{sensors}], combine = '{combine}' }},")
        };
        task.robot.inputs = parse(&format!("[{}{}]", input(0), input(1)));
        let named = random.below(7);
        task.score.parts = parse(&format!("{{ near = 'proximity', named = 's{named}' }}"));
        task.robot.spread.sensor_gain = if random.chance(0.1) { 0.2 } else { 0.0 };
        let world = World::new(task).unwrap();
        let robot = &world.task.robot;
        let trials = world.test_trials(case);
        let lanes = Vec::from_iter(0..20);

        let every = block(&world, &trials, lanes.len());
        let mut needed = Block::new(&world, lanes.len(), 0);
        for &lane in &lanes {
            needed.reset(lane, &trials, lane as u64).unwrap();
        }
        needed.sense();
        needed.act();
        let outcomes = needed.outcomes(&lanes).unwrap();
        let mut exact = world.task.clone();
        exact.robot.spread.sensor_gain = 0.0;
        for model in exact.robot.sensor_models.values_mut() {
            *model = parse("{ kind = 'distance', response = [[0, 0], [0.3, 0.3]] }");
        }
        let exact = World::new(exact).unwrap();
        let distances = block(&exact, &trials, lanes.len());
        for &lane in &lanes {
            let assert_near = |got: f32, expected: f32| assert!((got - expected).abs() < 1e-4, "case {case}");
            for (index, input) in robot.inputs.iter().enumerate() {
                let readings = robot.sensors_of(input).into_iter().map(|sensor| {
                    let is_sonar = robot.model_of(&robot.sensors[sensor]).nothing == Some(0.0);
                    let reading = every.reading(lane, sensor);
                    if is_sonar && reading == 0.0 && input.sensors.len() > 1 { 100.0 } else { reading }
                });
                let expected = match input.combine {
                    Combine::Max => readings.fold(f32::MIN, f32::max),
                    Combine::Min => readings.fold(f32::MAX, f32::min),
                    Combine::Mean => readings.sum::<f32>() / input.sensors.len() as f32,
                };
                assert_near(needed.input(lane, index), expected);
                assert_eq!(needed.input(lane, index), every.input(lane, index));
            }
            let proximity = |sensor: usize| {
                let model = robot.model_of(&robot.sensors[sensor]);
                let share = every.reading(lane, sensor) / 100.0;
                if model.folds_back() {
                    model.reading_at(f64::from(distances.reading(lane, sensor)).max(0.1)) as f32 / 100.0
                } else if model.nothing == Some(share.into()) {
                    0.0
                } else if model.reads_more_when_near() {
                    share
                } else {
                    1.0 - share
                }
            };
            // A sonar's gain is not in its proximity.
            if robot.spread.sensor_gain == 0.0 || robot.sensor_models.values().all(|model| model.nothing.is_none()) {
                assert_near(outcomes.parts_of(lane)[0], (0..7).map(proximity).fold(0.0, f32::max));
            }
            assert_near(outcomes.parts_of(lane)[1], every.reading(lane, named));
        }
    }
}

#[test]
fn no_ray_slips_through_a_corner() {
    let world = World::new(task("walls = [{ box = [0.5, 0.5, 0.7, 0.7] }]")).unwrap();
    let mut random = Random::new(2, 0);
    for _ in 0..2000 {
        let angle = random.between(1.0, 89.0_f64);
        let distance = random.between(0.05, 0.25);
        let dx = distance * angle.to_radians().cos();
        let dy = distance * angle.to_radians().sin();
        for pose in [[0.5 - dx, 0.5 - dy, angle], [1.0 - dx, 1.0 - dy, angle]] {
            let reading = block(&world, &given(pose), 1).reading(0, 0);
            assert!((f64::from(reading) - distance).abs() < 1e-4, "{pose:?}: {reading}");
        }
    }
}

#[test]
fn a_ray_along_a_wall_hits_that_wall_or_nothing() {
    for wall in ["box = [0.5, 0.5, 0.6, 0.7]", "segment = [0.5, 0.5, 0.6, 0.5]"] {
        let world = World::new(task(&format!("walls = [{{ {wall} }}]"))).unwrap();
        for heading in [0.0, 1e-6, -1e-6, 1e-4, -1e-4] {
            let reading = block(&world, &given([0.4, 0.5, heading]), 1).reading(0, 0);
            assert!((0.0999..=0.2001).contains(&reading) || reading == 0.3, "{wall}, {heading}: {reading}");
        }
    }
}

#[test]
fn the_response_table_is_interpolated_and_rounded_down() {
    let mut task = task("");
    task.robot.sensor_models[0] =
        parse("{ kind = 'distance', whole = true, nothing = 7, response = [[0.05, 1000], [0.1, 500], [0.3, 100]] }");
    let world = World::new(task).unwrap();
    for (distance, expected) in [(0.045, 1000.0), (0.07495, 750.0), (0.1999, 300.0), (0.31, 7.0)] {
        assert_eq!(block(&world, &given([1.0 - distance, 0.5, 0.0]), 1).reading(0, 0), expected);
    }
}

#[test]
fn a_light_is_seen_inside_the_cone_unless_a_wall_hides_it() {
    let mut task = task(
        "lights = [{ at = [0.5, 0.5] }]\nwalls = [{ segment = [0.4, 0.6, 0.6, 0.6] }, { circle = [0.65, 0.5, 0.01] }]",
    );
    task.robot.sensor_models[0] = parse("{ kind = 'light', cone = 40, nothing = -1, response = [[0, 0], [0.4, 0.4]] }");
    let world = World::new(task).unwrap();
    let cases = [
        ([0.2, 0.5, 19.0], 0.3),
        ([0.2, 0.5, 21.0], -1.0),
        ([0.2, 0.5, 180.0], -1.0),
        ([0.05, 0.5, 0.0], -1.0),
        ([0.5, 0.8, -90.0], -1.0),
        ([0.8, 0.5, 180.0], -1.0),
        ([0.5, 0.3, 90.0], 0.2),
    ];
    for (pose, expected) in cases {
        assert!((block(&world, &given(pose), 1).reading(0, 0) - expected).abs() < 1e-6, "{pose:?}");
    }
}

#[test]
fn a_light_on_a_wall_is_seen_from_all_over_the_room() {
    let mut task = task("lights = [{ at = [0.9, 0.37] }]\nwalls = [{ box = [0.9, 0, 1, 1] }]");
    task.robot.sensor_models[0] = parse("{ kind = 'light', cone = 360, nothing = -1, response = [[0, 0], [2, 2]] }");
    let world = World::new(task).unwrap();
    let block = block(&world, &world.test_trials(1), 1000);
    assert_eq!((0..1000).filter(|&lane| block.reading(lane, 0) < 0.0).count(), 0);
}

#[test]
fn floor_sensors_read_the_top_patch_of_their_own_layout() {
    let mut task = task(
        "patches = [{ box = [0, 0, 0.5, 1], shade = 0.5 }]\nlayouts = [{}, { patches = [{ line = [[0.2, 0.1], [0.2, 0.9]], width = 0.02 }] }]",
    );
    task.robot.sensors[0].x = 0.1;
    task.robot.sensor_models[0] = parse("{ kind = 'floor', response = [[0, 0], [1, 100]] }");
    let world = World::new(task).unwrap();
    for (x, expected) in [(0.1, [50.0, 0.0]), (0.12, [50.0, 50.0]), (0.45, [100.0, 100.0])] {
        let block = block(&world, &given([x, 0.5, 0.0]), 2);
        assert_eq!([block.reading(0, 0), block.reading(1, 0)], expected);
    }
}

#[test]
fn a_bumper_is_pressed_by_a_wall_on_its_own_side() {
    let mut task = task("");
    task.trial.contact = parse("'block'");
    task.robot.sensors = parse("[{ name = 'front', model = 'ray' }, { name = 'back', model = 'ray', angle = 180 }]");
    task.robot.sensor_models[0] = parse("{ kind = 'bumper', cone = 90, response = [[0, -1], [1, 1]] }");
    let world = World::new(task).unwrap();
    let mut block = block(&world, &given([0.93, 0.5, 0.0]), 1);
    for expected in [[-1.0, -1.0], [1.0, -1.0]] {
        step(&mut block, [0.02, 0.02]);
        assert_eq!([block.reading(0, 0), block.reading(0, 1)], expected);
    }
}

#[test]
fn levels_that_the_body_keeps_out_of_reach_are_named() {
    let mut task = task("");
    task.robot.levels = parse("{ INSIDE = 0, NEAR = 0.03, FAR = 0.2, BEYOND = 0.4 }");
    let impossible: Vec<String> = task.robot.impossible_levels().into_iter().map(|(_, level)| level).collect();
    assert_eq!(impossible, ["INSIDE", "BEYOND"]);
}
