//! Uploads meshes into the geometry pools: splits those that are too large, packs them on all threads, and copies them.

use std::{borrow::Cow, sync::OnceLock};

use bytemuck::cast_slice;
use foldhash::HashMap;
use rayon::prelude::*;
use specula_ecs::{Mesh, Topology};
use specula_framegraph::{Error, Executor};
use wgpu::{BufferUsages, IndexFormat, PrimitiveTopology, util::DeviceExt};

use super::{
    mesh::{BufferKey, GeometryBuffers, GpuMesh, Part},
    pool::{Place, Pool},
    solid::is_solid,
    streams,
    vertex::{self, Attributes, Extras},
};
use crate::shader::GBUFFER;

/// The bind group of a mesh's deformation streams.
pub(crate) const STREAMS_GROUP: u32 = 3;
/// Meshes are packed about this many vertices at a time, which bounds the memory that it takes.
const VERTICES_AT_ONCE: usize = 1 << 18;

/// One primitive of a mesh needs a buffer of more bytes than the device allows.
#[derive(Debug)]
pub(super) struct TooLarge {
    pub bytes: u64,
    pub most: u64,
}

pub(super) struct GeometryPools {
    device: wgpu::Device,
    /// Without extras, and with.
    vertices: [Pool; 2],
    /// In 32-bit words.
    indices: Pool,
}

/// A mesh that fits the device's buffers, or a piece of one that does not.
struct Piece<'m> {
    mesh: Cow<'m, Mesh>,
    /// The level that its own level 0 stands for.
    first_level: usize,
    extras: bool,
    streams: Option<Vec<u32>>,
    /// For each vertex, the first with its position.
    welded: Option<Vec<u32>>,
}

