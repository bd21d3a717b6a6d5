//! A mesh on the GPU.

use std::ops::Range;

use specula_ecs::{Mesh, Topology, Vertex};
use specula_framegraph::{Error, Executor};
use wgpu::{BufferUsages, IndexFormat, PrimitiveTopology, util::DeviceExt};

use super::{pages::Pages, solid::is_solid, streams};
use crate::shader::GBUFFER;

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
    /// From outside, its back faces never show.
    pub solid: bool,
    pub buffers: MeshBuffers,
    first_vertex: i32,
    /// Its indices as they are given, and turned over. So a mirror needs no pipelines of its own, which are slow to make.
    windings: [Range<u32>; 2],
}

/// What a draw binds. Meshes may share it.
#[derive(PartialEq)]
pub(crate) struct MeshBuffers {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    index_format: IndexFormat,
    streams: wgpu::BindGroup,
}

/// A mesh needs a buffer of more bytes than the device allows.
#[derive(Debug)]
pub(super) struct TooLarge {
    pub bytes: u64,
    pub most: u64,
}

/// Uploads meshes that arrive together.
pub(super) struct MeshUploader<'d> {
    device: &'d wgpu::Device,
    no_streams: &'d wgpu::BindGroup,
    vertices: Pages<'d>,
    indices: Pages<'d>,
}

impl<'d> MeshUploader<'d> {
    pub fn new(device: &'d wgpu::Device, queue: &'d wgpu::Queue, no_streams: &'d wgpu::BindGroup) -> Self {
        let [vertices, indices] =
            [BufferUsages::VERTEX, BufferUsages::INDEX].map(|usage| Pages::new(device, queue, usage));
        Self { device, no_streams, vertices, indices }
    }

    pub fn upload(
        &mut self,
        executor: &mut Executor,
        mesh: &Mesh,
    ) -> Result<Result<GpuMesh, TooLarge>, Error> {
        let (device, vertices) = (self.device, bytemuck::cast_slice(mesh.vertices()));
        let (index_format, indices) = pack_indices(mesh);
        let (words, limits) = (streams::pack(mesh), device.limits());
        let needs = [
            (size_of_val(vertices), limits.max_buffer_size),
            (indices.len(), limits.max_buffer_size),
            (words.as_deref().map_or(0, size_of_val), limits.max_storage_buffer_binding_size),
        ];
        if let Some((bytes, most)) = needs.into_iter().find(|&(bytes, most)| bytes as u64 > most) {
            return Ok(Err(TooLarge { bytes: bytes as u64, most }));
        }
        let (streams, (vertices, vertex_start)) = match words {
            // Streams are read by a vertex's number, which counts from the start of the buffer.
            Some(words) => (
                bind_streams(device, executor, &words)?,
                (buffer(device, "vertices", vertices, BufferUsages::VERTEX), 0),
            ),
            None => (self.no_streams.clone(), self.vertices.add(vertices)),
        };
        let (indices, index_start) = self.indices.add(&indices);
        let (first, count) = (index_start as u32 / index_format.byte_size(), mesh.indices().len() as u32);
        let turned = if mesh.topology() == Topology::Triangles { first + count } else { first };
        Ok(Ok(GpuMesh {
            topology: match mesh.topology() {
                Topology::Triangles => PrimitiveTopology::TriangleList,
                Topology::Lines => PrimitiveTopology::LineList,
                Topology::Points => PrimitiveTopology::PointList,
            },
            solid: is_solid(mesh),
            buffers: MeshBuffers { vertices, indices, index_format, streams },
            first_vertex: (vertex_start / size_of::<Vertex>() as u64) as i32,
            windings: [first, turned].map(|first| first..first + count),
        }))
    }
}

impl GpuMesh {
    /// `flipped` is whether a pose or a mirror turns its triangles over.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, flipped: bool, instances: Range<u32>) {
        pass.draw_indexed(self.windings[usize::from(flipped)].clone(), self.first_vertex, instances);
    }
}

impl MeshBuffers {
    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), self.index_format);
        // Rigid meshes share one group, and wgpu skips setting what is set already.
        pass.set_bind_group(STREAMS_GROUP, &self.streams, &[]);
    }
}

/// Both windings, in a whole number of words.
fn pack_indices(mesh: &Mesh) -> (IndexFormat, Vec<u8>) {
    let both = mesh.indices().iter().copied().chain(turned_over(mesh));
    let (format, mut bytes): (_, Vec<u8>) = match u16::try_from(mesh.vertices().len()) {
        Ok(_) => (IndexFormat::Uint16, both.flat_map(|index| (index as u16).to_ne_bytes()).collect()),
        Err(_) => (IndexFormat::Uint32, both.flat_map(u32::to_ne_bytes).collect()),
    };
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    (format, bytes)
}

fn turned_over(mesh: &Mesh) -> impl Iterator<Item = u32> {
    let triangles = if mesh.topology() == Topology::Triangles { mesh.indices().as_chunks().0 } else { &[] };
    triangles.iter().flat_map(|&[first, second, third]| [first, third, second])
}

/// An empty header, and the one word that a binding needs.
pub(super) fn no_streams(device: &wgpu::Device, executor: &mut Executor) -> Result<wgpu::BindGroup, Error> {
    bind_streams(device, executor, &[0; 4])
}

fn bind_streams(
    device: &wgpu::Device,
    executor: &mut Executor,
    words: &[u32],
) -> Result<wgpu::BindGroup, Error> {
    let streams = buffer(device, "streams", bytemuck::cast_slice(words), BufferUsages::STORAGE);
    executor.bind_group(&GBUFFER, STREAMS_GROUP, &[("streams", streams.as_entire_binding())])
}

fn buffer(device: &wgpu::Device, label: &str, contents: &[u8], usage: BufferUsages) -> wgpu::Buffer {
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: Some(label), contents, usage })
}
