//! glTF's metallic-roughness material.

use glam::{Affine2, Vec3, Vec4};

use super::{Clearcoat, Handle, Image, Liquid, Sheen, Specular, SurfaceShader};
use crate::Fault;

/// What a surface is made of. Each texture multiplies its factor, and colours are linear.
///
/// Shares and reflectances are clamped to 0..1. An entity whose material fails [`check`](Self::check) is not drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// The diffuse colour, or a metal's reflectance.
    pub color: Vec3,
    /// Counts only with `blended` or an `alpha_cutoff`.
    pub alpha: f32,
    /// Cuts away whatever has less alpha than this, in shadows too.
    pub alpha_cutoff: Option<f32>,
    /// Covers what is behind it by its alpha. Where that is 1 it is opaque in every way.
    pub blended: bool,
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0, which is unblurred, to 1.
    pub roughness: f32,
    /// Radiance.
    pub emissive: Vec3,
    /// Shows `color` as it is.
    pub unlit: bool,
    /// Is also seen from behind.
    pub double_sided: bool,
    /// Colour and alpha.
    pub color_texture: Option<Texture>,
    /// Roughness in green, and metalness in blue.
    pub metallic_roughness_texture: Option<Texture>,
    /// In tangent space, with green up.
    pub normal_texture: Option<Texture>,
    /// Scales the slopes of `normal_texture`.
    pub normal_scale: f32,
    /// In red. It dims light from the environment.
    pub occlusion_texture: Option<Texture>,
    /// From 0 to 1.
    pub occlusion_strength: f32,
    /// Multiplies `emissive`.
    pub emissive_texture: Option<Texture>,
    /// The share of the diffuse light that passes through instead, tinted by `color`, as in thin glass.
    pub transmission: f32,
    /// In red.
    pub transmission_texture: Option<Texture>,
    /// The index of refraction, which sets what a non-metal reflects: 4% at 1.5.
    pub ior: f32,
    /// Scales and tints that.
    pub specular: Specular,
    /// None by default.
    pub clearcoat: Clearcoat,
    /// None by default.
    pub sheen: Sheen,
    /// Makes it water or a wet film.
    pub liquid: Option<Liquid>,
    /// WGSL that changes the surface which all the above give.
    pub shader: Option<Handle<SurfaceShader>>,
    /// For `shader` to read.
    pub parameters: [Vec4; 4],
}

impl Material {
    /// A matt surface of this colour.
    pub fn color(color: impl Into<Vec3>) -> Self {
        Self { color: color.into(), ..Self::default() }
    }

    /// A colour that no light changes.
    pub fn unlit(color: impl Into<Vec3>) -> Self {
        Self { unlit: true, ..Self::color(color) }
    }

    /// A metal of this reflectance.
    pub fn metal(color: impl Into<Vec3>, roughness: f32) -> Self {
        Self { metallic: 1.0, roughness, ..Self::color(color) }
    }

    /// A perfect reflector.
    pub fn chrome() -> Self {
        Self::metal(Vec3::ONE, 0.0)
    }

    /// A thin, polished pane, which multiplies what is behind it by `tint`.
    pub fn glass(tint: impl Into<Vec3>) -> Self {
        Self { transmission: 1.0, roughness: 0.0, ..Self::color(tint) }
    }

    /// Whether it is blended over what is behind it.
    pub fn is_translucent(&self) -> bool {
        self.blended || self.is_clear()
    }

    /// Whether light passes through it even where its alpha is 1.
    pub fn is_clear(&self) -> bool {
        self.transmission > 0.0 || self.liquid.is_some()
    }

    /// Whether it has a clearcoat, a sheen or an unusual reflectance. Opaque ones are drawn twice for it.
    pub fn has_finish(&self) -> bool {
        self.ior != 1.5
            || self.specular != Specular::default()
            || self.clearcoat.strength > 0.0
            || self.sheen.color != Vec3::ZERO
    }

