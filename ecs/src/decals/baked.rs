//! A decal as triangles of its own, cut from its receiver's.

use glam::{Affine3A, Vec2, Vec3, Vec4};

use crate::{Mesh, Vertex};

/// In metres.
const LIFT: f32 = 0.002;

/// The triangles of `receiver` within a decal's box, lifted 2 mm along their normals. `None` if there are none.
///
/// Both poses are in the world. The mesh is in the receiver's own space, so it takes the receiver's pose.
/// Its coordinates run across the box from the top left, as seen along `forward`, and its vertices' alpha
/// fades as a projected decal does by `facing_cos`.
pub fn bake_decal(receiver: &Mesh, pose: Affine3A, decal: Affine3A, facing_cos: f32) -> Option<Mesh> {
    // Subtracting first keeps the precision of things that are far from the origin together.
    let box_from_mesh = Affine3A { translation: pose.translation - decal.translation, ..pose };
    let box_from_mesh = Affine3A::from_mat3(decal.matrix3.inverse().into()) * box_from_mesh;
    let (mesh_from_world, backward) = (pose.matrix3.inverse(), Vec3::from(decal.z_axis).normalize());
    let in_world = |normal: Vec3| (mesh_from_world.transpose() * normal).normalize_or_zero();
    let finish = |corner: &Corner| {
        let normal = in_world(corner.normal);
        let uv = corner.at.truncate() * Vec2::new(0.5, -0.5) + 0.5;
        let position = corner.position + mesh_from_world * normal * LIFT;
        let color = Vec4::ONE.with_w(facing(normal.dot(backward), facing_cos)).into();
        Vertex { color, ..Vertex::new(position, corner.normal.normalize_or_zero(), uv) }
    };

    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for triangle in receiver.triangles() {
        let corners @ [a, b, c] = triangle.map(|index| receiver.vertices()[index as usize]);
        let face = (b.position - a.position).cross(c.position - a.position);
        let corners = corners.map(|Vertex { position, normal, .. }| Corner {
            position,
            normal: normal.normalize_or(face.normalize_or_zero()),
            at: box_from_mesh.transform_point3(position),
        });
        let walls = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let polygon: Vec<_> = walls.fold(corners.to_vec(), clip).iter().map(finish).collect();
        if polygon.len() >= 3 && polygon.iter().any(|vertex| vertex.color[3] > 0.0) {
            let first = vertices.len() as u32;
            indices.extend((2..polygon.len() as u32).flat_map(|last| [0, last - 1, last].map(|n| first + n)));
            vertices.extend(polygon);
        }
    }
    Mesh::new(vertices, indices).ok()
}

#[derive(Clone, Copy)]
struct Corner {
    position: Vec3,
    normal: Vec3,
    /// In the box.
    at: Vec3,
}

/// What of a polygon lies within the wall of the box that `outward` points to.
fn clip(polygon: Vec<Corner>, outward: Vec3) -> Vec<Corner> {
    let mut kept = Vec::new();
    for (from, to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let [before, after] = [from, to].map(|corner| 1.0 - corner.at.dot(outward));
        kept.extend((before >= 0.0).then_some(*from));
        if before * after < 0.0 {
            let along = before / (before - after);
            kept.push(Corner {
                position: from.position.lerp(to.position, along),
                normal: from.normal.lerp(to.normal, along),
                at: from.at.lerp(to.at, along),
            });
        }
    }
    kept
}

/// As `specula::box::facing`.
fn facing(cosine: f32, facing_cos: f32) -> f32 {
    let least = facing_cos.min(0.9999);
    let along = ((cosine - least) / (0.99995 - least).min(0.25)).clamp(0.0, 1.0);
    along * along * (3.0 - 2.0 * along)
}
