//! The few things that C and Python spell differently inside an expression.

use glassbot_simulation::task::{Combine, NoEcho};

/// One of a list of constants that count up from 0.
pub struct Constant {
    pub name: String,
    pub comment: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    C,
    Python,
}

impl Language {
    pub fn and(self) -> &'static str {
        match self {
            Self::C => " && ",
            Self::Python => " and ",
        }
    }

    /// A number in a table. Python's tables are rounded to single precision as they load.
    pub fn literal(self, value: f32) -> String {
        match self {
            Self::C => format!("{value:?}f"),
            Self::Python => format!("{value:?}"),
        }
    }

    /// A number in an expression, with the very bits that the simulator uses.
    pub fn real(self, value: f32) -> String {
        let literal = self.literal(value);
        if self == Self::Python && literal.parse() != Ok(f64::from(value)) {
            format!("single({literal})")
        } else {
            literal
        }
    }

    /// A reading, with no echo counted as far.
    pub fn resolve(self, reading: &str, no_echo: NoEcho, are_whole: bool) -> String {
        let [limit, far] = [no_echo.limit, no_echo.far]
            .map(|value| if are_whole { value.to_string() } else { self.real(value as f32) });
        let test = format!("{reading} {} {limit}", if no_echo.is_below { "<=" } else { ">=" });
        match self {
            Self::C => format!("({test} ? {far} : {reading})"),
            Self::Python => format!("({far} if {test} else {reading})"),
        }
    }

    /// Several readings as one value. The mean of whole readings is left as their sum.
    pub fn combine(self, name: &str, how: Combine, readings: &[String], are_whole: bool) -> String {
        let nest = |function: &str| {
            readings[1..].iter().fold(readings[0].clone(), |inner, next| format!("{name}_{function}({inner}, {next})"))
        };
        match (self, how) {
            _ if readings.len() == 1 => readings[0].clone(),
            (Self::C, Combine::Max) => nest("larger"),
            (Self::C, Combine::Min) => nest("smaller"),
            (Self::C, Combine::Mean) if are_whole => format!("(int32_t){}", readings.join(" + ")),
            (Self::C, Combine::Mean) => format!("({}) / {}.0f", readings.join(" + "), readings.len()),
            (Self::Python, Combine::Max) => format!("max({})", readings.join(", ")),
            (Self::Python, Combine::Min) => format!("min({})", readings.join(", ")),
            (Self::Python, Combine::Mean) if are_whole => readings.join(" + "),
            (Self::Python, Combine::Mean) => format!("mean({})", readings.join(", ")),
        }
    }
}

/// The items of an array or list, in lines of at most about 100 characters.
pub fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut text = String::new();
    let mut line_start = 0;
    for item in items {
        if text.len() - line_start > 90 {
            text += ",\n    ";
            line_start = text.len();
        } else if !text.is_empty() {
            text += ", ";
        }
        text += &item.to_string();
    }
    text
}
