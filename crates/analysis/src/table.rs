//! Plain-text tables.

use comfy_table::{Table, presets};

/// Lays out rows in left-aligned columns, each with two spaces before it. Every line ends in a newline.
///
/// With no headings, there is no line for them. Rows may differ in length.
pub fn format_table(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    if !headings.is_empty() {
        table.set_header(headings);
    }
    table.add_rows(rows);
    for column in table.column_iter_mut() {
        column.set_padding((2, 0));
    }
    table.lines().map(|line| format!("{}\n", line.trim_end())).collect()
}

#[cfg(test)]
mod tests {
    use super::format_table;

    #[test]
    fn columns_line_up_by_their_width_on_screen() {
        let rows = [vec!["前方", "1", "wide"], vec!["..."], vec!["a", "22"]];
        let rows = rows.map(|row| row.into_iter().map(String::from).collect());
        assert_eq!(format_table(&["x", "n"], rows), "  x     n\n  前方  1   wide\n  ...\n  a     22\n");
        assert_eq!(format_table(&[], []), "");
    }
}
