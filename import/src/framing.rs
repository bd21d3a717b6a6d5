//! A camera for a scene that names none.

use glam::Vec3;
use hecs::{EntityRef, World};
use specula_ecs::{Aabb, Assets, Handle, Mesh, Poses};

/// From the front, a little to the right and above.
const TOWARD_EYE: Vec3 = Vec3::new(0.45, 0.35, 1.0);
/// The share of the picture that the scene takes.
const FILL: f32 = 0.9;

/// Past this many vertices in all, a mesh's bounds stand for it.
const MOST_POINTS: usize = 1 << 21;

/// Points that the visible meshes lie within.
pub(crate) fn outline(world: &World, assets: &Assets) -> Vec<Vec3> {
    let (mut poses, mut points) = (Poses::default(), Vec::new());
    poses.resolve(world, Vec3::ZERO);
    let placed_mesh = |entity: EntityRef<'_>| {
        let placed = poses.place(entity).ok().filter(|placed| !placed.exclusions.hidden)?;
        Some((placed.pose, assets.get(*entity.get::<&Handle<Mesh>>()?)?))
    };
    for (pose, mesh) in world.iter().filter_map(placed_mesh) {
        if points.len() + mesh.vertices().len() <= MOST_POINTS {
            // Meshes that share one list of vertices each use only a part of it.
            let Aabb { min, max } = mesh.bounds();
            let used =
                mesh.vertices().iter().map(|vertex| vertex.position).filter(|&at| at == at.clamp(min, max));
            points.extend(used.map(|at| pose.transform_point3(at)));
        } else {
            points.extend(mesh.bounds().corners().map(|corner| pose.transform_point3(corner)));
        }
    }
    points
}

/// Around an outline, which may be empty.
pub(crate) fn bounds(outline: &[Vec3]) -> Aabb {
    Aabb::around(outline.iter().copied()).filter(|bounds| bounds.min != bounds.max).unwrap_or(Aabb::UNIT)
}

/// The nearest eye that sees a whole outline when it looks at `target`.
pub(crate) fn eye(outline: &[Vec3], target: Vec3, fov: f32, aspect: f32) -> Vec3 {
    let back = TOWARD_EYE.normalize();
    let right = Vec3::Y.cross(back).normalize();
    let (up, slope) = (back.cross(right), FILL * (fov / 2.0).tan());
    let distance = |&point: &Vec3| {
        let offset = point - target;
        offset.dot(back) + (offset.dot(right).abs() / aspect).max(offset.dot(up).abs()) / slope
    };
    target + back * outline.iter().map(distance).fold(bounds(outline).half_extents().length(), f32::max)
}
