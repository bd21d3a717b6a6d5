//! Projected decals, and the layers that select their receivers.

use glam::{Affine3A, Vec3};

use crate::assets::{Handle, Image};

/// A multiply decal: it multiplies the lit colour of the opaque surfaces in the entity's box.
#[doc(alias = "multiply decal")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decal {
    /// The linear factor at the decal's centre.
    pub color: Vec3,
    /// An image that fills the box and multiplies `color`. Its alpha replaces the default disc.
    pub image: Option<Handle<Image>>,
    /// The opacity, clamped to 0..1.
    pub opacity: f32,
    /// The fraction of the radius over which the default disc fades. Clamped to 0..1.
    pub softness: f32,
    /// Surfaces are unaffected where the cosine between their normal and the box's +Z is below this.
    pub facing_cos: f32,
    /// The layers of the meshes that it affects.
    pub layers: Layers,
}

impl Decal {
    /// The default decal in this colour.
    pub fn color(color: impl Into<Vec3>) -> Self {
        Self { color: color.into(), ..Self::default() }
    }

    /// A decal that multiplies by an image.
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

/// A deferred decal: it changes the G-buffer in the entity's box before lighting.
///
/// A property that is `None` keeps the surface's value, so the default changes nothing. Fractions are clamped
/// to 0..1.
#[doc(alias = "deferred decal")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Paint {
    /// The base colour.
    pub color: Option<Vec3>,
    /// The roughness. A low value makes the surface reflective.
    pub roughness: Option<f32>,
    /// The metalness.
    pub metallic: Option<f32>,
    /// The emitted radiance.
    pub emissive: Option<Vec3>,
    /// With no `color`, the fraction by which the surface's base colour is darkened, as by water.
    pub darken: f32,
    /// The fraction by which the surface's normal map is flattened.
    pub flatten: f32,
    /// An image that fills the box and multiplies `color` and `emissive`. Its alpha replaces the default
    /// disc.
    pub image: Option<Handle<Image>>,
    /// A normal map, with red across the box and green up.
    pub normal_image: Option<Handle<Image>>,
    /// Scales the slopes of `normal_image`.
    pub normal_scale: f32,
    /// The sort order: higher decals lie on top.
    pub order: i32,
    /// The opacity.
    pub opacity: f32,
    /// The fraction of the radius over which the default disc fades.
    pub softness: f32,
    /// Surfaces are unaffected where the cosine between their normal and the box's +Z is below this.
    pub facing_cos: f32,
    /// The layers of the meshes that it affects.
    pub layers: Layers,
}

impl Paint {
    /// A disc of this colour.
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

/// Sticks a [`Paint`] or a [`Decal`] to the mesh of its [`Parent`](crate::Parent). It holds the decal's box in that
/// mesh's bind pose, and takes the place of a [`Transform`](crate::Transform).
///
/// The decal then bends with the mesh's skin, morph targets and wind. It marks only that mesh, and those with clones of
/// its skin. On a rigid parent it is an ordinary child. [`RayHit::sticky`](crate::RayHit::sticky) makes one at a hit.
#[doc(alias("skinned decal", "wound", "bind pose"))]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sticky(pub Affine3A);

/// A mask of eight layers. A decal or a [spatial query](crate::QueryFilter) affects a mesh if they share a layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layers(pub u8);

impl Layers {
    /// Every layer.
    pub const ALL: Self = Self(u8::MAX);
}

impl Default for Layers {
    /// The first layer, which is the layer of a mesh without this component.
    fn default() -> Self {
        Self(1)
    }
}
