//! Uploads meshes into the geometry pools: splits those that are too large, packs them on all threads, and copies them.

use std::{
    borrow::Cow,
    ops::Range,
    sync::{Arc, OnceLock},
};

use bytemuck::{bytes_of, cast_slice};
use rayon::prelude::*;
use specula_ecs::{Mesh, Topology, assets::EditLog};
use specula_framegraph::{Error, Executor};
use wgpu::{BufferUsages, IndexFormat, PrimitiveTopology};

use super::{
    mesh::{BufferKey, GeometryBuffers, GpuMesh, Part},
    pool::{Pool, PoolOffset},
    solid::is_solid,
    spares::Spares,
    streams,
    upload_queue::UploadQueue,
    vertex::{self, Attributes, Extras},
    weld,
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

pub(super) type MeshUpload = Result<GpuMesh, TooLarge>;

pub(super) struct GeometryPools {
    queue: UploadQueue,
    /// The pools for vertices without the extras stream, and with it.
    vertices: [Pool; 2],
    /// Its elements are 32-bit words.
    indices: Pool,
}

/// A mesh that fits the device's buffers, or a piece of one that does not.
struct Piece<'m> {
    mesh: Cow<'m, Mesh>,
    /// The level of the whole mesh that the piece's level 0 belongs to.
    first_level: usize,
    extras: bool,
    streams: Option<Vec<u32>>,
    /// For each vertex, the first with its position.
    welded: Option<Vec<u32>>,
}

impl GeometryPools {
    pub fn new(queue: &UploadQueue) -> Self {
        let strides: [&[u64]; 2] = [&vertex::STRIDES[..2], &vertex::STRIDES];
        Self {
            queue: queue.clone(),
            vertices: strides.map(|strides| Pool::new(queue, BufferUsages::VERTEX, strides)),
            indices: Pool::new(queue, BufferUsages::INDEX, &[4]),
        }
    }

    /// Uploads meshes together, so that the pools grow once.
    pub fn upload(&mut self, executor: &mut Executor, meshes: &[&Mesh]) -> Result<Vec<MeshUpload>, Error> {
        // A dynamic mesh may open up with any write.
        let prepare = |mesh| Ok((self.split(mesh)?, mesh.edits().is_none() && is_solid(mesh)));
        let prepared: Vec<_> = meshes.par_iter().copied().map(prepare).collect();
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
            let is_whole = matches!(pieces[..], [Piece { mesh: Cow::Borrowed(_), .. }]);
            for piece in pieces {
                let vertices =
                    self.vertices[usize::from(piece.extras)].allocate(piece.mesh.vertex_count() as u32);
                let indices = self.indices.allocate(piece.index_words() as u32);
                let offsets = [vertices.offset(), indices.offset()];
                parts.extend(self.parts_of(executor, &piece, offsets)?);
                writes.push((piece, offsets));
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
                allocations,
                stamp: mesh.edits().filter(|_| is_whole).map(EditLog::stamp),
            }));
        }
        self.pools().for_each(Pool::fit);
        let mut rest = &writes[..];
        while !rest.is_empty() {
            let mut total = 0;
            let has_room = |(piece, _): &&(Piece<'_>, _)| {
                let before = total;
                total += piece.mesh.vertex_count();
                before < VERTICES_AT_ONCE
            };
            let batch;
            (batch, rest) = rest.split_at(rest.iter().take_while(has_room).count());
            let packed: Vec<_> = batch
                .par_iter()
                .map(|(piece, _)| {
                    (
                        pack_vertices(&piece.mesh, 0..piece.mesh.vertex_count(), piece.extras),
                        piece.pack_indices(),
                    )
                })
                .collect();
            for ((piece, [vertices, indices]), (streams, index_bytes)) in batch.iter().zip(packed) {
                self.vertices[usize::from(piece.extras)].write(*vertices, &streams);
                self.indices.write(*indices, &[index_bytes]);
            }
        }
        self.pools().for_each(Pool::flush);
        Ok(uploaded)
    }

    /// Updates an earlier copy of a dynamic mesh with the vertices that have changed, unless it needs a whole upload.
    pub fn write_vertices(
        &mut self,
        mesh: &Mesh,
        previous: Arc<MeshUpload>,
        spares: &mut Spares<MeshUpload>,
    ) -> Option<GpuMesh> {
        let (edits, stamp) = (mesh.edits()?, Result::as_ref(&previous).ok()?.stamp?);
        let (Ok(spare), ranges) = spares.exchange(previous, stamp, edits)? else { return None };
        let (extras, first) = (spare.parts[0].buffers.extras, spare.allocations[0].offset());
        let written = || ranges.iter().cloned().flatten();
        let lacks_extras = !extras && written().any(|index| vertex::has_extras(&mesh.vertex(index)));
        if lacks_extras || written().count() > mesh.vertex_count() {
            return None;
        }
        let pool = &mut self.vertices[usize::from(extras)];
        for range in ranges {
            let offset = PoolOffset { start: first.start + range.start as u32, ..first };
            pool.write(offset, &pack_vertices(mesh, range, extras));
        }
        pool.flush();
        Some(GpuMesh { bounds: mesh.bounds(), stamp: Some(edits.stamp()), ..spare })
    }

    /// Releases the memory of meshes that were dropped, and returns the buffers that hold the others.
    pub fn buffers(&mut self) -> GeometryBuffers {
        self.pools().for_each(Pool::fit);
        GeometryBuffers { vertices: self.vertices.each_ref().map(Pool::pages), indices: self.indices.pages() }
    }

    /// The bind group for meshes that nothing deforms: an empty header, and the one word that a binding needs.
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
            (piece.mesh.vertex_count(), u64::from(self.vertices[1].page_limit()), vertex::STRIDES[1]),
            (piece.index_words(), u64::from(self.indices.page_limit()), 4),
            (stream_words, self.queue.device.limits().max_storage_buffer_binding_size / 4, 4),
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
        [vertices, indices]: [PoolOffset; 2],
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
        let words = [&[first_vertex], words].concat();
        let streams = self.queue.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("streams"),
            size: size_of_val(&words[..]) as u64,
            usage: BufferUsages::STORAGE | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        self.queue.write_buffer(&streams, 0, cast_slice(&words));
        executor.bind_group(&GBUFFER, STREAMS_GROUP, &[("streams", streams.as_entire_binding())])
    }
}

