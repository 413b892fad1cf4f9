use super::*;
use crate::common::data;
use serde_json::json;

#[test]
fn the_written_file_is_both_a_task_and_an_arena() {
    let (scratch, rules) = (Scratch::new(), data("rules/timid.csv"));
    for name in ["lopsided-R2023b.wbt", "room.yaml", "small-maze.txt"] {
        let path = data(&format!("arenas/{name}"));
        let result = scratch.json(&["import", &path, "--out", "a.toml"]);
        let written = LoadedExperiment::load(scratch.path("a.toml").to_str().unwrap(), &[]).unwrap().experiment.task;
        let arena = read_for(path.as_ref(), ArenaOptions::default(), &written).unwrap().arena;
        assert_eq!((&result["bounds"], &result["starts"]), (&json!(arena.bounds), &json!(arena.starts)));
        assert!(result["skipped"].is_array());
        assert_eq!(written.arenas, [arena]);
        let as_task = scratch.json(&["eval", &rules, "a.toml", "--trials", "20"]);
        let named = ["eval", &rules, result["task"].as_str().unwrap(), "--arena", "a.toml", "--set", "robot=a.toml"];
        assert_eq!(as_task, scratch.json(&[&named[..], &["--trials", "20"]].concat()));
    }
}

#[test]
fn it_draws_the_arena_and_lists_what_it_skipped() {
    let text = Scratch::new().text(&["import", &data("arenas/lopsided-R2019b.wbt"), "--out", "a.toml"]);
    assert!(text.starts_with("####") && text.contains("Skipped:\n  line 44: PottedTree"), "{text}");
}

#[test]
fn the_task_and_its_settings_carry_over_to_another_folder() {
    let (scratch, maze) = (Scratch::new(), data("arenas/small-maze.txt"));
    scratch.write("mine.toml", "base = \"maze-rbf\"\nrobot = \"khepera\"");
    let shown = |out: &str, settings: &[&str]| {
        scratch.text(&[&["import", &maze, "--task", "mine.toml", "--width", "0.6", "--out", out], settings].concat());
        scratch.json(&["show", out])["task"].take()
    };
    assert_eq!(shown("deep/er/a.toml", &[])["robot"]["radius"], 0.0285);
    let changed = shown("other/b.toml", &["--set", "arena.steps=77", "--set", "robot.radius=0.04"]);
    assert_eq!([&changed["arenas"][0]["steps"], &changed["robot"]["radius"]], [&json!(77), &json!(0.04)]);
    assert_eq!(changed["arenas"][0]["bounds"], json!([0.0, 0.0, 0.6, 0.45]));
}

#[test]
fn a_light_task_gets_a_light() {
    let scratch = Scratch::new();
    scratch.text(&["import", &data("arenas/room.pgm"), "--width", "200", "--task", "light-mealy", "--out", "a.toml"]);
    assert_eq!(scratch.json(&["eval", &data("rules/paper.fsm"), "a.toml", "--trials", "20"])["trials"], 20);
}

#[test]
fn no_input_is_written_over() {
    let scratch = Scratch::new();
    for name in ["room.yaml", "room.pgm"] {
        scratch.write(name, std::fs::read(data(&format!("arenas/{name}"))).unwrap());
    }
    for out in ["room.yaml", "room.pgm"] {
        scratch.refuses(&["import", "room.yaml", "--out", out], &["also an input"]);
    }
    scratch.refuses(&["import", "room.yaml", "--width", "2", "--out", "a.toml"], &["--width"]);
    scratch.refuses(&["import", "room.doc", "--out", "a.toml"], &["cannot be imported"]);
    assert!(!scratch.path("a.toml").exists());
}

#[test]
fn an_oversized_file_is_refused() {
    let scratch = Scratch::new();
    for name in ["a.wbt", "a.yaml", "a.png", "a.num", "a.csv"] {
        std::fs::File::create(scratch.path(name)).unwrap().set_len(65 << 20).unwrap();
        scratch.refuses(&["import", name, "--out", "a.toml"], &["larger than the limit"]);
    }
}

#[test]
fn a_width_takes_a_unit_and_bare_centimetres_are_refused() {
    let (scratch, picture) = (Scratch::new(), data("arenas/room.pgm"));
    let import = |width| ["import", picture.as_str(), "--out", "a.toml", "--width", width];
    for (width, metres) in [("1.2", 1.2), ("120cm", 1.2), ("1200 MM", 1.2), ("20m", 20.0)] {
        assert_eq!(scratch.json(&import(width))["bounds"][2], metres, "{width}");
    }
    scratch.refuses(&import("120"), &["--width", "Did you mean 120cm?", "120m"]);
    scratch.refuses(&import("4ft"), &["--width", "such as 1.2"]);
}

#[test]
fn notes_on_the_robot_and_the_starts_are_true() {
    let scratch = Scratch::new();
    let stroke = |x: u32, y: u32| [if (10..90).contains(&x) && y / 2 == 25 { 0 } else { 255 }].into();
    image::GrayImage::from_fn(100, 100, stroke).save(scratch.path("line.png")).unwrap();
    let import = ["import", "line.png", "--width", "1", "--goal", "line", "--out", "a.toml"];
    let said = scratch.text(&import);
    assert!(
        said.contains("3pi stands in") && said.contains("at the line's end") && !said.contains("anywhere"),
        "{said}"
    );
    assert!(!scratch.text(&[&import[..], &["--robot", "thymio"]].concat()).contains("stands in"));
}

#[test]
fn a_goal_that_is_walled_off_is_named_by_import_and_by_train() {
    let scratch = Scratch::new();
    for (wall, is_shut) in [('|', true), (' ', false)] {
        scratch.write("maze.txt", format!("o---o---o\n| S {wall} G |\no---o---o"));
        let output = scratch.expect(0, &["import", "maze.txt", "--out", "a.toml"]);
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        let first_note = said.lines().find(|line| line.starts_with("Note:")).unwrap();
        assert_eq!(
            [first_note.contains("mark a cell with G"), !said.contains("glassbot train")],
            [is_shut; 2],
            "{said}"
        );
        // In one step no robot reaches the goal, though it may be open.
        let quick = ["--set", "arena.steps=1", "--set", "budget.generations=1", "--set", "test.trials=5"];
        let said = scratch.text(&[&["train", "a.toml", "--out", "run", "--force"], &quick[..]].concat());
        assert_eq!(said.contains("No controller can reach a zone"), is_shut, "{said}");
    }
}
