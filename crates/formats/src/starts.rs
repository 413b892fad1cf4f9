//! CSV files of starts: the columns `x,y,heading_deg`, and perhaps `light_x,light_y` and `layout`.

use crate::csv_table::{CsvRow, CsvTable};
use crate::{Result, Source};
use glassbot_simulation::{Start, World};
use glassbot_verification::FoundStart;

/// Reads starts, and refuses one at which the world's robot does not fit.
pub fn read(source: &Source, world: &World) -> Result<Vec<Start>> {
    let table = CsvTable::with_columns(source, &["x", "y", "heading_deg"], &["light_x", "light_y", "layout"])?;
    if ["trial", "steps", "success", "crashed", "zones", "score"].iter().all(|name| table.column(name).is_some()) {
        return Err(table.header_error(
            "this is a table of trials, whose poses are where trials ended; \
             their starts are the rows of a trace with step 0",
        ));
    }
    let [x, y, heading, light_x, light_y, layout] =
        ["x", "y", "heading_deg", "light_x", "light_y", "layout"].map(|name| table.column(name));
    let names_a_light = table.columns.iter().any(|name| name.starts_with("light"));
    if names_a_light && (light_x.is_none() || light_y.is_none()) {
        return Err(source.error_on_line(table.header_line, "a light needs both the columns `light_x` and `light_y`"));
    }
    let start = |row: &CsvRow| {
        let number = |column: Option<usize>| column.map(|column| table.number(row, column)).transpose();
        let pose = [number(x)?, number(y)?, number(heading)?].map(Option::unwrap_or_default);
        let layout = number(layout)?
            .map(|layout| if layout >= 0.0 && layout.fract() == 0.0 { layout as usize } else { usize::MAX });
        let start = Start { light: number(light_x)?.zip(number(light_y)?).map(Into::into), layout, ..Start::at(pose) };
        world.check_start(&start).map(|()| start).map_err(|fault| table.error(row, fault.message))
    };
    table.rows.iter().map(start).collect()
}

/// A file with one start.
pub fn counterexample_csv(found: &FoundStart) -> String {
    let columns = [
        ("x", Some(found.x)),
        ("y", Some(found.y)),
        ("heading_deg", Some(found.heading_deg)),
        ("light_x", found.light_x),
        ("light_y", found.light_y),
        ("layout", found.layout.map(|layout| layout as f64)),
    ];
    let (names, values): (Vec<&str>, Vec<String>) =
        columns.iter().filter_map(|&(name, value)| Some((name, value?.to_string()))).unzip();
    format!("{}\n{}\n", names.join(","), values.join(","))
}
