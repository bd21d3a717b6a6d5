//! Decodes PNG, JPEG, WebP, KTX2, HDR and EXR files into images and panoramas.

use std::{borrow::Cow, io::Cursor, path::Path, sync::Arc};

use glam::Vec3;
use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader, Rgba, RgbaImage};
use specula_ecs::{ColorSpace, Image, Panorama, assets::ImageSource};

use crate::{
    budget::Budget,
    error::{Error, Outcome},
    reader::{self, Reader},
};

/// Decodes the bytes of a PNG or JPEG file, or with their cargo features of a WebP or KTX2 file.
pub fn decode_image(bytes: &[u8], space: ColorSpace) -> Result<Image, Error> {
    image(bytes, space).map_err(Error::in_bytes)
}

/// Decodes the bytes of an equirectangular `.hdr` or `.exr` file. A `.png` or `.jpg` is taken as sRGB.
pub fn decode_panorama(bytes: &[u8]) -> Result<Panorama, Error> {
    panorama(bytes).map_err(Error::in_bytes)
}

pub(crate) fn read_panorama(reader: &dyn Reader, path: &Path) -> Result<Panorama, Error> {
    let bytes = reader::read(reader, path).map_err(|error| Error::new(path, error))?;
    panorama(&bytes).map_err(|cause| Error::new(path, cause))
}

pub(crate) fn panorama(bytes: &[u8]) -> Outcome<Panorama> {
    let format = image::guess_format(bytes).map_err(|_| "its format is not HDR, EXR, PNG or JPEG")?;
    let decoder = decoder(bytes, format, &Budget::for_files(bytes.len() as u64), size_of::<Vec3>())?;
    let image = DynamicImage::from_decoder(decoder).map_err(|error| error.to_string())?;
    let (width, height) = (image.width(), image.height());
    if matches!(image.color(), ColorType::Rgb32F | ColorType::Rgba32F) {
        let image = image.into_rgb32f();
        return Ok(Panorama::from_texels(width, height, |at| image[(at.x, at.y)].0.into()));
    }
    let decode = |code| ColorSpace::Srgb.decode(f32::from(code) / f32::from(u16::MAX));
    let (image, linear) = (image.into_rgb16(), Vec::from_iter((0..=u16::MAX).map(decode)));
    Ok(Panorama::from_texels(width, height, |at| {
        image[(at.x, at.y)].0.map(|code| linear[usize::from(code)]).into()
    }))
}

/// Decodes a standalone image file, with a memory budget of its own.
pub(crate) fn image(bytes: &[u8], space: ColorSpace) -> Outcome<Image> {
    Ok(load(bytes.into(), &Budget::for_files(bytes.len() as u64))?.reinterpreted(space))
}

pub(crate) fn asset(image: RgbaImage, space: ColorSpace) -> Outcome<Image> {
    Image::new(image.width(), image.height(), space, image.into_raw()).map_err(|error| error.to_string())
}

/// Loads an sRGB image. The format is detected from the bytes, since names and media types are often wrong.
///
/// The file is always decoded, to find its faults now. The image keeps the file in place of the texels if that saves
/// most of the memory.
pub(crate) fn load(bytes: Cow<'_, [u8]>, budget: &Budget) -> Outcome<Image> {
    let lacking = |feature| Err(format!("its format needs the cargo feature `{feature}`"));
    if bytes.starts_with(b"\xabKTX 20") {
        #[cfg(feature = "ktx2")]
        return crate::ktx2::load(bytes.into_owned(), budget);
        #[cfg(not(feature = "ktx2"))]
        return lacking("ktx2");
    }
    let format = image::guess_format(&bytes).map_err(|_| "it is not a PNG, JPEG, WebP or KTX2 image")?;
    if format == ImageFormat::WebP && !format.reading_enabled() {
        return lacking("webp");
    }
    let texels = rgba(&bytes, format, budget)?;
    if bytes.len() > texels.len() / 3 {
        return asset(texels, ColorSpace::Srgb);
    }
    let file = Arc::new(ImageFile { bytes: bytes.into_owned(), format });
    Image::compressed(texels.width(), texels.height(), ColorSpace::Srgb, file)
        .map_err(|error| error.to_string())
}

/// A PNG, JPEG or WebP file that is known to decode.
struct ImageFile {
    bytes: Vec<u8>,
    format: ImageFormat,
}

impl ImageSource for ImageFile {
    fn decode(&self) -> Vec<u8> {
        rgba(&self.bytes, self.format, &Budget::new(u64::MAX))
            .expect("it decoded when it was loaded")
            .into_raw()
    }
}

fn rgba(bytes: &[u8], format: ImageFormat, budget: &Budget) -> Outcome<RgbaImage> {
    read_rgba(decoder(bytes, format, budget, size_of::<Rgba<u8>>())?).map_err(|error| error.to_string())
}

/// RGB, the usual case, is widened in place, so that no second copy of the texels is ever held.
fn read_rgba(decoder: impl ImageDecoder) -> image::ImageResult<RgbaImage> {
    if decoder.color_type() != ColorType::Rgb8 {
        return Ok(DynamicImage::from_decoder(decoder)?.into_rgba8());
    }
    let (width, height) = decoder.dimensions();
    let (mut image, count) = (RgbaImage::new(width, height), width as usize * height as usize);
    let bytes: &mut [u8] = &mut image;
    decoder.read_image(&mut bytes[..3 * count])?;
    for texel in (0..count).rev() {
        let [red, green, blue, _] = *bytes[3 * texel..].first_chunk().expect("the buffer has room for RGBA");
        bytes[4 * texel..][..4].copy_from_slice(&[red, green, blue, u8::MAX]);
    }
    Ok(image)
}

/// Reads the header, and charges the budget `texel_size` bytes for each texel.
fn decoder<'b>(
    bytes: &'b [u8],
    format: ImageFormat,
    budget: &Budget,
    texel_size: usize,
) -> Outcome<impl ImageDecoder + use<'b>> {
    if format == ImageFormat::Jpeg && !jpeg_ends(bytes) {
        return Err("it is cut off".into());
    }
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder();
    let decoder = decoder.map_err(|error| error.to_string())?;
    let (width, height) = decoder.dimensions();
    budget.spend_image(width, height, texel_size.max(decoder.color_type().bytes_per_pixel().into()))?;
    Ok(decoder)
}

/// Whether a JPEG has an end marker after its first scan. The decoder would fill a truncated one with grey.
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
