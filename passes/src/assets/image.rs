//! An image on the GPU.

use glam::UVec2;
use specula_ecs::{ColorSpace, Image};
use wgpu::{TextureDimension, TextureFormat, TextureUsages};

use super::{
    codec::Codec,
    oversized::{resized, shrunk_size},
};

const BAND: usize = 2048;

pub(super) fn upload(device: &wgpu::Device, queue: &wgpu::Queue, image: &Image) -> wgpu::Texture {
    let (size, format) = (image.size(), format(image.space()));
    let Some(shrunk) = shrunk_size(device, size) else {
        return create(device, queue, size, format, image.texels());
    };
    let (codec, texels) = (Codec::of(image.space()), image.texels().as_chunks().0);
    let texels = resized(size, shrunk, |at| codec.decode(texels[at]), |mean| codec.encode(mean));
    create(device, queue, shrunk, format, texels.as_flattened())
}

pub(super) fn format(space: ColorSpace) -> TextureFormat {
    match space {
        ColorSpace::Srgb => TextureFormat::Rgba8UnormSrgb,
        ColorSpace::Linear => TextureFormat::Rgba8Unorm,
    }
}

/// Makes a texture with room for every mip, and fills the first.
pub(super) fn create(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    size: UVec2,
    format: TextureFormat,
    texels: &[u8],
) -> wgpu::Texture {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("image"),
        size: extent(size),
        mip_level_count: extent(size).max_mips(TextureDimension::D2),
        sample_count: 1,
        dimension: TextureDimension::D2,
        format,
        // Mipmaps are drawn, and so is an image that a camera has as its destination.
        usage: TextureUsages::COPY_DST | TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    write(queue, &texture, UVec2::ZERO, size, texels);
    texture
}

/// Fills a rectangle of the first mip.
pub(super) fn write(queue: &wgpu::Queue, texture: &wgpu::Texture, corner: UVec2, size: UVec2, texels: &[u8]) {
    // In bands, since one write is staged in one buffer, and buffers are limited.
    let row = texels.len() / size.y as usize;
    for (y, band) in (corner.y..).step_by(BAND).zip(texels.chunks(BAND * row)) {
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row as u32), rows_per_image: None };
        let size = extent(size.with_y((band.len() / row) as u32));
        queue.write_texture(at(texture, corner.with_y(y)), band, layout, size);
    }
}

pub(super) fn at(texture: &wgpu::Texture, UVec2 { x, y }: UVec2) -> wgpu::TexelCopyTextureInfo<'_> {
    wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z: 0 }, ..texture.as_image_copy() }
}

pub(super) fn extent(size: UVec2) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 }
}

pub(super) fn white(device: &wgpu::Device, queue: &wgpu::Queue) -> wgpu::Texture {
    upload(device, queue, &Image::new(1, 1, ColorSpace::Linear, vec![255; 4]).expect("one texel is an image"))
}
