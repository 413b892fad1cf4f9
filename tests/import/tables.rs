//! CSV files in which `#` does not begin a comment.

use super::*;
use crate::common::data;
use glassbot_controllers::Controller;

fn rule_count(table: &str) -> usize {
    let scratch = Scratch::new();
    scratch.write("a.csv", table);
    assert!(import::robot(&scratch.path("a.csv"), &task()).unwrap().is_none());
    let saved = import::controller(&scratch.path("a.csv"), None).unwrap().unwrap();
    let Controller::Machine(machine) = saved.controller else { panic!("a table is a machine") };
    machine.states[0].rules.len()
}

#[test]
fn a_remark_may_begin_with_a_hash() {
    let table = std::fs::read_to_string(data("cases/files/hash.csv")).unwrap();
    assert_eq!(rule_count(&table), 2);
    assert_eq!(rule_count(&table.replace("else", "#2")), 2);
    assert_eq!(rule_count(&table.replace("note", "#").replace(',', ";")), 2);
    assert_eq!(rule_count(&format!("{table}# turn, then go on\n# tried at 300, 500\n# the end,,,,,\n")), 2);
}

#[test]
fn a_row_of_levels_can_still_be_commented_out() {
    assert_eq!(rule_count("# left,front,right,left_motor,right_motor\n#NEAR,*,*,300,500\n*,*,*,500,-500"), 1);
}

#[test]
fn an_input_needs_a_column_unless_its_sensors_are_read_through_another() {
    let scratch = Scratch::new();
    // The robot of maze-safe also has `ahead` and `around`, which are made of the same sensors.
    scratch.json(&["eval", &data("rules/timid.csv"), "maze-safe", "--trials", "2"]);
    scratch.write("two.csv", "left,right,left_motor,right_motor\n*,*,500,500\n");
    scratch.refuses(&["eval", "two.csv", "maze-safe"], &["two.csv:1:", "no column for the input `front`"]);
}

#[test]
fn starts_may_have_numpys_header() {
    let (scratch, rules) = (Scratch::new(), data("rules/timid.csv"));
    let eval = |starts: &str| scratch.json(&["eval", &rules, "maze-rbf", "--starts", starts]);
    scratch.write("plain.csv", "x,y,heading_deg\n#0.2,0.15,0\n0.1,0.15,90");
    assert_eq!(eval("plain.csv")["trials"], 1);
    assert_eq!(eval(&data("cases/files/numpy.csv")), eval("plain.csv"));
}

#[test]
fn final_poses_are_no_starts() {
    let (scratch, rules) = (Scratch::new(), data("rules/timid.csv"));
    scratch.text(&["eval", &rules, "maze-rbf", "--trials", "2", "--per-trial", "ends.csv"]);
    scratch.refuses(&["eval", &rules, "maze-rbf", "--starts", "ends.csv"], &["ends.csv:1:", "where trials ended"]);
}
