//! Detects closed meshes whose back faces can be culled, since they never show from outside.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use petgraph::unionfind::UnionFind;
use specula_ecs::{Mesh, Topology};

use super::weld;

/// Whether a mesh is closed, and each of its connected parts faces outward. Then a ray from outside meets a front
/// face first. The parts may overlap, as a house's walls and balconies do.
pub(super) fn is_solid(mesh: &Mesh) -> bool {
    mesh.topology() == Topology::Triangles && is_closed(mesh) && all_volumes_are_positive(mesh)
}

/// In a closed mesh each edge is walked once each way, so the hashes of its edges cancel.
fn is_closed(mesh: &Mesh) -> bool {
    let hash = |edge: [[u32; 3]; 2]| FixedState::default().hash_one(edge);
    let edges = mesh.triangles().iter().flat_map(|triangle| {
        let [a, b, c] = triangle.map(|index| weld::position_key(mesh.vertex(index as usize).position));
        [[a, b], [b, c], [c, a]]
    });
    edges.fold(0u64, |open, [from, to]| open.wrapping_add(hash([from, to])).wrapping_sub(hash([to, from])))
        == 0
}

/// The signed volume of a closed part is negative if it faces inward, as a room does.
fn all_volumes_are_positive(mesh: &Mesh) -> bool {
    let mut parts = UnionFind::new(mesh.vertex_count());
    for (index, first) in weld::by_position(mesh) {
        parts.union(first, index);
    }
    for &[a, b, c] in mesh.triangles() {
        parts.union(a, b);
        parts.union(a, c);
    }
    let (parts, mut volumes) = (parts.into_labeling(), vec![0.0; mesh.vertex_count()]);
    let position = |index: u32| mesh.vertex(index as usize).position.as_dvec3();
    for triangle in mesh.triangles() {
        let part = parts[triangle[0] as usize];
        let [a, b, c] = triangle.map(|index| position(index) - position(part));
        volumes[part as usize] += a.cross(b).dot(c);
    }
    volumes.iter().all(|&volume| volume >= 0.0)
}

#[test]
fn only_closed_meshes_that_face_outward_are_solid() {
    let cube = Mesh::cube();
    let rebuilt = |indices: Vec<u32>| is_solid(&Mesh::new(cube.vertices().to_vec(), indices).unwrap());
    assert!(is_solid(&cube) && is_solid(&Mesh::uv_sphere(32, 18)) && !is_solid(&Mesh::quad()));
    assert!(!rebuilt(cube.indices()[3..].to_vec()), "it has a hole");
    assert!(!rebuilt(cube.indices().iter().rev().copied().collect()), "it is inside out");

    // A second cube of half the size, which pierces a corner of the first.
    let with_second = |indices: &mut dyn Iterator<Item = &u32>| {
        let moved = |vertex: &specula_ecs::Vertex| specula_ecs::Vertex {
            position: 0.5 * vertex.position + 0.5,
            ..*vertex
        };
        let vertices = cube.vertices().iter().copied().chain(cube.vertices().iter().map(moved));
        let indices =
            cube.indices().iter().copied().chain(indices.map(|index| index + cube.vertices().len() as u32));
        is_solid(&Mesh::new(vertices.collect(), indices.collect()).unwrap())
    };
    assert!(with_second(&mut cube.indices().iter()) && !with_second(&mut cube.indices().iter().rev()));
}
