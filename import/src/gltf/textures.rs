//! Reads a material's texture references: image, UV set, transform and sampler.

use std::collections::BTreeMap;

use glam::{Affine2, Vec2};
use gltf::texture::{MagFilter, MinFilter, WrappingMode};
use specula_ecs::{ColorSpace, Filter, Handle, Image, MipFilter, Sampling, Texture, Vertex, Wrap};

use super::{
    extensions,
    json::{Json, nth},
    source::Source,
};
use crate::error::Outcome;

/// One of a material's textures, before its image is loaded.
#[derive(Clone, Copy)]
pub(super) struct TextureSlot {
    pub origin: ImageOrigin,
    pub space: ColorSpace,
    /// The n of `TEXCOORD_n`.
    pub set: u32,
    transform: Affine2,
    sampling: Sampling,
}

/// The source of an image's texels.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ImageOrigin {
    /// The file's image of this index.
    File(usize),
    /// The conversion of the specular-glossiness material of this index: colour in sRGB, metallic-roughness in linear.
    Converted(usize),
    /// Its specular layer, which exists only if some texel reflects less than a dielectric does.
    ConvertedSpecular(usize),
}

/// A model's decoded images, by origin and colour space.
pub(super) type Images = BTreeMap<(ImageOrigin, ColorSpace), Image>;

/// The n of the `TEXCOORD_n` in each of a vertex's UV sets.
pub(super) type UvSets = [Option<u32>; 3];

/// The mapping from a vertex to a texture's UV coordinates.
#[derive(Clone, Copy, Default)]
pub(super) struct Mapping {
    uv_set: usize,
    transform: Affine2,
}

impl Mapping {
    pub fn apply(self, vertex: &Vertex) -> Vec2 {
        self.transform.transform_point2(vertex.uv_set(self.uv_set))
    }
}

impl TextureSlot {
    /// `None` if there is no such texture, or it has no image that can be read.
    pub fn read(source: &Source, info: Json<'_>, space: ColorSpace) -> Outcome<Option<Self>> {
        let Some(index) = info.get("index")? else { return Ok(None) };
        let sampling = sampling(&nth(source.document.textures(), "texture", index)?.sampler());
        let texture = source.json().item("textures", index);
        let codecs = ["KHR_texture_basisu", "EXT_texture_webp"].into_iter();
        let holder = codecs
            .filter(|name| extensions::why_unsupported(name).is_none())
            .find_map(|name| texture.extension(name).some());
        let Some(image) = holder.unwrap_or(texture).get("source")? else { return Ok(None) };

        let transform = uv_transform(info)?;
        let set = info.extension(TRANSFORM).or("texCoord", info.or("texCoord", 0)?)?;
        Ok(Some(Self { origin: ImageOrigin::File(image), space, set, transform, sampling }))
    }

    /// This slot's UV mapping and sampler, with another image.
    pub fn with_image(self, origin: ImageOrigin, space: ColorSpace) -> Self {
        Self { origin, space, ..self }
    }

    /// The UV mapping, for vertices that hold these sets.
    pub fn mapping(&self, uv_sets: UvSets) -> Mapping {
        let uv_set = uv_sets.iter().position(|&set| set == Some(self.set)).unwrap_or(0);
        Mapping { uv_set, transform: self.transform }
    }

    pub fn texture(&self, uv_sets: UvSets, image: Handle<Image>) -> Texture {
        let Mapping { uv_set, transform } = self.mapping(uv_sets);
        Texture { image, second_uv: uv_set == 1, third_uv: uv_set == 2, transform, sampling: self.sampling }
    }
}

const TRANSFORM: &str = "KHR_texture_transform";

pub(super) fn uv_transform(info: Json<'_>) -> Outcome<Affine2> {
    let map = info.extension(TRANSFORM);
    let (scale, offset) = (map.or("scale", [1.0; 2])?, map.or("offset", [0.0; 2])?);
    // The extension rotates counter-clockwise on the image, and v points down.
    Ok(Affine2::from_scale_angle_translation(scale.into(), -map.or("rotation", 0.0)?, offset.into()))
}

fn sampling(sampler: &gltf::texture::Sampler<'_>) -> Sampling {
    let wrap = [sampler.wrap_s(), sampler.wrap_t()].map(|mode| match mode {
        WrappingMode::Repeat => Wrap::Repeat,
        WrappingMode::MirroredRepeat => Wrap::Mirror,
        WrappingMode::ClampToEdge => Wrap::Clamp,
    });
    let magnify =
        if sampler.mag_filter() == Some(MagFilter::Nearest) { Filter::Nearest } else { Filter::Linear };
    let (minify, mips) = match sampler.min_filter() {
        Some(MinFilter::Nearest) => (Filter::Nearest, MipFilter::None),
        Some(MinFilter::Linear) => (Filter::Linear, MipFilter::None),
        Some(MinFilter::NearestMipmapNearest) => (Filter::Nearest, MipFilter::Nearest),
        Some(MinFilter::LinearMipmapNearest) => (Filter::Linear, MipFilter::Nearest),
        Some(MinFilter::NearestMipmapLinear) => (Filter::Nearest, MipFilter::Linear),
        Some(MinFilter::LinearMipmapLinear) | None => (Filter::Linear, MipFilter::Linear),
    };
    Sampling { wrap, magnify, minify, mips }
}
