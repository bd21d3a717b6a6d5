//! Indexed triangles, lines or points.

use std::sync::OnceLock;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use super::{Facet, facets, streams::Streams};
use crate::Aabb;

/// One corner of some triangles, with glTF's attributes.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// In the mesh's own space.
    pub position: Vec3,
    /// Zero stands for each triangle's own, which shades the mesh flat.
    pub normal: Vec3,
    /// Along +u, with the bitangent's sign last. Zero stands for the direction in which u grows.
    pub tangent: [f32; 4],
    /// Two sets, from the image's top left.
    pub uv: [Vec2; 2],
    /// Linear RGBA, which multiplies the material's.
    pub color: [f32; 4],
}

impl Vertex {
    /// A white vertex.
    pub fn new(position: Vec3, normal: Vec3, uv: Vec2) -> Self {
        Self { position, normal, tangent: [0.0; 4], uv: [uv; 2], color: [1.0; 4] }
    }

    /// Exporters leave NaN where a triangle has no area, and one would darken all that it touches.
    fn mend(&mut self) {
        let finite = |four: [f32; 4]| Some(four).filter(|&four| Vec4::from(four).is_finite());
        self.normal = if self.normal.is_finite() { self.normal } else { Vec3::ZERO };
        self.uv = self.uv.map(|uv| if uv.is_finite() { uv } else { Vec2::ZERO });
        self.tangent = finite(self.tangent).unwrap_or([0.0; 4]);
        self.color = finite(self.color).unwrap_or([1.0; 4]);
    }
}

/// What a mesh's indices make.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Topology {
    /// Of three indices each. Their front sides run counter-clockwise.
    #[default]
    Triangles,
    /// Of two indices each, and one pixel wide. Without normals they take no light.
    Lines,
    /// Of one pixel each. Without normals they take no light.
    Points,
}

/// Triangles, lines or points.
#[derive(Clone, Debug)]
pub struct Mesh {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
    topology: Topology,
    bounds: Aabb,
    reach: f32,
    facets: OnceLock<Vec<Facet>>,
    /// Boxed, so that the meshes which culling reads lie close together.
    pub(crate) streams: Box<Streams>,
}

/// Why vertices and indices make no mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says it")]
pub enum MeshError {
    #[error("{0} indices are not one or more whole triangles")]
    NotTriangles(usize),
    #[error("index {index} is out of range for {vertices} vertices")]
    IndexOutOfRange { index: u32, vertices: usize },
    #[error("the position of vertex {0} is not finite")]
    NotFinite(usize),
    #[error("{0} indices are not one or more whole lines")]
    NotLines(usize),
    #[error("there are no points")]
    NoPoints,
    #[error("{values} {stream} do not fit {vertices} vertices")]
    StreamLength { stream: &'static str, values: usize, vertices: usize },
    #[error("the {stream} of vertex {vertex} are not finite, or out of range")]
    StreamValue { stream: &'static str, vertex: usize },
}

impl Mesh {
    /// Takes three indices a triangle.
    pub fn new(vertices: Vec<Vertex>, indices: Vec<u32>) -> Result<Self, MeshError> {
        Self::of(Topology::Triangles, vertices, indices)
    }

    /// Takes a list of triangles, of lines or of points.
    ///
    /// Positions must be finite. Any other attribute that is not counts as left out: zero, or white.
    pub fn of(topology: Topology, mut vertices: Vec<Vertex>, indices: Vec<u32>) -> Result<Self, MeshError> {
        if let Some(&index) = indices.iter().find(|&&index| index as usize >= vertices.len()) {
            return Err(MeshError::IndexOutOfRange { index, vertices: vertices.len() });
        }
        if let Some(vertex) = vertices.iter().position(|vertex| !vertex.position.is_finite()) {
            return Err(MeshError::NotFinite(vertex));
        }
        vertices.iter_mut().for_each(Vertex::mend);
        let (corners, misfit) = match topology {
            Topology::Triangles => (3, MeshError::NotTriangles(indices.len())),
            Topology::Lines => (2, MeshError::NotLines(indices.len())),
            Topology::Points => (1, MeshError::NoPoints),
        };
        let bounds = Aabb::around(indices.iter().map(|&index| vertices[index as usize].position))
            .filter(|_| indices.len().is_multiple_of(corners))
            .ok_or(misfit)?;
        let (reach, facets, streams) = (bounds.reach(), OnceLock::new(), Box::default());
        Ok(Self { vertices, indices, topology, bounds, reach, facets, streams })
    }

    /// As given.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// As given.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// As given.
    pub fn topology(&self) -> Topology {
        self.topology
    }

    /// The indices in threes. Lines and points have none.
    pub fn triangles(&self) -> &[[u32; 3]] {
        if self.topology == Topology::Triangles { self.indices.as_chunks().0 } else { &[] }
    }

    /// Holds all of it, before it is deformed.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// The faces that can be mirrors, largest first. The first call takes time linear in the mesh.
    pub fn facets(&self) -> &[Facet] {
        self.facets.get_or_init(|| facets::find(self))
    }

    #[inline]
    pub(crate) fn reach(&self) -> f32 {
        self.reach
    }
}
