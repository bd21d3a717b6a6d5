//! Indexed triangles.

use std::sync::OnceLock;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::{Facet, facets};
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
}

/// Triangles whose front sides run counter-clockwise.
#[derive(Clone, Debug)]
pub struct Mesh {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
    bounds: Aabb,
    reach: f32,
    facets: OnceLock<Vec<Facet>>,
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
}

impl Mesh {
    /// Takes three indices a triangle.
    pub fn new(vertices: Vec<Vertex>, indices: Vec<u32>) -> Result<Self, MeshError> {
        if let Some(&index) = indices.iter().find(|&&index| index as usize >= vertices.len()) {
            return Err(MeshError::IndexOutOfRange { index, vertices: vertices.len() });
        }
        if let Some(vertex) = vertices.iter().position(|vertex| !vertex.position.is_finite()) {
            return Err(MeshError::NotFinite(vertex));
        }
        let bounds = Aabb::around(indices.iter().map(|&index| vertices[index as usize].position))
            .filter(|_| indices.len().is_multiple_of(3))
            .ok_or(MeshError::NotTriangles(indices.len()))?;
        Ok(Self { vertices, indices, bounds, reach: bounds.reach(), facets: OnceLock::new() })
    }

    /// As given.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// As given.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// Holds every triangle.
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
