//! Images for textures and decals.

use std::{
    fmt,
    sync::{Arc, OnceLock},
};

use glam::UVec2;

use super::edit_log::EditLog;
use crate::geometry::Rect;

/// The encoding of an image's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ColorSpace {
    /// Colour: base colour and emissive.
    Srgb,
    /// Data: normals, roughness, metalness and occlusion.
    Linear,
}

impl ColorSpace {
    /// Converts a stored value from 0 to 1 to a linear one.
    pub fn decode(self, stored: f32) -> f32 {
        match self {
            Self::Linear => stored,
            Self::Srgb if stored <= 0.04045 => stored / 12.92,
            Self::Srgb => ((stored + 0.055) / 1.055).powf(2.4),
        }
    }

    /// Converts a linear value to a stored one.
    pub fn encode(self, linear: f32) -> f32 {
        match self {
            Self::Linear => linear,
            Self::Srgb if linear <= 0.0031308 => linear * 12.92,
            Self::Srgb => 1.055 * linear.powf(1.0 / 2.4) - 0.055,
        }
    }
}

/// An image of 8-bit RGBA texels, row by row from the top.
///
/// It holds either the texels, or an [`ImageSource`] that decodes them when a renderer uploads the image.
/// A clone shares both.
#[derive(Clone)]
pub struct Image {
    size: UVec2,
    space: ColorSpace,
    source: Option<Arc<dyn ImageSource>>,
    /// With a source, empty until [`Image::texels`] is called.
    texels: OnceLock<Arc<Vec<u8>>>,
    edits: EditLog<Rect>,
}

/// A compressed image file in memory, such as a JPEG or a KTX2, which takes a fraction of its texels' bytes.
pub trait ImageSource: Send + Sync {
    /// The RGBA bytes of the whole image.
    fn decode(&self) -> Vec<u8>;

    /// The bytes of each of the file's own mip levels, largest first, if it has mips and can give them in this format.
    /// Otherwise renderers upload [`decode`](Self::decode), and generate the mips.
    fn mips(&self, _format: TexelFormat) -> Option<Vec<Vec<u8>>> {
        None
    }
}

/// A format in which a renderer asks an [`ImageSource`] for its mips. The block formats take 16 bytes for 4 x 4 texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names are the formats'")]
pub enum TexelFormat {
    Bc7,
    Astc4x4,
    Etc2Rgba,
    Rgba8,
}

/// The bytes are not an image of the given size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{bytes} bytes are not an RGBA image of {width} x {height}")]
pub struct ImageError {
    width: u32,
    height: u32,
    bytes: usize,
}

/// A rectangle does not lie within an image, or the bytes are not its texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{bytes} bytes are not an RGBA region of {} at {} in an image of {size}", region.size, region.min)]
pub struct RegionError {
    region: Rect,
    size: UVec2,
    bytes: usize,
}

impl Image {
    /// Takes four bytes a texel.
    pub fn new(width: u32, height: u32, space: ColorSpace, texels: Vec<u8>) -> Result<Self, ImageError> {
        let bytes = texels.len();
        if bytes == 0 || bytes as u128 != 4 * u128::from(width) * u128::from(height) {
            return Err(ImageError { width, height, bytes });
        }
        let (size, texels) = (UVec2::new(width, height), Arc::new(texels).into());
        Ok(Self { size, space, source: None, texels, edits: EditLog::default() })
    }

    /// An image that stays compressed in memory. The source must decode to this size.
    pub fn compressed(
        width: u32,
        height: u32,
        space: ColorSpace,
        source: Arc<dyn ImageSource>,
    ) -> Result<Self, ImageError> {
        if width == 0 || height == 0 {
            return Err(ImageError { width, height, bytes: 0 });
        }
        let size = UVec2::new(width, height);
        Ok(Self { size, space, source: Some(source), texels: OnceLock::new(), edits: EditLog::default() })
    }

    /// The same bytes, interpreted in another colour space.
    pub fn reinterpreted(self, space: ColorSpace) -> Self {
        Self { space, edits: EditLog::default(), ..self }
    }

