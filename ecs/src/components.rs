//! Plain data for the user's own entities. A mesh and a material are their [`Handle`]s.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::{Handle, Panorama};

/// Names an entity in reports.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name(pub String);

/// Keeps an entity and its children out of every view.
#[derive(Clone, Copy, Debug)]
pub struct Hidden;

/// An entity and its children cast no shadow.
#[derive(Clone, Copy, Debug)]
pub struct NoShadow;

/// An entity and its children do not show in planar mirrors, and are not baked into probes.
#[derive(Clone, Copy, Debug)]
pub struct NotInMirrors;

/// Eight receiver layers, a bit each. A decal marks a mesh if they share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layers(pub u8);

impl Layers {
    /// Every layer.
    pub const ALL: Self = Self(u8::MAX);
}

impl Default for Layers {
    /// The first layer, which is where a mesh without this component lies.
    fn default() -> Self {
        Self(1)
    }
}

/// Makes the surfaces in the entity's box reflect what the screen shows, whatever their material.
///
/// Where boxes overlap, the smallest counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reflective {
    /// The share of the picture that the reflection takes. Clamped to 0..1.
    pub strength: f32,
    /// Multiplies the reflection.
    pub tint: Vec3,
    /// How far a ray goes, in metres.
    pub reach: f32,
    /// How deep behind its visible side a thing is taken to be solid, in metres.
    pub thickness: f32,
    /// Scales the effort of a ray.
    pub steps: u32,
    /// Surfaces that face the projection by less than this cosine are left alone.
    pub facing_cos: f32,
    /// Takes `strength` as the head-on reflectance, which grows toward grazing angles.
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

/// Two dials on a mesh's reflections. Both are 1 without this component, and go in steps of 1/256.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Reflectance {
    /// Scales the reflection weight, whatever fills it. From 0 to 4; diffuse light gets what it leaves.
    pub reflectivity: f32,
    /// Scales what probes and the sky put into reflections. From 0 to 16.
    pub environment_gain: f32,
}

impl Default for Reflectance {
    fn default() -> Self {
        Self { reflectivity: 1.0, environment_gain: 1.0 }
    }
}

/// The flat faces of the entity's mesh reflect the world exactly, weighed by its material.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mirror {
    /// Higher ones get their views first when the budget is short.
    pub priority: i32,
}

/// Parallel light with cascaded shadows. The entity's pose, if it has one, turns `direction`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    /// The way that the light travels.
    pub direction: Vec3,
    /// Linear.
    pub color: Vec3,
    /// In lux. At an exposure of 1, pi makes a white surface that faces it white.
    pub illuminance: f32,
    /// How far from the eye shadows reach, in metres. 0 turns them off.
    pub shadow_distance: f32,
}

impl Default for Sun {
    fn default() -> Self {
        Self {
            direction: Vec3::new(-0.4, -1.0, -0.3),
            color: Vec3::ONE,
            illuminance: 3.0,
            shadow_distance: 150.0,
        }
    }
}

/// The backdrop, and the light that it gives. A world without one has the default.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sky {
    /// Radiance from above the horizon.
    pub above: Vec3,
    /// Radiance from below it.
    pub below: Vec3,
    /// Takes the place of `above` and `below`.
    pub image: Option<Handle<Panorama>>,
    /// Turns the image about +Y, in radians.
    pub rotation: f32,
    /// Multiplies the radiance.
    pub intensity: f32,
}

impl Sky {
    /// The same radiance from everywhere.
    pub fn even(radiance: impl Into<Vec3>) -> Self {
        let radiance = radiance.into();
        Self { above: radiance, below: radiance, ..Self::default() }
    }

    /// An environment image.
    pub fn image(image: Handle<Panorama>) -> Self {
        Self { image: Some(image), ..Self::default() }
    }
}

impl Default for Sky {
    fn default() -> Self {
        Self {
            above: Vec3::new(0.2, 0.3, 0.5),
            below: Vec3::splat(0.1),
            image: None,
            rotation: 0.0,
            intensity: 1.0,
        }
    }
}
