//! Image files into assets.

use std::path::Path;

use image::{DynamicImage, metadata::Cicp};
use specula_ecs::{ColorSpace, Image, Panorama};

use crate::{Error, error::Outcome};

/// Reads an equirectangular `.hdr` or `.exr` file. A `.png` or `.jpg` is taken as sRGB.
pub fn load_panorama(path: impl AsRef<Path>) -> Result<Panorama, Error> {
    let path = path.as_ref();
    let bytes = std::fs::read(path).map_err(|error| Error::new(path, error))?;
    let image = image::load_from_memory(&bytes).map_err(|error| Error::new(path, error))?;
    let linear = matches!(image, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_));
    let mut image = image.into_rgb32f();
    if !linear {
        image
            .apply_color_space(Cicp::SRGB_LINEAR, Default::default())
            .map_err(|error| Error::new(path, error))?;
    }
    Ok(Panorama::from_texels(image.width(), image.height(), |at| image.get_pixel(at.x, at.y).0.into()))
}

pub(crate) fn decode(bytes: &[u8], space: ColorSpace) -> Outcome<Image> {
    let image = image::load_from_memory(bytes).map_err(|error| error.to_string())?.into_rgba8();
    Image::new(image.width(), image.height(), space, image.into_raw()).map_err(|error| error.to_string())
}
