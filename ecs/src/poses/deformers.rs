//! The deformation of one entity on the CPU: morph targets, then skinning, then wind.

use glam::{Affine3A, Vec3};
use hecs::{Archetype, EntityRef, World};

use super::{hierarchy::Hierarchy, palettes::Palette};
use crate::{
    assets::{Assets, Handle, Influence, Mesh},
    components::{MorphWeights, Skin, Wind},
    error::Fault,
    geometry::Aabb,
};

/// The inputs that position one entity's vertices, relative to the frame's origin.
pub(crate) struct Deformers<'a> {
    pub(super) mesh: &'a Mesh,
    pub(super) pose: Affine3A,
    pub(super) weights: Option<&'a MorphWeights>,
    pub(super) palette: Option<&'a [Affine3A]>,
    pub(super) wind: Option<&'a Wind>,
}

impl Deformers<'_> {
    /// Whether an entity has a skin, morph weights or wind.
    pub fn any_on(entity: EntityRef<'_>) -> bool {
        entity.has::<Skin>() || entity.has::<MorphWeights>() || entity.has::<Wind>()
    }

    /// The same for all entities of an archetype.
    pub fn any_in(archetype: &Archetype) -> bool {
        archetype.has::<Skin>() || archetype.has::<MorphWeights>() || archetype.has::<Wind>()
    }

    /// Looks up the deformers of a single entity, and lends them to `work`.
    pub fn with<R>(
        world: &World,
        assets: &Assets,
        hierarchy: &Hierarchy,
        entity: EntityRef<'_>,
        work: impl FnOnce(Deformers<'_>) -> Result<R, Fault>,
    ) -> Result<R, Fault> {
        let mesh = entity.get::<&Handle<Mesh>>().and_then(|mesh| assets.get(*mesh));
        let mut palette = Palette::default();
        let skinned = entity.get::<&Skin>().map(|skin| palette.fill(&skin, world, hierarchy));
        let (weights, wind) = (entity.get::<&MorphWeights>(), entity.get::<&Wind>());
        work(Deformers {
            pose: hierarchy.place(entity)?.pose,
            mesh: mesh.ok_or(Fault::NoSuchMesh)?,
            palette: skinned.map(|()| palette.matrices()).transpose()?,
            weights: weights.as_deref(),
            wind: wind.as_deref(),
        })
    }

    /// Bounds that hold every vertex at any time. Fails if the components do not match the mesh.
    pub fn bounds(&self) -> Result<Aabb, Fault> {
        let morphs = self.morph_bounds()?;
        let placed = match self.palette {
            None => self.mesh.bounds().expanded(morphs).transformed(&self.pose),
            Some(palette) => {
                // A skinned vertex is a convex combination of its joints' results, so it lies in the union of
                // their bounds.
                let joints = &self.mesh.streams.joint_bounds;
                if joints.last().is_some_and(|&(last, _)| last >= palette.len()) {
                    return Err(Fault::TooFewJoints);
                }
                let boxes =
                    joints.iter().map(|&(joint, part)| part.expanded(morphs).transformed(&palette[joint]));
                boxes.reduce(Aabb::union).ok_or(Fault::NoInfluences)?
            }
        };
        match self.wind {
            None => Ok(placed),
            Some(_) if self.mesh.sway().is_empty() => Err(Fault::NoSway),
            Some(wind) => Ok(placed.expanded(wind.offset_bounds()?)),
        }
    }

    /// The pose that decides the winding order and the sort position. For a skin, it is that of the first
    /// joint whose handedness most joints share.
    pub(super) fn representative_pose(&self) -> Affine3A {
        let Some(palette) = self.palette else { return self.pose };
        let mut poses = self.mesh.streams.joint_bounds.iter().map(|&(joint, _)| &palette[joint]);
        let flips = |pose: &&Affine3A| pose.matrix3.determinant() < 0.0;
        let most_flip = 2 * poses.clone().filter(flips).count() > poses.len();
        *poses.find(|pose| flips(pose) == most_flip).unwrap_or(&self.pose)
    }

    /// The deformed positions, as the vertex shader computes them.
    pub(super) fn positions(&self, origin: Vec3, time: f32) -> Result<Vec<Vec3>, Fault> {
        self.bounds()?;
        let mut positions: Vec<_> = self.mesh.iter_vertices().map(|vertex| vertex.position).collect();
        for (target, &weight) in
            self.mesh.morph_targets().iter().zip(self.weights.iter().flat_map(|all| &all.0))
        {
            for (&vertex, &offset) in target.vertices.iter().zip(&target.offsets.positions) {
                positions[vertex as usize] += offset * weight;
            }
        }
        if let Some(palette) = self.palette {
            for (at, influences) in positions.iter_mut().zip(self.mesh.influences()) {
                let weighted = |influence: &Influence| {
                    palette[usize::from(influence.joint)].transform_point3(*at) * influence.weight
                };
                *at = influences.iter().filter(|influence| influence.weight > 0.0).map(weighted).sum();
            }
        } else {
            positions.iter_mut().for_each(|at| *at = self.pose.transform_point3(*at));
        }
        if let Some(wave) = self.wind.map(|wind| wind.wave(origin, time)) {
            positions
                .iter_mut()
                .zip(self.mesh.sway())
                .for_each(|(at, sway)| *at += wave.offset(*at, sway.weight));
        }
        Ok(positions)
    }

    /// The bounds of the total offset that the morph targets add to a position.
    fn morph_bounds(&self) -> Result<Aabb, Fault> {
        let (none, targets) = (Aabb::point(Vec3::ZERO), &self.mesh.streams.target_bounds);
        match self.weights {
            None => Ok(none),
            Some(MorphWeights(weights)) if weights.len() != targets.len() => Err(Fault::WrongMorphWeights),
            Some(MorphWeights(weights)) if !weights.iter().sum::<f32>().is_finite() => Err(Fault::BadValue),
            Some(MorphWeights(weights)) => {
                Ok(targets.iter().zip(weights).fold(none, |sum, (target, &weight)| {
                    sum.expanded(Aabb::point(target.min * weight).union(Aabb::point(target.max * weight)))
                }))
            }
        }
    }
}
