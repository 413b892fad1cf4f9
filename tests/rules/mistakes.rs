//! Each mistake is refused at its word, with a message that says what to write.

use super::{read, workshop_robot};
use glassbot_controllers::rules::likely_slips;

#[test]
fn a_mistake_is_shown_at_its_word() {
    let cases = [
        ("if frnot < 5 cm: stop", "frnot", "did you mean `front`?"),
        ("if lift < 5 cm: stop", "lift", "did you mean `left`?"),
        ("if heft < 5 cm: stop", "heft", "The choices are: front, left"),
        ("if front < 5 cm: dance", "dance", "The choices are: forward"),
        ("if front < 5 cm: spin", "", "`left` or `right`"),
        ("if front < 15 cm: stop", "front < 15 cm", "between 0 cm and 10 cm"),
        ("if sonar < 1 cm: stop", "sonar < 1 cm", "cannot tell 1 cm"),
        ("if sharp < 18 cm: stop", "sharp < 18 cm", "reads the same at 18 cm as at 4 cm"),
        ("if ground < 5 cm: stop", "ground < 5 cm", "does not measure a distance"),
        ("if front < 10: stop", "front < 10", "needs its unit, as in `front < 5 cm`"),
        ("if sonar is 30 to 50: stop", "sonar is 30 to 50", "write `reads` after `sonar`"),
        ("if ground < 5: stop", "ground < 5", "raw reading"),
        ("if front < 5,5 cm: stop", "5,5", "`5.5`"),
        ("if front < 2 cm and front > 5 cm: stop", "front < 2 cm and front > 5 cm", "no reading meets"),
        ("if front < 5 cm: forward at 20 cm/s", "forward at 20 cm/s", "no faster than 10 cm/s"),
        ("if front < 5 cm: stop, go to home", "home", "unknown state"),
        ("if front < 5 cm: back then spin left", "spin left", "give the move before this a time"),
        ("after 5: stop", ":", "a unit of time"),
    ];
    for (rule, word, hint) in cases {
        let error = read(&format!("# A comment.\n\n{rule}\notherwise: forward")).unwrap_err();
        let marked: String = rule.chars().take(error.columns.end).skip(error.columns.start).collect();
        assert_eq!((error.line, &*marked), (3, word), "{rule}: {}", error.message);
        assert!(error.message.contains(hint), "{rule}: {}", error.message);
    }
}

#[test]
fn a_file_must_say_what_happens_when_no_rule_holds_and_has_no_dead_line() {
    assert!(read("if front < 5 cm: stop").unwrap_err().message.contains("otherwise: forward"));
    assert!(read("").unwrap_err().message.contains("otherwise: forward"));
    let error = read("otherwise: forward\nif front < 5 cm: stop").unwrap_err();
    assert_eq!((error.line, error.message.contains("never reached")), (2, true));
}

#[test]
fn rules_past_a_limit_are_refused() {
    let refusal = |condition: String| read(&format!("if {condition}: stop\notherwise: forward")).unwrap_err().message;
    assert!(refusal(format!("{}front < 5 cm", "(".repeat(1000))).contains("nest 32 deep"));
    assert!(refusal(["front < 5 cm"; 2000].join(" and ")).contains("4096 words"));
    let pairs = (1..=20).map(|step| {
        format!("(front reads > {step} and left reads > {step} or ground > {} and after {step} s)", 300 + step)
    });
    assert!(refusal(pairs.collect::<Vec<_>>().join(" and ")).contains("cases"));
}

#[test]
fn only_likely_slips_get_a_note() {
    let cases = [
        ("if front < 2 cm: back\nif front < 5 cm: spin left\notherwise: forward", ""),
        ("if front < 5 cm: back\nif front > 4 cm: forward\notherwise: stop", ""),
        ("if front < 5 cm: back for 1 s\nif left < 2 cm for 1 s: stop\notherwise: forward", ""),
        ("if front < 5 cm: spin left\nif front < 2 cm: back for 1 s\notherwise: forward", "line 2 can never fire"),
        ("in a:\notherwise: forward\nin b:\nif left < 2 cm: stop\notherwise: back", "lines 4, 5 can never fire"),
        ("otherwise: drive 10, 10", "On line 1, `drive 10, 10` gives raw commands, and 10 is at most 0.1 cm/s"),
        ("if front < 5 cm: drive 0, 0\nif left < 5 cm: drive 1, 2 cm/s\notherwise: drive 500, 10", ""),
    ];
    for (rules, expected) in cases {
        read(rules).unwrap();
        let notes = likely_slips(rules, &workshop_robot()).concat();
        assert!(notes.contains(expected) && notes.is_empty() == expected.is_empty(), "{rules}: {notes}");
    }
}
