//! The last frame's poses and records of custom geometry.

use foldhash::HashMap;
use glam::Vec3;
use hecs::Entity;

use super::meshes::MovedMeshes;
use crate::{culling::AnyVisibleSet, extraction::drawables::Drawables, geometry::Pose, records::MeshRecord};

/// The last frame of one [`Drawable`](crate::Drawable) kind.
#[derive(Default)]
pub struct PreviousDrawables {
    /// The mesh records of the entities that both frames have. They index the kind's own records as if
    /// [`records`](Self::records) followed this frame's.
    pub meshes: MovedMeshes,
    /// The bytes of the kind's own records.
    pub records: Vec<u8>,
}

#[derive(Default)]
pub(super) struct DrawableHistory {
    /// Each entity's record number and pose.
    entries: HashMap<Entity, (u32, Pose)>,
    records: Vec<u8>,
}

impl DrawableHistory {
    /// Fills a cleared `previous`, and remembers this frame. `travel` is the origin's displacement, or `None` after a cut.
    pub fn advance(
        &mut self,
        (visible, drawables): (&dyn AnyVisibleSet, &Drawables),
        travel: Option<Vec3>,
        previous: &mut PreviousDrawables,
    ) {
        let (count, current) =
            (drawables.entities.len() as u32, drawables.entities.iter().zip(&drawables.mesh_records));
        if let Some(travel) = travel {
            std::mem::swap(&mut previous.records, &mut self.records);
            for (index, (entity, &record)) in current.clone().enumerate() {
                if let Some(&(number, pose)) = self.entries.get(entity) {
                    let pose = pose.translated(-travel);
                    previous.meshes.push(index, MeshRecord { pose, deformation: count + number, ..record });
                }
            }
        }
        self.entries.clear();
        self.entries
            .extend((0..).zip(current).map(|(number, (&entity, record))| (entity, (number, record.pose))));
        self.records.clear();
        visible.bytes().into_iter().for_each(|page| self.records.extend(page));
    }
}
