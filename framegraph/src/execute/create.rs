//! Creates plain 2D textures and buffers.

use wgpu::{BufferUsages, TextureUsages};

use crate::resource::desc::Layout;

pub(super) fn create_texture(
    device: &wgpu::Device,
    layout: &Layout,
    usage: TextureUsages,
    label: &str,
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
        size: layout.extent(),
        mip_level_count: layout.mips,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: layout.format,
        usage,
        view_formats: &[],
    })
}

pub(super) fn create_buffer(
    device: &wgpu::Device,
    size: u64,
    usage: BufferUsages,
    label: &str,
) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size,
        usage,
        mapped_at_creation: false,
    })
}
