//! A scene file's `material` tables into assets.

use std::path::PathBuf;

use glam::{Affine2, Vec2, Vec3};
use specula_ecs::{ColorSpace, Film, Handle, Liquid, Material, Texture, Water};

use super::{Scene, format::MaterialTable, objects::Objects, values::overlay};
use crate::error::Outcome;

impl Objects {
    pub fn material(&mut self, scene: &mut Scene, table: &MaterialTable) -> Outcome<Handle<Material>> {
        let repeat = table.texture_repeat.map_or(Vec2::ONE, |repeat| repeat.0.map(f32::from).into());
        let mut texture = |path: &Option<PathBuf>, space| {
            let image = path.as_ref().map(|path| self.image(scene, path, space)).transpose()?;
            Outcome::Ok(image.map(|image| Texture { transform: Affine2::from_scale(repeat), ..image.into() }))
        };
        let material = Material {
            alpha_cutoff: table.alpha_cutoff.map(Into::into),
            blended: table.alpha.is_some() && table.alpha_cutoff.is_none(),
            color_texture: texture(&table.color_texture, ColorSpace::Srgb)?,
            metallic_roughness_texture: texture(&table.metallic_roughness_texture, ColorSpace::Linear)?,
            normal_texture: texture(&table.normal_texture, ColorSpace::Linear)?,
            occlusion_texture: texture(&table.occlusion_texture, ColorSpace::Linear)?,
            emissive_texture: texture(&table.emissive_texture, ColorSpace::Srgb)?,
            // A texture multiplies its factor, so a factor that is 0 by default would hide it.
            emissive: Vec3::splat(table.emissive_texture.is_some().into()),
            ..preset(table)?
        };
        if table.texture_repeat.is_some() && material.textures().iter().all(Option::is_none) {
            return Err("its material has a `texture_repeat`, but no texture".into());
        }
        let material = overlay!(material, table =>
            color, alpha, blended, metallic, roughness, emissive, unlit, double_sided, transmission, ior);
        Ok(self.share(scene, material))
    }
}

/// What the keys that are left out stand for.
fn preset(table: &MaterialTable) -> Outcome<Material> {
    Ok(match (&table.water, &table.film) {
        (Some(_), Some(_)) => return Err("its material is `water` or a `film`, not both".into()),
        (Some(water), None) => {
            Liquid::Water(overlay!(Water::default(), water => absorption, wave_height, wave_length, speed))
                .into()
        }
        (None, Some(film)) => Liquid::Film(overlay!(Film::default(), film => sheen, image, bumps)).into(),
        _ if table.metallic_roughness_texture.is_some() => Material::metal(Vec3::ONE, 1.0),
        _ if table.transmission.is_some() => Material::glass(Vec3::ONE),
        _ => Material::default(),
    })
}
