//! A primitive's vertices and indices while they are being decoded.

use specula_ecs::Vertex;

pub(super) struct Geometry {
    pub vertices: Vec<Vertex>,
    /// For each vertex, its index in the file's accessors.
    pub origins: Vec<u32>,
    pub indices: Vec<u32>,
}
