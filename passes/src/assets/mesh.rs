//! A mesh on the GPU: its place in the geometry pools, for each level of detail.

use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use specula_ecs::{Aabb, assets::Stamp};
use wgpu::{IndexFormat, PrimitiveTopology};

use super::pool::Allocation;

pub(crate) struct GpuMesh {
    pub topology: PrimitiveTopology,
    pub bounds: Aabb,
    /// Whether the mesh is closed and faces outward, so its back faces never show from outside.
    pub solid: bool,
    /// In the order of their levels.
    pub(super) parts: Vec<Part>,
    /// Whether level 0 has its triangles in another order than the author's.
    pub(super) reordered: bool,
    /// A reordered mesh's copy in the author's order, made when a transparent material first draws it.
    pub(super) authored: OnceLock<Box<GpuMesh>>,
    /// The vertices and then the indices, of each piece.
    pub(super) allocations: Vec<Allocation>,
    /// The content of a dynamic mesh in one piece, whose changed vertices can be written alone.
    pub(super) stamp: Option<Stamp>,
}

/// One indexed draw. A level of detail has one, unless the mesh is split to fit the device's buffers.
pub(crate) struct Part {
    pub(super) level: usize,
    pub buffers: BufferKey,
    /// The skinning, morph and wind data of its vertices.
    pub streams: Option<wgpu::BindGroup>,
    pub base_vertex: i32,
    pub indices: Range<u32>,
    /// The same triangles with vertices of equal position welded, where that spares a depth-only pass enough of them.
    pub depth_indices: Range<u32>,
}

/// The pool pages that a part is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct BufferKey {
    pub extras: bool,
    pub index_format: IndexFormat,
    pub(super) vertex_page: u16,
    pub(super) index_page: u16,
}

/// The pools' buffers at one moment.
#[derive(Default)]
pub(crate) struct GeometryBuffers {
    /// The pages for meshes without the extras stream, and for meshes with it.
    pub(super) vertices: [Vec<Arc<[wgpu::Buffer]>>; 2],
    pub(super) indices: Vec<Arc<[wgpu::Buffer]>>,
}

impl GpuMesh {
    pub fn parts(&self, level: usize) -> &[Part] {
        let start = self.parts.partition_point(|part| part.level < level);
        &self.parts[start..self.parts.partition_point(|part| part.level <= level)]
    }

    /// Full detail in the author's order of triangles, which shows when they are blended.
    pub fn as_authored(&self) -> &Self {
        self.authored.get().map_or(self, |authored| authored)
    }
}

impl GeometryBuffers {
    /// Sets the index buffer, and the vertex buffers after the instances'.
    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>, key: BufferKey) {
        let streams = &self.vertices[usize::from(key.extras)][usize::from(key.vertex_page)];
        for (slot, stream) in [(1, 0), (2, 1), (3, streams.len() - 1)] {
            pass.set_vertex_buffer(slot, streams[stream].slice(..));
        }
        pass.set_index_buffer(self.indices[usize::from(key.index_page)][0].slice(..), key.index_format);
    }
}
