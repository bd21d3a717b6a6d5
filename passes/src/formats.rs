//! The texture formats that many passes share.

use wgpu::TextureFormat;

/// For pre-exposed radiance.
pub(crate) const HDR: TextureFormat = TextureFormat::Rgba16Float;
/// For `pack_motion` of `specula::motion`.
pub(crate) const MOTION: TextureFormat = TextureFormat::Rg32Uint;
/// For reversed depth.
pub(crate) const DEPTH: TextureFormat = TextureFormat::Depth32Float;
