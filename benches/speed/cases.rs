//! What is timed. Each case is a preset with overrides.

use crate::warehouse::{SIZES, Size};
use crate::work::Work;

pub struct Case {
    pub name: String,
    pub work: Work,
    pub task: &'static str,
    pub settings: Vec<String>,
    pub driver: Driver,
    /// The picture that `import` reads.
    pub map: Vec<u8>,
}

/// Where the controller comes from, for work that takes one.
pub enum Driver {
    None,
    Random,
    Trained,
    Written {
        file: &'static str,
        text: String,
    },
    /// The work reads this text itself, as a `.rules` file.
    Rules(String),
}

fn case(name: impl ToString, work: Work, task: &'static str, settings: &[&str]) -> Case {
    let settings = settings.iter().map(|&setting| setting.into()).collect();
    let driver = if work == Work::Eval { Driver::Random } else { Driver::None };
    Case { name: name.to_string(), work, task, settings, driver, map: Vec::new() }
}

fn wall_follower(name: impl ToString, settings: &[&str]) -> Case {
    let driver = Driver::Written { file: "rules.csv", text: include_str!("../../tests/data/rules/table4.csv").into() };
    Case { driver, ..case(name, Work::Eval, "maze-rbf", settings) }
}

/// Trials that all last their full length, so that any controller does the same amount of work.
const STEADY: [&str; 3] = ["trial.contact=block", "arena.steps=400", "test.trials=10000"];

pub fn all() -> Vec<Case> {
    [against_peers(), arenas(), sensors(), robots(), generated(), rule_files(), controllers(), trainers(), commands()]
        .into_iter()
        .flatten()
        .collect()
}

fn against_peers() -> Vec<Case> {
    // Without the final test, whose full lanes would flatter a Q-learning run.
    let whole_run = |task| case(format!("peers: whole `{task}` run"), Work::Train, task, &["test.trials=1"]);
    let mut cases: Vec<Case> = ["light-net", "light-mealy", "maze-rbf", "maze-q"].map(whole_run).into();
    cases.push(case("peers: 16 `maze-q` runs together", Work::SideBySide, "maze-q", &["test.trials=1"]));
    let as_enki = ["robot=e-puck-enki", "robot.time_step=0.064", "trial.contact=slide"];
    cases.push(wall_follower("peers: Enki's e-puck, 8 sensors of 3 rays, with noise", &as_enki));
    cases
}

/// The walls of `maze-train`, tiled, and then the same with posts.
fn arenas() -> Vec<Case> {
    let tiled = |side: usize, posts: bool| {
        let tile = |index: usize| {
            let (x, y) = ((index % side) as f64, (index / side) as f64 * 0.6);
            let wall = |[x0, y0, x1, y1]: [f64; 4]| match posts {
                true => format!("{{ circle = [{}, {}, 0.05] }},", x + x0, y + (y0 + y1) / 2.0),
                false => format!("{{ box = [{}, {}, {}, {}] }},", x + x0, y + y0, x + x1, y + y1),
            };
            wall([0.30, 0.0, 0.35, 0.35]) + &wall([0.65, 0.25, 0.70, 0.60])
        };
        let walls: String = (0..side * side).map(tile).collect();
        let arena =
            format!("arena={{ bounds = [0, 0, {side}, {}], steps = 800, walls = [{walls}] }}", side as f64 * 0.6);
        let name = format!("arena: {} {}", 2 * side * side, if posts { "posts" } else { "boxes" });
        wall_follower(name, &[&arena, "test.trials=40000"])
    };
    let mut cases: Vec<Case> =
        [(1, false), (10, false), (30, false), (1, true), (10, true)].map(|(side, posts)| tiled(side, posts)).into();
    for (steps, trials) in [(8, 1_000_000), (80_000, 128)] {
        let (limit, count) = (format!("arena.steps={steps}"), format!("test.trials={trials}"));
        cases.push(wall_follower(format!("arena: trials of {steps} steps"), &[&limit, &count]));
    }
    cases
}

