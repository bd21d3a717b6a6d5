//! Builds the levels of a store's new meshes in parallel, and spares those that are being animated.

use rayon::prelude::*;

use crate::assets::{Assets, Handle, Mesh};

/// A mesh that is edited twice within this many calls is being animated. A renderer makes one call in each frame,
/// and one more for each camera.
const ANIMATED_WITHIN: u64 = 64;

/// The meshes that [`Assets::build_lods`] has seen.
#[derive(Default)]
pub(crate) struct EditLog {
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

impl Assets {
    /// Builds the [`lods`](Mesh::lods) of all meshes that have none yet, on the current rayon pool. Renderers call it.
    ///
    /// A mesh that is edited again within some 30 frames of its last edit is left at full detail.
    pub fn build_lods(&self) {
        let new = self.mesh_edits.lock().expect("no holder panics").meshes_to_simplify(self);
        new.into_par_iter().with_max_len(1).for_each(|mesh| _ = mesh.lods());
    }
}

impl EditLog {
    fn meshes_to_simplify<'a>(&mut self, assets: &'a Assets) -> Vec<&'a Mesh> {
        let store = assets.all::<Mesh>();
        self.calls += 1;
        if std::mem::replace(&mut self.store_revision, store.revision()) == store.revision() {
            return Vec::new();
        }
        self.meshes.resize(store.slots().len(), None);
        for (handle, mesh) in store.iter() {
            let (seen, revision) = (&mut self.meshes[handle.slot()], assets.revision(handle));
            match seen.filter(|seen| seen.handle == handle) {
                None => *seen = Some(Seen { handle, revision, edited: None }),
                Some(last) if last.revision == revision => {}
                Some(last) => {
                    if last.edited.is_some_and(|call| self.calls - call <= ANIMATED_WITHIN) {
                        mesh.lods.levels.get_or_init(|| vec![super::Lod::AS_AUTHORED]);
                    }
                    *seen = Some(Seen { handle, revision, edited: Some(self.calls) });
                }
            }
        }
        store.iter().map(|(_, mesh)| mesh).filter(|mesh| mesh.lods.levels.get().is_none()).collect()
    }
}