    /// Whether it can be drawn with.
    pub fn check(&self) -> Result<(), Fault> {
        let Self { specular, clearcoat: coat, sheen, .. } = self;
        let sums = [
            (self.color + self.emissive + specular.color + sheen.color).element_sum(),
            self.alpha + self.alpha_cutoff.unwrap_or(0.0) + self.metallic + self.roughness,
            self.normal_scale + self.occlusion_strength + self.transmission + self.ior,
            specular.strength + coat.strength + coat.roughness + coat.normal_scale + sheen.roughness,
        ];
        let finite = sums.iter().all(|sum| sum.is_finite())
            && self.parameters.iter().all(|four| four.is_finite())
            && self.textures().iter().flatten().all(|texture| texture.transform.is_finite());
        match () {
            () if !finite => Err(Fault::BadMaterial),
            () if self.ior < 1.0 => Err(Fault::BadIor),
            () if self.liquid.is_some_and(|liquid| !liquid.is_sound()) => Err(Fault::BadLiquid),
            () => Ok(()),
        }
    }

    /// In the order of the fields.
    pub fn textures(&self) -> [Option<Texture>; 13] {
        [
            self.color_texture,
            self.metallic_roughness_texture,
            self.normal_texture,
            self.occlusion_texture,
            self.emissive_texture,
            self.transmission_texture,
            self.specular.strength_texture,
            self.specular.color_texture,
            self.clearcoat.strength_texture,
            self.clearcoat.roughness_texture,
            self.clearcoat.normal_texture,
            self.sheen.color_texture,
            self.sheen.roughness_texture,
        ]
    }
}

impl Default for Material {
    /// Matt white, which is also the look of a mesh that has no material.
    fn default() -> Self {
        Self {
            color: Vec3::ONE,
            alpha: 1.0,
            alpha_cutoff: None,
            blended: false,
            metallic: 0.0,
            roughness: 0.7,
            emissive: Vec3::ZERO,
            unlit: false,
            double_sided: false,
            color_texture: None,
            metallic_roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            occlusion_texture: None,
            occlusion_strength: 1.0,
            emissive_texture: None,
            transmission: 0.0,
            transmission_texture: None,
            ior: 1.5,
            specular: Specular::default(),
            clearcoat: Clearcoat::default(),
            sheen: Sheen::default(),
            liquid: None,
            shader: None,
            parameters: [Vec4::ZERO; 4],
        }
    }
}

impl From<Liquid> for Material {
    /// Dark green water, or a clean slick that halves what lies under it.
    fn from(liquid: Liquid) -> Self {
        let color = match liquid {
            Liquid::Water(_) => Vec3::new(0.005, 0.02, 0.025),
            Liquid::Film(_) => Vec3::splat(0.5),
        };
        Self { liquid: Some(liquid), roughness: 0.0, ior: 1.333, ..Self::color(color) }
    }
}

/// An image, and how it lies on a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Texture {
    /// What it shows.
    pub image: Handle<Image>,
    /// Takes the vertices' second pair of coordinates.
    pub second_uv: bool,
    /// Applied to the coordinates.
    pub transform: Affine2,
    /// How texels are looked up.
    pub sampling: Sampling,
}

impl From<Handle<Image>> for Texture {
    fn from(image: Handle<Image>) -> Self {
        Self { image, second_uv: false, transform: Affine2::IDENTITY, sampling: Sampling::default() }
    }
}

/// How texels are looked up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampling {
    /// Along u and v.
    pub wrap: [Wrap; 2],
    /// Where a texel covers several pixels. From afar every texture is mipmapped.
    pub magnify: Filter,
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The texture again.
    #[default]
    Repeat,
    /// The texture, reversed each time.
    Mirror,
    /// The edge's texel.
    Clamp,
}

/// How a texture looks from close by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    /// Smooth.
    #[default]
    Linear,
    /// In blocks.
    Nearest,
}
