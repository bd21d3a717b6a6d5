//! The renderer's own tables in the inspector.

use specula_ecs::{Frame, views::DeniedMirror};
use specula_framegraph::{Capture, report::Table};

use crate::view_report::{ViewReport, all_views};

/// Adds the table of views, and that of mirrors which got none.
pub(crate) fn add_to(capture: &mut Capture, frames: &[Frame], views: &[ViewReport]) {
    if !views.is_empty() {
        let readbacks = views.iter().filter_map(|view| view.occluded.readback()).cloned().collect();
        let views = views.to_vec();
        capture.add_table_after(readbacks, move || views_table(&views));
    }
    capture.report_mut().tables.extend(Some(denied_mirrors(frames)).filter(|table| !table.rows.is_empty()));
}

fn views_table(views: &[ViewReport]) -> Table {
    let row = |view: &ViewReport| {
        [
            view.name.clone(),
            format!("{} x {}", view.size[0], view.size[1]),
            view.instances.to_string(),
            view.batches.to_string(),
            view.frustum_culled.to_string(),
            view.occluded.count().expect("the capture has waited for it").to_string(),
            view.triangles.to_string(),
            (view.full_triangles.saturating_sub(view.triangles)).to_string(),
        ]
    };
    let columns = [
        "view",
        "pixels",
        "meshes",
        "draws",
        "frustum culled",
        "occluded",
        "triangles",
        "triangles saved by LOD",
    ];
    table("Views", columns, views.iter().map(row))
}

fn denied_mirrors(frames: &[Frame]) -> Table {
    let rows = all_views(frames, &[]).flat_map(|view| {
        let denied = view.frame.denied_mirrors().iter().filter(move |denied| denied.view == view.index);
        denied.map(move |DeniedMirror { entity, pixels, why, .. }| {
            [format!("{entity:?}"), view.name.clone(), format!("{pixels:.0}"), why.to_string()]
        })
    });
    table("Mirrors with no view", ["entity", "seen in", "pixels", "why"], rows)
}

fn table<const N: usize>(title: &str, columns: [&str; N], rows: impl Iterator<Item = [String; N]>) -> Table {
    Table {
        title: title.into(),
        columns: columns.map(String::from).into(),
        rows: rows.map(Vec::from).collect(),
    }
}
