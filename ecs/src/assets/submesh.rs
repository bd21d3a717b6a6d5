//! Copies vertices between meshes, with all their streams.

use foldhash::HashMap;
use glam::Vec3;

use super::{
    mesh::Mesh,
    streams::{Influence, MorphTarget, SparseMorphTarget, SurfaceOffset},
};

/// One vertex of a mesh, by its index.
type Source<'a> = (&'a Mesh, usize);

impl Mesh {
    /// A mesh of some primitives over this one's [`vertices`](Self::vertices), in the order given. It has only the
    /// vertices that they use, with their influences, morph offsets and sway, and no levels of detail.
    ///
    /// # Panics
    /// If the indices are out of range, or are not one or more whole primitives.
    pub fn submesh(&self, indices: &[u32]) -> Self {
        let (mut sources, mut new_indices) = (Vec::new(), HashMap::default());
        let renumber = |&index: &u32| {
            *new_indices.entry(index).or_insert_with(|| {
                sources.push((self, index as usize));
                sources.len() as u32 - 1
            })
        };
        let indices = indices.iter().map(renumber).collect();
        let remap = |target: &SparseMorphTarget| target.remapped(|index| new_indices.get(&index).copied());
        self.gather(&sources, indices, self.morph_targets().iter().map(remap).collect()).without_lods()
    }

    /// This mesh, with another's vertices after its own and within its bounds. Both have the same kinds of streams.
    pub(super) fn with_vertices_of(&self, other: &Self) -> Self {
        let all = |mesh| (0..Self::vertex_count(mesh)).map(move |index| (mesh, index));
        let sources: Vec<_> = all(self).chain(all(other)).collect();
        let pairs = self.morph_targets().iter().zip(other.morph_targets());
        let targets = pairs.map(|(first, second)| joined(first, second, self.vertex_count() as u32));
        let mut both = self.gather(&sources, self.indices().to_vec(), targets.collect());
        (both.bounds, both.lods.id) = (self.bounds.union(other.bounds), self.lods.id);
        both
    }

    /// Whether two vertices are the same in every stream.
    pub(super) fn vertices_equal(&self, a: u32, b: u32) -> bool {
        let offsets = |target: &SparseMorphTarget, vertex: u32| {
            let row = target.vertices.binary_search(&vertex).ok()?;
            Some(target.offsets.lists().map(|list| list.get(row).copied()))
        };
        let streams = |index: u32| {
            let index = index as usize;
            (self.vertex(index), self.influences().nth(index), self.sway().get(index))
        };
        streams(a) == streams(b)
            && self.surface_morphs().iter().all(|list| list.get(a as usize) == list.get(b as usize))
            && self.morph_targets().iter().all(|target| offsets(target, a) == offsets(target, b))
    }

    /// A mesh with this one's topology and kinds of streams.
    fn gather(&self, sources: &[Source<'_>], indices: Vec<u32>, targets: Vec<SparseMorphTarget>) -> Self {
        let vertices = sources.iter().map(|&(mesh, index)| mesh.vertex(index)).collect();
        let mut gathered =
            Self::of(self.topology(), vertices, indices).unwrap_or_else(|error| panic!("{error}"));
        gathered.streams.sway =
            sources.iter().filter_map(|&(mesh, index)| mesh.sway().get(index)).copied().collect();
        if self.influences().len() > 0 {
            gathered = gathered.with_influences(gather_influences(sources)).expect("they were valid");
        }
        let surface_morphs = (0..targets.len()).map(|target| surface_offsets(sources, target)).collect();
        let gathered = gathered.with_sparse_morph_targets(targets);
        gathered.and_then(|mesh| mesh.with_surface_morphs(surface_morphs)).expect("they were valid")
    }
}

/// Pads each vertex's influences to the same number.
fn gather_influences(sources: &[Source<'_>]) -> Vec<Influence> {
    let lists = sources.iter().map(|&(mesh, index)| mesh.influences().nth(index).unwrap_or_default());
    let each = lists.clone().map(<[_]>::len).max().unwrap_or(0);
    lists.flat_map(|list| (0..each).map(|place| list.get(place).copied().unwrap_or_default())).collect()
}

/// One morph target's offsets of the sources' colours and coordinates, or nothing if none has any.
fn surface_offsets(sources: &[Source<'_>], target: usize) -> Vec<SurfaceOffset> {
    let offsets =
        sources.iter().map(|&(mesh, vertex)| mesh.surface_morphs().get(target)?.get(vertex).copied());
    if offsets.clone().all(|offset| offset.is_none()) {
        Vec::new()
    } else {
        offsets.map(Option::unwrap_or_default).collect()
    }
}

/// One target of two meshes, of which the second's vertices start at `start`.
fn joined(first: &SparseMorphTarget, second: &SparseMorphTarget, start: u32) -> SparseMorphTarget {
    let later = second.vertices.iter().map(|vertex| start + vertex);
    let vertices: Vec<_> = first.vertices.iter().copied().chain(later).collect();
    let [positions, normals, tangents] = std::array::from_fn(|list| {
        let (mut offsets, more) = (first.offsets.lists()[list].to_vec(), second.offsets.lists()[list]);
        if offsets.len() + more.len() > 0 {
            offsets.resize(vertices.len() - more.len(), Vec3::ZERO);
            offsets.extend(more);
        }
        offsets
    });
    SparseMorphTarget { vertices, offsets: MorphTarget { positions, normals, tangents } }
}
