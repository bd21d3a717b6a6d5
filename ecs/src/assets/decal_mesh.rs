//! Mesh decals: a receiver's triangles, clipped to a decal's box.

use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::{lod::Clearance, mesh::Mesh, vertex::Vertex};

/// The offset along the normal that prevents z-fighting, in metres.
const NORMAL_OFFSET: f32 = 0.002;

/// Bakes a decal into a mesh: the triangles of `receiver` clipped to the decal's box, and offset 2 mm along
/// their normals. `None` if there are none.
///
/// Both poses are in world space. The result is in the receiver's object space, so it takes the receiver's
/// pose. Its UVs run across the box from the top left, as seen along the projection, and its vertex alpha
/// fades by `facing_cos` as a projected decal does.
///
/// While the result is in the same [`Assets`](crate::Assets) as the receiver, the receiver is drawn only with the
/// levels of detail that stay below it.
pub fn bake_decal(receiver: &Mesh, pose: Affine3A, decal: Affine3A, facing_cos: f32) -> Option<Mesh> {
    // Subtracting the translations first keeps precision when both are far from the origin.
    let box_from_mesh = Affine3A { translation: pose.translation - decal.translation, ..pose };
    let box_from_mesh = Affine3A::from_mat3(decal.matrix3.inverse().into()) * box_from_mesh;
    let (mesh_from_world, backward) = (pose.matrix3.inverse(), Vec3::from(decal.z_axis).normalize());
    let in_world = |normal: Vec3| (mesh_from_world.transpose() * normal).normalize_or_zero();
    let to_vertex = |corner: &Corner| {
        let normal = in_world(corner.normal);
        let uv = corner.at.truncate() * Vec2::new(0.5, -0.5) + 0.5;
        let position = corner.position + mesh_from_world * normal * NORMAL_OFFSET;
        let color = Vec4::ONE.with_w(facing(normal.dot(backward), facing_cos)).into();
        Vertex { color, ..Vertex::new(position, corner.normal.normalize_or_zero(), uv) }
    };

    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for triangle in receiver.triangles() {
        let corners @ [a, b, c] = triangle.map(|index| receiver.vertex(index as usize));
        let face = (b.position - a.position).cross(c.position - a.position);
        let corners = corners.map(|Vertex { position, normal, .. }| Corner {
            position,
            normal: normal.normalize_or(face.normalize_or_zero()),
            at: box_from_mesh.transform_point3(position),
        });
        let walls = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let polygon: Vec<_> = walls.fold(corners.to_vec(), clip).iter().map(to_vertex).collect();
        if polygon.len() >= 3 && polygon.iter().any(|vertex| vertex.color[3] > 0.0) {
            let first = vertices.len() as u32;
            indices.extend((2..polygon.len() as u32).flat_map(|last| [0, last - 1, last].map(|n| first + n)));
            vertices.extend(polygon);
        }
    }
    let mut baked = Mesh::new(vertices, indices).ok()?.without_lods();
    let scale = Vec3::from([pose.x_axis, pose.y_axis, pose.z_axis].map(|axis| axis.length())).max_element();
    baked.lods.clearance = Some(Clearance { receiver: receiver.lods.id, distance: NORMAL_OFFSET / scale });
    Some(baked)
}

#[derive(Clone, Copy)]
struct Corner {
    position: Vec3,
    normal: Vec3,
    /// The position in the decal's box.
    at: Vec3,
}

/// Clips a polygon to the side of the box whose normal is `outward` (Sutherland-Hodgman).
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

/// The fade by facing angle. It matches the decal shaders' `facing`.
fn facing(cosine: f32, facing_cos: f32) -> f32 {
    let threshold = facing_cos.min(0.9999);
    let along = ((cosine - threshold) / (0.99995 - threshold).min(0.25)).clamp(0.0, 1.0);
    along * along * (3.0 - 2.0 * along)
}
