//! Components that control reflections.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// Planar reflections: each flat face of the entity's mesh reflects the world exactly, weighted by its
/// material.
#[doc(alias = "planar reflection")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mirror {
    /// Mirrors of higher priority get their views first when the budget is short.
    pub priority: i32,
}

/// A volume of screen-space reflections: surfaces in the entity's box get SSR, whatever their material.
///
/// Where boxes overlap, the smallest applies.
#[doc(alias = "SSR volume")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reflective {
    /// The weight of the reflection in the final colour. Clamped to 0..1.
    pub strength: f32,
    /// Multiplies the reflection.
    pub tint: Vec3,
    /// The maximum ray length, in metres.
    pub reach: f32,
    /// The assumed thickness of the depth buffer's surfaces, in metres.
    pub thickness: f32,
    /// Scales the number of ray-march steps.
    pub steps: u32,
    /// Surfaces are unaffected where the cosine between their normal and the box's +Z is below this.
    pub facing_cos: f32,
    /// Applies Fresnel, with `strength` as the reflectance at normal incidence.
    pub fresnel: bool,
    /// Blurs the reflection, as a material's does.
    pub roughness: f32,
}

impl Default for Reflective {
    fn default() -> Self {
        Self {
            strength: 0.5,
            tint: Vec3::ONE,
            reach: 8.0,
            thickness: 0.25,
            steps: 24,
            facing_cos: 0.1,
            fresnel: false,
            roughness: 0.0,
        }
    }
}

/// Per-entity multipliers for a mesh's reflections.
///
/// Both are 1 without this component, and are quantised to steps of 1/256.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Reflectance {
    /// Scales the specular reflection weight, from any source. From 0 to 4; diffuse light gets the remainder.
    pub reflectivity: f32,
    /// Scales the reflections of probes and the sky. From 0 to 16.
    pub environment_gain: f32,
}

impl Default for Reflectance {
    fn default() -> Self {
        Self { reflectivity: 1.0, environment_gain: 1.0 }
    }
}
