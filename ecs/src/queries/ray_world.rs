//! [`RayWorld`]: all that a renderer's rays can meet, on screen or off it.

use glam::{Affine3A, Vec3};
use hecs::{Archetype, Entity, Or, World};
use rayon::prelude::*;

use super::{ray_decals::RayDecals, top_level::TopLevel};
use crate::{
    archetypes::{any_has, entity_of},
    assets::{Assets, BlendMode, Handle, Liquid, Material, Mesh},
    components::{Billboard, Instances, Layers, PointLight, SpotLight, Tint},
    culling::{InstanceBounds, Tolerance},
    extraction::Frame,
    geometry::{Aabb, CwBvh},
    poses::{Deformers, Flags, Placed, Poses},
    records::LightRecord,
};

/// A snapshot of a world's meshes, decals and punctual lights in world space, with the top level of their BVH.
///
/// Reuse it from frame to frame: only the instances that move are sorted again.
#[derive(Default)]
pub struct RayWorld {
    /// The meshes that skins and morph targets deform. They are not among the instances.
    pub deformed: Vec<DeformedInstance>,
    /// Every light that is on. [`LightRecord::shadow`] is 1 for those that cast shadows.
    pub lights: Vec<LightRecord>,
    /// The multiply decals and the deferred ones.
    pub decals: RayDecals,
    /// Whether anything differs from the update before.
    pub changed: bool,
    top_level: TopLevel<RayInstance>,
    poses: Poses,
    scratch: Vec<Option<RayInstance>>,
    rows: Vec<Option<RayInstance>>,
}

/// An entity's mesh, or one of its [`Instances`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the names say it")]
pub struct RayInstance {
    pub pose: Affine3A,
    /// In world space.
    pub bounds: Aabb,
    pub mesh: Handle<Mesh>,
    pub material: Option<Handle<Material>>,
    /// With those of its ancestors.
    pub tint: Tint,
    pub layers: Layers,
    pub casts_shadows: bool,
    pub shows_in_mirrors: bool,
    /// Whether its material stops all light everywhere.
    pub is_opaque: bool,
}

/// A skinned or morphed mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct DeformedInstance {
    /// Its pose gives only its scale.
    pub instance: RayInstance,
    /// In world space.
    pub positions: Vec<Vec3>,
}

impl RayWorld {
    /// Takes the world as it is now, on the current rayon pool. Wind does not bend the meshes.
    ///
    /// Billboards, and meshes that a shader displaces, are left out: only the GPU knows their shape.
    pub fn update(&mut self, world: &World, assets: &Assets, exposure: f32) {
        self.poses.resolve(world, Vec3::ZERO);
        self.scratch.clear();
        let mut deformed = Vec::new();
        for (index, archetype) in
            world.archetypes().enumerate().filter(|(_, archetype)| !archetype.has::<Billboard>())
        {
            self.add_meshes(world, assets, (index, archetype), &mut deformed);
        }
        self.add_instances(world, assets);
        let lights = self.lights_of(world, exposure);

        let moved = self.top_level.update(&mut self.scratch, |instance| instance.bounds);
        self.changed = self.decals.update(world, assets, &self.poses)
            || moved
            || deformed != self.deformed
            || lights != self.lights;
        (self.deformed, self.lights) = (deformed, lights);
    }

    /// The instances by their ids, which the BVHs' primitives are.
    pub fn instances(&self) -> &[Option<RayInstance>] {
        &self.top_level.items
    }

    /// The BVH of the instances that were at rest, those instances by id, and a number that changes with each build.
    /// One that differs from its entry in [`instances`](Self::instances) is out of date.
    pub fn settled(&self) -> (&CwBvh, &[Option<RayInstance>], u64) {
        (&self.top_level.settled, &self.top_level.settled_items, self.top_level.build)
    }

    /// The BVH of the instances that have changed since [`settled`](Self::settled) was built.
    pub fn moved(&self) -> &CwBvh {
        &self.top_level.moved
    }

    fn add_meshes(
        &mut self,
        world: &World,
        assets: &Assets,
        (index, archetype): (usize, &Archetype),
        deformed: &mut Vec<DeformedInstance>,
    ) {
        let (meshes, materials) = (archetype.get::<&Handle<Mesh>>(), archetype.get::<&Handle<Material>>());
        let (Some(meshes), materials, ids) = (meshes.as_deref(), materials.as_deref(), archetype.ids())
        else {
            return;
        };
        let (layers, any_tints) = (archetype.get::<&Layers>(), any_has::<Tint>(world));
        let layers = layers.as_deref();
        let look = |row: usize| {
            let tint =
                if any_tints { Tint::inherited(world, entity_of(world, ids[row])) } else { Tint::NONE };
            (tint, layers.map_or_else(Layers::default, |all| all[row]))
        };
        let Self { poses, scratch, rows, .. } = self;
        poses.hierarchy.with_rows(index, archetype, |place| {
            let instance = |row| {
                RayInstance::new(
                    assets,
                    place(row).ok()?,
                    meshes[row],
                    materials.map(|all| all[row]),
                    look(row),
                )
            };
            (0..ids.len()).into_par_iter().with_min_len(4096).map(instance).collect_into_vec(rows);
        });
        if Deformers::any_in(archetype) {
            let deform = |(row, &id): (&mut Option<RayInstance>, &u32)| {
                let entity = world.entity(entity_of(world, id)).ok()?;
                let positions = Deformers::with(world, assets, &poses.hierarchy, entity, |deformers| {
                    deformers
                        .has_skin_or_morphs()
                        .then(|| deformers.without_wind().positions(Vec3::ZERO, 0.0))
                        .transpose()
                });
                let positions = positions.inspect_err(|_| *row = None).ok()??;
                let instance =
                    RayInstance { bounds: Aabb::around(positions.iter().copied())?, ..row.take()? };
                instance.bounds.half_extents().is_finite().then_some(DeformedInstance { instance, positions })
            };
            deformed.par_extend(rows.par_iter_mut().zip(ids).with_min_len(16).filter_map(deform));
        }
        let end = ids.iter().max().map_or(0, |&id| id as usize + 1);
        scratch.resize(scratch.len().max(end), None);
        ids.iter().zip(&*rows).for_each(|(&id, &instance)| scratch[id as usize] = instance);
    }

