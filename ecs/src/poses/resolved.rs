//! [`Poses`], the result of the first stage of a frame.

use glam::Vec3;
use hecs::{EntityRef, World};

use super::{
    deformed_meshes::DeformedMeshes,
    deformers::Deformers,
    hierarchy::{Hierarchy, Placed},
    sticky_decals::StickyDecals,
};
use crate::{assets::Assets, components::Hidden, error::Fault, geometry::Aabb, simd::InstructionSet};

/// Every entity's pose, with its hierarchy resolved, relative to an origin near the camera.
#[derive(Default)]
#[doc(alias("transform propagation", "global transform"))]
pub struct Poses {
    pub(crate) instruction_set: InstructionSet,
    pub(crate) hierarchy: Hierarchy,
    pub(crate) deformed: DeformedMeshes,
    pub(crate) sticky: StickyDecals,
}

impl Poses {
    /// Poses that are resolved, and culled, with these vector instructions in place of the widest.
    pub fn with_instruction_set(instruction_set: InstructionSet) -> Self {
        Self { instruction_set, ..Self::default() }
    }

    /// The point in world space that all poses and views are relative to.
    pub fn origin(&self) -> Vec3 {
        self.hierarchy.origin
    }

    /// Resolves every [`Parent`](crate::Parent), in time linear in the children. Other entities cost nothing.
    pub fn resolve(&mut self, world: &World, origin: Vec3) {
        self.deformed.clear();
        self.hierarchy.resolve(world, origin, self.instruction_set);
    }

    /// After [`resolve`](Self::resolve), finds the bounds to cull by for meshes with wind, skins or morph targets,
    /// and for the [`Sticky`](crate::Sticky) decals on them.
    pub fn deform(&mut self, world: &World, assets: &Assets) {
        self.deformed.resolve(world, assets, &self.hierarchy);
        self.sticky.resolve(world, &mut self.hierarchy, &self.deformed);
    }

    /// The pose of an entity of the resolved world.
    pub fn place(&self, entity: EntityRef<'_>) -> Result<Placed, Fault> {
        self.hierarchy.place(entity)
    }

    /// The position of each vertex of an entity's mesh at `time`, after morph targets, skinning and wind,
    /// relative to [`Self::origin`]. It takes time linear in the mesh.
    pub fn vertex_positions(
        &self,
        world: &World,
        assets: &Assets,
        entity: EntityRef<'_>,
        time: f32,
    ) -> Result<Vec<Vec3>, Fault> {
        Deformers::with(world, assets, &self.hierarchy, entity, |deformers| {
            deformers.positions(self.origin(), time)
        })
    }

    /// World-aligned bounds of those positions at any time. Deformed meshes are culled by them.
    pub fn mesh_bounds(&self, world: &World, assets: &Assets, entity: EntityRef<'_>) -> Result<Aabb, Fault> {
        Deformers::with(world, assets, &self.hierarchy, entity, |deformers| deformers.bounds())
    }

    /// Whether an entity or an ancestor is [`Hidden`]. The entity needs no pose.
    pub(crate) fn is_hidden(&self, entity: EntityRef<'_>) -> bool {
        entity.has::<Hidden>() || self.place(entity).is_ok_and(|placed| placed.is_hidden())
    }
}
