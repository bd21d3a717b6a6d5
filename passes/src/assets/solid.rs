//! Detects closed meshes whose back faces can be culled, since they never show from outside.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use glam::Vec3;
use specula_ecs::{Mesh, Topology};

/// Whether a mesh is closed, and all of it faces away from its centroid, as a box, a ball or a rock does.
/// Then a ray from outside meets a front face first.
pub(super) fn is_solid(mesh: &Mesh) -> bool {
    let positions = || mesh.iter_vertices().map(|vertex| vertex.position);
    let centroid = positions().sum::<Vec3>() / mesh.vertex_count() as f32;
    // Adding 0 makes -0 the same point as 0.
    let hash = |edge: [Vec3; 2]| {
        FixedState::default().hash_one(edge.map(|end| (end + 0.0).to_array().map(f32::to_bits)))
    };
    // In a closed mesh each edge is walked once each way, so these cancel.
    let mut open_edges = 0u64;
    let outward = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| mesh.vertex(index as usize).position);
        for [from, to] in [[a, b], [b, c], [c, a]] {
            open_edges = open_edges.wrapping_add(hash([from, to])).wrapping_sub(hash([to, from]));
        }
        (b - a).cross(c - a).dot(a - centroid) >= 0.0
    };
    mesh.topology() == Topology::Triangles
        && mesh.indices().as_chunks().0.iter().all(outward)
        && open_edges == 0
}

#[test]
fn only_closed_meshes_that_face_outward_are_solid() {
    let cube = Mesh::cube();
    let rebuilt = |indices: Vec<u32>| is_solid(&Mesh::new(cube.vertices().to_vec(), indices).unwrap());
    assert!(is_solid(&cube) && is_solid(&Mesh::uv_sphere(32, 18)) && !is_solid(&Mesh::quad()));
    assert!(!rebuilt(cube.indices()[3..].to_vec()), "it has a hole");
    assert!(!rebuilt(cube.indices().iter().rev().copied().collect()), "it is inside out");
}
