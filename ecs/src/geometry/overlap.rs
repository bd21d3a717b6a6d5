//! Separating axis tests of boxes under affine poses.

use glam::{Affine3A, Vec3, Vec3A};

use super::aabb::Aabb;

impl Aabb {
    /// Whether this box under `pose` touches the box from -1 to 1 under `other`.
    pub(crate) fn touches_box(&self, pose: &Affine3A, other: &Affine3A) -> bool {
        let (offset, half) = (self.offset_to(pose, other.translation), Vec3A::from(self.half_extents()));
        let edges = [pose.x_axis, pose.y_axis, pose.z_axis, other.x_axis, other.y_axis, other.z_axis];
        let separates = |axis: Vec3A| {
            offset.dot(axis).abs() > radius_along(pose, half, axis) + radius_along(other, Vec3A::ONE, axis)
        };
        !(0..6).any(|second| (0..second).any(|first| separates(edges[first].cross(edges[second]))))
    }

    /// Whether this box under `pose` touches a sphere. Under a shear it may also say so for a sphere that is near.
    pub(crate) fn touches_sphere(&self, pose: &Affine3A, center: Vec3, radius: f32) -> bool {
        let (offset, half) = (self.offset_to(pose, center.into()), Vec3A::from(self.half_extents()));
        let squares = Vec3A::from([pose.x_axis, pose.y_axis, pose.z_axis].map(Vec3A::length_squared));
        let local = pose.matrix3.transpose() * offset / squares.max(Vec3A::splat(f32::MIN_POSITIVE));
        let axis = (offset - pose.matrix3 * local.max(-half).min(half)).normalize_or_zero();
        offset.dot(axis) <= radius_along(pose, half, axis) + radius
    }

    /// The vector from the box's centre under `pose` to a point.
    fn offset_to(&self, pose: &Affine3A, point: Vec3A) -> Vec3A {
        point - pose.translation - pose.matrix3 * Vec3A::from(self.center())
    }
}

/// Half the length of a box's projection on an axis.
fn radius_along(pose: &Affine3A, half_extents: Vec3A, axis: Vec3A) -> f32 {
    (pose.matrix3.transpose() * axis).abs().dot(half_extents)
}
