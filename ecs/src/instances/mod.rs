//! Meshes that never move, held with a tree so that a frame reads only those near its views.

mod sweep;
mod tree;

use std::{
    fmt,
    sync::{Arc, Mutex, PoisonError},
};

use foldhash::HashMap;
use glam::Affine3A;
pub(crate) use sweep::{Patches, verdict};
use tree::Tree;

use crate::{Aabb, Assets, Handle, Material, Mesh, Pose, Transform, cull::Look};

/// Any number of meshes on one entity, which places them as a [`Parent`](crate::Parent) would.
///
/// They cost what is seen of them, where entities cost one read each. The set cannot be edited, so it
/// cannot go stale: replace it with another. Its meshes and materials can be edited as ever, and its
/// entity moved. Clones share their memory.
///
/// ```
/// # use specula_ecs::*;
/// # let (mut world, mut assets) = (hecs::World::new(), Assets::default());
/// let (post, paint) = (assets.add(Mesh::cube()), assets.add(Material::default()));
/// let fence = Instances::new((0..1000).map(|x| (Transform::at(2.0 * x as f32, 0.0, 0.0), post, paint)))?;
/// world.spawn((Transform::IDENTITY, fence.clone()));
/// world.spawn((Transform::at(0.0, 0.0, 8.0), fence, NoShadow));
/// # Ok::<(), InstanceError>(())
/// ```
#[derive(Clone)]
pub struct Instances(Arc<Set>);

/// Why some instances make no set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the pose of instance {index} is not finite")]
pub struct InstanceError {
    /// Counted from 0, in the order given.
    pub index: usize,
}

struct Set {
    /// In the order of the tree's leaves.
    poses: Vec<Pose>,
    look_of_pose: Vec<u32>,
    looks: Vec<Look>,
    /// As last fitted.
    tree: Mutex<Option<Arc<Tree>>>,
}

impl Instances {
    /// Takes what each would have as an entity, and sorts them on the current rayon pool.
    pub fn new(
        instances: impl IntoIterator<Item = (Transform, Handle<Mesh>, Handle<Material>)>,
    ) -> Result<Self, InstanceError> {
        let (mut all, mut looks, mut numbers) = (Vec::new(), Vec::new(), HashMap::default());
        for (index, (transform, mesh, material)) in instances.into_iter().enumerate() {
            let pose =
                Some(transform.to_affine()).filter(Affine3A::is_finite).ok_or(InstanceError { index })?;
            let look = Look { mesh, material, flipped: pose.matrix3.determinant() < 0.0 };
            let number = numbers.entry(look).or_insert_with(|| {
                looks.push(look);
                looks.len() as u32 - 1
            });
            all.push((Pose::from(&pose), *number));
        }
        let order = tree::order(all.iter().map(|&(pose, _)| Affine3A::from(pose).translation.into()));
        let (poses, look_of_pose) = order.map(|index| all[index]).unzip();
        Ok(Self(Arc::new(Set { poses, look_of_pose, looks, tree: Mutex::new(None) })))
    }

    /// Each one's pose relative to the entity, mesh and material, in an order of their own.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Affine3A, Handle<Mesh>, Handle<Material>)> {
        self.0.poses.iter().zip(&self.0.look_of_pose).map(|(&pose, &look)| {
            let Look { mesh, material, .. } = self.0.looks[look as usize];
            (pose.into(), mesh, material)
        })
    }
}

impl Set {
    /// Fitted anew if a mesh's bounds are not as they were.
    fn tree(&self, assets: &Assets) -> Arc<Tree> {
        let bounds = || self.looks.iter().map(|look| assets.get(look.mesh).map(Mesh::bounds));
        // It is not held while threads are waited for, one of which may want it.
        let lock = || self.tree.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().clone().filter(|tree| bounds().eq(tree.look_bounds.iter().copied()));
        known.unwrap_or_else(|| {
            let tree = Arc::new(Tree::fit(self, bounds().collect()));
            lock().insert(tree).clone()
        })
    }

    /// The box of one instance, in the entity's space.
    fn bounds(&self, index: usize, look_bounds: &[Option<Aabb>]) -> Option<Aabb> {
        let bounds = look_bounds[*self.look_of_pose.get(index)? as usize]?;
        Some(bounds.transformed(&self.poses[index].into()))
    }
}

impl fmt::Debug for Instances {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Instances({})", self.0.poses.len())
    }
}
