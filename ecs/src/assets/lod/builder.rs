//! Builds the levels of a store's new meshes in parallel, or in the background.

use std::sync::Arc;

use rayon::prelude::*;

use super::chain;
use crate::assets::{Assets, Handle, Mesh, loading_pool};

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
        let changed = self.mesh_changes.lock().expect("no holder panics").meshes_to_simplify(self.all());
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
