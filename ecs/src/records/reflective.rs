//! The GPU record of a volume of screen-space reflections.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3};

use super::{
    kind::Extract,
    validation::{check_finite, invertible},
};
use crate::{components::Reflective, error::Fault, geometry::Pose};

/// The GPU record of a [`Reflective`] volume.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "the fields are the component's")]
pub struct ReflectiveRecord {
    pub pose: Pose,
    pub tint: Vec3,
    pub strength: f32,
    pub reach: f32,
    pub thickness: f32,
    pub steps: u32,
    pub facing_cos: f32,
    pub fresnel: u32,
    pub roughness: f32,
    padding: [u32; 2],
}

impl Extract for Reflective {
    type Record = ReflectiveRecord;
    const NAME: &'static str = "reflective";

    #[inline(always)]
    fn record(&self, pose: &Affine3A) -> Result<ReflectiveRecord, Fault> {
        check_finite(
            self.tint.element_sum()
                + self.strength
                + self.reach
                + self.thickness
                + self.facing_cos
                + self.roughness,
        )?;
        Ok(ReflectiveRecord {
            pose: invertible(pose)?,
            tint: self.tint,
            strength: self.strength.clamp(0.0, 1.0),
            reach: self.reach,
            thickness: self.thickness,
            steps: self.steps,
            facing_cos: self.facing_cos,
            fresnel: self.fresnel.into(),
            roughness: self.roughness.clamp(0.0, 1.0),
            padding: [0; 2],
        })
    }
}
