//! glTF's metallic-roughness material.

use glam::{Vec3, Vec4};

use super::{
    binding::Binding,
    image::Image,
    liquid::Liquid,
    material_layers::{Anisotropy, Clearcoat, DiffuseTransmission, Iridescence, Sheen, Specular, Volume},
    store::Handle,
    surface_shader::SurfaceShader,
    texture::Texture,
};
use crate::{error::Fault, numbers::all_non_negative};

/// A PBR metallic-roughness material, as in glTF. Each texture multiplies its factor, and colours are linear.
///
/// Fractions and reflectances are clamped to 0..1. An entity whose material fails [`check`](Self::check) is
/// not drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// The base colour: a dielectric's albedo, or a metal's reflectance.
    pub color: Vec3,
    /// The opacity. It applies only with `blended` or an `alpha_cutoff`.
    pub alpha: f32,
    /// Alpha testing: fragments with a lower alpha are discarded, in shadow maps too.
    pub alpha_cutoff: Option<f32>,
    /// Alpha blending. Where the alpha is 1, the surface acts as an opaque one.
    pub blended: bool,
    /// The blend equation of a `blended` material.
    pub blend_mode: BlendMode,
    /// The metalness, from 0 to 1.
    pub metallic: f32,
    /// The perceptual roughness, from 0 for a mirror finish to 1.
    pub roughness: f32,
    /// The emitted radiance.
    pub emissive: Vec3,
    /// Shows `color` without lighting.
    pub unlit: bool,
    /// Turns back-face culling off.
    pub double_sided: bool,
    /// Multiplies `color` and `alpha`.
    pub color_texture: Option<Texture>,
    /// Roughness in green, and metalness in blue.
    pub metallic_roughness_texture: Option<Texture>,
    /// A tangent-space normal map, with green up.
    pub normal_texture: Option<Texture>,
    /// Scales the slopes of `normal_texture`.
    pub normal_scale: f32,
    /// Baked ambient occlusion, in the red channel. It dims indirect light.
    pub occlusion_texture: Option<Texture>,
    /// The weight of `occlusion_texture`, from 0 to 1.
    pub occlusion_strength: f32,
    /// Multiplies `emissive`.
    pub emissive_texture: Option<Texture>,
    /// The fraction of the diffuse light that is transmitted instead, tinted by `color`, as in thin glass.
    pub transmission: f32,
    /// Its red channel multiplies `transmission`.
    pub transmission_texture: Option<Texture>,
    /// The medium behind a transmissive surface. By default there is none.
    pub volume: Volume,
    /// The spread of a volume's refraction by wavelength: 20 over the Abbe number, so 0.36 for diamond.
    pub dispersion: f32,
    /// The index of refraction, which sets a dielectric's reflectance: 4% at 1.5.
    pub ior: f32,
    /// Scales and tints a dielectric's reflectance.
    pub specular: Specular,
    /// The clearcoat layer, off by default.
    pub clearcoat: Clearcoat,
    /// The sheen layer, off by default.
    pub sheen: Sheen,
    /// Thin-film interference, off by default.
    pub iridescence: Iridescence,
    /// The stretch of the specular reflection, off by default.
    pub anisotropy: Anisotropy,
    /// Diffuse light from the far side, off by default.
    pub diffuse_transmission: DiffuseTransmission,
    /// Shades the surface as water or as a wet film.
    pub liquid: Option<Liquid>,
    /// Custom WGSL that modifies the surface which the other fields give.
    pub shader: Option<Handle<SurfaceShader>>,
    /// For `shader` to read.
    pub parameters: [Vec4; 4],
    /// The textures and buffers that `shader` declares.
    pub bindings: Vec<Binding>,
    /// The farthest that the `displace` function of `shader` moves a vertex along each axis of the mesh, either way.
    /// Culling relies on it, so a greater offset is clamped.
    pub displacement: Vec3,
}

/// The way that a `blended` material's colour joins the background.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum BlendMode {
    /// `color * alpha + background * (1 - alpha)`.
    #[default]
    Alpha,
    /// `color + background * (1 - alpha)`, for a colour that is already multiplied by its alpha.
    Premultiplied,
    /// `color * alpha + background`, for fire and glows. The surface is never opaque.
    Additive,
}

impl Material {
    /// The number of a material's textures.
    pub const TEXTURES: usize = 19;

    /// A matt surface of this colour.
    pub fn color(color: impl Into<Vec3>) -> Self {
        Self { color: color.into(), ..Self::default() }
    }

    /// An unlit surface of this colour.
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

    /// Thin, polished glass, which multiplies the background by `tint`.
    pub fn glass(tint: impl Into<Vec3>) -> Self {
        Self { transmission: 1.0, roughness: 0.0, ..Self::color(tint) }
    }

    /// Whether the material is drawn in the transparent pass.
    pub fn is_translucent(&self) -> bool {
        self.blended || self.is_transmissive()
    }

    /// Whether the material transmits light even where its alpha is 1.
    pub fn is_transmissive(&self) -> bool {
        self.transmission > 0.0 || self.liquid.is_some()
    }

