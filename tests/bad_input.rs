//! Each fault is refused with status 2, and a message that names the file, the line and the cause.

use crate::common::{Scratch, data};

#[test]
fn faults_in_an_experiment() {
    let scratch = Scratch::new();
    let cases = [
        ("[trainer]\npopulaton = 5", "did you mean `population`"),
        ("\ntrainer = { kind = 'cmaes' }", "did you mean `cma-es`"),
        ("\nscroe = 1", "did you mean `score`"),
        ("[trainer]\npopulation = 0", "from 2 to 100000"),
        ("[trainer]\npopulation = -4", "a whole number"),
        ("[controller]\nunits = 1e12", "from 1 to 1000"),
        ("[robot]\nradius = nan", "NaN"),
        ("[robot.sensor_models.infrared]\nrays = 0", "from 1 to 64"),
        ("[score]\ntotal = '2 * (zones'", "`)`"),
        ("[score]\ntotal = 'zone'", "did you mean `zones`"),
        ("[score]\ntotal = 'sum(new_cell)'", "set trial.cell_size"),
        ("[score]\ntotal = '1 / (zones - zones)'", "not a finite number"),
        ("[score.parts]\nmean_T = 'sqrt(-1)'", "not a finite number"),
        ("[arena]\nstarts = [[0.32, 0.1, 0]]", "inside a wall"),
        ("[arena]\nwalls = [{ box = [0.5, 0.5, 0.5, 0.6] }]", "no area"),
        ("\narena = 'maze-tset'", "did you mean `maze-test`"),
        ("\narena = 'task.toml'", "loop"),
        ("[test]\ntrials = ", "not valid TOML"),
    ];
    for (fault, cause) in cases {
        scratch.write("task.toml", format!("base = 'maze-rbf'\n{fault}\n"));
        let line = if cause == "loop" { "task.toml:" } else { "task.toml:3:" };
        scratch.refuses(&["train", "task.toml"], &[line, cause]);
    }
    scratch.write("task.toml", "format = 3");
    scratch.refuses(&["show", "task.toml"], &["task.toml:1:", "reads formats 1 to 2"]);
}

#[test]
fn faults_in_arguments() {
    let scratch = Scratch::new();
    scratch.refuses(&["train", "light-best", "--set", "robot.sensors.1.name=Left"], &["`Left` is used twice"]);
    scratch.refuses(&["train", "light-nett"], &["did you mean `light-net`"]);
    scratch.refuses(
        &["train", "light-net", "--set", "trainer.shares.new=0.5"],
        &["--set trainer.shares.new", "add up to 1"],
    );
    scratch.refuses(&["train", "light-net", "--set", "trainer.kind=q-learning"], &["--set trainer.kind", "q-table"]);
    scratch.refuses(&["train", "light-net", "--set", "robot.radus=1"], &["--set robot.radus", "`radius`"]);
    scratch
        .refuses(&["train", "maze-rbf", "--set", "trial.starts=anywhere", "--set", "trial.clearance=1"], &["no place"]);
    scratch.refuses(&["eval", &data("rules/table4.csv"), "maze-rbf", "--trials", "0"], &["trials"]);
    scratch.refuses(
        &["eval", &data("rules/table4.csv"), "maze-rbf", "--per-trial", "a.csv", "--trace", "./a.csv"],
        &["another file"],
    );
    scratch.refuses(&["train", "light-net", "--set", "trainer.population=2"], &["trainer.population", "too small"]);
    scratch.refuses(&["train", "maze-best", "--set", "robot.speeds=[0]"], &["robot.speeds", "other than 0"]);
}

#[test]
fn faults_in_a_controller() {
    let scratch = Scratch::new();
    scratch.json(&["import", &data("rules/timid.csv"), "--out", "good.toml"]);
    let good = scratch.read("good.toml");
    let line_of = |text: &str| format!(".toml:{}:", good.lines().position(|line| line.contains(text)).unwrap() + 1);
    scratch.refuses(&["eval", "good.toml", "light-net"], &[&line_of("inputs"), "does not fit the robot"]);
    let cases = [
        ("front is NOWHERE", "front is NOWERE", "did you mean `NOWHERE`"),
        ("drive 300, 500", "drive 300, 5000", "limit is 1000"),
        ("drive 300, 500", "drive 300", "ends where"),
        ("drive 500, -500", "drive 0, 0, go to rest", "unknown state"),
        ("speed_unit = 1.0", "speed_unit = nan", "NaN"),
    ];
    for (from, to, cause) in cases {
        scratch.write("bad.toml", good.replacen(from, to, 1));
        scratch.refuses(&["eval", "bad.toml", "maze-rbf"], &[&line_of(from), cause]);
    }
    scratch.write("bad.toml", good.replace("otherwise:", "if left is FAR:"));
    scratch.refuses(&["eval", "bad.toml", "maze-rbf"], &["must end with an `otherwise`"]);
}

#[test]
fn faults_in_starts() {
    let scratch = Scratch::new();
    for (row, cause) in [
        ("0.32,0.1,0", "inside a wall"),
        ("0.1,NaN,0", "finite number"),
        ("0.1,0.1", "heading_deg"),
        ("2,2,0", "outside the arena"),
    ] {
        scratch.write("starts.csv", format!("x,y,heading_deg\n\n0.1,0.1,0\n{row}\n"));
        scratch.refuses(
            &["eval", &data("rules/table4.csv"), "maze-rbf", "--starts", "starts.csv"],
            &["starts.csv:4:", cause],
        );
    }
}

#[test]
fn too_many_corners_are_refused_before_the_file_is_parsed() {
    let scratch = Scratch::new();
    let corners = "[1, 2], ".repeat(2_000_001);
    // The last line is not TOML, which parsing would find first.
    let arena = format!("bounds = [0, 0, 9, 9]\nwalls = [{{ polygon = [{corners}] }}]\n?");
    scratch.write("task.toml", format!("base = 'maze-rbf'\n[arena]\n{arena}"));
    scratch.refuses(&["show", "task.toml"], &["task.toml", "2000001 corners"]);
}

#[test]
fn sizes_that_multiply_past_a_limit() {
    let scratch = Scratch::new();
    let large = ["train", "light-net", "--set", "controller.hidden=300", "--set", "trainer.population=2000"];
    scratch.refuses(&large, &["trainer.population", "100 million"]);
    let (layouts, points) = ("{}, ".repeat(1000), "[0.1, 0.1], [0.2, 0.2], ".repeat(300));
    for (many, cause) in [
        (format!("starts = [{}]", "[0.1, 0.1, 0], ".repeat(2001)), "starts times layouts"),
        (format!("walls = [{{ line = [{points}], width = 0.01 }}]"), "corners"),
    ] {
        scratch.write("task.toml", format!("base = 'maze-rbf'\n[arena]\n{many}\nlayouts = [{layouts}]"));
        scratch.refuses(&["show", "task.toml"], &["task.toml:3:", cause]);
    }
}
