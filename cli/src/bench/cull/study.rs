//! The figures of several workloads, side by side.

use serde_json::json;

use crate::bench::{Figures, text};

/// What a row was run with. The last three are numbers.
pub const SETTINGS: [&str; 6] = ["kind", "layout", "path", "views", "threads", "entities"];
const RESULTS: [&str; 6] = ["median_ms", "p99_ms", "floor_ms", "floors", "visible", "missed"];

/// The settings in which some rows differ.
pub fn varied(rows: &[Figures]) -> Vec<&'static str> {
    SETTINGS.into_iter().filter(|&name| rows.iter().any(|row| row[name] != rows[0][name])).collect()
}

pub fn json(rows: &[Figures]) -> String {
    json!({ "rows": rows }).to_string()
}

/// Markdown, padded so that it also reads as it is.
pub fn table(rows: &[Figures]) -> String {
    let mut lines = vec![String::from("|"); rows.len() + 2];
    for name in varied(rows).into_iter().chain(RESULTS) {
        let cells: Vec<_> = rows.iter().map(|row| text(&row[name])).collect();
        let width = cells.iter().map(String::len).fold(name.len(), usize::max);
        let head = [name.into(), format!("{:->width$}", ':')];
        for (line, cell) in lines.iter_mut().zip(head.into_iter().chain(cells)) {
            *line += &format!(" {cell:>width$} |");
        }
    }
    lines.join("\n")
}
