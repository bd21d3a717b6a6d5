//! The world pose of one entity, without resolving the others.

use glam::Affine3A;
use hecs::{Entity, World};

use super::roots::root_pose;
use crate::{
    components::{Parent, Transform, WorldTransform},
    error::Fault,
};

/// An entity's matrix in world space as the world is now, in time linear in the number of its ancestors.
///
/// For most of a world's entities at once, [`Poses`](crate::Poses) is faster.
#[doc(alias("global transform", "world transform"))]
pub fn world_pose(world: &World, entity: Entity) -> Result<Affine3A, Fault> {
    let mut entity = world.entity(entity).map_err(|_| Fault::NoTransform)?;
    let mut pose = Affine3A::IDENTITY;
    for ancestors in 0..world.len() {
        let (matrix, transform) = (entity.get::<&WorldTransform>(), entity.get::<&Transform>());
        let local = root_pose(matrix.as_deref(), transform.as_deref());
        let parent = entity.get::<&Parent>().filter(|_| matrix.is_none());
        if ancestors == 0 && local.is_none() && parent.is_none() {
            return Err(Fault::NoTransform);
        }
        pose = local.unwrap_or_default() * pose;
        match parent {
            Some(parent) => entity = world.entity(parent.0).map_err(|_| Fault::NoSuchParent)?,
            None => return pose.is_finite().then_some(pose).ok_or(Fault::NotFinite),
        }
    }
    Err(Fault::ParentCycle)
}
