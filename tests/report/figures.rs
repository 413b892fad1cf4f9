//! Which layouts are drawn, how they are numbered, and which files stay in `plots/`.

use super::{BLIND, example, menu, page, replayed_trials, run_of};
use crate::common::Scratch;
use std::collections::BTreeSet;

fn plots(scratch: &Scratch) -> BTreeSet<String> {
    let entries = std::fs::read_dir(scratch.path("run/plots")).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn the_t_maze_is_replayed_with_both_cues_and_its_zones_are_named() {
    // One table stays put, so all trials tie. The other crashes on white floors only, so those are the worst.
    for rules in ["*,*,*,*,0,0\n", "*,*,*,BLACK,0,0\n*,*,*,*,500,500\n"] {
        let task = example("t-maze") + "\n[test]\ntrials = 120\n";
        let scratch = run_of(&task, &format!("left,front,right,floor,left_motor,right_motor\n{rules}"));
        let html = page(&scratch);
        let first_floor_reading = |trial: &serde_json::Value| trial["steps"][0][2][3].as_u64().unwrap();
        let cues: BTreeSet<u64> = replayed_trials(&html).iter().map(first_floor_reading).collect();
        assert_eq!(cues, [0, 1].into());
        let figure = scratch.read("run/plots/trajectory-1.svg");
        assert!(figure.contains(">goal</text>") && figure.contains(">wrong</text>"));
    }
}

#[test]
fn layouts_are_numbered_from_0_everywhere() {
    let layouts = "layouts=[{}, {walls=[{box=[0.4,0,0.5,1]}]}]";
    let arena = format!("bounds=[0,0,1,1]\nsteps=30\nstarts=[[0.2,0.5,0]]\n{layouts}");
    let rest = "[trial]\nsuccess='not crashed'\n[test]\ntrials=2\nstarts='arena'";
    let scratch = run_of(&format!("base='maze-rbf'\n[arena]\n{arena}\n{rest}"), BLIND);
    let html = page(&scratch);
    assert_eq!(menu(&html).len(), 2);
    for title in menu(&html) {
        assert!(title.ends_with(if title.contains("crashed") { "in layout 1" } else { "in layout 0" }), "{title}");
    }
    assert!(html.contains("trials of layout 0") && html.contains("trials of layout 1") && !html.contains("layout 2"));
    let has_wall = |name: &str| scratch.read(&format!("run/plots/{name}.svg")).contains("#444444");
    assert!(!has_wall("failures-0") && has_wall("failures-1"));
}

#[test]
fn a_second_report_deletes_its_own_old_figures_and_no_other_file() {
    let task =
        |layouts: &str| format!("base='maze-rbf'\n[arena]\nbounds=[0,0,1,1]\nsteps=30\n{layouts}\n[test]\ntrials=30");
    let scratch = run_of(&task("layouts=[{}, {}, {}]"), BLIND);
    page(&scratch);
    let edited = scratch.read("run/plots/failures-1.svg").replace("#fff", "#eee");
    scratch.write("run/plots/failures-1.svg", &edited);
    scratch.write("run/plots/copy.svg", scratch.read("run/plots/failures-0.svg"));
    scratch.write("run/plots/trajectory-99.svg", "<svg/>");
    scratch.write("run/plots/notes.txt", "mine");

    scratch.write("run/experiment.toml", task(""));
    let written = scratch.json(&["report", "run"]);
    let name = |path: &serde_json::Value| path.as_str().unwrap().rsplit(['/', '\\']).next().unwrap().to_string();
    let mut expected: BTreeSet<String> = written["plots"].as_array().unwrap().iter().map(name).collect();
    assert!(!expected.contains("failures-0.svg"));
    expected.extend(["failures-1.svg", "copy.svg", "trajectory-99.svg", "notes.txt"].map(String::from));
    assert_eq!(plots(&scratch), expected);
    assert_eq!(scratch.read("run/plots/failures-1.svg"), edited);
}
