//! What the sweep copies of a lamp.

use std::f32::consts::FRAC_PI_2;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3, Vec4};
use hecs::{Archetype, World};

use crate::{Aabb, Assets, Fault, Kind, PointLight, SpotLight, fault::are_amounts};

/// A [`PointLight`] or a [`SpotLight`].
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct LampRecord {
    /// Relative to the frame's origin.
    pub position: Vec3,
    /// In metres.
    pub range: f32,
    /// Its dot product with a direction and a 1 is 0 at the outer angle, and 1 at the inner.
    pub cone: Vec4,
    /// Candela, with the colour.
    pub intensity: Vec3,
    /// In metres.
    pub radius: f32,
    /// Scales its highlights.
    pub highlight: f32,
    /// 1 + the number of its first shadow face, or 0.
    pub shadow: u32,
    pub(super) wants_shadow: u32,
    pub(super) entity_id: u32,
}

impl LampRecord {
    /// All that it says of the light, to break ties by.
    pub(super) fn content(&self) -> &[u32] {
        let words: &[u32; 16] = bytemuck::cast_ref(self);
        &words[..std::mem::offset_of!(Self, entity_id) / 4]
    }
}

/// How the two kinds differ.
trait Lamp {
    fn bulb(&self) -> PointLight;

    /// Holds its light, for a range of 1.
    fn shape(&self) -> Result<Aabb, Fault>;

    fn cone(&self, axis: Vec3) -> Vec4;
}

impl Lamp for PointLight {
    fn bulb(&self) -> PointLight {
        *self
    }

    fn shape(&self) -> Result<Aabb, Fault> {
        Ok(Aabb::UNIT)
    }

    fn cone(&self, _: Vec3) -> Vec4 {
        Vec4::W
    }
}

impl Lamp for SpotLight {
    fn bulb(&self) -> PointLight {
        self.point()
    }

    fn shape(&self) -> Result<Aabb, Fault> {
        let Self { inner_angle: inner, outer_angle: outer, .. } = *self;
        // Files round a right angle up.
        let sound = (0.0..=outer).contains(&inner) && outer > 0.0 && outer < FRAC_PI_2 + 1e-3;
        let max = Vec3::new(outer.sin(), outer.sin(), 0.0);
        sound.then_some(Aabb { min: -max.with_z(1.0), max }).ok_or(Fault::BadCone)
    }

    fn cone(&self, axis: Vec3) -> Vec4 {
        let outer = self.outer_angle.cos();
        axis.extend(-outer) / (self.inner_angle.cos() - outer).max(1e-5)
    }
}

fn bounds(lamp: &impl Lamp) -> Result<Aabb, Fault> {
    let (bulb, shape) = (lamp.bulb(), lamp.shape()?);
    let amounts = bulb.color.to_array().into_iter().chain([bulb.intensity, bulb.radius, bulb.highlight]);
    let range = bulb.reach();
    let sound = are_amounts(amounts)
        && (bulb.color * bulb.intensity + range * range).is_finite()
        && bulb.range.is_none_or(|range| range > 0.0);
    sound.then_some(Aabb { min: shape.min * range, max: shape.max * range }).ok_or(Fault::BadLamp)
}

fn record(lamp: &impl Lamp, pose: &Affine3A, entity_id: u32) -> LampRecord {
    let bulb = lamp.bulb();
    LampRecord {
        position: pose.translation.into(),
        range: bulb.reach(),
        cone: lamp.cone((-pose.z_axis).into()),
        intensity: bulb.color * bulb.intensity,
        radius: bulb.radius,
        highlight: bulb.highlight,
        shadow: 0,
        wants_shadow: bulb.shadows.into(),
        entity_id,
    }
}

macro_rules! kind {
    ($lamp:ty, $name:literal) => {
        impl Kind for $lamp {
            type Record = LampRecord;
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
            ) -> Result<(LampRecord, ()), Fault> {
                Ok((record(self, pose, ids[row]), ()))
            }
        }
    };
}

kind!(PointLight, "point_light");
kind!(SpotLight, "spot_light");
