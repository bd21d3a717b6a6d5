//! An image on the GPU.

use glam::UVec2;
use specula_ecs::{ColorSpace, Image};
use wgpu::{TextureDimension, TextureFormat, TextureUsages};

use super::AssetError;

const BAND: usize = 2048;

pub(super) fn upload(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    image: &Image,
) -> Result<wgpu::Texture, AssetError> {
    let format = match image.space() {
        ColorSpace::Srgb => TextureFormat::Rgba8UnormSrgb,
        ColorSpace::Linear => TextureFormat::Rgba8Unorm,
    };
    create(device, queue, image.size(), format, image.texels())
}

/// Makes a texture with room for every mip, and fills the first.
pub(super) fn create(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    size: UVec2,
    format: TextureFormat,
    texels: &[u8],
) -> Result<wgpu::Texture, AssetError> {
    let most = device.limits().max_texture_dimension_2d;
    if size.max_element() > most {
        return Err(AssetError::ImageTooLarge { size, most });
    }
    let size = wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("image"),
        size,
        mip_level_count: size.max_mips(TextureDimension::D2),
        sample_count: 1,
        dimension: TextureDimension::D2,
        format,
        // Mipmaps are drawn, and so is an image that a camera has as its destination.
        usage: TextureUsages::COPY_DST | TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    // In bands, since one write is staged in one buffer, and buffers are limited.
    let row = texels.len() / size.height as usize;
    for (y, band) in (0..).step_by(BAND).zip(texels.chunks(BAND * row)) {
        let target = wgpu::TexelCopyTextureInfo {
            origin: wgpu::Origin3d { x: 0, y, z: 0 },
            ..texture.as_image_copy()
        };
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row as u32), rows_per_image: None };
        queue.write_texture(
            target,
            band,
            layout,
            wgpu::Extent3d { height: (band.len() / row) as u32, ..size },
        );
    }
    Ok(texture)
}

pub(super) fn white(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<wgpu::Texture, AssetError> {
    upload(device, queue, &Image::new(1, 1, ColorSpace::Linear, vec![255; 4]).expect("one texel is an image"))
}
