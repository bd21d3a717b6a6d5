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

/// Points that the visible meshes lie within, as they are posed.
pub(crate) fn outline(world: &World, assets: &Assets) -> Vec<Vec3> {
    let (mut poses, mut points) = (Poses::default(), Vec::new());
    poses.resolve(world, Vec3::ZERO);
    let shown = |entity: &EntityRef<'_>| poses.place(*entity).is_ok_and(|placed| !placed.is_hidden());
    for entity in world.iter().filter(shown) {
        let Some(mesh) = entity.get::<&Handle<Mesh>>().and_then(|mesh| assets.get(*mesh)) else { continue };
        if points.len() + mesh.vertices().len() <= MOST_POINTS {
            // A mesh may leave some of its vertices unused.
            let Aabb { min, max } = mesh.bounds();
            let posed = poses.vertex_positions(world, assets, entity, 0.0).into_iter().flatten();
            let used = posed
                .zip(mesh.vertices())
                .filter(|(_, vertex)| vertex.position == vertex.position.clamp(min, max));
            points.extend(used.map(|(at, _)| at));
        } else {
            points.extend(poses.mesh_bounds(world, assets, entity).iter().flat_map(Aabb::corners));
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
