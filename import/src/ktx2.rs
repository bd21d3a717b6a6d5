//! KTX2 images with Basis Universal compression, ETC1S or UASTC, which are transcoded to the device's block format.

use std::sync::Arc;

use basisu::{DecodeFlags, Error, TargetFormat, Transcoder};
use specula_ecs::{
    ColorSpace, Image,
    assets::{ImageSource, TexelFormat},
};

use crate::{budget::Budget, error::Outcome};

/// The offset of the level index in the header. A level has three `u64`s, the last its size after zstd.
const LEVEL_INDEX: usize = 80;

/// A file whose every level is known to decode.
struct Ktx2(Vec<u8>);

pub(crate) fn load(bytes: Vec<u8>, budget: &Budget) -> Outcome<Image> {
    let texture = Transcoder::new(&bytes).map_err(explain)?;
    let ((width, height), levels) = (texture.base_dimensions(), texture.level_count());
    budget.spend_image(width, height, 4)?;
    if levels == 0 || width.max(height).unbounded_shr(levels - 1) == 0 {
        return Err(format!("it has {levels} mip levels, which {width} x {height} cannot have"));
    }
    for level in 0..levels {
        let size = bytes.get(LEVEL_INDEX + 24 * level as usize + 16..).and_then(<[u8]>::first_chunk);
        let size = u64::from_le_bytes(*size.ok_or("it is cut off")?);
        budget.spend(size.try_into().unwrap_or(usize::MAX), "bytes of blocks", 1)?;
        let texels = texture.transcode(level, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(explain)?;
        if texels.len() != 4 * ((width >> level).max(1) * (height >> level).max(1)) as usize {
            return Err(explain(Error::InvalidData));
        }
    }
    Image::compressed(width, height, ColorSpace::Srgb, Arc::new(Ktx2(bytes)))
        .map_err(|error| error.to_string())
}

impl ImageSource for Ktx2 {
    fn decode(&self) -> Vec<u8> {
        let texels = Transcoder::new(&self.0)
            .and_then(|file| file.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE));
        texels.expect("it decoded when it was loaded")
    }

    fn mips(&self, format: TexelFormat) -> Option<Vec<Vec<u8>>> {
        let target = match format {
            TexelFormat::Bc7 => TargetFormat::Bc7Rgba,
            TexelFormat::Astc4x4 => TargetFormat::Astc4x4Rgba,
            TexelFormat::Etc2Rgba => TargetFormat::Etc2Rgba,
            TexelFormat::Rgba8 => TargetFormat::Rgba32,
        };
        // With one level it would alias from afar, and mips cannot be generated in a block format.
        let file = Transcoder::new(&self.0).ok().filter(|file| file.level_count() > 1)?;
        (0..file.level_count()).map(|level| file.transcode(level, target, DecodeFlags::NONE).ok()).collect()
    }
}

fn explain(error: Error) -> String {
    match error {
        Error::Truncated => "it is cut off".into(),
        Error::InvalidData => "its KTX2 data is broken, or not Basis Universal".into(),
        other => format!("this kind of KTX2 is not supported: {other:?}"),
    }
}
