//! A mesh on the GPU.

use std::ops::Range;

use specula_ecs::{Mesh, Topology, Vertex};
use specula_framegraph::Executor;
use wgpu::{BufferUsages, IndexFormat, PrimitiveTopology, util::DeviceExt};

use super::{AssetError, streams};
use crate::steps::OPAQUE;

pub(crate) const VERTEX_BUFFERS: &[Option<wgpu::VertexBufferLayout<'_>>] = &[Some(
    wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x4, 3 => Float32x4, 4 => Float32x4],
    },
)];

/// The bind group of a mesh's streams.
const STREAMS_GROUP: u32 = 3;

pub(crate) struct GpuMesh {
    pub topology: PrimitiveTopology,
    vertices: wgpu::Buffer,
    /// As they are given, and then turned over. So a mirror needs no pipelines of its own, which are slow to make.
    windings: [Range<u32>; 2],
    indices: wgpu::Buffer,
    index_format: IndexFormat,
    streams: wgpu::BindGroup,
}

impl GpuMesh {
    pub(super) fn new(
        device: &wgpu::Device,
        executor: &mut Executor,
        mesh: &Mesh,
        no_streams: &wgpu::BindGroup,
    ) -> Result<Self, AssetError> {
        let count = mesh.indices().len() as u32;
        let both = mesh.indices().iter().copied().chain(turned_over(mesh));
        let (index_format, indices): (_, Vec<u8>) = match u16::try_from(mesh.vertices().len()) {
            Ok(_) => (IndexFormat::Uint16, both.flat_map(|index| (index as u16).to_ne_bytes()).collect()),
            Err(_) => (IndexFormat::Uint32, both.flat_map(u32::to_ne_bytes).collect()),
        };
        let turned = if mesh.topology() == Topology::Triangles { count..2 * count } else { 0..count };
        Ok(Self {
            windings: [0..count, turned],
            index_format,
            topology: match mesh.topology() {
                Topology::Triangles => PrimitiveTopology::TriangleList,
                Topology::Lines => PrimitiveTopology::LineList,
                Topology::Points => PrimitiveTopology::PointList,
            },
            vertices: buffer(
                device,
                "vertices",
                bytemuck::cast_slice(mesh.vertices()),
                BufferUsages::VERTEX,
            )?,
            indices: buffer(device, "indices", &indices, BufferUsages::INDEX)?,
            streams: match streams::pack(mesh) {
                Some(words) => bind_streams(device, executor, &words)?,
                None => no_streams.clone(),
            },
        })
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), self.index_format);
        // Rigid meshes share one group, and wgpu skips setting what is set already.
        pass.set_bind_group(STREAMS_GROUP, &self.streams, &[]);
    }

    /// `flipped` is whether a pose or a mirror turns its triangles over.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, flipped: bool, instances: Range<u32>) {
        pass.draw_indexed(self.windings[usize::from(flipped)].clone(), 0, instances);
    }
}

fn turned_over(mesh: &Mesh) -> impl Iterator<Item = u32> {
    let triangles = if mesh.topology() == Topology::Triangles { mesh.indices().as_chunks().0 } else { &[] };
    triangles.iter().flat_map(|&[first, second, third]| [first, third, second])
}

/// An empty header, and the one word that a binding needs.
pub(super) fn no_streams(
    device: &wgpu::Device,
    executor: &mut Executor,
) -> Result<wgpu::BindGroup, AssetError> {
    bind_streams(device, executor, &[0; 4])
}

fn bind_streams(
    device: &wgpu::Device,
    executor: &mut Executor,
    words: &[u32],
) -> Result<wgpu::BindGroup, AssetError> {
    let streams = buffer(device, "streams", bytemuck::cast_slice(words), BufferUsages::STORAGE)?;
    Ok(executor.bind_group(&OPAQUE, STREAMS_GROUP, &[("streams", streams.as_entire_binding())])?)
}

fn buffer(
    device: &wgpu::Device,
    label: &str,
    contents: &[u8],
    usage: BufferUsages,
) -> Result<wgpu::Buffer, AssetError> {
    let (bytes, limits) = (contents.len() as u64, device.limits());
    let most = if usage == BufferUsages::STORAGE {
        limits.max_storage_buffer_binding_size
    } else {
        limits.max_buffer_size
    };
    if bytes > most {
        return Err(AssetError::MeshTooLarge { bytes, most });
    }
    Ok(device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: Some(label), contents, usage }))
}
