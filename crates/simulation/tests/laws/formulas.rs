use crate::support::*;
use glassbot_simulation::{ValidationError, World};

/// The score after ten steps of 0.01 along x from (0.2, 0.5).
fn score(total: &str) -> Result<f32, ValidationError> {
    let mut task = task("zones = [{ name = 'gate', box = [0.235, 0, 0.265, 1] }, { circle = [0.9, 0.9, 0.05] }]");
    task.score.total = total.into();
    task.trial.cell_size = Some(0.04);
    task.score.each_step = parse("{ double = '2 * moved' }");
    task.score.parts = parse("{ later = 'earlier + 1', earlier = 'sum(double)' }");
    let world = World::new(task)?;
    let mut block = block(&world, &given([0.2, 0.5, 0.0]), 1);
    for _ in 0..10 {
        step(&mut block, [0.01; 2]);
    }
    Ok(block.outcomes(&[0])?.trials[0].score)
}

#[test]
fn formulas_give_what_arithmetic_says() {
    let cases = [
        ("1 + 2 * 3 - 8 / 4 / 2", 6.0),
        ("-2^2 + 2^3^2 / 1e2 + (-2)^3", -6.88),
        ("4^0.5 + 2^-1 + 0^1.5 + 0^0", 3.5),
        ("not 1 > 2 and (1 <= 1 or false) and 2 != 3 and 2 >= 2", 1.0),
        ("if(x < .25, 10, 20) + min(3, 1, 2) + max(3, 4) + abs(-1) + floor(-0.5)", 25.0),
        ("hypot(3, 4) + sqrt(9) + ln(exp(2))", 10.0),
        ("steps + max_steps + start_x + y + heading_x", 1011.7),
        ("sum(moved) + mean(x) + highest(x) + lowest(x)", 0.1 + 0.255 + 0.3 + 0.21),
        ("later", 1.2),
        ("100 * sum(in_gate) + 10 * visited_gate + zones / zone_count + in_gate", 310.5),
        ("sum(new_cell * (x < 0.295)) + 10 * lowest(cell_x) + cell_y", 2.0),
        ("sum(sum(1))", 55.0),
    ];
    for (formula, expected) in cases {
        let value = score(formula).unwrap();
        assert!((value - expected).abs() < 2e-4, "{formula} gave {value}");
    }
}

#[test]
fn bad_formulas_are_refused_with_their_cause() {
    let deep = "(".repeat(5000);
    let cases = [
        ("", "ends where"),
        ("1 +", "ends where"),
        ("1 2", "character 3"),
        ("(1", "`)`"),
        ("stpes", "did you mean `steps`"),
        ("sqr(2)", "did you mean `sqrt`"),
        ("if(1, 2)", "if(test, a, b)"),
        ("1 < 2 < 3", "do not chain"),
        ("1e99", "expected a number"),
        ("light_distance", "needs a light"),
        ("1 / 0", "finite"),
        ("0^-1", "finite"),
        ("max(sqrt(-1), 0)", "finite"),
        ("min(0, ln(0))", "finite"),
        (&deep, "nested"),
    ];
    for (formula, cause) in cases {
        let fault = score(formula).unwrap_err();
        assert!(fault.key == "score.total" && fault.message.contains(cause), "{formula}: {fault}");
    }
}

#[test]
fn a_part_cannot_be_defined_by_itself() {
    let mut task = task("");
    task.score.parts = parse("{ a = 'b', b = 'a + 1' }");
    assert!(World::new(task).unwrap_err().message.contains("itself"));
}

#[test]
fn a_long_sum_keeps_its_precision() {
    let mut task = task("");
    task.score.total = "sum(0.1)".into();
    let world = World::new(task).unwrap();
    let mut block = block(&world, &given([0.5, 0.5, 0.0]), 1);
    for _ in 0..200_000 {
        step(&mut block, [0.0; 2]);
    }
    assert!((block.outcomes(&[0]).unwrap().trials[0].score - 20_000.0).abs() < 0.01);
}
