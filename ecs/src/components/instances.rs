//! Static instances: many meshes on one entity, with a BVH to cull them by.

use std::{
    fmt,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use foldhash::HashMap;
use glam::Affine3A;

use super::transform::Transform;
use crate::{
    assets::{Assets, Handle, Material, Mesh},
    error::Fault,
    geometry::{Aabb, Bvh, CwBvh, Pose},
};

/// A static set of mesh instances on one entity, which places them as a [`Parent`](crate::Parent) would.
///
/// The set is culled through a BVH, so its cost follows its visible instances, whereas every entity is
/// read in every frame. It cannot be edited: replace it with another. Its meshes and materials can
/// be edited, and its entity moved. Clones share their memory.
///
/// ```
/// # use specula_ecs::{*, components::InstanceError};
/// # let (mut world, mut assets) = (hecs::World::new(), Assets::default());
/// let (post, wood) = (assets.add(Mesh::cube()), assets.add(Material::default()));
/// let fence = Instances::new((0..1000).map(|x| (Transform::at(2.0 * x as f32, 0.0, 0.0), post, wood)))?;
/// world.spawn((Transform::IDENTITY, fence.clone()));
/// world.spawn((Transform::at(0.0, 0.0, 8.0), fence, NoShadow));
/// # Ok::<(), InstanceError>(())
/// ```
#[derive(Clone)]
#[doc(alias("static instancing", "BVH"))]
pub struct Instances(pub(crate) Arc<InstanceSet>);

/// The error of [`Instances::new`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the pose of instance {index} is not finite")]
pub struct InstanceError {
    /// The instance's index, in the order given.
    pub index: usize,
}

pub(crate) struct InstanceSet {
    /// In the order of the BVH's leaves.
    pub poses: Vec<Pose>,
    /// For each instance, its index in `prototypes`.
    pub prototype_indices: Vec<u32>,
    pub prototypes: Vec<Prototype>,
    /// As last fitted.
    bounds: Mutex<Option<Arc<InstanceBounds>>>,
}

/// The mesh, material and winding order that some instances share.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Prototype {
    pub mesh: Handle<Mesh>,
    pub material: Handle<Material>,
    pub flipped: bool,
}

/// A set's BVH, and the mesh bounds that it was fitted to.
pub(crate) struct InstanceBounds {
    pub bvh: Bvh,
    /// For each prototype, the bounds of its mesh if that exists.
    pub meshes: Vec<Option<Aabb>>,
    /// Built by the first spatial query that reaches the set.
    ray_bvh: OnceLock<CwBvh>,
}

impl Instances {
    /// Takes each instance's transform, mesh and material, and sorts them in space on the current rayon pool.
    pub fn new(
        instances: impl IntoIterator<Item = (Transform, Handle<Mesh>, Handle<Material>)>,
    ) -> Result<Self, InstanceError> {
        let (mut all, mut prototypes, mut indices) = (Vec::new(), Vec::new(), HashMap::default());
        for (index, (transform, mesh, material)) in instances.into_iter().enumerate() {
            let pose =
                Some(transform.to_affine()).filter(Affine3A::is_finite).ok_or(InstanceError { index })?;
            let prototype = Prototype { mesh, material, flipped: pose.matrix3.determinant() < 0.0 };
            let index = indices.entry(prototype).or_insert_with(|| {
                prototypes.push(prototype);
                prototypes.len() as u32 - 1
            });
            all.push((Pose::from(&pose), *index));
        }
        let order = Bvh::leaf_order(all.iter().map(|&(pose, _)| Affine3A::from(pose).translation.into()));
        let (poses, prototype_indices) = order.map(|index| all[index]).unzip();
        Ok(Self(Arc::new(InstanceSet { poses, prototype_indices, prototypes, bounds: Mutex::new(None) })))
    }

    /// Each instance's pose relative to the entity, its mesh and its material, in the BVH's order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Affine3A, Handle<Mesh>, Handle<Material>)> {
        self.0.poses.iter().zip(&self.0.prototype_indices).map(|(&pose, &index)| {
            let Prototype { mesh, material, .. } = self.0.prototypes[index as usize];
            (pose.into(), mesh, material)
        })
    }
}

impl Prototype {
    /// The bounds of the mesh, wherever the material moves its vertices.
    pub fn bounds(&self, assets: &Assets) -> Option<Aabb> {
        Some(assets.get(self.mesh)?.bounds().grown(assets.displacement(self.material)))
    }

    /// Checks that the mesh and the material can be drawn.
    pub fn check(&self, assets: &Assets) -> Result<(), Fault> {
        assets.get(self.mesh).ok_or(Fault::NoSuchMesh)?;
        assets.valid_material(self.material).map(drop)
    }
}

impl InstanceSet {
    /// The BVH, refitted if the bounds of any mesh have changed.
    pub fn bounds(&self, assets: &Assets) -> Arc<InstanceBounds> {
        let current = || self.prototypes.iter().map(|prototype| prototype.bounds(assets));
        // The lock is not held during the refit: a thread that waits for rayon may steal a task that takes it.
        let lock = || self.bounds.lock().unwrap_or_else(PoisonError::into_inner);
        let cached = lock().clone().filter(|cached| current().eq(cached.meshes.iter().copied()));
        cached.unwrap_or_else(|| {
            let meshes: Vec<_> = current().collect();
            let bvh = Bvh::fit(self.poses.len(), |index| self.instance_bounds(&meshes, index));
            lock().insert(Arc::new(InstanceBounds { bvh, meshes, ray_bvh: OnceLock::new() })).clone()
        })
    }

    /// The BVH for spatial queries, for some [`bounds`](Self::bounds) of this set.
    pub fn ray_bvh<'b>(&self, bounds: &'b InstanceBounds) -> &'b CwBvh {
        let leaf = |index: usize| Some((index as u32, self.instance_bounds(&bounds.meshes, index)?));
        bounds.ray_bvh.get_or_init(|| CwBvh::of_instances((0..self.poses.len()).filter_map(leaf)))
    }

    fn instance_bounds(&self, meshes: &[Option<Aabb>], index: usize) -> Option<Aabb> {
        Some(meshes[self.prototype_indices[index] as usize]?.transformed(&self.poses[index].into()))
    }
}

impl fmt::Debug for Instances {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Instances({})", self.0.poses.len())
    }
}
