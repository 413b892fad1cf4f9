use glassbot_simulation::lanes::*;
use glassbot_simulation::on_lanes;

#[test]
fn lesser_and_greater_are_a_compare_and_a_select_on_every_instruction_set() {
    let values = [0.0, -0.0, 1.0, -1.0, f32::NAN, f32::INFINITY];
    for set in InstructionSet::available() {
        for (a, b) in values.iter().flat_map(|&a| values.map(|b| (a, b))) {
            let (lesser, greater) = on_lanes!(set.level, simd => {
                let a = Real::splat(simd, a);
                let b = Real::splat(simd, b);
                (a.lesser(b)[0], a.greater(b)[0])
            });
            assert_eq!(lesser.to_bits(), if a < b { a } else { b }.to_bits(), "{}: {a}, {b}", set.name);
            assert_eq!(greater.to_bits(), if a > b { a } else { b }.to_bits(), "{}: {a}, {b}", set.name);
        }
    }
}
