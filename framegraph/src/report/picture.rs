//! Makes any texture visible.

use std::sync::LazyLock;

use image::{Rgb, Rgb32FImage, RgbImage, metadata::Cicp};
use wgpu::TextureSampleType;

use crate::{Content, TextureDesc};

/// A texture as a pass left it, scaled down and made visible.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    /// Which, of a texture with several.
    pub layer: Option<u32>,
    /// In sRGB.
    pub image: RgbImage,
    /// How to read it, such as the depths that black and white stand for.
    pub legend: String,
}

/// What is not a number, in any kind of picture.
const ALARM: [u8; 3] = [255, 0, 255];

impl Picture {
    /// `bytes` are four 32-bit values a texel.
    pub(crate) fn develop(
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
                *pixel = ALARM;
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

/// Grey by rank, so that any curve of depth, and a sky at infinity, leave the scene readable.
fn greys(values: &[[f32; 4]]) -> (Vec<[u8; 3]>, String) {
    let mut levels: Vec<_> = values.iter().map(|texel| texel[0]).filter(|value| !value.is_nan()).collect();
    levels.sort_unstable_by(f32::total_cmp);
    levels.dedup();
    let last = levels.len().max(2) - 1;
    let grey = |texel: &[f32; 4]| [(255 * levels.partition_point(|&level| level < texel[0]) / last) as u8; 3];
    let [least, most] = [levels.first(), levels.last()].map(|level| level.copied().unwrap_or(f32::NAN));
    (values.iter().map(grey).collect(), format!("by rank, from black at {least:.3e} to white at {most:.3e}"))
}

fn colors(values: &[[f32; 4]]) -> Vec<[u8; 3]> {
    const STEPS: f32 = 8191.0;
    // A conversion takes milliseconds to set up, and a frame has thousands of pictures. So a ramp is converted once.
    static SRGB: LazyLock<RgbImage> = LazyLock::new(|| {
        let mut ramp = Rgb32FImage::from_fn(STEPS as u32 + 1, 1, |step, _| Rgb([step as f32 / STEPS; 3]));
        ramp.set_transfer_function(Cicp::SRGB_LINEAR.transfer);
        let mut target = image::DynamicImage::new_rgb8(ramp.width(), 1);
        let options = image::ConvertColorOptions::default();
        target.copy_from_color_space(&ramp.into(), options).expect("both are sRGB's primaries, in one size");
        target.into_rgb8()
    });
    let ramp = &*SRGB;
    let encoded = |value: f32| ramp[((value.clamp(0.0, 1.0) * STEPS + 0.5) as u32, 0)][0];
    values.iter().map(|&[red, green, blue, _]| [red, green, blue].map(encoded)).collect()
}
