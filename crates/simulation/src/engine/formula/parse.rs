//! Formula text to a list of terms in postfix order, by precedence climbing.

use winnow::Parser;
use winnow::ascii::{digit0, digit1, multispace0};
use winnow::combinator::{alt, opt};
use winnow::error::EmptyError;
use winnow::token::{one_of, take_while};

const MAX_LENGTH: usize = 10_000;
const MAX_NESTING: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Term<'a> {
    Number(f32),
    Name(&'a str),
    /// An operator or function, and how many of the values before it it takes.
    Call(&'a str, usize),
}

/// Binary operators, lowest precedence first. `not` binds between `and` and the comparisons.
const BINARY: [&[&str]; 6] = [&["or"], &["and"], &["==", "!=", "<=", ">=", "<", ">"], &["+", "-"], &["*", "/"], &["^"]];
const COMPARISON: usize = 2;
const POWER: usize = 5;

pub fn parse(text: &str) -> Result<Vec<Term<'_>>, String> {
    if text.len() > MAX_LENGTH {
        return Err(format!("the formula is longer than the limit of {MAX_LENGTH} characters"));
    }
    let mut parser = FormulaParser { text, rest: text, terms: Vec::new() };
    parser.expression(0, 0)?;
    match parser.peek() {
        "" => Ok(parser.terms),
        _ => Err(parser.expected("an operator")),
    }
}

fn token<'a>(input: &mut &'a str) -> Result<&'a str, EmptyError> {
    let digits = alt(((digit1, opt(('.', digit0))).void(), ('.', digit1).void()));
    let number = (digits, opt((one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1))).take();
    let word = take_while(1.., |c: char| c.is_alphanumeric() || c == '_');
    let symbol = alt(("==", "!=", "<=", ">=", take_while(0..=1, |_| true)));
    (multispace0, alt((number, word, symbol))).map(|(_, token)| token).parse_next(input)
}

struct FormulaParser<'a> {
    text: &'a str,
    rest: &'a str,
    terms: Vec<Term<'a>>,
}

impl<'a> FormulaParser<'a> {
    /// The next token, which is empty at the end of the text.
    fn peek(&self) -> &'a str {
        token(&mut { self.rest }).unwrap_or_default()
    }

    fn next(&mut self) -> &'a str {
        token(&mut self.rest).unwrap_or_default()
    }

    fn skip(&mut self, wanted: &str) -> bool {
        self.peek() == wanted && !self.next().is_empty()
    }

    fn expected(&self, what: &str) -> String {
        let character = self.text[..self.text.len() - self.rest.trim_start().len()].chars().count() + 1;
        match self.peek() {
            "" => format!("the formula ends where {what} should follow"),
            found => format!("expected {what} at character {character} of the formula, but found `{found}`"),
        }
    }

    /// Reads operands joined by operators that bind at least as tightly as `min_precedence`.
    fn expression(&mut self, min_precedence: usize, depth: usize) -> Result<(), String> {
        if depth > MAX_NESTING {
            return Err(format!("the formula is nested deeper than the limit of {MAX_NESTING}"));
        }
        self.operand(depth + 1)?;
        let mut compared = false;
        while let Some(precedence) = (min_precedence..BINARY.len()).find(|&index| BINARY[index].contains(&self.peek()))
        {
            if precedence == COMPARISON && compared {
                return Err("comparisons do not chain; write `a < b and b < c`".into());
            }
            compared = precedence == COMPARISON;
            let operator = self.next();
            self.expression(if precedence == POWER { POWER } else { precedence + 1 }, depth + 1)?;
            self.terms.push(Term::Call(operator, 2));
        }
        Ok(())
    }

    fn operand(&mut self, depth: usize) -> Result<(), String> {
        let token = self.peek();
        let is_name = token.starts_with(|c: char| c.is_alphabetic() || c == '_');
        let term = if self.skip("(") {
            self.expression(0, depth)?;
            return self.close();
        } else if self.skip("-") {
            self.expression(POWER, depth)?;
            Term::Call("-", 1)
        } else if self.skip("not") {
            self.expression(COMPARISON, depth)?;
            Term::Call("not", 1)
        } else if is_name {
            self.next();
            if self.skip("(") { Term::Call(token, self.arguments(depth)?) } else { Term::Name(token) }
        } else {
            let number = token.parse().ok().filter(|number: &f32| number.is_finite());
            let number = number.ok_or_else(|| self.expected("a number, a name or `(`"))?;
            self.next();
            Term::Number(number)
        };
        self.terms.push(term);
        Ok(())
    }

    fn arguments(&mut self, depth: usize) -> Result<usize, String> {
        let mut count = 0;
        while count == 0 || self.skip(",") {
            self.expression(0, depth)?;
            count += 1;
        }
        self.close().map(|()| count)
    }

    fn close(&mut self) -> Result<(), String> {
        if self.skip(")") { Ok(()) } else { Err(self.expected("`)`")) }
    }
}
