//! A camera for a scene that names none.

use glam::Vec3;
use hecs::{EntityRef, World};
use specula_ecs::{Aabb, Assets, Handle, Mesh, Poses};

/// From the front, a little to the right and above.
const TOWARD_EYE: Vec3 = Vec3::new(0.45, 0.35, 1.0);
/// The share of the picture that the scene takes.
const FILL: f32 = 0.9;

/// The corners of every visible mesh's bounds.
pub(crate) fn outline(world: &World, assets: &Assets) -> Vec<Vec3> {
    let mut poses = Poses::default();
    poses.resolve(world, Vec3::ZERO);
    let corners = |entity: EntityRef<'_>| {
        let bounds = assets.get(*entity.get::<&Handle<Mesh>>()?)?.bounds();
        let placed = poses.place(entity).ok().filter(|placed| !placed.exclusions.hidden)?;
        Some(bounds.corners().map(|corner| placed.pose.transform_point3(corner)))
    };
    world.iter().filter_map(corners).flatten().collect()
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
