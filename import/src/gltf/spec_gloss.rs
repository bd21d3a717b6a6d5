//! Converts `KHR_materials_pbrSpecularGlossiness`, common in older Sketchfab models, to metallic-roughness.

use std::{collections::BTreeMap, sync::Arc};

use glam::{UVec2, Vec3, Vec4};
use image::{Rgba, RgbaImage};
use specula_ecs::{
    ColorSpace::{Linear, Srgb},
    Image, Material,
};

use super::{
    json::Json,
    source::Source,
    textures::{ImageOrigin, Images, TextureSlot},
};
use crate::{budget::Budget, error::Outcome, images};

pub(super) const EXTENSION: &str = "KHR_materials_pbrSpecularGlossiness";

/// The reflectance of a dielectric at normal incidence (F0).
const DIELECTRIC: f32 = 0.04;

pub(super) struct SpecGloss {
    material: usize,
    /// The diffuse colour and the alpha.
    diffuse: Vec4,
    /// The specular colour and the glossiness.
    specular: Vec4,
    diffuse_map: Option<TextureSlot>,
    specular_map: Option<TextureSlot>,
}

impl SpecGloss {
    pub fn read(source: &Source, json: Json<'_>, material: usize) -> Outcome<Option<Self>> {
        let json = json.extension(EXTENSION);
        let old = Self {
            material,
            diffuse: json.or("diffuseFactor", [1.0; 4])?.into(),
            specular: Vec3::from(json.or("specularFactor", [1.0; 3])?)
                .extend(json.or("glossinessFactor", 1.0)?),
            diffuse_map: TextureSlot::read(source, json.at("diffuseTexture"), Srgb)?,
            specular_map: TextureSlot::read(source, json.at("specularGlossinessTexture"), Srgb)?,
        };
        Ok(json.exists().then_some(old))
    }

    pub fn inputs(&self) -> impl Iterator<Item = &TextureSlot> {
        self.diffuse_map.iter().chain(&self.specular_map)
    }

    /// Sets a material's factors, and returns its colour and metallic-roughness textures.
    pub fn convert_factors(&self, material: &mut Material) -> [Option<TextureSlot>; 2] {
        let (color, metallic, roughness, slots) = match self.inputs().next() {
            Some(&slot) if self.needs_images() => {
                let made = |space| Some(slot.with_image(ImageOrigin::Converted(self.material), space));
                (Vec4::ONE, 1.0, 1.0, [made(Srgb), made(Linear)])
            }
            _ => {
                let (color, metallic) = solve(self.diffuse, self.specular);
                (color, metallic, 1.0 - self.specular.w, [self.diffuse_map, None])
            }
        };
        (material.color, material.alpha) = (color.truncate(), color.w);
        (material.metallic, material.roughness) = (metallic, roughness);
        slots
    }

    /// Converts texel by texel, assuming that both images have the first one's UV mapping.
    pub fn convert_images(&self, decoded: &BTreeMap<ImageOrigin, Image>, budget: &Budget) -> Outcome<Images> {
        if !self.needs_images() {
            return Ok(Images::new());
        }
        let [diffuse, specular] =
            [self.diffuse_map, self.specular_map].map(|slot| decoded.get(&slot?.origin));
        let sizes = diffuse.into_iter().chain(specular).map(Image::size);
        let size = sizes.fold(UVec2::ONE, UVec2::max);
        budget.spend(size.x as usize * size.y as usize, "texels", 8)?;
        let [diffuse, specular] = [diffuse, specular].map(|image| Some((image?.size(), image?.decoded())));
        let linear: [f32; 256] = std::array::from_fn(|byte| Srgb.decode(byte as f32 / 255.0));
        let [mut colors, mut metal_roughs] = [(); 2].map(|()| RgbaImage::new(size.x, size.y));
        for ((x, y, color), metal_rough) in colors.enumerate_pixels_mut().zip(metal_roughs.pixels_mut()) {
            let texel = |(own_size, texels): &(UVec2, Arc<Vec<u8>>)| {
                let at = UVec2::new(x, y) * own_size / size;
                let [r, g, b, a] = texels.as_chunks().0[(at.y * own_size.x + at.x) as usize];
                Vec3::from([r, g, b].map(|byte| linear[usize::from(byte)])).extend(f32::from(a) / 255.0)
            };
            let specular = self.specular * specular.as_ref().map_or(Vec4::ONE, texel);
            let (base, metallic) = solve(self.diffuse * diffuse.as_ref().map_or(Vec4::ONE, texel), specular);
            *color = bytes(base.truncate().map(|linear| Srgb.encode(linear)).extend(base.w));
            *metal_rough = bytes(Vec4::new(1.0, 1.0 - specular.w, metallic, 1.0));
        }
        let asset = |(image, space)| {
            Ok(((ImageOrigin::Converted(self.material), space), images::asset(image, space)?))
        };
        [(colors, Srgb), (metal_roughs, Linear)].into_iter().map(asset).collect()
    }

    /// Whether texels must be converted. A dielectric's diffuse image serves as it is.
    fn needs_images(&self) -> bool {
        self.specular_map.is_some()
            || self.diffuse_map.is_some() && self.specular.truncate().max_element() > DIELECTRIC
    }
}

/// The base colour and the metalness m that come nearest to both
/// `diffuse (1 - specular) = base (1 - DIELECTRIC) (1 - m)` and `specular = DIELECTRIC (1 - m) + base m`.
fn solve(diffuse: Vec4, specular: Vec4) -> (Vec4, f32) {
    let (alpha, specular) = (diffuse.w, specular.truncate());
    let dielectric = diffuse.truncate() * (1.0 - specular.max_element().max(DIELECTRIC)) / (1.0 - DIELECTRIC);
    // With the brightest channels, and `base` eliminated, they are a quadratic in m.
    let c = (DIELECTRIC - specular.max_element()).min(0.0);
    let b = dielectric.max_element() - c - DIELECTRIC;
    let metallic = (((b * b - 4.0 * DIELECTRIC * c).sqrt() - b) / (2.0 * DIELECTRIC)).clamp(0.0, 1.0);
    let metallic = if c < 0.0 { metallic } else { 0.0 };
    // The sum of the two equations needs no division.
    let base = dielectric + if c < 0.0 { specular - DIELECTRIC * (1.0 - metallic) } else { Vec3::ZERO };
    (base.clamp(Vec3::ZERO, Vec3::ONE).extend(alpha), metallic)
}

fn bytes(value: Vec4) -> Rgba<u8> {
    Rgba((value * 255.0).round().to_array().map(|channel| channel as u8))
}
