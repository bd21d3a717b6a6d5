//! A study as lines on logarithmic axes.

use super::study::{SETTINGS, varied};
use crate::bench::{Figures, text};

const LEFT: f64 = 70.0;
const RIGHT: f64 = 620.0;
const TOP: f64 = 50.0;
const BOTTOM: f64 = 430.0;
const LEGEND_LINE: f64 = 20.0;
/// The Okabe-Ito palette, which is safe for colour blindness.
const COLORS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
const DASHES: [&str; 3] = ["none", "8 4", "12 3 3 3"];

struct Line {
    name: String,
    points: Vec<(f64, f64)>,
    is_floor: bool,
}

/// Time against the last numeric setting that varies, with a line for each combination of the others.
pub fn svg(rows: &[Figures]) -> String {
    let mut varied = varied(rows);
    let across = varied.pop_if(|name| rows[0][*name].is_number()).unwrap_or("entities");
    let lines = lines(rows, across, &varied);
    let points = || lines.iter().flat_map(|line| &line.points);
    let span = |values: Vec<f64>| {
        values.iter().fold((f64::MAX, f64::MIN), |(low, high), value| {
            (low.min(value.log10()), high.max(value.log10()))
        })
    };
    let (first, last) = span(points().map(|point| point.0).collect());
    let (least, most) = span(points().map(|point| point.1).collect());
    let (least, most) = (least.floor(), most.floor() + 1.0);
    let x = |value: f64| LEFT + (RIGHT - LEFT) * (value.log10() - first + 0.05) / (last - first + 0.1);
    let y = |value: f64| BOTTOM + (TOP - BOTTOM) * (value.log10() - least) / (most - least);

    let fixed = SETTINGS.into_iter().filter(|name| *name != across && !varied.contains(name));
    let mut parts = vec![
        label((LEFT, 18.0), "start", "Median milliseconds of a cull"),
        label((LEFT, 36.0), "start", &describe(&rows[0], fixed)),
        label(((LEFT + RIGHT) / 2.0, BOTTOM + 44.0), "middle", across),
    ];
    for power in least as i32..=most as i32 {
        for step in [1.0, 2.0, 5.0].into_iter().take(if power < most as i32 { 3 } else { 1 }) {
            let value = step * 10f64.powi(power);
            parts.push(format!(r##"<path d="M{LEFT} {:.1}H{RIGHT}" stroke="#e4e4e4"/>"##, y(value)));
            parts.push(label(
                (LEFT - 8.0, y(value) + 4.0),
                "end",
                &format!("{value:.*}", (-power).max(0) as usize),
            ));
        }
    }
    for &(value, _) in lines.first().into_iter().flat_map(|line| &line.points) {
        parts.push(format!(r##"<path d="M{:.1} {TOP}V{BOTTOM}" stroke="#e4e4e4"/>"##, x(value)));
        parts.push(label((x(value), BOTTOM + 20.0), "middle", &value.to_string()));
    }
    for (index, Line { name, points, is_floor }) in lines.iter().enumerate() {
        let (color, dashes) = match is_floor {
            true => ("#777", "2 4"),
            false => (COLORS[index % COLORS.len()], DASHES[index / COLORS.len() % DASHES.len()]),
        };
        let legend = TOP + LEGEND_LINE * index as f64;
        let places: Vec<_> =
            points.iter().map(|point| format!("{:.1} {:.1}", x(point.0), y(point.1))).collect();
        let (path, dots) = (places.join("L"), places.join("h0M"));
        parts.extend([
            format!(r#"<g stroke="{color}" stroke-width="2" stroke-linecap="round" fill="none">"#),
            format!(r#"<path d="M{path}M{} {legend}h30" stroke-dasharray="{dashes}"/>"#, RIGHT + 16.0),
            format!(r#"<path d="M{dots}h0" stroke-width="7"/></g>"#),
            label((RIGHT + 54.0, legend + 4.0), "start", name),
        ]);
    }
    let width = RIGHT + 70.0 + 7.5 * lines.iter().map(|line| line.name.len()).max().unwrap_or(0) as f64;
    let height = (BOTTOM + 60.0).max(TOP + LEGEND_LINE * lines.len() as f64);
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="white"/>
{}
</svg>"#,
        parts.join("\n")
    )
}

/// The lines of the medians, then of the floor, which depends on the entities and the threads alone.
fn lines(rows: &[Figures], across: &str, varied: &[&str]) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for (time, is_floor) in [("median_ms", false), ("floor_ms", true)] {
        for row in rows {
            let settings =
                describe(row, varied.iter().copied().filter(|&name| !is_floor || name == "threads"));
            let what = if is_floor { "one read" } else { "cull" };
            let name = if settings.is_empty() {
                what.into()
            } else if is_floor {
                format!("{what}, {settings}")
            } else {
                settings
            };
            // A logarithmic axis has no place for 0.
            let value = |name: &str| row[name].as_f64().filter(|&value| value > 0.0);
            let Some(point) = value(across).zip(value(time)) else { continue };
            match lines.iter_mut().find(|line| line.name == name) {
                Some(line) => line.points.push(point),
                None => lines.push(Line { name, points: vec![point], is_floor }),
            }
        }
    }
    for Line { points, .. } in &mut lines {
        points.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        points.dedup_by_key(|point| point.0);
    }
    lines
}

fn describe<'a>(row: &Figures, settings: impl Iterator<Item = &'a str>) -> String {
    let setting =
        |name| if row[name].is_number() { format!("{name} {}", row[name]) } else { text(&row[name]) };
    settings.map(setting).collect::<Vec<_>>().join(", ")
}

fn label((x, y): (f64, f64), anchor: &str, words: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{words}</text>"#)
}
