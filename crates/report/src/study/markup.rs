//! Tables as plain text, Markdown, LaTeX and CSV. Each escapes what a user wrote.

use crate::plot::{Element, TextTable, shortened};
use glassbot_analysis::format_table;
use std::fmt::Write;

/// A heading and what stands under it.
pub type Section = (String, Vec<Element>);

/// Longer tables are split, since a LaTeX table does not break across pages.
const LATEX_ROWS: usize = 40;

pub fn one_line(text: &str) -> String {
    shortened(text, 10_000)
}

/// The header and then each row, escaped and padded, so that Markdown and LaTeX also read well as source.
fn aligned(table: &TextTable, escape: fn(&str) -> String) -> Vec<Vec<String>> {
    let all = [&table.columns].into_iter().chain(&table.rows);
    let mut rows: Vec<Vec<String>> = all.map(|row| row.iter().map(|cell| escape(cell)).collect()).collect();
    for column in 0..table.columns.len() {
        let width = rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(200);
        for row in rows.iter_mut() {
            row[column] = format!("{:width$}", row[column]);
        }
    }
    rows
}

pub fn plain(table: &TextTable) -> String {
    let cells = |row: &Vec<String>| row.iter().map(|cell| one_line(cell)).collect::<Vec<_>>();
    let columns = cells(&table.columns);
    format_table(&columns.iter().map(String::as_str).collect::<Vec<_>>(), table.rows.iter().map(cells))
}

fn markdown_text(text: &str) -> String {
    let letters: Vec<char> = one_line(text).chars().collect();
    let is_in_word = |at: usize| {
        let is_alphanumeric = |at: usize| letters.get(at).is_some_and(|letter| letter.is_alphanumeric());
        at > 0 && is_alphanumeric(at - 1) && is_alphanumeric(at + 1)
    };
    let escaped = |(at, &letter): (usize, &char)| {
        let is_special = "\\`*[]<>|&#~$".contains(letter) || letter == '_' && !is_in_word(at);
        is_special.then_some('\\').into_iter().chain([letter])
    };
    letters.iter().enumerate().flat_map(escaped).collect()
}

pub fn markdown(title: &str, sections: &[Section]) -> String {
    let mut text = format!("# {}\n", markdown_text(title));
    for (heading, blocks) in sections.iter().filter(|(_, blocks)| !matches!(blocks[..], [Element::Figures(_)])) {
        _ = writeln!(text, "\n## {}", markdown_text(heading));
        for block in blocks {
            let lines: Vec<String> = match block {
                Element::Text(words) => vec![markdown_text(words)],
                Element::Code(code) => code.lines().map(|line| format!("    {}", one_line(line))).collect(),
                Element::Table(table) => {
                    let mut rows = aligned(table, markdown_text);
                    rows.insert(1, rows[0].iter().map(|cell| "-".repeat(cell.chars().count().max(1))).collect());
                    rows.iter().map(|row| format!("| {} |", row.join(" | "))).collect()
                }
                _ => continue,
            };
            _ = writeln!(text, "\n{}", lines.join("\n"));
        }
    }
    text
}

fn latex_text(text: &str) -> String {
    let escaped = |letter: char| match letter {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{letter}"),
        // After the `\\` that ends a row, these would be read as its options.
        '[' | '*' => format!("{{{letter}}}"),
        '\\' => "\\textbackslash{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '<' => "\\textless{}".into(),
        '>' => "\\textgreater{}".into(),
        '|' => "\\textbar{}".into(),
        _ => letter.into(),
    };
    one_line(text).chars().map(escaped).collect()
}

/// Every table, with its section's heading and text as the caption.
pub fn latex(sections: &[Section]) -> String {
    let mut text = String::from("% These need \\usepackage{graphicx}, which shrinks a table that is too wide.\n\n");
    for (heading, blocks) in sections {
        let notes = blocks.iter().filter_map(|block| if let Element::Text(words) = block { Some(words) } else { None });
        let caption = latex_text(&notes.fold(format!("{heading}."), |caption, words| format!("{caption} {words}")));
        for block in blocks {
            let Element::Table(table) = block else { continue };
            let rows = aligned(table, latex_text);
            let is_long = |cell: &&String| cell.len() > 32;
            let wrapped = format!("p{{{:.2}\\linewidth}}", 0.7 / rows[0].iter().filter(is_long).count().max(1) as f64);
            let columns: String = rows[0].iter().map(|cell| if is_long(&cell) { &wrapped } else { "l" }).collect();
            let line = |row: &Vec<String>| format!("    {} \\\\\n", row.join(" & "));
            for part in rows[1..].chunks(LATEX_ROWS) {
                let header = line(&rows[0]);
                let body = part.iter().map(line).collect::<String>();
                _ = write!(text, "\\begin{{table}}\n  \\centering\\footnotesize\n  \\caption{{{caption}}}\n");
                text += "  \\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n";
                _ = write!(text, "  \\begin{{tabular}}{{{columns}}}\n    \\hline\n{header}    \\hline\n{body}");
                text += "    \\hline\n  \\end{tabular}}\n\\end{table}\n\n";
            }
        }
    }
    text
}

pub fn csv(table: &TextTable) -> String {
    // A spreadsheet would run a cell that begins like a formula.
    let as_text = |cell: &String| {
        if cell.trim_start().starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err() {
            format!("'{}", one_line(cell))
        } else {
            one_line(cell)
        }
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in [&table.columns].into_iter().chain(&table.rows) {
        writer.write_record(row.iter().map(as_text)).expect("each row has a cell for each column");
    }
    String::from_utf8(writer.into_inner().expect("it writes to memory")).expect("it was given text")
}
