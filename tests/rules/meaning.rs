//! Each phrase against what its words say, worked out from the robot's figures.

use super::{drive, read};

/// The readings of open space, on a white floor, with the goal ahead.
const OPEN: [(&str, f32); 8] = [
    ("front", 0.0),
    ("left", 0.0),
    ("sonar", 0.0),
    ("sharp", 80.0),
    ("ground", 1000.0),
    ("bumper", 0.0),
    ("goal", 0.0),
    ("gap", -500.0),
];

fn readings(changes: &[(&str, f32)]) -> Vec<f32> {
    OPEN.iter().map(|open| changes.iter().find(|change| change.0 == open.0).unwrap_or(open).1).collect()
}

fn holds(condition: &str, changes: &[(&str, f32)]) -> bool {
    let machine = read(&format!("if {condition}: stop\notherwise: forward")).unwrap_or_else(|it| panic!("{it:?}"));
    drive(&machine, &[readings(changes)]) == [[0.0; 2]]
}

/// The left wheel's speed in cm/s in each step, for these readings of `front`.
fn left_wheel(rules: &str, front: &[f32]) -> Vec<f32> {
    let steps: Vec<_> = front.iter().map(|&reading| readings(&[("front", reading)])).collect();
    drive(&read(rules).unwrap(), &steps).into_iter().map(|[left, _]| left / 100.0).collect()
}

#[test]
fn a_condition_holds_where_its_words_say() {
    let cases: [(&str, &str, &[f32], &[f32]); 21] = [
        ("front < 4 cm", "front", &[601.0, 1000.0], &[599.0, 0.0]),
        ("Front is closer than 40mm", "front", &[601.0], &[599.0]),
        ("front > 0.04 m", "front", &[599.0, 0.0], &[601.0]),
        ("front is 2 to 4 cm", "front", &[601.0, 799.0], &[599.0, 801.0]),
        ("not front < 4 cm", "front", &[599.0], &[601.0]),
        ("front < 2 cm or front > 8 cm", "front", &[801.0, 199.0], &[500.0]),
        ("nothing in front", "front", &[0.0], &[1.0, 900.0]),
        ("wall ahead", "front", &[1.0], &[0.0]),
        ("front reads > 300", "front", &[301.0], &[300.0]),
        // No echo reads 0, and is further than any distance.
        ("sonar < 50 cm", "sonar", &[20.0, 499.0], &[0.0, 500.0]),
        ("sonar > 50 cm", "sonar", &[0.0, 501.0], &[499.0]),
        ("sonar sees nothing", "sonar", &[0.0], &[20.0, 1500.0]),
        // At 18 cm it reads 400, and again at 4 cm.
        ("sharp is 4 to 18 cm", "sharp", &[401.0, 600.0], &[399.0]),
        ("floor is dark", "ground", &[200.0, 599.0], &[601.0]),
        ("ground is white", "ground", &[601.0], &[599.0]),
        ("ground < 25% white", "ground", &[399.0], &[401.0]),
        ("bumper is pressed", "bumper", &[1.0], &[0.0]),
        ("gap < -2 cm", "gap", &[-21.0], &[-19.0, 30.0]),
        ("gap is 1 to 2 cm", "gap", &[11.0, 19.0], &[9.0, 21.0]),
        ("goal > 20 degrees", "goal", &[21.0, 170.0], &[19.0, -90.0]),
        ("goal is -10 to 10 degrees", "goal", &[-9.0, 9.0], &[-11.0, 11.0]),
    ];
    for (condition, input, passing, failing) in cases {
        for (readings, expected) in [(passing, true), (failing, false)] {
            for &reading in readings {
                assert_eq!(holds(condition, &[(input, reading)]), expected, "{condition} at {reading}");
            }
        }
    }
}

#[test]
fn and_or_and_not_follow_the_laws_of_logic() {
    for case in 0..8 {
        let [a, b, c] = [1, 2, 4].map(|bit| case & bit != 0);
        let reading = |is_on: bool| if is_on { 900.0 } else { 0.0 };
        let changes = [("front", reading(a)), ("left", reading(b)), ("bumper", f32::from(u8::from(c)))];
        let holds = |form: &str| {
            holds(
                &form.replace('A', "front < 5 cm").replace('B', "left < 5 cm").replace('C', "bumper is pressed"),
                &changes,
            )
        };
        assert_eq!(holds("A or B and C"), a || (b && c));
        assert_eq!(holds("(A or B) and C"), (a || b) && c);
        assert_eq!(holds("not A and B"), !a && b);
        assert_eq!(holds("not (A and not (B or C))"), !a || b || c);
    }
}

#[test]
fn an_action_gives_the_speeds_that_it_names() {
    let cases = [
        ("forward", [1000.0, 1000.0]),
        ("go straight at 4 cm/s", [400.0, 400.0]),
        ("back slowly", [-500.0, -500.0]),
        ("spin left at 30%", [-300.0, 300.0]),
        ("Turn Right at 0.02 m/s", [200.0, 0.0]),
        ("veer left", [500.0, 1000.0]),
        ("stop", [0.0, 0.0]),
        ("drive 6 cm/s, -2 cm/s", [600.0, -200.0]),
        ("drive 500, 300", [500.0, 300.0]),
    ];
    for (action, commands) in cases {
        assert_eq!(drive(&read(&format!("otherwise: {action}")).unwrap(), &[readings(&[])]), [commands], "{action}");
    }
}

#[test]
fn times_count_steps() {
    let forward = "\notherwise: forward at 1 cm/s";
    let run = |rule: &str, front: &[f32]| left_wheel(&format!("{rule}{forward}"), front);
    assert_eq!(run("after 0.3 s: stop", &[0.0; 5]), [1.0, 1.0, 1.0, 0.0, 0.0]);
    assert_eq!(run("for the first 200 ms: stop", &[0.0; 4]), [0.0, 0.0, 1.0, 1.0]);
    assert_eq!(run("every 3 steps: stop", &[0.0; 7]), [1.0, 1.0, 0.0, 1.0, 1.0, 0.0, 1.0]);
    // A break restarts the count.
    let near = [900.0, 900.0, 0.0, 900.0, 900.0, 900.0, 900.0, 0.0];
    assert_eq!(run("if front < 5 cm for 0.2 s: stop", &near), [1.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 1.0]);
    // Spinning at 5 cm/s turns it by 0.2 radians a step, so 35 degrees take 3 steps.
    let escape = "if front < 5 cm: back at 2 cm/s for 0.2 s, then spin right at 5 cm/s by 35 degrees";
    assert_eq!(run(escape, &[0.0, 900.0, 0.0, 0.0, 0.0, 0.0, 0.0]), [1.0, -2.0, -2.0, 5.0, 5.0, 5.0, 1.0]);
}

#[test]
fn states_use_their_own_rules_after_those_of_any_state() {
    let rules = "in any state:\n  if front < 1 cm: stop\n\
                 in search:\n  if front < 5 cm: back at 2 cm/s, go to flee\n  otherwise: forward at 1 cm/s\n\
                 in flee:\n  after 0.2 s: forward at 4 cm/s, go to search\n  otherwise: back at 3 cm/s";
    assert_eq!(left_wheel(rules, &[0.0, 600.0, 0.0, 950.0, 0.0, 0.0]), [1.0, -2.0, -3.0, 0.0, 4.0, 1.0]);
}
