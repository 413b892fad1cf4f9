//! Reads a condition: tests of inputs and of the timer, joined by `and`, `or` and `not`.

use super::measure::Measure;
use super::predicates::{OPENERS, Predicate};
use super::readings::{Condition, NEVER, Readings};
use super::tokens::{Parsed, Tokens};
use super::vocabulary::Vocabulary;
use std::collections::BTreeSet;

/// Brackets and `not` nest no deeper than this.
const DEEPEST: usize = 32;
const NOTHING: [&str; 5] = ["nothing", "no wall", "no obstacle", "no light", "clear"];
const SOMETHING: [&str; 8] = ["something", "anything", "wall", "a wall", "obstacle", "an obstacle", "light", "a light"];

/// A recursive-descent reader. From loosest to tightest, the operators are `or`, `and` and `not`.
pub struct ConditionReader<'a, 'b> {
    vocabulary: &'a Vocabulary<'a>,
    tokens: &'a mut Tokens<'b>,
    /// The inputs of which a level has been named.
    named: &'a mut BTreeSet<usize>,
}

impl<'a, 'b> ConditionReader<'a, 'b> {
    pub fn new(vocabulary: &'a Vocabulary, tokens: &'a mut Tokens<'b>, named: &'a mut BTreeSet<usize>) -> Self {
        Self { vocabulary, tokens, named }
    }

    pub fn read(&mut self) -> Parsed<Condition> {
        self.any(0)
    }

    fn any(&mut self, depth: usize) -> Parsed<Condition> {
        let mut condition = self.all(depth)?;
        while self.tokens.skip_any(&["or", "||"]) {
            let other = self.all(depth)?;
            condition = self.within_limit(condition.or(other))?;
        }
        Ok(condition)
    }

    fn all(&mut self, depth: usize) -> Parsed<Condition> {
        let mut condition = self.one(depth)?;
        // `and for 1 s` is about the whole condition, and the caller reads it.
        let is_hold = |tokens: &Tokens| tokens.is_any(0, &["for"]) && tokens.peek_number(1).is_some();
        while self.tokens.skip_any(&["and", "&&"]) && !is_hold(self.tokens) {
            let other = self.one(depth)?;
            condition = self.within_limit(condition.and(&other))?;
        }
        Ok(condition)
    }

    fn one(&mut self, depth: usize) -> Parsed<Condition> {
        if depth > DEEPEST {
            return Err(self.tokens.error(format_args!("a condition may nest {DEEPEST} deep")));
        }
        let start = self.tokens.position;
        let input = self.vocabulary.input_named(self.tokens.peek(0));
        // An input may have a name such as `after` or `not`.
        if let Some(input) = input.filter(|_| self.tokens.is_any(1, &OPENERS)) {
            return self.test_of(input);
        }
        if self.tokens.skip_any(&["not", "!"]) {
            let condition = self.one(depth + 1)?;
            return self.within_limit(condition.not());
        }
        if self.tokens.skip("(") {
            let condition = self.any(depth + 1)?;
            return if self.tokens.skip(")") { Ok(condition) } else { Err(self.tokens.expected("`)`")) };
        }
        if self.tokens.skip("after") {
            return Ok(Condition::of_timer(self.vocabulary.steps(self.tokens)?, NEVER));
        }
        if self.tokens.skip_any(&["before", "for the first", "for"]) {
            return Ok(Condition::of_timer(0, self.vocabulary.steps(self.tokens)?));
        }
        if let Some(input) = input {
            return self.test_of(input);
        }
        if self.tokens.skip_any(&["true", "always"]) {
            return Ok(Condition::always());
        }
        if self.tokens.skip_any(&["there is", "the"]) {
            return self.one(depth + 1);
        }
        if self.tokens.skip_any(&NOTHING) {
            return self.nothing_at(start);
        }
        if self.tokens.skip_any(&SOMETHING) {
            let nothing = self.nothing_at(start)?;
            return self.within_limit(nothing.not());
        }
        if self.tokens.is_any(0, &["floor", "ground"]) {
            return self.test_of_floor();
        }
        Err(self.unknown_input())
    }

