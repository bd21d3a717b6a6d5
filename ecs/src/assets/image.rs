//! Images for textures and decals.

use glam::UVec2;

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

/// RGBA texels of 8 bits, row by row from the top. Renderers make its mipmaps.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    size: UVec2,
    space: ColorSpace,
    texels: Vec<u8>,
}

/// The bytes are not an image of the given size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{bytes} bytes are not an RGBA image of {width} x {height}")]
pub struct ImageError {
    width: u32,
    height: u32,
    bytes: usize,
}

impl Image {
    /// Takes four bytes a texel.
    pub fn new(width: u32, height: u32, space: ColorSpace, texels: Vec<u8>) -> Result<Self, ImageError> {
        let bytes = texels.len();
        if bytes == 0 || bytes as u128 != 4 * u128::from(width) * u128::from(height) {
            return Err(ImageError { width, height, bytes });
        }
        Ok(Self { size: UVec2::new(width, height), space, texels })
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

    /// The RGBA bytes, row by row.
    pub fn texels(&self) -> &[u8] {
        &self.texels
    }
}
