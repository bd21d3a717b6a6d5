//! Material layers: specular, clearcoat and sheen.

use glam::Vec3;

use super::texture::Texture;

/// Scales and tints a dielectric's specular reflection, as `KHR_materials_specular` does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Specular {
    /// Scales the reflection at every angle. From 0 to 1.
    pub strength: f32,
    /// Multiplies the reflectance at normal incidence (F0).
    pub color: Vec3,
    /// Its alpha channel multiplies `strength`.
    pub strength_texture: Option<Texture>,
    /// Multiplies `color`.
    pub color_texture: Option<Texture>,
}

impl Default for Specular {
    fn default() -> Self {
        Self { strength: 1.0, color: Vec3::ONE, strength_texture: None, color_texture: None }
    }
}

/// A clearcoat layer, such as varnish, as in `KHR_materials_clearcoat`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clearcoat {
    /// From 0, for none, to 1.
    pub strength: f32,
    /// The layer's own roughness.
    pub roughness: f32,
    /// Its red channel multiplies `strength`.
    pub strength_texture: Option<Texture>,
    /// Its green channel multiplies `roughness`.
    pub roughness_texture: Option<Texture>,
    /// The layer's normal map. Without one the layer has the mesh's normals.
    pub normal_texture: Option<Texture>,
    /// Scales the slopes of `normal_texture`.
    pub normal_scale: f32,
}

impl Default for Clearcoat {
    fn default() -> Self {
        let (strength_texture, roughness_texture, normal_texture) = Default::default();
        Self {
            strength: 0.0,
            roughness: 0.0,
            strength_texture,
            roughness_texture,
            normal_texture,
            normal_scale: 1.0,
        }
    }
}

/// A sheen layer, for cloth, as in `KHR_materials_sheen`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sheen {
    /// Black for none.
    pub color: Vec3,
    /// A higher roughness spreads the sheen from the silhouette over the whole surface.
    pub roughness: f32,
    /// Multiplies `color`.
    pub color_texture: Option<Texture>,
    /// Its alpha channel multiplies `roughness`.
    pub roughness_texture: Option<Texture>,
}
