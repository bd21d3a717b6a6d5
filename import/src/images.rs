//! Image files into assets.

use std::{io::Cursor, path::Path};

use glam::Vec3;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Rgba, RgbaImage, metadata::Cicp};
use specula_ecs::{ColorSpace, Image, Panorama};

use crate::{Error, budget::Budget, error::Outcome};

/// The longest side that GPUs take.
const MOST_TEXELS_ACROSS: u32 = 16384;

/// Reads an equirectangular `.hdr` or `.exr` file. A `.png` or `.jpg` is taken as sRGB.
pub fn load_panorama(path: impl AsRef<Path>) -> Result<Panorama, Error> {
    let path = path.as_ref();
    let bytes = std::fs::read(path).map_err(|error| Error::new(path, error))?;
    panorama(&bytes).map_err(|cause| Error::new(path, cause))
}

fn panorama(bytes: &[u8]) -> Outcome<Panorama> {
    let format = image::guess_format(bytes).map_err(|_| "its format is not HDR, EXR, PNG or JPEG")?;
    let image = unpack(bytes, format, &Budget::for_files(bytes.len() as u64), size_of::<Vec3>())?;
    let linear = matches!(image, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_));
    let mut image = image.into_rgb32f();
    if !linear {
        image.apply_color_space(Cicp::SRGB_LINEAR, Default::default()).map_err(|error| error.to_string())?;
    }
    Ok(Panorama::from_texels(image.width(), image.height(), |at| image.get_pixel(at.x, at.y).0.into()))
}

/// An image that is a file of its own.
pub(crate) fn decode(bytes: &[u8], space: ColorSpace) -> Outcome<Image> {
    asset(rgba(bytes, &Budget::for_files(bytes.len() as u64))?, space)
}

pub(crate) fn asset(image: RgbaImage, space: ColorSpace) -> Outcome<Image> {
    Image::new(image.width(), image.height(), space, image.into_raw()).map_err(|error| error.to_string())
}

/// The format is told by the bytes, since names and media types are often wrong.
pub(crate) fn rgba(bytes: &[u8], budget: &Budget) -> Outcome<RgbaImage> {
    let lacking = |feature| Err(format!("its format needs the cargo feature `{feature}`"));
    if bytes.starts_with(b"\xabKTX 20") {
        #[cfg(feature = "ktx2")]
        return crate::ktx2::decode(bytes, budget);
        #[cfg(not(feature = "ktx2"))]
        return lacking("ktx2");
    }
    let format = image::guess_format(bytes).map_err(|_| "it is not a PNG, JPEG, WebP or KTX2 image")?;
    if format == ImageFormat::WebP && !format.reading_enabled() {
        return lacking("webp");
    }
    Ok(unpack(bytes, format, budget, size_of::<Rgba<u8>>())?.into_rgba8())
}

/// For a caller that makes `texel_size` bytes of each texel.
fn unpack(bytes: &[u8], format: ImageFormat, budget: &Budget, texel_size: usize) -> Outcome<DynamicImage> {
    if format == ImageFormat::Jpeg && !jpeg_ends(bytes) {
        return Err("it is cut off".into());
    }
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder();
    let decoder = decoder.map_err(|error| error.to_string())?;
    let (width, height) = decoder.dimensions();
    admit(width, height, texel_size.max(decoder.color_type().bytes_per_pixel().into()), budget)?;
    DynamicImage::from_decoder(decoder).map_err(|error| error.to_string())
}

/// Pays for the size that an image claims, before any of it is decoded.
pub(crate) fn admit(width: u32, height: u32, texel_size: usize, budget: &Budget) -> Outcome<()> {
    if width.max(height) > MOST_TEXELS_ACROSS {
        return Err(format!("it is {width} x {height}, and the limit is {MOST_TEXELS_ACROSS} a side"));
    }
    budget.spend(width as usize * height as usize, "texels", texel_size)
}

/// The decoder fills a JPEG that is cut off with grey. A whole one has an end marker after its first scan.
fn jpeg_ends(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    // Segments are skipped whole, since one may hold a thumbnail with markers of its own.
    let mut rest = &bytes[2..];
    while let [0xff, marker, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        let length = if marker == 0xff { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) };
        rest = rest.get(length..).unwrap_or_default();
    }
    rest.windows(2).rev().any(|pair| pair == [0xff, 0xd9])
}
