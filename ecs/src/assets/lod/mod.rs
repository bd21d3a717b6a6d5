//! Levels of detail (LODs): lists of fewer triangles over the vertices of a [`Mesh`].
//!
//! | file | has |
//! |---|---|
//! | `chain` | the automatic levels, from meshoptimizer's edge collapses |
//! | `welding` | the connectivity that the simplifier works on, and the borders that it must not move |
//! | `attributes` | the vertex attributes that count toward the error |
//! | `coverage` | the silhouette test, which keeps foliage and fences from thinning out |
//! | `vertex_cache` | the order of each level's triangles |
//! | `builder` | the build for a store's new meshes, in parallel or in the background |
//! | `authored` | the user's own levels |

mod attributes;
mod authored;
mod builder;
mod chain;
mod coverage;
mod vertex_cache;
mod welding;

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicU64, Ordering::Relaxed},
};

pub use authored::LodSwitch;
pub(super) use builder::LodBuilder;

use super::mesh::Mesh;

/// The maximum number of levels of a mesh, full detail included.
pub const MAX_LODS: usize = 16;

/// One level of detail of a [`Mesh`]. [`Mesh::lod_indices`] has its triangles.
#[derive(Clone, Debug, PartialEq)]
pub struct Lod {
    /// `None` stands for [`Mesh::indices`].
    indices: Option<Vec<u32>>,
    error: f32,
}

impl Lod {
    const AS_AUTHORED: Self = Self { indices: None, error: 0.0 };

    /// The difference from full detail, as a distance in object space. It never falls from a level to the next.
    pub fn error(&self) -> f32 {
        self.error
    }
}

/// A mesh's levels, and their constraints.
#[derive(Debug)]
pub(crate) struct Lods {
    /// Shared only with the background job that builds them.
    levels: Arc<OnceLock<Vec<Lod>>>,
    /// Whether the user chose the levels.
    authored: bool,
    /// Identifies the mesh and its clones, for a [`Clearance`].
    pub id: u64,
    /// Set if the mesh is a baked decal.
    pub clearance: Option<Clearance>,
}

/// The gap between a baked decal and its receiver, which the receiver's levels must not cross.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clearance {
    /// The receiver's [`Lods::id`].
    pub receiver: u64,
    /// In the receiver's object space.
    pub distance: f32,
}

impl Lods {
    pub(super) fn new() -> Self {
        static IDS: AtomicU64 = AtomicU64::new(0);
        Self { levels: Arc::default(), authored: false, id: IDS.fetch_add(1, Relaxed), clearance: None }
    }

    /// Drops automatic levels, after a change to the data that they were built from.
    pub(super) fn invalidate(&mut self) {
        if !self.authored {
            self.levels = Arc::default();
        }
    }

    /// Replaces automatic levels with full detail alone, for good.
    pub(super) fn disable_automatic(&mut self) {
        if !self.authored {
            self.set_authored(vec![Lod::AS_AUTHORED]);
        }
    }

    fn set_authored(&mut self, levels: Vec<Lod>) {
        (self.levels, self.authored) = (Arc::new(levels.into()), true);
    }
}

impl Clone for Lods {
    fn clone(&self) -> Self {
        Self { levels: Arc::new(OnceLock::clone(&self.levels)), ..*self }
    }
}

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

    /// Whether level 0 differs from [`indices`](Self::indices), by having been optimised for the vertex cache.
    pub fn is_reordered(&self) -> bool {
        self.lods()[0].indices.is_some()
    }

    /// Keeps the mesh as it is given: it is always drawn whole, in its own order, and costs no time to simplify.
    pub fn without_lods(self) -> Self {
        self.with_levels(vec![Lod::AS_AUTHORED])
    }

    fn with_levels(mut self, levels: Vec<Lod>) -> Self {
        self.lods.set_authored(levels);
        self.invalidate_caches();
        self
    }
}
