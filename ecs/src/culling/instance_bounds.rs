//! The world-space bounds of mesh instances, for the stages that run on a view's sorted list.

use glam::Vec3A;

use super::{
    job::{Job, record_in},
    meshes::AssetTables,
};
use crate::{
    assets::{Handle, Mesh},
    geometry::{Aabb, Pose},
    poses::DeformedMeshes,
    records::{MeshBatch, MeshRecord},
};

/// A world-aligned box around one instance, relative to the frame's origin.
pub(crate) struct InstanceBounds {
    pub center: Vec3A,
    pub half_extents: Vec3A,
    /// The most that the instance stretches a distance of its mesh.
    pub scale: f32,
}

impl InstanceBounds {
    #[inline]
    pub fn rigid(local: &Aabb, pose: Pose) -> Self {
        let world = local.transformed(&pose.into());
        let [x, y, z] = pose.0;
        let scale = Vec3A::from_vec4(x * x + y * y + z * z).max_element().sqrt();
        Self { center: world.center().into(), half_extents: world.half_extents().into(), scale }
    }

    pub fn aabb(&self) -> Aabb {
        Aabb { min: (self.center - self.half_extents).into(), max: (self.center + self.half_extents).into() }
    }

    /// `pose` is of one joint. Other joints, or morphs, may stretch the mesh more, which then shows in `world`.
    pub fn deformed(local: &Aabb, pose: Pose, world: &Aabb) -> Self {
        let stretch = world.half_extents().max_element() / local.half_extents().length();
        let scale = Self::rigid(local, pose).scale.max(stretch);
        Self { center: world.center().into(), half_extents: world.half_extents().into(), scale }
    }
}

/// Finds the bounds of a cull pass's mesh records, before their deformations are extracted.
#[derive(Clone, Copy)]
pub(super) struct RecordBounds<'a> {
    pub jobs: &'a [Job<Handle<Mesh>>],
    pub assets: &'a AssetTables,
    pub deformed: &'a DeformedMeshes,
}

impl RecordBounds<'_> {
    /// The number of records.
    pub fn len(&self) -> usize {
        self.jobs.iter().map(|job| job.records.len()).sum()
    }

    #[inline]
    pub fn record(&self, number: u32) -> &MeshRecord {
        record_in(self.jobs, number)
    }

    /// The bounds of a batch's mesh in its own space, wherever the material moves its vertices.
    #[inline]
    pub fn local(&self, batch: MeshBatch) -> Aabb {
        let bounds = self.assets.bounds[batch.mesh()];
        let material = batch.material().filter(|_| self.assets.any_displaces());
        material.map_or(bounds, |slot| bounds.grown(self.assets.displacement(slot)))
    }

    #[inline]
    pub fn of(&self, batch: MeshBatch, record: &MeshRecord) -> InstanceBounds {
        let local = &self.local(batch);
        match (record.deformation as usize).checked_sub(1).and_then(|row| self.deformed.bounds(row)) {
            Some(world) => InstanceBounds::deformed(local, record.pose, world),
            None => InstanceBounds::rigid(local, record.pose),
        }
    }
}
