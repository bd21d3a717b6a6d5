//! Answers "why" about the last extracted frame, as values and as tables for the inspector.

use hecs::{Entity, World};
use specula_ecs::{Assets, DeniedMirror, Frame, Handle, Mesh, Name, Verdict};
use specula_framegraph::report::Table;

use crate::Renderer;

impl Renderer {
    /// Why each view does or does not draw an entity, by the view's name. It is empty if the entity
    /// has nothing to draw. The world must be as it was extracted.
    pub fn explain(&self, world: &World, assets: &Assets, entity: Entity) -> Vec<(String, Verdict)> {
        self.views()
            .filter_map(|(name, frame, view)| Some((name, frame.explain(world, assets, view, entity)?)))
            .collect()
    }

    /// [`explain`](Self::explain) for several entities, to add to a report's tables.
    pub fn explain_table(
        &self,
        world: &World,
        assets: &Assets,
        entities: impl IntoIterator<Item = Entity>,
    ) -> Table {
        let row = |entity| {
            let name =
                world.get::<&Name>(entity).map_or_else(|_| format!("{entity:?}"), |name| name.0.clone());
            let verdicts = self
                .views()
                .map(|(_, frame, view)| Some(frame.explain(world, assets, view, entity)?.to_string()));
            std::iter::once(Some(name)).chain(verdicts).collect()
        };
        Table {
            title: "Why an entity is drawn, or not".into(),
            columns: std::iter::once("entity".into()).chain(self.views().map(|(name, ..)| name)).collect(),
            rows: entities.into_iter().filter_map(row).collect(),
        }
    }

    pub(crate) fn view_tables(&self) -> impl Iterator<Item = Table> {
        let views = self.views().map(|(name, frame, view)| {
            let (size, meshes) = (frame.views[view].size, frame.sweep::<Handle<Mesh>>());
            let [instances, draws] =
                [meshes.instances(view).len(), meshes.batches(view).len()].map(|n| n.to_string());
            vec![name, format!("{} x {}", size.x, size.y), instances, draws]
        });
        let denied = self.views().flat_map(|(name, frame, view)| {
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

    /// Every view of every camera: its name, its frame, and its number there.
    fn views(&self) -> impl Iterator<Item = (String, &Frame, usize)> {
        let several = self.frames().len() > 1;
        (1..).zip(self.frames()).flat_map(move |(camera, frame)| {
            (0..frame.views.len()).map(move |view| match (several, view) {
                (false, _) => (frame.view_name(view), frame, view),
                (true, 0) => (format!("camera_{camera}"), frame, view),
                (true, _) => (format!("camera_{camera}.{}", frame.view_name(view)), frame, view),
            })
        })
    }
}

fn table(title: &str, columns: [&str; 4], rows: impl Iterator<Item = Vec<String>>) -> Table {
    Table { title: title.into(), columns: columns.map(String::from).into(), rows: rows.collect() }
}
