//! The two forms of a mesh's vertices in main memory: whole [`Vertex`] structs, or one array for each attribute.

use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, bytes_of};
use glam::{Vec2, Vec3};

use super::vertex::Vertex;

/// A clone shares the vertices, so that a background job can take a mesh without copying it.
#[derive(Clone, Debug)]
pub(super) enum VertexStorage {
    Whole(Arc<Vec<Vertex>>),
    Compact(Arc<CompactVertices>),
}

#[derive(Debug)]
pub(super) struct CompactVertices {
    positions: Box<[Vec3]>,
    normals: Attribute<Vec3>,
    tangents: Attribute<[f32; 4]>,
    uvs: [Attribute<Vec2>; 2],
    third_uvs: Attribute<Vec2>,
    colors: Attribute<[f32; 4]>,
    /// Made by the first request for a slice.
    expanded: OnceLock<Vec<Vertex>>,
}

#[derive(Debug)]
enum Attribute<T> {
    Constant(T),
    Varying(Box<[T]>),
}

impl VertexStorage {
    pub fn len(&self) -> usize {
        match self {
            Self::Whole(vertices) => vertices.len(),
            Self::Compact(compact) => compact.positions.len(),
        }
    }

    #[inline]
    pub fn get(&self, index: usize) -> Vertex {
        match self {
            Self::Whole(vertices) => vertices[index],
            Self::Compact(compact) => Vertex {
                position: compact.positions[index],
                normal: compact.normals.get(index),
                tangent: compact.tangents.get(index),
                uv: [compact.uvs[0].get(index), compact.uvs[1].get(index)],
                third_uv: compact.third_uvs.get(index),
                color: compact.colors.get(index),
            },
        }
    }

    #[inline]
    pub fn position(&self, index: usize) -> Vec3 {
        match self {
            Self::Whole(vertices) => vertices[index].position,
            Self::Compact(compact) => compact.positions[index],
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Vertex> {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn as_slice(&self) -> &[Vertex] {
        match self {
            Self::Whole(vertices) => vertices,
            Self::Compact(compact) => compact.expanded.get_or_init(|| self.iter().collect()),
        }
    }

    pub fn as_mut_slice(&mut self) -> &mut [Vertex] {
        if let Self::Compact(_) = self {
            *self = Self::Whole(Arc::new(self.iter().collect()));
        }
        let Self::Whole(vertices) = self else { unreachable!("they have just been expanded") };
        Arc::make_mut(vertices).as_mut_slice()
    }

    pub fn compacted(&self) -> Self {
        let vertices = self.as_slice();
        Self::Compact(Arc::new(CompactVertices {
            positions: vertices.iter().map(|vertex| vertex.position).collect(),
            normals: Attribute::of(vertices, |vertex| vertex.normal),
            tangents: Attribute::of(vertices, |vertex| vertex.tangent),
            uvs: [0, 1].map(|set| Attribute::of(vertices, |vertex| vertex.uv[set])),
            third_uvs: Attribute::of(vertices, |vertex| vertex.third_uv),
            colors: Attribute::of(vertices, |vertex| vertex.color),
            expanded: OnceLock::new(),
        }))
    }
}

impl<T: Pod> Attribute<T> {
    fn of(vertices: &[Vertex], value: impl Fn(&Vertex) -> T) -> Self {
        let first = value(&vertices[0]);
        match vertices.iter().all(|vertex| bytes_of(&value(vertex)) == bytes_of(&first)) {
            true => Self::Constant(first),
            false => Self::Varying(vertices.iter().map(value).collect()),
        }
    }

    #[inline]
    fn get(&self, index: usize) -> T {
        match self {
            Self::Constant(value) => *value,
            Self::Varying(values) => values[index],
        }
    }
}
