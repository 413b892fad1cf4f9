//! Reads what a rule says of one input, such as `< 5 cm`, `is dark` or `is NEAR`, as a set of readings.

use super::measure::{DistanceScale, Measure, readings_below, scaled};
use super::readings::{HIGHEST, LOWEST, Readings};
use super::tokens::{Parsed, Tokens};
use super::vocabulary::{InputWords, Vocabulary, readings_of_levels};

#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Less,
    AtMost,
    More,
    AtLeast,
}

const SIGNS: [(&str, Sign); 15] = [
    ("<", Sign::Less),
    ("<=", Sign::AtMost),
    ("≤", Sign::AtMost),
    (">", Sign::More),
    (">=", Sign::AtLeast),
    ("≥", Sign::AtLeast),
    ("less than", Sign::Less),
    ("below", Sign::Less),
    ("under", Sign::Less),
    ("at most", Sign::AtMost),
    ("more than", Sign::More),
    ("greater than", Sign::More),
    ("above", Sign::More),
    ("over", Sign::More),
    ("at least", Sign::AtLeast),
];

/// Signs that compare only distances, since a nearer wall may give a greater reading.
const DISTANCE_SIGNS: [(&str, Sign); 5] = [
    ("closer than", Sign::Less),
    ("nearer than", Sign::Less),
    ("within", Sign::Less),
    ("further than", Sign::More),
    ("farther than", Sign::More),
];

/// The words that can follow an input's name.
pub const OPENERS: [&str; 13] = ["is", "<", "<=", ">", ">=", "=", "==", "!=", "≤", "≥", "reads", "sees", "are"];

/// The words for the unit of angle.
pub const DEGREES: [&str; 4] = ["degrees", "degree", "deg", "°"];

/// What an input is compared with.
#[derive(Clone, Copy)]
enum Value {
    Level(u8),
    Raw(f64),
    Distance(f64),
    /// From 0 for black to 1 for white.
    Shade(f64),
    /// Degrees to the left.
    Angle(f64),
}

/// Reads a predicate, whose subject is the input that was named at the token `start`.
pub struct Predicate<'a, 'b> {
    pub vocabulary: &'a Vocabulary<'a>,
    pub input: &'a InputWords,
    pub tokens: &'a mut Tokens<'b>,
    pub start: usize,
    /// Set once a level has been named.
    pub names_level: bool,
}

impl Predicate<'_, '_> {
    pub fn read(&mut self) -> Parsed<Readings> {
        if self.tokens.skip("sees") {
            let is_nothing = self.tokens.skip_any(&["nothing", "no"]);
            let is_something = self.tokens.skip_any(&["something", "anything", "a", "an", "the"]);
            if !(self.tokens.skip_any(&["wall", "light", "obstacle", "goal"]) || is_nothing || is_something) {
                return Err(self.tokens.expected("`nothing` or `something`"));
            }
            return self.nothing().map(|nothing| if is_nothing { nothing } else { nothing.complement() });
        }
        let is_raw = self.tokens.skip("reads");
        let is_unequal = self.tokens.skip("!=");
        let is_equation = is_raw || is_unequal || self.tokens.skip_any(&["is", "are", "==", "="]);
        let is_negated = is_unequal || (is_equation && self.next_level().is_none() && self.tokens.skip("not"));
        let readings = self.comparison(is_equation, is_raw)?;
        Ok(if is_negated { readings.complement() } else { readings })
    }

    /// The readings with nothing in range.
    pub fn nothing(&self) -> Parsed<Readings> {
        self.distances()?.nothing(self.input.name()).map_err(|message| self.error(message))
    }

    fn comparison(&mut self, is_equation: bool, is_raw: bool) -> Parsed<Readings> {
        if !is_equation || self.next_level().is_none() {
            if let Some(sign) = self.tokens.choose(&SIGNS) {
                let value = self.value(is_raw)?;
                return self.compared(sign, value).and_then(|readings| self.checked(readings, value, is_raw));
            }
            if let Some(sign) = self.tokens.choose(&DISTANCE_SIGNS) {
                let value @ Value::Distance(_) = self.value(false)? else {
                    return Err(self.tokens.expected("a unit of length, such as `cm`"));
                };
                return self.compared(sign, value);
            }
            if let Some(readings) = self.adjective()? {
                return Ok(readings);
            }
            if self.tokens.skip("between") {
                return self.range(is_raw, "and");
            }
        }
        match &self.input.measure {
            _ if is_equation => self.range(is_raw, "to"),
            Measure::Switch(ends) => Ok(self.pressed(*ends)),
            _ => Err(self.tokens.expected(&format!("a test, such as `{}`", self.example()))),
        }
    }

