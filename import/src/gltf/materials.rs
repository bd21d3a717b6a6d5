//! glTF's materials, and the images that they show.

use std::collections::{BTreeSet, HashMap};

use glam::{Affine2, Vec2, Vec3};
use gltf::{
    Document,
    material::AlphaMode,
    texture::{MagFilter, WrappingMode},
};
use rayon::prelude::*;
use serde_json::Value;
use specula_ecs::{Assets, ColorSpace, Filter, Handle, Image, Material, Sampling, Texture, Wrap};

use super::Source;
use crate::{
    error::{Context, Outcome},
    images,
};

/// An image's number, and what a material takes it for.
type ImageUse = (usize, ColorSpace);

/// One of a material's textures, before its image is loaded.
struct Slot<'d> {
    texture: gltf::Texture<'d>,
    space: ColorSpace,
    set: u32,
    transform: Affine2,
}

/// Decodes, in parallel, the images that some material shows.
pub(super) fn decode_images(source: &Source) -> Outcome<Vec<(ImageUse, Image)>> {
    let mut uses = BTreeSet::new();
    for (number, material) in source.document.materials().enumerate() {
        for slot in slots(&material).into_iter().flatten() {
            if slot.set > 1 {
                return Err(format!(
                    "material {number} uses TEXCOORD_{}, and only the first two sets are supported",
                    slot.set
                ));
            }
            uses.insert(slot.image());
        }
    }
    let decode = |key @ (index, space): ImageUse| {
        let image = source.image(index).and_then(|bytes| images::decode(&bytes, space));
        Ok((key, image.within(format_args!("image {index}"))?))
    };
    uses.into_par_iter().map(decode).collect::<Vec<_>>().into_iter().collect()
}

/// Adds glTF's default material, then the file's.
pub(super) fn add(
    document: &Document,
    images: Vec<(ImageUse, Image)>,
    assets: &mut Assets,
) -> Vec<Handle<Material>> {
    let images: HashMap<_, _> = images.into_iter().map(|(key, image)| (key, assets.add(image))).collect();
    let materials = document.materials().map(|material| convert(&material, &images));
    std::iter::once(Material::metal(Vec3::ONE, 1.0))
        .chain(materials)
        .map(|material| assets.add(material))
        .collect()
}

fn convert(material: &gltf::Material<'_>, images: &HashMap<ImageUse, Handle<Image>>) -> Material {
    let pbr = material.pbr_metallic_roughness();
    let [color_texture, metallic_roughness_texture, normal_texture, occlusion_texture, emissive_texture] =
        slots(material).map(|slot| slot.map(|slot| slot.texture(images[&slot.image()])));
    Material {
        color: Vec3::from_slice(&pbr.base_color_factor()),
        alpha: pbr.base_color_factor()[3],
        alpha_cutoff: (material.alpha_mode() != AlphaMode::Opaque)
            .then(|| material.alpha_cutoff().unwrap_or(0.5)),
        metallic: pbr.metallic_factor(),
        roughness: pbr.roughness_factor(),
        emissive: Vec3::from(material.emissive_factor()) * material.emissive_strength().unwrap_or(1.0),
        unlit: material.unlit(),
        double_sided: material.double_sided(),
        normal_scale: material.normal_texture().map_or(1.0, |texture| texture.scale()),
        occlusion_strength: material.occlusion_texture().map_or(1.0, |texture| texture.strength()),
        color_texture,
        metallic_roughness_texture,
        normal_texture,
        occlusion_texture,
        emissive_texture,
        ..Material::default()
    }
}

/// In the order of [`Material::textures`].
fn slots<'d>(material: &gltf::Material<'d>) -> [Option<Slot<'d>>; 5] {
    const TRANSFORM: &str = "KHR_texture_transform";
    let plain = |info: gltf::texture::Info<'d>, space| match info.texture_transform() {
        Some(map) => {
            let set = map.tex_coord().unwrap_or(info.tex_coord());
            Slot {
                texture: info.texture(),
                space,
                set,
                transform: uv_transform(map.offset(), map.rotation(), map.scale()),
            }
        }
        None => Slot { texture: info.texture(), space, set: info.tex_coord(), transform: Affine2::IDENTITY },
    };
    // The `gltf` crate leaves the extension unparsed on these two.
    let special = |texture, set, map: Option<&Value>| {
        let map = map.and_then(|map| serde_json::from_value(map.clone()).ok());
        let map: gltf::json::extensions::texture::TextureTransform = map.unwrap_or_default();
        let transform = uv_transform(map.offset.0, map.rotation.0, map.scale.0);
        Slot { texture, space: ColorSpace::Linear, set: map.tex_coord.unwrap_or(set), transform }
    };
    let pbr = material.pbr_metallic_roughness();
    [
        pbr.base_color_texture().map(|info| plain(info, ColorSpace::Srgb)),
        pbr.metallic_roughness_texture().map(|info| plain(info, ColorSpace::Linear)),
        material
            .normal_texture()
            .map(|info| special(info.texture(), info.tex_coord(), info.extension_value(TRANSFORM))),
        material
            .occlusion_texture()
            .map(|info| special(info.texture(), info.tex_coord(), info.extension_value(TRANSFORM))),
        material.emissive_texture().map(|info| plain(info, ColorSpace::Srgb)),
    ]
}

/// The extension turns counter-clockwise as seen, and v points down.
fn uv_transform(offset: [f32; 2], rotation: f32, scale: [f32; 2]) -> Affine2 {
    Affine2::from_scale_angle_translation(Vec2::from(scale), -rotation, offset.into())
}

impl Slot<'_> {
    fn image(&self) -> ImageUse {
        (self.texture.source().index(), self.space)
    }

    fn texture(&self, image: Handle<Image>) -> Texture {
        let sampler = self.texture.sampler();
        let wrap = [sampler.wrap_s(), sampler.wrap_t()].map(|mode| match mode {
            WrappingMode::Repeat => Wrap::Repeat,
            WrappingMode::MirroredRepeat => Wrap::Mirror,
            WrappingMode::ClampToEdge => Wrap::Clamp,
        });
        let magnify =
            if sampler.mag_filter() == Some(MagFilter::Nearest) { Filter::Nearest } else { Filter::Linear };
        Texture {
            image,
            second_uv: self.set == 1,
            transform: self.transform,
            sampling: Sampling { wrap, magnify },
        }
    }
}
