//! The G-buffer's textures. `PackedSurface` in `specula::surface` has their encoding.

use glam::UVec2;
use specula_framegraph::{Bindings, Content, Graph, Offers, Texture, TextureDesc};
use wgpu::TextureFormat;

use crate::formats::HDR;

/// The G-buffer: the material of each opaque pixel, before lighting. Read it with `load_surface` in WGSL.
#[doc(alias = "GBuffer", alias = "G-buffer")]
#[derive(Clone, Copy)]
pub struct Surfaces {
    /// The square root of the base colour, and metalness, as 8-bit integers.
    pub albedo: Texture,
    /// The world-space normal, and roughness.
    pub normal: Texture,
    /// Layers, flags, reflectance and the geometric normal.
    pub tags: Texture,
    /// Pre-exposed emission, and the material's own occlusion.
    pub emissive: Texture,
}

impl Surfaces {
    pub(crate) fn new(graph: &mut Graph<'_>, size: UVec2) -> Self {
        let desc = |format| TextureDesc::new(format, size);
        Self {
            albedo: graph.texture("albedo", desc(TextureFormat::Rgba8Uint).showing(Content::EncodedColor)),
            normal: graph.texture("normal", desc(HDR).showing(Content::Normal)),
            tags: graph.texture("tags", desc(TextureFormat::Rg32Uint)),
            emissive: graph.texture("emissive", desc(HDR).cleared_to([0.0, 0.0, 0.0, 1.0])),
        }
    }

    /// In attachment order.
    pub(crate) fn attachments(&mut self) -> [&mut Texture; 4] {
        [&mut self.albedo, &mut self.normal, &mut self.tags, &mut self.emissive]
    }
}

impl Bindings for Surfaces {
    fn offer(&self, offers: &mut Offers<'_, '_>) {
        // Shaders skip a texture that was only cleared, so the graph drops its clear and its memory.
        let [tags, emissive] =
            [self.tags, self.emissive].map(|texture| (!offers.is_blank(texture)).then_some(texture));
        offers.read("surface_albedo", self.albedo).read("surface_normal", self.normal);
        offers.read("surface_tags", tags).constant("SURFACE_TAGS", tags.is_some());
        offers.read("surface_emissive", emissive).constant("SURFACE_EMISSIVE", emissive.is_some());
    }
}
