//! What every picture shares: the document, colours, text and the legend.

use askama::filters::{Html, HtmlSafe, escape};
use glassbot_statistics::shortened;
use std::fmt::{self, Write};

/// At this width, text is about 7 points when the picture fills a column of a paper.
pub(super) const WIDTH: f64 = 480.0;
/// The mean width of a character in pixels, rounded up.
pub(super) const CHARACTER_WIDTH: f64 = 7.2;
/// The height of a line of the legend, in pixels.
const LINE: f64 = 19.0;
/// The most characters in a line of a label or a legend.
const LONGEST_LINE: usize = 56;
const LONGEST_NAME: usize = 400;

/// A whole SVG document. All text in it has been escaped.
#[derive(Clone, Debug, PartialEq)]
pub struct Svg(String);

impl Svg {
    /// `title` is what a screen reader says.
    pub(super) fn new(title: &str, [width, height]: [f64; 2], body: &str) -> Self {
        let width = width.ceil();
        let height = height.ceil();
        let title = text(title, 300);
        Self(format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" aria-label=\"{title}\" width=\"{width}\" \
             height=\"{height}\" viewBox=\"0 0 {width} {height}\" font-family=\"Helvetica, Arial, sans-serif\" \
             font-size=\"13\" fill=\"#222\">\n<rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n{body}</svg>\n"
        ))
    }

    /// The document's text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Svg {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl HtmlSafe for Svg {}

/// Red, green and blue, as 0xRRGGBB.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Colour(pub u32);

/// Okabe and Ito's colours, which stay apart under colour blindness.
impl Colour {
    /// Blue.
    pub const BLUE: Self = Self(0x0072b2);
    /// Vermilion.
    pub const RED: Self = Self(0xd55e00);
    /// Bluish green.
    pub const GREEN: Self = Self(0x009e73);
    /// Reddish purple.
    pub const PINK: Self = Self(0xcc79a7);
    /// Orange.
    pub const ORANGE: Self = Self(0xe69f00);
    /// Sky blue.
    pub const SKY: Self = Self(0x56b4e9);
    /// Near black.
    pub const BLACK: Self = Self(0x222222);

    /// The colour of a numbered series.
    pub fn nth(index: usize) -> Self {
        let all = [Self::BLUE, Self::RED, Self::GREEN, Self::PINK, Self::ORANGE, Self::SKY, Self::BLACK];
        all[index % all.len()]
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "#{:06x}", self.0)
    }
}

/// A number for a person: four significant digits, and no zeros after them.
pub fn number(value: f64) -> String {
    let rounded: f64 = format!("{value:.3e}").parse().unwrap_or(value);
    match rounded.abs() {
        size if size != 0.0 && !(1e-6..1e15).contains(&size) => format!("{rounded:e}"),
        _ => (rounded + 0.0).to_string(),
    }
}

/// Any text, made safe for an element or an attribute.
pub(super) fn text(words: &str, limit: usize) -> String {
    let Ok(escaped) = escape(shortened(words, limit), Html);
    escaped.to_string()
}

/// Text whose middle height is at `y`. `anchor` is `start`, `middle` or `end`.
pub(super) fn label([x, y]: [f64; 2], anchor: &str, words: &str) -> String {
    format!("<text x=\"{x:.1}\" y=\"{:.1}\" text-anchor=\"{anchor}\">{}</text>\n", y + 4.5, text(words, LONGEST_LINE))
}

/// Names under a picture, each after a sample that is drawn about the origin.
#[derive(Default)]
pub(super) struct Legend(Vec<(String, String)>);

impl Legend {
    /// What has no name is left out.
    pub fn add(&mut self, name: &str, sample: String) {
        if !name.is_empty() {
            self.0.push((shortened(name, LONGEST_NAME), sample));
        }
    }

    /// Finishes a picture that is `height` tall so far.
    pub fn finish(&self, title: &str, mut body: String, height: f64) -> Svg {
        const LEFT: f64 = 16.0;
        let mut x = f64::INFINITY;
        let mut y = height - LINE / 2.0;
        for (name, sample) in &self.0 {
            let width = 28.0 + CHARACTER_WIDTH * name.chars().count() as f64;
            if x + width > WIDTH {
                x = LEFT;
                y += LINE;
            }
            _ = write!(body, "<g transform=\"translate({:.1} {y:.1})\">{sample}</g>", x + 11.0);
            // Long names often differ only at their ends, so they are wrapped and not cut.
            for (index, line) in wrapped(name).iter().enumerate() {
                if index > 0 {
                    y += LINE - 4.0;
                }
                body += &label([x + 28.0, y], "start", line);
            }
            x += if name.chars().count() > LONGEST_LINE { WIDTH } else { width + 8.0 };
        }
        Svg::new(title, [WIDTH, y + LINE / 2.0 + 4.0], &body)
    }
}

/// Lines that break at a space where they can.
fn wrapped(words: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut rest = words;
    while let Some((limit, _)) = rest.char_indices().nth(LONGEST_LINE) {
        let end = rest[..limit].rfind(' ').filter(|&space| space > 0).unwrap_or(limit);
        lines.push(&rest[..end]);
        rest = rest[end..].trim_start();
    }
    lines.push(rest);
    lines
}
