//! The Python export works with what users really feed it, and on the Pythons that Webots supports.

use super::runners::run;
use super::samples;
use crate::common::render;
use crate::common::{Scratch, data};
use glassbot_interop::export::Format;

/// Before Python 3.10, evaluating `tuple[int] | None` fails, and before 3.9 so does `list[float]`.
#[test]
fn annotations_that_old_pythons_cannot_evaluate_are_quoted() {
    for saved in [samples::machines(), samples::nets(), vec![samples::q_table()]].concat() {
        let files = render(&saved, Format::Webots, "a").unwrap().files;
        let lines = files.iter().flat_map(|file| file.1.lines());
        for definition in lines.filter(|line| line.trim_start().starts_with("def ")) {
            assert!(definition.split('"').step_by(2).all(|code| !code.contains(['[', '|'])), "{definition}");
        }
    }
}

#[test]
#[ignore = "needs python3"]
fn a_mean_of_readings_that_wrap_is_right() {
    let scratch = Scratch::new();
    scratch.write("timid.csv", "left,front,right,left_motor,right_motor\n*,NOWHERE,*,300,500\n*,*,*,500,-500\n");
    let task = data("cases/files/wide-mean.toml");
    scratch.text(&["export", "timid.csv", "--task", &task, "--to", "python", "--out", "."]);
    // This adds as numpy.uint16 does.
    let program = "from controller import Controller
class Short(int):
    def __add__(self, other):
        return Short((int(self) + int(other)) % 65536)
print(Controller().step([Short(reading) for reading in [33000, 0, 0, 0, 0, 0, 0, 33000]]))";
    scratch.write("main.py", program);
    assert_eq!(run(&scratch, "python3 main.py").stdout, b"(500, -500)\n");
}
