//! Mesh decals: a receiver's triangles, clipped to a decal's box.

use glam::{Affine3A, Mat3A, Vec2, Vec3, Vec4};

use super::{
    lod::Clearance,
    mesh::Mesh,
    surface_point::{SurfacePoint, interpolate},
    vertex::Vertex,
};
use crate::geometry::CwBvh;

/// The offset along the normal that prevents z-fighting, in metres.
const NORMAL_OFFSET: f32 = 0.002;

/// Bakes a decal into a mesh: the triangles of `receiver` clipped to the decal's box, and offset 2 mm along
/// their normals. `None` if there are none.
///
/// Both poses are in world space. The result is in the receiver's object space, so it takes the receiver's
/// pose. Its UVs run across the box from the top left, as seen along the projection, and its vertex alpha
/// fades by `facing_cos` as a projected decal does. It is rigid:
/// [`SpatialQuery::bake_decal`](crate::SpatialQuery::bake_decal) makes one that deforms with an entity.
///
/// While the result is in the same [`Assets`](crate::Assets) as the receiver, the receiver is drawn only with the
/// levels of detail that stay below it.
pub fn bake_decal(receiver: &Mesh, pose: Affine3A, decal: Affine3A, facing_cos: f32) -> Option<Mesh> {
    let projector = Projector { pose: decal, facing_cos };
    receiver.bounds().touches_box(&pose, &decal).then_some(())?;
    let posed = |index| PosedVertex::rigid(receiver.vertex(index), &pose, decal.translation.into());
    Some(projector.clip(receiver, &projector.triangles_near(receiver.bvh(), &pose), posed)?.mesh)
}

/// A decal's box in world space, and its angle fade.
pub(crate) struct Projector {
    pub pose: Affine3A,
    pub facing_cos: f32,
}

/// A vertex as it is drawn.
#[derive(Clone, Copy)]
pub(crate) struct PosedVertex {
    /// In world space, less an origin that the caller chooses.
    pub position: Vec3,
    /// In object space, after morph targets.
    pub normal: Vec3,
    /// From object space to world space, at this vertex.
    pub matrix: Mat3A,
}

/// A mesh decal in the receiver's object space, with the source of each vertex.
pub(crate) struct ClippedMesh {
    pub mesh: Mesh,
    pub sources: Vec<SurfacePoint>,
    /// The offset along the normals, in object space.
    pub lift: f32,
}

impl PosedVertex {
    pub fn rigid(Vertex { position, normal, .. }: Vertex, pose: &Affine3A, origin: Vec3) -> Self {
        // Subtracting the translations first keeps precision when both are far from the world's origin.
        let position = pose.matrix3 * position + (Vec3::from(pose.translation) - origin);
        Self { position, normal, matrix: pose.matrix3 }
    }

    /// The unit normal in world space, or zero if the vertex has none.
    pub fn world_normal(&self) -> Vec3 {
        (self.matrix.inverse().transpose() * self.normal).normalize_or_zero()
    }
}

impl Projector {
    /// The triangles of a BVH under `pose` that may touch the box.
    pub fn triangles_near(&self, bvh: &CwBvh, pose: &Affine3A) -> Vec<u32> {
        bvh.touching(|bounds| bounds.touches_box(pose, &self.pose))
    }

