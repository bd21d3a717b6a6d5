//! The GPU record of a punctual light.

use std::f32::consts::FRAC_PI_2;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3, Vec4};
use hecs::{Archetype, Component, EntityRef, World};

use super::kind::Kind;
use crate::{
    assets::Assets,
    components::{PointLight, SpotLight},
    error::Fault,
    geometry::Aabb,
    numbers::all_non_negative,
};

/// The GPU record of a [`PointLight`] or a [`SpotLight`].
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct LightRecord {
    /// The position, relative to the frame's origin.
    pub position: Vec3,
    /// The range, in metres.
    pub range: f32,
    /// The angular falloff: its dot product with `(direction, 1)` is 0 at the outer angle and 1 at the inner.
    pub cone: Vec4,
    /// The colour times the intensity in candela.
    pub intensity: Vec3,
    /// The radius of the source, in metres.
    pub radius: f32,
    /// Scales the specular highlights.
    pub highlight: f32,
    /// 1 + the index of the light's first shadow face, or 0 for no shadow.
    pub shadow: u32,
    pub(crate) wants_shadow: u32,
    pub(crate) entity_id: u32,
}

impl LightRecord {
    /// The record of an entity's valid light that has no range of its own, with the range that an exposure needs.
    pub(crate) fn without_range(entity: EntityRef<'_>, pose: &Affine3A, exposure: f32) -> Option<Self> {
        let (light, _) = Self::of_valid(entity, pose).filter(|&(_, has_range)| !has_range)?;
        Some(Self { range: light.range * exposure.sqrt(), ..light })
            .filter(|light| light.range.powi(2).is_finite())
    }

    /// The record of an entity's valid light, whether it has a range or not.
    pub(crate) fn of_entity(entity: EntityRef<'_>, pose: &Affine3A, exposure: f32) -> Option<Self> {
        Self::without_range(entity, pose, exposure.max(1.0)).or_else(|| Some(Self::of_valid(entity, pose)?.0))
    }

    /// The record, and whether the light has a range of its own.
    fn of_valid(entity: EntityRef<'_>, pose: &Affine3A) -> Option<(Self, bool)> {
        fn of<L: Punctual + Component>(
            entity: EntityRef<'_>,
            pose: &Affine3A,
        ) -> Option<(LightRecord, bool)> {
            let light = entity.get::<&L>().filter(|light| bounds(&**light).is_ok())?;
            Some((record(&*light, pose, entity.entity().id()), light.point_light().range.is_some()))
        }
        of::<PointLight>(entity, pose).or_else(|| of::<SpotLight>(entity, pose))
    }

    /// The record without its entity id, to break ties in sorting.
    pub(crate) fn content(&self) -> &[u32] {
        let words: &[u32; 16] = bytemuck::cast_ref(self);
        &words[..std::mem::offset_of!(Self, entity_id) / 4]
    }
}

/// The differences between point and spot lights.
trait Punctual {
    fn point_light(&self) -> PointLight;

    /// The bounds of the lit volume, for a range of 1.
    fn shape(&self) -> Result<Aabb, Fault>;

    fn cone(&self, axis: Vec3) -> Vec4;
}

impl Punctual for PointLight {
    fn point_light(&self) -> PointLight {
        *self
    }

    fn shape(&self) -> Result<Aabb, Fault> {
        Ok(Aabb::UNIT)
    }

    fn cone(&self, _: Vec3) -> Vec4 {
        Vec4::W
    }
}

impl Punctual for SpotLight {
    fn point_light(&self) -> PointLight {
        self.point()
    }

    fn shape(&self) -> Result<Aabb, Fault> {
        let Self { inner_angle: inner, outer_angle: outer, .. } = *self;
        // Model files round a right angle up.
        let valid = (0.0..=outer).contains(&inner) && outer > 0.0 && outer < FRAC_PI_2 + 1e-3;
        let max = Vec3::new(outer.sin(), outer.sin(), 0.0);
        valid.then_some(Aabb { min: -max.with_z(1.0), max }).ok_or(Fault::BadCone)
    }

    fn cone(&self, axis: Vec3) -> Vec4 {
        let outer = self.outer_angle.cos();
        axis.extend(-outer) / (self.inner_angle.cos() - outer).max(1e-5)
    }
}

fn bounds(light: &impl Punctual) -> Result<Aabb, Fault> {
    let (point_light, shape) = (light.point_light(), light.shape()?);
    let amounts = point_light.color.to_array().into_iter().chain([
        point_light.intensity,
        point_light.radius,
        point_light.highlight,
    ]);
    let range = point_light.effective_range();
    let valid = all_non_negative(amounts)
        && (point_light.color * point_light.intensity + range * range).is_finite()
        && point_light.range.is_none_or(|range| range > 0.0);
    valid.then_some(Aabb { min: shape.min * range, max: shape.max * range }).ok_or(Fault::BadPunctualLight)
}

fn record(light: &impl Punctual, pose: &Affine3A, entity_id: u32) -> LightRecord {
    let point_light = light.point_light();
    LightRecord {
        position: pose.translation.into(),
        range: point_light.effective_range(),
        cone: light.cone((-pose.z_axis).normalize_or_zero().into()),
        intensity: point_light.color * point_light.intensity,
        radius: point_light.radius,
        highlight: point_light.highlight,
        shadow: 0,
        wants_shadow: point_light.shadows.into(),
        entity_id,
    }
}

macro_rules! kind {
    ($light:ty, $name:literal) => {
        impl Kind for $light {
            type Record = LightRecord;
            type Key = ();
            type Columns<'a> = &'a [u32];
            const NAME: &'static str = $name;
            const CASTS_SHADOWS: bool = false;
            const SCALES: bool = false;

            fn columns<'a>(_: &World, archetype: &'a Archetype) -> &'a [u32] {
                archetype.ids()
            }

            fn local_bounds(&self, _: &Assets) -> Result<Aabb, Fault> {
                bounds(self)
            }

            fn extract(
                &self,
                pose: &Affine3A,
                ids: &&[u32],
                row: usize,
                _: &Assets,
            ) -> Result<(LightRecord, ()), Fault> {
                Ok((record(self, pose, ids[row]), ()))
            }
        }
    };
}

kind!(PointLight, "point_light");

kind!(SpotLight, "spot_light");