impl<'m> Piece<'m> {
    fn new(mesh: Cow<'m, Mesh>, first_level: usize) -> Self {
        let streams = streams::pack(&mesh);
        let welded = (streams.is_none() && mesh.edits().is_none()).then(|| weld_positions(&mesh)).flatten();
        let extras = mesh.iter_vertices().any(|vertex| vertex::has_extras(&vertex));
        Self { mesh, first_level, extras, streams, welded }
    }

    fn index_format(&self) -> IndexFormat {
        if u16::try_from(self.mesh.vertex_count()).is_ok() {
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

    /// The index bytes: level after level, each followed by its welded form.
    fn pack_indices(&self) -> Vec<u8> {
        let mesh = &*self.mesh;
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
        bytes
    }
}

/// An upper bound on the bytes of a mesh's upload, or `None` while its levels of detail are being built.
pub(super) fn max_bytes(mesh: &Mesh) -> Option<u64> {
    let indices: usize = (0..mesh.built_lods()?.len()).map(|level| mesh.lod_indices(level).len()).sum();
    let vertices = mesh.vertex_count() as u64 * vertex::STRIDES.iter().sum::<u64>();
    Some(vertices + (2 * size_of::<u32>() * indices + streams::max_bytes(mesh)) as u64)
}

/// The bytes of each vertex stream.
fn pack_vertices(mesh: &Mesh, range: Range<usize>, extras: bool) -> Vec<Vec<u8>> {
    let strides = &vertex::STRIDES[..2 + usize::from(extras)];
    let mut streams: Vec<_> =
        strides.iter().map(|&stride| Vec::with_capacity(stride as usize * range.len())).collect();
    for vertex in range.map(|index| mesh.vertex(index)) {
        streams[0].extend_from_slice(bytes_of(&vertex.position));
        streams[1].extend_from_slice(bytes_of(&Attributes::from(&vertex)));
        if extras {
            streams[2].extend_from_slice(bytes_of(&Extras::from(&vertex)));
        }
    }
    streams
}

/// Maps each vertex to the first with its position, if that leaves at most two thirds of them, as on flat-shaded meshes.
fn weld_positions(mesh: &Mesh) -> Option<Vec<u32>> {
    let (mut distinct, most) = (0, mesh.vertex_count() * 2 / 3);
    let within_limit = |(index, first): (u32, u32)| {
        distinct += usize::from(index == first);
        (distinct <= most).then_some(first)
    };
    weld::by_position(mesh).map(within_limit).collect()
}
