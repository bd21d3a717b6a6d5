//! Joints, and the matrices that they give a mesh.

use std::sync::Arc;

use foldhash::HashMap;
use glam::Affine3A;
use hecs::{ArchetypeColumn, Entity, World};
use rayon::prelude::*;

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
    fn identity(&self) -> usize {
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

/// A palette for each set of clones of a skin.
#[derive(Default)]
pub(super) struct Palettes {
    palettes: Vec<Palette>,
    number_of_skin: HashMap<usize, usize>,
    /// One of each set, while they are filled.
    skins: Vec<Skin>,
}

impl Palettes {
    pub fn fill<'w>(
        &mut self,
        columns: impl Iterator<Item = ArchetypeColumn<'w, Skin>>,
        world: &World,
        poses: &Poses,
    ) {
        self.number_of_skin.clear();
        for column in columns {
            for skin in column.iter() {
                self.number_of_skin.entry(skin.identity()).or_insert_with(|| {
                    self.skins.push(skin.clone());
                    self.skins.len() - 1
                });
            }
        }
        self.palettes.resize_with(self.skins.len(), Palette::default);
        let pairs = self.palettes.par_iter_mut().zip(&self.skins).with_min_len(32);
        pairs.for_each(|(palette, skin)| palette.fill(skin, world, poses));
        self.skins.clear();
    }

    pub fn count(&self) -> usize {
        self.palettes.len()
    }

    pub fn number_of(&self, skin: &Skin) -> usize {
        self.number_of_skin[&skin.identity()]
    }

    pub fn matrices_of(&self, skin: &Skin) -> Result<&[Affine3A], Fault> {
        self.palettes[self.number_of(skin)].matrices()
    }
}
