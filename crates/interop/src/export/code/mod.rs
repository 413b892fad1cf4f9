//! A controller as the pieces of text that the C and Python templates put together.

mod footprint;
mod formulas;
mod inputs;
mod language;
mod machine;
mod tables;

pub use formulas::{Formulas, formula_words};
pub use inputs::least_sum_at;

use super::names;
use super::output::{Rendered, banner, fill};
use askama::Template;
use formulas::FormulasCode;
use glassbot_controllers::Controller;
use glassbot_controllers::net::{Activation, Topology};
use glassbot_controllers::units::to_digits;
use glassbot_formats::controller::ControllerFile;
use glassbot_simulation::task::{Robot, Sensor, SensorKind, SensorModel};
use inputs::InputsCode;
use language::{Constant, Language};
use machine::MachineCode;
use tables::{NetCode, QTableCode};

pub struct Code<'a> {
    banner: String,
    /// Begins each public function and type in C.
    name: &'a str,
    /// Begins each public constant.
    prefix: String,
    robot: &'a Robot,
    /// Those that the robot measures.
    sensors: Vec<Constant>,
    formulas: FormulasCode,
    inputs: InputsCode,
    logic: Logic<'a>,
}

enum Logic<'a> {
    Machine(MachineCode),
    Net(NetCode<'a>),
    QTable(QTableCode),
}

#[derive(Template)]
#[template(path = "export/c/header.h.jinja", escape = "none")]
struct CHeader<'a> {
    code: &'a Code<'a>,
}

#[derive(Template)]
#[template(path = "export/c/source.c.jinja", escape = "none")]
struct CSource<'a> {
    code: &'a Code<'a>,
}

#[derive(Template)]
#[template(path = "export/python/module.py.jinja", escape = "none")]
struct PythonModule<'a> {
    code: &'a Code<'a>,
}

impl<'a> Code<'a> {
    pub fn c(saved: &'a ControllerFile, name: &'a str) -> Rendered {
        let code = Self::in_c(saved, name);
        let unit = code.machine().filter(|machine| machine.speed_unit != 1.0).map(|machine| machine.speed_unit);
        Rendered {
            files: code.c_files(),
            footprint: Some(code.footprint()),
            notes: Vec::from_iter(
                unit.map(|unit| format!("speeds come out as whole numbers, and 1 is a command of {unit}.")),
            ),
        }
    }

    pub fn in_c(saved: &'a ControllerFile, name: &'a str) -> Self {
        Self::new(saved, Language::C, name, format!("{}_", name.to_uppercase()))
    }

    /// The header and the source file.
    pub fn c_files(&self) -> Vec<(String, String)> {
        let (code, name) = (self, self.name);
        vec![(format!("{name}.h"), fill(CHeader { code })), (format!("{name}.c"), fill(CSource { code }))]
    }

    /// Whether a reading is a `float` in C.
    pub fn takes_fractions(&self) -> bool {
        !self.inputs.are_whole
    }

    pub fn python(saved: &'a ControllerFile) -> String {
        fill(PythonModule { code: &Self::new(saved, Language::Python, "", String::new()) })
    }

    fn new(saved: &'a ControllerFile, language: Language, name: &'a str, prefix: String) -> Self {
        let robot = &saved.robot;
        let mut sensors = sensor_constants(robot, &prefix);
        let inputs = InputsCode::new(saved, language, name, &sensors);
        let groups = robot.controller_inputs().into_iter().zip(&inputs.all).filter(|(_, input)| input.is_used);
        let needed = Formulas::behind(robot, groups.flat_map(|(group, _)| robot.sensors_of(&group)));
        let formulas = FormulasCode::new(robot, &needed, language, name, &sensors);
        sensors.truncate(robot.measured_sensors().len());
        let logic = match &saved.controller {
            Controller::Machine(machine) => {
                Logic::Machine(MachineCode::new(machine, robot, &inputs, language, &prefix))
            }
            Controller::Net(net) => Logic::Net(NetCode::new(net, robot, language)),
            Controller::QTable(table) => Logic::QTable(QTableCode::new(table, language)),
        };
        Self { banner: banner(saved), name, prefix, robot, sensors, formulas, inputs, logic }
    }

    fn machine(&self) -> Option<&MachineCode> {
        if let Logic::Machine(machine) = &self.logic { Some(machine) } else { None }
    }

    /// Whether any arithmetic has to be rounded as the simulator rounds it.
    fn has_fractions(&self) -> bool {
        !self.inputs.are_whole
            || self.formulas.exist()
            || self.machine().is_some_and(|machine| machine.speed_unit != 1.0)
    }

    fn time_step_microseconds(&self) -> u64 {
        (self.robot.time_step * 1e6).round() as u64
    }
}

fn sensor_constants(robot: &Robot, prefix: &str) -> Vec<Constant> {
    let words = names::words(robot.sensors.iter().map(|sensor| &sensor.name));
    let constants = robot.sensors.iter().zip(words).map(|(sensor, word)| {
        let model = robot.model_of(sensor);
        let kind = model.kind.noun();
        let [low, high] = model.span();
        let nothing = model.reading_of_nothing();
        let open_space = match model.no_echo() {
            Some(_) => format!(", and {nothing} for no echo"),
            None if model.kind.casts_rays() => format!(", and about {nothing} in open space"),
            None => String::new(),
        };
        let array = if model.kind == SensorKind::Formula { "COMPUTED" } else { "SENSOR" };
        Constant {
            name: format!("{prefix}{array}_{}", word.to_uppercase()),
            comment: format!(
                "{}: {kind}{}, reads {low} to {high}{open_space}",
                sensor.name,
                what_it_faces(sensor, model)
            ),
        }
    });
    constants.collect()
}

/// The words after a sensor's kind that tell a firmware's author what to measure.
fn what_it_faces(sensor: &Sensor, model: &SensorModel) -> String {
    let facing = format!(" facing {} degrees", sensor.angle);
    match model.kind {
        SensorKind::Distance if model.scans => {
            format!("{facing}, the nearest in {} degrees of a scan", to_digits(model.cone, 3))
        }
        SensorKind::GoalBearing => format!("{facing}, more for a goal to its left"),
        SensorKind::GoalDistance if model.cone > 0.0 => {
            format!("{facing}, {} unless the goal is in its {} degrees", model.reading_of_nothing(), model.cone)
        }
        SensorKind::Distance | SensorKind::Light | SensorKind::Floor | SensorKind::Bumper => facing,
        SensorKind::GoalDistance | SensorKind::Variable | SensorKind::Formula => String::new(),
    }
}
