use crate::support::*;
use glassbot_simulation::World;

const LANES: usize = 2000;

fn mean_and_deviation(values: &[f64]) -> (f64, f64) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (mean, (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64).sqrt())
}

#[test]
fn sensor_noise_has_the_stated_spread_and_no_correlation() {
    let mut task = task("");
    task.robot.sensors = parse("[{ name = 'a', model = 'ray' }, { name = 'b', model = 'ray' }]");
    task.robot.sensor_models[0] =
        parse("{ kind = 'distance', noise = 5, response = [[0, 1000, 0.02], [0.4, 0, 0.06]] }");
    let world = World::new(task).unwrap();
    let mut block = block(&world, &given([0.8, 0.5, 0.0]), LANES);
    let mut errors = [Vec::new(), Vec::new()];
    for _ in 0..50 {
        for lane in 0..LANES {
            for (sensor, errors) in errors.iter_mut().enumerate() {
                errors.push(f64::from(block.reading(lane, sensor)) - 500.0);
            }
        }
        step(&mut block, [0.0; 2]);
    }
    // 4% of 500, and 5 more.
    let (mean, deviation) = mean_and_deviation(&errors[0]);
    let [a, b] = &errors;
    assert!(mean.abs() < 0.3 && (deviation - 25.0).abs() < 0.25, "{mean}, {deviation}");
    let within_one = a.iter().filter(|error| error.abs() < 25.0).count() as f64 / a.len() as f64;
    assert!((within_one - 0.675).abs() < 0.02, "{within_one}");
    for (what, other) in [("sensors", &b[..]), ("trials", &a[1..]), ("steps", &a[LANES..])] {
        let correlation = a.iter().zip(other).map(|(a, b)| a * b).sum::<f64>() / other.len() as f64 / 625.0;
        assert!(correlation.abs() < 0.015, "between {what}: {correlation}");
    }
}

#[test]
fn wheel_noise_and_mismatch_have_the_stated_spread() {
    // A step is the mean of two wheels. A uniform spread of +-a has a deviation of a / sqrt(3).
    for (noise, mismatch, deviation) in [(0.1, 0.0, 0.1), (0.0, 0.2, 0.2 / 3_f64.sqrt())] {
        let mut task = task("");
        task.robot.wheel_noise = noise;
        task.robot.spread.wheel_mismatch = mismatch;
        let world = World::new(task).unwrap();
        let mut block = block(&world, &given([0.5, 0.5, 0.0]), 10 * LANES);
        step(&mut block, [0.01; 2]);
        let lengths: Vec<f64> =
            (0..10 * LANES).map(|lane| block.pose(lane)).map(|[x, y, _]| (x - 0.5).hypot(y - 0.5) / 0.01).collect();
        let (mean, measured) = mean_and_deviation(&lengths);
        assert!(
            (mean - 1.0).abs() < 0.003 && (measured * 2_f64.sqrt() / deviation - 1.0).abs() < 0.02,
            "{mean}, {measured}"
        );
    }
}

#[test]
fn each_trial_keeps_its_own_delay_and_sensor_gain() {
    let mut task = task("");
    task.robot.spread.delay = 2;
    task.robot.spread.sensor_gain = 0.2;
    let world = World::new(task).unwrap();
    let mut block = block(&world, &given([0.8, 0.5, 0.0]), LANES);
    let gains: Vec<f64> = (0..LANES).map(|lane| f64::from(block.reading(lane, 0)) / 0.2).collect();
    for _ in 0..5 {
        step(&mut block, [0.01; 2]);
    }
    let mut delays = [0; 3];
    for (lane, gain) in gains.iter().enumerate() {
        let x = block.pose(lane)[0];
        delays[((0.85 - x) / 0.01).round() as usize] += 1;
        assert!((0.8..1.2).contains(gain) && (f64::from(block.reading(lane, 0)) - gain * (1.0 - x)).abs() < 1e-5);
    }
    assert!(delays.iter().all(|count| (600..740).contains(count)), "{delays:?}");
    let (_, deviation) = mean_and_deviation(&gains);
    assert!((deviation - 0.2 / 3_f64.sqrt()).abs() < 0.005);
}

#[test]
fn a_sonar_out_of_range_gives_exactly_its_reading_for_no_echo() {
    let cases = [
        ("nothing = 0, response = [[0.02, 20, 0.1], [0.3, 300, 0.1]]", 0.0),
        ("nothing = 5, whole = true, response = [[0.02, 20, 0.1], [0.3, 300, 0.1]]", 5.0),
        ("nothing = 400, response = [[0.02, 300, 0.1], [0.3, 20, 0.1]]", 400.0),
        ("response = [[0.02, 20], [0.3, 300], [0.31, 0], [0.55, 0]]", 0.0),
    ];
    for (table, no_echo) in cases {
        let mut task = task("");
        task.robot.sensor_models[0] = parse(&format!("{{ kind = 'distance', noise = 10, {table} }}"));
        task.robot.spread.sensor_gain = 0.2;
        let world = World::new(task).unwrap();
        let readings_at = |distance: f64| -> Vec<f64> {
            let block = block(&world, &given([1.0 - distance, 0.5, 0.0]), LANES);
            (0..LANES).map(|lane| f64::from(block.reading(lane, 0))).collect()
        };
        for distance in [0.4, 0.9] {
            assert!(readings_at(distance).iter().all(|&reading| reading == no_echo), "{table} at {distance}");
        }
        let (_, deviation) = mean_and_deviation(&readings_at(0.15));
        assert!(deviation > 10.0, "{table} lost its noise in range");
    }
}
