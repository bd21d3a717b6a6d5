//! The bounds that deformed meshes are culled by, and the matrix palettes of their skins.

use std::ops::Range;

use glam::Vec3;
use hecs::{Archetype, World};
use rayon::prelude::*;

use super::{
    deformers::{Deformers, ParentDeformers},
    hierarchy::Hierarchy,
    palettes::Palettes,
};
use crate::{
    assets::{Assets, Handle, Material, Mesh},
    components::{Billboard, Hidden, MorphWeights, Skin, Wind},
    error::Fault,
    geometry::{Aabb, Pose},
};

/// A deformed mesh's pose, and its world-aligned bounds. Both are relative to the frame's origin.
pub(crate) type DeformedMesh = Result<(Pose, Aabb), Fault>;

/// The rows of all archetypes with deformed meshes, concatenated.
#[derive(Default)]
pub(crate) struct DeformedMeshes {
    rows: Vec<DeformedMesh>,
    /// Each archetype's index in the world, and its range of `rows`.
    pub spans: Vec<(usize, Range<usize>)>,
    pub palettes: Palettes,
}

impl DeformedMeshes {
    pub fn clear(&mut self) {
        self.rows.clear();
        self.spans.clear();
    }

    pub fn resolve(&mut self, world: &World, assets: &Assets, hierarchy: &Hierarchy) {
        self.clear();
        let archetypes = || world.archetypes().enumerate().filter(|(_, archetype)| Self::include(archetype));
        self.palettes.fill(
            archetypes().filter_map(|(_, archetype)| archetype.get::<&Skin>()),
            world,
            hierarchy,
        );
        for (index, archetype) in archetypes() {
            let start = self.rows.len();
            self.add_rows(world, assets, hierarchy, index, archetype);
            self.spans.push((index, start..self.rows.len()));
        }
    }

    /// The rows of the world's `index`th archetype, if it has deformed meshes.
    pub fn of_archetype(&self, index: usize) -> Option<&[DeformedMesh]> {
        let span = self.spans.binary_search_by_key(&index, |(archetype, _)| *archetype).ok()?;
        Some(&self.rows[self.spans[span].1.clone()])
    }

    /// The bounds of a row, unless it is invalid.
    pub fn bounds(&self, row: usize) -> Option<&Aabb> {
        self.rows[row].as_ref().ok().map(|(_, bounds)| bounds)
    }

    /// Whether an archetype has deformed meshes that may be drawn.
    pub fn include(archetype: &Archetype) -> bool {
        !archetype.is_empty()
            && Deformers::any_in(archetype)
            && archetype.has::<Handle<Mesh>>()
            && !archetype.has::<Hidden>()
    }

    fn add_rows(
        &mut self,
        world: &World,
        assets: &Assets,
        hierarchy: &Hierarchy,
        index: usize,
        archetype: &Archetype,
    ) {
        let Self { rows, palettes, .. } = self;
        let Some(meshes) = archetype.get::<&Handle<Mesh>>() else { return };
        let (skins, weights, winds) =
            (archetype.get::<&Skin>(), archetype.get::<&MorphWeights>(), archetype.get::<&Wind>());
        let (skins, weights, winds) = (skins.as_deref(), weights.as_deref(), winds.as_deref());
        let parents = ParentDeformers::parents_in(archetype);
        let parents = parents.as_deref();
        let (billboards, materials) = (archetype.get::<&Billboard>(), archetype.get::<&Handle<Material>>());
        let (billboards, materials) = (billboards.as_deref(), materials.as_deref());
        hierarchy.with_rows(index, archetype, |place| {
            let resolve = |(row, &mesh): (usize, &Handle<Mesh>)| {
                let placed = place(row)?;
                if placed.is_hidden() {
                    return Ok((Pose::IDENTITY, Aabb::UNIT));
                }
                let palette = skins.map(|skins| palettes.matrices_of(&skins[row]));
                let inherited = ParentDeformers::of(world, parents.map(|parents| parents[row]));
                let deformers = Deformers {
                    mesh: assets.get(mesh).ok_or(Fault::NoSuchMesh)?,
                    pose: placed.pose,
                    weights: weights.map(|weights| &weights[row]).or(inherited.weights.as_deref()),
                    palette: palette.transpose()?,
                    wind: winds.map(|winds| &winds[row]).or(inherited.wind.as_deref()),
                    billboard: billboards.map(|billboards| &billboards[row]),
                    displacement: materials.map_or(Vec3::ZERO, |all| assets.displacement(all[row])),
                };
                let bounds = deformers.bounds()?;
                Ok(((&deformers.representative_pose()).into(), bounds))
            };
            let rows_per_task = if skins.is_some() { 64 } else { 1024 };
            rows.par_extend(meshes.par_iter().enumerate().with_min_len(rows_per_task).map(resolve));
        });
    }
}
