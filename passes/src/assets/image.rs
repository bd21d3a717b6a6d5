//! An image on the GPU.

use specula_ecs::{ColorSpace, Image};
use wgpu::{TextureDimension, TextureFormat, TextureUsages};

use super::AssetError;

/// Makes a texture with room for every mip, and fills the first.
pub(super) fn upload(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    image: &Image,
) -> Result<wgpu::Texture, AssetError> {
    let (size, most) = (image.size(), device.limits().max_texture_dimension_2d);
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
        format: match image.space() {
            ColorSpace::Srgb => TextureFormat::Rgba8UnormSrgb,
            ColorSpace::Linear => TextureFormat::Rgba8Unorm,
        },
        // Mipmaps are drawn, and so is an image that a camera has as its destination.
        usage: TextureUsages::COPY_DST | TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    let layout =
        wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * size.width), rows_per_image: None };
    queue.write_texture(texture.as_image_copy(), image.texels(), layout, size);
    Ok(texture)
}

pub(super) fn white(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<wgpu::Texture, AssetError> {
    upload(device, queue, &Image::new(1, 1, ColorSpace::Linear, vec![255; 4]).expect("one texel is an image"))
}
