//! Reads a CSV file as people save it: any common separator, any letter case, a title, empty rows.

use crate::{InputError, Result, Source};
use csv::{ReaderBuilder, StringRecord, Trim};
use std::fmt::Display;

/// The header is looked for in this many rows.
const TITLE_ROWS: usize = 50;

/// The header and the data rows of a CSV file.
pub struct CsvTable<'a> {
    source: &'a Source,
    /// In lower case, with `_` for spaces and dashes.
    pub columns: Vec<String>,
    /// The header's line number, from 1.
    pub header_line: usize,
    /// There is at least one.
    pub rows: Vec<CsvRow>,
    separator: u8,
    /// Whether some number, such as 0.5, shows that a point is a decimal point in this file.
    has_decimal_points: bool,
}

/// One row of data.
pub struct CsvRow {
    /// Its line number, from 1.
    pub line: usize,
    cells: StringRecord,
}

/// A header's cell in lower case, with `_` for spaces and dashes.
pub fn column_name(cell: &str) -> String {
    cell.to_lowercase()
        .split(|c: char| c.is_whitespace() || c == '-')
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_")
}

/// The columns that a row would name as a header. NumPy writes `# ` before a header.
fn header_of(row: &CsvRow) -> Vec<String> {
    row.cells.iter().map(|cell| column_name(cell.trim_start_matches('#'))).collect()
}

/// Whether a row reaches across most of the table and holds a number, as a line of prose does not.
fn holds_values(row: &CsvRow, column_count: usize) -> bool {
    let is_number = |cell: &str| cell.replace(',', ".").replace('−', "-").parse::<f64>().is_ok();
    2 * row.cells.len() > column_count && row.cells.iter().skip(1).any(is_number)
}

/// A spreadsheet's errors begin with # too, and to pass over those would lose a row.
fn is_comment(first_cell: &str) -> bool {
    let is_error_code = !first_cell.contains(|c: char| c.is_whitespace() || c.is_lowercase())
        && (first_cell.ends_with(['!', '?']) || matches!(first_cell, "#N/A" | "#NV" | "#N/D" | "#N/B"));
    (first_cell.starts_with('#') && !is_error_code) || first_cell.starts_with("```")
}

/// Whether `mark` stands in a number where it could separate thousands, as in 1,234.
fn may_be_thousands(number: &str, mark: char) -> bool {
    number.trim_start_matches(['-', '+', '−']).split_once(mark).is_some_and(|(whole, rest)| {
        (1..=3).contains(&whole.len())
            && !whole.starts_with('0')
            && rest.len() == 3
            && rest.bytes().all(|byte| byte.is_ascii_digit())
    })
}

impl<'a> CsvTable<'a> {
    /// Reads a table whose header has all the `required` columns. Any but those and the `optional` ones are remarks.
    pub fn with_columns(source: &'a Source, required: &[&str], optional: &[&str]) -> Result<Self> {
        let is_header = |columns: &[String]| required.iter().all(|name| columns.contains(&column_name(name)));
        let begins_with_remarks =
            |columns: &[String]| required.iter().chain(optional).all(|name| column_name(name) != columns[0]);
        Self::read(source, is_header, begins_with_remarks, &format!("the columns {}", required.join(", ")))
    }

