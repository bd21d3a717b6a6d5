//! Builds the levels of a store's new meshes in parallel, and spares those that are being animated.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Lod, chain};
use crate::assets::{Assets, Handle, Mesh, loading_pool};

/// A mesh that is edited twice within this many calls is being animated. A renderer makes one or two calls for
/// each camera in a frame.
const ANIMATED_WITHIN: u64 = 64;

/// The meshes that [`Assets::build_lods`] has seen.
#[derive(Default)]
pub(crate) struct LodBuilder {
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
    /// Builds the [`lods`](Mesh::lods) of the new and edited meshes, on the current rayon pool. Extraction calls it.
    ///
    /// A mesh that is edited again within some 30 frames of its last edit is left at full detail.
    pub fn build_lods(&self) {
        self.build_lods_deferring(|_| false);
    }

    /// Like [`build_lods`](Self::build_lods), but it leaves each mesh that `can_wait` to the [`loading_pool`].
    /// [`Mesh::built_lods`] tells when those are ready.
    pub fn build_lods_deferring(&self, can_wait: impl Fn(Handle<Mesh>) -> bool) {
        let changed = self.lod_builder.lock().expect("no holder panics").meshes_to_simplify(self);
        let (deferred, now): (Vec<_>, Vec<_>) = changed
            .into_iter()
            .partition(|&(handle, mesh)| mesh.triangles().len() >= chain::MIN_TRIANGLES && can_wait(handle));
        now.into_par_iter().with_max_len(1).for_each(|(_, mesh)| _ = mesh.lods());
        for (_, mesh) in deferred {
            let (levels, mesh) = (Arc::downgrade(&mesh.lods.levels), mesh.clone());
            loading_pool::spawn(move || {
                if let Some(levels) = levels.upgrade() {
                    levels.get_or_init(|| chain::build(&mesh));
                }
            });
        }
    }
}

impl LodBuilder {
    /// The meshes that were added or edited since the last call, and have no levels.
    fn meshes_to_simplify<'a>(&mut self, assets: &'a Assets) -> Vec<(Handle<Mesh>, &'a Mesh)> {
        let (store, mut changed) = (assets.all::<Mesh>(), Vec::new());
        self.calls += 1;
        if std::mem::replace(&mut self.store_revision, store.revision()) == store.revision() {
            return changed;
        }
        self.meshes.resize(store.slots().len(), None);
        for (handle, mesh) in store.iter() {
            let (seen, revision) = (&mut self.meshes[handle.slot()], assets.revision(handle));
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