    fn adjective(&mut self) -> Parsed<Option<Readings>> {
        let (readings, words, opposites): (_, &[&str], &[&str]) = match &self.input.measure {
            Measure::Shade(model) => {
                (readings_below(model, 0.5, self.input.scale()), &["dark", "black"], &["light", "white", "bright"])
            }
            Measure::Switch(ends) => (self.pressed(*ends), &["pressed", "hit", "on"], &["free", "released", "off"]),
            Measure::Distance(_) if self.tokens.is_any(0, &["clear", "blocked"]) => {
                (self.nothing()?, &["clear"], &["blocked"])
            }
            _ => return Ok(None),
        };
        if self.tokens.skip_any(opposites) {
            return Ok(Some(readings.complement()));
        }
        Ok(self.tokens.skip_any(words).then_some(readings))
    }

    fn pressed(&self, [free, pressed]: [f64; 2]) -> Readings {
        let threshold = ((free + pressed) / 2.0 * self.input.scale()).ceil() as i32;
        if pressed > free { Readings::at_least(threshold) } else { Readings::below(threshold) }
    }

    /// Reads `A`, `A to B`, or `A or B` for levels.
    fn range(&mut self, is_raw: bool, joiner: &str) -> Parsed<Readings> {
        let first_start = self.tokens.position;
        let first = self.value(is_raw)?;
        let first_has_unit = self.tokens.position > first_start + 1;
        if !self.tokens.skip(joiner) {
            return self.exactly(first, is_raw);
        }
        let second_start = self.tokens.position;
        let second = self.value(is_raw)?;
        let unit_size = |value: f64| value / self.tokens_number_at(second_start);
        let first = match (first, second) {
            // In `3 to 5 cm`, the unit serves both.
            (Value::Raw(number), Value::Distance(far)) => Value::Distance(number * unit_size(far)),
            (Value::Raw(number), Value::Shade(_)) => Value::Shade(number / 100.0),
            (Value::Raw(number), Value::Raw(last)) if !first_has_unit && last != 0.0 => {
                Value::Raw(number * unit_size(last))
            }
            (Value::Raw(number), Value::Angle(_)) => Value::Angle(number),
            _ => first,
        };
        if let (Value::Distance(near), Value::Distance(far)) = (first, second) {
            if near.is_nan() || near >= far {
                return Err(self.error("write the nearer distance first".into()));
            }
            return self.distances()?.between(self.input.name(), near, far).map_err(|message| self.error(message));
        }
        let readings = self.compared(Sign::AtLeast, first)?.and(&self.compared(Sign::AtMost, second)?);
        self.checked(readings, second, is_raw)
    }

    fn tokens_number_at(&self, position: usize) -> f64 {
        let mut earlier = self.tokens.clone();
        earlier.position = position;
        earlier.peek_number(0).unwrap_or(1.0)
    }

    fn exactly(&mut self, value: Value, is_raw: bool) -> Parsed<Readings> {
        if matches!(value, Value::Distance(_) | Value::Shade(_) | Value::Angle(_)) {
            return Err(self.error("a measurement is never exactly that: write `<`, `>`, or a range with `to`".into()));
        }
        let mut readings = self.compared(Sign::AtLeast, value)?.and(&self.compared(Sign::AtMost, value)?);
        // After `or`, a level's name goes on with this test, unless it is also an input's and begins another.
        while self.tokens.is_any(0, &["or"]) && !self.tokens.is_any(2, &OPENERS) {
            let Some(level) = self.input.level_named(self.tokens.peek(1)) else { break };
            self.tokens.position += 2;
            readings = readings.or(&readings_of_levels(&self.input.levelled, [level, level]));
        }
        self.checked(readings, value, is_raw)
    }

    fn next_level(&self) -> Option<u8> {
        self.input.level_named(self.tokens.peek(0))
    }

    fn value(&mut self, is_raw: bool) -> Parsed<Value> {
        if let Some(level) = self.next_level() {
            self.tokens.advance();
            self.names_level = true;
            return Ok(Value::Level(level));
        }
        let Some(number) = self.tokens.peek_number(0) else { return Err(self.unknown_value()) };
        self.tokens.advance();
        self.tokens.refuse_decimal_comma()?;
        if is_raw {
            return Ok(Value::Raw(number));
        }
        if let Some(size) = self.vocabulary.length_unit(self.tokens)? {
            self.tokens.skip("away");
            return Ok(match self.input.measure {
                Measure::Length((_, own_size)) => Value::Raw(number * size / own_size),
                _ => Value::Distance(number * size),
            });
        }
        if self.tokens.skip("%") {
            self.tokens.skip("white");
            return Ok(Value::Shade(number / 100.0));
        }
        if self.tokens.skip_any(&DEGREES) {
            return Ok(Value::Angle(number));
        }
        Ok(Value::Raw(number))
    }

