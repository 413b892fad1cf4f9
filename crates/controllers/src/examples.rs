//! A small task and random machines for the unit tests.

use crate::{LevelledInput, Machine, Rule, State};
use glassbot_simulation::{Random, World};

const TASK: &str = r#"
trial = {}
test = { trials = 10 }
score = { total = "mean(left_wheel + right_wheel)", reward = "left_wheel + right_wheel" }
arenas = [{ bounds = [0, 0, 2, 2], steps = 10, starts = [[1, 1, 0]] }]

[robot]
radius = 0.03
axle = 0.05
wheel_radius = 0.02
command_unit = 0.01
max_command = 100
speeds = [-100, 0, 100]
time_step = 0.1
motion = "arc"
levels = { FAR = 0, MID = 100, NEAR = 500 }
sensors = [{ name = "left", model = "ir", angle = 30 }, { name = "right", model = "ir", angle = -30 }]
sensor_models.ir = { kind = "distance", response = [[0, 1000], [0.1, 0]], whole = true }
"#;

/// A robot with two distance sensors in an empty arena. The score is the mean of the two wheel commands' sum.
pub fn world() -> World {
    World::new(toml::from_str(TASK).unwrap()).unwrap()
}

/// A machine for [`world`]'s robot. It has few different speeds, so that rules and states can often merge.
pub fn random_machine(seed: u64) -> Machine {
    let mut random = Random::new(seed, 0);
    let inputs = LevelledInput::all_of(&world().task.robot).unwrap();
    let state_count = 1 + random.below(4);
    // A quarter have more rules than one word of a machine batch holds.
    let most_rules = if seed.is_multiple_of(4) { 24 } else { 4 };
    let rule = |random: &mut Random, is_otherwise: bool| {
        let go_to = random.chance(0.5).then(|| random.below(state_count) as u8);
        let mut rule = Rule::otherwise(&inputs, [50 * random.below(3) as i16, 100], go_to);
        if !is_otherwise {
            for range in &mut rule.when {
                *range = [random.below(3) as u8, random.below(3) as u8];
                range.sort_unstable();
            }
            rule.after = *random.pick(&[0, 0, 0, 1, 3]);
        }
        rule
    };
    let always = (0..random.below(2)).map(|_| rule(&mut random, false)).collect();
    let mut states = Vec::new();
    for index in 0..state_count {
        let last = random.below(most_rules);
        let rules = (0..=last).map(|place| rule(&mut random, place == last)).collect();
        states.push(State { name: format!("s{index}"), rules });
    }
    Machine { inputs, speed_unit: 1.0, always, states }
}

/// The levels of the two inputs in each of 300 steps.
pub fn random_levels(seed: u64) -> Vec<[u8; 2]> {
    let mut random = Random::new(seed, 1);
    (0..300).map(|_| [random.below(3) as u8, random.below(3) as u8]).collect()
}

/// The number of the rule that fires in each step, and its commands, by [`Machine::fire`].
pub fn run_by_definition(machine: &Machine, levels: &[[u8; 2]]) -> (Vec<usize>, Vec<[f32; 2]>) {
    let mut state = 0;
    let mut timer = 0;
    let step = |levels: &[u8; 2]| {
        let (number, rule) = machine.fire(state, timer, levels);
        (state, timer) = rule.next(state, timer);
        (number, machine.commands(rule))
    };
    levels.iter().map(step).unzip()
}
