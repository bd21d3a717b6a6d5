//! KTX2 images with Basis Universal compression, ETC1S or UASTC.

use basisu::{DecodeFlags, Error, TargetFormat, Transcoder};
use image::{Rgba, RgbaImage};

use crate::{budget::Budget, error::Outcome};

/// Where the header states the size of the first level once zstd has unpacked it.
const UNPACKED_SIZE_AT: usize = 96;

/// Its first level, since renderers make their own mipmaps.
pub(crate) fn decode(bytes: &[u8], budget: &Budget) -> Outcome<RgbaImage> {
    let texture = Transcoder::new(bytes).map_err(explain)?;
    let (width, height) = texture.base_dimensions();
    budget.spend_image(width, height, size_of::<Rgba<u8>>())?;
    let decompressed = bytes.get(UNPACKED_SIZE_AT..).and_then(<[u8]>::first_chunk).ok_or("it is cut off")?;
    budget.spend(u64::from_le_bytes(*decompressed).try_into().unwrap_or(usize::MAX), "bytes of blocks", 1)?;
    let texels = texture.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(explain)?;
    RgbaImage::from_raw(width, height, texels).ok_or_else(|| explain(Error::InvalidData))
}

fn explain(error: Error) -> String {
    match error {
        Error::Truncated => "it is cut off".into(),
        Error::InvalidData => "its KTX2 data is broken, or not Basis Universal".into(),
        other => format!("this kind of KTX2 is not supported: {other:?}"),
    }
}
