//! Image files into assets.

use specula_ecs::{ColorSpace, Image};

use crate::error::Outcome;

pub(crate) fn decode(bytes: &[u8], space: ColorSpace) -> Outcome<Image> {
    let image = image::load_from_memory(bytes).map_err(|error| error.to_string())?.into_rgba8();
    Image::new(image.width(), image.height(), space, image.into_raw()).map_err(|error| error.to_string())
}
