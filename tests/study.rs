//! Studies, through the command line: their rows, their folders and their files.

use crate::common::{Scratch, data};
use serde_json::Value;
use std::collections::HashMap;
use std::process::Stdio;

const SMALL: &str = r#"
seeds = [16, 17, 18]
traces = 4
set = { test.trials = 50 }
[budget]
evaluations = 150
[[variants]]
task = "maze-rbf"
grid = { controller.units = [2, 5] }
[[variants]]
task = "maze-q"
[tests.far]
arena = "maze-test"
trials = 10
"#;

/// Every file that the clock does not touch.
const TABLES: [&str; 6] = ["runs.csv", "curves.csv", "tables.md", "tables.tex", "results.json", "report.html"];

fn with_study(text: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("s.toml", text);
    scratch
}

fn rows(scratch: &Scratch, folder: &str) -> Vec<HashMap<String, String>> {
    let text = scratch.read(&format!("{folder}/runs.csv"));
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

#[track_caller]
fn assert_same_tables(scratch: &Scratch, one: &str, other: &str) {
    for name in TABLES {
        assert!(scratch.read(&format!("{one}/{name}")) == scratch.read(&format!("{other}/{name}")), "{name} differs");
    }
}

#[test]
fn a_seed_trained_alone_gives_its_row() {
    let scratch = with_study(SMALL);
    scratch.text(&["study", "s.toml", "--out", "all", "--threads", "1"]);
    let rows = rows(&scratch, "all");
    assert_eq!(rows.len(), 9);
    for (task, folder, row) in [("maze-rbf", "maze-rbf-units-5", &rows[4]), ("maze-q", "maze-q", &rows[7])] {
        let settings = ["--set", "budget.evaluations=150", "--set", "test.trials=50"];
        let alone = scratch.json(&[&["train", task, "--seed", "17", "--out", task], &settings[..]].concat());
        let champion = format!("all/variants/{folder}/seed-17.toml");
        assert_eq!(scratch.read(&champion), scratch.read(&format!("{task}/controller.toml")));
        let far = format!("all/variants/{folder}/test-far.toml");
        let far = scratch.json(&["eval", &champion, &far, "--test", "--seed", "17"]);
        let same = |column: &str, value: &Value| assert_eq!(row[column].parse().ok(), value.as_f64(), "{column}");
        ["seed", "evaluations", "steps", "fitness"].into_iter().for_each(|key| same(key, &alone[key]));
        for key in ["trials", "score", "success_rate", "crash_rate", "mean_steps", "mean_zones"] {
            same(key, &alone["test"][key]);
            same(&format!("far.{key}"), &far[key]);
        }
    }
}

#[test]
fn shards_give_the_tables_of_one_process() {
    let scratch = with_study(SMALL);
    scratch.text(&["study", "s.toml", "--out", "whole", "--threads", "3"]);
    let start = |shard| {
        scratch.command(&["study", "s.toml", "--out", "both", "--shard", shard]).stdout(Stdio::null()).spawn().unwrap()
    };
    for mut process in ["1/2", "2/2"].map(start) {
        assert!(process.wait().unwrap().success());
    }
    assert_same_tables(&scratch, "whole", "both");

    let in_turn = |shard| scratch.json(&["study", "s.toml", "--out", "turns", "--shard", shard])["missing"].clone();
    assert_eq!([in_turn("0/3"), in_turn("2/3")], [6, 3]);
    scratch.refuses(&["report", "turns"], &["3 runs"]);
    assert_eq!(in_turn("1/3"), 0);
    std::fs::remove_file(scratch.path("turns/report.html")).unwrap();
    scratch.text(&["report", "turns"]);
    assert_same_tables(&scratch, "whole", "turns");
}

#[test]
fn a_killed_study_resumes_to_the_same_bits() {
    let scratch = with_study("task = 'light-net'\nseeds = 24\nset.test.trials = 100\nbudget.evaluations = 500");
    scratch.text(&["study", "s.toml", "--out", "whole"]);
    let record = |seed: u64| scratch.path(format!("killed/variants/light-net/seed-{seed}.json"));
    let mut process = scratch.command(&["study", "s.toml", "--out", "killed", "--threads", "1"]).spawn().unwrap();
    while !record(3).exists() && process.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    process.kill().unwrap();
    process.wait().unwrap();
    // A record holds its run's time, so it would change if the run were done again.
    let kept = std::fs::read(record(1)).unwrap();
    std::fs::write(record(2), "{\"format\": 1, \"che").unwrap();
    scratch.text(&["study", "s.toml", "--out", "killed"]);
    assert_same_tables(&scratch, "whole", "killed");
    assert_eq!(std::fs::read(record(1)).unwrap(), kept);
}

#[test]
fn a_study_may_grow_but_never_replaces_other_work() {
    let scratch = with_study("task = 'light-net'\nseeds = 2\nset.test.trials = 20\nbudget.evaluations = 50");
    scratch.text(&["study", "s.toml"]);
    assert_eq!(scratch.json(&["study", "s.toml", "--resume", "--seeds", "3"])["folder"], "runs/s-1");
    assert_eq!(rows(&scratch, "runs/s-1").len(), 3);
    scratch.refuses(&["study", "s.toml", "--resume"], &["different study", "seed 3"]);
    scratch
        .refuses(&["study", "s.toml", "--resume", "--seeds", "3", "--set", "controller.hidden=3"], &["another task"]);
    scratch.write("runs.csv", "mine");
    scratch.refuses(&["study", "s.toml", "--out", "."], &["runs.csv", "--force"]);
    assert_eq!(scratch.read("runs.csv"), "mine");
}

#[test]
fn a_failed_run_loses_no_other() {
    // The root is no number in one step of 2500, so some of these learners meet it and some do not.
    let scratch = with_study(
        "task = 'maze-q'\nseeds = 12\nbudget.evaluations = 50\n\
         set = { score.reward = 'sqrt(random - 0.0004)', arena.steps = 30, test.trials = 1 }\n\
         [[claims]]\nsays = 'x'\nof = '*'\nmeasure = 'score'\nat_least = 0\nruns = 'every'",
    );
    let run = |folder, threads| -> Value {
        let arguments = ["study", "s.toml", "--json", "--out", folder, "--threads", threads];
        serde_json::from_slice(&scratch.expect(1, &arguments).stdout).unwrap()
    };
    let result = run("together", "1");
    let (failed, finished): (Vec<_>, Vec<_>) =
        rows(&scratch, "together").into_iter().partition(|row| !row["error"].is_empty());
    assert!(
        !failed.is_empty() && failed.iter().all(|row| row["error"].contains("score.reward") && row["score"].is_empty())
    );
    assert!(!finished.is_empty() && finished.iter().all(|row| !row["score"].is_empty()));
    assert_eq!(result["failed"], failed.len());
    assert_eq!(result["claims"][0]["verdict"], "undecided");
    run("alone", "12");
    assert_same_tables(&scratch, "together", "alone");
}

#[test]
fn fixed_controllers_are_scored_in_other_arenas_and_robots() {
    let scratch = with_study(
        "task = 'maze-rbf'\nseeds = 2\ntraces = 2\nset.test.trials = 20\n[[variants]]\ncontroller = 'table4.csv'\n\
         [tests]\nown = { starts = 'arena' }\nsame = { starts = 'arena', scale = 1 }\n\
         large = { starts = 'arena', scale = 2 }\nother = { robot = 'e-puck-webots' }",
    );
    scratch.write("table4.csv", std::fs::read(data("rules/table4.csv")).unwrap());
    scratch.text(&["study", "s.toml", "--out", "out"]);
    let row = &rows(&scratch, "out")[0];
    assert_eq!([&row["variant"], &row["style"], &row["rules"]], ["table4", "left-wall follower", "9"]);
    assert_eq!(row["own.score"], row["same.score"]);
    assert_eq!([&row["own.mean_steps"], &row["large.mean_steps"], &row["large.success_rate"]], ["800", "1600", "1"]);
    assert_ne!(row["score"], row["other.score"]);
    assert!(!row.contains_key("evaluations"));
    assert_eq!(rows(&scratch, "out")[1]["champion_diversity"], "0");
}

#[test]
fn a_machine_is_charged_with_a_light_only_if_its_thresholds_hide_it() {
    let scratch = with_study(
        "task = 'light-mealy'\nseeds = 1\ntraces = 100\nset.test.trials = 10\n\
         [[variants]]\ncontroller = 'keen.fsm'\n[[variants]]\ncontroller = 'dull.fsm'",
    );
    // Each does the same whatever it reads.
    scratch.write("keen.fsm", "000,01,01,0(100,100)-0(100,100)-0(100,100)-0(100,100)");
    scratch.write("dull.fsm", "000,69,69,0(100,090)-0(100,090)-0(100,090)-0(100,090)");
    scratch.text(&["study", "s.toml", "--out", "out"]);
    let [keen, dull] = &rows(&scratch, "out")[..] else { panic!("two rows") };
    assert_eq!([&keen["overlooked_rate"], &keen["idle_figure"], &dull["idle_figure"]], ["0", "straight", "circle"]);
    assert!(dull["overlooked_rate"].parse::<f64>().unwrap() > 0.2);
}

#[test]
fn a_population_of_copies_has_no_diversity() {
    let scratch = with_study(
        "task = 'maze-rbf'\nseeds = 2\ntraces = 2\nbudget.generations = 10\n\
         set = { test.trials = 1, trainer.tournament = 50, trainer.crossover_chance = 0, trainer.elite = 0 }\n\
         grid.trainer.mutation.chance = [0, 1]",
    );
    scratch.text(&["study", "s.toml", "--out", "out", "--set", "arena.steps=100"]);
    let rows = rows(&scratch, "out");
    let number = |row: usize, column: &str| rows[row][column].parse::<f64>().unwrap();
    assert_eq!(number(1, "population_diversity"), 0.0);
    assert!(number(3, "population_diversity") > 0.1 && number(1, "champion_diversity") > 0.1);
}

#[test]
fn on_pure_noise_no_trainer_beats_random_search() {
    let scratch = with_study(
        r#"
        task = "maze-rbf"
        measures = ["score"]
        baseline = "random-search"
        seeds = 20
        budget.evaluations = 300
        figures = [{ show = "curves" }]
        [set]
        arena.steps = 4
        test.trials = 500
        # Uniform whatever the robot does, but not the same for two candidates, so selection has luck to chase.
        score.each_step.mixed = "977 * random + 1000 * x + 0.00618 * left_wheel"
        score.total = "mean(mixed - floor(mixed))"
        [[variants]]
        first_seed = 101
        grid.trainer.kind = ["random-search"]
        [[variants]]
        grid.trainer.kind = ["default", "cma-es", "hybrid", "ranking-ga", "tournament-ga"]
        [[variants]]
        name = "q-learning"
        set = { trainer.kind = "q-learning", controller.kind = "q-table" }
        [[claims]]
        says = "Training flatters"
        of = "*"
        measure = "fitness"
        above = "score"
        "#,
    );
    let result = scratch.json(&["study", "s.toml"]);
    let comparisons = result["comparisons"].as_array().unwrap();
    assert_eq!(comparisons.len(), 6);
    let beats = |it: &&serde_json::Value| it["differs"] == true && it["effect"].as_f64().unwrap() > 0.5;
    assert_eq!(comparisons.iter().find(beats), None);
    assert_eq!(result["claims"][0]["verdict"], "held");
}

#[test]
fn an_unfair_comparison_is_pointed_out() {
    let scratch = with_study(
        "seeds = 1\nset.test.trials = 5\nbudget.generations = 1\n\
         grid = { task = ['light-net', 'light-mealy'], score.total = ['F1', 'F2'] }",
    );
    let text = scratch.text(&["study", "s.toml"]);
    assert!(["light-mealy F2", "one budget", "different formulas"].iter().all(|words| text.contains(words)), "{text}");
    scratch.write("s.toml", scratch.read("s.toml") + "\ngroups = ['* F1', '* F2']");
    let text = scratch.text(&["study", "s.toml", "--set", "budget.steps=1000"]);
    assert!(!text.contains("one budget") && !text.contains("different formulas"), "{text}");
    for (populations, is_unfair) in [("[20, 40]", false), ("[20, 100]", true)] {
        let study = "task = 'light-net'\nseeds = 1\nset.test.trials = 5\nbudget.evaluations = 40";
        scratch.write("s.toml", format!("{study}\ngrid.trainer.population = {populations}"));
        assert_eq!(scratch.text(&["study", "s.toml"]).contains("a quarter more"), is_unfair);
    }
}

#[test]
fn names_stay_text() {
    let name = "=1+1 | </script><b> \\input{x} 100%_";
    let scratch = with_study(&format!(
        "task = 'light-net'\nname = '../{name}'\nseeds = 1\nset.test.trials = 5\nbudget.evaluations = 1\n\
         variants = [{{ name = '{name}' }}, {{ name = '../..' }}]"
    ));
    scratch.text(&["study", "s.toml", "--out", "out"]);
    assert_eq!(rows(&scratch, "out")[0]["variant"], format!("'{name}"));
    assert!(!scratch.read("out/report.html").contains("<b>"));
    assert!(scratch.read("out/tables.md").contains(r"=1+1 \| \</script\>\<b\> \\input{x} 100%\_"));
    assert!(scratch.read("out/tables.tex").contains(r"\textbackslash{}input\{x\} 100\%\_"));
    assert!(scratch.path("out/variants/_2/seed-1.toml").exists());
}

#[test]
fn a_bad_study_is_refused_with_its_line_before_anything_runs() {
    let claim = "[[claims]]\nsays = 'x'\nof = '*'\n";
    let cases: [(&str, &[&str]); 21] = [
        ("seed = 3", &["s.toml:2", "`seeds`"]),
        ("seeds = 0", &["s.toml:2", "from 1"]),
        ("seeds = [1, 2, 1]", &["s.toml:2", "twice"]),
        ("seeds = 1e12", &["s.toml:2", "100000"]),
        ("level = nan", &["s.toml:2", "level"]),
        ("measures = ['sucess_rate']", &["s.toml:2", "`success_rate`"]),
        ("measures = ['rules_used']", &["s.toml:2", "traces"]),
        ("baseline = 'light-nett'", &["s.toml:2", "`light-net`"]),
        ("[set]\ntrainer.populaton = 3", &["s.toml:3", "`population`"]),
        ("[grid]\ntrainer.population = [50, 1]", &["s.toml:3", "trainer.population"]),
        ("[grid]\ntrainer.population = 50", &["s.toml:3", "list"]),
        ("[budget]\nseconds = 1", &["s.toml:2", "any machine"]),
        ("budget.steps = 9\nset.budget.steps = 8", &["s.toml:3", "every variant"]),
        ("[[variants]]\ntask = 'light-nett'", &["s.toml:3", "`light-net`"]),
        ("[[variants]]\ncontroller = 'gone.toml'", &["s.toml:3", "gone.toml"]),
        ("[[variants]]\n[[variants]]", &["s.toml:3", "two variants"]),
        ("[tests.x]\narena = 'nowhere'", &["s.toml:3", "no such file"]),
        ("[tests.x]\nscale = 0.02", &["s.toml:3", "inside a wall"]),
        ("[[figures]]\ntest = 'x'", &["s.toml:3", "unknown test"]),
        (&format!("{claim}measure = 'score'"), &["s.toml:2", "higher_than"]),
        (&format!("{claim}measure = 'score'\nhigher_than = '*'"), &["s.toml:6", "both sides"]),
    ];
    for (rest, words) in cases {
        let scratch = with_study(&format!("task = 'light-net'\n{rest}"));
        scratch.refuses(&["study", "s.toml"], words);
        assert!(!scratch.path("runs").exists());
    }
    let scratch = with_study("task = 'light-net'");
    scratch.refuses(&["study", "s.toml", "--shard", "3/2", "--out", "x"], &["I/N"]);
    scratch.refuses(&["study", "s.toml", "--shard", "1/2"], &["--out"]);
    scratch.write("grid.toml", "task = 'light-net'\ngrid.controller.hidden = [1, 2]");
    scratch.refuses(&["study", "grid.toml", "--set", "controller.hidden=3"], &["grid.toml:2", "mislead"]);
    scratch.refuses(&["study", "light-net"], &["task"]);
}

#[test]
fn both_papers_are_ordinary_study_files() {
    let scratch = Scratch::new();
    let quick = ["--seeds", "1", "--set", "budget.evaluations=100", "--set", "test.trials=20"];
    for (paper, runs, shown) in [("light", 16, "Figure 7"), ("maze", 2, "Tables 3 and 4")] {
        let text = scratch.text(&[&["reproduce", paper, "--out", paper], &quick[..]].concat());
        let last = text.split("\n\nNext:").next().unwrap().lines().last().unwrap().trim();
        assert!(["held", "not held", "undecided"].iter().any(|verdict| last.starts_with(verdict)), "{last}");
        assert!(scratch.read(&format!("{paper}/report.html")).contains(shown));
        scratch.write("copy.toml", scratch.text(&["init", &format!("{paper}-paper")]));
        let copy = format!("{paper}-copy");
        assert_eq!(scratch.json(&[&["study", "copy.toml", "--out", &copy], &quick[..]].concat())["runs"], runs);
        assert_same_tables(&scratch, paper, &copy);
    }
}

#[test]
fn no_figure_is_shown_for_an_edited_champion_or_task() {
    let scratch = Scratch::new();
    let study = ["study", &data("format-1/study.toml"), "--out", "s"];
    scratch.text(&study);
    let table = scratch.read("s/runs.csv");
    for file in ["s/variants/ga/seed-5.toml", "s/variants/ga/experiment.toml"] {
        let own = scratch.read(file);
        scratch.write(file, format!("# A comment changes nothing.\n{own}").replace('\n', "\r\n"));
        scratch.text(&["report", "s"]);
        let edited = own.replacen("radius = ", "radius = 1", 1);
        scratch.write(file, &edited);
        scratch.refuses(&study, &[file, "was edited"]);
        scratch.refuses(&["report", "s"], &[file, "was edited"]);
        assert_eq!(scratch.read(file), edited);
        scratch.text(&[&study[..], &["--force"]].concat());
        assert_eq!(scratch.read(file), own);

        scratch.write(file, &edited);
        std::fs::rename(scratch.path(file), scratch.path("mine.toml")).unwrap();
        scratch.text(&study);
        assert_eq!((scratch.read(file), &scratch.read("s/runs.csv")), (own, &table));
    }
}

#[test]
fn a_forced_study_keeps_the_old_one_whole_or_none_of_its_champions() {
    let study = "task = 'light-net'\nseeds = 1\nset.test.trials = 5\nbudget.generations = 1";
    let variants = |scores: [&str; 2]| {
        let variant = |(name, score)| format!("{{ name = '{name}', set.score.total = '{score}' }}");
        format!(
            "{study}\nvariants = [{}]",
            ["a", "b"].into_iter().zip(scores).map(variant).collect::<Vec<_>>().join(", ")
        )
    };
    let scratch = with_study(&variants(["F1", "F2"]));
    let forced = ["study", "s.toml", "--out", "study", "--force"];
    scratch.text(&forced);
    let files = || {
        ["study.json", "runs.csv", "variants/a/experiment.toml", "variants/a/seed-1.json"]
            .map(|name| scratch.read(&format!("study/{name}")))
    };
    let before = files();

    scratch.write("s.toml", variants(["1 / zones", "2 / zones"]));
    scratch.refuses(&forced, &["every run failed", "the formula gave"]);
    assert_eq!(files(), before);

    scratch.write("s.toml", variants(["1 / zones", "F1"]));
    scratch.expect(1, &forced);
    assert!(scratch.read("study/runs.csv").contains("the formula gave"));
    assert_eq!(
        ["a", "b"].map(|name| scratch.path(format!("study/variants/{name}/seed-1.toml")).exists()),
        [false, true]
    );
}

#[test]
fn scores_from_different_formulas_are_not_compared() {
    let scratch = with_study(
        "task = 'light-net'\nseeds = 1\nset.test.trials = 5\nbudget.generations = 1\nbaseline = 'a'\n\
         measures = ['score', 'success_rate', 'same.score']\ntests.same.set.score.total = 'F1'\n\
         variants = [{ name = 'a' }, { name = 'b' }, { name = 'odd', set.score.total = '2 * F1' }]",
    );
    let study = ["study", "s.toml", "--out", "study"];
    assert!(scratch.text(&study).contains("The scores of odd and a come from different formulas"));
    let result = scratch.json(&study);
    let word =
        |it: &serde_json::Value| format!("{} {}", it["first"].as_str().unwrap(), it["measure"].as_str().unwrap());
    let compared: Vec<String> = result["comparisons"].as_array().unwrap().iter().map(word).collect();
    assert_eq!(compared, ["b score", "b success_rate", "odd success_rate", "b same.score", "odd same.score"]);
}

#[test]
fn too_many_seeds_are_blamed_on_the_option_that_asks_for_them() {
    let scratch = with_study("task = 'light-net'\nseeds = 1\ngrid.score.total = ['F1', 'F2']");
    scratch.refuses(&["study", "s.toml", "--seeds", "50001"], &["--seeds: the study has more runs"]);
}
