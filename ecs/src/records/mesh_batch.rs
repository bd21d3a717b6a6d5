//! The batch key of meshes.

use crate::assets::{Handle, Material, Mesh};

/// The batch key of meshes: the state that the instances of one draw share.
// One integer, which compares and hashes in one step, and sorts by the state that is most expensive to switch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MeshBatch(u64);

impl MeshBatch {
    const SLOT: u64 = (1 << 30) - 1;

    #[inline(always)]
    pub(crate) fn new(mesh: Handle<Mesh>, material: Option<Handle<Material>>, flipped: bool) -> Self {
        let material = material.map_or(0, |material| material.slot() as u64 + 1);
        Self(u64::from(flipped) << 63 | material << 30 | mesh.slot() as u64)
    }

    #[inline(always)]
    pub(super) fn with(self, mirror: bool, deformed: bool) -> Self {
        Self(self.0 | u64::from(mirror) << 62 | u64::from(deformed) << 61)
    }

    /// The mesh's slot in the asset store.
    pub fn mesh(self) -> usize {
        (self.0 & Self::SLOT) as usize
    }

    /// The material's slot in the asset store, or `None` for the default material.
    pub fn material(self) -> Option<usize> {
        ((self.0 >> 30 & Self::SLOT) as usize).checked_sub(1)
    }

    /// Whether the entities are [`Mirror`](crate::Mirror)s.
    pub fn mirror(self) -> bool {
        self.0 >> 62 & 1 == 1
    }

    /// Whether the entities have wind, skins or morph weights.
    pub fn deformed(self) -> bool {
        self.0 >> 61 & 1 == 1
    }

    /// Whether the poses have negative determinants, which reverse the winding order.
    pub fn flipped(self) -> bool {
        self.0 >> 63 == 1
    }
}
