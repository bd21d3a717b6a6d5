//! Automatic framing: places a camera so that the whole scene is in view.

use glam::Vec3;
use hecs::{EntityRef, World};
use specula_ecs::{Aabb, Assets, Handle, Mesh, Poses};

/// The direction from the scene to the camera: from the front, a little to the right and above.
const TOWARD_EYE: Vec3 = Vec3::new(0.45, 0.35, 1.0);
/// The fraction of the picture that the scene fills.
const FILL: f32 = 0.9;

/// The rounds of framing and centring, since each changes the other.
const BALANCING_STEPS: usize = 2;

/// Past this many points, further meshes give only the corners of their bounds.
const MAX_POINTS: usize = 1 << 21;

/// World-space points whose convex hull holds the visible meshes, as they are posed.
pub(crate) fn hull_points(world: &World, assets: &Assets) -> Vec<Vec3> {
    let (mut poses, mut points) = (Poses::default(), Vec::new());
    poses.resolve(world, Vec3::ZERO);
    let shown = |entity: &EntityRef<'_>| poses.place(*entity).is_ok_and(|placed| !placed.is_hidden());
    for entity in world.iter().filter(shown) {
        let Some(mesh) = entity.get::<&Handle<Mesh>>().and_then(|mesh| assets.get(*mesh)) else { continue };
        if points.len() + mesh.vertex_count() <= MAX_POINTS {
            // A mesh may leave some of its vertices unused.
            let Aabb { min, max } = mesh.bounds();
            let posed = poses.vertex_positions(world, assets, entity, 0.0).into_iter().flatten();
            let used = posed
                .zip(mesh.iter_vertices())
                .filter(|(_, vertex)| vertex.position == vertex.position.clamp(min, max));
            points.extend(used.map(|(at, _)| at));
        } else {
            points.extend(poses.mesh_bounds(world, assets, entity).iter().flat_map(Aabb::corners));
        }
    }
    points
}

/// The bounding box of some points, or a unit box if they have no extent.
pub(crate) fn bounds(hull_points: &[Vec3]) -> Aabb {
    Aabb::around(hull_points.iter().copied()).filter(|bounds| bounds.min != bounds.max).unwrap_or(Aabb::UNIT)
}

/// The nearest eye position that sees all the points when it looks at `target`.
pub(crate) fn eye(hull_points: &[Vec3], target: Vec3, fov: f32, aspect: f32) -> Vec3 {
    let ([right, up, back], slope) = (axes(), slope(fov));
    let distance = |&point: &Vec3| {
        let offset = point - target;
        offset.dot(back) + (offset.dot(right).abs() / aspect).max(offset.dot(up).abs()) / slope
    };
    target
        + back * hull_points.iter().map(distance).fold(bounds(hull_points).half_extents().length(), f32::max)
}

/// The point to look at so that the points have equal margins on opposite sides. Perspective moves it off their middle.
pub(crate) fn balanced_target(hull_points: &[Vec3], fov: f32, aspect: f32) -> Vec3 {
    let ([right, up, _], mut target) = (axes(), bounds(hull_points).center());
    for _ in 0..BALANCING_STEPS {
        let eye = eye(hull_points, target, fov, aspect);
        let (back, distance) = (eye - target).normalize_and_length();
        let projected = |&point: &Vec3| (point - eye) * (distance / (eye - point).dot(back));
        let seen =
            hull_points.iter().map(projected).map(|point| Vec3::new(point.dot(right), point.dot(up), 0.0));
        let middle = Aabb::around(seen)
            .map(|seen| seen.center())
            .filter(|middle| middle.is_finite())
            .unwrap_or_default();
        target += right * middle.x + up * middle.y;
    }
    target
}

/// The camera's right, up and back.
fn axes() -> [Vec3; 3] {
    let back = TOWARD_EYE.normalize();
    let right = Vec3::Y.cross(back).normalize();
    [right, back.cross(right), back]
}

/// The half height of the filled part of the picture, at a distance of 1.
fn slope(fov: f32) -> f32 {
    FILL * (fov / 2.0).tan()
}
