//! Explains the culling of extracted frames, as values and as tables for the inspector.

use hecs::{Entity, World};
use specula_ecs::{Assets, Frame, Handle, Mesh, Name, Verdict, views::DeniedMirror};
use specula_framegraph::report::Table;

/// Each view's name, and the reason that it draws or culls an entity.
pub(crate) fn verdicts(
    frames: &[Frame],
    world: &World,
    assets: &Assets,
    entity: Entity,
) -> Vec<(String, Verdict)> {
    named_views(frames)
        .filter_map(|(name, frame, view)| Some((name, frame.explain(world, assets, view, entity)?)))
        .collect()
}

/// The [`verdicts`] as a table, with a row for each entity and a column for each view.
pub(crate) fn verdict_table(
    frames: &[Frame],
    world: &World,
    assets: &Assets,
    entities: impl IntoIterator<Item = Entity>,
) -> Table {
    let row = |entity| {
        let name = world.get::<&Name>(entity).map_or_else(|_| format!("{entity:?}"), |name| name.0.clone());
        let verdicts = named_views(frames)
            .map(|(_, frame, view)| Some(frame.explain(world, assets, view, entity)?.to_string()));
        std::iter::once(Some(name)).chain(verdicts).collect()
    };
    Table {
        title: "Why an entity is drawn, or not".into(),
        columns: std::iter::once("entity".into()).chain(named_views(frames).map(|(name, ..)| name)).collect(),
        rows: entities.into_iter().filter_map(row).collect(),
    }
}

/// The tables of views and of mirrors that got no view, unless they are empty.
pub(crate) fn view_tables(frames: &[Frame]) -> impl Iterator<Item = Table> {
    let views = named_views(frames).map(|(name, frame, view)| {
        let (size, meshes) = (frame.views[view].size, frame.visible::<Handle<Mesh>>());
        let [instances, draws] =
            [meshes.instances(view).len(), meshes.batches(view).len()].map(|n| n.to_string());
        vec![name, format!("{} x {}", size.x, size.y), instances, draws]
    });
    let denied = named_views(frames).flat_map(|(name, frame, view)| {
        frame.denied_mirrors().iter().filter(move |denied| denied.view == view).map(move |denied| {
            let DeniedMirror { entity, pixels, why, .. } = denied;
            vec![format!("{entity:?}"), name.clone(), format!("{pixels:.0}"), why.to_string()]
        })
    });
    let tables = [
        table("Views", ["view", "pixels", "meshes", "draws"], views),
        table("Mirrors with no view", ["entity", "seen in", "pixels", "why"], denied),
    ];
    tables.into_iter().filter(|table| !table.rows.is_empty())
}

/// Every view of every camera: its name, its frame, and its index there.
fn named_views(frames: &[Frame]) -> impl Iterator<Item = (String, &Frame, usize)> {
    let several = frames.len() > 1;
    (1..).zip(frames).flat_map(move |(camera, frame)| {
        (0..frame.views.len()).map(move |view| match (several, view) {
            (false, _) => (frame.view_name(view), frame, view),
            (true, 0) => (format!("camera_{camera}"), frame, view),
            (true, _) => (format!("camera_{camera}.{}", frame.view_name(view)), frame, view),
        })
    })
}

fn table(title: &str, columns: [&str; 4], rows: impl Iterator<Item = Vec<String>>) -> Table {
    Table { title: title.into(), columns: columns.map(String::from).into(), rows: rows.collect() }
}