    fn unknown_value(&self) -> super::RuleError {
        let adjectives: &[&str] = match self.input.measure {
            Measure::Distance(_) => &["clear", "blocked"],
            Measure::Shade(_) => &["dark", "light"],
            Measure::Switch(_) => &["pressed", "free"],
            Measure::Angle(_) | Measure::Length(_) | Measure::Number => &[],
        };
        let levels = self.input.level_names().iter().map(String::as_str);
        let mut error = self.tokens.unknown("level", levels.chain(adjectives.iter().copied()));
        if !self.vocabulary.is_stored && !error.message.ends_with('?') {
            error.message += &format!(". Or compare, as in `{}`", self.example());
        }
        error
    }

    fn compared(&self, sign: Sign, value: Value) -> Parsed<Readings> {
        let includes_value = matches!(sign, Sign::AtMost | Sign::More);
        let scale = self.input.scale();
        // The readings for less than the value, or for no more than it.
        let lesser = match value {
            Value::Level(level) if includes_value => readings_of_levels(&self.input.levelled, [0, level]),
            Value::Level(level) => {
                readings_of_levels(&self.input.levelled, [level, self.input.levelled.top_level()]).complement()
            }
            Value::Raw(reading) => {
                // The margin keeps 0.07 * 10000 from rounding up to 701.
                let exact = reading * scale;
                let threshold = if includes_value { (exact + 1e-2).floor() + 1.0 } else { (exact - 1e-2).ceil() };
                Readings::below(threshold.clamp(LOWEST.into(), HIGHEST.into()) as i32)
            }
            Value::Distance(distance) => {
                self.distances()?.nearer_than(self.input.name(), distance).map_err(|message| self.error(message))?
            }
            Value::Shade(shade) => match &self.input.measure {
                Measure::Shade(model) if shade > 0.0 && shade < 1.0 => readings_below(model, shade, scale),
                Measure::Shade(_) => return Err(self.error("a shade lies between 0% and 100% white".into())),
                _ => return Err(self.does_not_measure("the floor's shade")),
            },
            Value::Angle(angle) => match &self.input.measure {
                Measure::Angle(model) if angle.abs() < 180.0 => readings_below(model, angle, scale),
                Measure::Angle(_) => return Err(self.error("a direction lies between -180 and 180 degrees".into())),
                _ => return Err(self.does_not_measure("a direction")),
            },
        };
        Ok(if matches!(sign, Sign::Less | Sign::AtMost) { lesser } else { lesser.complement() })
    }

    /// Refuses a bare number that was most likely meant in a unit: any on a distance, where a nearer wall may give a
    /// greater reading, and else one that no reading comes near.
    fn checked(&self, readings: Readings, value: Value, is_raw: bool) -> Parsed<Readings> {
        let (Value::Raw(_), Some([low, high]), false) = (value, self.input.span, is_raw) else { return Ok(readings) };
        if matches!(self.input.measure, Measure::Distance(_)) && !self.vocabulary.is_stored {
            return Err(self.error(format!(
                "a distance needs its unit, as in `{}`. To test the raw reading, which is from {low} to {high}, write `reads` after `{}`",
                self.example(),
                self.input.name()
            )));
        }
        let possible = Readings::between(scaled(low, self.input.scale()), scaled(high, self.input.scale()) + 1);
        let is_constant = readings.and(&possible).is_empty() || possible.without(&readings).is_empty();
        if !is_constant || matches!(self.input.measure, Measure::Length(_) | Measure::Number) {
            return Ok(readings);
        }
        Err(self.error(format!(
            "a number without a unit is a raw reading, and `{}` reads from {low} to {high}. Did you mean a test such as `{}`?",
            self.input.name(),
            self.example()
        )))
    }

    fn distances(&self) -> Parsed<&DistanceScale> {
        self.vocabulary.robot_for(self.tokens, self.start)?;
        match &self.input.measure {
            Measure::Distance(distances) => Ok(distances),
            _ => Err(self.does_not_measure("a distance")),
        }
    }

    fn does_not_measure(&self, what: &str) -> super::RuleError {
        self.error(format!(
            "`{}` does not measure {what}; write a test such as `{}`",
            self.input.name(),
            self.example()
        ))
    }

    /// A test that suits the input.
    fn example(&self) -> String {
        let name = self.input.name();
        match (&self.input.measure, self.vocabulary.robot, self.input.level_names().last()) {
            (Measure::Distance(distances), Some(robot), _) => {
                let [least, greatest] = distances.working_range();
                let middle = crate::units::to_digits((least + greatest) / 2.0, 1);
                format!("{name} < {}", crate::units::Units::of(robot).length(middle))
            }
            (Measure::Shade(_), ..) => format!("{name} is dark"),
            (Measure::Angle(_), ..) => format!("{name} > 20 degrees"),
            (Measure::Switch(_), ..) => format!("{name} is pressed"),
            (_, _, Some(level)) => format!("{name} is {level}"),
            _ => format!("{name} > {}", self.input.span.map_or(0.0, |[low, high]| (low + high) / 2.0)),
        }
    }

    fn error(&self, message: String) -> super::RuleError {
        self.tokens.error_since(self.start, message)
    }
}
