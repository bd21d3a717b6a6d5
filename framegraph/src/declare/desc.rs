//! What a texture is. How it may be used is never said: that follows from its passes.

use super::Layout;

/// A 2D texture or array.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextureDesc {
    /// Of its texels.
    pub format: wgpu::TextureFormat,
    /// Of its first mip.
    pub size: [u32; 2],
    /// At least 1.
    pub mips: u32,
    /// At least 1. A shader may take each six as a cube.
    pub layers: u32,
    /// What it holds until a pass writes it. Depth takes the first value.
    pub clear: [f32; 4],
    /// How the inspector shows it.
    pub content: Content,
}

/// How the inspector makes a texture visible.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// Linear colour. Integer formats get a colour for each value.
    Color,
    /// One value, spread over the greys from the least to the greatest.
    Depth,
    /// Vectors from -1 to 1.
    Normal,
    /// Gamma-encoded colour in 8-bit integers, which is shown as it is.
    EncodedColor,
}

impl TextureDesc {
    /// One mip and one layer, cleared to zero.
    pub fn new(format: wgpu::TextureFormat, size: impl Into<[u32; 2]>) -> Self {
        let content = if format.has_depth_aspect() { Content::Depth } else { Content::Color };
        Self { format, size: size.into(), mips: 1, layers: 1, clear: [0.0; 4], content }
    }

    /// A plain texture of this size in another format.
    pub fn with_format(self, format: wgpu::TextureFormat) -> Self {
        Self::new(format, self.size)
    }

    /// With each side divided, rounding up.
    pub fn divided(self, divisor: u32) -> Self {
        Self { size: self.size.map(|side| side.div_ceil(divisor.max(1))), ..self }
    }

    /// With this many mips, or as many as its size has.
    pub fn mips(self, most: u32) -> Self {
        Self { mips: most.min(self.layout().extent().max_mips(wgpu::TextureDimension::D2)), ..self }
    }

    /// With this many layers.
    pub fn layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// Starting from this value.
    pub fn cleared_to(self, clear: [f32; 4]) -> Self {
        Self { clear, ..self }
    }

    /// Shown as this.
    pub fn showing(self, content: Content) -> Self {
        Self { content, ..self }
    }

    /// The size of one mip.
    pub fn mip_size(&self, mip: u32) -> [u32; 2] {
        self.size.map(|side| side.unbounded_shr(mip).max(1))
    }

    pub(crate) fn layout(&self) -> Layout {
        Layout { format: self.format, size: self.size, mips: self.mips, layers: self.layers }
    }
}
