//! A panorama on the GPU.

use half::f16;
use specula_ecs::Panorama;

use super::{
    image,
    oversized::{resized, shrunk_size},
};
use crate::formats::HDR;

pub(crate) struct GpuPanorama {
    pub texture: wgpu::Texture,
    /// What the texels were divided by, so that a sun beyond a half float keeps its energy.
    pub scale: f32,
}

impl GpuPanorama {
    pub(super) fn new(device: &wgpu::Device, queue: &wgpu::Queue, panorama: &Panorama) -> Self {
        let peak = panorama.radiance().iter().fold(0f32, |peak, texel| peak.max(texel.max_element()));
        let scale = (peak / 32768.0).max(1.0);
        let size = shrunk_size(device, panorama.size()).unwrap_or(panorama.size());
        let load = |at: usize| (panorama.radiance()[at] / scale).extend(1.0);
        let texels = resized(panorama.size(), size, load, |mean| mean.to_array().map(f16::from_f32));
        Self { texture: image::create(device, queue, size, HDR, bytemuck::cast_slice(&texels)), scale }
    }
}
