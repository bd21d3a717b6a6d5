//! A mesh's methods for its levels of detail, which build them on first use.

use super::{chain, levels::Lod};
use crate::assets::Mesh;

/// Levels of detail.
impl Mesh {
    /// The levels of detail, from full detail to the coarsest. There is at least one.
    ///
    /// The first call builds them. [`Assets::build_lods`](crate::Assets::build_lods) makes that call for all new meshes in
    /// parallel. An imported mesh has them already.
    pub fn lods(&self) -> &[Lod] {
        self.lods.levels.get_or_init(|| chain::build(self))
    }

    /// The [`lods`](Self::lods), unless they are still to be built.
    pub fn built_lods(&self) -> Option<&[Lod]> {
        self.lods.levels.get().map(Vec::as_slice)
    }

    /// The number of [`lods`](Self::lods).
    pub fn lod_count(&self) -> usize {
        self.lods().len()
    }

    /// The indices into [`vertices`](Self::vertices) of one of the [`lods`](Self::lods).
    ///
    /// # Panics
    /// If there is no such level.
    pub fn lod_indices(&self, level: usize) -> &[u32] {
        self.lods()[level].indices.as_deref().unwrap_or(self.indices())
    }

    /// The same, by triangle. Lines and points have none.
    pub fn lod_triangles(&self, level: usize) -> &[[u32; 3]] {
        if self.triangles().is_empty() { &[] } else { self.lod_indices(level).as_chunks().0 }
    }

    /// Whether level 0 differs from [`indices`](Self::indices), by having been optimised for the vertex cache.
    pub fn is_reordered(&self) -> bool {
        self.lods()[0].indices.is_some()
    }

    /// Keeps the mesh as it is given: it is always drawn whole, in its own order, and costs no time to simplify.
    pub fn without_lods(self) -> Self {
        self.with_levels(vec![Lod::AS_AUTHORED])
    }

    pub(super) fn with_levels(mut self, levels: Vec<Lod>) -> Self {
        self.lods.set_authored(levels);
        self.invalidate_caches();
        self
    }
}