impl GeometryPools {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let strides: [&[u64]; 2] = [&vertex::STRIDES[..2], &vertex::STRIDES];
        Self {
            device: device.clone(),
            vertices: strides.map(|strides| Pool::new(device, queue, BufferUsages::VERTEX, strides)),
            indices: Pool::new(device, queue, BufferUsages::INDEX, &[4]),
        }
    }

    /// Uploads meshes together, so that the pools grow once.
    pub fn upload(
        &mut self,
        executor: &mut Executor,
        meshes: &[&Mesh],
    ) -> Result<Vec<Result<GpuMesh, TooLarge>>, Error> {
        let prepared: Vec<_> =
            meshes.par_iter().map(|mesh| Ok((self.split(mesh)?, is_solid(mesh)))).collect();
        let (mut uploaded, mut writes) = (Vec::new(), Vec::new());
        for (mesh, prepared) in meshes.iter().zip(prepared) {
            let (pieces, solid) = match prepared {
                Ok(prepared) => prepared,
                Err(too_large) => {
                    uploaded.push(Err(too_large));
                    continue;
                }
            };
            let (mut parts, mut allocations) = (Vec::new(), Vec::new());
            for piece in pieces {
                let vertices =
                    self.vertices[usize::from(piece.extras)].allocate(piece.mesh.vertices().len() as u32);
                let indices = self.indices.allocate(piece.index_words() as u32);
                let places = [vertices.place(), indices.place()];
                parts.extend(self.parts_of(executor, &piece, places)?);
                writes.push((piece, places));
                allocations.extend([vertices, indices]);
            }
            uploaded.push(Ok(GpuMesh {
                topology: match mesh.topology() {
                    Topology::Triangles => PrimitiveTopology::TriangleList,
                    Topology::Lines => PrimitiveTopology::LineList,
                    Topology::Points => PrimitiveTopology::PointList,
                },
                bounds: mesh.bounds(),
                solid,
                parts,
                reordered: mesh.is_reordered(),
                authored: OnceLock::new(),
                _allocations: allocations,
            }));
        }
        self.pools().for_each(Pool::fit);
        let mut rest = &writes[..];
        while !rest.is_empty() {
            let mut total = 0;
            let has_room = |(piece, _): &&(Piece<'_>, _)| {
                let before = total;
                total += piece.mesh.vertices().len();
                before < VERTICES_AT_ONCE
            };
            let some;
            (some, rest) = rest.split_at(rest.iter().take_while(has_room).count());
            let packed: Vec<_> = some.par_iter().map(|(piece, _)| piece.pack()).collect();
            for ((piece, [vertices, indices]), (streams, index_bytes)) in some.iter().zip(packed) {
                for (stream, bytes) in streams.iter().enumerate() {
                    self.vertices[usize::from(piece.extras)].write(*vertices, stream, bytes);
                }
                self.indices.write(*indices, 0, &index_bytes);
            }
        }
        self.pools().for_each(Pool::flush);
        Ok(uploaded)
    }

    /// Gives back the memory of meshes that were dropped, and returns the buffers that hold the others.
    pub fn buffers(&mut self) -> GeometryBuffers {
        self.pools().for_each(Pool::fit);
        GeometryBuffers { vertices: self.vertices.each_ref().map(Pool::pages), indices: self.indices.pages() }
    }

    /// For meshes that nothing deforms: an empty header, and the one word that a binding needs.
    pub fn no_streams(&self, executor: &mut Executor) -> Result<wgpu::BindGroup, Error> {
        self.bind_streams(executor, 0, &[0; 8])
    }

    fn pools(&mut self) -> impl Iterator<Item = &mut Pool> {
        self.vertices.iter_mut().chain([&mut self.indices])
    }

    /// The mesh itself if it fits, and otherwise each of its levels in pieces.
    fn split<'m>(&self, mesh: &'m Mesh) -> Result<Vec<Piece<'m>>, TooLarge> {
        let whole = Piece::new(Cow::Borrowed(mesh), 0);
        if self.check(&whole).is_ok() {
            return Ok(vec![whole]);
        }
        let corners = match mesh.topology() {
            Topology::Triangles => 3,
            Topology::Lines => 2,
            Topology::Points => 1,
        };
        let mut pieces = Vec::new();
        let mut waiting: Vec<_> =
            (0..mesh.lod_count()).rev().map(|level| (level, mesh.lod_indices(level))).collect();
        while let Some((level, indices)) = waiting.pop() {
            let piece = Piece::new(Cow::Owned(mesh.submesh(indices)), level);
            match self.check(&piece) {
                Ok(()) => pieces.push(piece),
                Err(too_large) if indices.len() == corners => return Err(too_large),
                Err(_) => {
                    let (first, second) = indices.split_at(indices.len() / corners / 2 * corners);
                    waiting.extend([(level, second), (level, first)]);
                }
            }
        }
        Ok(pieces)
    }

    fn check(&self, piece: &Piece<'_>) -> Result<(), TooLarge> {
        let stream_words = piece.streams.as_ref().map_or(0, |words| 1 + words.len());
        let needs = [
            (piece.mesh.vertices().len(), u64::from(self.vertices[1].page_limit()), vertex::STRIDES[1]),
            (piece.index_words(), u64::from(self.indices.page_limit()), 4),
            (stream_words, self.device.limits().max_storage_buffer_binding_size / 4, 4),
        ];
        let excess = needs.into_iter().find(|&(count, most, _)| count as u64 > most);
        excess.map_or(Ok(()), |(count, most, size)| {
            Err(TooLarge { bytes: count as u64 * size, most: most * size })
        })
    }

    fn parts_of(
        &self,
        executor: &mut Executor,
        piece: &Piece<'_>,
        [vertices, indices]: [Place; 2],
    ) -> Result<Vec<Part>, Error> {
        let (first_vertex, index_format) = (vertices.start, piece.index_format());
        let streams = piece
            .streams
            .as_ref()
            .map(|words| self.bind_streams(executor, first_vertex, words))
            .transpose()?;
        let buffers = BufferKey {
            extras: piece.extras,
            index_format,
            vertex_page: vertices.page as u16,
            index_page: indices.page as u16,
        };
        let mut next = indices.start * (4 / index_format.byte_size());
        let mut take = |count: usize| {
            next += count as u32;
            next - count as u32..next
        };
        let parts = (0..piece.mesh.lod_count()).map(|level| {
            let indices = take(piece.mesh.lod_indices(level).len());
            Part {
                level: piece.first_level + level,
                buffers,
                streams: streams.clone(),
                base_vertex: first_vertex as i32,
                depth_indices: if piece.welded.is_some() { take(indices.len()) } else { indices.clone() },
                indices,
            }
        });
        Ok(parts.collect())
    }

    /// A shader's vertex index counts from the start of the page, so the streams begin with the mesh's first.
    fn bind_streams(
        &self,
        executor: &mut Executor,
        first_vertex: u32,
        words: &[u32],
    ) -> Result<wgpu::BindGroup, Error> {
        let streams = self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("streams"),
            contents: cast_slice(&[&[first_vertex], words].concat()),
            usage: BufferUsages::STORAGE,
        });
        executor.bind_group(&GBUFFER, STREAMS_GROUP, &[("streams", streams.as_entire_binding())])
    }
}

