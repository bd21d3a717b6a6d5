//! The figures of several workloads, side by side.

use serde_json::json;

use crate::bench::{Figures, text};

/// The settings of a row. The numbers come last.
pub const SETTINGS: [&str; 9] =
    ["kind", "layout", "path", "instruction_set", "hierarchy", "meshes", "views", "threads", "entities"];
const RESULTS: [&str; 6] = ["median_ms", "p99_ms", "floor_ms", "floors", "visible", "missed"];

/// The settings in which some rows differ.
pub fn varied(rows: &[Figures]) -> Vec<&'static str> {
    SETTINGS.into_iter().filter(|&name| rows.iter().any(|row| row[name] != rows[0][name])).collect()
}

pub fn json(rows: &[Figures]) -> String {
    json!({ "rows": rows }).to_string()
}

/// Markdown, padded so that its columns line up as plain text too. It always names the instruction set.
pub fn table(rows: &[Figures]) -> String {
    let mut lines = vec![String::from("|"); rows.len() + 2];
    let varied = varied(rows);
    let settings = SETTINGS.into_iter().filter(|name| *name == "instruction_set" || varied.contains(name));
    for name in settings.chain(RESULTS) {
        let cells: Vec<_> = rows.iter().map(|row| text(&row[name])).collect();
        let width = cells.iter().map(String::len).fold(name.len(), usize::max);
        let head = [name.into(), format!("{:->width$}", ':')];
        for (line, cell) in lines.iter_mut().zip(head.into_iter().chain(cells)) {
            *line += &format!(" {cell:>width$} |");
        }
    }
    lines.join("\n")
}
