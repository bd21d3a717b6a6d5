//! The meshes that queries test.

use glam::{Affine3A, Vec3};
use hecs::EntityRef;

use crate::{
    assets::{Material, Mesh},
    geometry::CwBvh,
};

/// An entity's mesh, or one of its [`Instances`](crate::Instances).
#[derive(Clone, Copy)]
pub(super) struct MeshInstance<'w> {
    pub entity: EntityRef<'w>,
    /// Its index among the entity's instances.
    pub index: Option<usize>,
    pub mesh: &'w Mesh,
    pub material: Option<&'w Material>,
    /// From object space to world space.
    pub pose: Affine3A,
    /// From object space to the entity's.
    pub local: Affine3A,
    pub deformed: bool,
}

/// A mesh in world space.
pub(super) struct PosedMesh {
    pub positions: Vec<Vec3>,
    pub bvh: CwBvh,
    /// Whether the pose has reversed the winding.
    pub flipped: bool,
}

impl MeshInstance<'_> {
    /// A mesh decal lies on its receiver, and must neither shield it from rays nor take decals.
    pub fn is_mesh_decal(&self) -> bool {
        self.mesh.lods.clearance.is_some()
    }
}
