//! An image's alpha channel: its histogram, and the premultiplied copy in which hidden texels tint no others.

use std::ops::Add;

use specula_framegraph::{Error, Executor, Graph};
use wgpu::{TextureFormat, TextureUsages};

use super::{mipmaps, upload_queue::UploadQueue};
use crate::shader::BuiltIn;

static PREMULTIPLY: BuiltIn = BuiltIn::new("premultiply");

/// The numbers of texels whose alpha is 0, between 0 and 1, and 1 or the step below it. All are 0 for an image that was not looked at.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct AlphaCounts {
    pub clear: usize,
    pub soft: usize,
    pub solid: usize,
}

impl AlphaCounts {
    pub fn of(rgba: &[u8]) -> Self {
        let texels = rgba.as_chunks::<4>().0;
        let alphas = || texels.iter().map(|&texel| u32::from_le_bytes(texel) >> 24);
        let solid = alphas().filter(|&alpha| alpha >= 254).count();
        let clear = if solid == texels.len() { 0 } else { alphas().filter(|&alpha| alpha == 0).count() };
        Self { clear, soft: texels.len() - clear - solid, solid }
    }

    pub fn has_transparency(self) -> bool {
        self.clear + self.soft > 0
    }

    /// Whether the image is of something like smoke, and not of a solid with holes or soft edges.
    pub fn is_mostly_soft(self) -> bool {
        2 * self.soft > self.solid
    }
}

impl Add for AlphaCounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            clear: self.clear + other.clear,
            soft: self.soft + other.soft,
            solid: self.solid + other.solid,
        }
    }
}

/// A copy of an image with premultiplied alpha, so that every filter and every mip weighs colours by their alpha.
pub(super) fn premultiplied(
    queue: &UploadQueue,
    executor: &mut Executor,
    image: &wgpu::Texture,
) -> Result<wgpu::Texture, Error> {
    let copy = queue.device.create_texture(&wgpu::TextureDescriptor {
        label: Some("premultiplied_image"),
        size: image.size(),
        mip_level_count: image.mip_level_count(),
        sample_count: 1,
        dimension: image.dimension(),
        format: TextureFormat::Rgba8UnormSrgb,
        usage: TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    let mut graph = Graph::new(&queue.device);
    let (straight, mut target) = (graph.import_texture("image", image), graph.import_texture("copy", &copy));
    graph.raster("premultiply", &PREMULTIPLY).read("image", straight.mip(0)).color(&mut target).fullscreen();
    mipmaps::generate(&mut graph, &mut target);
    executor.submit(graph, &queue.queue)?;
    Ok(copy)
}
