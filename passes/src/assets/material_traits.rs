//! The few facts about a material that decide how it is drawn. Draw lists read them for every batch, so they are small.

use std::ops::RangeInclusive;

use glam::Vec3;
use specula_ecs::{Handle, Liquid, Material, SurfaceShader};

use super::{attachments::Attachments, factors::has_opaque_parts};

#[derive(Clone, Copy)]
pub(crate) struct MaterialTraits {
    pub shader: Option<Handle<SurfaceShader>>,
    pub attachments: Attachments,
    pub double_sided: bool,
    pub color_texture: bool,
    /// A metallic-roughness texture or a normal map.
    pub detail_textures: bool,
    pub other_textures: bool,
    /// Some fragments may be drawn into the G-buffer.
    pub opaque_parts: bool,
    /// Some fragments may be discarded from the G-buffer, by an alpha test or for the transparent pass.
    pub masked: bool,
    pub blended: bool,
    /// The material transmits light.
    pub transmissive: bool,
    /// The material has a clearcoat, a sheen or an unusual specular.
    pub material_layers: bool,
    pub coat_or_sheen: bool,
    pub water: bool,
    pub film: bool,
    /// The material blurs or displaces the scene behind it.
    pub refracts: bool,
    /// The material blurs it.
    pub blurs: bool,
    /// The material is the surface of a transmissive solid.
    pub volume: bool,
    unlit: bool,
    roughness: [f32; 2],
}

impl MaterialTraits {
    /// The roughness range of its smoothest layer, or `None` if it is unlit.
    pub fn roughness(&self) -> Option<RangeInclusive<f32>> {
        (!self.unlit).then_some(self.roughness[0]..=self.roughness[1])
    }
}

impl From<&Material> for MaterialTraits {
    fn from(material: &Material) -> Self {
        // A texture may lower roughness to 0, and a surface shader may make it anything.
        let (coat, most) = (&material.clearcoat, material.roughness);
        let least = material.metallic_roughness_texture.map_or(most, |_| 0.0);
        let roughness = match coat.strength {
            _ if material.shader.is_some() => [0.0, 1.0],
            0.0 => [least, most],
            _ => [least.min(coat.roughness_texture.map_or(coat.roughness, |_| 0.0)), most],
        };
        let (is_glass, waves) = match material.liquid {
            Some(Liquid::Water(water)) => (false, water.wave_height > 0.0),
            Some(Liquid::Film(_)) => (false, false),
            None => (material.transmission > 0.0, false),
        };
        let blurs = waves || is_glass && roughness[1] > 0.0;
        let volume = is_glass && material.volume.thickness > 0.0;
        Self {
            shader: material.shader,
            attachments: Attachments::of_material(material),
            double_sided: material.double_sided,
            color_texture: material.color_texture.is_some(),
            detail_textures: material.textures()[1..3].iter().any(Option::is_some),
            other_textures: material.textures()[3..].iter().any(Option::is_some),
            opaque_parts: has_opaque_parts(material),
            masked: material.alpha_cutoff.is_some() || material.is_translucent(),
            blended: material.blended,
            transmissive: material.is_transmissive(),
            material_layers: material.has_layers(),
            coat_or_sheen: coat.strength > 0.0 || material.sheen.color != Vec3::ZERO,
            water: matches!(material.liquid, Some(Liquid::Water(_))),
            film: matches!(material.liquid, Some(Liquid::Film(_))),
            refracts: blurs || volume || is_glass && material.normal_texture.is_some(),
            blurs,
            volume,
            unlit: material.unlit,
            roughness,
        }
    }
}