    /// A black image, for a camera to render to.
    pub fn blank(width: u32, height: u32) -> Result<Self, ImageError> {
        Self::new(width, height, ColorSpace::Srgb, vec![0; 4 * width as usize * height as usize])
    }

    /// The size, in texels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The encoding of the bytes.
    pub fn space(&self) -> ColorSpace {
        self.space
    }

    /// The RGBA bytes, row by row. A compressed image is decoded by the first call, and then keeps them.
    pub fn texels(&self) -> &[u8] {
        self.texels.get_or_init(|| self.decoded())
    }

    /// Like [`texels`](Self::texels), for one use: a compressed image is decoded anew, and does not keep the bytes.
    ///
    /// # Panics
    /// If the source decodes to another size.
    pub fn decoded(&self) -> Arc<Vec<u8>> {
        self.texels.get().cloned().unwrap_or_else(|| {
            let texels = self.source.as_ref().expect("an image has texels or a source").decode();
            let expected = 4 * u64::from(self.size.x) * u64::from(self.size.y);
            assert_eq!(texels.len() as u64, expected, "an `ImageSource` must decode to its image's size");
            texels.into()
        })
    }

    /// Whether the image has an [`ImageSource`].
    pub fn is_compressed(&self) -> bool {
        self.source.is_some()
    }

    /// The source's own mip levels, if it has them in this format. Block formats need sides that are multiples of 4.
    ///
    /// # Panics
    /// If the source returns levels of the wrong sizes.
    pub fn mips(&self, format: TexelFormat) -> Option<Vec<Vec<u8>>> {
        let (side, block_bytes) = if format == TexelFormat::Rgba8 { (1, 4) } else { (4, 16) };
        let mips = self.source.as_ref().filter(|_| self.size % side == UVec2::ZERO)?.mips(format)?;
        let expected = (0..=self.size.max_element().ilog2()).map(|level| {
            let blocks = (self.size >> level).map(|texels| texels.max(1).div_ceil(side));
            block_bytes * blocks.x as usize * blocks.y as usize
        });
        let valid = mips.iter().map(Vec::len).eq(expected.take(mips.len().max(1)));
        assert!(valid, "the mips of an `ImageSource` must have its image's sizes");
        Some(mips)
    }

    /// Overwrites a rectangle with four bytes a texel. Renderers upload only the rectangle.
    ///
    /// The first write to a compressed image decodes it for good, and uploads all of it.
    pub fn write_region(
        &mut self,
        min: impl Into<UVec2>,
        size: impl Into<UVec2>,
        texels: &[u8],
    ) -> Result<(), RegionError> {
        let region = Rect { min: min.into(), size: size.into() };
        let inside = region.min.cmple(self.size).all() && region.size.cmple(self.size - region.min).all();
        if !inside || texels.len() as u64 != 4 * region.area() {
            return Err(RegionError { region, size: self.size, bytes: texels.len() });
        }
        if texels.is_empty() {
            return Ok(());
        }
        let mut all = self.texels.take().unwrap_or_else(|| self.decoded());
        let (left, width) = (4 * region.min.x as usize, 4 * region.size.x as usize);
        let rows = Arc::make_mut(&mut all).chunks_mut(4 * self.size.x as usize).skip(region.min.y as usize);
        rows.zip(texels.chunks(width)).for_each(|(row, new)| row[left..][..width].copy_from_slice(new));
        self.texels = all.into();
        match self.source.take() {
            // A renderer may hold it in a block format.
            Some(_) => self.edits = EditLog::default(),
            None => self.edits.push(region),
        }
        Ok(())
    }

    /// The rectangles that [`write_region`](Self::write_region) has changed, for caches that mirror the image.
    pub fn edits(&self) -> &EditLog<Rect> {
        &self.edits
    }
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        (self.size, self.space) == (other.size, other.space) && self.decoded() == other.decoded()
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Image").field("size", &self.size).field("space", &self.space).finish_non_exhaustive()
    }
}