fn sensors() -> Vec<Case> {
    let models = [
        ("distance", "response = [[0, 4000], [0.02, 700], [0.07, 30]]"),
        ("light", "cone = 90, response = [[0, 100], [0.5, 0]]"),
        ("floor", "response = [[0, 0], [1, 100]]"),
        ("bumper", "cone = 90, response = [[0, 0], [1, 1]]"),
    ];
    let with = |(kind, model): (&str, &str), count: usize| {
        let sensors: String = (0..count)
            .map(|index| format!("{{ name = 's{index}', model = 'm', x = 0.02, angle = {} }},", index * 360 / count))
            .collect();
        let robot = [
            format!("robot.sensors=[{sensors}]"),
            format!("robot.sensor_models={{ m = {{ kind = '{kind}', {model} }} }}"),
        ];
        let rest = [
            "robot.inputs=",
            "score={ total = 'zones' }",
            "controller={}",
            "arena.lights=[{ at = [0.5, 0.3] }]",
            "arena.patches=[{ circle = [0.5, 0.3, 0.2] }]",
        ];
        case(
            format!("sensors: {count} {kind}"),
            Work::Eval,
            "maze-rbf",
            &[&STEADY[..], &[&robot[0], &robot[1]], &rest].concat(),
        )
    };
    models.into_iter().flat_map(|model| [1, 8, 80].map(|count| with(model, count))).collect()
}

/// The outline of a disc in a map of 5 cm pixels.
fn pixelated_disc([x, y]: [f64; 2], pixels: i32) -> String {
    let corner = |row: i32, edge: i32, side: f64| {
        let half_width = (f64::from(pixels).powi(2) - (f64::from(row) + 0.5).powi(2)).sqrt().round();
        format!("[{:.2}, {:.2}],", x + side * half_width * 0.05, y + side * f64::from(row + edge) * 0.05)
    };
    let half = |side| (-pixels..pixels).map(move |row| corner(row, 0, side) + &corner(row, 1, side));
    format!("[{}]", half(1.0).chain(half(-1.0)).collect::<String>())
}

/// The lidar's hall is like TurtleBot3's own map: 5 m across, with nine posts, in pixels.
fn robots() -> Vec<Case> {
    let post = |index: i32| pixelated_disc([index % 3 - 1, index / 3 - 1].map(|place| 1.1 * f64::from(place)), 4);
    let posts: String = (0..9).map(|index| format!("{{ polygon = {} }},", post(index))).collect();
    let (outside, inside) = ("[[-2.6, -2.6], [2.6, -2.6], [2.6, 2.6], [-2.6, 2.6]]", pixelated_disc([0.0; 2], 50));
    let walls = format!("[{posts} {{ polygon = {outside}, holes = [{inside}] }}]");
    let hall = format!("arena={{ bounds = [-2.6, -2.6, 2.6, 2.6], walls = {walls} }}");
    // Without `inputs`, every sector is one, so every ray is cast.
    let scanning = [&[&hall, "robot.inputs=", "trial.stop=false"], &STEADY[..]].concat();
    let with_rays = |rays: usize| {
        let sectors = "['front', 'front_left', 'left', 'back_left', 'back', 'back_right', 'right', 'front_right']";
        let lidar = format!("robot.lidar={{ rays = {rays}, range = [0.12, 3.5], noise = 0.01, sectors = {sectors} }}");
        let settings = [&scanning[..], &[&lidar, "test.trials=500"]].concat();
        case(format!("robots: a lidar of {rays} rays in a map"), Work::Eval, "goal-seek", &settings)
    };
    let mut cases: Vec<Case> = [40, 360, 3600].map(with_rays).into();
    for task in ["thymio-table", "car-wander", "goal-seek", "line-race"] {
        cases.push(case(
            format!("robots: training `{task}`"),
            Work::Train,
            task,
            &["budget.steps=2e7", "test.trials=1"],
        ));
    }
    cases
}

