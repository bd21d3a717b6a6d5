//! The stage before the sweep: a palette for each skin, and a box for each deformed mesh.

use std::ops::Range;

use foldhash::HashMap;
use hecs::{Archetype, World};
use rayon::prelude::*;

use super::{Deformers, MorphWeights, Skin, Wind, skin::Palette};
use crate::{Aabb, Assets, Fault, Handle, Hidden, Mesh, Placed, Poses};

/// A deformed mesh as the sweep sees it, with a box relative to the frame's origin.
pub(crate) type DeformedRow = Result<(Placed, Aabb), Fault>;

/// The rows of all archetypes with deformed meshes, end to end.
#[derive(Default)]
pub(crate) struct DeformedRows {
    rows: Vec<DeformedRow>,
    /// Each archetype's number in the world, and its part of `rows`.
    pub(super) spans: Vec<(usize, Range<usize>)>,
    /// One of each set of clones, while palettes are made.
    skins: Vec<Skin>,
    pub(super) palettes: Vec<Palette>,
    palette_of_skin: HashMap<usize, usize>,
}

impl DeformedRows {
    pub fn clear(&mut self) {
        self.rows.clear();
        self.spans.clear();
        self.palette_of_skin.clear();
    }

    pub fn resolve(&mut self, world: &World, assets: &Assets, poses: &Poses) {
        self.clear();
        self.make_palettes(world, poses);
        let mut rows = std::mem::take(&mut self.rows);
        for (index, archetype) in world.archetypes().enumerate().filter(|(_, archetype)| is_swept(archetype))
        {
            let start = rows.len();
            self.add_rows(&mut rows, assets, poses, index, archetype);
            self.spans.push((index, start..rows.len()));
        }
        self.rows = rows;
    }

    /// The rows of the world's `index`th archetype, if it has any.
    pub fn of(&self, index: usize) -> Option<&[DeformedRow]> {
        let span = self.spans.binary_search_by_key(&index, |(archetype, _)| *archetype).ok()?;
        Some(&self.rows[self.spans[span].1.clone()])
    }

    /// Where an archetype's rows start, if it has any.
    pub fn first_of(world: &World, archetype: &Archetype) -> Option<usize> {
        let earlier = world.archetypes().take_while(|&other| !std::ptr::eq(other, archetype));
        is_swept(archetype)
            .then(|| earlier.filter(|other| is_swept(other)).map(|other| other.len() as usize).sum())
    }

    pub(super) fn palette_of(&self, skin: &Skin) -> usize {
        self.palette_of_skin[&skin.identity()]
    }

    fn make_palettes(&mut self, world: &World, poses: &Poses) {
        let columns = world.archetypes().filter(|archetype| is_swept(archetype));
        for column in columns.filter_map(Archetype::get::<&Skin>) {
            for skin in column.iter() {
                self.palette_of_skin.entry(skin.identity()).or_insert_with(|| {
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

    fn add_rows(
        &self,
        rows: &mut Vec<DeformedRow>,
        assets: &Assets,
        poses: &Poses,
        index: usize,
        archetype: &Archetype,
    ) {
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
                let palette = skins.map(|skins| self.palettes[self.palette_of(&skins[row])].matrices());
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

fn is_swept(archetype: &Archetype) -> bool {
    !archetype.is_empty()
        && (archetype.has::<Skin>() || archetype.has::<MorphWeights>() || archetype.has::<Wind>())
        && archetype.has::<Handle<Mesh>>()
        && !archetype.has::<Hidden>()
}
