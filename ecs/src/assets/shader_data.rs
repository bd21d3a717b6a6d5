//! Buffers and data textures for materials' shaders.

use std::{fmt, sync::Arc};

use bytemuck::Pod;
use glam::UVec3;

/// A storage buffer, or a float or integer texture, which a material [binds](super::Binding) for its shader.
///
/// To change it, assign another through [`Assets::get_mut`](super::Assets::get_mut). A clone shares the values.
#[derive(Clone, PartialEq)]
#[doc(alias("storage buffer", "height map", "data texture"))]
pub struct ShaderData {
    shape: Option<TextureShape>,
    bytes: Arc<[u8]>,
}

/// The values of a data texture: channel by channel, row by row from the top, and layer by layer.
#[derive(Clone, Copy, Debug)]
pub enum Texels<'a> {
    /// Read as floats from 0 to 1.
    Unorm8(&'a [u8]),
    /// Stored as half floats, which every device can filter.
    Float16(&'a [f32]),
    /// For `textureLoad`. Not every device can filter them.
    Float32(&'a [f32]),
    /// For a `texture_2d<u32>`.
    Uint8(&'a [u8]),
    /// For a `texture_2d<u32>`.
    Uint16(&'a [u16]),
    /// For a `texture_2d<u32>`.
    Uint32(&'a [u32]),
    /// For a `texture_2d<i32>`.
    Sint32(&'a [i32]),
}

/// The type of each channel of a data texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are those of `Texels`")]
pub enum ChannelType {
    Unorm8,
    Float16,
    Float32,
    Uint8,
    Uint16,
    Uint32,
    Sint32,
}

/// The size and the format of a data texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextureShape {
    /// The width, the height and the number of layers.
    pub size: UVec3,
    /// 1, 2 or 4.
    pub channels: u32,
    /// The type of each channel.
    pub channel_type: ChannelType,
}

/// The values are not those of a texture of the given size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{values} values are not 1, 2 or 4 for each texel of {} x {} x {}", size.x, size.y, size.z)]
pub struct TexelsError {
    size: UVec3,
    values: usize,
}

impl ShaderData {
    /// For a `var<storage>`. The values must have WGSL's layout.
    pub fn buffer(values: &[impl Pod]) -> Self {
        Self { shape: None, bytes: bytemuck::cast_slice(values).into() }
    }

    /// A texture with no mips, from its width, height and number of layers. The number of values gives its channels.
    pub fn texture(size: impl Into<UVec3>, texels: Texels<'_>) -> Result<Self, TexelsError> {
        fn parts<T: Pod>(values: &[T], channel_type: ChannelType) -> (usize, &[u8], ChannelType) {
            (values.len(), bytemuck::cast_slice(values), channel_type)
        }
        let (values, bytes, channel_type) = match texels {
            Texels::Unorm8(values) => parts(values, ChannelType::Unorm8),
            Texels::Float16(values) => parts(values, ChannelType::Float16),
            Texels::Float32(values) => parts(values, ChannelType::Float32),
            Texels::Uint8(values) => parts(values, ChannelType::Uint8),
            Texels::Uint16(values) => parts(values, ChannelType::Uint16),
            Texels::Uint32(values) => parts(values, ChannelType::Uint32),
            Texels::Sint32(values) => parts(values, ChannelType::Sint32),
        };
        let size = size.into();
        let count: u128 = size.to_array().into_iter().map(u128::from).product();
        let fits = |&channels: &u32| values > 0 && values as u128 == count * u128::from(channels);
        let channels = [1, 2, 4].into_iter().find(fits).ok_or(TexelsError { size, values })?;
        Ok(Self { shape: Some(TextureShape { size, channels, channel_type }), bytes: bytes.into() })
    }

    /// `None` for a buffer.
    pub fn shape(&self) -> Option<TextureShape> {
        self.shape
    }

    /// The values as they were given, so those of [`Texels::Float16`] have 32 bits.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

impl fmt::Debug for ShaderData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ShaderData").field("shape", &self.shape).finish_non_exhaustive()
    }
}
