//! The CPU side of a texture upload: decodes, transcodes or shrinks an image for a device, on any thread.

use std::sync::Arc;

use glam::UVec2;
use half::f16;
use specula_ecs::{
    ColorSpace, Image, Panorama,
    assets::{Stamp, TexelFormat},
};
use wgpu::{AstcBlock, AstcChannel, Features, TextureFormat};

use super::{
    alpha::AlphaCounts,
    codec::Codec,
    oversized::{resized, shrunk_size},
};
use crate::formats::HDR;

/// The formats that a compressed image is asked for, in order of preference.
const FORMATS: [(TexelFormat, TextureFormat); 4] = [
    (TexelFormat::Bc7, TextureFormat::Bc7RgbaUnorm),
    (TexelFormat::Astc4x4, TextureFormat::Astc { block: AstcBlock::B4x4, channel: AstcChannel::Unorm }),
    (TexelFormat::Etc2Rgba, TextureFormat::Etc2Rgba8Unorm),
    (TexelFormat::Rgba8, TextureFormat::Rgba8Unorm),
];

/// The textures that a device can hold.
#[derive(Clone, Copy)]
pub(super) struct TextureSupport {
    pub max_side: u32,
    features: Features,
}

/// An asset that becomes a texture. A clone shares its texels.
#[derive(Clone)]
pub(super) enum TextureSource {
    Image(Image),
    /// An image that a camera draws into, which no block format allows.
    RenderTarget(Image),
    Panorama(Panorama),
}

/// The bytes of a texture, ready to be copied to the GPU.
#[derive(Clone)]
pub(super) struct TextureData {
    pub format: TextureFormat,
    pub size: UVec2,
    /// Largest first.
    pub mips: Vec<Arc<Vec<u8>>>,
    /// The factor that the texels were divided by.
    pub scale: f32,
    /// The image's content, if the first mip is its texels and the others are generated.
    pub stamp: Option<Stamp>,
    /// Not counted in an image that has its own mips.
    pub alphas: AlphaCounts,
}

impl TextureSupport {
    pub fn of(device: &wgpu::Device) -> Self {
        Self { max_side: device.limits().max_texture_dimension_2d, features: device.features() }
    }
}

impl TextureSource {
    /// An upper bound on the first mip's bytes.
    pub fn decoded_bytes(&self) -> u64 {
        match self {
            Self::Image(image) | Self::RenderTarget(image) => {
                4 * u64::from(image.size().x) * u64::from(image.size().y)
            }
            Self::Panorama(panorama) => 8 * panorama.radiance().len() as u64,
        }
    }

    /// Whether [`decode`](Self::decode) has nothing to compute.
    pub fn is_decoded(&self, support: TextureSupport) -> bool {
        matches!(self, Self::Image(image) if !image.is_compressed() && image.size().max_element() <= support.max_side)
    }

    pub fn decode(&self, support: TextureSupport) -> TextureData {
        match self {
            Self::Image(image) => {
                TextureData::own_mips(image, support).unwrap_or_else(|| TextureData::rgba(image, support))
            }
            Self::RenderTarget(image) => TextureData::rgba(image, support),
            Self::Panorama(panorama) => TextureData::radiance(panorama, support),
        }
    }
}

impl TextureData {
    pub fn single(format: TextureFormat, size: UVec2, texels: impl Into<Arc<Vec<u8>>>) -> Self {
        Self {
            format,
            size,
            mips: vec![texels.into()],
            scale: 1.0,
            stamp: None,
            alphas: AlphaCounts::default(),
        }
    }

    /// Whether the GPU generates the mips from the first.
    pub fn lacks_mips(&self) -> bool {
        self.mips.len() == 1 && !self.format.is_compressed()
    }

    fn own_mips(image: &Image, TextureSupport { max_side, features }: TextureSupport) -> Option<Self> {
        let size = Some(image.size()).filter(|size| size.max_element() <= max_side)?;
        let mut usable =
            FORMATS.into_iter().filter(|(_, format)| features.contains(format.required_features()));
        let (format, mips) = usable.find_map(|(asked, format)| Some((format, image.mips(asked)?)))?;
        let format = if image.space() == ColorSpace::Srgb { format.add_srgb_suffix() } else { format };
        Some(Self {
            mips: mips.into_iter().map(Arc::new).collect(),
            ..Self::single(format, size, Vec::new())
        })
    }

    fn rgba(image: &Image, support: TextureSupport) -> Self {
        let (size, format, texels) = (image.size(), rgba_format(image.space()), image.decoded());
        let alphas = AlphaCounts::of(&texels);
        let Some(shrunk) = shrunk_size(size, support.max_side) else {
            return Self { stamp: Some(image.edits().stamp()), alphas, ..Self::single(format, size, texels) };
        };
        let (codec, texels) = (Codec::of(image.space()), texels.as_chunks().0);
        let texels = resized(size, shrunk, |at| codec.decode(texels[at]), |mean| codec.encode(mean));
        Self { alphas, ..Self::single(format, shrunk, texels.into_flattened()) }
    }

    /// Half floats end at 65504, and a photographed sun may be brighter, so the radiance is scaled.
    fn radiance(panorama: &Panorama, support: TextureSupport) -> Self {
        let peak = panorama.radiance().iter().fold(0f32, |peak, texel| peak.max(texel.max_element()));
        let scale = (peak / 32768.0).max(1.0);
        let size = shrunk_size(panorama.size(), support.max_side).unwrap_or(panorama.size());
        let load = |at: usize| (panorama.radiance()[at] / scale).extend(1.0);
        let texels: Vec<[u8; 8]> =
            resized(panorama.size(), size, load, |mean| bytemuck::cast(mean.to_array().map(f16::from_f32)));
        Self { scale, ..Self::single(HDR, size, texels.into_flattened()) }
    }
}

pub(super) fn rgba_format(space: ColorSpace) -> TextureFormat {
    match space {
        ColorSpace::Srgb => TextureFormat::Rgba8UnormSrgb,
        ColorSpace::Linear => TextureFormat::Rgba8Unorm,
    }
}
