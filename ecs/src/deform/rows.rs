//! The stage before the sweep: a palette for each skin, and a box for each deformed mesh.

use std::ops::Range;

use hecs::{Archetype, World};
use rayon::prelude::*;

use super::{Deformers, MorphWeights, Skin, Wind, skin::Palettes};
use crate::{Aabb, Assets, Fault, Handle, Hidden, Mesh, Placed, Poses};

/// A deformed mesh as the sweep sees it, with a box relative to the frame's origin.
pub(crate) type DeformedRow = Result<(Placed, Aabb), Fault>;

/// The rows of all archetypes with deformed meshes, end to end.
#[derive(Default)]
pub(crate) struct DeformedRows {
    rows: Vec<DeformedRow>,
    /// Each archetype's number in the world, and its part of `rows`.
    pub(super) spans: Vec<(usize, Range<usize>)>,
    pub(super) palettes: Palettes,
}

impl DeformedRows {
    pub fn clear(&mut self) {
        self.rows.clear();
        self.spans.clear();
    }

    pub fn resolve(&mut self, world: &World, assets: &Assets, poses: &Poses) {
        self.clear();
        let swept = || world.archetypes().enumerate().filter(|(_, archetype)| Self::include(archetype));
        self.palettes.fill(swept().filter_map(|(_, archetype)| archetype.get::<&Skin>()), world, poses);
        for (index, archetype) in swept() {
            let start = self.rows.len();
            self.add_rows(assets, poses, index, archetype);
            self.spans.push((index, start..self.rows.len()));
        }
    }

    /// The rows of the world's `index`th archetype, if it has any.
    pub fn of(&self, index: usize) -> Option<&[DeformedRow]> {
        let span = self.spans.binary_search_by_key(&index, |(archetype, _)| *archetype).ok()?;
        Some(&self.rows[self.spans[span].1.clone()])
    }

    /// Whether an archetype has any.
    pub fn include(archetype: &Archetype) -> bool {
        !archetype.is_empty()
            && Deformers::any_in(archetype)
            && archetype.has::<Handle<Mesh>>()
            && !archetype.has::<Hidden>()
    }

    fn add_rows(&mut self, assets: &Assets, poses: &Poses, index: usize, archetype: &Archetype) {
        let Self { rows, palettes, .. } = self;
        let Some(meshes) = archetype.get::<&Handle<Mesh>>() else { return };
        let (skins, weights, winds) =
            (archetype.get::<&Skin>(), archetype.get::<&MorphWeights>(), archetype.get::<&Wind>());
        let (skins, weights, winds) = (skins.as_deref(), weights.as_deref(), winds.as_deref());
        poses.with_rows(index, archetype, |place| {
            let resolve = |(row, &mesh): (usize, &Handle<Mesh>)| {
                let placed = place(row)?;
                if placed.exclusions.hidden {
                    return Ok((placed, Aabb::UNIT));
                }
                let palette = skins.map(|skins| palettes.matrices_of(&skins[row]));
                let deformers = Deformers {
                    mesh: assets.get(mesh).ok_or(Fault::NoSuchMesh)?,
                    pose: placed.pose,
                    weights: weights.map(|weights| &weights[row]),
                    palette: palette.transpose()?,
                    wind: winds.map(|winds| &winds[row]),
                };
                let bounds = deformers.bounds()?;
                Ok((Placed { pose: deformers.leading_pose(), ..placed }, bounds))
            };
            let least_rows = if skins.is_some() { 64 } else { 1024 };
            rows.par_extend(meshes.par_iter().enumerate().with_min_len(least_rows).map(resolve));
        });
    }
}
