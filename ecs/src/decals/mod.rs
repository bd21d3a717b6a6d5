//! What is projected through a box onto surfaces: marks that multiply, lit paint, and baked meshes.

mod baked;
mod records;

pub use baked::bake_decal;
use glam::Vec3;
pub use records::{DecalRecord, ImageSlot, PaintBatch, PaintRecord};

use crate::{Handle, Image, Layers};

/// A mark that multiplies all that an opaque surface in the entity's box returns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decal {
    /// The linear factor at the middle of the mark.
    pub color: Vec3,
    /// Fills the box, and multiplies `color`. Its alpha takes the place of the round mark.
    pub image: Option<Handle<Image>>,
    /// Clamped to 0..1.
    pub opacity: f32,
    /// The share of the radius over which a round mark fades. Clamped to 0..1.
    pub softness: f32,
    /// Surfaces that face the projection by less than this cosine are left alone.
    pub facing_cos: f32,
    /// The receivers that it marks.
    pub layers: Layers,
}

impl Decal {
    /// The default decal in this colour.
    pub fn color(color: impl Into<Vec3>) -> Self {
        Self { color: color.into(), ..Self::default() }
    }

    /// Multiplies by an image.
    pub fn image(image: Handle<Image>) -> Self {
        Self { image: Some(image), ..Self::default() }
    }
}

impl Default for Decal {
    fn default() -> Self {
        Self {
            color: Vec3::ONE,
            image: None,
            opacity: 1.0,
            softness: 0.25,
            facing_cos: 0.1,
            layers: Layers::ALL,
        }
    }
}

/// A decal that changes the opaque surfaces in the entity's box before they are lit.
///
/// What is `None` stays as the surface has it, so the default changes nothing. Shares are clamped to 0..1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Paint {
    /// The base colour.
    pub color: Option<Vec3>,
    /// A low one makes the surface reflect.
    pub roughness: Option<f32>,
    /// A share.
    pub metallic: Option<f32>,
    /// Radiance.
    pub emissive: Option<Vec3>,
    /// With no `color`, the share of the surface's own that it takes away, as water does.
    pub darken: f32,
    /// The share of the surface's bumps that it fills.
    pub flatten: f32,
    /// Fills the box, and multiplies `color` and `emissive`. Its alpha takes the place of the round mark.
    pub image: Option<Handle<Image>>,
    /// Bumps of its own, with red across the box and green up.
    pub normal_image: Option<Handle<Image>>,
    /// Scales the slopes of `normal_image`.
    pub normal_scale: f32,
    /// Higher ones lie on top.
    pub order: i32,
    /// A share.
    pub opacity: f32,
    /// The share of the radius over which a round mark fades.
    pub softness: f32,
    /// Surfaces that face the projection by less than this cosine are left alone.
    pub facing_cos: f32,
    /// The receivers that it paints.
    pub layers: Layers,
}

impl Paint {
    /// A round spot of this colour.
    pub fn color(color: impl Into<Vec3>) -> Self {
        Self { color: Some(color.into()), ..Self::default() }
    }

    /// An image in its own colours.
    pub fn image(image: Handle<Image>) -> Self {
        Self { image: Some(image), ..Self::color(Vec3::ONE) }
    }

    /// Still water on level ground. Give it an `image` for an outline that is not round.
    pub fn puddle() -> Self {
        Self { roughness: Some(0.0), darken: 0.5, flatten: 1.0, facing_cos: 0.7, ..Self::default() }
    }
}

impl Default for Paint {
    fn default() -> Self {
        let Decal { image, opacity, softness, facing_cos, layers, .. } = Decal::default();
        Self {
            color: None,
            roughness: None,
            metallic: None,
            emissive: None,
            darken: 0.0,
            flatten: 0.0,
            normal_image: None,
            normal_scale: 1.0,
            order: 0,
            image,
            opacity,
            softness,
            facing_cos,
            layers,
        }
    }
}
