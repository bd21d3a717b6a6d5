//! Converts colour, depth, normal and integer texels into sRGB thumbnails.

use std::sync::LazyLock;

use image::RgbImage;
use wgpu::TextureSampleType;

use crate::resource::desc::{Content, TextureDesc};

/// A thumbnail of a texture as a pass left it.
#[doc(alias("thumbnail"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    /// The array layer, if the texture has several.
    pub layer: Option<u32>,
    /// The thumbnail, in sRGB.
    pub image: RgbImage,
    /// A key to its colours, such as the depths that black and white stand for.
    pub legend: String,
}

/// The colour of NaN texels.
const NAN_COLOR: [u8; 3] = [255, 0, 255];

impl Picture {
    /// `bytes` are four 32-bit values a texel.
    pub(crate) fn visualize(
        bytes: &[u8],
        [width, height]: [u32; 2],
        desc: &TextureDesc,
        layer: Option<u32>,
    ) -> Self {
        let bits: Vec<[u32; 4]> =
            bytes.as_chunks::<16>().0.iter().map(|texel| bytemuck::cast(*texel)).collect();
        let values: &[[f32; 4]] = bytemuck::cast_slice(&bits);
        let integer = matches!(
            desc.format.sample_type(None, None),
            Some(TextureSampleType::Uint | TextureSampleType::Sint)
        );
        let (mut pixels, legend) = match desc.content {
            Content::EncodedColor if integer => {
                let bytes =
                    bits.iter().map(|&[red, green, blue, _]| [red, green, blue].map(|byte| byte as u8));
                (bytes.collect(), "gamma-encoded colour".into())
            }
            _ if integer => {
                (bits.iter().map(hashed).collect(), "a colour for each value; zero is black".into())
            }
            Content::Normal => (values.iter().map(direction).collect(), "x, y and z from -1 to 1".into()),
            Content::Depth => greys(values),
            Content::Color | Content::EncodedColor => (colors(values), "linear colour, clamped to 1".into()),
        };
        for (pixel, value) in pixels.iter_mut().zip(values).filter(|_| !integer) {
            if value[..3].iter().any(|channel| channel.is_nan()) {
                *pixel = NAN_COLOR;
            }
        }
        let image =
            RgbImage::from_raw(width, height, pixels.into_flattened()).expect("a pixel for each texel");
        Self { layer, image, legend }
    }
}

fn hashed(texel: &[u32; 4]) -> [u8; 3] {
    // A format with fewer channels reads with an alpha of 1.
    let mix = |hash: u32, &value: &u32| (hash.rotate_left(13) ^ value).wrapping_mul(0x9e37_79b1);
    let [r, g, b, _] = [texel[0], texel[1], texel[2], texel[3] & !1].iter().fold(0, mix).to_be_bytes();
    [r, g, b]
}

fn direction(&[x, y, z, _]: &[f32; 4]) -> [u8; 3] {
    [x, y, z].map(|axis| (axis * 127.5 + 128.0) as u8)
}

/// Histogram-equalised greys, so that any depth curve, and a sky at infinity, leave the scene readable.
fn greys(values: &[[f32; 4]]) -> (Vec<[u8; 3]>, String) {
    let mut levels: Vec<_> = values.iter().map(|texel| texel[0]).filter(|value| !value.is_nan()).collect();
    levels.sort_unstable_by(f32::total_cmp);
    levels.dedup();
    let last = levels.len().max(2) - 1;
    let grey = |texel: &[f32; 4]| [(255 * levels.partition_point(|&level| level < texel[0]) / last) as u8; 3];
    let [min, max] = [levels.first(), levels.last()].map(|level| level.copied().unwrap_or(f32::NAN));
    (values.iter().map(grey).collect(), format!("by rank, from black at {min:.3e} to white at {max:.3e}"))
}

fn colors(values: &[[f32; 4]]) -> Vec<[u8; 3]> {
    const STEPS: f32 = 8191.0;
    // A table, since a frame has thousands of thumbnails.
    static SRGB: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let encode = |linear: f32| match linear <= 0.003_130_8 {
            true => 12.92 * linear,
            false => 1.055 * linear.powf(1.0 / 2.4) - 0.055,
        };
        (0..=STEPS as u16).map(|step| (255.0 * encode(f32::from(step) / STEPS)).round() as u8).collect()
    });
    let table = &*SRGB;
    let encoded = |value: f32| table[(value.clamp(0.0, 1.0) * STEPS + 0.5) as usize];
    values.iter().map(|&[red, green, blue, _]| [red, green, blue].map(encoded)).collect()
}
