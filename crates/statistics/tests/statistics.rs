//! The statistics against SciPy's recorded answers, and against their own promises.

use glassbot_simulation::Random;
use glassbot_statistics::*;
use serde_json::Value;

fn cases(name: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(include_str!("data/scipy.json")).unwrap();
    let cases = all[name].as_array().unwrap().clone();
    assert!(cases.len() > 5);
    cases
}

fn numbers(value: &Value) -> Vec<f64> {
    serde_json::from_value(value.clone()).unwrap()
}

#[track_caller]
fn assert_near(ours: f64, theirs: &Value, relative: f64) {
    let theirs = theirs.as_f64().unwrap();
    assert!((ours - theirs).abs() <= relative * theirs.abs(), "{ours} against SciPy's {theirs}");
}

#[test]
fn rank_tests_agree_with_scipy() {
    for case in cases("ranks") {
        let (first, second) = (numbers(&case["first"]), numbers(&case["second"]));
        let (test, reversed) = (mann_whitney(&first, &second), mann_whitney(&second, &first));
        assert_near(test.u, &case["u"], 0.0);
        assert_near(test.p, &case["p"], 1e-9);
        assert_eq!(test.p, reversed.p);
        assert!((test.effect + reversed.effect - 1.0).abs() < 1e-12);
    }
}

#[test]
fn medians_and_their_intervals_agree_with_scipy() {
    for case in cases("medians") {
        let sample = numbers(&case["sample"]);
        for (place, share) in [0.25, 0.5, 0.75].into_iter().enumerate() {
            assert_near(quantile(&sample, share), &case["quartiles"][place], 1e-12);
        }
        // The draws differ, so the ends may differ by a neighbour in the sample.
        let (ours, theirs) = (bootstrap(&sample, median, 0.95), numbers(&case["interval"]));
        let rank = |end: f64| sample.iter().filter(|&&value| value < end - 1e-9).count();
        for (ours, theirs) in [ours.low, ours.high].into_iter().zip(theirs) {
            assert!(rank(ours).abs_diff(rank(theirs)) <= 1, "{ours} against SciPy's {theirs}");
        }
    }
}

#[test]
fn rate_intervals_and_sign_tests_agree_with_scipy() {
    for case in cases("rates") {
        let [events, trials] = ["events", "trials"].map(|key| case[key].as_u64().unwrap());
        let [low, high] = rate_interval(events, trials, 0.95);
        assert_near(low, &case["interval"][0], 1e-5);
        assert_near(high, &case["interval"][1], 1e-7);
        assert_near(sign_test(events, trials - events), &case["p"], 1e-9);
    }
}

#[test]
fn equal_values_and_never_make_no_nan() {
    assert_eq!(mann_whitney(&[1.0; 30], &[1.0; 30]), RankTest { u: 450.0, p: 1.0, effect: 0.5 });
    assert_eq!(sign_test(0, 0), 1.0);
    let never = f64::INFINITY;
    assert_eq!(median(&[never, 1.0, 2.0]), 2.0);
    assert_eq!(median(&[never, 1.0]), never);
    assert_eq!(bootstrap(&[1.0, never, never], median, 0.95), Estimate { value: never, low: 1.0, high: never });
    assert_eq!(mann_whitney(&[never, never], &[1.0, never]).effect, 0.75);
}

#[test]
fn holm_steps_down_and_keeps_the_order() {
    assert_eq!(holm(&[0.125, 0.5, 0.03125, 0.15625]), [0.375, 0.5, 0.125, 0.375]);
    assert_eq!(holm(&[0.75, 0.875]), [1.0, 1.0]);
}

#[test]
fn samples_of_one_source_differ_as_rarely_as_the_level_says() {
    let mut random = Random::new(1, 0);
    for steps_per_unit in [1.0, 1e6] {
        let mut draw = || -> Vec<f64> { (0..30).map(|_| (random.normal() * steps_per_unit).round()).collect() };
        let alarms = (0..4000).filter(|_| mann_whitney(&draw(), &draw()).p <= 0.05).count();
        assert!((160..=240).contains(&alarms), "{alarms} of 4000");
    }
}

#[test]
fn an_interval_holds_the_true_median_as_often_as_it_says() {
    let mut random = Random::new(2, 0);
    let holds_zero = |_: &usize| {
        let sample: Vec<f64> = (0..30).map(|_| random.normal()).collect();
        let Estimate { low, high, .. } = bootstrap(&sample, median, 0.95);
        (low..=high).contains(&0.0)
    };
    let hits = (0..400).filter(holds_zero).count();
    assert!((364..=394).contains(&hits), "{hits} of 400");
}