    fn unknown_input(&self) -> super::RuleError {
        let Vocabulary { inputs, robot, is_stored, .. } = self.vocabulary;
        // A `.rules` file may also name a sensor by itself.
        let sensors = robot.filter(|_| !is_stored).into_iter().flat_map(|robot| &robot.sensors);
        let sensors =
            sensors.map(|sensor| sensor.name.as_str()).filter(|name| self.vocabulary.input_named(name).is_none());
        let names: Vec<&str> = inputs.iter().map(|input| input.name()).chain(sensors).collect();
        if self.tokens.is_any(1, &["."]) {
            // Of a name such as Aseba's `prox.ground`, the first part is no guide to what was meant.
            return self
                .tokens
                .error(format_args!("no input has a dot in its name. The choices are: {}", names.join(", ")));
        }
        self.tokens.unknown("input", names)
    }

    fn test_of(&mut self, input: usize) -> Parsed<Condition> {
        let start = self.tokens.position;
        self.tokens.advance();
        if !self.tokens.is_any(0, &OPENERS) {
            self.tokens.skip_any(&["sensor", "distance"]);
        }
        Ok(Condition::of_input(input, self.predicate(input, start, Predicate::read)?))
    }

    fn predicate<'c>(
        &'c mut self,
        input: usize,
        start: usize,
        read: impl FnOnce(&mut Predicate<'c, 'b>) -> Parsed<Readings>,
    ) -> Parsed<Readings> {
        let vocabulary = self.vocabulary;
        let mut predicate =
            Predicate { vocabulary, input: &vocabulary.inputs[input], tokens: self.tokens, start, names_level: false };
        let readings = read(&mut predicate)?;
        if predicate.names_level {
            self.named.insert(input);
        }
        Ok(readings)
    }

    /// Reads the place in `nothing in front` or `nothing on the left`.
    fn nothing_at(&mut self, start: usize) -> Parsed<Condition> {
        self.tokens.skip("is");
        self.tokens.skip_any(&["in", "at", "on", "to"]);
        self.tokens.skip("the");
        let place = self.tokens.peek(0).to_lowercase();
        let names: &[&str] = match place.as_str() {
            "ahead" => &["ahead", "front"],
            "behind" => &["behind", "back", "rear"],
            _ => &[self.tokens.peek(0)],
        };
        let input = names.iter().find_map(|name| self.vocabulary.input_named(name));
        let input = input.ok_or_else(|| self.unknown_input())?;
        self.tokens.advance();
        Ok(Condition::of_input(input, self.predicate(input, start, |predicate| predicate.nothing())?))
    }

    /// `floor is dark` holds if any floor sensor sees dark, and `floor is light` if all see light.
    fn test_of_floor(&mut self) -> Parsed<Condition> {
        let start = self.tokens.position;
        let mut tests = Vec::new();
        for (index, input) in self.vocabulary.inputs.iter().enumerate() {
            if let Measure::Shade(model) = &input.measure {
                self.tokens.position = start + 1;
                let readings = self.predicate(index, start, Predicate::read)?;
                let black = (model.reading_at(0.0) * input.scale()).round() as i32;
                tests.push((readings.contains(black), Condition::of_input(index, readings)));
            }
        }
        let mut tests = tests.into_iter();
        let Some((_, mut condition)) = tests.next() else {
            return Err(self.tokens.error("this robot has no floor sensor"));
        };
        for (is_about_dark, test) in tests {
            condition = self.within_limit(if is_about_dark { condition.or(test) } else { condition.and(&test) })?;
        }
        Ok(condition)
    }

    fn within_limit(&self, condition: Option<Condition>) -> Parsed<Condition> {
        condition.ok_or_else(|| self.tokens.error_since(0, too_many_cases()))
    }
}

pub fn too_many_cases() -> String {
    format!("this condition has over {} cases; split it into several rules", Condition::MOST_CLAUSES)
}
