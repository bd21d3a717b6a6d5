//! A mesh on the GPU.

use specula_ecs::{Mesh, Vertex};
use wgpu::{BufferUsages, util::DeviceExt};

use super::AssetError;

pub(crate) const VERTEX_BUFFERS: &[Option<wgpu::VertexBufferLayout<'_>>] = &[Some(
    wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x4, 3 => Float32x4, 4 => Float32x4],
    },
)];

pub(crate) struct GpuMesh {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub index_count: u32,
}

impl GpuMesh {
    pub(super) fn new(device: &wgpu::Device, mesh: &Mesh) -> Result<Self, AssetError> {
        let buffer =
            |label, contents: &[u8], usage| match (contents.len() as u64, device.limits().max_buffer_size) {
                (bytes, most) if bytes > most => Err(AssetError::MeshTooLarge { bytes, most }),
                _ => Ok(device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                    label: Some(label),
                    contents,
                    usage,
                })),
            };
        Ok(Self {
            vertices: buffer("vertices", bytemuck::cast_slice(mesh.vertices()), BufferUsages::VERTEX)?,
            indices: buffer("indices", bytemuck::cast_slice(mesh.indices()), BufferUsages::INDEX)?,
            index_count: mesh.indices().len() as u32,
        })
    }
}
