//! An image or a panorama on the GPU, and its upload row by row.

use glam::UVec2;
use specula_ecs::assets::Stamp;
use wgpu::{TextureDimension, TextureUsages};

use super::{
    alpha::AlphaCounts,
    budget::UploadBudget,
    texture_data::TextureData,
    upload_queue::{Rows, UploadQueue, block_bytes, extent},
};

pub(crate) struct GpuTexture {
    pub texture: wgpu::Texture,
    /// The factor that restores a panorama's radiance.
    pub scale: f32,
    /// The image's content, if a changed region can be written alone.
    pub(super) stamp: Option<Stamp>,
    /// A region's texels are added to it, and those that they replace stay in it.
    pub(super) alphas: AlphaCounts,
}

/// One state of an image's texture. A copy of the texture is valid while this stays equal.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct BoundImage {
    pub texture: wgpu::Texture,
    pub alphas: AlphaCounts,
    stamp: Option<Stamp>,
}

impl BoundImage {
    /// For a texture that is no image of the store.
    pub fn placeholder(texture: &wgpu::Texture) -> Self {
        Self { texture: texture.clone(), alphas: AlphaCounts::default(), stamp: None }
    }

    /// Whether a material that has no copy of `earlier` would bind this image in the same way.
    pub fn serves_as(&self, earlier: &Self) -> bool {
        self.texture == earlier.texture && self.alphas.has_transparency() == earlier.alphas.has_transparency()
    }
}

impl GpuTexture {
    /// The texels of a render target are not known.
    pub(super) fn bound(&self, is_render_target: bool) -> BoundImage {
        let alphas = if is_render_target { AlphaCounts::default() } else { self.alphas };
        BoundImage { texture: self.texture.clone(), alphas, stamp: self.stamp }
    }
}

/// A texture that is being filled, perhaps over several frames.
pub(super) struct TextureUpload {
    pub texture: wgpu::Texture,
    pub data: TextureData,
    /// The next row of blocks to copy.
    mip: u32,
    row: u32,
}

impl TextureUpload {
    pub fn new(device: &wgpu::Device, data: TextureData) -> Self {
        let (size, format) = (extent(data.size), data.format);
        let mut usage = TextureUsages::COPY_SRC | TextureUsages::COPY_DST | TextureUsages::TEXTURE_BINDING;
        // Mips are drawn, and so is an image that a camera has as its destination.
        usage.set(TextureUsages::RENDER_ATTACHMENT, data.lacks_mips());
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("image"),
            size,
            mip_level_count: match data.lacks_mips() {
                true => size.max_mips(TextureDimension::D2),
                false => data.mips.len() as u32,
            },
            sample_count: 1,
            dimension: TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        });
        Self { texture, data, mip: 0, row: 0 }
    }

    /// Creates the texture, and copies all its data.
    pub fn whole(queue: &UploadQueue, data: TextureData) -> Self {
        let mut upload = Self::new(&queue.device, data);
        upload.advance(queue, &mut UploadBudget::new(Some(u64::MAX)));
        upload
    }

    /// Copies as many rows as the budget allows, and returns whether the texture is complete.
    pub fn advance(&mut self, queue: &UploadQueue, budget: &mut UploadBudget) -> bool {
        let TextureData { format, size, ref mips, .. } = self.data;
        let block = UVec2::from(format.block_dimensions());
        while let Some(bytes) = mips.get(self.mip as usize) {
            let blocks = ((size >> self.mip).max(UVec2::ONE) + block - 1) / block;
            let stride = blocks.x as usize * block_bytes(format);
            let height = budget.take(blocks.y - self.row, stride as u64);
            let rows = Rows { bytes: &bytes[self.row as usize * stride..], stride };
            queue.write_texture(&self.texture, self.mip, UVec2::Y * self.row, blocks.with_y(height), rows);
            self.row += height;
            if self.row < blocks.y {
                return false;
            }
            (self.mip, self.row) = (self.mip + 1, 0);
        }
        true
    }
}

/// A view of a whole texture, or the placeholder for a missing one.
pub(super) fn view_or(texture: Option<&wgpu::Texture>, placeholder: &wgpu::TextureView) -> wgpu::TextureView {
    texture.map_or_else(|| placeholder.clone(), |texture| texture.create_view(&Default::default()))
}
