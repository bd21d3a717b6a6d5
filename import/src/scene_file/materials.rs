//! Converts a scene file's `material` tables into assets.

use std::path::PathBuf;

use glam::{Affine2, Vec2, Vec3, Vec4};
use specula_ecs::{
    Anisotropy, Clearcoat, ColorSpace, DiffuseTransmission, Film, Handle, Iridescence, Liquid, Material,
    Sheen, Specular, Texture, Volume, Water,
};

use super::{format::MaterialTable, loader::Loader, values::overlay};
use crate::{error::Outcome, scene::Scene};

impl Loader {
    pub fn material(&mut self, scene: &mut Scene, table: &MaterialTable) -> Outcome<Handle<Material>> {
        let repeat = table.texture_repeat.map_or(Vec2::ONE, |repeat| repeat.0.map(f32::from).into());
        let mut texture = |path: &Option<PathBuf>, space| {
            let image = self.image(scene, path.as_deref(), space)?;
            Outcome::Ok(image.map(|image| Texture { transform: Affine2::from_scale(repeat), ..image.into() }))
        };
        let film = Iridescence::default();
        let material = Material {
            alpha_cutoff: table.alpha_cutoff.map(Into::into),
            blended: table.blend.is_some() || table.alpha.is_some() && table.alpha_cutoff.is_none(),
            blend_mode: table.blend.map(Into::into).unwrap_or_default(),
            color_texture: texture(&table.color_texture, ColorSpace::Srgb)?,
            metallic_roughness_texture: texture(&table.metallic_roughness_texture, ColorSpace::Linear)?,
            normal_texture: texture(&table.normal_texture, ColorSpace::Linear)?,
            occlusion_texture: texture(&table.occlusion_texture, ColorSpace::Linear)?,
            emissive_texture: texture(&table.emissive_texture, ColorSpace::Srgb)?,
            // A texture multiplies its factor, so a factor that is 0 by default would hide it.
            emissive: Vec3::splat(table.emissive_texture.is_some().into()),
            specular: Specular {
                strength: table.specular.map_or(1.0, Into::into),
                color: table.specular_color.map_or(Vec3::ONE, Into::into),
                ..Specular::default()
            },
            clearcoat: Clearcoat {
                strength: table.clearcoat.map_or(0.0, Into::into),
                roughness: table.clearcoat_roughness.map_or(0.0, Into::into),
                ..Clearcoat::default()
            },
            sheen: Sheen {
                color: table.sheen.map_or(Vec3::ZERO, Into::into),
                roughness: table.sheen_roughness.map_or(0.0, Into::into),
                ..Sheen::default()
            },
            iridescence: Iridescence {
                strength: table.iridescence.map_or(film.strength, Into::into),
                ior: table.iridescence_ior.map_or(film.ior, Into::into),
                thickness: table.iridescence_thickness.map_or(film.thickness, Into::into),
                ..film
            },
            anisotropy: Anisotropy {
                strength: table.anisotropy.map_or(0.0, Into::into),
                rotation: table.anisotropy_rotation.map_or(0.0, f32::from).to_radians(),
                texture: None,
            },
            diffuse_transmission: DiffuseTransmission {
                strength: table.diffuse_transmission.map_or(0.0, Into::into),
                color: table.diffuse_transmission_color.or(table.color).map_or(Vec3::ONE, Into::into),
                ..DiffuseTransmission::default()
            },
            volume: overlay!(Volume::default(), table => thickness, attenuation_color, attenuation_distance),
            shader: table.shader.as_ref().map(|path| self.shader(scene, path)).transpose()?,
            parameters: parameters(table)?,
            bindings: self.bindings(scene, table)?,
            ..preset(table)?
        };
        if table.texture_repeat.is_some() && material.textures().iter().all(Option::is_none) {
            return Err("its material has a `texture_repeat`, but no texture".into());
        }
        let material = overlay!(material, table =>
            color, alpha, blended, metallic, roughness, emissive, unlit, double_sided, transmission, ior, dispersion, displacement);
        Ok(self.share(scene, material))
    }
}

fn parameters(table: &MaterialTable) -> Outcome<[Vec4; 4]> {
    let given = table.parameters.as_deref().unwrap_or_default();
    if given.len() > 16 || (!given.is_empty() && table.shader.is_none()) {
        return Err("`parameters` are at most 16 numbers, for a `shader`".into());
    }
    let number = |index: usize| given.get(index).copied().map_or(0.0, f32::from);
    Ok(std::array::from_fn(|row| std::array::from_fn(|column| number(4 * row + column)).into()))
}

/// The defaults for the keys that a table leaves out.
fn preset(table: &MaterialTable) -> Outcome<Material> {
    Ok(match (&table.water, &table.film) {
        (Some(_), Some(_)) => return Err("its material is `water` or a `film`, not both".into()),
        (Some(water), None) => {
            Liquid::Water(overlay!(Water::default(), water => absorption, wave_height, wave_length, speed))
                .into()
        }
        (None, Some(film)) => Liquid::Film(overlay!(Film::default(), film => sheen, image, bumps)).into(),
        _ if table.metallic_roughness_texture.is_some() => Material::metal(Vec3::ONE, 1.0),
        _ if table.transmission.is_some_and(|share| f32::from(share) > 0.0) => Material::glass(Vec3::ONE),
        _ => Material::default(),
    })
}
