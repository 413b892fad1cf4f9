//! A study's tables and legends.

use crate::common::Scratch;

const START: &str = "task = 'light-net'\nseeds = 3\nset = { test.trials = 20 }\nbudget = { evaluations = 100 }\n";

#[test]
fn a_named_test_is_in_the_tables_whatever_the_measures() {
    for measures in ["", "measures = ['mean_steps']\n"] {
        let scratch = Scratch::new();
        scratch
            .write("s.toml", format!("{START}{measures}[tests.worn]\nset = {{ robot.spread.wheel_mismatch = 0.5 }}"));
        let printed = scratch.text(&["study", "s.toml", "--out", "out"]);
        let runs = scratch.read("out/runs.csv");
        let mut reader = csv::Reader::from_reader(runs.as_bytes());
        let column = reader.headers().unwrap().iter().position(|name| name == "worn.score").unwrap();
        let mut scores: Vec<f64> = reader.records().map(|row| row.unwrap()[column].parse().unwrap()).collect();
        scores.sort_by(f64::total_cmp);
        let median = glassbot_report::plot::number(scores[1]);
        let files = ["tables.md", "tables.tex", "report.html"].map(|name| scratch.read(&format!("out/{name}")));
        for text in files.iter().chain([&printed]) {
            assert!(text.lines().any(|line| line.contains("worn") && line.contains(&median)), "{text}");
        }
    }
}

#[test]
fn a_legend_has_the_whole_of_a_long_name() {
    let scratch = Scratch::new();
    let name = "a recurrent net under the genetic algorithm, as the paper describes it, with";
    scratch
        .write("s.toml", format!("{START}[[variants]]\nname = '{name}'\ngrid = {{ trainer.population = [20, 30] }}"));
    scratch.text(&["study", "s.toml", "--out", "out"]);
    let chart = scratch.read("out/plots/curves-1-1.svg");
    let lines = chart.split("text-anchor=\"start\">").skip(1).map(|rest| rest.split('<').next().unwrap());
    assert_eq!(lines.collect::<Vec<_>>().join(" "), format!("{name} population=20 {name} population=30"));
}

#[test]
fn a_claim_says_when_its_median_is_of_means() {
    let scratch = Scratch::new();
    let claim = |of: &str| format!("[[claims]]\nsays = 'x'\nof = '{of}'\nmeasure = 'evaluations'\nabove = 0\n");
    let grid = "grid = { trainer.population = [20, 30] }\n";
    scratch.write("s.toml", format!("{START}{grid}{}{}", claim("*"), claim("*=20")));
    let printed = scratch.text(&["study", "s.toml", "--out", "out"]);
    assert!(printed.contains("6 of 6 runs, median of per-seed means 1"), "{printed}");
    assert!(printed.contains("3 of 3 runs, median 1"), "{printed}");
}
