//! Camera-facing meshes.

use glam::{Affine3A, Vec3, Vec3A};

use crate::{error::Fault, geometry::Aabb};

/// Turns an entity's mesh toward each view. The entity keeps its position and its scale, and its rotation is ignored.
///
/// The mesh shows its +Z side, with +Y up. One that is flat in XZ, as [`Mesh::quad`](crate::Mesh::quad) is, shows
/// its +Y side, with -Z up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[doc(alias("sprite", "impostor"))]
pub struct Billboard {
    /// The direction in world space that the mesh turns about, and that its top points along. With `None` it turns freely.
    pub axis: Option<Vec3>,
    /// A turn in its own plane, counter-clockwise, in radians.
    pub roll: f32,
}

impl Billboard {
    /// Parallel to the screen, for particles and labels.
    pub const SPHERICAL: Self = Self { axis: None, roll: 0.0 };
    /// Turns about the vertical alone, for trees and flames.
    pub const UPRIGHT: Self = Self { axis: Some(Vec3::Y), roll: 0.0 };

    /// World-aligned bounds that hold a mesh however it is turned.
    pub(crate) fn bounds(&self, local: Aabb, pose: &Affine3A) -> Result<Aabb, Fault> {
        let is_valid = self.roll.is_finite() && self.axis.is_none_or(|axis| axis.try_normalize().is_some());
        let bounds = Aabb::point(pose.translation.into()).grown(Vec3::splat(Self::radius(local, pose)));
        is_valid.then_some(bounds).ok_or(Fault::BadValue)
    }

    pub(crate) fn radius(local: Aabb, pose: &Affine3A) -> f32 {
        (Vec3A::from(local.min.abs().max(local.max.abs())) * Self::scale(pose)).length()
    }

    /// A pose's scale along the mesh's axes. A reflection goes into x.
    pub(crate) fn scale(pose: &Affine3A) -> Vec3A {
        let [x, y, z] = [pose.x_axis, pose.y_axis, pose.z_axis].map(Vec3A::length);
        Vec3A::new(if pose.matrix3.determinant() < 0.0 { -x } else { x }, y, z)
    }
}