    /// The header is the first row that `is_header` accepts; `wanted` describes it for an error.
    ///
    /// A row that begins with `#` is a comment. But if `begins_with_remarks` says that the first column is free
    /// text, a row of values is kept whatever its remark begins with.
    pub fn read(
        source: &'a Source,
        is_header: impl Fn(&[String]) -> bool,
        begins_with_remarks: impl Fn(&[String]) -> bool,
        wanted: &str,
    ) -> Result<Self> {
        for separator in *b",;\t|" {
            let mut reader = ReaderBuilder::new()
                .delimiter(separator)
                .has_headers(false)
                .flexible(true)
                .trim(Trim::All)
                .from_reader(source.text.as_bytes());
            let mut rows =
                reader.records().flatten().filter(|cells| cells.iter().any(|cell| !cell.is_empty())).map(|cells| {
                    // The reader places a row at the empty lines before it.
                    let (line, byte) = cells.position().map_or((1, 0), |at| (at.line() as usize, at.byte() as usize));
                    CsvRow {
                        line: line + source.text.bytes().skip(byte).take_while(|&byte| byte == b'\n').count(),
                        cells,
                    }
                });
            let as_header = |row: CsvRow| Some((row.line, header_of(&row))).filter(|(_, columns)| is_header(columns));
            if let Some((header_line, columns)) = rows.by_ref().take(TITLE_ROWS).find_map(as_header) {
                let has_remarks = begins_with_remarks(&columns);
                let is_data = |row: &CsvRow| {
                    let is_remarked = has_remarks && holds_values(row, columns.len());
                    (is_remarked || !is_comment(&row.cells[0])) && header_of(row) != columns
                };
                let rows: Vec<CsvRow> = rows.filter(is_data).collect();
                let shows_point =
                    |cell: &str| cell.contains('.') && cell.parse::<f64>().is_ok() && !may_be_thousands(cell, '.');
                let has_decimal_points = rows.iter().any(|row| row.cells.iter().any(shows_point));
                return Self { source, columns, header_line, rows, separator, has_decimal_points }.checked();
            }
        }
        Err(source.error_on_line(1, format_args!("found no header row with {wanted}")))
    }

    fn checked(self) -> Result<Self> {
        let mut seen = std::collections::HashSet::new();
        if let Some(name) = self.columns.iter().find(|name| !name.is_empty() && !seen.insert(*name)) {
            return Err(self
                .source
                .error_on_line(self.header_line, format_args!("there are two columns named `{name}`")));
        }
        if let Some(row) =
            self.rows.iter().find(|row| row.cells.iter().skip(self.columns.len()).any(|cell| !cell.is_empty()))
        {
            return Err(self.error(
                row,
                "this row has more cells than the header; if it has decimal commas, separate the columns with `;`",
            ));
        }
        if self.rows.is_empty() {
            Err(self.source.error_on_line(self.header_line, "there are no rows under the header"))
        } else {
            Ok(self)
        }
    }

    /// The index of the column with this name.
    pub fn column(&self, name: &str) -> Option<usize> {
        let name = column_name(name);
        self.columns.iter().position(|column| *column == name)
    }

    /// An error on a row's line.
    pub fn error(&self, row: &CsvRow, message: impl Display) -> InputError {
        self.source.error_on_line(row.line, message)
    }

    /// An error on the header's line.
    pub fn header_error(&self, message: impl Display) -> InputError {
        self.source.error_on_line(self.header_line, message)
    }

    /// A cell's text, which is empty if the row is too short.
    pub fn text<'r>(&self, row: &'r CsvRow, column: usize) -> &'r str {
        row.cells.get(column).unwrap_or_default().trim()
    }

    /// A finite number, with a decimal point or comma.
    pub fn number(&self, row: &CsvRow, column: usize) -> Result<f64> {
        self.number_in(row, column, self.text(row, column))
    }

    /// As [`Self::number`], for a part of the cell.
    pub fn number_in(&self, row: &CsvRow, column: usize, cell: &str) -> Result<f64> {
        let name = &self.columns[column];
        // Semicolons come from places that write a decimal comma, and 1.234 for thousands.
        let point_is_decimal = self.separator == b',' || self.has_decimal_points;
        let comma_is_decimal = self.separator == b';' && !self.has_decimal_points;
        for (mark, word, is_decimal) in [('.', "point", point_is_decimal), (',', "comma", comma_is_decimal)] {
            if !is_decimal && may_be_thousands(cell, mark) {
                let advice = "write thousands with no mark, or add a decimal place";
                return Err(self.error(
                    row,
                    format_args!("`{cell}` in column `{name}` could hold a decimal {word} or thousands; {advice}"),
                ));
            }
        }
        // Only a spreadsheet writes a no-break space in a number, and it does so between thousands.
        let plain = cell.replace(',', ".").replace('−', "-").replace(['\u{a0}', '\u{202f}'], "");
        let number = plain.parse().ok().filter(|number: &f64| number.is_finite());
        number.ok_or_else(|| {
            self.error(row, format_args!("column `{name}` needs a finite number, but has `{}`", self.text(row, column)))
        })
    }
}
