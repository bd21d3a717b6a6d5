//! A material's factors and parameters, as `specula::material` reads them.

use glam::{Affine2, Vec2, Vec3, Vec4};
use specula_ecs::{BlendMode, Film, Liquid, Material, Sampling, Water};

use super::{alpha::AlphaCounts, sampler};
use crate::layout::wgsl_struct;

/// From this alpha on, a blended surface is drawn with the opaque ones. Exporters often leave 254/255 for 1.
const OPAQUE_ALPHA: f32 = 0.995;

/// Whether any of a material's fragments go into the G-buffer. `alphas` are those of its colour image.
///
/// The dense core of a smoke sprite must not, since it would get ambient occlusion and decals that its rim does not.
pub(super) fn has_opaque_parts(material: &Material, alphas: AlphaCounts) -> bool {
    let is_solid = (material.alpha >= OPAQUE_ALPHA || material.shader.is_some()) && !alphas.is_mostly_soft();
    let covers = !material.blended || is_solid;
    let stops_light = material.transmission <= 0.0 || material.transmission_texture.is_some();
    let adds = material.blended && material.blend_mode == BlendMode::Additive;
    covers && !adds && stops_light && material.liquid.is_none()
}

wgsl_struct!(
    /// A row of the material table: the factors in which materials most often differ.
    pub(super) struct MaterialFactors {
        color: Vec4,
        emissive: Vec3,
        metallic: f32,
        roughness: f32,
        textures: [u32; 3],
    }
);

impl MaterialFactors {
    /// `textures` are indices into the bindless texture array.
    pub fn new(material: &Material, textures: [u16; 6]) -> Self {
        Self {
            color: material.color.extend(material.alpha),
            emissive: material.emissive,
            metallic: material.metallic.clamp(0.0, 1.0),
            roughness: material.roughness.clamp(0.0, 1.0),
            textures: bytemuck::cast(textures),
        }
    }
}

wgsl_struct!(
    /// All other parameters. Materials that agree in these and in their textures share a bind group.
    pub(super) struct MaterialUniform {
        normal_scale: f32,
        occlusion_strength: f32,
        alpha_cutoff: f32,
        lit: u32,
        blended_alphas: Vec2,
        transmission: f32,
        thickness: f32,
        absorption: Vec3,
        ior: f32,
        wave_height: f32,
        wave_length: f32,
        speed: f32,
        film_sheen: f32,
        image: f32,
        bumps: f32,
        blended: u32,
        clearcoat_normal_scale: f32,
        clearcoat: f32,
        clearcoat_roughness: f32,
        blend_mode: u32,
        dispersion: f32,
        dielectric: Vec4,
        sheen: Vec4,
        iridescence: Vec4,
        diffuse_transmission: Vec4,
        anisotropy_rotation: Vec2,
        anisotropy: f32,
        pub premultiplied_color: u32,
        parameters: [Vec4; 4],
        pub maps: [UvMap; Material::TEXTURES],
    }
);

impl MaterialUniform {
    pub fn new(material: &Material, opaque_parts: bool) -> Self {
        let (Water { absorption, wave_height, wave_length, speed }, Film { sheen, image, bumps }) =
            match material.liquid {
                Some(Liquid::Water(water)) => (water, Film::default()),
                Some(Liquid::Film(film)) => (Water::default(), film),
                None => {
                    (Water { absorption: material.volume.absorption(), ..Water::default() }, Film::default())
                }
            };
        let Material {
            ior,
            specular,
            clearcoat,
            iridescence: film,
            anisotropy,
            diffuse_transmission: diffuse,
            ..
        } = *material;
        let saturate = |value: f32| value.clamp(0.0, 1.0);
        let cutoff = material.alpha_cutoff.unwrap_or(0.0);
        // The two passes overlap a little, so that no rounding leaves a gap between them.
        let most_blended = if opaque_parts { OPAQUE_ALPHA + 5e-4 } else { 1.0 };
        Self {
            thickness: material.volume.thickness,
            // The white texture that stands in for a missing one is not flat.
            normal_scale: material.normal_texture.map_or(0.0, |_| material.normal_scale),
            occlusion_strength: saturate(material.occlusion_strength),
            alpha_cutoff: if material.blended { OPAQUE_ALPHA.max(cutoff) } else { cutoff },
            lit: (!material.unlit).into(),
            transmission: saturate(material.transmission),
            blended_alphas: Vec2::new(cutoff, most_blended),
            absorption,
            ior,
            wave_height,
            wave_length,
            speed,
            film_sheen: sheen,
            image,
            bumps,
            blended: material.blended.into(),
            clearcoat_normal_scale: clearcoat.normal_texture.map_or(0.0, |_| clearcoat.normal_scale),
            clearcoat: saturate(clearcoat.strength),
            clearcoat_roughness: saturate(clearcoat.roughness),
            blend_mode: if material.blended { material.blend_mode as u32 } else { 0 },
            dispersion: material.dispersion,
            dielectric: (specular.color * ((ior - 1.0) / (ior + 1.0)).powi(2))
                .max(Vec3::ZERO)
                .extend(saturate(specular.strength)),
            sheen: material.sheen.color.extend(material.sheen.roughness).saturate(),
            iridescence: Vec4::new(saturate(film.strength), film.ior, film.min_thickness, film.thickness),
            diffuse_transmission: diffuse.color.extend(diffuse.strength).saturate(),
            anisotropy_rotation: Vec2::from_angle(anisotropy.rotation),
            anisotropy: saturate(anisotropy.strength),
            premultiplied_color: 0,
            parameters: material.parameters,
            maps: material.textures().map(|texture| match texture {
                Some(texture) => UvMap::new(texture.transform, texture.uv_set()),
                None => UvMap::new(Affine2::IDENTITY, 0),
            }),
        }
    }
}

wgsl_struct!(
    pub(super) struct UvMap {
        u: Vec4,
        v: Vec4,
        third: Vec4,
        shift: Vec2,
        layer: u32,
        sampling: u32,
    }
);

impl UvMap {
    /// In `sampling`, above the sampler state.
    const SRGB: u32 = 1 << 8;

    /// For a layer texture: its layer of the array, whether that must be decoded from sRGB, and its sampler.
    pub fn place_in_array(&mut self, (layer, srgb): (u32, bool), sampling: Sampling) {
        self.layer = layer;
        self.sampling = sampler::packed(sampling) | if srgb { Self::SRGB } else { 0 };
    }

    fn new(transform: Affine2, uv_set: usize) -> Self {
        let row = |set, row| if set == uv_set { transform.matrix2.row(row) } else { Vec2::ZERO };
        Self {
            u: (row(0, 0), row(1, 0)).into(),
            v: (row(0, 1), row(1, 1)).into(),
            third: (row(2, 0), row(2, 1)).into(),
            shift: transform.translation,
            layer: 0,
            sampling: 0,
        }
    }
}
