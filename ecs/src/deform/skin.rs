//! Joints, and the matrices that they give a mesh.

use std::sync::Arc;

use glam::Affine3A;
use hecs::{Entity, World};

use crate::{Fault, Poses};

/// Places the entity's mesh by other entities, its joints. As in glTF, the entity's own pose then has no effect.
///
/// The mesh needs [`Mesh::with_influences`](crate::Mesh::with_influences). Give the parts of one
/// character clones of one skin: they share its matrices.
#[derive(Clone, Debug, PartialEq)]
pub struct Skin(Arc<[(Entity, Affine3A)]>);

impl Skin {
    /// Takes each joint with its inverse bind matrix, which leads from the mesh's space to the joint's.
    pub fn new(joints: impl IntoIterator<Item = (Entity, Affine3A)>) -> Self {
        Self(joints.into_iter().collect())
    }

    /// As given.
    pub fn joints(&self) -> &[(Entity, Affine3A)] {
        &self.0
    }

    /// The same for clones, and for no other living skin.
    pub(super) fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

/// For each joint of a skin, the matrix from the mesh's space to the frame's.
#[derive(Default)]
pub(super) struct Palette {
    matrices: Vec<Affine3A>,
    fault: Option<Fault>,
}

impl Palette {
    pub fn fill(&mut self, skin: &Skin, world: &World, poses: &Poses) {
        self.matrices.clear();
        let mut add = |&(joint, inverse_bind): &(Entity, Affine3A)| {
            let matrix = poses.pose_of(world, joint).ok_or(Fault::NoSuchJoint)? * inverse_bind;
            self.matrices.push(matrix);
            if matrix.is_finite() { Ok(()) } else { Err(Fault::NotFinite) }
        };
        self.fault = skin.joints().iter().try_for_each(&mut add).err();
    }

    pub fn matrices(&self) -> Result<&[Affine3A], Fault> {
        self.fault.map_or(Ok(&self.matrices), Err)
    }
}
