//! The result of a ray cast.

use glam::{Affine3A, Mat3A, Quat, Vec2, Vec3};
use hecs::Entity;

use super::mesh_instance::MeshInstance;
use crate::{
    assets::{PosedVertex, SurfacePoint, interpolate},
    components::{Skin, Sticky, Transform},
    geometry::Crossing,
};

/// The point at which a ray meets a mesh. Positions and normals are in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The entity that has the mesh, or the [`Instances`](crate::Instances).
    pub entity: Entity,
    /// The index in [`Instances::iter`](crate::Instances::iter), if the mesh is one of those.
    pub instance: Option<usize>,
    /// The index in [`Mesh::triangles`](crate::Mesh::triangles).
    pub triangle: usize,
    /// The weights of the triangle's corners.
    pub barycentrics: Vec3,
    /// The distance from the ray's origin, in metres.
    pub distance: f32,
    /// The point itself.
    pub position: Vec3,
    /// The interpolated unit normal, on the side that the ray came from. Normal maps do not affect it.
    pub normal: Vec3,
    /// The triangle's own unit normal, on that same side.
    pub face_normal: Vec3,
    /// Whether that side is the front.
    pub front: bool,
    /// Both UV sets, without any texture's transform.
    pub uv: [Vec2; 2],
    /// The nearest joint of a [`Skin`]: the one with the greatest weight here.
    pub joint: Option<Entity>,
    /// Maps the surroundings of the point to the entity's own space, before any deformation.
    pub bind_from_world: Affine3A,
}

/// A ray's crossing of one of a mesh's triangles.
#[derive(Clone, Copy)]
pub(super) struct Intersection<'w> {
    pub instance: MeshInstance<'w>,
    pub triangle: usize,
    pub crossing: Crossing,
}

impl Intersection<'_> {
    pub fn point(&self) -> SurfacePoint {
        SurfacePoint {
            corners: self.instance.mesh.corners(self.triangle),
            barycentrics: self.crossing.barycentrics,
        }
    }

    /// Sorts by distance. Ties do not depend on the order in which the BVH finds them.
    pub fn rank(&self) -> (f32, u32, Option<usize>, usize) {
        (self.crossing.distance, self.instance.entity.entity().id(), self.instance.index, self.triangle)
    }
}

impl RayHit {
    /// `corners` are the triangle's, and `direction` is the ray's.
    pub(super) fn new(
        found: &Intersection<'_>,
        position: Vec3,
        direction: Vec3,
        corners: [PosedVertex; 3],
    ) -> Self {
        let Intersection { instance, triangle, crossing: Crossing { distance, barycentrics, front } } =
            *found;
        let (mesh, point, side) = (instance.mesh, found.point(), if front { 1.0 } else { -1.0 });
        let face = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a);
        let face_normal = face(corners.map(|corner| corner.position)).normalize_or(direction);
        let face_normal = face_normal * -face_normal.dot(direction).signum();
        let normal = interpolate(corners.map(|corner| corner.world_normal()), barycentrics) * side;

        // The matrices know of skins, but a morph target's turn shows only in the triangle.
        let matrix = interpolate(corners.map(|corner| corner.matrix), barycentrics);
        let bind_normal = face(point.corners.map(|corner| mesh.position(corner))) * side;
        let turn = ((matrix.transpose() * face_normal).try_normalize().zip(bind_normal.try_normalize()))
            .filter(|_| instance.deformed)
            .map_or(Quat::IDENTITY, |(from, to)| Quat::from_rotation_arc(from, to));
        let matrix3 = Mat3A::from_quat(turn) * matrix.inverse();
        let translation = (point.of(|corner| mesh.position(corner)) - matrix3 * position).into();

        let joint = instance.entity.get::<&Skin>().and_then(|skin| {
            let strongest = point.influences(mesh).max_by(|a, b| a.weight.total_cmp(&b.weight))?;
            Some(skin.joints()[usize::from(strongest.joint)].0)
        });
        Self {
            entity: instance.entity.entity(),
            instance: instance.index,
            triangle,
            barycentrics,
            distance,
            position,
            normal: normal.normalize_or(face_normal),
            face_normal,
            front,
            uv: [0, 1].map(|set| point.of(|corner| mesh.vertex(corner).uv[set])),
            joint,
            bind_from_world: instance.local * Affine3A { matrix3, translation },
        }
    }

    /// Sticks a decal to the surface. `pose` is its box in world space, as the surface is now.
    ///
    /// Spawn the result with the decal and a `Parent(hit.entity)`.
    pub fn sticky(&self, pose: Transform) -> Sticky {
        Sticky(self.bind_from_world * pose.to_affine())
    }
}