/// Making and indexing each family of arenas, for the robot that it is for.
fn generated() -> Vec<Case> {
    let with = |task: &'static str, count: usize| {
        case(format!("generated: {count} arenas of `{task}`"), Work::Show, task, &[&format!("arena.count={count}")])
    };
    let tasks = ["maze-best", "explore", "thymio-table", "car-wander", "goal-seek", "line-race"];
    tasks.into_iter().flat_map(|task| [10, 100, 1000].map(|count| with(task, count))).collect()
}

/// Files of rules in centimetres, in states of three rules each.
fn rule_files() -> Vec<Case> {
    let state = |index: usize, count: usize| {
        let (near, next) = (2.0 + (index % 7) as f64 / 2.0, (index + 1) % count);
        format!(
            "in s{index}:\n    if front < {near} cm: spin right\n    if left < {near} cm: forward, go to s{next}\n    \
             otherwise: drive 3 cm/s, 5 cm/s\n"
        )
    };
    let with = |work: Work, count: usize| Case {
        driver: Driver::Rules((0..count).map(|index| state(index, count)).collect()),
        ..case(
            format!("rules: {work:?}, {} rules", 3 * count),
            work,
            "maze-best",
            &["arena=maze-test", "test.trials=2000"],
        )
    };
    let works = [Work::Eval, Work::Explain, Work::Export];
    works.into_iter().flat_map(|work| [1, 6, 60].map(|count| with(work, count))).collect()
}

fn controllers() -> Vec<Case> {
    let sizes = [
        ("mealy", "states", ["1", "6", "60"]),
        ("recurrent", "hidden", ["0", "2", "20"]),
        ("layered", "hidden", ["[1]", "[8]", "[80]"]),
        ("rbf", "units", ["1", "5", "50"]),
    ];
    let with = |kind: &str, key: &str, size: &str| {
        let controller = format!("controller={{ kind = '{kind}', {key} = {size} }}");
        let settings = [&controller, "robot.speeds=[-100, 0, 50, 100]", "budget.generations=50", "test.trials=1"];
        case(format!("controller: {kind}, {key} = {size}"), Work::Train, "light-net", &settings)
    };
    sizes.into_iter().flat_map(|(kind, key, sizes)| sizes.map(|size| with(kind, key, size))).collect()
}

fn trainers() -> Vec<Case> {
    let with = |kind: &str, population: usize| {
        let trainer = format!("trainer={{ kind = '{kind}', population = {population} }}");
        case(
            format!("trainer: {kind}, population {population}"),
            Work::Train,
            "light-net",
            &[&trainer, "budget.steps=5e7", "test.trials=1"],
        )
    };
    let kinds = ["ranking-ga", "tournament-ga", "cma-es", "random-search"];
    let mut cases: Vec<Case> =
        kinds.into_iter().flat_map(|kind| [8, 50, 500].map(|population| with(kind, population))).collect();
    for task in ["light-best", "maze-best", "maze-hybrid"] {
        cases.push(case(format!("trainer: `{task}`"), Work::Train, task, &["budget.steps=5e7", "test.trials=1"]));
    }
    cases
}

fn commands() -> Vec<Case> {
    use Work::*;
    let with = |work: Work, (name, size): (&str, Size)| {
        let size = if work == Trace { size.with_a_twentieth_of_the_trials() } else { size };
        // Each value of a timer is another state to a proof, which would then only run out of time.
        let driver = match size.machine(work != Check) {
            _ if matches!(work, Show | Train | Report | Study | Import) => Driver::None,
            Some(text) => Driver::Written { file: "rules.toml", text },
            None => Driver::Trained,
        };
        Case {
            name: format!("command: {work:?}, {name}"),
            work,
            task: "maze-best",
            settings: size.settings(),
            driver,
            map: size.map(),
        }
    };
    let works = [Show, Train, Eval, PerTrial, Trace, Explain, Simplify, Check, Export, Report, Study, Import];
    works.into_iter().flat_map(|work| SIZES.map(|size| with(work, size))).collect()
}