    /// Their ids start at a round number after the entities', so that few spawns change them.
    fn add_instances(&mut self, world: &World, assets: &Assets) {
        let mut first_id = Some(self.scratch.len().next_multiple_of(4096));
        for (entity, set, layers) in
            &mut world.query::<(Entity, &Instances, Option<&Layers>)>().without::<&Billboard>()
        {
            let Some(placed) = world.entity(entity).ok().and_then(|entity| self.poses.place(entity).ok())
            else {
                continue;
            };
            let look = (Tint::inherited(world, entity), layers.copied().unwrap_or_default());
            self.scratch.resize(first_id.take().unwrap_or(self.scratch.len()), None);
            let members = set.0.poses.par_iter().zip(&set.0.prototype_indices).with_min_len(4096);
            self.scratch.par_extend(members.map(|(&local, &index)| {
                let prototype = set.0.prototypes[index as usize];
                let placed = Placed { pose: placed.pose * Affine3A::from(local), ..placed };
                RayInstance::new(assets, placed, prototype.mesh, Some(prototype.material), look)
            }));
        }
    }

    /// In an order that does not depend on spawn order.
    fn lights_of(&self, world: &World, exposure: f32) -> Vec<LightRecord> {
        let record = |(entity, _): (Entity, _)| {
            let entity = world.entity(entity).ok()?;
            let placed = self.poses.place(entity).ok().filter(|placed| !placed.is_hidden())?;
            let light = LightRecord::of_entity(entity, &placed.pose, exposure)?;
            (light.intensity != Vec3::ZERO).then_some(LightRecord { shadow: light.wants_shadow, ..light })
        };
        let mut lights: Vec<_> =
            world.query::<(Entity, Or<&PointLight, &SpotLight>)>().iter().filter_map(record).collect();
        lights.sort_unstable_by(|a, b| a.content().cmp(b.content()));
        lights
    }
}

impl RayInstance {
    fn new(
        assets: &Assets,
        placed: Placed,
        mesh: Handle<Mesh>,
        material: Option<Handle<Material>>,
        (tint, layers): (Tint, Layers),
    ) -> Option<Self> {
        let bounds =
            assets.get(mesh).filter(|mesh| !mesh.triangles().is_empty())?.bounds().transformed(&placed.pose);
        let found = material.map(|material| assets.valid_material(material)).transpose().ok()?;
        // A film only wets the surface under it, and an additive glow blocks nothing.
        let is_overlay = |it: &Material| {
            matches!(it.liquid, Some(Liquid::Film(_))) || it.blended && it.blend_mode == BlendMode::Additive
        };
        let is_traced = !placed.is_hidden()
            && bounds.half_extents().is_finite()
            && tint.opacity > 0.0
            && !found.is_some_and(|it| is_overlay(it) || it.displacement != Vec3::ZERO);
        is_traced.then(|| Self {
            pose: placed.pose,
            bounds,
            mesh,
            material,
            tint,
            layers,
            casts_shadows: !placed.flags.intersects(Flags::NO_SHADOW),
            shows_in_mirrors: !placed.flags.intersects(Flags::NOT_IN_MIRRORS),
            is_opaque: tint.opacity >= 1.0
                && found.is_none_or(|it| !it.is_translucent() && it.alpha_cutoff.is_none()),
        })
    }
}

/// Chooses levels of detail for rays, by the rule that the cameras draw by, so that both mostly meet the same triangles.
pub struct RayLods(Vec<(Tolerance, Vec3)>);

impl RayLods {
    /// For an error of so many pixels in each of the frames' cameras.
    pub fn new(frames: &[Frame], pixels: f32) -> Self {
        Self(frames.iter().map(|frame| (Tolerance::new(&frame.views[0], pixels), frame.origin())).collect())
    }

    /// The coarsest level of the instance's mesh that all cameras allow.
    pub fn level(&self, instance: &RayInstance, mesh: &Mesh) -> usize {
        let Some(lods @ [_, _, ..]) = mesh.built_lods() else { return 0 };
        let allowed = |(tolerance, origin): &(Tolerance, Vec3)| {
            let pose = Affine3A {
                translation: instance.pose.translation - glam::Vec3A::from(*origin),
                ..instance.pose
            };
            tolerance.at(&InstanceBounds::rigid(&mesh.bounds(), (&pose).into()))
        };
        let allowed = self.0.iter().map(allowed).fold(f32::INFINITY, f32::min);
        lods[1..].partition_point(|lod| lod.error() < allowed)
    }
}