impl<'m> Piece<'m> {
    fn new(mesh: Cow<'m, Mesh>, first_level: usize) -> Self {
        let streams = streams::pack(&mesh);
        let welded = streams.is_none().then(|| weld_positions(&mesh)).flatten();
        Self { extras: mesh.vertices().iter().any(vertex::has_extras), streams, welded, first_level, mesh }
    }

    fn index_format(&self) -> IndexFormat {
        if u16::try_from(self.mesh.vertices().len()).is_ok() {
            IndexFormat::Uint16
        } else {
            IndexFormat::Uint32
        }
    }

    fn index_words(&self) -> usize {
        let indices: usize = (0..self.mesh.lod_count()).map(|level| self.mesh.lod_indices(level).len()).sum();
        (indices * (1 + usize::from(self.welded.is_some())) * self.index_format().byte_size() as usize)
            .div_ceil(4)
    }

    /// The bytes of each vertex stream, and those of the indices: level after level, each followed by its welded form.
    fn pack(&self) -> (Vec<Vec<u8>>, Vec<u8>) {
        fn stream<T: bytemuck::Pod>(mesh: &Mesh, convert: impl Fn(&specula_ecs::Vertex) -> T) -> Vec<u8> {
            let mut bytes = Vec::with_capacity(mesh.vertices().len() * size_of::<T>());
            mesh.vertices()
                .iter()
                .for_each(|vertex| bytes.extend_from_slice(bytemuck::bytes_of(&convert(vertex))));
            bytes
        }
        let mesh = &*self.mesh;
        let mut streams =
            vec![stream(mesh, |vertex| vertex.position), stream(mesh, |vertex| Attributes::from(vertex))];
        streams.extend(self.extras.then(|| stream(mesh, |vertex| Extras::from(vertex))));

        let (mut bytes, width) =
            (Vec::with_capacity(4 * self.index_words()), self.index_format().byte_size() as usize);
        for indices in (0..mesh.lod_count()).map(|level| mesh.lod_indices(level)) {
            let welded =
                self.welded.iter().flat_map(|first| indices.iter().map(|&index| first[index as usize]));
            indices
                .iter()
                .copied()
                .chain(welded)
                .for_each(|index| bytes.extend_from_slice(&index.to_le_bytes()[..width]));
        }
        bytes.resize(4 * self.index_words(), 0);
        (streams, bytes)
    }
}

/// Maps each vertex to the first with its position, if that leaves at most two thirds of them, as on flat-shaded meshes.
fn weld_positions(mesh: &Mesh) -> Option<Vec<u32>> {
    let (mut firsts, most) = (HashMap::default(), mesh.vertices().len() * 2 / 3);
    let first = |(index, vertex): (u32, &specula_ecs::Vertex)| {
        let first = *firsts.entry(vertex.position.to_array().map(f32::to_bits)).or_insert(index);
        (firsts.len() <= most).then_some(first)
    };
    (0..).zip(mesh.vertices()).map(first).collect()
}