    /// Whether the material has a clearcoat, a sheen, iridescence, anisotropy, diffuse transmission, or a specular
    /// reflectance other than the default.
    pub fn has_layers(&self) -> bool {
        self.ior != 1.5
            || self.specular != Specular::default()
            || self.clearcoat.strength > 0.0
            || self.sheen.color != Vec3::ZERO
            || self.iridescence.strength > 0.0
            || self.anisotropy.strength > 0.0
            || self.diffuse_transmission.strength > 0.0
    }

    /// Whether the material or its clearcoat has a normal map.
    pub fn has_normal_map(&self) -> bool {
        self.normal_texture.or(self.clearcoat.normal_texture).is_some()
    }

    /// Checks that the material can be drawn.
    pub fn check(&self) -> Result<(), Fault> {
        let Self { specular, clearcoat: coat, sheen, iridescence: film, anisotropy, volume, .. } = self;
        let sums = [
            (self.color + self.emissive + specular.color + sheen.color).element_sum(),
            self.alpha + self.alpha_cutoff.unwrap_or(0.0) + self.metallic + self.roughness,
            self.normal_scale + self.occlusion_strength + self.transmission + self.ior,
            specular.strength + coat.strength + coat.roughness + coat.normal_scale + sheen.roughness,
            film.strength
                + film.ior
                + film.thickness
                + film.min_thickness
                + anisotropy.strength
                + anisotropy.rotation,
            (volume.attenuation_color + self.diffuse_transmission.color).element_sum(),
            volume.thickness + self.dispersion + self.diffuse_transmission.strength,
        ];
        let finite = sums.iter().all(|sum| sum.is_finite())
            && self.parameters.iter().all(|four| four.is_finite())
            && self.textures().iter().flatten().all(|texture| texture.transform.is_finite());
        let in_range = volume.attenuation_distance > 0.0
            && all_non_negative([volume.thickness, self.dispersion, film.thickness, film.min_thickness]);
        match () {
            () if !finite => Err(Fault::BadMaterial),
            () if self.ior.min(film.ior) < 1.0 => Err(Fault::BadIor),
            () if !in_range => Err(Fault::BadThickness),
            () if !all_non_negative(self.displacement.to_array()) => Err(Fault::BadDisplacement),
            () if self.liquid.is_some_and(|liquid| !liquid.is_valid()) => Err(Fault::BadLiquid),
            () => Ok(()),
        }
    }

    /// The images of its textures and of its `bindings`.
    pub fn images(&self) -> impl Iterator<Item = Handle<Image>> {
        let own = self.bindings.iter().flat_map(Binding::images).copied();
        self.textures().into_iter().flatten().map(|texture| texture.image).chain(own)
    }

    /// All textures: the six of the material itself, and then those of its layers.
    pub fn textures(&self) -> [Option<Texture>; Self::TEXTURES] {
        Self { bindings: Vec::new(), ..*self }.textures_mut().map(|slot| *slot)
    }

    /// The fields of [`textures`](Self::textures).
    pub fn textures_mut(&mut self) -> [&mut Option<Texture>; Self::TEXTURES] {
        [
            &mut self.color_texture,
            &mut self.metallic_roughness_texture,
            &mut self.normal_texture,
            &mut self.occlusion_texture,
            &mut self.emissive_texture,
            &mut self.transmission_texture,
            &mut self.specular.strength_texture,
            &mut self.specular.color_texture,
            &mut self.clearcoat.strength_texture,
            &mut self.clearcoat.roughness_texture,
            &mut self.clearcoat.normal_texture,
            &mut self.sheen.color_texture,
            &mut self.sheen.roughness_texture,
            &mut self.iridescence.strength_texture,
            &mut self.iridescence.thickness_texture,
            &mut self.anisotropy.texture,
            &mut self.diffuse_transmission.strength_texture,
            &mut self.diffuse_transmission.color_texture,
            &mut self.volume.thickness_texture,
        ]
    }
}

impl Default for Material {
    /// Matt white, which is also the material of a mesh that has none.
    fn default() -> Self {
        Self {
            color: Vec3::ONE,
            alpha: 1.0,
            alpha_cutoff: None,
            blended: false,
            blend_mode: BlendMode::Alpha,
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
            volume: Volume::default(),
            dispersion: 0.0,
            ior: 1.5,
            specular: Specular::default(),
            clearcoat: Clearcoat::default(),
            sheen: Sheen::default(),
            iridescence: Iridescence::default(),
            anisotropy: Anisotropy::default(),
            diffuse_transmission: DiffuseTransmission::default(),
            liquid: None,
            shader: None,
            parameters: [Vec4::ZERO; 4],
            bindings: Vec::new(),
            displacement: Vec3::ZERO,
        }
    }
}

impl From<Liquid> for Material {
    /// Dark green water, or a colourless film that halves the brightness of the surface below.
    fn from(liquid: Liquid) -> Self {
        let color = match liquid {
            Liquid::Water(_) => Vec3::new(0.005, 0.02, 0.025),
            Liquid::Film(_) => Vec3::splat(0.5),
        };
        Self { liquid: Some(liquid), roughness: 0.0, ior: 1.333, ..Self::color(color) }
    }
}
