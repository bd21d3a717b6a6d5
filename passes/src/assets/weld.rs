//! Finds the vertices of a mesh that share a position.

use foldhash::HashMap;
use glam::Vec3;
use specula_ecs::Mesh;

/// A position's bits, with -0 as 0.
pub(super) fn position_key(position: Vec3) -> [u32; 3] {
    (position + 0.0).to_array().map(f32::to_bits)
}

/// Each vertex's index, and that of the first vertex with its position.
pub(super) fn by_position(mesh: &Mesh) -> impl Iterator<Item = (u32, u32)> {
    let mut firsts = HashMap::default();
    let vertices = (0..).zip(mesh.iter_vertices());
    vertices
        .map(move |(index, vertex)| (index, *firsts.entry(position_key(vertex.position)).or_insert(index)))
}
