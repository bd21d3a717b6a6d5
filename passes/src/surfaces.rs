//! The surface data. Most meshes fill only half of it, and the rest is then not drawn, or not even kept.

use glam::{UVec2, Vec3};
use specula_ecs::{Frame, Handle, Material, Mesh, MeshBatch};
use specula_framegraph::{Content, Graph, Texture, TextureDesc};
use wgpu::TextureFormat;

use crate::{GpuAssets, view::HDR};

/// The surface data, before any light. `specula::surface` packs and loads it.
#[derive(Clone, Copy)]
pub struct Surfaces {
    /// Base colour, and metalness.
    pub albedo: Texture,
    /// The normal in the world, and roughness.
    pub normal: Texture,
    /// Radiance, and occlusion.
    pub emissive: Texture,
    /// Layers, flags, dials and the smooth normal.
    pub tags: Texture,
}

impl Surfaces {
    pub(crate) fn new(graph: &mut Graph<'_>, size: UVec2) -> Self {
        let desc = |format| TextureDesc::new(format, size);
        Self {
            albedo: graph.texture("albedo", desc(TextureFormat::Rgba8UnormSrgb)),
            normal: graph.texture("normal", desc(HDR).showing(Content::Normal)),
            emissive: graph.texture("emissive", desc(HDR).cleared_to([0.0, 0.0, 0.0, 1.0])),
            tags: graph.texture("tags", desc(TextureFormat::Rg32Uint)),
        }
    }

    /// In the order of a `PackedSurface`.
    pub(crate) fn all(&mut self) -> [&mut Texture; 4] {
        [&mut self.albedo, &mut self.normal, &mut self.emissive, &mut self.tags]
    }
}

/// How many a mesh writes of albedo, normal, tags and emissive. Those after them are right as they were cleared.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Detail {
    /// Albedo and normal.
    Plain = 2,
    /// Tags too, for a normal map, a mirror, layers, dials or an ambient light.
    Tagged = 3,
    /// Emission and occlusion too.
    #[default]
    Full = 4,
}

impl Detail {
    pub fn of_material(material: &Material) -> Self {
        let glows = material.unlit || material.emissive != Vec3::ZERO;
        match material.normal_texture {
            _ if glows || material.occlusion_texture.is_some() || material.shader.is_some() => Self::Full,
            Some(_) => Self::Tagged,
            None => Self::Plain,
        }
    }

    /// Lines and points may be unlit.
    pub fn of_topology(topology: wgpu::PrimitiveTopology) -> Self {
        if topology.is_triangles() { Self::Plain } else { Self::Full }
    }

    pub fn of_batch(batch: MeshBatch, assets: &GpuAssets, frame: &Frame) -> Self {
        Self::of_material(&assets.material(batch).material)
            .max(Self::of_topology(assets.mesh(batch).topology))
            .max(Self::tagged_if(batch.mirror() || frame.meshes_differ()))
    }

    /// The most of any batch. It goes by all assets, so that a turn of the camera does not call for new pipelines.
    pub fn of_frame(assets: &GpuAssets, frame: &Frame) -> Self {
        let mut batches = (0..frame.views.len()).flat_map(|view| frame.sweep::<Handle<Mesh>>().batches(view));
        assets.detail().max(Self::tagged_if(frame.meshes_differ() || batches.any(|batch| batch.key.mirror())))
    }

    /// A bit for each attachment that it leaves alone.
    pub fn unwritten(self) -> u8 {
        0b1111 & (u8::MAX << self as u8)
    }

    fn tagged_if(condition: bool) -> Self {
        if condition { Self::Tagged } else { Self::Plain }
    }
}
