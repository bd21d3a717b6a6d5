//! What a material may have on top of its colour, metalness and roughness.

use glam::Vec3;

use super::Texture;

/// Changes what a non-metal reflects, as `KHR_materials_specular` does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Specular {
    /// Scales it at every angle. From 0 to 1.
    pub strength: f32,
    /// Multiplies it head on.
    pub color: Vec3,
    /// In alpha.
    pub strength_texture: Option<Texture>,
    /// Multiplies `color`.
    pub color_texture: Option<Texture>,
}

impl Default for Specular {
    fn default() -> Self {
        Self { strength: 1.0, color: Vec3::ONE, strength_texture: None, color_texture: None }
    }
}

/// A layer of varnish, as in `KHR_materials_clearcoat`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clearcoat {
    /// From 0, for none, to 1.
    pub strength: f32,
    /// Its own.
    pub roughness: f32,
    /// In red.
    pub strength_texture: Option<Texture>,
    /// In green.
    pub roughness_texture: Option<Texture>,
    /// Without one the coat is as smooth as the mesh.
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

/// The glow of fibres at a slant, as in `KHR_materials_sheen`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sheen {
    /// Black for none.
    pub color: Vec3,
    /// Spreads it from the outline over the whole.
    pub roughness: f32,
    /// Multiplies `color`.
    pub color_texture: Option<Texture>,
    /// In alpha.
    pub roughness_texture: Option<Texture>,
}
