//! One HTML file that opens offline. Every text that is put in it is escaped.

use super::svg::{Svg, shortened};
use crate::{Error, Result, VERSION, text};
use askama::Template;
use std::path::{Path, PathBuf};

/// The page's name in its folder, and the folder beside it that holds its figures as files.
pub const PAGE: &str = "report.html";
pub const PLOTS: &str = "plots";

#[derive(Template)]
#[template(path = "page.html")]
pub struct Page {
    title: String,
    subtitle: String,
    sections: Vec<(String, Vec<Block>)>,
}

pub enum Block {
    /// A paragraph.
    Text(String),
    /// Lines that keep their spacing.
    Code(String),
    /// Headline figures, each as its name and its value.
    Facts(Vec<(String, String)>),
    Table(Table),
    /// Side by side, where there is room.
    Figures(Vec<Figure>),
    /// A template's output. This alone is not escaped.
    Html(String),
}

#[derive(Clone, Debug, Default)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

#[derive(Clone, Debug)]
pub struct Figure {
    /// The file's name, without `.svg`.
    name: String,
    pub caption: String,
    pub svg: Svg,
}

impl Table {
    pub fn new(columns: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        Self { columns: columns.iter().map(|&name| name.into()).collect(), rows: rows.into_iter().collect() }
    }
}

impl Figure {
    /// `name` becomes the name of its file, so it must differ from those of the page's other figures.
    pub fn new(name: &str, caption: &str, svg: Svg) -> Self {
        let name = name.chars().take(60).map(|c| if c.is_alphanumeric() { c } else { '-' }).collect();
        Self { name, caption: caption.into(), svg }
    }
}

impl Page {
    pub fn new(title: &str, subtitle: &str) -> Self {
        Self { title: shortened(title, 200), subtitle: subtitle.into(), sections: Vec::new() }
    }

    /// Adds a section, which the page's menu links to.
    pub fn section(&mut self, heading: &str, blocks: impl IntoIterator<Item = Block>) {
        self.sections.push((heading.into(), blocks.into_iter().collect()));
    }

    /// Adds a section above all the others.
    pub fn section_first(&mut self, heading: &str, blocks: impl IntoIterator<Item = Block>) {
        self.section(heading, blocks);
        self.sections.rotate_right(1);
    }

    pub fn html(&self) -> Result<String> {
        self.render().map_err(|cause| Error::Failed(format!("cannot make the page: {cause}")))
    }

    pub fn figures(&self) -> impl Iterator<Item = &Figure> {
        let blocks = self.sections.iter().flat_map(|(_, blocks)| blocks);
        blocks.flat_map(|block| if let Block::Figures(figures) = block { &figures[..] } else { &[] })
    }

    /// Writes [`PAGE`] in the folder, and each figure under [`PLOTS`]. Gives the page's path, then the figures'.
    pub fn write(&self, folder: &Path) -> Result<(PathBuf, Vec<PathBuf>)> {
        let mut plots = Vec::new();
        for Figure { name, svg, .. } in self.figures() {
            let path = folder.join(PLOTS).join(format!("{name}.svg"));
            text::write(&path, svg.as_str())?;
            plots.push(path);
        }
        let page = folder.join(PAGE);
        text::write(&page, self.html()?).map(|()| (page, plots))
    }
}
