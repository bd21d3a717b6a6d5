//! The shape of one deformed entity: a box that holds it, and its vertices.

use glam::{Affine3A, Vec3};
use hecs::{Archetype, EntityRef, World};

use super::{MorphWeights, Skin, Wind, skin::Palette};
use crate::{Aabb, Assets, Fault, Handle, Influence, Mesh, Poses};

/// All that places the vertices of one entity, relative to the frame's origin.
pub(crate) struct Deformers<'a> {
    pub(super) mesh: &'a Mesh,
    pub(super) pose: Affine3A,
    pub(super) weights: Option<&'a MorphWeights>,
    pub(super) palette: Option<&'a [Affine3A]>,
    pub(super) wind: Option<&'a Wind>,
}

impl Deformers<'_> {
    /// Whether an entity has any.
    pub fn any_on(entity: EntityRef<'_>) -> bool {
        entity.has::<Skin>() || entity.has::<MorphWeights>() || entity.has::<Wind>()
    }

    /// The same for all entities of an archetype.
    pub fn any_in(archetype: &Archetype) -> bool {
        archetype.has::<Skin>() || archetype.has::<MorphWeights>() || archetype.has::<Wind>()
    }

    /// Looks up those of a single entity.
    pub fn with<R>(
        world: &World,
        assets: &Assets,
        poses: &Poses,
        entity: EntityRef<'_>,
        work: impl FnOnce(Deformers<'_>) -> Result<R, Fault>,
    ) -> Result<R, Fault> {
        let mesh = entity.get::<&Handle<Mesh>>().and_then(|mesh| assets.get(*mesh));
        let mut palette = Palette::default();
        let skinned = entity.get::<&Skin>().map(|skin| palette.fill(&skin, world, poses));
        let (weights, wind) = (entity.get::<&MorphWeights>(), entity.get::<&Wind>());
        work(Deformers {
            pose: poses.place(entity)?.pose,
            mesh: mesh.ok_or(Fault::NoSuchMesh)?,
            palette: skinned.map(|()| palette.matrices()).transpose()?,
            weights: weights.as_deref(),
            wind: wind.as_deref(),
        })
    }

    /// Holds every vertex, whatever the time. It fails if the components do not fit the mesh.
    pub fn bounds(&self) -> Result<Aabb, Fault> {
        let morphs = self.morph_reach()?;
        let placed = match self.palette {
            None => self.mesh.bounds().grown(morphs).transformed(&self.pose),
            Some(palette) => {
                // A vertex is a mean of where its joints would each take it, so it lies within their boxes' box.
                let joints = &self.mesh.streams.joint_bounds;
                if joints.last().is_some_and(|&(last, _)| last >= palette.len()) {
                    return Err(Fault::TooFewJoints);
                }
                let boxes =
                    joints.iter().map(|&(joint, part)| part.grown(morphs).transformed(&palette[joint]));
                boxes.reduce(Aabb::union).ok_or(Fault::NoInfluences)?
            }
        };
        match self.wind {
            None => Ok(placed),
            Some(_) if self.mesh.sway().is_empty() => Err(Fault::NoSway),
            Some(wind) => Ok(placed.grown(wind.reach()?)),
        }
    }

    /// The pose that stands for the whole, to wind and to sort by. A skin's is that of the first joint that is handed as most are.
    pub(super) fn leading_pose(&self) -> Affine3A {
        let Some(palette) = self.palette else { return self.pose };
        let mut poses = self.mesh.streams.joint_bounds.iter().map(|&(joint, _)| &palette[joint]);
        let flips = |pose: &&Affine3A| pose.matrix3.determinant() < 0.0;
        let most_flip = 2 * poses.clone().filter(flips).count() > poses.len();
        *poses.find(|pose| flips(pose) == most_flip).unwrap_or(&self.pose)
    }

    /// What the vertex shader works out.
    fn positions(&self, origin: Vec3, time: f32) -> Result<Vec<Vec3>, Fault> {
        self.bounds()?;
        let mut positions: Vec<_> = self.mesh.vertices().iter().map(|vertex| vertex.position).collect();
        for (target, &weight) in
            self.mesh.morph_targets().iter().zip(self.weights.iter().flat_map(|all| &all.0))
        {
            positions.iter_mut().zip(&target.positions).for_each(|(at, &offset)| *at += offset * weight);
        }
        if let Some(palette) = self.palette {
            for (at, influences) in positions.iter_mut().zip(self.mesh.influences()) {
                let share =
                    |one: &Influence| palette[usize::from(one.joint)].transform_point3(*at) * one.weight;
                *at = influences.iter().filter(|one| one.weight > 0.0).map(share).sum();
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

    /// Around all that the morphs add to a position.
    fn morph_reach(&self) -> Result<Aabb, Fault> {
        let (none, targets) = (Aabb::point(Vec3::ZERO), &self.mesh.streams.target_bounds);
        match self.weights {
            None => Ok(none),
            Some(MorphWeights(weights)) if weights.len() != targets.len() => Err(Fault::WrongMorphWeights),
            Some(MorphWeights(weights)) if !weights.iter().sum::<f32>().is_finite() => Err(Fault::BadValue),
            Some(MorphWeights(weights)) => {
                Ok(targets.iter().zip(weights).fold(none, |sum, (target, &weight)| {
                    sum.grown(Aabb::point(target.min * weight).union(Aabb::point(target.max * weight)))
                }))
            }
        }
    }
}

impl Poses {
    /// Where each vertex of an entity's mesh is drawn at `time`, after morphs, skin and wind, relative to
    /// [`Self::origin`]. It takes time linear in the mesh.
    pub fn vertex_positions(
        &self,
        world: &World,
        assets: &Assets,
        entity: EntityRef<'_>,
        time: f32,
    ) -> Result<Vec<Vec3>, Fault> {
        Deformers::with(world, assets, self, entity, |deformers| deformers.positions(self.origin(), time))
    }

    /// A box that holds those vertices at any time, on the world's axes. Deformed meshes are culled by it.
    pub fn mesh_bounds(&self, world: &World, assets: &Assets, entity: EntityRef<'_>) -> Result<Aabb, Fault> {
        Deformers::with(world, assets, self, entity, |deformers| deformers.bounds())
    }
}
