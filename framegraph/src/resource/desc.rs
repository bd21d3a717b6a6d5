//! Texture descriptions. They have no usage flags, which the compiler infers from the passes.

/// The description of a 2D texture or texture array.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextureDesc {
    /// The texel format.
    pub format: wgpu::TextureFormat,
    /// The width and height of mip 0.
    pub size: [u32; 2],
    /// The number of mip levels, at least 1.
    pub mips: u32,
    /// The number of array layers, at least 1. A shader may view each six as a cube.
    pub layers: u32,
    /// The clear value. A depth texture takes the first component.
    pub clear: [f32; 4],
    /// The inspector's way to display the texture.
    pub content: Content,
}

/// The kind of data in a texture, by which the inspector displays it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// Linear colour. Integer formats get a colour for each value.
    Color,
    /// One channel, shown as greys from its minimum to its maximum.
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

    /// A texture of this size in another format, with one mip and one layer.
    pub fn with_format(self, format: wgpu::TextureFormat) -> Self {
        Self::new(format, self.size)
    }

    /// Divides each side, rounding up.
    pub fn divided(self, divisor: u32) -> Self {
        Self { size: self.size.map(|side| side.div_ceil(divisor.max(1))), ..self }
    }

    /// Sets the number of mips, up to the full chain.
    pub fn mips(self, max: u32) -> Self {
        Self { mips: max.min(self.layout().extent().max_mips(wgpu::TextureDimension::D2)), ..self }
    }

    /// Sets the number of layers.
    pub fn layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// Sets the clear value.
    pub fn cleared_to(self, clear: [f32; 4]) -> Self {
        Self { clear, ..self }
    }

    /// Sets the inspector's way to display the texture.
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

/// The part of a [`TextureDesc`] that decides the texture's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    pub format: wgpu::TextureFormat,
    pub size: [u32; 2],
    pub mips: u32,
    pub layers: u32,
}

impl Layout {
    pub fn extent(&self) -> wgpu::Extent3d {
        wgpu::Extent3d { width: self.size[0], height: self.size[1], depth_or_array_layers: self.layers }
    }
}
