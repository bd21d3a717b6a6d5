//! View frusta, and the reference test of a box against one.

use std::fmt;

use glam::{Affine3A, Mat4, Vec4};

use super::aabb::Aabb;

/// One of the planes of a [`Frustum`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Side {
    Left,
    Right,
    Bottom,
    Top,
    Near,
    Far,
}

impl Side {
    pub(crate) const ALL: [Self; 6] =
        [Self::Left, Self::Right, Self::Bottom, Self::Top, Self::Near, Self::Far];
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["left", "right", "bottom", "top", "near", "far"][*self as usize])
    }
}

/// A view frustum: six planes in the order of [`Side`], whose unit normals point inward.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum(pub [Vec4; 6]);

impl Frustum {
    /// A plane that nothing is outside of.
    pub const OPEN: Vec4 = Vec4::new(0.0, 0.0, 0.0, f32::MAX);

    /// The frustum of a reversed-Z projection.
    pub fn new(clip_from_world: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_world.row(row));
        Self([w + x, w - x, w + y, w - y, w - z, z].map(|plane| match plane.truncate().length() {
            0.0 => Self::OPEN,
            length => plane / length,
        }))
    }

    /// The same, with one plane replaced.
    pub fn with(mut self, side: Side, plane: Vec4) -> Self {
        self.0[side as usize] = plane;
        self
    }

    /// The reference culling test: the first plane that has all eight corners of the box outside it.
    pub fn rejects(&self, bounds: &Aabb, pose: &Affine3A) -> Option<Side> {
        let corners = bounds.corners().map(|corner| pose.transform_point3(corner).extend(1.0));
        let outside = |side: &Side| corners.iter().all(|&at| self.0[*side as usize].dot(at) < 0.0);
        Side::ALL.into_iter().find(outside)
    }
}
