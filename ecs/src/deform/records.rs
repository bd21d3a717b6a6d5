//! The stage after the sweep: copies what the vertex shader needs of the deformed meshes that some view sees.

use bytemuck::{Pod, Zeroable};
use hecs::World;

use super::{MorphWeights, Skin, Wave, Wind, skin::Palettes};
use crate::{Handle, Mesh, Pose, Poses, Sweep};

/// What deforms one instance.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct DeformationRecord {
    /// All zero with no wind.
    pub wave: Wave,
    /// 1 if it has a skin.
    pub skinned: u32,
    /// Where its palette starts in [`Deformations::joints`].
    pub first_joint: u32,
    /// The start and the end of its part of [`Deformations::morphs`].
    pub morphs: [u32; 2],
}

/// A morph target whose weight is not 0.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct MorphRecord {
    /// Its number in the mesh.
    pub number: u32,
    /// How much of it shows.
    pub weight: f32,
}

/// The wind, skins and morphs of the meshes that some view sees.
#[derive(Default)]
pub struct Deformations {
    /// As [`MeshRecord::deformation`](crate::MeshRecord::deformation) numbers them.
    pub records: Vec<DeformationRecord>,
    /// The palettes, end to end: for each joint, the matrix from the mesh's space to the frame's.
    pub joints: Vec<Pose>,
    /// Instance after instance.
    pub morphs: Vec<MorphRecord>,
    /// Where each palette starts in `joints`, once it is there.
    first_joints: Vec<Option<u32>>,
}

impl Deformations {
    /// The sweep left in each deformed record its row, counted from 1. That becomes its number here.
    pub(crate) fn extract(
        &mut self,
        world: &World,
        poses: &Poses,
        time: f32,
        meshes: &mut Sweep<Handle<Mesh>>,
    ) {
        let rows = poses.deformed();
        self.records.clear();
        self.joints.clear();
        self.morphs.clear();
        self.first_joints.clear();
        self.first_joints.resize(rows.palettes.count(), None);

        // Records are in the order of their rows, so one walk finds each archetype's.
        let mut seen =
            meshes.records_mut(|key| key.deformed()).filter(|record| record.deformation > 0).peekable();
        for (index, span) in &rows.spans {
            let Some(archetype) = world.archetypes().nth(*index) else { continue };
            let (skins, weights, winds) =
                (archetype.get::<&Skin>(), archetype.get::<&MorphWeights>(), archetype.get::<&Wind>());
            for _ in 0..span.len() {
                let Some(record) = seen.next_if(|record| record.deformation as usize <= span.end) else {
                    break;
                };
                let row = record.deformation as usize - 1 - span.start;
                let deformation = DeformationRecord {
                    wave: winds
                        .as_ref()
                        .map_or(Wave::default(), |winds| winds[row].wave(poses.origin(), time)),
                    skinned: skins.is_some().into(),
                    first_joint: skins
                        .as_ref()
                        .map_or(0, |skins| self.add_palette(&rows.palettes, &skins[row])),
                    morphs: weights.as_ref().map_or([0; 2], |weights| self.add_morphs(&weights[row])),
                };
                self.records.push(deformation);
                record.deformation = self.records.len() as u32;
            }
        }
    }

    fn add_palette(&mut self, palettes: &Palettes, skin: &Skin) -> u32 {
        *self.first_joints[palettes.number_of(skin)].get_or_insert_with(|| {
            let first = self.joints.len() as u32;
            self.joints.extend(palettes.matrices_of(skin).unwrap_or_default().iter().map(Pose::from));
            first
        })
    }

    fn add_morphs(&mut self, MorphWeights(weights): &MorphWeights) -> [u32; 2] {
        let start = self.morphs.len() as u32;
        let morphs = (0..).zip(weights).map(|(number, &weight)| MorphRecord { number, weight });
        self.morphs.extend(morphs.filter(|morph| morph.weight != 0.0));
        [start, self.morphs.len() as u32]
    }
}
