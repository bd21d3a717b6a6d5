//! Finds the receivers of sticky decals, and the boxes that those decals are culled by.

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use glam::{Affine3A, Vec3};
use hecs::{Archetype, Entity, EntityRef, World};

use super::{deformed_meshes::DeformedMeshes, deformers::Deformers, hierarchy::Hierarchy};
use crate::{
    archetypes::entity_of,
    components::{Parent, Skin, Sticky, WorldTransform},
    geometry::{Aabb, Pose},
};

/// The GPU record of a [`Sticky`] component.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct StickyRecord {
    /// The decal's box in the receiver's bind pose.
    pub pose: Pose,
    /// The receiver's number, as in [`DeformationRecord::receiver`](crate::extraction::DeformationRecord::receiver).
    /// It is 0 on a rigid parent, where the decal's own record has its box in world space.
    pub receiver: u32,
    padding: [u32; 3],
}

/// The meshes that share a bind pose: all those with clones of one skin, or else one alone.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Receiver {
    Skin(usize),
    Entity(Entity),
}

#[derive(Default)]
pub(crate) struct StickyDecals {
    /// The rows of all archetypes with sticky decals, concatenated.
    pub records: Vec<StickyRecord>,
    /// Counted from 1.
    numbers: HashMap<Receiver, u32>,
    /// The bounds of each receiver's meshes.
    bounds: Vec<Option<Aabb>>,
    /// The receiver of each row of [`DeformedMeshes`], or 0. It is empty if there are none.
    row_receivers: Vec<u32>,
}

impl Receiver {
    fn of(entity: EntityRef<'_>) -> Self {
        entity.get::<&Skin>().map_or(Self::Entity(entity.entity()), |skin| Self::Skin(skin.identity()))
    }
}

impl StickyDecals {
    /// Whether an archetype has sticky decals.
    pub fn include(archetype: &Archetype) -> bool {
        archetype.has::<Sticky>() && archetype.has::<Parent>() && !archetype.has::<WorldTransform>()
    }

    /// Replaces each decal's pose: by its box on a rigid parent, and by the bounds of a deformed one.
    pub fn resolve(&mut self, world: &World, hierarchy: &mut Hierarchy, deformed: &DeformedMeshes) {
        self.records.clear();
        self.numbers.clear();
        self.row_receivers.clear();
        let mut decals = Vec::new();
        for archetype in world.archetypes().filter(|archetype| Self::include(archetype)) {
            let Some((boxes, parents)) = archetype.get::<&Sticky>().zip(archetype.get::<&Parent>()) else {
                continue;
            };
            for ((&id, &Sticky(pose)), parent) in archetype.ids().iter().zip(boxes.iter()).zip(parents.iter())
            {
                let receiver = self.number(world, parent.0);
                self.records.push(StickyRecord { pose: (&pose).into(), receiver, padding: [0; 3] });
                decals.push((entity_of(world, id), parent.0));
            }
        }
        if !self.numbers.is_empty() {
            self.find_receivers(world, deformed);
        }
        for ((decal, parent), record) in decals.into_iter().zip(&self.records) {
            let local = Affine3A::from(record.pose);
            let bounds = (record.receiver as usize).checked_sub(1).and_then(|index| self.bounds[index]);
            // A box that is flat, or not finite, stays so, and its decal reports that.
            let pose = match bounds.filter(|_| local.inverse().is_finite()) {
                Some(bounds) => Some(box_around(bounds)),
                None => hierarchy.pose_of(world, parent).map(|parent| parent * local),
            };
            pose.into_iter().for_each(|pose| hierarchy.set_pose(decal, &pose));
        }
    }

    /// The number of the receiver that a row of [`DeformedMeshes`] belongs to, or 0.
    pub fn receiver_of_row(&self, row: usize) -> u32 {
        self.row_receivers.get(row).copied().unwrap_or(0)
    }

    fn number(&mut self, world: &World, parent: Entity) -> u32 {
        let next = self.numbers.len() as u32 + 1;
        let parent = world.entity(parent).ok().filter(|&parent| Deformers::any_on(parent));
        parent.map_or(0, |parent| *self.numbers.entry(Receiver::of(parent)).or_insert(next))
    }

    fn find_receivers(&mut self, world: &World, deformed: &DeformedMeshes) {
        self.bounds.clear();
        self.bounds.resize(self.numbers.len(), None);
        for (index, span) in &deformed.spans {
            let Some(archetype) = world.archetypes().nth(*index) else { continue };
            for (row, &id) in span.clone().zip(archetype.ids()) {
                let receiver = world.entity(entity_of(world, id)).ok().map(Receiver::of);
                let number = receiver.and_then(|receiver| self.numbers.get(&receiver)).copied();
                self.row_receivers.push(number.unwrap_or(0));
                if let Some((number, &bounds)) = number.zip(deformed.bounds(row)) {
                    let all = &mut self.bounds[number as usize - 1];
                    *all = Some(all.map_or(bounds, |all| all.union(bounds)));
                }
            }
        }
    }
}

/// The pose of a box that holds the bounds with a margin, so that it has a volume around a flat mesh too.
fn box_around(bounds: Aabb) -> Affine3A {
    let half_extents = bounds.half_extents() + Vec3::splat(0.01 * bounds.half_extents().max_element() + 0.01);
    Affine3A::from_translation(bounds.center()) * Affine3A::from_scale(half_extents)
}
