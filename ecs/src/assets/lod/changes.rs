//! Finds the meshes of a store that need new levels, and spares those that are being animated.

use super::levels::Lod;
use crate::assets::{Handle, Mesh, Store};

/// A mesh that is edited twice within this many calls is being animated. A renderer makes one or two calls for
/// each camera in a frame.
const ANIMATED_WITHIN: u64 = 64;

/// The meshes that [`Assets::build_lods`](crate::Assets::build_lods) has seen.
#[derive(Default)]
pub(crate) struct MeshChanges {
    calls: u64,
    store_revision: u64,
    /// By slot.
    meshes: Vec<Option<Seen>>,
}

#[derive(Clone, Copy)]
struct Seen {
    handle: Handle<Mesh>,
    revision: Option<u64>,
    /// The call that saw the last edit.
    edited: Option<u64>,
}

impl MeshChanges {
    /// The meshes that were added or edited since the last call, and have no levels.
    pub(super) fn meshes_to_simplify<'a>(&mut self, store: &'a Store<Mesh>) -> Vec<(Handle<Mesh>, &'a Mesh)> {
        let mut changed = Vec::new();
        self.calls += 1;
        if std::mem::replace(&mut self.store_revision, store.revision()) == store.revision() {
            return changed;
        }
        self.meshes.resize(store.slots().len(), None);
        for (handle, mesh) in store.iter() {
            let (seen, revision) =
                (&mut self.meshes[handle.slot()], store.slot(handle.slot()).map(|(revision, _)| revision));
            let last = seen.filter(|seen| seen.handle == handle);
            if last.is_some_and(|last| last.revision == revision) {
                continue;
            }
            if last.and_then(|last| last.edited).is_some_and(|call| self.calls - call <= ANIMATED_WITHIN) {
                mesh.lods.levels.get_or_init(|| vec![Lod::AS_AUTHORED]);
            }
            *seen = Some(Seen { handle, revision, edited: last.map(|_| self.calls) });
            changed.extend(mesh.built_lods().is_none().then_some((handle, mesh)));
        }
        changed
    }
}