    /// Clips some triangles as they are posed. The origin of the posed vertices is the box's centre.
    pub fn clip(
        &self,
        receiver: &Mesh,
        triangles: &[u32],
        posed: impl Fn(usize) -> PosedVertex,
    ) -> Option<ClippedMesh> {
        let (mut vertices, mut sources, mut indices, mut scale) = (Vec::new(), Vec::new(), Vec::new(), 0f32);
        for corners in triangles.iter().map(|&triangle| receiver.corners(triangle as usize)) {
            let posed = corners.map(&posed);
            let polygon = self.clip_triangle(corners.map(|corner| receiver.vertex(corner)), posed);
            let is_finite = polygon.iter().all(|(vertex, _)| vertex.position.is_finite());
            if polygon.len() >= 3 && is_finite && polygon.iter().any(|(vertex, _)| vertex.color[3] > 0.0) {
                let first = vertices.len() as u32;
                indices.extend(
                    (2..polygon.len() as u32).flat_map(|last| [0, last - 1, last].map(|n| first + n)),
                );
                vertices.extend(polygon.iter().map(|&(vertex, _)| vertex));
                sources
                    .extend(polygon.iter().map(|&(_, barycentrics)| SurfacePoint { corners, barycentrics }));
                scale = (0..3).map(|axis| posed[0].matrix.col(axis).length()).fold(scale, f32::max);
            }
        }
        let (mut mesh, lift) = (Mesh::new(vertices, indices).ok()?.without_lods(), NORMAL_OFFSET / scale);
        mesh.lods.clearance = Some(Clearance { receiver: receiver.lods.id, distance: lift });
        Some(ClippedMesh { mesh, sources, lift })
    }

    /// The part of a triangle in the box, with each vertex's barycentric coordinates.
    fn clip_triangle(&self, rest: [Vertex; 3], posed: [PosedVertex; 3]) -> Vec<(Vertex, Vec3)> {
        let face = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).normalize_or_zero();
        let (positions, posed_positions) = (rest.map(|at| at.position), posed.map(|at| at.position));
        let normals = rest.map(|vertex| vertex.normal.normalize_or(face(positions)));
        let world_face = face(posed_positions) * posed[0].matrix.determinant().signum();
        let (box_from_world, backward) = (self.pose.matrix3.inverse(), self.pose.z_axis.normalize().into());
        let in_box = posed_positions.map(|position| box_from_world * position);

        let to_vertex = |barycentrics: Vec3| {
            let matrix = interpolate(posed.map(|vertex| vertex.matrix), barycentrics);
            let in_world = |normal| PosedVertex { normal, matrix, ..posed[0] }.world_normal();
            let normal = interpolate(normals, barycentrics).normalize_or_zero();
            let offset = matrix.inverse() * in_world(normal) * NORMAL_OFFSET;
            let posed_normal =
                interpolate(posed.map(|vertex| vertex.normal.normalize_or_zero()), barycentrics);
            let cosine = in_world(posed_normal).normalize_or(world_face).dot(backward);
            let uv = interpolate(in_box, barycentrics).truncate() * Vec2::new(0.5, -0.5) + 0.5;
            let color = Vec4::ONE.with_w(facing(cosine, self.facing_cos)).into();
            let position = interpolate(positions, barycentrics) + offset;
            (Vertex { color, ..Vertex::new(position, normal, uv) }, barycentrics)
        };
        let walls = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let depths = walls.map(|outward| Vec3::from(in_box.map(|at| 1.0 - at.dot(outward))));
        depths.fold(Vec3::AXES.to_vec(), clip).into_iter().map(to_vertex).collect()
    }
}

/// Clips a polygon of barycentric coordinates to one wall of the box, given the depth of the triangle's corners
/// inside that wall (Sutherland-Hodgman).
fn clip(polygon: Vec<Vec3>, depths: Vec3) -> Vec<Vec3> {
    let mut kept = Vec::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (before, after) = (from.dot(depths), to.dot(depths));
        kept.extend((before >= 0.0).then_some(from));
        kept.extend((before * after < 0.0).then(|| from.lerp(to, before / (before - after))));
    }
    kept
}

/// The fade by facing angle. It matches the decal shaders' `facing`.
fn facing(cosine: f32, facing_cos: f32) -> f32 {
    let threshold = facing_cos.min(0.9999);
    let along = ((cosine - threshold) / (0.99995 - threshold).min(0.25)).clamp(0.0, 1.0);
    along * along * (3.0 - 2.0 * along)
}
