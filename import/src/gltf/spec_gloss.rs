//! Converts `KHR_materials_pbrSpecularGlossiness`, common in older Sketchfab models, to metallic-roughness.

use std::{collections::BTreeMap, sync::Arc};

use glam::{UVec2, Vec3, Vec4};
use image::{Rgba, RgbaImage};
use specula_ecs::{
    ColorSpace::{Linear, Srgb},
    Image, Material, Specular,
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

/// A specular image with no texel below this has a dielectric's usual reflectance, and needs no specular layer.
const DULL: f32 = 0.03;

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

    /// Sets a material's factors, and returns its colour, metallic-roughness and specular textures.
    pub fn convert_factors(&self, material: &mut Material) -> [Option<TextureSlot>; 3] {
        let (color, metallic, roughness, slots) = match self.inputs().next() {
            Some(&slot) if self.needs_images() => {
                let made = |space| Some(slot.with_image(ImageOrigin::Converted(self.material), space));
                let specular = slot.with_image(ImageOrigin::ConvertedSpecular(self.material), Srgb);
                (Vec4::ONE, 1.0, 1.0, [made(Srgb), made(Linear), Some(specular)])
            }
            _ => {
                let (color, metallic) = solve(self.diffuse, self.specular);
                let layer = specular_layer(self.specular.truncate());
                material.specular =
                    Specular { color: layer.truncate(), strength: layer.w, ..Specular::default() };
                (color, metallic, 1.0 - self.specular.w, [self.diffuse_map, None, None])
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
        budget.spend(size.x as usize * size.y as usize, "texels", 12)?;
        let [diffuse, specular] = [diffuse, specular].map(|image| Some((image?.size(), image?.decoded())));
        let linear: [f32; 256] = std::array::from_fn(|byte| Srgb.decode(byte as f32 / 255.0));
        let [mut colors, mut metal_roughs, mut layers] = [(); 3].map(|()| RgbaImage::new(size.x, size.y));
        let mut is_dull = false;
        for ((x, y, color), metal_rough) in colors.enumerate_pixels_mut().zip(metal_roughs.pixels_mut()) {
            let texel = |(own_size, texels): &(UVec2, Arc<Vec<u8>>)| {
                let at = UVec2::new(x, y) * own_size / size;
                let [r, g, b, a] = texels.as_chunks().0[(at.y * own_size.x + at.x) as usize];
                Vec3::from([r, g, b].map(|byte| linear[usize::from(byte)])).extend(f32::from(a) / 255.0)
            };
            let specular = self.specular * specular.as_ref().map_or(Vec4::ONE, texel);
            let (base, metallic) = solve(self.diffuse * diffuse.as_ref().map_or(Vec4::ONE, texel), specular);
            *color = srgb_bytes(base);
            layers[(x, y)] = srgb_bytes(specular_layer(specular.truncate()));
            is_dull |= specular.truncate().max_element() < DULL;
            *metal_rough = bytes(Vec4::new(1.0, 1.0 - specular.w, metallic, 1.0));
        }
        let converted = ImageOrigin::Converted(self.material);
        let layers = is_dull.then_some((layers, ImageOrigin::ConvertedSpecular(self.material), Srgb));
        let all = [(colors, converted, Srgb), (metal_roughs, converted, Linear)].into_iter().chain(layers);
        all.map(|(image, origin, space)| Ok(((origin, space), images::asset(image, space)?))).collect()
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

/// The colour and the strength of the specular layer that lowers a dielectric's reflectance to `f0`. No real material
/// is below 2%, so from there down the grazing reflection fades too.
fn specular_layer(f0: Vec3) -> Vec4 {
    let strength = (f0.max_element() / (DIELECTRIC / 2.0)).min(1.0);
    match f0.max_element() {
        DIELECTRIC.. => Vec4::ONE,
        _ => (f0 / (DIELECTRIC * strength.max(1e-6))).extend(strength),
    }
}

fn srgb_bytes(linear: Vec4) -> Rgba<u8> {
    bytes(linear.truncate().map(|channel| Srgb.encode(channel)).extend(linear.w))
}

fn bytes(value: Vec4) -> Rgba<u8> {
    Rgba((value * 255.0).round().to_array().map(|channel| channel as u8))
}
