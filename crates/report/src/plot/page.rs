//! One HTML file that opens offline. Every text that is put in it is escaped.

use super::svg::Svg;
use crate::PLOTS;
use crate::VERSION;
use askama::Template;
use glassbot_statistics::shortened;

/// More columns than this do not fit across a sheet of A4.
const MOST_COLUMNS: usize = 8;

/// A report: a title, an introduction and sections.
#[derive(Template)]
#[template(path = "page.html")]
pub struct Page {
    title: String,
    /// The paragraphs under the title.
    introduction: Vec<String>,
    sections: Vec<(String, Vec<Element>)>,
}

/// A part of a section.
pub enum Element {
    /// A paragraph.
    Text(String),
    /// A small heading, and its points.
    List(String, Vec<String>),
    /// Lines that keep their spacing.
    Code(String),
    /// Headline figures, each as its name and its value.
    Facts(Vec<(String, String)>),
    /// A table.
    Table(TextTable),
    /// Side by side, where there is room.
    Figures(Vec<CaptionedSvg>),
    /// A template's output. This alone is not escaped.
    Html(String),
}

/// Rows of text under a header.
#[derive(Clone, Debug, Default)]
pub struct TextTable {
    /// The header.
    pub columns: Vec<String>,
    /// A cell for each column.
    pub rows: Vec<Vec<String>>,
    /// How many of the first columns say what a row is about. A table that is split repeats them.
    pub naming_columns: usize,
}

/// A figure of a page.
#[derive(Clone, Debug)]
pub struct CaptionedSvg {
    /// The file's name, without `.svg`.
    pub name: String,
    /// Plain text.
    pub caption: String,
    /// The picture.
    pub svg: Svg,
}

impl TextTable {
    /// A table whose first column names each row.
    pub fn new(columns: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        Self {
            columns: columns.iter().map(|&name| name.into()).collect(),
            rows: rows.into_iter().collect(),
            naming_columns: 1,
        }
    }

    /// The table, split by columns into parts that fit a printed page.
    fn parts(&self) -> Vec<Self> {
        if self.columns.len() <= MOST_COLUMNS {
            return vec![self.clone()];
        }
        let naming_columns = self.naming_columns.min(MOST_COLUMNS - 1);
        let others: Vec<usize> = (naming_columns..self.columns.len()).collect();
        let part_count = others.len().div_ceil(MOST_COLUMNS - naming_columns);
        let part = |others: &[usize]| {
            let columns = || (0..naming_columns).chain(others.iter().copied());
            let cells = |row: &Vec<String>| columns().filter_map(|column| row.get(column).cloned()).collect();
            Self { columns: cells(&self.columns), rows: self.rows.iter().map(cells).collect(), naming_columns }
        };
        others.chunks(others.len().div_ceil(part_count)).map(part).collect()
    }
}

impl CaptionedSvg {
    /// `name` becomes the name of its file, so it must differ from those of the page's other figures.
    pub fn new(name: &str, caption: &str, svg: Svg) -> Self {
        Self { name: Self::file_stem(name), caption: caption.into(), svg }
    }

    pub(super) fn file_stem(name: &str) -> String {
        name.chars().take(60).map(|c| if c.is_alphanumeric() { c } else { '-' }).collect()
    }
}

impl Page {
    /// A page with no sections yet.
    pub fn new(title: &str, subtitle: &str) -> Self {
        Self { title: shortened(title, 200), introduction: vec![subtitle.into()], sections: Vec::new() }
    }

    /// Adds a paragraph under the title.
    pub fn introduce(&mut self, paragraph: String) {
        self.introduction.push(paragraph);
    }

    /// Adds a section, which the page's menu links to.
    pub fn section(&mut self, heading: &str, blocks: impl IntoIterator<Item = Element>) {
        self.sections.push((heading.into(), blocks.into_iter().collect()));
    }

    /// The whole HTML document.
    pub fn html(&self) -> String {
        self.render().expect("writing to a string cannot fail")
    }

    /// The figures of all sections, in order.
    pub fn figures(&self) -> impl Iterator<Item = &CaptionedSvg> {
        let blocks = self.sections.iter().flat_map(|(_, blocks)| blocks);
        blocks.flat_map(|block| if let Element::Figures(figures) = block { &figures[..] } else { &[] })
    }
}

/// The pieces of a name such as `worn.success_rate`, between which a line may break.
fn pieces_of(name: &str) -> impl Iterator<Item = &str> {
    name.split_inclusive(['.', '_'])
}
