//! A panorama on the GPU.

use half::f16;
use specula_ecs::Panorama;

use super::{AssetError, image};
use crate::view::HDR;

pub(crate) struct GpuPanorama {
    pub texture: wgpu::Texture,
    /// What the texels were divided by, so that a sun beyond a half float keeps its energy.
    pub scale: f32,
}

impl GpuPanorama {
    pub(super) fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        panorama: &Panorama,
    ) -> Result<Self, AssetError> {
        let peak = panorama.radiance().iter().fold(0f32, |peak, texel| peak.max(texel.max_element()));
        let scale = (peak / 32768.0).max(1.0);
        let texels: Vec<_> = panorama
            .radiance()
            .iter()
            .map(|texel| (texel / scale).extend(1.0).to_array().map(f16::from_f32))
            .collect();
        Ok(Self {
            texture: image::create(device, queue, panorama.size(), HDR, bytemuck::cast_slice(&texels))?,
            scale,
        })
    }
}
