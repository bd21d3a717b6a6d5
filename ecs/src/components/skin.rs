//! Skinning and morph weights.

use std::sync::Arc;

use glam::Affine3A;
use hecs::{Entity, World};

use super::markers::Name;

/// Skins the entity's mesh by other entities, its joints. As in glTF, the entity's own pose then has no
/// effect.
///
/// The mesh needs [`Mesh::with_influences`](crate::Mesh::with_influences). Give the parts of one character
/// clones of one skin, so that they share one matrix palette.
#[derive(Clone, Debug, PartialEq)]
pub struct Skin(Arc<[(Entity, Affine3A)]>);

impl Skin {
    /// Takes each joint with its inverse bind matrix, from object space to the joint's space.
    pub fn new(joints: impl IntoIterator<Item = (Entity, Affine3A)>) -> Self {
        Self(joints.into_iter().collect())
    }

    /// The joints, with their inverse bind matrices.
    pub fn joints(&self) -> &[(Entity, Affine3A)] {
        &self.0
    }

    /// The first joint that has this [`Name`].
    pub fn joint_named(&self, world: &World, name: &str) -> Option<Entity> {
        Name::find(world, self.0.iter().map(|&(joint, _)| joint), name)
    }

    /// A number that clones share, and no other live skin has.
    pub(crate) fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

/// The weight of each of the mesh's [`MorphTarget`](crate::MorphTarget)s.
#[doc(alias = "blend shape weights")]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MorphWeights(pub Vec<f32>);

/// Gives the entity's mesh the [`MorphWeights`] and the [`Wind`](crate::Wind) of its [`Parent`](crate::Parent), where it
/// has none of its own. Mesh decals follow their receivers by it.
#[derive(Clone, Copy, Debug)]
pub struct DeformsWithParent;
