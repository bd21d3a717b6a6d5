//! A material's numbers, as `specula::material` reads them.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use specula_ecs::{Film, Liquid, Material, Texture, Water};

/// From this alpha on, a blended surface is drawn with the opaque ones.
const SOLID: f32 = 0.998;

/// Whether any of it can be among the opaque surfaces.
pub(crate) fn has_solid_parts(material: &Material) -> bool {
    let covers = !material.blended || material.alpha >= SOLID || material.shader.is_some();
    let stops_light = material.transmission <= 0.0 || material.transmission_texture.is_some();
    covers && stops_light && material.liquid.is_none()
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct MaterialUniform {
    pub color: Vec4,
    pub emissive: Vec3,
    pub metallic: f32,
    pub roughness: f32,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    pub alpha_cutoff: f32,
    pub lit: u32,
    pub transmission: f32,
    pub blended_alphas: Vec2,
    pub absorption: Vec3,
    pub ior: f32,
    pub wave_height: f32,
    pub wave_length: f32,
    pub speed: f32,
    pub film_sheen: f32,
    pub image: f32,
    pub bumps: f32,
    pub blended: u32,
    pub clearcoat_normal_scale: f32,
    pub clearcoat: f32,
    pub clearcoat_roughness: f32,
    padding: [u32; 2],
    pub dielectric: Vec4,
    pub sheen: Vec4,
    pub parameters: [Vec4; 4],
    pub maps: [UvMap; 13],
}

impl From<&Material> for MaterialUniform {
    fn from(material: &Material) -> Self {
        let (Water { absorption, wave_height, wave_length, speed }, Film { sheen, image, bumps }) =
            match material.liquid {
                Some(Liquid::Water(water)) => (water, Film::default()),
                Some(Liquid::Film(film)) => (Water::default(), film),
                None => Default::default(),
            };
        let Material { ior, specular, clearcoat, .. } = *material;
        let share = |value: f32| value.clamp(0.0, 1.0);
        let cutoff = material.alpha_cutoff.unwrap_or(0.0);
        // The two passes overlap a little, so that no rounding leaves a gap between them.
        let most_blended = if has_solid_parts(material) { SOLID.midpoint(1.0) } else { 1.0 };
        Self {
            color: material.color.extend(material.alpha),
            emissive: material.emissive,
            metallic: share(material.metallic),
            roughness: share(material.roughness),
            // The white texture that stands in for a missing one is not flat.
            normal_scale: material.normal_texture.map_or(0.0, |_| material.normal_scale),
            occlusion_strength: share(material.occlusion_strength),
            alpha_cutoff: if material.blended { SOLID.max(cutoff) } else { cutoff },
            lit: (!material.unlit).into(),
            transmission: share(material.transmission),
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
            clearcoat: share(clearcoat.strength),
            clearcoat_roughness: share(clearcoat.roughness),
            padding: [0; 2],
            dielectric: (specular.color * ((ior - 1.0) / (ior + 1.0)).powi(2)).saturate().extend(1.0)
                * share(specular.strength),
            sheen: material.sheen.color.extend(material.sheen.roughness).saturate(),
            parameters: material.parameters,
            maps: material.textures().map(|texture| texture.map_or(UvMap::zeroed(), UvMap::from)),
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct UvMap {
    pub u: Vec4,
    pub v: Vec4,
    pub shift: Vec2,
    padding: Vec2,
}

impl From<Texture> for UvMap {
    fn from(Texture { transform, second_uv, .. }: Texture) -> Self {
        let row = |row| match (transform.matrix2.row(row), second_uv) {
            (row, false) => Vec4::from((row, Vec2::ZERO)),
            (row, true) => Vec4::from((Vec2::ZERO, row)),
        };
        Self { u: row(0), v: row(1), shift: transform.translation, padding: Vec2::ZERO }
    }
}
